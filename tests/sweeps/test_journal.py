"""A sweep's finished points survive. The journals in released/ were written by version 0.1.0."""

import csv
import os
import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).parent / "released"
GRID = "simulate", "committee", "--K", "3,5", "--zeta", "1,1", "--workers", 1
FINISHED = *GRID, "--flips", 1, "--pairs", 10, 20


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def stopped(command):
    """Leaves two finished points behind: the third has no pairs to simulate."""

    def run(*outputs):
        done = command(*FINISHED, 0, *(word for name in outputs for word in ("-o", name)))
        assert done.exit_code == 2 and "Finished points are kept" in done.stderr

    return run


@pytest.mark.parametrize(
    ("name", "grid", "measure", "stored"),
    [
        (
            "learning",
            "solve learning --rule perceptron --mode batch --alpha 0.5 inf 0.1 --t 0.5 1",
            "Et",
            "0.12335415711343467",
        ),
        (
            "committee",
            "simulate committee --K 3,5 --zeta 1,1 --flips 1:3 --pairs 1e4",
            "discrepancy",
            "0.2352",
        ),
    ],
)
def test_a_journal_of_the_first_release_resumes(command, monkeypatch, name, grid, measure, stored):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "7.0")
    shutil.copyfile(RELEASED / f"{name}.journal", "out.csv.partial")
    assert "Resuming: 2 of 3" in command(*grid.split(), "-o", "out.csv").stderr
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert rows[0][measure] == stored
    assert {row.get("theory_is") for row in rows} == (
        {"exact", "approximate"} if name == "learning" else {None}
    )
    assert os.listdir() == ["out.csv"]


@pytest.mark.parametrize("other", ["--flips 2 --pairs 10", "--flips 1 --pairs 10"])
def test_a_small_sweep_keeps_the_points_of_a_larger_one(command, stopped, other):
    stopped("c.csv")
    before = Path("c.csv.partial").read_bytes()
    done = command(*GRID, *other.split(), "-o", "c.csv")
    assert done.exit_code == 0 and "of another sweep" in done.stderr
    assert Path("c.csv.partial").read_bytes() == before
    assert "Resuming: 2 of 2" in command(*FINISHED, "-o", "c.csv").stderr
    assert os.listdir() == ["c.csv"]


def test_the_order_of_the_outputs_does_not_matter(command, stopped):
    stopped("a.csv", "b.csv")
    assert "Resuming: 2 of 2" in command(*FINISHED, "-o", "b.csv", "-o", "a.csv").stderr
    assert sorted(os.listdir()) == ["a.csv", "b.csv"]


@pytest.mark.parametrize("content", [b"half a download", b"\n1,2\n3,4\n", b'["a", [1]]', b"\xff\0"])
def test_someone_elses_partial_file_is_left_alone_and_the_sweep_still_resumes(command, stopped, content):
    (theirs := Path("c.csv.partial")).write_bytes(content)
    stopped("c.csv")
    assert "Resuming: 2 of 2" in command(*FINISHED, "-o", "c.csv").stderr
    assert theirs.read_bytes() == content
    assert sorted(os.listdir()) == ["c.csv", "c.csv.partial"]


def test_a_read_only_journal_is_used_and_kept(command, stopped):
    stopped("c.csv")
    Path("c.csv.partial").chmod(0o400)
    assert "Resuming: 2 of 4" in command(*FINISHED, 30, 40, "-o", "c.csv").stderr
    assert sorted(os.listdir()) == ["c.csv", "c.csv.partial"]
