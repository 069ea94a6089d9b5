"""Expressions and claims as plain text and as LaTeX."""

import re
from collections.abc import Mapping
from typing import Any

from sympy import Basic, Function, Integral, Limit, Mul, Pow, Product, Sum, Symbol, exp, oo, pi, sqrt
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from stepcheck.claim import Claim, Relation
from stepcheck.notation import GAUSSIAN_MEASURE, Computed, Named
from stepcheck.trees import rewrite

LONGEST_NUMBER = 200  # digits; Python itself refuses to print 4,300
LONGEST_EXPONENT = 40  # characters of LaTeX; a longer one is unreadable as a superscript
LATEX_RELATIONS = {"==": "=", "!=": r"\neq", "<=": r"\le", ">=": r"\ge", "=>": r"\implies", "<=>": r"\iff"}
LATEX_TEXT = str.maketrans(dict.fromkeys("_\\{}$&%#^~", " "))


def _without_measure(integral: Integral) -> tuple[Basic, set[Symbol]]:
    """The integrand without its Gaussian weights, and the variables that had one."""
    factors, weighted = list(Mul.make_args(integral.function)), set()
    for z in integral.variables:
        named = [
            f for f in factors if isinstance(f, Named) and (f.name, f.arguments) == (GAUSSIAN_MEASURE, (z,))
        ]
        if named:
            factors.remove(named[0])
        elif z.is_Symbol and exp(-(z**2) / 2) in factors and {1 / sqrt(pi), 1 / pi} & set(factors):
            factors = list(Mul.make_args(Mul(*factors, sqrt(2 * pi), exp(z**2 / 2))))
        else:
            continue
        weighted.add(z)
    return Mul(*factors) if weighted else integral.function, weighted


def _integer(value: int) -> str:
    if value.bit_length() < LONGEST_NUMBER * 3.3:
        return str(value)
    digits = int(value.bit_length() * 0.30103)
    return f"{abs(value) // 10 ** (digits - 12) * (1 if value > 0 else -1)!s}...(about {digits} digits)"


class _Text(StrPrinter):
    def _print_MatrixBase(self, node: Any) -> str:
        rows = (f"[{self.stringify(row, ', ')}]" for row in node.tolist())
        return f"Matrix([{', '.join(rows)}])"

    def _print_Equality(self, node: Any) -> str:
        return f"{self._print(node.lhs)} = {self._print(node.rhs)}"

    def _print_Integral(self, node: Integral) -> str:
        integrand, weighted = _without_measure(node)
        if weighted != set(node.variables):
            return super()._print_Integral(node)
        limits = [limit[0] if limit[1:] == (-oo, oo) else limit for limit in node.limits]
        return f"gaussian({self.stringify([integrand, *limits], ', ')})"

    def _print_Mul(self, node: Mul) -> str:
        """SymPy brackets an unevaluated denominator twice."""
        printed = super()._print_Mul(node)
        for factor in node.args:
            if factor.is_Pow and factor.base.is_Mul and "((" in printed:
                inner = self._print(factor.base)
                printed = re.sub(
                    rf"(?<=[/*(])\(\({re.escape(inner)}\)\)", lambda both: both[0][1:-1], printed
                )
        return printed

    def _print_Dummy(self, node: Symbol) -> str:
        return node.name

    def _print_Integer(self, node: Any) -> str:
        return _integer(node.p)

    def _print_Rational(self, node: Any) -> str:
        return _integer(node.p) + (f"/{_integer(node.q)}" if node.q != 1 else "")


