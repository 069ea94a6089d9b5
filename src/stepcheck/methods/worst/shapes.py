"""Families of functions whose amplitude, place, width and frequency a search may choose."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import sympy
from sympy import Basic, Derivative, Expr, I, Integral, Lambda, Subs, Sum, Symbol, Tuple, exp, sin, tanh
from sympy.core.function import AppliedUndef

from stepcheck import trees
from stepcheck.domain import Domain, Kind
from stepcheck.methods.instances.functions import Needs, applied, needs_of
from stepcheck.methods.instances.instance import Instance
from stepcheck.numeric.value import Unsupported
from stepcheck.trees import related

# Of the variable u, of v = (u - centre)/width, and of five free numbers.
Shape = Callable[[Expr, Expr, list[Expr]], Expr]


def _mild(x: Expr) -> Expr:
    """An exponent within 2 of 0. A high power would make a peak far narrower than its width."""
    return 4 * x / (1 + x**2)


MAX_WEIGHTS = 2
ANY: tuple[Shape, ...] = (
    lambda u, v, a: a[0] + a[1] * u + a[2] * u**2 + a[3] * u**3 + a[4] * u**4,
    lambda u, v, a: a[0] + a[1] * exp(-(v**2)),
    lambda u, v, a: a[0] + a[1] * u + a[2] * sin(a[3] * u + a[4]),
    lambda u, v, a: a[0] + a[1] * (1 + v**2) ** _mild(a[2]) + a[3] * u,  # a corner, a cusp or a power
    lambda u, v, a: a[0] + a[1] * tanh(v),
    lambda u, v, a: a[0] + a[1] * exp(a[2] * u) + a[3] * exp(-a[2] * u),
)
DECAYING: tuple[Shape, ...] = (
    lambda u, v, a: (a[0] + a[1] * v + a[2] * v**2) * exp(-(v**2)),
    lambda u, v, a: a[0] * exp(-sympy.sqrt(v**2 + a[1] ** 2 + sympy.Rational(1, 10**4))),
    lambda u, v, a: a[0] * (1 + v**2) ** -(_mild(a[1]) ** 2),
    lambda u, v, a: (a[0] + a[1] * sin(a[2] * u + a[3])) * exp(-(v**2)),
)
POSITIVE: tuple[Shape, ...] = (
    *(lambda u, v, a, shape=shape: exp(shape(u, v, a)) for shape in ANY[:3]),
    lambda u, v, a: exp(a[0]) + exp(a[1]) * (1 + v**2) ** _mild(a[2]),
    lambda u, v, a: exp(a[0]) + exp(a[1]) * (1 + tanh(v)),
    lambda u, v, a: exp(a[0]) + (a[1] + a[2] * u + a[3] * sin(a[4] * u)) ** 2,
)
POSITIVE_DECAYING: tuple[Shape, ...] = (
    lambda u, v, a: exp(a[0] - v**2) * (1 + a[1] ** 2 * v**2),
    lambda u, v, a: exp(a[0] - sympy.sqrt(v**2 + a[1] ** 2 + sympy.Rational(1, 10**4))),
    lambda u, v, a: exp(a[0]) * (1 + v**2) ** -(_mild(a[1]) ** 2),
    lambda u, v, a: exp(a[0] + a[1] * sin(a[2] * u + a[3]) - v**2),
)


@dataclass(frozen=True)
class Member:
    """One function of a family, and the symbols that single it out. The first number is its constant term."""

    function: Lambda
    centre: Symbol
    width: Symbol
    numbers: list[Symbol]

    @property
    def has_feature(self) -> bool:
        return bool(self.function.has(self.width))


@dataclass(frozen=True)
class Shaped:
    """A case in which each undefined function is a member of one family."""

    origin: Instance  # before the members were put in
    case: Instance
    members: dict[Basic, Member] = field(default_factory=dict)

    @property
    def places(self) -> list[float]:
        """Where a narrow feature may matter most: at the ends of ranges, and at fixed arguments."""
        sides = self.origin.sides
        ends = [end for node in sides.atoms(Integral, Sum) for _, *pair in node.limits for end in pair]
        arguments = [call.args[0] for call in sides.atoms(AppliedUndef)]
        return sorted({float(x) for x in ends + arguments if x.is_number and x.is_real} or {0.0})


def shaped(case: Instance) -> Iterator[Shaped]:
    needs = needs_of(case)
    if not needs:
        yield Shaped(case, case)
        return
    if any(need.arity > 1 or need.whole for need in needs.values()):
        raise Unsupported("a function of several variables, or with integer values")
    # Under a weight that decays, as in a Gaussian average, a function need not.
    families = list(zip(DECAYING, POSITIVE_DECAYING, strict=True)) * any(n.decays for n in needs.values())
    families += zip(ANY, POSITIVE, strict=True)
    families += [_like(weight) for weight in _weights(case.sides)[:MAX_WEIGHTS]]
    # A bound on several functions is often sharp where they step or peak together.
    for together, family in product((False, True)[: len(needs)], families):
        members = {f: _member(str(f), need, family[bool(need.sign)], together) for f, need in needs.items()}
        if together and not all(member.has_feature for member in members.values()):
            continue
        functions = {f: member.function for f, member in members.items()}
        made = case.rewritten(partial(applied, lambdas=functions)).rewritten(
            partial(trees.rewrite, rule=_taken)
        )
        free = sorted(Tuple(*functions.values()).free_symbols, key=str)
        widths = tuple(dict.fromkeys(related(m.width, ">", 0) for m in members.values() if m.has_feature))
        yield Shaped(
            case, made.on(case.claim.domain & Domain(dict.fromkeys(free, Kind.REAL), widths)), members
        )


def _weights(sides: Tuple) -> list[Lambda]:
    """The fixed factors of integrands, since Cauchy-Schwarz is sharp for a function like one."""
    found = []
    for integral in sorted(sides.atoms(Integral), key=str):
        weight, _ = integral.function.as_independent(AppliedUndef, as_Add=False)
        smooth = not sides.has(Derivative) or not weight.has(
            sympy.Abs, sympy.sign, sympy.floor, sympy.Piecewise
        )
        if smooth and weight.free_symbols == {integral.variables[0]} and not weight.is_Symbol:
            found.append(Lambda(integral.variables[0], weight))
    return list(dict.fromkeys(found))


def _like(weight: Lambda) -> tuple[Shape, Shape]:
    return (
        lambda u, v, a: a[0] + a[1] * weight(u),
        lambda u, v, a: exp(a[0]) + (a[1] + a[2] * weight(u)) ** 2,
    )


def _member(name: str, need: Needs, shape: Shape, together: bool) -> Member:
    u, owner = Symbol("u"), "all" if together else name
    centre, width = Symbol(f"centre of {owner}", real=True), Symbol(f"width of {owner}", real=True)
    numbers = [Symbol(f"{name} {index}", real=True) for index in range(10)]
    body = shape(u, (u - centre) / width, numbers)
    body += I * shape(u, (u - centre) / width, numbers[5:]) if need.is_complex else 0
    return Member(Lambda(u, (need.sign or 1) * body), centre, width, numbers)


def _taken(node: Basic) -> Basic | None:
    """Derivatives are taken by SymPy, since differences of doubles would be too rough."""
    if not isinstance(node, (Derivative, Subs)):
        return None
    inner = trees.rewrite(node.expr, _taken)
    if isinstance(node, Subs):
        return trees.valued(inner, dict(zip(node.variables, node.point, strict=True)))
    return Derivative(inner, *node.variable_count, evaluate=True, simplify=False)
