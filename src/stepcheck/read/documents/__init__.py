"""Finds the prose and the formulas of a .tex file, a Markdown file or a notebook."""

from pathlib import Path

from stepcheck.errors import InputError
from stepcheck.read.documents.blocks import Document


def read_document(path: Path) -> Document:
    match path.suffix.lower():
        case ".tex":
            from stepcheck.read.documents.tex import read_tex

            return read_tex(path)
        case ".md" | ".markdown":
            from stepcheck.read.documents.markdown import read_markdown

            return read_markdown(path)
        case ".ipynb":
            from stepcheck.read.documents.notebook import read_notebook

            return read_notebook(path)
    raise InputError(f"{path}: a document's name must end in .tex, .md or .ipynb")
