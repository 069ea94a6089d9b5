"""Learning from the complete set of questions, alpha = infinity: (39) and (41) averaged with (66).

Only the length L = sqrt(Q) and the angle theta = pi E_g move. On-line, the equations are integrated in log L
and phi = log tan(theta/2), where a small absolute error is a small relative one in Q and in E_g.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from flint import ctx

from stepcheck.errors import ConvergenceError, InputError
from stepcheck.models.arithmetic import BALLS, DOUBLES, Arithmetic, certify, to_mpmath
from stepcheck.models.learning.gaussian import GaussianLaw, angle
from stepcheck.models.learning.hebb import hebb_curves
from stepcheck.models.learning.problem import Problem
from stepcheck.models.learning.results import Curves
from stepcheck.models.learning.taylor import enclose_flow

Moments = tuple[Any, Any]  # R and D = Q - R^2
MAX_RELAXATIONS = 25_000  # t = 10^6 from the default start
_NEARLY_OPPOSED = 25.0  # phi; the flow gets here from theta = pi within a time of 1e-21


def complete_curves(problem: Problem) -> Curves:
    if problem.rule == "hebb":
        return hebb_curves(problem)
    moments = _Remembered(problem)
    integrated = problem.online
    if (digits := problem.digits) is None:
        with np.errstate(over="ignore", invalid="ignore"):
            columns = _observables(DOUBLES, *np.array(moments(DOUBLES)).T)
        if not np.isfinite(columns).all():
            raise ConvergenceError("Q leaves the range of a double; pass digits=")
        basis = "Runge-Kutta integration to 1e-12" if integrated else "closed form"
    else:
        balls = certify(lambda: [ball for RD in moments(BALLS) for ball in _observables(BALLS, *RD)], digits)
        columns = tuple(np.array([to_mpmath(ball, digits) for ball in balls], dtype=object).reshape(-1, 4).T)
        basis = (
            "enclosure by Taylor steps with bounded defect" if integrated else "enclosure of the closed form"
        )
    Q, R, Eg, q = columns
    return Curves(problem.times, Q, R, Eg, Eg.copy(), q, basis, GaussianLaw(moments, digits))


class _Remembered:
    """The moments, worked out once for each precision, however many points of P[x|y] are asked for."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.known: dict[int, list[Moments]] = {}

    def __call__(self, f: Arithmetic) -> list[Moments]:
        key = ctx.prec if f is BALLS else 0
        if key not in self.known:
            self.known[key] = _moments(self.problem, f)
        return self.known[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Remembered, (self.problem,)  # balls cannot be pickled


def _observables(f: Arithmetic, R: Any, D: Any) -> tuple[Any, ...]:
    Q = D + R * R
    return Q, R, angle(f, R, D) / f.pi, R * R / Q


def _moments(problem: Problem, f: Arithmetic) -> list[Moments]:
    times, order = problem.schedule()
    later = times[times > 0]
    start = f.number(problem.R0), f.number(problem.D0)
    if not later.size or (problem.D0 == 0 and problem.R0 > 0):  # a perfect student has nothing to learn
        return [start] * len(order)
    if problem.online:
        found = _online(problem, f, later)
    else:
        closed_form = partial(
            _batch_perceptron if problem.rule == "perceptron" else _batch_adatron, f, *start
        )
        if f is BALLS:
            found = [closed_form(f.number(problem.eta * t)) for t in later]
        else:
            found = list(zip(*closed_form(problem.eta * later), strict=True))
    found = [start] * (len(times) - len(later)) + found
    return [found[index] for index in order]


def _sum_and_gap(f: Arithmetic, R: Any, D: Any) -> tuple[Any, Any]:
    """L + R and L - R, with no cancellation."""
    larger = f.sqrt(D + R * R) + abs(R)
    return (larger, D / larger) if R > 0 else (D / larger, larger)


def _batch_perceptron(f: Arithmetic, R0: Any, D0: Any, tau: Any) -> Moments:
    """K = L + R is conserved, and L - R = K w with w + log w falling at a constant rate."""
    K, gap = _sum_and_gap(f, R0, D0)
    travel = f.sqrt(2 / f.pi) * tau
    if D0 == 0:
        if np.any(travel >= -R0):
            raise InputError("a student opposite to the teacher shrinks to J = 0, where E_g is undefined")
        return R0 + travel, 0 * travel
    level = f.log(gap / K) + (gap - 2 * travel) / K
    if f is BALLS:
        w = level.exp().lambertw()
        return K * (1 - w) / 2, K * K * w
    # Early on, 1 - w cancels. Newton's method then finds the fall of w itself.
    w, first, total = f.wrightomega(level), gap / K, 2 * travel / K
    early = w > first / 2
    fall = np.where(early, np.clip(first - w, 0, total * first / (1 + first)), 0)
    for _ in range(2):
        fall -= early * (fall - np.log1p(-fall / first) - total) / (1 + 1 / (first - fall))
    return np.where(early, R0 + K * fall / 2, K * (1 - w) / 2), K * K * w


def _batch_adatron(f: Arithmetic, R0: Any, D0: Any, tau: Any) -> Moments:
    """cot(theta) grows at the rate eta/pi, and L exp(theta cot theta) is conserved."""
    if D0 == 0:
        return R0 * f.exp(-tau), 0 * tau
    first = R0 / f.sqrt(D0)
    cot, one = first + tau / f.pi, f.number(1)
    L = f.sqrt(D0 + R0 * R0) * f.exp(angle(f, first, one) * first - angle(f, cot, one) * cot)
    return L * cot / f.sqrt(1 + cot * cot), L * L / (1 + cot * cot)


def _online(problem: Problem, f: Arithmetic, times: Sequence[Any] | Any) -> list[Moments]:
    total, gap = _sum_and_gap(f, f.number(problem.R0), f.number(problem.D0))
    if problem.D0 == 0 and f is BALLS:
        raise InputError("on-line learning is singular at R0 = -sqrt(Q0), and digits needs R0 above it")
    start = f.log((total + gap) / 2), f.log(gap / total) / 2 if problem.D0 else _NEARLY_OPPOSED
    field = perceptron_field if problem.rule == "perceptron" else adatron_field
    if f is BALLS:
        if problem.rule == "perceptron":
            _check_stiffness(problem, times[-1])
        states = enclose_flow(partial(field, f, f.number(problem.eta)), start, times)
    else:
        states = _integrate(partial(field, _Scalars, problem.eta), start, times)
    with np.errstate(over="ignore", invalid="ignore"):
        return [(-f.exp(u) * f.tanh(phi), f.square(f.exp(u) / f.cosh(phi))) for u, phi in states]


def _check_stiffness(problem: Problem, time: Any) -> None:
    """The perceptron's angle relaxes at a rate near eta/L, and L^3 grows at a rate near eta^3/12."""
    t, start = BALLS.number(time), BALLS.sqrt(BALLS.number(problem.Q0)) / BALLS.number(problem.eta)
    if t / (start**3 + t / 12).root(3) > MAX_RELAXATIONS:
        raise ConvergenceError(
            f"t = {t.str(3, radius=False)} is too late for certified digits of the on-line perceptron: "
            f"eta t/sqrt(Q) may reach {MAX_RELAXATIONS:,}"
        )


class _Scalars:
    """Single doubles, for which `math` is several times faster than NumPy."""

    pi, sqrt = math.pi, math.sqrt


def _integrate(field: Any, start: tuple[float, float], times: Any) -> Any:
    from scipy.integrate import ode

    solver = ode(lambda t, state: list(field(*state.tolist())[0]))  # SciPy < 1.17 misreads a tuple
    solver.set_integrator("dop853", rtol=1e-14, atol=1e-13, nsteps=10**6, first_step=1e-30)
    path = [start]
    for t in times:
        solver.set_initial_value(path[-1], solver.t if len(path) > 1 else 0)
        path.append(solver.integrate(t))
        if not solver.successful():
            raise ConvergenceError(f"the equations for Q and R could not be integrated to t = {t:g}")
        if len(path) == 2:
            solver.set_integrator("dop853", rtol=1e-14, atol=1e-13, nsteps=10**6)
    return path[1:]


def _exp(x: Any) -> Any:
    return math.exp(max(-300.0, min(x, 300.0))) if isinstance(x, float) else x.exp()


def _trigonometry(phi: Any) -> tuple[Any, Any, Any, Any]:
    """theta, its sine and cosine, and the reciprocal of its sine."""
    tangent, cotangent = _exp(phi), _exp(-phi)
    cosecant = (tangent + cotangent) / 2
    sine = 1 / cosecant
    theta = 2 * (math.atan(tangent) if isinstance(phi, float) else tangent.atan())
    return theta, sine, 1 - tangent * sine, cosecant


def perceptron_field(f: Any, eta: Any, u: Any, phi: Any) -> tuple[Any, Any]:
    """The rates of (log L, phi), and their Jacobian. The state may be doubles, balls or power series."""
    theta, sine, cosine, cosecant = _trigonometry(phi)
    step = _exp(-u) * eta
    pull, noise = step / f.sqrt(2 * f.pi), step * step / (2 * f.pi)
    shrink, growth = pull * (1 - cosine), noise * theta
    cotangent = cosine * cosecant
    spread = growth * (cotangent * cosecant)
    rates = growth - shrink, spread - pull
    turning = noise * cotangent - growth * (1 + 2 * cotangent * cotangent)
    return rates, ((shrink - 2 * growth, sine * (noise - pull * sine)), (pull - 2 * spread, turning))


def adatron_field(f: Any, eta: Any, u: Any, phi: Any) -> tuple[Any, Any]:
    theta, sine, cosine, cosecant = _trigonometry(phi)
    g = theta - sine * cosine
    if isinstance(theta, float) and theta < 0.1:  # that difference cancels
        g = sum((-4) ** k * theta ** (2 * k + 3) * 4 / math.factorial(2 * k + 3) for k in range(6))
    pull, noise = eta / f.pi, eta * eta / (2 * f.pi)
    cotangent, product = cosine * cosecant, sine * cosine
    rates = g * (noise - pull), g * cotangent * cosecant * noise - sine * pull
    turning = product * (2 * noise - pull) - g * (1 + 2 * cotangent * cotangent) * noise
    return rates, ((0 * g, sine * sine * sine * (2 * (noise - pull))), (0 * g, turning))
