"""What the web console alone needs of the store: sign-ins, counts and wake-ups."""
