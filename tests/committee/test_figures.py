import subprocess
import sys

import pytest
from click.testing import CliRunner

from stepcheck import figures
from stepcheck.cli import main
from stepcheck.models import committee


def test_figure_2_has_the_seven_depths():
    lines = figures.draw("neirotti-franco-2").axes[0].lines
    assert len(lines) == 7
    p, d = lines[3].get_data()
    assert d[p < 0.9] == pytest.approx(committee.tree_limit(p[p < 0.9], 3))


def test_figure_3_shows_simulations_on_the_prediction_and_below_equation_6():
    panel = figures.draw("neirotti-franco-3", quick=True).axes[1]
    curves = {line.get_label(): line.get_ydata() for line in panel.lines}
    simulated = panel.containers[0].lines[0].get_ydata().astype(float)
    assert simulated == pytest.approx(curves[r"finite-size prediction, $K_1 = K_2 = \sqrt{N}$"], abs=0.006)
    assert (simulated < curves["(6) at $p = P/N$"]).all()


@pytest.mark.parametrize(("name", "start"), [("f.png", b"\x89PNG"), ("f.PDF", b"%PDF"), ("f.svg", b"<?xml")])
def test_the_command_writes_the_format_that_the_name_says(tmp_path, name, start):
    assert (
        CliRunner().invoke(main, ["figure", "neirotti-franco-2", "-o", str(tmp_path / name)]).exit_code == 0
    )
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 0, "neirotti-franco-3"),
        (["nine"], 2, "choose from neirotti-franco-2"),
        (["neirotti-franco-3", "-o", "f.doc"], 2, ".png, .pdf, .svg"),
        (["neirotti-franco-3", "-o", "missing/f.png"], 2, "no folder"),
    ],
)
def test_the_command_lists_figures_and_explains_mistakes(arguments, status, message):
    result = CliRunner().invoke(main, ["figure", *arguments])
    assert result.exit_code == status
    assert message in result.output


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from stepcheck.cli import main\n"
        "for name in ('figure', 'table', 'table J'): main([*name.split(), '--help'], standalone_mode=False)\n"
        "sys.exit(' '.join({'numpy', 'sympy', 'numba'} & set(sys.modules)) or None)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
