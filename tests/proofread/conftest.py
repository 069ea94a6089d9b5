from functools import cache

import pytest

from stepcheck.budget import Budget
from stepcheck.proofread import examine, outcome, plan
from stepcheck.read.documents import read_unsaved
from stepcheck.workspace import Workspace


@pytest.fixture
def proofread(tmp_path):
    """Saves a text, and any other files beside it, and checks it."""

    def check(text, name="notes.tex", **others):
        for file, content in {name: text, **{f"{key}.tex": value for key, value in others.items()}}.items():
            (tmp_path / file).parent.mkdir(exist_ok=True)
            (tmp_path / file).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(Workspace(timeout=60, jobs=1).check([tmp_path / name]).steps)

    return check


@cache
def finding(task):
    *_, last = examine(task, Budget.of(60))
    return last


@pytest.fixture(scope="session")
def steps():
    """The steps of a text, checked in this process."""

    def check(text, format="latex"):
        planned = plan(read_unsaved(text, format), "notes")
        found = (outcome(entry, {task: finding(task) for task in entry.needs}) for entry in planned)
        return [one for one in found if one]

    return check


@pytest.fixture(scope="session")
def outcomes(steps):
    """For each step "holds", "conditional" or "wrong", or else the code of the reason why it was skipped."""

    def word(one):
        return (
            "holds"
            if one.result.holds
            else "wrong"
            if one.wrong
            else one.result.code or one.result.verdict.value
        )

    return lambda text, format="latex": [word(one) for one in steps(text, format)]
