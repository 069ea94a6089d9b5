"""How far Coolen and Saad's theory is from simulation: the table in docs/models-learning.md."""

import itertools

import numpy as np

from stepcheck.models import learning

ALPHAS, ETAS, TIMES = (0.5, 1, 2, 4), (0.5, 1), (1, 2, 5, 10)
SIZES = {"online": (4000, 64), "batch": (2000, 12)}  # N and runs


def gaps(rule, mode):
    """For the full and the Gaussian theory, the largest gaps in E_g, E_t and relative R; and their errors."""
    N, runs = SIZES[mode]
    found, errors = [], []
    for alpha, eta in itertools.product(ALPHAS, ETAS if mode == "online" else [1]):
        setting = {"alpha": alpha, "eta": eta, "times": TIMES, "mode": mode}
        simulated = learning.simulate(rule, N, runs=runs, **setting)
        samples = np.array([simulated.Eg, simulated.Et, simulated.R])
        units = np.array([np.ones(len(TIMES)), np.ones(len(TIMES)), simulated.R.mean(axis=0)])
        errors.append(samples.std(axis=1, ddof=1) / np.sqrt(runs) / units)
        theories = (learning.solve(rule, closure=closure, **setting) for closure in learning.CLOSURES)
        found.append([np.abs([t.Eg, t.Et, t.R] - samples.mean(axis=1)) / units for t in theories])
    return *np.max(found, axis=(0, 3)), np.max(errors, axis=(0, 2))


if __name__ == "__main__":
    print("| Rule | Mode | Full theory: E_g, E_t, R | Gaussian closure | Largest standard error |")
    print("|---|---|---|---|---|")
    for mode, rule in itertools.product(learning.MODES, learning.RULES):
        cells = (f"{Eg:.4f}, {Et:.4f}, {R:.1%}" for Eg, Et, R in gaps(rule, mode))
        print(f"| {rule} | {mode} | {' | '.join(cells)} |", flush=True)
