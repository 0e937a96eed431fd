from tests.support.app import app, new_app  # noqa: F401
