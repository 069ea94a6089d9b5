"""The sorts that use implies: what is transposed is an array, and what is averaged is random."""

from dataclasses import replace
from itertools import combinations

from stepcheck import conventions
from stepcheck.read.latex.array_usage import (
    COMMUTATORS,
    ArrayUse,
    core_of,
    filing_key,
    is_capital,
    names_in,
    outside_averages,
)
from stepcheck.read.latex.ranks import NAMES, VECTOR, Rank, sort_of_name
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import I, Node, Op, nodes
from stepcheck.sorts import Form, Sort, Trait

_ROUNDS = 8
_OF_COMPLEX = ("re", "im", "arg")
_HIDING = (*_OF_COMPLEX, "Abs")
_QUANTUM = (Op.KET, Op.BRA)
_SORTED = frozenset(Op(value) for value in range(Op.TRANSPOSE, Op.BRA + 1))


def implied_sorts(*trees: Node, scope: Scope | None = None) -> dict[str, Sort]:
    """The sorts of the names that `scope` lacks. Pass an equation as one COMPARE, to tie its sides."""
    scope = scope or Scope()
    parts = list(nodes(*trees))
    names = [part for part in parts if part.op in NAMES]
    if not any(map(_is_telling, parts)) and not any(sort_of_name(name, scope) for name in names):
        return {}
    use = _Use(scope, parts)
    use.operators()
    use.complex_numbers()
    if not scope.in_document:
        use.complex_factors(trees)
    use.densities()
    sums = [part for part in parts if part.op in (Op.ADD, Op.COMPARE)]
    for _ in range(_ROUNDS):
        known = len(use.found)
        for part in parts:
            use.arrays(part)
        # Terms have the same rank, but only once each is understood by itself.
        for part in reversed(sums) if len(use.found) == known else ():
            use.alike(part)
        if len(use.found) == known:
            break
    use.random_variables(trees)
    use.fields()
    for name in names:
        if name.op is not Op.ENTRY and name.name.is_bold and not name.name.subscript:
            use.found.setdefault(name.text, use.sort(name) or VECTOR)
    return {key: sort for key, sort in use.found.items() if scope.sorts.get(key) != sort}


def with_implied(scope: Scope, *trees: Node) -> Scope:
    found = implied_sorts(*trees, scope=scope)
    return replace(scope, sorts={**scope.sorts, **found}) if found else scope


def dependencies(*trees: Node) -> dict[str, tuple[str, ...]]:
    """The variables on which a letter depends, as K(t), K̇ and dK/dt say."""
    found: dict[str, dict[str, None]] = {}
    for part in nodes(*trees):
        if part.op is Op.APPLY and all(argument.op is Op.SYMBOL for argument in part.args[2:]):
            found.setdefault(part.name.undotted[0].key, dict.fromkeys(arg.text for arg in part.args[2:]))
        elif part.op is Op.SYMBOL and part.name.undotted[1]:
            found.setdefault(part.name.undotted[0].key, {})[conventions.TIME] = None
        elif is_derivative(part) and part.args[1].op is Op.SYMBOL:
            inner = next(node for node in nodes(part) if node.op not in (Op.DERIVATIVE, Op.NABLA))
            if inner.op is Op.SYMBOL and inner.base != part.args[1].base:
                found.setdefault(inner.name.undotted[0].key, {})[part.args[1].text] = None
    return {key: tuple(variables) for key, variables in found.items()}


def _is_telling(part: Node) -> bool:
    if part.op is Op.SYMBOL:
        return part.text == conventions.IDENTITY or "hat" in part.name.accents
    if part.op is Op.APPLY:
        return part.name.letter in conventions.DENSITIES
    telling = ("identity", "diag", "vec", "rank", "softmax", "conjugate", *_OF_COMPLEX)
    return part.op in _SORTED or part.text in telling


def _outside_parts(node: Node) -> set[str]:
    """The names that stand outside every real part, imaginary part, phase and modulus."""
    if node.op is Op.CALL and node.text in _HIDING:
        return set()
    return ({node.text} if node.op in NAMES else set()).union(*map(_outside_parts, node.args))


def _keeps_real(part: Node) -> bool:
    if part.op is Op.POWER:
        return part.args[1].text.isdigit()
    is_arithmetic = part.op in (Op.SYMBOL, Op.NUMBER, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE)
    return is_arithmetic or part.text == "conjugate"


