"""Gosper's and Zeilberger's certificates. They are found formally, then checked on the sum's range."""

from collections.abc import Sequence

from stepcheck.methods.exact.algebra import at, factors, solve
from stepcheck.methods.exact.gammas import RECIPROCAL_GAMMA, reciprocal_gamma
from stepcheck.methods.exact.pieces import varying
from stepcheck.methods.exact.terms import Kernel, Stuck, Term, require

MAX_DEGREE = 14


def term_ratio(f: Term, k: Kernel) -> tuple[Term, Term, Term]:
    """Polynomials with f(k + 1) / f(k) = a(k) c(k + 1) / (b(k) c(k)), in Gosper's form."""
    field, step = f.field, k.term + 1
    ratio = (at(f.top, k, step) * f.bottom).over(at(f.bottom, k, step) * f.top)
    require(not ratio.is_zero and not varying(ratio, k))
    a, b, c = ratio.top, ratio.bottom, field.one
    above, below = ([p for p, n in factors(x)[1] for _ in range(n) if p.depends_on(k)] for x in (a, b))
    for u in above:
        shifts = [(h, i) for i, v in enumerate(below) if (h := _shift(u, v, k)) is not None]
        if shifts:
            h, index = min(shifts)
            a, b = a.over(u), b.over(at(u, k, k.term - h))
            c *= field.product(at(u, k, k.term - i) for i in range(1, h + 1))
            del below[index]
    return a, b, c


def _shift(u: Term, v: Term, k: Kernel) -> int | None:
    """h > 0 for which u(k) is a multiple of v(k + h)."""
    first, second = u.polynomial(k), v.polynomial(k)
    if not first or not second or len(first) != len(second):
        return None
    h = ((first[-2].over(first[-1]) - second[-2].over(second[-1])) / (len(first) - 1)).whole
    return h if h and 0 < h <= MAX_DEGREE and not u.over(at(v, k, k.term + h)).depends_on(k) else None


def certificate(terms: Sequence[Term], k: Kernel) -> tuple[list[Term], Term]:
    """Weights, and G with G(k + 1) - G(k) = Σ weight · term for every k of its range."""
    field = k.term.field
    ratios = [term.over(terms[0]) for term in terms]
    common = field.one
    for ratio in ratios:
        common *= (ratio * common).bottom
    require(not any(ratio.is_zero or varying(ratio, k) for ratio in ratios))
    shared = terms[0].over(common)
    a, b, c = term_ratio(shared, k)
    b = at(b, k, k.term - 1)
    targets = [c * ratio * common for ratio in ratios]
    degree = max(max(x.powers(k)) for x in targets) - max(max(a.powers(k)), max(b.powers(k))) + 2
    require(degree <= MAX_DEGREE)
    columns = [a * (k.term + 1) ** n - b * k.term**n for n in range(degree + 1)]
    found = solve([*columns, *(-x for x in targets[:-1])], targets[-1], lambda kernel: kernel is k)
    if found is None:
        raise Stuck
    scale = field.one  # clears the denominators of the weights, which may vanish
    for weight in found[len(columns) :]:
        scale *= (weight * scale).bottom
    weights = [weight * scale for weight in [*found[len(columns) :], field.one]]
    g = (field.sum(x * k.term**n for n, x in enumerate(found[: len(columns)])) * scale * b * shared).over(c)
    _absorb_poles(g)
    total = field.sum(weight * term for weight, term in zip(weights, terms, strict=True))
    require((at(field.checked(g), k, k.term + 1) - g - total).is_zero)
    return weights, g


def _absorb_poles(g: Term) -> None:
    """1/Γ(x) is x / Γ(x + 1), and so cancels a pole at x = 0."""
    for part, _ in factors(g.bottom)[1]:
        for kernel in [k for k in g.top.kernels if k.head is RECIPROCAL_GAMMA]:
            x = kernel.args[0]
            for step in range(3):
                if part.over(x + step).rational is not None:
                    reciprocal_gamma(x + step + 1)
