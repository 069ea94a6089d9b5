"""Joint laws on a few outcomes, which stand in for any law."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, combinations, pairwise, product

from sympy import Add, Expr, Mul, Rational, S

REDRAWS = 5

Outcome = tuple[int, ...]
# The parents of each variable, and whether they make nothing independent that was not said to be.
Graph = tuple[dict[str, list[str]], bool]
Chances = Callable[[int], list[Expr]]  # so many new positive numbers that add up to 1


class Table:
    """The product of a conditional law for each variable, given its `parents`."""

    def __init__(
        self,
        sizes: Mapping[str, int],
        parents: Mapping[str, Sequence[str]],
        chances: Chances,
        alike: Mapping[str, str],
    ) -> None:
        """Variables for which `alike` gives one name have one law."""
        self.names, self.sizes = list(sizes), sizes
        conditionals: dict[tuple[str, Outcome], list[Expr]] = {}
        self.weights: dict[Outcome, Expr] = {}
        for outcome in product(*map(range, sizes.values())):
            at = dict(zip(self.names, outcome, strict=True))
            keys = {name: (alike.get(name, name), tuple(at[p] for p in parents[name])) for name in self.names}
            for name, key in keys.items():
                if key not in conditionals:
                    # Two conditionals that agreed by chance would hide a dependence.
                    draws = (chances(sizes[name]) for _ in range(REDRAWS))
                    others = [law for (owner, _), law in conditionals.items() if owner == key[0]]
                    conditionals[key] = next(chain((law for law in draws if law not in others), others))
            self.weights[outcome] = Mul(*(conditionals[key][at[name]] for name, key in keys.items()))

    def entangle(self) -> None:
        """Makes all the variables together dependent, and leaves the law of any fewer as it is."""
        shift = min(self.weights.values()) / 2
        for outcome in product(*[(0, 1)] * len(self.names)):
            self.weights[outcome] += (-1) ** sum(outcome) * shift

    def marginal(
        self, names: Iterable[str], weights: Mapping[Outcome, Expr] | None = None
    ) -> dict[Outcome, Expr]:
        places = [self.names.index(name) for name in names]
        terms: dict[Outcome, list[Expr]] = {}
        for outcome, weight in (weights or self.weights).items():
            terms.setdefault(tuple(outcome[place] for place in places), []).append(weight)
        return {outcome: Add(*parts) for outcome, parts in terms.items()} if places else {(): S.One}

    def tilted(self, parameters: Sequence[Expr]) -> dict[Outcome, Expr]:
        """Weights that depend smoothly on `parameters`, and stay positive."""

        def tilt(place: int) -> Expr:
            terms = (Rational((3 * place + 5 * k) % 7 - 3 or 4, 3) * x for k, x in enumerate(parameters))
            return 1 + Add(Rational(place % 3, 2), *terms) ** 2

        raw = {outcome: weight * tilt(place) for place, (outcome, weight) in enumerate(self.weights.items())}
        mass = Add(*raw.values())
        return {outcome: weight / mass for outcome, weight in raw.items()}


def independence(names: Sequence[str], groups: Iterable[frozenset[str]], alike: Collection[str]) -> Graph:
    """Keeps each group independent, and as little else as it can. Only a root shares its law with others."""
    apart = {frozenset(pair) for group in groups for pair in combinations(group, 2)}
    parents: dict[str, list[str]] = {}
    line: dict[str, set[str]] = {}  # each variable with its ancestors
    for name in sorted(names, key=lambda name: (name not in alike, -sum(name in pair for pair in apart))):
        barred = set().union(*(line[other] for other in line if frozenset((name, other)) in apart))
        parents[name] = [other for other in line if not line[other] & barred and name not in alike]
        line[name] = {name}.union(*(line[parent] for parent in parents[name]))
    return parents, all(line[a] & line[b] or {a, b} in apart for a, b in combinations(names, 2))


def factorised(
    names: Sequence[str], stated: Mapping[str, Sequence[str]], scopes: list[frozenset[str]]
) -> Graph:
    """Keeps the `stated` parents. `scopes` are the variables of each premise, which is silent on others."""
    first = [name for name in names if name not in stated and any(name in scope for scope in scopes)]
    order = list(dict.fromkeys([*first, *stated, *names]))
    nested = all(inner <= outer for inner, outer in pairwise([frozenset(first), *sorted(scopes, key=len)]))
    return {name: list(stated.get(name, order[:place])) for place, name in enumerate(order)}, nested
