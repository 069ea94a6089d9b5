"""Checks mathematics as its author wrote it: one LaTeX claim, or each step of a document in its context.

`plan` turns a document into tasks, `examine` works one out in a worker, and `outcome` makes the verdict.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stepcheck.proofread.decide import outcome
    from stepcheck.proofread.links import plan
    from stepcheck.proofread.task import Finding, Planned, Task, fault
    from stepcheck.proofread.worker import examine

_HOMES = {"outcome": "decide", "plan": "links", "examine": "worker"}
__all__ = ["Finding", "Planned", "Task", "examine", "fault", "outcome", "plan"]


def __getattr__(name: str) -> Any:
    """A single claim need not wait for the readers of documents to load."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'task')}"), name)
