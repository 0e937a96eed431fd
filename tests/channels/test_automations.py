import asyncio

import pytest

from outrider.errors import ForbiddenError, InvalidRequestError, NotFoundError
from routing.automations.runs import run_tick
from routing.ids import partition_of
from routing.settings import Settings
from routing.store.client import Store
from tests.channels.office import ANN, AUTOMATIC, BOB, SHOP
from tests.support import eventually

EVERY_SECOND = "* * * * * *"


async def outcomes(office, automation):
    return [run.outcome for run in (await office.api.automations.get(automation.id)).runs][::-1]


async def test_each_tick_fires_once_however_many_workers_come_to_it(office):
    automation = await office.api.automations.create(
        "poll", "check", target=AUTOMATIC, cron=EVERY_SECOND, overlap="allow"
    )
    store = Store(Settings(**office.fleet.settings))
    office.push_async_callback(store.close)

    async def race_the_workers():
        ticks = [run_tick(store, partition_of(automation.id), automation.id) for _ in range(5)]
        await asyncio.gather(*ticks)
        return len(await outcomes(office, automation)) >= 3

    await eventually(race_the_workers)
    assert (await office.api.automations.update(automation.id, paused=True)).next_at is None

    async def one_task_a_tick():
        runs = (await office.api.automations.get(automation.id)).runs
        assert len({run.at for run in runs}) == len(runs)
        return sorted(run.task for run in runs) == sorted(task.id for task in await office.tasks())

    await eventually(one_task_a_tick)
    origin = (await office.tasks())[0].metadata["origin"]
    assert origin == {"kind": "automation", "source": automation.id}


async def test_a_tick_is_skipped_while_the_last_run_goes_on(office):
    automation = await office.api.automations.create("a", "go", target=AUTOMATIC, cron=EVERY_SECOND)
    seen = await eventually(lambda: outcomes(office, automation), lambda seen: len(seen) >= 2)
    assert seen[:2] == ["started", "skipped"]
    await office.device()
    await eventually(lambda: outcomes(office, automation), lambda seen: seen.count("started") > 1)
    await office.api.automations.delete(automation.id)


async def test_a_tick_that_is_over_an_hour_late_is_recorded_and_not_run(office):
    automation = await office.api.automations.create("a", "go", target=AUTOMATIC, cron="0 0 29 2 *")
    store, partition = Store(Settings(**office.fleet.settings)), partition_of(automation.id)
    office.push_async_callback(store.close)
    (name,) = await store.command(partition, "KEYS", f"*:automation:{automation.id}")
    await store.command(partition, "HSET", name, "next_at", 1_709_164_800_000)  # 29 February 2024
    await run_tick(store, partition, automation.id)
    assert await outcomes(office, automation) == ["missed"]
    assert (await office.api.automations.get(automation.id)).next_at == automation.next_at
    assert await office.tasks() == []


async def test_a_trigger_runs_once_for_its_key_with_the_automation_origin(office):
    await office.host()
    automation = await office.api.automations.create("triage", "Look at", target=SHOP)
    first, again = [
        await office.api.automations.trigger(automation.id, input="alert 7", idempotency_key="k")
        for _ in range(2)
    ]
    assert first == again
    query = {"wait": 30, "until": "run_end"}
    command = (await office.team.http.get(f"/v1/commands/{first.command}", params=query)).json()
    assert (command["origin"], command["automation"]["source"]) == ("automation", automation.id)
    assert command["run"]["text"] == "Simulated answer to: Look at\n\nalert 7"
    assert await outcomes(office, automation) == ["started"]


async def test_a_members_automation_runs_as_that_member_and_goes_with_them(office):
    ann, bob = await office.client_of(ANN), await office.client_of(BOB)
    with pytest.raises(ForbiddenError):
        await bob.automations.create("a", "go", target={"task": {"requester": office.users[ANN]}})
    automation = await ann.automations.create("a", "go", target=AUTOMATIC)
    with pytest.raises(NotFoundError):
        await bob.automations.trigger(automation.id)
    assert [each async for each in bob.automations.list()] == []

    run = await office.api.automations.trigger(automation.id)
    assert (await ann.tasks.get(run.task)).requester == office.users[ANN]
    await office.api.users.delete(office.users[ANN])
    with pytest.raises(NotFoundError):
        await office.api.automations.get(automation.id)


async def test_a_schedule_is_checked_and_can_be_changed_or_removed(office):
    automations = office.api.automations
    for wrong in ({"cron": "every day"}, {"timezone": "Sofia"}):
        with pytest.raises(InvalidRequestError, match=next(iter(wrong))):
            await automations.create("a", "go", target=AUTOMATIC, **wrong)
    automation = await automations.create("a", "go", target=AUTOMATIC, cron=" 0  9 * * * ")
    moved = await automations.update(automation.id, timezone="Asia/Kolkata")
    assert (f"{automation.next_at:%H:%M}", f"{moved.next_at:%H:%M}") == ("09:00", "03:30")
    removed = await automations.update(automation.id, cron="")
    assert (removed.cron, removed.next_at) == (None, None)
