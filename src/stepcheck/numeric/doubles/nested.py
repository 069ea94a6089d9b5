"""Adaptive quadrature of nested integrals. The inner integrals of many nodes are done at once."""

from contextlib import suppress

import numpy as np
import sympy as sp
from flint import acb, arb
from sympy import Basic

from stepcheck.numeric.doubles.arrays import Array, Run, Values, vectorised
from stepcheck.numeric.doubles.panels import (
    CLUSTERED,
    PLAIN,
    REACH,
    WINDOW,
    Panels,
    first_panels,
    joined,
    kronrod,
)
from stepcheck.numeric.doubles.shapes import reordered, shape
from stepcheck.numeric.forms import inner_integrals, peel
from stepcheck.numeric.numbers import around, widened
from stepcheck.numeric.polynomials import Quadratic
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Trust, Unresolved
from stepcheck.trees import free_symbols

TOLERANCES = (2.0**-42, 2.0**-33)  # in two variables, and in more
ROUNDING = 2.0**-47
USEFUL = 2.0**-20  # a relative error above this is no answer
ROUGH_BITS = 30
MAX_ROUNDS = 45
MAX_PANELS = 400  # at a time, for one integral
MAX_EVALUATIONS = 30_000_000
BATCH = 600  # panels, so that the arrays stay in the cache
# No sample differs from zero, as where a parameter closes the support. That may agree, but refutes nothing.
VANISHING = acb(arb(0, 1e-280))
STEEP = 12.0
STEEP_CUTS = (0.0, -6.0, 6.0, -40.0, 40.0)


def integrate_nested(integral: sp.Integral, scope: Scope) -> acb:
    integral = reordered(integral)
    value, clustered = _first_useful(integral, scope, 20, (False, True), 0.0)
    if 0 < value.rel_accuracy_bits() < ROUGH_BITS and (mirrored := _mirrored(integral)) is not None:
        with suppress(Unresolved):
            found = _first_useful(mirrored, scope, 20, (True,), 0.0)
            if found[0].rad() < value.rad():
                integral, (value, clustered) = mirrored, found
    if not scope.careful or value is VANISHING:
        scope.lower_trust(Trust.ONE_METHOD)
        return value
    other, _ = _first_useful(integral, scope, 13, (clustered, not clustered), 2.0**-50)
    gap = abs(value.mid() - other.mid())
    scope.lower_trust(Trust.TWO_METHODS if gap < 2**10 * (value.rad() + other.rad()) else Trust.ONE_METHOD)
    return widened(value, 2 * gap + other.rad())


def _mirrored(integral: sp.Integral) -> sp.Integral | None:
    """Over a box, measured from its upper corner: doubles resolve a singular end only if it lies at 0."""
    if integral.function.has(sp.Integral) or not all(
        end.is_number and end.is_finite for _, *ends in integral.limits for end in ends
    ):
        return None
    body = integral.function.xreplace({x: high - x for x, _, high in integral.limits})
    body = body.replace(lambda node: node.is_Add and node.is_polynomial(), sp.expand)
    return sp.Integral(body, *((x, 0, high - low) for x, low, high in integral.limits))


def _first_useful(
    integral: sp.Integral, scope: Scope, order: int, maps: tuple[bool, ...], jitter: float
) -> tuple[acb, bool]:
    found, tolerance = [], TOLERANCES[_depth(integral) > 2]
    for clustered in maps:
        run = Run(scope, order, tolerance, clustered, jitter)
        with np.errstate(all="ignore"):
            try:
                value, error, mass = (array[0] for array in _integrals(integral, {}, 1, run))
            except Unresolved:
                scope.check_time()
                continue
        if mass == 0 and free_symbols(integral):
            return VANISHING, clustered
        if np.isfinite(value) and mass > 1e-280 and error < USEFUL * mass:
            enclosure = around(acb(complex(value)), arb(float(error)), not np.iscomplexobj(value))
            found.append((error, enclosure, clustered))
            if error < 2**6 * tolerance * mass:
                break
    if not found:
        raise Unresolved("the quadrature in several variables does not converge")
    return min(found, key=lambda attempt: attempt[0])[1:]


def _depth(integral: sp.Integral) -> int:
    body, x, _, _ = peel(integral)
    return 1 + max((_depth(inner) for inner in inner_integrals(body) if x in free_symbols(inner)), default=0)


