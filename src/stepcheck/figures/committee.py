"""Figures 2 and 3 of Neirotti and Franco."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stepcheck.figures.style import COLOURS, panels
from stepcheck.models import committee

_P = 0.03
_QUOTED = 0.2617  # what the paper gives for (6) at zeta = (1, 1)


class Series(NamedTuple):
    label: str
    marker: str
    colour: str
    machines: dict[int, tuple[int, ...]]  # K for each N


_ONE_LAYER = [Series("$K = N$", "o", COLOURS[0], {N: (N,) for N in (279, 465, 651, 837)})]
_TWO_LAYERS = [
    Series(r"$K_1 = K_2 = \sqrt{N}$", "o", COLOURS[0], {K * K: (K, K) for K in (25, 27, 29, 31)}),
    Series("$K_2 = 25$", "s", COLOURS[2], {K * K: (K, 25) for K in (27, 29, 31)}),
]


def tree_discrepancy() -> Figure:
    """Fig. 2: (6) for tree committees of 0 to 6 hidden layers."""
    figure, (axes,) = panels(width=6, height=4.5)
    near_zero = np.geomspace(1e-300, 1e-3, 100)  # deep trees rise almost vertically
    half = np.concatenate([[0], near_zero, np.linspace(1e-3, 0.5, 400)])
    for L in range(7):
        d = committee.tree_limit(half, L)
        axes.plot(np.append(half, 1 - half[::-1]), np.append(d, 1 - d[::-1]), label=f"$L = {L}$")
    axes.set(xlabel="share of inputs flipped, $p$", ylabel="discrepancy", title="Tree committees, eq. (6)")
    axes.legend(frameon=False, ncols=2, loc="upper left")
    return figure


def finite_size(*, quick: bool = False, seed: int = 0) -> Figure:
    """Fig. 3: simulations at the paper's sizes, with (6) and the finite-size prediction."""
    figure, (left, right) = panels(1, 2, width=5.5, height=4.8)
    pairs = 100_000 if quick else 4_000_000
    _panel(left, _ONE_LAYER, (1,), pairs, seed)
    _panel(right, _TWO_LAYERS, (1, 1), pairs, seed)
    right.plot(0, _QUOTED, "x", color="black", label=f"{_QUOTED}, the paper's value for it", clip_on=False)
    left.set(title=r"(a) $L = 1$, $\zeta_1 = 1$", ylabel=r"discrepancy at $P \approx 0.03\,N$")
    right.set(title=r"(b) $L = 2$, $\zeta_1 = \zeta_2 = 1$")
    for axes in (left, right):
        axes.set(xlabel="$1000/N$", xlim=(-0.04 * axes.get_xlim()[1], None))
        axes.legend(frameon=False, fontsize="small", ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.17))
    return figure


def _panel(axes: Axes, experiments: list[Series], zeta: tuple[int, ...], pairs: int, seed: int) -> None:
    for index, (label, marker, colour, machines) in enumerate(experiments):
        x = 1000 / np.array(list(machines))
        runs = [(N, K, zeta, round(_P * N)) for N, K in machines.items()]
        simulated = [committee.simulate(*run, pairs, seed) for run in runs]
        means, errors = [found.mean for found in simulated], [found.stderr for found in simulated]
        axes.errorbar(
            x, means, errors, fmt=marker, color=colour, mfc="none", capsize=3, label=f"simulation, {label}"
        )
        predicted = [committee.finite_size(*run) for run in runs]
        axes.plot(x, predicted, color=colour, linewidth=1, label=f"finite-size prediction, {label}")
        if index == 0:
            infinite = committee.discrepancy([flips / N for N, *_, flips in runs], zeta)
            axes.plot(x, infinite, ".--", color=COLOURS[1], linewidth=1, label="(6) at $p = P/N$")
    limit = committee.discrepancy(_P, zeta)
    axes.plot(0, limit, "o", color=COLOURS[1], label=f"(6) at $p = {_P}$: {limit:.4f}")
