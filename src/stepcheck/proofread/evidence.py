"""Whether a step that fails is a slip or a new equation. This is the one rule.

Most equations in a text are no identities. So each sign for or against a slip has a weight, and a step is
reported only if they add up to ENOUGH.
"""

from bisect import bisect
from dataclasses import replace
from typing import NamedTuple

from stepcheck.context.glossary import Tongue
from stepcheck.context.prose import STATING, Mood, Topic
from stepcheck.proofread.task import ORDERING, SHORT_COPY, Finding, Repair, Setting, Signs, Skip, Slip

ENOUGH = 10

# No unstated fact could pass for a wrong sign or number, as y = z could for a wrong letter.
_EDITS = dict.fromkeys((Slip.SIGN, Slip.NUMBER, Slip.SCALE, Slip.POWER, Slip.FUNCTION, Slip.COUNT), 6) | {
    Slip.DIRECTION: 7,
    Slip.SIGNS: 6,
    Slip.TRANSPOSE: 4,
    Slip.ORDER: 5,
    Slip.OPERATOR: 0,
    Slip.LETTER: -1,
    Slip.FACTOR: -1,
    Slip.TERM: -4,  # it may vanish, or be neglected
}
_SIZES = (4, 6, 6, 10, 15, 25)  # a point for reaching each: a long formula is seldom a near miss by chance


class Sign(NamedTuple):
    present: object
    weight: int
    name: str
    excuse: Skip | None = None  # what the step is called, if this alone keeps it from being reported


def acquitted(setting: Setting, finding: Finding, beside_sound: bool) -> Skip | None:
    """Why a step that fails is not reported; None if it is a mistake."""
    if setting.insisted or finding.signs.stated:
        return None
    if setting.cues.disowned or (finding.signs.commuted and Topic.COMMUTING in setting.topics):
        return Skip.DISOWNED
    if setting.cues.mood in STATING or (setting.relation == r"\equiv" and not finding.signs.congruence):
        return Skip.DEFINITION if setting.names else Skip.HYPOTHESIS
    signs = evidence(setting, finding, beside_sound)
    if sum(sign.weight for sign in signs) >= ENOUGH:
        return None
    excuses = [sign for sign in signs if sign.excuse]
    if excuses and sum(sign.weight for sign in signs if not sign.excuse) >= ENOUGH:
        return min(excuses, key=lambda sign: sign.weight).excuse
    if setting.relation not in ("=", r"\propto"):
        return Skip.INEQUALITY if setting.relation in ORDERING else Skip.APPROXIMATION
    return Skip.DEFINITION if setting.names and not setting.cites else Skip.NEW_EQUATION


def evidence(setting: Setting, finding: Finding, beside_sound: bool) -> list[Sign]:
    """Those that are present: of the ground that weighs most, and of the doubts."""
    signs, repair = finding.signs, finding.repair
    supposed = [source.supposed for source in setting.sources_at(finding.support)]
    if any(supposed) and (all(supposed) or setting.cues.only_supposes):  # it rests on its own case
        setting = replace(setting, cues=replace(setting.cues, contrast=False))
    grounds = [_plainly_wrong(setting, signs, repair)]
    if repair:
        grounds.append(_near_miss(setting, signs, repair) + _given_premises(setting, signs, repair))
    present = [[sign for sign in ground if sign.present] for ground in grounds]
    best = max(present, key=lambda ground: sum(sign.weight for sign in ground))
    return best + [sign for sign in _doubts(setting, finding, beside_sound) if sign.present]


