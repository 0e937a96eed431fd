import pytest

from tests.device.app import App


@pytest.fixture
def app(team):
    return App(team)
