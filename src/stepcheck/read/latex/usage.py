"""The sorts that use implies: what is transposed is an array, and what is averaged is random."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from stepcheck import conventions
from stepcheck.read.latex.ranks import (
    NAMES,
    VECTOR,
    Rank,
    flipped,
    is_matrix_by_font,
    of_product,
    rank_of,
    sort_of_name,
    widest,
)
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import (
    CALCULUS,
    IDENTITY,
    ONE,
    E,
    Key,
    Node,
    Op,
    free_names,
    negated,
    nodes,
    terms_of,
)
from stepcheck.sorts import Form, Sort, Trait

_ROUNDS = 8
_QUANTUM = (Op.KET, Op.BRA)
_COMMUTATORS = ("commutator", "anticommutator")
_SORTED = frozenset(Op(value) for value in range(Op.TRANSPOSE, Op.BRA + 1))


def implied_sorts(*trees: Node, scope: Scope | None = None) -> dict[str, Sort]:
    """The sorts of the names that `scope` lacks. Pass an equation as one COMPARE, to tie its sides."""
    scope = scope or Scope()
    parts = [part for tree in trees for part in nodes(tree)]
    names = [part for part in parts if part.op in NAMES]
    if not any(map(_is_telling, parts)) and not any(sort_of_name(name, scope) for name in names):
        return {}
    use = _Use(scope, parts)
    use.operators()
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


def sort_of(tree: Node, scope: Scope) -> Sort | None:
    """The sort of a name that is defined as `tree`; None for a number."""
    scope = with_implied(scope, tree)
    sorts = [sort for name in _outside_averages(tree) if (sort := sort_of_name(name, scope))]
    rank = rank_of(tree, scope)
    form = {Rank.SCALAR: None, Rank.COLUMN: Form.VECTOR}.get(rank, Form.MATRIX)
    if form is Form.MATRIX and any(sort.form is Form.OPERATOR for sort in sorts):
        form = Form.OPERATOR
    traits = frozenset({Trait.RANDOM, Trait.FIELD}) & frozenset().union(*(sort.traits for sort in sorts))
    return Sort(form, traits) if form or traits else None


def dependencies(*trees: Node) -> dict[str, tuple[str, ...]]:
    """The variables on which a letter depends, as K(t), K̇ and dK/dt say."""
    found: dict[str, dict[str, None]] = {}
    for part in (part for tree in trees for part in nodes(tree)):
        if part.op is Op.APPLY and all(argument.op is Op.SYMBOL for argument in part.args[2:]):
            found.setdefault(
                part.name.undotted[0].key, dict.fromkeys(argument.text for argument in part.args[2:])
            )
        elif part.op is Op.SYMBOL and part.name.undotted[1]:
            found.setdefault(part.name.undotted[0].key, {})[conventions.TIME] = None
        elif (
            part.op in (Op.DERIVATIVE, Op.NABLA)
            and part.text != "along"
            and part.args[1:2]
            and part.args[1].op is Op.SYMBOL
        ):
            inner = next(node for node in nodes(part) if node.op not in (Op.DERIVATIVE, Op.NABLA))
            if inner.op is Op.SYMBOL and inner.base != part.args[1].base:
                found.setdefault(inner.name.undotted[0].key, {})[part.args[1].text] = None
    return {key: tuple(variables) for key, variables in found.items()}


def _is_telling(part: Node) -> bool:
    if part.op is Op.SYMBOL:
        return part.text == conventions.IDENTITY or "hat" in part.name.accents
    if part.op is Op.APPLY:
        return part.name.letter in conventions.DENSITIES
    return (
        part.op in _SORTED or part == IDENTITY or part.text in ("diag", "vec", "rank", "softmax", "conjugate")
    )


def _key(name: Node) -> Key:
    """Under which a sort is filed. That of an entry is filed under one member of its family."""
    if name.op is not Op.ENTRY:
        return name.name.key
    lower = name.args[name.name.is_upper :]
    return name.name._replace(subscript="".join(index.text or "i" for index in lower)).key


def _names(tree: Node) -> Iterator[Node]:
    """Those that stand for values: not indices, and not the variables that an operator binds."""
    if tree.op in (Op.SYMBOL, Op.ENTRY):
        yield tree
    elif tree.op in CALCULUS:
        bound = tree.args[1].text if tree.op is not Op.DERIVATIVE else ""
        yield from (name for name in _names(tree.args[0]) if name.text != bound)
    elif tree.op is not Op.LABEL:
        for arg in tree.args:
            yield from _names(arg)


def _outside_averages(tree: Node) -> Iterator[Node]:
    if tree.op in (Op.SYMBOL, Op.ENTRY):
        yield tree
    elif tree.op not in (Op.EXPECT, Op.PROBABILITY, Op.INFORMATION, Op.LABEL):
        for arg in tree.args:
            yield from _outside_averages(arg)


def _core(factor: Node) -> Node:
    """A factor without its sign, its transposition or its inverse."""
    while factor.op in (Op.NEGATE, Op.TRANSPOSE, Op.ADJOINT, Op.NAMED) or (
        factor.op is Op.POWER and factor.args[1] == negated(ONE)
    ):
        factor = factor.args[0]
    return factor


def is_identity(node: Node) -> bool:
    """Whether a name is that of the identity matrix, should it stand among matrices."""
    name = node.name
    plain = not (name.accents or name.tag or name.primes or name.prefix)
    return (
        node.op is Op.SYMBOL
        and plain
        and name.letter in (conventions.IDENTITY, "Id", "id")
        and name.subscript != "0"
    )


class _Use:
    def __init__(self, scope: Scope, parts: list[Node]) -> None:
        self.given = self.scope = scope
        self.parts = parts
        self.found: dict[str, Sort] = {}
        self.in_space = any(
            part.op is Op.NABLA and len(part.args) == 1 and part.text != "grad" for part in parts
        )
        self.in_space |= any(
            part.text in ("cross", "dot") for part in parts if part.op in (Op.COMBINE, Op.INNER)
        )
        self.numbers = {name.text for part in parts for name in self.used_as_numbers(part)}

    @staticmethod
    def used_as_numbers(part: Node) -> Iterator[Node]:
        if part.op is Op.DIVIDE:
            below = part.args[1].args if part.args[1].op is Op.MULTIPLY else part.args[1:]
            yield from (factor.args[0] if factor.op is Op.POWER else factor for factor in below)
        elif part.op in (Op.SUM, Op.PRODUCT, Op.INTEGRAL):
            yield from part.args[1 + (part.op is Op.INTEGRAL) :]
        elif part.op is Op.POWER and part.args[0] != E:
            yield part.args[1]

    def sort(self, name: Node) -> Sort | None:
        return sort_of_name(name, self.scope)

    def rank(self, node: Node) -> Rank:
        return rank_of(node, self.scope)

    def assign(self, name: Node, sort: Sort, key: str | None = None) -> None:
        self.found[key or _key(name)] = sort
        self.scope = replace(self.given, sorts={**self.given.sorts, **self.found})

    def add_trait(self, name: Node, trait: Trait) -> None:
        sort = self.sort(name) or Sort()
        if trait not in sort.traits and sort.form is not Form.DENSITY:
            listed = name.op is Op.ENTRY and not sort.is_array
            self.assign(
                name,
                replace(sort, traits=sort.traits | {trait}),
                name.base if listed and name.base not in self.scope.sorts else None,
            )

    def is_open(self, name: Node) -> bool:
        """Whether nothing has settled that a name is an array, or that it is a number."""
        own = self.scope.sorts.get(_key(name))
        if name.text in self.numbers or name.name.prefix == "d" or name.text == "const":
            return False
        return own is None or (own.form is None and bool(own.traits))

    def expect(self, node: Node, rank: Rank | None = None, surely: bool = True) -> None:
        """`node` is an array: of that rank, or with None, of the rank that its letter suggests."""
        op, args = node.op, node.args
        if op in NAMES:
            self.expect_name(node, rank, surely)
        elif op is Op.ADD:
            for term in args:
                self.expect(term, rank, surely and len(args) == 1)
        elif op in (Op.TRANSPOSE, Op.ADJOINT):
            self.expect(args[0], rank and flipped(rank), surely)
        elif op is Op.POWER and (args[1].op is Op.NEGATE or _is_capital(args[0]) or rank is Rank.MATRIX):
            if rank in (None, Rank.MATRIX) and any(map(_is_capital, nodes(args[0]))):
                self.expect(args[0], Rank.MATRIX, False)
        elif op in (Op.NEGATE, Op.DIVIDE, Op.NAMED, Op.SUM, Op.LIMIT, Op.INTEGRAL):
            self.expect(args[0], rank, surely)
        elif op is Op.DERIVATIVE and self.rank(args[1]) is Rank.SCALAR:
            self.expect(args[0], rank, False)
        elif op is Op.EXPECT and node.text == "E":
            self.expect(args[1].args[0].args[0] if args[1].op is Op.GIVEN else args[1], rank, surely)
        elif op is Op.MULTIPLY and all(self.rank(factor) is Rank.SCALAR for factor in args):
            for factor in reversed(args):
                self.expect(factor, rank if rank is not Rank.ROW else None, False)
                if self.rank(factor) is not Rank.SCALAR:
                    break

    def expect_name(self, name: Node, rank: Rank | None, surely: bool) -> None:
        letter, known = name.name.letter, self.sort(name)
        if is_matrix_by_font(name, self.scope) and surely and rank is Rank.COLUMN and self.in_space:
            self.assign(name, VECTOR)  # the E of ∇·E
        if not self.is_open(name) or (known and known.form):
            return
        if not surely and (
            letter in conventions.SCALARS or (known and (name.op is Op.ENTRY or len(name.args) == 2))
        ):
            return
        capital = conventions.is_capital(letter)
        if rank is Rank.MATRIX and not (capital or surely):
            return
        form = Form.MATRIX if rank in (Rank.MATRIX, Rank.ROW) or (capital and rank is None) else Form.VECTOR
        self.assign(name, Sort(form, known.traits if known else frozenset()))

    def arrays(self, part: Node) -> None:
        op, args = part.op, part.args
        if op in (Op.TRANSPOSE, Op.NORM, Op.ADJOINT) or (op is Op.CALL and part.text == "softmax"):
            self.expect(args[0])
        elif op in (Op.TRACE, Op.DET) or (op is Op.CALL and part.text in ("vec", "rank")):
            self.expect(args[0], Rank.MATRIX)
        elif op is Op.CALL and part.text == "diag" and len(args) == 1:
            self.expect(args[0])
        elif op is Op.CALL and part.text == "Abs" and args[0].op in NAMES and args[0].name.is_bold:
            self.expect(args[0], Rank.COLUMN)
        elif op is Op.PART:
            self.expect(args[0], Rank.COLUMN if len(args) == 2 else Rank.MATRIX)
        elif op is Op.INNER or (op is Op.COMBINE and part.text not in _COMMUTATORS):
            for arg in args:
                self.expect(arg, Rank.COLUMN if part.text in ("cross", "dot") else None)
        elif op is Op.NABLA and part.text in ("div", "curl", "along"):
            self.expect(args[part.text == "along"], Rank.COLUMN)
        elif op is Op.NABLA and len(args) > 1 and _is_capital(args[1]):
            self.expect(args[1], None, False)
        elif op is Op.MULTIPLY:
            self.product(args)
        elif op is Op.POWER and args[1] == negated(ONE) and self.holds_identity(args[0]):
            self.expect(args[0], Rank.MATRIX)

    def alike(self, part: Node) -> None:
        op, args = part.op, part.args
        if op is Op.ADD or part.text == "==":
            rank = widest(self.rank(arg) for arg in args if not _is_zero(arg))
            for arg in args if rank is not Rank.SCALAR else ():
                self.expect(arg, rank, op is Op.COMPARE and arg.op in NAMES)

    def holds_identity(self, node: Node) -> bool:
        """As I − VH does."""
        ones = [
            term for term in terms_of(node) if is_identity(_core(term)) and not _core(term).name.subscript
        ]
        others = (name for term in terms_of(node) if term not in ones for name in _names(term))
        return (
            bool(ones)
            and self.is_open(_core(ones[0]))
            and any(_is_capital(name) and name.name.letter != conventions.IDENTITY for name in others)
        )

    def product(self, factors: tuple[Node, ...]) -> None:
        """Numbers come first, so what follows a matrix or a row is an array; so is a capital before one."""
        ranks = [self.rank(factor) for factor in factors]
        if self.in_space or set(ranks) == {Rank.SCALAR}:
            return
        for place, factor in enumerate(factors):
            before, after = of_product(ranks[:place]), of_product(ranks[place + 1 : place + 2])
            if ranks[place] is not Rank.SCALAR:
                continue
            capital = any(map(_is_capital, _names(factor))) or _is_capital(_core(factor))
            if before in (Rank.ROW, Rank.MATRIX) and place + 1 == len(factors):
                self.expect(factor, None, before is Rank.ROW and factor.op in NAMES)
            elif before in (Rank.ROW, Rank.MATRIX) and capital:
                self.expect(factor, Rank.MATRIX, before is Rank.ROW and after is Rank.COLUMN)
            elif before is Rank.ROW and after in (Rank.ROW, Rank.SCALAR):
                self.expect(factor, Rank.COLUMN, False)
            elif after in (Rank.COLUMN, Rank.MATRIX) and capital and factor.op is not Op.DIVIDE:
                self.expect(factor, Rank.MATRIX, False)
            ranks[place] = self.rank(factor)

    def operators(self) -> None:
        commutators = [part for part in self.parts if part.op is Op.COMBINE and part.text in _COMMUTATORS]
        daggered = [part for part in self.parts if part.op is Op.ADJOINT]
        hatted = [part for part in self.parts if part.op is Op.SYMBOL and "hat" in part.name.accents]
        operators = [name for name in hatted if (sort := self.sort(name)) and sort.form is Form.OPERATOR]
        states = any(part.op in _QUANTUM for part in self.parts)
        pairs = {
            pair
            for part in self.parts
            if part.op is Op.MULTIPLY
            for pair in combinations([factor for factor in part.args[:8] if factor in hatted], 2)
        }
        reordered = any(first != second and (second, first) in pairs for first, second in pairs)
        reordered |= not self.scope.lenient and len({name.text for name in hatted if _is_capital(name)}) > 1
        if commutators or operators or states or reordered or any(p.args[0] in hatted for p in daggered):
            operators += hatted
        ladders = [
            p.args[0]
            for p in daggered
            if p.args[0].op in NAMES and p.args[0].name.letter in conventions.LADDERS
        ]
        operators += ladders
        for operand in (arg for part in commutators for arg in part.args):
            names = list(_names(operand))
            marked = [name for name in names if name in hatted or _is_capital(name)]
            operators += marked or (names[-1:] if not any(self.sort(name) for name in names) else [])
        for part in self.parts:
            if part.op is Op.MULTIPLY and (quantum := states or bool(commutators)):
                acting = [_core(factor) for factor in part.args if factor.op is Op.ADJOINT]
                operators += [name for name in acting if quantum and name.op is Op.SYMBOL]
                for bra, factor, ket in zip(part.args, part.args[1:], part.args[2:], strict=False):
                    operators += [factor] * ((bra.op, factor.op, ket.op) == (Op.BRA, Op.SYMBOL, Op.KET))
        for name in operators:
            if self.is_open(name) and not name.name.is_bold and not (self.sort(name) or Sort()).is_array:
                self.assign(name, Sort(Form.OPERATOR))
        for part in self.parts:
            if part.op is Op.CALL and part.text == "conjugate":
                for name in _names(part):
                    if name.text not in self.given.declared and (
                        name == part.args[0] or not self.given.complex
                    ):
                        self.add_trait(name, Trait.COMPLEX) if part.args[0].op in NAMES else None

    def densities(self) -> None:
        calls = [part for part in self.parts if part.op is Op.APPLY]
        found = [call for call in calls if call.args[-1].op is Op.GIVEN]
        for part in self.parts:
            if part.op is Op.EXPECT:
                below = (node.args[1] if node.op is Op.DRAWN else node for node in part.args[0].args)
                found += [
                    n
                    for n in below
                    if n.op is Op.APPLY
                    or (
                        n.op is Op.SYMBOL
                        and (
                            n.name.letter in conventions.DENSITIES
                            or any(n.text == call.text for call in calls)
                        )
                    )
                ]
            elif part.op is Op.INFORMATION and part.text == "KL":
                found += [arg for arg in part.args if arg.op in (Op.APPLY, Op.SYMBOL)]
        usual = [call for call in calls if call.name.letter in conventions.DENSITIES and not call.name.primes]
        counts = {(call.text, len(call.args)) for call in usual}
        known = any((sort := self.sort(call)) and sort.form is Form.DENSITY for call in calls)
        if found or known or len(counts) > len({text for text, _ in counts}):
            found += [
                call
                for call in usual
                if call.name.letter.islower()
                or not found
                or call.name.letter in {f.name.letter for f in found}
            ]
        for call in found:
            if _key(call) not in self.given.sorts:
                self.assign(call, Sort(Form.DENSITY))

    def random_variables(self, trees: tuple[Node, ...]) -> None:
        outside = {name.text for tree in trees for name in _outside_averages(tree)}
        averages = [part for part in self.parts if part.op in (Op.EXPECT, Op.PROBABILITY, Op.INFORMATION)]
        operands: list[Node] = []
        for part in averages:
            if part.op is Op.EXPECT and any(
                node.op is not Op.SYMBOL or self.sort(node) == Sort(Form.DENSITY)
                for node in part.args[0].args
            ):
                continue  # its variables are those of a density, and are bound
            if part.text == "KL":
                continue
            listed = part.args[part.op is Op.EXPECT :]
            for operand in listed:
                pieces = (
                    [piece for half in operand.args for piece in half.args]
                    if operand.op is Op.GIVEN
                    else [operand]
                )
                operands += (piece.args[0] if piece.op is Op.COMPARE else piece for piece in pieces)
        inside = [
            [name for name in _outside_averages(operand) if not self.is_count(name)] for operand in operands
        ]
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
        for names in inside if not self.scope.lenient else ():
            random = {name.text for name in names if (sort := self.sort(name)) and sort.is_random}
            kin = {letter for group in conventions.KIN if group & random for letter in group}
            for name in names:
                if name.text in kin and self.rank(name) is Rank.SCALAR and self.may_be_random(name):
                    self.add_trait(name, Trait.RANDOM)
        for part in self.parts:
            if part.op is Op.DRAWN and part.args[0].op in NAMES:
                self.add_trait(part.args[0], Trait.RANDOM)

    def is_count(self, name: Node) -> bool:
        return any(
            part.op in (Op.SUM, Op.PRODUCT) and name.text in free_names(part.args[3]) | {part.args[1].text}
            for part in self.parts
        )

    def may_be_random(self, name: Node) -> bool:
        return self.given.sorts.get(name.text) != Sort() and name.text not in self.given.declared

    def fields(self) -> None:
        spatial = [
            part
            for part in self.parts
            if part.op is Op.NABLA and (len(part.args) == 1 or part.text == "along")
        ]
        if all(part.text in ("grad", "hessian") for part in spatial):  # ∇‖w‖² is a gradient by w
            spatial = [
                part for part in spatial if all(self.rank(name) is Rank.SCALAR for name in _names(part))
            ]
        operands = [part.args[0] for part in spatial]
        operands += [part.args[0] for part in self.parts if part.op is Op.DERIVATIVE and spatial]
        inside = [[name for name in _names(operand) if name.op is Op.SYMBOL] for operand in operands]
        for names in sorted(inside, key=lambda names: len(set(names))):
            for name in names if not self.scope.lenient else ():
                if name.text in conventions.VARYING - {*conventions.COORDINATES, *self.scope.declared}:
                    self.add_trait(name, Trait.FIELD)
            if any(self.is_place(name) for name in names) or any(is_field(self.sort(name)) for name in names):
                continue
            for name in names:
                if name.name.letter not in conventions.SCALARS or len(set(names)) == 1:
                    self.add_trait(name, Trait.FIELD)

    def is_place(self, name: Node) -> bool:
        vector = self.rank(name) is Rank.COLUMN
        return (
            name.name.letter in conventions.POSITIONS
            if vector
            else name.text in (*conventions.COORDINATES, conventions.RADIUS)
        )


def is_field(sort: Sort | None) -> bool:
    return sort is not None and Trait.FIELD in sort.traits


def _is_capital(node: Node) -> bool:
    return node.op in NAMES and conventions.is_capital(node.name.letter)


def _is_zero(node: Node) -> bool:
    return node.op in (Op.NUMBER, Op.CONSTANT) and node.text in ("0", "zeros")
