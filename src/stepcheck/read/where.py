"""Reads a `where` text into a domain. The text is parsed, never evaluated."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import pairwise
from typing import Any

import sympy
from sympy import Eq, Expr, Mod, Ne, Rational, Rel, Symbol

from stepcheck.domain import Domain, Kind
from stepcheck.errors import DomainError

MAX_LENGTH = 5_000
MAX_BITS = 100_000  # of a number written as a power

CONSTANTS = {name: getattr(sympy, name) for name in ("pi", "E", "I", "oo", "EulerGamma", "GoldenRatio")}
CONSTANTS |= {"e": sympy.E, "inf": sympy.oo, "infty": sympy.oo, "π": sympy.pi}
_SYMPY_FUNCTIONS = """Abs re im arg sign conjugate floor ceiling Min Max Mod sqrt exp log gamma factorial
    binomial erf sin cos tan cot sec csc asin acos atan sinh cosh tanh asinh acosh atanh"""
FUNCTIONS = {name: getattr(sympy, name) for name in _SYMPY_FUNCTIONS.split()}
FUNCTIONS |= {"abs": sympy.Abs, "Re": sympy.re, "Im": sympy.im, "min": sympy.Min, "max": sympy.Max}
FUNCTIONS |= {"ln": sympy.log, "ceil": sympy.ceiling, "Rational": operator.truediv}
FUNCTIONS |= {"arcsin": sympy.asin, "arccos": sympy.acos, "arctan": sympy.atan}

SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}
PARITIES = {"even": 0, "odd": 1}
TYPE = re.compile(rf"(.+?)((?:\s+(?:{'|'.join([*Kind, *SIGNS, *PARITIES])})s?)+)")
CHOICE = re.compile(r"(.+?)\s+in\s*\{(.*)\}")
COMPARISON = re.compile(r"(<=|>=|!=|==|<|>|=)")
NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4}(?!\d))?"
NAME = r"\\?[^\W\d](?:\w|(?<=_)\{[^{}]*\})*'*"
SPELLINGS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "\n": ";"})


def read_domain(where: str, symbols: Iterable[Symbol] = (), given: Domain | None = None) -> Domain:
    """The domain of `symbols`, to which `where` binds by name, and of any others that it mentions.

    A symbol is real, unless `where`, what was `given` before, or its SymPy assumptions say otherwise.
    """
    given = given or Domain()
    reader = _Reader({*symbols, *given.mentioned})
    stated = given & reader.read(where)
    assumed = [_assumed(symbol, stated.kinds.get(symbol)) for symbol in reader.symbols.values()]
    return reduce(operator.and_, assumed, stated)


def stated_domain(where: str, symbols: Iterable[Symbol] = ()) -> Domain:
    """Just what `where` says: a symbol has a kind only if it is given one."""
    return _Reader(symbols).read(where)


def declared_symbols(where: str, symbols: Iterable[Symbol] = ()) -> set[Symbol]:
    """The symbols of which `where` says anything at all, if only that they are real."""
    return stated_domain(where, symbols).mentioned


def _assumed(symbol: Symbol, stated: Kind | None) -> Domain:
    """What SymPy's assumptions say of a symbol."""
    facts = symbol.assumptions0 if symbol.is_commutative else {}
    if facts.get("integer"):
        kind = Kind.INTEGER
    elif facts.get("extended_real"):
        kind = Kind.REAL
    else:
        kind = stated or (Kind.COMPLEX if facts.get("complex") else Kind.REAL)
    sign = next((s for s in ("positive", "negative", *SIGNS) if facts.get(f"extended_{s}")), None)
    conditions = [Rel(symbol, 0, SIGNS[sign], evaluate=False)] if sign else []
    conditions += [_parity(symbol, word) for word in PARITIES if facts.get(word)]
    if facts.get("zero"):
        return Domain({symbol: kind}, choices={symbol: (sympy.S.Zero,)})
    if facts.get("zero") is False and not conditions:
        conditions.append(Ne(symbol, 0, evaluate=False))
    if facts.get("integer") is False and kind is Kind.REAL:
        conditions.append(Ne(symbol, sympy.floor(symbol), evaluate=False))
    return Domain({symbol: kind}, tuple(conditions))


def _parity(symbol: Symbol, word: str) -> Eq:
    return Eq(Mod(symbol, 2, evaluate=False), PARITIES[word], evaluate=False)


def _split_at_commas(text: str) -> Iterator[str]:
    depth = start = 0
    for index, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth:
            yield text[start:index].strip()
            start = index + 1
    yield text[start:].strip()


def _power(base: Expr, exponent: Expr) -> Expr:
    numbers = base.atoms(Rational)
    bits = max((max(abs(number.p), number.q).bit_length() for number in numbers), default=1)
    if exponent.is_Rational and abs(exponent) * bits > MAX_BITS:
        raise ValueError("a power is too large")
    return base**exponent


