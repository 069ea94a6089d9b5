"""Trees with averages, probabilities and densities to the engine's nodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import sympy
from sympy import Basic, Expr, Function, Symbol, Tuple, oo

from stepcheck import conventions, notation
from stepcheck.read.latex.antiderivatives import is_over_density
from stepcheck.read.latex.ranks import NAMES, indices_of, is_density
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.symbolic import product, quotient
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    RUNNING,
    TWO,
    UNSTATED,
    ZERO,
    Node,
    Op,
    free_names,
    negated,
    nodes,
    substituted,
    symbol,
)
from stepcheck.sorts import Sort, Trait

if TYPE_CHECKING:
    from stepcheck.read.latex.lowering import Lowering

_RANDOM = Sort(traits=frozenset({Trait.RANDOM}))


def built(lowering: Lowering, node: Node) -> Expr | None:
    """None for a node that has nothing to do with chance."""
    match node.op:
        case Op.EXPECT:
            return _average(lowering, node)
        case Op.PROBABILITY:
            (asked,), known = _halves(node.args[0], listed=False)
            return notation.Prob(*(_event(lowering, part) for part in (asked, *known)))
        case Op.LAW_DENSITY:
            point, named = node.args[0], node.having(*node.args[1:])
            return notation.Pdf(lowering.built(point), law(lowering, named))
        case Op.INFORMATION:
            return _information(lowering, node)
        case Op.LAW | Op.DRAWN | Op.GIVEN:
            raise Unreadable("it computes with a law, or with a condition")
        case Op.ANTIDERIVATIVE | Op.INTEGRAL | Op.SUM if node.args[2:] in (
            (),
            (UNSTATED, UNSTATED),
            (negated(INFINITY), INFINITY),
        ):
            return _total(lowering, node) if node.text != "D" else None
    return None


def law(lowering: Lowering, node: Node) -> notation.Law:
    return notation.Law(node.text, *map(lowering.built, node.args))


def _halves(node: Node, listed: bool = True) -> tuple[Sequence[Node], Sequence[Node]]:
    """What is asked, and what is given."""
    if node.op is Op.GIVEN:
        return node.args[0].args, node.args[1].args
    return node.args if listed and node.op is Op.TUPLE else (node,), ()


def _variables(call: Node) -> tuple[Sequence[Node], Sequence[Node]]:
    return _halves(call.args[2]) if call.args[-1].op is Op.GIVEN else (call.args[2:], ())


def _is_abstract(call: Node) -> bool:
    """Whether its arguments only name variables, so that a joint law gives it its meaning."""
    asked, known = _variables(call)
    listed = (*asked, *known)
    plain = all(part.op is Op.SYMBOL for part in listed) and len(set(listed)) == len(listed)
    return plain and call.args[1] == ZERO and call.name.subscript != RUNNING


def _has_joint_law(lowering: Lowering, key: str) -> bool:
    return all(_is_abstract(part) for part in lowering.parts if part.op is Op.APPLY and part.text == key)


def density(lowering: Lowering, call: Node) -> Expr:
    asked, known = _variables(call)
    name = str(lowering.spelling.get(call.text, call.text))
    if _has_joint_law(lowering, call.text):
        variables = [[_variable(lowering, part) for part in parts] for parts in (asked, known)]
        greek = [i for i in indices_of(call) if i.op is Op.SYMBOL and i.name.letter[1:] and i.text.islower()]
        if any(not variable.is_commutative for parts in variables for variable in parts):
            raise Unreadable("it computes with a vector that has a density")
        parameters = [_variable(lowering, index) for index in greek if index not in (*asked, *known)]
        return notation.density(name, variables[0], variables[1], parameters)
    if call.args[1] != ZERO:
        raise Unreadable("it has a prime on a density")
    lowering.guess(f"it does not relate the values of {name} to each other")
    shape = "|".join(",".join(map(_role, parts)) for parts in (asked, known) if parts)
    values = [lowering.built(part.args[1] if part.op is Op.COMPARE else part) for part in (*asked, *known)]
    values += lowering.indices(indices_of(call)) if call.name.subscript == RUNNING else ()
    return sympy.exp(Function(f"log {name}({shape})")(*values))


def _role(argument: Node) -> str:
    """Which variable an argument gives a value: p(x_i) and p(y_i) are two functions."""
    names = [part.base for part in nodes(argument) if part.op in (Op.SYMBOL, Op.ENTRY)]
    return names[0] if names else ""


def _variable(lowering: Lowering, node: Node) -> Expr:
    if node.text in lowering.labels:
        return Symbol(str(lowering.spelling.get(node.text, node.text)))
    return lowering.symbol(node.text, replace(lowering.sort(node), traits=frozenset()))


def _total(lowering: Lowering, node: Node) -> Expr | None:
    if not is_over_density(node, lowering.scope):
        return None
    body, variable = node.args[:2]
    if any(part.op is Op.ENTRY and variable in part.args for part in nodes(body)):
        raise Unreadable("it sums over a list of events or values")
    calls = [part for part in nodes(body) if part.op is Op.APPLY and is_density(part, lowering.scope)]
    if variable.op is not Op.SYMBOL or not all(_has_joint_law(lowering, call.text) for call in calls):
        raise Unreadable("it sums a density whose arguments are not plain variables")
    plain = symbol(variable.name._replace(primes=0).key)  # the z′ of ∫p(z′)dz′ is a value of z
    if plain != variable and plain.text not in free_names(body):
        body, variable = substituted(body, {variable.text: plain}), plain
    named = [part for part in nodes(body) if part.op is Op.LAW_DENSITY]
    normal = not calls and node.op is not Op.SUM and all(part.text == "Normal" for part in named)
    if normal and lowering.built(variable).is_commutative:
        return sympy.Integral(lowering.built(body), (lowering.built(variable), -oo, oo))
    return notation.Total(lowering.built(body), _variable(lowering, variable))


def refuse_scaled_densities(sides: Sequence[Node], scope: Scope) -> None:
    """Tables stand in for densities, and never exceed 1. So no bound may rest on the unit of a variable."""
    for part in nodes(*sides):
        is_integral = part.op in (Op.INTEGRAL, Op.ANTIDERIVATIVE)
        if is_integral and _degree(part.args[0], part.args[1], scope) not in (0, 1):
            raise Unreadable("its integral of a density changes with the unit of the variable")
    calls = (part for part in nodes(*sides) if part.op is Op.APPLY and part.name.letter.islower())
    variables = {part for part in nodes(*calls) if part.op is Op.SYMBOL}
    for variable in variables if ZERO not in sides else ():
        if len({_degree(side, variable, scope) for side in sides} - {None}) > 1:
            raise Unreadable("its sides change unequally with the unit of a density's variable")


def _degree(node: Node, variable: Node, scope: Scope) -> float | None:
    """The power in which it holds densities of the variable, if it has one. A difference of logs has none."""
    if node.op is Op.APPLY:
        asked = node.args[2].args[:1] if node.args[2].op is Op.GIVEN else node.args[2:]
        return float(is_density(node, scope) and variable in nodes(*asked))
    degrees = [_degree(arg, variable, scope) for arg in node.args]
    known = [degree for degree in degrees if degree is not None]
    if len(known) < len(degrees):
        return None
    if not any(known):
        return 0.0
    match node.op:
        case Op.MULTIPLY:
            return sum(known)
        case Op.DIVIDE:
            return known[0] - known[1]
        case Op.POWER if node.args[1].op is Op.NUMBER:
            return known[0] * float(node.args[1].text)
        case Op.POWER if node.args[1] == Node(Op.DIVIDE, (ONE, TWO)):
            return known[0] / 2
        case Op.INTEGRAL | Op.ANTIDERIVATIVE:
            return known[0] - (node.args[1] == variable)
    alike = node.op in (Op.ADD, Op.NEGATE) or node.text in ("Abs", "Min", "Max")
    return known[0] if alike and len(set(known)) == 1 else None


def _event(lowering: Lowering, node: Node) -> Basic:
    if node.op is Op.CALL and node.text in ("And", "Or", "Not"):
        return getattr(sympy, node.text)(*(_event(lowering, arg) for arg in node.args))
    if node.op is Op.COMPARE:
        return sympy.Rel(*map(lowering.built, node.args), node.text, evaluate=False)
    if node.op is Op.OPAQUE:
        lowering.guess(f"it gives no meaning to {node.text[:60]}")
    if node.op in (Op.SYMBOL, Op.OPAQUE):
        return lowering.symbol(node.text, _RANDOM)
    raise Unreadable("cannot read an event")


def _condition(lowering: Lowering, node: Node) -> Basic:
    is_event = node.op in (Op.COMPARE, Op.OPAQUE) or node.text in ("And", "Or", "Not")
    if is_event or (node.op is Op.SYMBOL and not lowering.sort(node).is_array):
        return _event(lowering, node)
    return lowering.built(node)


def _average(lowering: Lowering, node: Node) -> Expr:
    below, *operands = node.args
    asked, known = _halves(operands[-1], listed=False)
    values = [lowering.built(operand) for operand in (*operands[:-1], *asked)]
    given = [_condition(lowering, part) for part in known]
    if weights := _weights(lowering, below.args, node):
        if given:
            raise Unreadable("it both names a density and conditions")

        def mean(value: Expr) -> Expr:
            for weight in reversed(weights):
                value = notation.MeanUnder(value, weight)
            return value

        if node.text == "E":
            return mean(values[0])
        if node.text == "Corr" or not all(value.is_commutative for value in values):
            raise Unreadable("cannot read that moment under a named density")
        return mean(product(values[0], values[-1])) - product(mean(values[0]), mean(values[-1]))
    if any(part.op is Op.APPLY and is_density(part, lowering.scope) for part in nodes(node)):
        raise Unreadable("it does not say under which density it averages")
    if len({part.args[0] for part in lowering.parts if part.op is Op.EXPECT}) > 1:
        raise Unreadable("it averages in several ways, and does not say how they differ")
    if free_names(node) and not any(p.op in NAMES and lowering.sort(p).is_random for p in nodes(node)):
        lowering.guess("it does not say what is random")
    if below.args and not all(lowering.sort(part).is_random for part in below.args):
        lowering.guess("it does not say what its average holds fixed")
    if node.text == "Corr":
        spread = sympy.sqrt(product(*(notation.Var(value, *given) for value in values)), evaluate=False)
        return quotient(notation.Cov(*values, *given), spread)
    return {"E": notation.Mean, "Var": notation.Var, "Cov": notation.Cov}[node.text](*values, *given)


def _weights(lowering: Lowering, subscripts: Sequence[Node], average: Node) -> list[Expr]:
    """The densities that the subscripts of an average name; none if they name only variables."""
    found: list[Expr] = []
    for part in subscripts:
        if part.op is Op.DRAWN and part.args[1].op is Op.LAW:
            found.append(notation.Pdf(_variable(lowering, part.args[0]), law(lowering, part.args[1])))
        elif part.op is Op.DRAWN and part.args[1].op is Op.SYMBOL and not _calls(lowering, part.args[1]):
            drawn = [_variable(lowering, s.args[0]) for s in subscripts if s.args[1:] == part.args[1:]]
            found.append(notation.density(str(part.args[1].text), drawn))
        elif (weight := part.args[1] if part.op is Op.DRAWN else part).op is Op.LAW_DENSITY or is_density(
            weight, lowering.scope
        ):
            found.append(_distribution(lowering, weight))
        elif part.op not in (Op.SYMBOL, Op.ENTRY):
            raise Unreadable("cannot read the subscript of an average")
    if not all(isinstance(weight, (notation.Density, notation.Pdf)) for weight in found):
        raise Unreadable("it averages under a density whose arguments are not plain variables")
    return list(dict.fromkeys(found))


def _calls(lowering: Lowering, name: Node) -> set[Node]:
    return {part for part in lowering.parts if part.op is Op.APPLY and part.text == name.text}


def _distribution(lowering: Lowering, node: Node) -> Basic:
    """A law or a density. A bare q is the q(z) of the same claim."""
    if node.op is Op.LAW:
        return law(lowering, node)
    if node.op is Op.SYMBOL:
        if len(calls := _calls(lowering, node)) > 1:
            raise Unreadable(f"cannot tell which of its densities {node.text} is")
        called = (part for part in lowering.parts if part.op is Op.APPLY)
        others = {_variables(call)[0] for call in called if is_density(call, lowering.scope)}
        inner = next(iter(others)) if len(others) == 1 else (symbol(conventions.VARIABLES[0]),)
        if not calls and (len(others) > 1 or any(part.op is Op.EXPECT for part in lowering.parts)):
            lowering.guess(f"it does not say of what {node.text} is the density")
        node = calls.pop() if calls else Node(Op.APPLY, (Node(Op.LABEL, node.args), ZERO, *inner), node.text)
    if node.op is Op.APPLY and isinstance(found := density(lowering, node), notation.Density):
        return found
    if node.op is Op.LAW_DENSITY:
        return lowering.built(node)
    raise Unreadable("it speaks of a density that we cannot model")


def _information(lowering: Lowering, node: Node) -> Expr:
    if node.text == "KL":
        return notation.KL(*(_distribution(lowering, arg) for arg in node.args))
    first = node.args[0]
    if (
        node.text == "H"
        and first.op in (Op.APPLY, Op.SYMBOL)
        and first.name.letter in conventions.PLAIN_DENSITIES
    ):
        return notation.Entropy(_distribution(lowering, node.args[0]))
    asked, known = _halves(node.args[-1])
    groups = [*(_halves(arg)[0] for arg in node.args[:-1]), asked]
    values = [[_condition(lowering, part) for part in group] for group in groups]
    head = notation.Entropy if node.text == "H" else notation.Information
    operands = (group[0] if len(group) == 1 else Tuple(*group) for group in values)
    return head(*operands, *(_condition(lowering, part) for part in known))
