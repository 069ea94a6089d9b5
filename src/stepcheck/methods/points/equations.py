"""Solves a domain's equations one symbol after another, and leaves a plain domain for the other symbols."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, product
from math import floor

import sympy
from sympy import Abs, Basic, Dummy, Expr, I, Ne, Poly, S, Symbol, Tuple
from sympy.core.relational import Relational

from stepcheck import trees
from stepcheck.domain import Domain, Kind
from stepcheck.methods.points import forms, solutions
from stepcheck.methods.points.admitted import is_of_kind, meets_assumptions
from stepcheck.methods.points.conditions import meets
from stepcheck.methods.points.forms import (
    as_squares,
    denominators,
    evaluated,
    is_whole,
    ratio_of,
    reality_conditions,
)
from stepcheck.methods.points.numbers import Point, real_place
from stepcheck.methods.points.region import region_of, with_values
from stepcheck.methods.points.roots import roots
from stepcheck.methods.points.solutions import numerical_solutions, period, real_roots, recurs, vanishes
from stepcheck.notation import is_scalar
from stepcheck.numeric.forms import BINDERS
from stepcheck.trees import related

MAX_STEPS = 400  # substitutions, over all branches
MAX_NODES = 3_000  # of one equation, once others are put into it
FEW_TURNS = 12  # of a periodic solution: so many are listed one by one
FLAT = (sympy.floor, sympy.ceiling, sympy.sign, sympy.Heaviside, sympy.Max, sympy.Min, sympy.Piecewise)
UNDEFINED = (S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity)


@dataclass(frozen=True)
class Branch:
    """Some solutions: each point of `domain`, with `values` for the symbols that were solved for."""

    domain: Domain
    values: Point = field(default_factory=dict)
    pending: tuple[Expr, ...] = ()  # what must still vanish
    drawn: bool = False  # it is one of many solutions, which no formula describes


class Solver:
    """`fixed` symbols are never solved for, and `spare` ones before any other that is as easy."""

    def __init__(self, fixed: Collection[Symbol] = (), spare: Collection[Symbol] = ()) -> None:
        self.fixed, self.spare = fixed, list(spare)
        self.complete = True  # the branches that were given hold every solution
        self.recurring: set[Symbol] = set()  # these have many solutions, of which only the first are given
        self.flat: set[Symbol] = set()  # the solutions for these may fill whole intervals
        self.steps = 0
        self.alone: set[Basic] = set()

    def branches(self, domain: Domain) -> Iterator[Branch]:
        self.alone = {equation.lhs for equation in domain.equations}
        sides = Tuple(*(side for equation in domain.equations for side in equation.args))
        poles = tuple(Ne(base, 0, evaluate=False) for base in denominators(sides))
        pending = tuple(evaluated(e.lhs) - evaluated(e.rhs) for e in domain.equations)
        return self._solved(Branch(replace(domain, equations=()) & Domain(conditions=poles), {}, pending))

    def _solved(self, branch: Branch) -> Iterator[Branch]:
        self.steps += 1
        if self.steps > MAX_STEPS or any(map(_is_huge, branch.pending)):
            self.complete = False
            return
        if (settled := self._settled(branch)) is None:
            return
        if not settled.pending:
            yield settled
            return
        for step in self._steps(settled):
            yield from self._solved(step)

    def _settled(self, branch: Branch) -> Branch | None:
        """Drops the equations and conditions that are now true. None if one of them is false."""
        pending, conditions = [], []
        for residual in branch.pending:
            if residual.has(S.NaN, S.ComplexInfinity):
                return None
            if residual.is_Rational or (not residual.free_symbols and is_scalar(residual)):
                zero = vanishes(residual, {})
                self.complete &= residual.is_Rational or zero is False
                if not zero:
                    return None
            elif ratio_of(residual).numerator != 0:
                pending.append(residual)
        for condition in branch.domain.conditions:
            if condition.free_symbols or not is_scalar(condition):
                conditions.append(condition)
            elif not (met := meets(condition, {})):
                self.complete &= met is False
                return None
        domain = replace(branch.domain, conditions=tuple(conditions))
        if not pending and conditions and region_of(domain).is_absurd:
            return None
        return replace(branch, pending=tuple(pending), domain=domain)

    def _steps(self, branch: Branch) -> Iterator[Branch]:
        """Branches with simpler equations, by the easiest step that any equation offers."""
        for symbol, values in branch.domain.choices.items():
            if symbol in Tuple(*branch.pending).free_symbols:
                for value in values:
                    yield from self._with(branch, symbol, value)
                return
        exact = (self._linear, self._factored, self._polynomial)
        for method in (*exact, self._inverted, self._in_parts, self._filtered, self._squared):
            for place, residual in enumerate(branch.pending):
                rest = replace(branch, pending=branch.pending[:place] + branch.pending[place + 1 :])
                if (steps := method(rest, residual)) is not None:
                    yield from steps
                    return
        yield from self._numerical(branch)

    def _unknowns(self, branch: Branch, residual: Expr) -> list[Symbol]:
        """The widest kind first, since it can take whatever value the others leave it."""
        kinds = branch.domain.kinds
        symbols = [s for s in residual.free_symbols if s in kinds and s not in self.fixed]
        if _is_complex(residual, kinds):
            symbols = [s for s in symbols if kinds[s] is Kind.COMPLEX]
        return sorted(
            symbols,
            key=lambda s: (
                -list(Kind).index(kinds[s]),
                s not in self.alone,
                self.spare.index(s) if s in self.spare else len(self.spare),
                any(condition.has(s) for condition in branch.domain.conditions),
                s.name,
            ),
        )

    def _linear(self, rest: Branch, residual: Expr, constant: bool = True) -> Iterator[Branch] | None:
        """With `constant`, only for a symbol whose coefficient is a number."""
        fraction, unknowns = ratio_of(residual), self._unknowns(rest, residual)
        for symbol in unknowns:
            match fraction.coefficients(symbol):
                case [a, b] if (a.is_number or not constant) and self._is_widest(rest, symbol, unknowns):
                    whole = rest.domain.kinds[symbol] is Kind.INTEGER
                    if not (whole and constant and abs(a) != 1):
                        return self._line(rest, symbol, a, b)
        return None

    def _is_widest(self, rest: Branch, symbol: Symbol, unknowns: list[Symbol]) -> bool:
        return rest.domain.kinds[symbol] is rest.domain.kinds[unknowns[0]]

    def _line(self, rest: Branch, symbol: Symbol, a: Expr, b: Expr) -> Iterator[Branch]:
        yield from self._with(_needing(rest, Ne(a, 0, evaluate=False)), symbol, -b / a)
        if not a.is_number:
            yield replace(rest, pending=(a, b, *rest.pending))

    def _factored(self, rest: Branch, residual: Expr) -> Iterator[Branch] | None:
        factors = ratio_of(residual).factors()
        if factors is None:
            return self._linear(rest, residual, constant=False)
        return (replace(rest, pending=(factor, *rest.pending)) for factor in factors)

    def _polynomial(self, rest: Branch, residual: Expr) -> Iterator[Branch] | None:
        fraction, unknowns = ratio_of(residual), self._unknowns(rest, residual)
        if self.spare:  # under Var X = s², a number for s costs less than a root of s² in every value of X
            bounded = Tuple(*(c for c in rest.domain.conditions if 0 not in c.args)).free_symbols
            unknowns = sorted(
                unknowns,
                key=lambda s: s in self.spare or s in bounded or rest.domain.kinds[s] is Kind.INTEGER,
            )
        for symbol in unknowns:
            coefficients = fraction.coefficients(symbol)
            if not self._is_widest(rest, symbol, unknowns):
                break
            if len(coefficients) == 3:
                return self._parabola(rest, symbol, *coefficients)
            if len(coefficients) > 3 and all(c.is_Rational for c in coefficients):
                polynomial = Poly(coefficients, symbol)
                is_complex = rest.domain.kinds[symbol] is Kind.COMPLEX
                values = list(sympy.roots(polynomial, cubics=False, quartics=False)) if is_complex else []
                if is_complex and len(values) < polynomial.degree():
                    return None
                values = values or real_roots(polynomial)
                return (step for value in values for step in self._with(rest, symbol, value))
        return None

    def _parabola(self, rest: Branch, symbol: Symbol, a: Expr, b: Expr, c: Expr) -> Iterator[Branch]:
        square = sympy.expand(b * b / 4 - a * c, deep=False)
        proper = _needing(rest, Ne(a, 0, evaluate=False))
        if rest.domain.kinds[symbol] is not Kind.COMPLEX and (terms := as_squares(-square, rest.domain)):
            # A sum of squares that is not positive: x² + y² = 0.
            yield from self._with(replace(proper, pending=(*terms, *rest.pending)), symbol, -b / (2 * a))
        else:
            for sign in (1, -1):
                yield from self._with(proper, symbol, (-b / 2 + sign * sympy.sqrt(square)) / a, square)
        if not a.is_number:
            yield replace(rest, pending=(a, b * symbol + c, *rest.pending))

    def _inverted(self, rest: Branch, residual: Expr) -> Iterator[Branch] | None:
        if _is_complex(residual, rest.domain.kinds) and residual.has(sympy.Abs, sympy.re, sympy.im):
            return None
        unknowns = self._unknowns(rest, residual)
        for symbol in unknowns:
            is_complex = rest.domain.kinds[symbol] is Kind.COMPLEX
            if self._is_widest(rest, symbol, unknowns) and (
                found := roots(residual, S.Zero, symbol, is_complex)
            ):
                self.complete = False
                self._note_omissions(residual, symbol, rest.domain)
                return self._inverses(rest, residual, symbol, found)
        return None

    def _note_omissions(self, residual: Expr, symbol: Symbol, domain: Domain) -> None:
        """What an inverse or a scan leaves out. Exactly periodic solutions are all given."""
        self.flat |= {symbol} & Tuple(*residual.atoms(*FLAT)).free_symbols
        counted = domain.kinds[symbol] is Kind.REAL and period(residual, symbol) is not None
        if not counted and recurs(residual, symbol, domain):
            self.recurring.add(symbol)

    def _inverses(
        self, rest: Branch, residual: Expr, symbol: Symbol, found: tuple[Expr, ...]
    ) -> Iterator[Branch]:
        whole = replace(rest, pending=(residual, *rest.pending))
        if residual.free_symbols == {symbol}:  # an inverse gives only the first few roots, and false ones
            values = [solutions.as_fraction(residual, symbol, value) for value in found]
            yield from self._at_roots(
                rest, residual, symbol, [v for v in values if vanishes(residual, {symbol: v})]
            )
            return
        for value in found:
            yield from self._repeating(rest, symbol, value, period(residual, symbol))
        # Where the formula has a pole, as b = atanh(m)/m has at m = 0, there may be other solutions.
        for pole in denominators(Tuple(*found)):
            if len(ratio_of(pole).coefficients(min(pole.free_symbols, key=str))) > 1:
                yield replace(whole, pending=(pole, *whole.pending))

    def _at_roots(self, rest: Branch, residual: Expr, symbol: Symbol, known: list[Expr]) -> Iterator[Branch]:
        """Of an equation in one symbol: those `known`, and those that a scan finds."""
        step = period(residual, symbol) if rest.domain.kinds[symbol] is Kind.REAL else None
        scanned = rest.domain
        if step is not None:
            scanned = Domain({symbol: Kind.REAL}, (symbol > -Abs(step) / 7, symbol < Abs(step)))
        found = list(numerical_solutions([residual], [symbol], scanned, known))
        rest, seen = replace(rest, drawn=rest.drawn or any(more for _, more in found)), set()
        for value in (*known, *(point[symbol] for point, _ in found)):
            at = None if step is None else real_place(value / step)
            if at is None or (phase := round(at * 2**30) % 2**30) not in seen:
                seen.add(at if at is None else phase)
                yield from self._repeating(rest, symbol, value, step)

    def _repeating(self, rest: Branch, symbol: Symbol, value: Expr, step: Expr | None) -> Iterator[Branch]:
        if step is None or not (value.free_symbols or is_of_kind(value, Kind.REAL)):
            yield from self._with(rest, symbol, value)
            return
        turns = Symbol(f"turns of {symbol}")
        rest = replace(rest, domain=rest.domain & Domain({turns: Kind.INTEGER}))
        for branch in self._with(rest, symbol, value + turns * step):
            slot = region_of(branch.domain).slot(turns, {})
            ends = [floor(at) for at in map(real_place, slot.edges) if at is not None] or [0]
            counts = range(min(ends) - 1, max(ends) + 3)
            if counts[-1] - counts[0] < FEW_TURNS and not any(slot.admits(S(counts[k])) for k in (0, -1)):
                yield from (_substituted(branch, {turns: S(k)}) for k in counts if slot.admits(S(k)))
            else:
                yield branch

    def _squared(self, rest: Branch, residual: Expr) -> Iterator[Branch] | None:
        """With a square root cleared. That adds false solutions, which no counterexample is allowed to be."""
        radicals = (p for p in forms.outer_nodes(residual) if p.is_Pow and p.exp is S.Half and p.free_symbols)
        if len(residual.free_symbols) < 2 or (radical := next(radicals, None)) is None:
            return None
        match ratio_of(residual.xreplace({radical: (root := Dummy())})).coefficients(root):
            case [a, b] if not residual.has(*BINDERS):
                self.complete = False
                return iter(
                    [replace(rest, pending=(sympy.expand(a * a * radical.base - b * b), *rest.pending))]
                )
        return None

    def _filtered(self, rest: Branch, residual: Expr) -> Iterator[Branch] | None:
        """An equation in integers alone is a condition like any other."""
        if not is_scalar(residual) or any(
            rest.domain.kinds.get(s) is not Kind.INTEGER for s in residual.free_symbols
        ):
            return None
        self.complete = False
        self.recurring |= {s for s in residual.free_symbols if recurs(residual, s, rest.domain)}
        return iter([_needing(rest, related(Abs(residual, evaluate=False), "<=", 0))])

    def _in_parts(self, rest: Branch, residual: Expr) -> Iterator[Branch] | None:
        """A complex equation as two real ones."""
        kinds = rest.domain.kinds
        if not _is_complex(residual, kinds):
            return None
        for symbol in sorted(residual.free_symbols, key=str):
            if kinds.get(symbol) is Kind.COMPLEX:
                x, y = (Symbol(f"{part}({symbol})", real=True) for part in ("re", "im"))
                domain = rest.domain & Domain({x: Kind.REAL, y: Kind.REAL})
                whole = replace(rest, pending=(residual, *rest.pending), domain=domain)
                return self._with(whole, symbol, x + I * y)
        real = {symbol: Dummy(real=True) for symbol in sorted(residual.free_symbols, key=str)}
        parts = Tuple(*residual.xreplace(real).as_real_imag()).xreplace({d: s for s, d in real.items()})
        if _is_complex(parts, kinds):
            return None
        return iter([replace(rest, pending=(*parts, *rest.pending))])

    def _numerical(self, branch: Branch) -> Iterator[Branch]:
        self.complete = False
        residuals, unknowns, others = [], [], []
        for residual in branch.pending:
            open_ = [s for s in self._unknowns(branch, residual) if s not in unknowns]
            residuals += [residual] * bool(open_)
            others += [residual] * (not open_)
            unknowns += open_[:1]
        if not residuals or not is_scalar(Tuple(*residuals)):
            return
        for residual, unknown in product(residuals, unknowns):
            self._note_omissions(residual, unknown, branch.domain)
        rest = replace(branch, pending=tuple(others))
        if Tuple(*residuals).free_symbols == {unknowns[0]}:
            yield from self._at_roots(rest, residuals[0], unknowns[0], [])
            return
        for point, is_sample in numerical_solutions(residuals, unknowns, branch.domain):
            yield _substituted(replace(rest, drawn=rest.drawn or is_sample), point)

    def _with(self, branch: Branch, symbol: Symbol, value: Expr, square: Expr = S.One) -> Iterator[Branch]:
        """The branch on which `symbol` is `value`, if it can be. `square` is a discriminant in the value."""
        kind = (kinds := branch.domain.kinds)[symbol]
        if value.has(*UNDEFINED) and not value.has(*BINDERS):
            return
        if not value.free_symbols and is_scalar(value):
            if is_of_kind(value, kind) and meets_assumptions(symbol, value):
                yield _substituted(branch, {symbol: value})
            else:
                self.complete &= bool(value.is_algebraic)
            return
        needed = [] if kind is Kind.COMPLEX else list(reality_conditions(value, kinds))
        # Two factors that are not real can have a real product, and such solutions are left out.
        self.complete &= not list(reality_conditions(value.xreplace({sympy.sqrt(square): S.One}), kinds))
        if kind is Kind.INTEGER and not is_whole(value, kinds):
            needed.append(related(value, "<=", sympy.floor(value, evaluate=False)))
        yield _substituted(_needing(branch, *needed), {symbol: value})


def _needing(branch: Branch, *conditions: Relational) -> Branch:
    return replace(branch, domain=branch.domain & Domain(conditions=conditions))


def _substituted(branch: Branch, point: Point) -> Branch:
    values = {symbol: _put(value, point) for symbol, value in branch.values.items()}
    pending = tuple(_put(residual, point) for residual in branch.pending)
    return replace(branch, domain=with_values(branch.domain, point), values=values | point, pending=pending)


def _put(expr: Expr, point: Point) -> Expr:
    if not trees.free_symbols(expr) & point.keys():
        return expr
    binds = expr.has(sympy.Derivative, sympy.Subs, *BINDERS)
    return evaluated(trees.valued(expr, point)) if binds else expr.xreplace(point)


def _is_huge(residual: Expr) -> bool:
    return next(islice(sympy.preorder_traversal(residual), MAX_NODES, None), None) is not None


def _is_complex(tree: Basic, kinds: Mapping[Symbol, Kind]) -> bool:
    return tree.has(I) or any(kinds.get(symbol) is Kind.COMPLEX for symbol in tree.free_symbols)
