"""Marks the part of a formula that was printed wrongly."""

from sympy import Basic, Expr, Symbol
from sympy.core.symbol import Str

from stepcheck.notation import expression
from stepcheck.step import Slip


class Misprint(Expr):
    """`Misprint(printed, corrected, slip, whose)`. The engine never sees it: its step becomes two."""

    is_commutative = True
    is_number = False

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return Misprint(*(form.diff(symbol) for form in self.args[:2]), *self.args[2:])


def misprint(printed: object, *, should_be: object, slip: str = "", of_copy: bool = False) -> Misprint:
    """A factor, a side or a relation. As printed the step must be refuted; corrected, it must hold.

    Misprints with the same name in `slip` are counted as one. `of_copy` says that it may be a fault of the
    transcription that was checked, and not of the authors.
    """
    return Misprint(expression(printed), expression(should_be), Str(slip), Str("copy" if of_copy else ""))


def slip_in(tree: Basic, default_name: str) -> Slip | None:
    found = sorted((misprint.args[2].name, misprint.args[3].name) for misprint in tree.atoms(Misprint))
    if not found:
        return None
    return Slip(found[-1][0] or default_name, of_copy=all(whose for _, whose in found))


def as_printed(tree: Basic) -> Basic:
    return tree.replace(Misprint, lambda printed, *_: printed) if tree.has(Misprint) else tree


def corrected(tree: Basic) -> Basic:
    return tree.replace(Misprint, lambda _, corrected, *__: corrected) if tree.has(Misprint) else tree
