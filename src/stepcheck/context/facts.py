"""The equations that a text has stated, and which of them may bear on a step."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from stepcheck.context.definitions import NAMES, is_name, plain_of, stem_of
from stepcheck.context.prose import Mood
from stepcheck.context.scopes import Reach, is_sealed_from, reach
from stepcheck.context.sentences import Sentence
from stepcheck.read.documents.blocks import Kind, Row
from stepcheck.read.latex.tree import BINDERS, CALCULUS, Node, Op, has, letters_in, nodes

MAX_PREMISES = 14
MAX_SEARCHED = 40  # of the facts that use one name, the latest first


@lru_cache(maxsize=4096)
def stems_in(*trees: Node) -> frozenset[str]:
    """The quantities that formulas speak of, dummy variables apart."""
    parts = [part for tree in trees for part in nodes(tree)]
    binders = [part for part in parts if part.op in BINDERS and part.op is not Op.AT]
    ends = letters_in(*(end for part in binders if part.op is Op.INTEGRAL for end in part.args[2:]))
    dummies = {part.args[1].text for part in binders} - ends  # an integral in t may run up to t
    found = {stem_of(part) for part in parts if part.op in NAMES and part.text not in dummies}
    return frozenset(found | {part.op.name for part in parts if part.op in (Op.PROBABILITY, Op.INFORMATION)})


@dataclass(eq=False)
class Fact:
    left: Node
    right: Node
    name: str  # as a report shows it: "(3)" or "line 12"
    sentence: Sentence
    mood: Mood
    rows: Sequence[Row]
    chain: object  # the same for all the facts of one chain
    passing: bool = False  # it was said under an "if", or with a side condition
    explains: bool = False  # it stands after the display that it is for
    guessed: bool = False
    latex: str = ""
    ended: bool = False  # its name has been given a new meaning
    void: bool = False  # it was worked out from a meaning that has been replaced
    serial: int = 0
    stems: frozenset[str] = field(init=False)
    subject: str | None = field(init=False)  # the name that it defines, if it has that form

    def __post_init__(self) -> None:
        self.stems = stems_in(self.left, self.right)
        self.subject = stem_of(self.left) if is_name(self.left) else None

    @property
    def sets_value(self) -> bool:
        """As x = 2 and v = c do."""
        plain = len(self.stems) == 1 and not has(self.right, *CALCULUS)
        return self.left.op is Op.SYMBOL and (plain or self.right.op is Op.SYMBOL)


class Candidate(NamedTuple):
    fact: Fact
    certain: bool
    direct: bool  # it is cited, stands in the same sentence, or is the equation just before


class Facts:
    def __init__(self) -> None:
        self.has_the_last = False  # whether the text's last equation could be made a fact
        self.all: list[Fact] = []
        self.by_stem: dict[str, list[Fact]] = defaultdict(list)
        self.by_subject: dict[str, list[Fact]] = defaultdict(list)
        self.by_left: dict[Node, list[Fact]] = defaultdict(list)
        self.by_row: dict[Row, list[Fact]] = defaultdict(list)
        self.proportions: dict[Node, Fact] = {}  # the last for each left side, with its constant written in
        self.cases: dict[frozenset[str], tuple[int, Sentence]] = {}  # where each was last supposed

    def add(self, fact: Fact) -> None:
        self.has_the_last = True
        earlier = self.by_left[fact.left][-MAX_SEARCHED:] if fact.subject else []
        earlier = [old for old in earlier if old.chain is not fact.chain]
        stated = fact.mood in (Mood.NAMING, Mood.SUPPOSING)
        if earlier and (fact.right != earlier[-1].right if stated else fact.stems - earlier[-1].stems):
            self.outdate(earlier[0])
        for old in earlier if stated else ():
            old.ended |= old.sentence.frame is fact.sentence.frame
        fact.serial = len(self.all)
        self.all.append(fact)
        self.by_left[fact.left].append(fact)
        for stem in fact.stems:
            self.by_stem[stem].append(fact)
        for row in fact.rows:
            self.by_row[row].append(fact)
        if fact.subject:
            self.by_subject[fact.subject].append(fact)

    def outdate(self, definition: Fact) -> None:
        """A name has a new formula, so the derivatives that were worked out from earlier ones are void."""
        name = definition.left.name
        for fact in self.by_stem[definition.subject or ""][-MAX_SEARCHED:]:
            left = fact.left
            explicit = definition.subject not in stems_in(fact.right)
            if fact.serial > definition.serial and fact.mood is not Mood.POSING and explicit:
                primed = left.op in NAMES and (
                    left.name != name or left.args[1:2] != definition.left.args[1:2]
                )
                primed = primed and plain_of(left.name)[0] == name
                fact.void |= primed or (
                    left.op is Op.DERIVATIVE and left.args[0].text == definition.left.text
                )

    def suppose(self, stems: frozenset[str], sentence: Sentence) -> None:
        """Another supposition about the same names ends what was concluded under the last one."""
        start, earlier = self.cases.get(stems, (len(self.all), sentence))
        if earlier is not sentence and earlier.frame is sentence.frame:
            for fact in self.all[start:][-MAX_SEARCHED:]:
                fact.ended |= fact.sentence is not sentence and fact.mood is not Mood.NAMING
        self.cases[stems] = len(self.all), sentence

    def forget(self, stem: str, sentence: Sentence) -> None:
        """The name is introduced anew."""
        for fact in self.by_subject[stem][-MAX_SEARCHED:]:
            fact.ended |= fact.sentence.paragraph != sentence.paragraph

    def reach(self, fact: Fact, sentence: Sentence) -> Reach:
        found = reach(fact.sentence.frame, sentence.frame)
        if fact.void or (fact.sets_value and (found < Reach.CERTAIN or fact.ended)):
            return Reach.NONE
        passing = fact.passing or (fact.sets_value and fact.mood not in (Mood.NAMING, Mood.DERIVING))
        stale = fact.ended or (passing and fact.sentence.paragraph != sentence.paragraph)
        stale |= (
            fact.sentence.frame.kind is Kind.ITEM
            and not fact.sentence.frame.holds(sentence.frame)
            and fact.mood in (Mood.NAMING, Mood.SUPPOSING)
        )
        if fact.sets_value and is_sealed_from(fact.sentence.frame, sentence.frame):
            return Reach.NONE if fact.right.op is Op.SYMBOL else Reach.DOUBTFUL
        return min(found, Reach.DOUBTFUL) if stale else found

    def visible(self, facts: list[Fact], sentence: Sentence) -> Iterator[Fact]:
        return (fact for fact in reversed(facts[-MAX_SEARCHED:]) if self.reach(fact, sentence))

    def knows(self, stem: str, sentence: Sentence) -> bool:
        return any(self.visible(self.by_stem.get(stem, []), sentence))

    def proportional_to(self, side: Node, sentence: Sentence) -> list[Candidate]:
        """For a step that leaves a constant open too. To any other, that constant would look like a slip."""
        named = (self.proportions[part] for part in nodes(side) if part in self.proportions)
        return [
            Candidate(fact, reached is Reach.CERTAIN, fact.serial == len(self.all))
            for fact in islice(named, 1)
            if (reached := self.reach(fact, sentence))
        ]

    def bearing_on(
        self, left: Node, right: Node, sentence: Sentence, cited: Iterable[Row], chain: object
    ) -> list[Candidate]:
        """The likeliest premises of a step come first. A step is never its own premise."""
        stems = stems_in(left, right)

        def latest(facts: list[Fact], count: int) -> list[Fact]:
            return list(
                islice((fact for fact in self.visible(facts, sentence) if fact.chain is not chain), count)
            )

        named = [fact for row in cited for fact in self.by_row.get(row, ()) if fact.chain is not chain]
        previous = [fact for fact in latest(self.all, 8) if not fact.explains]
        direct = [*named, *(fact for fact in previous if fact.chain is previous[0].chain)]
        found = dict.fromkeys([*named[::-1], *latest(self.by_left.get(left, []), 1)])
        tried = {
            fact.subject for fact in previous[:1] if fact.stems & stems
        }  # as an ansatz is, in an equation
        found |= dict.fromkeys(fact for fact in previous[:2] if fact.stems & (stems | tried))
        used = {part for part in nodes(left, right) if part.op in NAMES}
        wanted, asked = stems.union(*(fact.stems for fact in found)), set[str]()
        for _ in range(3):
            definitions = [fact for stem in wanted - asked for fact in self.meanings(stem, used, latest)]
            definitions.sort(key=lambda fact: (fact.subject not in stems, -fact.serial))
            found |= dict.fromkeys(definitions)
            asked, wanted = asked | wanted, wanted.union(*(fact.stems for fact in definitions))
        wholes = (part for fact in list(found)[:3] for part in nodes(fact.right))
        for part in (*nodes(left), *nodes(right), *wholes):
            if part.op in CALCULUS or part.op in (Op.EXPECT, Op.PROBABILITY, Op.INFORMATION, Op.COMBINE):
                found |= dict.fromkeys(latest(self.by_left.get(part, []), 1))
        rules = (fact for stem in stems for fact in self.by_stem.get(stem, ()) if fact.left.op is Op.COMBINE)
        found |= dict.fromkeys(
            latest([fact for fact in rules if not fact.stems & stems_in(fact.right) & stems], 2)
        )
        sharing = {fact for stem in stems for fact in latest(self.by_stem.get(stem, []), 8)}
        related = [
            fact
            for fact in sharing
            if 2 * len(fact.stems & wanted) > len(fact.stems) or len(fact.stems & stems) > 2
        ]
        related.sort(key=lambda fact: (len(fact.stems - wanted) - len(fact.stems & stems), -fact.serial))
        ranked = [*islice(found, MAX_PREMISES - 4), *latest(self.by_left.get(right, []), 1), *related]
        return [
            Candidate(
                fact,
                not fact.guessed and (fact in named or self.reach(fact, sentence) is Reach.CERTAIN),
                fact in direct or fact.sentence is sentence,
            )
            for fact in islice(dict.fromkeys(ranked), MAX_PREMISES)
        ]

    def meanings(
        self, stem: str, used: Set[Node], latest: Callable[[list[Fact], int], list[Fact]]
    ) -> Iterable[Fact]:
        """The last word on each member of a family, such as x_1, x_2 and ẋ. Those `used` come first."""
        found: dict[Node, Fact] = {}
        for fact in latest(self.by_subject.get(stem, []), 8):
            found.setdefault(fact.left, fact)
        return sorted(found.values(), key=lambda fact: fact.left not in used)[:4]
