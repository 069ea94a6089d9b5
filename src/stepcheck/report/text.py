"""Reports for a terminal. They carry colour codes, which `plain` or `click.echo` removes."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import click

from stepcheck.report.escapes import harmless
from stepcheck.report.findings import (
    advice,
    basis,
    caveat,
    domain,
    heading,
    named_parts,
    place,
    premises,
    provenance,
    sentence,
    severity,
    witness,
)
from stepcheck.report.formulas import claim_text, text
from stepcheck.report.tally import Tally, by_source, conclusion, status, summary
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

plain = click.unstyle


def describe(result: Result) -> str:
    """One result, by itself."""
    facts = [*_statement(result), *witness(result), *advice(result)]
    return "\n".join([harmless(f"{result.verdict}: {result.basis}"), *_facts(facts, "  ")])


def diagnostic(one: Checked) -> str:
    """One step, in the manner of a compiler."""
    return "\n".join([_headline(one), *_facts(details(one), "    ")])


def details(one: Checked) -> list[tuple[str, str]]:
    step, result = one.step, one.result
    facts = [("source", step.excerpt.strip())] if step.excerpt else []
    facts += [("step", step.text)] if step.text and not step.in_document else []
    facts += provenance(step) + _statement(result, step) + premises(step)
    return facts + witness(result) + advice(result, step)


def report_text(steps: Sequence[Checked]) -> str:
    return "\n".join(
        [*filter(None, [source_text(steps)]), click.style(conclusion(Tally.of(steps)), bold=True)]
    )


def source_text(steps: Sequence[Checked], verbose: bool = False, quiet: bool = False) -> str:
    """A derivation is listed step by step, unless `quiet`; a document only where something is to be said."""
    lines: list[str] = []
    for title, group in by_source(steps):
        first, tally = group[0].step, Tally.of(group)
        if not first.in_document and not quiet:
            lines += [
                *[""] * bool(lines),
                click.style(harmless(title), bold=True),
                *_listing(group, verbose),
                "",
            ]
        lines += [line for one in group for line in _remarks(one, verbose)]
        if caution := caveat(first):
            lines.append(
                harmless(caution + " † marks a slip that may be its own." * bool(tally.slips_of_copy))
            )
        if tally.total or not tally.unread_files:
            lines.append(harmless(f"{title}: {summary(tally)}"))
        if verbose and first.in_document:
            reasons = Counter(one.result.basis for one in group if status(one) in ("skipped", "undecided"))
            lines += [harmless(f"  {count:>5}  {reason}") for reason, count in reasons.most_common(10)]
    return "\n".join(lines)


def _remarks(one: Checked, verbose: bool) -> list[str]:
    """In a document only a mistake takes more than a line, so that nothing buries it."""
    if one.wrong or (one.undecided and not one.step.in_document):
        return [diagnostic(one), ""]
    return [_headline(one)] if one.step.in_document and (verbose or severity(one)) else []


def _headline(one: Checked) -> str:
    step, state, level = one.step, status(one), severity(one)
    said = sentence(one)
    if state == "conditional" and one.result.holds_on and not one.wrong:
        said = f"{heading(step)} conditional: holds for {one.result.holds_on}".lstrip()
    if step.assumes and step.in_document and not one.wrong:
        said += f"; given {', '.join(step.assumes)}"
    colour = {"error": "refuted", "warning": "undecided"}.get(level or "", state)
    return " ".join(
        [f"{harmless(place(step))}:", *[_paint(f"{level}:", colour)] * bool(level), harmless(said)]
    )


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
        said = step.text or (shortened(claim_text(step.claim), 70) if step.claim else "")
        if step.role is Role.CORRECTION:
            said = "as corrected"
        elif step.place or step.origin:
            said += f" ({'; '.join(filter(None, [step.origin, step.place]))})"
        word += " †" if step.slip and step.slip.of_copy else ""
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
    parts = [("with", f"{text(part)} = {text(part.body)}") for part in named_parts(claim)]
    return [
        ("read as" if step and step.in_document else "claim", claim_text(claim)),
        *parts,
        *domain(claim, step),
    ]


def _facts(facts: Iterable[tuple[str, str]], indent: str) -> Iterator[str]:
    facts = list(facts)
    width = max((len(caption) for caption, _ in facts), default=0) + 1
    for caption, fact in facts:
        yield f"{indent}{caption + ':':<{width}} {shortened(fact)}"


def shortened(text: str, length: int = LONGEST_FACT) -> str:
    text = harmless(text)
    return text if len(text) <= length else f"{text[: length // 2 - 2]} ... {text[3 - length // 2 :]}"


def _paint(word: str, state: str) -> str:
    return click.style(word, fg=COLOURS[state])
