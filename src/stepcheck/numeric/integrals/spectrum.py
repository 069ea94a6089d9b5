"""The waves within an integrand: which of its phases grow without bound, and what multiplies each."""

from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise

import sympy as sp
from flint import acb, arb, ctx
from sympy import Basic, I

from stepcheck.numeric.compiler import ball_of, compile_tree, refreshed
from stepcheck.numeric.curves import Curve, curve
from stepcheck.numeric.forms import BINDERS, arguments, plain
from stepcheck.numeric.numbers import integer
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.series.growth import common_sign
from stepcheck.numeric.series.shape import TRIGONOMETRIC
from stepcheck.numeric.value import Oscillates, Undefined, Unresolved
from stepcheck.trees import free_symbols

ENDLESS = "the integral oscillates for ever"
MAX_WAVES = 70
FAR_BITS = 200
TURN_STEPS = 70  # of a factor 1.5, which makes twelve decades
CIRCULAR = (*TRIGONOMETRIC, sp.sinc, sp.Si, sp.Ci)
CYLINDRICAL = (sp.besselj, sp.bessely, sp.jn, sp.yn, sp.hankel1, sp.hankel2)
Waves = dict[Basic, Basic]  # a phase, and the term that turns with it


def phase_of(node: Basic) -> Basic | None:
    """The expression whose real part is the node's phase."""
    if isinstance(node, CIRCULAR + CYLINDRICAL):
        return node.args[-1]
    if isinstance(node, (sp.floor, sp.ceiling)):
        return 2 * sp.pi * node.args[0]
    if isinstance(node, (sp.airyai, sp.airybi)):
        return 2 * (-node.args[0]) ** sp.Rational(3, 2) / 3
    if isinstance(node, sp.exp):
        return -I * node.args[0]
    if node.is_Pow and not node.exp.is_number:
        return -I * node.exp.replace(sp.floor, lambda x: x) * sp.log(node.base)
    return None


@lru_cache(maxsize=4096)
def phases_in(tree: Basic, variable: Basic) -> tuple[Basic, ...]:
    if variable not in free_symbols(tree) or isinstance(tree, (*BINDERS, sp.Subs)):
        return ()
    tree = plain(tree)
    found = [phase for arg in arguments(tree) for phase in phases_in(arg, variable)]
    if (phase := phase_of(tree)) is not None and (not tree.is_Pow or variable in free_symbols(tree.exp)):
        found += [phase] if variable in free_symbols(phase) else []
    return tuple(dict.fromkeys(found))


def phases_toward(tree: Basic, variable: Basic, end: arb, side: int, scope: Scope) -> list[Basic]:
    """The phases that grow faster than a logarithm toward `end`, from which the range lies to `side`."""
    found = []
    for phase in phases_in(tree, variable):
        try:
            f = curve(phase, variable, scope, None)
            steps = (2**20, 2**60) if end.is_finite() else (2**40, 2**400)
            near, far = (f(end + arb(side) / k if end.is_finite() else arb(-side * k)).real for k in steps)
        except (Undefined, Unresolved):
            continue
        if abs(far) > 1000 and abs(far) > 50 * abs(near):
            found.append(phase)
    return found


def frequency(phase: Basic, variable: Basic, at: arb, scope: Scope) -> arb:
    with ctx.workprec(3 * ctx.prec):
        return _slope(curve(phase, variable, refreshed(scope), None), at)


