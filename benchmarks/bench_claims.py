"""Scores stepcheck beside the alternatives, on claims whose truth is known.

python benchmarks/bench_claims.py [FILE ...] [--step N] [--checker NAME ...]

A file holds one claim a line, as tests/sampling/claims.jsonl does. Its expressions are run as Python, so use
only files that you trust. Math-Verify is scored if it is installed. Needs Linux or macOS.
"""

import argparse
import json
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from harness import Case

HERE = Path(__file__).resolve().parent
CLAIMS = HERE.parent / "tests" / "sampling" / "claims.jsonl"
CHECKERS = ["stepcheck", "sympy", "sampling", *(["math-verify"] if find_spec("math_verify") else [])]
sys.path.append(str(HERE / "baselines"))


def scored(checker, files=(CLAIMS,), step=1):
    from score import score

    rows = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    return score(rows[::step], checker, show=False)


def seconds(checker, step, measure):
    return float(scored(checker, step=step)[measure])


CASES = [
    Case(
        "check claims, against mpmath at ten points",
        "library",
        f"{name} over every {step}th claim",
        partial(seconds, "stepcheck", step, measure),
        partial(seconds, "sampling", step, measure),
    )
    for name, measure, step in (("median", "median_s", 15), ("total", "total_s", 9))
]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=[CLAIMS], metavar="FILE")
    parser.add_argument("--step", type=int, default=1, help="take only every Nth claim")
    parser.add_argument("--checker", nargs="+", choices=CHECKERS, default=CHECKERS)
    options = parser.parse_args()
    print("| | right | wrong | undecided | proved | repaired | median | total |\n|---|" + "---:|" * 7)
    for checker in options.checker:
        row = (
            "| {checker} | {right} | {wrong} | {undecided} | {proved} of {true} | {repaired} of {repairable} "
            "| {median_s:.3f} s | {total_s:.0f} s |"
        )
        print(row.format(**scored(checker, options.files, options.step)), flush=True)


if __name__ == "__main__":
    main()
