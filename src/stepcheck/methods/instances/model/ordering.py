"""Operators with commutators that no matrices have, as [x, p] = iħ: both sides are put in normal order.

A polynomial in the operators is a coefficient for each word, and each premise rewrites its largest word.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

import sympy
from sympy import Add, Basic, Derivative, Dummy, Expr, Mul, Pow, Rational, S, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import notation as n
from stepcheck.claim import Relation
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.model.grids import conjugate
from stepcheck.methods.points.forms import evaluated
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Form, Trait

Word = tuple[str, ...]
Words = dict[Word, Expr]
DAGGER = "†"
MAX_STEPS = 50_000
TEST_DEGREE = 4  # of the polynomial that stands for an unknown function of an operator


def has_commutators(domain: Domain, definitions: Mapping[str, Basic]) -> bool:
    """Whether a premise sets a commutator of operators to something other than 0, or nests two."""
    if any(sort.form is not Form.OPERATOR for sort in domain.sorts.values()):
        return False
    brackets = [e for e in domain.equations if any(map(_is_bracket, e.args)) and 0 not in e.args]
    commutators = Tuple(*domain.equations).atoms(n.Commutator)
    nested = any(Tuple(*node.args).has(n.Commutator) for node in commutators)
    return bool(brackets) or nested or sum(map(_is_bracket, definitions.values())) > 2


def _is_bracket(side: Basic) -> bool:
    if isinstance(side, (n.Commutator, n.Anticommutator)):
        return True
    words = [term.args_cnc()[1] for term in Add.make_args(side) if not term.is_commutative]
    return len(words) == 2 and len(words[0]) == 2 and words[0] == words[1][::-1]


class Ordering:
    def __init__(self, domain: Domain, definitions: Mapping[str, Basic]) -> None:
        self.domain = domain
        self.definitions = {name: body for name, body in definitions.items() if not _is_bracket(body)}
        self.rules: dict[Word, Words] = {}
        self.functions: dict[str, sympy.Lambda] = {}
        self.steps = 0

    def assume(self, equation: Relational) -> None:
        gap = self.of(equation.lhs - equation.rhs)
        for words in (gap, self._adjoint(gap)):
            if words := self._reduced(words):
                largest = max(words, key=_rank)
                if not largest or words[largest].free_symbols:
                    raise Unsupported(f"the premise {equation.lhs} = {equation.rhs} on operators")
                self.rules[largest] = {w: -c / words[largest] for w, c in words.items() if w != largest}

    def is_settled(self) -> bool:
        """Whether words that two rules apply to come out the same either way, so that the order is unique."""
        for first, one in self.rules.items():
            for second, other in self.rules.items():
                for shared in range(1, min(len(first), len(second))):
                    if first[-shared:] == second[:shared]:
                        left = self._times(one, {second[shared:]: S.One})
                        if left != self._times({first[:-shared]: S.One}, other):
                            return False
        return True

    def of(self, node: Basic) -> Words:
        if not any(not part.is_commutative for part in node.atoms(Symbol, n.Operation)):
            return {(): node}
        match node:
            case Symbol() if node.name in self.definitions:
                return self.of(self.definitions[node.name])
            case Symbol():
                return {(node.name,): S.One}
            case n.Eye():
                return {(): S.One}
            case Add():
                return self._reduced(_sum(*map(self.of, node.args)))
            case Mul() | Pow() if node.is_Mul or ((power := node.exp.doit()).is_Integer and 0 <= power <= 40):
                words: Words = {(): S.One}
                for factor in node.args if node.is_Mul else [node.base] * int(power):
                    words = self._times(words, self.of(factor))
                return words
            case n.Adjoint():
                return self._reduced(self._adjoint(self.of(node.args[0])))
            case n.Commutator() | n.Anticommutator():
                a, b = map(self.of, node.args)
                sign = -1 if isinstance(node, n.Commutator) else 1
                return _sum(self._times(a, b), {word: sign * c for word, c in self._times(b, a).items()})
            case AppliedUndef() if len(node.args) == 1:
                return self.of(self._function(node.name)(node.args[0]))
            case Derivative(args=(AppliedUndef(args=(at,)) as call, (variable, count))) if at == variable:
                function = self._function(call.name)
                return self.of(
                    function.expr.diff(function.variables[0], count).subs(function.variables[0], at)
                )
        raise Unsupported(f"{node}, of operators with commutators: only polynomials in them are worked out")

    def _function(self, name: str) -> sympy.Lambda:
        u, place = Dummy("u"), len(self.functions)
        body = Add(*(Rational(k + 2 + place, 2 * k + 1) * u**k for k in range(TEST_DEGREE + 1)))
        return self.functions.setdefault(name, sympy.Lambda(u, body))

    def _adjoint(self, words: Words) -> Words:
        def turned(letter: str) -> str:
            sort = self.domain.sorts.get(letter)
            if sort and sort.traits & {Trait.HERMITIAN, Trait.POSITIVE_DEFINITE}:
                return letter
            return letter.removesuffix(DAGGER) if letter.endswith(DAGGER) else letter + DAGGER

        def is_real(part: Expr) -> bool:
            return part.is_Atom and self.domain.kinds.get(part) is not Kind.COMPLEX

        return {tuple(map(turned, reversed(word))): conjugate(c, is_real) for word, c in words.items()}

    def _times(self, first: Words, second: Words) -> Words:
        return self._reduced(_sum(*({u + v: c * d for v, d in second.items()} for u, c in first.items())))

    def _reduced(self, words: Words) -> Words:
        done: Words = {}
        while words:
            if (steps := self.steps + 1) > MAX_STEPS:
                raise Unsupported("a product of operators that is too long to put in order")
            self.steps, word = steps, max(words, key=_rank)
            coefficient, words = words[word], {w: c for w, c in words.items() if w != word}
            places = ((i, j) for i in range(len(word)) for j in range(i + 1, len(word) + 1))
            if (place := next(((i, j) for i, j in places if word[i:j] in self.rules), None)) is None:
                done[word] = coefficient
            else:
                head, rule, tail = word[: place[0]], self.rules[word[place[0] : place[1]]], word[place[1] :]
                words = _sum(words, {head + w + tail: coefficient * c for w, c in rule.items()})
        return done


def _rank(word: Word) -> tuple[int, list[tuple[bool, str]]]:
    """Adjoints go to the left, as in normal order."""
    return len(word), [(not letter.endswith(DAGGER), letter) for letter in word]


def _sum(*parts: Words) -> Words:
    found: Words = {}
    for word, coefficient in (pair for part in parts for pair in part.items()):
        found[word] = found.get(word, S.Zero) + coefficient
    expanded = {word: sympy.expand_mul(evaluated(coefficient)) for word, coefficient in found.items()}
    return {word: coefficient for word, coefficient in expanded.items() if coefficient != 0}


def in_normal_order(
    case: Instance, definitions: Mapping[str, Basic], equations: list[Relational]
) -> Iterator[Instance]:
    """A case for each word. `equations` are all of the premises, and some of them gave `definitions`."""
    domain = case.claim.domain
    if case.claim.relation is not Relation.EQUAL or not all(map(domain.is_bound, domain.conditions)):
        raise Unsupported("an inequality of operators with commutators")
    ordering = Ordering(domain, definitions)
    for equation in equations:
        if not domain.is_bound(equation):
            ordering.assume(equation)
    for name, sort in domain.sorts.items():
        if sort.traits - {Trait.HERMITIAN, Trait.SQUARE, Trait.COMPLEX}:
            raise Unsupported(f'operators with commutators, of which one is "{name} {sort}"')
        if name in ordering.definitions and Trait.HERMITIAN in sort.traits:
            ordering.assume(sympy.Eq(n.Adjoint(definitions[name]), definitions[name], evaluate=False))
    left, right = map(ordering.of, case.sides)
    letters = sorted({letter for words in (left, right) for word in words for letter in word})
    loose = [pair for pair in combinations(letters, 2) if not {pair, pair[::-1]} & ordering.rules.keys()]
    caveat = "" if ordering.is_settled() else "it does not follow by putting the operators in order"
    if loose:
        pair = " and ".join(loose[0])
        caveat = f"it does not follow from the commutators that are stated, and none is stated of {pair}"
    plain = replace(domain.bounds, equations=tuple(filter(domain.is_bound, equations)))
    case = replace(case.on(plain), caveat=caveat, shown={**case.shown, **ordering.functions})
    case = replace(case, partial=case.partial or bool(ordering.functions)).noting("in normal order")
    for word in sorted(left.keys() | right.keys() or {()}, key=_rank):
        made = case.between(left.get(word, S.Zero), right.get(word, S.Zero))
        yield replace(made, part=f"the coefficient of {' '.join(word) or 1}")
