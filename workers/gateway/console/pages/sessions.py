"""Sessions: the list, a new one, and the live transcript of each."""

import asyncio
from typing import Annotated, Any

from fastapi import Query, Response

from outrider import felan
from outrider.api.commands import CommandRequest
from outrider.api.hosts import Host
from routing.commands.controls import cancel_command
from routing.commands.reading import get_command, list_commands, wait_for_command
from routing.commands.submit import submit_command
from routing.console.watching import watch_command, watch_session
from routing.errors import Conflict, NotFound
from routing.hosts.registry import get_host
from routing.sessions.events import read_events
from routing.sessions.reading import delete_session, get_session, list_sessions
from routing.store.once import Once
from routing.store.records import Paging
from workers.gateway.console.answers import answer_to
from workers.gateway.console.choices import host_choices, user_choices
from workers.gateway.console.forms import Form, FormDep, FormOnceDep, build
from workers.gateway.console.guard import console_router, go
from workers.gateway.console.live import Log, live_page
from workers.gateway.console.names import Mention
from workers.gateway.console.rendering import Context, page
from workers.gateway.console.visit import Visit, VisitDep

router = console_router()

_EVENTS_SHOWN = 500
_IN_TRANSCRIPT = ("message.completed", "interaction.resolved")
_OUTCOME_WAIT_S = 3  # a refusal within this time is shown in the form, with what was typed


@router.get("/sessions")
async def sessions_page(visit: VisitDep, run_state: felan.RunState | None = None) -> Response:
    store, caller, host = visit.store, visit.caller, visit.query("host")

    async def load() -> Context:
        found = await list_sessions(store, caller, visit.paging, host, run_state=run_state)
        return {"sessions": found, "host": host and Mention(host)}

    return await live_page(visit, "sessions.html", load)


@router.get("/sessions/new")
async def new_session_page(visit: VisitDep) -> Response:
    hosts, users = await asyncio.gather(host_choices(visit), user_choices(visit))
    return await page(visit, "session_new.html", hosts=hosts, users=users)


@router.post("/sessions")
async def start(visit: VisitDep, form: FormDep, once: FormOnceDep) -> Response:
    params = {"project": form.raw("project"), "prompt": {"text": form.raw("text")}}
    fields = form.texts("host", "requester")
    command = await _send(visit, once, op="sessions.create", params=params, **fields)
    return go(f"/commands/{command}")


@router.get("/commands/{command_id}")
async def command_page(visit: VisitDep, command_id: str) -> Response:
    """Says why a command waits, and leads on to its session once the host has published it."""
    store, caller = visit.store, visit.caller

    async def load() -> Context:
        command = await get_command(store, caller, command_id)
        if not (command.accepted and command.session):
            return {"command": command}
        try:
            session = await get_session(store, caller, command.session)
        except NotFound:
            return {"command": command}
        return {"command": command, "onward": f"/sessions/{session.id}"}

    return await live_page(visit, "command.html", load, watch_command(store, caller, command_id))


@router.post("/commands/{command_id}/cancel")
async def withdraw(visit: VisitDep, command_id: str) -> Response:
    command = await cancel_command(visit.store, visit.caller, command_id)
    return go("/sessions" if command.op == "sessions.create" else f"/sessions/{command.session}")


@router.get("/sessions/{session_id}")
async def session_page(
    visit: VisitDep, session_id: str, since: Annotated[int | None, Query(ge=0, le=2**53)] = None
) -> Response:
    store, caller = visit.store, visit.caller
    if since is None:
        now = await get_session(store, caller, session_id)
        since = max(now.first_seq - 1, now.seq - _EVENTS_SHOWN)
    log = Log("session_log.html", since)

    async def load() -> Context:
        session, commands = await asyncio.gather(
            get_session(store, caller, session_id),
            list_commands(store, caller, Paging(limit=8), session=session_id),
        )
        changes: list[felan.Change] = []
        # No further than the snapshot, or a message would show both finished and still streaming.
        if wanted := min(session.seq - log.cursor, _EVENTS_SHOWN):
            events = await read_events(store, caller, session_id, log.cursor, max(wanted, 1))
            shown = (event for event in events.stored if event.type in _IN_TRANSCRIPT)
            changes = [felan.parse(felan.Change, event.data) for event in shown]
            log.cursor = events.cursor
        log.entries, log.more = changes, log.cursor < session.seq
        senders = [user for change in changes if (user := _sender(change))]
        return {
            "session": session,
            "host": await _host_of(visit, session.host),
            "commands": commands,
            "senders": senders,
            "skipped": since,
        }

    watch = watch_session(store, caller, session_id)
    return await live_page(visit, "session.html", load, watch, log)


@router.post("/sessions/{session_id}/say")
async def say(visit: VisitDep, session_id: str, form: FormDep, once: FormOnceDep) -> Response:
    return await _command(visit, session_id, form, once, form.raw("op"), text=form.raw("text"))


@router.post("/sessions/{session_id}/stop")
async def stop(visit: VisitDep, session_id: str, form: FormDep, once: FormOnceDep) -> Response:
    return await _command(visit, session_id, form, once, "cancel", **form.texts("runId"))


@router.post("/sessions/{session_id}/answer")
async def answer(visit: VisitDep, session_id: str, form: FormDep, once: FormOnceDep) -> Response:
    session = await get_session(visit.store, visit.caller, session_id)
    asked = next((each for each in session.interactions if each.id == form.raw("question")), None)
    if asked is None:
        raise Conflict("already_resolved", "This question has been answered, or has expired.")
    params = {"interactionId": asked.id, "answer": answer_to(asked.request, form)}
    return await _command(visit, session_id, form, once, "interaction.answer", **params)


@router.post("/sessions/{session_id}/delete")
async def delete(visit: VisitDep, session_id: str) -> Response:
    await delete_session(visit.store, visit.caller, session_id)
    return go("/sessions")


async def _command(
    visit: Visit, session_id: str, form: Form, once: Once | None, op: str, **params: object
) -> Response:
    requester = form.text("requester")  # an admin on someone's personal host; the page says so
    await _send(visit, once, op=op, session=session_id, params=params, requester=requester)
    return go(f"/sessions/{session_id}")


async def _send(visit: Visit, once: Once | None, **fields: Any) -> str:
    store, caller = visit.store, visit.caller
    sent = await submit_command(store, caller, build(CommandRequest, **fields), once)
    command = await wait_for_command(store, caller, sent.id, "outcome", _OUTCOME_WAIT_S)
    if command.ended and not command.accepted:
        raise Conflict(command.code or command.state, command.reason or f"It was {command.state}.")
    return command.id


async def _host_of(visit: Visit, host_id: str | None) -> Host | None:
    try:
        return await get_host(visit.store, visit.caller, host_id) if host_id else None
    except NotFound:
        return None  # revoked


def _sender(change: felan.Change) -> Mention | None:
    if isinstance(change, felan.MessageCompleted):
        user: str | None = getattr(change.message.origin, "user", None)
        return Mention(user) if user else None
    return None
