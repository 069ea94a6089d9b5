"""Claims that are not exact: rounded numbers, order terms, trailing dots, ≈, ~ and →."""

import sympy
from sympy import Abs, Add, Expr, Limit, Mul, Rational, S, Symbol, Tuple, oo
from sympy.core.function import AppliedUndef

from stepcheck import conventions
from stepcheck.claim import Approximation, Claim, Relation
from stepcheck.domain import Domain, Kind
from stepcheck.notation import Operation, is_scalar
from stepcheck.read.latex import dots
from stepcheck.read.latex.link import Reading
from stepcheck.read.latex.lowering import Lowering
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.symbolic import expression, quotient
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    BINDERS,
    ZERO,
    Node,
    Op,
    added,
    free_names,
    is_dots,
    nodes,
    rewritten,
    symbol,
    terms_of,
)

_SMALL = symbol("O'")
_NEARBY = Rational(1, 10**9)  # how far from a point the domain is asked for its sides
_TWO_SIZES = (Rational(10**3), Rational(10**9))
_ROUGHLY = Rational(1, 20)  # how far a whole number or a fraction after ≈ may be off


def open_sides(domain: Domain, variable: Symbol, point: Expr) -> list[str]:
    """Those of "+" and "-" from which the domain lets a variable near a point."""

    def admits(value: Expr) -> bool:
        own = (c for c in domain.conditions if variable in c.free_symbols and c.rel_op != "==")
        gaps = ((c.func, sympy.expand((c.lhs - c.rhs).subs(variable, value))) for c in own)
        return all(relation(gap, 0) is not S.false for relation, gap in gaps if gap.is_comparable)

    return [side for side, step in (("+", _NEARBY), ("-", -_NEARBY)) if admits(point + step)]


def last_place(node: Node) -> Rational | None:
    """The value of a unit in the last digit of a decimal, which may have a sign and a power of ten."""
    if node.op is Op.NEGATE:
        return last_place(node.args[0])
    if node.op is Op.MULTIPLY and len(node.args) == 2 and node.args[1].op is Op.POWER:
        unit, power = last_place(node.args[0]), node.args[1]
        ten = power.args[0].text == "10" and not free_names(power)
        return unit * dots.evaluated(expression(power)) if unit and ten else None
    if node.op is Op.NUMBER and "." in node.text:
        return Rational(1, 10 ** len(node.text.partition(".")[2]))
    return None


def rounded(reading: Reading, build: Lowering) -> Claim:
    """The digits shown are right, whether they were rounded or cut off."""
    turned = last_place(reading.right) is None and last_place(reading.left) is not None
    if turned and _is_shorter(reading.right, reading.left):  # in 1.8 ≈ 2, it may be the 2 that is rounded
        build.guess("an approximation that states no error")
    if turned or (_is_shorter(*reading) and build.choices.either("rounded side", False)):
        reading = Reading(reading.right, reading.left)
    unit = last_place(reading.right)
    left, shown = map(build.expression, reading)
    if unit is None:
        allowed = Mul(_ROUGHLY, Abs(shown, evaluate=False), evaluate=False)
        digits = reading.right.text if reading.right.op is Op.NUMBER else ""
        if len(shown_digits := digits.rstrip("0")) > 2:  # 263 claims more than 5% does
            allowed = sympy.Integer(10) ** (len(digits) - len(shown_digits))
        else:
            build.guess("an approximation that states no error")
        places = _last_places(reading.right, build) or _last_places(reading.left, build)
        return _within(Add(left, -shown, evaluate=False), allowed, places)
    shown = dots.evaluated(shown)
    middle = shown + sympy.sign(shown) * unit / 4
    # 1.9 is not cut off to 1.8, though 1 may be to 0.999, whose nines go on.
    is_next = left.is_Rational and abs(left) == abs(shown) + unit
    if is_next and abs(shown) / unit % 10 == 9:
        build.guess(r"its nines may go on; show more digits, or write \overline{9}")
        is_next = abs(shown) / unit % 100 != 99 or (last_place(reading.left) or oo) <= unit
    gap = Abs(Add(left, -middle, evaluate=False), evaluate=False)
    return Claim(gap, 3 * unit / 4, Relation.LESS if is_next else Relation.AT_MOST)


