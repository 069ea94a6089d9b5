"""The committee models, against plain NumPy. Simulations are compared at equal standard error."""

import time
from functools import partial

import numpy as np
from harness import Case, command
from plain_simulations import committee_discrepancy, spins

from stepcheck.models import boolean, committee

BASELINE_PAIRS = 100_000  # beyond this the baseline is scaled up, apart from building its weights


def timed(job, *arguments):
    start = time.perf_counter()
    return job(*arguments), time.perf_counter() - start


def simulation(N, K, flips, pairs, *, warm=True):
    run = N, K, (1,) * len(K), flips

    def ours():
        """Scaled to the standard error of `pairs` independent pairs, which is the baseline's."""
        found, seconds = timed(committee.simulate, *run, pairs)
        return seconds * found.stderr**2 / (found.mean * (1 - found.mean) / pairs)

    def baseline():
        seconds = timed(committee_discrepancy, *run, min(pairs, BASELINE_PAIRS), 0)[1]
        setup = timed(committee_discrepancy, *run, 1, 0)[1]
        return setup + (seconds - setup) * max(pairs / BASELINE_PAIRS, 1)

    size = f"N = {N}, K = {'×'.join(map(str, K))}, P = {flips}, {pairs:,} pairs" + (
        "" if warm else ", first call"
    )
    warm_up = partial(committee.simulate, 3, 3, 1, 1, 2) if warm else None
    return Case("committee.simulate", "library", size, ours, baseline, warm_up)


def plain_discrepancy(p, zeta):
    argument, total = 1 - 2 * p, 1
    for layer, overlap in enumerate(zeta, 1):
        term = (2 / np.pi) ** layer * overlap
        total += term
        argument = (1 - term / total) * (1 - 2 / np.pi * np.arccos(argument)) + term / total * (1 - 2 * p)
    return np.arccos(argument) / np.pi


def closed_form(points):
    def job(function):
        return timed(function, np.linspace(0, 1, points), (1, 1))[1]

    size = f"{points:,} points"
    return Case(
        "committee.discrepancy",
        "library",
        size,
        partial(job, committee.discrepancy),
        partial(job, plain_discrepancy),
    )


def plain_spectrum(N):
    values = 1.0 - 2 * (2 * np.bitwise_count(np.arange(2**N)) > N)
    for bit in range(N):
        pairs = values.reshape(-1, 2, 2**bit)
        values = np.stack([pairs[:, 0] + pairs[:, 1], pairs[:, 0] - pairs[:, 1]], axis=1)
    return values.ravel() / 2**N


def plain_sample(N, flips, pairs):
    rng, differ = np.random.default_rng(0), 0
    for _ in range(pairs // 5000):
        first = spins(rng, 5000, N)
        second = first.copy()
        second[
            np.arange(5000)[:, None], rng.random(first.shape, dtype=np.float32).argpartition(flips)[:, :flips]
        ] *= -1
        differ += np.sum(np.sign(first.sum(axis=1)) != np.sign(second.sum(axis=1)))
    return differ


def infer(points):
    p = np.geomspace(1e-3, 0.4, points)
    return committee.infer(
        p, committee.discrepancy(p, (1, 1)) + np.random.default_rng(0).normal(0, 1e-3, points), 1e-3
    )


def load_scipy():
    import scipy.optimize  # noqa: F401


CASES = [
    simulation(279, (279,), 8, 10**4, warm=False),
    simulation(279, (279,), 8, 10**4),
    simulation(961, (31, 31), 29, 10**4),
    simulation(279, (279,), 8, 10**6),
    simulation(837, (837,), 25, 10**6),
    simulation(625, (25, 25), 19, 10**6),
    simulation(961, (31, 31), 29, 10**6, warm=False),
    simulation(961, (31, 31), 29, 10**6),
    simulation(961, (31, 31), 29, 10**7),
    simulation(961, (31, 31), 1, 10**6),
    simulation(961, (31, 31), 480, 10**6),
    simulation(11, (3, 3), 2, 10**6),
    simulation(3, (3,), 1, 10**6),
    closed_form(10**6),
    closed_form(10**7),
    *(
        Case(
            "committee.finite_size",
            "library",
            f"K = {K}×{K}",
            lambda K=K: [committee.finite_size(K * K, (K, K), (1, 1), K)],
            warm_up=load_scipy,
        )
        for K in (31, 311)
    ),
    *(
        Case("committee.infer", "library", f"{n} points", partial(infer, n), warm_up=load_scipy)
        for n in (12, 120)
    ),
    *(
        Case(
            "boolean.spectrum",
            "library",
            f"majority, N = {N}",
            partial(boolean.spectrum, boolean.majority, N),
            partial(plain_spectrum, N),
        )
        for N in (19, 23)
    ),
    Case("boolean.spectrum", "library", "TRIBE, N = 24", partial(boolean.spectrum, boolean.tribe(4), 24)),
    *(
        Case(
            "boolean.sample",
            "library",
            f"majority, N = {N}, 100,000 pairs",
            partial(boolean.sample, boolean.majority, N, N // 30, 10**5),
            partial(plain_sample, N, N // 30, 10**5),
        )
        for N in (101, 1001)
    ),
    *(
        Case("figure", "command", f"neirotti-franco-{n}", partial(command, "figure", f"neirotti-franco-{n}"))
        for n in (2, 3)
    ),
]
