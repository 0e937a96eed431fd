"""What processes cost, as the operating system accounts for it."""

import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil


@dataclass
class Usage:
    by_process: dict[str, float] = field(default_factory=dict)
    wall_s: float = 0.0

    @property
    def total(self):
        """CPU seconds, or None if the processes cannot be seen from here."""
        return sum(self.by_process.values()) if self.by_process else None


@contextmanager
def cpu_of(processes):
    """Yields a Usage that is filled in when the block ends."""
    used = Usage()
    before = {process.name: _cpu_s(process.pid) for process in processes}
    started = time.perf_counter()
    yield used
    used.wall_s = time.perf_counter() - started
    for process in processes:
        # Processes of one role are added up. Each Redis is shown alone, since each is a limit.
        name = process.name if process.name.startswith("redis") else process.name.split("-")[0]
        spent = _cpu_s(process.pid) - before[process.name]
        used.by_process[name] = used.by_process.get(name, 0) + spent


def resident_bytes(process):
    return psutil.Process(process.pid).memory_info().rss


def _cpu_s(pid):
    """User and system time, with that of its children: a prefork pool, or a rewrite of the AOF."""
    root, total = psutil.Process(pid), 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
