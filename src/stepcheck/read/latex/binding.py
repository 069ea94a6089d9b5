"""Ties the names of a `where` text to those of a formula: A to a bold A, epsilon to ε, x_bar to x̄."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Symbol
from sympy.core.function import AppliedUndef

from stepcheck.domain import Domain, Kind
from stepcheck.read.latex.atoms import Atom
from stepcheck.read.latex.cursor import Cursor
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.step import step_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import name_of
from stepcheck.read.latex.written import read_name
from stepcheck.read.where import stated_domain


def stated_in(where: str) -> Domain:
    """In LaTeX, E, I and i are letters like any other; so are e and π, once given a range of their own."""
    letters = [Symbol(name) for name in ("E" if "[" in str(where) else "EIi")]  # [x, p] = i*hbar
    constants = [Symbol("e"), Symbol("pi")]
    conditions = stated_domain(where, letters + constants).conditions
    letters += [name for name in constants if any(c.free_symbols == {name} for c in conditions)]
    stated = stated_domain(where, letters)
    real = {s: Kind.REAL for s in sorted(stated.constrained, key=str) if s.is_Symbol and s.is_commutative}
    return replace(stated, kinds=real | dict(stated.kinds))


def stated_names(stated: Domain) -> set[str]:
    return {symbol.name for symbol in stated.mentioned if hasattr(symbol, "name")} | set(stated.sorts)


def matched(keys: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """For each key, the one of `names` that speaks of it. A name that is a key speaks of no other."""
    keys, names = list(keys), set(names)
    spare = {_loosely(name): name for name in sorted(names.difference(keys))}
    found: dict[str, str] = {key: key for key in keys if key in names}
    for key in keys:
        for spelling in (key, name_of(key).plain):
            if key not in found and (name := spare.pop(_loosely(spelling), None)):
                found[key] = name
    return found


def _loosely(name: str) -> tuple[str, ...]:
    """Accents and fonts may stand anywhere in a name, but x_12 is not x_21."""
    parts = re.findall(r"bar|hat|tilde|star|dot|cal|vec|bm|[^\W_]|'", name.removeprefix("var"))
    return tuple(sorted(parts, key=lambda part: "" if len(part) == 1 and part != "'" else part))


def _given_formulas(stated: Domain) -> Iterator[str]:
    """Φ(r) = −1/r defines Φ. Φ(a) = 3/4 and y = Φ(x) only use it."""
    for equation in stated.equations:
        calls = equation.lhs.atoms(AppliedUndef)
        yield from (call.name for call in calls if set(call.args) <= equation.rhs.free_symbols)


def scope_of(stated: Domain, atoms: Sequence[Atom] = (), defined: Iterable[str] = ()) -> Scope:
    """What `stated` says of the names in `atoms`. The names in `defined` are the author's own."""
    keys: dict[str, None] = {}
    for row, start, end in step_of(tuple(atoms)).names():
        with suppress(Unreadable):
            name = read_name(Cursor(row[start:end])).name
            keys[name.key] = None
            if name.is_bold:
                keys[name.base] = None
    defined = [*defined, *_given_formulas(stated)]
    key_of = {name: key for key, name in matched(keys, [*stated_names(stated), *defined]).items()}
    kinds = {key_of.get(symbol.name, symbol.name): kind for symbol, kind in stated.kinds.items()}
    return Scope(
        sorts={key_of.get(name, name): sort for name, sort in stated.sorts.items()},
        declared=frozenset(key for key in kinds if key not in stated.sorts),
        complex=frozenset(key for key, kind in kinds.items() if kind is Kind.COMPLEX),
        defined=frozenset(key_of.get(name, name) for name in defined),
    )
