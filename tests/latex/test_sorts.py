"""What a document's reader is told by font and use, and which readings it is offered."""

import pickle

import pytest

from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.meaning import read_members
from stepcheck.read.latex.scope import Choices, Readings, Scope
from stepcheck.read.latex.tree import Op, free_names, has
from stepcheck.read.latex.usage import implied_sorts
from stepcheck.read.latex.written_claims import atoms_in
from stepcheck.sorts import Form, Sort

DOCUMENT = Scope(in_document=True)


def tree(text, scope=DOCUMENT):
    return read_members([atoms_in(text)], scope, Choices())[0][0]


@pytest.mark.parametrize(
    ("text", "sorts"),
    [
        (r"X^T (y - X\beta)", {"X": "matrix", "y": "vector", "beta": "vector"}),
        (r"\lambda w^\top w + \sigma^2", {"w": "vector"}),
        (r"N x^T A x", {"x": "vector", "A": "matrix"}),
        (r"\mathbb E[aX + b]", {"X": "random"}),
        (r"p(x \mid z)\,q(z)", {"p": "density", "q": "density"}),
        (r"[\hat a, \hat a^\dagger]", {"ahat": "operator"}),
        (r"\nabla\cdot\mathbf E", {"Ebm": "field vector"}),
        (r"\sum_{t=1}^T \beta^T c_t", {}),
        (r"(AB)^{-1}", {}),
    ],
)
def test_use_implies_sorts(text, sorts):
    found = implied_sorts(tree(text), scope=DOCUMENT)
    assert {key: str(sort) for key, sort in found.items()} == sorts


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (r"\bm{\hat\theta}", r"\hat{\boldsymbol\theta}"),
        (r"{\bf Ax}", r"\mathbf A\mathbf x"),
        (r"||x||_2", r"\left\Vert x \right\Vert_{2}"),
        (r"p(x|y)", r"p\left(x \middle| y\right)"),
        (r"\mathrm{KL}(q||p)", r"D_{\rm KL}\left[q \,\|\, p\right]"),
        (r"<x^2>", r"\langle x^2 \rangle"),
        (r"\braket{a}{b}", r"\left\langle a \mid b \right\rangle"),
        (r"Cov[X,Y]", r"\operatorname{cov}(X, Y)"),
        (r"a_{i,j}", r"a_{ij}"),
        (r"X'X", r"X^\intercal X"),
        (r"\mathbf u\cdot\nabla\mathbf v", r"(\mathbf u\cdot\nabla)\mathbf v"),
        (r"AB^2 + BC^2", r"(AB)^2 + (BC)^2"),
        ("𝐱ᵀ𝐲", r"\mathbf x^T\mathbf y"),
    ],
)
def test_spellings_of_one_thing_give_one_tree(text, same):
    assert tree(text) == tree(same)


@pytest.mark.parametrize("text", [r"P_t(h)/P_t", r"\phi_{\textup{relu}}(a+b)", r"\mathcal F\{x\}", "x(t-2)"])
def test_it_is_a_call(text):
    assert has(tree(text), Op.APPLY)


def test_a_label_above_is_no_power():
    assert free_names(tree(r"\theta^{new} - \hat\beta^{OLS}")) == {"theta^new", "betahat^OLS"}


def test_the_cache_tells_scopes_apart_and_keeps_the_other_readings():
    atoms = atoms_in(r"a \cdot b/2\,c")
    vectors = Scope(sorts={"a": Sort(Form.VECTOR), "b": Sort(Form.VECTOR)})
    for _ in range(2):
        assert not has(parse(atoms, Scope(), Choices()), Op.INNER)
        assert has(parse(atoms, vectors, Choices()), Op.INNER)
        assert len(list(Readings(lambda choices: parse(atoms, Scope(), choices), 4))) == 2


def test_a_name_keeps_its_parts_on_the_way_to_a_worker():
    name = pickle.loads(pickle.dumps(tree(r"\dot{\mathbf x}_i"))).name
    assert (name.letter, name.is_bold, name.undotted[1], name.subscript) == ("x", True, 1, "i")
