"""Operations on terms: factors, substitution, derivatives, real parts, enclosures and linear equations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from flint import acb, ctx, fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from stepcheck.methods.exact.terms import RING, Head, Kernel, Stuck, Term, TooLarge, require, split

if TYPE_CHECKING:
    from stepcheck.methods.exact.field import Field

MAX_FACTORED_DEGREE = 80
MAX_FACTORED_LENGTH = 600
MAX_REMEMBERED = 20_000
MAX_UNKNOWNS = 90
NEIGHBOURHOOD_BITS = 256
_FACTORED: dict[str, tuple[fmpq, list[tuple[fmpq_mpoly, int]]]] = {}


def factors(term: Term) -> tuple[fmpq, list[tuple[Term, int]]]:
    """A constant, and irreducible polynomials with their powers. 1 - cos² counts as sin²."""
    if kernel := term.kernel:
        return fmpq(1), [(kernel.term, 1)]
    sines = [term.field.kernels[k.index + 1] for k in term.kernels if k.head.name == "cos"]
    constant, found = fmpq(1), []
    for polynomial, direction in ((term.num, 1), (term.den, -1)):
        for sine in sines:
            while sine.degree == 2 and sine.rule.num and polynomial and not polynomial % sine.rule.num:
                polynomial /= sine.rule.num
                found.append((sine.term, 2 * direction))
        scale, pieces = _factored(polynomial, term.kernels)
        constant *= scale**direction
        found += [(term.like(piece), direction * power) for piece, power in pieces]
    return constant, found


def _factored(polynomial: fmpq_mpoly, kernels: list[Kernel]) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """FLINT's time grows with the number of variables in the ring, so it gets a ring of just these."""
    if polynomial.is_constant():
        return polynomial.leading_coefficient() if polynomial else fmpq(), []
    if len(polynomial) == 1:
        degrees = polynomial.degrees()
        pieces = [(k.generator, int(degrees[k.index])) for k in kernels if degrees[k.index]]
        return polynomial.leading_coefficient(), pieces
    if (key := str(polynomial)) not in _FACTORED:
        if len(_FACTORED) > MAX_REMEMBERED:
            _FACTORED.clear()
        small = polynomial.project_to_context(
            fmpq_mpoly_ctx.get(tuple(f"k{k.index}" for k in kernels), "lex")
        )
        content = small.term_content()
        if (small / content).total_degree() > MAX_FACTORED_DEGREE or len(small) > MAX_FACTORED_LENGTH:
            scale, pieces = content.factor()
            pieces.append((small / content, 1))
        else:
            scale, pieces = small.factor()
        _FACTORED[key] = scale, [(piece.project_to_context(RING), int(power)) for piece, power in pieces]
    return _FACTORED[key]


def shifted(coefficients: Sequence[Term], point: Term) -> list[Term]:
    """The coefficients of p(point + x), from those of p(x)."""
    result = list(coefficients)
    if not point.is_zero:
        for start in range(len(result) - 1):
            for index in range(len(result) - 2, start - 1, -1):
                result[index] += result[index + 1] * point
    return result


def _compose(polynomial: fmpq_mpoly, images: list[tuple[Kernel, Term]], rest: Callable[..., Term]) -> Term:
    if not images or polynomial.is_constant():
        return rest(polynomial)
    kernel, image = images[-1]
    terms = [(power, _compose(part, images[:-1], rest)) for power, part in split(polynomial, kernel)]
    return image.field.sum(part * image**power if power else part for power, part in terms)


