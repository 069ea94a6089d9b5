"""Sets up the domain in a field, and splits it into cases where a sign, a zero or a parity is in doubt."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Abs, Indexed, Mod, Symbol, Tuple, count_ops
from sympy.core.relational import Relational

from stepcheck.claim import Claim
from stepcheck.domain import Kind
from stepcheck.methods.exact.algebra import factors, parts, substitute
from stepcheck.methods.exact.field import SYMBOL, Data, Doubt, Effort, Field, Question
from stepcheck.methods.exact.reading import Reader
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, Unsupported, require
from stepcheck.notation import Operation
from stepcheck.numeric.functions.elementary import DIVISORS, NOT_HOLOMORPHIC

MAX_DEPTH = 6
MAX_CASES = 130
CONTINUOUS = ("exp", "cos", "sin", "erf", "re", "im")
CONTINUOUS_IF_REAL = ("root", "log", "angle")
EVALUATED = (sympy.Function, Relational, Tuple)  # their arguments have values wherever they do

NewReader = Callable[[Field, Mapping[Symbol, Term]], Reader]


class Empty(Exception):
    """No point of the domain falls under this case."""


@dataclass(frozen=True)
class Restriction:
    """`term relation 0`, in the field of the case that was split. A parity is "even" or "odd"."""

    term: Term
    relation: str


class Case:
    """One part of the domain, with a field of its own."""

    def __init__(
        self, claim: Claim, restrictions: tuple[Restriction, ...], effort: Effort, new_reader: NewReader
    ) -> None:
        domain, sides = claim.domain, Tuple(claim.lhs, claim.rhs)
        # Arrays and random variables are the reader's.
        symbols = [symbol for symbol in domain.symbols if symbol.name not in domain.sorts]
        self.labels = {entry.base.label for entry in sides.atoms(Indexed)}
        self.field = field = Field(effort)
        self.symbols: dict[Any, Kernel] = {}
        for symbol in symbols:
            kind = domain.kinds[symbol]
            kernel = self._symbol(symbol, real=kind is not Kind.COMPLEX, integer=kind is Kind.INTEGER)
            if kind is Kind.COMPLEX:
                field.complex.add(symbol)
            if kind is Kind.COMPLEX and sides.has(*NOT_HOLOMORPHIC):
                real, imaginary = (self._symbol((symbol, part), real=True).term for part in ("re", "im"))
                self._bind(kernel, real + field.i * imaginary)
        self.reader = new_reader(field, {symbol: self.symbols[symbol].term for symbol in symbols})
        parities = [c for c in domain.conditions if c.rel_op == "==" and isinstance(c.lhs, Mod)]
        for condition in parities:
            if condition.lhs.args[1] == 2 and (symbol := condition.lhs.args[0]) in symbols:
                self._parity(self.reader.read(symbol), int(condition.rhs))
        # Equations go first, so that all else is read at their solutions.
        waiting = [r for r in restrictions if not self._solve(r)]
        for condition in sorted((c for c in domain.conditions if c.rel_op != "=="), key=count_ops):
            with suppress(Stuck, Unsupported):  # to drop a condition only widens the domain
                self._defined(condition)
                self._condition(condition)
        for symbol in symbols:
            if not (kernel := self.symbols[symbol]).degree:
                bounds = _constant(kernel.lower), _constant(kernel.upper)
                choices = tuple(map(self.reader.read, domain.choices.get(symbol, ())))
                field.data[symbol] = Data(kernel.real, kernel.integer, *bounds, choices)
        for restriction in waiting:
            with suppress(Stuck):
                self._restrict(self._carried(restriction.term), restriction.relation)
        for equation in domain.equations:
            with suppress(Stuck, Unsupported):
                self._defined(equation)
                if not (gap := self.reader.assume(equation)).is_zero:
                    self._restrict(gap, "==")
        if domain.defined:
            self._defined(sides)
        field.doubts.clear()
        if not domain.sorts and not field.equations:
            field.oracle.start_sampling()

    def _defined(self, node: Any) -> None:
        """Leaves out the points at which it divides by zero, or takes the logarithm of zero."""
        if not (node.is_Add or node.is_Mul or node.is_Pow or isinstance(node, EVALUATED)):
            return
        if isinstance(node, (sympy.Piecewise, Operation)):
            return
        for arg in node.args:
            self._defined(arg)
        if node.is_Pow and node.exp.is_Rational and node.exp < 0:
            divisor = node.base
        elif type(node) in DIVISORS:
            divisor = DIVISORS[type(node)](node.args[0], evaluate=False)
        else:
            divisor = node.args[0] if isinstance(node, sympy.log) else None
        with suppress(Stuck, Unsupported):
            if divisor is not None and not self.field.nonzero(value := self.reader.read(divisor)):
                self._restrict(value, "!=")

    def _symbol(self, label: Any, **traits: bool) -> Kernel:
        self.symbols[label] = self.field.new(SYMBOL, label=label, **traits)
        return self.symbols[label]

    @property
    def variables(self) -> int:
        """Those that a case may fix. A label stands for all its entries, which need not be equal."""
        return sum(kernel.bit for label, kernel in self.symbols.items() if label not in self.labels)

    def _carried(self, term: Term) -> Term:
        """A term of the case that was split, in this one's field."""
        old = list(term.field.each(term.variables))
        require(all(kernel.label in self.symbols for kernel in old))
        return substitute(term, {kernel: self.symbols[kernel.label].term for kernel in old}, self.field)

    def _bind(self, kernel: Kernel, value: Term) -> None:
        if kernel.integer and value.rational is not None and value.whole is None:
            raise Empty
        self.field.closed |= value.variables
        self.field.rewrite(kernel, 1, value)

    def _parity(self, term: Term, remainder: int) -> None:
        if (kernel := term.kernel) and kernel.head is SYMBOL and kernel.integer:
            self._bind(kernel, 2 * self._symbol((kernel.label, "half"), integer=True).term + remainder)

    def _solve(self, restriction: Restriction) -> bool:
        if restriction.relation not in ("==", "even", "odd") or not _solvable(restriction.term):
            return False
        term = self._carried(restriction.term)
        if restriction.relation != "==":
            self._parity(term, restriction.relation == "odd")
        elif kernel := _solvable(term):
            offset, slope = term.line_in(kernel)
            self._bind(kernel, -offset / slope)
        return bool(restriction.relation != "==" or kernel)

    def _condition(self, condition: Any) -> None:
        field, relation = self.field, condition.rel_op
        if relation == "!=":
            self._restrict(self.reader.read(condition.lhs) - self.reader.read(condition.rhs), "!=")
            return
        relation = ">" + relation[1:]
        for size, other, sign in ((condition.lts, condition.gts, 1), (condition.gts, condition.lts, -1)):
            if isinstance(size, Abs) and (bound := self.reader.read(other)).is_real:
                real, imaginary = parts(inside := self.reader.read(size.args[0]))
                if sign > 0:
                    for part in (real, -real, imaginary, -imaginary):
                        self._restrict(bound - part, relation)
                elif field.positive(bound) or (relation == ">" and field.nonnegative(bound)):
                    self._restrict(inside, "!=")
                if sign > 0 or field.nonnegative(bound):
                    self._restrict((bound**2 - real**2 - imaginary**2) * sign, relation)
        larger, smaller = self.reader.read(condition.gts), self.reader.read(condition.lts)
        for kernel in (larger.kernel, smaller.kernel):
            if kernel and kernel.head.name == "function":
                kernel.real = True  # or the point would be outside
        self._restrict(larger - smaller, relation)

    def _restrict(self, term: Term, relation: str) -> None:
        field = self.field
        if relation in (">=", "==") or not _continuous(term):
            field.closed |= term.variables
        if relation == "!=":
            if term.is_zero:
                raise Empty
            if term.is_real and (sign := field.sign(term)):
                field.assume(term * sign, True)
            field.assume_nonzero(term)
        elif relation == "==":
            if field.nonzero(term):
                raise Empty
            field.equations.append(term)
            for sign in (1, -1) if term.is_real else ():
                field.assume(term * sign, False)
        elif term.is_real:
            if field.above_zero(-term, strict=relation != ">"):
                raise Empty
            field.assume(term, relation == ">" or field.nonzero(term))


