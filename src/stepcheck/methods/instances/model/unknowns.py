"""Decides what each premise on arrays or random variables is solved for."""

import math
from collections.abc import Iterable, Mapping

import sympy
from sympy import Add, Basic, MatrixSymbol, Mul, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import notation as n
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.model import matrices
from stepcheck.sorts import Sort, Trait

LINEAR = (Add, n.Transposed, n.Adjoint, n.Tr, n.Entry, n.Vec, n.Diag, n.Mean, sympy.Transpose, sympy.Trace)
BILINEAR = (Mul, n.Inner, n.Kron, n.Hadamard, n.Cross, n.Commutator, n.Anticommutator)
CURVED = {*matrices.ISOMETRIC, Trait.IDEMPOTENT, Trait.UNIT}


def definitions_in(domain: Domain) -> tuple[dict[str, Basic], list[Relational]]:
    """The premises that give a name outright in terms of arrays or random variables, and the others."""
    found: dict[str, Basic] = {}
    rest = []
    for equation in domain.equations:
        pairs = (equation.args, equation.args[::-1])
        pair = next(((a, b) for a, b in pairs if _defines(a, b, domain, found)), None)
        if pair is None:
            rest.append(equation)
        else:
            found[pair[0].name] = pair[1]
    return found, rest


def reach(tree: Basic, definitions: Mapping[str, Basic]) -> set[str]:
    """Its names, with those in their definitions."""
    names = set(n.names_in(tree))
    return names.union(*(reach(definitions[name], definitions) for name in names & definitions.keys()))


def _defines(name: Basic, body: Basic, domain: Domain, earlier: Mapping[str, Basic]) -> bool:
    if not isinstance(name, (Symbol, MatrixSymbol)) or name.name in {*earlier, *reach(body, earlier)}:
        return False
    sort = domain.sorts.get(name.name, Sort())
    if sort.law or any(name.name in group and len(group) > 1 for group in domain.independent):
        return False
    if sort.is_array:
        is_random = any(domain.sorts.get(other, Sort()).is_random for other in reach(body, earlier))
        return not (sort.traits & CURVED and n.names_in(body)) and (is_random or not sort.is_random)
    if n.is_scalar(body) and not reach(body, earlier) & domain.sorts.keys():
        return False
    # A number that is bounded is better left free, with the arrays or the law made to fit it.
    bounded = name in domain.bounds.constrained or domain.kinds.get(name) is Kind.INTEGER
    return not bounded or not (body.has(n.Operation) or not body.is_commutative)


def degree(name: str, tree: Basic, definitions: Mapping[str, Basic]) -> float:
    if name not in reach(tree, definitions):
        return 0
    if isinstance(tree, (Symbol, MatrixSymbol, AppliedUndef)):
        return degree(name, definitions[tree.name], definitions) if tree.name in definitions else 1
    parts = [degree(name, arg, definitions) for arg in tree.args]
    if isinstance(tree, (*LINEAR, Relational, n.Blocks, sympy.Tuple, sympy.Adjoint)):
        return max(parts)
    return sum(parts) if isinstance(tree, BILINEAR) else math.inf


def unknowns_in(
    domain: Domain, definitions: Mapping[str, Basic], shapes: Mapping[str, tuple[int, int]], turn: int
) -> frozenset[str]:
    """For each premise, an array in which it is linear: the largest, but in some turns another."""
    chosen: set[str] = set()

    def ease(name: str, equation: Relational) -> tuple[bool, ...]:
        traits = domain.sorts[name].traits
        return degree(name, equation, definitions) > 1, bool(traits & CURVED), name in chosen

    for equation in domain.equations:
        names = sorted(reach(equation, definitions) - definitions.keys())
        random = {name for name in names if domain.sorts.get(name, Sort()).is_random}
        functions = {call.name for call in equation.atoms(AppliedUndef) if call.name in shapes}
        chosen |= functions | (random if equation.has(n.Mean, n.Var, n.Cov) else set())
        arrays = [name for name in names if name in shapes and name not in random]
        if random or functions or not arrays:
            continue
        best = min(ease(name, equation) for name in arrays)
        options = [name for name in arrays if ease(name, equation) == best]
        options.sort(key=lambda name: -math.prod(shapes[name]))
        chosen.add(options[turn // 2 % len(options) if turn > 2 else 0])
    return frozenset(chosen)


def own_premises(name: str, equations: Iterable[Relational]) -> list[Relational]:
    """The premises that are about one array alone, and are not linear in it."""
    return [e for e in equations if n.names_in(e) - {"size"} == {name} and degree(name, e, {}) > 1]
