"""The socket's handshake, long-poll, and replay."""

import asyncio
import json

import pytest

from outrider.byok import create_envelope, encode_envelope
from outrider.device import LinkClosedError, PollLink, SocketLink


def line(type, payload, attempt=None):
    return encode_envelope(create_envelope(type, payload, task_id=attempt))


def hello(machine, **changes):
    payload = {
        "protocolVersions": [1],
        "capabilities": [],
        "deviceId": machine.id,
        "productId": "acme",
    }
    return line("conn.hello", payload | changes)


@pytest.mark.parametrize(
    "first",
    [
        lambda machine: "not json",
        lambda machine: line("task.started", {}, "t"),
        lambda machine: hello(machine, protocolVersions=[2, 3]),
        lambda machine: hello(machine, deviceId="another"),
        lambda machine: hello(machine, productId="another"),
    ],
)
async def test_a_bad_handshake_is_closed_with_1002(app, first):
    machine = await app.pair(product_id="acme")
    machine.link = await SocketLink.connect(machine.session)

    await machine.link.send_line(first(machine))

    with pytest.raises(LinkClosedError) as closed:
        await machine.hear()
    assert closed.value.code == 1002
    assert not (await app.get(f"/devices/{machine.id}"))["online"]


async def test_the_ack_names_the_common_version_and_our_flags(app):
    machine = await app.pair(product_id="acme")
    machine.link = await SocketLink.connect(machine.session)

    await machine.link.socket.send(hello(machine, protocolVersions=[3, 1]).encode())

    ack = (await machine.hear("conn.ack")).payload
    assert (ack.protocol_version, "approval_resolved" in ack.capabilities) == (1, True)
    await app.until_device(machine, online=True, transport="websocket")


async def test_a_bad_frame_is_dropped_and_a_burst_loses_nothing(app):
    machine = await app.machine()
    task, attempt = await app.running(machine)

    for n in range(1000):
        await machine.progress(attempt, str(n))
        if n % 100 == 0:
            await machine.link.send_line('{"type":"task.complete"}')
    await machine.finish(attempt)
    await machine.link.close()

    await app.until(task, "completed")
    progress = [
        event["data"] for event in await app.events(task) if event["type"] == "task.progress"
    ]
    assert [data["events"][0]["text"] for data in progress] == [str(n) for n in range(1000)]


async def test_long_poll_is_a_whole_transport(app):
    machine = await app.pair("pi")
    await machine.connect(poll=True)

    task, attempt = await app.running(machine)
    await app.act(task, "steer", text="left")
    page = await machine.session.poll(machine.link.cursor)
    await machine.finish(attempt)

    assert [event["type"] for event in page.events] == ["task.steer"]
    assert (page.cursor, "approval_resolved" in page.capabilities) == (page.events[0]["seq"], True)
    await app.until(task, "completed")
    await app.until_device(machine, transport="poll")


async def test_a_daemon_that_never_says_hello_works_once_its_runtimes_are_set(app):
    machine = await app.pair()
    machine.link = PollLink(machine.session)
    task = await app.submit()
    offered = asyncio.create_task(machine.offered())
    await app.until_device(machine, online=True)
    assert (await app.task(task))["waiting"]["excluded"] == {"runtime": 1}

    await app.patch(f"/devices/{machine.id}", runtimes=[{"id": "codex"}])

    assert (await offered).startswith(task)


async def test_a_poll_only_device_has_its_hello_read_and_left_unanswered(app):
    machine = await app.pair("codex")
    await app.patch(f"/devices/{machine.id}", poll_only=True)

    with pytest.raises(LinkClosedError):
        await machine.connect()

    assert (await app.get(f"/devices/{machine.id}"))["runtimes"][0]["id"] == "codex"


