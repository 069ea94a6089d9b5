"""The sum of a series from a first index to infinity."""

from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from flint import acb, ctx
from sympy import Expr, Symbol

from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.numbers import NAN, is_real, widened
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series import binding, direct, dirichlet, irregular, peaks, shape
from stepcheck.numeric.series.direct import Head
from stepcheck.numeric.series.hypergeometric import ratio_bound
from stepcheck.numeric.series.sequence import confirmed, two_to
from stepcheck.numeric.series.splitting import by_waves
from stepcheck.numeric.series.swings import Swings, swings
from stepcheck.numeric.value import Trust, Unresolved

MOST_TERMS = 40_000
TERMS_PER_BIT = 6  # a series that needs more is cheaper to extrapolate


@dataclass(frozen=True)
class Series:
    """The terms at direction * n, for n from `first` to infinity."""

    term: Expr
    index: Symbol
    first: int
    direction: int = 1

    def scales(self, scope: Scope) -> binding.Scales:
        return binding.scales(_varying_factors(self.term, self.index), self.index, scope)

    @property
    def place(self) -> binding.Place | None:
        return None if self.direction > 0 else lambda n, _: -n

    def onset(self, scope: Scope, scale: int) -> int:
        finders = (binding.onset, peaks.last_takeover)
        onset = max(self.first, *(find(self.term, self.index, scope, scale, self.place) for find in finders))
        if onset - self.first > MOST_TERMS:
            raise Unresolved(f"the terms settle only beyond {self.index} = {self.first + MOST_TERMS}")
        return onset


@lru_cache(maxsize=4096)
def _varying_factors(term: Expr, index: Symbol) -> sp.Tuple:
    """A constant factor, however large, sets no scale for the index."""
    return sp.Tuple(*(factor for factor in sp.Mul.make_args(term) if factor.has(index)))


def total(series: Series, outer: Scope) -> acb:
    scope = binding.at_midpoints(sp.Tuple(series.term), outer)
    if scope is None:
        return NAN
    bits, scales = ctx.prec, series.scales(scope)
    terms = binding.sequence(series.term, series.index, scope, series.place)
    if series.direction > 0:
        known = dirichlet.total(series.term, series.index, series.first, outer, terms)
        if known is not None:
            return known
    head = Head(terms, series.first, bits, series.term.has(*BINDERS))
    onset = series.onset(scope, scales.scale)
    bound = ratio_bound(series.term, series.index, scope) if series.direction > 0 else None
    swinging = None if bound else swings(series.term, series.index, scope, series.place, whole=True)
    cover = swinging.bound if swinging and swinging.spiky else None

    def added(most: int) -> tuple[acb, Trust] | None:
        return direct.add_up(head, onset, most, scales.horizon, bound, cover)

    found = added(onset - series.first + TERMS_PER_BIT * bits)
    if found is None:
        try:
            scales.require_reach()
            found = by_waves(series.term, series.index, series.direction, head, onset, scales.horizon, scope)
        except Unresolved:
            scope.check_time()
            found = added(len(head.terms) if head.costly else onset - series.first + MOST_TERMS // 3)
            if found is None:
                scales.require_reach()
                found = _without_law(series, head, onset, scales, swinging, scope)
    value, trust = found
    if all(map(is_real, head.terms)):
        value = acb(value.real)
    if scope is not outer:
        value, trust = widened(value, two_to(head.floor + bits // 4)), min(trust, Trust.TWO_METHODS)
    scope.lower_trust(trust)
    return value


def _without_law(
    series: Series, head: Head, onset: int, scales: binding.Scales, swinging: Swings | None, scope: Scope
) -> tuple[acb, Trust]:
    """Erratic terms get a bound on their rest. Others get an estimate, or failing that the bound."""
    spiky = swinging is not None and swinging.spiky
    erratic = swinging is not None and shape.is_erratic(swinging.parts, series.index, spiky)

    def bounded() -> acb | None:
        if not swinging or head.costly:
            return None
        return irregular.within_bound(head, onset, swinging.bound, scales.horizon, scope.careful)

    if erratic and (value := bounded()) is not None:
        return value, Trust.TWO_METHODS
    irregular.require_vanishing(head, scales.horizon, scales.scale, swinging if spiky else None)
    if erratic:  # a phase that is not linear may stand still beyond the terms that an estimate sees
        raise Unresolved("the terms step or swing erratically, and no bound shows that their sum converges")
    try:
        if scales.scale > irregular.PLAIN_SCALE or scales.detail > 2 * irregular.PLAIN_SCALE:
            raise Unresolved("the terms follow no simple law, and may change far out")
        stepped = series.term.has(*shape.ROUGH)  # extrapolation finds false limits for these
        estimates = irregular.estimates(head, onset, stepped, 128 if head.costly else 4096)
        rest, trust = confirmed(estimates, scope.careful)
    except Unresolved:
        if (value := bounded()) is None:
            raise
        return value, Trust.TWO_METHODS
    return head.total(onset) + rest, trust