def _plainly_wrong(setting: Setting, signs: Signs, repair: Repair | None) -> list[Sign]:
    """It cannot be a condition on its symbols."""
    closes = signs.odd and (signs.evaluates or (signs.balanced and not (signs.bare or setting.restates)))
    found = [
        Sign(signs.plain and signs.numeric and signs.size > 2 + 2 * signs.zero, 11, "it has only numbers"),
        Sign(signs.plain and signs.evaluates and signs.balanced, 11, "it works something out"),
        Sign(signs.multiplies_out and setting.derived, 11, "it works out matrices of numbers"),
        Sign(signs.plain and closes, 11, "its chain holds without one member"),
        Sign(signs.closed and setting.chained, 11, "it goes on with a chain, in just the same symbols"),
        Sign(signs.commuted, 11, "it would hold if its matrices were numbers"),
        Sign(signs.plain and signs.contradicts, 11, "it is said to rework an equation that it contradicts"),
        Sign(
            repair and repair.parts_twins and setting.derived and not repair.trivial,
            11,
            "a side is its own term",
        ),
        Sign(repair and repair.unbinds and not repair.trivial, 11, "a dummy stands outside its sum"),
        Sign(repair and not (repair.trivial or repair.slip is Slip.SCALE), 2, "one edit repairs it"),
    ]
    return [] if signs.guessed else found  # only a repair bears a guess out


def _near_miss(setting: Setting, signs: Signs, repair: Repair) -> list[Sign]:
    """One small edit repairs it, and that is neither an unstated fact in disguise nor a coincidence."""
    confined = repair.support and set(repair.support) <= set(signs.confined)
    sources = setting.sources_at(repair.support)
    cited = any(source.direct for source in sources)
    reworks = setting.cues.reworks and cited and len(repair.support) == 1
    of_letters = _EDITS[repair.slip] < _EDITS[Slip.SIGN]
    may_be_fact = _EDITS[repair.slip] < _EDITS[Slip.TRANSPOSE]
    no_new_fact = signs.balanced or signs.expands or repair.keeps or confined or reworks
    announced = (
        repair.slip is Slip.LETTER and setting.cues.mood is Mood.DERIVING and not setting.cues.contrast
    )
    next_row = (
        repair.restores and not repair.copy and any(s.direct and (s.beside or announced) for s in sources)
    )
    no_new_fact = no_new_fact or next_row
    rearranges = cited and not (setting.chained or of_letters)  # then neither side is the earlier
    earlier = repair.on_left and not (signs.bare or rearranges) and (may_be_fact or not signs.plain)
    worked = repair.support or signs.evaluates
    follows = setting.derived if cited else replace(setting, cites=False).derived
    alone = not (worked or setting.chained)
    return [
        Sign(True, _EDITS[repair.slip], "the kind of edit"),
        Sign(True, bisect(_SIZES, signs.size), "its length"),
        Sign(not repair.support, 1, "the repair needs no premise"),
        Sign(follows if repair.support else setting.chained, 3, "it is presented as worked out"),
        Sign(signs.evaluates or signs.expands, 3, "it works something out"),
        Sign(signs.odd, 3, "its chain holds without one member"),
        Sign(
            next_row and repair.slip is Slip.LETTER and signs.plain and not reworks,
            3,
            "it only rearranges the last line",
        ),
        Sign(reworks, 3, "it is said only to rework its premise"),
        Sign(
            repair.unheard and (follows or setting.chained), 6, "the name that it edits stands nowhere else"
        ),
        Sign(may_be_fact and no_new_fact, 6, "no equation between its symbols could explain the edit"),
        Sign(
            may_be_fact and not (signs.plain or signs.expands or confined),
            -3,
            "its symbols are no plain numbers",
        ),
        Sign(of_letters and (setting.inline or signs.pinned), -4, "letters are edited in a slight formula"),
        Sign(of_letters and signs.size < 6, -3, "letters are edited in a short formula"),
        Sign(may_be_fact and signs.unheeded and not repair.support, -3, "a premise could not be used"),
        Sign(may_be_fact and signs.linear, -3, "it may be an equation to be solved"),
        Sign(signs.bypassed and not repair.support, -4, "the repair ignores what a name stands for"),
        Sign(
            repair.overall and not (signs.plain or signs.expands or repair.support),
            -3,
            "a factor may be an operator",
        ),
        Sign(repair.inside, -3 if signs.symbols > 1 else -6, "an unknown function may have a symmetry"),
        Sign(signs.pinned and not (signs.plain or repair.support), -5, "the models leave it no freedom"),
        Sign(signs.lone > 2 and not repair.support, -4, "its sides speak of different things"),
        Sign(alone and signs.bare, -4, "it has the form of an equation to be solved"),
        Sign(repair.renames, -6, "a script may be left out on purpose"),
        Sign(repair.trivial, -12, "the edit only copies the other side"),
        Sign(signs.sufficient, -12, "it implies its premise, as one root does"),
        Sign(signs.guessed, -3, "its reading is a guess"),
        Sign(earlier and not (signs.evaluates or signs.left_is_odd), -3, "the earlier side is edited"),
        Sign(earlier and may_be_fact and repair.support, -4, "and by a letter that a premise ties"),
        Sign(Topic.COMMUTING in setting.topics and repair.slip is Slip.ORDER, -4, "its matrices may commute"),
        Sign(signs.unsigned and repair.slip is Slip.SIGN and not signs.plain, -6, "prose may give the signs"),
        Sign(signs.adjoint and repair.slip is Slip.TRANSPOSE and repair.support, -6, "it may be Hermitian"),
        Sign(setting.inline and signs.size < 5 and not (signs.numeric or worked), -2, "it is slight"),
        Sign(repair.idempotent and repair.slip is Slip.POWER, -6, "it may be its own square or inverse"),
    ]


