"""Marks the part of a formula that was printed wrongly."""

from sympy import Basic, Expr, Symbol
from sympy.core.symbol import Str

from stepcheck.errors import InputError
from stepcheck.notation import expression
from stepcheck.step import Slip


class Misprint(Expr):
    """`Misprint(printed, corrected, slip, whose)`. The engine never sees it: its step becomes two."""

    is_number = False

    def _eval_is_commutative(self) -> bool:
        return not any(isinstance(form, Expr) and form.is_commutative is False for form in self.args)

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return Misprint(*(form.diff(symbol) for form in self.args[:2]), *self.args[2:])


def misprint(printed: object, *, should_be: object, slip: str = "", of_copy: bool = False) -> Misprint:
    """A factor, a side or a relation. As printed the step must be refuted; corrected, it must hold.

    A whole side or relation may be in LaTeX. Misprints with the same name in `slip` are counted as one.
    `of_copy` says that it may be a fault of the transcription that was checked, and not of the authors.
    """
    forms = (Str(form) if isinstance(form, str) else expression(form) for form in (printed, should_be))
    return Misprint(*forms, Str(slip), Str("copy" if of_copy else ""))


def slip_in(tree: Basic, default_name: str) -> Slip | None:
    misprints = tree.atoms(Misprint)
    if any(isinstance(form, Str) for one in misprints for form in one.args[:2]):
        raise InputError("a misprint in LaTeX must be a whole side, or a whole relation")
    found = sorted((one.args[2].name, one.args[3].name) for one in misprints)
    if not found:
        return None
    return Slip(found[-1][0] or default_name, of_copy=all(whose for _, whose in found))


def as_printed(tree: Basic) -> Basic:
    return tree.replace(Misprint, lambda printed, *_: printed) if tree.has(Misprint) else tree


def corrected(tree: Basic) -> Basic:
    return tree.replace(Misprint, lambda _, corrected, *__: corrected) if tree.has(Misprint) else tree
