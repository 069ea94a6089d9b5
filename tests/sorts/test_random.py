"""Random variables, densities, and Gaussian averages with a covariance."""

import numpy as np
import pytest
import sympy as sp
from sympy import Eq, exp, log, stats

from stepcheck import InputError, check, gaussian
from stepcheck.notation import KL, Cov, Entropy, Information, Law, Prob, Total, Tr, Var, density
from stepcheck.notation import Mean as E
from stepcheck.notation import Transposed as T

X, Y, Z, A, B, a, b, c, i, k, n, s, t, x, y, z, mu = sp.symbols("X Y Z A B a b c i k n s t x y z mu")
v, m, S, M = sp.symbols("v m S M", commutative=False)
MEAN = sp.Sum(sp.IndexedBase("X")[i], (i, 1, n)) / n
W = stats.MultivariateNormal("W", [0, 0], [[1, c], [c, 1]])
ANY = "X, Y, Z random"


def p(*arguments):
    return density("p", *arguments)


# The left side, the right one, a wrong one, and the laws.
PAIRS = {
    "a sum": (Var(X + Y), Var(X) + Var(Y) + 2 * Cov(X, Y), Var(X) + Var(Y), ANY),
    "independent": (Cov(X, X * Y), E(Y) * Var(X), 0, "X, Y independent"),
    "pairwise": (
        E(X * Y),
        E(X) * E(Y),
        E(X * Y * Z) / E(Z),
        "X, Y independent; X, Z independent; Y, Z independent",
    ),
    "total variance": (Var(X), E(Var(X, Y)) + Var(E(X, Y)), E(Var(X, Y)), ANY),
    "stated moments": (E(X**2), mu**2 + s**2, mu**2 + s, ANY + "; E[X] = mu; Var(X) = s^2"),
    "uncorrelated": (Var(X - Y), Var(X) + Var(Y), Var(X), ANY + "; Cov(X, Y) = 0"),
    "events": (Prob(A | B), Prob(A) + Prob(B) - Prob(A & B), Prob(A) + Prob(B), "A, B random"),
    "a sample": (Var(MEAN), s**2 / n, s**2 / n**2, "X iid; Var(X) = s^2; n integer; n >= 1"),
    "normal": (
        E(exp(t * X)),
        exp(mu * t + s**2 * t**2 / 2),
        exp(mu * t + s**2 * t**2),
        "X ~ Normal(mu, s^2)",
    ),
    "uniform": (Var(X), (b - a) ** 2 / 12, (b - a) ** 2 / 6, "X ~ Uniform(a, b)"),
    "gamma": (E(X**2), a * (a + 1) / b**2, a**2 / b**2, "X ~ Gamma(a, b)"),
    "beta": (E(X), a / (a + b), b / (a + b), "X ~ Beta(a, b)"),
    "binomial": (Var(X), n * a * (1 - a), n * a, "X ~ Binomial(n, a)"),
    "Poisson": (Prob(Eq(X, 2)), a**2 * exp(-a) / 2, a**2 * exp(-a), "X ~ Poisson(a)"),
    "a hierarchy": (Var(Y), 1 + s**2, 1, "X ~ Normal(0, s^2); Y ~ Normal(X, 1)"),
    "a vector": (
        E(T(v) * M * v),
        Tr(M * S) + T(m) * M * m,
        Tr(M * S),
        "M, S matrix; m vector; v ~ Normal(m, S)",
    ),
    "sympy.stats": (stats.Expectation(W[0] * W[1]), c, c**2, "-1 < c < 1"),
    "Bayes": (p(z, x), p(x, z) * p(z) / Total(p((x, z)), z), p(x, z) * p(z), ""),
    "factorised": (p(x, (y, z)), p(x, z), p(x), "p density; p(x, y | z) = p(x | z)*p(y | z)"),
    "information": (Information(X, Y), Entropy(X) - Entropy(X, Y), Entropy(X) - Entropy(Y, X), ANY),
    "KL": (KL(Law("Normal", mu, 1), Law("Normal", 0, 1)), mu**2 / 2, mu**2, ""),
    "a covariance": (gaussian(x * y, x, y, cov=[[2, c], [c, 1]]), c, 2 * c, "-1 < c < 1"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_right_side_holds_and_the_wrong_one_does_not(tells_apart, name):
    tells_apart(*PAIRS[name])


def test_a_counterexample_shows_its_law():
    law = check(E(X * Y), E(X) * E(Y), where=ANY, timeout=120).counterexample["[X, Y, probability]"]
    xs, ys, chances = law.T.tolist()
    assert sum(chances) == 1 and len(chances) == 4
    assert np.dot(np.multiply(xs, ys), chances) != np.dot(xs, chances) * np.dot(ys, chances)


def test_named_laws_are_not_taken_to_be_independent():
    result = check(Var(X + Y), 2, where="X, Y ~ Normal(0, 1)", timeout=120)
    assert result.verdict == "undecided" and "X, Y independent" in result.basis
    assert (
        check(Var(X + Y), 2, where="X, Y ~ Normal(0, 1); X, Y independent", timeout=120).verdict == "proved"
    )


def test_a_factor_of_mean_zero_hides_no_divergence():
    assert not check(E(X / Y), 0, where="X, Y ~ Normal(0, 1); X, Y independent", timeout=120).holds
    where = "X ~ Uniform(0, 1); Y ~ Bernoulli(1/2); X, Y independent"
    assert not check(E((2 * Y - 1) / X), 0, where=where, timeout=120).holds
    assert check(E(X) / E(X**2), 1, where="X ~ Bernoulli(a); 0 <= a <= 1", timeout=120).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        (Eq(E(X**2 * Y**2), 1), "X, Y ~ Normal(0, 1); Cov(X, Y) = 0"),
        (Eq(E(X**5), 0), "X random; E[X] = 0; E[X^3] = 0"),
        (Var(X) < sp.Rational(1, 4), "X random; 0 <= X <= 1"),
    ],
)
def test_one_special_law_confirms_nothing(claim, where):
    assert not check(claim, where=where, timeout=120).holds


