"""The commands workers' second job: keep each open run up to date with its session's events."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace

from routing.access.principal import Principal
from routing.commands.tracker import Marks, Tracker
from routing.errors import Conflict, NotFound
from routing.sessions.events import read_events
from routing.store.client import Store
from routing.store.records import Record
from routing.store.scripts import Script
from routing.store.work import Item

_OPEN_RUNS = Script("commands/open_runs")
_SAVE_RUN = Script("commands/save_run")

_TELLING = ("run.updated", "queue.updated", "message.completed")


@dataclass
class _Open:
    command: Record
    marks: Marks
    tracker: Tracker


async def follow_runs(store: Store, partition: int, items: list[Item]) -> None:
    for team, session in dict.fromkeys((item["team"], item["session"]) for item in items):
        found = await store.run(_OPEN_RUNS, partition, team=team, session=session)
        runs = [_open(command) for command in found["runs"]]
        with suppress(NotFound):  # erasing the session has ended its runs
            await _catch_up(
                store, Principal(team, "admin", "system"), session, runs, found["taken"]
            )
            for run in runs:
                await _save(store, partition, team, run)


def _open(command: Record) -> _Open:
    result = json.loads(command["outcome"])["result"]
    run_id = result.get("runId") if command["op"] == "prompt" else None
    resumes = command["op"] == "interaction.answer"
    marks = Marks(command["id"], command.get("automation"), run_id, result.get("itemId"), resumes)
    return _Open(command, marks, Tracker.model_validate_json(command["tracker"]))


async def _catch_up(
    store: Store, reader: Principal, session: str, runs: list[_Open], taken: int
) -> None:
    more = True
    while more and (runs := [run for run in runs if not run.tracker.run.ended]):
        furthest_behind = min((run.tracker for run in runs), key=lambda tracker: tracker.cursor)
        try:
            page = await read_events(store, reader, session, furthest_behind.cursor, 500)
        except Conflict:
            furthest_behind.lose("Its events were trimmed before they were read.")
            continue
        changes = [(event.seq, event.change) for event in page.stored if event.type in _TELLING]
        for run in runs:
            marks = replace(run.marks, taken=taken)
            for seq, change in changes:
                run.tracker.see(marks, seq, change)
            run.tracker.cursor = max(run.tracker.cursor, page.cursor)
            taken = max(taken, run.tracker.started_at or 0)
        more = page.more


async def _save(store: Store, partition: int, team: str, open_run: _Open) -> None:
    before, tracker = open_run.command["tracker"], open_run.tracker
    if (after := tracker.model_dump_json()) == before:
        return
    run, fields = tracker.run, None
    if run != Tracker.model_validate_json(before).run:
        fields = {
            "run_state": run.state,
            "run_id": run.id,
            "run_text": run.text,
            "run_error": run.error,
            "run_usage": run.usage and run.usage.model_dump_json(),
        }
    await store.run(
        _SAVE_RUN,
        partition,
        team=team,
        id=open_run.command["id"],
        before=before,
        tracker=after,
        fields=fields,
        ended=run.ended,
        started_at=tracker.started_at,
    )
