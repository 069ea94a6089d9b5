"""The six tables. Each takes a list of values, or one value, for each argument, and covers their product."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from itertools import islice, product
from typing import Any

from stepcheck.errors import InputError
from stepcheck.models.arguments import exact, listed, whole
from stepcheck.models.committee import closed_forms
from stepcheck.tables.rounding import decimals, of_fraction
from stepcheck.tables.table import BASIS, Column, Table

MAX_DIGITS = 1000
MAX_ROWS = 1_000_000
_LARGEST_FRACTION = 10_000  # beyond this M, a_m^M is given by its binomials, since it has 0.6 M digits
_ROWS_AT_ONCE = 2000
_ENCLOSURE = "enclosure"
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?")

Progress = Callable[[int, int], None]
Row = tuple[str, ...]


def _quiet(done: int, total: int) -> None:
    pass


def a(M: Any, m: Any = (), digits: int = 50, progress: Progress = _quiet) -> Table:
    """The imaginary part of a_m^M, for every m <= M, or for those among `m`."""
    digits = _digits(digits)
    orders = [whole(value, "M", 0, closed_forms.MAX_EXACT_ORDER) for value in listed(M, "M")]
    chosen = [whole(value, "m") for value in listed(m, "m")]
    _check_size(len(orders) * len(chosen) or sum(order + 1 for order in orders))
    points = [(k, order) for order in orders for k in chosen or range(order + 1) if k <= order]
    if not points:
        raise InputError("a_m^M needs m <= M, and no point of the grid has that")

    def row(m: int, M: int) -> Row:
        if M <= _LARGEST_FRACTION:
            value = closed_forms.a_exact(m, M)
            return str(m), str(M), str(value), "exact", str(of_fraction(value.p, value.q, digits))
        binomials = f"-C({2 * m},{m})*C({2 * (M - m)},{M - m})/(2^{2 * M + 1}*C({M},{m}))"
        (text,) = decimals(lambda _, digits: [closed_forms.a(m, M, digits).imag], [(m, M)], digits)
        return str(m), str(M), binomials, _ENCLOSURE, text

    rows = []
    for point in points:
        rows.append(row(*point))
        if len(rows) % _ROWS_AT_ONCE == 0:
            progress(len(rows), len(points))
    columns = Column("m", "m"), Column("M", "M"), Column("exact", r"a_m^M/\mathrm{i}"), BASIS
    value = Column("imag_a", r"\mathrm{Im}\,a_m^M")
    return Table("The integrals of Neirotti and Franco (C.6)", digits, (*columns, value), tuple(rows))


def J(b: Any, digits: int = 50, progress: Progress = _quiet) -> Table:
    digits = _digits(digits)
    rows = _curves(closed_forms.J, [()], _numbers(b, "b"), digits, progress)
    return Table(
        "J(b) of Neirotti and Franco, Appendix A",
        digits,
        (Column("b", "b"), BASIS, Column("J", "J(b)")),
        rows,
    )


def discrepancy(p: Any, zeta: Any, digits: int = 50, progress: Progress = _quiet) -> Table:
    """Eq. (6). Each entry of `zeta` is one machine: its overlaps, as a tuple or as text such as "1,10"."""
    digits = _digits(digits)
    machines = [_machine(entry) for entry in listed(zeta, "zeta")]
    if len(set(machines)) < len(machines):
        raise InputError(
            "each zeta is a whole machine, and one is repeated; join layers with commas, as in 1,1"
        )

    def compute(overlaps: str, p: list[str], digits: int) -> Any:
        return closed_forms.discrepancy(p, [] if overlaps == "none" else overlaps.split(","), digits)

    rows = _curves(compute, [(machine,) for machine in machines], _numbers(p, "p"), digits, progress)
    columns = Column("p", "p"), Column("zeta", r"\zeta"), BASIS, Column("discrepancy", "d")
    return Table("The discrepancy of Neirotti and Franco (6)", digits, columns, rows)


def tree(p: Any, L: Any, digits: int = 50, progress: Progress = _quiet) -> Table:
    digits = _digits(digits)
    depths = [(depth,) for depth in _numbers(L, "L")]
    rows = _curves(
        lambda L, p, digits: closed_forms.tree_limit(p, L, digits), depths, _numbers(p, "p"), digits, progress
    )
    columns = Column("p", "p"), Column("L", "L"), BASIS, Column("discrepancy", "d")
    return Table("The discrepancy of tree committees, Neirotti and Franco (6)", digits, columns, rows)


def infinite_alpha(
    rule: Any,
    t: Any,
    eta: Any = 1,
    mode: Any = "online",
    Q0: Any = 1,
    R0: Any = 0,
    digits: int = 50,
    progress: Progress = _quiet,
) -> Table:
    """Q, R and the generalisation error, which with an infinite training set is the training error too."""
    from stepcheck.models.learning import solve

    grid = {Column("rule"): listed(rule, "rule"), **_settings(mode, eta, Q0, R0)}
    title = "Learning curves of Coolen and Saad with an infinite training set"
    return _learning(title, partial(solve, alpha=math.inf), _MEASURES[:3], grid, t, digits, progress)


def hebb(
    alpha: Any,
    t: Any,
    eta: Any = 1,
    mode: Any = "online",
    Q0: Any = 1,
    R0: Any = 0,
    digits: int = 50,
    progress: Progress = _quiet,
) -> Table:
    """Q, R and both errors of Hebbian learning, exactly, at any size of the training set."""
    from stepcheck.models.learning import exact_hebb

    grid = {Column("alpha", r"\alpha"): _numbers(alpha, "alpha"), **_settings(mode, eta, Q0, R0)}
    return _learning(
        "Exact Hebbian learning, after Coolen and Saad", exact_hebb, _MEASURES, grid, t, digits, progress
    )


_MEASURES = Column("Q", "Q"), Column("R", "R"), Column("Eg", r"E_\mathrm{g}"), Column("Et", r"E_\mathrm{t}")


def _settings(mode: Any, eta: Any, Q0: Any, R0: Any) -> dict[Column, list[str]]:
    return {
        Column("mode"): listed(mode, "mode"),
        Column("eta", r"\eta"): _numbers(eta, "eta"),
        Column("Q0", "Q_0"): _numbers(Q0, "Q0"),
        Column("R0", "R_0"): _numbers(R0, "R0"),
    }


def _learning(
    title: str,
    solve: Callable[..., Any],
    measures: tuple[Column, ...],
    grid: dict[Column, list[str]],
    t: Any,
    digits: int,
    progress: Progress,
) -> Table:
    digits, times = _digits(digits), _numbers(t, "t")
    total = math.prod(map(len, grid.values())) * len(times)
    _check_size(total)
    cells = list(product(times, (measure.name for measure in measures)))

    def curve(setting: Row) -> list[Row]:
        named, bases = {column.name: value for column, value in zip(grid, setting, strict=True)}, []

        def compute(wanted: list[tuple[str, str]], digits: int) -> list[Any]:
            places = {time: place for place, time in enumerate(dict(wanted))}
            found = solve(**named, times=list(places), digits=digits)
            bases.append(found.basis)
            return [getattr(found, name)[places[time]] for time, name in wanted]

        texts = iter(decimals(compute, cells, digits))
        return [(*setting, time, bases[0], *islice(texts, len(measures))) for time in times]

    rows: list[Row] = []
    for setting in product(*grid.values()):
        progress(len(rows), total)
        rows += curve(setting)
    return Table(title, digits, (*grid, Column("t", "t"), BASIS, *measures), tuple(rows))


def _curves(
    compute: Callable[..., Any], settings: Sequence[Row], axis: list[str], digits: int, progress: Progress
) -> tuple[Row, ...]:
    """The rows of `compute(*setting, points of the axis, digits)`, for each setting in turn."""
    _check_size(len(settings) * len(axis))
    rows: list[Row] = []
    for setting, start in product(settings, range(0, len(axis), _ROWS_AT_ONCE)):
        progress(len(rows), len(settings) * len(axis))
        points = axis[start : start + _ROWS_AT_ONCE]
        texts = decimals(partial(compute, *setting), points, digits)
        rows += [(point, *setting, _ENCLOSURE, text) for point, text in zip(points, texts, strict=True)]
    return tuple(rows)


def _digits(digits: int) -> int:
    return whole(digits, "digits", 1, MAX_DIGITS)


def _check_size(rows: int) -> None:
    if not 0 < rows <= MAX_ROWS:
        raise InputError(f"a table has from 1 to {MAX_ROWS:,} rows, and this grid has {rows:,}")


def _numbers(values: Any, name: str) -> list[str]:
    """Arguments as they will be printed. The values are computed from this very text."""
    return [_spelled(str(value), name) for value in listed(values, name)]


def _spelled(text: str, name: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    number = exact(text, name)
    return str(number) if "/" in text or isinstance(number, float) else str(Decimal(text)).lower()


def _machine(entry: Any) -> str:
    if isinstance(entry, str):
        entry = [] if entry == "none" else entry.split(",")
    return ",".join(_numbers(entry, "zeta")) or "none"
