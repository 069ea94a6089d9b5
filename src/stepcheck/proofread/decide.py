"""The one place where what a worker found about a step of a document becomes a verdict."""

from collections.abc import Mapping
from dataclasses import replace

from stepcheck.context.prose import Mood
from stepcheck.proofread.task import TELLING, Finding, Planned, Setting, Skip, Slip, Status, Task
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
    Skip.UNDOES: "it undoes the mistake on line {line}",
    Skip.SILENCED: "silenced by a comment",
    Skip.NO_RELATION: "it claims no equality or inequality",
    Skip.UNREAD: "not read: {reason}",
    Skip.NO_VALUE: "{reason}",
}
_NO_VALUE = "a side has no value at the points tried; state its domain in a `stepcheck:` comment"
_MODELS = "the sides agree in random models"

SMALL = 6  # numbers and names: with fewer, many an innocent equation is one edit from a true one


def acquitted(setting: Setting, finding: Finding, beside_sound: bool) -> Skip | None:
    """Why a step that fails is not reported; None if it is a mistake. This is the one rule.

    It is a mistake if the text presents it as worked out, and the mathematics says that it nearly was.
    """
    cues, signs, repair = setting.cues, finding.signs, finding.repair
    if setting.insisted or signs.stated:
        return None
    exact = setting.relation in ("=", r"\equiv", r"\propto")
    otherwise = (
        Skip.NEW_EQUATION
        if exact
        else Skip.INEQUALITY
        if setting.relation in _ORDERING
        else Skip.APPROXIMATION
    )
    otherwise = Skip.DEFINITION if setting.names and exact and not setting.cites else otherwise
    if cues.disowned:
        return Skip.DISOWNED
    if cues.mood in (Mood.NAMING, Mood.SUPPOSING, Mood.POSING) or setting.relation == r"\equiv":
        return Skip.DEFINITION if setting.names else Skip.HYPOTHESIS
    if setting.shaky or signs.guessed:
        return otherwise
    odd = signs.left_is_odd or signs.right_is_odd
    sources = [setting.sources[place] for place in finding.support if place < len(setting.sources)]
    worked = setting.chained or signs.evaluates or signs.numeric

    if repair is None or (repair.trivial and not odd):
        mistaken = (signs.numeric and signs.size > 2) or (signs.balanced and (signs.evaluates or odd))
    else:
        confined = bool(finding.support) and set(finding.support) <= set(signs.confined)
        same_symbols = signs.balanced or repair.keeps or confined or signs.evaluates
        mistaken = repair.slip in TELLING or (
            same_symbols and (repair.slip is not Slip.TERM or (signs.balanced and worked))
        )
        if not sources:
            mistaken &= worked or (signs.size >= SMALL and not signs.bare)
            mistaken &= repair.slip in TELLING or not signs.zero
        else:
            analogous = setting.restates or repair.copy  # as the formula for another case would be
            mistaken &= setting.derived or (not cues.contrast and (signs.evaluates or not analogous))
            mistaken &= (
                signs.size >= SMALL
                or any(s.direct for s in sources)
                or (signs.confined and any(setting.sources[at].direct for at in signs.confined))
                or not (signs.pinned or repair.copy)
            )
            if mistaken and not all(source.certain for source in sources) and not beside_sound:
                return Skip.UNCERTAIN
    if not mistaken:
        return otherwise
    if (
        cues.rough
        and exact
        and not (repair and repair.slip in (Slip.SIGN, Slip.NUMBER) and (setting.chained or not sources))
    ):
        return Skip.APPROXIMATION
    return Skip.FOREIGN if cues.foreign and not (beside_sound or odd) else None


_ORDERING = ("<", ">", r"\le", r"\ge")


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
        step = replace(step, role=Role.CLAIM, claim=finding.claim, assumes=step.assumes + premises)
        if (repair := finding.repair) and finding.status is Status.FAILS:
            step = replace(
                step, repair_latex=repair.latex, span=entry.left_span if repair.on_left else step.span
            )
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
        return {Status.EMPTIED: Skip.EMPTIED, Status.ROUNDED: Skip.ROUNDED, Status.UNREAD: Skip.UNREAD}.get(
            finding.status
        )
    failed = look_back and previous and previous.task and findings[previous.task].status is Status.FAILS
    if failed and previous and finding.signs.left_is_odd and _skip(previous, findings, False) is None:
        return Skip.UNDOES
    neighbours = (findings.get(one.task) for one in (previous, entry.following) if one and one.task)
    return acquitted(
        entry.setting, finding, any(found and found.status is Status.HOLDS for found in neighbours)
    )


def _result(finding: Finding) -> Result:
    result = finding.result
    if finding.status is Status.OPEN:
        return Result(
            Verdict.UNDECIDED, finding.reason or _NO_VALUE, finding.claim, transient=finding.transient
        )
    if finding.status is Status.FAILS:
        return result or Result(
            Verdict.REFUTED, "the sides differ in random models", finding.claim, values=finding.values
        )
    result = result or Result(
        Verdict.CONFIRMED, f"the sides agree {finding.reason}" if finding.reason else _MODELS, finding.claim
    )
    return (
        replace(result, verdict=Verdict.CONDITIONAL, holds_on="; ".join(finding.provisos))
        if finding.provisos
        else result
    )
