"""The rows of a sweep, written to the files that were named."""

import csv
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from stepcheck.errors import InputError
from stepcheck.figures.saving import FORMATS, PLOT, write_plot
from stepcheck.files import Kind, check_output, is_stream, replacing, text_pattern
from stepcheck.sweeps.jobs import Job, Row
from stepcheck.sweeps.plot import plot
from stepcheck.sweeps.run import Swept

# The headings in full, so that a file with a column of the user's own is not one of these.
_HEADINGS = text_pattern(
    rb"""(?:
        rule, (?:N,)? alpha,mode,eta,Q0,R0, (?:(?:runs|seed|closure),)+ t
        (?:,(?:Q|R|Eg|Et)(?:_stderr|_error|_theory|_theory_error)?)+
      | (?:N,K,zeta,flips,p|zeta,p) (?:,pairs,seed)? (?:,discrepancy(?:_stderr|_theory|_limit)?)+
    ) (?:,source)? (?:,theory_is)? (?:,error_is)? (?:,theory_ends_at)? \r?\n"""
)
CSV = Kind("the CSV of a sweep", _HEADINGS.match)


def check_outputs(paths: Sequence[Path]) -> None:
    for path in paths:
        check_output(path, _kind(path))


def write_outputs(job: Job, swept: Swept, paths: Sequence[Path]) -> None:
    """No file is replaced until all are ready. With none, the CSV goes to standard output."""
    if not paths:
        _write_csv(swept.rows, sys.stdout)
    with ExitStack() as files:
        for path in paths:
            scratch = files.enter_context(replacing(path, kind := _kind(path)))
            if kind is PLOT:
                write_plot(plot(job, swept.simulated, swept.solved), scratch)
            else:
                with scratch.open("w", encoding="utf-8", newline="") as file:
                    _write_csv(swept.rows, file)


def _kind(path: Path) -> Kind:
    if path.suffix.lower() in FORMATS:
        return PLOT
    if path.suffix.lower() == ".csv" or is_stream(path):
        return CSV
    raise InputError(f"cannot tell the format of {path}: end its name with .csv, {', '.join(FORMATS)}")


def _write_csv(rows: list[Row], file: TextIO) -> None:
    writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
