"""Expectations, variances and covariances of scalar random variables, for every joint law.

A random variable is a function of one hidden symbol, the outcome. An average is split over monomials, and
over factors that are independent. What is left is a kernel: a moment, which is taken to exist.
"""

from collections.abc import Mapping
from functools import partial
from math import comb
from typing import Any

from sympy import Basic, Indexed, Symbol, Tuple
from sympy.core.function import AppliedUndef

from stepcheck import notation as n
from stepcheck.claim import Claim
from stepcheck.domain import Kind
from stepcheck.methods.exact.algebra import at, factors
from stepcheck.methods.exact.field import SYMBOL, Field
from stepcheck.methods.exact.reading import Reader
from stepcheck.methods.exact.sums import SUM, summation
from stepcheck.methods.exact.terms import Head, Kernel, Stuck, Term, Unsupported, require
from stepcheck.methods.instances.model import laws
from stepcheck.sorts import Sort, Trait

Names = frozenset[str]


def definitions_in(claim: Claim) -> dict[Basic, Basic]:
    """The premises that give an array or a random variable outright. None leads back to itself."""
    found: dict[Basic, Basic] = {}
    sorts = claim.domain.sorts
    for name, body in (equation.args for equation in claim.domain.equations):
        used = set(n.names_in(body))
        for _ in found:
            used.update(*(n.names_in(found[other]) for other in found if other.name in used))
        is_new = isinstance(name, Symbol) and name not in found and name.name not in used
        if is_new and not body.has(Indexed) and (used & sorts.keys() or not name.is_commutative):
            found[name] = body
    return found


def _varying(node: Basic) -> frozenset[str]:
    """The names in it, but for those that are only averaged over."""
    if isinstance(node, n.Average) and len(node.args) == node.operands:
        return frozenset()
    return frozenset().union(*map(_varying, node.args)) if node.args else n.names_in(node)


