"""Minimises a function of a point without derivatives. SciPy's import would cost more than the search."""

from collections.abc import Callable
from fractions import Fraction

from sympy import Integer, Symbol

from stepcheck.domain import Domain, Kind
from stepcheck.methods.points.numbers import Point, gaussian, place

Vector = list[float]

LARGEST = 1e100


def _movable(point: Point, domain: Domain) -> list[Symbol]:
    return [symbol for symbol in point if symbol not in domain.choices]


def coordinates(point: Point, domain: Domain) -> Vector:
    vector = []
    for symbol in _movable(point, domain):
        parts = (place(point[symbol]) or (0, 0))[: 2 if domain.kinds[symbol] is Kind.COMPLEX else 1]
        vector += [float(max(-LARGEST, min(part, LARGEST))) for part in parts]
    return vector


def point_at(vector: Vector, template: Point, domain: Domain) -> Point:
    """The inverse of `coordinates`."""
    parts = (Fraction(max(-LARGEST, min(part, LARGEST))) for part in vector)
    point = dict(template)
    for symbol in _movable(template, domain):
        kind, real = domain.kinds[symbol], next(parts)
        imaginary = next(parts) if kind is Kind.COMPLEX else Fraction(0)
        point[symbol] = Integer(round(real)) if kind is Kind.INTEGER else gaussian(real, imaginary)
    return point


def minimise(
    function: Callable[[Vector], float], start: Vector, calls: int, stop_below: float, step: float = 0.25
) -> tuple[Vector, float]:
    """Nelder and Mead's simplex method, for about `calls` evaluations."""
    corners = [start] + [
        [x + step * (abs(x) or 1) * (i == j) for j, x in enumerate(start)] for i in range(len(start))
    ]
    simplex = sorted((function(corner), corner) for corner in corners)

    def towards(origin: Vector, target: Vector, share: float) -> tuple[float, Vector]:
        nonlocal calls
        calls -= 1
        corner = [a + share * (b - a) for a, b in zip(origin, target, strict=True)]
        return function(corner), corner

    while calls > 0 and simplex[0][0] >= stop_below and simplex[0][1] != simplex[-1][1]:
        *rest, worst = simplex
        centre = [sum(column) / len(rest) for column in zip(*(corner for _, corner in rest), strict=True)]
        trial = towards(centre, worst[1], -1)
        if trial[0] < rest[0][0]:
            trial = min(trial, towards(centre, worst[1], -2))
        elif trial[0] >= rest[-1][0]:
            trial = min(trial, towards(centre, worst[1], -0.5 if trial[0] < worst[0] else 0.5))
        if trial[0] < worst[0]:
            simplex = sorted([*rest, trial])
        else:
            simplex = sorted([rest[0], *(towards(rest[0][1], corner, 0.5) for _, corner in simplex[1:])])
    return simplex[0][1], simplex[0][0]
