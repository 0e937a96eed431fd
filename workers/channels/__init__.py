"""What the commands workers do for channels, automations and webhooks."""
