import asyncio
import contextlib
import signal

import psutil

from outrider import AsyncClient
from tests.support import eventually
from tests.support.traffic import AUTO, simulated_device


async def test_after_every_process_is_killed_devices_are_still_paired_and_tasks_finish(up):
    key = up.start().key
    async with (
        AsyncClient(up.url, key) as client,
        await simulated_device(client, slots=1) as device,
    ):
        device.gate.clear()
        running = await client.tasks.submit("was running", policy=AUTO)
        await eventually(lambda: client.tasks.get(running.id), lambda task: task.state == "running")
        queued = await client.tasks.submit("was queued", policy=AUTO)

        for process in up.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        up.process.wait()
        device.gate.set()  # so the result is ready while there is no one to take it
        await asyncio.to_thread(up.start)

        assert up.key == key
        ended = [await client.tasks.wait(task.id, timeout=90) for task in (running, queued)]
        assert [(task.state, task.device) for task in ended] == [("completed", device.id)] * 2
        assert len(device.started) == 2
