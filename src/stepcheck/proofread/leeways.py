"""Which leeways are worth giving a step, and how those that it needed are put to its author."""

from collections.abc import Iterator, Sequence

from stepcheck.conventions import RANDOM_VARIABLES
from stepcheck.proofread.reading import Read
from stepcheck.proofread.screen.cast import Cast
from stepcheck.proofread.screen.extrema import selector
from stepcheck.proofread.screen.intervals import comparisons, is_of_counts
from stepcheck.proofread.screen.joint import DOTS, TOTALS, Joint, is_everywhere, labelled, split, weights_in
from stepcheck.proofread.screen.leeway import LENIENT, Leeway
from stepcheck.proofread.screen.moments import described, is_moment
from stepcheck.proofread.screen.signals import is_step, signal_in
from stepcheck.proofread.task import Premise
from stepcheck.read.latex.ranks import is_density, sort_of_name
from stepcheck.read.latex.tree import INFINITY, Equation, Node, Op, letters_in, name_of, nodes, symbol
from stepcheck.sorts import Form, Sort

_OF_CHANCE = (Op.EXPECT, Op.PROBABILITY, Op.INFORMATION)


def leeways(reading: Read, premises: Sequence[Premise]) -> Iterator[frozenset[Leeway]]:
    parts = list(nodes(*reading.sides))
    names = {part.text for part in parts} | {part.base for part in parts if part.op in (Op.SYMBOL, Op.ENTRY)}
    forms = {sort.form for key, sort in reading.scope.sorts.items() if key in names}
    derivatives = [part for part in parts if part.op in (Op.DERIVATIVE, Op.NABLA)]
    base = _formal(reading)
    if Form.OPERATOR in forms and any(premise.left.text == "commutator" for premise in premises):
        yield base | {Leeway.CANONICAL}
    yield from dict.fromkeys((base, frozenset[Leeway]()))
    if any(part.args[0].op is not Op.SYMBOL for part in derivatives):
        yield base | {Leeway.VARYING}
    if derivatives and Form.VECTOR in forms:
        yield base | {Leeway.LAYOUT}
    if Form.MATRIX in forms:
        yield base | {Leeway.SYMMETRIC}
    if any(part.op is Op.EXPECT for part in parts):
        yield base | {Leeway.INDEPENDENT}


def further_leeways(reading: Read, premises: Sequence[Premise]) -> Iterator[frozenset[Leeway]]:
    """Those that give its notation a meaning which the engine lacks. Only the likeliest readings get them."""
    parts = list(nodes(*reading.sides))
    base = _formal(reading)
    yield from (joint := [base | leeway for leeway in _of_joint_laws(reading, parts)])
    events = comparisons(reading.sides)
    if any(event.text != "==" for event in events):
        yield frozenset({Leeway.INTERVALS})
        yield frozenset({Leeway.INTERVALS, Leeway.COUNT if is_of_counts(events) else Leeway.CONTINUOUS})
    if any(part.op is Op.EXPECT for part in parts) and any(map(is_moment, parts)):
        yield (named := base | {Leeway.MOMENTS})
        yield named | {Leeway.INDEPENDENT}
        if any(part.op is Op.ENTRY for part in nodes(*reading.sides, *(p.right for p in premises[:6]))):
            yield named | {Leeway.INDEPENDENT, Leeway.ALIKE}
    if not premises:
        yield from (base | leeway for leeway in _of_means(parts))
        yield from [base | {Leeway.STILL}] * _differentiates_constant(parts)
    if any(map(signal_in, nodes(*reading.sides, *(premise.right for premise in premises[:2])))):
        yield from dict.fromkeys((base | {Leeway.SIGNALS}, frozenset({Leeway.SIGNALS})))
    if reading.relation == "=" and (selectors := [found for part in parts if (found := selector(part))]):
        yield (selecting := (joint or [base])[0] | {Leeway.SELECTING})
        yield from [selecting | {Leeway.LOGARITHMIC}] * any(found.is_place for found in selectors)


def _formal(reading: Read) -> frozenset[Leeway]:
    return frozenset({Leeway.FORMAL} if is_endless(reading.sides) else ())


def is_endless(sides: Equation) -> bool:
    return any(
        part.op in (Op.INTEGRAL, Op.ANTIDERIVATIVE, Op.LIMIT) or (part.op is Op.SUM and INFINITY in part.args)
        for part in nodes(*sides)
    )


