"""Identities on a box, by analytic continuation.

Ball arithmetic shows that both sides, as written, are analytic on the closed box. They are then equal on all
of it if they are equal near one point, where every sign and branch is settled by one enclosure.
"""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any

import sympy
from flint import acb, arb, ctx, fmpq
from sympy import Basic, Derivative, Symbol, Tuple, postorder_traversal
from sympy.concrete.expr_with_limits import ExprWithLimits

from stepcheck.claim import Claim
from stepcheck.domain import Domain, Kind
from stepcheck.methods.exact.algebra import NEIGHBOURHOOD_BITS
from stepcheck.methods.exact.field import SYMBOL, Effort, Field
from stepcheck.methods.exact.reading import Reader
from stepcheck.methods.exact.smoothness import ENTIRE, MEROMORPHIC, name_of
from stepcheck.methods.exact.terms import Stuck, require
from stepcheck.numeric.functions import FUNCTIONS
from stepcheck.numeric.value import Undefined, Unresolved, Unsupported

Box = dict[Symbol, tuple[fmpq, fmpq]]

MAX_EVALUATIONS = 60_000  # of nodes, on all the parts of one box
RADIUS = 2.0**-180  # of the neighbourhood in which the identity is proved
I = acb(0, 1)

CONSTANTS: dict[Basic, Callable[[], Any]] = {sympy.I: lambda: I, sympy.pi: arb.pi, sympy.E: arb.const_e}


def _from_units(z: acb) -> list[acb]:
    return [1 - z, 1 + z]


def _from_amplitude(phi: acb, *weights: acb) -> list[acb]:
    """Past the first quarter period, an incomplete elliptic integral holds the complete one."""
    if abs(phi.real) < arb.pi() / 2:
        return [1 - weight * phi.sin() ** 2 for weight in weights]
    inside = phi.imag.is_zero() and all(w.imag.is_zero() and w.real < 1 for w in weights)
    return [] if inside else [acb(0)]


# By name and number of arguments: the terms at whose zeros a function branches, with its cuts where they are
# negative. It is analytic where each avoids the cut, or runs along it without reaching 0.
BRANCHES: dict[tuple[str, int], Callable[..., list[acb]]] = {
    **{(name, 1): lambda z: [z] for name in ("log", "Ei", "Ci", "Chi")},
    **{(name, 1): _from_units for name in ("asin", "acos", "atanh")},
    **{(name, 1): lambda z: _from_units(1 / z) for name in ("asec", "acsc", "acoth")},
    **{(name, 1): lambda z: _from_units(I * z) for name in ("atan", "asinh")},
    **{(name, 1): lambda z: _from_units(I / z) for name in ("acot", "acsch")},
    **{(name, 2): lambda _, z: [z] for name in ("uppergamma", "expint")},
    **{(f"bessel{kind}", 2): lambda _, z: [z] for kind in "jyik"},
    **{(name, 1): lambda m: [1 - m] for name in ("elliptic_k", "elliptic_e")},
    **{(name, 2): _from_amplitude for name in ("elliptic_f", "elliptic_e")},
    ("elliptic_pi", 3): lambda n, phi, m: _from_amplitude(phi, n, m),
    ("acosh", 1): lambda z: [z - 1, z + 1],
    ("asech", 1): lambda z: [1 / z - 1, 1 / z + 1],
    ("li", 1): lambda z: [z, z.log()],
    ("polylog", 2): lambda _, z: [1 - z],
    ("LambertW", 1): lambda z: [z + 1 / arb.const_e()],
}


def _regular(term: acb) -> bool:
    on_axis = term.imag.is_zero() and term.real < 0
    return term.is_finite() and bool(on_axis or term.real > 0 or not term.imag.contains(0))


def _no_gamma_pole(x: acb) -> bool:
    return x.is_finite() and bool(x.real > 0 or not x.contains_integer())


