"""The papers' figures, as functions that return a Matplotlib `Figure` without touching pyplot."""

from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from stepcheck.errors import InputError
from stepcheck.figures.saving import PLOT, plot_format, write_plot
from stepcheck.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Entry(NamedTuple):
    module: str
    function: str  # one that simulates takes `quick=`
    description: str


FIGURES = {
    "neirotti-franco-2": Entry("committee", "tree_discrepancy", "Discrepancy of tree committees, L = 0 to 6"),
    "neirotti-franco-3": Entry("committee", "finite_size", "Simulation, (6) and the finite-size prediction"),
    "coolen-saad-1": Entry("learning", "joint_fields", "The fields (x, y) at t = 50, with the theory"),
    "coolen-saad-2": Entry("learning", "student_fields", "The student's fields P(x), with the theory"),
    "coolen-saad-curves": Entry("learning", "learning_curves", "E_g and E_t, in theory and simulation"),
}


def draw(name: str, *, quick: bool = False) -> "Figure":
    """The figure of that name. With `quick`, simulations are smaller and take a few seconds at most."""
    if name not in FIGURES:
        raise InputError(f"there is no figure {name!r}; choose from {', '.join(FIGURES)}")
    function = getattr(import_module(f"{__name__}.{FIGURES[name].module}"), FIGURES[name].function)
    return function(quick=quick) if "quick" in signature(function).parameters else function()


def save(figure: "Figure", path: str | Path) -> None:
    """Writes PNG, PDF or SVG, as the name says. A failure leaves an older plot as it was."""
    plot_format(path)
    with replacing(path, PLOT) as scratch:
        write_plot(figure, scratch)
