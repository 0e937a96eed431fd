"""The Redis plumbing that every subject shares. Start at `client.py`."""
