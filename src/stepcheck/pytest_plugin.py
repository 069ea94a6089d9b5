"""Collects each step of a derivation file as a test. It loads no SymPy until it meets such a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from stepcheck.derivation.find import is_package, makes_derivation
from stepcheck.errors import InputError

if TYPE_CHECKING:
    from stepcheck.step import Step


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("stepcheck").addoption(
        "--step-timeout", type=float, metavar="SECONDS", help="time limit for a step of a derivation (60)"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> DerivationFile | None:
    if file_path.suffix != ".py" or file_path.name == "conftest.py":
        return None
    if makes_derivation(file_path) or is_package(file_path.parent):
        return DerivationFile.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """pytest would import a derivation that is named on the command line a second time, to look for tests."""
    is_derivation = makes_derivation(module_path) or is_package(module_path.parent)
    if is_derivation and not re.search(
        rb"^(?:async +)?(?:def test|class Test)", module_path.read_bytes(), re.MULTILINE
    ):
        return NoTests.from_parent(parent, path=module_path)
    return None


class NoTests(pytest.File):
    def collect(self) -> list[pytest.Item]:
        return []


class DerivationFile(pytest.File):
    def collect(self) -> Iterator[StepItem]:
        from stepcheck.derivation.load import load_contents
        from stepcheck.step import Role

        try:
            steps, _ = load_contents(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        seen: Counter[str] = Counter()
        for step in steps:
            name = re.sub(r"[^\w.]+", "-", step.label or f"line {step.line}").strip("-")
            name += "" if step.role is Role.CLAIM else f"-{step.role}"
            seen[name] += 1
            yield StepItem.from_parent(
                self, name=f"{name}-{seen[name]}" if seen[name] > 1 else name, step=step
            )


class StepItem(pytest.Item):
    def __init__(self, *, step: Step, **node: Any) -> None:
        from stepcheck.engine.steps import JUDGED

        super().__init__(**node)
        self.step = step
        if step.role not in JUDGED:
            self.add_marker(pytest.mark.skip(reason=step.role.value))

    def runtest(self) -> None:
        from stepcheck.engine.steps import STEP_TIMEOUT, check_steps
        from stepcheck.engine.workers import seconds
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
