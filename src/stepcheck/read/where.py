"""Reads a `where` text into a domain. The text is parsed, never evaluated."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import pairwise
from typing import Any

import sympy
from sympy import Eq, Expr, Mod, Ne, Symbol

from stepcheck.domain import Domain, Kind, primality
from stepcheck.errors import DomainError
from stepcheck.notation import Law, is_scalar
from stepcheck.read.arithmetic import Arithmetic
from stepcheck.sorts import Form, Layout, Sort, Trait
from stepcheck.trees import related

MAX_LENGTH = 5_000

SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}
PARITIES = {"even": 0, "odd": 1}
SORTS: dict[str, tuple[Form | Trait, ...]] = {word.lower(): (word,) for word in (*Form, *Trait)}
SORTS |= {
    "matrices": (Form.MATRIX,),
    "densities": (Form.DENSITY,),
    "ket": (Form.VECTOR, Trait.COMPLEX),
    "scalar field": (Trait.FIELD,),
    "random variable": (Trait.RANDOM,),
    "independent": (Trait.RANDOM,),
    "i.i.d.": (Trait.IID,),
    "nonsingular": (Trait.INVERTIBLE,),
    "skew symmetric": (Trait.ANTISYMMETRIC,),
    "positive semi definite": (Trait.POSITIVE_SEMIDEFINITE,),
}
LAW_NAMES = {"N": "Normal", "Gaussian": "Normal", "MultivariateNormal": "Normal", "U": "Uniform"}
LAW_NAMES |= {"Exp": "Exponential", "Bin": "Binomial", "Bern": "Bernoulli"}

_WORDS = sorted({Kind.INTEGER.value, "prime", *SORTS, *SIGNS, *PARITIES}, key=len, reverse=True)
WORD = re.compile(rf"(?i:({'|'.join('[ -]'.join(map(re.escape, w.split())) for w in _WORDS)})s?)(?!\S)")
SIZE = re.compile(r"([\w+*-]+) [x×] ([\w+*-]+)|(\d+|\w)[x×](\d+|\w)|(?:of (?:length|size) )?([\w+*-]+)")
CHOICE = re.compile(r"(.+?)\s+in\s*\{(.*)\}")
LAW = re.compile(r"([^~]+)~\s*(\w+)\s*\((.*)\)")
# An equation for e, or one that holds an E which is raised to no variable, is not about Euler's number.
OWN_E = re.compile(r"^(e)\s*=|^(?=.*(?<![<>!])=).*\bE\b(?!\s*(?:[\[(]|(?:\^|\*\*)\s*[^\d\s]))")
SPELLINGS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "∼": "~", "\n": ";"})
SETTINGS = {"defined": Domain(defined=True), "decaying functions": Domain(decaying=True)}
SETTINGS |= {f"{way} layout": Domain(layout=way) for way in Layout}


def read_domain(
    where: str, symbols: Iterable[Symbol] = (), given: Domain | None = None, functions: Iterable[Any] = ()
) -> Domain:
    """The domain of `symbols`, to which `where` binds by name, and of any others that it mentions.

    A symbol is real, unless `where`, what was `given` before, or its SymPy assumptions say otherwise.
    """
    given, symbols = given or Domain(), set(symbols)
    reader = _Reader({*symbols, *(s for s in given.mentioned if isinstance(s, Symbol))}, functions)
    stated = given & reader.read(where, given)
    used = symbols | stated.mentioned | stated.parameters
    assumed = [
        _assumed(symbol, stated.kinds.get(symbol))
        for symbol in reader.symbols.values()
        if symbol in used and symbol.is_commutative
    ]
    return reduce(operator.and_, assumed, stated)


def stated_domain(where: str, symbols: Iterable[Symbol] = ()) -> Domain:
    """Just what `where` says: a symbol has a kind only if it is given one."""
    return _Reader(symbols).read(where, Domain())


def symbols_for(names: Iterable[str], where: str) -> list[Symbol]:
    """Symbols that do not commute, if `where` makes them vectors, matrices or operators."""
    names = list(names)
    sorts = stated_domain(where, map(Symbol, names)).sorts
    return [Symbol(n, commutative=False) if sorts.get(n, Sort()).is_array else Symbol(n) for n in names]


def _assumed(symbol: Symbol, stated: Kind | None) -> Domain:
    """What SymPy's assumptions say of a symbol. Those that no bound expresses stay on the symbol."""
    facts = symbol.assumptions0
    if facts.get("infinite"):
        raise DomainError(f"{symbol} is assumed to be infinite, but a symbol stands for a finite number")
    if facts.get("integer"):
        kind = Kind.INTEGER
    elif facts.get("extended_real"):
        kind = Kind.REAL
    elif facts.get("real") is False:
        if stated in (Kind.INTEGER, Kind.REAL):
            raise DomainError(f"{symbol} is {stated} in where, but its SymPy assumptions say that it is not")
        kind = Kind.COMPLEX
    else:
        kind = stated or (Kind.COMPLEX if facts.get("complex") else Kind.REAL)
    sign = next((s for s in ("positive", "negative", *SIGNS) if facts.get(f"extended_{s}")), None)
    conditions = [related(symbol, SIGNS[sign], 0)] if sign else []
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


