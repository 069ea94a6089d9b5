"""Names that by custom stand for a moment of a random variable: μ, σ_X, σ_XY, ρ and x̄."""

from collections.abc import Mapping, Sequence, Set

from stepcheck.conventions import CORRELATION, DEVIATION, MEAN
from stepcheck.read.latex.tree import ONE, TWO, Name, Node, Op, nodes

_WORDS = {"E": "mean", "Var": "standard deviation", "Cov": "covariance", "Corr": "correlation"}
_HALF = Node(Op.DIVIDE, (ONE, TWO))


def is_moment(name: Node) -> bool:
    if name.op is not Op.SYMBOL or name.name.tag or name.name.primes:
        return False
    return name.name.accents == ("bar",) or (
        not name.name.accents and name.name.letter in (MEAN, DEVIATION, CORRELATION)
    )


def moments(claim: Sequence[Node], bodies: Mapping[str, Node], random: Set[str]) -> dict[str, Node]:
    """What each stands for. Nothing, if the claim says just that."""
    parts = list(nodes(*claim))
    defined = [part for part in parts if part.op is Op.SYMBOL and part.base in random and part.text in bodies]
    variables: dict[str, Node] = {}
    for part in (*parts, *nodes(*(bodies[name.text] for name in defined))):
        if (
            part.op in (Op.SYMBOL, Op.ENTRY)
            and part.base in random
            and part not in defined
            and not is_moment(part)
        ):
            variables.setdefault(part.base.lower(), part.having(ONE) if part.op is Op.ENTRY else part)
    named = (part for part in parts if is_moment(part) and part not in defined)
    found = {part.text: meaning for part in named if (meaning := _meaning(part.name, variables))}
    said = any(side.op is Op.EXPECT and {*side.args[1:]} <= {*variables.values()} for side in claim)
    return {} if said and any((s.args[0] if s.op is Op.POWER else s).text in found for s in claim) else found


def _meaning(name: Name, variables: Mapping[str, Node]) -> Node | None:
    keys = [name.letter] if name.accents else list(name.subscript.replace(",", "")) or list(variables)
    own = [variables[key.lower()] for key in keys if key.lower() in variables]
    if len(own) != len(keys) or any(variable.name.accents for variable in own):
        return None  # σ is that of the sample, and not of its mean
    if name.accents and (own[0].args or name.subscript):
        return None
    kinds = {(MEAN, 1): "E", (DEVIATION, 1): "Var", (CORRELATION, 2): "Corr"}
    kinds |= {(DEVIATION, 2): "Cov"} if name.subscript else {}
    if not (kind := "E" if name.accents else kinds.get((name.letter, len(own)))):
        return None
    moment = Node(Op.EXPECT, (Node(Op.TUPLE), *own), kind)
    return Node(Op.POWER, (moment, _HALF)) if kind == "Var" else moment


def described(meaning: Node) -> str:
    moment = meaning.args[0] if meaning.op is Op.POWER else meaning
    names = " and ".join(variable.name.plain for variable in moment.args[1:])
    return f"the {_WORDS[moment.text]} of {names}"
