import inspect

import pytest
from sympy import Function, Integral, Lambda, Sum, cos, exp, log, oo, pi, sin, sqrt

from stepcheck import Derivation, DomainError, Estimate, InputError, computed, gaussian, misprint


@pytest.fixture
def paper():
    return Derivation("Notes")


def verdicts(paper):
    return [
        str(one.result.verdict).replace("proved", "holds").replace("confirmed", "holds")
        for one in paper.check()
    ]


def test_one_slip_is_one_failure(paper):
    x = paper.symbols("x", where="x real")
    with paper.chain("1", (x + 1) ** 2) as line:
        line.equals(x**2 + 2 * x + 1)
        line.equals(x * (x + 3) + 1)
        line.equals(x**2 + 3 * x + 1)
        line.at_least(3 * x)
    assert verdicts(paper) == ["holds", "refuted", "holds", "holds"]
    assert paper.check().exit_status == 1


def test_a_misprint_is_two_steps_and_the_chain_goes_on_corrected(paper):
    x = paper.symbols("x", where="x real")
    with paper.chain("(2)", sin(2 * x)) as line:
        line.equals(misprint(1, should_be=2) * sin(x) * cos(x))
        line.equals(2 * cos(x) * sin(pi - x))
    paper.claim("3", misprint(exp(x) <= x, should_be=exp(x) > x))
    assert [(step.label, step.role) for step in paper.steps[:2]] == [("2", "misprint"), ("2", "correction")]
    assert verdicts(paper) == ["refuted", "holds", "holds", "refuted", "holds"]
    assert paper.check()


def test_a_misprint_that_holds_is_wrong(paper):
    x = paper.symbols("x")
    paper.claim("1", (x + 1) ** 2, misprint(x**2 + 2 * x + 1, should_be=x * (x + 2) + 1))
    report = paper.check()
    assert report.exit_status == 1
    assert "holds as printed" in repr(report)


def test_limits_and_approximations(paper):
    n = paper.symbols("n", where="n > 0")
    paper.chain("1", n * log(1 + 1 / n)).tends_to(1, limit=(n, oo))
    paper.chain("2", n * log(1 + 1 / n)).approx(1, error=misprint(0, should_be=1 / n), limit=(n, oo))
    paper.chain("3", n * log(1 + 1 / n)).approx(1, error=n**-2, limit=(n, oo))
    assert verdicts(paper) == ["holds", "refuted", "holds", "refuted"]


def test_what_is_not_checked_is_never_a_pass(paper):
    x = paper.symbols("x")
    paper.define("y", x**2)
    paper.assume("1", "all is well")
    paper.skip("2", "formal")
    assert verdicts(paper) == ["skipped"] * 3
    assert "Nothing was checked" in repr(paper.check())


def test_an_unstated_domain_makes_a_step_conditional(paper):
    x, y = paper.symbols("x y", where="y real")
    paper.claim("1", sqrt(x**2), x)
    paper.claim("2", sqrt(y**2), y)
    paper.claim("3", (x + 1) ** 2, x**2 + 1)
    assert verdicts(paper) == ["conditional", "refuted", "refuted"]


def test_scopes_end_with_their_block(paper):
    x, f = paper.symbols("x", where="x real"), Function("f")
    with paper.ansatz("1", "f is a square", {f: Lambda(x, x**2)}, name="squares"), paper.given("x >= 0"):
        paper.claim("2", sqrt(f(x)), x)
    paper.claim("3", sqrt(x**2), x)
    assert [step.assumes for step in paper.steps] == [(), ("squares",), ()]
    assert verdicts(paper) == ["skipped", "holds", "refuted"]


def test_a_letter_declared_again_loses_its_domain(paper):
    for where in ("x > 0", "x < 0"):
        x = paper.symbols("x", where=where)
        paper.claim(where, abs(x), x)
    assert verdicts(paper) == ["holds", "refuted"]


