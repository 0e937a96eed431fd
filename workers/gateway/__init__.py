"""The gateway: the one process that machines, apps, people and chat providers talk to."""
