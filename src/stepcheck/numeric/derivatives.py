"""Derivatives of any order, from values of the function alone: no rule of SymPy's is relied on at a point."""

from contextlib import suppress
from functools import lru_cache
from math import factorial, prod

import sympy as sp
from flint import acb, arb, ctx, fmpq, fmpq_poly
from sympy import Basic

from stepcheck import trees
from stepcheck.notation import Computed
from stepcheck.numeric.compiler import compile_tree, operands, refreshed
from stepcheck.numeric.curves import OnBreak, curve
from stepcheck.numeric.forms import BINDERS, difference
from stepcheck.numeric.functions.elementary import UNIT
from stepcheck.numeric.numbers import NAN, ONE, ZERO, Number, around, ball, integer, is_real, widened
from stepcheck.numeric.scope import Compiled, Scope
from stepcheck.numeric.unfolding import differentiated, longest_number, unfolded
from stepcheck.numeric.value import Trust, Undefined, Unresolved, Unsupported
from stepcheck.trees import free_symbols, is_complex_variable

MAX_ORDER = 200
MAX_DIFFERENCED_ORDER = 12
SMOOTH = (sp.Add, sp.Mul, sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.erf, sp.erfc)
DISCS = (2, 6, 12, 24, 48, 72, 96, 144, 192, 384)  # radii for Cauchy's bound, as powers of 1/2
ODD_STEP = fmpq(1009, 1024)  # steps that are all powers of 2 would keep to one phase of sin(pi/x)
EXTRA_POINTS = 4  # of a one-sided difference, beyond the fewest possible
_STEP = sp.Dummy("h")


class Unsettled(Unresolved):
    def __init__(self, reason: str = "the differences for a derivative do not settle") -> None:
        super().__init__(reason)


def compile_derivative(tree: sp.Derivative) -> Compiled:
    *earlier, (variable, count) = tree.variable_count
    if not isinstance(variable, sp.Symbol):
        raise Unsupported(f"a derivative with respect to {variable}")
    body = sp.Derivative(tree.expr, *earlier) if earlier else tree.expr
    function, order_of, position = compile_tree(body), compile_tree(count), compile_tree(variable)

    def run(scope: Scope) -> Number:
        order = integer(order_of(scope))
        if order is None or not 0 <= order <= MAX_ORDER:
            raise Unresolved(f"the order of a derivative must be a whole number up to {MAX_ORDER}")
        (value,) = operands([function], scope)
        if order == 0 or not ball(value).is_finite():
            return value
        if variable not in free_symbols(body):
            return ZERO
        position(scope)
        quick = not scope.careful and all(map(is_real, scope.values.values()))
        if quick and (inside := _under_the_integral(body, variable, order)) is not None:
            with suppress(Undefined, Unresolved):
                slope = compile_tree(inside)(scope)
                scope.lower_trust(Trust.ONE_METHOD)
                return slope
        enclosure = _enclosed(body, variable, order, scope)
        if enclosure is not None:
            return enclosure
        try:
            return _by_differences(body, variable, order, scope)
        except Unsettled:
            in_plane = not is_real(position(scope)) or is_complex_variable(variable)
            if order > 1 or in_plane or body.has(*BINDERS, Computed):
                raise
        return _as_limit(body, variable, scope)

    return run


@lru_cache(maxsize=256)
def _under_the_integral(body: Basic, variable: Basic, order: int) -> Basic | None:
    """Leibniz's rule, for Gaussian averages of functions with no singularity on the line."""
    integrals = body.atoms(sp.Integral)
    if not integrals or not all(_is_smooth_average(node) for node in integrals if node.has(variable)):
        return None
    averages = {node: sp.Dummy() for node in sorted(integrals, key=sp.default_sort_key)}
    outer = body.xreplace(averages)
    if order != 1 or (total := differentiated(outer, ((variable, 1),))) is None:
        return None
    for node, name in averages.items():
        parts = differentiated(outer, ((name, 1),)), differentiated(node.function, ((variable, 1),))
        if parts[0] is None or parts[1] is None:
            return None
        total += parts[0] * sp.Integral(parts[1], *node.limits)
    return total.xreplace({name: node for node, name in averages.items()})


def _never_vanishes(tree: Basic) -> bool:
    """For real arguments, whatever the parameters are."""
    if tree.is_Mul or tree.is_Add:
        return all(map(_never_vanishes, tree.args))
    return isinstance(tree, (sp.cosh, sp.exp, sp.erfc)) or bool(tree.is_number and tree.is_positive)


def _is_smooth_average(integral: sp.Integral) -> bool:
    (z, *ends), *others = integral.limits
    if others or ends != [-sp.oo, sp.oo] or integral.function.has(sp.Integral, sp.I):
        return False
    function = integral.function
    weights = (factor.args[0] for factor in sp.Mul.make_args(function) if isinstance(factor, sp.exp))
    if not any((weight / z**2).is_number and (weight / z**2).is_negative for weight in weights):
        return False
    return all(
        not node.has(z)
        or node.is_Symbol
        or isinstance(node, SMOOTH)
        or (node.is_Pow and node.exp.is_Integer and node.exp > 0)
        or (isinstance(node, (sp.log, sp.Pow)) and _never_vanishes(node.args[0]))
        for node in sp.preorder_traversal(function)
    )


