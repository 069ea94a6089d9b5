"""Seeded, varied cases for the steps that are too costly to attack over their whole domain."""

import math
from random import Random

from sympy import Rational

DENOMINATORS = (17, 19, 23, 29, 31)  # unlike for neighbouring symbols, so that no two values coincide


def family(count, ranges):
    """`count` cases for `over`. Each key of `ranges` has `(low, high)`, or a list of values to take in turn.

    A range is cut into `count` parts and each case gets another, so even three cases reach both of its ends.
    The seed is the names of the keys.
    """
    rng = Random(" ".join(map(str, ranges)))
    cases = [{} for _ in range(count)]
    for position, (key, values) in enumerate(ranges.items()):
        parts = sorted(range(count), key=lambda _: rng.random())
        for case, part in zip(cases, parts, strict=True):
            if isinstance(values, list):
                case[key] = values[part % len(values)]
            else:
                share = (part + rng.random()) / count
                case[key] = _fraction(*values, share, DENOMINATORS[position % len(DENOMINATORS)])
    return cases


def together(*families):
    """The first cases of all the families joined, then the second, and so on, to the end of the shortest."""
    return [
        {key: value for case in cases for key, value in case.items()}
        for cases in zip(*families, strict=False)
    ]


def _fraction(low, high, share, denominator):
    """Never 0 or a whole number, at which a wrong factor or power might not show."""
    numerators = range(math.ceil(low * denominator), math.floor(high * denominator) + 1)
    allowed = [numerator for numerator in numerators if numerator % denominator]
    return Rational(allowed[int(share * len(allowed))], denominator)
