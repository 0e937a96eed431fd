"""Which device gets a task, and what the task says while none does."""

import pytest

from outrider.byok import RuntimeInfo


async def test_a_task_waits_for_a_device_and_its_offer_names_the_runtime(app):
    policy = {"mode": "auto", "network": False}
    task = await app.submit("fix it", policy, limits={"maxDurationMs": 5000})
    assert "No device is paired" in (await app.task(task))["waiting"]["message"]

    offer = await (await app.machine()).hear("task.offer")

    assert offer.payload.model_dump() == {
        "instruction": "fix it",
        "policy": policy,
        "runtime": "codex",
        "limits": {"maxDurationMs": 5000},
    }


async def test_a_queued_task_counts_each_device_under_the_first_rule_against_it(app):
    gpu = {"labels": {"gpu": "a100"}}
    someone = await app.user()
    await app.machine(owner=someone.id, **gpu)
    await app.pair(**gpu)
    await app.machine("codex", **gpu)
    await app.machine(RuntimeInfo(id="pi", auth_present=False), **gpu)
    await app.machine("pi")
    away, draining = await app.machine("pi", **gpu), await app.machine("pi", **gpu)
    await away.link.close()
    await app.until_device(away, online=False)
    await app.patch(f"/devices/{draining.id}", draining=True)
    await app.running(await app.machine("pi", slots=1, **gpu), requires=["steer"], **gpu)

    await app.submit(requires=["steer"], **gpu)
    waiting = (await app.task(await app.submit(requires=["steer"], **gpu)))["waiting"]

    rules = ["owner", "runtime", "capability", "auth", "labels", "offline", "draining", "busy"]
    assert waiting["excluded"] == dict.fromkeys(rules, 1)
    assert waiting["position"] == 2
    assert "label gpu=a100" in waiting["message"]
    assert "capability steer" in waiting["message"]


@pytest.mark.parametrize(
    ("cause", "cure"),
    [
        ({"labels": {}}, {"labels": {"os": "mac"}}),
        ({"draining": True}, {"draining": False}),
        ({"runtimes": []}, {"runtimes": [{"id": "pi"}]}),
    ],
)
async def test_a_task_starts_as_soon_as_the_cause_goes(app, cause, cure):
    machine = await app.machine(labels={"os": "mac"})
    await app.patch(f"/devices/{machine.id}", **cause)
    task = await app.submit(labels={"os": "mac"})
    assert sum((await app.task(task))["waiting"]["excluded"].values()) == 1

    await app.patch(f"/devices/{machine.id}", **cure)

    assert (await machine.offered()).startswith(task)


async def test_a_freed_or_added_slot_takes_the_next_task(app):
    machine = await app.machine(slots=1)
    _, attempt = await app.running(machine)
    second, third = await app.submit(), await app.submit()

    await machine.finish(attempt)
    assert (await machine.offered()).startswith(second)
    await app.patch(f"/devices/{machine.id}", slots=2)
    assert (await machine.offered()).startswith(third)


async def test_draining_lets_running_work_finish(app):
    machine = await app.machine()
    task, attempt = await app.running(machine)
    await app.patch(f"/devices/{machine.id}", draining=True)
    later = await app.submit()

    await machine.finish(attempt)

    await app.until(task, "completed")
    assert (await app.task(later))["waiting"]["excluded"] == {"draining": 1}


async def test_a_requester_s_own_device_comes_first_and_serves_no_one_else(app):
    owner, other = await app.user(), await app.user()
    shared, personal = await app.machine(slots=3), await owner.machine(slots=1)

    async def placed(caller, **fields):
        return (await app.until(await caller.submit(**fields), "offered"))["device"]

    assert await placed(other) == shared.id
    assert await placed(owner, placement="shared") == shared.id
    assert await placed(owner) == personal.id
    assert await placed(owner) == shared.id
    stuck = await app.task(await owner.submit(placement="own"))
    assert stuck["waiting"]["excluded"] == {"placement": 1, "busy": 1}


async def test_a_task_for_one_device_waits_for_that_device(app):
    await app.machine()
    wanted = await app.pair()
    task = await app.submit(device=wanted.id)
    assert (await app.task(task))["waiting"]["excluded"] == {"device": 1, "runtime": 1}

    await wanted.connect()

    assert (await wanted.offered()).startswith(task)


async def test_continues_resumes_the_session_on_the_same_device_and_runtime(app):
    machine = await app.machine()
    first, attempt = await app.running(machine, runtime="pi")
    refused = await app.post("/tasks", 409, instruction="more", continues=first)
    assert "has not ended" in refused["detail"]
    await machine.finish(attempt, session="session-7")
    await app.until(first, "completed")
    other = await app.machine()

    await app.submit(continues=first)

    offer = (await machine.hear("task.offer")).payload
    assert (offer.session_ref, offer.runtime) == ("session-7", "pi")
    moved = await app.post("/tasks", 409, instruction="more", continues=first, device=other.id)
    assert "cannot move" in moved["detail"]
    await app.delete(f"/devices/{machine.id}")
    gone = await app.post("/tasks", 409, instruction="x", policy={"mode": "auto"}, continues=first)
    assert (gone["code"], "no longer paired" in gone["detail"]) == ("cannot_continue", True)


async def test_a_task_that_left_no_session_cannot_be_continued(app):
    task = await app.submit()
    await app.act(task, "cancel")

    refused = await app.post("/tasks", 409, instruction="more", continues=task)

    assert "no session" in refused["detail"]
