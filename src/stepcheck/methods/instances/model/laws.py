"""Named laws: their densities, their moments, and an average as an integral or a sum."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import sympy
from sympy import Add, Eq, Expr, Heaviside, Integral, KroneckerDelta, Mul, S, Sum, Symbol, exp, log, oo, pi
from sympy.core.relational import Relational
from sympy.functions.combinatorial.numbers import stirling

from stepcheck import trees
from stepcheck.methods.points.forms import evaluated
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import related

MAX_MOMENT = 24
NOTHING = sympy.UnevaluatedExpr(S.Zero)  # a zero that does not swallow its cofactor


@dataclass(frozen=True)
class Marginal:
    """The law of one scalar."""

    density: Callable[[Expr], Expr]
    low: Expr
    high: Expr
    moment: Callable[[int], Expr] | None = None
    discrete: bool = False
    positive: tuple[Expr, ...] = ()  # parameters that must be
    chance: Expr | None = None  # one that is a probability
    spread: Expr | None = None  # of a centred normal law, whose integrals are taken in standard units

    def log_density(self, x: Expr, own: "Marginal | None") -> Expr:
        """Factor by factor, since each is positive on the support. `own` is the law that `x` runs over."""
        low, high = (own.low, own.high) if own else (x, x)
        gaps = [low - self.low] * (self.low != -oo) + [self.high - high] * (self.high != oo)
        steps = (Heaviside(gap, 1) for gap in gaps if not self.discrete)
        outside = (log(step, evaluate=False) for step in steps if step != 1)
        return Add(*map(_logarithm, Mul.make_args(self.density(x))), *outside)

    def support(self, x: Expr) -> Iterator[Relational]:
        signs = (">=", "<=") if self.discrete else (">", "<")
        ends = zip((self.low, self.high), signs, strict=True)
        return (related(x, sign, end) for end, sign in ends if not end.is_infinite)

    def mass(self, x: Expr) -> Expr:
        """The density, with 0 outside the support."""
        inside = [*self.support(x), *([Eq(sympy.floor(x), x)] if self.discrete else [])]
        share = Mul(*map(indicator, inside))
        return share if share == 0 else share * self.density(x)


def _logarithm(factor: Expr) -> Expr:
    if isinstance(factor, exp):
        return factor.args[0]
    return factor.exp * log(factor.base) if factor.is_Pow else log(factor)


def _from_factorial_moments(falling: Callable[[int], Expr]) -> Callable[[int], Expr]:
    return lambda k: Add(*(stirling(k, j) * falling(j) for j in range(k + 1)))


def _rising(x: Expr, k: int) -> Expr:
    return Mul(*(x + j for j in range(k)))


def normal(variance: Expr) -> Marginal:
    """The normal law with mean 0."""
    return Marginal(
        lambda x: exp(-(x**2) / (2 * variance)) / sympy.sqrt(2 * pi * variance),
        -oo,
        oo,
        lambda k: S.Zero if k % 2 else sympy.factorial2(k - 1) * variance ** (k // 2),
        positive=(variance,),
        spread=sympy.sqrt(variance),
    )


def _uniform(a: Expr, b: Expr) -> Marginal:
    def moment(k: int) -> Expr:
        return Add(*(a**j * b ** (k - j) for j in range(k + 1))) / (k + 1)

    return Marginal(lambda x: 1 / (b - a), a, b, moment, positive=(b - a,))


def _gamma(shape: Expr, rate: Expr) -> Marginal:
    def density(x: Expr) -> Expr:
        return rate**shape * x ** (shape - 1) * exp(-rate * x) / sympy.gamma(shape)

    return Marginal(density, S.Zero, oo, lambda k: _rising(shape, k) / rate**k, positive=(shape, rate))


def _beta(a: Expr, b: Expr) -> Marginal:
    def density(x: Expr) -> Expr:
        return x ** (a - 1) * (1 - x) ** (b - 1) * sympy.gamma(a + b) / (sympy.gamma(a) * sympy.gamma(b))

    return Marginal(density, S.Zero, S.One, lambda k: _rising(a, k) / _rising(a + b, k), positive=(a, b))


def _binomial(n: Expr, p: Expr) -> Marginal:
    moment = _from_factorial_moments(lambda j: _rising(n - j + 1, j) * p**j)
    return Marginal(
        lambda x: sympy.binomial(n, x) * p**x * (1 - p) ** (n - x), S.Zero, n, moment, True, (n + 1,), p
    )


def _poisson(rate: Expr) -> Marginal:
    moment = _from_factorial_moments(lambda j: rate**j)
    return Marginal(lambda x: exp(-rate) * rate**x / sympy.factorial(x), S.Zero, oo, moment, True, (rate,))


def _given(discrete: bool) -> Callable[..., Marginal]:
    def made(density: sympy.Lambda, low: Expr, high: Expr) -> Marginal:
        if not isinstance(density, sympy.Lambda):
            raise Unsupported("a law whose density is not given as a Lambda")
        return Marginal(density, low, high, discrete=discrete)

    return made


FAMILIES: dict[str, Callable[..., Marginal]] = {
    "Uniform": _uniform,
    "Exponential": lambda rate: _gamma(S.One, rate),
    "Gamma": _gamma,
    "Beta": _beta,
    "Bernoulli": lambda p: _binomial(S.One, p),
    "Binomial": _binomial,
    "Poisson": _poisson,
    "Continuous": _given(discrete=False),
    "Discrete": _given(discrete=True),
}


def indicator(event: sympy.Basic) -> Expr:
    """Not a Piecewise, which SymPy would move out of an inner integral, variable and all."""
    if isinstance(event, (sympy.And, sympy.Or)):
        parts = list(map(indicator, event.args))
        return Mul(*parts) if isinstance(event, sympy.And) else 1 - Mul(*(1 - part for part in parts))
    if isinstance(event, (sympy.Not, sympy.Ne)):
        return 1 - indicator(
            event.args[0] if isinstance(event, sympy.Not) else Eq(*event.args, evaluate=False)
        )
    if isinstance(event, Eq):
        return KroneckerDelta(*event.args)
    if isinstance(event, Relational):
        return Heaviside(event.gts - event.lts, int("=" in event.rel_op))
    if event not in (S.true, S.false):
        raise Unsupported(f"the event {event}")
    return S(int(bool(event)))


def average(expr: Expr, x: Symbol, law: Marginal) -> Expr:
    """The mean of `expr` over `x`. A factor that cancels is kept: X/Y has no mean, though X has mean 0."""
    # Each kept factor has an integral of its own, since 0/Y beside other terms would be integrable.
    kept_terms = [term for term in Add.make_args(expr) if NOTHING in Mul.make_args(term)]
    others = Add(*(term for term in Add.make_args(expr) if term not in kept_terms)) if kept_terms else expr
    value = Add(*(_average(part, x, law) for part in (others, *kept_terms)))
    risks = list(dict.fromkeys(_risks(expr, x)))
    kept = sympy.expand_mul(evaluated(value), deep=False) if risks else value
    lost = [part for part in risks if not kept.has(evaluated(part))]
    return Add(value, *(NOTHING * part for part in lost))


def _average(expr: Expr, x: Symbol, law: Marginal) -> Expr:
    """Polynomials go by the law's moments, and all the rest is one integral or sum."""
    if x not in trees.free_symbols(expr):
        return expr
    if law.discrete and (law.high - law.low).is_Integer and law.high - law.low < 12:
        values = (law.low + k for k in range(law.high - law.low + 1))
        return Add(*(law.density(k) * trees.valued(expr, {x: k}) for k in values))
    powers, rest = _powers(expr, x) if law.moment else ({}, expr)
    closed = Add(*(c * law.moment(k) for k, c in powers.items())) if law.moment else S.Zero
    if rest == 0:
        return closed
    constant, rest = rest.as_independent(x, as_Add=False)
    if law.discrete and (point := _single_value(rest, x)) is not None:
        return closed + constant * law.mass(point[0]) * trees.valued(point[1], {x: point[0]})
    if law.discrete:
        rest, law = _within_steps(rest, x, law)
    if any(inner.has(sympy.Piecewise) for inner in rest.atoms(Integral, Sum)):
        raise Unsupported("a Piecewise in an average over several named laws; write it with Heaviside or Max")
    if law.spread is not None:
        rest, law = trees.valued(rest, {x: law.spread * x}), normal(S.One)
    return closed + constant * (Sum if law.discrete else Integral)(
        rest * law.density(x), (x, law.low, law.high)
    )


