"""How a display is cut into statements, and how a document's formulas are read."""

import pytest

from stepcheck.read.latex.atoms import texts
from stepcheck.read.latex.layout import atoms_of
from stepcheck.read.latex.macros import Expander
from stepcheck.read.latex.meaning import read_members
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.statements import formula_of
from stepcheck.read.latex.tokens import Source, tokenise
from stepcheck.read.latex.tree import PI, E, I, Op, free_names, has, nodes


def statements(text):
    return formula_of(atoms_of(Expander().expand(tokenise(Source("test", text))))).statements


def trees(text):
    members = [tuple(member) for member in statements(text)[0].members]
    return read_members(members, Scope(in_document=True), Choices())[0]


@pytest.mark.parametrize(
    ("text", "chains"),
    [
        (r"\begin{cases} a = b \\ c = d \end{cases}", "a b; c d"),
        (r"\left\{\begin{array}{l} a = b \\ c = d \end{array}\right. \implies a = 1", "a b; c d; a 1"),
        (r"\left.\begin{aligned} a &= b \\ c &= d \end{aligned}\right\} \implies a = 1", "a b; c d; a 1"),
        (r"\begin{cases} 1 & x > 0 \\ 0 & x < 0 \end{cases} = h", "cases h"),
        (r"a &= b &&\approx c \\ p &= q &&\approx r", "a b c; p q r"),
        (r"a &= b & p &= q \\ &= c & &= r", "a b c; p q r"),
        (r"a + b = 10 \\ -a + b = 2 \\ \cdots \\ z = 1", "a+b 10; -a+b 2; z 1"),
        (r"a &= b \\ (k > 9) \quad &\approx c", "a b c; k 9"),
        (r"1.\quad a &= b \\ (ii)\quad p &= q", "a b; p q"),
        (r"y = \underbrace{a + b}_{=c} + \overbrace{pq}^{0}", "y a+b+pq; c a+b; pq 0"),
        (
            r"y = \underbrace{a}_{\text{drift}} + \underbrace{b}_{(1)} + \underbrace{c}_{n \times n}",
            "y a+b+c",
        ),
        (r"\forall x \in X\ \ a + x = c", "x X; a+x c"),
        (r"y = 1 \quad s.t. x > 0", "y 1; x 0"),
    ],
)
def test_a_display_is_cut_into_its_chains(text, chains):
    found = statements(text)
    assert "; ".join(" ".join(texts(m).replace("{", "") for m in s.members) for s in found) == chains
    assert not any(statement.shaky for statement in found)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (r"a_0 + a_1 x + \dots + a_n x^n", r"\sum_{k=0}^n a_k x^k"),
        (r"c + b_1 y_{t-1} + \cdots b_p y_{t-p} + u", r"c + \sum_{k=1}^p b_k y_{t-k} + u"),
        (r"n(n-1)\cdots(n-k+1)", r"\prod_{j=1}^k (n-j+1)"),
        (r"x + \frac{x^2}{2} + \dots + \frac{x^n}{n} + \dots", r"\sum_{k=1}^\infty \frac{x^k}{k}"),
        (r"\Sigma_{i=1}^n x_i", r"\sum_{i=1}^n x_i"),
        (r"u_t + (hu)_x", r"\frac{\partial u}{\partial t} + \frac{\partial (hu)}{\partial x}"),
        (r"\beta E_t p_{t+1} r_{t+1}", r"\beta \mathbb{E}_t[p_{t+1} r_{t+1}]"),
        (r"\lim (a_n + 2)", r"\lim_{n \to \infty} (a_n + 2)"),
        (r"\int_z p(z) f(z)", r"\int p(z) f(z)\, dz"),
        (r"\int_0^1 dt\, (a + b) c", r"\int_0^1 (a + b) c\, dt"),
        (r"\sin\theta d\theta", r"\sin(\theta)\, d\theta"),
        (r"\cos\theta\dot\theta + \sin\omega t\hat y", r"\cos(\theta)\,\dot\theta + \sin(\omega t)\,\hat y"),
        (r"\me^{\im x} + \ddx f", r"e^{ix} + \frac{df}{dx}"),
        (r"A^{-1}_{ij} + B^T_{jk}", r"(A^{-1})_{ij} + (B^T)_{jk}"),
        (r"\exp\Big\\{ a + b \Big\\}", r"\exp(a + b)"),
        (r"\begin{bmatrix} x \\ y \end{bmatrix}'", r"\begin{bmatrix} x' \\ y' \end{bmatrix}"),
        (r"\sum_{i,j} a_i \cdot b_j", r"\sum_{i,j} a_i b_j"),
        (r"P_2(1 + r/2)", r"P_2 \cdot (1 + r/2)"),
        (r"(X'X)^{-1} Z'y", r"(X^T X)^{-1} Z^T y"),
        (r"1 - RSS/TSS + loss", r"1 - \text{RSS}/\text{TSS} + \text{loss}"),
        (r"x^0 + x^1", r"x^{(0)} + x^{(1)}"),
        (r"\partial_1 (x_1 x_2)", r"\frac{\partial}{\partial x_1} (x_1 x_2)"),
        (r"a \uncover<2->{+ b} \only<1>{+ c} + \mbox{\boldmath$x$}", r"a + b + \mathbf x"),
        (r"NTrace(A) + det A + xsin(x)", r"N \operatorname{tr} A + \det A + x \sin x"),
    ],
)
def test_a_shorthand_is_read_as_its_long_form(text, same):
    assert trees(text) == trees(same)