def test_a_bound_gets_a_search_for_its_worst_law():
    assert check(E(X**4) <= 50 * E(X**2) ** 2, where=ANY, timeout=120).verdict == "refuted"


def test_an_expectation_that_sympy_has_dropped_is_refused():
    with pytest.raises(InputError, match="dropped any Expectation"):
        check(stats.Expectation(X * Y), stats.Expectation(X) * stats.Expectation(Y), where=ANY, timeout=120)


def test_a_gaussian_average_can_be_lambdified():
    average = sp.lambdify(c, gaussian(log(sp.cosh(c * z)) - sp.Abs(c * z) + exp(z), z))
    # For large c, the first two terms differ by -log 2 + O(1/c).
    assert average(np.array([0.0, 25.0])) == pytest.approx(
        [np.exp(0.5), np.exp(0.5) - np.log(2) + 0.01312], abs=1e-4
    )


@pytest.mark.parametrize("cov", [[[1, 2], [2, 1]], [[1, c], [0, 1]], [[1]]])
def test_what_is_no_covariance_is_refused(cov):
    with pytest.raises(InputError, match="cov must be"):
        gaussian(x * y, x, y, cov=cov)


def test_premises_on_probabilities_are_met(tells_apart):
    tells_apart(Prob(A | B), Prob(B) + sp.S(1) / 3 - Prob(A & B), Prob(B) + sp.S(1) / 3, "P(A) = 1/3")


@pytest.mark.parametrize("claim", [E(X) > 2, E(X) < 3])
def test_a_variable_may_be_constant_at_an_end_of_its_range(claim):
    assert check(claim, where="X random; 2 <= X <= 3", timeout=120).verdict == "refuted"
