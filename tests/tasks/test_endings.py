"""Everything ends. This fleet's deadlines are short."""

import pytest

from tests.support import Fleet, eventually

SILENT = 0.3


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    settings = {"offer_timeout_s": 2, "lease_s": 3, "backoff_s": 0.1, "max_offers": 3}
    limits = {"pass_over_s": 4, "heartbeat_s": 1, "retention_s": 5, "max_events_per_task": 20}
    with Fleet(tmp_path_factory.mktemp("hasty"), **settings, **limits) as fleet:
        yield fleet


@pytest.fixture
def app(hasty, new_app):
    return new_app(hasty)


def outcomes(task):
    return [attempt["state"] for attempt in task["attempts"]]


async def test_a_declined_task_moves_to_another_device_under_a_new_id(app):
    first = await app.machine()
    task = await app.submit()
    declined = await first.offered()
    second = await app.machine()

    await first.say(declined, "decline", reason="above my ceiling", retryable=False)
    attempt = await second.take()
    await second.finish(attempt)

    assert attempt != declined
    assert outcomes(await app.until(task, "completed")) == ["declined", "completed"]


async def test_a_task_that_every_device_declines_for_good_fails_with_the_reason(app):
    machine = await app.machine()
    task = await app.submit()

    await machine.say(await machine.offered(), "decline", reason="above my ceiling")

    failed = await app.until(task, "failed")
    assert failed["result"] == {"code": "declined", "reason": "above my ceiling"}
    assert outcomes(failed) == ["declined"]


async def test_a_device_that_declines_for_now_is_asked_again_a_bounded_number_of_times(app):
    machine = await app.machine()
    task = await app.submit()

    for _ in range(3):
        await machine.say(await machine.offered(), "decline", reason="low disk", retryable=True)

    assert outcomes(await app.until(task, "failed")) == 3 * ["declined"]


async def test_an_unanswered_offer_is_withdrawn_and_moved_unless_at_most_once(app):
    deaf = await app.machine()
    task, once = await app.submit(), await app.submit(at_most_once=True)
    ignored = {await deaf.offered() for _ in range(2)}
    other = await app.machine()

    assert (await other.take()).startswith(task)

    assert {(await deaf.hear("task.cancel")).task_id for _ in range(2)} == ignored
    assert outcomes(await app.until(task, "running")) == ["unanswered", "running"]
    assert (await app.until(once, "failed"))["result"]["code"] == "offer_unanswered"
    await app.until_device(deaf, running=0)


async def test_a_device_that_keeps_ignoring_offers_is_passed_over_for_a_while(app):
    deaf = await app.machine(slots=3)
    for task in [await app.submit(at_most_once=True) for _ in range(3)]:
        await app.until(task, "failed")

    assert "passed_over_until" in await app.get(f"/devices/{deaf.id}")
    task = await app.submit()
    assert (await app.task(task))["waiting"]["excluded"] == {"passed_over": 1}
    await app.until(task, "offered")


async def test_a_task_that_no_device_takes_ends_at_its_queue_deadline(app):
    failed = await app.until(await app.submit(queue_timeout_s=SILENT), "failed")

    assert failed["result"]["code"] == "queue_timeout"


async def test_a_task_that_its_daemon_forgot_ends_and_frees_the_slot(app):
    """The same happens when `task.complete` is lost: the socket lives, and nothing more comes."""
    machine = await app.machine()
    task = await app.submit(idle_timeout_s=SILENT)
    attempt = await machine.take()

    failed = await app.until(task, "failed")

    assert (failed["result"]["code"], outcomes(failed)) == ("idle_timeout", ["lost"])
    assert (await machine.hear("task.cancel")).task_id == attempt
    await app.until_device(machine, running=0)


async def test_a_short_disconnect_changes_nothing(app):
    machine = await app.machine()
    task, attempt = await app.running(machine)
    machine.link.abort()
    await app.until_device(machine, online=False)

    await machine.connect()
    await app.until(await app.submit(labels={"no": "one"}, queue_timeout_s=3.5), "failed")

    await machine.finish(attempt)  # later than the lease would have run
    assert outcomes(await app.until(task, "completed")) == ["completed"]


async def test_after_a_long_disconnect_only_work_that_may_run_again_does(app):
    gone = await app.machine()
    once, _ = await app.running(gone)
    again, old = await app.running(gone, max_runs=2)
    other = await app.machine()
    gone.link.abort()

    new = await other.take()
    await gone.connect()
    await gone.finish(old, "stale")
    assert old in {(await gone.hear("task.cancel")).task_id for _ in range(2)}
    await other.finish(new, "fresh")

    assert (await app.until(once, "failed"))["result"]["code"] == "lease_expired"
    done = await app.until(again, "completed")
    assert (done["result"]["summary"], outcomes(done)) == ("fresh", ["lost", "completed"])


@pytest.mark.parametrize(("retryable", "runs"), [(True, 3), (False, 1)])
async def test_a_failed_run_is_repeated_only_if_retryable_and_allowed(app, retryable, runs):
    machine = await app.machine()
    task = await app.submit(max_runs=3)

    for _ in range(runs):
        attempt = await machine.take()
        await machine.progress(attempt, {"type": "usage", "inputTokens": 10})
        await machine.say(attempt, "fail", reason="crashed", retryable=retryable)

    failed = await app.until(task, "failed")
    assert (outcomes(failed), failed["usage"]["input_tokens"]) == (runs * ["failed"], runs * 10)


async def test_past_the_event_limit_output_is_dropped_and_the_result_kept(app):
    machine = await app.machine()
    task, attempt = await app.running(machine)
    for _ in range(50):
        await machine.progress(attempt, "chatter")
    await machine.finish(attempt, "the end")

    assert (await app.until(task, "completed"))["result"]["summary"] == "the end"
    types = [event["type"] for event in await app.events(task)]
    assert types[20:] == ["task.truncated", "task.complete", "task.ended"]


async def test_an_ended_task_is_erased_when_its_retention_ends(app):
    task = await app.submit()
    await app.act(task, "cancel")

    await eventually(lambda: app.get(f"/tasks/{task}", 404))

    assert await app.get("/tasks", state="cancelled") == {"items": []}


async def test_a_socket_that_answers_no_ping_is_dropped(app):
    machine = await app.machine()

    machine.link.socket.transport.pause_reading()

    await app.until_device(machine, online=False)
