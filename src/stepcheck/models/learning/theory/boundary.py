"""The saddle point at q = 1, where z is the normal score of x, and (44) reads alpha Delta^2 = D.

Delta is the Wasserstein distance of P[x|y] from the Gaussian (66), with its square averaged over y.
At q = 1, (41) and (42) give

    d(alpha Delta^2 - D)/d(eta t) = 2 U (alpha Delta^2 - D) + 2 alpha e (V - R W - D U),

where e is the variance of z within the atoms of P[x|y]. So fields with no atom never cross q = 1, and the
batch perceptron's, which have one at x = 0, can.
"""

from typing import NamedTuple

import numpy as np

from stepcheck.models.learning.rules import Array


class Limit(NamedTuple):
    z: Array  # the mean of z given x, which is Phi sqrt(D)
    distance: Array  # Delta^2/D in each row, without the part that is due to the mean
    has_atom: bool


def at_q_one(x: Array, mass: Array, scores: Array) -> Limit:
    """Each row holds x/sqrt(D) at points that began at the rising normal `scores`."""
    order = np.argsort(x, axis=1, kind="stable")
    rising = np.take_along_axis(x, order, axis=1)
    gap = rising - scores
    distance = np.vecdot(mass, (gap - np.vecdot(mass, gap)[:, None]) ** 2)
    first_of_place = np.diff(rising, axis=1, prepend=-np.inf) > 0
    place = np.cumsum(first_of_place) - 1
    means = np.bincount(place, (mass * scores).ravel()) / np.bincount(place, mass.ravel())
    z = np.empty_like(x)
    np.put_along_axis(z, order, means[place].reshape(x.shape), axis=1)
    return Limit(z - np.vecdot(mass, z)[:, None], distance, not first_of_place.all())
