"""Programs that some tests need and `make test` does not install."""

import os
import shutil

import pytest


def require_program(*names):
    """The path of the first that is installed. With none, the test is skipped, or fails in CI."""
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    for name in names:
        if found := shutil.which(name, path=search):
            return found
    message = f"needs {' or '.join(names)} on PATH; .ci/run shows how to install it"
    if os.environ.get("CI") == "true":
        pytest.fail(message)
    pytest.skip(message)
