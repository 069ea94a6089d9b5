"""The evidence lower bound of variational inference, for any model and then for a linear Gaussian one."""

from sympy import Derivative, Eq, log, pi

from stepcheck import Derivation
from stepcheck.notation import KL, Entropy, Law, Mean, MeanUnder, Pdf, density

paper = Derivation("The evidence lower bound")
x, z, phi = paper.symbols("x z phi", where="x, z, phi real")

paper.section("Any model")
q = density("q", z, given=x)
joint, evidence, prior = density("p", (x, z)), density("p", x), density("p", z)
likelihood, posterior = density("p", x, given=z), density("p", z, given=x)

elbo = paper.define("ELBO", MeanUnder(log(joint / q), q), label="1")
with paper.chain("2", elbo) as line:
    line.equals(MeanUnder(log(joint), q) + Entropy(q))
    line.equals(MeanUnder(log(likelihood), q) - KL(q, prior), by="reconstruction, less a penalty")
    line.equals(log(evidence) - KL(q, posterior), by="Bayes's rule")
paper.claim("3", elbo <= log(evidence), by="Gibbs's inequality")

family = density("q", z, parameters=phi)
paper.claim(
    "4",
    Derivative(MeanUnder(z**2, family), phi),
    MeanUnder(z**2 * Derivative(log(family), phi), family),
    by="the gradient by the score function",
)

paper.section("A normal prior, likelihood and guess")
mu, s, r, u = paper.symbols("mu s r u", where="mu real; s, r > 0; u ~ Normal(mu, s^2)")
penalty = (mu**2 + s**2 - 1) / 2 - log(s)
paper.claim("5", KL(Law("Normal", mu, s**2), Law("Normal", 0, 1)), penalty)

fit = -log(2 * pi * r) / 2 - ((x - mu) ** 2 + s**2) / (2 * r)
paper.claim("6", Mean(log(Pdf(x, Law("Normal", u, r)))), fit)

bound = fit - penalty
with paper.given(Eq(Derivative(bound, mu), 0), Eq(Derivative(bound, s), 0)):
    paper.claim("7", mu, x / (1 + r), by="the posterior's mean")
    paper.claim("8", bound, log(Pdf(x, Law("Normal", 0, 1 + r))), by="the bound is then tight")
