"""V, W and Z of the three named rules at α = ∞, in terms of the angle θ between student and teacher."""

from sympy import cos, pi, sin, sqrt

from .notation import ADATRON, HEBB, PERCEPTRON, c

RULES = {"Hebb": HEBB, "perceptron": PERCEPTRON, "AdaTron": ADATRON}


def averages(rule, Q, theta):
    R, g = sqrt(Q) * cos(theta), theta - sin(theta) * cos(theta)
    return {
        "Hebb": (c * R, c, 1),
        "perceptron": (-(sqrt(Q) - R) / sqrt(2 * pi), (1 - cos(theta)) / sqrt(2 * pi), theta / pi),
        "AdaTron": (-Q * g / pi, sqrt(Q) * (sin(theta) - theta * cos(theta)) / pi, Q * g / pi),
    }[rule]
