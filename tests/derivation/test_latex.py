import pytest
from sympy import Lambda, cos, oo, sin

from stepcheck import Derivation, InputError, misprint


@pytest.fixture
def paper():
    return Derivation("Notes")


def outcomes(paper):
    return [one.result.holds or str(one.result.verdict) for one in paper.check(jobs=1)]


def test_a_claim_is_a_step_for_each_link(paper):
    paper.claim("1", r"(a+b)^2 = a^2 + 2ab + b^2 \ge 5ab", where="a, b > 0")
    paper.claim("2", r"\sin 2x", r"2 \sin x \cos x")
    assert outcomes(paper) == [True, "refuted", True]


def test_names_are_the_derivations_own(paper):
    x, _ = paper.symbols("x epsilon", where="x real; epsilon > 0")
    paper.define("Z", r"1 + \varepsilon")
    paper.define("Gamma", Lambda(x, x**2))
    paper.claim("1", r"\sqrt{\varepsilon^2} = Z - 1")
    paper.claim("2", r"\Gamma(3) = 9")
    paper.claim("3", r"\sqrt{x^2} = x")
    paper.claim("4", r"\sqrt{y^2} = y")
    assert outcomes(paper) == ["skipped", "skipped", True, True, "refuted", "conditional"]


def test_a_chain_mixes_latex_and_sympy(paper):
    x = paper.symbols("x", where="x real")
    with paper.chain("1", r"\cos 2x = \cos^2 x - \sin^2 x") as line:
        line.equals(2 * cos(x) ** 2 - 1)
        line.equals(r"1 - \sin^2 x")
        line.equals(r"\cos^2 x")
        line.at_most(1 + sin(x) ** 2)
    paper.chain("2", r"\left(1 + \frac{1}{x}\right)^x").tends_to("e", limit=(x, oo))
    paper.chain("3", r"\int x e^x \, dx").equals("(x - 1) e^x + C")
    assert outcomes(paper) == [True, True, "refuted", True, True, True, True]


def test_a_misprint_may_be_in_latex(paper):
    paper.symbols("x", where="x real")
    paper.claim("1", "(x+1)^2", misprint("x^2 + 1", should_be="x^2 + 2x + 1"))
    paper.claim("2", misprint(r"e^x \le x", should_be="e^x > x"))
    assert outcomes(paper) == ["refuted", True, "refuted", True]
    assert paper.check(jobs=1)


def test_premises_and_sorts_reach_latex(paper):
    paper.symbols("A B", where="A, B matrix")
    paper.define("C", "AB")
    paper.claim("1", "(A + B)^2 = A^2 + 2C + B^2")
    paper.claim("2", "(A + B)^2 = A^2 + C + BA + B^2")
    with paper.given("p + q = 1"):
        paper.claim("3", "p^2 - q^2 = p - q")
    assert outcomes(paper) == ["skipped", "refuted", True, True]
    assert not paper.steps[3].claim.domain.sorts


def test_what_cannot_be_read_is_told_at_once(paper):
    with pytest.raises(InputError, match="cannot read"):
        paper.claim("1", r"\sin x/2 = y")
    with pytest.raises(InputError, match="whole side"):
        paper.claim("1", 1, 2 * misprint("x", should_be="y"))
