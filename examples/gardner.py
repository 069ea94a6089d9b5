"""The storage capacity of the perceptron (E. Gardner, J. Phys. A 21 (1988) 257), at replica symmetry."""

from sympy import Derivative, Heaviside, Matrix, erfc, exp, log, oo, pi, sqrt

from stepcheck import Derivation, gaussian, named

paper = Derivation("Gardner's capacity")
t, u = paper.symbols("t u")
q, kappa, n, x = paper.symbols("q kappa n x", where="0 < q < 1; kappa >= 0; n > 0; x real")


def H(x):
    return named("H", erfc(x / sqrt(2)) / 2, x)


symmetry = paper.assume("1", "any two solutions have the same overlap q", name="replica symmetry")

with symmetry:
    overlaps = Matrix(3, 3, lambda a, b: 1 if a == b else q)
    determinant = (1 - q) ** (n - 1) * (1 - q + n * q)
    paper.claim("2", overlaps.det(), determinant.subs(n, 3), by="the overlaps' determinant, at n = 3")

    entropy = (log(1 - q) + q / (1 - q)) / 2
    with paper.chain("3", log(determinant) / (2 * n)) as line:
        line.tends_to(entropy, limit=(n, 0), by="the entropy of the weights")
    paper.claim("4", Derivative(entropy, q), q / (2 * (1 - q) ** 2))

    with paper.chain("5", gaussian(Heaviside(sqrt(1 - q) * u - sqrt(q) * x - kappa), u)) as line:
        line.equals(H((kappa + sqrt(q) * x) / sqrt(1 - q)), by="the chance that one pattern is stored")

    with paper.chain("6", log(H(x))) as line:
        line.approx(-(x**2) / 2 - log(sqrt(2 * pi) * x), error=x**-2, limit=(x, oo), by="the tail, as q → 1")

    with paper.chain("7", gaussian((t + kappa) ** 2, (t, -kappa, oo))) as line:
        line.equals((1 + kappa**2) * H(-kappa) + kappa * exp(-(kappa**2) / 2) / sqrt(2 * pi), by="1/α_c")

    paper.claim("8", 1 / line.current.subs(kappa, 0), 2, by="two patterns for each weight")