class AverageReader(Reader):
    def __init__(self, field: Field, values: Mapping[Symbol, Term], claim: Claim) -> None:
        super().__init__(field, values)
        domain = claim.domain
        self.sorts, self.independent = domain.sorts, domain.independent
        self.complex = {symbol.name for symbol, kind in domain.kinds.items() if kind is Kind.COMPLEX}
        self.labels = {entry.base.label for entry in Tuple(claim.lhs, claim.rhs).atoms(Indexed)}
        self.definitions, self.has_premises = definitions_in(claim), bool(domain.equations)
        # Under X + Y = 1, a Y of no stated sort is as random as X.
        random = {name for name, sort in self.sorts.items() if sort.is_random}
        random |= {name.name for name in self.definitions} if random else set()
        ties = [_varying(e) for e in domain.equations if self.definitions.get(e.lhs) != e.rhs]
        linked = set(random)
        for _ in ties:
            linked.update(*(names for names in ties if names & linked))
        self.perhaps_random = linked - random
        # Neither belongs to the domain, so that it is never split into cases by a value or a moment.
        self.outcome, self.law = field.new(SYMBOL), field.new(SYMBOL)
        self.heads: dict[str | Names, Head] = {}

    def with_values(self, values: Mapping[Symbol, Term]) -> Reader:
        if any(symbol in self.definitions or symbol.name in self.sorts for symbol in values):
            raise Unsupported("a bound variable that has a sort or a definition")
        return super().with_values(values)

    def _read(self, node: Any) -> Term:
        if node in self.definitions:
            return self.read(self.definitions[node])
        if isinstance(node, (n.Mean, n.Var, n.Cov)):
            return self._average(node)
        if not isinstance(node, (Symbol, Indexed, AppliedUndef)):
            return super()._read(node)
        name = node.base.label.name if isinstance(node, Indexed) else node.name
        if name not in self.sorts:
            return super()._read(node)
        sort = self.sorts[name]
        if isinstance(node, AppliedUndef) or sort.form or not sort.is_random or Trait.FIELD in sort.traits:
            raise Unsupported(f"{name}, which is {sort}")
        indices = [self.read(index) for index in getattr(node, "indices", ())]
        require(all(index.is_integer and not index.depends_on(self.outcome) for index in indices))
        return self._variable(name, self.outcome.term, *indices)

    def _variable(self, name: str, *args: Term) -> Term:
        head = self.heads.setdefault(name, Head("random", partial(self._variable, name)))
        is_real = name not in self.complex and Trait.COMPLEX not in self.sorts[name].traits
        return self.field.apply(head, *args, real=is_real, label=name)

    def _average(self, node: Any) -> Term:
        known = node.args[node.operands :]
        if not all(
            v.is_Symbol
            and v not in {*self.definitions, *self.labels}
            and self.read(v).depends_on(self.outcome)
            for v in known
        ):
            raise Unsupported("an average given anything but random variables")
        self._refuse_ties(node)
        mean = partial(self._mean, frozenset(variable.name for variable in known))
        values = [self.read(operand) for operand in node.args[: node.operands]]
        self.field.note("linearity of expectation")
        if isinstance(node, n.Mean):
            return mean(values[0])
        if not all(value.is_real for value in values):
            raise Unsupported("a variance of what may be complex")
        return mean(values[0] * values[-1]) - mean(values[0]) * mean(values[-1])

    def _refuse_ties(self, average: Basic) -> None:
        if self.perhaps_random & n.names_in(Tuple(average, *self.definitions.values())):
            raise Unsupported("an average of what a premise ties to a random variable")

    def _sources(self, term: Term) -> list[Kernel]:
        """The random variables that `term` is a function of."""
        found = []
        for kernel in (k for k in term.kernels if k.variables & self.outcome.bit):
            if kernel.head.name == "random":
                found.append(kernel)
            elif kernel.head.name == "mean":
                found += [self._variable(name, self.outcome.term).kernels[0] for name in sorted(kernel.label)]
            else:
                found += [source for arg in kernel.args for source in self._sources(arg)]
        return found

    def _is_known(self, term: Term, given: Names) -> bool:
        return all(source.label in given and len(source.args) == 1 for source in self._sources(term))

    def _mean(self, given: Names, value: Term) -> Term:
        kernels = [k for k in value.top.kernels if not self._is_known(k.term, given)]
        total = self.field.zero
        for powers, weight in value.collect(kernels).items():
            pieces = [(k.term, p) for k, p in zip(kernels, powers, strict=True) if p]
            if not self._is_known(weight.bottom, given):
                below = [
                    (part, -p) for part, p in factors(weight.bottom)[1] if not self._is_known(part, given)
                ]
                weight, pieces = weight.over(self.field.monomial(below)), pieces + below
            require(self._is_known(weight, given))
            total += weight * self._moment(given, pieces) if pieces else weight
        return total

    def _moment(self, given: Names, pieces: list[tuple[Term, int]]) -> Term:
        whole = self.field.monomial(pieces)
        for kernel in (x.kernel for x, p in pieces if x.kernel and p > 0):
            assert kernel is not None
            rest = whole.over(kernel.term)
            if kernel.head is SUM and all(self._is_known(end, given) for end in kernel.args[:2]):
                summand = partial(self._mean_of_summand, given, kernel, rest)
                return summation(self.field, summand, kernel.args[0], kernel.args[1])
            if kernel.head.name == "mean" and given <= kernel.label and self._is_known(rest, kernel.label):
                return self._mean(given, kernel.args[0] * rest)  # the tower property
        if given:
            return self._kernel(given, whole)
        for place, (x, p) in enumerate(pieces if len(pieces) > 1 else ()):
            others = pieces[:place] + pieces[place + 1 :]
            if self._independent(self._sources(x), self._sources(self.field.monomial(others))):
                return self._moment(given, [(x, p)]) * self._moment(given, others)
        (x, p), *others = pieces
        if not others and p > 0 and (variable := x.kernel) and variable.head.name == "random":
            if (sort := self.sorts[variable.label]).law:
                return self._moment_of_law(sort.law, p)
            if Trait.IID in sort.traits:
                whole = self._variable(variable.label, self.outcome.term) ** p
        return self._kernel(given, whole)

    def _mean_of_summand(self, given: Names, total: Kernel, factor: Term, index: Term) -> Term:
        assert total.bound is not None
        return self._mean(given, at(total.args[2], total.bound, index) * factor)

    def _independent(self, first: list[Kernel], second: list[Kernel]) -> bool:
        names = [{source.label for source in sources} for sources in (first, second)]
        if not names[0] & names[1]:
            return any(group >= names[0] | names[1] for group in self.independent)
        (name, *others), entries = names[0] | names[1], first + second
        apart = Trait.IID in self.sorts[name].traits or frozenset({name}) in self.independent
        if others or not apart or any(len(entry.args) != 2 for entry in entries) or set(first) & set(second):
            return False
        for gap in (a.args[1] - b.args[1] for a in first for b in second):
            if not self.field.nonzero(gap):
                self.field.stuck(gap)
        return True

    def _is_simple(self, law: Any) -> bool:
        """Whether it has every moment, and parameters that are the same for all outcomes and entries."""
        varying = {name for name, sort in self.sorts.items() if sort.is_random} | self.perhaps_random
        varying |= {symbol.name for symbol in (*self.labels, *self.definitions)}
        fixed = not n.names_in(law) & varying and not law.has(Indexed)
        return fixed and law.family not in ("Continuous", "Discrete")

    def _moment_of_law(self, law: Any, order: int) -> Term:
        require(self._is_simple(law) and order <= laws.MAX_MOMENT)
        is_normal = law.family == "Normal"
        marginal = laws.normal(law.parameters[1]) if is_normal else laws.FAMILIES[law.family](*law.parameters)
        if (moment := marginal.moment) is None:
            raise Stuck
        if not is_normal:
            return self.read(moment(order))
        shift = self.read(law.parameters[0])
        return self.field.sum(
            shift ** (order - k) * self.read(moment(k)) * comb(order, k) for k in range(order + 1)
        )

    def _kernel(self, given: Names, monomial: Term) -> Term:
        field = self.field
        named = [
            law for source in self._sources(monomial) if (law := self.sorts.get(source.label, Sort()).law)
        ]
        polynomial = monomial.den.is_one() and all(k.head.name == "random" for k in monomial.kernels)
        require(not named or (polynomial and all(map(self._is_simple, named))))  # or it may well diverge
        head = self.heads.setdefault(given, Head("mean", partial(self._mean, given)))
        if not (kernel := field.find(head, monomial)):
            lower = [(field.zero, False)] * field.nonnegative(monomial)
            kernel = field.new(head, monomial, real=monomial.is_real, lower=lower, label=given)
            kernel.variables = (kernel.variables | self.law.bit) & ~(0 if given else self.outcome.bit)
        return kernel.term
