import json
from contextlib import AsyncExitStack

import pytest
from websockets.exceptions import ConnectionClosed

from outrider import felan
from outrider.felan.realtime import Frame
from outrider.host import Realtime
from tests.hosts.scripted import new_id, publication, receive, refusal, run, said, socket_to
from tests.support import eventually

PUBLISH = "publish_session_events"
COMPLETE = "complete_session_command"
REALTIME = "/realtime/v1/websocket?apikey=any&vsn=2.0.0"


async def test_registering_shows_what_a_host_offers(cast, admin):
    offered = felan.Capabilities(operations=["prompt", "compact"], interaction_kinds=[])
    host = await cast.team_host(projects=["shop", "blog"], capabilities=offered)
    seen = await admin.hosts.get(host.id)
    assert (seen.kind, seen.online, seen.capabilities) == ("team", True, offered)
    assert [project.id for project in seen.projects] == ["shop", "blog"]
    assert await host.rpc("claim_session_commands") == []


async def test_publishing_skips_repeats_and_names_a_gap(admin, host):
    session = new_id()

    async def publish(first, *texts):
        return await host.post(PUBLISH, publication(session, map(said, texts), first))

    assert (await publish(1)).content == b"0"
    assert (await publish(1, "a", "b")).content == b"2"
    assert (await publish(2, "changed", "c")).content == b"3"
    assert (await publish(1, "a")).content == b"3"
    gap = await publish(5, "e")
    assert refusal(gap) == (409, "sequence_gap")
    assert json.loads(gap.json()["details"]) == {"lastSeq": 3}

    holed = publication(session, map(said, "def"), 4)
    del holed["p_events"][1]
    assert json.loads((await host.post(PUBLISH, holed)).json()["details"]) == {"lastSeq": 4}
    events = [event async for event in admin.sessions.history(session)]
    assert [(e.id, e.data["message"]["content"][0]["text"]) for e in events] == list(
        enumerate("abcd", 1)
    )


async def test_each_refusal_has_the_status_and_word_that_a_host_acts_on(cast, admin, host):
    session, deleted = await host.new_session(), await host.new_session()
    theirs = await (await cast.team_host()).new_session()
    await admin.sessions.delete(deleted)
    mixed = publication(session, [run("idle")]) | {"p_session": publication(new_id())["p_session"]}
    registration = {"name": "n", "daemonVersion": "1", "rowSchemaVersion": 2, "projects": []}
    registration["capabilities"] = {"operations": [], "interactionKinds": []}
    too_long = (413, "limit_exceeded")
    for name, body, expected in [
        (PUBLISH, b"{", (400, "invalid_request")),
        (PUBLISH, b"\xff", (400, "invalid_request")),
        (PUBLISH, [], (400, "invalid_request")),
        (PUBLISH, publication(session, [{"type": "policy.updated"}]), (400, "invalid_request")),
        (PUBLISH, mixed, (400, "invalid_request")),
        (PUBLISH, publication(session, [run("idle")] * 501), too_long),
        (PUBLISH, publication(session, [said("x" * 2**20)]), too_long),
        (PUBLISH, publication(session, [said("x" * 900_000)] * 5), too_long),
        (PUBLISH, publication(theirs), (403, "forbidden")),
        (PUBLISH, publication(deleted), (410, "session_deleted")),
        (PUBLISH, publication(session, schemaVersion=2), (426, "unsupported_schema")),
        ("host_register", {"p_registration": registration}, (426, "unsupported_schema")),
        ("host_register", {}, (400, "invalid_request")),
    ]:
        assert refusal(await host.post(name, body)) == expected
    assert (await admin.sessions.get(session)).seq == 0

    assert refusal(await host.post("host_heartbeat", {}, host.credential))[0] == 401
    unknown = await host.post("publish_session_tasks", {})
    assert (unknown.status_code, unknown.json()["code"]) == (404, "PGRST202")


async def test_claiming_again_returns_the_same_rows_until_they_are_completed(admin, host):
    session = await host.new_session()
    command = await admin.sessions.prompt(session, "héllo")
    await host.take()
    first = await host.rpc("claim_session_commands")
    assert first == await host.rpc("claim_session_commands")
    assert first[0] | {"id": command.id, "session_id": session, "state": "claimed"} == first[0]
    assert first[0]["params"] == {"text": "héllo"}
    await host.accept(command, runId="r1")
    assert await host.claim() == []


