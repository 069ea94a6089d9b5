"""What kind of edit has repaired a step, as far as that bears on whether the step was a slip."""

from collections.abc import Sequence, Set
from itertools import product

from stepcheck.context.definitions import NAMES
from stepcheck.context.facts import stems_in
from stepcheck.conventions import ARBITRARY_CONSTANTS, STEP_FUNCTIONS
from stepcheck.proofread.likeness import changed_part, is_inside_call, is_own_term, outline
from stepcheck.proofread.mending import Mended
from stepcheck.proofread.reading import Read
from stepcheck.proofread.signs import has_arrays, symbols_in
from stepcheck.proofread.task import Repair, Slip, Task
from stepcheck.read.latex.tree import (
    Equation,
    Node,
    Op,
    has,
    letters_in,
    loose_letters,
    name_of,
    nodes,
    terms_of,
)


def described(task: Task, reading: Read, one: Mended, evaluates: bool, leaked: Set[str]) -> Repair:
    """`leaked` are the dummies that stand outside their sums."""
    slip, sides, found, _ = one
    on_left = sides[0] is not reading.sides[0]
    member, mended, other = reading.sides[not on_left], sides[not on_left], sides[on_left]
    part, put = changed_part(member, mended), changed_part(mended, member)
    premises = [task.premises[at][:2] for at in found.support]
    old, new, both = symbols_in(member), symbols_in(mended), symbols_in(*reading.sides)
    gone = loose_letters(member) - loose_letters(mended)
    if slip is Slip.LETTER:
        keeps = new <= (both if premises else old) and not (on_left and old - new)  # if not substituted
        keeps &= not (part.text in task.unheard and part.name.subscript and not put.name.subscript)
    else:  # a factor may be 1, unless the symbols match without it, or it is a parameter of an integral
        shared = new <= symbols_in(other)
        keeps = (new == old and (shared or bool(premises))) or (evaluates and old <= new <= both)
    circular = other.op is Op.SYMBOL and other in {*nodes(mended)} - {*nodes(member)}
    twins = is_own_term(reading.sides)
    mistyped = slip is Slip.LETTER and _is_mistyped(put.text, gone)
    dropped = slip is Slip.FACTOR and letters_in(mended) < letters_in(member)
    has_number = any(factor.op in (Op.NUMBER, Op.DIVIDE) for factor in member.args)
    return Repair(
        slip,
        found.support,
        on_left,
        trivial=one.is_trivial
        or circular
        or (slip is Slip.SIGN and (_states_trait(sides) or _swaps_indices(reading.sides)))
        or (slip is Slip.NUMBER and twins),
        copy=any({*map(outline, sides)} == {*map(outline, premise)} for premise in premises),
        solves=found.solves,
        keeps=keeps,
        restores=[stems_in(*premise) for premise in premises] == [stems_in(*sides)],
        overall=slip in (Slip.NUMBER, Slip.SCALE) and member in mended.args and not has_number,
        inside=is_inside_call(member, mended) and part.op is not Op.GIVEN and slip is not Slip.FUNCTION,
        among_numbers=not old,
        renames=_relabels(slip, member, mended) or (slip is Slip.SCALE and _is_total(sides, premises)),
        parts_twins=slip is Slip.LETTER and twins and not is_own_term(sides),
        unheard=bool(gone & task.unheard) and (mistyped or dropped),
        unbinds=slip is Slip.LETTER and bool(gone & leaked),
        idempotent=any(inner.op is Op.APPLY and inner.text in STEP_FUNCTIONS for inner in nodes(part))
        or (has_arrays(reading.scope, part) and not has(part, Op.MATRIX, *[Op.ADD] * (part != member))),
    )


def _relabels(slip: Slip, member: Node, mended: Node) -> bool:
    """Whether it only drops or adds a script, as of x_i or fʰ, or renames an arbitrary constant."""
    part, old, new = changed_part(member, mended), symbols_in(member), symbols_in(mended)
    if slip is Slip.POWER:
        lettered = part.op is Op.POWER and part.args[0].op in NAMES and part.args[1].op is Op.SYMBOL
        return lettered or bool(old - new)
    scripted = any(name_of(a).letter == b or name_of(b).letter == a for a, b in product(old - new, new - old))
    arbitrary = part in terms_of(member) and part.name.letter in ARBITRARY_CONSTANTS
    return slip is Slip.LETTER and (scripted or arbitrary)


def _is_total(sides: Equation, premises: Sequence[Equation]) -> bool:
    """Whether a bare σ is compared with σ(θ), of which it may be the integral."""
    calls = (part for part in nodes(sides[1], *(left for left, _ in premises)) if part.op is Op.APPLY)
    return sides[0].op is Op.SYMBOL and any(call.text == sides[0].text for call in calls)


def _is_mistyped(meant: str, written: Set[str]) -> bool:
    """Whether it was given one wrong letter or case. Any other new name may be a synonym, as v is of ẋ."""
    own = name_of(meant)
    return any(
        other._replace(letter=own.letter) == own
        and (own.subscript or other.letter.lower() == own.letter.lower())
        for other in map(name_of, written)
    )


def _states_trait(sides: Equation) -> bool:
    """Whether a name is compared with its own transpose, as in Aᵀ = −A."""
    left, right = sorted(sides, key=lambda side: side.op in (Op.TRANSPOSE, Op.ADJOINT))
    return right.op in (Op.TRANSPOSE, Op.ADJOINT) and right.args[0] == left


def _swaps_indices(sides: Equation) -> bool:
    """Whether one side has F_ij and the other F_ji in its place, which may be antisymmetric."""

    def pairs(side: Node) -> set[tuple[object, ...]]:
        below = {(part.base, *part.args) for part in nodes(side) if part.op in (Op.SYMBOL, Op.ENTRY)}
        powers = (part.args for part in nodes(side) if part.op is Op.POWER)
        above = {(base, *power.args) for base, power in powers if power.op is Op.MULTIPLY}
        return {one for one in below | above if len(one) == 3}

    left, right = map(pairs, sides)
    return any((name, second, first) in right - left for name, first, second in left - right)