@pytest.mark.parametrize(
    ("text", "op", "expected"),
    [
        (r"Q_n \cdots Q_2 Q_1", Op.PRODUCT, False),  # it would turn the factors round
        (r"0 \dots n", Op.PRODUCT, False),
        (r"\sigma(W x + b)", Op.CALL, True),
        (r"U(c, l, z) + J_k(x) + B(t, T)", Op.CALL, False),
        (r"\mu + \varepsilon_{ijk}", Op.CALL, False),
        (r"\sum_\pi r!", Op.OPAQUE, True),
        (r"\sigma^2 (X'X)^{-1}", Op.APPLY, False),
        (r"h[n - k]", Op.APPLY, True),
        (r"\frac{f^{(n+1)}(c)}{(n+1)!}", Op.POWER, False),
        (r"p^0 (1-p)^n", Op.POWER, True),
        (r"x(t) * h(t)", Op.MULTIPLY, False),
        (r"d(uv) = u\,dv + v\,du", Op.DERIVATIVE, True),
        (r"d(af - bc) = 0", Op.DERIVATIVE, False),
        (r"1 + \lim_{(x,y) \to 0} f(x, y)", Op.OPAQUE, True),
    ],
)
def test_what_a_form_is_taken_for(text, op, expected):
    assert has(trees(text)[0], op) == expected


@pytest.mark.parametrize(
    ("text", "constants"),
    [
        (r"e = \frac{p}{\gamma\rho}", set()),
        (r"P(X = i) = 1/e", {E}),
        (r"a_k = \cos\pi t + i \sin\pi t", {PI, I}),
    ],
)
def test_a_letter_is_a_constant_only_where_it_is_used_as_one(text, constants):
    assert {part for tree in trees(text) for part in nodes(tree) if part.op is Op.CONSTANT} == constants


def test_capitals_that_are_permuted_are_factors():
    assert free_names(trees(r"\det(ABC) = \det(BCA)")[0]) == {"A", "B", "C"}


def test_rows_with_opposed_conditions_are_no_sure_chain():
    assert statements(r"A &= 0 \qquad i \ne j \\ &= 4 \qquad i = j")[0].shaky == {2}
    assert not statements(r"A &= b \qquad x > 0 \\ &= c \qquad x > 0")[0].shaky


@pytest.mark.parametrize("word", [" et ", " y ", "且"])
def test_a_word_of_any_language_parts_two_relations(word):
    assert len(statements(rf"a = b \text{{{word}}} p = q")) == 2
