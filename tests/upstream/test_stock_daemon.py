import asyncio
import re

import psutil
import pytest

from tests.device.app import App
from tests.support import Proxy, eventually


@pytest.fixture
def app(team):
    return App(team)


@pytest.fixture
async def proxy(fleet):
    async with Proxy(fleet.gateways[0].port) as proxy:
        yield proxy


@pytest.fixture(params=["websocket", "poll"])
async def connected(request, app, daemon, proxy):
    await start(app, daemon, proxy.url, request.param)


async def start(app, daemon, url, transport, slots=2):
    await daemon.pair(url, await app.code(product_id="outrider", slots=slots))
    if transport == "poll":
        await app.call("PATCH", f"/devices/{(await app.device())['id']}", poll_only=True)
    daemon.process.start()
    await app.device(online=True, transport=transport)


async def held(app, daemon, instruction, runtime="pi"):
    """A task that has done all but finish."""
    daemon.hold.touch()
    task = await app.submit(instruction, runtime=runtime)
    await app.prints(task, "Hello world" if runtime == "pi" else instruction)
    return task


async def test_tasks_complete_on_each_runtime(app, connected):
    claude, pi = [await app.submit("greet é", runtime=name) for name in ("claude", "pi")]
    assert await app.summary(claude) == "reply-1:greet é"
    assert await app.summary(pi) == "Hello world"
    assert {"tool_use", "tool_result"} <= {event["type"] for event in await app.agent_events(pi)}


async def test_an_approval_lets_the_task_finish(app, connected):
    task = await app.submit("clean", "confirm")
    approval = (await app.reaches(task, "awaiting_approval"))["approval"]
    assert "make clean" in approval["summary"]
    await app.control(task, "approve", approval_id=approval["id"])
    assert await app.summary(task) == "reply-1:clean"


async def test_a_cancel_ends_the_runtime(app, daemon, connected):
    task = await held(app, daemon, "wait")
    (pid,) = daemon.runtime_pids()
    assert psutil.pid_exists(pid)
    await app.control(task, "cancel")
    await eventually(lambda: not psutil.pid_exists(pid))
    await app.reaches(task, "cancelled")
    await app.device(running=0)


async def test_steering_reaches_the_runtime(app, daemon, connected):
    task = await held(app, daemon, "wait")
    await app.control(task, "steer", text="turn left")
    await eventually(daemon.heard.read_text, lambda heard: "turn left" in heard)
    daemon.hold.unlink()
    assert await app.summary(task) == "Hello world"


async def test_a_backlog_is_replayed_in_order_by_another_gateway(
    app, fleet, daemon, proxy, connected
):
    task = await held(app, daemon, "wait")
    proxy.cut()
    steers = [f"steer number {n:02}" for n in range(20)]
    for text in steers:
        await app.control(task, "steer", text=text)
    assert "steer number" not in daemon.heard.read_text()
    proxy.target_port = fleet.gateways[1].port
    proxy.restore()
    heard = await eventually(daemon.heard.read_text, lambda heard: steers[-1] in heard)
    assert re.findall(r"steer number \d+", heard) == steers
    daemon.hold.unlink()
    assert await app.summary(task) == "Hello world"


async def test_a_polling_daemon_loses_no_result_when_its_gateway_is_killed(start_fleet, daemon):
    fleet = await asyncio.to_thread(start_fleet, gateways=2)
    apps_gateway, daemons_gateway = fleet.gateways
    app = App(fleet.new_team())
    assert app.url == apps_gateway.url
    await start(app, daemon, daemons_gateway.url, "poll", slots=3)
    for round in range(3):
        names = [f"task {round}.{n}" for n in range(3)]
        tasks = [await held(app, daemon, name, "claude") for name in names]
        # Frozen, it takes the results into its socket buffers, and they die with it.
        fleet.freeze(daemons_gateway)
        daemon.hold.unlink()
        await eventually(lambda: not any(map(psutil.pid_exists, daemon.runtime_pids())))
        daemons_gateway.kill()
        await asyncio.to_thread(fleet.restart, daemons_gateway)
        for name, task in zip(names, tasks, strict=True):
            assert await app.summary(task) == await app.output(task) == f"reply-1:{name}"
    await app.http.aclose()
