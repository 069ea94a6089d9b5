"""Times every feature beside its baseline, and prints a Markdown table.

python benchmarks/run.py [AREA ...] [-k TEXT] [--repeat N] [--cpu] [--write]

An area is the NAME of a bench_NAME.py, or "checking" for all that time the checker rather than the papers'
models. Each measurement has a fresh process and an empty folder.
Peak memory is that of the largest process involved. Needs Linux or macOS.
"""

import argparse
import importlib
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import CPU, clock

HERE = Path(__file__).resolve().parent
AREAS = sorted(file.stem.removeprefix("bench_") for file in HERE.glob("bench_*.py"))
CHECKING = ["interfaces", "features", "documents", "workspace", "reading", "exact", "integrals", "series"]
PAGE = HERE.parent / "docs" / "performance.md"
sys.path.append(str(HERE / "baselines"))


def cases(area):
    return importlib.import_module(f"bench_{area}").CASES


def measure_here(area, index, side):
    case = cases(area)[int(index)]
    job, warm_up = (case.ours, case.warm_up) if side == "ours" else (case.baseline, case.baseline_warm_up)
    if warm_up:
        warm_up()
    start = clock()
    scaled = job()
    if workers := sys.modules.get("stepcheck.engine.workers"):
        workers.stop_idle()  # a child counts only once it has ended
    seconds = scaled if type(scaled) is float else clock() - start
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    Path("measured.json").write_text(
        json.dumps([seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)])
    )


def measure(area, index, side):
    with tempfile.TemporaryDirectory() as folder:
        arguments = [sys.executable, HERE / "run.py", "--measure", area, str(index), side]
        environment = os.environ | {"STEPCHECK_CACHE_DIR": os.path.join(folder, "cache")}
        subprocess.run(arguments, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(folder, "measured.json").read_text())


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-4 else ("µs", 1e6)
    return f"{rounded(seconds * scale)} {unit}"


def rounded(number):
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    parser.add_argument("-k", default="", metavar="TEXT", help="only cases whose row holds this text")
    parser.add_argument("--repeat", type=int, default=1, help="take the best of this many runs")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, as on a busy machine one must")
    parser.add_argument("--write", action="store_true", help="also put each row into docs/performance.md")
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure_here(*options.measure)
    areas = [one for area in options.areas or AREAS for one in (CHECKING if area == "checking" else [area])]
    os.environ[CPU] = "1" * options.cpu
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(unknown)}")

    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for area in areas:
        print(
            f"\n### {area.capitalize()}\n\n| Job | Through | Size | stepcheck | Baseline | Ratio | Peak MB |"
        )
        print("|---|---|---|--:|--:|--:|--:|")
        for index, case in enumerate(cases(area)):
            if options.k not in (row := f"| {case.feature} | {case.interface} | {case.size} |"):
                continue
            runs = [
                [measure(area, index, side) for side in ("ours", "baseline") if getattr(case, side)]
                for _ in range(options.repeat)
            ]
            (seconds, peak), *plain = map(min, zip(*runs, strict=True))
            beside = f"{duration(plain[0][0])} | {rounded(plain[0][0] / seconds)}×" if plain else "| "
            print(line := f"{row} {duration(seconds)} | {beside} | {peak:.0f} |", flush=True)
            if options.write:
                lines = PAGE.read_text("utf-8").split("\n")
                PAGE.write_text("\n".join(line if old.startswith(row) else old for old in lines), "utf-8")
    return None


if __name__ == "__main__":
    main()
