"""A team seen through the Python client, with devices that a test scripts."""

from contextlib import AsyncExitStack

import httpx

from outrider import AsyncClient
from outrider.device import Device, Session, SimulatedDevice
from outrider.device.runtimes import stock_runtimes
from tests.support import eventually

AUTO = {"mode": "auto"}


class Stage(AsyncExitStack):
    """`api` acts as the team's admin; `anyone` is HTTP with no key. It closes all it opens."""

    def __init__(self, team):
        super().__init__()
        self.team = team
        self.api = self.client(team.key)
        self.anyone = httpx.AsyncClient(base_url=team.url, verify=False, timeout=60)
        self.push_async_callback(self.anyone.aclose)

    def client(self, key, url=None):
        client = AsyncClient(url or self.team.url, key)
        self.push_async_callback(client.aclose)
        return client

    async def member(self, name):
        user = await self.api.users.create(name)
        return user, self.client((await self.api.api_keys.create(user=user.id)).key)

    async def session(self, **pairing):
        """A paired device that has not connected."""
        code = await self.api.pairing_codes.create(**pairing)
        session = await Session.pair(self.team.url, code.code, "a laptop")
        self.push_async_callback(session.close)
        return session

    async def device(self, handler=None, **pairing):
        """A connected device that runs `handler`, or else a simulated one."""
        session = await self.session(**pairing)
        device = Device(session, handler, stock_runtimes()) if handler else SimulatedDevice(session)
        return await self.enter_async_context(device)

    async def run(self, instruction="work", api=None, **fields):
        tasks = (api or self.api).tasks
        task = await tasks.submit(instruction, **{"policy": AUTO, **fields})
        return await tasks.wait(task.id, timeout=60)

    async def reaches(self, task, state):
        return await eventually(
            lambda: self.api.tasks.get(task), lambda found: found.state == state
        )

    async def download(self, task, n):
        return b"".join([chunk async for chunk in self.api.tasks.download(task, n)])


async def listed(items):
    return [item async for item in items]
