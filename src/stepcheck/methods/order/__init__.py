"""Measures how fast the sides of an approximation approach each other."""

from stepcheck.methods.order.measurement import measure

__all__ = ["measure"]
