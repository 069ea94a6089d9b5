"""Which failing steps are mistakes. Most equations in a text were never meant to be identities."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from stepcheck.read.latex.meaning import Reading
from stepcheck.read.latex.scope import Force
from stepcheck.read.latex.tree import (
    CALCULUS,
    INFINITY,
    ZERO,
    E,
    I,
    Node,
    Op,
    free_names,
    has,
    nodes,
    rewritten,
    terms_of,
)

DEFINITION = "definition"
EQUATION = "an equation to solve, or a relation between quantities: it is not an identity"
OLD = "it fails with an earlier definition or value, which may no longer apply"
NONCOMMUTING = "it may speak of things that do not commute"
UNRELATED = "its sides speak of different quantities"

_INDICES = frozenset({*"ijklabc", "mu", "nu", "alpha", "beta", "rho", "sigma"})
_DEPENDENTS = {"x": {"y", "u"}, "t": {*"xyzuvrq", "theta", "phi"}}  # by the variable that they go with
_TENSORS = ("delta_", "epsilon_", "varepsilon_", "g_", "eta_")


def _cues(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(phrases.split()).replace('~', ' ')})(?!\w)", re.IGNORECASE)


_SOLVING = _cues(
    r"""solv\w+ solutions?~(of|to) requir\w+ demand\w* impos\w+ equat(e|ing) roots? constraints? setting
    (when|whenever|if|iff|where|which|unless|provided|until|suppose|assume)(~that)?\W*$"""
)
# These lead to an identity about as often.
_SEEKING = _cues(
    r"""satisf\w+ such~that conditions? must need want find seek determine[sd]? obeys? (defined|fixed)~by
    equations?~(is|are|becomes?|reads?) equations?\W*$"""
)
_DISOWNING = _cues(
    r"""wrong\w* false\w* incorrect\w* erroneous\w* mistake\w* fallac\w+ absurd\w* nonsens\w+ contradict\w+
    paradox\w* naive\w* tempt\w+ not~(true|valid|correct|hold|the~case|write) cannot~(write|say|conclude)
    true~or disprove formally regulari[sz]\w+ mod modulo modular in~binary boolean hexadecimal ordinals?
    cardinals? characteristic~[\dp$] finite~field adic quaternions? grassmann anticommut\w+
    (dropping|ignoring|omitting|discarding|up~to)~(\w+~){0,2}constants?"""
)
_ALGEBRAIC = _cues("matrix matrices operators? projectors? projections? idempotent nilpotent involution")
_ROUGH = _cues(
    r"""approximat\w+ (first|second|third|leading|lowest|linear|this|next)[~-]order neglect\w* ignor\w+
    dropping lineari[sz]\w+ asymptotic\w* in~the~limit up~to small large roughly units"""
)


@dataclass(frozen=True)
class Shape:
    """What can be seen of a step without working it out."""

    lost: frozenset[str]  # symbols on the left only
    gained: frozenset[str]
    shared: frozenset[str]
    calculus: bool  # it evaluates an integral, a sum, a limit or a derivative
    evaluates: bool  # and its right side is the result
    endless: bool  # it has an infinite range, or a limit
    transcendental: bool
    order: bool
    bare_side: bool  # a side is one symbol or one number
    zero_side: bool
    sets_value: bool  # as in y(0) = 1, which is a condition as often as a claim
    about_names: bool  # it relates defined things, as a differential equation does, and works nothing out
    foreign: str | None  # a sign that it is not about ordinary numbers
    calls: tuple[frozenset[str], frozenset[str]]  # the undefined functions and lists of each side

    @property
    def names(self) -> frozenset[str]:
        return self.lost | self.gained | self.shared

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
        transcendental=all(has(side, Op.CALL) for side in reading),
        evaluates=has(reading.left, *CALCULUS) and not has(reading.right, *CALCULUS),
        endless=any(has(side, Op.LIMIT, Op.DOTS) or INFINITY in nodes(side) for side in reading),
        order=order,
        bare_side=any(not _unsigned(side).args or _unsigned(side).op is Op.SYMBOL for side in reading),
        zero_side=ZERO in reading,
        sets_value=_is_call(reading.left) and not _unsigned(reading.right).args,
        about_names=_is_about_names(reading),
        foreign=_foreign(reading),
        calls=(ours, theirs),
    )


def _unsigned(node: Node) -> Node:
    return node.args[0] if node.op is Op.NEGATE else node


def _is_call(side: Node) -> bool:
    return all(term.op is Op.NAMED and len(term.args) > 1 for term in map(_unsigned, terms_of(side)))


def _is_about_names(reading: Reading) -> bool:
    ours, theirs = ({p.text.rstrip("'") for p in nodes(side) if p.op is Op.NAMED} for side in reading)
    shown = [rewritten(side, lambda part: ZERO if part.op is Op.NAMED else part) for side in reading]
    worked = any(has(side, *CALCULUS) for side in shown) and not _is_call(reading.left)
    return bool(ours & theirs) or (bool(ours | theirs) and not worked)


def _foreign(reading: Reading) -> str | None:
    parts = [part for side in reading for part in nodes(side)]
    names = free_names(reading.left) | free_names(reading.right)
    matrices = any(name.partition("_")[0] == "I" for name in names) and all(
        name[0].isupper() for name in names
    )
    terms = (_unsigned(term) for part in parts if part.op is Op.ADD for term in part.args)
    matrices |= any(term.op is Op.SYMBOL and term.text in ("I", "I_n") for term in terms)
    if matrices or any(map(_has_commutator, reading)) or _is_exchange(reading):
        return NONCOMMUTING
    starred = any(name + mark in names for name in names for mark in ("star", "bar"))
    if starred and any(part == I or part.text in ("Abs", "re", "im") for part in parts):
        return "a bar or a star in it may mean a conjugate"
    if _has_unknown_function(reading):
        return "a letter under its derivative may stand for a function"
    if all(_unsigned(side).op is Op.NUMBER for side in reading):
        return "it is meant as a contradiction, or speaks of other things than numbers"
    for integral in (part for part in parts if part.op is Op.INTEGRAL):
        ends = free_names(integral.args[2]) | free_names(integral.args[3])
        named = (free_names(part) for part in nodes(integral.args[0]) if part.op is Op.NAMED)
        if any(used & ends and integral.args[1].text not in used for used in named):
            return "a name under its integral may stand for a function of the dummy variable"
    powers = [part for part in parts if part.op is Op.POWER]
    analytic = any(part.op in (Op.CALL, *CALCULUS) for part in parts) or any(p.args[0] == E for p in powers)
    if (E in parts and not analytic) or any(power.args[1] == I and power.args[0] != E for power in powers):
        return "e or i may not be the constant"
    for product in (part for part in parts if part.op is Op.MULTIPLY):
        symbols = (factor for factor in product.args if factor.op is Op.SYMBOL)
        indices = Counter(index.text for symbol in symbols for index in symbol.args if index.text in _INDICES)
        if any(count > 1 for count in indices.values()) and any(p.text.startswith(_TENSORS) for p in parts):
            return "it may sum over repeated indices"
    return None


def _is_capital(name: str) -> bool:
    return len(name.partition("_")[0]) == 1 and name[0].isupper()


def _is_exchange(reading: Reading) -> bool:
    """As in xy = −yx: two products of the same symbols, in another order."""
    ours, theirs = (
        [factor for factor in side.args if free_names(factor)] if side.op is Op.MULTIPLY else []
        for side in map(_unsigned, reading)
    )
    plain = all(factor.op is Op.SYMBOL for factor in ours)
    return plain and ours != theirs and Counter(ours) == Counter(theirs)


def _has_unknown_function(reading: Reading) -> bool:
    """As in d(eˣy)/dx = x, which is a differential equation for y."""
    for side, other in (reading, reading[::-1]):
        shown = free_names(other)
        for part in (part for part in nodes(side) if part.op is Op.DERIVATIVE):
            for name in free_names(part.args[0]) & _DEPENDENTS.get(part.args[1].text, set()):
                if name not in shown or shown & {name + "'", name + "dot"}:
                    return True
    return False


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
    force: Force = Force.FULL  # of the weakest definition that it needs
    insisted: bool = False  # a comment says that it is an identity
    beside_equation: bool = False  # the sign next to it sets it to 0, or gives it a name


def excuse(setting: Setting) -> str | None:
    """Why the step would be no mistake even if it failed."""
    shape = setting.shape
    if setting.insisted:
        return None
    if _DISOWNING.search(setting.lead) or _DISOWNING.search(setting.trail):
        return "it fails for ordinary numbers, but the text does not claim that it holds for them"
    if shape.names and all(map(_is_capital, shape.names)) and _ALGEBRAIC.search(setting.lead):
        return NONCOMMUTING
    if setting.restates and not (shape.evaluates and shape.balanced and setting.force is Force.FULL):
        return DEFINITION
    if setting.force is Force.LAPSED:
        return OLD
    return shape.foreign


class Grounds(NamedTuple):
    """What speaks for a failing step being a slip."""

    near_miss: bool  # one small edit makes it hold
    odd_one_out: bool  # the chain holds without one of its members
    neighbour_holds: bool
    reshaped: bool = False  # the edit adds or removes a symbol, which would mend many a mere equation too
    cancels: bool = False  # as an equation, it would leave a symbol or a common factor idle


def acquittal(setting: Setting, grounds: Grounds) -> str | None:
    """Why a step that fails under every reading is not reported; None if it is a mistake."""
    shape, (near_miss, odd_one_out, neighbour_holds, reshaped, cancels) = setting.shape, grounds
    cancels = cancels and not shape.names & {"delta", "Delta"}  # the r of δr/r does not cancel
    solving = bool(_SOLVING.search(setting.lead))
    supported = neighbour_holds or shape.calculus or (cancels and setting.beside_equation)
    # If an edit of a number or a sign mends it, the symbols that only one side has must cancel there.
    balanced = shape.balanced or cancels or (near_miss and not reshaped)
    seeking = solving or bool(_SEEKING.search(setting.lead))
    if setting.insisted:
        return None
    if shape.zero_side and not shape.balanced and not (shape.calculus and (odd_one_out or balanced)):
        return EQUATION
    if shape.calls[0] and not (near_miss and shape.balanced):
        return "it may rest on something that is known of its data"
    if setting.restates:
        return None if near_miss and not seeking and not reshaped else DEFINITION
    if setting.force is Force.WEAK and not (near_miss and not reshaped):
        return OLD
    if shape.about_names and not neighbour_holds and not near_miss:
        return EQUATION
    if shape.sets_value and not neighbour_holds:
        return EQUATION
    if odd_one_out and (near_miss or shape.balanced):
        return None
    if shape.order:
        return None if near_miss or shape.balanced else EQUATION
    if _ROUGH.search(setting.lead) and not (near_miss and not reshaped):
        return "it is not exact, and the text speaks of an approximation"
    if shape.balanced and not shape.shared:
        return None  # plain numbers
    if seeking:
        rich = not solving and not shape.bare_side and (len(shape.shared) > 1 or shape.transcendental)
        rich |= setting.beside_equation and not shape.bare_side
        return None if near_miss and balanced and (supported or rich) else EQUATION
    if not balanced or (shape.bare_side and shape.balanced):  # as in m = tanh 2m
        return None if near_miss and supported else EQUATION
    return None if near_miss or supported else EQUATION