def _evaluated(tree: Basic, values: Values, run: Run) -> tuple[Array, Array, Array]:
    """The tree's values, and how far the errors of its inner integrals, and their sizes, can move them."""
    variables = frozenset(values)
    function = vectorised(tree, variables)
    inner = {}
    for integral in inner_integrals(tree):
        if needed := [symbol for symbol in values if symbol in free_symbols(integral)]:
            arrays = np.broadcast_arrays(*(values[symbol] for symbol in needed))
            flat = {symbol: array.ravel() for symbol, array in zip(needed, arrays, strict=True)}
            inner[integral] = [
                a.reshape(arrays[0].shape) for a in _integrals(integral, flat, arrays[0].size, run)
            ]
    known = values | {integral: found[0] for integral, found in inner.items()}
    result = function(known, run)
    error: Array = 0.0
    size: Array = 0.0
    for integral, (value, radius, mass) in inner.items():
        moved = np.abs(function(known | {integral: value + radius}, run) - result)
        error, size = error + moved, size + np.where(radius > 0, moved * (mass / radius), 0)
    return result, error, size


def _layout(integral: sp.Integral, outer: Values, count: int, run: Run) -> tuple[Panels, Array]:
    """The first panels, and for each integral the sign of its direction: NaN if its range is unknown."""
    body, x, *limits = peel(integral)

    def at(tree: Basic) -> Array:
        return np.broadcast_to(_evaluated(tree, outer, run)[0], count)

    a, b = map(at, limits)
    if np.iscomplexobj(a) or np.iscomplexobj(b):
        raise Unresolved("complex limits in several variables")
    low, high = np.minimum(a, b), np.maximum(a, b)
    form = shape(body, x)
    centre, deviation = np.zeros(count), np.full(count, np.nan)
    if form.exponent:
        linear, square = (at(term).real for term in form.exponent[1:])
        weighted = square < 0
        centre = np.where(weighted, -linear / (2 * square), 0)
        deviation = np.where(weighted, (-2 * square) ** -0.5, np.nan)
    scale = np.nan_to_num(np.fmin(deviation, high - low), posinf=1.0)
    cuts = [np.where(np.isnan(deviation) & (np.isfinite(low) | np.isfinite(high)), np.nan, centre)]
    flat = np.zeros(count, bool)
    for bump in form.bumps:
        linear, square = (at(term).real for term in bump[1:])
        flat |= (linear == 0) & (square == 0)
        if np.any(abrupt := (square == 0) & (np.abs(linear) * scale > STEEP)):
            top = np.where(linear < 0, low, high)  # the end from which an exponential falls
            cuts += [np.where(abrupt, top - units / linear, np.nan) for units in STEEP_CUTS if units > 0]
        middle, width = -linear / (2 * square), (-2 * square) ** -0.5
        if np.any(apart := ~(np.abs(middle - centre) < 4 * deviation) | (STEEP * width < scale)):
            cuts += [np.where(apart, middle + k * WINDOW * width, np.nan) for k in (-1, 0, 1)]
    for kink in form.kinks:
        cuts += [root for root, _ in _roots(kink, at)]
    for feature in form.steep:
        for root, slope in _roots(feature, at):
            if np.any(steep := slope * scale > STEEP):
                cuts += [np.where(steep, root + units / slope, np.nan) for units in STEEP_CUTS]
    # A long finite piece must not hide the weight at its end.
    farthest = np.fmax.reduce(
        [np.where(np.isfinite(cut), np.abs(cut - centre), 0) for cut in (*cuts, low, high)]
    )
    for side in (-1, 1):
        start = np.maximum(side * (np.clip(centre, low, high) - centre), 0)
        edge = np.hypot(start, WINDOW * deviation)
        cuts.append(np.where(farthest - start > 2 * (edge - start), centre + side * edge, np.nan))
    inside = [np.clip(np.where(np.isnan(cut), low, cut), low, high) for cut in cuts]
    rows = np.sort(np.stack([low, high, *inside], axis=1), axis=1)
    return first_panels(rows, centre, deviation, run.clustered, flat), np.where(a == b, 0, np.sign(b - a))


def _roots(terms: Quadratic, at: Array) -> list[tuple[Array, Array]]:
    """The real zeros, or else the turning point, with the rate at which the polynomial leaves each."""
    c, b = at(terms[0]).real, at(terms[1]).real
    if terms[2] == 0:
        return [(-c / b, np.abs(b))]
    a = at(terms[2]).real
    root = np.sqrt(np.maximum(b * b - 4 * a * c, 0))
    q = -(b + np.copysign(root, b)) / 2
    slope = np.maximum(root, np.sqrt(np.abs(a)))
    return [(q / a, slope), (np.where(root > 0, c / q, np.nan), slope)]


