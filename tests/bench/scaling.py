"""One, two and four gateways and workers"""

from tests.bench.figure import Figure, cpu_figures
from tests.bench.workload import DEVICES, cost_in_teams, new_teams, run_in_teams

_TEAMS = 4  # each in a partition of its own, so that every dispatcher can have work


async def samples(run):
    run.needs_own_fleet()
    count = run.size(1200, 8)
    for size in run.size((1, 2, 4), (2,)):
        figure = Figure(f"CPU a task in four teams, with {size} of each process", "ms")
        async with run.target(gateways=size, workers=size) as target:
            teams = await new_teams(target, _TEAMS, run.size(DEVICES, 8))
            await run_in_teams(teams, run.size(400, 4))
            for _ in range(run.repeats):
                yield cpu_figures(figure, await cost_in_teams(target, teams, count), count)
