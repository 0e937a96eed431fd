"""The rules and the store: a folder per subject, over the Redis plumbing in `routing.store`."""
