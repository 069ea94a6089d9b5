"""What a name stands for, if not a number: a vector, a matrix, an operator, a random variable."""

from dataclasses import dataclass
from enum import StrEnum

from sympy import Expr

from stepcheck.errors import DomainError
from stepcheck.notation import Law


class ShapeError(DomainError):
    """Vectors and matrices that are combined in a way that no sizes fit."""


class Form(StrEnum):
    VECTOR = "vector"  # a column
    MATRIX = "matrix"
    OPERATOR = "operator"  # a square complex matrix, unless premises give it commutators
    DENSITY = "density"  # p(x), p(x, z): the marginals of one joint law


class Trait(StrEnum):
    SQUARE = "square"
    SYMMETRIC = "symmetric"
    ANTISYMMETRIC = "antisymmetric"
    POSITIVE_DEFINITE = "positive definite"
    POSITIVE_SEMIDEFINITE = "positive semidefinite"
    ORTHOGONAL = "orthogonal"
    INVERTIBLE = "invertible"
    DIAGONAL = "diagonal"
    LOWER_TRIANGULAR = "lower triangular"
    UPPER_TRIANGULAR = "upper triangular"
    IDEMPOTENT = "idempotent"
    HERMITIAN = "Hermitian"
    UNITARY = "unitary"
    UNIT = "unit"  # of a vector: its length is 1
    REAL = "real"  # of the entries
    COMPLEX = "complex"
    FIELD = "field"  # it depends on the place (x, y, z), and on whatever else it is differentiated by
    RANDOM = "random"
    IID = "iid"  # of indexed random variables: X[1], X[2], ... are independent, and have one law


class Layout(StrEnum):
    """Whether the derivative of y by x has a row for each entry of y, or for each entry of x."""

    NUMERATOR = "numerator"
    DENOMINATOR = "denominator"
    MIXED = "mixed"  # the first for a Jacobian, and the second for a gradient


# The traits that only a square matrix has.
SQUARE = frozenset(Trait) - {Trait.UNIT, Trait.REAL, Trait.COMPLEX, Trait.FIELD, Trait.RANDOM, Trait.IID}
_EXCLUSIVE = (
    (Trait.REAL, Trait.COMPLEX),
    (Trait.ANTISYMMETRIC, Trait.SYMMETRIC),
    (Trait.ANTISYMMETRIC, Trait.POSITIVE_DEFINITE),
)


@dataclass(frozen=True)
class Sort:
    """With no form, it is a scalar. Sizes that are not stated are inferred from use."""

    form: Form | None = None
    traits: frozenset[Trait] = frozenset()
    size: tuple[Expr, ...] = ()  # a vector's length, or a matrix's rows and columns
    law: Law | None = None

    @classmethod
    def of(cls, *words: Form | Trait, size: tuple[Expr, ...] = (), law: Law | None = None) -> "Sort":
        """As in `Sort.of(Trait.SYMMETRIC)`, with what the words imply. Raises DomainError if they clash."""
        sort = cls(size=size, law=law)
        for word in words:
            sort &= cls(word) if isinstance(word, Form) else cls(traits=frozenset({word}))
        return sort & cls()

    @property
    def is_array(self) -> bool:
        return self.form in (Form.VECTOR, Form.MATRIX, Form.OPERATOR)

    @property
    def is_random(self) -> bool:
        return Trait.RANDOM in self.traits

    def __and__(self, other: "Sort") -> "Sort":
        traits, law = self.traits | other.traits, self.law or other.law
        forms = {self.form, other.form} - {None}
        forms |= {Form.MATRIX} if traits & SQUARE else set()
        forms |= {Form.VECTOR} if Trait.UNIT in traits else set()
        forms -= {Form.MATRIX} if Form.OPERATOR in forms else set()
        pairs = ((self.size, other.size), (self.law, other.law))
        if (
            len(forms) > 1
            or any(traits.issuperset(pair) for pair in _EXCLUSIVE)
            or any(first and second and first != second for first, second in pairs)
        ):
            raise DomainError(f'"{self}" contradicts "{other}"')
        traits |= {Trait.RANDOM} if law or Trait.IID in traits else set()
        return Sort(next(iter(forms), None), traits, self.size or other.size, law)

    def __str__(self) -> str:
        """As `where` takes it, after the name."""
        words = [trait.value for trait in Trait if trait in self.traits]
        words += [self.form.value] if self.form else []
        words += [" x ".join(str(size).replace(" ", "") for size in self.size)] if self.size else []
        return " ".join([*words, *(["~", str(self.law)] if self.law else [])])
