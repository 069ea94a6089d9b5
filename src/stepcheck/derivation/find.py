"""Tells derivation files from other Python, without running them or loading SymPy."""

import re
from pathlib import Path

PAPERS = ("neirotti-franco", "coolen-saad")

MAKES_DERIVATION = re.compile(rb"^[^\s#]\S*(?: *: *\S+)? *= *(?:\w+\.)?Derivation\(", re.MULTILINE)
IMPORTS_STEPCHECK = re.compile(rb"^(?:\xef\xbb\xbf)?(?:from|import) +stepcheck\b", re.MULTILINE)


def makes_derivation(file: Path) -> bool:
    """Whether the file imports stepcheck and has `name = Derivation(...)` at its top level."""
    source = file.read_bytes()
    return b"Derivation(" in source and all(p.search(source) for p in (MAKES_DERIVATION, IMPORTS_STEPCHECK))


def is_package(folder: Path) -> bool:
    """Whether the folder is one derivation, spread over several modules."""
    return (first := folder / "__init__.py").is_file() and makes_derivation(first)


def paper_path(name: str) -> Path:
    """A wheel carries derivations/ inside the package; a checkout has it at the top."""
    package = Path(__file__).parents[1]
    homes = package / "derivations", package.parents[1] / "derivations"
    return next(home for home in homes if home.is_dir()) / name.replace("-", "_")
