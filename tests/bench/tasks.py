"""CPU a task"""

from contextlib import nullcontext

from tests.bench.baseline import celery_baseline
from tests.bench.devices import connected
from tests.bench.figure import Figure, cpu_figures
from tests.bench.workload import DEVICES, check_completed, run_tasks

RATIO = Figure("CPU a task, against the baseline", "×", must=0.6, aim=0.35)
CPU = Figure("CPU a task", "ms")
BASELINE = Figure("CPU a no-op Celery task (the baseline)", "ms")
RATE = Figure("Tasks completed", "/s")


async def samples(run):
    count, warm_up = run.size(2000, 40), run.size(400, 5)
    async with run.target() as target:
        with nullcontext() if run.url else celery_baseline() as baseline:
            devices = await connected(target, run.size(DEVICES, 10))
            await run_tasks([target.api], devices, warm_up)
            if baseline:
                baseline(warm_up)
            for _ in range(run.repeats):
                with target.cpu() as used:
                    with target.cpu() as busy:
                        tasks = await run_tasks([target.api], devices, count)
                    await target.settle()
                await check_completed(target.api, tasks)
                sample = {RATE: count / busy.wall_s, **cpu_figures(CPU, used, count)}
                if baseline:
                    sample |= cpu_figures(BASELINE, baseline(count), count)
                    sample[RATIO] = sample[CPU] / sample[BASELINE]
                yield sample
