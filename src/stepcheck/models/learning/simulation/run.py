"""One run: a teacher, a student, a training set, and what is measured on them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.rules import Array
from stepcheck.models.learning.simulation.batch import Flow, on_all_inputs, on_training_set
from stepcheck.models.learning.simulation.examples import Examples, dot, norm
from stepcheck.models.learning.simulation.online import Online


def snapshots(
    problem: Problem, N: int, p: int, rule: Any, times: Array, generator: np.random.Generator
) -> Iterator[tuple[tuple[float, float, float, float], Array, Array]]:
    """(Q, R, E_g, E_t) and the fields x and y, at each time.

    `rule` is a `Callback` on-line (None for Hebb), and in batch it is G on arrays and whether G jumps.
    """
    B, across = generator.standard_normal((2, N))
    B /= norm(B)
    across -= dot(across, B) * B
    across /= norm(across)
    start = problem.R0 * B + math.sqrt(problem.D0) * across
    examples = Examples.draw(p, N, generator)
    y = examples.fields(B)
    if problem.online:
        online, steps = Online(rule, problem.eta / N, generator), [round(t * N) for t in times]
        if p:
            states = online.restricted(examples, start, y, steps)
        else:
            states = ((J, y) for J in online.unrestricted(start, B, steps))
    else:
        if p:
            gradient, x = on_training_set(examples), examples.fields(start)
        else:
            gradient, y, u = on_all_inputs(B, across, generator)
            x = problem.R0 * y + math.sqrt(problem.D0) * u
        G, jumps = rule
        states = Flow(lambda x: G(x, y), gradient, jumps, problem.eta / N).follow(
            start, x, problem.eta * times
        )
    for J, x in states:
        R = dot(J, B)
        Eg = math.atan2(norm(J - R * B), R) / math.pi
        yield (dot(J, J), R, Eg, float(np.mean(x * np.sign(y) < 0)) if p else Eg), x, y
