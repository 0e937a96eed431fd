from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from outrider.client import AsyncClient
from outrider.host import SimulatedHost
from tests.hosts.scripted import ScriptedHost


class Cast:
    """Makes the people and hosts of one team, and closes them afterwards."""

    def __init__(self, stack, url, admin):
        self.enter, self.url, self.admin = stack.enter_async_context, url, admin

    async def member(self, name="Member"):
        user = await self.admin.users.create(name)
        key = (await self.admin.api_keys.create(user=user.id)).key
        return SimpleNamespace(
            id=user.id, key=key, client=await self.enter(AsyncClient(self.url, key))
        )

    async def wire(self, credential=None, **options):
        return await self.enter(ScriptedHost(self.url, credential, **options))

    async def team_host(self, **options):
        key = await self.admin.host_keys.create()
        return await (await self.wire(key.key)).start(**options)

    async def personal_host(self, owner, **options):
        host = await self.wire()
        pairing = await host.start_pairing()
        await owner.client.hosts.approve(pairing.user_code)
        await host.finish_pairing(pairing)
        return await host.start(**options)

    async def simulated_host(self):
        key = await self.admin.host_keys.create()
        return await self.enter(SimulatedHost(self.url, key.key, projects=["shop"]))


@pytest.fixture
async def cast_on():
    """For a team on any fleet."""
    async with AsyncExitStack() as stack:

        async def cast(team):
            stack.push_async_callback(team.http.aclose)
            admin = await stack.enter_async_context(AsyncClient(team.url, team.key))
            return Cast(stack, team.url, admin)

        yield cast


@pytest.fixture
async def cast(cast_on, team):
    return await cast_on(team)


@pytest.fixture
def admin(cast):
    return cast.admin


@pytest.fixture
async def host(cast):
    return await cast.team_host()
