"""The equations that words or fonts stand for, as in "setting it to zero gives"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stepcheck.context import prose
from stepcheck.context.chain import Chain
from stepcheck.context.definitions import arguments_of, is_name, plain_of
from stepcheck.context.facts import Candidate, Fact, Facts
from stepcheck.context.prose import Mood, Move
from stepcheck.conventions import TIME
from stepcheck.read.latex.indices import means_in
from stepcheck.read.latex.lengths import lengths_in
from stepcheck.read.latex.tree import (
    ZERO,
    Equation,
    Node,
    Op,
    call,
    has,
    letters_in,
    negated,
    nodes,
    slope,
    symbol,
)

MAX_UNKNOWNS = 2


def unsaid(chain: Chain, left: Node, right: Node, facts: Facts) -> list[Candidate]:
    """What the words before a step do to the last result."""
    recent = (fact for fact in facts.all[:-5:-1] if not fact.explains)
    last = next((fact for fact in recent if not _is_other_root(fact, chain, left)), None)
    if last is None or not facts.reach(last, chain.sentence):
        return []
    found = list(_moved(prose.move_in(chain.lead), last, left, right))
    if not found and chain.cues.mood is Mood.DERIVING:
        found = _solved(chain, last, left)
    return [Candidate(fact, True, True) for fact in found]


def customary(chain: Chain, step: Equation, others: Sequence[Candidate]) -> list[Candidate]:
    """That v is the length of 𝐯, where both occur; and that x̄ is the mean of the x_i in a premise."""
    premises = [side for other in others for side in (other.fact.left, other.fact.right)]
    found = [(name, norm, "a length") for name, norm in lengths_in(chain.scope, step, premises).items()]
    near = [side for other in others[:2] if other.direct for side in (other.fact.left, other.fact.right)]
    for key, mean in means_in(*step, *near).items() if near else ():
        if key not in chain.scope.defined and (key in letters_in(*near) or key not in means_in(*step)):
            found.append((symbol(key), mean, "a mean"))
    facts = (
        Fact(a, b, f"{a.text} as {what}", chain.sentence, Mood.NAMING, (), object()) for a, b, what in found
    )
    return [Candidate(fact, True, False) for fact in facts]


def _is_other_root(fact: Fact, chain: Chain, name: Node) -> bool:
    """As x₁ = 2 is, in the sentence that goes on to x₂."""
    alike = name.op is fact.left.op is Op.SYMBOL and name != fact.left and name.base == fact.left.base
    return alike and fact.sentence is chain.sentence and name.base not in letters_in(fact.right)


def _moved(move: Move | None, last: Fact, left: Node, right: Node) -> Iterator[Fact]:
    formula = last.right
    if move is Move.REST and _is_rate(last.left) and not _is_rate(left):
        yield from _for_unknown(left, last)
        yield replace(last, left=formula, right=ZERO, latex=f"{last.latex} = 0")
    elif not last.subject or _is_rate(last.left) or last.left in nodes(left, right):
        return
    elif move is Move.OPTIMUM and (unknown := _unknown(left, formula)):
        yield _stationary(last, unknown, left)
    elif move is Move.OPTIMUM and not is_name(left):
        for unknown in _choices(last, left, right):
            yield replace(last, left=slope(formula, unknown), right=ZERO)
    elif move is Move.MOTION:
        for speed in [part for part in dict.fromkeys(nodes(formula)) if _is_rate(part)][:MAX_UNKNOWNS]:
            if speed.op is Op.SYMBOL:
                place = Node(Op.SYMBOL, speed.args, plain_of(speed.name)[0].key)
                yield replace(
                    last, left=slope(slope(formula, speed), symbol(TIME)), right=slope(formula, place)
                )
    elif move in (Move.LOG, Move.MINUS_LOG) and is_name(left) and formula.op in (Op.PRODUCT, Op.MULTIPLY):
        logarithm = call("log", formula)
        yield replace(last, left=left, right=logarithm if move is Move.LOG else negated(logarithm))


def _solved(chain: Chain, last: Fact, left: Node) -> list[Fact]:
    """That the last result vanishes, or else its derivative; and that ŵ is its w."""
    found, is_equation = [], ZERO in (last.left, last.right)
    unknown = _unknown(left, last.left, last.right)
    if prose.sets_to_zero(chain.lead) and not is_equation:
        if unknown and prose.differentiates(chain.lead) and not has(last.left, Op.DERIVATIVE, Op.NABLA):
            return [_stationary(last, unknown, left)]
        found.append(replace(last, left=last.right, right=ZERO, latex=f"{last.latex} = 0"))
    return [*_for_unknown(left, last), *found] if found or is_equation else []


def _stationary(fact: Fact, unknown: Node, point: Node) -> Fact:
    return replace(fact, left=Node(Op.AT, (slope(fact.right, unknown), unknown, point)), right=ZERO)


def _for_unknown(name: Node, fact: Fact) -> Iterator[Fact]:
    unknown = _unknown(name, fact.left, fact.right)
    if unknown and name.text not in letters_in(fact.left, fact.right):
        yield replace(fact, left=unknown, right=name)


def _choices(objective: Fact, *step: Node) -> list[Node]:
    """Its arguments, or else the symbols that it has most often, as far as the step has them."""
    counts = Counter(part for part in nodes(objective.right) if part.op is Op.SYMBOL)
    likeliest = arguments_of(objective.left) or [name for name, count in counts.most_common() if count > 1]
    return [name for name in likeliest if name.text in letters_in(*step)][:MAX_UNKNOWNS]


def _is_rate(node: Node) -> bool:
    by_time = node.op is Op.DERIVATIVE and node.args[1].text == TIME
    return by_time or (node.op in (Op.SYMBOL, Op.APPLY) and plain_of(node.name)[1] > 0)


def _unknown(name: Node, *sides: Node) -> Node | None:
    """The symbol of an equation that `name` is, or is a value of."""
    if name.op is not Op.SYMBOL:
        return None
    symbols = {part.text: part for side in sides for part in nodes(side) if part.op is Op.SYMBOL}
    plain = name.name._replace(accents=(), tag="")
    keys = (name.text, plain.key, plain._replace(subscript="").key)
    return next((symbols[key] for key in keys if key in symbols), None)