class _Enclosures:
    """Of the nodes of a tree on one box. Only what a cut or a pole depends on is ever evaluated."""

    def __init__(self, box: Box, effort: Effort) -> None:
        self.effort = effort
        self.known: dict[Basic, acb] = {s: acb(arb(low).union(arb(high))) for s, (low, high) in box.items()}

    def __call__(self, node: Any) -> acb:
        if node not in self.known:
            self.effort.left -= 1
            self.known[node] = self._enclose(node)
        return self.known[node]

    def _enclose(self, node: Any) -> acb:
        if node.is_Rational:
            return acb(fmpq(node.p, node.q))
        if node in CONSTANTS:
            return acb(CONSTANTS[node]())
        require(node.is_Add or node.is_Mul or node.is_Pow or type(node) in FUNCTIONS)
        args = [self(arg) for arg in node.args]
        if node.is_Add or node.is_Mul:
            return sum(args) if node.is_Add else prod(args)
        if node.is_Pow:
            return _power(args[0], node.exp, args[1])
        try:
            return FUNCTIONS[type(node)].enclose(*args)
        except (Undefined, Unresolved, Unsupported):
            raise Stuck from None

    def is_analytic(self, node: Any) -> bool:
        """Whether it is, given that its arguments are."""
        name = name_of(node)
        if node.is_Pow:
            return self(node).is_finite() if node.exp.is_Integer else _regular(self(node.base))
        if name in MEROMORPHIC:
            return self(node).is_finite()
        if name == "hyper":
            entire = len(node.ap) <= len(node.bq)
            converges = entire or (len(node.ap) == len(node.bq) + 1 and _regular(1 - self(node.argument)))
            return converges and all(_no_gamma_pole(self(b)) for b in node.bq)
        if name == "appellf1":
            c, *places = map(self, node.args[3:])
            return _no_gamma_pole(c) and all(_regular(1 - z) for z in places)
        require((name, len(node.args)) in BRANCHES)
        return all(map(_regular, BRANCHES[name, len(node.args)](*map(self, node.args))))


def _power(base: acb, exponent: Any, value: acb) -> acb:
    """A real or imaginary power keeps its other part exactly 0, so that it may lie along a cut."""
    if exponent.is_Rational and exponent.q <= 2:
        root = base.sqrt() if exponent.q == 2 else base
        return (root if exponent.p > 0 else 1 / root) ** abs(exponent.p)
    return base**value


def _may_be_singular(node: Any) -> bool:
    if node.is_Pow:
        return not (node.exp.is_Integer and node.exp >= 0)
    plain = node.is_Atom or node.is_Add or node.is_Mul or isinstance(node, (Tuple, Derivative))
    return not plain and name_of(node) not in ENTIRE


def box_of(domain: Domain, symbols: set[Symbol]) -> Box | None:
    """A closed box with an interior that holds the domain, if numbers bound each of `symbols`."""
    box, constant = {}, _Enclosures({}, Effort(0))
    for symbol in sorted(symbols, key=str):
        if domain.kinds.get(symbol) is not Kind.REAL or symbol in domain.choices:
            return None
        bounds = [c for c in domain.conditions if c.rel_op[0] in "<>" and c.free_symbols == {symbol}]
        lows = [constant(c.lts) for c in bounds if c.gts == symbol and c.lts.is_number]
        highs = [constant(c.gts) for c in bounds if c.lts == symbol and c.gts.is_number]
        if not lows or not highs or not all(end.is_finite() for end in lows + highs):
            return None
        if not all(low.real < high.real for low in lows for high in highs):
            return None
        box[symbol] = max(e.real.lower().fmpq() for e in lows), min(e.real.upper().fmpq() for e in highs)
    return box


def _is_analytic(node: Basic, box: Box, effort: Effort) -> bool:
    """The box is halved where the enclosures are too wide, along each of the node's symbols in turn."""
    symbols = sorted(node.free_symbols, key=str)
    waiting = [({symbol: box[symbol] for symbol in symbols}, 0)]
    while waiting:
        part, depth = waiting.pop()
        if _Enclosures(part, effort).is_analytic(node):
            continue
        if effort.left < 0 or depth >= 9 * len(symbols):
            return False
        low, high = part[symbol := symbols[depth % len(symbols)]]
        waiting += [(part | {symbol: (end, (low + high) / 2)}, depth + 1) for end in (low, high)]
    return True


def analytic_box(claim: Claim) -> Box | None:
    """A box that holds the domain, on which both sides are shown to be analytic."""
    sides, effort = Tuple(claim.lhs, claim.rhs), Effort(MAX_EVALUATIONS)
    if sides.has(sympy.Limit, sympy.Subs, ExprWithLimits):
        return None
    with ctx.workprec(64):
        if not (box := box_of(claim.domain, sides.free_symbols)):
            return None
        whole = _Enclosures(box, effort)
        # Arguments go first, since a function's enclosure means little where they have none.
        nodes = dict.fromkeys(filter(_may_be_singular, postorder_traversal(sides)))
        analytic = all(whole.is_analytic(node) or _is_analytic(node, box, effort) for node in nodes)
    return box if analytic else None


def reader_near_a_point(box: Mapping[Symbol, tuple[fmpq, fmpq]], effort: Effort) -> Reader:
    """Its symbols range over a tiny neighbourhood of a point inside the box, at which nothing is special."""
    field, values = Field(effort), {}
    with ctx.workprec(NEIGHBOURHOOD_BITS):
        for place, (symbol, (low, high)) in enumerate(box.items()):
            kernel = field.new(SYMBOL, label=symbol, real=True)
            share = (2 + arb(place + 1).sin() + arb(0, RADIUS)) / 4
            field.balls[kernel], values[symbol] = acb(low + (high - low) * share), kernel.term
    return Reader(field, values)
