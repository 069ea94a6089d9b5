"""Print a formula in one of the ways that authors do, read it back, and compare; then read rubbish."""

import math
from contextlib import suppress
from itertools import islice

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Float

from stepcheck.errors import InputError
from stepcheck.proofread import plan
from stepcheck.read.documents import read_document
from stepcheck.read.latex.claims import TESTED_RELATIONS, claim_of
from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.meaning import Link, read_link
from stepcheck.read.latex.scope import Choices, Readings, Scope
from stepcheck.read.latex.statements import formula_of
from stepcheck.read.latex.symbolic import expression
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import nodes
from stepcheck.read.latex.written_claims import atoms_in

EXAMPLES = 5 * settings.default.max_examples
VALUES = {"x": 0.7, "y": 1.3, "alpha": 0.4, "x_1": 2.1, "xbar": 0.9}
LEAVES = [("x", 0.7), ("y", 1.3), (r"\alpha ", 0.4), ("x_1", 2.1), (r"x_{1}", 2.1), (r"\bar x", 0.9)]
LEAVES += [("2", 2), ("17", 17), ("0.25", 0.25), (r"\pi ", math.pi), (r"\mathrm{e}", math.e)]
BRACKETS = ["(%s)", r"\left(%s\right)", r"\bigl(%s\bigr)", r"\left[%s+0\right]", r"\{%s+0\}", r"\pqty{%s}"]
UNARY = [
    (r"(-%s)", lambda a: -a),
    (r"\sin%s", math.sin),
    (r"\cos^2%s", lambda a: math.cos(a) ** 2),
    (r"\tan^{-1}%s", math.atan),
    (r"\left|%s\right|", abs),
    (r"|%s|", abs),
    (r"\sqrt{1+%s^2}", lambda a: math.hypot(1, a)),
    (r"e^{\tanh%s}", lambda a: math.exp(math.tanh(a))),
    (r"\underbrace{%s}_{=0}", lambda a: a),
    (r"\textcolor{red}{%s}\,", lambda a: a),
]
BINARY = [
    (r"%s + %s", lambda a, b: a + b),
    (r"%s - %s", lambda a, b: a - b),
    (r"%s%s", lambda a, b: a * b),
    (r"%s \cdot %s", lambda a, b: a * b),
    (r"%s \nonumber \\ &\quad \times %s", lambda a, b: a * b),
    (r"\frac{%s}{1+%s^2}", lambda a, b: a / (1 + b * b)),
    (r"{%s \over 1+%s^2}", lambda a, b: a / (1 + b * b)),
    (r"%s/2(1+%s^2)", lambda a, b: a / (2 * (1 + b * b))),
]


@st.composite
def formulas(draw, depth=3):
    """A text and its value, worked out without the reader."""
    if not depth or not draw(st.integers(0, 5)):
        return draw(st.sampled_from(LEAVES))
    pattern, function = draw(st.sampled_from(UNARY + BINARY))
    parts = [draw(formulas(depth - 1)) for _ in range(pattern.count("%s"))]
    texts = tuple(draw(st.sampled_from(BRACKETS)) % text for text, _ in parts)
    return pattern % texts, function(*(value for _, value in parts))


def value_of(text):
    expr = expression(parse(atoms_in(text), Scope(), Choices()))
    return complex(expr.xreplace({symbol: Float(VALUES[symbol.name]) for symbol in expr.free_symbols}).doit())


@settings(max_examples=EXAMPLES)
@given(formulas())
def test_what_is_printed_reads_back(formula):
    text, value = formula
    assert value_of(text) == pytest.approx(value, rel=1e-7, abs=1e-7)


@settings(max_examples=EXAMPLES)
@given(formulas(), st.data())
def test_an_unknown_command_is_never_dropped(formula, data):
    text = formula[0]
    assume("underbrace" not in text and "color" not in text)
    place = data.draw(st.sampled_from([0, len(text), *(i for i, c in enumerate(text) if c in "+-")]))
    with suppress(Unreadable):
        tree = parse(atoms_in(rf"{text[:place]}\unknown {text[place:]}"), Scope(), choices := Choices())
        assert choices.guesses
        assert any("unknown" in part.text for part in nodes(tree))


PIECES = r"""
x y n k d e i f D O 0 1 2 . , ; ' ! + - / = < ( ) [ ] { } { } ^ _ & | \\ $ $$ \[ \] % # \frac \sqrt \int
\int_0^1 dx \sum_{k=1}^n \prod \lim_{x\to0} \partial \frac{d}{dx} \sin \ln \max \left \right \left(
\right) \right| \Big| \dots \cdot \pm \le \in \to \infty \quad \text{for} \text \mathrm \rm \over \choose
\bar \hat \binom \begin{align} \end{align} \begin{cases} \end{cases} \begin{array} \begin \end \def \a
\let \newcommand #1 \iffalse \else \fi \tag \overset \underbrace \dv \qty \eval \abs \Delta \Gamma
\approx \implies f(x) O(x^2) a_n _0^1 ``` <!-- --> \verb \intertext \input \newenvironment
A \mathbf x^T \mathbb{E} E[ P( p(x|z) \mid \| \langle \rangle \ket \nabla \nabla_x \times \otimes \sum_i \sum
\begin{pmatrix} \end{pmatrix} \operatorname{tr} \det \text{m} \% ^\circ \pmod \propto \sim \mathcal{N}
KL( {}_2F_1
\dagger ^{(i)} \cap \vec \dot \text{const} ² √ ½ {,} _{i<j} > \{ \} \delta_{ij} \SI \mathrm{Var} H( \sum_{
"""
rubbish = st.lists(st.sampled_from([*PIECES.split(), "\n", "\n\n", " "]), max_size=14).map(" ".join)


@settings(max_examples=EXAMPLES)
@given(rubbish, rubbish, st.booleans())
def test_rubbish_is_read_or_refused(left, right, in_document):
    scope = Scope(in_document)
    with suppress(Unreadable):
        for statement in formula_of(atoms_in(f"{left} = {right}")).statements:
            for index, sign in enumerate(statement.relations):
                link = Link(*map(tuple, statement.members[index : index + 2]), sign.text, scope)

                def read(choices, link=link):
                    return claim_of(read_link(link, choices), link.relation, scope, choices)

                for claim in islice(Readings(read, 4), 4) if sign.text in TESTED_RELATIONS else ():
                    assert claim.lhs.free_symbols <= set(claim.domain.kinds) | claim.lhs.atoms()


@settings(max_examples=EXAMPLES)
@given(st.lists(rubbish, min_size=3, max_size=3), st.sampled_from([".tex", ".md"]))
def test_a_document_of_rubbish_is_planned_or_refused(tmp_path_factory, parts, suffix):
    path = tmp_path_factory.getbasetemp() / f"rubbish{suffix}"
    text = "Let $%s$.\n$$ f(x) = %s $$\n%s\n$$ f(2) = x $$\n" % tuple(parts)  # noqa: UP031
    path.write_text(text, "utf-8")
    with suppress(InputError):
        assert all(1 <= entry.step.line <= text.count("\n") for entry in plan(read_document(path), "rubbish"))
