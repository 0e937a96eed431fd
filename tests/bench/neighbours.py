"""What one misbehaving peer costs the others"""

import asyncio
import multiprocessing
import time
from contextlib import contextmanager
from statistics import quantiles

from tests.bench.devices import connected, pair
from tests.bench.figure import Figure
from tests.bench.workload import REPORTS, check_completed, submit
from tests.limits.nuisances import NUISANCES

WORST = Figure("Added to submit to offer at p99 by the worst neighbour", "ms", must=50, aim=20)
ALONE = Figure("Submit to offer, p99, with no bad neighbour", "ms")

_PAUSE_S = 0.005


async def samples(run):
    run.needs_own_fleet()
    async with run.target() as target:
        offers = asyncio.Queue()
        for device in await connected(target, 10):
            device.on_offer = lambda device: offers.put_nowait((time.perf_counter(), device))
        [peer] = await pair(target, 1, await target.new_team())

        async def one():
            await asyncio.sleep(_PAUSE_S)
            started = time.perf_counter()
            task = await submit(target.api)
            offered_at, device = await offers.get()
            device.send(*REPORTS)
            return task, (offered_at - started) * 1e3

        async def p99():
            tasks, waits = zip(*[await one() for _ in range(run.size(300, 3))], strict=True)
            await check_completed(target.api, tasks)
            return quantiles(waits, n=100, method="inclusive")[-1]

        await p99()
        for _ in range(run.repeats):
            alone, beside = await p99(), {}
            for act in run.size(NUISANCES, list(NUISANCES)[:1]):
                title = act.__name__.replace("_", " ")
                with _repeating(act, target.url, peer):
                    beside[Figure(f"Submit to offer, p99, beside: {title}", "ms")] = await p99()
            yield {WORST: max(beside.values()) - alone, ALONE: alone, **beside}


@contextmanager
def _repeating(act, url, peer):
    """Does it again as soon as it has been thrown out, from a process of its own."""
    context = multiprocessing.get_context("spawn")
    began = context.Event()
    process = context.Process(target=_repeat, args=(began, act, url, peer.id, peer.token))
    process.start()
    try:
        assert began.wait(30)
        yield
        assert process.is_alive(), f"{act.__name__} did not get the answer that it should"
    finally:
        process.kill()
        process.join()


def _repeat(began, act, *arguments):
    began.set()
    ends_at = time.monotonic() + 120
    while time.monotonic() < ends_at:
        assert act(*arguments) == NUISANCES[act]
