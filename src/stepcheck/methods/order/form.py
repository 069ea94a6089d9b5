"""What the form of an approximation says of how far it can be followed, and whether it may swing."""

import sympy as sp
from sympy import Basic, Tuple

from stepcheck.methods.order.constants import roles
from stepcheck.methods.order.path import Path
from stepcheck.notation import Computed

RANGES = (sp.Sum, sp.Product, sp.Integral)
# Of a real argument, these never swing.
STEADY = (
    sp.exp, sp.log, sp.erf, sp.erfc, sp.gamma, sp.loggamma, sp.factorial, sp.binomial, sp.harmonic,
    sp.polygamma, sp.asin, sp.acos, sp.atan, sp.sinh, sp.cosh, sp.tanh, sp.asinh, sp.acosh, sp.atanh,
)  # fmt: skip


def is_modest(path: Path) -> bool:
    """Whether the variable must stay modest: the work grows with it, or a quadrature could be fooled."""
    if path.approximation.sizes or loops_of(path):
        return True
    return any(
        node.has(path.approximation.variable) or _is_multiple_integral(node)
        for node in path.sides.atoms(sp.Integral, sp.Limit, sp.Sum, sp.Product)
        if _is_infinite_work(node)
    )


def _is_multiple_integral(node: Basic) -> bool:
    return isinstance(node, sp.Integral) and (len(node.limits) > 1 or node.function.has(sp.Integral))


def _is_infinite_work(node: Basic) -> bool:
    return isinstance(node, (sp.Integral, sp.Limit)) or Tuple(*node.limits).has(sp.oo, -sp.oo)


def loops_of(path: Path) -> int:
    """How many nested loops the variable sets the length of."""
    variable = path.approximation.variable

    def depth(node: Basic, lengths: set[Basic]) -> int:
        own = int(isinstance(node, Computed) and node.has(variable))
        if isinstance(node, (sp.Sum, sp.Product)):
            for index, *ends in reversed(node.limits):
                if Tuple(*ends).free_symbols & lengths:
                    own, lengths = own + 1, lengths | {index}
        return own + max((depth(arg, lengths) for arg in node.args if isinstance(arg, Basic)), default=0)

    return depth(path.sides, {variable})


def has_smooth_sums(path: Path) -> bool:
    """Whether the variable only ends smooth sums and integrals, which are cheap and safe at any length."""
    variable, nodes = path.approximation.variable, path.sides.atoms(*RANGES)
    if path.approximation.sizes or path.sides.has(sp.Limit, Computed, sp.oo) or may_oscillate(path):
        return False
    costly = (*RANGES, sp.binomial, sp.factorial, sp.gamma)
    return not any(
        len(node.limits) > 1
        or node.function.has(*costly)
        or (isinstance(node, sp.Integral) and node.function.has(variable))
        for node in nodes
    )


def may_oscillate(path: Path) -> bool:
    moving, nodes = _moving(path), path.parts.atoms(sp.Function, sp.Pow)
    return any(
        node.exp.has(*moving) and not node.base.xreplace(path.base).is_positive
        if node.is_Pow
        else not isinstance(node, STEADY) or node.has(sp.I)
        for node in nodes
        if node.has(*moving) and not isinstance(node, Computed)
    )


def has_long_waves(path: Path) -> bool:
    """Whether the work of an integral grows with its range, since its integrand oscillates."""
    variable = path.approximation.variable
    integrals = (node for node in path.sides.atoms(sp.Integral) if Tuple(*node.limits).has(variable))
    return any(node.function.has(sp.sin, sp.cos, sp.besselj, sp.I) for node in integrals)


def has_drifting_power(path: Path) -> bool:
    """As exp(-log(t)**2/60) has, which passes for a fixed power at all modest sizes."""
    moving, slow = _moving(path), sp.Dummy()
    for node in path.sides.atoms(sp.exp, sp.Pow):
        base, exponent = node.as_base_exp()
        logarithms = {call: slow for call in exponent.atoms(sp.log) if call.free_symbols & moving}
        for term in sp.Add.make_args(exponent) if logarithms else ():
            whole = term.xreplace(logarithms) * (slow if base.free_symbols & moving else 1)
            nested = any(call.args[0].has(sp.log) for call in term.atoms(sp.log))
            if not whole.free_symbols & moving and (nested or whole.diff(slow).has(slow)):
                return True
    return False


def _moving(path: Path) -> set[Basic]:
    indices = (index for node in path.sides.atoms(*RANGES) for index in node.variables)
    return {path.approximation.variable, *indices}


def has_creeping_power(path: Path) -> bool:
    """As in x**(1/log(log(x))), which falls below x**(1/5000) only beyond any tower."""
    exponents = sp.Tuple(*(power.exp for power in path.parts.atoms(sp.Pow, sp.exp)))
    outer = (*exponents.atoms(sp.log), *path.parts.atoms(sp.factorial, sp.gamma))  # log(x)! is x**log(log(x))
    inner = sp.Tuple(*(call.args[0] for call in outer)).atoms(sp.log)
    return any(call.has(path.approximation.variable) for call in inner)


def has_curved_power(path: Path) -> bool:
    """Whether an exponent may not be monotonic in the other symbols, so that it may peak anywhere."""
    exponents = roles(path.parts, path.approximation.variable).exponents
    for exponent in exponents:
        symbols = sorted(exponent.free_symbols & path.base.keys(), key=str)
        for part in exponent.as_numer_denom() if len(symbols) == 1 else [exponent] if symbols else []:
            if (polynomial := part.as_poly(*symbols)) is None or not polynomial.is_linear:
                return True
    return False
