"""A rule as straight pieces in x, one row for each y. Compiled code can use it, however G was written."""

from typing import NamedTuple

import numpy as np

from stepcheck.errors import ConvergenceError
from stepcheck.models.learning.rules import Array, Rule, on_arrays, probe_fields

MAX_PIECES = 20_000  # in a row
_DEVIATION = 2e-4  # of G from a piece; averages are right to about its square, as the fit is least squares
_SAMPLES = np.array([-1 + 1e-9, -(3**-0.5), 0.1, 3**-0.5, 1 - 1e-9])


class Table(NamedTuple):
    """G = intercept + slope x between edges. Rows begin at -inf, and are padded with edges at +inf."""

    edges: Array
    intercept: Array
    slope: Array


def tabulate(rule: Rule, y: Array, reach: float) -> Table:
    """Pieces that follow G over |x| < reach, and locate its jumps. There is always an edge at x = 0."""
    G = on_arrays(rule)
    if isinstance(rule, str):
        x, rows = np.broadcast_arrays(np.array([-1.0, 1.0]), y[:, None])
        slope = (G(2 * x, rows) - G(x, rows)) / x
        return Table(np.tile([-np.inf, 0, np.inf], (len(y), 1)), G(x, rows) - slope * x, slope)
    typical = np.abs(G(*probe_fields())).mean()
    positive = reach * np.concatenate([2.0 ** np.arange(-20, -4), np.arange(1, 17) / 16])
    knots = np.concatenate([-positive[::-1], [0], positive])
    row = np.repeat(np.arange(len(y)), len(knots) - 1)
    left, right = np.tile(knots[:-1], len(y)), np.tile(knots[1:], len(y))
    found = []
    while row.size:
        if row.size > MAX_PIECES * len(y):
            raise ConvergenceError(
                f"the rule is too rough in x: over {MAX_PIECES:,} straight pieces are needed"
            )
        middle, half = (left + right) / 2, (right - left) / 2
        x = middle[:, None] + half[:, None] * _SAMPLES
        values = G(x, y[row, None] + 0 * x)
        narrow = half < 1e-11 * reach
        slope = np.where(narrow, 0, (values[:, 3] - values[:, 1]) / (x[:, 3] - x[:, 1]))
        intercept = values[:, 1] - slope * x[:, 1]
        size = np.abs(values).max(axis=1)
        intercept[np.abs(intercept) < 1e-12 * size] = 0
        deviation = np.abs(intercept[:, None] + slope[:, None] * x - values).max(axis=1)
        done = narrow | (deviation <= _DEVIATION * (size + 0.1 * typical))
        found.append(np.stack([row, left, intercept, slope])[:, done])
        row, left, middle, right = (part[~done] for part in (row, left, middle, right))
        row, left, right = np.tile(row, 2), np.concatenate([left, middle]), np.concatenate([middle, right])
    return _assemble(np.concatenate(found, axis=1), len(y))


def _assemble(pieces: Array, rows: int) -> Table:
    pieces = pieces[:, np.lexsort((pieces[1], pieces[0]))]
    row, left = pieces[:2]
    same_line = np.isclose(pieces[2:, 1:], pieces[2:, :-1], rtol=1e-9, atol=0).all(axis=0)
    row, left, *line = pieces[:, np.append(True, ~same_line | (row[1:] != row[:-1]) | (left[1:] == 0))]
    index = row.astype(int)
    column = np.arange(len(index)) - np.searchsorted(index, index)
    width = column.max() + 1
    table = Table(np.full((rows, width + 1), np.inf), np.zeros((rows, width)), np.zeros((rows, width)))
    table.edges[index, column] = np.where(column == 0, -np.inf, left)
    table.intercept[index, column], table.slope[index, column] = line
    return table


def _jumps(rule: Rule, y: Array, reach: float) -> Array:
    """Every x at which G is discontinuous, for each y in turn."""
    edges, intercept, slope = tabulate(rule, y, reach)
    inner = np.isfinite(edges[:, 1:-1])
    x = np.where(inner, edges[:, 1:-1], 0)
    before, after = intercept[:, :-1] + slope[:, :-1] * x, intercept[:, 1:] + slope[:, 1:] * x
    typical = np.abs(on_arrays(rule)(*probe_fields())).mean()
    return x[inner & (np.abs(after - before) > 0.01 * (typical + np.abs(before)))]


def has_jumps(rule: Rule, reach: float) -> bool:
    """Whether G is discontinuous in x."""
    return bool(_jumps(rule, np.unique(probe_fields()[1]), reach).size)


def jumps_in_y(rule: Rule) -> tuple[float, ...]:
    """The |y| > 0 at which G jumps for more than one x. Averaging over x smooths any other jump."""
    if isinstance(rule, str):
        return ()
    G = on_arrays(rule)
    x = np.geomspace(0.0137, 9.1, 12)
    places = _jumps(lambda y, x: G(np.atleast_1d(x), np.atleast_1d(y)).squeeze(), np.append(x, -1.1 * x), 5)
    places, counts = np.unique(np.abs(places).round(7), return_counts=True)
    return tuple(places[(counts > 1) & (places > 0)].tolist())
