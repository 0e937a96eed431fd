"""A quantity that is measured, and what it is held to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    title: str
    unit: str
    must: float | None = None
    aim: float | None = None
    process: str | None = None

    def spent_by(self, process):
        return Figure(self.title, self.unit, process=process)

    def share_of_limit(self, value):
        """1 at `must`, and less is better, whichever way the figure itself runs."""
        return self.must / value if self.aim > self.must else value / self.must

    def verdict(self, value):
        if self.must is None:
            return ""
        if self.share_of_limit(value) <= self.share_of_limit(self.aim):
            return "aim met"
        return "must met" if self.share_of_limit(value) <= 1 else "missed"


def cpu_figures(figure, used, count):
    """`used` for each of `count` things, in the figure's unit: the total, then each process."""
    if used.total is None:
        return {}
    scale = {"CPU-s": 1, "core": 1, "ms": 1e3, "µs": 1e6}[figure.unit] / count
    parts = {figure.spent_by(name): cpu_s * scale for name, cpu_s in used.by_process.items()}
    return {figure: used.total * scale, **parts}