def _enclosed(body: Basic, variable: Basic, order: int, scope: Scope) -> acb | None:
    try:
        return _by_cauchy(unfolded(body, scope, variable), variable, order, scope)
    except Unresolved:  # a function that is too slow at the precision that the formula needs
        scope.check_time()
        return None


def _by_cauchy(body: Basic, variable: Basic, order: int, scope: Scope) -> acb | None:
    """Cauchy's formula on a tiny circle, with its error bounded on a larger disc of holomorphy."""
    bits, points = ctx.prec, order + 1
    # Along the real axis a kink's or a cut's branch may be continued. In the plane it may not.
    branches = not is_complex_variable(variable) or not is_real(scope.values[variable])
    with ctx.workprec(2 * bits + 60 + 6 * order):
        scope = refreshed(scope)
        centre = acb(ball(scope.values[variable]))
        if centre.rel_one_accuracy_bits() < ctx.prec - 40:
            # A point known only roughly: the derivative at its middle, and Cauchy's bound on the change.
            centre, spread = centre.mid(), centre.rad()
        else:
            spread = arb(0)
        try:
            f = curve(body, variable, scope, centre + acb(arb(0, spread)) if branches else None)
        except OnBreak:
            return None
        if not f.holomorphic:
            return None
        size = abs(f(centre)).upper()
        disc = None
        for exponent in DISCS:
            radius = arb(2) ** -exponent
            bound = f.at(around(centre, radius), True).abs_upper()
            if bound.is_finite() and 4 * spread < radius:
                if disc is not None and not bound / radius**order < disc[1] / disc[0] ** order:
                    break
                disc = radius, bound, exponent
                if bound <= 2**20 * size:
                    break
            elif exponent == DISCS[1] and not f.at(around(centre, arb(2) ** -DISCS[-1]), True).is_finite():
                break  # on a cut
        if disc is None:
            return None
        real = is_real(centre) and is_real(f(around(centre, disc[0] / 16, real=True)))
    radius, largest, exponent = disc
    # The error must be small beside the derivative itself, and not only beside Cauchy's bound on it.
    bits += points * (2 * int((abs(centre) + 1).log().upper().ceil().fmpq()))
    shrink = (bits + 50 + order * (exponent + points.bit_length())) // points + 2
    with ctx.workprec(bits + 60 + (order + 1) * (shrink + exponent + points.bit_length())):
        scope = refreshed(scope)
        centre = centre if spread > 0 else acb(ball(scope.values[variable]))
        f = curve(body, variable, scope, centre if branches else None)
        step = radius / 2**shrink
        turns = [acb(fmpq(2 * k, points)).exp_pi_i() for k in range(points)]
        mean = sum(f(centre + step * turn) * turn for turn in turns) / points
        error = 2 * largest / radius**order / arb(2) ** (shrink * points)
        error += spread * points * largest * (2 / radius) ** points
        value = around(mean / step**order, error) * factorial(order)
    return acb(value.real) if real else value


def _as_limit(body: Basic, variable: Basic, scope: Scope) -> Number:
    """From the definition, for difference quotients that settle too slowly or never."""
    moved = sp.Subs(body, variable, variable + _STEP) if body.has(sp.Derivative) else None
    change = difference(moved or trees.replace(body, {variable: variable + _STEP}), body)
    try:
        return compile_tree(sp.Limit(sp.Mul(change, 1 / _STEP, evaluate=False), _STEP, 0, "+-"))(scope)
    except Undefined:
        raise Undefined("there is no derivative: the difference quotients have no limit") from None


def _by_differences(body: Basic, variable: Basic, order: int, scope: Scope) -> acb:
    if order > MAX_DIFFERENCED_ORDER:
        raise Unresolved("a derivative of high order, of a function that is not known to be holomorphic")
    along_real = _from_both_sides(body, variable, order, ONE, scope)
    if is_complex_variable(variable) or not is_real(scope.values[variable]):
        # A jump across a cut raises Undefined here. A smooth function may have Wirtinger's derivative.
        if not along_real.overlaps(_from_both_sides(body, variable, order, UNIT, scope)):
            raise Unresolved("a derivative that depends on the direction in the complex plane")
    elif order > 1 and not body.has(*BINDERS):
        _check_lower_order(body, variable, order, along_real, scope)
    return along_real


