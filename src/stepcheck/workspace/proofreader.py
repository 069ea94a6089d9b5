"""The proofreader, in the terms of the workspace."""

from stepcheck.proofread import Finding, Planned, Task, examine, fault, outcome, plan

__all__ = ["Finding", "Planned", "Task", "examine", "fault", "outcome", "plan"]