def _last_places(node: Node, build: Lowering) -> list[Expr]:
    """What a unit in the last digit of each term is worth, as in 14.3%, 1.41π and 0.540 + 0.841i."""
    if node.op in (Op.ADD, Op.NEGATE):
        return [place for term in node.args for place in _last_places(term, build)]
    factors = node.args if node.op is Op.MULTIPLY else (node,)
    units = [last_place(factor) for factor in factors]
    if sum(map(bool, units)) != 1:
        return []
    return [Mul(*(u or dots.evaluated(build.expression(f)) for u, f in zip(units, factors, strict=True)))]


def _within(gap: Expr, allowed: Expr, places: list[Expr]) -> Claim:
    """The real and the imaginary part each keep to their own digits."""
    parts = {part: Add(*(abs(part(place)) for place in places)) for part in (sympy.re, sympy.im)}
    size = Abs(gap, evaluate=False)
    if all(parts.values()):
        ratios = (quotient(Abs(part(gap, evaluate=False), evaluate=False), u) for part, u in parts.items())
        return Claim(sympy.Max(quotient(size, allowed), *ratios, evaluate=False), S.One, Relation.AT_MOST)
    allowed = sympy.Min(allowed, Add(*parts.values()), evaluate=False) if places else allowed
    return Claim(size, allowed, Relation.AT_MOST)


def _is_shorter(left: Node, right: Node) -> bool:
    """Whether both are numerals, and the left one has fewer significant digits."""
    sides = [side.args[0] if side.op is Op.NEGATE else side for side in (left, right)]
    ours, theirs = (len(side.text.replace(".", "").strip("0")) for side in sides)
    return all(side.op is Op.NUMBER for side in sides) and ours < theirs


def asymptotic(reading: Reading, relation: str, build: Lowering) -> Claim:
    """What is left out is smaller than all that is kept, in the stated limit or else a natural one."""
    left, right = map(build.expression, reading)
    if Tuple(left, right).has(Operation):
        raise Unreadable("an approximation between things that are not numbers")
    kept = dots.evaluated(right)
    variable, point = _limit(left, kept, relation, build)
    if relation == r"\to" and not kept.has(variable):
        side = _side(point, build) if point in (0, oo) else "+-"
        return Claim(Limit(left, variable, point, dir=side), right)
    shifted = kept if point.is_infinite else kept.subs(variable, variable + point)
    terms = Add.make_args(sympy.expand(shifted, power_exp=False, log=False, multinomial=point == 0))
    powers = [power for term in terms if (power := _power(term, variable)) is not None]
    if len(powers) == len(terms) and kept != 0:
        last = min(powers) if point.is_infinite else max(powers)
        if relation != r"\sim" or build.choices.either("with its factor", True):
            error = (variable if point.is_infinite else variable - point) ** (
                last + Rational(-1 if point.is_infinite else 1, 2 * last.q)
            )
            if relation != r"\sim" or len(terms) == 1 or build.choices.either("every term", True):
                return Claim(left, right, approximation=Approximation(error, variable, point))
    if kept == 0:
        raise Unreadable("an approximation that states no error")
    if relation == r"\sim" and not build.choices.either("with its factor", True):
        return Claim(left, S.Zero, approximation=Approximation(right, variable, point, sharp=True))
    return Claim(Limit(quotient(left, right), variable, point, dir=_side(point, build)), S.One)


def _side(point: Expr, build: Lowering) -> str:
    """A document leaves it unsaid that what is small is positive. A lone claim needs both sides to hold."""
    if point.is_infinite or build.scope.in_document:
        return "-" if point == oo else "+"
    return build.choices.pick("side", "+-", "+")


def _limit(left: Expr, kept: Expr, relation: str, build: Lowering) -> tuple[Symbol, Expr]:
    symbols = Tuple(left, kept).free_symbols
    stated = [(v, point) for name, point in build.scope.tends if (v := build.variable(name)) in symbols]
    if stated:
        if len(stated) > 1:
            build.guess("several of its symbols tend to a limit")
        variable, point = build.choices.pick("small", *stated)
        return variable, dots.evaluated(expression(point))
    shared = sorted((s for s in left.free_symbols & kept.free_symbols if s.is_Symbol), key=str)
    if relation == r"\to" or not shared:
        raise Unreadable("it does not say what tends to what")
    build.guess("an approximation that does not say what is small")
    usual = [*conventions.SMALL, *conventions.VARIABLES, *sorted(conventions.LARGE)]
    variable = build.choices.pick(
        "small", *sorted(shared, key=lambda s: usual.index(s.name) if s.name in usual else len(usual))
    )
    powers = [_power(term, variable) for term in Add.make_args(sympy.expand(kept))]
    large = variable.name in conventions.LARGE or any(power is None or power < 0 for power in powers[-1:])
    return variable, build.choices.pick("point", *((oo, S.Zero) if large else (S.Zero, oo)))


