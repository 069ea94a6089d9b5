"""What checked steps add up to. It loads no SymPy, so that a run served from the cache need not either."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stepcheck.step import Checked

STATUSES = ("proved", "confirmed", "conditional", "misprint", "refuted", "undecided", "skipped")


def status(one: Checked) -> str:
    """The verdict, except that a known misprint, refuted as it should be, is a "misprint"."""
    known = one.step.role == "misprint" and one.result.verdict == "refuted"
    return "misprint" if known else one.result.verdict.value


@dataclass(frozen=True)
class Tally:
    """Steps by status, and what else the last line and the exit status need. Tallies can be added."""

    proved: int = 0
    confirmed: int = 0
    conditional: int = 0
    misprint: int = 0
    refuted: int = 0
    undecided: int = 0
    skipped: int = 0
    wrong: int = 0
    slips: int = 0  # distinct mistakes among the known misprints
    slips_of_copy: int = 0  # those that may be a transcription's own
    undecided_claims: int = 0  # outside documents
    unread_parts: int = 0
    unread_files: int = 0

    @classmethod
    def of(cls, steps: Iterable[Checked]) -> Tally:
        counts = Counter[str]()
        slips: dict[tuple[str | None, str], bool] = {}
        for one in steps:
            if one.unread:
                counts["unread_files" if one.undecided else "unread_parts"] += 1
                continue
            counts[status(one)] += 1
            counts["wrong"] += one.wrong
            counts["undecided_claims"] += one.undecided and not one.step.in_document
            if status(one) == "misprint" and (slip := one.step.slip):
                slips[one.step.title, slip.name] = slip.of_copy and slips.get(
                    (one.step.title, slip.name), True
                )
        return cls(**counts, slips=len(slips), slips_of_copy=sum(slips.values()))

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in STATUSES}

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def checked(self) -> int:
        return self.total - self.skipped - self.undecided

    def falls_under(self, percent: float | None) -> bool:
        """No steps at all is 0%."""
        return percent is not None and 100 * self.checked < percent * max(self.total, 1)

    def exit_status(self, fail_under: float | None = None) -> int:
        """0 nothing wrong, 1 a step wrong, 2 a file unreadable, 3 undecided, or too little checked."""
        if self.unread_files:
            return 2
        if self.wrong:
            return 1
        return 3 if self.undecided_claims or self.falls_under(fail_under) else 0


def by_source(steps: Iterable[Checked]) -> list[tuple[str, list[Checked]]]:
    """Grouped by derivation or by document, under its title or path."""
    groups: dict[tuple[str, str | None], list[Checked]] = {}
    for one in steps:
        groups.setdefault((one.step.source, one.step.title), []).append(one)
    return [(title or source, group) for (source, title), group in groups.items()]


def summary(tally: Tally) -> str:
    parts = [
        _misprints(tally) if name == "misprint" else f"{count} {name}"
        for name, count in tally.counts.items()
        if count or name not in ("misprint", "conditional")
    ]
    return f"{tally.checked} of {plural(tally.total, 'step')} checked: {', '.join(parts)}"


def conclusion(tally: Tally, fail_under: float | None = None) -> str:
    """The last line. How much was checked comes first, since all the rest speaks only of that."""
    share = f"{100 * tally.checked // tally.total}%" if tally.total else "0%"
    if tally.falls_under(fail_under):
        share += f", under the {fail_under:g}% required"
    sentences = [f"{tally.checked} of {plural(tally.total, 'step')} checked ({share}).", finding(tally)]
    return " ".join(sentences + omissions(tally))


def omissions(tally: Tally) -> list[str]:
    unread = {"file": tally.unread_files, "part": tally.unread_parts}
    return [f"{plural(count, noun)} could not be read." for noun, count in unread.items() if count]


def finding(tally: Tally) -> str:
    if tally.wrong:
        return f"{plural(tally.wrong, 'step')} {'is' if tally.wrong == 1 else 'are'} wrong."
    if not tally.checked:
        return "Nothing was checked."
    if tally.undecided:
        return f"Nothing is refuted, but {plural(tally.undecided, 'step')} could not be decided."
    conditions = ", some under the conditions named" if tally.conditional else ""
    exceptions = f", apart from the {plural(tally.slips, 'known misprint')}" if tally.misprint else ""
    doubt = f" ({tally.slips_of_copy} may be the transcription's own)" if tally.slips_of_copy else ""
    return f"Every checked step holds{conditions}{exceptions}{doubt}."


def _misprints(tally: Tally) -> str:
    spread = f" (in {tally.misprint} steps)" if tally.slips != tally.misprint else ""
    return plural(tally.slips, "known misprint") + spread


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
