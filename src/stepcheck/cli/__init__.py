"""The command line. Each command is loaded when it is named, and loads the heavy libraries when it runs."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from stepcheck.report.escapes import harmless

COMMANDS = {
    "papers": ("check", "papers"),
    "check": ("check", "check"),
    "lsp": ("lsp", "lsp"),
    "table": ("table", "command"),
    "figure": ("figure", "command"),
    "simulate": ("sweep", "simulate"),
    "solve": ("sweep", "solve"),
}


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name]
        return getattr(import_module(f"stepcheck.cli.{module}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        """Status 1 means "refuted", so nothing else may end with it, as click and Python would have it."""
        try:
            return super().invoke(ctx)
        except click.exceptions.Exit:
            raise
        except click.ClickException as error:
            error.exit_code, error.message = 2, harmless(error.message)  # type: ignore[misc]
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush fails too
            ctx.exit(141)
        except (KeyboardInterrupt, click.Abort):
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        except Exception as error:
            from stepcheck.workspace.faults import explanation

            raise BadInput(harmless(explanation(error))) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stepcheck")
def main() -> None:
    """Re-does the steps of a derivation, and points at the one that is wrong."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
