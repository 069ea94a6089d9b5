"""Which calls are densities, and of which variables they and the events speak."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from stepcheck.context.definitions import arguments_of, is_name
from stepcheck.conventions import DENSITIES, OF_ONE_LAW, PARAMETERS, RANDOM_VARIABLES, WEIGHTS
from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    UNSTATED,
    ZERO,
    Node,
    Op,
    added,
    letters_in,
    negated,
    nodes,
    number,
    symbol,
)
from stepcheck.sorts import Form, Sort

VARIABLES = (Op.SYMBOL, Op.ENTRY)
TOTALS = (Op.SUM, Op.INTEGRAL, Op.ANTIDERIVATIVE)
_EVENTS = (Op.COMPARE, Op.OPAQUE)
THE_LAW = "p"
DOTS = r"\dots"
_LABEL = re.compile(r"[A-Z](,?[A-Z])*(mid[A-Z](,?[A-Z])*)?")
_END = r"(\d|[A-Za-z])(?:([-+])(\d))?"
_SPAN = re.compile(f"{_END}:{_END}")


class Setting(NamedTuple):
    """One item of p(x, Z = k, x_1, …, x_n | A). An event with no value just occurs."""

    variable: Node
    value: Node | None
    last: Node | None = None  # of a run


def split(node: Node) -> tuple[Sequence[Node], Sequence[Node]]:
    """What a density or a probability is of, and what is given."""
    items = node.args[2:] if node.op is Op.APPLY else node.args
    if len(items) == 1 and items[0].op is Op.GIVEN:
        return items[0].args[0].args, items[0].args[1].args
    return items, ()


@lru_cache(maxsize=1024)
def unprimed(name: Node) -> Node:
    """The x′ of ∫p(x′)dx′ is a value of x."""
    return name._replace(text=name.name._replace(primes=0).key) if name.op in VARIABLES else name


@lru_cache(maxsize=1024)
def signature(node: Node) -> str:
    """Tells p(x | z) from p(z | x)."""
    asked, given = (
        ",".join(unprimed(item).text if item.op is Op.SYMBOL else repr(item) for item in side)
        for side in split(node)
    )
    return f"{node.text}({asked}|{given})"


def settings(items: Sequence[Node], whole: Sequence[str] = ()) -> list[Setting]:
    """A name in `whole` is one variable, though it is written x_{1:n}."""
    found: list[Setting] = []
    pending = list(items[::-1])
    while pending:
        item = pending.pop()
        lists = item.op is Op.OPAQUE and any(part.text == DOTS for part in item.args)
        if lists or item.op is Op.TUPLE or (item.op is Op.CALL and item.text == "And"):
            pending += item.args[::-1]
        elif item.text == DOTS and found and pending and (run := _run(found[-1], *settings([pending[-1]]))):
            found[-1] = run
            pending.pop()
        elif item.op is Op.COMPARE and item.text == "==":
            found.append(Setting(*item.args))
        elif (
            item.op is Op.SYMBOL and item.text not in whole and (span := _SPAN.fullmatch(item.name.subscript))
        ):
            first, last = (_member(item, *span.groups()[at : at + 3]) for at in (0, 3))
            found.append(Setting(first, first, last))
        else:
            found.append(
                Setting(unprimed(item), None if item.op in _EVENTS or item.text in ("Or", "Not") else item)
            )
    return found


def _run(first: Setting, last: Setting, *more: Setting) -> Setting | None:
    """x_1, …, x_n, or X_1 = x_1, …, X_n = x_n."""
    pairs = (first.variable, last.variable), (first.value, last.value)
    for one, other in pairs:
        if not one or not other or {one.op, other.op} - {*VARIABLES} or one.base != other.base:
            return None
        if len(one.args) != 1 or (one.args, other.args) != (first.variable.args, last.variable.args):
            return None
    return None if more or first.last or len(last.variable.args) != 1 else first._replace(last=last.variable)


def labelled(call: Node) -> list[Node]:
    """The variables that the subscript of f_X(x), p_{XY}(x, y) or f_{X|Y}(x | y) names."""
    if (
        call.op is not Op.APPLY
        or call.name.letter not in OF_ONE_LAW
        or call.name.accents
        or call.args[1] != ZERO
    ):
        return []
    label = call.name.subscript
    letters = re.findall("[A-Z]", label) if _LABEL.fullmatch(label) else []
    fits = len(letters) == len(arguments_of(call)) and ("mid" in label) == (call.args[-1].op is Op.GIVEN)
    return [*map(symbol, letters)] if fits and RANDOM_VARIABLES.issuperset(letters) else []


def _member(run: Node, start: str, sign: str | None, step: str | None) -> Node:
    index = number(start) if start.isdigit() else symbol(start)
    if step:
        index = added(index, negated(number(step)) if sign == "-" else number(step))
    return Node(Op.ENTRY, (index,), run.base)


class Joint:
    """Without the leeway of that name, it knows only the densities of plain names."""

    def __init__(
        self,
        claim: Sequence[Node],
        parts: Sequence[Node],
        sort: Callable[[Node], Sort],
        leeway: frozenset[Leeway],
    ) -> None:
        self.is_on = Leeway.JOINT in leeway
        calls = [part for part in parts if part.op is Op.APPLY]
        means = [part for part in parts if part.op is Op.EXPECT]
        weights = {part.text for mean in means for part in nodes(mean.args[0]) if part.op is Op.APPLY}
        own = list(nodes(*claim)) if self.is_on else []
        self.totals = [part for part in own if part.op in TOTALS]
        weights |= {call.text for call in weights_in(claim)} if self.is_on else set()
        self.examples: dict[str, Node] = {}  # a call of each density
        for call in calls:
            usual = call.name.letter in DENSITIES and (self.is_on or is_name(call))
            if (
                call.text in weights
                or call.args[-1].op is Op.GIVEN
                or (self.is_on and labelled(call))
                or sort(call).form is Form.DENSITY
                or (usual and len({signature(other) for other in calls if other.text == call.text}) > 1)
            ):
                self.examples.setdefault(call.text, call)
        self.whole = [total.args[1].text for total in self.totals]
        self.listed = {part: self.read(part) for part in parts if self.is_on and self.is_mass(part)}
        self.own = [part for part in own if part in self.listed]
        self.asked = {item.variable.text for part in self.own for item in self.listed[part][0]}
        self.runs = [item for halves in self.listed.values() for half in halves for item in half if item.last]
        shapes = {(call.text, signature(call).partition("(")[2]) for call in self.own if call.op is Op.APPLY}
        shapes = {(text, shape) for text, shape in shapes if text in OF_ONE_LAW}
        self.is_one_law = self.is_on and len(shapes) == len({shape for _, shape in shapes})
        self.partitions: set[str] = set()  # the B_i are the values of one variable
        self.ranges: dict[str, list[tuple[Node, Node]]] = {}  # the totals that run over a variable's values
        self.find_ranges()
        self.dropped = self.parameters(claim) if Leeway.PARAMETERS in leeway else []
        self.literals = self.listed_values() if Leeway.EXHAUSTED in leeway else {}

    def is_mass(self, part: Node) -> bool:
        return part.op is Op.PROBABILITY or (part.op is Op.APPLY and part.text in self.examples)

    def read(self, mass: Node) -> tuple[list[Setting], list[Setting]]:
        asked, given = split(mass)
        if variables := labelled(mass):
            items = [*map(Setting, variables, (*asked, *given))]
            return items[: len(asked)], items[len(asked) :]
        return settings(asked, self.whole), settings(given, self.whole)

    def items(self, mass: Node) -> list[Setting]:
        return [item for half in self.listed[mass] for item in half]

    def law(self, mass: Node) -> str | None:
        """Bayes' rule is often written with π for the prior and f or p for the rest."""
        shared = mass.op is Op.PROBABILITY or (
            self.is_one_law and (mass.text in OF_ONE_LAW or bool(labelled(mass)))
        )
        return THE_LAW if shared else None

    def find_ranges(self) -> None:
        for total in filter(self.is_complete, self.totals):
            dummy = total.args[1]
            masses = (factor for factor in _factors(total.args[0]) if factor in self.listed)
            for variable, value, last in (item for mass in masses for item in self.listed[mass][0]):
                if last or value is None or variable.op not in VARIABLES:
                    continue
                if variable.args == (dummy,) and value == variable and self.is_alone(variable.base):
                    self.partitions.add(variable.base)
                    self.ranges.setdefault(variable.base, []).append((total, dummy))
                elif dummy in (value, *value.args) and len(value.args) < 2 and dummy not in variable.args:
                    is_own = unprimed(value) == variable and (
                        total.op is not Op.SUM or UNSTATED in total.args
                    )
                    self.ranges.setdefault(variable.base, []).extend([(total, value)] * (not is_own))

    def is_alone(self, base: str) -> bool:
        """Whether no density has two members of that family, or their whole list."""
        kin = ([i for i in self.items(mass) if i.variable.base == base] for mass in self.own)
        return all(len(own) < 2 and all(len(i.variable.args) == 1 and not i.last for i in own) for own in kin)

    def is_complete(self, total: Node) -> bool:
        """Whether it may run over all the values that there are."""
        lower, upper = total.args[2:] or (UNSTATED, UNSTATED)
        if total.op is Op.SUM:
            plain = upper.op in (Op.NUMBER, Op.CONSTANT, Op.SYMBOL) and upper.text not in self.whole
            return plain and lower in (UNSTATED, ZERO, ONE, negated(INFINITY))
        ranges = {other.args[2:] for other in self.totals if other.args[1] == total.args[1]}
        return is_everywhere(total) or (self.is_on and ranges in ({(ZERO, INFINITY)}, {(ZERO, ONE)}))

    def parameters(self, claim: Sequence[Node]) -> list[str]:
        """Those that are only ever given, and that some density leaves out though both sides have them."""
        given = [
            {i.variable.text for i in self.listed[mass][1] if i.value == i.variable} for mass in self.own
        ]
        names = {i.variable for mass in self.own for i in self.listed[mass][1] if i.variable.op is Op.SYMBOL}
        everywhere = [part for part in nodes(*claim) if part.op in VARIABLES]
        return sorted(
            name.text
            for name in names
            if name.name.letter in PARAMETERS
            and name.text not in {*self.asked, *self.whole}
            and not all(name.text in own for own in given)
            and all(name.text in letters_in(side) for side in claim)
            and all(part == name for part in everywhere if part.name.letter == name.name.letter)
        )

    def listed_values(self) -> dict[str, list[Node]]:
        """Of the variables that are set to several numbers, and to nothing else."""
        found: dict[str, dict[Node | None, None]] = {}
        for item in (item for mass in self.own for item in self.items(mass)):
            for name in nodes(item.variable):
                found.setdefault(name.text, {})[item.value if name == item.variable else None] = None
        literal = {key: [v for v in own if v and not letters_in(v)] for key, own in found.items()}
        return {key: own for key, own in literal.items() if 1 < len(own) == len(found[key])}


