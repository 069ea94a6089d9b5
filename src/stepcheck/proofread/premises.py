"""The earlier equations that a link is given, and what is known of where each comes from."""

from collections.abc import Sequence

from stepcheck.context.chain import Chain
from stepcheck.context.consequences import with_consequences
from stepcheck.context.definitions import is_name, stem_of
from stepcheck.context.facts import Candidate, Fact, Facts, stems_in
from stepcheck.context.inference import IMAGINARY_UNIT
from stepcheck.context.prose import Mood
from stepcheck.context.unsaid import customary
from stepcheck.proofread.task import Source
from stepcheck.read.latex.tree import CONSTANT, ZERO, Node, Op, nodes


def candidates_for(chain: Chain, left: Node, right: Node, sign: str, facts: Facts) -> list[Candidate]:
    found = facts.bearing_on(left, right, chain.sentence, chain.cited, chain.root)
    found = with_consequences(found, (left, right), left == chain.root.trees[0])
    found += customary(chain, (left, right), found)
    if sign == r"\propto" or CONSTANT in nodes(left, right):
        found = facts.proportional_to(left, chain.sentence) + found
    if chain.statement.note:  # its own display rests on it
        return [one for one in found if all(row.display is not chain.math for row in one.fact.rows)]
    head, second = [*chain.root.trees, None][:2]
    if (
        head
        and second
        and is_name(head)
        and head not in (left, right)
        and stem_of(head) in stems_in(left, right)
    ):
        own = Fact(head, second, chain.root.name(0), chain.sentence, Mood.NAMING, (), chain.root)
        found = [Candidate(own, True, True), *found] if second != right else found
    return found


def is_goal(candidate: Candidate, left: Node) -> bool:
    """Whether a formula for the name `left` may be a solution of it."""
    fact = candidate.fact
    return (
        is_name(left)
        and stem_of(left) in fact.stems
        and fact.left != left
        and candidate.certain
        and not fact.sets_value
    )


def reworked(candidates: Sequence[Candidate], left: Node, right: Node, facts: Facts) -> tuple[int, ...]:
    """The places of the last equation and of any other in just the step's symbols, if the last one is."""
    stems = stems_in(left, right)
    alike = [at for at, one in enumerate(candidates) if one.fact.stems == stems]
    last = [at for at in alike if candidates[at].fact is facts.all[-1] and candidates[at].certain]
    return tuple(dict.fromkeys(last + alike)) if last and stems and facts.has_the_last else ()


def is_one_case(chain: Chain, left: Node, right: Node, candidates: Sequence[Candidate]) -> bool:
    """As x + 3 = 0 is after (x − 4)(x + 3) = 0, a = −b after "a = b or", and the trial 60 = 5² + 6² = 61."""
    facts, last = [candidate.fact for candidate in candidates], chain.trees[-1]
    products = (fact.left for fact in facts if fact.right == ZERO and fact.left.op is Op.MULTIPLY)
    others = (fact.left for fact in facts if fact.sentence is chain.sentence and stems_in(fact.right))
    return bool(
        (right == ZERO and any(left in product.args for product in products))
        or (chain.cues.after_or and stems_in(right) and left in others)
        or (len(chain.trees) > 2 and last and left.op is last.op is Op.NUMBER and left != last)
    )


def source_of_premise(candidate: Candidate, chain: Chain) -> Source:
    fact = candidate.fact
    literal = all(part.op in (Op.NUMBER, Op.NEGATE) for part in nodes(fact.right))
    worked = (part for part in nodes(fact.right) if part.op in (Op.ADD, Op.MULTIPLY))
    return Source(
        fact.name,
        fact.latex,
        candidate.certain,
        candidate.direct,
        beside=any(row.display is chain.math for row in fact.rows),
        sets_value=(fact.sets_value or (literal and fact.right != ZERO)) and fact.right != IMAGINARY_UNIT,
        unfinished=not stems_in(fact.right) and any(sum(map(_is_rational, p.args)) > 1 for p in worked),
        supposed=fact.mood is Mood.SUPPOSING and fact.sentence is chain.sentence,
    )


def _is_rational(node: Node) -> bool:
    return all(part.op in (Op.NUMBER, Op.NEGATE, Op.DIVIDE, Op.ADD, Op.MULTIPLY) for part in nodes(node))
