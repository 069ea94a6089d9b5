"""A reading to a claim: order terms, trailing dots, rounded numbers and the domain that notation implies."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import and_

import sympy
from sympy import Abs, Add, Expr, Limit, Mul, Rational, Rel, S, Symbol, Tuple, oo

from stepcheck.claim import Approximation, Claim, Relation
from stepcheck.domain import Domain, Kind
from stepcheck.read.expressions import scalar_symbols
from stepcheck.read.latex import dots
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.meaning import Reading
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.symbolic import expression
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    BINDERS,
    ONE,
    PLUS_MINUS,
    ZERO,
    Node,
    Op,
    added,
    free_names,
    has,
    negated,
    nodes,
    rewritten,
    symbol,
    terms_of,
)

TESTED_RELATIONS = {"=": "==", r"\equiv": "==", words.APPROXIMATELY: "==", **words.INEQUALITIES}

_SMALL = symbol("O'")


def claim_of(reading: Reading, relation: str, scope: Scope, choices: Choices) -> Claim:
    """The claim, on no more of a domain than its notation implies."""
    if relation == words.APPROXIMATELY:
        claim = _rounded(reading)
    elif any(has(side, Op.ORDER) for side in reading):
        claim = _with_order(reading, scope, choices)
    elif any(dots.is_dots(terms_of(side)[-1]) for side in reading):
        claim = _with_trailing_dots(reading, scope, choices)
    else:
        claim = Claim(
            expression(reading.left), expression(reading.right), Relation(TESTED_RELATIONS[relation])
        )
    if claim.approximation and TESTED_RELATIONS[relation] != "==":
        raise Unreadable("an order term is read only in an equation")
    error = [claim.approximation.error, claim.approximation.variable] if claim.approximation else []
    symbols = scalar_symbols(Tuple(claim.lhs, claim.rhs, *error))
    kinds = {s: Kind.COMPLEX if s.name in scope.complex else Kind.REAL for s in symbols}
    implied = (part for side in reading for part in _implied(side, {s.name for s in symbols}, scope))
    domain = reduce(and_, implied, Domain(kinds))
    if any(has(side, Op.DOTS) for side in reading):
        domain = reduce(and_, _implied_by_dots(claim, symbols, scope), domain)
    return replace(claim, domain=domain)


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


def _rounded(reading: Reading) -> Claim:
    """The digits shown are right, whether they were rounded or cut off."""
    unit = last_place(reading.right)
    if unit is None or free_names(reading.left):
        raise Unreadable("an approximation that states no error")
    left, shown = map(expression, reading)
    shown = dots.evaluated(shown)
    middle = shown + sympy.sign(shown) * unit / 4
    return Claim(Abs(Add(left, -middle, evaluate=False), evaluate=False), 3 * unit / 4, Relation.AT_MOST)


def _without_order(side: Node) -> tuple[Expr, list[Expr]]:
    """A side with its order terms set to 0, and how large an error each makes."""
    errors = []
    for term in terms_of(side):
        for order in dict.fromkeys(part for part in nodes(term) if part.op is Op.ORDER):
            if any(part.op in BINDERS and order in nodes(part) for part in nodes(term)):
                raise Unreadable("cannot read an order term under a limit, a sum or an integral")
            marked = rewritten(term, lambda part, order=order: _marked(part, order))  # type: ignore[misc]
            small = Symbol(_SMALL.text)
            slope = dots.evaluated(expression(marked)).diff(small).subs(small, 0)
            if slope == 0 or (not slope.is_finite and slope.is_number):
                raise Unreadable("cannot tell how large an error its order term makes")
            errors.append(slope.as_coeff_Mul()[1] * dots.evaluated(expression(order.args[0])))
    kept = (term for term in terms_of(side) if Op.ORDER not in (term.op, term.args and term.args[0].op))
    return expression(rewritten(added(*kept), lambda part: _marked(part, None))), errors


def _marked(part: Node, order: Node | None) -> Node:
    return (_SMALL if part == order else ZERO) if part.op is Op.ORDER else part


def _with_order(reading: Reading, scope: Scope, choices: Choices) -> Claim:
    reading = Reading(*(added(*(t for t in terms_of(side) if not dots.is_dots(t))) for side in reading))
    (left, ours), (right, theirs) = map(_without_order, reading)
    error = choices.pick("error", *dict.fromkeys(theirs + ours))
    orders = [part for side in reading[::-1] for part in nodes(side) if part.op is Op.ORDER]
    sizes = Tuple(*(expression(order.args[0]) for order in orders))
    names = sorted(sizes.free_symbols or Tuple(left, right).free_symbols, key=str)
    if not names:
        raise Unreadable("its order term names no variable")
    if not sizes.free_symbols:
        choices.guesses.append("its order term names no variable")
    variable = choices.pick("small", *names)
    point = choices.pick("point", *_limit_points(error, variable, dots.evaluated(right), scope))
    if len(names) > 1 and scope.lenient and not _is_ratio(error, names):
        choices.guesses.append("its order term has several variables")
    if all(order.text == "O" for order in orders):
        return Claim(left, right, approximation=Approximation(error, variable, point))
    ratio = Mul(Add(left, -right, evaluate=False), 1 / error, evaluate=False)
    return Claim(Limit(ratio, variable, point), S.Zero)


def _is_ratio(error: Expr, names: list[Symbol]) -> bool:
    """As in O(v⁶/c⁴), where only one symbol can be the small one."""
    powers = [_power(error, name) for name in names]
    return all(powers) and sum(bool(power and power > 0) for power in powers) == 1


def _limit_points(error: Expr, variable: Symbol, kept: Expr, scope: Scope) -> list[Expr]:
    """Where the error is smaller than the terms that are kept, as the point of writing it is."""
    if (stated := dict(scope.tends).get(variable.name)) is not None:
        return [dots.evaluated(expression(stated))]
    for part in sorted(error.atoms(Add), key=str):
        if (part - variable).free_symbols <= error.free_symbols - {variable}:
            return [variable - part]  # O((x - a)^2)
    order, powers = _power(error, variable), [_power(term, variable) for term in Add.make_args(kept)]
    if kept != 0 and order is not None and None not in powers and order not in powers:
        return [oo if all(order < power for power in powers) else S.Zero]
    if variable.name in ("n", "N") and order and order < 0:
        return [oo]
    large = variable.name in ("n", "N") or error.has(sympy.exp) or bool(order and order < 0)
    points = [oo, S.Zero] if large else [S.Zero, oo]
    return points if large or (scope.lenient and kept == 0) else points[:1]


def _power(term: Expr, variable: Symbol) -> Rational | None:
    """Of `variable` in a monomial."""
    factor, power = sympy.expand_power_base(term, force=True).as_coeff_exponent(variable)
    return power if power.is_Rational and not factor.has(variable) else None


def _with_trailing_dots(reading: Reading, scope: Scope, choices: Choices) -> Claim:
    """The dots go on for ever, or else stand for higher orders."""
    if choices.either("endless dots", True):
        try:
            return Claim(*map(expression, reading))
        except Unreadable:
            pass
    dotted = [terms_of(side)[:-1] for side in reading if dots.is_dots(terms_of(side)[-1])]
    listed = [dots.evaluated(expression(term)) for term in dotted[-1]]
    trends = [
        (variable, powers)
        for variable in sorted(Tuple(*listed).free_symbols, key=str)
        if variable.is_Symbol and len(listed) > 1 and (powers := _powers(listed, variable))
    ]
    if not trends:
        raise Unreadable("the pattern of its dots is not evident")
    variable, powers = choices.pick("small", *trends)
    rising = powers[-1] > powers[0]
    if len(dotted) == 2:
        other = _powers([dots.evaluated(expression(term)) for term in dotted[0]], variable) or powers
        powers = [(min if rising else max)(powers[-1], other[-1])]
    step = Rational(1, powers[-1].q) * (1 if rising else -1)
    left, right = (expression(added(*(t for t in terms_of(side) if not dots.is_dots(t)))) for side in reading)
    error = variable ** (powers[-1] + step)
    return Claim(left, right, approximation=Approximation(error, variable, S.Zero if rising else oo))


def _powers(terms: list[Expr], variable: Symbol) -> list[Rational] | None:
    """The power of `variable` in each term, if they rise or fall steadily."""
    powers = [power for term in terms if (power := _power(term, variable)) is not None]
    if len(powers) < len(terms):
        return None
    return powers if powers[0] != powers[-1] and powers in (sorted(powers), sorted(powers)[::-1]) else None


def _implied(side: Node, free: set[str], scope: Scope) -> Iterator[Domain]:
    """Sums count in whole numbers, and so do factorials. A document also leaves their ranges unsaid."""
    if PLUS_MINUS.text in free:
        sign = Symbol(PLUS_MINUS.text)
        yield Domain({sign: Kind.INTEGER}, choices={sign: (S.One, S.NegativeOne)})
    for part in nodes(side):
        counts: tuple[Node, ...] = ()
        if part.op in (Op.SUM, Op.PRODUCT):
            counts = (added(part.args[3], negated(part.args[2])),)
        elif part.op is Op.DERIVATIVE:
            counts = part.args[2:]
        elif part.op is Op.CALL and part.text.startswith("factorial"):
            counts = part.args
        elif part.op is Op.CALL and part.text == "binomial":
            counts = part.args[1:]
        elif part.op is Op.CALL and part.text == "KroneckerDelta":
            yield Domain({Symbol(name): Kind.INTEGER for name in sorted(free_names(part) & free)})
        elif part.op is Op.ENTRY or (part.op is Op.POWER and part.args[0] == negated(ONE) and scope.lenient):
            indices = part.args if part.op is Op.ENTRY else part.args[1:]
            yield Domain({Symbol(n): Kind.INTEGER for index in indices for n in free_names(index) & free})
        for count in counts:
            names = free_names(count)
            stated = bool(names & scope.declared) and not scope.lenient
            if not stated or part.op in (Op.SUM, Op.PRODUCT):
                yield Domain({Symbol(name): Kind.INTEGER for name in sorted(names & free)})
            if names and names <= free and not stated and not has(count, Op.CONSTANT, Op.DOTS, Op.ENTRY):
                yield Domain(conditions=(Rel(dots.evaluated(expression(count)), 0, ">=", evaluate=False),))


def _implied_by_dots(claim: Claim, free: set[Symbol], scope: Scope) -> Iterator[Domain]:
    for run in sorted(Tuple(claim.lhs, claim.rhs).atoms(sympy.Sum, sympy.Product), key=str):
        _, first, last = run.limits[-1]
        if (symbols := last.free_symbols) and symbols <= free:
            stated = not scope.lenient and any(symbol.name in scope.declared for symbol in symbols)
            conditions = () if stated else (Rel(last, first, ">=", evaluate=False),)
            yield Domain(dict.fromkeys(sorted(symbols, key=str), Kind.INTEGER), conditions)
