"""Verdicts to terminal, JSON and HTML. Nothing here computes."""