def _given_premises(setting: Setting, signs: Signs, repair: Repair) -> list[Sign]:
    """Whether the step is meant to follow from the premises that its repair follows from."""
    sources = setting.sources_at(repair.support)
    direct = any(source.direct for source in sources)
    prompted = setting.derived and (direct or any(s.direct for s in setting.sources_at(signs.confined)))
    worked = setting.cites or setting.chained or setting.cues.mood is Mood.DERIVING
    finishes = (
        setting.restates and not setting.cues.contrast and any(s.direct and s.unfinished for s in sources)
    )
    fits_many = (repair.solves or (repair.slip is Slip.SCALE and signs.pinned)) and not finishes
    fits_many |= not direct and (
        repair.slip is Slip.DIRECTION
        or (repair.slip is Slip.SCALE and setting.restates and signs.size < SHORT_COPY)
    )
    new_value = setting.restates and all(source.sets_value for source in sources) and not finishes
    pinned = signs.pinned and not ((prompted or finishes) and signs.symbols < 2)
    old_value = not setting.cites and any(source.sets_value and not source.direct for source in sources)
    is_a_value = signs.pinned and not any(source.sets_value for source in sources)  # as f(0) is
    of_letters = repair.slip in (Slip.LETTER, Slip.FACTOR)
    borne_out = (
        repair.unheard or repair.restores or setting.cues.reworks or (setting.chained and signs.balanced)
    )
    plainly_next = finishes or (setting.derived and direct and not (setting.chained or setting.restates))
    found = [
        Sign(setting.tongue and not plainly_next, -2, "foreign words may have set another case"),
        Sign(old_value, -4 if fits_many else -1, "a value from further back may be of another case"),
        Sign(of_letters and not (signs.plain or borne_out), -3, "it or its premise may be misread"),
        Sign(of_letters and repair.among_numbers, -4, "a letter is put where its value may already stand"),
        Sign(repair.on_left and not (direct or setting.chained), -4, "its subject is bent to a far premise"),
        Sign(direct or prompted, 1, "a premise is cited, or stands just before"),
        Sign(signs.balanced and not setting.restates, 1, "with them, its sides have the same symbols"),
        Sign(
            setting.cues.opens and not (setting.chained or is_a_value), -3, "it is where an argument starts"
        ),
        Sign(setting.cues.contrast, -3, "the text may speak of another case"),
        Sign(setting.inline and not (setting.derived or signs.balanced), -3, "it is said in passing"),
        Sign(setting.restates and not (setting.derived or signs.evaluates), -2, "its name may be new"),
        Sign(new_value, -8, "a new value is another case"),
        Sign(signs.row and not setting.cites and (repair.on_left or not worked), -6, "it may be of a system"),
        Sign(
            signs.size < 5 and signs.monomial and not setting.names,
            -3,
            "one such product is like another",
        ),
        Sign(pinned, -3, "its premises fix its value"),
        Sign(finishes and not setting.derived, 5, "it finishes the arithmetic of the line before"),
        Sign(fits_many and not (setting.derived and direct), -6, "such a repair fits many a formula"),
        Sign(repair.solves and of_letters, -3, "it may be another solution"),
        Sign(repair.copy and not (setting.derived and setting.cites), -3, "it is like an earlier formula"),
        Sign(repair.copy and signs.size < SHORT_COPY and not setting.cites, -4, "and short"),
        Sign(repair.copy and any(source.beside for source in sources), -6, "it is like its neighbour"),
    ]
    return found if repair.support else []


