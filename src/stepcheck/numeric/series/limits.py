"""The Limit node."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import sympy as sp
from flint import acb, ctx, fmpq
from sympy import Expr, Symbol

from stepcheck import conventions, trees
from stepcheck.notation import Computed
from stepcheck.numeric.compiler import ball_of, compile_tree
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.numbers import NAN, ONE, Gaussian, Number, reciprocal, to_sympy
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.series import approach, binding, growth, rewriting, shape
from stepcheck.numeric.series.approach import LEAST_BITS, OSCILLATES, Approach
from stepcheck.numeric.series.sequence import accuracy, apart, blur, size
from stepcheck.numeric.series.shape import STEPS, TRIGONOMETRIC
from stepcheck.numeric.series.swings import Swings, has_poles, swings
from stepcheck.numeric.value import Oscillates, Trust, Undefined, Unresolved, Unsupported
from stepcheck.trees import is_complex_variable

SYMPY_SECONDS = 1.0
COSTLY_BITS = 36  # enough, for a limit of sums or integrals
MODEST_SCALE = 10  # larger constants put the asymptotic regime beyond modest arguments
SIDES = {"+": (1,), "-": (-1,), "+-": (1, -1)}
SEQUENCES = (
    sp.factorial, sp.factorial2, sp.subfactorial, sp.fibonacci, sp.lucas, sp.tribonacci, sp.bell,
    sp.bernoulli, sp.euler, sp.catalan, sp.totient, sp.mobius, sp.partition, sp.KroneckerDelta,
    sp.legendre, sp.chebyshevt, sp.chebyshevu, sp.hermite, sp.laguerre, sp.gegenbauer, sp.jacobi,
)  # fmt: skip
# The axes, and angles that are no simple fraction of a turn, since exp(-1/z**4) is tame along the axes.
DIRECTIONS = [-ONE] + [
    Gaussian(fmpq(x, 65), fmpq(y, 65))
    for x, y in ((0, 65), (0, -65), (39, 52), (-60, 25), (63, -16), (-33, -56))
]
NOT_HOLOMORPHIC = (sp.Abs, sp.re, sp.im, sp.conjugate, sp.arg)
# Far out, these are close to a power or a logarithm in every direction.
TAME = (*NOT_HOLOMORPHIC, sp.log, sp.asin, sp.acos, sp.atan, sp.asinh, sp.acosh)


@dataclass(frozen=True)
class _Path:
    """`variable` tends to `point`: from the side `side` of a finite one, or as side * infinity."""

    body: Expr
    variable: Symbol
    point: Expr
    side: int
    integers: bool
    turn: Number = ONE  # the direction in the complex plane that stands for the positive one
    lag: bool = False  # the arguments fall just short of the integers, where a step is about to be taken

    @property
    def place(self) -> binding.Place:
        point = None if self.point.is_infinite else compile_tree(self.point)

        def at(x: Number, scope: Scope) -> Number:
            x = x - reciprocal(x * x * x) if self.lag else x
            return (
                self.turn * self.side * x
                if point is None
                else point(scope) + self.turn * self.side * reciprocal(x)
            )

        return at


def compile_limit(tree: sp.Limit) -> Compiled:
    body, variable, point, direction = tree.args
    in_plane = is_complex_variable(variable) and (point in (sp.oo, -sp.oo) or not point.has(sp.oo, -sp.oo))
    if (improper := rewriting.improper(body, variable, point)) is not None:
        counts = isinstance(body, sp.Integral) and (
            variable.is_integer or variable.name in conventions.COUNTING
        )
        return _up_to_integers(improper) if counts else compile_tree(improper)
    compile_tree(body)
    while point is sp.oo and not in_plane and (simpler := rewriting.in_logarithm(body, variable)) is not None:
        body, variable = simpler
    if point in (sp.oo, -sp.oo):
        closed = rewriting.with_harmonic_numbers(body, variable) if point is sp.oo else body
        paths = [_Path(closed, variable, point, 1 if point is sp.oo else -1, _counts(body, variable))]
    elif point.has(sp.oo, -sp.oo):
        along = point.xreplace({sp.oo: sp.S.One, -sp.oo: sp.S.NegativeOne})
        if not point.is_Mul:
            raise Unsupported(f"a limit at {point}")
        paths = [_Path(body.subs(variable, along * variable), variable, sp.oo, 1, False)]
    else:
        paths = [_Path(body, variable, point, side, False) for side in SIDES[str(direction)]]

    steps = rewriting.telescoped(paths[0].body, variable) if point is sp.oo else None

    def run(outer: Scope) -> Number:
        scope = binding.pinpointed(tree, outer)
        if scope is None:
            return NAN
        if steps is not None:
            with suppress(Undefined, Unresolved):
                return compile_tree(steps)(outer)
        if point is sp.oo and (value := _of_steps(paths[0], scope)) is not None:
            return value
        outcomes: list[acb | Undefined] = []
        for path in paths:
            try:
                outcomes.append(_limit(path, scope))
            except Undefined as fault:
                outcomes.append(fault)
        value = _common(outcomes[0], outcomes[-1])
        if in_plane:
            _check_directions(paths[0], value, len(paths) > 1, scope)
        return value

    return run


def _up_to_integers(integral: Expr) -> Compiled:
    """That of sin(2 pi x) has no value up to infinity, and yet is 0 up to every integer."""
    compiled = compile_tree(integral)

    def run(scope: Scope) -> Number:
        try:
            return compiled(scope)
        except Undefined as fault:
            if fault.infinity:
                raise
            raise Unresolved(f"{fault}, but may have a limit along the integers") from None

    return run


def _of_steps(path: _Path, scope: Scope) -> acb | None:
    if (found := rewriting.by_steps(path.body, path.variable)) is None:
        return None
    divisor, quotient = (replace(path, body=part) for part in found[1:])
    if not _has_value(found[0], scope):
        return None
    try:
        _limit(divisor, scope)
    except Unresolved:
        return None
    except Undefined as fault:
        if fault.infinity and not swings(divisor.body, path.variable, scope, whole=path.integers):
            with suppress(Undefined, Unresolved):  # a mean may have a limit where its terms have none
                return _limit(quotient, scope)
    return None


def _has_value(total: Expr, scope: Scope) -> bool:
    """Whether a sum or an integral has one once it is past its poles, of which its far steps say nothing."""
    term, (index, first, _) = total.function, total.limits[0]
    try:
        past = binding.onset(term, index, scope, binding.scales(term, index, scope).scale) + 8
        start = total.func(term, (index, first, past if first.is_infinite else past + abs(first)))
        with ctx.workprec(64):
            return ball_of(start, binding.hasty(scope)).is_finite()
    except (Undefined, Unresolved):
        return False


def _common(first: acb | Undefined, second: acb | Undefined) -> acb:
    if isinstance(first, Undefined) and isinstance(second, Undefined) and first.infinity == second.infinity:
        raise first
    if isinstance(first, Undefined) or isinstance(second, Undefined) or apart(first, second):
        raise Oscillates("the limit does not exist: it is not the same from both sides")
    return first.union(second)


def _check_directions(path: _Path, value: acb, two_sided: bool, scope: Scope) -> None:
    """A complex variable may near its point from anywhere, unless one side of the real axis is meant."""
    for turn in DIRECTIONS:
        try:
            if not apart(value, _limit(replace(path, turn=turn), scope)):
                continue
        except Undefined:
            pass
        reason = "it depends on the direction in the complex plane"
        if two_sided:
            raise Oscillates(f"the limit does not exist: {reason}")
        raise Unresolved(f"the limit exists along the real axis, but {reason}")
    if any(part.has(path.variable) and part.has(*NOT_HOLOMORPHIC) for part in _divisors(path.body)):
        raise Unresolved("the limit is the same along straight lines, but may differ along a curve")
    for call in sorted(path.body.atoms(sp.Function, sp.Pow), key=sp.default_sort_key):
        if isinstance(call, TAME) or (call.is_Pow and not call.exp.has(path.variable)):
            continue
        arguments = [call.exp * sp.log(call.base)] if call.is_Pow else call.args
        if any(_turns_with_direction(path, argument, scope) for argument in arguments):
            raise Unresolved(f"{call} may have poles or peaks between the directions that were tried")


def _turns_with_direction(path: _Path, argument: Expr, scope: Scope) -> bool:
    if not argument.has(path.variable):
        return False
    horizon = binding.scales(sp.Tuple(path.body, path.point), path.variable, scope).horizon
    first, *others = (
        binding.sequence(argument, path.variable, scope, replace(path, turn=turn).place).probe(
            3 << 2 * horizon, horizon, -horizon, 64 * horizon
        )
        for turn in DIRECTIONS
    )
    return not all(abs(other - first) < 2.0**-16 for other in others)


def _divisors(body: Expr) -> list[Expr]:
    return [node.base for node in body.atoms(sp.Pow) if not node.exp.is_nonnegative and node.base.is_Add]


def _counts(body: Expr, variable: Symbol) -> bool:
    """Whether the variable is meant to run through the integers."""
    if variable.is_integer:
        return True
    for node in sp.preorder_traversal(body):
        if isinstance(node, (sp.Sum, sp.Product)):
            ends = sp.Tuple(*(end for limit in node.limits for end in limit[1:]))
            if ends.has(variable):
                return True
        elif (isinstance(node, SEQUENCES) and node.args[0].has(variable)) or (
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
        elif not path.integers and path.point.is_infinite and path.variable.name in conventions.COUNTING:
            _along(replace(path, integers=True), scope)
            raise Unresolved(
                f"the limit exists only if {path.variable} is an integer; declare it with integer=True"
            ) from None
        raise
    return value


def _along(path: _Path, scope: Scope) -> acb:
    scales = binding.scales(sp.Tuple(path.body, path.point), path.variable, scope)
    scales.require_reach()
    costly = path.body.has(Computed, *BINDERS)
    values = binding.sequence(path.body, path.variable, binding.hasty(scope) if costly else scope, path.place)
    way = Approach(values, path.integers, ctx.prec, scales.horizon, scales.scale, costly)
    estimates = _modest_first(path, way, scales) if costly else _far_first(way, scales)
    enough = COSTLY_BITS if costly else way.bits // 2

    found: list[acb] = []
    disputed = False
    for estimate in chain(estimates, _second_opinion(path, scope, found)):
        if accuracy(estimate) < LEAST_BITS:
            continue
        if found and apart(found[0], estimate):
            disputed = True
            continue
        found.append(estimate)
        found.sort(key=blur)
        if len(found) > scope.careful and accuracy(found[scope.careful]) >= enough:
            break
    if not found:
        _require_bounded(path, way, scope)
        raise Unresolved("the values do not settle to a limit")
    if disputed and len(found) == 1:
        raise Unresolved("two ways to find the limit disagree")
    if not scope.careful or len(found) == 1:
        scope.lower_trust(Trust.ONE_METHOD)
        return found[0]
    if costly:  # the trust that the inner methods earn, at one sample
        binding.sequence(path.body, path.variable, scope, path.place).probe(
            approach.PERIOD << scales.scale, 8
        )
    scope.lower_trust(Trust.TWO_METHODS)
    return found[0].union(found[1])


def _far_first(way: Approach, scales: binding.Scales) -> Iterator[acb]:
    beyond_constants = replace(way, scale=scales.detail + 16)
    if accuracy(first := approach.far(way)) >= LEAST_BITS:
        yield first
        yield approach.near(beyond_constants, 0)
    else:
        yield (first := approach.towering(way))
        yield (second := approach.climbing(way))
        if max(accuracy(first), accuracy(second)) < LEAST_BITS:
            approach.require_limit(way)
    yield approach.laddered(way)
    if scales.scale <= MODEST_SCALE:
        yield from _near_twice(way)
    yield approach.doubling(beyond_constants, approach.PERIOD << beyond_constants.scale)
    if scales.scale <= 3 and not way.integers:
        yield approach.rapid(way)


def _modest_first(path: _Path, way: Approach, scales: binding.Scales) -> Iterator[acb]:
    modest = [*_near_twice(way)] if scales.scale <= MODEST_SCALE else []
    yield from modest
    # A quadrature may miss the narrow peak that a huge parameter makes, so integrals stay modest.
    if not path.body.has(sp.Integral, Computed) and not modest:
        rough = replace(way, bits=min(way.bits, COSTLY_BITS + 16))
        yield (first := approach.far(rough))
        if accuracy(first) < LEAST_BITS:
            approach.require_limit(rough)
        yield approach.doubling(rough, 1 << 20 + scales.scale)
    elif not modest and scales.detail <= MODEST_SCALE and (sign := approach.steady_rise(way)):
        raise Undefined("the limit is infinite", sign)
    if scales.scale <= MODEST_SCALE:
        yield approach.doubling(way, 2)


def _near_twice(way: Approach) -> Iterator[acb]:
    """Two extrapolations that share no argument, so that an oscillation cannot hide from both."""
    first = approach.near(way, 0)
    if accuracy(first) < LEAST_BITS or accuracy(second := approach.near(way, 1)) < LEAST_BITS:
        return
    if not apart(first, second):
        yield from (first, second)
    elif min(accuracy(first), accuracy(second)) > 64 and size(first - second) > -16:
        raise Oscillates(OSCILLATES)


def _second_opinion(path: _Path, scope: Scope, found: list[acb]) -> Iterator[acb]:
    """SymPy's limit may bear out a value. It is often wrong, so it never gives or disputes one."""
    if found and scope.careful and (exact := _by_sympy(path, scope)) is not None and exact.is_finite:
        value = binding.constant(exact, scope)
        if not apart(value, found[0]):
            yield value


