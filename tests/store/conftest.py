import pytest

from routing.settings import Settings
from routing.store.client import Store


@pytest.fixture
async def store(redis_url):
    store = Store(Settings(_env_file=None, redis_url=redis_url))
    yield store
    await store.close()
