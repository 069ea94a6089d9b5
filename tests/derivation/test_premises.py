import pytest
from sympy import Eq, Implies, cosh, sqrt, tanh

from stepcheck import Derivation, DomainError, InputError, gaussian


@pytest.fixture
def paper():
    return Derivation("Notes")


def outcomes(paper):
    return [one.result.holds or str(one.result.verdict) for one in paper.check(jobs=1)]


def test_a_premise_holds_in_its_block_alone(paper):
    a, b = paper.symbols("a b", where="a, b real")
    for premise in ("a + b = 1", Eq(a + b, 1)):
        with paper.given(premise):
            paper.claim("1", a**2 + b**2, 1 - 2 * a * b)
            paper.claim("2", a**2 + b**2, 1 - a * b)
    paper.claim("3", a**2 + b**2, 1 - 2 * a * b)
    assert outcomes(paper) == [True, "refuted", True, "refuted", "refuted"]


def test_a_step_on_the_saddle_point(paper):
    z, (q, beta) = paper.symbols("z"), paper.symbols("q beta", where="0 < q < 1; 1 < beta < 3")
    field = paper.define("h", beta * sqrt(q) * z)
    with paper.assume("1", "the saddle point", Eq(q, gaussian(tanh(field) ** 2, z))):
        paper.claim("2", gaussian(cosh(field) ** -2, z), 1 - q)
        paper.claim("3", gaussian(cosh(field) ** -2, z), 1 - q**2)
    assert outcomes(paper) == ["skipped", "skipped", True, "refuted"]
    assert paper.steps[2].assumes == ("the saddle point",)


def test_an_assumption_may_be_just_its_equation(paper):
    m, b = paper.symbols("m b", where="m > 0; b > 1")
    with paper.assume("1", Eq(m, tanh(b * m))):
        paper.claim("2", cosh(b * m) ** -2, 1 - m**2)
    assert outcomes(paper) == ["skipped", True]
    assert paper.steps[1].assumes == ("m = tanh(b*m)",)


def test_an_implication_is_a_step(paper):
    x = paper.symbols("x", where="x real")
    paper.claim("1", Implies(Eq(3 * x + 5, 20), Eq(x, 5)))
    paper.claim("2", Implies(Eq(x**2, 4), Eq(x, 2)))
    assert outcomes(paper) == [True, "refuted"]
    assert "x**2 = 4 => x = 2" in repr(paper.check("2"))


def test_premises_that_say_nothing_or_too_much_are_errors(paper):
    x = paper.symbols("x", where="x real")
    with pytest.raises(InputError, match="bare False"):
        paper.given(x == 1)
    with paper.given(Eq(x**2, -1)):
        paper.claim("1", x + 1, 2)
    with pytest.raises(DomainError):
        paper.check()
