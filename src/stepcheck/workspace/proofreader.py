"""The proofreader, in the terms of the workspace.

Once `proofread` exports plan, examine, outcome and fault, this whole file is one line that imports them.
"""

from dataclasses import dataclass
from typing import Any

from stepcheck.proofread import documents
from stepcheck.proofread import plan as planning
from stepcheck.proofread.examine import examine
from stepcheck.proofread.task import Finding, Task
from stepcheck.step import Checked, Step
from stepcheck.verdict import Result, Verdict

__all__ = ["Finding", "Planned", "Task", "examine", "fault", "outcome", "plan"]


@dataclass(frozen=True)
class Planned:
    step: Step
    needs: tuple[Task, ...]
    around: Any
    place: int


def plan(document: Any, source: str) -> list[Planned]:
    old, planned = list(planning.plan(document, source)), []
    for index, entry in enumerate(old):
        around = old[max(index - 2, 0) : index + 2] if entry.task else [entry]
        needs = tuple(one.task for one in around if one.task)
        planned.append(Planned(entry.step, needs, around, min(index, 2) if entry.task else 0))
    return planned


def outcome(entry: Planned, findings: Any) -> Checked:
    return list(documents.reported(entry.around, findings))[entry.place]


def fault(reason: str) -> Finding:
    return Finding(Result(Verdict.UNDECIDED, reason, transient=True))
