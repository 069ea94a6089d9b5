"""Options that take several values, as in `--b -0.5 0.2 0:1:0.25`."""

from decimal import Context, Decimal, Inexact, InvalidOperation
from fractions import Fraction
from typing import Any

import click

MAX_POINTS = 1_000_000
GRID_HELP = "Options marked ... take several values, and ranges START:STOP:STEP that include both ends."


class Values(click.Option):
    """`@click.option("--b", cls=Values)` gives a tuple of strings, as typed, with the ranges expanded.

    With `type=`, each value is converted to that type. The command must be a `GridCommand`.
    """

    def __init__(self, *declarations: Any, **settings: Any) -> None:
        super().__init__(*declarations, **{"metavar": "VALUE...", **settings, "multiple": True})

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        try:
            points = [point for text in value or () for point in expand(str(text))]
        except ValueError as error:
            raise click.BadParameter(str(error), ctx, self) from None
        return super().type_cast_value(ctx, points)


class GridCommand(click.Command):
    """A command whose `Values` options take every word up to the next option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = {name for option in self.params if isinstance(option, Values) for name in option.opts}
        spread: list[str] = []
        current = None
        for word in args:
            if _is_option(word):
                if spread and spread[-1] in names:
                    raise click.BadOptionUsage(spread[-1], f"Option '{spread[-1]}' requires a value.", ctx)
                name = word.partition("=")[0]
                current = name if name in names else None
            elif current and spread[-1] != current:
                spread.append(current)
            spread.append(word)
        return super().parse_args(ctx, spread)


def _is_option(word: str) -> bool:
    return word.startswith("-") and not (word[1:2].isdigit() or word[1:2] == "." or word == "-inf")


def expand(text: str) -> list[str]:
    """The points of START:STOP[:STEP], in exact decimal arithmetic. Any other text is one point."""
    if ":" not in text:
        return [text]
    parts = text.split(":")
    try:
        start, stop, step = map(Decimal, parts if len(parts) != 2 else [*parts, "1"])
    except (InvalidOperation, ValueError):
        raise ValueError(f"{text!r} is not a range of decimals, START:STOP:STEP") from None
    if not all(end.is_finite() and abs(end.adjusted()) <= 1000 for end in (start, stop, step)):
        raise ValueError(f"the range {text} needs finite numbers, with exponents up to ±1000")
    if not step or (steps := (Fraction(stop) - Fraction(start)) // Fraction(step)) < 0:
        raise ValueError(f"steps of {step} do not lead from {start} to {stop}")
    if steps >= MAX_POINTS:
        raise ValueError(f"the range {text} has more than {MAX_POINTS:,} points")
    exactly = Context(prec=2100 + len(text), traps=[Inexact])
    return [f"{exactly.normalize(exactly.fma(index, step, start)):f}" for index in range(steps + 1)]


def values(name: str, help: str, default: str | None = None, *aliases: str) -> Values:
    """An option that is required, unless it has a default: its values with spaces between, or "" for none."""
    declarations = [f"--{name}", *aliases, name]
    if default is None:
        return Values(declarations, help=help, required=True)
    return Values(declarations, help=help, default=default.split(), show_default=bool(default))


ZETA = values("zeta", "One machine a value, with commas between layers: 1,10 has two layers, none has none.")
RULE = values("rule", "The learning rule.", "hebb perceptron adatron")
LEARNING = (
    values("mode", "online or batch.", "online"),
    values("eta", "Learning rate.", "1"),
    values("t", "Time: updates divided by N.", None, "--times"),
    values("Q0", "The student's squared length at t = 0.", "1"),
    values("R0", "Its overlap with the teacher at t = 0.", "0"),
)
