"""Steps and results as Markdown with LaTeX, which Jupyter, VS Code and GitHub all typeset."""

import re
from collections.abc import Iterable

from stepcheck.claim import Claim
from stepcheck.report.findings import (
    MARKS,
    advice,
    basis,
    caveat,
    domain,
    heading,
    place,
    provenance,
    witness,
)
from stepcheck.report.formulas import claim_latex, latex
from stepcheck.report.tally import status
from stepcheck.step import Checked, Role, Step
from stepcheck.verdict import Result, Verdict


def result_markdown(result: Result) -> str:
    verdict = f"{MARKS[result.verdict]} **{result.verdict}**: {_text(result.basis)}"
    return (f"{_display(result.claim)}\n\n" if result.claim else "") + verdict + _facts(result)


def steps_markdown(steps: Iterable[tuple[Step, Result | None]]) -> str:
    blocks: list[str] = []
    section = None
    for step, result in steps:
        if not blocks and (caution := caveat(step)):
            blocks.append(f"*{_text(caution)}*")
        if step.section != section and (section := step.section):
            blocks.append(f"#### {_text(section)}")
        role = {Role.CLAIM: "", Role.MISPRINT: "as printed"}.get(step.role, step.role.value)
        said = "" if step.role is Role.CORRECTION else _text(step.text)
        if step.in_document:
            role = _text(place(step))
            if result is not None and result.verdict is Verdict.SKIPPED:
                said = _text(f"skipped: {result.basis}")
        blocks.append(
            " ".join(
                filter(None, [step.label and f"**{_text(heading(step))}**", role and f"*{role}.*", said])
            )
        )
        if step.role is not Role.CORRECTION:
            blocks.append(" · ".join(f"{caption}: {_text(fact)}" for caption, fact in provenance(step)))
        if step.claim:
            blocks.append(_display(step.claim, step.role is Role.DEFINITION))
        if result is not None and result.verdict is not Verdict.SKIPPED:
            one = Checked(step, result)
            rests = f" · rests on: {_text('; '.join(step.assumes))}" if step.assumes else ""
            blocks.append(
                f"> {MARKS[status(one)]} **{status(one)}**: {_text(basis(one))}{_facts(result)}{rests}"
            )
    return "\n\n".join(filter(None, blocks))


def _display(claim: Claim, defines: bool = False) -> str:
    return f"$${_math(' '.join(claim_latex(claim, defines)))}$$"


def _facts(result: Result) -> str:
    shown = {
        caption: _text(fact) for caption, fact in domain(result.claim) + witness(result) + advice(result)
    }
    if result.repair is not None:
        shown["repair"] = f"${_math(latex(result.repair))}$"
    return "".join(f" · {caption}: {fact}" for caption, fact in shown.items())


def _text(text: str) -> str:
    """As character references, since backslashes before brackets and dollars would open mathematics."""
    return re.sub(r"[\\`*_\[\]<>&$|~#]", lambda found: f"&#{ord(found[0])};", " ".join(text.split()))


def _math(source: str) -> str:
    """A symbol's name must not close the formula and open a tag."""
    return " ".join(source.replace("$", "").replace("<", r"\lt ").replace(">", r"\gt ").split())
