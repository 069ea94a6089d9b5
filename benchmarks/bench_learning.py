"""The learning models, against plain NumPy, SciPy and mpmath. Slow baselines are shortened and scaled."""

import math
import time
from functools import partial

import numpy as np
import plain_tables
from harness import Case
from plain_simulations import RULES, learn_online, spins
from plain_solver import solve_online

from stepcheck.models import learning

RUNS = 8


def seconds(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def warm_up():
    learning.simulate("perceptron", 10, 1, times=[1])
    for mode in learning.MODES:
        learning.simulate("hebb", 10, 1, times=[1], mode=mode)
        learning.solve("hebb", 1, times=[3], mode=mode)
    learning.solve("adatron", math.inf, times=[1])
    learning.solve("adatron", 1, times=[1], closure="gaussian")


def online(name, alpha, rule=None):
    def baseline():
        """The runs are alike, so one is timed."""
        return RUNS * seconds(learn_online, name, 10_000, alpha, 1, 50, 0)

    ours = partial(learning.simulate, rule or name, 10_000, alpha, times=[50], runs=RUNS)
    size = f"{'a user function' if rule else name}, on-line, N = 10,000, α = {alpha}, t = 50, {RUNS} runs"
    first_touch = partial(learn_online, name, 10_000, alpha, 1, 0, 0)
    return Case("learning.simulate", "library", size, ours, baseline, warm_up, first_touch)


def batch(rule, N):
    def plain(steps):
        rng = np.random.default_rng(0)
        inputs, (B, J) = spins(rng, N // 2, N), rng.standard_normal((2, N), np.float32) / N**0.5
        y = inputs @ B
        for _ in range(steps):
            J += RULES[rule](inputs @ J, y).astype(np.float32) @ inputs * np.float32(0.005 / len(y))

    def baseline():
        """Euler steps of 0.005, which is 2,000 of them."""
        setup = seconds(plain, 0)
        return 2 * (setup + 50 * (seconds(plain, 40) - setup))

    ours = partial(learning.simulate, rule, N, 0.5, times=[10], mode="batch", runs=2)
    return Case(
        "learning.simulate", "library", f"{rule}, batch, N = {N:,}, t = 10, 2 runs", ours, baseline, warm_up
    )


def theory(alpha, t):
    def baseline():
        return seconds(solve_online, "perceptron", alpha, 1, 10) * t / 10

    ours = partial(learning.solve, "perceptron", alpha, times=[t])
    return Case(
        "learning.solve", "library", f"perceptron, on-line, α = {alpha}, t = {t}", ours, baseline, warm_up
    )


def infinite(digits):
    ours = partial(learning.solve, "perceptron", math.inf, "0.4", times=["6"], digits=digits)
    baseline = partial(plain_tables.infinite_alpha, "perceptron", "0.4", ["6"], digits)
    baseline = baseline if digits <= 30 else None  # it takes minutes from 50 digits on
    return Case("learning.solve", "library", f"perceptron, α = ∞, t = 6, {digits} digits", ours, baseline)


def hebb(digits):
    ours = partial(learning.exact_hebb, 1, times=[2], digits=digits)
    size = f"on-line, α = 1, t = 2, {digits} digits"
    return Case("learning.exact_hebb", "library", size, ours, partial(plain_tables.hebb, 1, 1, 2, digits))


CASES = [
    *(online(rule, 0.5) for rule in RULES),
    online("adatron", 0.5, RULES["adatron"]),
    online("adatron", 4),
    batch("adatron", 10_000),
    batch("perceptron", 10_000),
    theory(1, 10),
    theory(4, 100),
    infinite(30),
    infinite(300),
    hebb(30),
    hebb(50),
]