def _check_lower_order(body: Basic, variable: Basic, order: int, value: acb, scope: Scope) -> None:
    """The second differences of x**3 sin(1/x) vanish at 0, yet its slope has no derivative there."""
    slopes = []
    for exponent in (12, 13, 36, 37):
        step = ODD_STEP / 2**exponent
        for side in (-step, step):
            ends = [scope.bind({variable: scope.values[variable] + k * side}) for k in (1, 2)]
            near, far = (_enclosed(body, variable, order - 1, there) for there in ends)
            if near is None or far is None:
                return
            slopes.append(((far - near) / side - value).abs_lower())
    if not max(slopes[4:]) <= max(slopes[:4]) / 16:
        raise Unresolved("the derivative of the order before does not settle beside the point")


def _from_both_sides(body: Basic, variable: Basic, order: int, direction: Number, scope: Scope) -> acb:
    """Differences from the left and from the right, of each order up to this one. They part at a kink."""
    bits, reach = ctx.prec, order + EXTRA_POINTS
    function = compile_tree(body)
    rough = ball(function(scope)).rel_accuracy_bits() < min(bits - 20, 56) and scope.trust < Trust.ENCLOSED
    first = bits // (EXTRA_POINTS + 1) + 2
    deep = bits + 2 * longest_number(body, scope.values.values())
    gaps, slopes, best = [], [], None
    for exponent in (6, 9, 13) if rough else (first, 2 * first + 20, deep, deep + 64):
        step = direction * (ONE if exponent == first or rough else ODD_STEP) * fmpq(1, 2) ** exponent
        with ctx.workprec(bits + (order + (exponent > first)) * exponent + 10):
            values = _samples(function, variable, step, reach, refreshed(scope))
            central = _difference(values, 0, reach, order, step)
            if not central.is_finite():
                return NAN
            sides = [[_difference(values, s, reach, n, step) for s in (-1, 1)] for n in range(1, order + 1)]
            slopes.append(
                [abs(_stencil(values, s, reach, n, step)) for s in (-1, 1) for n in range(1, order + 1)]
            )
            gaps.append(max((abs(a.mid() - b.mid()) for a, b in sides if not a.overlaps(b)), default=0))
        spread = max(side.rad() for side in sides[-1]) / (abs(central) + abs(values[0]) + (not rough)).upper()
        if gaps[-1] == 0 and spread < 2.0 ** -(12 if rough else bits // 5):
            for side in sides[-1]:  # the error of one formula may come out small by chance
                central = central if rough and side.overlaps(central) else central.union(side)
            if not rough:  # an error like 1/log(step) is about this many times what the formulas differ by
                central = widened(central, exponent * central.rad())
            borne_out = best is not None and best.overlaps(central)
            if best is None or (borne_out and central.rad() < best.rad()):
                best = central
            elif not borne_out:
                best = widened(central, 16 * abs(central.mid() - best.mid()))
            # A value near zero may be nothing but the error of this step, so it needs a second one.
            sure = rough or borne_out or best.contains(0) or best.rel_accuracy_bits() > bits // 2
            if sure and best.rel_one_accuracy_bits() > (30 if rough else 0.85 * bits):
                break
        elif not rough:
            best = None
    if best is not None and not sure:
        raise Unsettled
    if best is not None:
        scope.lower_trust(Trust.TWO_METHODS)
        # The differences of a flat function, such as exp(-1/x**2), underflow any count of digits.
        return widened(best, arb(2) ** (-8 * bits)) if best.contains(0) and not best.is_zero() else best
    with ctx.workprec(deep):
        parted = gaps[-2] > 0 and gaps[-1] > (1 - arb(2) ** (8 - deep // 2)) * gaps[-2]
    unbounded = any(before > 0 and after > 16 * before for before, after in zip(*slopes[-2:], strict=True))
    if not rough and (parted or unbounded):
        raise Undefined("there is no derivative: the function has a kink, a jump or a cusp")
    raise Unsettled


def _samples(function: Compiled, variable: Basic, step: Number, reach: int, scope: Scope) -> dict[int, acb]:
    values = {}
    for k in range(-reach, reach + 1):
        scope.check_time()
        try:
            values[k] = ball(function(scope.bind({variable: scope.values[variable] + k * step} if k else {})))
        except Undefined:
            raise Unresolved("a derivative beside points where the function is undefined") from None
    return values


def _difference(values: dict[int, acb], side: int, reach: int, order: int, step: Number) -> acb:
    best, rougher = (_stencil(values, side, n, order, step) for n in (reach, reach - 1))
    # Where only so many derivatives exist, the two converge alike, and differ by a small part of their error.
    return widened(best, 32 * abs(best.mid() - rougher.mid()))


def _stencil(values: dict[int, acb], side: int, reach: int, order: int, step: Number) -> acb:
    """The derivative of the polynomial through `reach` points on one side, or on both if `side` is 0."""
    nodes = range(-reach if side <= 0 else 0, reach + 1 if side >= 0 else 1)
    product = prod(fmpq_poly([-node, 1]) for node in nodes)
    total = acb(0)
    for node in nodes:
        basis = product // fmpq_poly([-node, 1])
        total += values[node] * (basis[order] / basis(node))
    return total * factorial(order) / ball(step) ** order
