"""Points of the domain, which show at once that a sign cannot be proved. No proof ever rests on them."""

from __future__ import annotations

from itertools import islice
from random import Random
from typing import TYPE_CHECKING

from flint import acb, arb, ctx, fmpq, fmpq_mpoly

from stepcheck.methods.exact.terms import MAX_KERNELS, Kernel, Term

if TYPE_CHECKING:
    from stepcheck.methods.exact.field import Field

SCALES = (1, 1 / 8, 6, 1, 2, 1 / 2)  # of the distance from a lone bound, at each point that is tried
WANTED = 3
BITS = 128
NOISE = fmpq(1, 2**40)


class Sample:
    """Values are rational approximations, and None where a kernel is not real or has no method."""

    def __init__(self, seed: int) -> None:
        self.random, self.scale = Random(seed), SCALES[seed]
        self.values = [fmpq()] * MAX_KERNELS
        self.tried = self.lacking = 0  # a bit for each kernel

    def __call__(self, term: Term) -> fmpq | None:
        for kernel in term.kernels:
            if not self.tried & kernel.bit:
                self.tried |= kernel.bit
                if (value := self._value(kernel)) is None:
                    self.lacking |= kernel.bit
                else:
                    self.values[kernel.index] = value
            if self.lacking & kernel.bit:
                return None
        bottom = self._at(term.den)
        return self._at(term.num) / bottom if bottom else None

    def _at(self, polynomial: fmpq_mpoly) -> fmpq:
        return fmpq(1) if polynomial.is_one() else polynomial(*self.values)

    def _value(self, kernel: Kernel) -> fmpq | None:
        if not kernel.real or kernel.leading:
            return None
        if kernel.variables == kernel.bit:
            return self._drawn(kernel)
        args = [self(arg) for arg in kernel.args if kernel.head.ball]
        if kernel.head.ball is None or not all(arg is not None and abs(arg) < 60 for arg in args):
            return None
        with ctx.workprec(BITS):
            ball = kernel.head.ball(*map(acb, args))
            return ball.real.mid().fmpq() if abs(ball) < 2**40 and ball.rad() < arb(NOISE) ** 2 else None

    def _drawn(self, symbol: Kernel) -> fmpq | None:
        lows, highs = (
            [self(end) for end, _ in ends if end.variables < symbol.bit]
            for ends in (symbol.lower, symbol.upper)
        )
        if None in lows or None in highs:
            return None
        low, high = max(map(fmpq, lows), default=None), min(map(fmpq, highs), default=None)
        share = fmpq(self.random.randint(3, 61), 64)
        step = fmpq(int(self.scale * self.random.randint(32, 96)), 61)
        if low is None:
            value = step * (4 * share - 2) if high is None else high - step
        else:
            value = low + (step if high is None else (high - low) * share)
        return fmpq((value + fmpq(1, 2)).floor()) if symbol.integer else value


def samples_of(field: Field) -> list[Sample]:
    """A few that are seen to meet all that is known of the symbols."""
    symbols = [kernel for kernel in field.kernels if kernel.variables == kernel.bit and not kernel.degree]
    margins = [
        fact for fact, _ in field.facts if all(x.label is not None for x in field.each(fact.variables))
    ]
    for x in (symbol for symbol in symbols if symbol.label is not None and symbol.real):
        margins += [x.term - end for end, _ in x.lower] + [end - x.term for end, _ in x.upper]

    def is_inside(sample: Sample) -> bool:
        return all((value := sample(margin)) is not None and value >= 0 for margin in margins)

    return list(islice(filter(is_inside, map(Sample, range(len(SCALES)))), WANTED))
