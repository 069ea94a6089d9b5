"""Takes an integrand or a summand apart, into products that tables and recurrences know."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import comb

from flint import fmpq

from stepcheck.methods.exact.algebra import at, factors, real_part
from stepcheck.methods.exact.field import Doubt, Question
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, require

MAX_PIECES = 200


@dataclass(frozen=True)
class Piece:
    """polynomial · exp(phase) · Π base**exponent · Π log(base) · Π erf(argument)."""

    polynomial: Term
    phase: Term
    # Principal powers. Under an integral, they are whole or of a positive base.
    powers: tuple[tuple[Term, Term], ...] = ()
    logs: tuple[Term, ...] = ()
    erfs: tuple[Term, ...] = ()

    def times_power(self, base: Term, exponent: Term) -> "Piece":
        total = sum((e for b, e in self.powers if b.same(base)), exponent)
        others = tuple((b, e) for b, e in self.powers if not b.same(base))
        return replace(self, powers=others if total.is_zero else (*others, (base, total)))


def varying(term: Term, t: Kernel) -> list[Kernel]:
    """The functions of `t` in `term`."""
    return [kernel for kernel in term.kernels if kernel is not t and kernel.variables & t.bit]


def monomials(term: Term, t: Kernel) -> list[Term]:
    """The summands of `term`, one for each product of functions of `t` in its numerator."""
    kernels = varying(term.top, t)
    return [
        c * term.field.product(k.term**p for k, p in zip(kernels, powers, strict=True))
        for powers, c in term.collect(kernels).items()
    ]


def separated(summand: Term, t: Kernel) -> Iterator[tuple[Term, Term]]:
    """For each power of `t` in the numerator: the factors that are free of `t`, and the others."""
    for power, coefficient in summand.powers(t).items():
        whole = coefficient * t.term**power
        body = summand.field.monomial((part, n) for part, n in factors(whole)[1] if part.depends_on(t))
        yield whole.over(body), body


def under_one_sign(gap: Term, totals: list[Kernel]) -> tuple[Term, Kernel, Term]:
    """`gap`, which is linear in these sums or integrals over one range, as a rest, a variable and a body."""
    first, groups, body = totals[0], gap.collect(totals), gap.field.zero
    rest = groups.pop((0,) * len(totals), gap.field.zero)
    assert first.bound is not None
    for powers, weight in groups.items():
        require(sum(powers) == 1)
        total = totals[powers.index(1)]
        assert total.bound is not None
        require(total.head is first.head and all(map(Term.same, total.args[:2], first.args[:2])))
        body += weight * at(total.args[2], total.bound, first.bound.term)
    return rest, first.bound, body


def pieces(term: Term, t: Kernel) -> list[Piece]:
    field = term.field
    found: list[Piece] = []
    for summand in monomials(term, t):
        constant, found_factors = factors(summand)
        start, waves = Piece(field.number(constant), field.zero), []
        for part, power in found_factors:
            kernel = part.kernel
            if not part.depends_on(t) or (power > 0 and part.polynomial(t)):
                start = replace(start, polynomial=start.polynomial * part.raised(power))
            elif kernel and kernel.head.name in ("cos", "sin") and power > 0:
                waves.append(list(_waves(kernel, power)))
            elif kernel and kernel is not t:
                start = _with_kernel(start, kernel, power, t)
            else:
                sign = field.sign(part) or 1
                start = replace(start, polynomial=start.polynomial * sign ** (power % 2))
                start = start.times_power(part * sign, field.number(power))
        for choice in product(*waves):
            weight, phase = field.product(w for w, _ in choice), field.sum(p for _, p in choice)
            _merge(found, replace(start, polynomial=start.polynomial * weight, phase=start.phase + phase))
    return [piece for piece in found if not piece.polynomial.is_zero]


def _merge(found: list[Piece], new: Piece) -> None:
    def rest(piece: Piece) -> list[Term]:
        return [piece.phase, *(term for pair in piece.powers for term in pair), *piece.logs, *piece.erfs]

    for index, old in enumerate(found):
        shapes = [(len(piece.powers), len(piece.logs), len(piece.erfs)) for piece in (old, new)]
        if shapes[0] == shapes[1] and all(map(Term.same, rest(old), rest(new))):
            found[index] = replace(old, polynomial=old.polynomial + new.polynomial)
            return
    require(len(found) <= MAX_PIECES)
    found.append(new)


def _waves(kernel: Kernel, power: int) -> Iterator[tuple[Term, Term]]:
    """A power of a cosine or a sine, as weights and phases of exponentials."""
    i, sine = kernel.term.field.i, kernel.head.name == "sin"
    for k in range(power + 1):
        weight = (-i) ** power * (-1) ** k if sine else i**0
        yield weight * fmpq(comb(power, k), 2**power), i * kernel.args[0] * (power - 2 * k)


def _with_kernel(piece: Piece, kernel: Kernel, power: int, t: Kernel) -> Piece:
    field, name, x = kernel.term.field, kernel.head.name, kernel.args[-1]
    if name == "exp":
        logs = [k for k in x.top.kernels if k.head.name == "log" and k.variables & t.bit]
        logs = [k for k in logs if k.real or (t.integer and field.positive(real_part(k.args[0])))]
        if len(logs) == 1 and not (exponent := x.over(logs[0].term)).depends_on(t):
            return piece.times_power(logs[0].args[0], exponent * power)
        return replace(piece, phase=piece.phase + x * power)
    if name == "parity":
        return replace(piece, phase=piece.phase + field.i * field.pi * x * power)
    if name == "root" and field.positive(x):
        return piece.times_power(x, power / kernel.args[0])
    if name == "log" and kernel.real and power > 0:
        return replace(piece, logs=piece.logs + (x,) * power)
    if name == "erf" and power > 0:
        return replace(piece, erfs=piece.erfs + (x,) * power)
    raise Stuck


def breakpoints(doubts: list[Doubt], t: Kernel) -> Iterator[Term]:
    """Values of `t` at which something that was in doubt changes sign."""
    for doubt in doubts:
        if doubt.question is Question.PARITY or doubt.term.variables.bit_length() != t.index + 1:
            continue
        field = doubt.term.field
        for part, _ in factors(doubt.term)[1]:
            lines = [part]
            if (kernel := part.kernel) and kernel.head.name in ("cos", "sin") and not t.integer:
                start = kernel.args[0] - (field.pi / 2 if kernel.head.name == "cos" else 0)
                lines = [start - field.pi * n for n in range(-4, 9)]
            for line in lines:
                if (c := line.polynomial(t)) and len(c) == 2 and line.is_real:
                    if field.nonzero(c[1]):
                        yield -c[0] / c[1]
                    else:
                        field.doubt(c[1])