def _risks(node: Expr, x: Symbol) -> Iterator[Expr]:
    """The parts that are more than polynomials in the variables that are averaged over after `x`."""
    symbols = trees.free_symbols(node)
    if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer and node.exp > 0):
        yield from (part for arg in node.args for part in _risks(arg, x))
    elif node.args and x not in symbols and any(symbol.is_Dummy for symbol in symbols):
        yield node


def _powers(expr: Expr, x: Symbol) -> tuple[dict[int, Expr], Expr]:
    """The coefficients of the terms that are polynomials in `x`, and the sum of the other terms."""

    def of(node: Expr) -> dict[int, Expr] | None:
        if x not in trees.free_symbols(node):
            return {0: node}
        if node == x:
            return {1: S.One}
        whole = node.is_Pow and node.exp.is_Integer and 0 <= node.exp <= MAX_MOMENT
        if not (node.is_Add or node.is_Mul or whole):
            return None
        parts = [of(node.base)] * int(node.exp) if whole else list(map(of, node.args))
        found: dict[int, Expr] = {} if node.is_Add else {0: S.One}
        for part in parts:
            if part is None:
                return None
            terms = [*found.items(), *part.items()]
            if not node.is_Add:
                terms = [(j + k, a * b) for j, a in found.items() for k, b in part.items()]
            found = {k: Add(*(c for j, c in terms if j == k)) for k in dict(terms)}
        return found

    plain = [term for term in Add.make_args(expr) if of(term) is not None]
    return of(Add(*plain)) or {}, Add(*(term for term in Add.make_args(expr) if term not in plain))


def _within_steps(expr: Expr, x: Symbol, law: Marginal) -> tuple[Expr, Marginal]:
    """A step among the factors becomes an end of the sum, which then has no long run of zero terms."""
    for factor in Mul.make_args(expr):
        powers, rest = _powers(factor.args[0], x) if isinstance(factor, Heaviside) else ({}, factor)
        if rest == 0 and max(powers) == 1 and powers[1].is_Rational and factor.args[1] in (0, 1):
            edge, closed = -powers.get(0, S.Zero) / powers[1], factor.args[1] == 1
            if powers[1] < 0:
                high = sympy.floor(edge) if closed else sympy.ceiling(edge) - 1
                law = replace(law, high=sympy.Min(law.high, high))
            else:
                low = sympy.ceiling(edge) if closed else sympy.floor(edge) + 1
                law = replace(law, low=sympy.Max(law.low, low))
            expr /= factor
    return expr, law


def _single_value(expr: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The one value of `x` that an indicator among the factors allows, and what is left of the product."""
    for factor in Mul.make_args(expr):
        if isinstance(factor, KroneckerDelta):
            powers, rest = _powers(factor.args[0] - factor.args[1], x)
            if rest == 0 and max(powers) == 1 and powers[1].is_Rational:
                return -powers.get(0, S.Zero) / powers[1], expr / factor
    return None
