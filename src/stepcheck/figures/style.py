"""What all figures have in common."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GRID_COLOUR = "0.92"


def panels(
    rows: int = 1, columns: int = 1, *, width: float = 5.0, height: float = 4.0
) -> tuple[Figure, list[Axes]]:
    """A figure and its panels, row by row, each `width` by `height` inches."""
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in axes:
        panel.set_prop_cycle(color=COLOURS)
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color=GRID_COLOUR)
        panel.set_axisbelow(True)
    return figure, axes
