"""Measures Outrider. The method is in docs/performance.md."""

import argparse
import importlib
from collections import defaultdict

import uvloop

from tests.bench.tables import figure_tables
from tests.bench.target import Run

FIGURES = ("tasks", "latency", "progress")


async def measure(name, run, results):
    async for sample in importlib.import_module(f"tests.bench.{name}").samples(run):
        for figure, value in sample.items():
            if value is not None:
                results[figure].append(value)


parser = argparse.ArgumentParser()
parser.add_argument("figures", nargs="*", default=FIGURES)
parser.add_argument("--repeats", type=int, default=3)
parser.add_argument("--quick", action="store_true")
parser.add_argument("--url")
parser.add_argument("--key")
a = parser.parse_args()
results = defaultdict(list)
for name in a.figures:
    uvloop.run(measure(name, Run(a.repeats, a.quick, a.url, a.key), results))
print(figure_tables(results))
