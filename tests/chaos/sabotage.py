"""Guarantees broken on purpose, in a copy of the source, to show that the checks notice."""

import shutil
from dataclasses import dataclass

from routing.subjects import ROOT


@dataclass(frozen=True)
class Sabotage:
    what: str
    caught_by: str
    file: str  # under routing/
    old: str
    new: str
    faults: tuple = ("cut_machine_links",)

    def plant(self, directory):
        """Returns the environment in which a fleet runs the broken copy."""
        copy = shutil.copytree(ROOT, directory / "routing")
        (copy / self.file).write_text(self.broken_source())
        return {"PYTHONPATH": str(directory)}

    def broken_source(self):
        source = (ROOT / self.file).read_text()
        assert source.count(self.old) == 1, f"{self.file} no longer has {self.old!r}, once"
        return source.replace(self.old, self.new)


SABOTAGES = (
    Sabotage(
        "a report is acknowledged and not stored",
        "nothing_acknowledged_is_lost",
        "tasks/lua/receive.lua",
        "  apply(task, message, state)\n",
        "  if message.input ~= 'progress' or now % 5 > 0 then apply(task, message, state) end\n",
    ),
    Sabotage(
        "a report that is sent again is not recognised",
        "nothing_is_applied_twice",
        "tasks/lua/receive.lua",
        "then return 'duplicate' end",
        "then end",
    ),
    Sabotage(
        "a reconnect replays from before the cursor",
        "order_is_kept",
        "delivery/connections.py",
        "min(max(cursor, 0), _HIGHEST_CURSOR)",
        "min(max(cursor - 1, 0), _HIGHEST_CURSOR)",
    ),
    Sabotage(
        "a cancelled task is announced as ended twice",
        "everything_ends_once",
        "tasks/lua/control.lua",
        "if input ~= 'cancel' then\n",
        "if input == 'cancel' then announce_task(task, 'task.cancelled', args.actor) else\n",
    ),
    Sabotage(
        "a run that failed is reported as completed",
        "endings_are_true",
        "tasks/lua/attempts.lua",
        "end_task(task, TRANSITIONS.fail[task.state]",
        "end_task(task, 'completed'",
    ),
    Sabotage(
        "work runs once more than max_runs",
        "work_runs_only_as_allowed",
        "tasks/lua/attempts.lua",
        "tonumber(task.runs) >= tonumber(task.max_runs)",
        "tonumber(task.runs) > tonumber(task.max_runs)",
    ),
    Sabotage(
        "a personal device is paired as a shared one",
        "machines_get_only_their_own_work",
        "devices/lua/pair.lua",
        " owner = code.owner,",
        "",
    ),
    Sabotage(
        "a cancelled task keeps its slot",
        "nothing_is_left_behind",
        "tasks/lua/attempts.lua",
        "  hold_slot(device_of(task), task, 'SREM')\n",
        "  if outcome ~= 'cancelled' then hold_slot(device_of(task), task, 'SREM') end\n",
    ),
    Sabotage(
        "a dead worker's hold on a work stream lasts a minute",
        "work_flows_again",
        "store/lua/next_batch.lua",
        "HELD_MS = 5000",
        "HELD_MS = 60000",
        ("kill_both_dispatchers",),
    ),
)
