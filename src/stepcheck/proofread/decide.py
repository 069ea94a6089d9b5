"""The one place where what a worker found about a step of a document becomes a verdict."""

from collections.abc import Mapping
from dataclasses import replace

from sympy import Rational

from stepcheck.proofread.evidence import acquitted
from stepcheck.proofread.task import ORDERING, Finding, Planned, Skip, Status, Task
from stepcheck.step import Checked, Role
from stepcheck.verdict import MALFORMED, Result, Verdict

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
    reported = skip is None and finding.status is Status.FAILS
    if entry.malformed and not reported and _is_malformed(entry, findings):
        return Checked(entry.malformed.step, Result(Verdict.REFUTED, entry.malformed.reason, code=MALFORMED))
    sources = entry.setting.sources
    premises = tuple(
        dict.fromkeys(sources[at].name if at < len(sources) else "a comment" for at in finding.support)
    )
    if skip is None:
        written = tuple(dict.fromkeys(source[:2] for source in entry.setting.sources_at(finding.support)))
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


def _is_malformed(entry: Planned, findings: Mapping[Task, Finding]) -> bool:
    """A sum of equal terms, or x − x, is meant if an equation that brings it in or takes it out holds."""

    def holds(one: Planned | None) -> bool:
        task = one.task if one and one.setting.relation not in ORDERING else None
        return bool(task and findings[task].status in (Status.HOLDS, Status.EMPTIED))

    flaw = entry.malformed
    return bool(
        flaw and not (flaw.excusable and holds(entry)) and not (flaw.vanishes and holds(entry.following))
    )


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
    if look_back and previous and previous.malformed and _is_malformed(previous, findings):
        return Skip.UNDOES
    vouched = previous and previous.task and findings[previous.task].status is Status.HOLDS
    if (
        vouched and finding.repair and finding.repair.on_left
    ):  # its left member is right, whatever else would do
        finding = replace(finding, repair=None)
    neighbours = (findings.get(one.task) for one in (previous, entry.following) if one and one.task)
    sound = any(found and found.status is Status.HOLDS for found in neighbours)
    return acquitted(entry.setting, finding, sound)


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
