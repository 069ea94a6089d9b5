"""Integrals within integrals, in vectorised doubles. NumPy is imported only when one is met."""
