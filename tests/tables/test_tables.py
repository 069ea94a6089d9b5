import csv
import json
import runpy
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest

from stepcheck import tables
from stepcheck.cli.options import expand

plain = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/baselines/plain_tables.py"))
)


def numbers(texts):
    return [Decimal(text) for text in texts]


def last(table, count=1):
    return numbers(text for row in table.rows for text in row[-count:])


@pytest.mark.parametrize("digits", [3, 50, 1000])
def test_the_committee_tables_agree_with_plain_mpmath(digits):
    assert last(tables.J(["-0.37", "0.999"], digits)) == numbers(
        plain.J("-0.37", digits) + plain.J("0.999", digits)
    )
    assert last(tables.discrepancy(0.03, [(1, 10)], digits)) == numbers(
        plain.discrepancy("0.03", [1, 10], digits)
    )
    assert last(tables.tree("0.7", 3, digits)) == numbers(plain.discrepancy("0.7", [0] * 3, digits))
    ((*_, exact, _, decimal),) = tables.a(418, 10, digits).rows
    fraction, rounded = plain.a(10, 418, digits)
    assert (exact, Decimal(decimal)) == (fraction, Decimal(rounded))


@pytest.mark.parametrize("rule", ["perceptron", "adatron"])
def test_learning_curves_agree_with_plain_mpmath(rule):
    times = ["0.4", "0.1", "0.4"]
    table = tables.infinite_alpha(rule, times, eta=0.7, digits=15)
    assert last(table, 3) == numbers(plain.infinite_alpha(rule, "0.7", times, 15))


def test_hebbian_learning_agrees_with_plain_mpmath():
    assert last(tables.hebb(2, 1, eta=0.7, digits=15), 4) == numbers(plain.hebb(2, "0.7", 1, 15))


def test_a_huge_order_is_exact_by_its_binomials():
    assert tables.a(10**6, 1, digits=3).rows == (
        ("1", "1000000", "-C(2,1)*C(1999998,999999)/(2^2000001*C(1000000,1))", "enclosure", "-1.41e-10"),
    )


def test_csv_has_a_row_a_point_with_the_value_last(command):
    result = command("table", "J", "--b", "-0.5", "-1:1:1", "1/2", "--digits", "4")
    assert list(csv.reader(result.stdout.splitlines())) == [
        ["b", "certified_by", "J"],
        ["-0.5", "enclosure", "-0.3333"],
        ["-1", "enclosure", "-1.000"],
        ["0", "enclosure", "0"],
        ["1", "enclosure", "1.000"],
        ["1/2", "enclosure", "0.3333"],
    ]


def test_the_name_of_the_output_chooses_the_format(command, tmp_path):
    for suffix in ("json", "md", "tex"):
        grid = ["--p", "1e-30", "--zeta", "none", "1,1", "--digits", "12"]
        assert command("table", "discrepancy", *grid, "-o", tmp_path / f"t.{suffix}").exit_code == 0
    perceptron = {
        "p": "1e-30",
        "zeta": "none",
        "certified_by": "enclosure",
        "discrepancy": "6.36619772368e-16",
    }
    assert json.loads((tmp_path / "t.json").read_text())[0] == perceptron
    assert "| 1e-30 | none | enclosure | 6.36619772368e-16 |" in (tmp_path / "t.md").read_text()
    latex = (tmp_path / "t.tex").read_text().replace(r"\allowbreak ", "")
    assert r"$1\times 10^{-30}$ & none & $6.36619772368\times 10^{-16}$ \\" in latex
    assert "Certified by: enclosure." in latex


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("J --b 0.5 2", "b must be between -1 and 1, not 2"),
        ("J --b 0,5", "b must be a real number"),
        ("J --b --digits 5", "'--b' requires a value"),
        ("J --b 0.5 --digits 1001", "between 1 and 1000"),
        ("J --b 0:1:0", "do not lead from 0 to 1"),
        ("J --b 0:1:1e-9", "more than 1,000,000 points"),
        ("J --b 0:x", "not a range"),
        ("a --M 2 --m 3", "m <= M"),
        ("a --M 1e6", "1,000,000 rows"),
        ("discrepancy --p 0.1 --zeta 1 1", "join layers with commas"),
        ("tree --p 0.1 --L 1.5", "L must be a whole number"),
        ("infinite-alpha --rule oja --t 1", "oja"),
        ("hebb --alpha 1 --t 1 --mode both", "both"),
        ("hebb --alpha 0 --t 1", "alpha"),
        ("hebb --alpha 1 --t -1", "times must be"),
    ],
)
def test_a_mistake_is_explained_and_leaves_the_old_file(command, tmp_path, arguments, message):
    (file := tmp_path / "t.csv").write_text(good := "b,certified_by,J\n1,exact,1.0\n")
    result = command("table", *arguments.split(), "-o", file)
    assert result.exit_code == 2
    assert message in result.stderr
    assert file.read_text() == good


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("0:0.3:0.1", "0 0.1 0.2 0.3"),
        ("1:-1:-1", "1 0 -1"),
        ("-0.5:0.6:0.5", "-0.5 0 0.5"),
        ("100:102", "100 101 102"),
        ("1e3:2e3:1e3", "1000 2000"),
    ],
)
def test_ranges_are_exact_and_include_their_ends(text, points):
    assert expand(text) == points.split()