class _Use(ArrayUse):
    """With the rules that find operators, densities, random variables and fields."""

    def operators(self) -> None:
        commutators = [part for part in self.parts if part.op is Op.COMBINE and part.text in COMMUTATORS]
        daggered = [part for part in self.parts if part.op is Op.ADJOINT]
        hatted = [part for part in self.parts if part.op is Op.SYMBOL and "hat" in part.name.accents]
        operators = [name for name in hatted if (sort := self.sort(name)) and sort.form is Form.OPERATOR]
        states = any(part.op in _QUANTUM for part in self.parts)
        products = ([f for f in p.args[:8] if f in hatted] for p in self.parts if p.op is Op.MULTIPLY)
        pairs = {pair for factors in products for pair in combinations(factors, 2)}
        reordered = any(first != second and (second, first) in pairs for first, second in pairs)
        reordered |= not self.scope.in_document and len({n.text for n in hatted if is_capital(n)}) > 1
        if commutators or operators or states or reordered or any(p.args[0] in hatted for p in daggered):
            operators += hatted
        ladders = [
            n for p in daggered if (n := p.args[0]).op in NAMES and n.name.letter in conventions.LADDERS
        ]
        operators += ladders
        for operand in (arg for part in commutators for arg in part.args):
            names = list(names_in(operand))
            marked = [name for name in names if name in hatted or is_capital(name)]
            operators += marked or (names[-1:] if not any(self.sort(name) for name in names) else [])
        for part in self.parts:
            if part.op is Op.MULTIPLY and (states or commutators):
                acting = [core_of(factor) for factor in part.args if factor.op is Op.ADJOINT]
                operators += [name for name in acting if name.op is Op.SYMBOL]
                for bra, factor, ket in zip(part.args, part.args[1:], part.args[2:], strict=False):
                    operators += [factor] * ((bra.op, factor.op, ket.op) == (Op.BRA, Op.SYMBOL, Op.KET))
        for name in operators:
            if self.is_open(name) and not name.name.is_bold and not (self.sort(name) or Sort()).is_array:
                self.assign(name, Sort(Form.OPERATOR))

    def complex_numbers(self) -> None:
        """Nobody takes the real part, or the phase, of what can only be real."""
        for part in self.parts:
            if part.op is Op.CALL and part.text == "conjugate" and part.args[0].op in NAMES:
                for name in part.args if part.args[0].op is Op.APPLY else names_in(part):
                    evident = name == part.args[0] or not self.given.complex
                    if evident and name.text not in self.given.declared:
                        self.add_trait(name, Trait.COMPLEX)
        operands = (part.args[0] for part in self.parts if part.op is Op.CALL and part.text in _OF_COMPLEX)
        for operand in sorted(operands, key=lambda operand: operand.op not in NAMES):
            evident = operand.op in NAMES or self.scope.in_document  # a lone claim's other letters are real
            if evident and I not in nodes(operand) and not any(map(self.is_complex, nodes(operand))):
                for name in names_in(operand):
                    if name.text not in {*self.given.declared, *self.given.defined, *conventions.COUNTING}:
                        self.add_trait(name, Trait.COMPLEX)

    def complex_factors(self, trees: tuple[Node, ...]) -> None:
        """In a lone claim z and w are complex, and so is a letter that is never seen but through Re or Im."""
        taken = {*self.given.declared, *self.given.defined, *conventions.COUNTING}
        seen = {name for tree in trees for name in _outside_parts(tree)}
        for operand in (p.args[0] for p in self.parts if p.op is Op.CALL and p.text in _OF_COMPLEX):
            names = list(names_in(operand))
            if I in nodes(operand) and {name.name.letter for name in names} != {"z"}:
                continue  # as in x + iy, and in a wave
            is_idle = all(map(_keeps_real, nodes(operand)))
            for name in names:
                is_usual = name.name.letter in conventions.COMPLEX
                is_meant = is_usual or (is_idle and name.text not in seen | conventions.REAL)
                if is_meant and name.op is not Op.APPLY and name.text not in taken:
                    self.add_trait(name, Trait.COMPLEX)

    def is_complex(self, part: Node) -> bool:
        sort = self.sort(part) if part.op in NAMES else None
        return part.text in self.given.complex or bool(sort and Trait.COMPLEX in sort.traits)

    def densities(self) -> None:
        calls = [part for part in self.parts if part.op is Op.APPLY]
        found = [call for call in calls if call.args[-1].op is Op.GIVEN]

        def is_usual(name: Node) -> bool:
            return name.name.letter in conventions.DENSITIES or any(name.text == call.text for call in calls)

        for part in self.parts:
            if part.op is Op.EXPECT:
                below = (node.args[1] if node.op is Op.DRAWN else node for node in part.args[0].args)
                found += [n for n in below if n.op is Op.APPLY or (n.op is Op.SYMBOL and is_usual(n))]
            elif part.op is Op.INFORMATION and part.text == "KL":
                found += [arg for arg in part.args if arg.op in (Op.APPLY, Op.SYMBOL)]
        usual = [call for call in calls if call.name.letter in conventions.DENSITIES and not call.name.primes]
        counts = {(call.text, len(call.args)) for call in usual}
        known = any((sort := self.sort(call)) and sort.form is Form.DENSITY for call in calls)
        if found or known or len(counts) > len({text for text, _ in counts}):
            letters = {call.name.letter for call in found or usual}
            found += [call for call in usual if call.name.letter.islower() or call.name.letter in letters]
        for call in found:
            if filing_key(call) not in self.given.sorts:
                self.assign(call, Sort(Form.DENSITY))

    def random_variables(self, trees: tuple[Node, ...]) -> None:
        outside = {name.text for tree in trees for name in outside_averages(tree)}
        averages = [part for part in self.parts if part.op in (Op.EXPECT, Op.PROBABILITY, Op.INFORMATION)]
        operands: list[Node] = []
        for part in averages:
            over = part.args[0].args if part.op is Op.EXPECT else ()
            if any(node.op is not Op.SYMBOL or self.sort(node) == Sort(Form.DENSITY) for node in over):
                continue  # its variables are those of a density, and are bound
            if part.text == "KL":
                continue
            listed = part.args[part.op is Op.EXPECT :]
            for operand in listed:
                pieces = (
                    [p for half in operand.args for p in half.args] if operand.op is Op.GIVEN else [operand]
                )
                operands += (piece.args[0] if piece.op is Op.COMPARE else piece for piece in pieces)
        inside = [[n for n in outside_averages(operand) if n.text not in self.counts] for operand in operands]
        for names in inside:
            lone = len({name.base for name in names}) == 1
            for name in names:
                usual = (
                    name.name.letter in conventions.RANDOM_VARIABLES and self.rank(name) is not Rank.MATRIX
                )
                if (usual or (lone and name.text not in outside)) and self.may_be_random(name):
                    self.add_trait(name, Trait.RANDOM)
        for names in inside:
            if not any((sort := self.sort(name)) and sort.is_random for name in names):
                for name in names:
                    if name.text not in outside and self.may_be_random(name):
                        self.add_trait(name, Trait.RANDOM)
        for names in inside if not self.scope.in_document else ():
            random = {name.text for name in names if (sort := self.sort(name)) and sort.is_random}
            kin = {letter for group in conventions.KIN if group & random for letter in group}
            for name in names:
                if name.text in kin and self.rank(name) is Rank.SCALAR and self.may_be_random(name):
                    self.add_trait(name, Trait.RANDOM)
        for part in self.parts:
            if part.op is Op.DRAWN and part.args[0].op in NAMES:
                self.add_trait(part.args[0], Trait.RANDOM)

    def may_be_random(self, name: Node) -> bool:
        return self.given.sorts.get(name.text) != Sort() and name.text not in self.given.declared

    def fields(self) -> None:
        spatial = [part for part in self.parts if part.op is Op.NABLA and not is_derivative(part)]
        if all(part.text in ("grad", "hessian") for part in spatial):  # ∇‖w‖² is a gradient by w
            spatial = [
                part for part in spatial if all(self.rank(name) is Rank.SCALAR for name in names_in(part))
            ]
        operands = [part.args[0] for part in spatial]
        operands += [part.args[0] for part in self.parts if part.op is Op.DERIVATIVE and spatial]
        inside = [[name for name in names_in(operand) if name.op is Op.SYMBOL] for operand in operands]
        for names in sorted(inside, key=lambda names: len(set(names))):
            for name in names if not self.scope.in_document else ():
                if name.text in conventions.VARYING - {*conventions.COORDINATES, *self.scope.declared}:
                    self.add_trait(name, Trait.FIELD)
            if any(self.is_place(name) for name in names) or any(is_field(self.sort(name)) for name in names):
                continue
            for name in names:
                if name.name.letter not in conventions.SCALARS or len(set(names)) == 1:
                    self.add_trait(name, Trait.FIELD)

    def is_place(self, name: Node) -> bool:
        vector = self.rank(name) is Rank.COLUMN
        if vector:
            return name.name.letter in conventions.POSITIONS
        return name.text in (*conventions.COORDINATES, conventions.RADIUS)


def is_field(sort: Sort | None) -> bool:
    return sort is not None and Trait.FIELD in sort.traits


def is_derivative(part: Node) -> bool:
    """Whether its second argument is a variable by which it differentiates."""
    return part.op is Op.DERIVATIVE or (part.op is Op.NABLA and len(part.args) > 1 and part.text != "along")
