"""`stepcheck figure`."""

from pathlib import Path

import click

from stepcheck import figures
from stepcheck.files import replacing

_WIDTH = max(map(len, figures.FIGURES))
_LIST = "\n".join(f"{name:{_WIDTH}}  {entry.description}" for name, entry in figures.FIGURES.items())


@click.command("figure", epilog=f"\b\n{_LIST}")
@click.argument("name", required=False)
@click.option(
    "-o", "--output", type=Path, metavar="FILE", help="A .png, .pdf or .svg file.  [default: NAME.png]"
)
@click.option("--quick", is_flag=True, help="Simulate less: wider error bars, in a few seconds.")
def command(name: str | None, output: Path | None, quick: bool) -> None:
    """Draw a figure of one of the papers. Without NAME, list them."""
    if name is None:
        if output:
            raise click.UsageError(f"Name the figure to draw:\n{_LIST}")
        click.echo(_LIST)
        return
    output = output or Path(f"{name}.png")
    figures.check_format(output)
    with replacing(output) as scratch:  # a missing folder is reported before the simulations run
        figures.save(figures.draw(name, quick=quick), scratch)
    click.echo(f"Wrote {output}", err=True)
