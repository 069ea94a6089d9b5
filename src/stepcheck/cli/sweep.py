"""`stepcheck simulate` and `stepcheck solve`."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import click

from stepcheck.cli.options import GRID_HELP, LEARNING, RULE, ZETA, GridCommand, values
from stepcheck.cli.progress import Bar
from stepcheck.files import is_stream


@click.group(epilog="Example: stepcheck simulate learning --rule adatron --N 1000 --alpha 0.5 1 2 --t 0:10")
def simulate() -> None:
    """Simulate a model over a grid, into CSV or a plot."""


@click.group(epilog="Example: stepcheck solve learning --rule perceptron --alpha 1 2 inf --t 0:10:0.5")
def solve() -> None:
    """Solve a model's theory over a grid, into CSV or a plot."""


def _sweep(
    verb: str,
    model: str,
    order: list[str],
    /,
    output: tuple[Path, ...],
    workers: int | None,
    scheduler: str | None,
    theory: bool = False,
    **grid: Any,
) -> None:
    # The points fill the cores, so BLAS gets one thread, as on a Dask worker. NumPy reads this as it loads.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from stepcheck.figures.saving import FORMATS
    from stepcheck.sweeps.jobs import JOBS
    from stepcheck.sweeps.journal import Journal
    from stepcheck.sweeps.output import check_outputs, write_outputs
    from stepcheck.sweeps.run import Sweep
    from stepcheck.sweeps.theory import APPROXIMATE, APPROXIMATE_IN_ET, remarks

    check_outputs(output)
    job, notify = JOBS[f"{verb} {model}"], partial(click.echo, err=True)
    points = job.points({option: grid[option] for option in order})
    journal = Journal([path for path in output if not is_stream(path)])
    sweep = Sweep(journal, Bar, notify, workers, scheduler)
    try:
        if theory:
            swept = sweep.compare(model, points, any(path.suffix.lower() in FORMATS for path in output))
        else:
            swept = sweep.solve(model, points) if verb == "solve" else sweep.simulate(model, points)
        write_outputs(job, swept, output)
    except BaseException:
        if journal.path and journal.path.exists():
            notify(f"Finished points are kept in {journal.path}; run the command again to resume.")
        raise
    for remark in remarks(swept.rows):
        notify(remark)
    if not theory and any(row.get("theory_is") in (APPROXIMATE, APPROXIMATE_IN_ET) for row in swept.rows):
        notify("The _error columns are numerical only. `simulate learning --theory` shows the real gap.")
    for path, others in journal.release().items():
        notify(f"{path} is kept: it holds {others} finished point{'s' * (others > 1)} of another sweep.")


def _add(group: click.Group, model: str, help: str, *grid: click.Option) -> None:
    common = [
        click.Option(
            ["-o", "--output"],
            type=Path,
            multiple=True,
            metavar="FILE",
            help="A .csv, .png, .pdf or .svg file; may be repeated. With one, an interrupted sweep resumes.",
        ),
        click.Option(["--workers"], type=click.IntRange(1), help="Cores to use.  [default: all]"),
        click.Option(["--scheduler"], metavar="ADDRESS", help="Run on the Dask cluster at this address."),
    ]
    if group is simulate:
        common.insert(0, click.Option(["--theory"], is_flag=True, help="Lay the theory over the simulation."))
    callback = partial(_sweep, str(group.name), model, [str(option.name) for option in grid])
    group.add_command(
        GridCommand(model, callback=callback, params=[*grid, *common], help=help, epilog=GRID_HELP)
    )


_ALPHA = values("alpha", "Examples divided by N, or inf.")
_SEED = values("seed", "Every point starts from this seed.", "0")
_K_HELP = "Units under one parent, with commas between layers: 31,31."
_DISTANCE = (
    values("N", "Inputs.  [default: the product of K]", ""),
    values("p", "Share of the inputs flipped.", ""),
    values("flips", "Their number, in place of --p.", ""),
)

_add(
    simulate,
    "learning",
    "Learning from a restricted training set: means over runs.",
    RULE,
    values("N", "Inputs.", "1000"),
    _ALPHA,
    *LEARNING,
    values("runs", "Independent runs at each point.", "8"),
    _SEED,
)
_add(
    solve,
    "learning",
    "The theory of Coolen and Saad. At finite alpha it only approximates real learning.",
    RULE,
    _ALPHA,
    *LEARNING,
    values("closure", "At finite alpha: full, or gaussian.", "full"),
)
_add(
    simulate,
    "committee",
    "The discrepancy of committee machines.",
    values("K", _K_HELP),
    ZETA,
    *_DISTANCE,
    values("pairs", "Pairs of inputs at each point.", "1000000"),
    _SEED,
)
_add(
    solve,
    "committee",
    "Neirotti and Franco's (6), or with --K the finite-size prediction.",
    values("K", _K_HELP, ""),
    ZETA,
    *_DISTANCE,
)
