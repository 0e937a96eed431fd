import asyncio

import pytest

from outrider.device import Backoff, Session, SocketLink
from tests.faults.steps import completes_once, held_task, metric, reaches, submit
from tests.support import Proxy, eventually
from tests.support.traffic import simulated_device


@pytest.fixture
async def proxy(fragile, stack):
    return await stack.enter_async_context(Proxy(fragile.gateways[1].port))


async def test_an_old_socket_that_closes_late_does_not_take_its_device_offline(
    fragile, client, proxy, stack
):
    def sockets_on_the_old_gateway():
        return metric(fragile, fragile.gateways[1], "outrider_connections", transport="websocket")

    code = await client.pairing_codes.create()
    session = await stack.enter_async_context(await Session.pair(proxy.url, code.code))
    old = await SocketLink.open(session)
    await eventually(sockets_on_the_old_gateway, lambda count: count == 1)
    proxy.half_open()
    session.url = fragile.urls[0]
    async with await SocketLink.open(session) as new:
        old.abort()
        proxy.cut()
        await eventually(sockets_on_the_old_gateway, lambda count: count == 0)

        assert (await client.devices.get(session.device_id)).online
        task = await submit(client)
        offer = await asyncio.wait_for(new.receive(), 30)
        assert (offer.type, offer.task_id.startswith(task.id)) == ("task.offer", True)


async def test_an_offer_swallowed_on_its_way_moves_on_and_never_arrives_late(
    client, proxy, connect_device
):
    deaf = await connect_device(client, proxy.url, transport="websocket")
    proxy.half_open(to_server=False)
    task = await submit(client)
    assert (await reaches(client, task, "offered")).device == deaf.id
    other = await connect_device(client)

    ended = await client.tasks.wait(task.id, 30)
    assert [(each.device, each.state) for each in ended.attempts] == [
        (deaf.id, "unanswered"),
        (other.id, "completed"),
    ]
    proxy.cut()
    proxy.restore()
    later = await submit(client, device=deaf.id)
    await completes_once(client, later)
    assert [attempt.startswith(later.id) for attempt in deaf.started] == [True]


async def test_a_result_swallowed_on_its_way_fails_the_task_and_runs_nothing_again(
    client, proxy, connect_device
):
    mute = await connect_device(client, proxy.url, transport="websocket", acknowledged=False)
    task = await held_task(client, mute, idle_timeout_s=2)
    proxy.half_open(to_client=False)
    mute.gate.set()

    ended = await client.tasks.wait(task.id, 30)
    assert (ended.state, ended.result.code) == ("failed", "idle_timeout")
    assert ([each.state for each in ended.attempts], len(mute.started)) == (["lost"], 1)
    # Its pongs are swallowed too, which is how the gateway finds out.
    await eventually(lambda: client.devices.get(mute.id), lambda device: not device.online)
    proxy.cut()


async def test_when_a_gateway_dies_its_devices_all_come_back_and_keep_their_tasks(
    fragile, client, full_size
):
    count, doomed = 2000 if full_size else 50, fragile.gateways[1]
    options = {"steps": 0, "transport": "websocket", "acknowledged": False}
    devices = [
        # No wait before the first try, so that they arrive together.
        await simulated_device(client, doomed.url, slots=1, backoff=Backoff(0.01, 1), **options)
        for _ in range(count)
    ]
    try:
        tasks = []
        for device in devices:
            device.gate.clear()
            await device.__aenter__()
            tasks.append(await submit(client, max_runs=2))
        for task in tasks:
            await reaches(client, task, "running")
        links = [device.link for device in devices]

        for device in devices:
            device.session.url = fragile.urls[0]
        doomed.kill()
        await eventually(
            lambda: sum(d.link in (None, old) for d, old in zip(devices, links, strict=True)),
            lambda still_away: still_away == 0,
            timeout=60,
        )

        for device in devices:
            device.gate.set()
        for task in tasks:
            await completes_once(client, task)
        assert {len(device.started) for device in devices} == {1}
    finally:
        await asyncio.gather(*(device.__aexit__() for device in devices), return_exceptions=True)


async def test_a_gateway_cut_off_from_redis_sends_callers_away_but_keeps_the_frames_in_hand(
    fragile, client, stack
):
    direct, port = dict(fragile.settings), fragile.redis.servers[0].port
    to_redis = await stack.enter_async_context(Proxy(port))
    fragile.settings["redis_url"] = direct["redis_url"].replace(f":{port}/", f":{to_redis.port}/")
    gateway = await asyncio.to_thread(fragile.add_gateway)
    fragile.settings = direct
    stack.callback(fragile.gateways.remove, gateway)
    stack.callback(gateway.kill)

    async def socket():
        code = (await client.pairing_codes.create()).code
        session = await stack.enter_async_context(await Session.pair(gateway.url, code))
        return await stack.enter_async_context(await SocketLink.open(session)), session.device_id

    (idle, _), (busy, device) = await socket(), await socket()
    task = await submit(client, device=device)
    attempt = (await asyncio.wait_for(busy.receive(), 30)).task_id
    await busy.send("task.started", {}, task_id=attempt)
    await reaches(client, task, "running")

    to_redis.cut()
    result = {"summary": "kept", "sessionRef": "s"}
    await busy.send("task.complete", result, task_id=attempt)
    async with fragile.http(client.team.key, gateway.url) as http:
        refusal = await http.get("/v1/me")
    await asyncio.wait_for(idle.socket.wait_closed(), 30)

    assert (refusal.status_code, refusal.headers["Connection"]) == (503, "close")
    assert (idle.socket.close_code, busy.socket.close_code) == (1013, None)
    to_redis.restore()
    await completes_once(client, task)
