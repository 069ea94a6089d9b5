"""The equations that "setting it to zero gives ŵ = ..." leaves unsaid."""

import re
from dataclasses import replace

from stepcheck.context import prose
from stepcheck.context.definitions import letters_in
from stepcheck.context.facts import Candidate, Facts
from stepcheck.context.reader import Chain
from stepcheck.read.latex.tree import ONE, ZERO, Node, Op, has, nodes

_DIFFERENTIATING = re.compile(r"derivative|gradient|differentiat|first[\s-]order|stationary", re.IGNORECASE)


def unsaid(chain: Chain, left: Node, facts: Facts) -> list[Candidate]:
    """That the last result vanishes, or else its derivative; and that ŵ is its w."""
    last = next((fact for fact in facts.all[:-5:-1] if not fact.explains), None)
    if last is None or not facts.reach(last, chain.sentence):
        return []
    found, is_equation = [], ZERO in (last.left, last.right)
    unknown = _unknown(left, last.left, last.right)
    if prose.sets_to_zero(chain.lead) and not is_equation:
        if unknown and _DIFFERENTIATING.search(chain.lead) and not has(last.left, Op.DERIVATIVE, Op.NABLA):
            slope = Node(Op.AT, (Node(Op.DERIVATIVE, (last.right, unknown, ONE)), unknown, left))
            return [Candidate(replace(last, left=slope, right=ZERO), True, True)]
        found.append(replace(last, left=last.right, right=ZERO, latex=f"{last.latex} = 0"))
    if (found or is_equation) and unknown and left.text not in letters_in(last.left, last.right):
        found.insert(0, replace(last, left=unknown, right=left))
    return [Candidate(fact, True, True) for fact in found]


def _unknown(name: Node, *sides: Node) -> Node | None:
    """The symbol of an equation that `name` is, or is a value of."""
    if name.op is not Op.SYMBOL:
        return None
    symbols = {part.text: part for side in sides for part in nodes(side) if part.op is Op.SYMBOL}
    plain = name.name._replace(accents=(), tag="")
    keys = (name.text, plain.key, plain._replace(subscript="").key)
    return next((symbols[key] for key in keys if key in symbols), None)
