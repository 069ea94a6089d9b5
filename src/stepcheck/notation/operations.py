"""Inert nodes for vectors, matrices, operators, fields and random variables, whose sizes and laws are open.

An array is `Symbol(name, commutative=False)`, and sums, products, powers and inverses are SymPy's own.
"""

from functools import lru_cache
from typing import Any

from sympy import Basic, Expr, Function, MatrixExpr, MatrixSymbol, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from stepcheck.errors import InputError


class Operation(Function):
    """It commutes if its first argument does, unless its class knows better."""

    is_number = False
    commutes: bool | None = None
    template = ""  # in LaTeX, with {0} for an argument, {b0} for one in brackets and {all} for the list

    def _eval_is_commutative(self) -> bool:
        return bool(self.args[0].is_commutative) if self.commutes is None else self.commutes

    def _eval_evalf(self, precision: int) -> None:
        """SymPy would otherwise look for an mpmath function of the same name."""

    def _eval_derivative(self, symbol: Symbol) -> None:
        """The chain rule for functions of numbers does not apply."""

    @property
    def _diff_wrt(self) -> bool:
        return isinstance(self, (Entry, Member, Transposed))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = self._typeset(printer)
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _typeset(self, printer: Any) -> str:
        parts = [printer._print(arg) for arg in self.args]
        tight = {
            f"b{place}": part if arg.is_Atom else rf"\left({part}\right)"
            for place, (arg, part) in enumerate(zip(self.args, parts, strict=True))
        }
        template = self.template or rf"\operatorname{{{{{type(self).__name__}}}}}\left({{all}}\right)"
        return template.format(*parts, all=", ".join(parts), rest=", ".join(parts[1:]), **tight)


class Scalar(Operation):
    commutes = True


class Array(Operation):
    commutes = False


class Transposed(Operation):
    nargs, template = 1, r"{{{b0}}}^\top"

    def _sympystr(self, printer: Any) -> str:
        inner = printer._print(self.args[0])
        return f"{inner}.T" if inner.isidentifier() or self.args[0].is_Function else f"({inner}).T"


class Adjoint(Operation):
    """The conjugate transpose. A ket is a vector, and its bra is its adjoint."""

    nargs, template = 1, r"{{{b0}}}^\dagger"


class Tr(Scalar):
    nargs, template = 1, r"\operatorname{{tr}}\left({0}\right)"


class Det(Scalar):
    nargs, template = 1, r"\det\left({0}\right)"


class Rank(Scalar):
    nargs = 1


class Norm(Scalar):
    """`Norm(x)` is Euclid's or Frobenius's. `Norm(x, p)` is a vector's p-norm, or a matrix's induced one."""

    nargs, template = (1, 2), r"\left\|{0}\right\|_{{{rest}}}"


class Inner(Scalar):
    """The sum of the products of like entries, with those of the first conjugated."""

    nargs, template = 2, r"\left\langle {all}\right\rangle"


class Entry(Scalar):
    """`Entry(x, i)` or `Entry(A, i, j)`, counted from 1."""

    nargs, template = (2, 3), "{{{b0}}}_{{{rest}}}"


class Member(Operation):
    """`Member(x, i)` is the i-th of a list of vectors or matrices, each of the sort of x."""

    template = "{{{b0}}}_{{{rest}}}"


class Eye(Array):
    """The identity matrix, of the size that fits or of the one given."""

    nargs, template = (0, 1), "I_{{{all}}}"

    def _sympystr(self, printer: Any) -> str:
        return f"Eye({printer._print(self.args[0])})" if self.args else "I"


class Ones(Array):
    """The vector of ones."""

    nargs, template = (0, 1), r"\mathbf{{1}}_{{{all}}}"


class Blocks(Array):
    """`Blocks((A, B), (C, D))`, by rows. Its blocks may be scalars, and 0 or 1 has the size that fits."""

    def _typeset(self, printer: Any) -> str:
        rows = r" \\ ".join(" & ".join(map(printer._print, row)) for row in self.args)
        return rf"\begin{{pmatrix}}{rows}\end{{pmatrix}}"