async def test_an_outcome_may_be_repeated_but_not_changed(cast, admin, host):
    command = await admin.sessions.prompt(await host.new_session(), "hello")

    async def complete(host, re=command.id, **result):
        outcome = {"v": 1, "re": re, "outcome": "accepted", "result": result}
        return await host.post(COMPLETE, {"p_id": command.id, "p_outcome": outcome})

    await eventually(lambda: admin.commands.get(command.id), lambda seen: seen.state == "pending")
    assert refusal(await complete(host, runId="r")) == (409, "conflict")
    await host.take()
    assert refusal(await complete(await cast.team_host(), runId="r")) == (403, "forbidden")
    assert refusal(await complete(host, sessionId="s")) == (400, "invalid_request")
    assert refusal(await complete(host, re="other", runId="r")) == (400, "invalid_request")
    assert [(await complete(host, runId="r")).status_code for _ in range(2)] == [200, 200]
    assert refusal(await complete(host, runId="other")) == (409, "conflict")


async def test_a_backlog_longer_than_one_claim_keeps_waking_the_host(admin, host):
    session = await host.new_session()
    commands = [await admin.sessions.cancel(session) for _ in range(105)]
    await eventually(lambda: admin.commands.get(commands[-1].id), lambda c: c.state == "pending")

    rows = await host.claim()
    assert [row.id for row in rows] == [command.id for command in commands[:100]]
    async with Realtime.connect(host) as realtime:
        for row in rows:
            await host.accept(row)
        while (await realtime.wake_up()).id != commands[100].id:
            pass


async def test_each_join_is_authorized(cast, fleet, host):
    other = await cast.team_host()
    mine, theirs = await host.new_session(), await other.new_session()

    async with socket_to(fleet.urls[1], REALTIME) as socket:

        async def status(topic, token, event="phx_join"):
            await socket.send(Frame("1", "2", topic, event, {"access_token": token}).to_text())
            reply = await receive(socket)
            assert reply[:4] == ["1", "2", topic, "phx_reply"]
            return reply[4]["status"]

        assert await status(f"realtime:host:{host.id}", None) == "error"
        assert await status(f"realtime:host:{other.id}", host.token) == "error"
        assert await status(f"realtime:session:{theirs}", host.token) == "error"
        assert await status("realtime:session:", host.token) == "error"
        assert await status(f"realtime:session:{mine}", host.token, "broadcast") == "error"
        assert await status(f"realtime:session:{mine}", host.token) == "ok"
        assert await status(f"realtime:host:{host.id}", host.token) == "ok"
        assert await status(f"realtime:host:{other.id}", other.token) == "error"
        assert await status("phoenix", None, "heartbeat") == "ok"
        await socket.send("not a frame")
        with pytest.raises(ConnectionClosed, match="1007"):
            await receive(socket)


async def test_a_host_is_offline_once_its_newest_socket_closes(admin, host):
    async with AsyncExitStack() as older:
        await older.enter_async_context(Realtime.connect(host))
        async with Realtime.connect(host) as newest:
            await older.aclose()
            command = await admin.sessions.create("shop")
            assert await newest.wake_up() == felan.WakeUp(id=command.id, op="sessions.create")
            assert (await admin.hosts.get(host.id)).online
    await eventually(lambda: admin.hosts.get(host.id), lambda seen: not seen.online)
    await host.heartbeat()
    assert (await admin.hosts.get(host.id)).online


@pytest.mark.parametrize("changes", [[run("running")], []], ids=["with events", "a row alone"])
async def test_a_publication_that_arrives_after_a_later_one_changes_nothing(admin, host, changes):
    session = new_id()
    late = publication(session, changes, runState="running", title="old", lastActivity=1)
    await host.emit(session, run("running"), run("idle"), title="new", lastActivity=2)

    assert await host.rpc("publish_session_events", **late) == 2

    assert (await admin.sessions.get(session)).title == "new"
    assert (await admin.hosts.get(host.id)).running == 0
    await host.emit(session, title="newer", lastActivity=2)
    assert (await admin.sessions.get(session)).title == "newer"
