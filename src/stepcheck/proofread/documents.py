"""Checks whole documents: plans their steps, has workers examine them, and decides what to report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from stepcheck.engine.steps import timed_call
from stepcheck.engine.workers import Outcome, run_all
from stepcheck.errors import InputError
from stepcheck.proofread.examine import examine
from stepcheck.proofread.plan import Planned, plan
from stepcheck.proofread.suspicion import DEFINITION, Grounds, acquittal
from stepcheck.proofread.task import Finding, Task
from stepcheck.read.documents import read_document
from stepcheck.read.documents.project import main_file
from stepcheck.step import Checked, Role, Step
from stepcheck.verdict import Result, Verdict


@dataclass
class History:
    """What one check leaves for the next."""

    findings: dict[Task, Finding] = field(default_factory=dict)
    files: set[Path] = field(default_factory=set)  # all that was read


def check_documents(
    paths: Iterable[Path],
    timeout: float = 10.0,
    jobs: int | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
    history: History | None = None,
) -> list[Checked]:
    """Every step of every display. With a `history`, only the steps that have changed are worked out."""
    history = history or History()
    planned = list(planned_steps(paths, history))
    tasks = dict.fromkeys(entry.task for entry in planned if entry.task)
    findings = history.findings = {task: history.findings[task] for task in tasks if task in history.findings}
    new = [task for task in tasks if task not in findings]
    on_progress(0, len(new))
    calls = (timed_call(examine, task, timeout=timeout) for task in new)
    for done, (index, outcome) in enumerate(run_all(calls, jobs), 1):
        findings[new[index]] = _finding(outcome)
        on_progress(done, len(new))
    return list(reported(planned, findings))


def planned_steps(paths: Iterable[Path], history: History) -> Iterator[Planned]:
    """A file that another one reads is planned there, where its macros and definitions are known."""
    given = {path.resolve(): path for path in paths}
    mains = {place: main_file(path) for place, path in given.items()}
    covered: set[Path] = set()
    for place, path in sorted(given.items(), key=lambda item: mains[item[0]] != item[1]):
        for main in dict.fromkeys((mains[place], path)):
            if place in covered:
                break
            try:
                document = read_document(main)
            except InputError as error:
                if len(given) == 1 and main == path:
                    raise
                if main == path:  # one bad file should not cost the others
                    step = Step(str(path), str(path), 1, Role.NOTE)
                    yield Planned(step, str(error), warning=True, verdict=Verdict.UNDECIDED)
                continue
            history.files.update(document.files)
            files = {str(file): file.resolve() for file in document.files}
            wanted = {name for name, file in files.items() if main == path or file in given}
            wanted -= {name for name, file in files.items() if file in covered and file in given}
            covered |= {files[name] for name in wanted}
            yield from (entry for entry in plan(document, str(main)) if entry.step.file in wanted)


def _finding(outcome: Outcome) -> Finding:
    if outcome.value is None:
        return Finding(Result(Verdict.UNDECIDED, outcome.fault or "no verdict was reached"))
    return outcome.value


def reported(planned: Sequence[Planned], findings: dict[Task, Finding]) -> Iterator[Checked]:
    found = [findings[entry.task] if entry.task else None for entry in planned]
    previous: Checked | None = None
    for index, (entry, finding) in enumerate(zip(planned, found, strict=True)):
        step, reason = entry.step, entry.reason
        if finding is None or entry.setting is None:
            result = Result(entry.verdict, reason, warning=reason if entry.warning else None)
        elif finding.result.verdict is Verdict.REFUTED:
            neighbours = [p for p in (index - 1, index + 1) if 0 <= p < len(planned)]
            sound = any(planned[p].statement is entry.statement and _is_sound(found[p]) for p in neighbours)
            if previous and previous.wrong and finding.left_is_odd:
                reason = f"it undoes the mistake on line {previous.step.line}"
            odd = finding.left_is_odd or finding.right_is_odd
            grounds = Grounds(finding.near_miss, odd, sound, finding.reshaped, finding.cancels)
            reason = reason or acquittal(entry.setting, grounds) or ""
            result = Result(Verdict.SKIPPED, reason) if reason else finding.result
        else:
            result = Result(Verdict.SKIPPED, reason) if reason and not _is_sound(finding) else finding.result
        if finding and result.verdict is not Verdict.SKIPPED:
            step = replace(step, role=Role.CLAIM, claim=finding.claim, repair_latex=finding.repair_latex)
        elif result.basis == DEFINITION:
            step = replace(step, role=Role.DEFINITION)
        yield (previous := Checked(step, result))


def _is_sound(finding: Finding | None) -> bool:
    return finding is not None and (finding.result.holds or finding.result.verdict is Verdict.CONDITIONAL)
