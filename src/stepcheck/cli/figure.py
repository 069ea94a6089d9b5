"""`stepcheck figure`."""

from pathlib import Path

import click

from stepcheck import figures
from stepcheck.figures.saving import PLOT, plot_format
from stepcheck.files import check_output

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
    plot_format(output)
    check_output(output, PLOT)
    figures.save(figures.draw(name, quick=quick), output)
    click.echo(f"Wrote {output}", err=True)
