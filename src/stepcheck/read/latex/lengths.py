"""Beside the vector 𝐯, a plain v is its length."""

from collections.abc import Sequence

from stepcheck import conventions
from stepcheck.read.latex.ranks import Rank, rank_of
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import CALCULUS, Node, Op, has, nodes


def lengths_in(scope: Scope, trees: Sequence[Node], premises: Sequence[Node] = ()) -> dict[Node, Node]:
    """The norm that each such letter stands for. An entry, as in 𝐮 = (u, v, w), is no length.

    A coordinate is always an entry, and r under ∇ is the radius.
    """
    names = [part for part in dict.fromkeys(nodes(*trees)) if part.op is Op.SYMBOL]
    variables = {part.args[1] for part in nodes(*trees) if part.op in CALCULUS}
    entries = {entry for part in nodes(*trees, *premises) if part.op is Op.TUPLE for entry in part.args}
    sums = (part.args for part in nodes(*trees) if part.op is Op.ADD)
    misprinted = {a for args in sums if any(rank_of(b, scope) is Rank.COLUMN for b in args) for a in args}
    taken = {*conventions.COORDINATES, *[conventions.RADIUS] * any(has(tree, Op.NABLA) for tree in trees)}
    found = {}
    for vector in names:
        name = vector.name
        if name.is_bold and not name.accents and name.letter not in taken:
            plain = vector._replace(text=name.plain)
            ranks = rank_of(vector, scope), rank_of(plain, scope)
            if (
                plain in names
                and plain not in variables | entries | misprinted
                and ranks == (Rank.COLUMN, Rank.SCALAR)
            ):
                found[plain] = Node(Op.NORM, (vector,))
    return found
