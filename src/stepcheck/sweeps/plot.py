"""The rows of a sweep as a plot."""

import math
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from stepcheck.sweeps.jobs import Job, Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LABELS = 21
_SYMBOLS = {"alpha": "α", "eta": "η", "zeta": "ζ", "Eg": "$E_g$", "Et": "$E_t$"}


def plot(job: Job, rows: list[Row]) -> "Figure":
    """A panel for each measure, and a line for each combination of the other parameters that vary."""
    from stepcheck.figures.style import COLOURS, panels

    parameters = [name for name in rows[0] if name.partition("_")[0] not in job.measures and name != "flips"]
    values = {name: {row[name] for row in rows} for name in parameters}
    axis = _axis(job, values, rows)
    # P/N differs a little between sizes that were asked for at one p.
    varying = [name for name in parameters if len(values[name]) > 1 and name not in (axis, job.axis)]
    if axis == "N" and "K" in varying and len({(row["N"], row["K"]) for row in rows}) == len(values["N"]):
        varying.remove("K")  # it only follows N
    lines = defaultdict(list)
    for row in sorted(rows, key=lambda row: row[axis]):
        lines[_label(row, varying)].append(row)

    side = math.isqrt(len(job.measures))
    figure, axes = panels(side, side, width=4.5 if side > 1 else 7, height=3.2 if side > 1 else 4.5)
    for panel, measure in zip(axes, job.measures, strict=True):
        for index, (label, line) in enumerate(lines.items()):
            errors = [row.get(f"{measure}_stderr") or 0 for row in line]
            panel.errorbar(
                [row[axis] for row in line],
                [row[measure] for row in line],
                errors if any(errors) else None,
                marker="." if len(line) <= 25 else "",
                linestyle=("-", "--", ":")[index // len(COLOURS) % 3],
                label=label,
            )
        panel.set(xlabel=_SYMBOLS.get(axis, axis), ylabel=_SYMBOLS.get(measure, measure))
    figure.suptitle(
        _label(rows[0], [name for name in parameters if len(values[name]) == 1]), fontsize="medium", wrap=True
    )
    if 1 < len(lines) <= _MOST_LABELS:
        figure.legend(
            *axes[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=3,
            frameon=False,
            fontsize="small",
        )
    return figure


def _axis(job: Job, values: dict[str, set[Any]], rows: list[Row]) -> str:
    """The job's own axis if it varies within a size, or else the number that takes the most values."""
    if len({(row.get("N"), row[job.axis]) for row in rows}) > len(values.get("N", {None})):
        return job.axis
    numbers = [
        name for name, seen in values.items() if not any(isinstance(v, str) or math.isinf(v) for v in seen)
    ]
    return max(numbers, key=lambda name: (len(values[name]), name == "N" or name == job.axis))


def _label(row: Row, names: list[str]) -> str:
    def shown(name: str, value: Any) -> str:
        if name in ("rule", "mode", "closure"):
            return value
        return (
            f"{_SYMBOLS.get(name, name)} = {value:.6g}"
            if isinstance(value, float)
            else f"{_SYMBOLS.get(name, name)} = {value}"
        )

    return ", ".join(shown(name, row[name]) for name in names)
