"""Forms that move too slowly for any ladder of sizes to show where they are heading."""

import sympy
from sympy import Basic, Integral, Pow, Product, Rational, Sum, Symbol, Tuple

from stepcheck.methods.points.forms import largest_constant

LOGARITHMS = (sympy.log, sympy.asinh, sympy.acosh, sympy.LambertW, sympy.harmonic)
FARTHEST_LOG = 60
SMALL_POWER, TINY_POWER = Rational(1, 4), Rational(1, 100)


def is_slower_than_log(tree: Basic, symbol: Symbol) -> bool:
    """Whether it holds an iterated logarithm of `symbol`, a small power of one, or a sum like them."""
    inner = [call.args[0] for call in tree.atoms(*LOGARITHMS)]
    inner += [power.base for power in tree.atoms(Pow) if _is_below(power, SMALL_POWER)]
    if any(call.has(symbol) for call in Tuple(*inner).atoms(*LOGARITHMS)):
        return True
    if any(
        Tuple(*node.limits).has(symbol) and _has_divisor(node) for node in Tuple(*inner).atoms(Sum, Integral)
    ):
        return True
    return any(
        call.has(*node.variables)
        for node in tree.atoms(Sum, Product, Integral)
        if Tuple(*node.limits).has(symbol)
        for call in Tuple(*(p.base for p in node.function.atoms(Pow) if p.exp.is_negative)).atoms(*LOGARITHMS)
    )


def has_scaled_log(tree: Basic, symbol: Symbol) -> bool:
    """Whether a logarithm of `symbol` stands beside a constant that it reaches only beyond the samples."""
    return largest_constant(tree) > FARTHEST_LOG and any(call.has(symbol) for call in tree.atoms(*LOGARITHMS))


def cuts_a_creeping_phase(tree: Basic, in_plane: list[Symbol]) -> bool:
    """Whether it takes a branch of gamma(z), whose phase turns as im(z) log|z| even in a thin strip."""
    cut = [call.args[0] for call in tree.atoms(sympy.log, sympy.arg)]
    cut += [power.base for power in tree.atoms(Pow) if not power.exp.is_integer]
    factors = (factor.as_base_exp()[0] for number in cut for factor in sympy.Mul.make_args(number))
    return any(isinstance(f, (sympy.gamma, sympy.factorial)) and f.has(*in_plane) for f in factors)


def _has_divisor(node: Sum | Integral) -> bool:
    return any(power.exp.is_negative and power.base.has(*node.variables) for power in node.atoms(Pow))


def has_tiny_power(tree: Basic, symbol: Symbol) -> bool:
    return any(power.base.has(symbol) and _is_below(power, TINY_POWER) for power in tree.atoms(Pow))


def _is_below(power: Pow, size: Rational) -> bool:
    return bool(power.exp.is_Rational and 0 < abs(power.exp) <= size)
