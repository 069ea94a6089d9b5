"""The two figures of Coolen and Saad (1999) with the theory laid over them, and learning curves."""

import itertools
import math

import numpy as np
from matplotlib.figure import Figure

from stepcheck.figures.style import COLOURS, panels
from stepcheck.models import learning

_NAMES = {"hebb": "Hebb", "perceptron": "Perceptron", "adatron": "AdaTron"}
_MODES = {"online": "on-line", "batch": "batch"}


def _size(quick: bool) -> int:
    return 2000 if quick else 10_000


def joint_fields(quick: bool = False) -> Figure:
    """Fig. 1: the fields (x, y) of the examples at t = 50, and quantiles of the theory's P[x|y]."""
    figure, axes = panels(1, 2)
    N, levels = _size(quick), (0.05, 0.5, 0.95)
    for panel, rule in zip(axes, ("hebb", "adatron"), strict=True):
        run = learning.simulate(rule, N, 0.5, times=[50], fields=True)
        theory = learning.solve(rule, 0.5, times=[50])
        assert run.x is not None and run.y is not None
        panel.plot(run.x[0, 0], run.y[0], ".", markersize=1.5, alpha=0.6, rasterized=True)
        x = np.linspace(-1.1, 1.1, 401) * np.abs(run.x).max()
        for y in (np.linspace(0.02, 3.2, 40), np.linspace(-3.2, -0.02, 40)):
            below = theory.cdf(x, y[:, None])[0]
            panel.contour(x, y, below, levels, colors=COLOURS[1], linestyles=["--", "-", "--"])
        panel.set(xlabel="student's field $x$", ylabel="teacher's field $y$", title=_NAMES[rule])
    axes[0].plot([], [], ".", color=COLOURS[0], label="simulation")
    axes[0].plot([], [], "-", color=COLOURS[1], label="theory: median of $P[x|y]$")
    axes[0].plot([], [], "--", color=COLOURS[1], label="theory: 5% and 95%")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(rf"On-line learning, $N$ = {N:,}, $\alpha$ = 0.5, $\eta$ = 1, $t$ = 50")
    return figure


def _marginal(curves: learning.Curves, edges: np.ndarray) -> np.ndarray:
    """The mean of P(x) over each bin, since AdaTron's peak is narrower than any."""
    y, weights = np.polynomial.legendre.leggauss(40)
    y = np.concatenate([-2.5 * (y + 1), 2.5 * (y + 1)])
    weights = np.tile(2.5 * weights, 2) * np.exp(-y * y / 2) / math.sqrt(2 * math.pi)
    return np.diff(curves.cdf(edges[:, None], y)[0] @ weights) / np.diff(edges)


def student_fields(quick: bool = False) -> Figure:
    """Fig. 2: the distribution P(x) of the student's fields, over eight training sets."""
    figure, axes = panels(1, 2)
    N = _size(quick)
    for panel, (rule, t) in zip(axes, (("hebb", 10), ("adatron", 20)), strict=True):
        runs = learning.simulate(rule, N, 0.25, times=[t], runs=8, fields=True)
        assert runs.x is not None
        edges = np.linspace(-3.5, 3.5, 62) * runs.x.std()
        centres = (edges[1:] + edges[:-1]) / 2
        heights = np.histogram(runs.x, edges)[0] / runs.x.size / np.diff(edges)
        panel.stairs(heights, edges, fill=True, color=COLOURS[0], alpha=0.35, label="simulation")
        theory = learning.solve(rule, 0.25, times=[t])
        panel.plot(centres, _marginal(theory, edges), color=COLOURS[1], label="theory")
        if rule == "hebb":
            exact = _marginal(learning.exact_hebb(0.25, times=[t]), edges)
            panel.plot(centres, exact, ":", color=COLOURS[6], label="exact solution")
        panel.set(xlabel="student's field $x$", ylabel="$P(x)$", title=f"{_NAMES[rule]}, $t$ = {t}")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(rf"On-line learning, $N$ = {N:,}, $\alpha$ = 0.25, $\eta$ = 1")
    return figure


def learning_curves(quick: bool = False) -> Figure:
    """E_g and E_t against time, in theory and in simulation, for each rule and mode."""
    figure, axes = panels(2, 3, width=4.0, height=3.2)
    N, runs, alphas = (400, 4, (1,)) if quick else (2000, 8, (0.5, 2))
    times = 10 * np.linspace(0, 1, 31) ** 2
    for panel, (mode, rule) in zip(axes, itertools.product(_MODES, _NAMES), strict=True):
        for alpha, colour in zip(alphas, COLOURS, strict=False):
            theory = learning.solve(rule, alpha, times=times, mode=mode)
            found = learning.simulate(rule, N, alpha, times=times[6::3], mode=mode, runs=runs)
            for name, line, marker in (("Eg", "-", "o"), ("Et", "--", "s")):
                label, values = rf"$E_{name[1]}$, $\alpha$ = {alpha}", getattr(found, name)
                panel.plot(times, getattr(theory, name), line, color=colour, label=label)
                error = values.std(axis=0, ddof=1) / math.sqrt(runs)
                panel.errorbar(
                    found.times, values.mean(axis=0), error, fmt=marker, color=colour, markersize=3
                )
        panel.set(xlabel="$t$", ylabel="error", ylim=(-0.01, 0.51), title=f"{_NAMES[rule]}, {_MODES[mode]}")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle(rf"Theory (lines) and simulation (points: $N$ = {N:,}, {runs} runs), $\eta$ = 1")
    return figure
