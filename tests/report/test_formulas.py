import re

import pytest
from sympy import Derivative, Function, Integer, Mul, Pow, S, Sum, cos, exp, symbols

from stepcheck import computed, gaussian, named
from stepcheck.notation import unnamed
from stepcheck.report.displays import displays
from stepcheck.report.formulas import latex, text
from stepcheck.report.mathml import typeset
from stepcheck.span import Span, Typeset
from stepcheck.step import Checked, Step
from stepcheck.verdict import Result, Verdict

k, n, x = symbols("k n x")
total = Sum(k, (k, 1, n))
TOTAL = r"\sum_{k=1}^{n} k"


@computed
def by_counting(n):
    return n


@pytest.mark.parametrize(
    ("formula", "typeset"),
    [
        (total / n, rf"\frac{{1}}{{n}} {TOTAL}"),
        (x - total, f"x - {TOTAL}"),
        (1 / total, rf"\frac{{1}}{{{TOTAL}}}"),
        ((x + 1) * total, rf"\left(x + 1\right) {TOTAL}"),
        (gaussian(cos(x), x), r"\int Dx\, \cos{\left(x \right)}"),
        (unnamed(gaussian(3 * x, x)), r"\int Dx\, 3 x"),
        (gaussian(x, (x, 0, n)), r"\int_{0}^{n} Dx\, x"),
        (named("gamma_1", x + 1) ** 2, r"{\gamma_{1}}^{2}"),
        (by_counting(n), r"\text{by counting}{\left(n\right)}"),
        (Derivative(x * Function("f")(x), x), r"\frac{d}{d x} \left[x f{\left(x \right)}\right]"),
    ],
    ids=range(10),
)
def test_typesetting(formula, typeset):
    assert latex(formula) == typeset


def test_text():
    assert text(gaussian(named("Z", exp(n * x), x), x)) == "gaussian(Z(x), x)"
    assert text(Mul(-1, x**2, S.Half, evaluate=False)) == "-x**2/2"
    assert text(Mul(2, x, 3, evaluate=False)) == "2*x*3"
    assert "((" not in text(Mul(x, S(1) / 3, Pow(Mul(8, n), -1, evaluate=False), evaluate=False))
    assert text(Integer(10**5000 + 1)).startswith("10000000000")


def test_an_unknown_command_keeps_the_braces_of_its_arguments():
    assert re.sub("<.*?>", "", typeset(r"\myfrac{1}{2} + x")) == r"\myfrac{1}{2}+x"


@pytest.mark.parametrize(
    ("written", "core"),
    [
        (r"x^\ensuremath{\mathrm{T}} y", r"x^{\mathrm{T}} y"),
        (r"\abs*{\nicefrac12}", r"{\left|{{1}/{2}}\right|}"),
        (r"\dv[2]{y}{x} = \pdv{t} u", r"\frac{d^{2} y}{d x^{2}} = \frac{\partial}{\partial t} u"),
        (r"\text{if $\abs{x} > 0$, \textbf{always}}", r"{\text{if }{{\left|x\right|} > 0}\text{, always}}"),
        (r"\uncover<2->{= x} \in \R", r"{= x} \in \mathbb{R}"),
        (r"\Big\langle a \Big\rVert", r"\Big⟨ a \Big‖"),
        (r"\braket{a}{b} \comm AB", r"{\left\langle a|b\right\rangle} {\left[A,B\right]}"),
        (r"\Aboxed{a &= b}", r"\boxed{a = b}"),
        (r"\begin{dcases} a & b \\[2pt] c & d \end{dcases}", r"\begin{cases} a & b \\ c & d \end{cases}"),
        (r"\begin{pmatrix*}[r] 1 \end{pmatrix*}^T", r"{\begin{pmatrix} 1 \end{pmatrix}}^T"),
        (r"\binom{n}{k}^2", r"{\binom{n}{k}}^2"),
        (r"\text{5\%}", r"\text{5\%}"),
    ],
)
def test_the_commands_of_common_packages_are_typeset(written, core):
    assert typeset(written) == typeset(core)
    assert "\\" not in typeset(written) and "<code" not in typeset(written)


@pytest.mark.parametrize(
    ("written", "rows"),
    [
        (r"\begin{IEEEeqnarray}{rCl} a &=& b \\* &=& c \end{IEEEeqnarray}", ["a=b", "=c"]),
        (r"\begin{empheq}[box=\fbox]{align} a &= b \end{empheq}", ["a=b"]),
        (r"\begin{aligned}[t] a &= b \\[1ex] &= c \\[a, b] &= 0 \end{aligned}", ["a=b", "=c", "[a,b]=0"]),
        (r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right. \\ e = f", ["{a=bc=d", "e=f"]),
        (r"\boxed{\begin{gathered} a = b \\ c = d \end{gathered}}", ["a=bc=d"]),
        (r"a \rightarrow b \eqno(3.1)", ["a→b"]),
    ],
)
def test_no_markup_of_rows_shows_on_the_page(written, rows):
    step = Step("a.tex", "a.tex", 1, formula=Typeset(Span(1, 1, 1, 1), written))
    [display] = displays([Checked(step, Result(Verdict.SKIPPED, ""))])
    assert [re.sub("<.*?>", "", row.mathml) for row in display.rows] == rows


def test_a_command_that_lacks_its_argument_is_shown_as_typed():
    assert typeset(r"{x \abs}") == r"<code>{x \abs}</code>"
