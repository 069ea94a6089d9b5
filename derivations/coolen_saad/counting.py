"""Exact averages over all inputs or all training sets of a small perceptron."""

from fractions import Fraction
from itertools import product

import numpy as np
from sympy import Rational, sqrt

from stepcheck import computed


def all_inputs(N):
    return np.array(list(product((-1, 1), repeat=N)))


def all_sets(N, p):
    """For each training set, the rows of `all_inputs` that make it up."""
    return np.indices((2**N,) * p).reshape(p, -1).T


@computed
def hebb_change_of_xy(N, p):
    """The mean change of ⟨xy⟩ in one batch Hebb step, with η = 1 and B_i = 1/√N."""
    patterns = all_inputs(N)[all_sets(N, p)]
    fields = patterns.sum(axis=2)
    steps = np.einsum("sp,spi->si", np.sign(fields), patterns)
    return Rational(int(np.einsum("si,spi,sp->", steps, patterns, fields)), len(patterns) * N * p**2) / sqrt(
        N
    )


@computed
def hebb_squared_step(N, p):
    """The mean squared length of ⟨ξ sgn y⟩, with B_i = 1/√N."""
    patterns = all_inputs(N)[all_sets(N, p)]
    steps = np.einsum("sp,spi->si", np.sign(patterns.sum(axis=2)), patterns)
    return Fraction(int((steps**2).sum()), len(patterns) * p**2)


@computed
def share_of_copies(N, p):
    """The mean share of a training set that equals its first pattern."""
    sets = all_sets(N, p)
    return Fraction(int((sets == sets[:, :1]).sum()), sets.size)


@computed
def mean_overlap(N):
    """The mean |ξ·ξ′| of two random inputs."""
    inputs = all_inputs(N)
    return Fraction(int(abs(inputs @ inputs.T).sum()), len(inputs) ** 2)


@computed
def error_of_sparse_student(N):
    """E_g for the teacher (1, 0, ...) and the student (4/5, 3/5, 0, ...)."""
    inputs = all_inputs(N)
    return Fraction(int(((4 * inputs[:, 0] + 3 * inputs[:, 1]) * inputs[:, 0] < 0).sum()), len(inputs))


def _adatron_steps(R, b, eta):
    """With N = 4, B_i = 1/2 and J_i = (R ± b)/2: the weights before a step, and after each possible one."""
    inputs = all_inputs(4).astype(object)
    weights = np.array([R + b, R + b, R - b, R - b]) * Fraction(1, 2)
    x, y = inputs @ weights, inputs.sum(axis=1)
    sizes = -x * (np.sign(-x * y) + 1) * Fraction(1, 2)
    return weights, weights + Fraction(eta, 4) * sizes[:, None] * inputs


@computed
def rate_of_Q(R, b, eta):
    """N times the mean change of Q in an on-line AdaTron step, if all 2^4 inputs can be drawn."""
    before, after = _adatron_steps(R, b, eta)
    return 4 * ((after**2).sum() / len(after) - (before**2).sum())


@computed
def rate_of_R(R, b, eta):
    before, after = _adatron_steps(R, b, eta)
    return 2 * (after.sum() / len(after) - before.sum())