def _without_order(side: Node, build: Lowering) -> tuple[Expr, list[Expr], list[Expr]]:
    """A side with its order terms set to 0, the error that each makes, and what must be small for that."""
    errors, bends = [], []
    for term in terms_of(side):
        for order in dict.fromkeys(part for part in nodes(term) if part.op is Op.ORDER):
            if any(part.op in BINDERS and order in nodes(part) for part in nodes(term)):
                raise Unreadable("cannot read an order term under a limit, a sum or an integral")
            marked = rewritten(term, lambda part, order=order: _marked(part, order))  # type: ignore[misc]
            small = Symbol(_SMALL.text)
            rate = dots.evaluated(build.expression(marked)).diff(small)
            slope, size = rate.subs(small, 0), dots.evaluated(build.expression(order.args[0]))
            if slope == 0 or (not slope.is_finite and slope.is_number):
                raise Unreadable("cannot tell how large an error its order term makes")
            errors.append(slope.as_coeff_Mul()[1] * size)
            if rate.has(small):
                bend = rate.diff(small).subs(small, 0) / slope
                bends.append(size * (1 if bend == 0 or bend.has(AppliedUndef) else bend))
    kept = (term for term in terms_of(side) if Op.ORDER not in (term.op, term.args and term.args[0].op))
    return build.expression(rewritten(added(*kept), lambda part: _marked(part, None))), errors, bends


def _dwindles(bend: Expr, variable: Symbol, point: Expr, strictly: bool) -> bool:
    """Whether the first order speaks for a function of an order term, as in exp(O(1/n)) but not 2^O(n)."""
    others = dict.fromkeys((bend.free_symbols | point.free_symbols) - {variable}, Rational(7, 5))
    places = (sympy.sign(point) * far if point.is_infinite else point + 1 / far for far in _TWO_SIZES)
    before, after = (abs(bend.subs(variable, place.evalf(30)).subs(others).evalf()) for place in places)
    ratio = after / before if after else after
    return bool(ratio.is_comparable and ratio < (Rational(9, 10) if strictly else Rational(11, 10)))


def _undotted(side: Node) -> Node:
    return added(*(term for term in terms_of(side) if not is_dots(term)))


def _marked(part: Node, order: Node | None) -> Node:
    return (_SMALL if part == order else ZERO) if part.op is Op.ORDER else part


def with_order(reading: Reading, build: Lowering) -> Claim:
    scope, choices = build.scope, build.choices
    reading = Reading(*(_undotted(side) for side in reading))
    (left, ours, our_bends), (right, theirs, bends) = (_without_order(side, build) for side in reading)
    if not theirs and left == 0:
        raise Unreadable("an order term is said to equal one function")
    error = choices.pick("error", *dict.fromkeys(theirs + ours))
    orders = [part for side in reading[::-1] for part in nodes(side) if part.op is Op.ORDER]
    sizes = Tuple(*(build.expression(order.args[0]) for order in orders))
    names = sorted(sizes.free_symbols or Tuple(left, right).free_symbols, key=str)
    if not names:
        raise Unreadable("its order term names no variable")
    if not sizes.free_symbols:
        choices.guesses.append("its order term names no variable")
    variable = choices.pick("small", *names)
    far = build.stated.kinds.get(variable) is Kind.INTEGER or not open_sides(build.stated, variable, S.Zero)
    point = choices.pick("point", *_limit_points(error, variable, dots.evaluated(right), scope, far))
    if len(names) > 1 and scope.in_document and not _is_ratio(error, names):
        choices.guesses.append("its order term has several variables")
    our_kinds, kinds = ({part.text for part in nodes(side) if part.op is Op.ORDER} for side in reading)
    kinds = kinds or our_kinds
    if not all(_dwindles(bend, variable, point, "O" in kinds | our_kinds) for bend in bends + our_bends):
        raise Unreadable("a function is taken of an order term that is not small; take logarithms")
    wider = [size for size in ours if size not in theirs or ("O" in our_kinds and "o" in kinds)]
    if theirs and wider and not scope.in_document:  # the order on the right must take in those on the left
        if "o" in our_kinds & kinds:
            choices.guesses.append("it compares two orders that are both strict")
        parts = (Abs(part, evaluate=False) for part in (Add(left, -right, evaluate=False), *wider))
        left, right, choices.restated = Add(*parts, evaluate=False), S.Zero, True
    if kinds == {"O"}:
        return Claim(left, right, approximation=Approximation(error, variable, point))
    ratio = Mul(Add(left, -right, evaluate=False), 1 / error, evaluate=False)
    return Claim(Limit(ratio, variable, point, dir=_side(point, build)), S.Zero)


