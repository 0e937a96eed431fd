"""Steady work and reconnects with short retention, to see whether memory levels off."""

import asyncio
import random
import statistics
from collections import defaultdict

import psutil

from tests.chaos import audit
from tests.chaos.cluster import info

RETENTION_S = 60

_SAMPLES = 120
_RECONNECTS_PER_S = 2
_MIB = 1024**2
_NOISE_MIB, _NOISE_SHARE = 1, 0.02


async def soak(stage, seconds, say=print):
    """Returns a line for everything that is still growing, or went wrong."""
    samples = defaultdict(list)
    async with stage.working():
        churning = asyncio.create_task(_churn(stage.devices))
        for _ in range(_SAMPLES):
            await asyncio.sleep(seconds / _SAMPLES)
            for name, size in (await asyncio.to_thread(_memory, stage.fleet)).items():
                samples[name].append(size / _MIB)
        churning.cancel()
    await stage.settle(60)

    say(f"{len(stage.ledger.tasks):,} tasks, {len(stage.ledger.commands):,} commands")
    say("Median MiB in each quarter of the run:")
    found = [*stage.ledger.surprises, *audit.errors_logged(stage.fleet)]
    for name, sizes in samples.items():
        say(f"  {name:<16}" + "".join(f"{size:8.1f}" for size in quarters(sizes)))
        if still_grows(sizes):
            found.append(f"{name} is still growing")
    return found


def quarters(sizes):
    step = len(sizes) // 4
    return [statistics.median(sizes[n * step : (n + 1) * step]) for n in range(4)]


def still_grows(sizes):
    """The first quarter is for warming up. From the second to the last, only noise is allowed."""
    _, second, _, last = quarters(sizes)
    return last - second > max(_NOISE_MIB, _NOISE_SHARE * second)


def _memory(fleet):
    sizes = {each.name: psutil.Process(each.pid).memory_info().rss for each in fleet.processes}
    used = sum(info(server, "memory")["used_memory"] for server in fleet.redis.primaries())
    return {**sizes, "redis, in use": used}


async def _churn(devices):
    while True:
        await asyncio.sleep(1 / _RECONNECTS_PER_S)
        random.choice(devices).drop_link()
