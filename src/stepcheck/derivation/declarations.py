"""What a derivation has said of its symbols, filed by name, so that a step costs only what it mentions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import and_

from sympy import Symbol, Tuple

from stepcheck.domain import Domain
from stepcheck.notation import names_in
from stepcheck.read.where import stated_domain

WORD = re.compile(r"[^\W\d]\w*")


def names_of(domain: Domain) -> frozenset[str]:
    laws = [sort.law for sort in domain.sorts.values() if sort.law]
    sizes = [size for sort in domain.sorts.values() for size in sort.size]
    parts = Tuple(*domain.mentioned, *domain.conditions, *domain.equations, *laws, *sizes)
    return names_in(parts).union(domain.sorts, *domain.independent)


@dataclass(eq=False)
class _Group:
    """Names that conditions tie together."""

    names: set[str]
    domain: Domain


@dataclass
class Declarations:
    _symbols: dict[str, dict[str, Symbol]] = field(default_factory=dict)  # by the first word of their names
    _groups: dict[str, _Group] = field(default_factory=dict)
    _general: Domain = field(default_factory=Domain)  # what is said of no symbol in particular

    def declare(self, symbols: set[Symbol], where: str) -> None:
        """Papers reuse letters, so a symbol that is declared again loses its earlier domain."""
        for symbol in symbols:
            namesakes = self._symbols.setdefault(next(iter(WORD.findall(symbol.name)), ""), {})
            if group := self._groups.pop(symbol.name, None):
                group.names.discard(symbol.name)
                group.domain = group.domain.without({symbol, namesakes.get(symbol.name, symbol)})
            namesakes[symbol.name] = symbol
        said = self.read(where)
        self._general &= Domain(defined=said.defined, layout=said.layout, decaying=said.decaying)
        for name in (names := names_of(said)):
            self._groups.setdefault(name, _Group({name}, Domain()))
        tied = self._touching(names)
        merged = _Group(
            set().union(*(g.names for g in tied)), reduce(and_, [*(g.domain for g in tied), said])
        )
        self._groups.update(dict.fromkeys(merged.names, merged))

    def read(self, where: str, others: Iterable[Symbol] = ()) -> Domain:
        """What `where` says, of the declared symbols that it names and of `others`."""
        words = ["", *WORD.findall(where)] if isinstance(where, str) else []
        named = {name: symbol for word in words for name, symbol in self._symbols.get(word, {}).items()}
        return stated_domain(where, (named | {symbol.name: symbol for symbol in others}).values())

    def about(self, names: Iterable[str]) -> Domain:
        return reduce(and_, (group.domain for group in self._touching(names)), self._general)

    def everything(self) -> Domain:
        return self.about(self._groups)

    def _touching(self, names: Iterable[str]) -> list[_Group]:
        return list(dict.fromkeys(self._groups[name] for name in sorted(names) if name in self._groups))