class _Latex(LatexPrinter):
    def _print_Named(self, node: Named) -> str:
        return self._name(node.name) + self._arguments(node.arguments)

    def _print_Derivative(self, node: Any) -> str:
        whole, operand = super()._print_Derivative(node), self._print(node.expr)
        bare = node.expr.is_Mul and whole.endswith(operand)
        return rf"{whole.removesuffix(operand)}\left[{operand}\right]" if bare else whole

    def _print_Pow(self, node: Any) -> str:
        if isinstance(node.base, Named) and node.exp.is_Integer and node.exp > 0:
            return f"{{{self._print(node.base)}}}^{{{node.exp}}}"
        return super()._print_Pow(node)

    def _print_Mul(self, node: Any) -> str:
        """A sum or an integral goes after its coefficient, not into a numerator."""
        large = [factor for factor in node.args if isinstance(factor, (Sum, Integral))]
        if len(large) != 1 or not (node.is_Mul and node.is_commutative):  # SymPy sends 1/x here too
            return super()._print_Mul(node)
        rest = Mul(*(factor for factor in node.args if factor is not large[0]), evaluate=False)
        coefficient = {1: "", -1: "-"}.get(rest)
        if coefficient is None:
            coefficient = rf"\left({self._print(rest)}\right)" if rest.is_Add else self._print(rest)
        return f"{coefficient} {self._print(large[0])}"

    def _print_ExpBase(self, node: Any, exp: str | None = None) -> str:
        exponent = self._print(node.args[0])
        if len(exponent) < LONGEST_EXPONENT:
            return self._do_exponent(f"e^{{{exponent}}}", exp)
        return self._do_exponent(rf"\exp\left[{exponent}\right]", exp)

    def _print_Function(self, node: Any, exp: str | None = None) -> str:
        if not isinstance(node, Computed):
            return super()._print_Function(node, exp)
        call = self._name(node.func.__name__) + self._arguments(node.args)
        return call if exp is None else f"{{{call}}}^{{{exp}}}"

    def _print_Integral(self, node: Integral) -> str:
        integrand, weighted = _without_measure(node)
        if not weighted:
            return super()._print_Integral(node).replace(r"\int\limits", r"\int")
        signs = []
        for variable, *ends in reversed(node.limits):
            bare = not ends or (variable in weighted and ends == [-oo, oo])
            bounds = "" if bare else f"_{{{self._print(ends[0])}}}^{{{self._print(ends[-1])}}}"
            signs.append(rf"\int{bounds} {'D' if variable in weighted else 'd'}{self._print(variable)}\,")
        body = "" if integrand == 1 else self.parenthesize(integrand, PRECEDENCE["Mul"], strict=True)
        return " ".join([*signs, body])

    def _print_Heaviside(self, node: Any, exp: str | None = None) -> str:
        return rf"\Theta{f'^{{{exp}}}' if exp else ''}\left({self._print(node.args[0])}\right)"

    def _name(self, name: str) -> str:
        """Words are set as text, and anything else as a symbol."""
        first = re.split(r"[_^ ]", name)[0]
        if len(first) > 1 and first.isalpha() and self._deal_with_super_sub(first) == first:
            return rf"\text{{{name.translate(LATEX_TEXT).strip()}}}"
        return self._deal_with_super_sub(name)

    def _arguments(self, arguments: tuple[Basic, ...]) -> str:
        return rf"{{\left({', '.join(map(self._print, arguments))}\right)}}" if arguments else ""


def text(expression: Basic) -> str:
    return _printed(_Text, {}, expression)


def latex(expression: Basic) -> str:
    return _printed(_Latex, {"inv_trig_style": "full", "ln_notation": True}, expression)


def _printed(printer: type, settings: dict[str, Any], expression: Basic) -> str:
    try:
        return printer(settings | {"order": _order(expression)}).doprint(
            rewrite(expression, _one_coefficient)
        )
    except (ArithmeticError, TypeError, ValueError, RecursionError):
        return "..."  # a formula that cannot be shown must not cost the reader the report


def _one_coefficient(node: Basic) -> Basic | None:
    """-x/2 is read as (-1) x (1/2), and should not be shown so. A product such as 2*3 is left as written."""
    if not node.is_Mul or node.is_Matrix:
        return None
    numbers = [factor for factor in node.args if factor.is_Rational]
    written_out = sum(abs(n.p) != 1 for n in numbers) > 1 or sum(n.q != 1 for n in numbers) > 1
    if written_out or numbers in ([], [node.args[0]]):
        return None
    others = [rewrite(factor, _one_coefficient) for factor in node.args if not factor.is_Rational]
    return Mul(Mul(*numbers), *others, evaluate=False)


def _order(expression: Basic) -> str | None:
    """To sort terms SymPy evaluates their numerical factors, which for an integral may never end."""
    costly = expression.atoms(Integral, Sum, Product, Limit, Pow, Function)
    cheap = all(node.free_symbols or all(arg.is_Atom for arg in node.args) for node in costly)
    return None if cheap else "none"


def claim_text(claim: Claim) -> str:
    if claim.simulation:
        return f"mean of {text(claim.lhs)} = {text(claim.rhs)}"
    sign = "=" if claim.relation is Relation.EQUAL else claim.relation.value
    statement = f"{text(claim.lhs)} {sign} {text(claim.rhs)}"
    if order := claim.approximation:
        statement += f" + O({text(order.error)}) as {text(order.variable)} -> {text(order.point)}"
    return statement


def claim_latex(claim: Claim, defines: bool = False) -> tuple[str, str]:
    """The left side, and the rest, so that a page can break the line between them."""
    if claim.simulation:
        return (
            rf"\langle\text{{{str(claim.lhs).translate(LATEX_TEXT).strip()}}}\rangle",
            rf"\approx {latex(claim.rhs)}",
        )
    sign = r"\equiv" if defines else LATEX_RELATIONS.get(claim.relation, claim.relation.value)
    rest = f"{sign} {latex(claim.rhs)}"
    if order := claim.approximation:
        rest += (
            rf" + O\left({latex(order.error)}\right), \quad {latex(order.variable)} \to {latex(order.point)}"
        )
    return latex(claim.lhs), rest


def point_text(point: Mapping[str, Basic]) -> str:
    return ", ".join(f"{name} = {' '.join(text(value).split())}" for name, value in point.items())
