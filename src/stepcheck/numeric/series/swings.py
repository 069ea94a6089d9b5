"""Parts of an expression that swing or step without end, and a bound that covers all their phases.

Samples say nothing of what such a part does between them. In the blurred expression each is a ball that
holds all its values nearby, so that one evaluation bounds the spikes, poles and sparse terms around it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import acb, arb, ctx
from sympy import Basic, Symbol

from stepcheck import special, trees
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.functions.discrete import ARITHMETIC
from stepcheck.numeric.functions.elementary import DIVISORS, NOT_HOLOMORPHIC
from stepcheck.numeric.numbers import NAN, ball, is_real, sign_of
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series import binding
from stepcheck.numeric.series.sequence import Sequence, size
from stepcheck.trees import free_symbols

_SWING, _SHARE, _DISC, _WILD = (sp.Dummy(name) for name in ("swing", "share", "disc", "wild"))
_BALLS = {_SWING: acb(arb(0, 1)), _SHARE: acb(arb(0.5, 0.5)), _DISC: acb(arb(0, 1), arb(0, 1)), _WILD: NAN}


def _unevaluated(cover: Callable[..., Any], args: list[Basic]) -> Basic:
    """SymPy would cancel a ball against one within the arguments, though the two are unrelated."""
    names = [sp.Dummy() for _ in args]
    return trees.replace(cover(*names), dict(zip(names, args, strict=True)))


def _wild(*args: Basic) -> Basic:
    return _WILD


def _modulus(first: Any, second: Any) -> Callable[..., Basic]:
    """Two solutions that are a quarter turn apart bound each other smoothly."""
    return lambda *args: _SWING * sp.sqrt(first(*args) ** 2 + second(*args) ** 2)


def _divisor_sum(n: Basic, power: Basic = sp.S.One) -> Basic:
    return n**power * _SHARE * sp.Piecewise((1 + sp.log(n), power >= 1), (2 * sp.sqrt(n), True))


# What stands for each function once its last argument runs off along the real axis.
WAVES: dict[type, Callable[..., Any]] = {
    **dict.fromkeys((sp.sin, sp.cos), lambda x: _SWING),
    **dict.fromkeys((sp.besselj, sp.bessely), _modulus(sp.besselj, sp.bessely)),
    **dict.fromkeys((sp.jn, sp.yn), _modulus(sp.jn, sp.yn)),
    **dict.fromkeys((sp.fresnels, sp.fresnelc), lambda x: sp.sign(x) / 2 + _SWING / x),
    sp.Si: lambda x: sp.sign(x) * sp.pi / 2 + 2 * _SWING / x,
    sp.sinc: lambda x: _SWING / x,
    sp.Ci: lambda x: 2 * _SWING / x,
}
STAIRS: dict[type, Callable[..., Any]] = {
    sp.floor: lambda x: x - _SHARE,
    sp.ceiling: lambda x: x + _SHARE,
    sp.frac: lambda x: _SHARE,
    sp.Mod: lambda x, period: period * _SHARE,
    **dict.fromkeys(DIVISORS, _wild),
}
# The same, for those that swing or have poles along the negative axis only.
LEFTWARD: dict[type, Callable[..., Any]] = {
    **dict.fromkeys((sp.airyai, sp.airybi), _modulus(sp.airyai, sp.airybi)),
    **dict.fromkeys((sp.airyaiprime, sp.airybiprime), _modulus(sp.airyaiprime, sp.airybiprime)),
    **dict.fromkeys((sp.gamma, sp.factorial, sp.loggamma, sp.polygamma, sp.digamma, sp.trigamma), _wild),
}
ARITHMETIC_BOUNDS: dict[type, Callable[..., Any]] = {
    **dict.fromkeys((sp.totient, sp.reduced_totient, sp.primepi), lambda *n: n[0] * _SHARE),
    **dict.fromkeys((sp.primenu, sp.primeomega), lambda *n: 2 * sp.log(n[0]) * _SHARE),
    **dict.fromkeys(
        (sp.mobius, sp.legendre_symbol, sp.jacobi_symbol, sp.kronecker_symbol), lambda *args: _SWING
    ),
    sp.divisor_sigma: _divisor_sum,
}
ELLIPTIC = (special.jacobi_sn, special.jacobi_cn, special.jacobi_dn, special.jacobi_theta)
CONTINUOUS = (*WAVES, sp.airyai, sp.airybi, sp.airyaiprime, sp.airybiprime, sp.exp, sp.Pow, *ELLIPTIC)
# Far out, these are close to a power or a logarithm in every direction.
TAME = (*NOT_HOLOMORPHIC, sp.log, sp.asin, sp.acos, sp.atan, sp.asinh, sp.acosh)
_TURNING = (sp.hankel1, sp.hankel2, sp.meijerg)
_CANDIDATES = (*WAVES, *STAIRS, *LEFTWARD, *ARITHMETIC, *ELLIPTIC, sp.Contains)


@dataclass(frozen=True)
class Swings:
    parts: tuple[Basic, ...]  # the nodes that swing or step
    bound: Sequence  # the blurred expression
    spiky: bool  # its extremes may be narrow: a part jumps, or enters by more than sums and products


def swings(
    expr: Basic, variable: Symbol, scope: Scope, place: binding.Place | None = None, whole: bool = False
) -> Swings | None:
    """None if nothing swings as the sequence's argument grows. If `whole`, that is an integer."""
    if not _may_swing(expr, variable):
        return None
    scope = scope.bind(_BALLS)
    blurring = _Blurring(variable, scope, place, whole, binding.scales(expr, variable, scope))
    blurred = blurring.blurred(expr)
    if not blurring.parts:
        return None
    parts = tuple(blurring.parts)
    bound = binding.sequence(blurred, variable, scope, place)
    return Swings(parts, bound, not _is_polynomial_in(expr, parts))


