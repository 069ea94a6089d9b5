"""Slips in the letter that a sum, a product, an integral or a limit runs over."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from stepcheck.context.definitions import NAMES, arguments_of, indices_of
from stepcheck.conventions import SUBSCRIPTS
from stepcheck.read.latex.tree import (
    UNSTATED,
    Node,
    Op,
    has,
    letters_in,
    loose_letters,
    name_of,
    nodes,
)

_KINDS = {Op.SUM: "sum", Op.PRODUCT: "product", Op.LIMIT: "limit"}
_MAY_BIND = (Op.OPAQUE, Op.DOTS, Op.EXPECT, Op.PROBABILITY, Op.INFORMATION, Op.KET, Op.BRA, Op.CASES)


class Misuse(NamedTuple):
    reason: str
    part: object  # the same for each copy of it
    dummy: str


def misuses_in(tree: Node, earlier: Sequence[Node], later: Sequence[Node]) -> Iterator[Misuse]:
    """`earlier` and `later` are the other members of its chain."""
    others = [*earlier, *later]
    yield from _idle(tree, others)
    yield from _repeated(tree)
    yield from _summed_away(tree, others)
    yield from _left_over(tree, earlier)


def _idle(tree: Node, others: Sequence[Node]) -> Iterator[Misuse]:
    """A sum runs over one letter, and its terms count with another."""
    outside = set[str]().union(*map(loose_letters, others))
    for series, around in _series(tree, frozenset()):
        term, dummy, ends = series.args[0], series.args[1].text, letters_in(*series.args[2:])
        if dummy.lower() not in SUBSCRIPTS or series.args[2] == UNSTATED or has(term, Op.OPAQUE, Op.DOTS):
            continue
        indices = letters_in(*(i for name in nodes(term) if name.op in NAMES for i in indices_of(name)))
        powers = {p.args[1].text for p in nodes(term) if p.op is Op.POWER and p.args[1].op is Op.SYMBOL}
        indices |= powers & ends  # any other may number a sample, and be its own
        indices |= (
            letters_in(*(part for part in nodes(term) if part.text in ("binomial", "factorial"))) - ends
        )
        indices &= SUBSCRIPTS
        indices |= letters_in(term) & {dummy.upper()} if series.op is Op.LIMIT else set()
        inner = {part.args[1].text for part in nodes(term) if part.op in _KINDS}
        stray = min(indices - inner - around - (outside - ends) - {dummy}, default=None)
        if stray and dummy not in letters_in(term) and not _may_hide(term, dummy):
            reason = f"a {_KINDS[series.op]} is over {dummy}, but what follows has {stray} and no {dummy}"
            yield Misuse(reason, (dummy, stray), dummy)


def _repeated(tree: Node) -> Iterator[Misuse]:
    """As in Σ_i Σ_i a_ij."""
    for outer in (part for part in nodes(tree) if part.op in (Op.SUM, Op.PRODUCT)):
        inner, dummy = outer.args[:2]
        if inner.op is outer.op and inner.args[1] == dummy:
            yield Misuse(f"two {_KINDS[outer.op]}s in a row are over {dummy.text}", outer, dummy.text)


def _summed_away(tree: Node, others: Sequence[Node]) -> Iterator[Misuse]:
    """As in p(x) = Σ_x p(x, y): the letter of the name is summed away, and another is left in its place."""
    name = next((other for other in others[:1] if other.op in NAMES), None)
    if name is None or has(tree, Op.OPAQUE, Op.DOTS) or has(name, Op.OPAQUE):
        return
    own = {part.text for part in (*indices_of(name), *arguments_of(name)) if part.op is Op.SYMBOL}
    for whole in (part for part in nodes(tree) if part.op in (Op.SUM, Op.INTEGRAL)):
        term, dummy = whole.args[0], whole.args[1].text
        if dummy not in own - loose_letters(tree) or UNSTATED in whole.args[2:3] * (dummy in SUBSCRIPTS):
            continue
        calls = [part for part in nodes(term) if part.op is Op.APPLY and whole.args[1] in arguments_of(part)]
        rivals: Set[str] = {argument.text for call in calls for argument in arguments_of(call)}
        if dummy in letters_in(*indices_of(name)) and whole.op is Op.SUM:
            rivals = SUBSCRIPTS & letters_in(
                *(i for p in nodes(term) if p.op in NAMES for i in indices_of(p))
            )
        strays = rivals & loose_letters(tree) - letters_in(name, *whole.args[2:])
        if len(strays) == 1:
            reason = (
                f"it runs over {dummy}, which its left side has, and leaves {min(strays)}, which that has not"
            )
            yield Misuse(reason, (name, whole), dummy)


def _left_over(tree: Node, earlier: Sequence[Node]) -> Iterator[Misuse]:
    """The member before has summed over a letter, which this one has free. Under a mean, any one would do."""
    if not earlier or any(has(member, *_MAY_BIND) for member in (*earlier, tree)):
        return
    summed, resummed = ({p.args[1].text for p in nodes(t) if p.op in _KINDS} for t in (earlier[-1], tree))
    loose = loose_letters(tree).difference(*map(loose_letters, earlier))
    for dummy in sorted((summed - resummed) & loose & SUBSCRIPTS):
        if not _may_be_summed(tree, dummy):
            yield Misuse(f"it has {dummy}, which was only the index of the side before", dummy, dummy)


def _may_be_summed(tree: Node, dummy: str) -> bool:
    """By Einstein's convention."""
    products = (part for part in nodes(tree) if part.op in (Op.MULTIPLY, Op.DERIVATIVE, *NAMES))
    counts = (sum(dummy in letters_in(arg) for arg in part.args) for part in products)
    indexed = any(dummy in letters_in(*indices_of(part)) for part in nodes(tree) if part.op in NAMES)
    return indexed and any(count > 1 for count in counts)


def _series(tree: Node, around: frozenset[str]) -> Iterator[tuple[Node, frozenset[str]]]:
    """Each with the indices of those around it. A denominator has a sum of its own, to normalise."""
    if tree.op in _KINDS:
        yield tree, around
        around |= {tree.args[1].text}
    for place, part in enumerate(tree.args if tree.op not in NAMES else ()):
        normalises = tree.op is Op.DIVIDE and place and part.op is Op.SUM
        yield from _series(part, frozenset() if normalises else around)


def _may_hide(term: Node, dummy: str) -> bool:
    """Whether a name has the letter in a script that was taken for a word."""
    names = (name_of(part.text) for part in nodes(term) if part.op in NAMES)
    return any(dummy in name.subscript + name.tag for name in names)
