import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "right", "slip", "label", "checked"),
    [
        ("kalman.py", "2 * (G * S - P * T(H))", "2 * (G * S + P * T(H))", "8", 11),
        ("elbo.py", "log(evidence) - KL(q, posterior)", "log(evidence) + KL(q, posterior)", "2", 9),
    ],
)
def test_every_step_holds_but_a_planted_slip(command, tmp_path, name, right, slip, label, checked):
    (tmp_path / name).write_text((EXAMPLES / name).read_text("utf-8").replace(right, slip), "utf-8")
    steps = json.loads(command("check", tmp_path / name, "--json", "-j", 1).stdout)
    assert [step["label"] for step in steps if step["verdict"] == "refuted"] == [label]
    assert sum(step["verdict"] in ("proved", "confirmed") for step in steps) == checked - 1
