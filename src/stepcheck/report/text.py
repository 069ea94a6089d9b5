"""Reports for a terminal. They carry colour codes, which `plain` or `click.echo` removes."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import click

from stepcheck.report.findings import advice, basis, domain, heading, place, witness
from stepcheck.report.formulas import claim_text
from stepcheck.report.tally import by_source, conclusion, status, summary
from stepcheck.step import Checked, Role, Step
from stepcheck.verdict import Result, Verdict

WIDTH = 110
LONGEST_FACT = 600
COLOURS = {
    "proved": "green",
    "confirmed": "green",
    "conditional": "cyan",
    "misprint": "magenta",
    "refuted": "red",
    "undecided": "yellow",
    "skipped": "bright_black",
}
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")

plain = click.unstyle


def harmless(text: str) -> str:
    """A document's text must not drive the terminal, or start a line of its own."""
    return CONTROL.sub(" ", text)


def describe(result: Result) -> str:
    """One result, by itself."""
    facts = [*_statement(result), *witness(result), *advice(result)]
    return "\n".join([harmless(f"{result.verdict}: {result.basis}"), *_facts(facts, "  ")])


def diagnostic(one: Checked) -> str:
    """One step, in the manner of a compiler."""
    step = one.step
    severity = "error" if one.wrong else "warning" if one.undecided and not step.in_document else "note"
    what = " ".join(
        filter(None, [heading(step), "does not hold" if status(one) == "refuted" else status(one)])
    )
    first = f"{harmless(place(step))}: {_paint(f'{severity}:', 'refuted' if one.wrong else status(one))}"
    return "\n".join([f"{first} {harmless(f'{what}: {basis(one)}')}", *_facts(details(one), "    ")])


def details(one: Checked) -> list[tuple[str, str]]:
    step, result = one.step, one.result
    facts = [("source", step.excerpt.strip())] if step.excerpt else []
    facts += [("step", step.text)] if step.text and not step.in_document else []
    facts += _statement(result, step) + witness(result) + advice(result, step)
    return facts + ([("assumes", "; ".join(step.assumes))] if step.assumes else [])


def report_text(steps: Sequence[Checked], verbose: bool = False, quiet: bool = False) -> str:
    """Derivations are listed step by step, unless `quiet`; documents only where something is to be said."""
    groups, lines = by_source(steps), []
    for title, group in groups.items():
        if not group[0].step.in_document and not quiet:
            lines += [click.style(harmless(title), bold=True), *_listing(group, verbose), ""]
    for one in steps:
        if _needs_diagnostic(one):
            lines += [diagnostic(one), ""]
        elif one.unread:
            warning = harmless(one.result.basis)
            lines.append(f"{harmless(place(one.step))}: {_paint('warning', 'undecided')}: {warning}")
        elif verbose and one.step.in_document:
            lines.append(f"{harmless(place(one.step))}: {_paint(status(one))}: {harmless(basis(one))}")
    for title, group in groups.items():
        lines.append(harmless(f"{title}: {summary(group)}"))
        if verbose and group[0].step.in_document:
            reasons = Counter(one.result.basis for one in group if status(one) in ("skipped", "undecided"))
            lines += [harmless(f"  {count:>5}  {reason}") for reason, count in reasons.most_common(10)]
    return "\n".join([*lines, click.style(conclusion(steps), bold=True)])


def _needs_diagnostic(one: Checked) -> bool:
    if one.step.in_document:
        return one.wrong or one.result.verdict is Verdict.CONDITIONAL
    return one.wrong or one.undecided


def _listing(group: Sequence[Checked], verbose: bool) -> Iterator[str]:
    """A line a step. Results that rest on an assumption carry its number, which a key explains."""
    assumed = list(dict.fromkeys(name for one in group for name in one.step.assumes))
    label_width = min(18, max(len(heading(one.step)) for one in group))
    indent, section = " " * (label_width + 17), None
    for one in group:
        step, result = one.step, one.result
        if step.section != section and (section := step.section):
            yield f"\n  {click.style(harmless(section), underline=True)}"
        skipped = result.verdict is Verdict.SKIPPED
        word = step.role.value if skipped and step.role is not Role.UNCHECKED else status(one)
        said = step.text or (_shortened(claim_text(step.claim), 70) if step.claim else "")
        if step.role is Role.CORRECTION:
            said = "as corrected"
        numbers = ", ".join(f"A{number}" for number, name in enumerate(assumed, 1) if name in step.assumes)
        note = "" if skipped else harmless(f"[{basis(one)}{f'; rests on {numbers}' if numbers else ''}]")
        lines = textwrap.wrap(harmless(said), WIDTH - len(indent), break_on_hyphens=False) or [""]
        if note and len(f"{indent}{lines[-1]} {note}") > WIDTH:
            lines.append("")
        lines[-1] = f"{lines[-1]} {note and click.style(note, dim=True)}".strip()
        yield f"  {harmless(heading(step)):<{label_width}}  {_paint(f'{word:<11}', status(one))}  {lines[0]}"
        yield from (indent + line for line in lines[1:])

        facts = _statement(result, step) if verbose else []
        if status(one) == "misprint":
            facts += witness(result)
        if not one.wrong:
            facts += advice(result, step)
        yield from _facts(facts, indent)
    if assumed:
        yield ""
        yield from _facts([(f"A{number}", name) for number, name in enumerate(assumed, 1)], "  ")


def _statement(result: Result, step: Step | None = None) -> list[tuple[str, str]]:
    if not (claim := (step and step.claim) or result.claim):
        return []
    return [("read as" if step and step.in_document else "claim", claim_text(claim)), *domain(claim)]


def _facts(facts: Iterable[tuple[str, str]], indent: str) -> Iterator[str]:
    facts = list(facts)
    width = max((len(caption) for caption, _ in facts), default=0) + 1
    for caption, fact in facts:
        yield f"{indent}{caption + ':':<{width}} {_shortened(harmless(fact), LONGEST_FACT)}"


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2 - 2]} ... {text[3 - length // 2 :]}"


def _paint(word: str, state: str | None = None) -> str:
    return click.style(word, fg=COLOURS[state or word])
