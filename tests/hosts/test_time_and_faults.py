"""What needs short limits or a broken fleet, and so has a fleet of its own."""

import asyncio
from contextlib import aclosing

import pytest

from outrider.errors import ConflictError
from tests.hosts.scripted import publication, refusal, run, said
from tests.support import Fleet, eventually
from tests.support.topologies import connect


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    limits = {"lease_s": 2, "retention_s": 3, "reconnect_window_s": 1, "max_events_per_task": 10}
    directory = tmp_path_factory.mktemp("hasty")
    with Fleet(directory, workers={"commands": 1}, max_task_bytes=100_000, **limits) as fleet:
        yield fleet


@pytest.fixture
async def cast(cast_on, hasty):
    return await cast_on(hasty.new_team())


def keys_naming(fleet, *ids):
    with connect(fleet.redis.primaries()[0]) as redis:
        return {name.split(":")[2] for id_ in ids for name in redis.scan_iter(f"*{id_}*")}


async def test_a_claimed_command_whose_host_is_gone_is_never_run_again(cast, admin, host):
    session = await host.new_session(runState="running")
    running, claimed = (
        await admin.sessions.prompt(session, "x"),
        await admin.sessions.create("shop"),
    )
    await host.take(2)
    await host.accept(running, runId="r1")
    other = await cast.team_host()

    assert (await admin.commands.wait(claimed.id, 30)).outcome.outcome == "indeterminate"
    assert (await admin.commands.get(running.id)).run.state == "lost"
    assert (await admin.hosts.get(host.id)).running == 0
    assert await host.claim() == await other.claim() == []
    late = {"v": 1, "re": claimed.id, "outcome": "accepted", "result": {"sessionId": "s"}}
    completion = await host.post(
        "complete_session_command", {"p_id": claimed.id, "p_outcome": late}
    )
    assert refusal(completion) == (409, "conflict")


async def test_the_counter_and_the_state_outlive_trimming(admin, host):
    session = await host.new_session(run("running"), *[said("x")] * 14)
    now = await admin.sessions.get(session)
    assert (now.first_seq, now.seq, now.run.id) == (6, 15, "r1")
    assert [event.id async for event in admin.sessions.history(session, 5)] == list(range(6, 16))
    with pytest.raises(ConflictError, match="resync_required"):
        await anext(admin.sessions.history(session, 4))
    async with aclosing(admin.sessions.events(session, after=4)) as events:
        assert [(e.type, e.data) async for e in events] == [
            ("resync", {"reason": "events_trimmed"})
        ]

    assert await host.emit(session, *[said("x" * 40_000)] * 3) == 18
    assert (await admin.sessions.get(session)).first_seq == 17


async def test_retention_leaves_only_a_sessions_counter_and_revoking_not_even_that(
    hasty, admin, host
):
    command = await admin.sessions.create("shop", "hello")
    [row] = await host.take()
    session = await host.new_session(
        run("running", origin=row.origin.model_dump()), said("x"), run("idle")
    )
    await host.accept(command, sessionId=session)
    await eventually(lambda: keys_naming(hasty, session, command.id) == {"session"})
    assert [each async for each in admin.sessions.list()] == []

    assert await host.emit(session, said("back")) == 4
    assert [event.id async for event in admin.sessions.history(session)] == [4]
    await admin.sessions.delete(session)
    await admin.hosts.delete(host.id)
    assert keys_naming(hasty, session, host.id) == {"host_revoked"}


async def test_an_outage_is_a_5xx_and_loses_nothing_acknowledged(start_fleet, cast_on):
    fleet = await asyncio.to_thread(start_fleet, workers={"commands": 1})
    cast = await cast_on(fleet.new_team())
    admin, host, simulated = (
        cast.admin,
        await cast.team_host(projects=[]),
        await cast.simulated_host(),
    )
    session = await host.new_session(said("kept"))
    pairing = await host.start_pairing()

    async def statuses():
        calls = ("host_heartbeat", "claim_session_commands", "publish_session_events")
        replies = [host.post(name, publication(session)) for name in calls]
        return {reply.status_code for reply in await asyncio.gather(*replies, host.exchange())}

    [redis], [worker] = fleet.redis.servers, fleet.workers["commands"]
    worker.kill()
    command = await admin.sessions.create("shop", "hello", host=simulated.id)
    redis.kill()
    during, poll = await asyncio.gather(statuses(), host.poll(pairing))
    assert during == {poll.status_code} == {503}

    await asyncio.to_thread(fleet.restart, redis, worker, *fleet.gateways)
    assert (await admin.commands.wait(command.id, 60, until="run_end")).succeeded
    assert await host.emit(session) == 1

    with connect(redis) as client:
        client.flushall()
    assert await statuses() == {503}  # a 401 or 403 would stop the host for good
