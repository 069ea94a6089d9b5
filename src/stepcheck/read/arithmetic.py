"""Reads one side of a clause of `where`. The text is parsed, never evaluated."""

import ast
import operator
import re
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import sympy
from sympy import Basic, Derivative, Dummy, Expr, Mod, Rational, Subs, Symbol, Tuple

from stepcheck import notation
from stepcheck.notation import Adjoint, Eye, Transposed
from stepcheck.sorts import Form, Sort
from stepcheck.trees import related

MAX_DIGITS = 1_000  # of any number that is written or comes about
# The largest arguments of functions that SymPy works out in full.
COSTLY = dict.fromkeys(("gamma", "factorial", "binomial", "zeta", "polygamma"), 1_000)
COSTLY |= dict.fromkeys(("legendre", "hermite", "laguerre", "chebyshevt"), 200)
MAX_ORDER = 20  # of a derivative

CONSTANTS = {name: getattr(sympy, name) for name in ("pi", "E", "I", "oo", "EulerGamma", "GoldenRatio")}
CONSTANTS |= {"e": sympy.E, "inf": sympy.oo, "infty": sympy.oo, "π": sympy.pi}
_SYMPY_FUNCTIONS = """Abs re im arg sign conjugate floor ceiling Min Max Mod sqrt exp log gamma factorial
    binomial erf erfc sin cos tan cot sec csc asin acos atan sinh cosh tanh coth sech asinh acosh atanh
    besselj bessely besseli besselk airyai airybi airyaiprime airybiprime polygamma zeta legendre hermite
    laguerre chebyshevt Si Ci Ei LambertW Integral Sum Product Derivative"""
_OPERATIONS = """Transposed Adjoint Tr Det Rank Norm Inner Kron Hadamard Cross Diag Commutator Anticommutator
    Gradient Divergence Curl Laplacian Mean Var Cov Prob Entropy gaussian"""
FUNCTIONS = {name: getattr(sympy, name) for name in _SYMPY_FUNCTIONS.split()}
FUNCTIONS |= {name: getattr(notation, name) for name in _OPERATIONS.split()}
FUNCTIONS |= {name.lower(): FUNCTIONS[name] for name in FUNCTIONS if name != "Product"}
_ALIASES = """Re=re Im=im ln=log ceil=ceiling arcsin=asin arccos=acos arctan=atan diff=Derivative
    integrate=Integral transpose=Transposed Transpose=Transposed Dagger=Adjoint trace=Tr Trace=Tr
    Determinant=Det dot=Inner grad=Gradient div=Divergence E=Mean Expectation=Mean Variance=Var
    Covariance=Cov P=Prob Pr=Prob Probability=Prob AntiCommutator=Anticommutator"""
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in re.findall(r"(\w+)=(\w+)", _ALIASES)}
FUNCTIONS |= {"Rational": operator.truediv, "Identity": Eye, "eye": Eye}
FUNCTIONS |= dict.fromkeys(("inv", "Inverse"), lambda matrix: matrix**-1)
# After a dot or a caret, as in A.T and A^T.
SUFFIXES = {"T": Transposed, "top": Transposed, "H": Adjoint, "dagger": Adjoint}

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4}(?!\d))?"
NAME = r"\\?[^\W\d](?:\w|(?<=_)\{[^{}]*\})*'*"
_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega"
# Any other name before a bracket is more likely a misspelt function than an unknown one.
LETTER = re.compile(rf"(?:[^\W\d]|hbar|(?:var)?(?i:{'|'.join(_GREEK.split())}))(?:_\w+|\d+)?'*")
_GIVEN = ast.Constant  # numbers are masked, so the only constant is the mark that stands for a bar
COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


def _power(base: Expr, exponent: Expr) -> Expr:
    numbers = base.atoms(Rational)
    bits = max((max(abs(number.p), number.q).bit_length() for number in numbers), default=1)
    if exponent.is_Rational and abs(exponent) * bits > 8 * MAX_DIGITS:
        raise ValueError("a power is too large")
    return base**exponent


