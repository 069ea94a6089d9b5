import math

import numpy as np
import pytest

from stepcheck.errors import InputError
from stepcheck.models import committee


@pytest.mark.parametrize(
    ("p", "zeta", "value"),
    [
        ("0.03", [], "0.1108246866044594198418394407949056649037"),
        (0.03, (1, 1), "0.2546916887587239444676659133365765488118"),
        ("0.4", ["1", "2", "3", "4"], "0.4701844008106280451142261132119041483263"),
        (0.8, np.array([2, 0.5]), "0.6193422098772106268378894974375591025451"),
    ],
)
def test_discrepancy_matches_values_computed_independently(p, zeta, value):
    assert str(committee.discrepancy(p, zeta, digits=40)) == value
    assert committee.discrepancy(p, zeta) == pytest.approx(float(value), rel=1e-14)


@pytest.mark.parametrize("digits", [None, 20])
def test_the_fixed_points_are_exact(digits):
    assert [float(d) for d in committee.discrepancy([0, 0.5, 1], (1, 3, 0.2), digits)] == [0, 0.5, 1]
    assert [float(J) for J in committee.J([-1, 0, 1], digits)] == [-1, 0, 1]


def test_overlaps_broadcast_against_p():
    grid = committee.discrepancy([0.1, 0.2], ([[1], [2], [3]], 5))
    assert grid.shape == (3, 2)
    assert grid[2, 1] == committee.discrepancy(0.2, (3, 5))


def test_a_is_complex_in_doubles_and_survives_huge_orders():
    assert committee.a(2, 5) == -3j / 512
    assert committee.a([0, 1], 2).tolist() == [-3j / 16, -1j / 16]
    M = 10**6
    assert committee.a(0, M).imag == pytest.approx(
        -(1 - 1 / (8 * M)) / (2 * math.sqrt(math.pi * M)), rel=1e-13
    )
    assert str(committee.a(M // 2, M, digits=2).imag) == "-4.0e-301034"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: committee.a(3, 2), "m <= M"),
        (lambda: committee.a(0.5, 2), "whole number"),
        (lambda: committee.J(1.01), "between -1 and 1"),
        (lambda: committee.J("1.00000000000000000000001", 10), "between -1 and 1"),
        (lambda: committee.J(0.1, digits=0), "digits"),
        (lambda: committee.discrepancy([0.1, 1.5], (1,)), "p must be between 0 and 1"),
        (lambda: committee.discrepancy(0.1, (-1,)), "zeta must be at least 0"),
        (lambda: committee.discrepancy(0.1, None), "zeta"),
        (lambda: committee.discrepancy(0.1, (math.inf, math.inf)), "only one zeta"),
        (lambda: committee.discrepancy([0.1, 0.2], ([1, 2, 3],)), "broadcast"),
        (lambda: committee.tree_limit(0.1, -1), "L must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
