"""Automations as they are stored. A member's run in their name, and are theirs to manage."""

import json
from datetime import UTC, datetime

from outrider.api.automations import Automation, AutomationChanges, AutomationRequest
from outrider.api.common import Page
from routing.access.principal import Principal
from routing.automations import keys
from routing.automations.schedule import Schedule, check_timezone
from routing.channels.catalog import Catalog
from routing.channels.targets import check_target
from routing.errors import Invalid
from routing.ids import new_id, partition_of
from routing.store.client import Store
from routing.store.records import Paging, Record, read_page
from routing.store.scripts import Script

AUTOMATIONS = Catalog("automation", keys.AUTOMATION, keys.AUTOMATIONS)

_SAVE = Script("automations/save")
_DELETE = Script("automations/delete")


async def create_automation(
    store: Store, caller: Principal, request: AutomationRequest
) -> Automation:
    named = request.requester or (request.target.task.requester if request.target.task else None)
    requester = caller.naming(named) or caller.user
    fields = _fields(request, requester) | ({"requester": requester} if requester else {})
    fields["next_at"] = _next_at(request.cron, request.timezone, request.paused)
    return await _save(store, caller, new_id("aut", caller.partition), fields, create=True)


async def change_automation(
    store: Store, caller: Principal, automation_id: str, changes: AutomationChanges
) -> Automation:
    was = await get_automation(store, caller, automation_id)
    fields = _fields(changes, was.requester)
    cron = (changes.cron or None) if "cron" in changes.model_fields_set else was.cron
    paused = was.paused if changes.paused is None else changes.paused
    timing = (cron, changes.timezone or was.timezone, paused)
    if timing != (was.cron, was.timezone, was.paused):
        fields |= {"cron": cron or "", "timezone": timing[1], "next_at": _next_at(*timing)}
    return await _save(store, caller, automation_id, fields)


async def get_automation(store: Store, caller: Principal, automation_id: str) -> Automation:
    return view(await AUTOMATIONS.get(store, caller, automation_id))


async def list_automations(
    store: Store, caller: Principal, paging: Paging, requester: str | None = None
) -> Page[Automation]:
    wanted = caller.naming(requester)
    return await read_page(
        store,
        AUTOMATIONS.of(caller.team),
        paging,
        view,
        lambda record: wanted in (None, record.get("requester")),
    )


async def delete_automation(store: Store, caller: Principal, automation_id: str) -> None:
    await AUTOMATIONS.get(store, caller, automation_id)
    await remove_automation(store, caller.team, automation_id, caller.actor)


async def remove_automation(store: Store, team: str, automation_id: str, actor: str) -> None:
    await store.run(_DELETE, partition_of(team), team=team, id=automation_id, actor=actor)


def view(record: Record) -> Automation:
    runs = [json.loads(run) for run in record.get("runs", "").split("\n") if run]
    return Automation.model_validate(
        {**record, "target": json.loads(record["target"]), "runs": runs}
    )


def milliseconds(moment: datetime) -> str:
    return str(round(moment.timestamp() * 1000))


def _fields(given: AutomationRequest | AutomationChanges, requester: str | None) -> dict[str, str]:
    plain = given.model_dump(exclude_none=True, exclude={"target", "requester"})
    fields = {name: str(value) for name, value in plain.items()}
    if target := given.target:
        if target.task and target.task.requester not in (None, requester):
            message = "An automation's tasks have the automation's own requester."
            raise Invalid("invalid_request", message, "target.task.requester")
        check_target(target)
        fields["target"] = target.model_dump_json(exclude_none=True, by_alias=True)
    return fields


def _next_at(cron: str | None, timezone: str, paused: bool) -> str:
    now, field = datetime.now(UTC), "timezone"
    try:
        check_timezone(timezone)
        if cron is None:
            return ""
        schedule, field = Schedule(cron, timezone), "cron"
        schedule.check(now)
    except ValueError as error:
        raise Invalid(f"invalid_{field}", str(error), field) from None
    upcoming = schedule.after(now)
    return "" if paused or upcoming is None else milliseconds(upcoming)


async def _save(
    store: Store, caller: Principal, id: str, fields: dict[str, str], create: bool = False
) -> Automation:
    record = await store.run(
        _SAVE,
        caller.partition,
        team=caller.team,
        id=id,
        actor=caller.actor,
        create=create,
        fields=fields,
    )
    return view(record)
