import asyncio
import uuid

import pytest

from outrider import felan
from outrider.errors import ConflictError, ForbiddenError, NotFoundError
from tests.hosts.scripted import asked, new_id, run, said, withdrawn
from tests.support import eventually

YES = felan.ConfirmAnswer(confirmed=True)


async def routed(client, command):
    return await eventually(lambda: client.commands.get(command.id), lambda c: c.state != "queued")


async def ending(client, command):
    ended = await client.commands.wait(command.id, 30)
    return ended.state, ended.code


async def test_all_six_operations_reach_a_host_in_the_order_accepted(cast, fleet, host):
    member, session = await cast.member(), new_id()
    asks = [
        ("sessions.create", {"project": "shop", "sessionId": session, "instructions": "Be brief."}),
        *[(op, {"text": op}) for op in ("prompt", "steer", "follow_up")],
        ("cancel", {}),
        ("interaction.answer", {"interactionId": "q", "answer": YES.model_dump()}),
    ]
    ids = []
    for n, (op, params) in enumerate(asks):
        async with fleet.http(member.key, fleet.urls[n % 2]) as http:
            body = {"op": op, "params": params, "session": session if n else None}
            created = await http.post("/v1/commands", json=body)
            assert created.status_code == 201
            ids.append(created.json()["id"])

    rows = await host.take(6)
    assert [(row.command.op, row.command.params.model_dump()) for row in rows] == asks
    assert [row.origin for row in rows] == [felan.WebOrigin(user=member.id, command=i) for i in ids]
    assert {uuid.UUID(id_).version for id_ in ids} == {7}


async def test_a_personal_host_takes_only_its_owners_commands(cast, admin):
    owner, other = await cast.member(), await cast.member()
    host = await cast.personal_host(owner)
    session = await host.new_session()
    for options in ({"requester": other.id}, {"automation": "cron"}, {}):
        for command in (
            await admin.sessions.create("shop", host=host.id, **options),
            await admin.sessions.prompt(session, "hello", **options),
        ):
            assert await ending(admin, command) == ("refused", "forbidden")
    assert (await other.client.sessions.create("shop")).waiting.excluded == {"owner": 1}
    with pytest.raises(NotFoundError):
        await other.client.sessions.create("shop", host=host.id)
    with pytest.raises(ForbiddenError):
        await other.client.sessions.create("shop", requester=owner.id)

    allowed = await admin.sessions.prompt(session, "hello", requester=owner.id, automation="cron")
    [row] = await host.take()
    assert (row.id, row.requester, row.origin.source) == (allowed.id, owner.id, "cron")
    [queued] = [
        e async for e in admin.events.list(type="command.queued") if e.data["command"] == row.id
    ]
    assert (queued.actor, queued.data["requester"]) == ((await admin.me()).key, owner.id)


async def test_a_session_on_a_team_host_is_its_starters(cast, admin, host):
    starter, other = await cast.member(), await cast.member()
    command = await starter.client.sessions.create("shop")
    await host.take()
    session = await host.new_session()  # events may come before the outcome
    await host.accept(command, sessionId=session)
    child = await host.new_session(parent=session)

    assert {each.id async for each in starter.client.sessions.list()} == {session, child}
    assert [each async for each in other.client.sessions.list(host=host.id)] == []
    assert [each async for each in other.client.commands.list(session=session)] == []
    for attempt in (
        other.client.sessions.get(session),
        other.client.sessions.prompt(session, "mine now"),
        other.client.sessions.delete(session),
        other.client.commands.get(command.id),
        anext(other.client.sessions.events(session)),
    ):
        with pytest.raises(NotFoundError):
            await attempt


async def test_a_host_gets_only_what_it_advertised(cast, admin):
    old = felan.Capabilities(operations=["sessions.create", "prompt"], interaction_kinds=[])
    host = await cast.team_host(capabilities=old)
    unsupported = ("refused", "unsupported_operation")
    assert (
        await ending(admin, await admin.sessions.steer(await host.new_session(), "x"))
        == unsupported
    )
    named = await admin.sessions.create("shop", instructions="Be brief.", host=host.id)
    assert await ending(admin, named) == unsupported

    anywhere = await admin.sessions.create("shop", instructions="Be brief.")
    assert anywhere.waiting.excluded == {"feature": 1}
    newer = await cast.team_host()
    assert [row.id for row in await newer.take()] == [anywhere.id]
    assert await host.claim() == []


async def test_new_sessions_go_by_project_and_load_and_then_stay(cast, admin):
    busy, free = await cast.team_host(), await cast.team_host()
    await cast.team_host(projects=["blog"])
    session = await busy.new_session(runState="running")
    await busy.new_session(runState="waiting")

    creates = [await admin.sessions.create("shop") for _ in range(4)]
    hosts = [(await routed(admin, create)).host for create in creates]
    assert hosts == [free.id, free.id, busy.id, free.id]
    await admin.hosts.update(busy.id, draining=True)
    assert (await routed(admin, await admin.sessions.steer(session, "x"))).host == busy.id
    with pytest.raises(ConflictError, match="another host"):
        await admin.sessions.steer(session, "x", host=free.id)


