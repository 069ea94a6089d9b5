"""Ultrametric committee machines, after Neirotti and Franco, J. Phys. A 43 (2010) 445103."""

from stepcheck.models.committee.architecture import coefficients, machine, overlaps, weights
from stepcheck.models.committee.closed_forms import J, a, a_exact, discrepancy, tree_limit
from stepcheck.models.committee.finite import finite_size
from stepcheck.models.committee.simulation import simulate

__all__ = [
    "J",
    "a",
    "a_exact",
    "coefficients",
    "discrepancy",
    "finite_size",
    "machine",
    "overlaps",
    "simulate",
    "tree_limit",
    "weights",
]
