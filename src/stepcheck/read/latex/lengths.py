"""Beside the vector 𝐯, a plain v is its length."""

from collections.abc import Sequence

from stepcheck import conventions
from stepcheck.read.latex.ranks import Rank, rank_of
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import CALCULUS, Node, Op, nodes


def lengths_in(scope: Scope, trees: Sequence[Node], premises: Sequence[Node] = ()) -> dict[Node, Node]:
    """The norm that each such letter stands for. An entry, as in 𝐮 = (u, v, w), is no length.

    A coordinate is always an entry, and r under ∇ is the radius.
    """
    parts = dict.fromkeys(nodes(*trees))
    bold = (part for part in parts if part.op is Op.SYMBOL and part.name.is_bold and not part.name.accents)
    vectors = [
        (plain, vector) for vector in bold if (plain := vector._replace(text=vector.name.plain)) in parts
    ]
    if not vectors:
        return {}
    variables = {part.args[1] for part in parts if part.op in CALCULUS}
    entries = {entry for part in nodes(*trees, *premises) if part.op is Op.TUPLE for entry in part.args}
    sums = (part.args for part in parts if part.op is Op.ADD)
    misprinted = {a for args in sums if any(rank_of(b, scope) is Rank.COLUMN for b in args) for a in args}
    taken = {*conventions.COORDINATES, *[conventions.RADIUS] * any(part.op is Op.NABLA for part in parts)}
    return {
        plain: Node(Op.NORM, (vector,))
        for plain, vector in vectors
        if vector.name.letter not in taken
        and plain not in variables | entries | misprinted
        and (rank_of(vector, scope), rank_of(plain, scope)) == (Rank.COLUMN, Rank.SCALAR)
    }
