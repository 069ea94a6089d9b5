"""One inequality at fixed sizes, as a function to be minimised."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, product

import numpy as np
from sympy import Basic, Expr, IndexedBase, Integral, Symbol

from stepcheck.domain import Kind
from stepcheck.methods.points.comparison import STRICT
from stepcheck.methods.points.effort import depth
from stepcheck.methods.points.landscape import Axis, axes_of
from stepcheck.methods.points.numbers import Point, real_place
from stepcheck.methods.points.region import region_of, with_values
from stepcheck.methods.sampling.trend import opposed_terms
from stepcheck.methods.worst.batches import ROUNDING, Batch
from stepcheck.methods.worst.descent import descend
from stepcheck.methods.worst.shapes import Shaped
from stepcheck.methods.worst.unknowns import Unknown, draws
from stepcheck.numeric.doubles.arrays import Array
from stepcheck.numeric.value import Unsupported

DRAWS = 160
ROUNDS = 60
FEWEST_ROUNDS = 6
WORK = 3.5e7  # elements that one problem may compute
CHUNK = 2e6  # elements at a time
CLEARLY = -0.02  # a margin that survives rounding to simple numbers
UNOPPOSED = 1e3  # the margin where the sides have opposite signs
APART = 0.05  # one start has at least this margin, since those near a tie tend to slide into it
RELATIVE_STARTS = 3
NARROWING = np.array([-3.0, -6.0, -9.0])  # logarithms of a feature's width
MAX_LATTICE = 8  # coordinates, each of which is tried at 0, 1 and -1


@dataclass(frozen=True)
class Worst:
    """The weakest setting that was found. Its margin is the logarithm of the ratio of the sides."""

    coordinates: Array
    margin: float  # with all errors counted in the claim's favour
    blur: float  # the part of the margin that is error
    gap: float  # the least difference of the sides, at any setting
    tied: Array  # a moderate setting at which the sides could not be told apart, or None


class Problem:
    """`sizes` fixes the integers."""

    def __init__(self, shaped: Shaped, sizes: Point) -> None:
        self.shaped, self.sizes = shaped, sizes
        self.claim = claim = shaped.case.claim
        self.features = [member for member in shaped.members.values() if member.has_feature]
        self.terms = opposed_terms(claim)
        sides = claim.sides
        self.coarse = sides.has(Integral) and depth(sides) > 1
        self.domain = with_values(claim.domain, sizes)
        # Bounds on one symbol are built into its coordinates, and a hole is left to the exact test.
        self.conditions = [c for c in self.domain.conditions if c.rel_op[0] in "<>" and c.free_symbols]
        with np.errstate(all="ignore"):
            trial = self._batch({symbol: np.ones(1) for symbol in self.domain.kinds}, None)
            for term, _ in self.terms:
                trial(term)
        self.cost = trial.work[0] + 50  # of one setting
        labels = {base.label for base in sides.atoms(IndexedBase)}
        names = [s for s in self.domain.symbols if s not in labels or s in trial.reached]
        self.unknowns = [self._unknown(name, trial.reached.get(name, [])) for name in names]
        self.spans = list(pairwise([0, *accumulate(unknown.size for unknown in self.unknowns)]))
        self.dimension = sum(unknown.size for unknown in self.unknowns)
        self.columns = {name: start for name, (start, _) in zip(names, self.spans, strict=True)}
        self.conditions = [c for c in self.conditions if c.free_symbols <= self.columns.keys()]

    def _unknown(self, name: Symbol, indices: list[list[int]]) -> Unknown:
        axis, *imaginary = axes_of(region_of(self.domain), name)
        allowed = self.domain.choices.get(name, ())
        if allowed:
            places = [at for value in allowed if (at := real_place(value)) is not None]
            if len(places) < len(allowed):
                raise Unsupported("a choice among complex numbers")
            axis = Axis(name, min(places), max(places) + (len(places) == 1))
        first, shape = tuple(map(min, indices)), tuple(max(seen) - min(seen) + 1 for seen in indices)
        return Unknown(
            name, axis, self.domain.kinds[name] is Kind.COMPLEX and bool(imaginary), first, shape, allowed
        )

    def _batch(self, values: dict[Basic, Array], data: dict[Basic, tuple[Array, list[int]]] | None) -> Batch:
        known = {name: (value, ROUNDING * np.abs(value)) for name, value in values.items()}
        known |= {symbol: (np.float64(int(size)), 0.0) for symbol, size in self.sizes.items()}
        return Batch(known, data, [(values[m.centre], values[m.width]) for m in self.features], self.coarse)

    def _values(self, rows: Array) -> dict[Basic, Array]:
        return {u.name: u.values(rows.T[a:b]) for u, (a, b) in zip(self.unknowns, self.spans, strict=True)}

    def _measured(self, rows: Array) -> Array:
        """For each row: the gap, its error, and the size of the terms that oppose the claim."""
        step = max(1, int(CHUNK / self.cost))
        if len(rows) > step:
            return np.hstack([self._measured(rows[k : k + step]) for k in range(0, len(rows), step)])
        values = self._values(rows)
        data = {u.name: (values[u.name], list(u.first)) for u in self.unknowns if u.shape}
        batch = self._batch({name: value for name, value in values.items() if name not in data}, data)
        gap, error, against = (np.zeros(len(rows)) for _ in range(3))
        for term, sign in self.terms:
            value, blur = batch(term)
            value = sign * np.where(np.abs(np.imag(value)) <= blur, np.real(value), np.nan)
            gap, error, against = gap + value, error + blur, against + np.maximum(-value, 0)
        entrywise = self._batch(values, data)
        for condition in self.conditions:
            met = np.asarray(entrywise(condition)[0] > 0)
            gap = np.where(met.all(axis=tuple(range(met.ndim - 1))), gap, np.nan)
        return np.array([gap, 2 * error + 1e-280, against if len(self.terms) > 1 else np.ones(len(rows))])

    @property
    def rounds(self) -> int:
        """Of the descent, within the work allowed."""
        return min(ROUNDS, int(WORK / (self.cost * (RELATIVE_STARTS + 1) * (self.dimension + 7))))

    def worst(self, seed: int, hints: list[Array], descending: bool = True) -> Worst:
        """Screens many starts, and descends from the weakest."""
        count = int(max(32, min(DRAWS, WORK / 4 / self.cost)))
        random = np.random.default_rng(seed)
        rows = np.vstack([draws(self.unknowns, count, random), *hints, *self._narrow(count, random)])
        if self.claim.relation in STRICT and 0 < self.dimension <= MAX_LATTICE:  # a tie needs an exact case
            lattice = np.array(list(product((0.0, 1.0, -1.0), repeat=self.dimension)))
            parts = [
                u.coordinates(lattice[:, a:b]) for u, (a, b) in zip(self.unknowns, self.spans, strict=True)
            ]
            rows = np.vstack([np.hstack(parts)[: int(WORK / self.cost)], rows])
        with np.errstate(all="ignore"):
            measured = self._measured(rows)
            if descending and self.dimension and CLEARLY <= _margins(measured).min() < np.inf:
                ends = self._descents(rows, measured, random)
                rows, measured = np.vstack([rows, ends]), np.hstack([measured, self._measured(ends)])
            margins, (gap, error, against) = _margins(measured), measured
            reach = np.abs(rows).max(axis=1, initial=0)
            best = np.lexsort((reach, np.maximum(margins, CLEARLY)))[0]
            blur = error[best] / (against + gap + error)[best]
            tie = self._tie(rows, measured) if self.claim.relation in STRICT else None
            least = np.min(gap + error, where=np.isfinite(margins), initial=1e300)
        return Worst(rows[best], float(margins[best]), float(blur), float(least), tie)

    def _tie(self, rows: Array, measured: Array) -> Array:
        """A row at which the sides meet. Towards an edge of the domain they may close in and never do."""
        gap, error, _ = measured
        edged = any(u.axis.low is not None or u.axis.high is not None for u in self.unknowns)
        exact = (gap <= error) & (error < 1e-9)
        close = (_margins(measured) < 1e-5) & (gap < (1e4 if edged else 1e8) * error)
        touching = (exact | close) & (np.abs(rows).max(axis=1, initial=0) < (2 if edged else 5))
        batch = self._batch(self._values(rows), {})
        for condition in self.domain.conditions:
            if condition.rel_op in ("!=", "<", ">") and condition.free_symbols <= batch.known.keys():
                clear = np.abs(batch(condition.lhs)[0] - batch(condition.rhs)[0]) > 1e-2
                touching &= clear.all(axis=tuple(range(clear.ndim - 1)))
        tied = np.flatnonzero(touching)
        return rows[tied[np.argmax(exact[tied])]] if len(tied) else None

    def _narrow(self, count: int, random: np.random.Generator) -> list[Array]:
        """Starts at which all functions have one narrow feature at the same telling place."""
        if not self.features:
            return []
        rows = draws(self.unknowns, count, random)
        widths = random.uniform(-9, -1, count)
        centres = random.choice(self.shaped.places, count) + np.exp(widths) * random.choice(
            [0, 0, 2, -2], count
        )
        numbers = random.normal(0, 1, (count, 10)) * random.choice([0.2, 1.0, 3.0], (count, 1))
        numbers[:, 3] *= random.random(count) < 0.5  # a slope would swamp a power
        numbers[:, 0] = random.choice([0.0, 0.0, -3.0, 0.9], count)  # the constant term, or its logarithm
        for member in self.features:
            settings = [(member.centre, np.arcsinh(centres)), (member.width, widths)]
            for symbol, values in [*settings, *zip(member.numbers, numbers.T, strict=True)]:
                if symbol in self.columns:
                    rows[:, self.columns[symbol]] = values
        return [rows]

    def _descents(self, rows: Array, measured: Array, random: np.random.Generator) -> Array:
        margins = _margins(measured)
        ranked = np.argsort(margins, kind="stable")[: np.isfinite(margins).sum()]
        loose = [row for row in ranked if margins[row] > 1e-6] or ranked  # a tie has no slope
        narrowest = min(loose, key=lambda row: measured[0, row] + measured[1, row])
        apart = [row for row in loose[len(loose) // 8 :] if margins[row] > APART] or loose
        starts = rows[[loose[0], loose[len(loose) // 16], apart[len(apart) // 16], narrowest]]
        starts[1:] += random.normal(0, 0.02, starts[1:].shape)  # a symmetric start may be a saddle
        # One more keeps its feature at a telling place, since a step is far wider than a narrow feature.
        centres = [self.columns[member.centre] for member in self.features]
        placed = np.isin(rows[loose][:, centres], np.arcsinh(self.shaped.places)).all(axis=1)
        starts = np.vstack([starts, rows[loose][placed][: bool(centres)]])

        def objective(x: Array, owners: Array) -> Array:
            x[np.ix_(owners > RELATIVE_STARTS, centres)] = starts[-1, centres]
            return _margins(self._measured(x), relative=owners != RELATIVE_STARTS)

        return descend(objective, starts, self.rounds, CLEARLY)

    def margins_when_narrowed(self, found: Worst) -> list[float]:
        """If the weakest function has a very narrow feature: the least margins as it narrows at an end."""
        narrow = [m for m in self.features if found.coordinates[self.columns[m.width]] < NARROWING[0]]
        if not narrow:
            return []
        widths, centres = [self.columns[m.width] for m in narrow], [self.columns[m.centre] for m in narrow]
        places = np.arcsinh(self.shaped.places)
        nearest = places[np.abs(found.coordinates[centres, None] - places).argmin(axis=1)]

        def objective(rows: Array, owners: Array) -> Array:
            rows[:, widths], rows[:, centres] = NARROWING[owners, None], nearest
            return _margins(self._measured(rows))

        with np.errstate(all="ignore"):
            ends = descend(objective, np.tile(found.coordinates, (len(NARROWING), 1)), self.rounds, CLEARLY)
            return list(objective(ends, np.arange(len(ends))))

    def hints(self, smaller: "Problem", found: Worst) -> list[Array]:
        """Starts made from what was weakest at a smaller size."""
        if not self.unknowns or [u.name for u in smaller.unknowns] != [u.name for u in self.unknowns]:
            return []
        pairs = zip(self.unknowns, smaller.unknowns, smaller.spans, strict=True)
        parts = [unknown.stretched(found.coordinates[a:b], other) for unknown, other, (a, b) in pairs]
        return [np.concatenate(pieces) for pieces in zip(*parts, strict=True)]

    def exact_settings(self, coordinates: Array) -> Iterator[dict[Basic, Expr]]:
        """Ever finer roundings, by symbol and by entry."""
        for digits in (0, 1, 2, 4, 8):
            values: dict[Basic, Expr] = dict(self.sizes)
            for unknown, (a, b) in zip(self.unknowns, self.spans, strict=True):
                for indices, value in unknown.exact(coordinates[a:b], digits):
                    values[IndexedBase(unknown.name)[indices] if indices else unknown.name] = value
            yield values


def _margins(measured: Array, relative: Array = True) -> Array:
    """A gap that is not relative still has a slope where the sides have opposite signs."""
    gap, error, against = measured
    plain = np.arcsinh(gap + error)
    share = (gap + error) / against
    ratio = np.where(against > 1e-250, np.where(share > 0, np.log1p(share), share), UNOPPOSED + plain)
    margins = np.where(relative, ratio, plain)
    return np.where(np.isfinite(margins), margins, np.inf)
