"""The commonest slip with matrices: treating them as numbers, which no single edit need repair."""

from dataclasses import replace

from stepcheck.budget import Budget
from stepcheck.proofread.likeness import outline
from stepcheck.proofread.search import Search
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import Equation, Op, nodes
from stepcheck.sorts import Form

_ALGEBRA = {Op.SYMBOL, Op.NUMBER, Op.CONSTANT, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER}


def is_true_of_numbers(sides: Equation, scope: Scope, budget: Budget) -> bool:
    """Whether it is algebra in several matrices that would hold if they were numbers.

    A mere change of order, as in AB = BA, is left out: that is how a text says that they commute.
    """
    parts = [part for side in sides for part in nodes(side)]
    if any(part.op not in _ALGEBRA and (part.op, part.text) != (Op.CALL, "exp") for part in parts):
        return False
    sorts = {part.text: scope.sorts.get(part.text) for part in parts if part.op is Op.SYMBOL}
    forms = [sort.form for sort in sorts.values() if sort and sort.is_array]
    if len(forms) < 2 or set(forms) != {Form.MATRIX} or outline(sides[0]) == outline(sides[1]):
        return False
    return Search(sides, (), (), replace(scope, sorts={}), budget).derivation() is not None