class Diag(Array):
    """The diagonal matrix of a vector or of several scalars, or the diagonal of a matrix as a vector."""


class Vec(Array):
    """The columns of a matrix, one below the other."""

    nargs = 1


class Kron(Array):
    nargs, template = 2, r"\left({b0} \otimes {b1}\right)"


class Hadamard(Array):
    nargs, template = 2, r"\left({b0} \odot {b1}\right)"


class Cross(Array):
    nargs, template = 2, r"\left({b0} \times {b1}\right)"


class Commutator(Array):
    nargs, template = 2, r"\left[{all}\right]"


class Anticommutator(Array):
    nargs, template = 2, r"\left\{{{all}\right\}}"


class Gradient(Array):
    """`Gradient(f, x)` of a scalar has the shape of x. `Gradient(f)` is that of a field, in x, y and z."""

    nargs, template = (1, 2), r"\nabla_{{{rest}}} {b0}"


class Partial(Array):
    """`Partial(y, x)` is the derivative by a vector or a matrix, in whichever layout the claim uses."""

    nargs, template = 2, r"\frac{{\partial {b0}}}{{\partial {b1}}}"


class Hessian(Array):
    nargs, template = 2, r"\nabla^2_{{{1}}} {b0}"


class Divergence(Scalar):
    """Of a field, or with a second argument, by that vector. So are `Curl` and `Laplacian`."""

    nargs, template = (1, 2), r"\nabla_{{{rest}}} \cdot {b0}"


class Curl(Array):
    nargs, template = (1, 2), r"\nabla_{{{rest}}} \times {b0}"


class Laplacian(Operation):
    nargs, template = (1, 2), r"\Delta_{{{rest}}} {b0}"


class Along(Operation):
    """`Along(F, v)` is (v·∇)F."""

    nargs, template = 2, r"\left({b1} \cdot \nabla\right) {b0}"


# The names of each family's parameters. The normal takes its variance, and the gamma its rate.
LAWS = {
    "Normal": ("mean", "variance"),
    "Uniform": ("low", "high"),
    "Exponential": ("rate",),
    "Gamma": ("shape", "rate"),
    "Beta": ("alpha", "beta"),
    "Bernoulli": ("p",),
    "Binomial": ("n", "p"),
    "Poisson": ("rate",),
    "Continuous": ("density", "low", "high"),  # any other, with a Lambda for its density
    "Discrete": ("mass", "low", "high"),
}


class Law(Basic):
    """A named law, as in `Law("Normal", mu, s**2)`. A normal's parameters may be a vector and a matrix."""

    def __new__(cls, family: str | Str, *parameters: Expr) -> "Law":
        if (name := str(family)) not in LAWS:
            raise InputError(f"{name} is not a known law; these are: {', '.join(LAWS)}")
        if len(parameters) != len(LAWS[name]):
            raise InputError(f"the law is written {name}({', '.join(LAWS[name])})")
        return super().__new__(cls, Str(name), *Tuple(*parameters))

    @property
    def family(self) -> str:
        return self.args[0].name

    @property
    def parameters(self) -> tuple[Expr, ...]:
        return self.args[1:]

    def _sympystr(self, printer: Any) -> str:
        return f"{self.family}({printer.stringify(self.parameters, ', ')})"

    def _latex(self, printer: Any) -> str:
        listed = ", ".join(map(printer._print, self.parameters))
        return rf"\operatorname{{{self.family}}}\left({listed}\right)"


class Average(Operation):
    """Its first `operands` arguments are averaged, given the rest: random variables, or relations."""

    operands = 1
    letter = ""

    def _typeset(self, printer: Any) -> str:
        parts = [printer._print(arg) for arg in self.args]
        listed = (", ".join(some) for some in (parts[: self.operands], parts[self.operands :]) if some)
        return self.letter + r"\left[" + r" \mid ".join(listed) + r"\right]"


class Mean(Average):
    letter = r"\mathbb{E}"


