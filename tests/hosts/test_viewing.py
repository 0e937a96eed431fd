import asyncio
from contextlib import aclosing

import pytest

from outrider.client import AsyncClient
from outrider.errors import NotFoundError
from outrider.host import Realtime
from tests.hosts.scripted import asked, queue, run, said, text, until, withdrawn
from tests.support import eventually

ORIGIN = {"kind": "automation", "source": "cron"}


def tool(id, state):
    fields = {"name": "bash", "message": "m", "output": "", "truncated": False}
    return {"type": "tool.updated", "tool": {"id": id, "state": state, **fields}}


def child(session, state):
    fields = {"session": "c1", "parent": session, "root": session, "title": "", "state": "open"}
    return {"type": "child.updated", "child": fields | {"run": {"state": state}}}


@pytest.fixture
async def viewer(cast, fleet, team):
    """On the other gateway than the host."""
    return (await cast.enter(AsyncClient(fleet.urls[1], team.key))).sessions


@pytest.fixture
async def live(cast, host):
    return await cast.enter(Realtime.connect(host))


async def text_so_far(viewer, session, expected):
    def holds(snapshot):
        return [stream.text for stream in snapshot.streams] == [expected]

    return await eventually(lambda: viewer.get(session), holds)


async def test_a_snapshot_is_what_the_events_add_up_to(viewer, host):
    session = await host.new_session(skills=[{"name": "lint"}])
    model = {"type": "model.updated", "model": {"provider": "p", "id": "m"}, "thinking": "low"}
    await host.emit(
        session,
        *[run("running"), model, tool("done", "running"), tool("going", "running")],
        *[queue(("a", "steer", ORIGIN)), queue(("b", "follow_up", ORIGIN))],
        *[child(session, "running"), child(session, "idle"), tool("done", "completed")],
        *[asked(session, "over"), asked(session, "open"), withdrawn(session, "over")],
        run("waiting"),
        title="Checks",
    )
    now = await viewer.get(session.upper())
    assert (now.seq, now.title, now.run.state, now.thinking) == (13, "Checks", "waiting", "low")
    assert [[each.id for each in kind] for kind in (now.queue, now.tools, now.interactions)] == [
        ["b"],
        ["going"],
        ["open"],
    ]
    assert [each.run.state for each in now.children] == ["idle"]
    assert now.skills == [{"name": "lint"}]


async def test_a_viewer_who_joins_mid_burst_gets_every_later_event_once(viewer, host):
    session = await host.new_session(said("first"))

    async def burst():
        for _ in range(30):
            await host.emit(session, *[said("x")] * 40)

    async with aclosing(viewer.events(session, snapshot=True)) as events:
        snapshot = await anext(events)
        _, later = await asyncio.gather(burst(), until(events, lambda event: event.id == 1201))
    assert (snapshot.type, snapshot.data["seq"]) == ("snapshot", 1)
    assert [event.id for event in later] == list(range(2, 1202))
    assert [event.id async for event in viewer.history(session, 700)] == list(range(701, 1202))


async def test_live_text_goes_on_from_the_snapshot_by_code_point(viewer, host, live):
    session = await host.new_session(run("running"))
    await live.send_text(text(session, "Hi 🌍", 0))
    assert (await text_so_far(viewer, session, "Hi 🌍")).streams[0].offset == 4

    async with aclosing(viewer.events(session, snapshot=True)) as events:
        assert (await anext(events)).data["streams"][0]["text"] == "Hi 🌍"
        for piece, offset in ("Hi 🌍", 0), ("é!", 4), ("🌍é", 3), ("?", 6):
            await live.send_text(text(session, piece, offset))
        seen = await until(events, lambda event: event.data["text"] == "?")
    pieces = [(e.id, e.type, e.data["stream"]["offset"], e.data["text"]) for e in seen]
    assert pieces == [(None, "text", 4, "é!"), (None, "text", 6, "?")]

    async with aclosing(viewer.events(session, after=1)) as resumed:
        seen = await until(resumed, lambda event: event.data["text"] == "?")
    assert [event.data["text"] for event in seen] == ["Hi 🌍", "é!", "?"]


@pytest.mark.parametrize(("piece", "offset"), [("later", 9), ("other", 0)])
async def test_after_a_gap_a_viewer_is_told_and_given_no_more_text(
    viewer, host, live, piece, offset
):
    session = await host.new_session()
    async with aclosing(viewer.events(session, snapshot=True)) as events:
        await anext(events)
        await live.send_text(text(session, "Hello", 0))
        await until(events, lambda event: event.type == "text")
        await live.send_text(text(session, piece, offset))
        await live.send_text(text(session, " there", 5))
        [resync] = await until(events, lambda event: event.type == "resync")
        now = await viewer.get(session)
        await host.emit(session, said("Hello there, later", id="m1"))
        [completed] = await until(events, lambda event: event.id == 1)

    assert (resync.data["reason"], resync.data["stream"]["reason"]) == ("text_gap", "lost")
    assert (now.streams, [stream.id for stream in now.completion_only]) == ([], ["m1:0"])
    assert completed.type == "message.completed"
    assert (await viewer.get(session)).completion_only == []


async def test_text_that_comes_after_its_message_or_its_end_is_ignored(viewer, host, live):
    ended = {"message": "m2", "id": "m2:0", "kind": "assistant", "reason": "limit"}
    session = await host.new_session(
        said("Done", id="m1"), {"type": "stream.completion_only", "stream": ended}
    )
    for message in "m1", "m2", "m3":
        await live.send_text(text(session, message, 0, message))
    await text_so_far(viewer, session, "m3")
    await host.emit(session, run("interrupted"))
    assert (await viewer.get(session)).streams == []


async def test_deleting_a_session_ends_its_viewers_and_its_commands(viewer, admin, host):
    session = await host.new_session(said("secret"))
    command = await admin.sessions.prompt(session, "hello")
    async with aclosing(viewer.events(session)) as events:
        await anext(events)
        await admin.sessions.delete(session)
        with pytest.raises(NotFoundError):
            await anext(events)
    assert (await admin.commands.get(command.id)).code == "session_deleted"
