"""Marks the part of a formula that was printed wrongly."""

from sympy import Basic, Expr, Symbol

from stepcheck.notation import expression


class Misprint(Expr):
    """`Misprint(printed, corrected)`. The engine never sees it: a step that holds one becomes two."""

    is_commutative = True
    is_number = False

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return Misprint(*(form.diff(symbol) for form in self.args))


def misprint(printed: object, *, should_be: object) -> Misprint:
    """A factor, a side or a relation. As printed the step must be refuted; corrected, it must hold."""
    return Misprint(expression(printed), expression(should_be))


def as_printed(tree: Basic) -> Basic:
    return tree.replace(Misprint, lambda printed, corrected: printed) if tree.has(Misprint) else tree


def corrected(tree: Basic) -> Basic:
    return tree.replace(Misprint, lambda printed, corrected: corrected) if tree.has(Misprint) else tree
