"""What the form of a SymPy tree shows of where it is smooth."""

from typing import Any

import sympy
from sympy import Basic, Symbol, Tuple

ENTIRE = {"exp", "sin", "cos", "sinh", "cosh", "sinc", "erf", "erfc", "erfi", "Si", "Shi"}
ENTIRE |= {"fresnels", "fresnelc", "airyai", "airybi", "airyaiprime", "airybiprime"}
POLYNOMIALS = {"chebyshevt", "chebyshevu", "legendre", "gegenbauer", "hermite", "laguerre", "assoc_laguerre"}
MEROMORPHIC = {"tan", "cot", "sec", "csc", "tanh", "coth", "sech", "csch", "gamma", "factorial", "digamma"}
JUMPS = {"sign", "Heaviside", "floor", "ceiling", "frac", "Mod", "Piecewise", "arg", "atan2"}
KINKS = {"Abs", "Max", "Min"}


def name_of(node: Basic) -> str:
    """SymPy's name for its class. A user's own function has none, even if it is called "gamma"."""
    is_sympys = str(type(node).__module__).startswith("sympy.") or isinstance(node, sympy.Subs)
    return type(node).__name__ if is_sympys else ""


def is_entire(node: Any, z: Symbol) -> bool:
    """If so, and it is defined for real z, it is defined everywhere and is fixed by its values there."""
    if node == z or not node.has(z):
        return True
    if isinstance(node, sympy.Derivative):
        return all(count.is_Integer for _, count in node.variable_count) and is_entire(node.expr, z)
    if node.is_Add or node.is_Mul or isinstance(node, Tuple):
        return all(is_entire(arg, z) for arg in node.args)
    if node.is_Pow:
        return bool(node.exp.is_Integer and node.exp >= 0) and is_entire(node.base, z)
    *others, last = node.args
    return name_of(node) in ENTIRE | POLYNOMIALS and not Tuple(*others).has(z) and is_entire(last, z)


def is_meromorphic(node: Any, z: Symbol) -> bool:
    """If so, a finite limit from one direction is the limit from all."""
    if node == z or not node.has(z):
        return True
    if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
        return all(is_meromorphic(arg, z) for arg in node.args)
    return name_of(node) in ENTIRE | MEROMORPHIC and bool(node.args[0].is_polynomial(z))


def differentiates_a_jump(node: sympy.Derivative) -> bool:
    """It would hold a delta, which cutting the interval there would lose."""
    inner = set(map(name_of, sympy.preorder_traversal(node.expr)))
    repeated = node.derivative_count != 1 or "Derivative" in inner
    kinked = bool(inner & KINKS) or any(not p.exp.is_Integer for p in node.expr.atoms(sympy.Pow))
    return bool(inner & JUMPS) or (repeated and kinked)
