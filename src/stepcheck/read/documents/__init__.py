"""Finds the structure, the prose and the formulas of a LaTeX file, a Markdown file or a notebook."""

from enum import StrEnum
from pathlib import Path

from stepcheck.errors import InputError
from stepcheck.read.documents.blocks import Document
from stepcheck.read.documents.files import TEX_SUFFIXES, Files, Texts, decode
from stepcheck.read.documents.mains import main_file, main_files

__all__ = [
    "SUFFIXES",
    "TEX_SUFFIXES",
    "Format",
    "decode",
    "main_file",
    "main_files",
    "read_document",
    "read_unsaved",
]


class Format(StrEnum):
    LATEX = "latex"
    MARKDOWN = "markdown"
    NOTEBOOK = "notebook"


SUFFIXES = {
    **dict.fromkeys((".tex", ".ltx", ".latex"), Format.LATEX),
    **dict.fromkeys((".md", ".markdown", ".mdx", ".myst", ".qmd", ".rmd"), Format.MARKDOWN),
    ".ipynb": Format.NOTEBOOK,
}


def read_document(path: Path, texts: Texts | None = None, disk: bool = True) -> Document:
    """`texts` stands in for files, which need not exist. Without `disk`, there are no others."""
    return read_among(path, Files(texts, disk))


def read_unsaved(
    text: str, format: Format | str, path: Path | None = None, texts: Texts | None = None
) -> Document:
    """Text that is, or will be, the file at `path`. Without a path, no file is read."""
    if format not in set(Format):
        raise InputError(f"the format must be one of {', '.join(Format)}, not {format!r}")
    name = path or Path("<text>")
    return read_among(name, Files({**(texts or {}), name: text}, disk=path is not None), Format(format))


def read_among(path: Path, files: Files, format: Format | None = None) -> Document:
    """Many documents may share one `Files`, as those of an archive do."""
    match format or SUFFIXES.get(path.suffix.lower()):
        case None:
            raise InputError(f"{path}: a document's name must end in one of {', '.join(SUFFIXES)}")
        case Format.LATEX:
            from stepcheck.read.documents.tex import read_tex as read
        case Format.MARKDOWN:
            from stepcheck.read.documents.markdown import read_markdown as read
        case Format.NOTEBOOK:
            from stepcheck.read.documents.notebook import read_notebook as read
    return read(path, files)
