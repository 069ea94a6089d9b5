import re

import pytest
import sympy

from stepcheck.claim import Relation
from stepcheck.read.expressions import make_claim

NAMES = {"F": sympy.Function("F"), "G": sympy.Function("G"), "Q0": sympy.Symbol("Q0")}


@pytest.fixture
def read():
    """Reads "lhs == rhs | where"."""

    def claim(line):
        statement, _, where = line.partition(" | ")
        lhs, relation, rhs = re.split(r" (==|<=|>=|!=|<|>) ", statement)
        return make_claim(sympy.sympify(lhs, NAMES), sympy.sympify(rhs, NAMES), Relation(relation), where)

    return claim
