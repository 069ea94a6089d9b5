"""Functions that are defined by cases. Where the case is not known, they leave a doubt to split on."""

from flint import acb, fmpq

from stepcheck.methods.exact.algebra import conjugate, enclosure, factors, real_part, squared_modulus
from stepcheck.methods.exact.exponentials import EXP, exp
from stepcheck.methods.exact.field import Question
from stepcheck.methods.exact.powers import ROOT, rational_power, sqrt
from stepcheck.methods.exact.terms import Head, Kernel, Term, require
from stepcheck.numeric.numbers import floor_of


def absolute(x: Term) -> Term:
    field = x.field
    if x.is_zero:
        return x
    if x.is_real and (side := field.sign(x)):
        return x * side
    constant, pieces = factors(x)
    value = field.number(abs(constant))
    for piece, power in pieces:
        if (kernel := piece.kernel) and kernel.head is EXP:
            size = exp(real_part(kernel.args[0]))
        elif kernel and kernel.head is ROOT and not kernel.real:
            size = rational_power(absolute(kernel.args[1]), fmpq(1, kernel.degree))
        elif kernel and not kernel.real and (square := _times_mirror_image(kernel)):
            size = sqrt(square)
        else:
            square = squared_modulus(piece)
            if not piece.is_real:
                field.assume(square, field.nonzero(piece))
            size = sqrt(square)
        value *= size.raised(power)
    return value


def _times_mirror_image(kernel: Kernel) -> Term | None:
    """|1/Γ(z)|² is 1/Γ(z) times 1/Γ at the conjugate of z, which the reflection formula may make real."""
    if kernel.head.name != "reciprocal gamma" or not kernel.head.make:
        return None
    square = kernel.term * kernel.head.make(conjugate(kernel.args[0]))
    return square if square.is_real else None


def sign(x: Term) -> Term:
    field = x.field
    if x.is_zero:
        return x
    if field.nonzero(x):
        return x.over(absolute(x))
    if not x.is_real:
        field.stuck(x, Question.ZERO)
    constant, pieces = factors(x)
    if len(pieces) > 1 or pieces[0][1] != 1 or constant != 1:
        signs = field.product(sign(piece) ** abs(power) for piece, power in pieces)
        return signs if constant > 0 else -signs
    if field.vanishes(x):
        return field.zero
    field.doubt(x)
    return field.apply(SIGN, x, integer=True, lower=[(-field.one, False)], upper=[(field.one, False)])


def heaviside(x: Term, at_zero: Term) -> Term:
    side = sign(_real(x))
    return (side**2 + side) / 2 + at_zero * (1 - side**2)


def maximum(a: Term, b: Term) -> Term:
    return (_real(a) + _real(b) + absolute(a - b)) / 2


def minimum(a: Term, b: Term) -> Term:
    return -maximum(-a, -b)


def delta(a: Term, b: Term) -> Term:
    return 1 - sign(_real(a - b)) ** 2


def floor(x: Term) -> Term:
    field = _real(x).field
    if x.is_integer:
        return x
    if (value := x.rational) is not None:
        return field.number(value.floor())
    if x.den.is_one():
        wholes = (x.like(x.num.context().term(c, m)) for m, c in x.num.terms())
        whole = field.sum(part for part in wholes if part.is_integer and part.kernels) + x.offset.floor()
        if not whole.is_zero:
            return whole + floor(x - whole)
    guesses = [0, -1]
    if not x.variables and abs(ball := enclosure(x, 1024)) < 2**900:
        guesses = [floor_of(ball.real.mid()) or 0]
    for guess in guesses:
        if field.nonnegative(x - guess) and field.positive(guess + 1 - x):
            return field.number(guess)
    for old in field.family(FLOOR):
        # With x = m y + c, its floor is m floor(y) and one of a few numbers more.
        if (m := (x - x.offset).over(old.args[0] - old.args[0].offset).whole) and abs(m) <= 4:
            rest, start = x - m * old.term, int((x - m * old.args[0]).offset.floor()) + min(m, 0)
            for guess in range(start, start + abs(m) + 1):
                if field.nonnegative(rest - guess):
                    if field.positive(guess + 1 - rest):
                        return m * old.term + guess
                    if not field.nonnegative(rest - guess - 1):
                        field.doubt(rest - guess - 1)
    if (2 * x).is_integer:
        field.doubt(x.kernels[0].term, Question.PARITY)
    lower = [(x - 1, True)] + [(field.zero, False)] * field.nonnegative(x)
    return field.apply(FLOOR, x, integer=True, lower=lower, upper=[(x, False)])


def _real(x: Term) -> Term:
    require(x.is_real)
    return x


SIGN = Head("sign", sign, ball=acb.sgn)
FLOOR = Head("floor", floor)
