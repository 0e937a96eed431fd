"""Steps that several of these tests take."""

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support import eventually
from tests.support.traffic import AUTO


async def submit(client, **fields):
    return await client.tasks.submit("work", policy=AUTO, **fields)


async def reaches(client, task, state):
    return await eventually(lambda: client.tasks.get(task.id), lambda now: now.state == state)


async def held_task(client, device, **fields):
    """A task that runs on the device, and finishes only when its gate is set."""
    device.gate.clear()
    task = await submit(client, device=device.id, **fields)
    await eventually(lambda: any(attempt.startswith(task.id) for attempt in device.started))
    return await reaches(client, task, "running")


async def completes_once(client, task, timeout=30):
    ended = await client.tasks.wait(task.id, timeout)
    assert [attempt.state for attempt in ended.attempts] == ["completed"], ended


async def metric(fleet, process, name, **labels):
    headers = {"Authorization": f"Bearer {fleet.operator_key}"}
    async with httpx.AsyncClient(verify=False, trust_env=False, timeout=30) as http:
        text = (await http.get(f"{process.url}/metrics", headers=headers)).raise_for_status().text
    return sum(
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )
