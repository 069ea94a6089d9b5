"""The subexpressions whose sign or zero decides whether a side has a value, and which formula gives it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

import sympy
from sympy import Basic, Expr, I, S, Symbol, Tuple
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain, Kind
from stepcheck.methods.points.comparison import STRICT
from stepcheck.methods.points.conditions import excess
from stepcheck.methods.points.effort import is_closed_form, is_plain
from stepcheck.methods.points.forms import is_whole
from stepcheck.methods.points.landscape import axes_of
from stepcheck.methods.points.numbers import rational
from stepcheck.methods.points.region import Region
from stepcheck.methods.points.roots import roots
from stepcheck.methods.points.singular import argument, factors, is_linear, singularities
from stepcheck.methods.sampling.jumps import JUMPS
from stepcheck.methods.sampling.landmarks import beats, frequencies
from stepcheck.trees import has_infinity, related


@dataclass(frozen=True)
class Guard:
    expr: Expr
    pole: bool = False  # a side has no value where it vanishes; otherwise it only changes formula there
    limits: tuple[Tuple, ...] = ()  # of the sums and integrals around it
    counted: frozenset[Symbol] = frozenset()  # the variables of the sums
    cases: tuple[Basic, ...] = ()  # the conditions under which it is evaluated
    differentiated: frozenset[Symbol] = frozenset()  # the variables of the derivatives around it
    stepped: bool = False  # it matters how high and how low it goes, and not only its sign
    jumps: bool = False  # a side may take a value of its own where it vanishes
    degenerate: bool = False  # it may do so there, but has one formula on both sides

    @property
    def variables(self) -> set[Symbol]:
        return {limit[0] for limit in self.limits}

    @property
    def is_integrated(self) -> bool:
        """An integral may pass a zero of it and still converge."""
        return bool(self.variables - self.counted)

    def domain(self, whole: Domain) -> Domain:
        """Where it is evaluated: the bound variables count as symbols."""
        kinds = {v: Kind.INTEGER if v in self.counted else Kind.REAL for v in sorted(self.variables, key=str)}
        ends = tuple(
            related(variable, sign + "=" * (variable in self.counted), end)
            for variable, *pair in self.limits
            for sign, end in zip("><", pair, strict=True)
            if not end.is_infinite
        )
        return whole & Domain(kinds, ends) if kinds else whole


def guards(claim: Claim, region: Region) -> list[Guard]:
    """The guards whose sign the claim's form does not settle, the poles first."""
    kinds = claim.domain.kinds
    found: dict[Guard, None] = {}
    for side in (claim.lhs, claim.rhs):
        for guard in _within(side, Guard(S.One), kinds):
            symbols = Tuple(guard.expr, *guard.cases, *guard.limits).free_symbols
            known = symbols <= kinds.keys() | guard.variables and not guard.variables & kinds.keys()
            if known and Tuple(guard.expr, *guard.limits).free_symbols & kinds.keys():
                found[guard] = None
    if claim.relation is not Relation.EQUAL:  # among integers, a bound on a square fails where its base is 0
        whole = {symbol for symbol, kind in kinds.items() if kind is Kind.INTEGER}
        squares = [p for p in claim.sides.atoms(sympy.Pow) if p.exp.is_even and p.base.is_Add]
        found |= {Guard(p.base): None for p in sorted(squares, key=str) if p.base.free_symbols <= whole}
    if claim.relation in STRICT or claim.sides.has(*JUMPS):  # a closed edge may have no exact point
        edges = (excess(c) for c in claim.domain.conditions if c.rel_op in ("<=", ">="))
        found |= {Guard(edge, degenerate=True): None for edge in edges if not is_linear(edge)}
    plain = (guard for guard in found if is_plain(Tuple(guard.expr, *guard.limits)))
    unsettled = (guard for guard in plain if not _is_settled(guard, region, is_closed_form(claim)))
    return sorted(unsettled, key=lambda guard: (not guard.pole, len(guard.limits)))


def _within(node: Basic, outer: Guard, kinds: Mapping[Symbol, Kind]) -> Iterator[Guard]:
    if not node.args or not trees.free_symbols(node):
        return
    if isinstance(node, ExprWithLimits):
        if all(len(limit) == 3 for limit in node.limits):
            counted = set() if isinstance(node, sympy.Integral) else set(node.variables)
            inner = replace(outer, limits=(*outer.limits, *node.limits), counted=outer.counted | counted)
            yield from _within(node.function, inner, kinds)
            if not (counted or outer.limits):
                yield from (replace(outer, expr=expr) for expr in _steps_at_ends(node))
            endless = has_infinity(*node.limits)
            if endless and not outer.limits:  # with a factor gone, a slow decay may be none at all
                scales = dict.fromkeys(_coefficients(node.function, node.variables))
                yield from (replace(outer, expr=c, degenerate=True) for c in scales if not is_linear(c))
            for power in (
                sorted(node.function.atoms(sympy.Pow), key=str) if endless and not outer.limits else ()
            ):
                if power.base in node.variables and not power.exp.has(*node.variables):
                    # A tail converges below the power -1, or below 0 if it oscillates.
                    yield from (replace(outer, expr=power.exp + shift) for shift in (0, 1))
            if endless and not counted and not node.function.has(sympy.exp):
                # Undamped waves give an integral a new formula wherever their frequencies cancel.
                yield from (replace(outer, expr=gap) for gap in beats(frequencies(node)) if not outer.limits)
        return
    if isinstance(node, sympy.Limit):
        parts = dict.fromkeys(_deciding_parts(*node.args[:2])) if not outer.limits else ()
        yield from (replace(outer, expr=part, jumps=True) for part in parts if not is_linear(part))
        return
    if isinstance(node, sympy.Subs):
        values = dict(zip(node.variables, node.point, strict=True))
        inner_kinds = {**kinds, **{v: kinds[point] for v, point in values.items() if point in kinds}}
        for guard in _within(node.expr, outer, inner_kinds):
            expr, limits, cases = trees.replace(Tuple(guard.expr, guard.limits, guard.cases), values)
            moved = frozenset(values.get(v, v) for v in guard.differentiated) & kinds.keys()
            yield replace(
                guard, expr=expr, limits=limits.args, cases=cases.args, differentiated=frozenset(moved)
            )
        return
    if isinstance(node, sympy.Piecewise):
        earlier: tuple[Basic, ...] = ()
        for value, condition in node.args:
            for guard in _within(condition, outer, kinds):
                if not guard.pole:
                    yield guard
                elif not guard.limits:  # another clause may shield this pole, so it is only tried
                    yield replace(guard, pole=False, jumps=True)
            yield from _within(value, replace(outer, cases=(*outer.cases, *earlier, condition)), kinds)
            earlier += (sympy.Not(condition),)
        return
    if isinstance(node, sympy.Derivative):
        variables = outer.differentiated | Tuple(*(v for v, _ in node.variable_count)).free_symbols
        yield from _within(node.expr, replace(outer, differentiated=variables), kinds)
        return
    for arg in _operands(node):
        yield from _within(arg, outer, kinds)
    if node.is_Function and singularities(node).stepped and not outer.limits:
        yield replace(outer, expr=argument(node), stepped=True)
    poles, cuts = _of_node(node, {**kinds, **dict.fromkeys(outer.counted, Kind.INTEGER)})
    for pole, expr in [(True, f) for p in poles for f in factors(p)] + [(False, cut) for cut in cuts]:
        # A cut inside an integral is the quadrature's affair, and a variable that is absent needs no range.
        needed = trees.free_symbols(Tuple(expr, *outer.cases)) & outer.variables
        if pole or not needed:
            limits = (
                outer.limits if needed else tuple(s for s in outer.limits if pole and s[0] in outer.counted)
            )
            moved = frozenset() if pole or outer.limits else outer.differentiated & trees.free_symbols(expr)
            jumps = isinstance(node, JUMPS) and not moved
            yield replace(outer, expr=expr, pole=pole, limits=limits, differentiated=moved, jumps=jumps)
        elif isinstance(node, JUMPS) and not outer.is_integrated:
            real = [s for s in trees.free_symbols(expr) if kinds.get(s) is Kind.REAL]
            level = argument(node) - 1 if singularities(node).stepped else expr
            if real and not any(roots(level, S.Zero, symbol, False) for symbol in real):
                yield replace(outer, expr=expr, degenerate=True)
    for expr in _thin_cases(node, cuts, kinds) if not outer.limits else ():
        yield replace(outer, expr=expr, degenerate=True)
    for expr, negative in _conditional_poles(node, kinds) if not outer.limits else ():
        case = related(sympy.re(negative, evaluate=False), "<", 0)
        yield replace(outer, expr=expr, pole=True, cases=(*outer.cases, case), differentiated=frozenset())


def _conditional_poles(node: Basic, kinds: Mapping[Symbol, Kind]) -> Iterator[tuple[Expr, Expr]]:
    """What must not vanish where the real part of the second expression is negative."""
    if node.is_Pow and node.exp.free_symbols and not node.exp.is_negative:
        yield from ((factor, node.exp) for factor in factors(node.base) if not is_linear(factor))
    elif (last := singularities(node).last_pole) is not None and not is_whole(argument(node), kinds):
        yield sympy.sin(sympy.pi * argument(node), evaluate=False), argument(node) - last - S.Half


def _steps_at_ends(integral: ExprWithLimits) -> Iterator[Expr]:
    """An integral gets a new formula where a delta, a step or a kink passes an end of its range."""
    (variable, *ends), *others = integral.limits
    calls = integral.function.atoms(sympy.DiracDelta, sympy.Heaviside, sympy.sign, sympy.Abs)
    for call in sorted(calls, key=str) if not others else ():
        if (inside := call.args[0]).has(variable) and is_plain(inside) and not inside.has(I):
            yield from (inside.xreplace({variable: end}) for end in ends if not end.is_infinite)


def _thin_cases(node: Basic, cuts: list[Expr], kinds: Mapping[Symbol, Kind]) -> Iterator[Expr]:
    """What vanishes where a path through the plane lies on a cut, or where a power of 0 is 1."""
    if isinstance(node, sympy.atan2):
        yield from factors(node.args[0])
    elif node.is_Pow and node.base == 0:
        yield from factors(node.exp)
    for cut in cuts:
        if cut.has(I) and all(kinds.get(s) is Kind.REAL for s in cut.free_symbols):
            terms = (term / I for term in sympy.Add.make_args(cut) if term.has(I))
            if not is_linear(sympy.Add(*terms)):
                yield sympy.im(cut, evaluate=False)


def _coefficients(body: Expr, variables: list[Symbol]) -> Iterator[Expr]:
    """The factors by which the variables, or functions of them, are multiplied."""
    for node in sympy.preorder_traversal(body):
        if node.is_Mul and node.has(*variables):
            yield from factors(sympy.Mul(*(arg for arg in node.args if not arg.has(*variables))))


def _deciding_parts(body: Expr, variable: Symbol) -> Iterator[Expr]:
    """A limit may be another where a coefficient vanishes, or where the base of a power is 1 or -1."""
    for series in sorted(body.atoms(sympy.Sum, sympy.Integral), key=sympy.default_sort_key):
        yield from _coefficients(series.function, series.variables)
    for node in sympy.preorder_traversal(body):
        if (node.is_Add or node.is_Mul) and node.has(variable):
            yield from factors(node.func(*(arg for arg in node.args if not arg.has(variable))))
            if node.is_Add and (polynomial := node.as_poly(variable)) is not None:
                yield from factors(polynomial.LC())
        elif node.is_Pow and node.exp.has(variable) and not node.base.has(variable):
            yield from (node.base - 1, node.base + 1)