async def test_one_bad_message_does_not_sink_its_batch(app):
    machine = await app.machine()
    task, attempt = await app.running(machine)
    done = line("task.complete", {"summary": "ok", "sessionRef": "s"}, attempt)
    ours = encode_envelope(create_envelope("task.cancel", {}, task_id=attempt, seq=1))
    broken = json.dumps(json.loads(done) | {"payload": {"summary": None}})

    reply = await machine.session.post("7", '{"type":"task.future"}', broken, ours, done)

    assert (reply.accepted, reply.rejected) == (1, 4)
    assert (await app.task(task))["state"] == "completed"


async def test_a_bad_cursor_is_a_400(app):
    headers = {"Authorization": f"Bearer {await (await app.pair()).session.token()}"}
    for cursor in ("-1", "1.5", "x", ""):
        reply = await app.http.get("/byok/events", params={"cursor": cursor}, headers=headers)
        assert reply.status_code == 400


async def test_the_newest_connection_wins_and_the_old_one_s_end_does_not_undo_it(app, fleet):
    machine = await app.machine()
    old = machine.link

    await machine.connect(fleet.urls[1])
    with pytest.raises(LinkClosedError):
        await old.receive()

    await app.running(machine)


async def test_a_backlog_is_replayed_in_order_on_another_gateway_while_more_arrives(app, fleet):
    machine = await app.machine("pi")
    task, _ = await app.running(machine)
    await app.act(task, "steer", text="handled")
    await machine.hear("task.steer")
    cursor = machine.link.cursor
    machine.link.abort()

    async def steer(numbers):
        for n in numbers:
            await app.act(task, "steer", text=str(n))

    await steer(range(550))
    meanwhile = asyncio.create_task(steer(range(550, 650)))
    await machine.connect(fleet.urls[1], cursor)
    heard = [await machine.hear("task.steer") for _ in range(650)]
    await meanwhile

    assert [envelope.payload.text for envelope in heard] == [str(n) for n in range(650)]
    seqs = [cursor, *(envelope.seq for envelope in heard)]
    assert seqs == sorted(set(seqs))


async def test_no_cursor_replays_an_open_offer_unchanged_and_never_an_answered_one(app):
    machine = await app.machine()
    await app.running(machine)
    await app.submit()
    offer = await machine.hear("task.offer")
    machine.link.abort()

    await machine.connect(cursor=None)

    assert await machine.hear() == offer


async def test_of_an_ended_attempt_only_its_cancel_is_replayed(app):
    machine = await app.machine("pi")
    task, attempt = await app.running(machine)
    machine.link.abort()
    await app.act(task, "steer", text="pointless by then")
    await app.act(task, "cancel")

    await machine.connect()

    assert (await machine.hear("task.cancel")).task_id == attempt


async def test_a_cursor_above_the_counter_raises_it(app):
    machine = await app.pair()
    await machine.connect(cursor=10**15)

    await app.submit()

    assert (await machine.hear("task.offer")).seq == 10**15 + 1


async def test_a_backlog_waits_for_a_redelivery_worker_and_an_outage_is_never_a_401(
    start_fleet, new_app
):
    fleet = await asyncio.to_thread(start_fleet, workers={"dispatcher": 1})
    app = new_app(fleet)
    machine = await app.machine()
    await app.submit()
    offer = await machine.hear("task.offer")
    await machine.connect()
    replayed = asyncio.create_task(machine.hear())

    worker = fleet.add_worker("redelivery", wait=False)
    await app.until_device(machine, online=True)
    assert not replayed.done()
    assert await replayed == offer

    worker.kill()
    headers = {"Authorization": f"Bearer {await machine.session.token()}"}
    fleet.redis.servers[0].kill()
    replies = await asyncio.gather(
        app.http.post("/byok/challenge", json={"deviceId": machine.id}),
        app.http.post("/byok/messages", json={"messages": []}, headers=headers),
        app.http.get("/byok/events", headers=headers),
        app.http.get("/v1/tasks"),
        app.http.get("/readyz"),
    )
    await asyncio.to_thread(fleet.restart, *fleet.redis.servers)
    assert [reply.status_code for reply in replies] == 5 * [503]
