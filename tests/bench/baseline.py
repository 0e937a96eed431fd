"""The yardstick: a Celery task that does nothing, on a prefork worker with events, over Redis."""

import asyncio
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from celery import Celery

app = Celery("baseline", set_as_current=False)


@app.task(name="nothing", ignore_result=True)
def nothing():
    pass


@contextmanager
def celery_baseline():
    """Yields an async function that runs so many tasks, and returns what they used."""
    # Imported here, so that the worker loads Celery alone.
    from tests.bench.meter import cpu_of
    from tests.support import wait_until
    from tests.support.topologies import Single, connect
    from workers.local.process import Process

    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="outrider-bench-")))
        redis = Single(directory)
        stack.callback(redis.stop)
        redis.start()
        (server,) = redis.servers
        broker = stack.enter_context(connect(server))
        producer = stack.enter_context(Celery(broker=server.url, set_as_current=False))

        def ran():
            stats = producer.control.inspect(timeout=1, limit=1).stats()
            return [worker["total"].get("nothing", 0) for worker in (stats or {}).values()]

        command = [sys.executable, "-m", "celery", "-A", __name__, "-b", server.url, "worker"]
        options = ["-P", "prefork", "-c", "2", "-E", "--without-mingle", "--without-gossip"]
        root = Path(__file__).parents[2]
        worker = Process("worker", [*command, *options], directory / "log", ran, cwd=root)
        stack.callback(worker.kill)
        worker.start()
        worker.wait_ready()

        def run(count):
            (before,) = ran()
            with cpu_of([server, worker]) as used:
                started = time.thread_time()
                for _ in range(count):
                    producer.send_task("nothing", ignore_result=True)
                producing_s = time.thread_time() - started
                wait_until(lambda: not broker.exists("celery", "unacked"), timeout=300)
            used.by_process["producer"] = producing_s
            wait_until(ran, lambda totals: totals == [before + count])
            return used

        yield partial(asyncio.to_thread, run)  # the devices must go on answering pings
