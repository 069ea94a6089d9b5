"""Figures as PNG, PDF or SVG files, each marked as ours."""

import io
import re
import struct
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stepcheck.errors import InputError
from stepcheck.files import Kind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARK = "stepcheck, with Matplotlib"
_MARKED = re.compile(rb"(tEXtSoftware\0|/Creator \(|<dc:title>)" + _MARK.encode())
_DPI = 150
# Without a date in it, a figure that is drawn again gives the same file.
_METADATA: dict[str, dict[str, str | None]] = {
    ".png": {"Software": _MARK},
    ".pdf": {"Creator": _MARK, "CreationDate": None},
    ".svg": {"Creator": _MARK, "Date": None},
}
FORMATS = tuple(_METADATA)
_UNMARKED_SIZES = {(6, 4.5), (11, 4.8), (10, 4), (12, 6.4), (7, 4.5), (9, 6.4)}  # in inches


def plot_format(path: str | Path) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise InputError(f"cannot tell the format of {path}: end its name with {', '.join(FORMATS)}")
    return suffix


def write_plot(figure: "Figure", path: Path) -> None:
    figure.savefig(path, dpi=_DPI, metadata=_METADATA[plot_format(path)])


def _is_plot(content: Any) -> bool:
    """A paper that includes one of our plots may hold its mark too, so a PDF must be all Matplotlib's."""
    if content[:4] == b"%PDF":
        ours = re.search(rb"/Producer \(Matplotlib pdf", content) and re.match(
            rb"%PDF-1.4\n%\xac\xdc", content
        )
        return bool(ours and (_MARKED.search(content) or _is_unmarked_pdf(content)))
    if _MARKED.search(head := content[:2000]):
        return head.startswith((b"\x89PNG", b"<?xml"))
    return _is_unmarked_png(content) if head.startswith(b"\x89PNG") else _is_unmarked_svg(content)


# Version 0.1.0 left no mark. Its plots are told from other people's by their size, colour and lack of a date.


def _has_unmarked_size(size: Any, per_inch: float) -> bool:
    return tuple(round(float(length) / per_inch, 2) for length in size) in _UNMARKED_SIZES


def _is_unmarked_pdf(content: Any) -> bool:
    box = re.search(rb"/MediaBox \[ 0 0 (\d+\.?\d*) (\d+\.?\d*) \]", content)
    return bool(box and _has_unmarked_size(box.groups(), 72)) and content.find(b"/CreationDate") < 0


def _is_unmarked_svg(content: Any) -> bool:
    head = content[:2000]
    box = re.match(rb'(?s)<\?xml.*viewBox="0 0 (\d+\.?\d*) (\d+\.?\d*)".*<dc:title>Matplotlib', head)
    return bool(box and _has_unmarked_size(box.groups(), 72)) and b"<dc:date>" not in head


def _is_unmarked_png(content: Any) -> bool:
    from matplotlib.colors import to_rgba
    from matplotlib.image import imread

    from stepcheck.figures.style import COLOURS, GRID_COLOUR

    if b"tEXtSoftware\0Matplotlib" not in content[:100]:
        return False
    if not _has_unmarked_size(struct.unpack(">II", content[16:24]), _DPI):
        return False
    try:
        pixels = imread(io.BytesIO(content))
    except (OSError, SyntaxError):  # Pillow's errors for a damaged file
        return False

    def has(colour: str) -> bool:
        return bool((abs(pixels - to_rgba(colour)).max(axis=2) < 1 / 255).any())

    return pixels.shape[2:] == (4,) and has(GRID_COLOUR) and any(map(has, COLOURS[:2]))


PLOT = Kind("a plot", _is_plot)
