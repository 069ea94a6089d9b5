"""Claims about many integers that can first fail at any size, with no warning at smaller ones."""

import math

import sympy
from sympy import Add, Basic, Expr, Mod, Pow, Symbol, Tuple
from sympy.functions.elementary.trigonometric import InverseTrigonometricFunction, TrigonometricFunction

from stepcheck.claim import Claim, Relation
from stepcheck.methods.points.conditions import is_diophantine
from stepcheck.methods.points.forms import evaluated
from stepcheck.methods.points.singular import CASES, KINKS, is_linear
from stepcheck.numeric.functions.discrete import ARITHMETIC
from stepcheck.trees import far_limits

ROUNDINGS = (sympy.floor, sympy.ceiling, sympy.frac)
TRANSCENDENTAL = (
    sympy.log, sympy.exp, sympy.harmonic, sympy.Sum, sympy.Integral, TrigonometricFunction,
    InverseTrigonometricFunction,
)  # fmt: skip
FINEST = 1000  # the largest denominator that a sweep goes through


def late_failure(claim: Claim, wide: list[Symbol], swept: int) -> str | None:
    """Why `swept` consecutive values of each of the `wide` symbols say too little, if they do."""
    sides, is_equation = claim.sides, claim.relation is Relation.EQUAL
    if claim.relation is Relation.UNEQUAL:
        return f"no tie was found, but samples cannot rule one out for every integer {wide[0]}"
    if not is_equation and sides.has(*ARITHMETIC):
        return f"a bound that depends on the prime factors of {wide[0]} may fail at any size"
    # In a bound or in a case, one residue in the whole period can decide.
    deciding = Tuple(*sides.atoms(*CASES, sympy.Heaviside, sympy.KroneckerDelta)) if is_equation else sides
    remainders = [node.args for node in deciding.atoms(Mod)]
    if (period := math.lcm(*(int(modulus) for _, modulus in remainders if modulus.is_Integer))) > swept:
        return f"its remainders repeat only after {period} integers, and it may fail at any one"
    if any(modulus.has(*wide) and not is_linear(number) for number, modulus in remainders):
        return "its remainders have no period, and it may fail at any integer"
    binomials = Tuple(*(node for node in sides.atoms(Mod) if node.args[1].is_Integer)).atoms(sympy.binomial)
    if any(node.args[1].has(*wide) for node in binomials):
        return "the remainder of a binomial depends on the digits of its arguments, and has no period"
    if not is_equation and any(is_diophantine(c, wide) for c in claim.domain.conditions if c.rel_op == "!="):
        return "its integers may come closest to the excluded case at any size"
    waves = Tuple(*sides.atoms(sympy.Sum)).atoms(sympy.exp, sympy.sin, sympy.cos)
    if any(_is_curved_phase(wave.args[0], wide) for wave in waves):
        return "the waves of its sum may fall into step at any integer"
    if not is_equation and any(_wanders(series, wide) for series in sides.atoms(sympy.Sum)):
        return "the waves of its sum have no steady frequency, and may add up to any height late"
    if not is_equation and has_uneven_sum(sides, wide):
        return "its terms jump or vanish with no period, and may add up to any height late"
    rounded = [node.args[0] for node in sides.atoms(*ROUNDINGS)]
    if any(_has_irrational_growth(power, wide) for power in Tuple(*rounded).atoms(Pow)):
        return "a root that is rounded may first be whole at any size, as in Pell's equation"
    if any(not call.args[0].is_rational_function(*wide) for call in Tuple(*rounded).atoms(sympy.log)):
        return "a logarithm that is rounded may come close to a whole number at any size"
    if _rounds_unlike_curves(rounded, wide):
        return "two curves that are rounded may first have a whole number between them at any size"
    fractions = (number.as_poly(*wide) for number in _fractions(sides) if number.has(*wide))
    if not is_equation and any(p is None or not (p.is_linear or p.domain.is_QQ) for p in fractions):
        return "its fractional parts have no period, and may come close to 0 or 1 at any size"
    slopes = {_slope(term, wide) for number in rounded for term in Add.make_args(number) if term.has(*wide)}
    if not is_equation and sum(slope.is_number and not slope.is_Rational for slope in slopes) > 1:
        return "multiples of unrelated irrational numbers are rounded, and may first align at any size"
    return None


