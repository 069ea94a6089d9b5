"""Cases of a claim about indexed data, arrays or random variables, at small sizes."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

import sympy
from sympy import Add, Basic, Derivative, Indexed, MatrixExpr, Product, Rel, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.claim import Claim
from stepcheck.domain import Domain, Kind
from stepcheck.errors import DomainError
from stepcheck.methods.instances.expansion import Expansion, is_unrolled
from stepcheck.methods.instances.implied import counts
from stepcheck.methods.instances.instance import Instance
from stepcheck.methods.instances.model.cases import in_a_model
from stepcheck.methods.instances.model.shapes import Shapes, typed
from stepcheck.methods.instances.model.world import Style
from stepcheck.methods.instances.ranks import has_fickle_rank
from stepcheck.methods.points.conditions import meets
from stepcheck.methods.points.forms import range_ends
from stepcheck.methods.points.numbers import Point, point_height
from stepcheck.methods.points.region import region_of
from stepcheck.methods.points.singular import KINKS
from stepcheck.notation import (
    Average,
    Det,
    Entry,
    Eye,
    Gradient,
    Hessian,
    Kron,
    Member,
    Ones,
    Operation,
    Rank,
    Tr,
    Vec,
    names_in,
)
from stepcheck.numeric.value import Unsupported
from stepcheck.sorts import Form, Sort, Trait
from stepcheck.trees import has_infinity, related

SIZES = 6  # combinations of lengths and indices
USUAL_SIZE = 4
SIZED = (Eye, Ones)
MAX_DEGREE = 9
MAX_INVARIANTS = 2  # moments or traces of one name that premises may fix, and small cases still be typical
MAX_ENTRIES = 400
MAX_ADJUSTABLE = 64  # symbols
# The style of each model, its open sizes in turn, and the number of values of each random variable.
# Different sizes show a lost transpose, and two by two matrices obey identities that larger ones do not.
Turn = tuple[Style, tuple[int, ...], int]
TURNS: tuple[Turn, ...] = (
    (Style.SMALL, (2,), 2),
    (Style.SMALL, (3, 2, 4), 3),
    (Style.FRACTIONS, (3,), 3),
    (Style.FRACTIONS, (2, 3), 4),
    (Style.DEFICIENT, (2,), 3),
    (Style.ZERO, (2,), 2),
    (Style.IDENTITY, (3, 2), 2),
    (Style.DEFICIENT, (3,), 2),
)
# Beside a generic A, the only B with AB = -BA is 0.
SPECIAL_TURNS = tuple((style, (size,), 2) for size in (2, 3) for style in (Style.INVOLUTION, Style.NILPOTENT))
SPECIAL_TURNS += SPECIAL_TURNS[::-1][:2]  # with another matrix as the unknown
# Small matrices with traits obey more identities: an antisymmetric one of three rows has tr A⁴ = (tr A²)²/2.
LARGE_TURN = (Style.SMALL, (6,), 2)


def with_arrays(case: Instance, models: float) -> list[Instance]:
    """Cases whose sides are scalars, or explicit matrices or tuples of them."""
    case, shapes = typed(case)
    sizes, ample = _sizes(case, shapes), False
    found: list[Instance] = []
    seen: list[Claim] = []
    schedule, domain = _schedule(case, shapes, sizes), case.claim.domain
    for turn in range(max(len(sizes), len(schedule))):
        style, open_sizes, atoms = (schedule or TURNS)[turn % (len(schedule) or 1)]
        made = _at(case, shapes, sizes[turn % len(sizes)], open_sizes, (style, turn, atoms))
        found += [one for one in made if one.claim not in seen]
        seen += [one.claim for one in made]
        ample |= bool(made) and max(open_sizes) > 2 and style is not Style.IDENTITY
        arbitrary = shapes.free or any(one.drawn or one.trial for one in made)
        if made and turn + 1 >= len(sizes) and not arbitrary:
            break
        if len(found) >= models and all(one.partial for one in found):
            return found
    if shapes.small:
        with suppress(Unsupported, DomainError):
            found += _with_diagonal_matrices(case, shapes)
    if not seen:
        raise Unsupported("inverses that exist, and premises that hold, in none of the cases that were tried")
    if domain.equations and (not ample or _are_pinned(domain, shapes)) and any(one.drawn for one in found):
        weakness = "its premises were met only by the smallest or most special matrices and laws"
        return [replace(one, weakness=weakness) for one in found]
    if any(one.drawn for one in found) and has_fickle_rank(case.claim):
        weakness = "the rank of a sum or a product drops on a thin set that the test matrices may miss"
        return [replace(one, weakness=weakness) for one in found]
    return found


def _schedule(case: Instance, shapes: Shapes, sizes: list[Point]) -> tuple[Turn, ...]:
    """The models to try: fewer for a costly claim, and more where its premises or traits call for them."""
    domain = case.claim.domain
    turns = 0 if not _needs_model(case) else 3 if case.sides.has(AppliedUndef, sympy.Integral) else len(TURNS)
    schedule = TURNS[:turns] + SPECIAL_TURNS * (len(shapes.of_name) > 1 and bool(domain.equations))
    costly = case.sides.has(Derivative, Gradient, Hessian, Kron, Vec, AppliedUndef, sympy.KroneckerProduct)
    random = any(sort.is_random for sort in domain.sorts.values())
    if shapes.free and not (costly or random or domain.equations or domain.kinds):
        schedule += (LARGE_TURN,)
    if random and case.claim.relation.is_bound:  # a constant at the other end of its range
        schedule += ((Style.ZERO, (2,), 2),)
    # A⁵ = 0 implies A⁴ = 0 for all matrices of fewer than five rows.
    powers = [p for p in Tuple(*domain.equations).atoms(sympy.Pow, sympy.MatPow) if not p.base.is_commutative]
    if (degree := max((abs(int(p.exp)) for p in powers if p.exp.is_Integer), default=0)) > 3:
        if degree > MAX_DEGREE or (not shapes.free and sizes != [{}]):
            raise Unsupported(f"a premise of degree {degree} in a matrix")
        schedule += ((Style.SMALL, (degree,), 2),)
    # The rank of a power falls for as many steps as a Jordan block has rows.
    ranked = Tuple(*case.sides.atoms(Rank)).atoms(sympy.Pow, sympy.MatPow)
    if shapes.free and (steps := max((int(p.exp) for p in ranked if p.exp.is_Integer), default=0)) > 1:
        if steps > MAX_DEGREE:
            raise Unsupported(f"the rank of a matrix to the power {steps}")
        schedule += ((Style.NILPOTENT, (steps,), 2),)
    return schedule


def _with_diagonal_matrices(case: Instance, shapes: Shapes) -> list[Instance]:
    """A function of a full matrix has a formula at two rows only, where too many identities hold."""
    square = [name for name, (a, b) in shapes.of_name.items() if shapes.resolved(a) == shapes.resolved(b)]
    case, shapes = typed(case.assuming(Domain(sorts=dict.fromkeys(square, Sort.of(Trait.DIAGONAL)))))
    shapes.small = False
    return _at(case, shapes, max(_sizes(case, shapes), key=point_height), (4,), (Style.FRACTIONS, 0, 2))


def _are_pinned(domain: Domain, shapes: Shapes) -> bool:
    """Whether premises may use up all the freedom of a small case, as three traces fix three eigenvalues."""
    subjects = Counter(
        names_in(equation).intersection(domain.sorts)
        for equation in domain.equations
        if equation.has(Average) or (shapes.free and equation.has(Tr, Det, sympy.Trace, sympy.Determinant))
    )
    return any(len(names) == 1 and count > MAX_INVARIANTS for names, count in subjects.items())


def adjustable_at(case: Instance, size: int) -> Iterator[Instance]:
    """With every open size as near to `size` as may be, and with symbols for all entries and weights."""
    case, shapes = typed(case)
    if shapes.small and size > 2:
        raise Unsupported("a function of a matrix of more than two rows")
    values = min(
        _sizes(case, shapes, every=True), key=lambda point: sum(abs(v - size) for v in point.values())
    )
    seen = []
    for turn in (0, 2):  # reflections, and then rotations
        for made in _at(case, shapes, values, (size,), (Style.OPEN, turn, max(size, 2))):
            if len(made.claim.domain.kinds) > MAX_ADJUSTABLE:
                raise Unsupported(f"a search in more than {MAX_ADJUSTABLE} numbers")
            if made.claim not in seen:
                seen.append(made.claim)
                yield made


def _needs_model(case: Instance) -> bool:
    return bool(case.claim.domain.sorts) or case.everything.has(Operation, MatrixExpr)


def _at(
    case: Instance, shapes: Shapes, values: Point, open_sizes: tuple[int, ...], model: tuple[Style, int, int]
) -> list[Instance]:
    if (chosen := shapes.chosen(open_sizes, values)) is None:
        return []
    expansion = Expansion()
    made = case.on(Domain()).throughout(partial(expansion.of, values=chosen))
    domain = _entry_domain(case, shapes, expansion, chosen)
    if len(expansion.entries) > MAX_ENTRIES:
        raise Unsupported(f"data of more than {MAX_ENTRIES} entries")
    made = made.on(domain).showing({symbol.name: value for symbol, value in values.items()})
    if values or shapes.free:
        made = replace(made, partial=True).noting("at small sizes")
    if region_of(domain).finite == []:
        return []
    if _needs_model(made):
        return in_a_model(made, *model)
    return [made.on(domain.restricted_to(made.sides.free_symbols))]


def sequences_as_functions(case: Instance) -> Instance:
    """Data under an infinite sum cannot be written out, so a decaying function stands in for it."""
    endless = [n for n in case.sides.atoms(Sum, Product) if has_infinity(*n.limits)]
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
        facts = {"nonnegative" if "=" in c.rel_op else "positive": True for c in signs if c.gts == label}
        facts |= {k.value: True for k in (Kind.INTEGER, Kind.COMPLEX) if domain.kinds.get(label) is k}
        return sympy.Function(label.name, **facts)(*node.indices)

    case = case.rewritten(lambda side: trees.rewrite(side, rule))
    return case.on(domain.restricted_to(domain.kinds.keys() - labels))


def _sizes(case: Instance, shapes: Shapes, every: bool = False) -> list[Point]:
    """Values of the lengths, indices and matrix powers. Those near 2 come first, as they show most."""
    sides, everything, domain = case.sides, case.everything, case.claim.domain
    dimensions = Tuple(*(n for matrix in everything.atoms(MatrixExpr) for n in matrix.shape))
    dimensions += tuple(shapes.resolved(size) for shape in shapes.of_name.values() for size in shape)
    dimensions += tuple(size for node in everything.atoms(*SIZED) for size in node.args)
    powers = Tuple(*(p.exp for p in sides.atoms(sympy.MatPow, sympy.Pow) if not p.base.is_commutative))
    lengths = range_ends(filter(is_unrolled, everything.atoms(Sum, Product)))
    indexed = counts(sides) if sides.has(Indexed, Entry, Member, MatrixExpr) else set()
    measures = dimensions.free_symbols - set(shapes.open)
    domain &= Domain(
        dict.fromkeys(measures, Kind.INTEGER), tuple(related(s, ">=", 1) for s in sorted(measures, key=str))
    )
    symbols = (indexed | measures | lengths.free_symbols | powers.free_symbols) & domain.kinds.keys()
    if random := sorted(s.name for s in symbols if s.name in domain.sorts):
        raise Unsupported(f"{random[0]} as a length or an index, since it is random")
    if any(domain.kinds[symbol] is not Kind.INTEGER for symbol in symbols):
        raise Unsupported("a power of a matrix that is not an integer; declare it, as in where='k integer'")
    domain = domain.bounds & Domain(
        conditions=tuple(_index_ranges(sides, symbols, domain.bounds.constrained))
    )
    region = region_of(domain.restricted_to(symbols))
    listed = region.finite or region.simple(150)
    found = list({tuple(p[s] for s in region.symbols if s in symbols): p for p in listed}.values())
    points = [{s: value for s, value in point.items() if s in symbols} for point in found]
    points = [p for p in points if not shapes.small or all(p[s] <= 2 for s in measures)]
    if not points:
        raise Unsupported(f'sizes that meet "{region.domain}": none was found')
    if every:
        return points
    usual = 3 if case.claim.domain.sorts else USUAL_SIZE
    reach = max(usual, min(max(map(abs, point.values()), default=0) for point in points) + 1)
    small = sorted((p for p in points if all(abs(v) <= reach for v in p.values())), key=point_height)
    telling = [p for p in small if all(v > 0 for v in p.values()) and any(v > 1 for v in p.values())]
    spread = telling[:: max(1, len(telling) // SIZES)] + telling[-1:]
    chosen = spread + [point for point in small if point not in telling][:3]
    slow = everything.has(Derivative, sympy.Integral, sympy.exp, Gradient, Hessian) or bool(
        case.claim.domain.equations
    )
    if not slow and not any(sort.is_random for sort in case.claim.domain.sorts.values()):
        longer = [point for point in points if all(0 < v <= 2 * usual for v in point.values())]
        chosen += [max(longer, key=point_height)] if longer else []
    if (mark := _last_mark(sides, symbols)) >= max(max(p.values(), default=mark + 1) for p in chosen):
        beyond = [point for point in points if max(point.values()) > mark]
        if not beyond and region.finite is None:
            raise Unsupported(f"data whose formula changes at an index as large as {mark}")
        chosen += sorted(beyond, key=point_height)[:1]
    return [point for index, point in enumerate(chosen) if point not in chosen[:index]]


def _last_mark(sides: Tuple, sizes: set[Symbol]) -> int:
    """The largest constant with which a length or an index is compared. Smaller cases may all be alike."""
    loops = [node for node in sides.atoms(Sum, Product) if is_unrolled(node)]
    counters = sizes.union(*(node.variables for node in loops))
    cases = sides.atoms(*KINKS, Relational, sympy.KroneckerDelta)
    cases |= {
        p.base for p in sides.atoms(sympy.Pow) if not (p.exp.is_Integer and p.exp > 0) and _has_minus(p.base)
    }
    cases |= sides.atoms(sympy.binomial, sympy.ff)
    parts = [node for node in cases if node.free_symbols <= counters and node.free_symbols]
    for node in (node for node in parts if isinstance(node, (*KINKS, Relational)) and node.has(Add)):
        if node.has(sympy.log) or any(p.exp.is_Rational and p.exp.q > 1 for p in node.atoms(sympy.Pow)):
            raise Unsupported("data whose formula changes with a root or the logarithm of an index")
    parts += [limit for node in loops for limit in node.limits if limit.has(*sizes)]
    parts += [node.limits[0] for node in loops if isinstance(node, Product) and _has_minus(node.function)]
    return max(map(_scale, parts), default=0)


def _scale(part: Basic) -> int:
    """Its constants may act together, as in i - n/2 - 9, and a wave takes some radians to turn."""
    sizes = {max(abs(r.p), r.q) for r in part.atoms(sympy.Rational)}
    return math.prod(sizes) * (4 if part.has(sympy.sin, sympy.cos, sympy.tan) else 1) if sizes else 0


def _has_minus(expr: Basic) -> bool:
    return any(term.could_extract_minus_sign() for node in expr.atoms(Add) for term in node.args)


def _index_ranges(sides: Tuple, symbols: set[Symbol], constrained: set[Symbol]) -> Iterator[Rel]:
    """A free index stays within its matrix and, if nothing is said of it, within the sums beside it."""
    for element in sorted(sides.atoms(sympy.matrices.expressions.matexpr.MatrixElement), key=str):
        for index, size in zip(element.args[1:], element.parent.shape, strict=True):
            if index.free_symbols <= symbols:
                yield from (related(index, ">=", 0), related(index, "<", size))
    for entry in sorted(sides.atoms(Entry), key=str):
        yield from (related(i, ">=", 1) for i in entry.args[1:] if i in symbols)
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
                yield from (related(index, ">=", ends[0]), related(index, "<=", ends[1]))


def _entry_domain(case: Instance, shapes: Shapes, expansion: Expansion, values: Point) -> Domain:
    """A condition on data, such as x < y, is applied to the entries at each index: x[1] < y[1]."""
    domain = case.claim.domain
    stated = domain.conditions + domain.equations
    running = {r: _running(r, case) for r in stated}
    index_symbols = {index for indices in running.values() for index in indices} - values.keys()
    fixed = [
        _expanded(r, expansion, values)
        for r in stated
        if not running[r] and not r.free_symbols & index_symbols
    ]
    fixed += [
        made for r in stated if running[r] for made in _for_all(r, running[r], domain, expansion, values)
    ]
    labels = {label.name: label for label, _ in expansion.entries}
    bare = case.sides.atoms(Symbol) - set(labels.values())
    relations = []
    for relation in fixed:
        named = sorted((s for s in relation.free_symbols if s.name in labels), key=str)
        names = {symbol.name for symbol in named}
        for indices in dict.fromkeys(place for label, place in expansion.entries if label.name in names):
            relations.append(
                trees.replace(relation, {s: expansion.entry(labels[s.name], indices) for s in named})
            )
        if not named or bare.intersection(named) or names & domain.sorts.keys():
            relations.append(relation)
    origins = {symbol: label for (label, _), symbol in expansion.entries.items()}
    loose = [s for s in domain.kinds if s.name not in labels or s in case.sides.free_symbols]
    origins |= {symbol: symbol for symbol in loose if symbol not in values}
    sources = {symbol.name: origin.name for symbol, origin in origins.items()}
    sources |= {name: name for name in domain.sorts}
    sorts = {}
    for name, origin in sources.items():
        if (sort := domain.sorts.get(origin)) is not None:
            size = tuple(expansion.whole(shapes.resolved(n), values) for n in shapes.of_name.get(origin, ()))
            law = sort.law and expansion.of(sort.law, values)
            sorts[name] = replace(sort, size=size[:1] if sort.form is Form.VECTOR else size, law=law)
    stated_of_entries = Domain.of(*relations, parities=True)
    return replace(
        domain,
        kinds={s: domain.kinds.get(origin, Kind.REAL) for s, origin in origins.items() if s.is_commutative},
        conditions=stated_of_entries.conditions,
        equations=stated_of_entries.equations,
        choices={s: domain.choices[origin] for s, origin in origins.items() if origin in domain.choices},
        sorts=sorts,
        independent=tuple(
            frozenset(n for n in sources if sources[n] in group) for group in domain.independent
        ),
    )


def _expanded(relation: Relational, expansion: Expansion, values: Point) -> Relational:
    return trees.on_sides(relation, partial(expansion.of, values=values))


def _running(premise: Relational, case: Instance) -> list[Symbol]:
    """A premise's free indices. It holds for all of their values."""
    indices = Tuple(*(i for entry in premise.atoms(Indexed, Entry, Member) for i in entry.args[1:]))
    ends = range_ends(case.everything.atoms(Sum, Product))
    return sorted(indices.free_symbols & premise.free_symbols - ends.free_symbols, key=str)


def _for_all(
    premise: Relational, indices: list[Symbol], domain: Domain, expansion: Expansion, values: Point
) -> Iterator[Relational]:
    """At each value of `indices` that keeps within the entries that are in use."""
    used = [int(index) for _, place in expansion.entries for index in place] or [1, USUAL_SIZE]
    low, high = min(used), max(used)
    limits = [c for c in domain.bounds.conditions if c.free_symbols <= {*indices, *values}]
    for chosen in product(range(low, high + 1), repeat=len(indices)):
        point = values | dict(zip(indices, map(S, chosen), strict=True))
        (trial := Expansion()).of(Tuple(*premise.args), point)
        inside = all(low <= index <= high for _, place in trial.entries for index in place)
        if inside and all(meets(condition, point) for condition in limits):
            yield _expanded(premise, expansion, point)
