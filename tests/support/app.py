"""A team's app and its hand-driven devices, in as few words as a test can use."""

import asyncio

from outrider.device import PollLink, Session, SocketLink, stock_runtime
from tests.support.waiting import PATIENCE_S, eventually

AUTO = {"mode": "auto"}


class Machine:
    """A paired device that says only what the test tells it to."""

    def __init__(self, session, runtimes):
        self.session, self.id, self.link = session, session.device_id, None
        self.runtimes = runtimes and [
            stock_runtime(r) if isinstance(r, str) else r for r in runtimes
        ]

    async def connect(self, url=None, cursor=None, poll=False):
        self.session.url = url or self.session.url
        kind = PollLink if poll else SocketLink
        self.link = await kind.open(self.session, cursor=cursor, runtimes=self.runtimes)

    async def hear(self, type=None):
        async with asyncio.timeout(PATIENCE_S):
            envelope = await self.link.receive()
        assert type in (None, envelope.type), envelope
        return envelope

    async def offered(self):
        """The attempt's id."""
        return (await self.hear("task.offer")).task_id

    async def say(self, attempt, type, **payload):
        return await self.link.send(f"task.{type}", payload, attempt)

    async def take(self):
        attempt = await self.offered()
        await self.say(attempt, "claim", deviceId=self.id)
        await self.say(attempt, "started")
        return attempt

    async def progress(self, attempt, *events):
        events = [{"type": "progress", "text": e} if isinstance(e, str) else e for e in events]
        return await self.say(attempt, "progress", seq=1, events=events)

    async def finish(self, attempt, summary="done", session="session-1"):
        await self.say(attempt, "complete", summary=summary, sessionRef=session)


class App:
    def __init__(self, fleet, key, stack):
        self.fleet, self.key, self._stack = fleet, key, stack
        self.http = fleet.http(key)
        stack.push_async_callback(self.http.aclose)

    async def call(self, method, path, expect, body=None, **options):
        reply = await self.http.request(method, f"/v1{path}", json=body, **options)
        assert reply.status_code == expect, reply.text
        return reply.json() if reply.content else None

    async def get(self, path, expect=200, **params):
        return await self.call("GET", path, expect, params=params)

    async def post(self, path, expect=201, **body):
        return await self.call("POST", path, expect, body)

    async def patch(self, path, expect=200, **body):
        return await self.call("PATCH", path, expect, body)

    async def delete(self, path, expect=204, **params):
        return await self.call("DELETE", path, expect, params=params)

    async def submit(self, instruction="work", policy=AUTO, **fields):
        """The task's id."""
        return (await self.post("/tasks", instruction=instruction, policy=policy, **fields))["id"]

    async def act(self, task, action, expect=200, **body):
        return await self.post(f"/tasks/{task}/{action}", expect, **body)

    async def task(self, task):
        return await self.get(f"/tasks/{task}")

    async def until(self, task, state):
        return await eventually(lambda: self.task(task), lambda found: found["state"] == state)

    async def events(self, task):
        return (await self.get(f"/tasks/{task}/events", limit=5000))["items"]

    async def until_device(self, machine, **wanted):
        return await eventually(
            lambda: self.get(f"/devices/{machine.id}"),
            lambda found: wanted.items() <= found.items(),
        )

    async def pair(self, *runtimes, **code):
        made = await self.post("/pairing-codes", **code)
        machine = Machine(await Session.pair(self.fleet.url, made["code"]), runtimes or None)
        self._stack.push_async_callback(machine.session.close)
        self._stack.callback(lambda: machine.link and machine.link.abort())
        return machine

    async def machine(self, *runtimes, **code):
        """Paired and connected; by default with all three stock runtimes."""
        machine = await self.pair(*runtimes, **code)
        await machine.connect()
        return machine

    async def running(self, machine, **fields):
        """A task that the machine has started, and its attempt."""
        task = await self.submit(**fields)
        attempt = await machine.take()
        await self.until(task, "running")
        return task, attempt

    async def user(self, **fields):
        """The app as a new user, whose id is its `id`."""
        user = await self.post("/users", name="A user", **fields)
        as_user = App(
            self.fleet, (await self.post("/api-keys", user=user["id"]))["key"], self._stack
        )
        as_user.id = user["id"]
        return as_user
