"""Whatever the prover reads must be defined, and must have the value that ball arithmetic gives it."""

from contextlib import suppress
from random import Random

import pytest
import sympy
from flint import fmpq
from sympy import Add, Derivative, I, Mul, Pow, Rational, S, hyper, pi, symbols

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.methods.exact.algebra import enclosure, substitute
from stepcheck.methods.exact.boxes import reader_near_a_point
from stepcheck.methods.exact.cases import Case
from stepcheck.methods.exact.field import Effort, Field
from stepcheck.methods.exact.reading import FUNCTIONS, Reader, Unsupported
from stepcheck.methods.exact.terms import Stuck, TooLarge
from stepcheck.methods.points.region import region_of
from stepcheck.numeric import value
from stepcheck.numeric.evaluate import evaluate
from stepcheck.read.where import read_domain

x, y, n = symbols("x y n")
REALS = [S(v) for v in (0, 1, -1, 2, -3)] + [Rational(*v) for v in ((1, 2), (-1, 2), (5, 2), (-7, 3), (1, 3))]
VALUES = {"real": REALS, "complex": [*REALS, I, -I, 2 * I, -2 * I, 1 + I, -1 - I / 2], "integer": REALS[:5]}


def random_tree(random, depth):
    if depth == 0:
        return random.choice([x, x, x, y, y, n, n, random.choice(REALS), random.choice([I, pi / 3])])
    inner, kind = random_tree(random, depth - 1), random.random()
    if kind < 0.3:
        return random.choice([Add, Mul])(inner, random_tree(random, depth - 1), evaluate=False)
    if kind < 0.45:
        return Pow(inner, random.choice([S.Half, -1, Rational(1, 3), Rational(-3, 2), n, y]), evaluate=False)
    if kind < 0.5:
        parameters = random.choices([S.Half, S(1), S(2), Rational(3, 2), y, -n], k=3)
        return hyper(parameters[random.randint(1, 3) :], parameters[:1], inner)
    function = getattr(sympy, random.choice(list(FUNCTIONS)))
    count = min(function.nargs) if function.nargs.is_FiniteSet else 2 + (function is sympy.lerchphi)
    return function(*(random_tree(random, 0) for _ in range(count - 1)), inner, evaluate=False)


@pytest.mark.parametrize(
    "where",
    [
        "",
        "x > 0; y > 0; n >= 0",
        "x < 0; y > 1; n >= 1",
        "-1 < x < 1; y != 0",
        "x >= 0; y <= 0; n >= 0",
        "x complex; x != 0; y > 0; n >= 0",
        "x, y complex; re(x) > 0; im(y) != 0",
    ],
)
def test_the_normal_form_agrees_with_ball_arithmetic(where):
    random, domain, compared = Random(where), read_domain(f"n integer; {where}", [x, y, n]), 0
    drawn = ({s: random.choice(VALUES[domain.kinds[s]]) for s in (x, y, n)} for _ in range(300))
    points = [point for point in drawn if region_of(domain).contains(point)]
    for _ in range(150):
        try:
            tree = random_tree(random, random.randint(1, 2))
            tree = Derivative(tree, x) if random.random() < 0.15 else tree
        except (TypeError, ValueError):  # SymPy refuses, say, a maximum of complex numbers
            continue
        case = Case(Claim(x, y, domain=domain), (), Effort(20_000), Reader)
        for point in random.sample(points, 3):
            with suppress(Stuck, TooLarge, Unsupported, value.Unsupported, value.Unresolved):
                term, field = case.reader.read(tree), Field(Effort(20_000))
                expected = evaluate(tree, point, 100, Budget.of(60)).ball
                values = {case.symbols[s]: Reader(field, {}).read(v) for s, v in point.items()}
                found = enclosure(substitute(term, values, field), 100)
                if found.is_finite() and expected.is_finite():
                    assert found.overlaps(expected), (tree, point)
                    compared += 1
    assert compared > 100


def test_the_normal_form_near_a_point_agrees_with_ball_arithmetic():
    random, compared = Random(0), 0
    for _ in range(250):
        box = {s: (low := fmpq(random.randint(-12, 12), 4), low + fmpq(1, 4)) for s in (x, y, n)}
        with suppress(
            TypeError,
            ValueError,
            IndexError,
            Stuck,
            TooLarge,
            Unsupported,
            value.Unsupported,
            value.Unresolved,
        ):
            tree = random_tree(random, 2)
            tree = Derivative(tree, x) if random.random() < 0.3 else tree
            reader = reader_near_a_point(box, Effort(20_000))
            centres = {
                s: reader.field.balls[term.kernel].real.mid().fmpq() for s, term in reader.values.items()
            }
            found = enclosure(reader.read(tree), 100)
            expected = evaluate(
                tree, {s: Rational(str(c)) for s, c in centres.items()}, 100, Budget.of(60)
            ).ball
            if found.is_finite() and expected.is_finite():
                assert found.overlaps(expected), (tree, box)
                compared += 1
    assert compared > 100
