"""Runs derivation files, and gathers the steps that they record.

A long derivation is a package: `__init__.py` makes the Derivation, and its other modules, taken in the order
of their paths, add to it.
"""

import importlib
import importlib.util
import linecache
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepcheck.derivation.derivation import Derivation
from stepcheck.derivation.find import MAY_RECORD, PAPERS, Finder
from stepcheck.derivation.run import CURRENT, Run
from stepcheck.errors import InputError
from stepcheck.imports import own_file
from stepcheck.step import Checked, Plot, Role, Step
from stepcheck.verdict import Result, Verdict


@dataclass
class Contents:
    """What a file or a package holds. After a fault, the steps are those that were recorded before it."""

    derivations: list[Derivation] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)  # the user's own that were read
    problems: list[Checked] = field(default_factory=list)

    @property
    def errors(self) -> list[str]:
        return [f"{p.step.file}:{p.step.line}: {p.result.basis}" for p in self.problems if p.undecided]


def load(source: str | Path) -> Derivation:
    """The derivation in a file or a package, or the bundled paper "neirotti-franco" or "coolen-saad"."""
    path = PAPERS[source] if isinstance(source, str) and source in PAPERS else Path(source)
    contents = Loader().load(path)
    if contents.errors:
        raise InputError(contents.errors[0])
    first, *others = contents.derivations
    if others:
        raise InputError(f"{source} holds {1 + len(others)} derivations; import the one you want")
    return first


class Loader:
    """Serves one check of several files: each step is handed out once, and a package is run once."""

    def __init__(self, finder: Finder | None = None) -> None:
        self.finder = finder or Finder()
        self._packages: dict[Path, Run] = {}
        self._owners: dict[str, Path] = {}  # each module that recorded steps, and for whom it first did

    def load(self, path: Path) -> Contents:
        """All that a file or a package records. For one module of a package, what it adds."""
        place = path.resolve()
        contents = Contents(files={place})
        package = self.finder.package_of(place / "__init__.py" if place.is_dir() else place)
        if not place.exists():
            contents.problems.append(_problem(path, 1, "no such file"))
        elif package and (place.is_dir() or self.finder.is_part(place)):
            self._load_package(package, place, contents)
        elif not package and place.is_file() and self._is_derivation(place):
            self._load_file(place, contents)
        if not (contents.problems or any(paper.steps for paper in contents.derivations)):
            reason = 'it holds no derivation; start one with paper = Derivation("title")'
            reason = "it records no steps, so there is nothing to check" if contents.derivations else reason
            if not (package and place != package and contents.derivations):
                contents.problems.append(_problem(path, 1, reason))
        return contents

    def _is_derivation(self, file: Path) -> bool:
        """A file that is named may also be one that only imports its derivation."""
        outline = self.finder.outline(file)
        return outline.records or bool(outline.holders) or self.finder.loads_paper(file)

    def _load_file(self, file: Path, contents: Contents) -> None:
        outline, root = self.finder.outline(file), file.parent
        while outline.relative and (root / "__init__.py").is_file():
            root = root.parent
        name = "__main__" if outline.as_script else "stepcheck_derivation"
        namespace: dict[str, Any] = {}
        with (run := Run(root)).within(), _running(file, run, contents):
            if outline.relative:
                namespace = runpy.run_module(_dotted(file, root), run_name=name)
            else:
                namespace = runpy.run_path(str(file), run_name=name)
        bound = [value for value in namespace.values() if isinstance(value, Derivation)]
        contents.derivations = list(dict.fromkeys([*run.made, *bound]))
        _gather(contents, run, lambda module: self._owners.setdefault(module, file) == file)

    def _load_package(self, package: Path, wanted: Path, contents: Contents) -> None:
        run = self._packages.setdefault(package, Run(package.parent))
        parts = sorted(filter(self.finder.is_part, wanted.rglob("*.py"))) if wanted.is_dir() else [wanted]
        with run.within() as modules:
            name = _free_name(package)
            if name not in modules:
                spec = importlib.util.spec_from_file_location(name, package / "__init__.py")
                assert spec and spec.loader
                modules[name] = sys.modules[name] = importlib.util.module_from_spec(spec)
                with _running(package / "__init__.py", run, contents):
                    spec.loader.exec_module(modules[name])
            for file in [] if contents.errors else parts:
                if not file.stem.startswith("__") or file.parent != package:
                    with _running(file, run, contents):
                        importlib.import_module(f"{name}.{_dotted(file, package)}")
        contents.files.update(parts)
        contents.derivations = list(run.made)

        def is_wanted(module: str) -> bool:
            asked = wanted == package or Path(module).is_relative_to(wanted)
            return asked and self._owners.setdefault(module, wanted) == wanted

        _gather(contents, run, is_wanted)


def _gather(contents: Contents, run: Run, is_wanted: Callable[[str], bool]) -> None:
    contents.files.update(filter(None, map(own_file, run.modules.values())))
    for recorder in (paper._recorder for paper in contents.derivations):
        contents.steps += [entry.item for entry in recorder.entries if is_wanted(entry.place.module_file)]
        contents.plots += [entry.item for entry in recorder.plots if is_wanted(entry.place.module_file)]


def _dotted(file: Path, root: Path) -> str:
    return ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def _free_name(package: Path) -> str:
    """Its own name if possible, since its modules may import it by that."""
    own = package.name
    file = getattr(sys.modules.get(own), "__file__", None)
    taken = own in sys.stdlib_module_names or (own in sys.modules and file != str(package / "__init__.py"))
    return own if own.isidentifier() and not taken else "stepcheck_derivation"


def _problem(file: Path | str, line: int, reason: str, verdict: Verdict = Verdict.UNDECIDED) -> Checked:
    return Checked(Step(str(file), str(file), line, Role.NOTE), Result(verdict, reason))


def _records_after(file: str, line: int) -> bool:
    """Whether an exit on that line may have cut steps off."""
    return bool(MAY_RECORD.search("".join(linecache.getlines(file)[line:]).encode()))


@contextmanager
def _running(file: Path, run: Run, contents: Contents) -> Iterator[None]:
    """Keeps the file's prints out of the report, and tells its errors by their line in the user's code."""
    linecache.checkcache()
    token, arguments = CURRENT.set(run), sys.argv
    sys.argv = [str(file)]
    try:
        with redirect_stdout(sys.stderr):
            yield
    except SyntaxError as error:
        contents.problems.append(
            _problem(error.filename or file, error.lineno or 1, f"SyntaxError: {error.msg}")
        )
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [(f.filename, f.lineno or 1) for f in frames if Path(f.filename).is_relative_to(file.parent)]
        own = [(name, line) for name, line in own if "site-packages" not in Path(name).parts] or own
        contents.files.update(Path(name) for name, _ in own)
        where, line = own[-1] if own else (str(file), 1)
        # The script's own way to end after a check: the report tells the rest.
        clean_exit = isinstance(error, SystemExit) and not error.code and run.checked
        if isinstance(error, (AssertionError, SystemExit)) and run.failed_check:
            reason = "the file stops here, since its own check failed; any later steps were not recorded"
            contents.problems.append(_problem(where, line, reason, Verdict.SKIPPED))
        elif not clean_exit or _records_after(where, line):
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            contents.problems.append(_problem(where, line, f"{kind}{error}"))
    finally:
        CURRENT.reset(token)
        sys.argv = arguments
