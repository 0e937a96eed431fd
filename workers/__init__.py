"""The processes: gateway, Celery workers and the command line."""
