"""Derivations written in Python: recording their steps, and loading them from files."""
