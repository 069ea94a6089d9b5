"""Model-labelled claims, rich in traps. CI takes every fifth; STEPCHECK_CORPUS_STEP=1 takes all."""

import json
import os
import re
from pathlib import Path

import pytest
import sympy

from stepcheck.budget import Budget
from stepcheck.claim import Relation
from stepcheck.engine.judge import judge
from stepcheck.read.expressions import make_claim

LINES = Path(__file__).with_name("claims.jsonl").read_text("utf-8").splitlines()
ROWS = [json.loads(line) for line in LINES][:: int(os.environ.get("STEPCHECK_CORPUS_STEP", 5))]


def expression(source):
    names = set(re.findall(r"\b[A-Za-z]\w*", source)) - {*sympy.__all__, "True"}
    symbols = {name: sympy.Symbol(name) for name in names}
    return sympy.parse_expr(source, symbols, transformations=())


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_the_verdict_is_right(row):
    claim = make_claim(
        *(sympy.S(expression(row[side])) for side in ("lhs", "rhs")), Relation(row["rel"]), row["where"]
    )
    result = list(judge(claim, Budget.of(60), advise=False))[-1]
    allowed = {"proved", "confirmed"} if row["truth"] else {"refuted"}
    assert result.verdict in allowed | ({"undecided"} if "beyond" in row else set()), result.basis
