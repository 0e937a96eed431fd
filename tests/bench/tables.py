"""Results as Markdown. Results map each Figure to its value in every repeat."""

from statistics import median


def number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}"


def amount(value, unit):
    return number(value) + (unit if unit.startswith(("/", "%")) else f" {unit}").rstrip()


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def figure_tables(results):
    return "\n\n".join(filter(None, [_held(results), _others(results)]))


def _held(results):
    rows = [
        [
            *_measured(figure, values),
            amount(figure.must, figure.unit),
            amount(figure.aim, figure.unit),
            figure.verdict(median(values)),
        ]
        for figure, values in results.items()
        if figure.must is not None
    ]
    return table(["Figure", "Median", "Range", "Must reach", "Aim for", "Verdict"], rows)


def _others(results):
    """Those held to nothing, and those that can be split by process."""
    rows = []
    for figure, values in results.items():
        if figure.process:
            continue
        shares = [
            f"{part.process} {number(median(used))}"
            for part, used in results.items()
            if part.process and part == figure.spent_by(part.process)
        ]
        if shares or figure.must is None:
            rows.append([*_measured(figure, values), ", ".join(shares)])
    return table(["Detail", "Median", "Range", "By process"], rows)


def _measured(figure, values):
    spread = f"{number(min(values))} to {number(max(values))}" if len(values) > 1 else ""
    return figure.title, amount(median(values), figure.unit), spread
