import pytest

from tests.channels.office import Office


@pytest.fixture
async def office(fleet):
    async with Office(fleet) as office:
        yield office
