"""What a compiled expression runs in: the values of its symbols, and the trust that it has earned so far."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from sympy import Basic

from stepcheck.budget import Budget
from stepcheck.numeric.numbers import Number
from stepcheck.numeric.value import Trust, Unresolved


@dataclass(slots=True)
class Scope:
    """The precision is `flint.ctx.prec`."""

    values: dict[Basic, Number]
    budget: Budget
    careful: bool = True  # False: one method's estimate will do
    trusts: set[Trust] = field(default_factory=set)  # shared with every scope bound from this one

    @property
    def trust(self) -> Trust:
        return min(self.trusts, default=Trust.ENCLOSED)

    def lower_trust(self, trust: Trust) -> None:
        self.trusts.add(trust)

    def bind(self, values: Mapping[Basic, Number]) -> "Scope":
        """A scope with more symbols. A loop may assign to its `values` without touching this one."""
        return Scope({**self.values, **values}, self.budget, self.careful, self.trusts)

    def without(self, symbols: Iterable[Basic]) -> "Scope":
        values = {symbol: self.values[symbol] for symbol in self.values.keys() - set(symbols)}
        return Scope(values, self.budget, self.careful, self.trusts)

    def check_time(self) -> None:
        if self.budget.expired:
            raise Unresolved("out of time")


Compiled: TypeAlias = Callable[[Scope], Number]
