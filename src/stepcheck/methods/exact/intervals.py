"""An interval that holds a variable, along which to argue by its derivative or by induction."""

from collections.abc import Iterator

from stepcheck.methods.exact.field import Field
from stepcheck.methods.exact.terms import Kernel, Term


def free_variables(term: Term, integer: bool = False) -> list[Kernel]:
    return [x for x in term.field.each(term.variables) if x.real and x.integer == integer]


def tightest(x: Kernel, side: int) -> Term | None:
    """The best lower bound if `side` is 1, or the best upper one, that the domain gives in other symbols."""
    field, best = x.term.field, None
    for end, _ in list(x.lower if side > 0 else x.upper):
        plain = all(
            k.head.name != "function" and (k.label is not None or not k.variables) for k in end.kernels
        )
        plain = plain and not end.depends_on(x)
        if plain and (best is None or field.nonnegative((end - best) * side)):
            best = end
    return best


def interval_around(x: Kernel) -> tuple[Term | None, Term | None]:
    """The ends of an open interval that holds `x`. If `x` may reach one, that becomes a case of its own."""
    low, high = tightest(x, 1), tightest(x, -1)
    for margin in (low and x.term - low, high and high - x.term):
        if margin:
            x.term.field.require_positive(margin)
    return low, high


def anchors(field: Field, low: Term | None, high: Term | None) -> Iterator[tuple[Term | None, int]]:
    """Simple points inside the interval, with 0, and then its ends, with the side to near them from."""
    for point in (field.zero, field.one, -field.one):
        if inside(point, low, high):
            yield point, 0
    yield low, 1
    yield high, -1


def inside(point: Term, low: Term | None, high: Term | None) -> bool:
    return all(point.field.positive(gap) for gap in (low and point - low, high and high - point) if gap)
