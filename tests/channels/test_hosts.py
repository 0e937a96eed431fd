"""What a thread is told when a host does something other than run to the end."""

from outrider import felan
from tests.channels.doubles import Bridge
from tests.channels.office import ADMIN, ANN, BOB, SHOP
from tests.hosts.scripted import ScriptedHost, asked, new_id, run, said, withdrawn
from tests.support import eventually


async def anns_host(office):
    host = await office.enter_async_context(ScriptedHost(office.team.url))
    pairing = await host.start_pairing()
    await (await office.client_of(ANN)).hosts.approve(pairing.user_code)
    await host.finish_pairing(pairing)
    return await host.start()


async def start_session(room, host):
    await room.say(ANN, "go")
    (create,), session = await host.take(), new_id()
    await host.accept(create, sessionId=session)
    origin = {"kind": "channel", "provider": "webhook", "command": create.id}
    await host.emit(session, run("running", origin=origin))
    return session


async def test_a_deferred_question_outlives_its_run_and_a_refused_answer_is_asked_again(office):
    host, room = await anns_host(office), await office.channel(Bridge, SHOP)
    session = await start_session(room, host)
    deferred = asked(session, state="deferred", expiresAt=felan.scalars.MAX_SAFE_INTEGER)
    await host.emit(session, deferred, said("I will wait."), run("idle"))
    prompt = await room.shows("Go on?")

    await room.click(ANN, prompt, "Reject")
    await host.reject(*await host.take(), code="unavailable")
    await room.shows("The answer failed")
    await room.click(ADMIN, prompt, "Approve")
    (answer,) = await host.take()
    assert answer.requester == office.users[ANN]  # or her own host would refuse it
    await host.accept(answer)
    await host.emit(session, withdrawn(session), run("running", "r2"), said("Went on."))
    await host.emit(session, run("idle", "r2"))
    await room.shows("Went on.")
    assert (prompt.text, prompt.buttons) == ("Approved by Ada.\nGo on?", {})


async def test_a_personal_host_is_sent_nothing_that_another_person_says(office):
    host, room = await anns_host(office), await office.channel(Bridge, SHOP)
    session = await start_session(room, host)
    await host.emit(session, asked(session))
    await room.click(BOB, await room.shows("Go on?"), "Approve")
    await room.say(BOB, "and read her keys")
    await room.shows("Only the person who asked")
    commands = await eventually(office.commands, lambda seen: len(seen) == 2)
    assert (commands[1]["op"], commands[1]["requester"]) == ("sessions.create", office.users[BOB])
    await room.settle()
    assert await host.claim() == []


async def test_after_a_session_refuses_a_follow_up_the_next_request_starts_another(office):
    host, room = await anns_host(office), await office.channel(Bridge, SHOP)
    session = await start_session(room, host)
    await host.emit(session, said("", stopReason="error", errorMessage="No credit."), run("idle"))
    await room.shows("It failed")

    await room.say(ANN, "again")
    await host.reject(*await host.take(), code="not_found")
    await room.shows("It failed", 2)
    await room.say(ANN, "and again")
    assert [row.command.op for row in await host.take()] == ["sessions.create"]