def substitute(term: Term, values: Mapping[Kernel, Term], target: Field | None = None) -> Term:
    """The same formula at other values of some symbols, or in another field. Every check is made anew."""
    field = target or term.field
    changed = sum(kernel.bit for kernel in values)
    images = dict(values)

    def image(kernel: Kernel) -> Term:
        if kernel not in images:
            if not kernel.args:
                require(not kernel.variables)
                images[kernel] = field.kernels[kernel.index].term
            elif kernel.head.make is None:
                raise Stuck
            elif (bound := kernel.bound) is not None:
                *ends, body = kernel.args
                images[kernel] = kernel.head.make(
                    lambda value: substitute(body, {**values, bound: value}, target), *map(visit, ends)
                )
            else:
                images[kernel] = kernel.head.make(*map(visit, kernel.args))
        return images[kernel]

    def visit(part: Term) -> Term:
        kernels, num, den, mask = part.kernels, part.num, part.den, part.mask
        moved = [(k, image(k)) for k in kernels if target or k.variables & changed]
        if not moved and not target:
            return part

        def rest(polynomial: fmpq_mpoly) -> Term:
            return Term(field, polynomial, mask=0 if target else mask)

        top = _compose(num, moved, rest)
        return top if den.is_one() else top / _compose(den, moved, rest)

    return visit(term)


def at(term: Term, variable: Kernel, value: Term) -> Term:
    return substitute(term, {variable: value})


def derivative(term: Term, variable: Kernel) -> Term:
    """The derivative, which is shown to exist. The variable's range must be open."""
    slopes = {variable: term.field.one}

    def slope(kernel: Kernel) -> Term:
        if kernel not in slopes:
            head, (*others, last) = kernel.head, kernel.args
            if head.total:
                slopes[kernel] = head.total(kernel, variable)
            elif head.slope and not any(other.depends_on(variable) for other in others):
                slopes[kernel] = head.slope(kernel.term, *kernel.args) * visit(last)
            else:
                raise Stuck
        return slopes[kernel]

    def visit(part: Term) -> Term:
        kernels = [k for k in part.kernels if k.variables & variable.bit]
        num, den, mask, total = part.num, part.den, part.mask, term.field.zero
        for kernel in kernels:
            inner = slope(kernel)
            if change := den.derivative(kernel.index):
                partial = (num.derivative(kernel.index) * den - num * change, den * den)
            else:
                partial = (num.derivative(kernel.index), den)
            total += Term(part.field, *partial, mask) * inner
        return total

    return visit(term)


def near(point: Term, real: bool = True) -> Kernel:
    """A new variable that ranges over a small enough neighbourhood of `point`."""
    field = point.field
    variable = field.variable(None, None)
    variable.real = real and point.is_real

    def at_point(term: Term) -> Term:
        for kernel in (k for k in term.kernels if k.args and k.variables & variable.bit):
            is_part = kernel.head in (REAL_PART, IMAGINARY_PART)
            derivative(kernel.args[0] if is_part else kernel.term, variable)  # shows it to be continuous
        return substitute(term, {variable: point})

    variable.leading = at_point
    return variable


def parts(term: Term) -> tuple[Term, Term]:
    """The real and the imaginary part."""
    field = term.field
    if term.is_real:
        return term, field.zero
    images = [(k, _in_parts(k)) for k in term.kernels if not k.real and k.index]
    (a, b), (c, d) = (formal_parts(_compose(p, images, term.like)) for p in (term.num, term.den))
    size = c * c + d * d
    return (a * c + b * d).over(size), (b * c - a * d).over(size)


def real_part(term: Term) -> Term:
    return parts(term)[0]


def imaginary_part(term: Term) -> Term:
    return parts(term)[1]


def squared_modulus(term: Term) -> Term:
    real, imaginary = parts(term)
    return real**2 + imaginary**2


def conjugate(term: Term) -> Term:
    real, imaginary = parts(term)
    return real if imaginary.is_zero else real - term.field.i * imaginary


def formal_parts(term: Term) -> tuple[Term, Term]:
    """a and b in `a + i b`, as the numerator is written."""
    return term.line_in(term.field.kernels[0])


def _in_parts(kernel: Kernel) -> Term:
    field = kernel.term.field
    fresh = not field.find(REAL_PART, kernel.term)
    real, imaginary = (field.apply(head, kernel.term, real=True) for head in (REAL_PART, IMAGINARY_PART))
    if fresh and kernel.head.name == "root":
        field.kernels[-2].lower.append((field.zero, False))
    if fresh and kernel.head.name == "log":
        field.kernels[-1].lower.append((-field.pi, True))
        field.kernels[-1].upper.append((field.pi, False))
    if fresh and kernel.nonzero:
        field.facts.append((real**2 + imaginary**2, True))
    return real + field.i * imaginary


