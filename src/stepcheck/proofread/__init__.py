"""Checks mathematics as its author wrote it: one LaTeX claim, or whole documents."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stepcheck.proofread.documents import History, check_documents

__all__ = ["History", "check_documents"]


def __getattr__(name: str) -> Any:
    """A single claim need not wait for the readers of documents to load."""
    if name not in __all__:
        raise AttributeError(name)
    from stepcheck.proofread import documents

    return getattr(documents, name)
