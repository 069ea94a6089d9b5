"""Ultrametric committee machines, after Neirotti and Franco, J. Phys. A 43 (2010) 445103."""

from stepcheck.models.committee.architecture import coefficients, machine, overlaps, weights
from stepcheck.models.committee.closed_forms import J, a, a_exact, discrepancy, tree_limit
from stepcheck.models.committee.finite import finite_size
from stepcheck.models.committee.inference import Fit, Inference, fit, infer, infer_function
from stepcheck.models.committee.simulation import simulate

__all__ = [
    "Fit",
    "Inference",
    "J",
    "a",
    "a_exact",
    "coefficients",
    "discrepancy",
    "finite_size",
    "fit",
    "infer",
    "infer_function",
    "machine",
    "overlaps",
    "simulate",
    "tree_limit",
    "weights",
]
