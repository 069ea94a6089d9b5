"""Fills in the dots of 1 + 3 + ⋯ + 99 and 1 + x + x² + ⋯, where the first terms make the pattern evident."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product

from sympy import (
    Add,
    Basic,
    Expr,
    Indexed,
    Mul,
    Product,
    S,
    Sum,
    Symbol,
    Tuple,
    factorial,
    oo,
    powsimp,
)

from stepcheck import trees
from stepcheck.conventions import NEW_INDICES
from stepcheck.notation import Member, is_scalar, unnamed
from stepcheck.read.latex.tokens import Unreadable

MAX_LISTED = 12

K = Symbol("k'")
_SAMPLES = (S(7) / 11, S(13) / 9, S(5) / 17, S(19) / 8)


def evaluated(expr: Expr) -> Expr:
    """`expr` with the simplifications that SymPy makes by default, which our trees leave out."""
    expr = unnamed(expr)
    try:
        return expr.func(*map(evaluated, expr.args)) if expr.args and isinstance(expr, Expr) else expr
    except (TypeError, ValueError) as error:  # it compares numbers that are not real, say
        raise Unreadable(f"it is not a valid expression: {str(error).strip()[:80]}") from None


def filled(listed: Sequence[Expr | None], head: type[Sum] | type[Product]) -> Expr:
    """`listed` has None for the dots. Terms before the pattern sets in, or after it ends, are kept."""
    gap = listed.index(None)
    before, after = ([term for term in part if term is not None] for part in (listed[:gap], listed[gap:]))
    if listed.count(None) == 1 and len(listed) <= MAX_LISTED:
        for skipped in range(max(1, len(before) - 1)):
            if skipped and len(before) - skipped < 4 and _is_one_run([*before[skipped - 1 :], *after[-1:]]):
                break  # as the primes in 2 + 3 + 5 + ⋯ + 13, whose first term is no stranger to the rest
            if skipped > 1 and before[:2] == before[2:4]:
                break  # a + b + a + b + ⋯ only repeats
            same = {frozenset(term.free_symbols) for term in (*before[skipped - 1 :], *after)}
            if skipped and len(before) - skipped < 3 and len(same) == 1 and before[0].free_symbols:
                break  # x + x² + x⁴ + ⋯ + x¹⁶ is not x and the even powers
            for used in range(min(len(after), 2), 0, -1) if after else (0,):
                if found := _pattern(before[skipped:], after[:used]):
                    term, first, last = found
                    index = _free_index(Tuple(term, last))
                    run = head(trees.replace(term, {K: index}), (index, first, last))
                    operation = Add if head is Sum else Mul
                    return operation(*before[:skipped], run, *after[used:], evaluate=False)
    raise Unreadable("the pattern of its dots is not evident")


def _is_one_run(terms: list[Expr]) -> bool:
    """Whether they are plain numbers of one sign, which only rise or only fall."""
    if not all(is_scalar(term) and term.is_number and not term.has(factorial) for term in terms):
        return False
    values = [evaluated(term) for term in terms]
    if not all(value.is_Rational and value * values[0] > 0 for value in values):
        return False
    return sorted(values) in (values, values[::-1])


def _free_index(tree: Basic) -> Symbol:
    taken = {symbol.name for symbol in tree.atoms(Symbol)}
    return Symbol(next((name for name in NEW_INDICES if name not in taken), K.name))


def _pattern(before: list[Expr], after: list[Expr]) -> tuple[Expr, Expr, Expr] | None:
    """The general term in K, and its first and last index."""
    if not before or not all(term.is_commutative or term.has(Member) for term in before):
        return None
    if len(before) > 1 and before[0] == before[1] and (len(before) < 4 or before[1] == before[2]):
        return None  # a repeated factor, and no count
    for term in _from_first_terms(before) if len(before) >= 3 - bool(after) else ():
        if _lists(term, before, 0):
            last = _last_index(term, after[-1]) if after else oo
            if last is not None and _lists(term, after, last + 1 - len(after)):
                if _fits_others_too(term, before, after):
                    return None
                return term, S.Zero, last
    return None


def _fits_others_too(term: Expr, before: list[Expr], after: list[Expr]) -> bool:
    """Whether two numbers are too few: 1 + 4 + ⋯ + 100 may be the squares, and 9 + 99 + ⋯ the nines."""
    if len(before) == 2 and len(after) == 1 and evaluated(before[0] * before[1]).is_negative:
        before, after = ([abs(evaluated(n)) for n in part] for part in (before, after))
        term = before[0] + K * (before[1] - before[0])
    if len(before) > 2 or len(after) != 1 or not term.is_rational_function(K):
        return False
    numbers = [evaluated(n) if n.is_Pow or n.is_Mul else n for n in before + after]
    if term.is_polynomial(K) and not all(n.is_Integer for n in before + after):
        return False
    if not all(n.is_Rational and n > 0 and 1 in (n.p, n.q) for n in numbers):
        return False
    first, second, last = (n.p * n.q for n in numbers)
    geometric = any(second**count == last * first ** (count - 1) for count in range(4, 64))
    is_line = any((evaluated(form).diff(K, 2)).cancel() == 0 for form in (term, 1 / term))
    return is_line and (geometric or (second - first > 2 and second != 2 * first))


def _same(first: Expr, second: Expr) -> bool:
    first, second = evaluated(first), evaluated(second)
    if first == second:
        return True
    if not is_scalar(Tuple(first, second)) or Tuple(first, second).has(Indexed, Sum, Product):
        return False
    symbols = sorted(first.free_symbols | second.free_symbols, key=str)
    point = {symbol: _SAMPLES[index % 4] + index // 4 for index, symbol in enumerate(symbols)}
    ours, theirs = (side.xreplace(point).evalf(30) for side in (first, second))
    return bool(ours.is_finite and theirs.is_finite and ours.is_number and theirs.is_number) and (
        abs(complex(ours - theirs)) <= 1e-20 * abs(complex(theirs))
    )


def _lists(term: Expr, listed: Sequence[Expr], first: Expr | int) -> bool:
    return all(_same(trees.replace(term, {K: S(first) + n}), given) for n, given in enumerate(listed))


def _from_first_terms(listed: list[Expr]) -> Iterator[Expr]:
    """Candidates that give the first of `listed` at K = 0."""
    first, second = map(evaluated, listed[:2])
    if listed[0].args and (shape := _common_shape(listed[0], listed[1], 0)) is not None:
        yield shape  # 1² + 2² + ⋯ shows its pattern, and is not 1 + 4 + 7 + ⋯
    yield first + K * (second - first)
    if first != 0:
        yield first * powsimp(second / first) ** K
    for sign in (S.One, S.NegativeOne):
        ours, theirs = listed[-2:]
        flipped = sign == -1 and evaluated(ours).could_extract_minus_sign()
        if sign == -1:
            ours, theirs = (_unsigned(ours), theirs) if flipped else (ours, _unsigned(theirs))
        if (shape := _common_shape(ours, theirs, len(listed) - 2)) is not None:
            yield Mul(sign ** (K + len(listed) + int(flipped)), shape, evaluate=False)
    yield from _scaled_geometric([evaluated(term) for term in listed])


def _unsigned(term: Expr) -> Expr:
    coefficient, *rest = Mul.make_args(term)
    if not coefficient.is_Rational:
        return -term
    return Mul(*[-coefficient] * (coefficient != -1 or not rest), *rest, evaluate=False)


def _common_shape(first: Expr, second: Expr, place: int) -> Expr | None:
    """Two neighbours that differ only in their whole numbers, which go up in equal steps."""
    if first == second:
        return first
    if first.is_Rational and second.is_Rational:
        above, below = (a + (K - place) * (b - a) for a, b in ((first.p, second.p), (first.q, second.q)))
        return above / below
    if first.func != second.func or len(first.args) != len(second.args) or not first.args:
        return None
    args = [_common_shape(a, b, place) for a, b in zip(first.args, second.args, strict=True)]
    return None if None in args else trees.build(first.func, args)


_WEIGHTS: tuple[Callable[[Expr], Expr], ...] = (
    lambda n: n,
    lambda n: 1 / n,
    lambda n: 1 / factorial(n),
    lambda n: n**2,
    lambda n: 1 / n**2,
    lambda n: n**3,
    lambda n: 1 / n**3,
    lambda n: 1 / n**4,
    lambda n: 1 / (n * (n + 1)),
)


def _scaled_geometric(listed: list[Expr]) -> Iterator[Expr]:
    """A geometric run, weighted by one of the usual sequences."""
    if len(listed) < 3 or 0 in listed:
        return
    growth = powsimp(listed[1] / listed[0])
    bend = powsimp(listed[2] / listed[1] / growth)
    for weight, weights in _weightings().get(bend, ()):
        ratio = growth * weights[0] / weights[1]
        if len(listed) > 3 or abs(ratio.as_coeff_Mul()[0]) == 1:  # three numbers fit too much
            yield listed[0] / weights[0] * ratio**K * weight


@cache
def _weightings() -> dict[Expr, list[tuple[Expr, list[Expr]]]]:
    """Each weight with its first values, by the ratio of its first two ratios."""
    found: dict[Expr, list[tuple[Expr, list[Expr]]]] = {}
    for weight, (start, stride) in product(_WEIGHTS, ((1, 1), (0, 1), (2, 1), (1, 2), (0, 2), (2, 2))):
        values = [weight(S(start + stride * n)) for n in range(3)]
        if all(value.is_finite and value != 0 for value in values):
            bend = values[2] * values[0] / values[1] ** 2
            found.setdefault(bend, []).append((weight(start + stride * K), values))
    return found


def _last_index(term: Expr, last: Expr) -> Expr | None:
    """Where `term` reaches `last`, if it does so by a straight line or is written out."""
    for symbol in sorted(last.free_symbols, key=str):
        for index in (symbol + shift for shift in (0, -1, -2, 1) if symbol.is_Symbol):
            if evaluated(trees.replace(term, {K: index})) == evaluated(last):
                return index
    term, last = evaluated(term), evaluated(last)
    for ours, theirs in ((term, last), (1 / term, 1 / last), (term.as_base_exp()[1], last.as_base_exp()[1])):
        slope = ours.diff(K)
        if slope != 0 and not slope.has(K):
            index = ((theirs - ours.subs(K, 0)) / slope).expand()
            if index.as_numer_denom()[1] == 1 and (not index.is_number or (index.is_Integer and index > 0)):
                return index
    if last.is_Rational and not term.free_symbols - {K}:
        return next((S(index) for index in range(200) if term.subs(K, index) == last), None)
    return None
