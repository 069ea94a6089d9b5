"""Sweeps through the command, start-up included, against a loop over the plain simulators."""

import time
from functools import partial
from itertools import product

from harness import Case, command
from plain_simulations import committee_discrepancy, learn_online

RULES = "hebb", "perceptron", "adatron"
COMPILE = (
    "simulate learning --N 10 --alpha 1 --t 1 --workers 1",
    "simulate committee --K 3 --zeta 1 --flips 1 --pairs 10",
)


def run(line):
    command(*line.split())


def compile_kernels():
    for line in COMPILE:
        run(line)


def scaled(factor, jobs):
    """The baseline does a share of the work, and is scaled up to all of it."""
    start = time.perf_counter()
    for job in jobs:
        job()
    return factor * (time.perf_counter() - start)


def learning(runs):
    line = f"simulate learning --N 4000 --alpha 0.5 1 2 --t 10 --runs {runs} -o out.csv"
    plain = [
        partial(learn_online, rule, 4000, alpha, 1, 10, 0) for rule, alpha in product(RULES, (0.5, 1, 2))
    ]
    size = f"9 points, N = 4000, {runs} runs"
    return Case(
        "simulate learning",
        "command",
        size,
        partial(run, line),
        partial(scaled, runs, plain),
        compile_kernels,
    )


def committee(points):
    line = f"simulate committee --K 25,25 --zeta 1,1 --flips 1:{points} -o out.csv"
    plain = [partial(committee_discrepancy, 625, (25, 25), (1, 1), 19, 200_000, 0)]
    size = f"{points} points, 1,000,000 pairs"
    return Case(
        "simulate committee",
        "command",
        size,
        partial(run, line),
        partial(scaled, 5 * points, plain),
        compile_kernels,
    )


def theory(points):
    line = f"solve learning --rule perceptron --alpha 1:{points} --t 0:10 -o out.csv"
    warm_up = partial(run, "solve learning --rule perceptron --alpha 1 --t 0.1")
    return Case(
        "solve learning",
        "command",
        f"{points} points, against one core",
        partial(run, line),
        partial(run, f"{line} --workers 1"),
        warm_up,
    )


CASES = [learning(8), learning(80), committee(10), committee(100), theory(4), theory(40)]