def is_everywhere(integral: Node) -> bool:
    return integral.args[2:] in ((), (negated(INFINITY), INFINITY)) or integral.args[2].op is Op.OPAQUE


def weights_in(claim: Sequence[Node]) -> list[Node]:
    """The f(x) of ∫g(x) f(x) dx beside a mean, and the p(x) of Σ_x p(x) = 1."""
    parts = list(nodes(*claim))
    means = [part for part in parts if part.op in (Op.EXPECT, Op.INFORMATION)]
    letters = WEIGHTS - letters_in(*means) if means else DENSITIES if ONE in claim else ()
    totals = [part for part in parts if part.op in TOTALS]
    dummies = {total.args[1] for total in totals}
    return [
        call
        for total in totals
        if means or total.args[2:] in ((UNSTATED, UNSTATED), (negated(INFINITY), INFINITY))
        for call in _factors(total.args[0])
        if call.op is Op.APPLY and call.name.letter in letters and is_name(call)
        if {*arguments_of(call)} <= dummies and "mid" not in call.name.subscript
    ]


def _factors(term: Node) -> Iterator[Node]:
    if term.op is Op.MULTIPLY:
        for factor in term.args:
            yield from _factors(factor)
    elif term.op in (Op.NEGATE, Op.DIVIDE, *TOTALS):
        yield from _factors(term.args[0])
    else:
        yield term
