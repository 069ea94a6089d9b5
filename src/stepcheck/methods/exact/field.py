"""The kernels of one proof, and all that is known of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from operator import mul, or_
from typing import Any, NoReturn

from flint import acb, fmpq

from stepcheck.methods.exact import signs
from stepcheck.methods.exact.terms import (
    GENERATORS,
    MAX_KERNELS,
    ONE,
    RING,
    Head,
    Kernel,
    Stuck,
    Term,
    TooLarge,
)

SYMBOL = Head("symbol")
IMAGINARY = Head("i", ball=lambda: acb(0, 1))
PI = Head("pi", ball=acb.pi)
EULER = Head("euler", ball=lambda: -acb(1).digamma())
CATALAN = Head("catalan", ball=lambda: (acb(2).zeta(acb(fmpq(1, 4))) - acb.pi() ** 2) / 8)


class Question(Enum):
    SIGN = auto()
    ZERO = auto()
    PARITY = auto()


@dataclass(frozen=True)
class Doubt:
    """Something that was not known of a term, and that splitting into cases would settle."""

    question: Question
    term: Term


@dataclass(frozen=True)
class Data:
    """What the domain says of a symbol, and so of each entry of the data that it labels."""

    real: bool = False
    integer: bool = False
    lower: tuple[tuple[Term, bool], ...] = ()
    upper: tuple[tuple[Term, bool], ...] = ()
    choices: tuple[Term, ...] = ()


@dataclass
class Effort:
    """Operations on terms that are left. All cases of one claim draw on it."""

    left: int


class Field:
    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self.kernels: list[Kernel] = []
        self.ruled = 0  # a bit for each kernel that has a rule
        self.epoch = 0  # terms of an earlier epoch may not be reduced
        self.facts: list[tuple[Term, bool]] = []  # nonnegative terms, and whether they are positive
        self.nonzeros: list[Term] = []
        self.equations: list[Term] = []  # what is zero on the domain, though not in its normal form
        self.postponed: list[tuple[int, Callable[[], None]]] = []
        self.closed = 0  # the variables in which the domain is not known to be open
        self.complex: set[Any] = set()  # the SymPy symbols that need not be real
        self.data: dict[Any, Data] = {}
        self.doubts: list[Doubt] = []
        self.used: list[str] = []  # the arguments that the proof rests on
        self.angles: list[tuple[Term, Term, Term]] = []  # real angles met so far, with cosine and sine
        # If there are any, the domain is a tiny neighbourhood, on which these enclose the kernels met so far.
        self.balls: dict[Kernel, acb] = {}
        self.arguments: list[Term] = []  # of exp, cos and sin there, with no linear relation among them
        self.oracle = signs.Oracle(self)
        self.zero, self.one = self.number(0), self.number(1)
        imaginary = self.new(IMAGINARY, nonzero=True)
        self.rewrite(imaginary, 2, -self.one)
        self.i = imaginary.term
        self.pi, self.euler, self.catalan = (self.new(h, positive=True).term for h in (PI, EULER, CATALAN))

    def spend(self, operations: int) -> None:
        self.effort.left -= operations
        if self.effort.left < 0:
            raise TooLarge

    def note(self, argument: str) -> None:
        if argument not in self.used:
            self.used.append(argument)

    def number(self, value: int | fmpq) -> Term:
        return Term(self, RING.constant(value))

    def sum(self, terms: Iterable[Term]) -> Term:
        return sum(terms, self.zero)

    def product(self, terms: Iterable[Term]) -> Term:
        return reduce(mul, terms, self.one)

    def monomial(self, powers: Iterable[tuple[Term, int]]) -> Term:
        """A product of powers. What has a negative one must be known not to vanish."""
        return self.product(base.raised(power) for base, power in powers)

    def each(self, mask: int) -> Iterator[Kernel]:
        while mask:
            lowest = mask & -mask
            yield self.kernels[lowest.bit_length() - 1]
            mask ^= lowest

    def new(self, head: Head, *args: Term, **traits: Any) -> Kernel:
        if (index := len(self.kernels)) == MAX_KERNELS:
            raise TooLarge
        variables = 1 << index if head is SYMBOL else reduce(or_, (arg.variables for arg in args), 0)
        kernel = Kernel(index, head, args, variables, **traits)
        self.kernels.append(kernel)
        kernel.term = Term(self, GENERATORS[index], ONE, kernel.bit)
        kernel.real |= kernel.positive or kernel.integer
        if kernel.positive:
            kernel.nonzero = True
            kernel.lower.append((self.zero, True))
        return kernel

    def variable(self, lower: Term | None, upper: Term | None, integer: bool = False) -> Kernel:
        """A new variable strictly between its ends, or an integer from one to the other.

        The range must be shown not to be empty, or its bounds would imply things of the other variables.
        """
        if lower and upper:
            self.require_positive(upper - lower + int(integer))
        kernel = self.new(SYMBOL, real=True, integer=integer)
        self.closed |= reduce(or_, (end.variables for end in (lower, upper) if end), 0) if integer else 0
        kernel.lower += [(lower, not integer)] if lower else []
        kernel.upper += [(upper, not integer)] if upper else []
        return kernel

    def family(self, head: Head) -> list[Kernel]:
        """The kernels of `head` that have not been rewritten in terms of others."""
        return [kernel for kernel in self.kernels if kernel.head is head and kernel.degree != 1]

    def find(self, head: Head, *args: Term) -> Kernel | None:
        alike = (k for k in self.kernels if k.head is head and len(k.args) == len(args))
        return next((k for k in alike if all(map(Term.same, k.args, args))), None)

    def apply(self, head: Head, *args: Term, **traits: Any) -> Term:
        """`head(*args)` as a kernel. The caller has shown it to be defined."""
        return (self.find(head, *args) or self.new(head, *args, **traits)).term

    def rewrite(self, kernel: Kernel, degree: int, value: Term) -> None:
        """Records that `kernel**degree == value`."""
        kernel.degree, kernel.rule = degree, value
        self.ruled |= kernel.bit
        self.epoch += 1

    def replace(self, kernel: Kernel, value: Callable[[], Term]) -> None:
        """Rewrites `kernel`, which is out of its family while the value is built, and so cannot be in it."""
        kernel.degree = 1
        try:
            self.rewrite(kernel, 1, value())
        finally:
            kernel.degree = int(bool(self.ruled & kernel.bit))

    def later(self, term: Term, learn: Callable[[], None]) -> None:
        """Runs `learn` once the sign of something that shares a function with `term` is wanted."""
        self.postponed.append((sum(kernel.bit for kernel in term.kernels if kernel.args), learn))

    def reciprocal(self, term: Term) -> Term:
        """`1 / term`, with square roots of numbers cleared from the denominator where that is safe."""
        for kernel in reversed(term.top.kernels):
            if kernel.degree == 2 and not kernel.variables and len(term.num) > 1:
                parts = term.top.powers(kernel)
                plain = kernel.head is IMAGINARY and all(part.is_real for part in parts.values())
                if len(parts) == 2 and (plain or not term.top.variables):
                    conjugate = parts[0] - parts[1] * kernel.term
                    if plain or self.nonzero(conjugate):
                        return conjugate.over(term * conjugate)
        return self.one.over(term)

    def positive(self, term: Term) -> bool:
        return self.oracle.level(term) == signs.POSITIVE

    def nonnegative(self, term: Term) -> bool:
        return self.oracle.level(term) >= signs.NONNEGATIVE

    def above_zero(self, term: Term, strict: bool) -> bool:
        return self.positive(term) if strict else self.nonnegative(term)

    def vanishes(self, term: Term) -> bool:
        """By its sign, where its normal form does not show it."""
        return self.nonnegative(term) and self.nonnegative(-term)

    def nonzero(self, term: Term) -> bool:
        return self.oracle.nonzero(term)

    def sign(self, term: Term, strict: bool = False) -> int:
        """1 if `term` is shown to be at least 0 (above 0 if `strict`), -1 if its negative is, or else 0."""
        return 1 if self.above_zero(term, strict) else -1 if self.above_zero(-term, strict) else 0

    def doubt(self, term: Term, question: Question = Question.SIGN) -> None:
        if term.variables and (term.is_real or question is Question.ZERO):
            self.doubts.append(Doubt(question, term))

    def stuck(self, term: Term, question: Question = Question.SIGN) -> NoReturn:
        self.doubt(term, question)
        raise Stuck

    def require_nonzero(self, term: Term) -> None:
        if not self.nonzero(term):
            self.stuck(term.top, Question.ZERO)

    def require_positive(self, term: Term) -> None:
        if not self.positive(term):
            self.stuck(term)

    def require_sign(self, term: Term) -> int:
        """The sign, which must be the same on the whole domain."""
        if term.is_zero:
            return 0
        return self.sign(term, strict=True) or self.stuck(term)

    def checked(self, term: Term) -> Term:
        """A term that was built with `over`, once it is shown to have no pole."""
        self.require_nonzero(term.bottom)
        return term

    def assume(self, term: Term, strict: bool) -> None:
        """Takes the real `term` to be nonnegative, or positive."""
        self.oracle.assume(term, strict)

    def follow_sign(self, term: Term, guide: Term) -> None:
        """Records that `term` has the sign of `guide`."""
        if term.is_real and (sign := self.sign(guide)):
            self.assume(term * sign, self.positive(guide * sign))

    def assume_nonzero(self, term: Term) -> None:
        self.nonzeros.append(term.top)
        self.oracle.forget_failures()
