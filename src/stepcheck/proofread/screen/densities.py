"""Densities as the marginals of one law: a mixture of a few laws under which all variables are independent.

Nothing is independent in the mixture. Yet a variable is summed out just by leaving out its factor, so that
a law may have any number of them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from stepcheck.context.definitions import arguments_of, indices_of
from stepcheck.proofread.screen import calculus
from stepcheck.proofread.screen.joint import THE_LAW, VARIABLES, Setting, settings, split, unprimed
from stepcheck.proofread.screen.values import Unvalued, Value, flat, total, whole
from stepcheck.read.latex.tree import TWO, Node, Op, call, letters_in, nodes, number

if TYPE_CHECKING:
    from stepcheck.proofread.screen.model import Model

COMPONENTS = 3
APART = 1e-4
MAX_AVERAGED = 4  # variables

Law = tuple[Hashable, tuple[Value, ...]]  # its name, and the values of its subscripts
Factor = tuple[Hashable, Sequence[float]]  # a variable, and its probability in each component


def support(model: Model, variable: Node) -> list[Value]:
    joint = model.cast.joint
    if variable.text in joint.literals:
        return model.each(joint.literals[variable.text])
    ranges = [
        [model.at(value, run.args[1], x) for x in calculus.points(model, run)]
        for run, value in (joint.ranges.get(variable.base, ()) if variable.op in VARIABLES else ())
    ]
    if any(flat(other) != flat(ranges[0]) for other in ranges[1:]):
        raise Unvalued("its sums disagree on the values of a variable")
    return ranges[0] if ranges else calculus.sample(model, variable)


def _factor(model: Model, law: Law, key: Hashable, variable: Node | None, value: Value) -> Factor:
    def sizes(x: Value) -> list[float]:
        sines = model.sines((law[0], key), (*flat([x]), *law[1]))
        # The part with no knob keeps a solver from making everything uniform and independent.
        knobs = (model.knob((law[0], key, at), 0.7, 1.4) for at in range(COMPONENTS))
        return [math.exp(knob * sines[at] + sines[at + 2] / 2) for at, knob in enumerate(knobs)]

    if (known := model.known.get(place := ("support", law, key))) is None:
        values = support(model, variable) if variable and variable.op in VARIABLES else (0.0, 1.0)
        rows = [*map(sizes, values)]
        if any(math.dist(*pair) < APART for pair in itertools.pairwise(rows)):
            raise Unvalued("two values of a variable have run together")  # a solver's way to cheat
        known = model.known[place] = None, [*map(sum, zip(*rows, strict=True))]
    return key, [size / mass for size, mass in zip(sizes(value), known[1], strict=True)]


def _factors(model: Model, law: Law, items: Sequence[Setting]) -> Iterator[Factor]:
    joint = model.cast.joint
    for variable, value, last in items:
        if last:
            start, end = (whole(model.value(name.args[0])) for name in (variable, last))
            assert value
            for place in map(number, range(start, end + 1)):
                member, own = (Node(Op.ENTRY, (place,), name.base) for name in (variable, value))
                yield from _factors(model, law, [Setting(member, own)])
        elif value is None or variable.op not in VARIABLES:
            names = () if value == variable else sorted(letters_in(variable) & {*model.bound})
            key = repr(variable), *flat([model.bound[name] for name in names])
            yield _factor(model, law, key, None, 1.0 if value is None else model.value(value))
        elif variable.base in joint.partitions and variable.args:
            yield _factor(model, law, variable.base, variable, model.value(variable.args[0]))
        elif variable.text not in joint.dropped:
            yield _factor(model, law, model.slot(variable), variable, model.value(value))


def _mass(model: Model, law: Law, factors: Sequence[Factor]) -> float:
    sines = model.sines(law[0], law[1])
    weights = [math.exp(model.knob((law[0], at), 0.3, 0.9) * sines[at]) for at in range(COMPONENTS)]
    return float(sum(map(math.prod, zip(weights, *(sizes for _, sizes in factors), strict=True))))


def _conditional(model: Model, law: Law, asked: Sequence[Setting], given: Sequence[Setting]) -> float | None:
    """None if it has a variable twice."""
    below = [*_factors(model, law, given)]
    above = [*_factors(model, law, asked), *below]
    distinct = len({key for key, _ in above}) == len(above)
    return _mass(model, law, above) / _mass(model, law, below) if distinct else None


def _law(model: Model, mass: Node) -> Law:
    if shared := model.cast.joint.law(mass):
        return shared, ()
    slot = model.slot(mass)
    return slot, tuple(flat([] if slot != mass.text else model.each(indices_of(mass))))


def density(model: Model, node: Node) -> Value:
    joint, arguments = model.cast.joint, arguments_of(node)
    if joint.is_on:
        halves = joint.read(node)
        plain = all(i.variable.op in (*VARIABLES, Op.COMPARE) or i.value != i.variable for i in halves[0])
        plain &= all(i.value or i.variable.op is Op.COMPARE for half in halves for i in half)
    else:
        halves = tuple([Setting(unprimed(name), name) for name in half] for half in split(node))  # type: ignore[assignment]
        plain = all(argument.op is Op.SYMBOL for argument in arguments)
    if plain and (found := _conditional(model, _law(model, node), *halves)) is not None:
        return found
    shape = model.slot(node), *map(len, split(node)), *(a.base for a in arguments if a.op in VARIABLES)
    return model.wave(shape, flat(model.each(arguments)))  # an unknown function, then


def probability(model: Model, node: Node) -> Value:
    if (found := _conditional(model, (THE_LAW, ()), *model.cast.joint.read(node))) is None:
        raise Unvalued("an event has a variable twice")
    return found


def _step_law(model: Model) -> Law:
    """The law of a mean or an entropy that names none."""
    joint = model.cast.joint
    laws = {_law(model, mass) for mass in joint.own}
    if len(laws) > 1 or any(mass.op is Op.APPLY and model.fits(mass) for mass in joint.own):
        raise Unvalued("it does not say under which law it averages")
    return laws.pop() if laws else (THE_LAW, ())


def _variable(model: Model, name: Node) -> Node:
    """X is the variable of p(x)."""
    small = name._replace(text=name.name._replace(letter=name.name.letter.lower()).key)
    asked = model.cast.joint.asked
    return small if name.text not in asked and small.text in asked else name


def _outcomes(
    model: Model, names: Sequence[Node], given: Sequence[Setting]
) -> Iterator[tuple[dict[Hashable, Value], float]]:
    if not 0 < len(names) <= MAX_AVERAGED or any(name.op not in VARIABLES for name in names):
        raise Unvalued("it does not say over what it averages")
    law, variables = _step_law(model), [_variable(model, name) for name in names]
    known = [
        item._replace(variable=_variable(model, item.variable)) if item.value else item for item in given
    ]
    asked = [Setting(*pair) for pair in zip(variables, names, strict=True)]
    for values in itertools.product(*(support(model, variable) for variable in variables)):
        outcome = dict(zip(map(model.slot, names), values, strict=True))
        if (mass := model.within(outcome, lambda: _conditional(model, law, asked, known))) is None:
            raise Unvalued("it averages over a variable that is given")
        yield outcome, mass


def mean(model: Model, node: Node, compute: Callable[[], Value]) -> Value:
    """Over its random names and those that have a density. Any other subscript is a parameter."""
    cast, (below, *operands) = model.cast, node.args

    def varies(name: Node) -> bool:
        return _variable(model, name).text in cast.joint.asked or cast.sort(name).is_random

    given = settings(operands[-1].args[1].args) if operands[-1].op is Op.GIVEN else []
    if len(below.args) == 1 and below.args[0].op is Op.GIVEN:  # as in E_{z|x}
        below, known = below.args[0].args
        given += settings(known.args)
    if any(name.op not in VARIABLES for name in below.args):
        raise Unvalued("it does not say over what it averages")
    given += settings([name for name in below.args if not varies(name)])
    fixed = {item.variable for item in given}
    inside = [name for name in below.args if varies(name)] or nodes(*operands)
    names = [name for name in dict.fromkeys(inside) if name.op in VARIABLES and varies(name)]
    values = {model.slot(i.variable): model.value(i.value) for i in given if i.value and i.variable in names}
    outcomes = _outcomes(model, [name for name in names if name not in fixed], given)
    return total([mass * model.within(values | outcome, compute) for outcome, mass in outcomes], model.noise)


def information(model: Model, node: Node) -> Value:
    """H(X | Y) and I(X; Y | Z), in bits if the step has a logarithm to the base 2."""
    *groups, last = node.args
    asked, known = (half.args for half in last.args) if last.op is Op.GIVEN else ((last,), ())
    first, second = ([item.variable for item in settings(group)] for group in (groups, asked))
    given = [item for item in settings(known) if item.value != item.variable]
    averaged = [item.variable for item in settings(known) if item not in given]

    def entropy(*names: Node) -> float:
        outcomes = _outcomes(model, list(dict.fromkeys(names)), given) if names else ()
        return -sum(mass * math.log(mass) for _, mass in outcomes)

    terms = [entropy(*second, *averaged), -entropy(*averaged)]
    if node.text == "I":
        terms += [entropy(*first, *averaged), -entropy(*first, *second, *averaged)]
    return total(terms, model.noise) / (math.log(2) if call("log", TWO) in model.cast.dependence.parts else 1)
