"""The one place where what a worker found about a step of a document becomes a verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sympy import Rational

from stepcheck.context.prose import STATING, Mood
from stepcheck.proofread.task import (
    SHORT_COPY,
    TELLING,
    Finding,
    Planned,
    Repair,
    Setting,
    Signs,
    Skip,
    Slip,
    Source,
    Status,
    Task,
)
from stepcheck.step import Checked, Role
from stepcheck.verdict import Result, Verdict

REASONS = {
    Skip.DEFINITION: "definition",
    Skip.HYPOTHESIS: "the text assumes it, or poses it to be solved; "
    "to check it, comment `stepcheck: identity`",
    Skip.NEW_EQUATION: (
        "it is no identity, and follows from no equation found for it; cite the one that it uses, "
        "or state that in a `stepcheck:` comment"
    ),
    Skip.UNCERTAIN: "it disagrees with {premises}, which may no longer apply; cite that equation if it does",
    Skip.DISOWNED: "it fails for ordinary numbers, but the text does not claim that it holds for them",
    Skip.FOREIGN: (
        "it is no identity, and the words around it are not English, so they may say why; "
        "to check it, comment `stepcheck: identity`"
    ),
    Skip.APPROXIMATION: 'it is not exact; name its limit ("as x → 0"), or write its error as O(...)',
    Skip.INEQUALITY: "an inequality that rests on its context; state its domain in a `stepcheck:` comment",
    Skip.ROUNDED: "its sides differ by no more than the rounding of its numbers allows; show more digits",
    Skip.EMPTIED: "it would hold whatever its coefficients were, given {premises}",
    Skip.REPEATS: "it only repeats {premises}",
    Skip.UNDOES: "it starts from the mistake on line {line}",
    Skip.SILENCED: "silenced by a comment",
    Skip.NO_RELATION: "it claims no equality or inequality",
    Skip.UNREAD: "not read: {reason}",
    Skip.NO_VALUE: "{reason}",
}
_NO_VALUE = (
    "no exact verdict was reached; state the domain and sorts of its symbols in a `stepcheck:` comment"
)

_ORDERING = ("<", ">", r"\le", r"\ge")
SHORT = 6  # numbers and names: with fewer, many an innocent equation is one edit from a true one
LONG = 15  # nothing so long is one edit from an identity by chance, or by a misreading


def acquitted(setting: Setting, finding: Finding, beside_sound: bool) -> Skip | None:
    """Why a step that fails is not reported; None if it is a mistake. This is the one rule.

    It is a mistake if the text claims it, it is plainly wrong or a near miss, and no doubt remains.
    """
    if setting.insisted or finding.signs.stated:
        return None
    if unclaimed := _unclaimed(setting):
        return unclaimed
    sure_reading = not (setting.shaky or finding.signs.guessed)
    if (commuted := finding.signs.commuted) and setting.may_commute:
        return Skip.DISOWNED
    if not (sure_reading and (commuted or _is_plainly_wrong(finding) or _is_near_miss(setting, finding))):
        return _taken_as(setting)
    return _doubt(setting, finding, beside_sound)


def _unclaimed(setting: Setting) -> Skip | None:
    if setting.cues.disowned:
        return Skip.DISOWNED
    if setting.cues.mood in STATING or setting.relation == r"\equiv":
        return Skip.DEFINITION if setting.names else Skip.HYPOTHESIS
    return None


def _is_plainly_wrong(finding: Finding) -> bool:
    """It is about numbers alone; or its sides have the same symbols, and it cannot be a condition on them."""
    signs = finding.signs
    no_condition = signs.evaluates or (signs.odd and not signs.bare)
    return signs.plain and (
        (signs.numeric and signs.size > 2)
        or (signs.balanced and no_condition)
        or (signs.evaluates and signs.odd)
    )


def _is_near_miss(setting: Setting, finding: Finding) -> bool:
    """One small edit repairs it, and that is neither an unstated fact in disguise nor a coincidence."""
    signs, repair = finding.signs, finding.repair
    if repair is None or repair.trivial or repair.slip is Slip.TERM or signs.sufficient:
        return False  # a term may vanish, or be neglected
    if repair.slip not in TELLING:
        confined = bool(repair.support) and set(repair.support) <= set(signs.confined)
        no_new_fact = signs.balanced or repair.keeps or confined or repair.slip is Slip.DIRECTION
        ordinary = (
            signs.plain or confined or repair.slip not in (Slip.LETTER, Slip.FACTOR)
        )  # no ideal, no functional
        slight = signs.size < SHORT or signs.pinned or setting.inline or (signs.zero and not repair.support)
        if slight or not (no_new_fact and ordinary):
            return False
    if repair.support:
        return _answers_to(setting, signs, repair)
    return setting.chained or signs.evaluates or (signs.size >= SHORT and not signs.bare)


def _answers_to(setting: Setting, signs: Signs, repair: Repair) -> bool:
    """Whether the step is meant to follow from the premises that its repair follows from."""
    sources = _sources(setting, (*repair.support, *signs.confined))
    direct = any(source.direct for source in sources)
    if setting.restates and all(source.sets_value for source in _sources(setting, repair.support)):
        return False  # a new value is another case, or another root
    of_a_system = signs.row and not setting.cites
    if of_a_system and (repair.on_left or not (setting.chained or setting.cues.mood is Mood.DERIVING)):
        return False  # the rows of a system are often one coefficient apart
    if repair.solves and repair.slip in (Slip.LETTER, Slip.FACTOR):
        return False  # a solution may be one of several, and a new letter could pick any
    if repair.copy:
        sibling = any(source.beside for source in _sources(setting, repair.support))
        long = signs.size >= SHORT_COPY and not setting.inline
        return setting.derived and not sibling and (setting.cites or long)
    if repair.solves or repair.slip is Slip.SCALE:  # these fit many a formula
        return setting.derived and any(source.direct for source in _sources(setting, repair.support))
    if setting.derived:
        return signs.size >= SHORT or not signs.pinned or (direct and signs.symbols < 2)
    unprompted = not (setting.cues.contrast or setting.inline or signs.pinned or signs.size < SHORT - 2)
    return unprompted and (signs.evaluates or not setting.restates)


def _doubt(setting: Setting, finding: Finding, beside_sound: bool) -> Skip | None:
    repair, vouched = (
        finding.repair,
        (beside_sound or finding.signs.odd)
        and not (finding.support and (finding.signs.pinned or setting.restates)),
    )
    self_evident = repair and repair.slip in TELLING and not repair.support and finding.signs.size >= LONG
    if finding.result is None and not self_evident:
        return Skip.NO_VALUE
    if not vouched and not all(source.certain for source in _sources(setting, finding.support)):
        return Skip.UNCERTAIN
    survives_rounding = (
        repair and repair.slip in (Slip.SIGN, Slip.NUMBER) and (setting.chained or not repair.support)
    )
    if setting.cues.rough and setting.relation == "=" and not survives_rounding:
        return Skip.APPROXIMATION
    return Skip.FOREIGN if setting.cues.foreign and not vouched else None


def _taken_as(setting: Setting) -> Skip:
    """What a step that fails, and is no mistake, must be."""
    if setting.relation in _ORDERING:
        return Skip.INEQUALITY
    if setting.relation not in ("=", r"\propto"):
        return Skip.APPROXIMATION
    return Skip.DEFINITION if setting.names and not setting.cites else Skip.NEW_EQUATION


def _sources(setting: Setting, places: Iterable[int]) -> list[Source]:
    """A premise that a comment states has none."""
    return [setting.sources[place] for place in places if place < len(setting.sources)]


def outcome(entry: Planned, findings: Mapping[Task, Finding]) -> Checked | None:
    """None for what is no step: an inline formula that was not checked, or a comment that is in order."""
    step = entry.step
    if step.role is Role.NOTE:
        problem = entry.reason
        if entry.task and (found := findings[entry.task]).status is not Status.HOLDS:
            problem = f"the stepcheck comment was not understood: {found.reason}"
        return Checked(step, Result(Verdict.SKIPPED, problem, warning=problem)) if problem else None
    finding = findings[entry.task] if entry.task else Finding(Status.UNREAD, entry.reason)
    skip = entry.skip or _skip(entry, findings)
    sources = entry.setting.sources
    premises = tuple(
        dict.fromkeys(sources[at].name if at < len(sources) else "a comment" for at in finding.support)
    )
    if skip is None:
        written = tuple(dict.fromkeys(source[:2] for source in _sources(entry.setting, finding.support)))
        step = replace(
            step, role=Role.CLAIM, claim=finding.claim, assumes=step.assumes + premises, premises=written
        )
        if (repair := finding.repair) and finding.status is Status.FAILS:
            step = replace(
                step, repair_latex=repair.latex, span=entry.left_span if repair.on_left else step.span
            )
            if repair.on_left and entry.previous:
                step = replace(step, line=entry.previous.step.line, excerpt=entry.previous.step.excerpt)
        return Checked(step, _result(finding))
    if entry.setting.inline:
        return None
    line = entry.previous.step.line if entry.previous else 0
    reason = REASONS[skip].format(
        premises=" and ".join(premises) or "its own terms", line=line, reason=finding.reason or _NO_VALUE
    )
    step = replace(step, role=Role.DEFINITION) if skip is Skip.DEFINITION else step
    return Checked(step, Result(Verdict.SKIPPED, reason, code=skip.value, transient=finding.transient))


def _skip(entry: Planned, findings: Mapping[Task, Finding], look_back: bool = True) -> Skip | None:
    """None if the step gets a verdict."""
    assert entry.task
    finding, previous = findings[entry.task], entry.previous
    if finding.status is Status.OPEN:
        worth_telling = finding.transient and entry.task.suspect and not entry.setting.inline
        return None if worth_telling or entry.setting.insisted else Skip.NO_VALUE
    if finding.status is not Status.FAILS:
        return None if finding.status is Status.HOLDS else Skip(finding.status.value)
    before = findings[previous.task] if look_back and previous and previous.task else None
    at_fault = before and before.status is Status.FAILS and not (before.repair and before.repair.on_left)
    if at_fault and previous and _skip(previous, findings, False) is None:  # its left member is reported
        return Skip.UNDOES
    vouched = previous and previous.task and findings[previous.task].status is Status.HOLDS
    if (
        vouched and finding.repair and finding.repair.on_left
    ):  # its left member is right, whatever else would do
        finding = replace(finding, repair=None)
    neighbours = (findings.get(one.task) for one in (previous, entry.following) if one and one.task)
    return acquitted(
        entry.setting, finding, any(found and found.status is Status.HOLDS for found in neighbours)
    )


def _result(finding: Finding) -> Result:
    """The engine's where it has one, and else that of the models."""
    result, claim = finding.result, finding.claim
    if finding.status is Status.OPEN:
        return Result(Verdict.UNDECIDED, finding.reason or _NO_VALUE, claim, transient=finding.transient)
    if result is None and finding.status is Status.FAILS:
        point = {name: Rational(str(value)) for name, value in finding.point}
        result = Result(
            Verdict.REFUTED,
            "the sides differ in random models, in floating point",
            claim,
            point,
            finding.values,
        )
    elif result is None:
        how = finding.reason or f"to {finding.digits} digits in 2 random models"
        result = Result(Verdict.CONFIRMED, f"the sides agree {how}, in floating point", claim)
    if finding.repair and finding.status is Status.FAILS:
        return replace(result, repair=finding.repair.right)
    if finding.provisos:
        return replace(result, verdict=Verdict.CONDITIONAL, holds_on="; ".join(finding.provisos))
    return result
