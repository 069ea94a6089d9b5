"""`stepcheck table`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from stepcheck.cli.options import GRID_HELP, LEARNING, RULE, ZETA, GridCommand, values
from stepcheck.cli.progress import Bar
from stepcheck.errors import InputError
from stepcheck.files import check_output, replacing

_FORMATS = {".csv": "csv", ".json": "json", ".tex": "latex", ".md": "markdown"}


@click.group("table", epilog="Example: stepcheck table J --b 0.2 0.37 --digits 50")
def command() -> None:
    """Print a reference table in which every digit is certified."""


def _writer(function: str) -> Callable[..., None]:
    def write(format: str | None, output: Path | None, **grid: Any) -> None:
        from stepcheck import tables
        from stepcheck.tables.table import TABLE

        if output:
            check_output(output, TABLE)
        format = format or (_FORMATS.get(output.suffix.lower()) if output and output.suffix else "csv")
        if format is None:
            raise InputError(
                f"cannot tell the format of {output}: give --format, or end it with {', '.join(_FORMATS)}"
            )
        with Bar("Certifying") as show:
            text = getattr(tables, function)(**grid, progress=show).render(format)
        if output is None:
            click.echo(text, nl=False)
        else:
            with replacing(output, TABLE) as scratch:
                scratch.write_text(text, encoding="utf-8", newline="\n")

    return write


def _table(name: str, help: str, *grid: click.Option) -> None:
    common = [
        click.Option(
            ["--digits"], type=int, default=50, show_default=True, help="Significant digits, up to 1000."
        ),
        click.Option(
            ["--format"],
            type=click.Choice(list(_FORMATS.values()), case_sensitive=False),
            help="By default, what the output's suffix says, or csv if there is none.",
        ),
        click.Option(
            ["-o", "--output"], type=Path, metavar="FILE", help="Write here, not to standard output."
        ),
    ]
    callback = _writer(name.replace("-", "_"))
    command.add_command(
        GridCommand(name, callback=callback, params=[*grid, *common], help=help, epilog=GRID_HELP)
    )


_P = values("p", "Share of the inputs flipped, from 0 to 1.")

_table(
    "a",
    "The integrals a_m^M of Neirotti-Franco (C.6), exact and decimal.",
    values("m", "Points with m > M are left out.  [default: 0 to M]", ""),
    values("M", "A layer has 2M + 1 units."),
)
_table("J", "J(b) = 1 - (2/pi) arccos b.", values("b", "From -1 to 1."))
_table(
    "discrepancy",
    "The discrepancy of a committee, Neirotti-Franco (6).",
    _P,
    ZETA,
)
_table("tree", "The discrepancy of a tree committee.", _P, values("L", "Hidden layers."))
_table(
    "infinite-alpha",
    "Coolen-Saad learning curves with an infinite training set.",
    RULE,
    *LEARNING,
)
_table(
    "hebb",
    "Exact Hebbian learning from alpha N examples.",
    values("alpha", "Examples divided by N."),
    *LEARNING,
)
