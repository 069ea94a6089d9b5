"""What can be swept. A job turns one point into rows, and its numbers depend on nothing but that point."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from stepcheck.errors import InputError
from stepcheck.models.arguments import reals, whole
from stepcheck.models.learning.results import MEASURES

MAX_POINTS = 100_000

Point = dict[str, Any]
Row = dict[str, Any]
Grid = Mapping[str, Sequence[Any]]

_WHOLE = {"N", "flips", "pairs", "runs", "seed"}
_REAL = {"alpha", "eta", "t", "Q0", "R0", "p"}


@dataclass(frozen=True)
class Job:
    rows: Callable[[Point, int], list[Row]]  # takes the number of threads that it may use
    points: Callable[[Grid], list[Point]]
    measures: tuple[str, ...]
    axis: str  # what a plot has along it, if that varies


def _product(grid: Grid, together: str = "") -> list[Point]:
    """Every combination of the values. Those of `together` all go into each point, to be computed at once."""

    def read(name: str, value: Any) -> Any:
        if name in _WHOLE:
            return whole(value, name)
        return float(reals(value, name, infinite=name == "alpha")) if name in _REAL else value

    axes = {
        name: list(dict.fromkeys(read(name, value) for value in values))
        for name, values in grid.items()
        if values
    }
    if together:
        axes[together] = [axes[together]]
    if (count := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(f"this grid has {count:,} points, and the limit is {MAX_POINTS:,}")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _learning_points(grid: Grid) -> list[Point]:
    return _product(grid, together="t")


def _learning_rows(point: Point, columns: dict[str, Any]) -> list[Row]:
    settings = {name: value for name, value in point.items() if name != "t"}
    return [
        {
            **settings,
            "t": t,
            **{
                name: None if values is None or math.isnan(values[index]) else float(values[index])
                for name, values in columns.items()
            },
        }
        for index, t in enumerate(point["t"])
    ]


def _keywords(point: Point) -> Point:
    return {"times" if name == "t" else name: value for name, value in point.items()}


def simulate_learning(point: Point, threads: int) -> list[Row]:
    from stepcheck.models import learning

    found, runs, columns = learning.simulate(**_keywords(point), workers=threads), point["runs"], {}
    for name in MEASURES:
        values = getattr(found, name)
        columns[name] = values.mean(axis=0)
        columns[f"{name}_stderr"] = values.std(axis=0, ddof=1) / math.sqrt(runs) if runs > 1 else None
    return _learning_rows(point, columns)


def solve_learning(point: Point, threads: int) -> list[Row]:
    from stepcheck.models import learning

    columns: dict[str, Any] = {name + end: None for name in MEASURES for end in ("", "_error")}
    try:
        with warnings.catch_warnings(action="ignore", category=learning.TheoryEndedWarning):
            found = learning.solve(**_keywords(point))
    except learning.TheoryEnded as ended:
        end: float | None = ended.ends_at
    else:
        end = found.ends_at
        for name in MEASURES:
            columns[name], columns[f"{name}_error"] = getattr(found, name), getattr(found.error, name, None)
    return [row | {"theory_ends_at": end and float(f"{end:.3g}")} for row in _learning_rows(point, columns)]


def layers(text: str) -> list[str]:
    return [] if text == "none" else text.split(",")


def _machines(grid: Grid) -> list[Point]:
    """Finite committees, each checked to exist before any is run."""
    from stepcheck.models.committee.architecture import architecture

    if bool(grid.get("p")) == bool(grid.get("flips")):
        raise InputError("give either --p or --flips")
    points = []
    for point in _product(grid):
        machine = {name: point.pop(name) for name in ("K", "zeta")}
        units = architecture(layers(machine["K"]), layers(machine["zeta"]), point.get("N")).units
        N = whole(point.pop("N", units), "N", 1)
        if "p" in point:
            point["flips"] = round(N * float(reals(point.pop("p"), "p", low=0, high=1)))
        flips = whole(point.pop("flips"), "flips", 0, N)
        points.append({"N": N, **machine, "flips": flips, "p": flips / N, **point})
    return list({tuple(point.values()): point for point in points}.values())


def _machine(point: Point) -> tuple[int, list[str], list[str], int]:
    return point["N"], layers(point["K"]), layers(point["zeta"]), point["flips"]


def simulate_committee(point: Point, threads: int) -> list[Row]:
    from stepcheck.models import committee

    found = committee.simulate(*_machine(point), point["pairs"], point["seed"], workers=threads)
    return [{**point, "discrepancy": found.mean, "discrepancy_stderr": found.stderr}]


def _theory_points(grid: Grid) -> list[Point]:
    if grid.get("K"):
        return _machines(grid)
    if grid.get("N") or grid.get("flips") or not grid.get("p"):
        raise InputError("give --p for infinite layers, or --K for finite ones")
    return _product(grid, together="p")


def solve_committee(point: Point, threads: int) -> list[Row]:
    from stepcheck.models import committee

    if "K" in point:
        return [{**point, "discrepancy": committee.finite_size(*_machine(point))}]
    values = np.atleast_1d(committee.discrepancy(point["p"], layers(point["zeta"]))).tolist()
    return [
        {"zeta": point["zeta"], "p": p, "discrepancy": d} for p, d in zip(point["p"], values, strict=True)
    ]


JOBS = {
    "simulate learning": Job(simulate_learning, _learning_points, MEASURES, "t"),
    "solve learning": Job(solve_learning, _learning_points, MEASURES, "t"),
    "simulate committee": Job(simulate_committee, _machines, ("discrepancy",), "p"),
    "solve committee": Job(solve_committee, _theory_points, ("discrepancy",), "p"),
}
