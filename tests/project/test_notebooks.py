import re
from pathlib import Path

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("derivations/*.ipynb"))


def findings(notebook):
    """Each code cell's verdicts and number of pictures. Proved and confirmed count alike."""
    cells = []
    for cell in notebook.cells:
        shown = [output.get("data", {}) for output in cell.get("outputs", [])]
        text = "".join(data.get("text/markdown", "") for data in shown).replace("**proved**", "**confirmed**")
        verdicts = re.findall(r"\*\*(confirmed|conditional|misprint|refuted|undecided)\*\*", text)
        cells.append((verdicts, sum("image/png" in data for data in shown)))
    return cells


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_what_is_stored(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    stored = findings(notebook)
    assert any(verdicts for verdicts, _ in stored)
    assert not any("undecided" in verdicts for verdicts, _ in stored)
    nbclient.NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
    assert findings(notebook) == stored
