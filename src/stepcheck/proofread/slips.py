"""The slips that people make in a formula, undone one at a time in its tree.

This is for the search, which tries hundreds. `edits` then finds the one that worked in the author's source.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import pi

from stepcheck.conventions import COUNTING
from stepcheck.proofread.sites import Site, is_open, replaced, replaced_throughout
from stepcheck.proofread.task import Slip
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    PI,
    PLUS_MINUS,
    TWO,
    ZERO,
    E,
    I,
    Node,
    Op,
    added,
    call,
    free_names,
    has,
    multiplied,
    negated,
    nodes,
    number,
)

_PAIRS = "sin-cos sinh-cosh tan-cot tanh-coth sin-sinh cos-cosh tan-tanh sec-csc asin-acos asin-atan"
LOOKALIKES = [tuple(pair.split("-")) for pair in _PAIRS.split()]
_LEAVES = (Op.SYMBOL, Op.ENTRY)
_RATES = (Op.DIVIDE, Op.DERIVATIVE)
_EVENTS = (Op.GIVEN, Op.PROBABILITY)
_LINEAR = {Op.EXPECT: 1, Op.SUM: 0}  # a power may stand on the wrong side of these, and of their operand
_HALF = Node(Op.DIVIDE, (ONE, TWO))
_HABITS = (Slip.SIGN, Slip.POWER, Slip.TRANSPOSE, Slip.LETTER)
MAX_PIECES = 8  # letters, or factors, that are tried in each place
MAX_DENOMINATOR = 120

Fit = Callable[[Callable[[Node], Node]], float | None]  # the number that makes a member right, if put there


@dataclass
class Slips:
    """What is put in comes from the member, from the other side, or from the premises in `others`."""

    member: Node
    others: Sequence[Node]  # the other side first
    arrays: bool = False
    fit: Fit | None = None

    def of(self, kinds: Sequence[Slip]) -> Iterator[tuple[Slip, Node]]:
        """The member after each edit, with the likeliest places first."""
        for copied in (False, True):
            for kind in kinds:
                for site in self.sites:
                    if site.copied == copied and (not site.in_event or kind in (Slip.LETTER, Slip.ORDER)):
                        for slip, new in _CHANGES[kind](self, site):
                            yield slip, replaced(self.member, site.path, new)
            for kind in (kind for kind in kinds if kind in _HABITS and not copied):
                for site in self.repeated:
                    for slip, new in _CHANGES[kind](self, site):
                        yield slip, replaced_throughout(self.member, site.node, new)

    @cached_property
    def repeated(self) -> list[Site]:
        """One of each set of equal parts, where a slip may have been copied along: a count, if any is."""
        alike = defaultdict(list)
        for site in self.sites:
            alike[site.node].append(site)
        sets = (sites for node, sites in alike.items() if len(sites) > 1 and free_names(node))
        sets = (sites for sites in sets if not any(site.in_event for site in sites))
        return [max(sites, key=lambda site: site.is_count and not site.is_term) for sites in sets]

    @cached_property
    def sites(self) -> list[Site]:
        shared = {part for part in nodes(self.others[0]) if any(arg.args for arg in part.args)}
        found = [Site(self.member, None, (), False, False)]
        for node, _, path, copied, in_event in found:
            copied, in_event = copied or node in shared, in_event or node.op in _EVENTS
            found += [
                Site(arg, node, (*path, place), copied or node.op is Op.APPLY, in_event)
                for place, arg in enumerate(node.args)
                if is_open(node, place) and arg != PLUS_MINUS
            ]
        return found

    @cached_property
    def parts(self) -> list[Node]:
        """Those that the member lacks come first."""
        own = set(nodes(self.member))
        found = dict.fromkeys(part for tree in (self.member, *self.others) for part in nodes(tree))
        return sorted(found, key=lambda part: part in own)

    @cached_property
    def letters(self) -> list[Node]:
        own, theirs = ({part for part in nodes(tree) if part.op in _LEAVES} for tree in self.sides)
        found = [part for part in self.parts if part.op in _LEAVES and part != PLUS_MINUS]
        return sorted(found, key=lambda letter: letter not in own | theirs)[:MAX_PIECES]

    @cached_property
    def factors(self) -> list[Node]:
        calls = [part for part in nodes(self.others[0]) if part.op in (Op.APPLY, Op.PROBABILITY)]
        calls += [c.having(*c.args[:2], arg) for c in calls if len(c.args) > 3 for arg in c.args[2:]]
        products = (part for part in nodes(self.others[0]) if part.op in (Op.MULTIPLY, Op.DIVIDE))
        compound = [arg for part in products for arg in part.args if arg.op in (Op.POWER, Op.CALL, Op.ADD)]
        return [*self.letters, *list(dict.fromkeys(calls + compound))[: MAX_PIECES // 2]]

    @cached_property
    def differentiates(self) -> bool:
        return any(p.op is Op.DERIVATIVE or (p.op is Op.APPLY and p.args[1] != ZERO) for p in self.parts)

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.member, self.others[0]


Changes = Iterator[tuple[Slip, Node]]


def _is_variable(site: Site) -> bool:
    return site.parent is not None and site.parent.op is Op.DERIVATIVE and site.path[-1] == 1


def _signs(_: Slips, site: Site) -> Changes:
    if site.is_term and not _is_variable(site) and not (site.is_end and site.node == INFINITY):
        yield Slip.SIGN, _flipped(site.node)


def _flipped(term: Node) -> Node:
    return term.args[0] if term.op is Op.NEGATE else negated(term)


def _sign_pairs(_: Slips, site: Site) -> Changes:
    """Two signs of a sum, as when a minus was not carried through a bracket."""
    terms = site.node.args
    for pair in combinations(terms, 2) if site.node.op is Op.ADD and 2 < len(terms) <= MAX_PIECES else ():
        yield Slip.SIGNS, added(*(_flipped(t) if any(t is one for one in pair) else t for t in terms))


def _numbers(slips: Slips, site: Site) -> Changes:
    node, near = site.node, list[Node]()
    if node.op is Op.NUMBER and node.text.isdecimal() and len(node.text) < 7:
        value = int(node.text)
        scaled = [value * n for n in range(2, 7)] + [value // n for n in range(2, 7) if not value % n]
        others = dict.fromkeys((value + 1, value - 1, *scaled, value + 2, value - 2, *range(1, 7)))
        near = [number(other) for other in others if other > 0 and other != value]
    elif node.op is Op.NEGATE and node.args[0].op is Op.NUMBER:
        return  # its number has a site of its own
    elif site.is_term and not _is_variable(site) and node.op is not Op.NUMBER:
        factors = (TWO, number(3), number(4), PI)
        near = [new for factor in factors for new in (multiplied(factor, node), _over(node, factor))]
    elif node.op is not Op.NUMBER:
        return
    if slips.fit is None or site.is_count:
        is_exponent = site.parent and site.parent.op is Op.POWER  # x¹ is found as x
        yield from ((Slip.NUMBER, new) for new in near if not (is_exponent and new == ONE))
        return
    if node.op is not Op.NUMBER:
        yield from ((Slip.NUMBER, new) for new in near[:2])  # in an exponent, a fit may not settle

    def with_number(value: Node) -> Node:
        return replaced(slips.member, site.path, _scaled(node, value))

    if (fitted := slips.fit(with_number)) and (simple := _simple(fitted)):
        new = _scaled(node, simple)
        yield Slip.NUMBER if new in near else Slip.SCALE, new
    elif fitted and abs(fitted) > 1e-12 and node is slips.member and node.op is Op.NUMBER:
        yield Slip.SCALE, number(repr(fitted))


def _scaled(node: Node, value: Node) -> Node:
    """A number gives way to the value, and anything else is multiplied by it."""
    if node.op is Op.NUMBER:
        return value
    return (
        _over(node, value.args[1])
        if value.op is Op.DIVIDE and value.args[0] == ONE
        else multiplied(value, node)
    )


def _over(above: Node, below: Node) -> Node:
    return Node(Op.DIVIDE, (above, below))


def _simple(value: float) -> Node | None:
    """A simple fraction, or the root of one, or a multiple of π or of 1/π, if the value is that."""
    forms: list[tuple[float, int, Callable[[Node], Node]]] = [
        (abs(value), 8, lambda fraction: fraction),
        (value**2, 8, lambda fraction: Node(Op.POWER, (fraction, _HALF))),
        (abs(value) / pi, 4, lambda fraction: PI if fraction == ONE else multiplied(fraction, PI)),
        (abs(value) * pi, 4, lambda fraction: _over(fraction, PI)),
        (abs(value), MAX_DENOMINATOR, lambda fraction: fraction),  # last, since 355/113 would pass for π
    ]
    for size, most, form in forms:
        fraction = Fraction(size).limit_denominator(most)
        if fraction and abs(fraction - size) < 1e-6 * min(size, 1) and fraction.numerator < 100 * most:
            above, below = number(fraction.numerator), number(fraction.denominator)
            found = form(above if below == ONE else _over(above, below))
            return found if value > 0 else negated(found)
    return None


def _powers(_: Slips, site: Site) -> Changes:
    node, raised = site.node, site.parent and site.parent.op is Op.POWER and site.path[-1] == 0
    if node.op in _LINEAR and (inner := node.args[_LINEAR[node.op]]).op is Op.POWER:
        yield Slip.POWER, inner.having(replaced(node, [_LINEAR[node.op]], inner.args[0]), inner.args[1])
    if node.op is Op.POWER:
        base, exponent = node.args
        yield Slip.POWER, base
        if (place := _LINEAR.get(base.op)) is not None and not has(base.args[place], Op.POWER):
            yield Slip.POWER, replaced(base, [place], node.having(base.args[place], exponent))
    elif node.op is Op.ADD and site.parent and site.parent.op is Op.MULTIPLY:
        yield Slip.POWER, Node(Op.POWER, (node, negated(ONE)))
    elif node.op is Op.DIVIDE:
        yield Slip.POWER, node.args[1] if node.args[0] == ONE else node.having(*node.args[::-1])
    if node.op in (*_LEAVES, Op.CALL, Op.APPLY, Op.ADD, Op.NORM, Op.EXPECT, *_RATES) and not (
        raised or _is_variable(site)
    ):
        yield from ((Slip.POWER, Node(Op.POWER, (node, exponent))) for exponent in (TWO, _HALF))


def _functions(slips: Slips, site: Site) -> Changes:
    """Another function, or a prime, a dot or an imaginary unit too many or too few."""
    node = site.node
    if node.op is Op.CALL:
        for pair in LOOKALIKES:
            if node.text in pair:
                yield Slip.FUNCTION, node._replace(text=pair[pair[0] == node.text])
        if node.text in ("log", "exp", "factorial"):
            yield Slip.FUNCTION, node.args[0]
    elif node.op is Op.POWER and node.args[0] == E:
        yield Slip.FUNCTION, node.args[1]
    elif node.op is Op.DERIVATIVE and node.args[2] in (ONE, TWO):
        yield Slip.FUNCTION, node.having(*node.args[:2], TWO if node.args[2] == ONE else ONE)
    elif node.op is Op.APPLY and node.args[1].op is Op.NUMBER and slips.differentiates:
        orders = (int(node.args[1].text) + step for step in (1, -1))
        others = (node.having(node.args[0], number(n), *node.args[2:]) for n in orders if n >= 0)
        yield from ((Slip.FUNCTION, other) for other in others if len(node.args) == 3)
    elif node.op is Op.SYMBOL and not _is_variable(site):
        rates = (x for x in slips.letters if x != node and x.name.undotted[0] == node.name.undotted[0])
        yield from ((Slip.FUNCTION, rate) for rate in rates if rate.op is Op.SYMBOL)
    elif node.op is Op.EXPECT and node.text in ("E", "Var") and any(p.text == "Var" for p in slips.parts):
        yield Slip.FUNCTION, node._replace(text="Var" if node.text == "E" else "E")
    if node.op is Op.MULTIPLY and I in node.args:
        yield Slip.FUNCTION, multiplied(*(factor for factor in node.args if factor != I))
    elif I in slips.parts and site.is_term and node.op is not Op.NEGATE and not _is_variable(site):
        yield Slip.FUNCTION, multiplied(I, node)
    logarithms = any(part.op is Op.CALL and part.text == "log" for part in slips.parts)
    if logarithms and node.op in (*_LEAVES, Op.APPLY, Op.DET) and not _is_variable(site):
        yield Slip.FUNCTION, call("log", node)


def _counts(_: Slips, site: Site) -> Changes:
    """Off by one."""
    node, parent = site.node, site.parent
    counter = node.text in COUNTING and parent and parent.op in (Op.MULTIPLY, Op.DIVIDE)
    if (site.is_count or counter) and node not in (INFINITY, PI, E, negated(ONE)):
        yield from ((Slip.COUNT, added(node, step)) for step in (ONE, negated(ONE)))


def _transposes(slips: Slips, site: Site) -> Changes:
    node = site.node
    if slips.arrays and node.op in (Op.TRANSPOSE, Op.ADJOINT):
        yield Slip.TRANSPOSE, node.args[0]
    elif slips.arrays and node.op in _LEAVES and not (site.parent and site.parent.op is Op.TRANSPOSE):
        yield Slip.TRANSPOSE, Node(Op.TRANSPOSE, (node,))
        yield Slip.TRANSPOSE, Node(Op.POWER, (node, negated(ONE)))


def _orders(slips: Slips, site: Site) -> Changes:
    node, args = site.node, site.node.args
    if node.op in (Op.GIVEN, Op.COMBINE, Op.INFORMATION) or (slips.arrays and node.op is Op.MULTIPLY):
        for place in range(len(args) - 1):
            yield Slip.ORDER, node.having(*args[:place], args[place + 1], args[place], *args[place + 2 :])
        if len(args) > 2:
            yield Slip.ORDER, node.having(*args[::-1])


def _letters(slips: Slips, site: Site) -> Changes:
    node, parent = site.node, site.parent
    if node.op in _LEAVES or (node.op is Op.NUMBER and site.is_end):
        barred = (node, parent.args[1]) if parent and site.is_end else (node,)
        yield from ((Slip.LETTER, letter) for letter in slips.letters if letter not in barred)
    if node.op is Op.SYMBOL and parent and (site.is_count or parent.op in (Op.POWER, Op.NEGATE)):
        yield from ((Slip.LETTER, value) for value in (ONE, TWO))
    if node.op is Op.NUMBER and site.in_event:
        yield from ((Slip.LETTER, part) for part in slips.parts if part.op is Op.NUMBER and part != node)
    if node.op is Op.APPLY:
        calls = (part for part in slips.parts if part.op is Op.APPLY and len(part.args) == len(node.args))
        heads = dict.fromkeys(part.having(*part.args[:2], *node.args[2:]) for part in calls)
        yield from ((Slip.LETTER, head) for head in heads if head != node)
    if node.op in _LEAVES:
        indices = dict.fromkeys(i for letter in slips.letters for i in letter.args if i.op is Op.SYMBOL)
        for place, own in enumerate(node.args):
            for index in indices if own.op is Op.SYMBOL else ():
                if index != own:
                    yield (
                        Slip.LETTER,
                        Node(Op.ENTRY, (*node.args[:place], index, *node.args[place + 1 :]), node.base),
                    )


def _factors(slips: Slips, site: Site) -> Changes:
    node = site.node
    if node.op is Op.MULTIPLY:
        for place, factor in enumerate(node.args):
            if factor.op is not Op.NUMBER and not has(factor, Op.SUM, Op.INTEGRAL):  # a total may well be 1
                yield Slip.FACTOR, multiplied(*node.args[:place], *node.args[place + 1 :])
    elif node.op is Op.DIVIDE and free_names(node.args[1]):
        yield Slip.FACTOR, node.args[0]
    if site.is_term and not _is_variable(site) and (site.parent or slips.others[0] != ZERO):
        negative = node.op is Op.NEGATE
        product = node.args[0] if negative else node
        own = product.args if product.op is Op.MULTIPLY else (product,)
        for factor in slips.factors:
            for place in range(len(own) + 1 if slips.arrays else 1):
                longer = multiplied(*own[:place], factor, *own[place:])
                if product.op is Op.DIVIDE and product.args[0] == ONE:
                    longer = _over(factor, product.args[1])
                yield Slip.FACTOR, negated(longer) if negative else longer
            if factor != node:
                yield Slip.FACTOR, _over(node, factor)


def _operators(_: Slips, site: Site) -> Changes:
    """A plus that is lost or stray, and a bracket that is."""
    node, args = site.node, site.node.args
    for place in range(1, len(args)) if node.op is Op.MULTIPLY else ():
        yield Slip.OPERATOR, added(multiplied(*args[:place]), multiplied(*args[place:]))
    if node.op is Op.MULTIPLY and args[-1].op is Op.ADD:
        yield Slip.OPERATOR, added(multiplied(*args[:-1], args[-1].args[0]), *args[-1].args[1:])
    for place in range(len(args) - 1) if node.op is Op.ADD else ():
        term, following = args[place : place + 2]
        joined = [multiplied(term, following)] * (following.op is not Op.NEGATE)
        if term.op is Op.MULTIPLY:
            joined.append(multiplied(term.args[0], added(multiplied(*term.args[1:]), following)))
        yield from ((Slip.OPERATOR, added(*args[:place], new, *args[place + 2 :])) for new in joined)


def _terms(slips: Slips, site: Site) -> Changes:
    args = site.node.args
    if slips.fit and not site.parent and not slips.arrays:
        lost = _simple(slips.fit(lambda value: added(site.node, value)) or 0.0)
        yield from [(Slip.TERM, added(site.node, lost))] if lost else ()
    for place in range(len(args)) if site.node.op is Op.ADD else ():
        yield Slip.TERM, added(*args[:place], *args[place + 1 :])


_CHANGES: dict[Slip, Callable[[Slips, Site], Changes]] = {
    Slip.SIGN: _signs,
    Slip.POWER: _powers,
    Slip.FUNCTION: _functions,
    Slip.NUMBER: _numbers,
    Slip.COUNT: _counts,
    Slip.SIGNS: _sign_pairs,
    Slip.TRANSPOSE: _transposes,
    Slip.ORDER: _orders,
    Slip.LETTER: _letters,
    Slip.FACTOR: _factors,
    Slip.OPERATOR: _operators,
    Slip.TERM: _terms,
}
OF_NUMBERS, OF_LETTERS = tuple(_CHANGES)[:6], tuple(_CHANGES)[6:]
