import csv
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from stepcheck import executors
from stepcheck.errors import ConvergenceError
from stepcheck.models import committee, learning
from stepcheck.sweeps import jobs
from stepcheck.sweeps.plot import plot
from stepcheck.sweeps.theory import described

MACHINES = ["simulate", "committee", "--K", "3,5", "7,3", "--zeta", "1,1", "--flips", "1:3", "--pairs", "1e4"]
THEORY = ["solve", "learning", "--rule", "adatron", "--alpha", "2", "inf", "--t", "0.5", "0.1"]
ALONE = "--workers", "1"


def rows(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture
def calls(monkeypatch):
    """The distances that get simulated. Those in `calls.failing` raise what is given there."""

    class Calls(list):
        failing: dict

    made, job = Calls(), jobs.JOBS["simulate committee"]
    made.failing = {}

    def rows(point, threads):
        made.append(point["flips"])
        if point["flips"] in made.failing:
            raise made.failing[point["flips"]]
        return job.rows(point, threads)

    monkeypatch.setitem(jobs.JOBS, "simulate committee", replace(job, rows=rows))
    return made


def test_a_row_is_what_the_library_gives(command):
    found = committee.simulate(21, (7, 3), (1, 1), 3, 10**4)
    assert rows(command(*MACHINES, *ALONE).stdout)[-1] == {
        "N": "21",
        "K": "7,3",
        "zeta": "1,1",
        "flips": "3",
        "p": repr(3 / 21),
        "pairs": "10000",
        "seed": "0",
        "discrepancy": repr(found.mean),
        "discrepancy_stderr": repr(found.stderr),
    }


def test_learning_rows_hold_means_over_runs(command):
    grid = "simulate learning --rule perceptron --N 100 --alpha 0.5 --R0 -0.5 --t 2 1 --runs 4 --seed 3"
    found = learning.simulate("perceptron", N=100, alpha=0.5, eta=1, R0=-0.5, times=[2, 1], runs=4, seed=3)
    table = rows(command(*grid.split()).stdout)
    assert [float(row["Eg"]) for row in table] == found.Eg.mean(axis=0).tolist()
    assert float(table[1]["Q_stderr"]) == pytest.approx(found.Q[:, 1].std(ddof=1) / 2)


def test_solve_gives_the_infinite_or_the_finite_committee(command):
    infinite, finite = (
        float(
            rows(command("solve", "committee", "--zeta", "1,1", "--p", "0.2", *size).stdout)[0]["discrepancy"]
        )
        for size in ((), ("--K", "5,5"))
    )
    assert infinite == committee.discrepancy(0.2, (1, 1))
    assert finite == committee.finite_size(25, (5, 5), (1, 1), 5)


@pytest.mark.parametrize("grid", [MACHINES, THEORY])
def test_numbers_do_not_depend_on_the_number_of_processes(command, grid):
    assert command(*grid, "--workers", "2").stdout == command(*grid, *ALONE).stdout != ""


def test_a_dask_cluster_gives_the_same_numbers(command):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        there = "--scheduler", cluster.scheduler_address
        for grid in (MACHINES, THEORY):
            assert command(*grid, *there).stdout == command(*grid, *ALONE).stdout != ""
        assert cluster.scheduler.n_tasks == 8
        assert "eta" in command(*THEORY, "--eta", "-1", *there).stderr


def test_a_scheduler_that_does_not_answer_is_named(command, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = command(*MACHINES, "--scheduler", address)
    assert result.exit_code == 2
    assert f"no Dask scheduler answers at {address}" in result.stderr


def test_an_interrupted_sweep_resumes_and_spares_the_old_file(command, calls, tmp_path):
    whole = command(*MACHINES, *ALONE).stdout
    (file := tmp_path / "d.csv").write_text(old := command(*MACHINES, *ALONE, "--seed", "1").stdout)
    calls.failing = {3: KeyboardInterrupt()}
    assert command(*MACHINES, *ALONE, "-o", file).exit_code == 130
    assert file.read_text() == old

    with (tmp_path / "d.csv.partial").open("a") as journal:
        journal.write('\n["0123456789abcdef0123456789abcdef", [{"N": 1')
    calls.clear()
    calls.failing = {}
    assert "Resuming: 2 of 6" in command(*MACHINES, *ALONE, "-o", file).stderr
    assert calls == [3, 1, 2, 3]
    assert file.read_text() == whole
    assert list(tmp_path.iterdir()) == [file]


def test_a_point_that_fails_is_named_and_the_others_are_kept_for_that_grid_only(command, calls, tmp_path):
    calls.failing = {2: ConvergenceError("stuck")}
    result = command(*MACHINES, *ALONE, "-o", tmp_path / "d.csv")
    assert result.exit_code == 2
    assert "2 of 6 points failed, first at N = 15, K = 3,5" in result.stderr
    assert not (tmp_path / "d.csv").exists()
    assert "Resuming: 4 of 6" in command(*MACHINES, *ALONE, "-o", tmp_path / "d.csv").stderr
    assert "Resuming" not in command(*MACHINES, *ALONE, "--seed", "1", "-o", tmp_path / "d.csv").stderr


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a test run in the background inherits SIG_IGN


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_does_not_wait_for_the_points_under_way(tmp_path):
    grid = "simulate committee --K 101 --zeta 1 --flips 3 --pairs 100 1e12 2e12 --workers 2 -o d.csv"
    with subprocess.Popen(
        [sys.executable, "-m", "stepcheck", *grid.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=heed_ctrl_c,
    ) as run:
        try:
            deadline = time.monotonic() + 120
            while (
                not (tmp_path / "d.csv.partial").exists()
                and run.poll() is None
                and time.monotonic() < deadline
            ):
                time.sleep(0.05)
            run.send_signal(signal.SIGINT)
            message = run.communicate(timeout=60)[1].decode()
        finally:
            run.kill()
    assert run.returncode == 130
    assert "run the command again to resume" in message
    assert "Traceback" not in message


def test_one_run_writes_a_table_and_a_plot(command, tmp_path):
    command(*MACHINES, *ALONE, "-o", tmp_path / "d.csv", "-o", tmp_path / "d.png")
    assert len(rows((tmp_path / "d.csv").read_text())) == 6
    assert (tmp_path / "d.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "grid", "axis", "lines"),
    [
        ("solve committee", {"zeta": ["1", "2"], "p": [0.1, 0.2]}, "p", 2),
        ("solve committee", {"K": ["5", "9", "11"], "zeta": ["1"], "p": [0.2]}, "N", 1),
        ("solve committee", {"K": ["5", "9", "11"], "zeta": ["1", "2"], "p": [0.2]}, "N", 2),
        (
            "solve learning",
            {"rule": ["hebb"], "mode": ["batch"], "alpha": ["inf"], "eta": [1, 2, 3], "t": [1]},
            "η",
            1,
        ),
    ],
)
def test_a_plot_runs_along_what_varies(name, grid, axis, lines):
    job = jobs.JOBS[name]
    panel = plot(job, [], [described(row) for point in job.points(grid) for row in job.rows(point, 1)]).axes[
        0
    ]
    assert (panel.get_xlabel(), len(panel.containers)) == (axis, lines)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate committee --K 3 4 --zeta 1 --p 0.1", "odd"),
        ("simulate committee --K 3 --zeta 1", "either --p or --flips"),
        ("simulate committee --K 3 --zeta 1 --p 1.5", "p must be between 0 and 1"),
        ("simulate committee --K 3 --zeta 1 --p 0.1 -o d.xls", ".csv, .png"),
        ("simulate committee --K 3 --zeta 1 --p 0.1 -o missing/d.csv", "no folder"),
        ("solve committee --zeta 1 --flips 3", "--K for finite"),
        ("solve learning --alpha 1:1000 --eta 1:1000 --t 1", "the limit is 100,000"),
        ("solve learning --rule oja --alpha 1 --t 1", "oja"),
        ("simulate learning --alpha x --t 1", "alpha must be a real number"),
    ],
)
def test_mistakes_are_explained(command, arguments, message):
    result = command(*arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr
