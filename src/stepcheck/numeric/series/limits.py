"""The Limit node."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp
from flint import acb, ctx
from sympy import Expr, Symbol

from stepcheck import trees
from stepcheck.notation import Computed
from stepcheck.numeric.compiler import compile_tree
from stepcheck.numeric.numbers import NAN, Number, reciprocal, to_sympy
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.series import approach, binding
from stepcheck.numeric.series.approach import LEAST_BITS, Approach
from stepcheck.numeric.series.sequence import accuracy, blur, size
from stepcheck.numeric.series.shape import TRIGONOMETRIC
from stepcheck.numeric.value import Trust, Undefined, Unresolved, Unsupported

SYMPY_SECONDS = 1.0
SIDES = {"+": (1,), "-": (-1,), "+-": (1, -1)}
COUNTING = (
    sp.factorial, sp.factorial2, sp.subfactorial, sp.fibonacci, sp.lucas, sp.tribonacci, sp.bell,
    sp.bernoulli, sp.euler, sp.catalan, sp.totient, sp.mobius, sp.partition, sp.KroneckerDelta,
    sp.legendre, sp.chebyshevt, sp.chebyshevu, sp.hermite, sp.laguerre, sp.gegenbauer, sp.jacobi,
)  # fmt: skip
INTEGER_NAMES = set("ijklmnKLMN")


@dataclass(frozen=True)
class _Path:
    """`variable` tends to `point`: from the side `side` of a finite one, or as side * infinity."""

    body: Expr
    variable: Symbol
    point: Expr
    side: int
    integers: bool

    @property
    def place(self) -> binding.Place:
        if self.point.is_infinite:
            return lambda x, _: self.side * x
        point = compile_tree(self.point)
        return lambda x, scope: point(scope) + self.side * reciprocal(x)


def compile_limit(tree: sp.Limit) -> Compiled:
    body, variable, point, direction = tree.args
    compile_tree(body)
    if point in (sp.oo, -sp.oo):
        paths = [_Path(body, variable, point, 1 if point is sp.oo else -1, _counts(body, variable))]
    elif point.has(sp.oo, -sp.oo):
        along = (point / sp.oo).simplify() if not point.is_Mul else point.xreplace({sp.oo: 1, -sp.oo: -1})
        if not point.is_Mul or along.has(sp.oo, sp.nan):
            raise Unsupported(f"a limit at {point}")
        paths = [_Path(body.subs(variable, along * variable), variable, sp.oo, 1, False)]
    else:
        paths = [_Path(body, variable, point, side, False) for side in SIDES[str(direction)]]

    def run(outer: Scope) -> Number:
        scope = binding.pinpointed(tree, outer)
        if scope is None:
            return NAN
        outcomes: list[acb | Undefined] = []
        for path in paths:
            try:
                outcomes.append(_limit(path, scope))
            except Undefined as fault:
                outcomes.append(fault)
        return _common(outcomes[0], outcomes[-1])

    return run


def _common(first: acb | Undefined, second: acb | Undefined) -> acb:
    if isinstance(first, Undefined) and isinstance(second, Undefined) and first.infinity == second.infinity:
        raise first
    if isinstance(first, Undefined) or isinstance(second, Undefined) or _apart(first, second):
        raise Undefined("the limit does not exist: it is not the same from both sides")
    return first.union(second)


def _apart(first: acb, second: acb) -> bool:
    return size(first.mid() - second.mid()) > max(blur(first), blur(second)) + 10


def _counts(body: Expr, variable: Symbol) -> bool:
    """Whether the variable is meant to run through the integers."""
    if variable.is_integer:
        return True
    for node in sp.preorder_traversal(body):
        if isinstance(node, (sp.Sum, sp.Product)):
            ends = sp.Tuple(*(end for limit in node.limits for end in limit[1:]))
            if ends.has(variable):
                return True
        elif (isinstance(node, COUNTING) and node.args[0].has(variable)) or (
            node.is_Pow and node.base.is_negative and node.exp.has(variable)
        ):
            return True
    return any(call.has(variable) for call in body.atoms(Computed))


def _limit(path: _Path, scope: Scope) -> acb:
    try:
        value = _along(path, scope)
        _check_phases(path, value, scope)
    except Undefined as fault:
        if fault.infinity:
            _check_phases(path, fault, scope)
        elif not path.integers and path.point.is_infinite and path.variable.name in INTEGER_NAMES:
            _along(replace(path, integers=True), scope)
            raise Unresolved(
                f"the limit exists only if {path.variable} is an integer; declare it with integer=True"
            ) from None
        raise
    return value


def _along(path: _Path, scope: Scope) -> acb:
    scales = binding.scales(sp.Tuple(path.body, path.point), path.variable, scope)
    values = binding.sequence(path.body, path.variable, scope, path.place)
    way = Approach(values, path.integers, ctx.prec, scales.horizon, scales.scale)
    found: list[acb] = []
    for estimate in _estimates(path, way, scope, found):
        if accuracy(estimate) >= LEAST_BITS:
            found.append(estimate)
            found.sort(key=blur)
            if len(found) > scope.careful and accuracy(found[scope.careful]) >= way.bits // 2:
                break
    if not found:
        _require_values(path, way, scope)
        raise Unresolved("the values do not settle to a limit")
    best, *others = found
    if any(_apart(best, other) for other in others[:1]):
        raise Unresolved("two ways to find the limit disagree")
    scope.lower_trust(Trust.TWO_METHODS if others and scope.careful else Trust.ONE_METHOD)
    return best.union(others[0]) if others and scope.careful else best


def _estimates(path: _Path, way: Approach, scope: Scope, found: list[acb]) -> Iterator[acb]:
    # A quadrature may miss the narrow peak that a huge parameter makes, so integrals are kept modest.
    modest = path.body.has(sp.Integral, Computed)
    costly = modest or path.body.has(sp.Sum, sp.Product, sp.Limit)
    if not modest:
        yield approach.far(way)
        if not found:
            yield approach.towering(way)
        if not found:
            approach.require_limit(way)
            yield approach.laddered(way)
    if found or way.scale <= 12:
        first = approach.near(way, 0, costly)
        if not found and accuracy(first) >= LEAST_BITS:
            # Nothing has yet shown that other arguments lead to the same place.
            second = approach.near(way, 1, costly)
            if accuracy(second) < LEAST_BITS or _apart(first, second):
                return
        yield first
        yield approach.doubling(way, costly)
    if found and not costly:
        yield approach.laddered(way)
    if found and scope.careful and (exact := _by_sympy(path, scope)) is not None and exact.is_finite:
        value = binding.constant(exact, scope)
        if not _apart(value, found[0]):
            yield value


def _require_values(path: _Path, way: Approach, scope: Scope) -> None:
    """Raises Undefined for growth that is seen only at modest arguments, if SymPy finds it too."""
    values = way.sample([4 << j for j in range(5)], 16, 1024)
    if values and all(abs(b) > abs(a) for a, b in zip(values, values[1:], strict=False)):
        sign = {sp.oo: 1, -sp.oo: -1}.get(_by_sympy(path, scope), 0)
        if sign and (sign * values[-1]).real > 0:
            raise Undefined("the limit is infinite", sign)


def _by_sympy(path: _Path, scope: Scope) -> Expr | None:
    point = {
        s: to_sympy(scope.values[s]) for s in sp.Tuple(path.body, path.point).free_symbols - {path.variable}
    }
    if None in point.values() or path.body.has(sp.Integral, Computed):
        return None

    def work() -> Expr | None:
        try:
            found = sp.limit(
                path.body.subs(point), path.variable, path.point.subs(point), "-+"[path.side > 0]
            )
            compile_tree(found)
        except Exception:  # SymPy raises errors of every kind here
            return None
        return None if found.has(sp.Limit, sp.Sum, sp.Product) or found.free_symbols else found

    return scope.budget.attempt(SYMPY_SECONDS, work)


def _check_phases(path: _Path, outcome: acb | Undefined, scope: Scope) -> None:
    """Samples miss the zeros of x sin(x)**2 and the poles of tan(x) / x, so visit each quarter turn."""
    if path.integers:
        return
    angles = {node.args[0] for node in path.body.atoms(*TRIGONOMETRIC) if node.has(path.variable)}
    bound = sp.Tuple(path.body).free_symbols
    turning = [
        angle
        for angle in sorted(angles, key=str)
        if angle.free_symbols <= bound and _turns(angle, path, scope)
    ]
    if len(turning) != 1:
        return
    for quarter in range(4):
        pinned = {
            node: node.func(quarter * sp.pi / 2)
            for node in path.body.atoms(*TRIGONOMETRIC)
            if node.args[0] == turning[0]
        }
        try:
            there: acb | Undefined = _along(replace(path, body=trees.replace(path.body, pinned)), scope)
        except Undefined as fault:
            there = fault
        if isinstance(there, Undefined) and isinstance(outcome, Undefined):
            if there.infinity == outcome.infinity:
                continue
        elif isinstance(there, acb) and isinstance(outcome, acb) and not _apart(there, outcome):
            continue
        raise Undefined("the limit does not exist: the values oscillate")


def _turns(angle: Expr, path: _Path, scope: Scope) -> bool:
    angles = binding.sequence(angle, path.variable, scope, path.place)
    early, late = angles.probe(1 << 2400, 16), angles.probe(1 << 4800, 16)
    return late.imag.contains(0) and bool(abs(late) > abs(early) + 4)
