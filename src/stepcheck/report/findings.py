"""What there is to say about a result, as captioned facts that every format shows alike."""

from stepcheck.claim import Claim
from stepcheck.report.formulas import point_text, text
from stepcheck.step import Checked, Role, Step
from stepcheck.verdict import Result, Verdict


def domain(claim: Claim | None) -> list[tuple[str, str]]:
    """Where the claim was checked, which for a family is only on its cases."""
    if not claim:
        return []
    facts = [("where", where)] if (where := str(claim.domain)) else []
    cases = [point_text({str(key): value for key, value in case.items()}) for case in claim.family]
    return facts + ([("cases", " | ".join(cases))] if cases else [])


def witness(result: Result) -> list[tuple[str, str]]:
    """The counterexample, and both sides' values there."""
    facts = [("at", point_text(result.counterexample))] if result.counterexample else []
    if result.values:
        simulated = result.claim is not None and result.claim.simulation is not None
        facts += zip(("simulation", "theory") if simulated else ("left", "right"), result.values, strict=True)
    return facts


def advice(result: Result, step: Step | None = None) -> list[tuple[str, str]]:
    """How the step could be made to hold, and anything that weakens it."""
    facts = []
    if step and step.repair_latex:
        facts.append(("repair", step.repair_latex))
    elif result.repair is not None:
        facts.append(("repair", text(result.repair)))
    if result.holds_on:
        facts.append(("needs" if result.verdict is Verdict.CONDITIONAL else "holds for", result.holds_on))
    if result.warning:
        facts.append(("warning", result.warning))
    return facts


def basis(one: Checked) -> str:
    if one.step.role is Role.MISPRINT and one.wrong:
        return f"marked as a misprint, but it holds as printed ({one.result.basis})"
    return one.result.basis


def heading(step: Step) -> str:
    """Equation numbers go in brackets; a label such as "Fig. 3" or "after A.3" stands as it is."""
    label = step.label or ""
    return f"({label})" if any(map(str.isdigit, label)) and " " not in label else label


def place(step: Step) -> str:
    return f"{step.file}:{step.line}" + (f" (cell {step.cell})" if step.cell else "")