OPERATORS: dict[type, Callable[..., Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.Mod: Mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def _bounded(value: Any) -> Any:
    """SymPy works with each number as it is built, so none may grow without bound."""
    if isinstance(value, Expr):
        sizes = [max(abs(number.p), number.q) for number in value.atoms(Rational)]
        if value.is_number and not value.is_Atom and not value.has(sympy.Integral, sympy.Sum, sympy.Product):
            sizes += [abs(part) for part in value.evalf(2).as_real_imag() if part.is_Float]
        if any(size > 10**MAX_DIGITS for size in sizes):
            raise ValueError(f"a number is too large: it has more than {MAX_DIGITS} digits")
    return value


class Arithmetic:
    """Keeps the symbols met so far, so that one name means one symbol."""

    def __init__(self, symbols: Iterable[Symbol], functions: Iterable[Any] = ()) -> None:
        self.symbols = {symbol.name: symbol for symbol in sorted(symbols, key=str)}
        self.functions = {function.name: function for function in functions}
        self.sorts: dict[str, Sort] = {}
        self.known = set(self.symbols)
        odd_names = sorted((n for n in self.symbols if not re.fullmatch(NAME, n)), key=len, reverse=True)
        self.name = re.compile("|".join([*map(re.escape, odd_names), NAME]))
        self.token = re.compile(rf"(?P<number>{NUMBER})(?P<times>\s*(?=[^\W\d]|\())?|{self.name.pattern}")
        self.tokens: list[str] = []
        self.imaginary = {"I"}

    def declare(self, sorts: dict[str, Sort]) -> None:
        self.sorts = sorts
        for name, sort in sorts.items():
            if sort.is_array and not self.is_array(name):
                self.symbols[name] = Symbol(name, commutative=False)

    def is_array(self, name: str) -> bool:
        return name in self.symbols and not self.symbols[name].is_commutative

    def variable(self, name: str) -> Symbol:
        if not self.name.fullmatch(name := name.strip()):
            raise ValueError(f'"{name}" is not the name of a symbol')
        name = name if name in self.symbols else name.removeprefix("\\")
        return self.symbols.setdefault(name, Symbol(name))

    def expression(self, text: str) -> Expr:
        if not (text := text.strip()):
            raise ValueError("a side is missing")
        try:
            tree = ast.parse(self._python(text), mode="eval")
        except SyntaxError:
            raise ValueError(f'"{text}" is not an expression') from None
        value = self._node(tree.body)
        if not isinstance(value, Expr):
            raise ValueError(f'"{text}" is not an expression')
        if value.has(sympy.nan, sympy.zoo):
            raise ValueError(f'"{text}" is undefined')
        return value

    def _python(self, text: str) -> str:
        """The text in Python's syntax, with every name and number masked."""

        def mask(token: re.Match[str]) -> str:
            """Names such as `lambda` and `x'` are not Python's, and its floats are not exact."""
            self.tokens.append(token["number"] or token[0])
            return f"_{len(self.tokens) - 1}" + ("*" if token["times"] is not None else "")

        def times(gap: re.Match[str]) -> str:
            name = self.tokens[int(gap[1])].removeprefix("\\")
            return "*" if LETTER.fullmatch(name) or name in self.symbols else gap[0]

        def slope(ratio: re.Match[str]) -> str:
            return ratio[0] if f"d{ratio[1]}" in self.known else f"Derivative({ratio[1]}, {ratio[2]})"

        text = re.sub(r"\^\{([^{}]*)\}", r"^(\1)", text.replace("†", "^dagger "))
        text = re.sub(r"\bd([^\W\d])/d([^\W\d])\b", slope, text)
        text = re.sub(r"\|\|([^|]+)\|\|", r"Norm(\1)", text)
        text = re.sub(r"(?<![\w)\]])\|(?! )([^|]+)\||^\|([^|]+)\|", r"Abs(\1\2)", text)
        text = re.sub(r"(?<=[\w)\]])\s+(?=_(\d+))", times, self.token.sub(mask, text))
        return re.sub(r"(?<![<>=!])=(?!=)", "==", text).replace("|", ",...,").replace("^", "**").strip()

    def _word(self, node: ast.AST | str) -> str:
        mask = node.id if isinstance(node, ast.Name) else node
        return self.tokens[int(mask[1:])] if isinstance(mask, str) else ""

    def _node(self, node: ast.AST) -> Any:
        return _bounded(self._value(node))

    def _value(self, node: ast.AST) -> Any:
        match node:
            case ast.Name():
                return self._atom(self._word(node))
            case ast.BinOp(left, ast.Pow(), right) if self._word(right).lstrip("\\") in SUFFIXES:
                base, word = self._node(left), self._word(right).lstrip("\\")
                return _power(base, self._node(right)) if base.is_commutative else SUFFIXES[word](base)
            case ast.Attribute(left, mask) if self._word(mask) in SUFFIXES:
                return SUFFIXES[self._word(mask)](self._node(left))
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self._node(left), self._node(right))
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self._node(operand))
            case ast.Compare(left, [op], [right]) if type(op) in COMPARISONS:
                return related(self._node(left), COMPARISONS[type(op)], self._node(right))
            case ast.Tuple(parts):
                return Tuple(*map(self._node, parts))
            case ast.List([first, second]) | ast.Set([first, second]):
                head = notation.Commutator if isinstance(node, ast.List) else notation.Anticommutator
                self.imaginary.add("i")
                return head(*(self._operand(part) for part in (first, second)))
            case ast.Call(ast.Name() as name, arguments, []):
                return self._call(self._word(name).removeprefix("\\"), arguments)
            case ast.Subscript(ast.Name() as name, inside):
                arguments = inside.elts if isinstance(inside, ast.Tuple) else [inside]
                words = (self._word(part) for part in ast.walk(inside))
                is_average = any(self.sorts.get(word, Sort()).is_random for word in words)
                if (word := self._word(name)) in FUNCTIONS and (is_average or word not in self.known):
                    return self._call(word, arguments)
                return sympy.IndexedBase(self.variable(word))[tuple(map(self._node, arguments))]
        raise ValueError("only numbers, symbols, arithmetic and standard functions are allowed")

    def _operand(self, node: ast.AST) -> Expr:
        if (value := self._node(node)).is_commutative and value.is_Symbol:
            raise ValueError(f'{value} is a number, and commutes; declare it, as in "{value} operator"')
        return value

    def _atom(self, token: str) -> Expr:
        if re.fullmatch(NUMBER, token):
            return Rational(token)
        word = token.removeprefix("\\")
        if word == "I" and "i" not in self.imaginary and any(map(self.is_array, self.symbols)):
            return self.symbols[word] if word in self.sorts else Eye()
        if token not in self.symbols:
            if word in CONSTANTS or word in self.imaginary:
                return CONSTANTS.get(word, sympy.I)
            if len(word) > 1 and all(map(self.is_array, word)):
                return reduce(operator.mul, map(self.variable, word))
        return self.variable(token)

    def _call(self, name: str, arguments: list[ast.expr]) -> Basic:
        bar = next((k for k, part in enumerate(arguments) if isinstance(part, _GIVEN)), len(arguments))
        first, given = ([*map(self._node, part)] for part in (arguments[:bar], arguments[bar + 1 :]))
        plain, values = name.rstrip("'"), first + given
        sort = self.sorts.get(plain, Sort())
        if sort.form is Form.DENSITY:
            return notation.density(name, first, given)
        if name in FUNCTIONS and name not in self.functions:
            head = FUNCTIONS[name]
            if given and not (isinstance(head, type) and issubclass(head, notation.Average)):
                raise ValueError(f"{name} takes no condition")
            if name.lower() in COSTLY and any(
                value.is_Number and abs(value) > COSTLY[name.lower()] for value in values
            ):
                raise ValueError(f"the argument of {name} is too large")
            if head is Derivative and any(n.is_Number and n > MAX_ORDER for n in values[1:]):
                raise ValueError(f"a derivative is of an order above {MAX_ORDER}")
            return head(sympy.And(*first), *given) if head is notation.Prob else head(*values)
        if given:
            raise ValueError(f'{name} takes no condition, unless it is declared, as in "{name} density"')
        if plain not in self.functions and (plain in self.known or not LETTER.fullmatch(name)):
            raise ValueError(f"{name} is not a known function")
        facts = {"commutative": False} if sort.is_array else {}
        function = self.functions.setdefault(plain, sympy.Function(plain, **facts))
        return _primed(function, values, len(name) - len(plain))


def _primed(function: Any, arguments: list[Expr], primes: int) -> Expr:
    if not primes:
        return function(*arguments)
    if len(arguments) != 1:
        raise ValueError("a prime needs a function of one variable")
    [at] = arguments
    variable = at if at.is_Symbol else Dummy("u")
    slope = Derivative(function(variable), (variable, primes))
    return slope if at.is_Symbol else Subs(slope, variable, at)
