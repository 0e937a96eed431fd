"""The standard task: a submit, an offer, `claim`, `started`, ten progress envelopes, `complete`."""

import asyncio
import itertools

from tests.bench.devices import CLAIM, COMPLETE, PROGRESS, STARTED, connected
from tests.bench.http import in_parallel

DEVICES = 200
TASK = b'{"instruction":"Fix the failing build.","runtime":"pi","policy":{"mode":"auto"}}'
REPORTS = (CLAIM, STARTED, *[PROGRESS] * 10, COMPLETE)

_SUBMITTERS = 32
_CHECKED = 20


async def submit(api):
    return (await api.post("/v1/tasks", TASK))["id"]


async def run_tasks(clients, devices, count, width=_SUBMITTERS):
    """As fast as the fleet takes them, with no more under way than there are devices."""
    free, next_client = asyncio.Semaphore(len(devices)), itertools.cycle(clients).__next__

    def work(device):
        device.send(*REPORTS)
        free.release()

    async def one(_):
        await free.acquire()
        return await submit(next_client())

    for device in devices:
        device.on_offer = work
    tasks = await in_parallel(one, range(count), width)
    for _ in devices:
        await free.acquire()
    await clients[0].get(f"/v1/tasks/{tasks[-1]}?wait=60")
    return tasks


async def run_in_teams(teams, count):
    """Shares `count` tasks between teams, each a pair of its clients and its devices."""
    return await asyncio.gather(
        *(run_tasks(*team, count // len(teams), _SUBMITTERS // len(teams)) for team in teams)
    )


async def new_teams(target, teams, devices):
    """For `run_in_teams`: teams that share `devices` evenly, and call every gateway."""

    async def one(_):
        api = await target.new_team()
        clients = [target.client(url, api.key) for url in target.urls]
        return clients, await connected(target, devices // teams, api)

    return await in_parallel(one, range(teams), width=1)


async def cost_in_teams(target, teams, count):
    with target.cpu() as used:
        ran = await run_in_teams(teams, count)
        await target.settle()
    for (clients, _), tasks in zip(teams, ran, strict=True):
        await check_completed(clients[0], tasks)
    return used


async def occupy(api, devices):
    """Gives every device a task that stays running."""
    started = asyncio.Semaphore(0)

    def start(device):
        device.send(CLAIM, STARTED)
        started.release()

    for device in devices:
        device.on_offer = start
    tasks = await in_parallel(lambda _: submit(api), devices)
    for _ in devices:
        await started.acquire()
    return tasks


async def check_completed(api, tasks):
    """Every task completed at its first attempt, and a sample has all its progress."""
    for task in await in_parallel(lambda id: api.get(f"/v1/tasks/{id}?wait=60"), tasks):
        assert (task["state"], len(task["attempts"])) == ("completed", 1), task
    stored = await progress_stored(api, tasks[-_CHECKED:])
    assert set(stored) == {REPORTS.count(PROGRESS)}, stored


async def progress_stored(api, tasks):
    """How many progress envelopes each task holds."""

    async def count(task):
        events = await api.every(f"/v1/tasks/{task}/events?limit=200")
        return sum(event["type"] == "task.progress" for event in events)

    return await in_parallel(count, tasks)