class Var(Average):
    """Of a vector, it is the covariance matrix."""

    letter = r"\operatorname{Var}"


class Cov(Average):
    operands, letter = 2, r"\operatorname{Cov}"


class Prob(Average):
    commutes, letter = True, r"\Pr"


class Density(Scalar):
    """`density("p", (x, z), given, parameters)`. All densities of one name come from one joint law."""

    nargs = 4

    def _spelled(self, show: Any, bar: str) -> str:
        name, variables, given, parameters = self.args
        first, second, third = (", ".join(map(show, part)) for part in (variables, given, parameters))
        return f"{name}({first}{bar * bool(second)}{second}{'; ' * bool(third)}{third})"

    def _sympystr(self, printer: Any) -> str:
        return self._spelled(printer._print, " | ")

    def _typeset(self, printer: Any) -> str:
        return self._spelled(printer._print, r" \mid ")


def density(name: str, variables: object, given: object = (), parameters: object = ()) -> Density:
    """The abstract density name(variables | given; parameters). Each of these is one symbol, or several."""
    parts = (
        part if isinstance(part, (tuple, list, Tuple)) else [part] for part in (variables, given, parameters)
    )
    return Density(Str(name), *(Tuple(*part) for part in parts))


class Pdf(Scalar):
    """`Pdf(x, law)` is the density, or the mass, of a named law at x."""

    nargs = 2


class MeanUnder(Operation):
    """`MeanUnder(f, q)` averages over the variables of the Density or Pdf q."""

    nargs, template = 2, r"\mathbb{{E}}_{{{1}}}\left[{0}\right]"


class Total(Operation):
    """`Total(f, z, ...)` is the sum or the integral over all values of variables that have a density."""

    template = r"\sum_{{{rest}}} {b0}"


class Entropy(Average):
    """In nats: of a Density, a Pdf or a Law, or of a random variable or a Tuple of them, given the rest."""

    commutes, letter = True, "H"


class KL(Scalar):
    """`KL(q, p)` of two Densities, Pdfs or Laws."""

    nargs, template = 2, r"\operatorname{{KL}}\left({0} \,\|\, {1}\right)"


class Information(Average):
    """The mutual information of two random variables, given the rest."""

    commutes, operands, letter = True, 2, "I"


def library_of(node: Basic) -> str:
    """Such as "sympy.stats". It is told by name, since those libraries are slow to import."""
    return ".".join(str(type(node).__module__).split(".")[:2])


def quantum_name(node: Basic) -> str | None:
    """Of an operator, a ket or a bra of sympy.physics.quantum."""
    labelled = library_of(node) == "sympy.physics" and hasattr(node, "label")
    if not labelled or not node.label:
        return None
    return "".join(map(str, node.label[: None if hasattr(node, "dual") else 1])) + getattr(node, "_coord", "")


@lru_cache(maxsize=4096)
def is_numeric(tree: Basic) -> bool:
    """Whether every part of it stands for a number: no array, no operator and no random variable."""
    if isinstance(tree, (Operation, MatrixExpr)) or library_of(tree) in ("sympy.stats", "sympy.physics"):
        return False
    if isinstance(tree, (Symbol, AppliedUndef)) and not tree.is_commutative:
        return False
    return all(is_numeric(arg) for arg in tree.args if isinstance(arg, Basic))


def is_scalar(tree: Basic) -> bool:
    """Whether it holds nothing but numbers, commuting symbols and known functions."""
    return is_numeric(tree) and not tree.has(AppliedUndef)


@lru_cache(maxsize=4096)
def names_in(tree: Basic) -> frozenset[str]:
    """Of its symbols, free or bound, and of its matrices, undefined functions and densities."""
    if isinstance(tree, (Symbol, Str)):
        return frozenset({tree.name})
    parts = tree.parameters if isinstance(tree, Law) else tree.args
    own = {tree.name} if isinstance(tree, (AppliedUndef, MatrixSymbol)) else set()
    return frozenset(own).union(*(names_in(part) for part in parts if isinstance(part, Basic)))
