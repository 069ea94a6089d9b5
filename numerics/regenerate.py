"""Writes the standard tables and the figures again.

python numerics/regenerate.py [tables | figures]
"""

import sys
from pathlib import Path

from stepcheck.cli import main
from stepcheck.figures import FIGURES

HERE = Path(__file__).parent

# Each file is the output of `stepcheck table` with these arguments.
TABLES = {
    "a.csv": "a --M 0:20",
    "a-large.csv": "a --M 50 100 1000 100000 1000000 --m 0 1 2 5 10 25 50 500 50000 500000",
    "J.csv": "J --b -1:1:0.01",
    "discrepancy.csv": "discrepancy --p 1e-30 1e-6 0.001 0:0.5:0.01 "
    "--zeta 0.5 1 2 10 0,1 1,0 1,1 1,10 10,10 1,1,1",
    "tree.csv": "tree --p 1e-30 1e-6 0.001 0:0.5:0.01 --L 0:6",
    "infinite-alpha.csv": "infinite-alpha --rule hebb perceptron adatron --mode online batch --eta 0.5 1 "
    "--t 0 0.5 1:10 20 50",
    "hebb.csv": "hebb --alpha 0.25 0.5 1 2 4 --mode online batch --t 0 0.5 1 2 5 10 20 50",
}


def write_table(name, folder=HERE):
    main(["table", *TABLES[name].split(), "--output", str(folder / name)], standalone_mode=False)


def write_tables():
    for name in TABLES:
        write_table(name)


def write_figures():
    (HERE / "figures").mkdir(exist_ok=True)
    for name in FIGURES:
        main(["figure", name, "--output", str(HERE / "figures" / f"{name}.png")], standalone_mode=False)


if __name__ == "__main__":
    jobs = {"tables": write_tables, "figures": write_figures}
    if not set(sys.argv[1:]) <= set(jobs):
        sys.exit(__doc__)
    for job in sys.argv[1:] or jobs:
        jobs[job]()