async def test_a_create_says_why_it_waits_and_goes_when_it_can(cast, admin):
    session = new_id()
    create = await admin.sessions.create("shop", session_id=session)
    behind = await admin.sessions.prompt(session, "hello")
    assert create.waiting.message == "The team has no hosts."
    assert behind.waiting.message == "Its session is still waiting for a host."

    async def excluded():
        return (await admin.commands.get(create.id)).waiting.excluded

    host = await cast.team_host(projects=["blog"])
    assert await excluded() == {"project": 1}
    await admin.hosts.update(host.id, slots=1, draining=True)
    running = await host.new_session(runState="running")
    await host.register(["shop"])
    assert await excluded() == {"draining": 1}
    await admin.hosts.update(host.id, draining=False)
    assert await excluded() == {"slots": 1}
    await host.emit(running, runState="idle")
    assert [row.id for row in await host.take(2)] == [create.id, behind.id]


async def test_a_long_line_that_cannot_move_holds_nobody_else_up(cast, admin):
    owner = await cast.member()
    host = await cast.personal_host(owner)
    stuck = [await admin.sessions.create("shop") for _ in range(40)]
    mine = await owner.client.sessions.create("shop")
    assert [row.id for row in await host.take()] == [mine.id]
    assert [row.id for row in await (await cast.team_host()).take(40)] == [c.id for c in stuck]


async def test_a_reserved_session_goes_with_its_create(admin):
    session = new_id()
    create = await admin.sessions.create("shop", session_id=session)
    behind = await admin.sessions.prompt(session, "hello")
    with pytest.raises(ConflictError, match="request_conflict"):
        await admin.sessions.create("shop", session_id=session)
    await admin.commands.cancel(create.id)
    assert await ending(admin, behind) == ("refused", "not_found")
    assert (await admin.sessions.create("shop", session_id=session)).state == "queued"


async def test_a_session_named_after_a_host_has_no_hold_on_that_hosts_commands(cast, admin, host):
    command = await routed(admin, await admin.sessions.cancel(await host.new_session()))
    member = (await cast.member()).client
    await member.sessions.create("blog", session_id=host.id)
    await member.sessions.delete(host.id)
    assert [row.id for row in await host.claim()] == [command.id]


async def test_only_an_unclaimed_command_expires_or_can_be_cancelled(admin, host):
    session = await host.new_session()
    claimed = await admin.sessions.cancel(session, ttl_s=2)
    await host.take()
    pending, queued = (
        await admin.sessions.cancel(session, ttl_s=2),
        await admin.sessions.create("none", ttl_s=0.1),
    )
    cancelled = await admin.commands.cancel((await admin.sessions.cancel(session)).id)

    assert cancelled.state == "cancelled"
    for command in queued, pending:
        assert await ending(admin, command) == ("expired", "expired")
    assert [row.id for row in await host.claim()] == [claimed.id]
    with pytest.raises(ConflictError, match="already_claimed"):
        await admin.commands.cancel(claimed.id)


async def test_revoking_a_host_ends_all_that_it_had(admin, host):
    session = await host.new_session()
    running = await admin.sessions.prompt(session, "hello")
    claimed = await admin.sessions.cancel(session)
    await host.take(2)
    await host.accept(running, runId="r1")
    pending = await routed(admin, await admin.sessions.cancel(session))
    await admin.hosts.delete(host.id)

    assert (await admin.commands.get(running.id)).run.state == "lost"
    assert (await admin.commands.get(claimed.id)).outcome.outcome == "indeterminate"
    for command in pending, await admin.sessions.cancel(session):
        assert await ending(admin, command) == ("refused", "host_revoked")


async def test_of_many_answers_only_the_first_reaches_the_host(admin, host):
    session = await host.new_session()
    await host.emit(session, asked(session))
    misfit = await admin.sessions.answer(session, "q1", felan.TextAnswer(kind="input", text="y"))
    assert await ending(admin, misfit) == ("refused", "invalid_request")

    answers = await asyncio.gather(*(admin.sessions.answer(session, "q1", YES) for _ in range(5)))
    first, *later = sorted(answers, key=lambda command: command.id)
    assert {await ending(admin, command) for command in later} == {("refused", "already_resolved")}
    assert [row.id for row in await host.take()] == [first.id]

    await host.reject(first, "unavailable")  # which leaves the question open
    again = await admin.sessions.answer(session, "q1", None)
    assert [row.id for row in await host.take()] == [again.id]


async def test_some_things_cannot_be_done_from_afar(admin, host):
    session = await host.new_session()
    local = asked(session, "local", authority="local-console")
    await host.emit(session, local, asked(session, "over"), withdrawn(session, "over"))
    for question, code in ("local", "forbidden"), ("over", "already_resolved"):
        assert await ending(admin, await admin.sessions.answer(session, question, YES)) == (
            "refused",
            code,
        )
    await host.emit(session, shared=False)
    assert await ending(admin, await admin.sessions.prompt(session, "x")) == (
        "refused",
        "forbidden",
    )