def _doubts(setting: Setting, finding: Finding, beside_sound: bool) -> list[Sign]:
    signs, repair, cues = finding.signs, finding.repair, setting.cues
    stands_alone = signs.pinned or signs.zero or setting.restates
    vouched = (beside_sound or signs.odd) and not (finding.support and stands_alone)
    lapsed = not all(s.certain or (s.direct and cues.reworks) for s in setting.sources_at(finding.support))
    arithmetic = (signs.symbols < 2 or signs.pinned or finding.support) and not (
        signs.decimal or signs.evaluates
    )
    of_letters = repair and repair.slip in (Slip.LETTER, Slip.ORDER, Slip.OPERATOR, Slip.TRANSPOSE)
    of_letters = of_letters or (
        repair and repair.slip is Slip.SIGN and signs.symbols > 1 and not signs.pinned
    )
    residues = Topic.RESIDUES in setting.topics and arithmetic and not (signs.congruence or of_letters)
    anticommutes = Topic.ANTICOMMUTING in setting.topics and signs.symbols
    of_metric = Topic.SPACETIME in setting.topics and signs.four_entries
    slight = repair and repair.slip in (Slip.SIGN, Slip.NUMBER) and len(repair.support) == 1
    slight = slight and not (signs.pinned or signs.unheeded)
    unvalued = Skip.APPROXIMATION if signs.expands else Skip.NO_VALUE
    exact = (signs.numeric and setting.chained and not (signs.decimal or signs.bare)) or (
        repair
        and repair.slip in (Slip.SIGN, Slip.NUMBER, Slip.POWER)
        and (setting.chained or not repair.support)
    )
    calculates = (exact and setting.chained) or (signs.numeric and (setting.chained or signs.size > 4))
    return [
        Sign(setting.shaky, -12, "a side may not end where it seems to"),
        Sign(signs.misleading, -30, "it may be about something other than numbers"),
        Sign(signs.normalised, -6, "its weights may add up to 1"),
        Sign(residues, -30, "its numbers may be residues", Skip.DISOWNED),
        Sign(anticommutes, -30, "its letters may anticommute", Skip.DISOWNED),
        Sign(of_metric, -30, "its products may take their signs from a metric", Skip.DISOWNED),
        Sign(Topic.SCALES in setting.topics and signs.converts, -30, "it may give a scale", Skip.DISOWNED),
        Sign(finding.result is None, -2, "the engine has no counterexample", unvalued),
        Sign(cues.trial and signs.numeric and not signs.odd, -6, "it may be a guess on trial", Skip.DISOWNED),
        Sign(lapsed and not vouched, -3 if slight else -6, "a premise may no longer apply", Skip.UNCERTAIN),
        Sign(cues.rough and setting.relation == "=" and not exact, -6, "it may be rough", Skip.APPROXIMATION),
        Sign(setting.tongue, -1, "a cue in another language may have been missed", Skip.FOREIGN),
        Sign(
            setting.tongue is Tongue.UNKNOWN and not (vouched or calculates),
            -3,
            "its language is not known",
            Skip.FOREIGN,
        ),
    ]
