import json

import pytest
import uuid_utils
from websockets.exceptions import ConnectionClosed, InvalidStatus

from outrider import felan
from outrider.host import Realtime
from tests.hosts.scripted import new_id, receive, run, said, socket_to, text


def request(op, session=None, id=None, v=1, **params):
    envelope = {"v": v, "id": id or str(uuid_utils.uuid7()), "op": op, "params": params}
    return json.dumps(envelope | ({"session": session} if session else {}))


async def ask(socket, message):
    await socket.send(message)
    return felan.convert(felan.Response, await receive(socket))


@pytest.fixture
async def socket(cast, fleet, team):
    return await cast.enter(socket_to(fleet.urls[1], "/v1/attach", team.key))


async def test_hello_says_what_is_served_and_the_rest_is_refused(socket):
    hello = await ask(socket, request("hello", protocol=1, interactionKinds=["form", "new"]))
    assert hello.result["interactionKinds"] == ["form"]
    assert set(hello.result["operations"]) == {
        *("sessions.list", "sessions.create", "attach", "detach", "session.history"),
        *("prompt", "steer", "follow_up", "cancel", "interaction.answer"),
    }
    for message, code in [
        (request("shell.execute", new_id(), command="ls"), "unsupported_operation"),
        (request("teleport"), "unsupported_operation"),
        (request("hello", v=2), "protocol_mismatch"),
        (request("hello", protocol=2), "protocol_mismatch"),
        (request("cancel", new_id(), id="not-a-uuid"), "invalid_request"),
        (request("sessions.create"), "invalid_request"),
        (request("sessions.list", limit=0), "invalid_request"),
        (request("sessions.create", cwd="/nowhere"), "not_found"),
        (request("attach", new_id()), "not_found"),
        (request("cancel", "no-such-session"), "not_found"),
    ]:
        refused = await ask(socket, message)
        assert (refused.re, refused.error.code) == (json.loads(message)["id"], code)
    assert (await ask(socket, b"\xff{")).error.code == "invalid_request"


async def test_attaching_gives_a_snapshot_and_then_each_revision_and_text(socket, host):
    session = await host.new_session(said("one"), run("running"), said("two"))
    [listed] = (await ask(socket, request("sessions.list"))).result["entries"]
    attach = request("attach", session)
    attached = await ask(socket, attach)
    snapshot = attached.result["snapshot"]
    assert listed["revision"] == snapshot["revision"] == snapshot["history"]["revision"] == 3
    assert [m["content"][0]["text"] for m in snapshot["history"]["entries"]] == ["one", "two"]

    async with Realtime.connect(host) as live:
        await live.send_text(delta := text(session, "thr", 0))
        assert await receive(socket) == delta.model_dump()
    await host.emit(session, change := said("three", id="m1"))
    assert await receive(socket) == {"v": 1, "session": session, "rev": 4, "change": change}
    assert await ask(socket, attach) == attached

    await ask(socket, request("detach", session, attachmentId=attached.result["attachmentId"]))
    await host.emit(session, said("four"))
    pages, paging = [], {"revision": 4, "branch": snapshot["branch"], "limit": 2}
    while not pages or "cursor" in pages[-1]:
        paging |= {"cursor": pages[-1]["cursor"]} if pages else {}
        pages.append((await ask(socket, request("session.history", session, **paging))).result)
    texts = [[m["content"][0]["text"] for m in page["entries"]] for page in pages]
    assert texts == [["two", "three"], ["one"]]


async def test_a_repeated_id_gets_its_first_outcome_on_any_connection(
    cast, fleet, team, admin, socket
):
    await cast.simulated_host()
    create = request("sessions.create", cwd="/shop")
    created = await ask(socket, create)
    session = created.result["sessionId"]
    id_ = str(uuid_utils.uuid7())
    started = await ask(socket, request("prompt", session, id_, text="run forever"))
    assert (await ask(socket, request("prompt", session, text="too"))).error.code == "busy"

    async with socket_to(fleet.url, "/v1/attach", team.key) as other:
        assert await ask(other, create) == created
        assert (
            await ask(other, request("prompt", session, id_.upper(), text="run forever", x=1))
            == started
        )
        conflict = await ask(other, request("prompt", session, id_, text="something else"))
    assert conflict.error.code == "request_conflict"
    assert len([command async for command in admin.commands.list()]) == 3


async def test_a_refusal_is_a_first_outcome_too(socket, host):
    early = request("cancel", session := new_id())
    refused = await ask(socket, early)
    await host.emit(session)
    assert await ask(socket, early) == refused
    assert refused.error.code == "not_found"


async def test_a_first_message_may_carry_an_image(socket, host):
    image = {"type": "image", "mimeType": "image/png", "data": "AAAA" * 700_000}
    await socket.send(request("prompt", await host.new_session(), text="", attachments=[image]))
    [row] = await host.take()
    assert row.command.params.model_dump()["attachments"] == [image]


async def test_a_slow_request_does_not_hold_up_the_next(socket, host):
    await socket.send(slow := request("cancel", await host.new_session()))
    assert (await ask(socket, request("hello", id="h"))).re == "h"
    [row] = await host.take()
    await host.accept(row)
    assert (await receive(socket))["re"] == json.loads(slow)["id"]


async def test_a_key_is_needed_and_sees_only_its_own(cast, fleet, admin, host):
    with pytest.raises(InvalidStatus, match="401"):
        await cast.enter(socket_to(fleet.url, "/v1/attach"))
    member, session = await cast.member(), await host.new_session()
    async with socket_to(fleet.url, "/v1/attach", member.key) as socket:
        assert (await ask(socket, request("sessions.list"))).result == {"entries": []}
        for op in "attach", "session.history", "cancel":
            assert (await ask(socket, request(op, session))).error.code == "not_found"
        await admin.users.delete(member.id)
        with pytest.raises(ConnectionClosed, match="1008"):
            await ask(socket, request("hello"))
