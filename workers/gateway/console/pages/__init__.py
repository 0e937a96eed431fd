"""A module for each subject, each with a `router`. Permissions are checked in `routing`."""
