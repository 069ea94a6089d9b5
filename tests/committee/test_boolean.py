import math
from itertools import combinations, product

import numpy as np
import pytest

from stepcheck.errors import InputError
from stepcheck.models import boolean


def test_the_spectrum_is_indexed_by_sets_of_inputs():
    assert boolean.spectrum(boolean.majority, 3).tolist() == [0, 0.5, 0.5, 0, 0.5, 0, 0, -0.5]
    amplitudes = boolean.spectrum(lambda S: -S[:, 1] * S[:, 6] * S[:, 17], 18)
    assert np.flatnonzero(amplitudes).tolist() == [2**1 + 2**6 + 2**17]
    assert amplitudes.sum() == -1


def test_degree_weights_of_a_large_majority():
    weights = boolean.degree_weights(boolean.majority, 19)
    assert weights[1] == 19 * (math.comb(18, 9) / 2**18) ** 2
    assert weights.sum() == 1
    assert not weights[::2].any()


@pytest.mark.parametrize("N", [1, 2, 6])
def test_the_krawtchouk_sum_equals_counting_all_pairs(N):
    table = np.random.default_rng(N).choice([-1, 1], 2**N, p=[0.3, 0.7])
    for P, value in enumerate(boolean.discrepancy(table)):
        masks = [sum(2**bit for bit in bits) for bits in combinations(range(N), P)]
        assert value == pytest.approx(
            np.mean([table[i] != table[i ^ m] for i, m in product(range(2**N), masks)])
        )


def test_the_krawtchouk_sum_does_not_cancel_at_large_N():
    weights = np.zeros(301)
    weights[2] = 1
    P = np.arange(301)
    assert boolean.from_weights(weights) == pytest.approx(2 * P * (300 - P) / (300 * 299), rel=1e-15)


def test_parity_and_tribe():
    assert boolean.discrepancy(boolean.parity, 5).tolist() == [0, 1, 0, 1, 0, 1]
    assert np.mean(boolean.truth_table(boolean.tribe(3), 12) == 1) == (1 - 2**-4) ** 3


def test_a_function_may_be_written_in_any_of_the_three_ways():
    tables = (
        boolean.truth_table(lambda S: S.sum(axis=1) > 0, 5),
        boolean.truth_table(boolean.rowwise(lambda s: 1 if sum(s) > 0 else -1), 5),
        boolean.truth_table([index.bit_count() < 3 for index in range(32)]),
    )
    assert all((table == boolean.truth_table(boolean.majority, 5)).all() for table in tables)


@pytest.mark.parametrize(("N", "flips"), [(12, 1), (12, 7), (200, 6), (200, 60), (200, 100), (200, 170)])
def test_sampling_flips_a_uniform_set_of_the_right_size(N, flips):
    assert boolean.sample(boolean.parity, N, flips, 5000).mean == flips % 2
    found = boolean.sample(lambda S: S[:, 0] * S[:, -1], N, flips, 40_000)
    assert abs(found.mean - 2 * flips * (N - flips) / (N * (N - 1))) < 4 * found.stderr


def test_sampling_does_not_depend_on_the_cores():
    one, many = (boolean.sample(boolean.tribe(5), 20, 3, 100_000, workers=n) for n in (1, 3))
    assert one == many
    assert abs(one.mean - boolean.discrepancy(boolean.tribe(5), 20)[3]) < 4 * one.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: boolean.spectrum(boolean.majority, 4), "odd"),
        (lambda: boolean.spectrum(boolean.tribe(3), 4), "multiple of 3"),
        (lambda: boolean.spectrum(boolean.parity, 40), "between 1 and 28"),
        (lambda: boolean.spectrum(boolean.parity), "give N"),
        (lambda: boolean.spectrum([1, -1, 1]), "2\\^N entries"),
        (lambda: boolean.spectrum([0, 1, 1, 0]), "not 0"),
        (lambda: boolean.spectrum(lambda s: s[0] * s[1], 4), "rowwise"),
        (lambda: boolean.spectrum(lambda s: 1 if s[0] > 0 else -1, 4), "rowwise"),
        (lambda: boolean.sample(lambda s: s[0], 10, 1, pairs=10), "rowwise"),
        (lambda: boolean.from_weights([0.5, 0.2]), "sum to 1"),
    ],
)
def test_bad_functions_are_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()
