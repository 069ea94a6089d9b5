"""The rows of a sweep as a plot, which says what is theory and how far that can be trusted."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from stepcheck.sweeps import theory
from stepcheck.sweeps.jobs import Job, Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LABELS = 21
_LINES, _MARKERS = ("-", "--", ":"), "os^"
_SYMBOLS = {"alpha": "α", "eta": "η", "zeta": "ζ", "Eg": "$E_g$", "Et": "$E_t$", "Q0": "$Q_0$", "R0": "$R_0$"}
_WORDS = {
    "hebb": "Hebb",
    "adatron": "AdaTron",
    "online": "on-line",
    "full": "full theory",
    "gaussian": "Gaussian closure",
    "none": "no hidden layer",
}


def plot(job: Job, simulated: list[Row], solved: list[Row]) -> "Figure":
    """A panel for each measure, and a colour for each combination of the other parameters that vary."""
    from stepcheck.figures.style import COLOURS, panels

    rows = simulated or solved
    parameters = [
        name
        for name in rows[0]
        if name.partition("_")[0] not in job.measures and name not in ("flips", *theory.COLUMNS)
    ]
    values = {name: {row[name] for row in rows} for name in parameters}
    axis = _axis(job, values, rows)
    # P/N differs a little between sizes that were asked for at one p.
    varying = [name for name in parameters if len(values[name]) > 1 and name not in (axis, job.axis)]
    if axis == "N" and "K" in varying and len({(row["N"], row["K"]) for row in rows}) == len(values["N"]):
        varying.remove("K")  # it only follows N
    lines = _grouped(rows, varying, axis)
    shared = [name for name in varying if solved and name in solved[0]]
    curves = _grouped(solved, shared, axis) if simulated and solved and axis == "t" else {}

    side = math.isqrt(len(job.measures))
    figure, axes = panels(side, side, width=4.5 if side > 1 else 7, height=3.5 if side > 1 else 5)
    for panel, measure in zip(axes, job.measures, strict=True):
        for index, (label, line) in enumerate(lines.items()):
            colour, variant = COLOURS[index % len(COLOURS)], index // len(COLOURS) % len(_LINES)
            style: dict[str, Any] = {"marker": "." if len(line) <= 25 else "", "linestyle": _LINES[variant]}
            if simulated and solved:
                curve = curves.get(_label(line[0], shared))
                along = {"color": colour, "linestyle": _LINES[variant], "marker": "_" * (len(line) == 1)}
                _draw_theory(panel, axis, measure, line, curve, along)
                style = {"marker": _MARKERS[variant], "linestyle": ""}
            errors = [row.get(f"{measure}_stderr") or 0 for row in line]
            panel.errorbar(
                _column(line, axis),
                _column(line, measure),
                errors if any(errors) else None,
                color=colour,
                label=label,
                markersize=4 if simulated and solved else None,
                **style,
            )
            if axis == "t" and (end := line[0].get("theory_ends_at")) is not None:
                panel.axvline(end, color=colour, linestyle=":", linewidth=1)
        panel.set(xlabel=_SYMBOLS.get(axis, axis), ylabel=_SYMBOLS.get(measure, measure))
        if "rule" in rows[0] and solved:
            panel.set_title(_standing(measure, solved), fontsize="small", loc="left")
    fixed = _label(rows[0], [name for name in parameters if len(values[name]) == 1])
    title = [_heading(simulated, solved), fixed]
    title += [line for remark in theory.remarks(solved) for line in textwrap.wrap(remark, 110)]
    figure.suptitle("\n".join(title).replace(" Et ", " $E_t$ "), fontsize="medium", wrap=True)
    if 1 < len(lines) <= _MOST_LABELS:
        figure.legend(
            *axes[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=3,
            frameon=False,
            fontsize="small",
        )
    return figure


def _draw_theory(
    panel: "Axes", axis: str, measure: str, line: list[Row], curve: list[Row] | None, style: dict[str, Any]
) -> None:
    """`curve` is the theory at more times than the simulation has, if the plot runs along t."""
    rows, name = (curve, measure) if curve else (line, f"{measure}_theory")
    panel.plot(_column(rows, axis), _column(rows, name), markersize=14, **style)
    if f"{measure}_limit" in line[0]:
        limit = _column(line, f"{measure}_limit")
        pale: dict[str, Any] = style | {"linestyle": "-.", "alpha": 0.4}
        panel.plot(_column(line, axis), limit, markersize=14, **pale)


def _heading(simulated: list[Row], solved: list[Row]) -> str:
    if not solved:
        return "Simulation: means with standard errors"
    if "rule" in solved[0]:
        source = "theory of Coolen and Saad (1999), N → ∞"
        return f"Points: simulation. Lines: {source}" if simulated else f"The {source}"
    if simulated:
        return "Points: simulation. Lines: finite-size theory. Pale: Neirotti and Franco's (6)"
    if "K" in solved[0]:
        return "Finite-size theory, which is not in the paper: exact up to order 1/N²"
    return "The theory of Neirotti and Franco (2010), eq. (6): exact for infinite layers"


def _standing(measure: str, solved: list[Row]) -> str:
    exact = (theory.EXACT,) if measure == "Et" else (theory.EXACT, theory.APPROXIMATE_IN_ET)
    if not (inexact := [row for row in solved if row["theory_is"] not in exact]):
        return "theory: exact"
    if len(inexact) == len(solved):
        return "theory: approximate"
    hebb = any(
        row["rule"] == "hebb" and row["alpha"] < math.inf and row["theory_is"] in exact for row in solved
    )
    return "theory: approximate at finite α" + f", but exact for {'batch ' * (measure == 'Et')}Hebb" * hebb


def _grouped(rows: list[Row], names: Sequence[str], axis: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row[axis]):
        groups[_label(row, names)].append(row)
    return groups


def _column(rows: list[Row], name: str) -> list[float]:
    return [math.nan if row[name] is None else row[name] for row in rows]


def _axis(job: Job, values: dict[str, set[Any]], rows: list[Row]) -> str:
    """The job's own axis if it varies within a size, or else the number that takes the most values."""
    if len({(row.get("N"), row[job.axis]) for row in rows}) > len(values.get("N", {None})):
        return job.axis
    numbers = [
        name for name, seen in values.items() if not any(isinstance(v, str) or math.isinf(v) for v in seen)
    ]
    return max(numbers, key=lambda name: (len(values[name]), name == "N" or name == job.axis))


def _label(row: Row, names: Sequence[str]) -> str:
    def shown(name: str, value: Any) -> str:
        if name in ("rule", "mode", "closure") or value == "none":
            return _WORDS.get(value, value)
        if isinstance(value, str):
            text = f"({value.replace(',', ', ')})" if "," in value else value
        else:
            text = f"{value:.6g}" if isinstance(value, float) else f"{value:,}"
        return f"{_SYMBOLS.get(name, name)} = {text.lower().replace('infinity', '∞').replace('inf', '∞')}"

    return ", ".join(dict.fromkeys(shown(name, row[name]) for name in names))