def _constant(ends: list[tuple[Term, bool]]) -> tuple[tuple[Term, bool], ...]:
    return tuple(end for end in ends if not end[0].variables)


def _continuous(term: Term) -> bool:
    return all(
        not kernel.args
        or not kernel.variables
        or (
            (kernel.head.name in CONTINUOUS or (kernel.real and kernel.head.name in CONTINUOUS_IF_REAL))
            and all(map(_continuous, kernel.args))
        )
        for kernel in term.kernels
    )


def _solvable(term: Term) -> Kernel | None:
    """A symbol for which `term == 0` can be solved, with a polynomial for its value."""
    if not term.den.is_one() or any(kernel.args and kernel.variables for kernel in term.kernels):
        return None
    symbols = [kernel for kernel in reversed(term.kernels) if kernel.variables]
    for kernel in sorted(symbols, key=lambda kernel: kernel.real + kernel.integer):
        by_power = term.powers(kernel)
        if max(by_power) == 1 and not by_power[1].variables and term.field.nonzero(by_power[1]):
            return kernel
    return None


def _splits(case: Case, doubts: list[Doubt]) -> Iterator[list[Restriction]]:
    """Ways to cover the domain, the generic case first."""
    field = case.field
    for doubt in doubts:
        if doubt.question is Question.PARITY:
            kernel = doubt.term.kernel
            if kernel and kernel.bit & case.variables and not isinstance(kernel.label, tuple):
                yield [Restriction(doubt.term, parity) for parity in ("even", "odd")]
            continue
        for part, _ in factors(doubt.term)[1]:
            if not part.variables or part.variables & ~case.variables:
                continue
            if part.is_real and (doubt.question is Question.SIGN or part.is_integer):
                if not field.sign(part, strict=True) and not field.vanishes(part):
                    yield [Restriction(part, ">"), Restriction(-part, ">"), Restriction(part, "==")]
            elif _solvable(part) and not field.nonzero(part):
                yield [Restriction(part, "!="), Restriction(part, "==")]


