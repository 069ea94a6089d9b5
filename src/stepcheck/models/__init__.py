"""The papers' models as a numerical library. Nothing here imports SymPy or the engine."""
