"""Reports for programs: JSON, and annotations for GitHub Actions."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from stepcheck.report.findings import basis, domain, heading
from stepcheck.report.formulas import claim_text, text
from stepcheck.report.tally import status
from stepcheck.report.text import details, harmless
from stepcheck.step import Checked, Role
from stepcheck.verdict import Verdict

MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
PROPERTY_ESCAPES = MESSAGE_ESCAPES | {":": "%3A", ",": "%2C"}


def report_json(steps: Iterable[Checked]) -> str:
    return json.dumps([_record(one) for one in steps], indent=1)


def _record(one: Checked) -> dict[str, Any]:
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
        "counterexample": None if point is None else {name: text(value) for name, value in point.items()},
        "values": result.values,
        "repair": None if result.repair is None else text(result.repair),
        "repair_latex": step.repair_latex,
        "holds_on": result.holds_on,
        "warning": result.warning,
    }


def annotations(steps: Iterable[Checked]) -> Iterator[str]:
    """A workflow command for each step that needs attention."""
    for one in steps:
        if one.wrong:
            level = "error"
        elif (one.undecided and not one.step.in_document) or one.unread:
            level = "warning"
        elif one.result.verdict is Verdict.CONDITIONAL:
            level = "notice"
        else:
            continue
        title = " ".join(filter(None, ["stepcheck:", heading(one.step), status(one)]))
        file, title = (part.translate(str.maketrans(PROPERTY_ESCAPES)) for part in (one.step.file, title))
        lines = [basis(one), *(f"{caption}: {fact}" for caption, fact in details(one))]
        message = "\n".join(map(harmless, lines)).translate(str.maketrans(MESSAGE_ESCAPES))
        yield f"::{level} file={file},line={one.step.line},title={title}::{message}"
