"""Which failing steps are mistakes. Most equations in a text are not identities, and were never meant to be."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from stepcheck.read.latex.meaning import Reading
from stepcheck.read.latex.tree import CALCULUS, ZERO, Node, Op, free_names, has, nodes, terms_of

EQUATION = "an equation to solve, or a relation between quantities: it is not an identity"
UNRELATED = "its sides speak of different quantities"

_SOLVING = re.compile(
    r"\b(solv\w+|solutions? (of|to)|satisf\w+|requir\w+|demand\w*|impos\w+|equat(e|ing)|roots?|such that|"
    r"conditions?|constraints?|setting|must|need|want|find|seek|determine[sd]?|obeys?|equations? (is|are|becomes?|reads?)|"
    r"(when|whenever|if|iff|where|which|unless|provided|until|equations?|suppose|assume)( that)?\W*$)",
    re.IGNORECASE,
)
_DISOWNING = re.compile(
    r"\b(wrong\w*|false\w*|incorrect\w*|erroneous\w*|mistake\w*|fallac\w+|absurd\w*|nonsens\w+|contradict\w+|"
    r"paradox\w*|naive\w*|tempt\w+|not (true|valid|correct|hold|the case|write)|cannot (write|say|conclude)|"
    r"true or|disprove|formally|regulari[sz]\w+|mod|modulo|modular|binary|boolean|hexadecimal|ordinals?|"
    r"cardinals?|permutations?|characteristic [\dp$]|finite field|adic|quaternions?|grassmann|anticommut\w+)\b",
    re.IGNORECASE,
)
_ROUGH = re.compile(
    r"\b(approximat\w+|(first|second|third|leading|lowest|linear|this|next)[ -]order|neglect\w*|ignor\w+|"
    r"dropping|lineari[sz]\w+|asymptotic\w*|in the limit|up to|small|large|roughly|units)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Shape:
    """What can be seen of a step without working it out."""

    lost: frozenset[str]  # symbols on the left only
    gained: frozenset[str]
    shared: frozenset[str]
    calculus: bool  # it evaluates an integral, a sum, a limit or a derivative
    order: bool
    bare_side: bool  # a side is one symbol or one number
    zero_side: bool
    commutator: bool
    calls: tuple[frozenset[str], frozenset[str]]  # the undefined functions and lists of each side

    @property
    def unrelated(self) -> bool:
        return bool(self.lost and self.gained) or self.calls[0] != self.calls[1]

    @property
    def balanced(self) -> bool:
        return not self.lost and not self.gained


def shape_of(reading: Reading) -> Shape:
    left, right = (frozenset(free_names(side)) for side in reading)
    ours, theirs = (
        frozenset(part.text for part in nodes(side) if part.op in (Op.APPLY, Op.ENTRY)) for side in reading
    )
    order = any(has(side, Op.ORDER) for side in reading)
    return Shape(
        lost=left - right,
        gained=right - left,
        shared=left & right,
        calculus=any(has(side, Op.DOTS, *CALCULUS) for side in reading),
        order=order,
        bare_side=any(not _unsigned(side).args or _unsigned(side).op is Op.SYMBOL for side in reading),
        zero_side=ZERO in reading,
        commutator=any(map(_has_commutator, reading)),
        calls=(ours, theirs),
    )


def _unsigned(node: Node) -> Node:
    return node.args[0] if node.op is Op.NEGATE else node


def _has_commutator(side: Node) -> bool:
    """As in AB − BA, which nobody would write for numbers."""
    for part in nodes(side):
        products = {term for term in map(_unsigned, terms_of(part)) if term.op is Op.MULTIPLY}
        if len({frozenset(Counter(term.args).items()) for term in products}) < len(products):
            return True
    return False


@dataclass(frozen=True)
class Setting:
    """What surrounds a step."""

    shape: Shape
    lead: str = ""  # the sentence that leads to the display, and the words in it
    trail: str = ""  # the sentence that follows it
    restates: bool = False  # its left side is a name that already has a meaning
    leans_on_old: bool = False  # it needs a definition that may have lapsed
    insisted: bool = False  # a comment says that it is an identity


def excuse(setting: Setting) -> str | None:
    """Why the step would be no mistake even if it failed."""
    shape = setting.shape
    if setting.insisted:
        return None
    if shape.commutator:
        return "it may speak of things that do not commute"
    if _DISOWNING.search(setting.lead) or _DISOWNING.search(setting.trail):
        return "it fails for ordinary numbers, but the text does not claim that it holds for them"
    if setting.restates and not (shape.calculus and shape.balanced and not setting.leans_on_old):
        return "definition"
    return None


class Grounds(NamedTuple):
    """What speaks for a failing step being a slip."""

    near_miss: bool  # one small edit makes it hold
    odd_one_out: bool  # the chain holds without one of its members
    neighbour_holds: bool


def acquittal(setting: Setting, grounds: Grounds) -> str | None:
    """Why a step that fails under every reading is not reported; None if it is a mistake."""
    shape, (near_miss, odd_one_out, neighbour_holds) = setting.shape, grounds
    if setting.insisted:
        return None
    if setting.restates:
        return None if near_miss and not _SOLVING.search(setting.lead) else "definition"
    if odd_one_out and (near_miss or shape.balanced):
        return None
    if setting.leans_on_old and not near_miss:
        return "it fails with an earlier definition, which may no longer apply"
    if shape.order:
        return None if near_miss or shape.balanced else EQUATION
    if _ROUGH.search(setting.lead) and not (near_miss and (neighbour_holds or shape.calculus)):
        return "it is not exact, and the text speaks of an approximation"
    numeric = shape.balanced and not shape.shared
    if (
        _SOLVING.search(setting.lead)
        and not numeric
        and not (near_miss and shape.balanced and neighbour_holds)
    ):
        return None if shape.calculus and shape.balanced and near_miss and not shape.bare_side else EQUATION
    if not shape.balanced:
        derived = shape.calculus or neighbour_holds
        return None if near_miss and derived and not shape.zero_side else EQUATION
    if numeric:
        return None
    if shape.bare_side and not (near_miss and (neighbour_holds or shape.calculus)):
        return EQUATION
    return None if near_miss or neighbour_holds or shape.calculus else EQUATION
