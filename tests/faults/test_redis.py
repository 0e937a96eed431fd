import asyncio
import shutil

import pytest

from outrider import AsyncClient
from outrider.device import SocketLink
from outrider.errors import NotFoundError, UnreachableError
from tests.faults.steps import completes_once, held_task, reaches, submit
from tests.support import eventually
from tests.support.topologies import connect


async def test_devices_hear_later_messages_after_a_failover_loses_the_newest_writes(
    start_fleet, join, connect_device
):
    fleet = await asyncio.to_thread(start_fleet, topology="sentinel", redis_replicas=0)
    primary, *replicas = fleet.redis.data_servers
    client = await join(fleet)
    devices = [await connect_device(client, transport=each) for each in ("websocket", "poll")]
    for device in devices:
        await completes_once(client, await submit(client, device=device.id))
    await asyncio.to_thread(fleet.redis.wait_until_able_to_fail_over)

    with connect(primary) as redis:
        redis.set("caught up", 1, ex=60)
        assert redis.wait(2, 30_000) == 2
        for replica in replicas:
            fleet.freeze(replica)
        redis.client_kill_filter(_type="replica")
    # Each device hears `seq` numbers that the new primary will know nothing of.
    for device in devices * 3:
        await completes_once(client, await submit(client, device=device.id))
    orphan = await held_task(client, devices[0])
    primary.kill()
    for replica in replicas:
        fleet.thaw(replica)

    devices[0].gate.set()
    for device in devices:
        await completes_once(client, await submit(client, device=device.id), timeout=60)
    with pytest.raises(NotFoundError):
        await client.tasks.get(orphan.id)
    assert [(await client.devices.get(device.id)).running for device in devices] == [0, 0]


async def test_when_redis_returns_empty_no_device_gives_up_and_init_brings_work_back(
    fragile, client, join, connect_device
):
    server, pids = fragile.redis.servers[0], [process.pid for process in fragile.services]
    old = await connect_device(client)
    await completes_once(client, await submit(client))
    async with old.offline():
        server.kill()
        shutil.rmtree(server.directory / "appendonlydir")
        await asyncio.to_thread(fragile.restart, server)
        # A 401 would make a daemon stop for good, though a backup may be on its way.
        with pytest.raises(UnreachableError, match="being restored"):
            await SocketLink.open(old.session)
        await old.__aexit__()

    fragile.operator_key = (await asyncio.to_thread(fragile.cli, "init")).stdout.strip()
    client = await join(fragile)
    await connect_device(client)
    await completes_once(client, await submit(client))
    assert [process.pid for process in fragile.services if process.running] == pids


async def test_when_redis_is_full_new_work_is_refused_and_running_work_finishes(
    fragile, redis, client, connect_device
):
    device, late = await connect_device(client), await connect_device(client, slots=1)
    finishing, cancelled = [await held_task(client, device) for _ in range(2)]
    blocking = await held_task(client, late)
    queued = await submit(client, device=late.id)

    redis.config_set("maxmemory", 1)
    try:
        async with fragile.http(client.team.key) as http:
            refused = await http.post("/v1/tasks", json={"instruction": "more"})
        assert (refused.status_code, refused.json()["code"]) == (503, "store_full")

        async with AsyncClient(client.url, client.team.key, retry_s=5) as impatient:
            await impatient.tasks.cancel(cancelled.id)
            old_link = device.link
            device.drop_link()
            await eventually(lambda: device.link not in (None, old_link))
            device.gate.set()
            late.gate.set()
            await completes_once(impatient, finishing)
            await completes_once(impatient, blocking)
            await reaches(impatient, cancelled, "cancelled")
            await impatient.tasks.delete(finishing.id)  # which is how room is made
    finally:
        redis.config_set("maxmemory", 0)
    await completes_once(client, queued)
