"""Sub-shell averages of P, 𝒜, ℬ and 𝒞 in the original weights J, on a system with N = 2 and p = 3.

The weights take a few values, the δ functions of (32) are softened so that no shell is empty, and the
disorder is a few training sets. The functions are integrated against x + y³ for the first pattern, xy + 1
for the second and x for the third.
"""

from fractions import Fraction
from itertools import product

from sympy import sqrt

from stepcheck import computed

from .lookup import numbered

SIZE, LENGTH = 2, 4  # N and Q
TEACHER = (Fraction(3, 5), Fraction(4, 5))
STUDENTS = ((2, 0), (Fraction(6, 5), Fraction(-8, 5)))
SETS = (((1, 1), (1, -1), (1, 1)), ((-1, 1), (1, -1), (-1, -1)))


def _dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


def _shell(patterns, student):
    """Falls off with the distance of R and of ⟨xy⟩ from 1."""
    xy = sum(_dot(student, pattern) * _dot(TEACHER, pattern) for pattern in patterns) / len(patterns)
    return 1 / (1 + (_dot(student, TEACHER) - 1) ** 2 + (xy - 1) ** 2)


def _functions(patterns, student):
    """(20), (22), (23) and (24) for one student and one training set."""
    p, labels = len(patterns), range(len(patterns))
    x, y = ([_dot(weights, pattern) for pattern in patterns] for weights in (student, TEACHER))
    K = [[_dot(one, other) for other in patterns] for one in patterns]
    pairs = [(a, b, (x[a] + y[a] ** 3) * (x[b] * y[b] + 1)) for a, b in product(labels, repeat=2)]
    return {
        "P": sum(x[a] + y[a] ** 3 for a in labels) / p,
        "A": sum(K[a][b] * term for a, b, term in pairs if a != b) / p**2,
        "B": sum((K[a][b] ** 2 - SIZE) * term for a, b, term in pairs if a != b) / (SIZE * p**2),
        "C": sum(K[a][c] * K[b][c] * term * x[c] for a, b, term in pairs for c in labels if c not in (a, b))
        / (SIZE * p**3),
    }


def shell_average(name):
    """As a function of n, the disorder average of (∫w)ⁿ times the sub-shell average; n = 0 is wanted."""

    def average(n):
        total = 0
        for patterns in SETS:
            volume = sum(_shell(patterns, student) for student in STUDENTS)
            inside = sum(_shell(patterns, one) * _functions(patterns, one)[name] for one in STUDENTS)
            total += volume**n * inside / volume
        return total / len(SETS)

    average.__name__ = f"{name}_shell"
    return computed(average)


@computed
def xi(training_set, pattern, site):
    return numbered(numbered(numbered(SETS, training_set), pattern), site)


@computed
def sigma(student, site):
    return numbered(numbered(STUDENTS, student), site) * sqrt(Fraction(SIZE, LENGTH))


@computed
def tau(site):
    return numbered(TEACHER, site) * sqrt(SIZE)


@computed
def wtilde(training_set, student):
    return _shell(numbered(SETS, training_set), numbered(STUDENTS, student))
