"""CPU a progress envelope"""

import asyncio

from tests.bench.devices import PROGRESS, connected
from tests.bench.figure import Figure, cpu_figures
from tests.bench.workload import DEVICES, occupy, progress_stored

CPU = Figure("CPU a progress envelope, sent singly", "µs", must=150, aim=50)
SPACED = Figure("CPU a progress envelope, when only one device sends at a time", "µs")
STORED = Figure("Redis memory a progress envelope of a running task", "KiB")

_ROUND_S = 0.1  # long enough that a gateway never finds two frames of one device waiting
_SPACED_S = 0.002


async def samples(run):
    run.needs_own_fleet()
    rounds, spaced_rounds = run.size(50, 3), run.size(5, 1)
    async with run.target() as target:
        devices = await connected(target, run.size(DEVICES, 10))
        tasks = await occupy(target.api, devices)
        await _send([devices] * 2, _ROUND_S)
        sent = 2
        for _ in range(run.repeats):
            stored = target.stored_bytes()
            with target.cpu() as together:
                await _send([devices] * rounds, _ROUND_S)
                await target.settle()
            with target.cpu() as spaced:
                await _send([[device] for device in devices] * spaced_rounds, _SPACED_S)
                await target.settle()
            sent += rounds + spaced_rounds
            assert set(await progress_stored(target.api, tasks)) == {sent}
            count = (rounds + spaced_rounds) * len(devices)
            yield {
                STORED: (target.stored_bytes() - stored) / count / 1024,
                **cpu_figures(CPU, together, rounds * len(devices)),
                **cpu_figures(SPACED, spaced, spaced_rounds * len(devices)),
            }


async def _send(groups, every_s):
    for group in groups:
        for device in group:
            device.send(PROGRESS)
        await asyncio.sleep(every_s)
