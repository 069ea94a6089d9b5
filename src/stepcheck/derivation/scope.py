"""What is in force for a step: conditions, premises, assumptions, an ansatz, a family of test cases."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from types import TracebackType
from typing import Any, Self

from sympy import Basic, Lambda, Symbol
from sympy.core.function import UndefinedFunction

from stepcheck.domain import Domain
from stepcheck.errors import InputError
from stepcheck.notation import expression
from stepcheck.trees import free_symbols

Case = Mapping[Any, Basic]


@dataclass(frozen=True, eq=False)
class Scope:
    """In force for the steps inside each `with` block that it opens."""

    stack: list["Scope"] = field(repr=False)
    where: str = ""
    assumes: tuple[str, ...] = ()
    ansatz: Case = field(default_factory=dict)
    family: tuple[Case, ...] = ()
    premises: Domain = field(default_factory=Domain)

    def __enter__(self) -> Self:
        self.stack.append(self)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.stack.remove(self)


def case(replacements: Mapping[Any, object]) -> Case:
    """Checks that symbols are given values, and undefined functions Lambdas."""
    if not isinstance(replacements, Mapping):
        raise InputError(f"expected a dict such as {{f: Lambda(x, cos(x)), a: 2}}, not {replacements!r}")
    for key, value in replacements.items():
        if not isinstance(key, (Symbol, UndefinedFunction)):
            raise InputError(f"only a symbol or an undefined function can be given a value, not {key!r}")
        if isinstance(key, UndefinedFunction) != isinstance(value, Lambda):
            raise InputError(f"a function takes a Lambda and a symbol takes a value, but {key} has {value}")
    return {key: expression(value) for key, value in replacements.items()}


def substitute(tree: Basic, ansatz: Case) -> Basic:
    """Functions go first, since their bodies may hold the symbols."""
    for key, value in ansatz.items():
        if isinstance(key, UndefinedFunction):
            tree = tree.replace(key, value)
    values = {key: value for key, value in ansatz.items() if isinstance(key, Symbol)}
    return tree.subs(values, simultaneous=True) if values else tree


def combined_family(scopes: Iterable[Scope], tree: Basic) -> list[Case]:
    """Every combination of the scopes' cases, cut down to what `tree` depends on."""
    cases: list[Case] = []
    for parts in product(*(scope.family for scope in scopes if scope.family)):
        whole = {key: value for part in parts for key, value in part.items()}
        used: dict[Any, Basic] = {}
        while more := {
            key: value
            for key, value in whole.items()
            if key not in used and any(_depends(t, key) for t in (tree, *used.values()))
        }:
            used |= more
        if used and used not in cases:
            cases.append(used)
    return cases


def _depends(tree: Basic, key: Any) -> bool:
    return tree.has(key) if isinstance(key, UndefinedFunction) else key in free_symbols(tree)
