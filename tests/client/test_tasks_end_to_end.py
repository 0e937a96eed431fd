import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from outrider import Client, byok, errors
from tests.client.stage import AUTO, listed
from tests.support import Proxy, eventually


async def test_a_blocking_script_submits_approves_and_gets_the_result(stage):
    await stage.device()

    def script():
        with Client(stage.team.url, stage.team.key) as client:
            task = client.tasks.submit("tidy up", policy=byok.Policy(mode="confirm"))
            seen = []
            for event in client.tasks.events(task.id):
                seen.append(event)
                if event.type == "task.await_approval":
                    client.tasks.approve(task.id, event.data["approvalId"])
            assert seen == list(client.tasks.history(task.id))
            assert list(client.tasks.events(task.id, after=seen[-1].id)) == []
            return client.tasks.wait(task.id)

    task = await asyncio.to_thread(script)
    assert (task.state, task.result.summary) == ("completed", "Simulated: tidy up")


async def test_events_cross_cut_links_and_gateways_with_no_gap_or_repeat(stage, fleet):
    turn = asyncio.Semaphore(0)

    async def count(attempt):
        for n in range(30):
            if n % 10 == 0:
                await turn.acquire()
            await attempt.progress(f"{n}\u2028")
        await turn.acquire()
        return "counted"

    await stage.device(count)
    task = await stage.api.tasks.submit("count", policy=AUTO)
    async with Proxy(fleet.gateways[0].port) as proxy:
        ids, said = [], []
        turn.release()
        async for event in stage.client(stage.team.key, proxy.url).tasks.events(task.id):
            ids.append(event.id)
            for step in event.data.get("events", []):
                said.append(step["text"])
                if len(said) % 10 == 5:
                    proxy.cut()
                    turn.release()
                    proxy.target_port = fleet.gateways[len(said) // 10 % 2 - 1].port
                    proxy.restore()
        assert proxy.accepted >= 4
    assert ids == list(range(1, len(ids) + 1))
    assert said == [f"{n}\u2028" for n in range(30)]


async def test_a_submission_whose_reply_is_lost_makes_one_task(stage, fleet):
    async with Proxy(fleet.gateways[0].port) as proxy:
        api = stage.client(stage.team.key, proxy.url)
        await api.me()
        proxy.half_open(to_server=False, to_client=True)
        submitting = asyncio.create_task(api.tasks.submit("once"))
        await eventually(lambda: listed(stage.api.tasks.list()))
        proxy.cut()
        proxy.restore()
        task = await submitting
    assert [each.id for each in await listed(stage.api.tasks.list())] == [task.id]


async def test_a_key_of_ones_own_returns_the_first_task_or_a_conflict(stage):
    submit = stage.api.tasks.submit
    first = await submit("a", idempotency_key="café\nn° 1")
    assert (await submit("a", idempotency_key="café\nn° 1")).id == first.id
    with pytest.raises(errors.ConflictError):
        await submit("b", idempotency_key="café\nn° 1")


async def test_a_wait_that_runs_out_leaves_the_task_alone(stage):
    task = await stage.api.tasks.submit("nobody is there")
    with pytest.raises(errors.WaitTimeoutError):
        await stage.api.tasks.wait(task.id, timeout=0.2)
    assert (await stage.api.tasks.get(task.id)).state == "queued"


async def test_refusals_arrive_by_kind_and_name_the_field(stage):
    with pytest.raises(errors.InvalidRequestError, match="priorty"):
        await stage.api.tasks.submit("x", priorty=1)
    with pytest.raises(errors.AuthenticationError):
        await stage.client("key_unknown").me()
    with pytest.raises(errors.ForbiddenError):
        await stage.api.teams.create("another")
    with pytest.raises(errors.NotFoundError):
        await listed(stage.api.tasks.events("unknown"))
    with pytest.raises(errors.ConflictError):
        await stage.api.tasks.approve((await stage.api.tasks.submit("x")).id)


async def test_a_list_pages_by_itself(stage):
    made = await asyncio.gather(*(stage.api.tasks.submit(f"{n}") for n in range(210)))
    found = await listed(stage.api.tasks.list())
    assert sorted(task.id for task in found) == sorted(task.id for task in made)
    assert [task.created_at for task in found] == sorted(t.created_at for t in found)[::-1]


async def test_lists_filter_by_state_requester_device_and_age(stage):
    ann, as_ann = await stage.member("Ann")
    device = await stage.device()
    old = await stage.run()
    anns = await stage.run(api=as_ann)
    stuck = await as_ann.tasks.submit("x", labels={"gpu": "yes"})

    async def found(api=stage.api, **filters):
        return [task.id for task in await listed(api.tasks.list(**filters))]

    just_after_old = old.created_at + timedelta(milliseconds=1)
    assert await found(state="queued") == [stuck.id]
    assert await found(requester=ann.id) == await found(as_ann) == [stuck.id, anns.id]
    assert await found(device=device.id) == [anns.id, old.id]
    assert await found(requester=ann.id, state="completed", device=device.id) == [anns.id]
    assert await found(created_before=just_after_old) == [old.id]
    assert await found(created_after=just_after_old) == [stuck.id, anns.id]
    assert await found(created_after=datetime.now(UTC) + timedelta(days=1)) == []


async def test_the_feed_says_who_did_what_and_resumes(stage):
    ann, as_ann = await stage.member("Ann")
    task = await as_ann.tasks.submit("a secret plan")
    await stage.api.tasks.cancel(task.id)
    admin = (await stage.api.me()).key

    feed = await listed(stage.api.events.list(type="task"))
    assert [(event.type, event.actor) for event in feed] == [
        ("task.queued", ann.id),
        ("task.cancelled", admin),
    ]
    assert "secret plan" not in str(feed)
    assert await listed(stage.api.events.list(actor=ann.id)) == feed[:1]

    following = stage.api.events.follow(after=feed[0].id, type="task")
    assert await anext(following) == feed[1]
    later = await as_ann.tasks.submit("more")
    assert (await anext(following)).data["task"] == later.id
    await following.aclose()


async def test_usage_adds_up_by_task_user_and_day(stage):
    async def spend(attempt):
        for _ in range(2):
            await attempt.progress(byok.UsageEvent(input_tokens=10, output_tokens=3))
        return "spent"

    ann, as_ann = await stage.member("Ann")
    await stage.device(spend)
    task = await stage.run(api=as_ann)
    await stage.run()

    usage, today = stage.api.usage.get, datetime.now(UTC).date()
    assert (task.usage.input_tokens, task.usage.output_tokens) == (20, 6)
    assert await usage(user=ann.id) == await as_ann.usage.get() == task.usage
    assert (await usage(start=task.created_at.date(), end=today)).input_tokens == 40
    assert (await usage(end=task.created_at.date() - timedelta(days=1))).input_tokens == 0