def _require_bounded(path: _Path, way: Approach, scope: Scope) -> None:
    """Raises Undefined for growth that is seen only at modest arguments, if SymPy finds it too."""
    values = way.sample([4 << j for j in range(5)], 16, 1024)
    if values and all(abs(after) > abs(before) for before, after in pairwise(values)):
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
    """Samples miss the zeros of x sin(x)**2, the poles of tan(x) / x and the spikes of frac(x)**x."""
    swinging = swings(path.body, path.variable, scope, path.place, path.integers)
    if swinging is None or (isinstance(outcome, acb) and not swinging.spiky):
        return
    if _is_covered(path, outcome, swinging, scope):
        return
    if path.integers and _holds_in_each_class(path, outcome, scope):
        return
    if not path.integers and has_poles(path.body, swinging, path.variable, scope, path.place):
        raise Oscillates("the limit does not exist: the values have poles without end")
    if not path.integers and path.body.has(*STEPS):
        for lag in (False, True):
            _require_same(outcome, replace(path, integers=True, lag=lag), scope)
    angles = {part.args[0] for part in swinging.parts if isinstance(part, TRIGONOMETRIC)}
    if len(angles) == 1 and not path.integers:
        _visit_quarter_turns(path, outcome, angles.pop(), scope)
    raise Unresolved("the values may have spikes, zeros or poles without end, between the samples")


def _is_covered(path: _Path, outcome: acb | Undefined, swinging: Swings, scope: Scope) -> bool:
    """Whether the bound over all phases tends to the outcome too."""
    horizon = binding.scales(sp.Tuple(path.body, path.point), path.variable, scope).horizon
    for places in ([3 << horizon, 3 << 16 * horizon], growth.towers(horizon)[::7]):
        early, late = (swinging.bound.probe(x, 64, most=64 * horizon) for x in places)
        if not (early.is_finite() and late.is_finite()):
            continue
        if isinstance(outcome, Undefined):
            if late.abs_lower() > 2 * early.abs_lower():
                return True
        elif late.rad() < early.rad() / 3 or blur(late) < max(size(late), 0) - 48:
            return True
    return False


def _holds_in_each_class(path: _Path, outcome: acb | Undefined, scope: Scope) -> bool:
    """For a periodic sequence: raises Oscillates if some residue class has another limit."""
    classes = shape.by_residue(path.body, path.variable, path.side)
    for body in classes:
        if swings(body, shape.INDEX, scope, whole=True):
            return False
    for body in dict.fromkeys(classes):
        _require_same(outcome, _Path(body, shape.INDEX, sp.oo, 1, True), scope)
    return bool(classes)


def _visit_quarter_turns(path: _Path, outcome: acb | Undefined, angle: Expr, scope: Scope) -> None:
    for quarter in range(4):
        pinned = {
            node: node.func(quarter * sp.pi / 2)
            for node in path.body.atoms(*TRIGONOMETRIC)
            if node.args[0] == angle
        }
        _require_same(outcome, replace(path, body=trees.replace(path.body, pinned)), scope)


def _require_same(outcome: acb | Undefined, subsequence: _Path, scope: Scope) -> None:
    try:
        there: acb | Undefined = _along(subsequence, scope)
    except Undefined as fault:
        there = fault
    if isinstance(there, Undefined) and isinstance(outcome, Undefined):
        if there.infinity == outcome.infinity:
            return
    elif isinstance(there, acb) and isinstance(outcome, acb) and not apart(there, outcome):
        return
    raise Oscillates(OSCILLATES)
