"""What a sweep says about the theory in it, and the theory set beside a simulation."""

from collections.abc import Sequence

import numpy as np

from stepcheck.models.learning.problem import exact_measures
from stepcheck.models.learning.results import MEASURES
from stepcheck.sweeps.jobs import Point, Row, layers

COLUMNS = ("source", "theory_is", "error_is", "theory_ends_at")
EXACT, APPROXIMATE, APPROXIMATE_IN_ET = "exact", "approximate", "exact in Q R Eg; approximate in Et"
_SIMULATION_ONLY = {"learning": ("N", "runs", "seed"), "committee": ("pairs", "seed")}
_CURVE_TIMES = 40


def described(row: Row) -> Row:
    """A row of `solve`, with the columns that say what it is. They are not stored in the journal."""
    if "rule" in row:
        exact = exact_measures(row["rule"], row["alpha"], row["mode"])
        return {name: value for name, value in row.items() if name not in COLUMNS} | {
            "source": "theory of Coolen and Saad (1999) for infinite N",
            "theory_is": EXACT if exact == MEASURES else APPROXIMATE_IN_ET if exact else APPROXIMATE,
            "error_is": "numerical only; not the distance from real learning",
            "theory_ends_at": row.get("theory_ends_at"),
        }
    if "K" in row:
        return row | {
            "source": "finite-size theory (not in the paper)",
            "theory_is": "exact up to order 1/N^2",
        }
    return row | {
        "source": "theory of Neirotti and Franco (2010) eq. (6)",
        "theory_is": "exact for infinite layers",
    }


def theory_point(model: str, simulated: Point) -> Point:
    point = {name: value for name, value in simulated.items() if name not in _SIMULATION_ONLY[model]}
    return point | {"closure": "full"} if model == "learning" else point


def with_curve_times(point: Point) -> Point:
    """Enough times for a smooth line, closer together at first, where learning is fastest."""
    first, last = min(point["t"]), max(point["t"])
    if first == last or len(point["t"]) >= _CURVE_TIMES:
        return point
    return point | {"t": (first + (last - first) * np.linspace(0, 1, _CURVE_TIMES) ** 2).tolist()}


def beside(simulated: Row, solved: Row) -> Row:
    """One row with both. For a committee it also has the paper's (6), as `discrepancy_limit`."""
    solved = described(solved)
    if "rule" in solved:
        values = {f"{name}_theory{end}": solved[name + end] for name in MEASURES for end in ("", "_error")}
    else:
        from stepcheck.models.committee import discrepancy

        limit = float(discrepancy(solved["p"], layers(solved["zeta"])))
        values = {"discrepancy_theory": solved["discrepancy"], "discrepancy_limit": limit}
    words = {name: solved[name] for name in COLUMNS if name in solved}
    return simulated | values | words | {"source": f"simulation beside {solved['source']}"}


def remarks(rows: Sequence[Row]) -> list[str]:
    """What the reader of learning curves has to know, in sentences."""
    kinds, said = {row.get("theory_is") for row in rows}, []
    if APPROXIMATE in kinds:
        said.append("At finite α the theory only approximates real learning: Et can be off by more than 0.1.")
    elif APPROXIMATE_IN_ET in kinds:
        said.append("For on-line Hebb at finite α, the theory's Et only approximates real learning.")
    ended = {_case(row): row["theory_ends_at"] for row in rows if row.get("theory_ends_at") is not None}
    if ended:
        (case, time), more = next(iter(ended.items())), len(ended) - 1
        others = f", and for {more} more case{'s' * (more > 1)}" * bool(more)
        said.append(
            f"The theory ends near t = {time:.3g} for {case}{others}: "
            "(44) has no solution after that, so later times have no value."
        )
    return said


def _case(row: Row) -> str:
    return (
        f"{row['mode']} {row['rule']}, α = {row['alpha']:g}, η = {row['eta']:g}, "
        f"Q0 = {row['Q0']:g}, R0 = {row['R0']:g}"
    )
