"""From paths to a report: finds what there is to check, and hands each kind of file to its checker."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from stepcheck.api import CLAIM_TIMEOUT, check
from stepcheck.derivation.find import is_package, makes_derivation
from stepcheck.derivation.load import load_contents
from stepcheck.engine.steps import STEP_TIMEOUT, check_steps
from stepcheck.engine.workers import seconds
from stepcheck.errors import InputError
from stepcheck.report.report import Report
from stepcheck.step import Checked, Plot, Step

if TYPE_CHECKING:
    from stepcheck.proofread import History

DOCUMENT_SUFFIXES = (".tex", ".md", ".markdown", ".ipynb")
FOREIGN_FOLDERS = ("node_modules", "site-packages", "__pycache__")


def find_sources(paths: Iterable[Path]) -> dict[str, Path]:
    """The files and derivation packages that `paths` name or hold, each under the name to report it by."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not path.is_dir() and path.suffix.lower() not in (".py", *DOCUMENT_SUFFIXES):
            raise InputError(f"{path}: stepcheck reads .py, .tex, .md and .ipynb files")
        if not (inside := list(_walk(path)) if path.is_dir() else [path]):
            raise InputError(f"{path} holds no derivation, and no .tex, .md or .ipynb file")
        for source in inside:
            found.setdefault(source.resolve(), source)
    return {str(source): source for source in found.values()}


def check_sources(
    sources: Mapping[str, Path],
    timeout: float | None = None,
    jobs: int | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
    history: "History | None" = None,
) -> Report:
    timeout = None if timeout is None else seconds(timeout)
    documents = [path for path in sources.values() if path.is_file() and path.suffix.lower() != ".py"]
    steps: list[Step] = []
    plots: list[Plot] = []
    for name, path in sources.items():
        if path not in documents:
            own_steps, own_plots = load_contents(path)
            if not own_steps:
                raise InputError(f"{name} records no steps, so there is nothing to check")
            steps += [replace(step, source=name, file=_nearby(step.file)) for step in own_steps]
            plots += own_plots
    checked = check_steps(steps, timeout or STEP_TIMEOUT, jobs, on_progress)
    if documents:
        from stepcheck.proofread import check_documents

        checked += check_documents(documents, timeout or CLAIM_TIMEOUT, jobs, on_progress, history)
    return Report(tuple(checked), tuple(plots))


def check_expression(latex: str, where: str, timeout: float | None) -> Report:
    result = check(latex, where=where, timeout=CLAIM_TIMEOUT if timeout is None else timeout)
    return Report(
        (Checked(Step("-e", "-e", 1, claim=result.claim, title="The claim", excerpt=latex), result),)
    )


def _walk(folder: Path) -> Iterator[Path]:
    """Python is run only if it makes a derivation, and no link is followed out of the folder."""
    for parent, children, names in os.walk(folder):
        children[:] = sorted(c for c in children if not c.startswith(".") and c not in FOREIGN_FOLDERS)
        if package := is_package(Path(parent)):
            yield Path(parent)
        for file in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if not (file.is_file() and file.resolve().is_relative_to(folder.resolve())):
                continue
            suffix = file.suffix.lower()
            if suffix in DOCUMENT_SUFFIXES or (suffix == ".py" and not package and makes_derivation(file)):
                yield file


def _nearby(file: str) -> str:
    """Relative to the working folder if it lies there, as editors and CI expect."""
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file
