"""Collects each step of a derivation file as a test. It loads no SymPy until it meets such a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from stepcheck.derivation.find import Finder
from stepcheck.errors import InputError
from stepcheck.ignored import Ignored

if TYPE_CHECKING:
    from stepcheck.derivation.load import Loader
    from stepcheck.step import Step

FINDER = pytest.StashKey[Finder]()
LOADER: pytest.StashKey[Loader] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("stepcheck").addoption(
        "--step-timeout", type=float, metavar="SECONDS", help="time limit for a step of a derivation (60)"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> DerivationFile | None:
    if file_path.suffix != ".py" or file_path.name == "conftest.py" or not _is_derivation(file_path, parent):
        return None
    named = next((path for path in (file_path, *file_path.parents) if parent.session.isinitpath(path)), None)
    if named and named != file_path and file_path in Ignored(named):
        return None
    return DerivationFile.from_parent(parent, path=file_path)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """pytest would import a derivation that is named on the command line a second time, to look for tests."""
    if _is_derivation(module_path, parent) and not re.search(
        rb"(?:^|[\r\n])(?:async +)?(?:def test|class )", module_path.read_bytes()
    ):
        return NoTests.from_parent(parent, path=module_path)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """As a package, pytest would run its `__init__.py` a second time, and without its neighbours."""
    if parent.config.stash.setdefault(FINDER, Finder()).package_of(path / "__init__.py"):
        return pytest.Dir.from_parent(parent, path=path)
    return None


def _is_derivation(file: Path, parent: pytest.Collector) -> bool:
    finder = parent.config.stash.setdefault(FINDER, Finder())
    return finder.is_part(file) if finder.package_of(file) else finder.makes_derivation(file)


class NoTests(pytest.File):
    def collect(self) -> list[pytest.Item]:
        return []


class DerivationFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from stepcheck.derivation.load import Loader
        from stepcheck.step import Role

        stash = self.config.stash
        contents = stash.setdefault(LOADER, Loader(stash[FINDER])).load(self.path)
        seen: Counter[str] = Counter()
        for step in contents.steps:
            name = re.sub(r"[^\w.]+", "-", step.label or f"line {step.line}").strip("-")
            name += "" if step.role is Role.CLAIM else f"-{step.role}"
            seen[name] += 1
            yield StepItem.from_parent(
                self, name=f"{name}-{seen[name]}" if seen[name] > 1 else name, step=step
            )
        if contents.errors:
            yield LoadFailure.from_parent(self, name="load", message="\n".join(contents.errors))


class LoadFailure(pytest.Item):
    """A failed test, and no error in collecting, which would keep every other test from running."""

    def __init__(self, *, message: str, **node: Any) -> None:
        super().__init__(**node)
        self.message = message

    def runtest(self) -> None:
        pytest.fail(self.message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"loading {self.path.name}"


class StepItem(pytest.Item):
    def __init__(self, *, step: Step, **node: Any) -> None:
        from stepcheck.engine.steps import JUDGED

        super().__init__(**node)
        self.step = step
        if step.role not in JUDGED:
            self.add_marker(pytest.mark.skip(reason=step.role.value))

    def runtest(self) -> None:
        from stepcheck.budget import seconds
        from stepcheck.engine.steps import STEP_TIMEOUT, check_steps
        from stepcheck.report.text import diagnostic, plain

        timeout = self.config.getoption("--step-timeout")
        try:
            [one] = check_steps([self.step], STEP_TIMEOUT if timeout is None else seconds(timeout), jobs=1)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self.user_properties += [("verdict", one.result.verdict.value), ("basis", one.result.basis)]
        if one.wrong or one.undecided:
            pytest.fail(plain(diagnostic(one)), pytrace=False)
        if one.result.holds_on:
            self.warn(pytest.PytestWarning(f"{self.name} holds only for {one.result.holds_on}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.step.file), self.step.line - 1, f"step {self.name}"
