import runpy
from pathlib import Path

import pytest

from stepcheck.cli.table import command
from stepcheck.figures import FIGURES

NUMERICS = Path(__file__).parents[2] / "numerics"
RECIPE = runpy.run_path(str(NUMERICS / "regenerate.py"))


@pytest.mark.parametrize("name", RECIPE["TABLES"])
def test_no_stored_table_is_stale(name, tmp_path):
    RECIPE["write_table"](name, tmp_path)
    fresh, stored = ((folder / name).read_text("utf-8").splitlines() for folder in (tmp_path, NUMERICS))
    assert stored == fresh, "run: python numerics/regenerate.py tables"


def test_the_set_is_complete_and_has_no_strays():
    assert {file.name for file in NUMERICS.glob("*.csv")} == set(RECIPE["TABLES"])
    assert {arguments.split()[0] for arguments in RECIPE["TABLES"].values()} == set(command.commands)
    assert {file.stem for file in NUMERICS.glob("figures/*.png")} == set(FIGURES)