OPERATORS: dict[type, Callable[..., Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.Mod: Mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


class _Reader:
    """Keeps the symbols met so far, so that one name means one symbol."""

    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self.symbols = {symbol.name: symbol for symbol in sorted(symbols, key=str)}
        odd_names = sorted((n for n in self.symbols if not re.fullmatch(NAME, n)), key=len, reverse=True)
        self.name = re.compile("|".join([*map(re.escape, odd_names), NAME]))
        self.token = re.compile(rf"(?P<number>{NUMBER})(?P<times>\s*(?=[^\W\d]|\())?|{self.name.pattern}")

    def read(self, where: str) -> Domain:
        if not isinstance(where, str):
            raise DomainError(f'where must be text, such as "x > 0; n integer", not {where!r}')
        if len(where) > MAX_LENGTH:
            raise DomainError(f"where is longer than {MAX_LENGTH} characters")
        domain = Domain()
        for clause in filter(None, map(str.strip, where.translate(SPELLINGS).split(";"))):
            try:
                domain = reduce(operator.and_, self.clause(clause), domain)
            except (ValueError, TypeError, ZeroDivisionError) as error:
                raise DomainError(f'cannot read "{clause}" in where: {error}') from None
            except (RecursionError, MemoryError):
                raise DomainError(f'"{clause[:40]}..." in where is nested too deeply') from None
        return domain

    def clause(self, text: str) -> Iterator[Domain]:
        """Commas list names, as in "a, b > 0", or separate statements, as in "a > 0, b > 1"."""
        parts, names = list(_split_at_commas(text)), []
        for first, second in pairwise(parts):
            if re.fullmatch(r"[^<>]*\d\s*<=?\s*\w+", first) and re.fullmatch(r"[^\W\d]\w*\s*<[^<]*", second):
                raise ValueError('it can be read in two ways; give each symbol its own clause, joined by ";"')
        for part in parts:
            if self.name.fullmatch(part):
                names.append(part)
                continue
            if names and not (subject := self.name.match(part)):
                raise ValueError(f"nothing is said of {names[0]}")
            for name in names:
                yield self.statement(name + part[subject.end() if subject else 0 :])
            yield self.statement(part)
            names = []
        if names:
            raise ValueError(f"nothing is said of {names[0]}")

    def statement(self, text: str) -> Domain:
        if typed := TYPE.fullmatch(text):
            words = [word.removesuffix("s") for word in typed[2].split()]
            return reduce(operator.and_, (self.typed(self.variable(typed[1]), word) for word in words))
        if choice := CHOICE.fullmatch(text):
            return self.choice(choice[1], _split_at_commas(choice[2]))
        parts = COMPARISON.split(text)
        members, signs = parts[::2], parts[1::2]
        if not signs:
            raise ValueError('expected an inequality, a "!=", a type such as "n integer", or "n in {1, 2}"')
        if {"=", "=="} & set(signs):
            if len(signs) > 1:
                raise ValueError('write "<=" or ">=" in a chain')
            return self.choice(members[0], members[1:])
        links = zip(pairwise(map(self.expression, members)), signs, strict=True)
        conditions = [Rel(left, right, sign, evaluate=False) for (left, right), sign in links]
        # "x < oo" says only that x is real.
        vacuous = [c for c in conditions if c.rel_op != "!=" and (c.gts == sympy.oo or c.lts == -sympy.oo)]
        real = {side: Kind.REAL for c in vacuous for side in c.args if side.is_Symbol}
        return Domain(real, tuple(c for c in conditions if c not in vacuous))

    def typed(self, symbol: Symbol, word: str) -> Domain:
        if word in SIGNS:
            return Domain(conditions=(Rel(symbol, 0, SIGNS[word], evaluate=False),))
        if word in PARITIES:
            return Domain({symbol: Kind.INTEGER}, (_parity(symbol, word),))
        return Domain({symbol: Kind(word)})

    def choice(self, name: str, listed: Iterable[str]) -> Domain:
        symbol, values = self.variable(name), tuple(dict.fromkeys(map(self.expression, listed)))
        if not all(value.is_number and value.is_finite for value in values):
            raise ValueError("a symbol can only be set to numbers; substitute anything else into the claim")
        kind = Kind.REAL if all(value.is_real for value in values) else Kind.COMPLEX
        kind = Kind.INTEGER if all(value.is_Integer for value in values) else kind
        return Domain({symbol: kind}, choices={symbol: values})

    def variable(self, name: str) -> Symbol:
        if not self.name.fullmatch(name := name.strip()):
            raise ValueError(f'"{name}" is not the name of a symbol')
        name = name if name in self.symbols else name.removeprefix("\\")
        return self.symbols.setdefault(name, Symbol(name))

    def expression(self, text: str) -> Expr:
        if not text.strip():
            raise ValueError("a side is missing")
        tokens: list[str] = []

        def mask(token: re.Match[str]) -> str:
            """Names such as `lambda` and `x'` are not Python's, and its floats are not exact."""
            tokens.append(token["number"] or token[0])
            return f"_{len(tokens) - 1}" + ("*" if token["times"] is not None else "")

        source = re.sub(r"\|([^|]+)\|", r"Abs(\1)", text.strip())
        try:
            tree = ast.parse(self.token.sub(mask, source).replace("^", "**"), mode="eval")
        except SyntaxError:
            raise ValueError(f'"{text.strip()}" is not an expression') from None
        value = self.node(tree.body, tokens)
        if value.has(sympy.nan, sympy.zoo):
            raise ValueError(f'"{text.strip()}" is undefined')
        return value

    def node(self, node: ast.AST, tokens: list[str]) -> Any:
        match node:
            case ast.Name(id=mask):
                token = tokens[int(mask[1:])]
                if re.fullmatch(NUMBER, token):
                    return Rational(token)
                constant = None if token in self.symbols else CONSTANTS.get(token.removeprefix("\\"))
                return self.variable(token) if constant is None else constant
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self.node(left, tokens), self.node(right, tokens))
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self.node(operand, tokens))
            case ast.Call(ast.Name(id=mask), arguments, []):
                if (name := tokens[int(mask[1:])].removeprefix("\\")) not in FUNCTIONS:
                    raise ValueError(f"{name} is not a known function")
                values = [self.node(argument, tokens) for argument in arguments]
                if name in ("gamma", "factorial", "binomial") and any(
                    v.is_Number and v > 1e4 for v in values
                ):
                    raise ValueError(f"the argument of {name} is too large")
                return FUNCTIONS[name](*values)
        raise ValueError("only numbers, symbols, arithmetic and standard functions are allowed")
