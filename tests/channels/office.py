"""A team with people in a chat, and machines to run what they ask for."""

import asyncio
from contextlib import AsyncExitStack

from outrider import AsyncClient
from outrider.device import Device, Session, SimulatedDevice
from outrider.host import Host, SimulatedHost
from tests.channels.doubles import CHATS
from tests.support import eventually

ANN, BOB, ADMIN, STRANGER = 1, 2, 3, 9

ASKING = {"task": {}}
AUTOMATIC = {"task": {"policy": {"mode": "auto"}}}
SHOP = {"host": {"project": "shop"}}


class Office(AsyncExitStack):
    def __init__(self, fleet):
        super().__init__()
        self.fleet, self.team = fleet, fleet.new_team()
        self.api = AsyncClient(self.team.url, self.team.key)
        self.users = {}

    async def __aenter__(self):
        self.push_async_callback(self.team.http.aclose)
        self.push_async_callback(self.api.aclose)
        for person, name in ((ANN, "Ann"), (BOB, "Bob"), (ADMIN, "Ada")):
            identities = [kind.identity(person) for kind in CHATS]
            role = "admin" if person == ADMIN else "member"
            user = await self.api.users.create(name, role=role, identities=identities)
            self.users[person] = user.id
        return self

    async def client_of(self, person):
        key = await self.api.api_keys.create(user=self.users[person])
        return await self.enter_async_context(AsyncClient(self.team.url, key.key))

    async def channel(self, kind, target, **options):
        chat = self.enter_context(kind())
        made = await self.api.channels.create(
            chat.provider, config=chat.config, target=target, **options
        )
        return Room(chat, made)

    async def device(self, handler=None, owner=None, labels=None, **options):
        code = await self.api.pairing_codes.create(owner=self.users.get(owner), labels=labels)
        session = await Session.pair(self.team.url, code.code, "laptop")
        device = (
            Device(session, handler, **options) if handler else SimulatedDevice(session, **options)
        )
        return await self.enter_async_context(device)

    async def host(self, agent=None):
        key = (await self.team.http.post("/v1/host-keys", json={})).json()["key"]
        arguments = (self.team.url, key, agent) if agent else (self.team.url, key)
        host = (Host if agent else SimulatedHost)(*arguments, projects=["shop"])
        return await self.enter_async_context(host)

    async def tasks(self):
        """Oldest first."""
        return [task async for task in self.api.tasks.list()][::-1]

    async def commands(self):
        return (await self.team.http.get("/v1/commands")).json()["items"][::-1]

    async def failures(self):
        return [failure async for failure in self.api.failed_deliveries.list()]


class Room:
    """A channel, and the chat at its other end."""

    def __init__(self, chat, channel):
        self.chat, self.id, self.url = chat, channel.id, channel.url

    async def deliver(self, event, url=None):
        response = await asyncio.to_thread(event.to, url or self.url)
        assert response.status_code == 200, response.text
        return response

    async def say(self, person, text, **where):
        await self.deliver(self.chat.say(person, text, **where))

    async def click(self, person, message, label):
        await self.deliver(self.chat.click(person, message, label))

    async def shows(self, text, times=1):
        """Waits until that many messages have the text, and returns the last."""

        def found():
            assert len(self.chat.find(text)) >= times, f"no {text!r} in {self.chat}"
            return self.chat.find(text)[-1]

        return await eventually(found)

    async def settle(self, thread=1):
        """Waits until all that was said in the thread so far has had its replies."""
        seen = len(self.chat.find("Tell me what to do"))
        await self.say(ADMIN, "help", thread=thread)
        await self.shows("Tell me what to do", seen + 1)
