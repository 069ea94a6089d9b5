"""Whether a name or a tree is a number, a vector or a matrix. Sizes are the engine's business."""

import re
from collections.abc import Iterable
from enum import IntEnum, auto
from functools import lru_cache

from stepcheck import conventions
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import IDENTITY, ONES, ZEROS, Name, Node, Op
from stepcheck.sorts import Form, Sort, Trait

NAMES = (Op.SYMBOL, Op.ENTRY, Op.APPLY)
OF_MATRICES = ("T", r"\top", "-1", r"\dagger")  # superscripts
VECTOR, MATRIX = Sort(Form.VECTOR), Sort(Form.MATRIX)

_INHERITED = frozenset({Trait.RANDOM, Trait.COMPLEX, Trait.FIELD})
_LIKE_OPERAND = frozenset({Op.NEGATE, Op.NAMED, Op.SUM, Op.PRODUCT, Op.LIMIT, Op.AT, Op.BETWEEN, Op.INTEGRAL})
_LIKE_OPERAND |= {Op.ANTIDERIVATIVE, Op.CASES}
_NUMBERS_OF_ARRAYS = frozenset({"Abs", "rank", "indicator", "hyper", "Max", "Min"})


class Rank(IntEnum):
    SCALAR = auto()
    COLUMN = auto()
    ROW = auto()
    MATRIX = auto()


def indices_of(node: Node) -> tuple[Node, ...]:
    return node.args[0].args if node.op is Op.APPLY else node.args


def sort_of_name(node: Node, scope: Scope) -> Sort | None:
    """What the scope says of this very name or of its kin, or else what its font says."""
    name, indices = node.name, indices_of(node)
    if not scope.sorts and not name.font:
        return None
    if node.op is not Op.ENTRY and (own := scope.sorts.get(node.text)) is not None:
        return own
    lower = indices[name.is_upper :]
    if not (name.subscript or lower):
        return _sort_of_stem(name, scope)
    whole = _sort_of_stem(name._replace(subscript=""), scope)
    family = scope.families.get(name.base)
    if whole and is_entry(name, lower, whole) and not (family and _overrules(family[0], lower)):
        return Sort(traits=whole.traits & _INHERITED)
    if family and family[1].form is not None:
        return _inherited(family[1])
    if whole and whole.is_random and not whole.is_array:
        return whole
    return _inherited(whole or family[1]) if whole or family else None  # type: ignore[index]


def _overrules(member: Name, indices: tuple[Node, ...]) -> bool:
    """Once x_t is a vector, so is x_{t+1}; but x_i may still be an entry of x."""
    picks_entry = all(index.text in conventions.INDICES for index in indices)
    return not picks_entry or (len(indices) == 1 and member.subscript in conventions.INDICES)


def _sort_of_stem(name: Name, scope: Scope) -> Sort | None:
    if (own := scope.sorts.get(name.key)) is not None:
        return own
    if name.is_upper and (kin := scope.upper_families.get(name.base)):
        return _inherited(kin)
    for kin_name in _plainer(name):
        if found := _sort_of_stem(kin_name, scope):
            return _inherited(found, random=kin_name.accents == name.accents)
    if name.is_bold:
        return MATRIX if conventions.is_capital(name.letter) and name.font != "vec" else VECTOR
    return None


@lru_cache(maxsize=4096)
def _plainer(name: Name) -> list[Name]:
    kin = name._replace(tag=""), name._replace(primes=0, prefix=""), name._replace(accents=name.accents[:-1])
    return [other for other in kin if other != name]


def _inherited(sort: Sort, random: bool = True) -> Sort:
    return Sort(sort.form, sort.traits & (_INHERITED if random else _INHERITED - {Trait.RANDOM}))


def is_density(node: Node, scope: Scope) -> bool:
    if node.op is Op.APPLY and node.args[-1].op is Op.GIVEN:
        return True
    sort = sort_of_name(node, scope) if node.op in (Op.APPLY, Op.SYMBOL) else None
    return sort is not None and sort.form is Form.DENSITY


def is_matrix_by_font(name: Node, scope: Scope) -> bool:
    """Whether a bold capital may be a vector after all. A document's sorts may come from fonts too."""
    stated = scope.sorts.get(name.text)
    return name.name.is_bold and sort_of_name(name, scope) == MATRIX and (stated is None or scope.in_document)


def is_entry(name: Name, indices: tuple[Node, ...], whole: Sort) -> bool:
    """Whether the subscripts pick a number out of an array, rather than name another array."""
    if whole.form is Form.MATRIX:
        letters = [index.text for index in indices if index.op is not Op.NUMBER]
        return len(indices) == 2 and bool(letters) and conventions.INTEGERS.issuperset(letters)
    if whole.form is not Form.VECTOR or name.is_bold or len(indices) != 1:
        return False
    return indices[0].text in conventions.INTEGERS or (indices[0].op is Op.NUMBER and indices[0].text != "0")


