"""Finds the structure, the prose and the formulas of a LaTeX file, a Markdown file or a notebook."""

from enum import StrEnum
from pathlib import Path

from stepcheck.errors import InputError
from stepcheck.read.documents.blocks import Document
from stepcheck.read.documents.files import (
    MAX_NOTEBOOK_BYTES,
    MAX_TEXT_BYTES,
    TEX_SUFFIXES,
    Files,
    Texts,
    decode,
)
from stepcheck.read.documents.mains import is_whole, main_file, main_files

__all__ = [
    "SUFFIXES",
    "TEX_SUFFIXES",
    "Format",
    "decode",
    "is_whole",
    "main_file",
    "main_files",
    "read_document",
    "read_text",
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
    if (format := SUFFIXES.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: a document's name must end in one of {', '.join(SUFFIXES)}")
    return _read(path, format, Files(texts, disk))


def read_unsaved(
    text: str, format: Format | str, path: Path | None = None, texts: Texts | None = None
) -> Document:
    """Text that is, or will be, the file at `path`. Without a path, no file is read."""
    if format not in set(Format):
        raise InputError(f"the format must be one of {', '.join(Format)}, not {format!r}")
    name = path or Path("<text>")
    return _read(name, Format(format), Files({**(texts or {}), name: text}, disk=path is not None))


def read_text(path: Path, texts: Texts | None = None, disk: bool = True) -> str:
    """As `Document.texts` has it."""
    is_notebook = SUFFIXES.get(path.suffix.lower()) is Format.NOTEBOOK
    return Files(texts, disk).read(path, MAX_NOTEBOOK_BYTES if is_notebook else MAX_TEXT_BYTES)


def _read(path: Path, format: Format, files: Files) -> Document:
    match format:
        case Format.LATEX:
            from stepcheck.read.documents.tex import read_tex as read
        case Format.MARKDOWN:
            from stepcheck.read.documents.markdown import read_markdown as read
        case Format.NOTEBOOK:
            from stepcheck.read.documents.notebook import read_notebook as read
    return read(path, files)