def _of_joint_laws(reading: Read, parts: Sequence[Node]) -> Iterator[frozenset[Leeway]]:
    calls = [part for part in parts if part.op is Op.APPLY and is_density(part, reading.scope)]
    kinds = {part.op for part in parts}
    calls += [part for part in parts if labelled(part)]
    if not (calls or kinds & {Op.PROBABILITY, Op.INFORMATION} or weights_in(reading.sides)):
        return
    items = [item for call in calls for half in split(call) for item in half]
    plain = all(item.op is Op.SYMBOL and not item.name.subscript for item in items)
    mixed = len({call.text for call in calls} | kinds.intersection(_OF_CHANCE)) > 1
    if mixed or not plain or any(p.text == DOTS for p in parts) or kinds & {*TOTALS, Op.INFORMATION}:
        yield frozenset({Leeway.JOINT})
    lenient = frozenset({Leeway.JOINT, Leeway.PARAMETERS, Leeway.EXHAUSTED})
    joint = Joint(reading.sides, parts, lambda name: sort_of_name(name, reading.scope) or Sort(), lenient)
    if joint.dropped:
        yield lenient - {Leeway.EXHAUSTED}
    if joint.literals:
        yield lenient - {Leeway.PARAMETERS}


def _of_means(parts: Sequence[Node]) -> Iterator[frozenset[Leeway]]:
    means = [part for part in parts if part.op is Op.EXPECT]
    names = {name for mean in means for name in nodes(*mean.args[1:]) if name.op in (Op.SYMBOL, Op.ENTRY)}
    if len({name.base for name in names}) > 1:
        yield frozenset({Leeway.CONSTANT})
    if any(name.op is Op.ENTRY for name in names):
        yield frozenset({Leeway.ALIKE, Leeway.INDEPENDENT})


def _differentiates_constant(parts: Sequence[Node]) -> bool:
    """Whether one term shows the variable and another does not, as when a sum is done term by term."""
    slopes = (part for part in parts if part.op is Op.DERIVATIVE and part.args[0].op is not Op.SYMBOL)
    kinds = {(part.args[1], part.args[1].text in letters_in(part.args[0])) for part in slopes}
    return any((variable, not shown) in kinds for variable, shown in kinds)


def tests_edits(leeway: frozenset[Leeway], reading: Read) -> bool:
    """A sum of probabilities or an integral may not be over all values, and then fixes no number."""

    def has_chance(side: Node) -> bool:
        return any(
            p.op in _OF_CHANCE or (p.op is Op.APPLY and is_density(p, reading.scope)) or labelled(p)
            for p in nodes(side)
        )

    if Leeway.JOINT in leeway and not leeway & LENIENT:
        integrals = (part for part in nodes(*reading.sides) if part.op is Op.INTEGRAL)
        return all(map(has_chance, reading.sides)) and all(map(is_everywhere, integrals))
    return not leeway & LENIENT


def taken_for_granted(reading: Read, cast: Cast) -> tuple[str, ...]:
    used = letters_in(*reading.sides)
    drawn = sorted(key for key in used if name_of(key).letter in RANDOM_VARIABLES)
    drawn = drawn or sorted(key for key in used if cast.sort(symbol(key)).is_random)
    names = {
        Leeway.SYMMETRIC: [key for key in cast.symmetric if key in used] or cast.symmetric,
        Leeway.INDEPENDENT: sorted(cast.random),
        Leeway.ALIKE: sorted(cast.random & cast.lists or cast.random),
        Leeway.CONTINUOUS: drawn,
        Leeway.COUNT: drawn,
        Leeway.CONSTANT: sorted(cast.constants),
        Leeway.SIGNALS: sorted({p.text for p in cast.dependence.parts if p.op is Op.APPLY and is_step(p)}),
        Leeway.PARAMETERS: cast.joint.dropped,
        Leeway.EXHAUSTED: sorted(cast.joint.literals),
    }
    meant = tuple(f"{name_of(key).plain} {described(meaning)}" for key, meaning in cast.moments.items())
    return meant + tuple(
        f"{', '.join(name_of(key).plain for key in keys)} {leeway}"
        for leeway, keys in names.items()
        if leeway in cast.leeway and keys
    )