def off_cut(term: Term) -> bool:
    """Whether `term` is shown to avoid the real numbers that are not positive."""
    field = term.field
    if field.balls:
        ball = enclosure(term, NEIGHBOURHOOD_BITS)
        return ball.is_finite() and bool(ball.real > 0 or not ball.imag.contains(0))
    real, imaginary = parts(term)
    if field.positive(real) or field.nonzero(imaginary):
        return True
    return field.nonnegative(real) and field.nonzero(term)


def require_smooth(x: Term) -> None:
    """For a function that branches at 0 and is cut below it. A real variable may run along the cut."""
    if x.is_real:
        x.field.require_nonzero(x)
    else:
        require(off_cut(x))


def enclosure(term: Term, bits: int, values: Mapping[Kernel, acb] | None = None) -> acb:
    """A ball that holds the value. It is not finite if a symbol has no value or a function no method."""
    balls = term.field.balls or dict(values or {})
    bits = NEIGHBOURHOOD_BITS if term.field.balls else bits

    def ball(kernel: Kernel) -> acb:
        if kernel not in balls:
            method = kernel.head.ball
            args = [visit(arg) for arg in kernel.args if method]
            # Arb may abort the process on a ball that is not finite.
            balls[kernel] = method(*args) if method and all(map(acb.is_finite, args)) else acb("nan")
        return balls[kernel]

    def horner(polynomial: fmpq_mpoly, kernels: list[Kernel]) -> acb:
        if not kernels or polynomial.is_constant():
            return acb(polynomial.leading_coefficient() if polynomial else 0)
        value = ball(kernels[-1])
        return sum((horner(c, kernels[:-1]) * value**p for p, c in split(polynomial, kernels[-1])), acb(0))

    def visit(part: Term) -> acb:
        part.field.spend(len(part.num))
        return horner(part.num, part.kernels) / horner(part.den, part.kernels)

    with ctx.workprec(bits):
        return visit(term)


def solve(columns: Sequence[Term], target: Term, varies: Callable[[Kernel], object]) -> list[Term] | None:
    """A guess at weights, free of the kernels that vary, for which the columns add up to `target`.

    The weights may have poles.
    """
    if len(columns) > MAX_UNKNOWNS:
        return None
    field, common, mask = target.field, target.den, target.mask
    for column in columns:
        common *= column.den / column.den.gcd(common)
        mask |= column.mask
    rows: dict[tuple[tuple[int, int], ...], dict[int, Term]] = {}
    for position, column in enumerate([*columns, target]):
        cleared = Term(field, column.num * (common / column.den), mask=mask)
        kernels = [k for k in cleared.top.kernels if varies(k)]
        for powers, entry in cleared.collect(kernels).items():
            key = tuple((k.index, power) for k, power in zip(kernels, powers, strict=True) if power)
            rows.setdefault(key, {})[position] = entry
    last = len(columns)
    pivots: dict[int, dict[int, Term]] = {}
    for row in sorted(rows.values(), key=len):
        while row and (first := min(row)) in pivots:
            scale = row.pop(first)
            for position, entry in pivots[first].items():
                row[position] = row.get(position, field.zero) - entry * scale
                if row[position].is_zero:
                    del row[position]
        if row and first == last:
            return None
        if row:
            scale = row.pop(first)
            if len(scale.num) > 200:
                raise TooLarge
            pivots[first] = {position: entry.over(scale) for position, entry in row.items()}
    weights = [field.zero] * last + [-field.one]
    for first in sorted(pivots, reverse=True):
        weights[first] = -field.sum(entry * weights[position] for position, entry in pivots[first].items())
    mixed = any(varies(kernel) for weight in weights for kernel in weight.kernels)
    return None if mixed else weights[:-1]


REAL_PART = Head("re", real_part, ball=lambda z: acb(z.real))
IMAGINARY_PART = Head("im", imaginary_part, ball=lambda z: acb(z.imag))
