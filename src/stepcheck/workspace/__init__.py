"""From paths and texts to a stream of results. The command, the library and the editor are its clients.

What the cache serves is what a fresh run would give, and serving it loads no SymPy.
"""

from stepcheck.workspace.workspace import Workspace

__all__ = ["Workspace"]
