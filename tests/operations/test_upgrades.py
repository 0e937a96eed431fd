"""Changing a fleet while it works, behind the proxy configuration that ships."""

import asyncio
import secrets
import signal
from contextlib import AsyncExitStack

import pytest

from outrider import AsyncClient
from outrider.device import LinkClosedError, Session, SocketLink
from routing.store import keys
from tests.operations.programs import caddy, http
from tests.support import Fleet, eventually
from tests.support.topologies import connect
from tests.support.traffic import AUTO, Traffic, simulated_device


@pytest.fixture(scope="module")
def changing(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("fleet"), gateways=2, shutdown_s=3) as fleet:
        yield fleet


@pytest.fixture(scope="module")
def proxy(changing):
    with caddy(changing.directory, [gateway.port for gateway in changing.gateways]) as proxy:
        yield proxy


async def test_restarting_every_process_in_turn_with_a_new_secret_key_loses_nothing(
    changing, proxy
):
    old, new = changing.settings["secret_key"], secrets.token_hex(24)
    traffic = Traffic(proxy.url, changing.new_team().key)
    async with AsyncExitStack() as stack:
        # The second writes frames and never resends one, as the stock daemon does.
        devices = [
            await stack.enter_async_context(
                await simulated_device(traffic.client, slots=1, step_s=0.05, **options)
            )
            for options in ({}, {"acknowledged": False}, {"transport": "poll"})
        ]
        tokens = [await device.session.token() for device in devices]
        async with traffic:
            # First every process learns the new key. Only then may any of them sign with it.
            for process in changing.services:
                await traffic.flows()
                await asyncio.to_thread(changing.roll, process, secret_key_previous=new)
            for gateway in changing.gateways:
                await traffic.flows()
                await asyncio.to_thread(
                    changing.roll, gateway, secret_key=new, secret_key_previous=old
                )
            await traffic.flows()

        traffic.assert_each_ran_once(devices)
        assert [await device.session.token() for device in devices] == tokens  # none was refused


async def test_a_stopping_gateway_fails_readyz_closes_sockets_apart_and_keeps_their_frames(
    changing,
):
    stopping, other = changing.gateways
    team = changing.new_team()
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(AsyncClient(other.url, team.key))

        async def at_work():
            code = await client.pairing_codes.create()
            session = await stack.enter_async_context(await Session.pair(stopping.url, code.code))
            link = await stack.enter_async_context(await SocketLink.open(session))
            task = await client.tasks.submit("talk", policy=AUTO, device=session.device_id)
            return link, task, (await link.receive()).task_id

        async def talk_until_closed(link, attempt):
            sent = 0
            try:
                while True:
                    batch = {"seq": sent + 1, "events": [{"type": "progress", "text": "."}]}
                    await link.send("task.progress", batch, attempt)
                    sent += 1
                    await asyncio.sleep(0.01)
            except LinkClosedError as closed:
                return sent, closed.code, asyncio.get_running_loop().time()

        working = [await at_work() for _ in range(12)]
        talking = asyncio.gather(*(talk_until_closed(link, id) for link, _, id in working))
        stopping.send(signal.SIGTERM)
        await eventually(lambda: http.get(f"{stopping.url}/readyz").status_code == 503)
        sent, codes, closed_at = zip(*await talking, strict=True)
        assert await asyncio.to_thread(stopping.wait, 60) == 0

        assert set(codes) == {1012}
        assert max(closed_at) - min(closed_at) > 0.2
        for (_, task, _), count in zip(working, sent, strict=True):
            kept = [e async for e in client.tasks.history(task.id) if e.type == "task.progress"]
            assert len(kept) >= count > 0
    changing.restart(stopping)


@pytest.mark.parametrize("role", ["gateway", "dispatcher"])
def test_a_process_refuses_to_start_on_a_format_it_does_not_know(changing, role):
    with connect(changing.redis.servers[0]) as server:
        known = server.hget(keys.FORMAT(0), "version")
        server.hset(keys.FORMAT(0), "version", int(known) + 1)
        try:
            add = changing.add_gateway if role == "gateway" else changing.add_worker
            process = add(None if role == "gateway" else role, wait=False)
            assert process.wait(60) == 1
        finally:
            server.hset(keys.FORMAT(0), "version", known)
    assert f"format version {int(known) + 1}" in changing.logs(process)