def unbounded_swings(
    expr: Basic, variable: Symbol, scope: Scope, place: binding.Place | None
) -> tuple[tuple[Basic, ...], bool]:
    """The parts that may swing with no bound that we know, and whether their extremes may be narrow."""
    unreal = [
        sp.I,
        *(s for s in free_symbols(expr) & scope.values.keys() if not is_real(ball(scope.values[s]))),
    ]
    if not (
        calls := [call for call in expr.atoms(sp.Function, sp.Pow) if _is_special(call, variable, unreal)]
    ):
        return (), False
    runs_off = _Blurring(variable, scope, place, False, binding.scales(expr, variable, scope)).runs_off

    def may_swing(call: Any) -> bool:
        argument = call.exp * sp.log(call.base) if call.is_Pow else call.args[-1]
        if argument.has(*BINDERS) or not free_symbols(argument) <= {variable, *scope.values}:
            return False
        if argument.has(*unreal) and runs_off(sp.im(argument, evaluate=False)):
            return True
        if isinstance(call, sp.hyper):  # with fewer upper parameters it is like a Bessel function
            return (len(call.ap) < len(call.bq) or call.has(*unreal)) and runs_off(argument, leftward=True)
        return isinstance(call, _TURNING) and runs_off(argument)

    parts = tuple(filter(may_swing, sorted(calls, key=sp.default_sort_key)))
    return parts, bool(parts) and not _is_polynomial_in(expr, parts, (sp.Function, sp.Pow))


def _is_special(call: Any, variable: Symbol, unreal: list[Basic]) -> bool:
    if call.is_Pow:
        return bool(call.base.has(variable) and call.exp.has(*unreal))
    if isinstance(call, (*TAME, sp.exp, sp.Piecewise)) or not call.args or not call.args[-1].has(variable):
        return False
    return bool(call.args[-1].has(*unreal)) or isinstance(call, (sp.hyper, *_TURNING))


def has_poles(
    expr: Basic, swinging: Swings, variable: Symbol, scope: Scope, place: binding.Place | None
) -> bool:
    """Whether `expr` blows up where a divisor swings through zero, both far out and much further."""
    divisors = [
        node.base for node in expr.atoms(sp.Pow) if node.exp.is_negative and node.has(*swinging.parts)
    ]
    divisors = [factor.as_base_exp()[0] for divisor in divisors for factor in sp.Mul.make_args(divisor)]
    divisors += [DIVISORS[type(part)](*part.args) for part in swinging.parts if type(part) in DIVISORS]
    values = binding.sequence(expr, variable, scope, place)
    horizon = binding.scales(expr, variable, scope).horizon
    return any(
        all(_blows_up(values, binding.sequence(divisor, variable, scope, place), n * horizon) for n in (1, 3))
        for divisor in sorted(divisors, key=str)
        if divisor.has(variable) and not divisor.has(*BINDERS)
    )


