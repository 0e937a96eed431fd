"""Keeps processes running."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from workers.local.process import Process

__all__ = ["Supervisor"]

_FIRST_DELAY_S = 0.25
_LONGEST_DELAY_S = 8.0
_SETTLED_AFTER_S = 10.0
_LOG_BYTES = 10 * 2**20


@dataclass
class _Ward:
    process: Process
    started_at: float = field(default_factory=time.monotonic)
    restart_at: float | None = None
    delay: float = 0.0


class Supervisor:
    def __init__(self, processes: Sequence[Process], announce: Callable[[str], None]) -> None:
        self._wards = [_Ward(process) for process in processes]
        self._announce = announce

    def run_forever(self) -> None:
        while True:
            self.tend(time.monotonic())
            time.sleep(0.2)

    def tend(self, now: float) -> None:
        """One pass: restart what has died, more slowly each time if it keeps dying."""
        for ward in self._wards:
            ward.process.rotate_log(_LOG_BYTES)
            if ward.process.running:
                continue
            if ward.restart_at is None:
                settled = now - ward.started_at > _SETTLED_AFTER_S
                doubled = 0.0 if settled else ward.delay * 2
                ward.delay = min(max(doubled, _FIRST_DELAY_S), _LONGEST_DELAY_S)
                ward.restart_at = now + ward.delay
                died = f"exited with code {ward.process.exit_code} and will be restarted"
                self._announce(ward.process.explain(died))
            elif now >= ward.restart_at:
                ward.process.start()
                ward.started_at, ward.restart_at = now, None