def rounds_finely(sides: Tuple, moving: list[Symbol]) -> bool:
    """Whether a curve is rounded, with a constant so fine that few of its steps can show it."""
    return any(
        number.has(*moving)
        and not is_linear(number)
        and any(constant.q > FINEST for constant in number.atoms(sympy.Rational))
        for number in (node.args[0] for node in sides.atoms(*ROUNDINGS))
    )


def has_uneven_sum(sides: Tuple, lengths: list[Symbol]) -> bool:
    """Whether a sum or product runs over a rough wave with no whole period, as frac(k√2) and sign(sin k) are.

    Its distance from its mean is unbounded, but grows only as a logarithm (Ostrowski, Kesten).
    """
    for series in sides.atoms(sympy.Sum, sympy.Product):
        term = series.function
        is_product = isinstance(series, sympy.Product)
        rough = Tuple(term) if is_product else Tuple(*term.atoms(*KINKS, sympy.log))
        turns = [node.args[0] for node in term.atoms(*ROUNDINGS)]
        turns += [wave.args[0] / sympy.pi for wave in rough.atoms(sympy.sin, sympy.cos)]
        indices = [index for index, *ends in series.limits if Tuple(*ends).has(*lengths)]
        slopes = (evaluated(turn).diff(index) for turn in turns for index in indices)
        if any(slope.is_number and not slope.is_Rational for slope in slopes):
            return True
    return False


def needs_irrationals(sides: Tuple, reals: list[Symbol]) -> bool:
    """Whether a phase is n! x for ever larger n. That is whole in the end for each fraction that is tried."""
    return any(
        wave.has(*reals) and Tuple(*wave.atoms(sympy.factorial, sympy.gamma)).has(limit.args[1])
        for limit in far_limits(sides)
        for wave in limit.atoms(TrigonometricFunction, Mod, *ROUNDINGS)
    )


def _rounds_unlike_curves(rounded: list[Expr], wide: list[Symbol]) -> bool:
    """Whether several are rounded, and one is transcendental, but no logarithm that only counts digits."""
    curves = {number for number in rounded if number.has(*wide)}
    for term in (term for number in curves for term in Add.make_args(evaluated(number))):
        factor, moving = term.as_independent(*wide, as_Add=False)
        counts_digits = isinstance(moving, sympy.log) and factor.has(sympy.log)
        if len(curves) > 1 and not counts_digits and Tuple(*moving.atoms(*TRANSCENDENTAL)).has(*wide):
            return True
    return False


def _wanders(series: sympy.Sum, wide: list[Symbol]) -> bool:
    """As the sum of sin(k²) up to n does, like a random walk."""
    waves = series.function.atoms(sympy.sin, sympy.cos, sympy.exp)
    phases = [wave.args[0] for wave in waves if wave.func != sympy.exp or wave.has(sympy.I)]
    indices = [index for index, *ends in series.limits if Tuple(*ends).has(*wide)]
    return any(phase.diff(index).has(index) for phase in phases for index in indices)


def _is_curved_phase(phase: Expr, wide: list[Symbol]) -> bool:
    """As 2πk(m² + 1)/197 is in m. A sum is too costly to be swept through such a period."""
    polynomial = phase.as_poly(*wide) if phase.has(sympy.pi) else None
    curved = polynomial is not None and polynomial.total_degree() > 1
    return curved and any(number.q > 1 for number in phase.atoms(sympy.Rational))


def _fractions(sides: Tuple) -> list[Expr]:
    """The numbers whose fractional parts are taken, also as x - floor(x)."""
    found = [node.args[0] for node in sides.atoms(sympy.frac)]
    found += [node.args[0] for node in sides.atoms(Mod) if node.args[1] == 1]
    for total in sides.atoms(Add):
        terms = {term.as_coeff_Mul()[1] for term in total.args}
        found += [term.args[0] for term in terms if isinstance(term, ROUNDINGS) and term.args[0] in terms]
    return found


def _slope(term: Expr, symbols: list[Symbol]) -> Basic:
    """Up to a rational factor."""
    return term.as_independent(*symbols, as_Add=False)[0].as_coeff_Mul(rational=True)[1]


def _has_irrational_growth(power: Pow, symbols: list[Symbol]) -> bool:
    """Whether it is a root of a nonlinear polynomial, and no rational polynomial follows it."""
    if not power.exp.is_Rational or power.exp.is_Integer or not power.base.is_Add:
        return False
    if (polynomial := power.base.as_poly(*symbols)) is None or polynomial.is_linear:
        return False
    return (
        not (polynomial.LC() ** power.exp).is_Rational
        or not (polynomial.total_degree() * power.exp).is_Integer
    )
