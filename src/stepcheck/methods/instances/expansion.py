"""Writes sums over data, and over the entries of arrays, out in full."""

from sympy import Add, Basic, Expr, Indexed, Integral, MatrixExpr, Mul, Product, S, Sum, Symbol, sympify

from stepcheck import trees
from stepcheck.methods.points.numbers import Point
from stepcheck.notation import Average, Entry, Member, Operation
from stepcheck.numeric.value import Unsupported

MAX_TERMS = 20_000


def is_unrolled(node: Basic) -> bool:
    """Whether it is a sum or a product that the evaluators could not take as it stands."""
    if not isinstance(node, (Sum, Product)):
        return False
    endless = any(end.is_infinite for _, *ends in node.limits for end in ends)
    arrays = node.has(Operation, MatrixExpr) or not node.function.is_commutative
    return node.has(Indexed, Entry, Member) or (arrays and not (endless and node.has(Average)))


class Expansion:
    def __init__(self) -> None:
        self.entries: dict[tuple[Basic, tuple[Expr, ...]], Symbol] = {}
        self.terms = 0

    def entry(self, label: Basic, indices: tuple[Expr, ...]) -> Symbol:
        name = f"{label}[{', '.join(map(str, indices))}]"
        facts = {} if label.is_commutative else {"commutative": False}
        return self.entries.setdefault((label, indices), Symbol(name, **facts))

    def of(self, node: Basic, values: Point) -> Basic:
        """`node` with integers for the symbols of `values`, and a symbol for each entry of its data."""
        if node in values or not node.args:
            return values.get(node, node)
        if isinstance(node, (Indexed, Member)):
            label = node.base.label if isinstance(node, Indexed) else node.args[0]
            return self.entry(label, tuple(self.whole(index, values) for index in node.args[1:]))
        if is_unrolled(node):
            return self._unrolled(node, node.limits, values)
        if isinstance(node, (Sum, Product, Integral)) and values.keys() & set(node.bound_symbols):
            return self.of(node.as_dummy(), values)
        args = [self.of(arg, values) if isinstance(arg, Basic) else arg for arg in node.args]
        if args == list(node.args):
            return node
        if isinstance(node, Entry):
            return Entry(args[0], *(self.whole(index, {}) for index in args[1:]))
        if node.is_Matrix:  # sizes that are left as sums would not be seen to fit
            args = [arg.doit() if arg.is_number and arg.is_integer else arg for arg in args]
        return trees.build(node.func, args)

    def whole(self, expr: Expr, values: Point) -> Expr:
        value = sympify(expr).xreplace(values).doit()
        if not value.is_Integer:
            raise Unsupported(f"{expr} as an index or a size, since it is not an integer")
        return value

    def _unrolled(self, node: Basic, limits: tuple[Basic, ...], values: Point) -> Basic:
        if not limits:
            if (count := self.terms + 1) > MAX_TERMS:
                raise Unsupported(f"sums over data with more than {MAX_TERMS} terms")
            self.terms = count
            return self.of(node.function, values)
        variable, *ends = limits[-1]
        low, high = (int(self.whole(end, values)) for end in ends)
        terms = [self._unrolled(node, limits[:-1], values | {variable: S(k)}) for k in range(low, high + 1)]
        return (Add if isinstance(node, Sum) else Mul)(*terms, evaluate=False)
