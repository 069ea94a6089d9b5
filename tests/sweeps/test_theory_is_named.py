"""Whoever reads a sweep's CSV or plot learns what is theory, and how far to trust it."""

import csv
import shlex

import pytest

from stepcheck.models import committee
from stepcheck.sweeps import output


@pytest.fixture
def sweep(command, monkeypatch, tmp_path):
    """Runs a command, and gives its rows, its figure and its standard error."""
    figures = []
    monkeypatch.setattr(output, "write_plot", lambda figure, path: (figures.append(figure), path.touch()))

    def run(line):
        done = command(*shlex.split(line), "--workers", 1, "-o", tmp_path / "s.csv", "-o", tmp_path / "s.png")
        assert done.exit_code == 0, done.output
        return list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines())), figures[-1], done.stderr

    return run


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.mark.parametrize(
    ("case", "standing", "Eg", "Et"),
    [
        ("adatron --alpha 0.5", "approximate", "approximate", "approximate"),
        ("adatron --alpha inf", "exact", "exact", "exact"),
        ("hebb --alpha 0.5", "exact in Q R Eg; approximate in Et", "exact", "approximate"),
        ("hebb --alpha 0.5 --mode batch", "exact", "exact", "exact"),
    ],
)
def test_solve_says_whether_the_theory_is_exact(sweep, case, standing, Eg, Et):
    (row,), figure, said = sweep(f"solve learning --rule {case} --t 0.2")
    assert ",".join(row).startswith(
        "rule,alpha,mode,eta,Q0,R0,closure,t,Q,Q_error,R,R_error,Eg,Eg_error,Et,Et_error"
    )
    assert (
        row["theory_is"] == standing and "Coolen and Saad" in row["source"] and "numerical" in row["error_is"]
    )
    assert "theory of Coolen and Saad" in figure.get_suptitle()
    assert [panel.get_title("left") for panel in figure.axes[2:]] == [f"theory: {Eg}", f"theory: {Et}"]
    assert ("approximates" in said) == (standing != "exact")


def test_legends_are_in_a_readers_words(sweep):
    assert legend(sweep("solve learning --rule hebb --alpha 2 inf --t 0 0.2")[1]) == ["α = 2", "α = ∞"]
    machines = sweep("solve committee --zeta none 1,inf --p 0.1 0.2")[1]
    assert legend(machines) == ["no hidden layer", "ζ = (1, ∞)"]


def test_theory_is_laid_over_a_simulation(sweep):
    grid = "learning --rule adatron --alpha 0.5 --eta 0.5 --t 0.5 0.1"
    solved, simulated = sweep(f"solve {grid}")[0], sweep(f"simulate {grid} --N 50 100")[0]
    rows, figure, _ = sweep(f"simulate {grid} --N 50 100 --theory")
    for row, theory, simulation in zip(rows, 2 * solved, simulated, strict=True):
        assert simulation.items() <= row.items()
        assert (row["Et_theory"], row["Et_theory_error"]) == (theory["Et"], theory["Et_error"])
    t, Et = figure.axes[3].lines[0].get_data()
    assert len(t) > 20 and Et[-1] == pytest.approx(float(solved[0]["Et"]), abs=2e-3)
    assert list(figure.axes[3].containers[0].lines[0].get_ydata()) == [
        float(row["Et"]) for row in rows[1::-1]
    ]


def test_a_committee_gets_both_its_theories(sweep):
    (row,), _, _ = sweep("simulate committee --K 5,5 --zeta 1,1 --flips 5 --pairs 100 --theory")
    assert float(row["discrepancy_theory"]) == committee.finite_size(25, (5, 5), (1, 1), 5)
    assert float(row["discrepancy_limit"]) == committee.discrepancy(0.2, (1, 1))


def test_the_times_before_the_end_of_the_theory_are_kept(sweep):
    rows, _, said = sweep("solve learning --rule perceptron --mode batch --R0 -0.9 --alpha 1 --t 1 2")
    assert [(bool(row["Et"]), row["theory_ends_at"]) for row in rows] == [(True, "1.7"), (False, "1.7")]
    assert "The theory ends near t = 1.7" in said


def test_a_sweep_with_no_time_before_the_end_fails(command):
    done = command(*shlex.split("solve learning --rule perceptron --mode batch --R0 -0.9 --alpha 1 --t 2"))
    assert (done.exit_code, done.stdout) == (2, "") and "ends near t = 1.7" in done.stderr
