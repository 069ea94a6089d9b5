"""The Limit node: the paths that it stands for, and what their samples may have missed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

import sympy as sp
from flint import acb, ctx, fmpq
from sympy import Expr, Symbol

from stepcheck import conventions, trees
from stepcheck.notation import Computed
from stepcheck.numeric.compiler import ball_of, compile_tree
from stepcheck.numeric.functions.discrete import ARITHMETIC
from stepcheck.numeric.functions.elementary import NOT_HOLOMORPHIC, STEPS
from stepcheck.numeric.numbers import NAN, ONE, Gaussian, Number
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.series import binding, growth, rewriting, shape
from stepcheck.numeric.series.approach import OSCILLATES
from stepcheck.numeric.series.paths import Path, along
from stepcheck.numeric.series.sequence import apart, error_size, size
from stepcheck.numeric.series.shape import TRIGONOMETRIC
from stepcheck.numeric.series.swings import TAME, Swings, has_poles, swings, unbounded_swings
from stepcheck.numeric.value import Oscillates, Undefined, Unresolved, Unsupported
from stepcheck.trees import is_complex_variable

SIDES = {"+": (1,), "-": (-1,), "+-": (1, -1)}
SEQUENCES: tuple[Any, ...] = (
    sp.factorial, sp.factorial2, sp.subfactorial, sp.fibonacci, sp.lucas, sp.tribonacci, sp.bell,
    sp.bernoulli, sp.euler, sp.catalan, sp.partition, sp.KroneckerDelta, *ARITHMETIC,
    sp.legendre, sp.chebyshevt, sp.chebyshevu, sp.hermite, sp.laguerre, sp.gegenbauer, sp.jacobi,
)  # fmt: skip
# The axes, and angles that are no simple fraction of a turn, since exp(-1/z**4) is tame along the axes.
DIRECTIONS = [-ONE] + [
    Gaussian(fmpq(x, 65), fmpq(y, 65))
    for x, y in ((0, 65), (0, -65), (39, 52), (-60, 25), (63, -16), (-33, -56))
]


Outcome: TypeAlias = acb | Undefined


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
        if _counts(*simpler):  # the logarithm would be taken for an integer
            break
        body, variable = simpler
    if point in (sp.oo, -sp.oo):
        closed = rewriting.with_harmonic_numbers(body, variable) if point is sp.oo else body
        paths = [Path(closed, variable, point, 1 if point is sp.oo else -1, _counts(body, variable))]
    elif point.has(sp.oo, -sp.oo):
        heading = point.xreplace({sp.oo: sp.S.One, -sp.oo: sp.S.NegativeOne})
        if not point.is_Mul:
            raise Unsupported(f"a limit at {point}")
        paths = [Path(body.subs(variable, heading * variable), variable, sp.oo, 1, False)]
    else:
        paths = [Path(body, variable, point, side, False) for side in SIDES[str(direction)]]

    steps = rewriting.telescoped(paths[0].body, variable) if point is sp.oo else None

    def run(outer: Scope) -> Number:
        scope = binding.at_midpoints(tree, outer)
        if scope is None:
            return NAN
        if steps is not None:
            with suppress(Undefined, Unresolved):
                return compile_tree(steps)(outer)
        if point is sp.oo and (value := _of_steps(paths[0], scope)) is not None:
            return value
        outcomes = [_outcome(_limit, path, scope) for path in paths]
        if not _agree(first := outcomes[0], last := outcomes[-1]):
            raise Oscillates("the limit does not exist: it is not the same from both sides")
        if isinstance(first, Undefined):
            drifts = isinstance(first, Oscillates) and _drifts(paths[0], scope)
            raise Undefined(str(first)) if drifts else first
        value = first.union(last)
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


def _of_steps(path: Path, scope: Scope) -> acb | None:
    if (found := rewriting.by_steps(path.body, path.variable)) is None:
        return None
    # An integral up to an integer still gathers its integrand between the integers.
    divisor, quotient = (replace(path, body=part, integers=found[0].func is sp.Sum) for part in found[1:])
    if not _has_value(found[0], scope):
        return None
    try:
        _limit(divisor, scope)
    except Unresolved:
        return None
    except Undefined as fault:
        if fault.infinity and not swings(divisor.body, path.variable, scope, whole=divisor.integers):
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
            return ball_of(start, binding.quick(scope)).is_finite()
    except (Undefined, Unresolved):
        return False


def _outcome(method: Callable[[Path, Scope], acb], path: Path, scope: Scope) -> Outcome:
    try:
        return method(path, scope)
    except Undefined as fault:
        return fault


def _agree(first: Outcome, second: Outcome) -> bool:
    if isinstance(first, Undefined) and isinstance(second, Undefined):
        return first.infinity == second.infinity
    return isinstance(first, acb) and isinstance(second, acb) and not apart(first, second)


def _check_directions(path: Path, value: acb, two_sided: bool, scope: Scope) -> None:
    """A complex variable may near its point from anywhere, unless one side of the real axis is meant."""
    for turn in DIRECTIONS:
        if _agree(value, _outcome(_limit, replace(path, turn=turn), scope)):
            continue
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


def _turns_with_direction(path: Path, argument: Expr, scope: Scope) -> bool:
    if not argument.has(path.variable):
        return False
    horizon = path.scales(scope).horizon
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
    if variable.name not in conventions.COUNTING:  # whoever rounds x means a real x
        body = trees.replace(body, {step: sp.Dummy() for step in body.atoms(sp.floor, sp.ceiling)})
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


def _limit(path: Path, scope: Scope) -> acb:
    try:
        value = along(path, scope)
        _check_phases(path, value, scope)
    except Undefined as fault:
        if fault.infinity:
            _check_phases(path, fault, scope)
        elif not path.integers and path.point.is_infinite and path.variable.name in conventions.COUNTING:
            along(replace(path, integers=True), scope)
            raise Unresolved(
                f"the limit exists only if {path.variable} is an integer; declare it with integer=True"
            ) from None
        raise
    return value


def _drifts(path: Path, scope: Scope) -> bool:
    """Whether the centre of a swing moves against its width. log log x + 1000 sin x tends to infinity."""
    if (swinging := swings(path.body, path.variable, scope, path.place, path.integers)) is None:
        return False
    horizon = path.scales(scope).horizon
    early, late = (swinging.bound.probe(x, 64, most=64 * horizon) for x in growth.towers(horizon)[::7])
    return bool(abs(late.mid() / late.rad() - early.mid() / early.rad()) > 2.0**-20)


def _check_phases(path: Path, outcome: Outcome, scope: Scope) -> None:
    """Samples miss the zeros of x sin(x)**2, the poles of tan(x) / x and the spikes of frac(x)**x."""
    parts, spiky = unbounded_swings(path.body, path.variable, scope, path.place)
    if spiky or (parts and isinstance(outcome, Undefined)):
        raise Unresolved(f"{parts[0]} may swing, and leave zeros or poles between the samples")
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


def _is_covered(path: Path, outcome: Outcome, swinging: Swings, scope: Scope) -> bool:
    """Whether the bound over all phases tends to the outcome too."""
    horizon = path.scales(scope).horizon
    for places in ([3 << horizon, 3 << 16 * horizon], growth.towers(horizon)[::7]):
        early, late = (swinging.bound.probe(x, 64, most=64 * horizon) for x in places)
        if not (early.is_finite() and late.is_finite()):
            continue
        if isinstance(outcome, Undefined):
            if late.abs_lower() > 2 * early.abs_lower():
                return True
        elif late.rad() < early.rad() / 3 or error_size(late) < max(size(late), 0) - 48:
            return True
    return False


def _holds_in_each_class(path: Path, outcome: Outcome, scope: Scope) -> bool:
    """For a periodic sequence: raises Oscillates if some residue class has another limit."""
    classes = shape.by_residue(path.body, path.variable, path.side)
    for body in classes:
        if swings(body, shape.INDEX, scope, whole=True):
            return False
    for body in dict.fromkeys(classes):
        _require_same(outcome, Path(body, shape.INDEX, sp.oo, 1, True), scope)
    return bool(classes)


def _visit_quarter_turns(path: Path, outcome: Outcome, angle: Expr, scope: Scope) -> None:
    for quarter in range(4):
        pinned = {
            node: node.func(quarter * sp.pi / 2)
            for node in path.body.atoms(*TRIGONOMETRIC)
            if node.args[0] == angle
        }
        _require_same(outcome, replace(path, body=trees.replace(path.body, pinned)), scope)


def _require_same(outcome: Outcome, subsequence: Path, scope: Scope) -> None:
    if not _agree(outcome, _outcome(along, subsequence, scope)):
        raise Oscillates(OSCILLATES)
