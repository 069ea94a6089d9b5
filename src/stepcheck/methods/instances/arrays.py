"""Cases of a claim about indexed data, matrices or tuples, at small sizes and entry by entry."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

import sympy
from sympy import (
    Basic,
    Derivative,
    Expr,
    ImmutableMatrix,
    Indexed,
    MatrixExpr,
    MatrixSymbol,
    Product,
    Rel,
    S,
    Sum,
    Symbol,
    Tuple,
)

from stepcheck import trees
from stepcheck.claim import Relation
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.expansion import Expansion, Singular
from stepcheck.methods.instances.implied import counts
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.points.numbers import Point, point_height
from stepcheck.methods.points.region import region_of, with_values
from stepcheck.numeric.value import Unsupported

SIZES = 6  # combinations of lengths and indices
USUAL_SIZE = 4
MAX_ENTRIES = 400
OPERATOR_SIZES = (
    2,
    3,
    4,
)  # of the matrices for non-commutative symbols; two by two ones obey extra identities
STYLES = ("small", "fractions", "fractions", "small", "singular", "zero", "identity")


def with_arrays(case: Instance) -> Iterator[Instance]:
    case = _sequences_as_functions(case)
    sides = case.sides
    operators = sorted(
        (s for s in sides.free_symbols if s.is_Symbol and not s.is_commutative and not s.is_Matrix), key=str
    )
    matrices = sorted(sides.atoms(MatrixSymbol), key=str)
    # SymPy holds a non-commutative symbol to be nonzero and no integer, which says nothing of a matrix.
    domain = case.claim.domain
    stated = tuple(c for c in domain.conditions if not (c.rel_op == "!=" and c.lhs in operators))
    case = case.on(replace(domain, conditions=stated))
    if {str(symbol) for symbol in case.claim.domain.constrained} & set(map(str, (*matrices, *operators))):
        raise Unsupported("a condition on a matrix or on a non-commutative symbol")
    if not sides.has(Indexed, MatrixExpr) and not operators:
        yield from _components(case)
        return
    sizes = _sizes(case)
    arbitrary = bool(matrices or operators)
    largest = 2 if arbitrary and sides.has(sympy.exp) else 4
    styles = STYLES if arbitrary else ("",)
    found = False
    for turn in range(max(len(sizes), len(styles))):
        values, style = sizes[turn % len(sizes)], styles[turn % len(styles)]
        expansion = Expansion(Random(turn), style, _differentiated(sides))
        for operator in operators:
            size = min(largest, OPERATOR_SIZES[turn % len(OPERATOR_SIZES)])
            expansion.draw(operator, size, size)
        try:
            made = case.rewritten(partial(expansion.of, values=values))
        except Singular:
            continue
        if len(expansion.entries) > MAX_ENTRIES:
            raise Unsupported(f"data of more than {MAX_ENTRIES} entries")
        domain = _entry_domain(with_values(case.claim.domain, values), expansion, made.sides)
        shown = {**case.shown, **{s.name: v for s, v in values.items()}, **expansion.shown}
        made = replace(made.on(domain), shown=shown, partial=case.partial or arbitrary or bool(values))
        if arbitrary or values:
            made = made.noting("on test matrices" if arbitrary else "at small sizes")
        if region_of(domain).finite != []:
            found = True
            yield from _components(made)
    if not found:
        raise Unsupported("matrices that are singular in every case that was tried")


def _sequences_as_functions(case: Instance) -> Instance:
    """Data under an infinite sum cannot be written out, so a decaying function stands in for it."""
    endless = [
        n for n in case.sides.atoms(Sum, Product) if Tuple(*n.limits).has(S.Infinity, S.NegativeInfinity)
    ]
    labels = {entry.base.label for entry in Tuple(*endless, *case.sides.atoms(sympy.Limit)).atoms(Indexed)}
    if not labels:
        return case
    domain = case.claim.domain
    signs = [c for c in domain.conditions if c.free_symbols & labels]
    if labels & domain.choices.keys() or not all(
        c.rel_op[0] in "<>" and c.gts in labels and c.lts == 0 for c in signs
    ):
        raise Unsupported("an infinite sum over data that meets a condition other than being positive")

    def rule(node: Basic) -> Basic | None:
        if not isinstance(node, Indexed) or (label := node.base.label) not in labels:
            return None
        facts = {"positive": True} if any(c.gts == label for c in signs) else {}
        return sympy.Function(label.name, **facts)(*node.indices)

    case = case.rewritten(lambda side: trees.rewrite(side, rule))
    return case.on(domain.restricted_to(domain.kinds.keys() - labels))


def _differentiated(sides: Tuple) -> set[Basic]:
    variables = Tuple(*(v for node in sides.atoms(Derivative) for v, _ in node.variable_count))
    return variables.atoms(MatrixSymbol)


def _sizes(case: Instance) -> list[Point]:
    """Values of the lengths, indices and matrix powers. Those near 2 come first, as they show most."""
    sides, domain = case.sides, case.claim.domain
    shapes = Tuple(*(n for matrix in sides.atoms(MatrixExpr) for n in matrix.shape))
    powers = Tuple(*(p.exp for p in sides.atoms(sympy.MatPow, sympy.Pow) if not p.base.is_commutative))
    symbols = (counts(sides) | shapes.free_symbols | powers.free_symbols) & domain.kinds.keys()
    if any(domain.kinds[symbol] is not Kind.INTEGER for symbol in symbols):
        raise Unsupported("a power of a matrix that is not an integer; declare it, as in where='k integer'")
    domain &= Domain(conditions=tuple(_index_ranges(sides, symbols, domain.constrained)))
    region = region_of(domain.restricted_to(symbols))
    everything = region.finite or region.simple(150)
    found = list({tuple(p[s] for s in region.symbols if s in symbols): p for p in everything}.values())
    points = [{s: value for s, value in point.items() if s in symbols} for point in found]
    if not points:
        raise Unsupported(f'sizes that meet "{region.domain}": none was found')
    usual = 3 if sides.has(MatrixSymbol) else USUAL_SIZE
    reach = max(usual, min(max(map(abs, point.values()), default=0) for point in points) + 1)
    small = sorted((p for p in points if all(abs(v) <= reach for v in p.values())), key=point_height)
    telling = [p for p in small if all(v > 0 for v in p.values()) and any(v > 1 for v in p.values())]
    spread = telling[:: max(1, len(telling) // SIZES)] + telling[-1:]
    chosen = spread + [point for point in small if point not in telling][:3]
    if not sides.has(Derivative, sympy.Integral, sympy.exp):  # these would make a long case slow
        longer = [point for point in points if all(0 < v <= 2 * usual for v in point.values())]
        chosen += [max(longer, key=point_height)] if longer else []
    return [point for index, point in enumerate(chosen) if point not in chosen[:index]]


def _index_ranges(sides: Tuple, symbols: set[Symbol], constrained: set[Symbol]) -> Iterator[Rel]:
    """A free index stays within its matrix and, if nothing is said of it, within the sums beside it."""
    for element in sorted(sides.atoms(sympy.matrices.expressions.matexpr.MatrixElement), key=str):
        for index, size in zip(element.args[1:], element.parent.shape, strict=True):
            if index.free_symbols <= symbols:
                yield from (Rel(index, 0, ">=", evaluate=False), Rel(index, size, "<", evaluate=False))
    entries = sorted(sides.atoms(Indexed), key=str)
    ranges = {
        (entry.base, place): ends
        for node in sorted(sides.atoms(Sum, Product), key=str)
        for variable, *ends in node.limits
        for entry in entries
        for place, index in enumerate(entry.indices)
        if index == variable and node.has(entry) and Tuple(*ends).free_symbols <= symbols
    }
    lengths = Tuple(*(end for ends in ranges.values() for end in ends)).free_symbols
    for entry in entries:
        for place, index in enumerate(entry.indices):
            if index in symbols - constrained - lengths and (ends := ranges.get((entry.base, place))):
                yield from (
                    Rel(index, ends[0], ">=", evaluate=False),
                    Rel(index, ends[1], "<=", evaluate=False),
                )


def _entry_domain(domain: Domain, expansion: Expansion, sides: Tuple) -> Domain:
    """What is said of a label is said of each entry, and of entries with like indices together."""
    labels = {label for label, _ in expansion.entries}
    conditions = list(expansion.conditions)
    for condition in domain.conditions:
        named = sorted(condition.free_symbols & labels, key=str)
        places = dict.fromkeys(indices for label, indices in expansion.entries if label in named)
        copies = [{label: expansion.entry(label, indices) for label in named} for indices in places]
        conditions += [trees.replace(condition, copy) for copy in copies] if named else [condition]
    origins = {symbol: label for (label, _), symbol in expansion.entries.items()}
    origins |= {
        symbol: symbol for symbol in domain.kinds if symbol not in labels or symbol in sides.free_symbols
    }
    whole = Domain(
        {symbol: domain.kinds.get(origin, Kind.REAL) for symbol, origin in origins.items()},
        tuple(conditions),
        {symbol: domain.choices[origin] for symbol, origin in origins.items() if origin in domain.choices},
    )
    return whole.restricted_to(sides.free_symbols)


def _components(case: Instance) -> Iterator[Instance]:
    left, right = case.claim.lhs, case.claim.rhs
    if not any(isinstance(side, (Tuple, ImmutableMatrix)) for side in (left, right)):
        yield case
        return
    pairs = _pairs(left, right)
    if len(pairs) > 1 and case.claim.relation is Relation.UNEQUAL:
        distance = sympy.Add(*(abs(a - b) for _, a, b in pairs))
        pairs = [("the sum of the entries' differences", distance, S.Zero)]
    elif len(pairs) > 1 and case.claim.relation is not Relation.EQUAL and left.is_Matrix:
        raise Unsupported("an inequality between matrices")
    telling = [(name, a, b) for name, a, b in pairs if not (a == b and a.is_Rational)]
    for name, a, b in (
        telling if telling and case.claim.relation is Relation.EQUAL else pairs[: None if telling else 1]
    ):
        domain = case.claim.domain.restricted_to(Tuple(a, b).free_symbols | case.claim.domain.constrained)
        yield from _components(
            replace(case, claim=replace(case.claim, lhs=a, rhs=b, domain=domain), part=name)
        )


def _pairs(left: Basic, right: Basic) -> list[tuple[str, Expr, Expr]]:
    if isinstance(left, Tuple) or isinstance(right, Tuple):
        a, b = (
            list(side) if isinstance(side, (Tuple, ImmutableMatrix)) else [side] for side in (left, right)
        )
        if len(a) != len(b):
            return [("the number of entries", S(len(a)), S(len(b)))]
        return [(f"entry {index}", x, y) for index, (x, y) in enumerate(zip(a, b, strict=True))]
    shape = (left if left.is_Matrix else right).shape
    a, b = (side if side.is_Matrix else side * sympy.eye(*shape) for side in (left, right))
    for name, x, y in zip(("rows", "columns"), a.shape, b.shape, strict=True):
        if x != y:
            return [(f"the number of {name}", S(x), S(y))]
    return [(f"entry [{i}, {j}]", a[i, j], b[i, j]) for i in range(a.rows) for j in range(a.cols)]
