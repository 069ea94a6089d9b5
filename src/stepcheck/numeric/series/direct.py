"""Adding terms one by one, and deciding whether the rest is negligible."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from flint import acb, arb, ctx

from stepcheck.numeric.numbers import widened
from stepcheck.numeric.series.sequence import Sequence, error_size, largest, size, two_to
from stepcheck.numeric.value import Trust

BLOCK = 8

# From an index onward, no term is larger than this multiple of the one before. None: not known there.
RatioBound = Callable[[int], arb | None]


@dataclass
class Head:
    """The terms from `first` on, as far as they have been needed."""

    sequence: Sequence
    first: int
    bits: int
    costly: bool  # a term is itself a sum or an integral, and may take the longer the later it is
    terms: list[acb] = field(default_factory=list)
    sizes: list[float] = field(default_factory=list)  # of the largest term in each block
    floor: float = -math.inf  # the size of what is lost to rounding anyway

    @property
    def end(self) -> int:
        return self.first + len(self.terms)

    def extend_to(self, end: int) -> None:
        at = self.sequence.at
        with ctx.workprec(self.bits + 16):
            while self.end < end:
                block = [at(n) for n in range(self.end, self.end + BLOCK)]
                self.terms += block
                self.sizes.append(max(map(size, block)))
                noise = error_size(sum(block, acb(0)))
                self.floor = max(self.floor, self.sizes[-1] - self.bits, noise + 12)

    def total(self, end: int) -> acb:
        self.extend_to(end)
        with ctx.workprec(self.bits + 16):
            return sum(self.terms[: end - self.first], acb(0))


def add_up(
    head: Head, onset: int, most: int, horizon: int, ratio_bound: RatioBound | None, cover: Sequence | None
) -> tuple[acb, Trust] | None:
    """The sum, if the terms become negligible after `onset`, within `most` terms, and stay so.

    Terms that may vanish at most indices are judged by `cover`, a smooth bound on them.
    """
    head.extend_to(max(onset, head.first + 2 * BLOCK))
    while True:
        sizes, floor = head.sizes, head.floor
        if floor == math.inf:
            return head.total(head.end), Trust.ENCLOSED  # not finite, which calls for more precision
        if ratio_bound and sizes[-1] < floor + 64 and (ratio := ratio_bound(head.end - 1)) is not None:
            with ctx.workprec(head.bits + 16):
                rest = head.terms[-1].abs_upper() * ratio / (1 - ratio)
                if size(rest) <= floor:
                    return widened(head.total(head.end), rest), Trust.ENCLOSED
        recent = max(sizes[-max(1, len(sizes) // 8) :])
        if recent + min(10, math.log2(len(head.terms))) <= floor:
            late = _late_bound(head, cover, most, horizon) if cover else _late_term(head, horizon)
            if late is None:
                with ctx.workprec(head.bits + 16):
                    return widened(head.total(head.end), two_to(floor + 4)), Trust.TWO_METHODS
            if late - head.first > most:
                return None
            head.extend_to(late + 2)
        if len(head.terms) >= most or (len(sizes) >= 4 and _hopeless(head, most)):
            return None
        head.extend_to(head.end + BLOCK * (1 + len(sizes) // 8))


def _hopeless(head: Head, most: int) -> bool:
    """Whether, judged when the count has just doubled, even the last of `most` terms would matter."""
    count = len(head.sizes)
    if count not in (4, 16) and not 64 <= count < 72:
        return False
    last = [
        head.sequence.probe(head.first + most + j, 4, head.floor - 8, 1024) for j in (0, 1) if not head.costly
    ]
    if last and all(term.is_finite() for term in last):
        return size(largest(last)) > head.floor
    fall = max(head.sizes[count // 4 : count // 2]) - max(head.sizes[-(count // 4) :])
    return (count > 4 or 0 <= fall < 8) and head.sizes[-1] - 4 * fall * most / len(head.terms) > head.floor


def _late_bound(head: Head, cover: Sequence, most: int, horizon: int) -> int | None:
    """An index ahead up to which the terms must be added, since their bound is not negligible."""
    end = max(head.end, len(head.terms))
    places = [end, 2 * end, 8 * end, 32 * end, *([] if head.costly else [3 << horizon])]
    for place in places:
        bound = cover.probe(place, 4, head.floor - 2 * horizon, 4 * horizon + 256)
        if not bound.is_zero() and size(bound) + math.log2(place) > head.floor:
            last = cover.probe(head.first + most, 4, most=256)
            hopeless = head.floor > -math.inf and size(last) > head.floor
            return head.first + most + 1 if hopeless else place + place // 4
    return None


def _late_term(head: Head, horizon: int) -> int | None:
    """An index ahead whose term matters: a late peak, or the rise of a series such as n! / 10**(6n)."""
    end, floor = max(head.end, len(head.terms)), head.floor
    places = [2 * end, 3 * end, 4 * end] if head.costly else [2 * end, 8 * end, 32 * end, 3 << horizon]
    sizes = []
    for place in places:
        pair = [head.sequence.probe(place + j, 4, floor - 2 * horizon, 4 * horizon + 256) for j in (0, 1)]
        known = [term for term in pair if term.is_finite() and not term.contains(0)]
        sizes.append(size(largest(known)) if known else None)
        if known and size(largest(known)) + math.log2(place) > floor:
            return place
    first, second, third, *far = sizes
    if first is not None and -math.inf < head.sizes[-1] < first - 2 and end < 2 * len(head.terms) + 64:
        return places[0]  # negligible, but on the way up to a peak that may lie between these places
    if far in ([], [None]) and first is not None and second is not None and third is not None:
        early, late = (second - first) / (places[1] - places[0]), (third - second) / (places[2] - places[1])
        if late > early + (0.3 if head.costly else 1):
            return 3 << horizon
    return None
