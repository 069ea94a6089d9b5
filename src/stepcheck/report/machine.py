"""Reports for programs: JSON, and annotations for GitHub Actions."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from stepcheck.report.escapes import harmless
from stepcheck.report.findings import basis, domain, heading, severity, word
from stepcheck.report.formulas import claim_text, text
from stepcheck.report.text import details
from stepcheck.step import Checked, Role

MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
PROPERTY_ESCAPES = MESSAGE_ESCAPES | {":": "%3A", ",": "%2C"}


def record(one: Checked) -> dict[str, Any]:
    step, result = one.step, one.result
    claim, point = step.claim or result.claim, result.counterexample
    return {
        "source": step.source,
        "file": step.file,
        "line": step.line,
        "cell": step.cell,
        "section": step.section,
        "label": step.label,
        "role": step.role.value,
        "text": step.text,
        "claim": claim and claim_text(claim),
        "where": claim and str(claim.domain),
        "cases": dict(domain(claim)).get("cases"),
        "verdict": result.verdict.value,
        "erratum": step.role is Role.MISPRINT,
        "basis": basis(one),
        "assumes": step.assumes,
        "premises": dict(step.premises) or None,
        "counterexample": None if point is None else {name: text(value) for name, value in point.items()},
        "values": result.values,
        "repair": None if result.repair is None else text(result.repair),
        "repair_latex": step.repair_latex,
        "holds_on": result.holds_on,
        "warning": result.warning,
        "code": result.code,
        "span": step.span and asdict(step.span),
        "place": step.place,
        "origin": step.origin,
        "copy": step.copy,
        "slip": step.slip and step.slip.name,
        "may_be_transcription": bool(step.slip and step.slip.of_copy),
    }


def annotations(steps: Iterable[Checked]) -> Iterator[str]:
    """A workflow command for each step that needs attention."""
    for one in steps:
        if not (level := severity(one)):
            continue
        level = {"note": "notice"}.get(level, level)
        title = " ".join(
            filter(None, ["stepcheck:", heading(one.step), "not read" if one.unread else word(one)])
        )
        file, title = (
            harmless(part).translate(str.maketrans(PROPERTY_ESCAPES)) for part in (one.step.file, title)
        )
        lines = [basis(one), *(f"{caption}: {fact}" for caption, fact in details(one))]
        message = "\n".join(map(harmless, lines)).translate(str.maketrans(MESSAGE_ESCAPES))
        yield f"::{level} file={file},line={one.step.line},title={title}::{message}"
