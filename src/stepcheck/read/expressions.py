"""Makes a claim from SymPy expressions and a `where` text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy
from sympy import Add, And, Basic, Float, Implies, MatrixSymbol, Order, Rational, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from stepcheck import trees
from stepcheck.claim import Approximation, Claim, Relation
from stepcheck.domain import Domain, Kind
from stepcheck.errors import InputError
from stepcheck.notation import expression, library_of, quantum_name
from stepcheck.read.commuted import in_order, refuse_lost_averages
from stepcheck.read.where import read_domain
from stepcheck.trees import related

MAX_DEPTH = 200
TYPED_DIGITS = 12  # a double that needs more digits than this was probably computed


def sides_of(claim: object, rhs: object = None) -> tuple[Basic, Basic, Relation]:
    """The two sides and the relation, from a SymPy relation or from the sides themselves."""
    _refuse_deep(Tuple(*(part for part in (claim, rhs) if isinstance(part, Basic))))
    if isinstance(claim, (bool, BooleanAtom)):
        raise InputError(
            f"the claim is a bare {claim}: Python's == or SymPy decided it before stepcheck saw it. "
            "Pass the two sides, as in check(lhs, rhs), or write Eq(lhs, rhs, evaluate=False)"
        )
    if isinstance(claim, Relational):
        if rhs is not None:
            raise InputError('a relation takes no second argument; give a domain as where="..."')
        return claim.lhs, claim.rhs, Relation(claim.rel_op)
    if isinstance(claim, (Implies, sympy.Equivalent)) and rhs is None:
        if len(claim.args) != 2 or not all(map(_is_statement, claim.args)):
            raise InputError(f"{claim} must join two statements: relations, with And, Or and Not")
        return (
            claim.args[0],
            claim.args[1],
            Relation.IMPLIES if isinstance(claim, Implies) else Relation.EQUIVALENT,
        )
    if rhs is None:
        raise InputError(f"{claim} is not a relation; pass Eq(lhs, rhs), an inequality, or the two sides")
    sides = expression(claim), expression(rhs)
    for side in sides:
        if isinstance(side, Boolean) and not isinstance(side, Symbol):
            raise InputError(f"a side must be an expression, not the statement {side}")
    return *sides, Relation.EQUAL


def _is_statement(tree: Basic) -> bool:
    joined = isinstance(tree, (And, sympy.Or, sympy.Not))
    return all(map(_is_statement, tree.args)) if joined else isinstance(tree, Relational)


def premises(*statements: object) -> Domain:
    """What holds where all of `statements` do: equations and inequalities, alone or joined by And."""
    found: list[Relational] = []
    for statement in statements:
        for part in And.make_args(statement) if isinstance(statement, And) else [statement]:
            if not isinstance(part, (Relational, bool, BooleanAtom)):
                raise InputError(f"a premise is an equation or an inequality, not {part}")
            lhs, rhs, relation = sides_of(part)
            found.append(related(exact(lhs), relation.value, exact(rhs)))
    return Domain.of(*found)


def make_claim(
    lhs: Basic,
    rhs: Basic,
    relation: Relation = Relation.EQUAL,
    where: str = "",
    approximation: Approximation | None = None,
    family: Iterable[Mapping[Any, Basic]] = (),
    given: Domain | None = None,
) -> Claim:
    """Reads floats as decimals, binds `where` by name, and turns an `O(...)` term into an approximation.

    `given` is what was stated earlier, to which `where` adds.
    """
    _refuse_deep(Tuple(lhs, rhs))
    floats = Tuple(lhs, rhs).atoms(Float)
    # A lone number beside an exact side is the very thing that is claimed, however long it is.
    lone = len(floats) == 1 and floats <= {lhs, rhs}
    rounded = () if lone else tuple(sorted(float(f) for f in floats if _looks_computed(f)))

    lhs, rhs = exact(lhs), exact(rhs)
    if approximation is None and Tuple(lhs, rhs).has(Order):
        lhs, rhs, approximation = _split_order(lhs, rhs, relation)
    cases = tuple({key: exact(value) for key, value in case.items()} for case in family)
    extra = [value for case in cases for value in case.values()]
    extra += [approximation.error, approximation.variable, approximation.point] if approximation else []

    given = given or Domain()
    everything = Tuple(lhs, rhs, *extra, *given.equations, *given.conditions)
    sizes = _matrix_sizes(everything)
    symbols = scalar_symbols(everything) | set(sizes.kinds)
    _refuse_namesakes(symbols | set(given.kinds))
    functions = {call.func for call in everything.atoms(AppliedUndef)}
    domain = read_domain(where, symbols | _array_symbols(everything), given, functions) & sizes
    if any(sort.is_array for sort in domain.sorts.values()):
        lhs, rhs, domain = in_order(lhs, rhs, domain, stated=domain.sorts.keys() - given.sorts.keys())
    refuse_lost_averages(Tuple(lhs, rhs), domain, stated=domain.sorts.keys() - given.sorts.keys())
    if approximation:
        approximation = replace(approximation, error=exact(approximation.error))
    return Claim(lhs, rhs, relation, domain, approximation, family=cases, rounded=rounded)


def scalar_symbols(tree: Basic) -> set[Symbol]:
    """The free symbols, with the labels of indexed data and the sizes of matrices, but no MatrixSymbols."""
    found = set(trees.free_symbols(tree))
    for node in sympy.preorder_traversal(tree):
        if library_of(node) == "sympy.stats" and type(node).__name__.endswith("Distribution"):
            found |= Tuple(*node.args).free_symbols
        elif isinstance(node, MatrixSymbol):
            found |= Tuple(*node.shape).free_symbols
    found |= {
        node.base.label
        for node in found
        if isinstance(node, sympy.Indexed) and not hasattr(node.base, "pspace")
    }
    return {symbol for symbol in found if isinstance(symbol, Symbol)}


def _array_symbols(tree: Basic) -> set[Symbol]:
    """What `where` makes of the name of a MatrixSymbol, or of an operator of sympy.physics.quantum."""
    names = [matrix.name for matrix in tree.atoms(MatrixSymbol)]
    names += [name for node in sympy.preorder_traversal(tree) if (name := quantum_name(node))]
    return {Symbol(name, commutative=False) for name in names}


def exact(tree: Basic) -> Basic:
    """`tree` with each float read as the decimal that was typed."""
    return trees.replace(tree, {number: _decimal(number) for number in tree.atoms(Float)})


def _decimal(number: Float) -> Rational:
    if number._prec != 53 or not 1e-300 < abs(number) < 1e300:
        return Rational(str(number))
    # 0.1 + 0.2 reaches us as 0.30000000000000004, and the last digits are not the author's.
    return Rational(repr(float(number)) if _looks_computed(number) else f"{float(number):.15g}")


def _looks_computed(number: Float) -> bool:
    return number._prec == 53 and f"{float(number):.15g}" != f"{float(number):.{TYPED_DIGITS}g}"


def _split_order(lhs: Basic, rhs: Basic, relation: Relation) -> tuple[Basic, Basic, Approximation]:
    terms = [Add.make_args(side) for side in (lhs, rhs)]
    orders = [term for side in terms for term in side if isinstance(term, Order)]
    lhs, rhs = (Add(*(t for t in side if not isinstance(t, Order)), evaluate=False) for side in terms)
    if relation is not Relation.EQUAL or len(set(orders)) != 1 or Tuple(lhs, rhs).has(Order):
        raise InputError("O(...) can only be one added term of an equation")
    if len(orders[0].variables) != 1:
        raise InputError(f"{orders[0]} must name one variable, as in O(1, (x, 0))")
    return lhs, rhs, Approximation(orders[0].expr, orders[0].variables[0], orders[0].point[0])


def _matrix_sizes(tree: Basic) -> Domain:
    sizes = sorted({size for matrix in tree.atoms(MatrixSymbol) for size in matrix.shape}, key=str)
    return Domain(
        {symbol: Kind.INTEGER for size in sizes for symbol in size.free_symbols},
        tuple(related(size, ">=", sympy.S.One) for size in sizes if size.free_symbols),
    )


def _refuse_namesakes(symbols: set[Symbol]) -> None:
    names = sorted(symbol.name for symbol in symbols if not isinstance(symbol, sympy.Dummy))
    for name in names:
        if names.count(name) > 1:
            raise InputError(
                f"the claim has two different symbols named {name}: SymPy tells them apart by their "
                "assumptions. Create the symbol once"
            )


def _refuse_deep(tree: Basic) -> None:
    level = {id(tree): tree}
    for _ in range(MAX_DEPTH):
        level = {id(arg): arg for node in level.values() for arg in node.args if isinstance(arg, Basic)}
        if not level:
            return
    raise InputError(f"the claim is nested more than {MAX_DEPTH} levels deep")