def _integrals(integral: sp.Integral, outer: Values, count: int, run: Run) -> tuple[Array, Array, Array]:
    """For each of `count` settings of the outer variables: the value, its error and its size."""
    body, x, _, _ = peel(integral)
    panels, sign = _layout(integral, outer, count, run)
    if isinstance(body, sp.Integral) and np.all(panels.kind == PLAIN) and shape(body, x).exponent:
        run.largest.setdefault(body, 0.0)
    total, error, mass = np.zeros(count), np.zeros(count), np.zeros(count)

    def gathered(chosen: Array, amounts: Array) -> Array:
        if np.iscomplexobj(amounts):
            return gathered(chosen, amounts.real) + 1j * gathered(chosen, amounts.imag)
        return np.bincount(panels.owner[chosen], amounts[chosen], count)

    for rounds_left in range(MAX_ROUNDS, -1, -1):
        if not len(panels):
            break
        batches = [_sums(body, x, panels[k : k + BATCH], outer, run) for k in range(0, len(panels), BATCH)]
        value, change, noise, size, edge = (np.concatenate(column) for column in zip(*batches, strict=True))
        sizes = mass + gathered(slice(None), size)
        if integral in run.largest:  # where the outer weight is small, fewer digits will do
            run.largest[integral] = max(run.largest[integral], np.nanmax(sizes, initial=0))
        allowed = run.tolerance * np.fmax(sizes, run.largest.get(integral, 0) / 64)[panels.owner]
        crowded = np.bincount(panels.owner, minlength=count)[panels.owner] > (
            MAX_PANELS if count == 1 else 24
        )
        last = crowded | (rounds_left == 0)
        done = ~(change > allowed + 2 * noise + 1e-300) | last
        widen = done & panels.open & (edge > allowed / 8 + 1e-300) & ~last
        edge = np.where(last & panels.open & (edge > allowed), 1e4 * edge, edge)  # a tail of unknown length
        total = total + gathered(done, value)
        error += gathered(done, np.where(last, 8, 1) * change + noise + np.where(widen, 0, edge))
        mass += gathered(done, size)
        panels = joined([*panels[~done].halves(), panels[widen].beyond()])
    return total * sign, error + ROUNDING * mass, mass


def _sums(body: Basic, x: Basic, panels: Panels, outer: Values, run: Run) -> tuple[Array, ...]:
    """For each panel: the integral, its own error, that from within, its size, and what lies past it."""
    rule, weights, difference = kronrod(run.order)
    run.scope.check_time()
    run.evaluations += len(panels) * len(rule)
    if run.evaluations > MAX_EVALUATIONS:
        raise Unresolved("too many evaluations")
    u, nodes, slope = panels.nodes(rule)
    values = {symbol: array[panels.owner, None] for symbol, array in outer.items()} | {x: nodes}
    parts = _evaluated(body, values, run)
    f, inherited, inner_size = (part * slope for part in parts)
    f = np.broadcast_to(f, nodes.shape)
    size, noise, per_unit = np.abs(f), np.broadcast_to(inherited, nodes.shape), 2 / (panels.high - panels.low)
    outermost = np.broadcast_to(parts[0], nodes.shape)[:, -1]
    edge = np.where(panels.open, np.abs(outermost * (panels.stop - panels.start)) / 16, 0)
    if np.any(mapped := panels.kind >= CLUSTERED):
        # Close to an end, or far out, doubles fail. What is dropped there is judged by the last node before.
        lost = ~np.isfinite(size + noise + inner_size) & (np.abs(u) > 1.5) & mapped[:, None]
        f, size, noise, inner_size = (np.where(lost, 0, part) for part in (f, size, noise, inner_size))
        brink = (lost[:, 1:] != lost[:, :-1]) * (size[:, 1:] + size[:, :-1])
        ends = (panels.low == -REACH) * size[:, 0] + (panels.high == REACH) * size[:, -1]
        edge = edge + mapped * per_unit * (ends + brink.sum(axis=1))
    if np.any(inner_size):
        size = np.fmax(size, inner_size)
    return f @ weights, np.abs(f @ difference), noise @ weights, size @ weights, edge
