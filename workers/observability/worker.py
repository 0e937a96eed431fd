"""Gives a Celery worker structured logs, metrics from all its processes, and a health check."""

import logging
import time
from typing import Any

from celery import Celery, bootsteps, signals
from prometheus_client import generate_latest

from workers.observability.logs import configure_logging
from workers.observability.port import open_metrics_port

__all__ = ["observe"]

log = logging.getLogger(__name__)

_PULSE_S = 2
_STALLED_AFTER_S = 30


def observe(app: Celery) -> None:
    app.steps["worker"].add(_MetricsPort)
    app.steps["consumer"].add(_Pulse)
    # With a receiver here, Celery leaves logging alone.
    signals.setup_logging.connect(lambda **_: configure_logging(_role(app)), weak=False)


def _role(app: Celery) -> str:
    return ",".join(sorted(app.amqp.queues.consume_from))


class _Pulse(bootsteps.StartStopStep):  # type: ignore[misc]
    """Beats on the loop that takes messages from the broker, while that loop is connected."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    consumer: Any = None
    last_beat = 0.0

    def start(self, consumer: Any) -> None:
        _Pulse.consumer = consumer
        self._beat()
        self._timer = consumer.timer.call_repeatedly(_PULSE_S, self._beat)
        log.info("consuming", extra={"worker": consumer.hostname})

    def stop(self, consumer: Any) -> None:
        if _Pulse.consumer:
            _Pulse.consumer = None
            self._timer.cancel()

    shutdown = stop

    def _beat(self) -> None:
        _Pulse.last_beat = time.monotonic()

    @classmethod
    def trouble(cls) -> str | None:
        consumer = cls.consumer
        if consumer is None:
            return "not connected to the broker"
        if time.monotonic() - cls.last_beat > _STALLED_AFTER_S:
            return "the consumer's loop has stalled"
        if not (consumer.task_consumer and consumer.task_consumer.queues):
            return "not consuming from any queue"
        return None


class _MetricsPort(bootsteps.Step):  # type: ignore[misc]
    def __init__(self, worker: Any, **options: Any) -> None:
        super().__init__(worker, **options)
        open_metrics_port(generate_latest, _Pulse.trouble)
