"""Metrics for a worker whose pool forks: each process counts in a file, and a scrape adds them up.

prometheus-client chooses between memory and files when it is imported, which is before Celery
says what the pool is. So the metrics that exist by then are moved over, through its private
attributes; tests/operations/test_monitoring.py would notice if those changed.
"""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from celery import signals
from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    multiprocess,
    values,
)

__all__ = ["count_across_processes"]


def count_across_processes() -> Callable[[], bytes]:
    """Call before the pool forks. Returns what to serve as `/metrics`."""
    directory = tempfile.mkdtemp(prefix="outrider-metrics-")  # fresh, so no old run is counted
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = directory
    _count_in_files()
    # Again in each child, which may have been forked while another thread held a metric's lock.
    signals.worker_process_init.connect(lambda **_: _count_in_files(), weak=False)
    signals.worker_shutdown.connect(lambda **_: shutil.rmtree(directory, True), weak=False)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry, directory)  # type: ignore[no-untyped-call]
    return partial(generate_latest, registry)


def _count_in_files() -> None:
    values.ValueClass = values.MultiProcessValue()  # type: ignore[no-untyped-call]
    for collector in list(REGISTRY._collector_to_names):
        if isinstance(collector, Counter | Histogram):
            metric: Any = collector
            metric._lock = threading.Lock()
            for series in metric._metrics.values() if metric._labelnames else [metric]:
                series._metric_init()
