import pytest

from tests.client.stage import Stage


@pytest.fixture
async def stage(team):
    async with Stage(team) as stage:
        yield stage
