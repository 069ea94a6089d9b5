"""`stepcheck lsp`."""

import click

JOBS_HELP = "Steps at once.  [default: half the cores, at least 2]"


@click.command()
@click.option("--timeout", default=10.0, metavar="SECONDS", help="For each step.  [default: 10]")
@click.option("-j", "--jobs", type=click.IntRange(1), metavar="N", help=JOBS_HELP)
@click.option("--no-cache", is_flag=True, help="Neither use nor store results.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
def lsp(timeout: float, jobs: int | None, no_cache: bool) -> None:
    """Be a language server for an editor, on standard input and output."""
    from stepcheck.lsp.server import serve

    serve(timeout, jobs, not no_cache)
