"""Each line of the .txt files is true (T), false (F), or not ours to decide (U)."""

from pathlib import Path

import pytest
from sympy import Symbol, cos, sin

import stepcheck
from stepcheck.budget import Budget
from stepcheck.errors import DomainError
from stepcheck.proofread.single import judge_latex

FILES = sorted(Path(__file__).parent.glob("*.txt"))
LINES = [line for file in FILES for line in file.read_text("utf-8").splitlines()[1:]]
TRUTH = {"proved": "T", "confirmed": "T", "refuted": "F", "undecided": "U"}


def judged(text, where=""):
    return list(judge_latex(text, where, Budget.of(60)))[-1]


@pytest.mark.parametrize("line", LINES)
def test_claim(line):
    truth, where, text = map(str.strip, line.split("@"))
    result = judged(text, where)
    assert TRUTH[result.verdict] == truth, result.basis


def test_a_false_claim_comes_with_a_point_and_a_repair():
    result = stepcheck.check(r"\sin 2x = \sin x \cos x", timeout=60)
    x = Symbol("x")
    assert result.verdict == "refuted"
    assert (sin(2 * x) - sin(x) * cos(x)).subs(x, result.counterexample["x"]).evalf() != 0
    assert (result.repair - sin(2 * x)).simplify() == 0


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"x + \foo = x", r"\foo"),
        (r"\frac{1}{2 = x", "closing }"),
        ("\frac{1}{2} = 0.5", "control character"),
        (r"\def\a{\a\a} \a = 1", "recursive"),
        (r"\input{secret} = 1", r"\input"),
        ("(" * 500 + "x" + ")" * 500 + "= x", "nested"),
        ("{" * 500 + "x" + "}" * 500 + "= x", "nested"),
        (r"\sin" * 500 + " x = x", "nested"),
        ("x" + "/2" * 3000 + " = x", "nested"),
        (r"2\frac{d" * 18 + " y" + "}{dx}" * 18 + "= x", "differentiates y"),
        ("2^{2^{2^{2^{2^{2^2}}}}} = 1", "too large"),
        ("x+" * 60_000 + "1 = x", "longer"),
        ("", "no relation"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_undecided_with_the_reason(text, reason):
    result = judged(text)
    assert result.verdict == "undecided"
    assert reason in result.basis


def test_a_claim_that_holds_only_when_read_another_way_names_both_readings():
    result = judged(r"\sin x/2 = \sin\frac{x}{2}")
    assert (result.verdict, result.code) == ("undecided", "ambiguous")
    assert result.basis.count("sin(x*(1/2))") == 3


@pytest.mark.parametrize("text", [r"\tan x = \pm\sqrt{1+\sec^2 x}", r"(x\pm 1)^2 = x^2 \mp 2x + 1"])
def test_no_repair_is_offered_for_sides_that_are_not_the_authors(text):
    result = judged(text, "0 < x < 1")
    assert (result.verdict, result.repair) == ("refuted", None)


def test_shapes_that_clash_are_an_error_only_if_they_were_declared():
    with pytest.raises(DomainError, match=r"fit|shape|size"):
        judged("x A = A x", "A matrix 2 x 2; x vector 2")
    assert judged(r"\mathbf x\mathbf A = \mathbf A\mathbf x").verdict == "undecided"


def test_a_malformed_domain_raises_even_if_the_claim_is_unreadable():
    with pytest.raises(DomainError):
        judged(r"\foo = 1", "x >")


def test_text_is_never_executed(tmp_path):
    mark = tmp_path / "mark"
    assert judged(f"__import__('pathlib').Path('{mark}').touch() = 1").verdict == "undecided"
    assert not mark.exists()