def test_every_case_of_a_family_is_tried(paper):
    z, f = paper.symbols("z"), Function("f")
    odd = [{f: Lambda(z, sin(z))}, {f: Lambda(z, z**3)}]
    paper.claim("1", gaussian(f(z), z), 0, over=odd)
    paper.claim("2", gaussian(f(z), z), 0, over=[*odd, {f: Lambda(z, cos(z))}])
    assert verdicts(paper) == ["holds", "refuted"]


def test_an_argument_is_not_captured_by_a_bound_variable(paper):
    x, t = paper.symbols("x t", where="x, t real")
    ramp = paper.define("ramp", Lambda(x, Integral(x * t, (t, 0, 1))))
    paper.claim("1", ramp(t), t / 2)
    assert verdicts(paper) == ["skipped", "holds"]


def test_a_defined_quantity_keeps_its_pole(paper):
    x = paper.symbols("x", where="x real")
    g = paper.define("g", 1 / (x - 3))
    paper.claim("1", g * (x - 3), 1)
    paper.claim("2", 1 / g, x - 3)
    paper.claim("3", g * (x - 3), 1, where="x != 3")
    assert verdicts(paper) == ["skipped", "refuted", "refuted", "holds"]


def test_computed_values_are_exact_or_carry_their_error(paper):
    n, k = paper.symbols("n k", where="n integer; 1 <= n <= 6")
    paper.claim("1", computed(lambda n: sum(range(n + 1)))(n), Sum(k, (k, 1, n)))
    root = computed(lambda n: Estimate(n**0.5, 1e-14))
    paper.claim("2", root(n), sqrt(n))
    paper.claim("3", root(n), sqrt(n + 1e-9))
    assert verdicts(paper) == ["holds", "holds", "refuted"]


@pytest.mark.parametrize(
    ("theory", "runs", "bias", "verdict"),
    [
        (1 / 3, 100_000, 0, "holds"),
        (0.34, 100_000, 0, "refuted"),
        (0.34, 100_000, 0.01, "holds"),
        (1 / 3, 100_000, 0.1, "undecided"),
        (1 / 3, 20, 0, "undecided"),
        (1 / 3, 3, 0, "undecided"),
    ],
)
def test_a_simulation_allows_for_noise_and_bias_and_knows_when_it_cannot_tell(
    paper, theory, runs, bias, verdict
):
    n = paper.symbols("n")
    paper.simulate("1", theory, lambda rng, n: rng.random(n) ** 2, at={n: runs}, bias=bias)
    assert verdicts(paper) == [verdict]


def test_the_line_is_that_of_the_right_hand_member(paper):
    x = paper.symbols("x")
    here = inspect.currentframe().f_lineno
    paper.claim(
        "1",
        x + x,
        2 * x,
        by="a reason",
    )
    assert (paper.steps[0].file, paper.steps[0].line) == (__file__, here + 4)


def test_a_step_is_chosen_by_its_label_as_that_was_given(paper):
    x = paper.symbols("x")
    paper.claim(1, x + x, 2 * x)
    paper.claim("(2)", x * x, x**2)
    assert [one.step.label for one in paper.check(1, "(2)")] == ["1", "2"]


def test_a_malformed_limit_is_named(paper):
    x = paper.symbols("x")
    for limit in (x, (x, 0, "both")):
        with pytest.raises(InputError, match="limit must be"):
            paper.chain("1", sin(x) / x).tends_to(1, limit=limit)


def test_mistakes_in_writing_are_told_at_once(paper):
    x = paper.symbols("x")
    with pytest.raises(InputError, match="bare False"):
        paper.claim("1", x == 1)
    with pytest.raises(InputError, match="starts with its label"):
        paper.claim(x, x, 1)
    with pytest.raises(DomainError, match="missing"):
        paper.chain("1", x, where="x <")
    with pytest.raises(InputError, match="no links"), paper.chain("1", x):
        pass
    with pytest.raises(InputError, match="no step labelled"):
        paper.check("7")