def _slope(f: Curve, at: arb) -> arb:
    step = (abs(at) * arb(2) ** -(ctx.prec // 3)).mid()
    return (f(at.mid() + step) - f(at.mid() - step)).real / (2 * step)


@dataclass(frozen=True)
class Wave:
    """The terms that turn at one rate far out. Nearer by, their phases may differ."""

    tree: Basic
    term: Curve
    phases: list[Curve]


@dataclass(frozen=True)
class Spectrum:
    mean: Basic | None  # the part that does not oscillate
    waves: list[Wave]

    @property
    def phases(self) -> list[Curve]:
        return [phase for wave in self.waves for phase in wave.phases]

    def slowest(self, *points: arb) -> arb:
        return min((abs(_slope(f, x)).mid() for f in self.phases for x in points), default=1000 / points[0])

    def fastest(self, x: arb) -> arb:
        return max((abs(_slope(f, x)).mid() for f in self.phases), default=arb(0))

    def size(self, x: arb) -> arb:
        return sum((abs(wave.term(x)) for wave in self.waves), arb(0))

    def beyond_turns(self, start: arb) -> arb:
        """A point after which no phase slows down again. A wave does not cancel where it is stationary."""
        last, points = start, [max(start, arb(1) / 16) * 1.5**k for k in range(TURN_STEPS)]
        for f in self.phases:
            if not abs(_slope(f, points[-1]) / _slope(f, points[0]) - 1) < 2.0**-10:
                turns = pairwise(abs(_slope(f, x)) * x for x in points)
                last = max([last, *(2 * x for x, (a, b) in zip(points[1:], turns, strict=True) if b < a)])
        return last


def spectrum(
    tree: Basic, x: Basic, phases: list[Basic], calm: arb, scope: Scope, length: int
) -> Spectrum | None:
    """`tree` as a finite sum of waves, if it is one. Raises Undefined if one of them does not die away."""
    distance = FAR_BITS + 3 * length
    with ctx.workprec(ctx.prec + 8 * distance):
        sharp = refreshed(scope)
        near, between, far = (((calm + 1) * arb(2) ** (k * (distance // 4))).mid() for k in (2, 3, 4))
        if (waves := _Splitter(x, phases, sharp, far).split(tree)) is None:
            return None
        groups: dict[str, Waves] = {}
        for phase, term in waves.items():
            rate = _slope(curve(phase, x, sharp, None), far)
            key = rate.mid().str(25, radius=False) if abs(rate) * far > 10**6 else "mean"
            groups.setdefault(key, {})[phase] = term
        mean = sp.Add(*groups.pop("mean", {}).values())
        totals = [(sp.Add(*group.values()), list(group)) for group in groups.values()]
        steady, places = curve(mean, x, sharp, None), (near, between, far)
        vanishes = all(steady(at).contains(0) for at in (calm + 1.37, near))
        pairs = [[curve(part, x, sharp, None) for part in (term, phase)] for term, (phase, *_) in totals]
        swings = [[abs(f(at) / _slope(turning, at)) for at in places] for f, turning in pairs]
        if not all(_decays(sizes, 80 + length) for sizes in swings):
            if vanishes:
                raise Oscillates(ENDLESS)
            # The mean may carry the integral to an infinity, as that of sin(x)**2 does.
            drifts = [steady(at) * at for at in places]
            ahead = all(abs(drifts[k]) > 2**20 * sizes[k] for sizes in swings for k in (1, 2))
            sign = common_sign(drifts) if ahead else 0
            raise Undefined("the integral diverges at oo" if sign else ENDLESS, sign)
    along = partial(curve, variable=x, scope=scope, anchor=None)
    found = [Wave(term, along(term), list(map(along, own))) for term, own in totals]
    return Spectrum(None if vanishes else mean, found)


def _decays(swings: list[arb], bits: int) -> bool:
    """`swings` are those of the integral at three points far out, in geometric progression."""
    early, middle, late = swings
    if late > 0 and late > early * (1 - arb(2) ** -bits):
        return False
    first, second = (middle / early).log(), (late / middle).log()
    power_law = first < 0 and abs(second / first - 1) < 2.0**-20
    if not (late < 0.9 * early or power_law or (late.contains(0) and late < arb(2) ** -FAR_BITS)):
        raise Unresolved("the integrand's oscillation dies away too slowly to tell")
    return True


@dataclass(frozen=True)
class _Splitter:
    x: Basic
    phases: list[Basic]
    scope: Scope
    far: arb

    def is_wavy(self, tree: Basic) -> bool:
        return any(phase in self.phases for phase in phases_in(tree, self.x))

    def split(self, tree: Basic) -> Waves | None:
        if not self.is_wavy(tree):
            return {sp.S.Zero: tree}
        if tree.is_Pow and self.x not in free_symbols(tree.exp):
            n = integer(compile_tree(tree.exp)(self.scope))
            return None if n is None or not 0 <= n < MAX_WAVES else self.combine([tree.base] * n, False)
        if tree.is_Add or tree.is_Mul:
            return self.combine(tree.args, tree.is_Add)
        return None if any(self.is_wavy(arg) for arg in tree.args) else self.single(tree)

    def combine(self, args: list[Basic], adding: bool) -> Waves | None:
        result: Waves = {} if adding else {sp.S.Zero: sp.S.One}
        for arg in args:
            if (waves := self.split(arg)) is None:
                return None
            products = ((p + q, s * t) for p, s in result.items() for q, t in waves.items())
            terms = [*result.items(), *waves.items()] if adding else list(products)
            result = {}
            for phase, term in terms:
                result[phase] = result.get(phase, 0) + term
            if len(result) > MAX_WAVES:
                return None
        return result

    def single(self, node: Basic) -> Waves | None:
        phase, z = phase_of(node), node.args[-1]
        if isinstance(node, sp.exp) or node.is_Pow:
            return {phase: node}
        if isinstance(node, (sp.sin, sp.cos, sp.sinc)):
            up = sp.S.Half if isinstance(node, sp.cos) else -I / 2
            factor = 1 / z if isinstance(node, sp.sinc) else 1
            return {z: factor * up * sp.exp(I * z), -z: factor * up.conjugate() * sp.exp(-I * z)}
        if isinstance(node, (sp.airyai, sp.airybi)):
            return self.pair(phase, sp.airyai(z), -sp.airybi(z), isinstance(node, sp.airyai), -1)
        sign = 1 if ball_of(z, self.scope.bind({self.x: acb(self.far)})).real > 0 else -1
        if isinstance(node, sp.Si):
            up, down = (sp.expint(1, s * I * sign * z) * sign / (2 * I) for s in (-1, 1))
            return {sp.S.Zero: sign * sp.pi / 2, sign * z: -up, -sign * z: down}
        if isinstance(node, sp.Ci) and sign > 0:
            return {z: -sp.expint(1, -I * z) / 2, -z: -sp.expint(1, I * z) / 2}
        if isinstance(node, (sp.hankel1, sp.hankel2)) and sign > 0:
            return {z if isinstance(node, sp.hankel1) else -z: node}
        if isinstance(node, (sp.besselj, sp.jn)) or (isinstance(node, (sp.bessely, sp.yn)) and sign > 0):
            j, y = (sp.besselj, sp.bessely) if isinstance(node, (sp.besselj, sp.bessely)) else (sp.jn, sp.yn)
            turn = 1 if sign > 0 else (-1) ** node.order
            first, second = (turn * f(node.order, sign * z, evaluate=False) for f in (j, y))
            return self.pair(sign * z, first, second, isinstance(node, j), 1)
        return None

    @staticmethod
    def pair(phase: Basic, cosine: Basic, sine: Basic, is_cosine: bool, sign: int) -> Waves:
        """The waves in one of two functions that are to each other as cosine and sine."""
        up = sp.S.Half if is_cosine else -I * sign / 2
        return {phase: up * (cosine + I * sine), -phase: up.conjugate() * (cosine - I * sine)}
