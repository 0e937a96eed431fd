"""Commands, as people see them."""

import asyncio
import json
import time

from outrider.api.commands import Command, CommandState, Until
from outrider.api.common import Page
from outrider.api.tasks import Waiting
from routing.access.principal import Principal
from routing.commands import keys
from routing.commands.survey import survey
from routing.errors import not_found
from routing.hosts.keys import HOST
from routing.ids import partition_of
from routing.store.client import Store
from routing.store.records import Index, Paging, Record, read_page, read_record

_LOOK_AGAIN_S = 5


async def get_command(store: Store, caller: Principal, command_id: str) -> Command:
    record = await read_command(store, caller, command_id)
    name = keys.COMMAND_PARAMS(caller.partition, caller.team, record["id"])
    command = await _explained(store, record)
    params = await store.command(caller.partition, "GET", name)
    command.params = params and json.loads(params)
    return command


async def wait_for_command(
    store: Store,
    caller: Principal,
    command_id: str,
    until: Until,
    timeout_s: float,
    stopping: asyncio.Event | None = None,
) -> Command:
    """The command once it has come that far, or as it is when the time is up or `stopping` set."""
    deadline = time.monotonic() + timeout_s
    channel = keys.COMMAND(caller.partition, caller.team, command_id.lower())
    with store.hub.watch(caller.partition, channel) as news:
        while not _view(await read_command(store, caller, command_id)).reached(until):
            if (left := deadline - time.monotonic()) <= 0 or (stopping and stopping.is_set()):
                break
            await news.wait(min(left, _LOOK_AGAIN_S))
    return await get_command(store, caller, command_id)


async def list_commands(
    store: Store,
    caller: Principal,
    paging: Paging,
    state: CommandState | None = None,
    host: str | None = None,
    session: str | None = None,
    requester: str | None = None,
) -> Page[Command]:
    requester, session = caller.naming(requester), session and session.lower()
    wanted = {"state": state, "host": host, "session": session, "requester": requester}

    def keep(record: Record) -> bool:
        return all(value in (None, record.get(name)) for name, value in wanted.items())

    index = commands_of(caller.team, session=session, requester=requester, host=host)
    page = await read_page(store, index, paging, lambda record: record, keep)
    items = await asyncio.gather(*(_explained(store, record) for record in page.items))
    return Page(items=items, next=page.next)


async def read_command(store: Store, caller: Principal, command_id: str) -> Record:
    name = keys.COMMAND(caller.partition, caller.team, command_id.lower())
    record = await read_record(store, caller.partition, name)
    if record is None or not caller.owns(record["team"], record.get("requester")):
        raise not_found("command")
    return record


def commands_of(team: str, **wanted: str | None) -> Index:
    """The index of the first of `session`, `requester` and `host` that is given, or the team's."""
    partition = partition_of(team)
    by = next(((field, value) for field, value in wanted.items() if value), ())
    return Index(partition, keys.COMMANDS(partition, team, *by), keys.COMMAND)


async def _explained(store: Store, record: Record) -> Command:
    command = _view(record)
    if command.state == "queued":
        command.waiting = await _why_queued(store, record)
    elif command.state == "pending":
        partition = partition_of(record["team"])
        if (
            await store.command(partition, "HGET", HOST(partition, record["host"]), "online")
            == b"1"
        ):
            command.waiting = Waiting(message="Its host has not claimed it yet.", excluded={})
        else:
            command.waiting = Waiting(message="The host is offline.", excluded={"offline": 1})
    return command


async def _why_queued(store: Store, record: Record) -> Waiting:
    line = await survey(store, record["team"], record["line"], record["order"], record["order"], 1)
    if line.commands and isinstance(decision := line.decide(line.commands[0]), Waiting):
        return decision
    return Waiting(message="A commands worker has not looked at it yet.", excluded={})


def _view(record: Record) -> Command:
    run = None
    if "run_state" in record:
        run = {name: record.get(f"run_{name}") for name in ("state", "id", "text", "error")}
        run["usage"] = json.loads(record.get("run_usage", "null"))
    return Command.model_validate(
        {
            **record,
            "host": record.get("host") or record.get("named_host"),
            "channel": {"provider": record["channel"]} if "channel" in record else None,
            "automation": {"source": record["automation"]} if "automation" in record else None,
            "outcome": json.loads(record.get("outcome", "null")),
            "run": run,
        }
    )
