"""`stepcheck lsp`."""

import click


@click.command()
@click.option(
    "--timeout", type=float, default=10, metavar="SECONDS", show_default=True, help="For each step."
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Steps at once.  [default: half the cores, at least 2]",
)
@click.option("--no-cache", is_flag=True, help="Neither use nor store results.")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
def lsp(timeout: float, jobs: int | None, no_cache: bool) -> None:
    """Be a language server for an editor, on standard input and output."""
    from stepcheck.lsp.server import serve

    serve(timeout, jobs, not no_cache)