def _is_ratio(error: Expr, names: list[Symbol]) -> bool:
    """As in O(v⁶/c⁴), where only one symbol can be the small one."""
    powers = [_power(error, name) for name in names]
    return all(powers) and sum(bool(power and power > 0) for power in powers) == 1


def _limit_points(error: Expr, variable: Symbol, kept: Expr, scope: Scope, far: bool) -> list[Expr]:
    """Where the error is smaller than the terms that are kept, as the point of writing it is.

    A variable is `far` if its domain keeps it from nearing 0.
    """
    if (stated := dict(scope.tends).get(variable.name)) is not None:
        return [dots.evaluated(expression(stated))]
    for part in sorted(error.atoms(Add), key=str):
        if (part - variable).free_symbols <= error.free_symbols - {variable}:
            return [variable - part]  # O((x - a)^2)
    order, powers = _power(error, variable), [_power(term, variable) for term in Add.make_args(kept)]
    expanded = kept != 0 and order is not None and None not in powers and order not in powers
    if expanded and all(order is not None and power is not None and order < power for power in powers):
        return [oo]
    if variable.name in conventions.LARGE or far or (kept == 0 and variable.name in conventions.INTEGERS):
        return [oo, S.Zero] if (expanded and not far) or (scope.in_document and kept == 0) else [oo]
    if expanded:
        return [S.Zero]
    large = error.has(sympy.exp) or bool(order and order < 0)
    points = [oo, S.Zero] if large else [S.Zero, oo]
    return points if large or kept == 0 else points[:1]


def _power(term: Expr, variable: Symbol) -> Rational | None:
    """The power of `variable` in a monomial."""
    if not term.is_commutative or term.has(sympy.Derivative, sympy.Subs):
        numbers = [p for p in Mul.make_args(term) if is_scalar(p) and not p.has(sympy.Derivative, sympy.Subs)]
        rest = [part for part in Mul.make_args(term) if part not in numbers]
        return None if any(part.has(variable) for part in rest) else _power(Mul(*numbers), variable)
    factor, power = sympy.expand_power_base(term, force=True).as_coeff_exponent(variable)
    return power if power.is_Rational and not factor.has(variable) else None


def with_trailing_dots(reading: Reading, sign: Relation, build: Lowering) -> Claim:
    """The dots go on for ever, or else stand for higher orders."""
    choices = build.choices
    if choices.either("endless dots", True):
        try:
            return Claim(build.expression(reading.left), build.expression(reading.right), sign)
        except Unreadable:
            pass
    if sign is not Relation.EQUAL:
        raise Unreadable("the dots of an inequality are read only as an evident series")
    dotted = [terms_of(side)[:-1] for side in reading if is_dots(terms_of(side)[-1])]
    listed = [dots.evaluated(build.expression(term)) for term in dotted[-1]]
    symbols = sorted(Tuple(*listed).free_symbols, key=str) if len(listed) > 1 else ()
    trends = [(s, powers) for s in symbols if s.is_Symbol and (powers := _powers(listed, s))]
    if not trends:
        raise Unreadable("the pattern of its dots is not evident")
    variable, powers = choices.pick("small", *trends)
    rising = powers[-1] > powers[0]
    if len(dotted) == 2:
        other = _powers([dots.evaluated(build.expression(term)) for term in dotted[0]], variable) or powers
        powers = [(min if rising else max)(powers[-1], other[-1])]
    step = Rational(1, powers[-1].q) * (1 if rising else -1)
    left, right = (build.expression(_undotted(side)) for side in reading)
    error = variable ** (powers[-1] + step)
    return Claim(left, right, approximation=Approximation(error, variable, S.Zero if rising else oo))


def _powers(terms: list[Expr], variable: Symbol) -> list[Rational] | None:
    """The power of `variable` in each term, if they rise or fall steadily."""
    powers = [power for term in terms if (power := _power(term, variable)) is not None]
    if len(powers) < len(terms):
        return None
    return powers if powers[0] != powers[-1] and powers in (sorted(powers), sorted(powers)[::-1]) else None