def _split(text: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside all brackets, and those separators."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(rf"([(\[{{])|([)\]}}])|{separator}", text):
        depth += bool(mark[1]) - bool(mark[2])
        if not (depth or mark[2]):
            parts += [text[start : mark.start()].strip(), mark[0]]
            start = mark.end()
    return [*parts, text[start:].strip()]


def _listed(text: str) -> list[str]:
    return _split(text, ",")[::2]


class _Reader(Arithmetic):
    def read(self, where: str, given: Domain) -> Domain:
        """Sorts come first, since they say which symbols commute."""
        if not isinstance(where, str):
            raise DomainError(f'where must be text, such as "x > 0; n integer", not {where!r}')
        if len(where) > MAX_LENGTH:
            raise DomainError(f"where is longer than {MAX_LENGTH} characters")
        clauses = list(filter(None, map(str.strip, where.translate(SPELLINGS).split(";"))))
        for clause in clauses:
            if letter := OWN_E.search(clause):
                self.variable(letter[1] or "E")
        self.declare(dict((given & self._each(clauses, self._form)).sorts))
        return self._each(clauses, self._statement)

    def _each(self, clauses: list[str], read: Callable[[list[str], str], Domain]) -> Domain:
        domain = Domain()
        for clause in clauses:
            try:
                self.imaginary = {"I"}
                domain = reduce(operator.and_, (read(*part) for part in self._statements(clause)), domain)
            except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError) as error:
                raise DomainError(f'cannot read "{clause}" in where: {error}') from None
            except (RecursionError, MemoryError):
                raise DomainError(f'"{clause[:40]}..." in where is nested too deeply') from None
        return domain

    def _statements(self, text: str) -> Iterator[tuple[list[str], str]]:
        """Commas list names, as in "a, b > 0", or separate statements, as in "a > 0, b > 1"."""
        parts, names = _listed(text), []
        for first, second in pairwise(parts):
            if re.fullmatch(r"[^<>]*\d\s*<=?\s*\w+", first) and re.fullmatch(r"[^\W\d]\w*\s*<[^<]*", second):
                raise ValueError('it can be read in two ways; give each symbol its own clause, joined by ";"')
        for part in parts:
            if self.name.fullmatch(part) and part not in SETTINGS:
                names.append(part)
                continue
            subject = self.name.match(part)
            if names and not subject:
                raise ValueError(f"nothing is said of {names[0]}")
            yield ([*names, subject[0]], part[subject.end() :]) if subject else ([""], part)
            names = []
        if names:
            raise ValueError(f"nothing is said of {names[0]}")

    def _words(self, text: str) -> tuple[list[str], list[str]] | None:
        """The words of a type, and the size among them."""
        pieces = re.split(rf"\s+{WORD.pattern}", text)
        words = [word.lower().replace("-", " ") for word in pieces[1::2]]
        rest = " ".join(" ".join(pieces[::2]).split())
        if not words or not rest:
            return (words, []) if words else None
        size = SIZE.fullmatch(rest) if Sort.of(*_sorted(words)).is_array else None
        return (words, list(filter(None, size.groups()))) if size else None

    def _form(self, names: list[str], said: str) -> Domain:
        typed = self._words(said)
        sort = Sort.of(*_sorted(typed[0] if typed else ["random"] * said.lstrip().startswith("~")))
        return Domain(sorts={self.variable(name).name: sort for name in names if sort.form or sort.is_random})

    def _statement(self, names: list[str], said: str) -> Domain:
        if typed := self._words(said):
            return self._typed([self.variable(name) for name in names], *typed)
        return reduce(operator.and_, (self._relation(name + said) for name in names))

    def _typed(self, symbols: list[Symbol], words: list[str], sizes: list[str]) -> Domain:
        size = tuple(map(self.expression, sizes))
        if any(n.is_number and not (n.is_Integer and n > 0) for n in size):
            raise ValueError("a size must be a positive integer")
        parts = [self._type(symbol, word) for symbol in symbols for word in words]
        for symbol in symbols if size else ():
            square = len(size) == 1 and self.sorts[symbol.name].form is not Form.VECTOR
            parts.append(Domain(sorts={symbol.name: Sort(size=size * (1 + square))}))
        if {"independent", "iid", "i.i.d."} & set(words):
            parts.append(Domain(independent=(frozenset(symbol.name for symbol in symbols),)))
        return reduce(operator.and_, parts)

    def _type(self, symbol: Symbol, word: str) -> Domain:
        if word in SIGNS:
            return Domain(conditions=(related(symbol, SIGNS[word], 0),))
        if word in PARITIES:
            return Domain({symbol: Kind.INTEGER}, (_parity(symbol, word),))
        if word == "prime":
            return Domain({symbol: Kind.INTEGER}, (related(symbol, ">=", 2), primality(symbol)))
        if word in tuple(Kind) and symbol.is_commutative:
            return Domain({symbol: Kind(word)})
        if word not in SORTS:
            raise ValueError(f"the entries of {symbol} can be real or complex, but not {word}")
        return Domain(sorts={symbol.name: Sort.of(*SORTS[word])})

    def _relation(self, text: str) -> Domain:
        if text in SETTINGS:
            return SETTINGS[text]
        if drawn := LAW.fullmatch(text):
            law = Law(LAW_NAMES.get(drawn[2], drawn[2]), *map(self.expression, _listed(drawn[3])))
            return Domain(sorts={self.variable(drawn[1]).name: Sort.of(law=law)})
        if choice := CHOICE.fullmatch(text):
            return self._choice(self.variable(choice[1]), list(map(self.expression, _listed(choice[2]))))
        parts = _split(text, "<=|>=|!=|==|<|>|=")
        if not (signs := parts[1::2]):
            raise ValueError(
                'expected an inequality, an equation, a "!=", a type such as "n integer" or "A matrix", '
                '"n in {1, 2}", or a law such as "X ~ Normal(0, 1)"'
            )
        members = list(map(self.expression, parts[::2]))
        if {"=", "=="} & set(signs):
            if set(signs) - {"=", "=="}:
                raise ValueError('write "<=" or ">=" in a chain')
            return reduce(operator.and_, (self._equation(*pair) for pair in pairwise(members)))
        links = zip(pairwise(members), signs, strict=True)
        conditions = [related(left, sign, right) for (left, right), sign in links]
        # "x < oo" says only that x is real.
        vacuous = [c for c in conditions if c.rel_op != "!=" and (c.gts == sympy.oo or c.lts == -sympy.oo)]
        real = {side: Kind.REAL for c in vacuous for side in c.args if side.is_Symbol}
        return Domain(real, tuple(c for c in conditions if c not in vacuous))

    def _equation(self, left: Expr, right: Expr) -> Domain:
        numeric = right.is_number and is_scalar(right) and not right.has(sympy.Integral, sympy.Sum)
        if left.is_Symbol and left.is_commutative and numeric and "'" not in left.name:
            return self._choice(left, [right])
        return Domain(equations=(Eq(left, right, evaluate=False),))

    def _choice(self, symbol: Symbol, listed: list[Expr]) -> Domain:
        values = tuple(dict.fromkeys(listed))
        if not all(value.is_number and value.is_finite for value in values):
            raise ValueError("a symbol can only be set to finite numbers")
        kind = Kind.REAL if all(value.is_real for value in values) else Kind.COMPLEX
        kind = Kind.INTEGER if all(value.is_Integer for value in values) else kind
        return Domain({symbol: kind}, choices={symbol: values})


def _sorted(words: list[str]) -> list[Form | Trait]:
    return [part for word in words for part in SORTS.get(word, ())]