def _operands(node: Basic) -> Iterator[Basic]:
    """A gamma function in a denominator has no poles, so only its argument counts."""
    if node.is_Pow and node.exp.is_negative:
        for factor in sympy.Mul.make_args(node.base):
            yield factor.args[0] if isinstance(factor, (sympy.gamma, sympy.factorial)) else factor
        yield node.exp
    else:
        yield from node.args


def _of_node(node: Basic, kinds: Mapping[Symbol, Kind]) -> tuple[list[Expr], list[Expr]]:
    """What must not vanish, and what must not cross a cut."""
    if node.is_Pow:
        return [node.base] * bool(node.exp.is_negative), [node.base] * (not is_whole(node.exp, kinds))
    if isinstance(node, (sympy.Max, sympy.Min)):
        return [], [a - b for a, b in combinations(node.args, 2)]
    if isinstance(node, (Relational, sympy.KroneckerDelta)):
        return [], [node.args[0] - node.args[1]]
    if isinstance(node, sympy.Mod) and not is_whole(node.args[0], kinds):
        return [], [sympy.sin(sympy.pi * node.args[0] / node.args[1])]
    row = singularities(node)
    is_complex = node.has(I) or any(kinds.get(symbol) is Kind.COMPLEX for symbol in trees.free_symbols(node))
    if not node.is_Function or (isinstance(node, sympy.Abs) if is_complex else row.smooth_if_real):
        return [], []
    return row.poles(argument(node)), row.cuts(argument(node))


def _is_settled(guard: Guard, region: Region, is_closed: bool) -> bool:
    """Whether the landmarks already hold its one zero, or the ranges of its symbols fix its sign."""
    symbols, kinds = trees.free_symbols(guard.expr), region.domain.kinds
    if not symbols & kinds.keys():
        return True
    if guard.differentiated and any(kinds.get(symbol) is Kind.COMPLEX for symbol in symbols):
        return False
    if guard.expr.is_Symbol:
        return True
    whole = all(kinds.get(symbol) is Kind.INTEGER or symbol in region.domain.choices for symbol in symbols)
    is_bare = is_closed and not guard.limits and not guard.cases
    if (whole or len(symbols) == 1) and is_bare and is_linear(guard.expr):
        return True  # a closed form has points enough for every landmark
    if guard.is_integrated and not guard.expr.is_Add:
        return True  # as sin(x*t): its zeros only move with the parameters
    stand_ins = {symbol: _stand_in(region, symbol) for symbol in symbols & kinds.keys()}
    for variable, low, _ in guard.limits:
        bounded = low.is_Number and low.is_finite
        distance = Symbol(f"{variable} ", **{"nonnegative" if bounded else "real": True})
        stand_ins[variable] = low + distance if bounded else distance
    value = guard.expr.xreplace(stand_ins)
    return not guard.stepped and bool(
        value.is_nonzero if guard.pole or guard.degenerate else value.is_positive
    )


def _stand_in(region: Region, symbol: Symbol) -> Expr:
    """An expression that SymPy knows to range over the symbol's values, or over more."""
    if region.domain.kinds[symbol] is Kind.COMPLEX or symbol in region.domain.choices:
        return symbol
    (axis,) = axes_of(region, symbol)
    end, sign = (axis.low, 1) if axis.low is not None else (axis.high, -1)
    if end is None:
        return Symbol(f"{symbol} ", real=True)
    if end.denominator > 10**12:  # it is rounded outwards, since SymPy would try to factor so long a number
        end = Fraction(sign * (sign * end * 1024 // 1), 1024)
    closed = axis.whole or region.slot(symbol, {}).admits(rational(end))
    distance = Symbol(f"{symbol} ", **{"nonnegative" if closed else "positive": True})
    return rational(end) + sign * (distance + (S.Half if axis.whole else 0))