def cover(
    claim: Claim, argue: Callable[[Case], bool], effort: Effort, new_reader: NewReader = Reader
) -> list[str] | None:
    """The arguments that were used, if `argue` succeeds in every case of some splitting of the domain."""
    choices = claim.domain.choices
    used: dict[str, None] = {}
    left = MAX_CASES

    def settle(restrictions: tuple[Restriction, ...], depth: int) -> bool:
        nonlocal left
        left -= 1
        try:
            case = Case(claim, restrictions, effort, new_reader)
        except Empty:
            return bool(restrictions)
        except Stuck:
            return False
        field = case.field
        try:
            if argue(case):
                used.update(dict.fromkeys(field.used))
                return True
            doubts = list(field.doubts)
        except Stuck:
            doubts = field.doubts[-1:] + field.doubts
        free = [kernel for kernel in field.each(case.variables) if not kernel.degree]
        if x := next((kernel for kernel in free if kernel.label in choices), None):
            split = [Restriction(x.term - case.reader.read(value), "==") for value in choices[x.label]]
        else:
            split, depth = _integers(free) or next(_splits(case, doubts), []), depth + 1
        if not split or depth > MAX_DEPTH or len(split) > left:
            return False
        used["cases"] = None
        return all(settle((*restrictions, restriction), depth) for restriction in split)

    return list(used) if settle((), 0) and used.keys() - {"cases"} else None


def _integers(symbols: list[Kernel]) -> list[Restriction] | None:
    """Every value of an integer that has few."""
    for x in symbols:
        lows, highs = ([end.whole for end, _ in ends if end.whole is not None] for ends in (x.lower, x.upper))
        if x.integer and lows and highs and min(highs) - max(lows) < MAX_CASES // 2:
            return [Restriction(x.term - n, "==") for n in range(max(lows), min(highs) + 1)]
    return None
