import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(("name", "checked"), [("gardner.py", 7), ("gardner.tex", 6)])
def test_the_examples_hold(command, name, checked):
    verdicts = [step["verdict"] for step in json.loads(command("check", EXAMPLES / name, "--json").stdout)]
    assert set(verdicts) <= {"proved", "confirmed", "skipped"}
    assert len(verdicts) - verdicts.count("skipped") >= checked


@pytest.mark.parametrize(
    ("name", "right", "slip"),
    [
        ("gardner.py", "q / (2 * (1 - q) ** 2)", "q / (2 * (1 + q) ** 2)"),
        ("gardner.tex", r"(1+\kappa^2)\,H", r"(1-\kappa^2)\,H"),
    ],
)
def test_a_planted_slip_is_found_and_mended(command, tmp_path, name, right, slip):
    text = (EXAMPLES / name).read_text("utf-8")
    (tmp_path / name).write_text(text.replace(right, slip), "utf-8")
    steps = json.loads(command("check", tmp_path / name, "--json").stdout)
    [refuted] = [step for step in steps if step["verdict"] == "refuted"]
    assert refuted["line"] == text[: text.index(right)].count("\n") + 1
    assert refuted["repair"]
