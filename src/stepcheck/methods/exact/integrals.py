"""Definite integrals. The interval is cut where the integrand changes its formula."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

from stepcheck.methods.exact.algebra import at, derivative, factors, near
from stepcheck.methods.exact.angles import atan
from stepcheck.methods.exact.antiderivatives import by_antiderivative, smooth_value
from stepcheck.methods.exact.eulerian import from_zero
from stepcheck.methods.exact.exponentials import exp
from stepcheck.methods.exact.field import SYMBOL, Field
from stepcheck.methods.exact.fractions import by_residues
from stepcheck.methods.exact.gaussians import by_parts
from stepcheck.methods.exact.limits import Infinite, limit_at
from stepcheck.methods.exact.pieces import breakpoints, monomials, pieces, separated, under_one_sign, varying
from stepcheck.methods.exact.powers import log
from stepcheck.methods.exact.terms import Body, Head, Kernel, Stuck, Term, require

Method = Callable[[Term, Kernel, Term | None, Term | None], Term]
MAX_CUTS = 9


def integral(field: Field, body: Body, low: Term | None, high: Term | None, cuts: int = MAX_CUTS) -> Term:
    """An end that is None is -∞ for `low` and +∞ for `high`."""
    if low and high and not (high - low).is_zero and not field.sign(high - low, strict=True):
        count = len(field.doubts)
        with suppress(Stuck):
            # What is smooth everywhere has an antiderivative, wherever the ends lie.
            t = field.variable(None, None)
            t.real = low.is_real and high.is_real
            derivative(whole := body(t.term), t)
            if not whole.is_zero:
                methods = (_elementary, by_antiderivative, _as_kernels) if t.real else (_elementary,)
                return _first_value(methods, whole, t, low, high)
        del field.doubts[count:]
    if low and high and not (low.is_real and high.is_real):
        length = high - low  # along the straight line
        return length * integral(field, lambda u: body(low + length * u), field.zero, field.one, cuts)
    require(all(end.is_real for end in (low, high) if end))
    if low and high and (sign := field.require_sign(high - low)) <= 0:
        if sign == 0:
            body(low)  # not an integral of something that is nowhere defined
        return -integral(field, body, high, low, cuts) if sign else field.zero
    t, count, f = field.variable(low, high), len(field.doubts), None
    with suppress(Stuck):
        f = body(t.term)
    doubts = field.doubts[count:]
    for point in breakpoints(doubts, t) if cuts and (f is None or varying(f, t)) else ():
        margins = [margin for margin in (low and point - low, high and high - point) if margin]
        if all(map(field.positive, margins)):
            return integral(field, body, low, point, cuts - 1) + integral(field, body, point, high, cuts - 1)
        if not any(field.nonnegative(-margin) for margin in margins):
            field.doubt(next(margin for margin in margins if not field.positive(margin)))
    if f is None:
        raise Stuck
    if f.is_zero:
        return f
    return _first_value(METHODS, f, t, low, high)


def _first_value(methods: Sequence[Method], f: Term, t: Kernel, low: Term | None, high: Term | None) -> Term:
    """A hypergeometric value is taken only if no method gives a simpler one."""
    fallback = None
    for method in methods:
        if fallback and method is _as_kernels:
            break
        try:
            value = method(f, t, low, high)
        except Infinite:
            break
        except Stuck:
            continue
        if value.variables < t.bit:
            if all(kernel.head.name != "hypergeometric" for kernel in value.kernels):
                return value
            fallback = fallback or value
    if fallback is None:
        raise Stuck
    return fallback


def _elementary(f: Term, t: Kernel, low: Term | None, high: Term | None) -> Term:
    value = f.field.sum(by_parts(piece, t, low, high) for piece in pieces(f, t))
    f.field.note("integration by parts")
    return value


def _changed(f: Term, t: Kernel, change: Body, low: Term | None, high: Term | None) -> tuple[Term, Kernel]:
    """The integrand after t = change(u), where `change` is smooth and monotone."""
    u = f.field.variable(low, high)
    value = change(u.term)
    return at(f, t, value) * derivative(value, u), u


def _by_tables(f: Term, t: Kernel, low: Term | None, high: Term | None) -> Term:
    field = f.field
    if low and low.is_zero:
        return from_zero(f, t, high)
    total, length = field.zero, high - low if low and high else None
    rays = [(low, 1)] if low else [(high, -1)] if high else [(field.zero, 1), (field.zero, -1)]
    for start, direction in rays:
        u = field.variable(field.zero, length)
        total += from_zero(at(f, t, start + u.term * direction), u, length)
    return total


def _by_substitution(f: Term, t: Kernel, low: Term | None, high: Term | None) -> Term:
    for g, u, start, end in _substitutions(f, t, low, high):
        with suppress(Stuck):
            return _first_value(METHODS[:4], g, u, start, end)
    raise Stuck


def _substitutions(
    f: Term, t: Kernel, low: Term | None, high: Term | None
) -> Iterator[tuple[Term, Kernel, Term | None, Term | None]]:
    field, zero, pi = f.field, f.field.zero, f.field.pi
    kernels = [kernel for kernel in f.all_kernels if kernel is not t and kernel.variables & t.bit]
    if low and high and low.is_zero and any(k.head.name == "log" and k.args[0].same(t.term) for k in kernels):
        yield *_changed(f, t, lambda u: high * exp(u), None, zero), None, zero
    roots = [k.args[1] for k in kernels if k.head.name == "root"]
    distances = (t.term - low, high - t.term) if low and high else ()
    if low and high and any(x.over(distance).rational for x in roots for distance in distances):
        # It clears the square roots of the distances from both ends.
        yield *_changed(f, t, lambda u: (low + high * u**2) / (1 + u**2), zero, None), zero, None
    if low and not high and roots and field.positive(low):
        g, u = _changed(f, t, lambda u: low / u, zero, field.one)
        yield -g, u, zero, field.one
    inner = [kernel for kernel in kernels if len(kernel.args[-1].polynomial(t) or ()) == 2]
    if t in f.kernels or not inner:
        return
    rate = derivative(inner[0].args[-1], t)
    field.require_positive(rate)
    if inner[0].head.name == "exp":
        start, end = exp(rate * low) if low else zero, high and exp(rate * high)
        yield *_changed(f, t, lambda u: log(u) / rate, start, end), start, end
    elif low and high and inner[0].head.name in ("cos", "sin"):
        length = high - low
        if (turns := (length * rate / pi * 2).whole) in (1, 2):
            yield *_changed(f, t, lambda u: low + length * 2 / pi * atan(u), zero, None), zero, None
        if turns == 4:
            yield *_changed(f, t, lambda u: low + length / 2 + length / pi * atan(u), None, None), None, None


def _as_kernels(f: Term, t: Kernel, low: Term | None, high: Term | None) -> Term:
    """Linearity. Each summand is smooth up to each finite end, and decays at the others."""
    field, total = f.field, f.field.zero
    require((low and high) or any(kernel.head.name == "exp" for kernel in varying(f, t)))
    for summand in monomials(f, t):
        for weight, body in separated(summand, t):
            derivative(body, t)
            for end, side in ((low, 1), (high, -1)):
                if end:
                    smooth_value(body, t, end)
                else:
                    limit_at(body * t.term**2, t, None, side)
            total += weight * _kernel(body, t, low, high)
    field.note("linearity of the integral")
    return total


def _kernel(body: Term, t: Kernel, low: Term | None, high: Term | None) -> Term:
    field, head = body.field, _head(low is not None, high is not None)
    with suppress(Stuck):
        return _elementary(body, t, low, high)
    ends = [end or field.zero for end in (low, high)]
    for old in field.family(head):
        for place, slope in _matchings(old, t, ends, bool(low and high)):
            with suppress(Stuck):
                if old.bound and not (ratio := body.over(at(old.args[2], old.bound, place))).depends_on(t):
                    return field.checked(ratio) * old.term / slope
    kernel = field.new(head, *ends, body, real=body.is_real, bound=t, label=(low, high))
    kernel.variables &= ~t.bit
    return kernel.term


def _matchings(old: Kernel, t: Kernel, ends: list[Term], finite: bool) -> Iterator[tuple[Term, Term]]:
    """Lines in `t` that carry its range onto that of an older integral, and the factors that they bring."""
    field, (low, high) = t.term.field, ends
    for sign in (1, -1) if finite else (1,):
        start, end = old.args[:2][::sign]
        if start.same(low) and end.same(high):
            yield t.term, field.number(sign)
        elif finite and field.nonzero(high - low) and field.nonzero(end - start):
            slope = (end - start) / (high - low)
            yield start + slope * (t.term - low), slope * sign


def by_one_integrand(gap: Term) -> bool:
    """Integrals over one range may have a closed form together, as in integration by parts."""
    field, candidates = gap.field, [gap := gap.top]
    for equation in field.equations:  # q = ∫ ... is written in
        for symbol in (k for k in equation.top.kernels if k.head is SYMBOL and k in gap.kernels):
            line = equation.top.powers(symbol)
            if line.keys() == {0, 1} and field.nonzero(line[1]) and any(k.bound for k in line[0].kernels):
                gap = field.sum(c * (-line[0] / line[1]) ** p for p, c in gap.powers(symbol).items())
                candidates[1:] = [gap]
    for candidate in reversed(candidates):
        with suppress(Stuck):
            if _joined_is_zero(candidate):
                return True
    return False


def _joined_is_zero(gap: Term) -> bool:
    integrals = [kernel for kernel in gap.top.kernels if kernel.head.name == "integral"]
    require(integrals)
    (rest, t, f), (low, high) = under_one_sign(gap.top, integrals), integrals[0].label
    bells = [k for k in varying(f, t) if k.head.name == "exp" and len(k.args[0].polynomial(t) or ()) == 3]
    if len(bells) == 1 and not rest.is_zero:  # the rest may be the integral of a Gaussian weight
        weight = gap.field.product(x**p for x, p in factors(f)[1] if x.kernel is bells[0])
        f, rest = f + weight * rest / _elementary(weight, t, low, high), gap.field.zero
    if not f.is_zero:
        rest += _first_value((_elementary, by_antiderivative), f, t, low, high)
    return rest.is_zero


def _leibniz(kernel: Kernel, variable: Kernel) -> Term:
    (low, high, body), t = kernel.args, kernel.bound
    assert t is not None
    total = at(body, t, high) * derivative(high, variable) - at(body, t, low) * derivative(low, variable)
    if not body.depends_on(variable):
        return total
    for end in (low, high):
        derivative(at(body, t, near(end).term), variable)  # it is smooth in both up to the ends
    slope = derivative(body, variable)
    return total + integral(body.field, lambda value: at(slope, t, value), low, high)


@cache
def _head(has_low: bool, has_high: bool) -> Head:
    """An infinite end has 0 in its place among the arguments."""

    def make(body: Body, low: Term, high: Term) -> Term:
        return integral(low.field, body, low if has_low else None, high if has_high else None)

    return Head("integral", make, total=_leibniz if has_low and has_high else None)


METHODS = (_elementary, _by_tables, by_residues, by_antiderivative, _by_substitution, _as_kernels)
