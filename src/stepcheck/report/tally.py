"""What checked steps add up to."""

from collections import Counter
from collections.abc import Iterable

from stepcheck.step import Checked, Role
from stepcheck.verdict import Verdict

STATUSES = ("proved", "confirmed", "conditional", "misprint", "refuted", "undecided", "skipped")


def status(one: Checked) -> str:
    """The verdict, except that a known misprint, refuted as it should be, is a "misprint"."""
    known = one.step.role is Role.MISPRINT and one.result.verdict is Verdict.REFUTED
    return "misprint" if known else one.result.verdict.value


def tally(steps: Iterable[Checked]) -> dict[str, int]:
    counts = Counter(status(one) for one in steps if not one.unread)
    return {name: counts[name] for name in STATUSES}


def by_source(steps: Iterable[Checked]) -> dict[str, list[Checked]]:
    """Grouped by derivation or by document, under its title or path."""
    groups: dict[str, list[Checked]] = {}
    for one in steps:
        groups.setdefault(one.step.title or one.step.source, []).append(one)
    return groups


def summary(steps: Iterable[Checked]) -> str:
    counts = tally(steps)
    total = sum(counts.values())
    decided = total - counts["skipped"] - counts["undecided"]
    parts = [
        f"{plural(count, 'known misprint')}" if name == "misprint" else f"{count} {name}"
        for name, count in counts.items()
        if count or name not in ("misprint", "conditional")
    ]
    return f"{decided} of {plural(total, 'step')} checked: {', '.join(parts)}"


def conclusion(steps: Iterable[Checked]) -> str:
    steps = list(steps)
    unread = sum(one.unread for one in steps)
    return _finding(steps) + (f" {plural(unread, 'part')} could not be read." if unread else "")


def _finding(steps: list[Checked]) -> str:
    wrong, counts = sum(one.wrong for one in steps), tally(steps)
    if wrong:
        return f"{plural(wrong, 'step')} {'is' if wrong == 1 else 'are'} wrong."
    if counts["skipped"] + counts["undecided"] == sum(counts.values()):
        return "Nothing was checked."
    if counts["undecided"]:
        return f"Nothing is refuted, but {plural(counts['undecided'], 'step')} could not be decided."
    exceptions = [f"the {plural(counts['misprint'], 'known misprint')}"] * bool(counts["misprint"])
    conditions = ", some under the conditions named" * bool(counts["conditional"])
    return f"Every checked step holds{conditions}" + "".join(f", apart from {e}" for e in exceptions) + "."


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
