"""What the form of an expression says to a solver: its coefficients, factors, poles and real range."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import sympy
from sympy import Add, Basic, Dummy, Expr, I, Pow, Symbol, Tuple, default_sort_key
from sympy.core.relational import Relational

from stepcheck.domain import Domain, Kind
from stepcheck.notation import Root
from stepcheck.numeric.forms import BINDERS
from stepcheck.trees import related

MAX_DEGREE = 12


def evaluated(tree: Basic) -> Basic:
    """`tree` as SymPy would build it, with its derivatives taken. Integrals and sums stay."""
    if not tree.args or isinstance(tree, Root):
        return tree
    args = [evaluated(arg) for arg in tree.args]
    if isinstance(tree, sympy.Derivative) and all(count.is_Integer for _, count in tree.variable_count):
        return sympy.diff(*args)
    return args[0].subs(zip(*args[1:], strict=True)) if isinstance(tree, sympy.Subs) else tree.func(*args)


class Ratio:
    """An expression as a ratio of polynomials, in its symbols and in whatever else it holds."""

    def __init__(self, expr: Expr) -> None:
        self.masks: dict[Basic, Dummy] = {}
        self.numerator = sympy.expand(self._masked(expr).as_numer_denom()[0])
        self.hidden = Tuple(*(part for part, mask in self.masks.items() if self.numerator.has(mask)))

    def _masked(self, node: Expr) -> Expr:
        if (
            node.is_Add
            or node.is_Mul
            or (node.is_Pow and node.exp.is_Integer and abs(node.exp) <= MAX_DEGREE)
        ):
            return node.func(*map(self._masked, node.args))
        return node if node.is_Atom else self.masks.setdefault(node, Dummy())

    def _restored(self, expr: Expr) -> Expr:
        return expr.xreplace({mask: part for part, mask in self.masks.items()})

    def coefficients(self, symbol: Symbol) -> list[Expr]:
        """From the highest power down. There are none if it is no polynomial in `symbol`."""
        if symbol in self.hidden.free_symbols:
            return []
        powers: dict[int, list[Expr]] = {}
        for term in Add.make_args(self.numerator):
            coefficient, power = term.as_coeff_exponent(symbol)
            powers.setdefault(int(power), []).append(coefficient)
        return [self._restored(Add(*powers.get(k, ()))) for k in range(max(powers), -1, -1)]

    def factors(self) -> list[Expr] | None:
        """The different factors, if it has more than one, or a repeated one."""
        if not self.numerator.free_symbols or self.numerator.has(I):
            return None
        found = sympy.factor_list(self.numerator)[1]
        if sum(count for _, count in found) < 2:
            return None
        return sorted((self._restored(factor) for factor, _ in found), key=lambda f: -len(f.free_symbols))


ratio_of = lru_cache(maxsize=512)(Ratio)


def is_whole(value: Expr, kinds: Mapping[Symbol, Kind]) -> bool:
    """Whether it is a polynomial in integers."""
    if value.is_Add or value.is_Mul or (value.is_Pow and value.exp.is_Integer and value.exp > 0):
        return all(is_whole(arg, kinds) for arg in value.args)
    return bool(value.is_Integer) or kinds.get(value) is Kind.INTEGER


def range_ends(nodes: Iterable[Basic]) -> Tuple:
    """Of these sums, products or integrals."""
    return Tuple(*(end for node in nodes for _, *ends in node.limits for end in ends))


def largest_constant(tree: Basic) -> int:
    """The largest numerator or denominator that is written."""
    return max((max(abs(r.p), r.q) for r in tree.atoms(sympy.Rational)), default=1)


def outer_nodes(tree: Basic) -> Iterator[Basic]:
    """Those that lie under no integral, sum, limit or case."""
    yield tree
    if not isinstance(tree, (*BINDERS, sympy.Piecewise, Root)):
        for arg in tree.args:
            yield from outer_nodes(arg)


def denominators(tree: Basic) -> list[Expr]:
    powers = (node for node in outer_nodes(tree) if isinstance(node, Pow) and node.exp.is_negative)
    return sorted({power.base for power in powers if power.base.free_symbols}, key=default_sort_key)


def reality_conditions(value: Expr, kinds: Mapping[Symbol, Kind]) -> Iterator[Relational]:
    """Conditions under which each part of `value` is real."""
    for node in dict.fromkeys(outer_nodes(value)):
        inner = node.args[0] if node.args else node
        if isinstance(node, Pow) and not (is_whole(node.exp, kinds) or inner.is_positive):
            yield related(inner, ">" if node.exp.is_negative else ">=", 0)
        elif isinstance(node, sympy.log):
            yield related(inner, ">", 0)
        elif isinstance(node, sympy.acosh):
            yield related(inner, ">=", 1)
        elif isinstance(node, (sympy.asin, sympy.acos, sympy.atanh)):
            closed = "" if isinstance(node, sympy.atanh) else "="
            yield related(inner, f">{closed}", -1)
            yield related(inner, f"<{closed}", 1)


def as_squares(expr: Expr, domain: Domain) -> list[Expr]:
    """Polynomials that vanish just where `expr` is not positive, if it is a sum of their squares."""
    found = []
    for symbol in sorted(expr.free_symbols & domain.kinds.keys(), key=str):
        match ratio_of(expr).coefficients(symbol) if expr.is_polynomial() else None:
            case [a, b, c] if a.is_positive and a.is_number:
                scale = expr.as_numer_denom()[1]
                found.append(2 * a * symbol + b)
                expr = sympy.expand((c - b * b / (4 * a)) / scale)
    return found if expr == 0 else []
