from contextlib import AsyncExitStack

import pytest

from outrider import AsyncClient
from tests.support import Fleet
from tests.support.topologies import connect
from tests.support.traffic import simulated_device


def pytest_addoption(parser):
    parser.addoption("--full-size", action="store_true", help="as `make chaos` runs these tests")


@pytest.fixture
def full_size(request):
    return request.config.getoption("--full-size", default=False)


@pytest.fixture(scope="package")
def _fragile(tmp_path_factory):
    directory = tmp_path_factory.mktemp("fragile")
    with Fleet(directory, gateways=2, heartbeat_s=1, offer_timeout_s=3, backoff_s=0.1) as fleet:
        yield fleet


@pytest.fixture
def fragile(_fragile):
    """A fleet that these tests may break. Whatever one leaves dead is started for the next."""
    _fragile.restart(*[process for process in _fragile.processes if not process.running])
    return _fragile


@pytest.fixture
def redis(fragile):
    with connect(fragile.redis.servers[0]) as client:
        yield client


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def join(stack):
    """Makes a team on a fleet, and returns its client, which has the team as `.team`."""

    async def join(fleet):
        team = fleet.new_team()
        await team.http.aclose()
        client = await stack.enter_async_context(AsyncClient(team.url, team.key, retry_s=60))
        client.team = team
        return client

    return join


@pytest.fixture
async def client(fragile, join):
    return await join(fragile)


@pytest.fixture
def connect_device(stack):
    async def connect_device(client, url=None, **options):
        return await stack.enter_async_context(await simulated_device(client, url, **options))

    return connect_device
