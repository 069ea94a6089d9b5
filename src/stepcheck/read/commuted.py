"""Plain symbols that `where` makes arrays or random variables. SymPy has already taken them for numbers."""

from collections.abc import Collection
from dataclasses import replace

from sympy import Basic, Derivative, Indexed, Mul, S, Symbol, Tuple, preorder_traversal
from sympy.core.function import AppliedUndef

from stepcheck import trees
from stepcheck.domain import Domain
from stepcheck.errors import InputError
from stepcheck.notation import Operation, is_scalar, library_of, names_in, quantum_name
from stepcheck.sorts import Form

REMEDY = "create them with symbols(..., commutative=False) or as MatrixSymbols, or give the claim in LaTeX"


def in_order(lhs: Basic, rhs: Basic, domain: Domain, stated: Collection[str]) -> tuple[Basic, Basic, Domain]:
    """The claim in symbols that do not commute. Raises InputError where the author's order is lost."""
    arrays = {name for name, sort in domain.sorts.items() if sort.is_array}
    sides = Tuple(lhs, rhs)
    labels = {entry.base.label for entry in sides.atoms(Indexed)}
    foreign = (node for node in preorder_traversal(sides) if quantum_name(node) or hasattr(node, "pspace"))
    labels |= Tuple(*foreign).atoms(Symbol)
    plain = {
        node.name
        for node in Tuple(*sides, *domain.equations).atoms(Symbol, AppliedUndef) - labels
        if node.name in arrays and node.is_commutative
    }
    # Products that have cancelled, and transposes, leave no trace.
    unused = arrays.intersection(stated) - names_in(Tuple(*sides, *domain.equations))
    if (plain and (lhs == rhs or unused)) or (unused and is_scalar(sides) and lhs == rhs):
        raise InputError(
            f"SymPy took {', '.join(sorted(plain | unused))} for numbers, and may have simplified the claim "
            f"before stepcheck saw it; {REMEDY}"
        )

    def rule(node: Basic) -> Basic | None:
        if isinstance(node, Symbol) and node.name in plain:
            return Symbol(node.name, commutative=False)
        if isinstance(node, AppliedUndef) and node.name in plain:
            return type(node.func)(node.name, commutative=False)(*map(ordered, node.args))
        if isinstance(node, Mul) and any(names_in(arg) & plain for arg in node.args):
            return Mul(*map(ordered, _factors(node, domain)), evaluate=False)
        return None

    def ordered(tree: Basic) -> Basic:
        return trees.rewrite(tree, rule)

    kinds = {s: kind for s, kind in domain.kinds.items() if s.name not in plain}
    return ordered(lhs), ordered(rhs), replace(domain.rewritten(ordered), kinds=kinds)


def refuse_lost_averages(sides: Tuple, domain: Domain, stated: Collection[str]) -> None:
    """To SymPy, the Expectation of a plain symbol is that symbol, so E[X²] - E[X]² arrives as 0."""
    random = {name for name, sort in domain.sorts.items() if sort.is_random}
    if (
        not random
        or sides.has(Operation)
        or any(hasattr(node, "pspace") for node in preorder_traversal(sides))
    ):
        return
    outside = trees.rewrite(sides, lambda node: S.One if library_of(node) == "sympy.stats" else None)
    averaged = [side for side in sides if library_of(side) == "sympy.stats" and side.args[0].is_Symbol]
    cancelled = averaged and 0 in sides and not (domain.independent or domain.equations)
    vanished = (
        random.intersection(stated) and not names_in(sides) & random and (0 in sides or sides[0] == sides[1])
    )
    if names_in(outside) & random or cancelled or vanished:
        raise InputError(
            f"SymPy took {', '.join(sorted(random))} for numbers, and has dropped any Expectation of them; "
            "write stepcheck.notation.Mean, or make them RandomSymbols, or give the claim in LaTeX"
        )


def _factors(product: Mul, domain: Domain) -> list[Basic]:
    """In the only order that they can have had: functions of one matrix commute, and a vector comes last."""
    held = {factor: _arrays_in(factor, domain) for factor in product.args}
    vectors = [f for f in product.args if any(_is_vector(array, domain) for array in held[f])]
    others = [f for f in product.args if held[f] and f not in vectors]
    if len(vectors) > 1 or (len(others) > 1 and len(set().union(*(held[f] for f in others))) > 1):
        raise InputError(f"SymPy has sorted the factors of {product}, so their order is lost; {REMEDY}")
    return sorted(product.args, key=vectors.__contains__)


def _arrays_in(node: Basic, domain: Domain) -> set[Basic]:
    if isinstance(node, (Symbol, AppliedUndef)):
        return {node} if node.name in domain.sorts and domain.sorts[node.name].is_array else set()
    if isinstance(node, Indexed) or (isinstance(node, Operation) and node.commutes):
        return set()
    inner = set().union(*(_arrays_in(arg, domain) for arg in node.args))
    return inner | {node} if inner and isinstance(node, (Operation, Derivative)) else inner


def _is_vector(array: Basic, domain: Domain) -> bool:
    return isinstance(array, (Symbol, AppliedUndef)) and domain.sorts[array.name].form is Form.VECTOR