def rank_of_sort(sort: Sort | None) -> Rank:
    if not sort or not sort.is_array:
        return Rank.SCALAR
    return Rank.COLUMN if sort.form is Form.VECTOR else Rank.MATRIX


def rank_of(node: Node, scope: Scope) -> Rank:
    op, args = node.op, node.args
    if op in NAMES:
        return rank_of_sort(sort_of_name(node, scope))
    if op is Op.NUMBER:
        return Rank.SCALAR
    if op in _LIKE_OPERAND:
        return rank_of(args[0], scope)
    match op:
        case Op.CONSTANT:
            return Rank.MATRIX if node == IDENTITY else Rank.COLUMN if node in (ONES, ZEROS) else Rank.SCALAR
        case Op.ADD:
            return widest(rank_of(term, scope) for term in args if term != ZEROS)
        case Op.MULTIPLY:
            return of_product(rank_of(factor, scope) for factor in args)
        case Op.DIVIDE:
            return rank_of(args[0], scope)
        case Op.POWER:
            base = rank_of(args[0], scope)
            return Rank.MATRIX if Rank.MATRIX in (base, rank_of(args[1], scope)) else Rank.SCALAR
        case Op.TRANSPOSE | Op.ADJOINT:
            return flipped(rank_of(args[0], scope))
        case Op.COMBINE:
            parts = widest(rank_of(arg, scope) for arg in args)
            return Rank.COLUMN if node.text == "cross" else Rank.MATRIX if parts is Rank.SCALAR else parts
        case Op.MATRIX:
            blocks = widest(rank_of(cell, scope) for row in args for cell in row.args)
            if len(args[0].args) == 1 and blocks in (Rank.SCALAR, Rank.COLUMN):
                return Rank.COLUMN
            return Rank.ROW if len(args) == 1 and blocks in (Rank.SCALAR, Rank.ROW) else Rank.MATRIX
        case Op.OPAQUE if re.match(r"\\begin\{([pbB]?matrix|array)", node.text):
            return Rank.MATRIX if "&" in node.text else Rank.COLUMN
        case Op.TUPLE | Op.KET:
            return Rank.COLUMN
        case Op.BRA:
            return Rank.ROW
        case Op.CALL:
            return _of_call(node, scope)
        case Op.NABLA:
            return _of_nabla(node, scope)
        case Op.DERIVATIVE:
            function, variable = rank_of(args[0], scope), rank_of(args[1], scope)
            others = [rank for rank in (function, variable) if rank is not Rank.SCALAR]
            return Rank.MATRIX if len(others) > 1 else widest(others)
        case Op.EXPECT:
            operand = args[1].args[0].args[0] if args[1].op is Op.GIVEN else args[1]
            inner = rank_of(operand, scope)
            return inner if node.text == "E" or inner is Rank.SCALAR else Rank.MATRIX
    return Rank.SCALAR


def _of_call(node: Node, scope: Scope) -> Rank:
    if node.text in _NUMBERS_OF_ARRAYS or not node.args:
        return Rank.SCALAR
    inner = rank_of(node.args[0], scope)
    if node.text == "diag":
        return Rank.COLUMN if inner is Rank.MATRIX and len(node.args) == 1 else Rank.MATRIX
    return Rank.COLUMN if node.text in ("vec", "softmax") else inner


def _of_nabla(node: Node, scope: Scope) -> Rank:
    inner = rank_of(node.args[0], scope)
    if node.text in ("laplacian", "along"):
        return inner
    by = rank_of(node.args[1], scope) if len(node.args) > 1 else Rank.COLUMN
    if node.text in ("grad", "hessian") and by is Rank.SCALAR:
        return inner
    if node.text == "grad":
        return by if inner is Rank.SCALAR else Rank.MATRIX
    return {"div": Rank.SCALAR, "curl": Rank.COLUMN}.get(node.text, Rank.MATRIX)


def flipped(rank: Rank) -> Rank:
    return {Rank.ROW: Rank.COLUMN, Rank.COLUMN: Rank.ROW}.get(rank, rank)


def widest(ranks: Iterable[Rank]) -> Rank:
    return max(ranks, default=Rank.SCALAR)


def of_product(ranks: Iterable[Rank]) -> Rank:
    total = Rank.SCALAR
    for rank in ranks:
        if Rank.SCALAR in (total, rank):
            total = max(total, rank)
        elif total is Rank.ROW:
            total = Rank.SCALAR if rank is Rank.COLUMN else Rank.ROW
        else:
            total = Rank.COLUMN if rank is Rank.COLUMN else Rank.MATRIX
    return total
