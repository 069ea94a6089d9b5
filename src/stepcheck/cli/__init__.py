"""The command line. Each command is loaded when it is named, and loads the heavy libraries when it runs."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from stepcheck.errors import ConvergenceError, InputError

COMMANDS = {
    "papers": ("check", "papers"),
    "check": ("check", "check"),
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
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (InputError, ConvergenceError) as error:
            raise BadInput(str(error)) from None
        except OSError as error:
            raise BadInput(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from None
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)  # click's own status for this is 1, which here means "refuted"


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stepcheck")
def main() -> None:
    """Re-does the steps of a derivation, and points at the one that is wrong."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