async def test_a_command_reports_a_run_that_ended_before_its_outcome_came(cast, admin, host):
    member = await cast.member()
    command = await member.client.sessions.create("shop", "hello")
    [row] = await host.take()
    origin, usage = row.origin.model_dump(), {"input": 5, "output": 2, "totalTokens": 7}
    session = await host.new_session(
        run("running", origin=origin),
        said("Done.", stopReason="stop", usage=usage),
        run("idle", origin=origin),
    )
    await host.accept(command, sessionId=session)

    ended = await member.client.commands.wait(command.id, 30, until="run_end")
    assert (ended.succeeded, ended.session, ended.run.text) == (True, session, "Done.")
    assert ended.run.usage.total_tokens == (await admin.usage.get(user=member.id)).total_tokens == 7
    assert (await admin.hosts.get(host.id)).running == 0


async def test_the_answer_to_a_deferred_question_has_the_run_that_it_starts(admin, host):
    session = await host.new_session()
    await host.emit(session, asked(session, state="deferred", expiresAt=9))
    command = await admin.sessions.answer(session, "q1", YES)
    await host.take()
    await host.accept(command)
    await host.emit(session, run("running"), said("Went on."), run("idle"))
    assert (await admin.commands.wait(command.id, 30, until="run_end")).run.text == "Went on."


@pytest.mark.parametrize("automation", [None, "cron"])
async def test_each_prompt_on_a_simulated_host_reports_its_own_run(cast, admin, automation):
    await cast.simulated_host()
    options = {"requester": (await cast.member()).id, "automation": automation}
    session = new_id()
    commands = [await admin.sessions.create("shop", "deploy it", session_id=session, **options)]
    for prompt in "one", "please fail", "run forever", "never starts":
        commands.append(await admin.sessions.follow_up(session, prompt, **options))
    busy = await admin.sessions.prompt(session, "me too", **options)
    assert await ending(admin, busy) == ("completed", "busy")

    [question] = (
        await eventually(lambda: admin.sessions.get(session), lambda s: s.interactions)
    ).interactions
    await admin.sessions.answer(
        session, question.id, felan.ToolApprovalAnswer(option_id="allow-once")
    )
    await eventually(lambda: admin.commands.get(commands[3].id), lambda c: c.run.state == "running")
    await admin.sessions.cancel(session)

    runs = [(await admin.commands.wait(c.id, 30, until="run_end")).run for c in commands]
    assert [(run.state, run.text, run.error) for run in runs] == [
        ("completed", "Simulated deploy: done.", None),
        ("completed", "Simulated answer to: one", None),
        ("failed", None, "simulated failure"),
        ("cancelled", None, None),
        ("cancelled", None, "It was dropped from the host's queue."),
    ]


async def test_an_idempotency_key_gives_one_command(admin):
    first, again = [await admin.sessions.create("shop", idempotency_key="k") for _ in range(2)]
    assert first.id == again.id
    with pytest.raises(ConflictError):
        await admin.sessions.create("blog", idempotency_key="k")


async def test_a_bad_command_is_refused_by_field(team):
    create = {"op": "sessions.create", "params": {"project": "shop"}}
    for body, named in [
        ({"op": "shell.execute"}, "op"),
        ({"op": "prompt", "params": {"text": "x"}}, "needs a session"),
        ({"op": "prompt", "session": new_id()}, "text"),
        (create | {"session": new_id()}, "takes no session"),
        (create | {"params": {"project": "shop", "promt": {"text": "x"}}}, "promt"),
        (
            create | {"params": {"project": "shop", "prompt": {"text": "x", "file": 1}}},
            "prompt.file",
        ),
        (create | {"params": {"project": "shop", "prompt": {"text": "x" * 2**22}}}, "bytes"),
        (create | {"automation": {"source": "é" * 129}}, "automation.source"),
        (create | {"requester": new_id()}, "requester"),
    ]:
        refused = await team.http.post("/v1/commands", json=body)
        assert (refused.status_code, named in refused.json()["detail"]) == (422, True), refused.text


@pytest.mark.parametrize("purge", [False, True])
async def test_deleting_a_user_ends_their_commands_and_a_purge_erases_their_work(
    cast, admin, host, purge
):
    member, session = await cast.member(), new_id()
    create = await member.client.sessions.create("shop", session_id=session)
    await host.take()
    await host.accept(create, sessionId=session)
    await host.emit(session, said("private"))
    await routed(admin, await member.client.sessions.prompt(session, "private"))
    await admin.users.delete(member.id, purge=purge)

    assert await host.claim() == []
    states = [command.state async for command in admin.commands.list()]
    assert states == ([] if purge else ["cancelled", "completed"])
    assert [each.id async for each in admin.sessions.list()] == ([] if purge else [session])
