"""Which names are vectors and matrices, to judge by how they are used."""

from collections.abc import Iterator
from dataclasses import replace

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
from stepcheck.read.latex.tree import CALCULUS, ONE, E, Key, Node, Op, free_names, negated, nodes, terms_of
from stepcheck.sorts import Form, Sort, Trait

COMMUTATORS = ("commutator", "anticommutator")


def filing_key(name: Node) -> Key:
    """The key under which the sort of a name is kept. For an entry it is one member of its family."""
    if name.op is not Op.ENTRY:
        return name.name.key
    lower = name.args[name.name.is_upper :]
    return name.name._replace(subscript="".join(index.text or "i" for index in lower)).key


def names_in(tree: Node) -> Iterator[Node]:
    """The names that stand for values: not indices, and not the variables that an operator binds."""
    if tree.op in (Op.SYMBOL, Op.ENTRY):
        yield tree
    elif tree.op in CALCULUS:
        bound = tree.args[1].text if tree.op is not Op.DERIVATIVE else ""
        yield from (name for name in names_in(tree.args[0]) if name.text != bound)
    elif tree.op is not Op.LABEL:
        for arg in tree.args:
            yield from names_in(arg)


def outside_averages(tree: Node) -> Iterator[Node]:
    if tree.op in (Op.SYMBOL, Op.ENTRY):
        yield tree
    elif tree.op not in (Op.EXPECT, Op.PROBABILITY, Op.INFORMATION, Op.LABEL):
        for arg in tree.args:
            yield from outside_averages(arg)


def core_of(factor: Node) -> Node:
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
    lettered = name.letter in (conventions.IDENTITY, "Id", "id") and name.subscript != "0"
    return node.op is Op.SYMBOL and plain and lettered


class ArrayUse:
    """The sorts found so far in some trees, and the rules that find their vectors and matrices."""

    def __init__(self, scope: Scope, parts: list[Node]) -> None:
        self.given = self.scope = scope
        self.parts = parts
        self.found: dict[str, Sort] = {}
        self.ranks: dict[Node, Rank] = {}  # under the sorts found so far
        self.in_space = any(p.op is Op.NABLA and len(p.args) == 1 and p.text != "grad" for p in parts)
        self.in_space |= any(p.text in ("cross", "dot") for p in parts if p.op in (Op.COMBINE, Op.INNER))
        runs = (part for part in parts if part.op in (Op.SUM, Op.PRODUCT))
        self.counts = {name for run in runs for name in (run.args[1].text, *free_names(run.args[3]))}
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
        return self.ranks.get(node) or self.ranks.setdefault(node, rank_of(node, self.scope))

    def assign(self, name: Node, sort: Sort, key: str | None = None) -> None:
        self.found[key or filing_key(name)] = sort
        self.scope, self.ranks = replace(self.given, sorts={**self.given.sorts, **self.found}), {}

    def add_trait(self, name: Node, trait: Trait) -> None:
        sort = self.sort(name) or Sort()
        if trait not in sort.traits and sort.form is not Form.DENSITY:
            listed = name.op is Op.ENTRY and not sort.is_array
            key = name.base if listed and name.base not in self.scope.sorts else None
            self.assign(name, replace(sort, traits=sort.traits | {trait}), key)

    def is_open(self, name: Node) -> bool:
        """Whether nothing has settled that a name is an array, or that it is a number."""
        own = self.scope.sorts.get(filing_key(name))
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
        elif op is Op.POWER and (args[1].op is Op.NEGATE or is_capital(args[0]) or rank is Rank.MATRIX):
            if rank in (None, Rank.MATRIX) and any(map(is_capital, nodes(args[0]))):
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
        if not args:
            return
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
        elif op is Op.INNER or (op is Op.COMBINE and part.text not in COMMUTATORS):
            for arg in args:
                self.expect(arg, Rank.COLUMN if part.text in ("cross", "dot") else None)
        elif op is Op.NABLA and part.text in ("div", "curl", "along"):
            self.expect(args[part.text == "along"], Rank.COLUMN)
        elif op is Op.NABLA and len(args) > 1 and is_capital(args[1]):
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
        """Whether a sum has an identity matrix beside other matrices, as I − VH does."""
        ones = [t for t in terms_of(node) if is_identity(core := core_of(t)) and not core.name.subscript]
        others = (name for term in terms_of(node) if term not in ones for name in names_in(term))
        capitals = (is_capital(name) and name.name.letter != conventions.IDENTITY for name in others)
        return bool(ones) and self.is_open(core_of(ones[0])) and any(capitals)

    def product(self, factors: tuple[Node, ...]) -> None:
        """Numbers come first, so what follows a matrix or a row is an array; so is a capital before one."""
        ranks = [self.rank(factor) for factor in factors]
        if self.in_space or set(ranks) == {Rank.SCALAR}:
            return
        for place, factor in enumerate(factors):
            before, after = of_product(ranks[:place]), of_product(ranks[place + 1 : place + 2])
            if ranks[place] is not Rank.SCALAR:
                continue
            capital = any(map(is_capital, names_in(factor))) or is_capital(core_of(factor))
            if before in (Rank.ROW, Rank.MATRIX) and place + 1 == len(factors):
                self.expect(factor, None, before is Rank.ROW and factor.op in NAMES)
            elif before in (Rank.ROW, Rank.MATRIX) and capital:
                self.expect(factor, Rank.MATRIX, before is Rank.ROW and after is Rank.COLUMN)
            elif before is Rank.ROW and after in (Rank.ROW, Rank.SCALAR):
                self.expect(factor, Rank.COLUMN, False)
            elif after in (Rank.COLUMN, Rank.MATRIX) and capital and factor.op is not Op.DIVIDE:
                self.expect(factor, Rank.MATRIX, False)
            ranks[place] = self.rank(factor)


def is_capital(node: Node) -> bool:
    return node.op in NAMES and conventions.is_capital(node.name.letter)


def _is_zero(node: Node) -> bool:
    return node.op in (Op.NUMBER, Op.CONSTANT) and node.text in ("0", "zeros")
