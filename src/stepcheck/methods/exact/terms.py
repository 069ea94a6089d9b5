"""The normal form: quotients of polynomials in kernels, reduced by the kernels' relations.

A kernel is a symbol, or a function applied to terms. Every term has a finite value at every point of the
domain: a kernel is made only where it is defined, and `/` goes ahead only if the divisor is shown not to
vanish. So a term whose numerator reduces to zero is zero on the whole domain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from dataclasses import field as default
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

from flint import acb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx

if TYPE_CHECKING:
    from stepcheck.methods.exact.field import Field

MAX_KERNELS = 160
MAX_MONOMIALS = 6_000
MAX_PRODUCT = 400_000  # pairs of monomials in one multiplication
MAX_POWER = 5_000

RING = fmpq_mpoly_ctx.get(("k", MAX_KERNELS), "lex")
GENERATORS = RING.gens()
ONE = RING.constant(1)
HALF = fmpq(1, 2)
# Kernels whose power is a term without them, so that they can be cleared from a denominator.
RADICALS = ("i", "root", "parity")


class Stuck(Exception):
    """A step cannot be justified. That says nothing about the claim."""


class TooLarge(Exception):
    """The argument has outgrown its limits, and is given up as a whole."""


def require(shown: object) -> None:
    """A side condition, without which the argument may not go on."""
    if not shown:
        raise Stuck


@dataclass(frozen=True, eq=False)
class Head:
    """A function that kernels are made from."""

    name: str
    make: Callable[..., Term] | None = None  # from arguments, with every check and simplification
    # The partial derivative in the last argument, from the value and the arguments. It raises Stuck unless
    # the function is smooth there.
    slope: Callable[..., Term] | None = None
    ball: Callable[..., acb] | None = None
    # The coefficient of the n-th power of the last argument, from n and the others, where `slope` fails at 0.
    maclaurin: Callable[..., Term] | None = None
    total: Callable[[Kernel, Kernel], Term] | None = None  # the derivative in a variable, in place of `slope`


@dataclass(eq=False)
class Kernel:
    index: int
    head: Head
    args: tuple[Term, ...]
    variables: int  # a bit for each symbol that it depends on
    real: bool = False
    integer: bool = False
    nonzero: bool = False
    positive: bool = False
    lower: list[tuple[Term, bool]] = default(default_factory=list)  # bounds, and whether they are strict
    upper: list[tuple[Term, bool]] = default(default_factory=list)
    degree: int = 0  # if not 0, then kernel**degree is rewritten as `rule`
    rule: Term = default(init=False)
    term: Term = default(init=False)
    label: Any = None  # the SymPy symbol
    bound: Kernel | None = None  # the variable of a sum or an integral
    # For a variable that only takes values near a point: a term free of it that has the sign of a given term.
    leading: Callable[[Term], Term] | None = None

    @property
    def bit(self) -> int:
        return 1 << self.index

    @property
    def generator(self) -> fmpq_mpoly:
        return GENERATORS[self.index]

    def bounded_by(self, size: Term, strict: bool) -> Kernel:
        self.lower.append((-size, strict))
        self.upper.append((size, strict))
        return self


class Term:
    __slots__ = ("_den", "_epoch", "_kernels", "_num", "field", "mask")

    def __init__(self, field: Field, num: fmpq_mpoly, den: fmpq_mpoly = ONE, mask: int = 0) -> None:
        """`mask` has a bit for every kernel that occurs, and perhaps for more."""
        self.field, self._num, self._den, self.mask = field, num, den, mask
        self._normalise()

    def _normalise(self) -> None:
        field, num, den = self.field, self._num, self._den
        field.spend(1 + len(num) // 8)
        again = bool(self.mask & field.ruled)
        while again:
            again = False
            for kernel in field.each(self.mask & field.ruled):
                rule, power = kernel.rule, kernel.generator**kernel.degree
                if kernel.degree > 1 and kernel.head.name in RADICALS and not den % kernel.generator:
                    num, den = (part * power / kernel.generator for part in (num, den))
                for _ in ("numerator", "denominator"):
                    while (parts := divmod(num, power))[0]:
                        num, den = _times(parts[0], rule._num) + parts[1] * rule._den, den * rule._den
                        self.mask |= rule.mask
                        field.spend(1 + len(num) // 8)
                        again = True
                    num, den = den, num
        if not den:
            raise Stuck
        if max(len(num), len(den)) > MAX_MONOMIALS:
            raise TooLarge
        if not den.is_one():
            common = den if den.is_constant() else num.gcd(den) * den.leading_coefficient()
            num, den = num / common, den / common
        self._num, self._den, self._epoch = num, den, field.epoch
        self._kernels: list[Kernel] | None = None

    @property
    def num(self) -> fmpq_mpoly:
        if self._epoch != self.field.epoch:
            self._normalise()
        return self._num

    @property
    def den(self) -> fmpq_mpoly:
        if self._epoch != self.field.epoch:
            self._normalise()
        return self._den

    def like(self, num: fmpq_mpoly, den: fmpq_mpoly = ONE) -> Term:
        """A term made of parts of this one."""
        return Term(self.field, num, den, self.mask)

    def _sharing(self, num: fmpq_mpoly) -> Term:
        """Over the same denominator, where `num` is known to need neither reducing nor cancelling."""
        term = object.__new__(Term)
        term.field, term.mask, term._num, term._den = self.field, self.mask, num, self._den
        term._epoch, term._kernels = self._epoch, self._kernels
        return term

    @property
    def top(self) -> Term:
        return self if self.den.is_one() else self.like(self.num)

    @property
    def bottom(self) -> Term:
        return self.like(self.den)

    @property
    def kernels(self) -> list[Kernel]:
        """Those that occur, the oldest first."""
        num, den = self.num, self.den
        if self._kernels is None:
            self._kernels = [
                k for k in self.field.each(self.mask) if num.derivative(k.index) or den.derivative(k.index)
            ]
            self.mask = sum(kernel.bit for kernel in self._kernels)
        return self._kernels

    @property
    def kernel_bits(self) -> int:
        return sum(kernel.bit for kernel in self.kernels)

    @property
    def all_kernels(self) -> list[Kernel]:
        """Its own, and those within their arguments."""
        return [inner for k in self.kernels for inner in (k, *(i for arg in k.args for i in arg.all_kernels))]

    @property
    def variables(self) -> int:
        return reduce(or_, (kernel.variables for kernel in self.kernels), 0)

    def depends_on(self, variable: Kernel) -> bool:
        return bool(self.variables & variable.bit)

    @property
    def rational(self) -> fmpq | None:
        if not self.num.is_constant() or not self.den.is_one():
            return None
        return self.num.leading_coefficient() if self.num else fmpq()

    @property
    def whole(self) -> int | None:
        value = self.rational
        return int(value.p) if value is not None and value.q == 1 else None

    @property
    def offset(self) -> fmpq:
        """The constant term of a polynomial, and 0 for any other term."""
        if not self.den.is_one() or not self.num or any(self.num.monomial(len(self.num) - 1)):
            return fmpq()
        return self.num.coefficient(len(self.num) - 1)

    @property
    def kernel(self) -> Kernel | None:
        """The kernel that this term is, if it is one."""
        if len(self.num) != 1 or not self.den.is_one() or len(self.kernels) != 1:
            return None
        return self.kernels[0] if self.num == self.kernels[0].generator else None

    @property
    def is_zero(self) -> bool:
        return not self.num

    @property
    def is_real(self) -> bool:
        return all(kernel.real for kernel in self.kernels)

    @property
    def is_integer(self) -> bool:
        if not self.den.is_one() or not all(kernel.integer for kernel in self.kernels):
            return False
        if all(coefficient.q == 1 for coefficient in self.num.coeffs()):
            return True
        # A polynomial is integer-valued if it is at 0 and its difference is.
        if not self.kernels or self.num.total_degree() > 4:
            return False
        parts = self.powers(kernel := self.kernels[0])
        step = sum((c * ((kernel.term + 1) ** p - kernel.term**p) for p, c in parts.items()), self * 0)
        return step.is_integer and (0 not in parts or parts[0].is_integer)

    def same(self, other: Term | int | fmpq) -> bool:
        if not isinstance(other, Term):
            return bool(self.rational == other)
        if self.den == other.den:
            return bool(self.num == other.num)
        return bool((self.mask | other.mask) & self.field.ruled) and (self - other).is_zero

    def powers(self, kernel: Kernel) -> dict[int, Term]:
        """The coefficients of the powers of `kernel` in the numerator, each over the whole denominator."""
        return {power: self.like(part, self.den) for power, part in split(self.num, kernel)}

    def line_in(self, kernel: Kernel) -> tuple[Term, Term]:
        """a and b in `a + b kernel`, for a numerator that has no higher power of it."""
        by_power = self.powers(kernel)
        return by_power.get(0, self.field.zero), by_power.get(1, self.field.zero)

    def collect(self, kernels: list[Kernel]) -> dict[tuple[int, ...], Term]:
        """As `powers`, for several kernels."""
        groups: dict[tuple[int, ...], fmpq_mpoly] = {(): self.num}
        for kernel in kernels:
            groups = {(*key, p): part for key, group in groups.items() for p, part in split(group, kernel)}
        return {key: self.like(part, self.den) for key, part in groups.items() if part}

    def polynomial(self, variable: Kernel) -> list[Term] | None:
        """The coefficients from the constant up, if this is a polynomial in `variable`."""
        hidden = any(k is not variable and k.variables & variable.bit for k in self.kernels)
        if hidden or self.den.derivative(variable.index):
            return None
        parts = self.powers(variable)
        return [parts.get(power) or self.field.zero for power in range(max(parts, default=0) + 1)]

    def __add__(self, other: Term | int | fmpq) -> Term:
        if not isinstance(other, Term):
            return self._sharing(num) if (num := self.num + self.den * other) else self.field.zero
        if self.den == other.den:
            return Term(self.field, self.num + other.num, self.den, self.mask | other.mask)
        common = self.den.gcd(other.den)
        left, right = other.den / common, self.den / common
        num = _times(self.num, left) + _times(other.num, right)
        return Term(self.field, num, _times(self.den, left), self.mask | other.mask)

    __radd__ = __add__

    def __neg__(self) -> Term:
        return self * -1

    def __sub__(self, other: Term | int | fmpq) -> Term:
        return self + -other

    def __rsub__(self, other: int | fmpq) -> Term:
        return -self + other

    def __mul__(self, other: Term | int | fmpq) -> Term:
        if not isinstance(other, Term):
            return self._sharing(self.num * other) if other else self.field.zero
        num, den = _times(self.num, other.num), _times(self.den, other.den)
        return Term(self.field, num, den, self.mask | other.mask)

    __rmul__ = __mul__

    def over(self, other: Term) -> Term:
        """The quotient, unchecked: for a divisor known not to vanish, or for a guess to be checked."""
        num, den = _times(self.num, other.den), _times(self.den, other.num)
        return Term(self.field, num, den, self.mask | other.mask)

    def raised(self, power: int) -> Term:
        """The power, unchecked as `over` is."""
        return self**power if power >= 0 else self.field.one.over(self**-power)

    def __truediv__(self, other: Term | int | fmpq) -> Term:
        if not isinstance(other, Term):
            return self * (1 / fmpq(other))
        self.field.require_nonzero(other)
        return self * self.field.reciprocal(other)

    def __rtruediv__(self, other: int | fmpq) -> Term:
        return self.field.number(other) / self

    def __pow__(self, power: int) -> Term:
        if power < 0:
            return (1 / self) ** -power
        if power > MAX_POWER:
            raise TooLarge
        if power < 2:
            return self if power else self.field.one
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half

    def __repr__(self) -> str:
        return f"({self.num})/({self.den})"


Body = Callable[[Term], Term]  # an integrand or a summand, at a value of its variable


def _times(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    if len(left) * len(right) > MAX_PRODUCT:
        raise TooLarge
    return left * right


def split(polynomial: fmpq_mpoly, kernel: Kernel) -> Iterator[tuple[int, fmpq_mpoly]]:
    """The powers of `kernel` that occur, with their coefficients."""
    power = 0
    while polynomial:
        polynomial, coefficient = divmod(polynomial, kernel.generator)
        if coefficient:
            yield power, coefficient
        power += 1


class Unsupported(Exception):
    """A construct that no case of the domain will make provable."""
