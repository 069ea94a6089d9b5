"""What there is to say about a result, as captioned facts that every format shows alike."""

from dataclasses import replace

from sympy import Tuple, preorder_traversal

from stepcheck.claim import Claim
from stepcheck.notation import GAUSSIAN_MEASURE, Named
from stepcheck.report.formulas import point_text, text
from stepcheck.report.tally import STATUSES, status
from stepcheck.step import Checked, Origin, Role, Step
from stepcheck.verdict import MALFORMED, Result, Verdict

MOST_PARTS = 8
MARKS = dict(zip(STATUSES, ("✓", "✓", "(✓)", "✗", "✗", "?", "◇"), strict=True))
ORIGINS = {
    Origin.RECONSTRUCTED: "reconstructed: the display is lost or garbled in the copy",
    Origin.ADDED: "our addition: the paper has no such step",
}


def named_parts(claim: Claim | None) -> list[Named]:
    """The abbreviations in a claim, outermost first."""
    found: dict[str, Named] = {}
    for node in preorder_traversal(Tuple(claim.lhs, claim.rhs)) if claim else ():
        if isinstance(node, Named) and node.name != GAUSSIAN_MEASURE:
            found.setdefault(node.name, node)
    return list(found.values())[:MOST_PARTS]


def provenance(step: Step) -> list[tuple[str, str]]:
    """Where to find the step in its paper, and what there is not the authors'."""
    facts = [("find at", step.place)] if step.place else []
    facts += [("origin", ORIGINS[step.origin])] if step.origin else []
    if step.slip and step.slip.of_copy:
        facts.append(("†", "this slip may be the transcription's own"))
    return facts


def caveat(step: Step) -> str | None:
    return step.copy and f"Checked from {step.copy}, not from the typeset paper."


def premises(step: Step) -> list[tuple[str, str]]:
    """What a step rests on. In a document these are equations, shown as their author wrote them."""
    if not step.in_document:
        return [("rests on", "; ".join(step.assumes))] if step.assumes else []
    written = {name: " ".join(latex.split()) for name, latex in step.premises}
    return [("given", f"{name}: {written[name]}" if written.get(name) else name) for name in step.assumes]


def domain(claim: Claim | None, step: Step | None = None) -> list[tuple[str, str]]:
    """Where the claim was checked, which for a family is only on its cases."""
    if not claim:
        return []
    shown = replace(claim.domain, equations=()) if step and step.premises else claim.domain
    facts = [("where", where)] if (where := str(shown)) else []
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


def word(one: Checked) -> str:
    """Its status, except that a flaw of form has a name of its own: nothing was compared."""
    return MALFORMED if one.result.code == MALFORMED else status(one)


def sentence(one: Checked) -> str:
    """The verdict and its basis, as in "(3) does not hold: exact arithmetic"."""
    if one.unread:
        return basis(one)
    said = "does not hold" if word(one) == "refuted" else word(one)
    return f"{heading(one.step)} {said}: {basis(one)}".lstrip()


def severity(one: Checked) -> str | None:
    """How loudly to tell of a step: "error", "warning", "note", or not at all."""
    if one.wrong or (one.unread and one.undecided):
        return "error"
    if one.unread or (one.undecided and (one.result.transient or not one.step.in_document)):
        return "warning"
    return "note" if one.undecided or one.result.verdict is Verdict.CONDITIONAL else None


def heading(step: Step) -> str:
    """Equation numbers go in brackets; a label such as "Fig. 3" or "after A.3" stands as it is."""
    label = step.label or ""
    return f"({label})" if any(map(str.isdigit, label)) and " " not in label else label


def place(step: Step) -> str:
    return f"{step.file}:{step.line}" + (f" (cell {step.cell})" if step.cell else "")