def _blows_up(values: Sequence, divisor: Sequence, bits: int) -> bool:
    def sign(x: arb) -> int:
        return sign_of(divisor.probe(x, 4, most=16 * bits))

    with ctx.workprec(8 * bits):
        low = arb(3 << bits) + 0.4140625
        beside = (
            low + 0.703125 * step * 2**stride for stride in (0, bits // 2, bits - 4) for step in range(1, 9)
        )
        high = next((x for x in beside if sign(x) * sign(low) < 0), None)
        if high is None:
            return False
        start, heights = sign(low), []
        for halving in range(1, 4 * bits + 1):
            middle = ((low + high) / 2).mid()
            low, high = (middle, high) if sign(middle) == start else (low, middle)
            if halving % bits == 0:
                heights.append(values.probe(low, 8, most=16 * bits))
    return all(abs(after) > 2 ** (bits // 8) * abs(before) for before, after in pairwise(heights[1:]))


@lru_cache(maxsize=4096)
def _may_swing(expr: Basic, variable: Symbol) -> bool:
    if not expr.has(variable) or isinstance(expr, (*BINDERS, sp.Derivative, sp.Subs)):
        return False
    own = isinstance(expr, _CANDIDATES) or _phase(expr, variable) is not None
    return own or any(_may_swing(arg, variable) for arg in expr.args)


def _phase(node: Any, variable: Symbol) -> Basic | None:
    """The logarithm of a power that may turn in the complex plane."""
    if isinstance(node, sp.exp) and node.has(sp.I):
        return node.args[0]
    if node.is_Pow and node.exp.has(variable) and node.base.is_number and not node.base.is_positive:
        return sp.Mul(node.exp, sp.log(node.base), evaluate=False) if node.base != 0 else None
    return None


def _is_polynomial_in(node: Basic, parts: tuple[Basic, ...], smooth: tuple[Any, ...] = CONTINUOUS) -> bool:
    if node in parts:
        return not any(arg.has(*parts) for arg in node.args) and isinstance(node, smooth)
    if not node.has(*parts):
        return True
    power = node.is_Pow and node.exp.is_Integer and 0 < node.exp <= 12
    linear = node.is_Add or node.is_Mul or isinstance(node, (sp.Abs, sp.re, sp.im))
    return bool(power or linear) and all(_is_polynomial_in(arg, parts, smooth) for arg in node.args)


class _Blurring:
    def __init__(
        self, variable: Symbol, scope: Scope, place: binding.Place | None, whole: bool, scales: binding.Scales
    ) -> None:
        self.variable, self.scope, self.place, self.whole, self.scales = variable, scope, place, whole, scales
        self.parts: dict[Basic, None] = {}

    def blurred(self, tree: Basic) -> Basic:
        return trees.rewrite(tree, self._rule)

    def _rule(self, node: Basic) -> Basic | None:
        if not _may_swing(node, self.variable):
            return node
        args = [self.blurred(arg) for arg in node.args]
        even = node.is_Pow and node.exp.is_Integer and node.exp > 0 and node.exp.is_even
        if args[0] == _SWING and (even or isinstance(node, sp.Abs)):
            return _SHARE
        if (cover := self._cover(node, args)) is not None:
            self.parts[node] = None
            return cover
        return node if args == list(node.args) else trees.build(node.func, args)

    def _cover(self, node: Basic, args: list[Basic]) -> Basic | None:
        kind = type(node)
        if kind in ARITHMETIC:
            return _unevaluated(ARITHMETIC_BOUNDS.get(kind, _wild), args)
        if isinstance(node, sp.Contains):
            return sp.Eq(_SWING, 0, evaluate=False) if node.args[1] == sp.S.Integers else None
        if isinstance(node, ELLIPTIC):
            return _WILD if self.runs_off(args[-2]) else None
        if (phase := _phase(node, self.variable)) is not None:
            phase = self.blurred(phase)
            if not self.runs_off(sp.im(phase, evaluate=False)):
                return None
            real = self.whole and node.is_Pow and node.base.is_negative
            return (_SWING if real else _DISC) * sp.exp(sp.re(phase, evaluate=False), evaluate=False)
        if kind in LEFTWARD:
            return _unevaluated(LEFTWARD[kind], args) if self.runs_off(args[-1], leftward=True) else None
        argument = args[0] / args[1] if kind is sp.Mod else args[-1]
        table = WAVES if kind in WAVES else STAIRS
        return _unevaluated(table[kind], args) if kind in table and self.runs_off(argument) else None

    def runs_off(self, argument: Basic, leftward: bool = False) -> bool:
        """Whether this is real, and still moves beyond every scale. One too large to compute does."""
        if not argument.has(self.variable):
            return bool(argument.has(_WILD))
        values = binding.sequence(argument, self.variable, self.scope, self.place)
        horizon = self.scales.horizon
        early, late = (values.probe(3 << n * horizon, 16, -horizon, 64 * horizon) for n in (2, 16))
        if not (early.is_finite() and late.is_finite()):
            return not leftward
        if not (is_real(late) or late.imag.contains(0)) or (leftward and not late.real < early.real):
            return False
        with ctx.workprec(64):
            change = (late - early).abs_lower()
        return size(change) > -6 - self.scales.scale or size(late.rad()) > 2
