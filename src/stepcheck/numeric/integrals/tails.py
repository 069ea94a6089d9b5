"""What a quadrature in several variables cannot see: growth and poles beyond the windows of its weights."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import sympy as sp
from flint import acb, arb, ctx
from sympy import Basic

from stepcheck import trees
from stepcheck.numeric.compiler import ball_of, compile_tree, refreshed
from stepcheck.numeric.forms import inner_integrals
from stepcheck.numeric.functions.elementary import DIVISORS
from stepcheck.numeric.numbers import NAN, ball, is_real
from stepcheck.numeric.polynomials import degree, quadratic
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series.binding import scales
from stepcheck.numeric.value import Oscillates, Undefined, Unresolved
from stepcheck.trees import free_symbols

GROWING = (sp.exp, sp.sinh, sp.cosh)
FAST = (sp.gamma, sp.factorial, sp.erfi, sp.besseli, sp.hyper, sp.airybi, sp.Ei, sp.Shi, sp.Chi)
BOUNDED = (sp.sin, sp.cos, sp.tanh, sp.erf, sp.sign)
NEVER_ZERO = (sp.exp, sp.cosh, sp.erfc)
REAL = (sp.Symbol, sp.Add, sp.Mul, sp.Abs, sp.sin, sp.cos, *GROWING)
SWEEPS = 8
SLOPES = (1.0, -0.8125, 1.1875, -1.375)  # so that no line through two samples is special
Limits = tuple[tuple[Basic, Basic, Basic], ...]  # the outermost first
Place = tuple[arb, ...]  # a real number for each variable, which is mapped into its range


def require_tame_tails(integral: sp.Integral, scope: Scope) -> None:
    """Raises if the integrand grows again, or has a pole, far out: Undefined if nothing can cancel that."""
    for body, limits, given, grows, divisors, plain in _suspects(integral, ()):
        scale = min(200, scales(sp.Integral(body, *limits[::-1]), limits[0][0], scope).scale)
        reach = 12 + 3 * scale
        with ctx.workprec(
            reach * (4 * len(limits) if grows else 3) + 96
        ):  # Arb gives up on exp(2**precision)
            fine, far = refreshed(scope), arb(2) ** reach
            f, count = _sampler(body, limits, fine), len(limits)
            if grows and _grows(f, count, given, far):
                fault = "grows again far out"
            elif any(_has_pole(f, _sampler(divisor, limits, fine), count, far) for divisor in divisors):
                fault = "has a pole within its range"
            else:
                continue
            if plain and all(map(is_real, scope.values.values())):
                raise Undefined(f"the integral diverges: its integrand keeps its sign, and {fault}")
        raise Unresolved(f"the integrand {fault}, so the integral may diverge")
    if any(_has_ridge(body, limits) for body, limits, *_ in _suspects(integral, ())):
        raise Unresolved("the integrand has a ridge without end, so the integral may diverge")


@lru_cache(maxsize=1024)
def _has_ridge(body: Basic, limits: Limits) -> bool:
    """Whether a weight is 1 all along a curve, as exp(-(x² - y²)²) is, and no Gaussian cuts that off."""
    endless = {x for x, *ends in limits if sp.Tuple(*ends).has(sp.oo, -sp.oo)}
    terms = [term for weight in body.atoms(sp.exp) for term in sp.Add.make_args(weight.args[0])]
    moving = [term for term in terms if free_symbols(term) & endless]
    bases = [power.base for term in moving for power in term.atoms(sp.Pow) if power.base.is_Add]
    curved = (base for base in bases if len(free_symbols(base) & endless) > 1 and degree(base, *endless) > 1)
    return len(moving) == 1 and any(len({t.could_extract_minus_sign() for t in b.args}) > 1 for b in curved)


def require_inner_values(body: Basic, variable: Basic, low: Basic, high: Basic, scope: Scope) -> None:
    """Raises Undefined if an inner integral diverges at several unrelated points of the outer range."""
    if body.has(sp.I) or any(
        node.function.has(sp.Integral) or node.limits[1:] for node in inner_integrals(body)
    ):
        return  # Fourier's integrals may be meant as distributions, and deeper ones cost too much
    position, inner = _sampler(variable, ((variable, low, high),), scope), compile_tree(body)
    for s in SLOPES[1:]:
        try:
            with ctx.workprec(64):
                inner(scope.bind({variable: position((arb(s),))}))
        except (Oscillates, Unresolved):
            return
        except Undefined as fault:
            reason = str(fault)
        else:
            return
    raise Undefined(reason)


class _Suspect(NamedTuple):
    """An integrand that its form does not clear."""

    body: Basic
    limits: Limits
    given: int  # so many of the variables belong to outer integrals, whose weights are not in the body
    grows: bool  # perhaps
    divisors: list[Basic]  # that may change sign
    plain: bool  # it is the whole integrand, and keeps its sign on a box


@lru_cache(maxsize=1024)
def _suspects(integral: sp.Integral, outer: Limits) -> tuple[_Suspect, ...]:
    body, limits = integral.function, (*outer, *integral.limits[::-1])
    while len(inner := [f for f in sp.Mul.make_args(body) if f.has(sp.Integral)]) == 1:
        if not isinstance(inner[0], sp.Integral):
            break
        body, limits = trees.replace(body, {inner[0]: inner[0].function}), (*limits, *inner[0].limits[::-1])
    found = [suspect for node in inner_integrals(body) for suspect in _suspects(node, limits)]
    whole = not outer and not body.has(sp.Integral, sp.I)
    body = trees.replace(body, dict.fromkeys(inner_integrals(body), sp.S.One))
    ends = sp.Tuple(*(end for _, *pair in limits for end in pair))
    if (ends.has(sp.oo, -sp.oo) or body.has(sp.exp)) and not ends.has(sp.Integral):
        variables = {variable for variable, _, _ in limits}
        nodes = [node for node in sp.preorder_traversal(body) if free_symbols(node) & variables]
        powers = [node for node in nodes if node.is_Pow and not node.exp.is_nonnegative]
        divisors = [
            g for node in powers for g in _vanishing(node.base, variables) if free_symbols(g) & variables
        ]
        divisors += [DIVISORS[type(node)](*node.args) for node in nodes if type(node) in DIVISORS]
        divisors += [1 / node for node in nodes if isinstance(node, (sp.gamma, sp.factorial))]
        exponents = [node.args[0] for node in nodes if isinstance(node, sp.exp)]
        endless = [x for x, *pair in limits[len(outer) :] if sp.Tuple(*pair).has(sp.oo, -sp.oo)]
        weighted = all(any((q := quadratic(e, x)) and q[2] != 0 for e in exponents) for x in endless)
        grows = bool(endless) and any(_outgrows(node, variables, 2 if weighted else 1) for node in nodes)
        if grows or divisors:
            factors = [factor for factor in sp.Mul.make_args(body) if free_symbols(factor) & variables]
            real = all(isinstance(node, REAL) or (node.is_Pow and node.exp.is_Integer) for node in nodes)
            plain = whole and real and all(map(_is_positive, factors)) and not free_symbols(ends) & variables
            found.append(_Suspect(body, limits, len(outer), grows, list(dict.fromkeys(divisors)), plain))
    return tuple(found)


def _outgrows(node: Basic, variables: set[Basic], highest: int) -> bool:
    """Exponents up to the degree of the weights are accounted for by the quadrature itself."""
    if isinstance(node, GROWING):
        return degree(node.args[0], *variables, bounded=BOUNDED) > highest
    return isinstance(node, FAST) or bool(node.is_Pow and free_symbols(node.exp) & variables)


def _vanishing(node: Basic, variables: set[Basic]) -> list[Basic]:
    """The factors of `node` that may be zero somewhere."""
    if node.is_Mul:
        return [factor for arg in node.args for factor in _vanishing(arg, variables)]
    if node.is_Pow or isinstance(node, sp.Abs):
        return _vanishing(node.args[0], variables)
    floor = any(not free_symbols(t) & variables or t.has(*NEVER_ZERO) for t in sp.Add.make_args(node))
    return [] if floor and _is_positive(node) else [node]


def _is_positive(node: Basic) -> bool:
    if node.is_Add or node.is_Mul:
        return all(map(_is_positive, node.args))
    square = node.is_Pow and node.exp.is_even
    return bool(square or node.is_positive or isinstance(node, (*NEVER_ZERO, sp.Abs)))


def _sampler(tree: Basic, limits: Limits, scope: Scope) -> Callable[[Place], acb]:
    compiled = compile_tree(tree)

    def at(place: Place) -> acb:
        inner = scope.bind({})
        try:
            for (variable, *ends), s in zip(limits, place, strict=True):
                low, high = (None if end.is_infinite else ball_of(end, inner) for end in ends)
                distance = s + (s * s + 1).sqrt()
                if low is not None and high is not None:
                    x = low + (high - low) * distance / (1 + distance)
                elif low is None and high is None:
                    x = acb(s)
                else:
                    outward = 1 if sp.oo in ends else -1
                    x = (high if low is None else low) + outward * distance
                inner.values[variable] = x.mid()
            return ball(compiled(inner))
        except (Undefined, Unresolved):
            return NAN

    return at


def _rays(count: int) -> list[tuple[float, ...]]:
    """Along each axis and each diagonal, in up to three variables at a time."""
    return [
        tuple(sign * SLOPES[k % len(SLOPES)] for k, sign in enumerate(signs))
        for signs in product((0, 1, -1), repeat=count)
        if 0 < sum(map(abs, signs)) <= (3 if count < 4 else 2)
    ]


def _along(ray: tuple[float, ...], distance: arb) -> Place:
    return tuple(slope * distance + 0.4375 + k / 16 for k, slope in enumerate(ray))


def _grows(f: Callable[[Place], acb], count: int, given: int, far: arb) -> bool:
    """Faster than any power, with all variables far out together or with each inner one further still."""

    def place(ray: tuple[float, ...], stretch: arb, times: int) -> Place:
        distances = [far * stretch**k * (times if k >= given else 1) for k in range(count)]
        return tuple(_along(ray, distance)[k] for k, distance in enumerate(distances))

    for ray, stretch in product(_rays(count), [far] if given else [arb(1), far]):
        size = f(place(ray, stretch, 4)).abs_lower()
        if size > 1 and size > 2**64 * f(place(ray, stretch, 1)).abs_upper():
            return True
    return False


def _has_pole(f: Callable[[Place], acb], divisor: Callable[[Place], acb], count: int, far: arb) -> bool:
    origin = _along((0.0,) * count, far)
    for ray in _rays(count):
        places = [
            origin,
            *(_along(ray, distance) for distance in (arb(16), far.root(3), far.root(3) + 1.1, far)),
        ]
        for a, b in combinations(places, 2):
            before, after = divisor(a), divisor(b)
            if is_real(before) and is_real(after) and (before * after).real < 0:
                if _blows_up(f, divisor, a, b, far):
                    return True
                break
    lowest = _lowest(divisor, origin)
    wide, narrow = (abs(f(tuple(s + arb(2) ** -bits for s in lowest[:1]) + lowest[1:])) for bits in (10, 20))
    return bool(narrow > 2 ** (9.9 * count) * wide)


def _lowest(divisor: Callable[[Place], acb], start: Place) -> Place:
    """Where a divisor that keeps its sign may touch zero, by parabolas along each axis in turn."""
    place = list(start)
    for sweep, axis in product(range(SWEEPS), range(len(place))):
        step = (1 + abs(place[axis])) * 4.0 ** -(sweep + 1)
        low, middle, high = (
            abs(divisor((*place[:axis], place[axis] + k * step, *place[axis + 1 :]))) for k in (-1, 0, 1)
        )
        if (bend := low - 2 * middle + high) > 0:
            place[axis] = (place[axis] + step * (low - high) / (2 * bend)).mid()
    return tuple(place)


def _blows_up(
    f: Callable[[Place], acb], divisor: Callable[[Place], acb], a: Place, b: Place, far: arb
) -> bool:
    """Whether `f` grows as 1/distance, or faster, toward the divisor's zero between `a` and `b`."""

    def between(t: arb) -> Place:
        return tuple(x + (y - x) * t for x, y in zip(a, b, strict=True))

    low, high, sign = arb(0), arb(1), divisor(a).real
    step = 2.0**-24 / far**2
    while high - low > step * 2.0**-20:
        middle = ((low + high) / 2).mid()
        low, high = (middle, high) if divisor(between(middle)).real * sign > 0 else (low, middle)
    wide, narrow = (abs(f(between(high + step / shrink))) for shrink in (1, 2**10))
    return bool(narrow > 2**9.9 * wide)
