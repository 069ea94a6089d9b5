"""Gives each link of each chain a role, and sets a task for those that may be claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from stepcheck.context import prose
from stepcheck.context.chain import Chain
from stepcheck.context.definitions import is_name, stem_of
from stepcheck.context.facts import Candidate, stems_in
from stepcheck.context.glossary import tongue_of
from stepcheck.context.prose import STATING, Mood
from stepcheck.context.reader import Reader
from stepcheck.context.sentences import Sentence, Unparsed, sentences_of, words_of
from stepcheck.context.topics import topics_by_section
from stepcheck.context.unsaid import unsaid
from stepcheck.proofread.comments import Orders, comments_in
from stepcheck.proofread.edits import with_atom_replaced
from stepcheck.proofread.flaws import Flaw, flaws_in
from stepcheck.proofread.premises import candidates_for, is_goal, is_one_case, reworked, source_of_premise
from stepcheck.proofread.task import (
    APPROXIMATE,
    ORDERING,
    Malformed,
    Planned,
    Premise,
    Setting,
    Skip,
    Task,
)
from stepcheck.read.documents.blocks import Display, Document, Inline, Math, Problem, Prose
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import Atom, Atoms, detached, source_of, walk
from stepcheck.read.latex.link import Link
from stepcheck.read.latex.standard import is_special
from stepcheck.read.latex.tokens import Token, span_of
from stepcheck.read.latex.tree import ZERO, Node, Op, free_names, has, letters_in, name_of
from stepcheck.read.latex.vocabulary import EQUATING
from stepcheck.span import Span
from stepcheck.step import Role, Step

_TESTED = ("=", r"\equiv", r"\propto", *APPROXIMATE, *ORDERING)
_UNCLOSED = "`begin skip` has no `end skip`, so the rest of the file is not checked"


def plan(document: Document, source: str) -> list[Planned]:
    """One entry for each step, in reading order."""
    return [entry for entries in planning(document, source) for entry in entries]


def planning(document: Document, source: str, end: int | None = None) -> Iterator[list[Planned]]:
    """The entries of one sentence after another, at least as far as the block at `end`."""
    planner = Planner(document, source)
    yield planner.notes
    for sentence in sentences_of(document):
        if end is not None and (sentence.block or 0) > end:
            return
        seen = len(planner.planned)
        planner.sentence(sentence)
        yield planner.planned[seen:]


class Planner:
    # These are of the whole document; all else is built up in order.
    WHOLE = ("comments", "topics", "notes")

    def __init__(self, document: Document, source: str) -> None:
        texts = [(b, words_of(b)) for b in document.blocks if isinstance(b, Prose | Display)]
        said = (
            one for b, text in texts if isinstance(b, Prose) for one in prose.FULL_STOP.split(text) if one
        )
        self.source, self.comments = source, comments_in(document)
        self.topics = topics_by_section(texts)
        self.notes = [
            Planned(self.step(place, Role.NOTE), Task(None, where=text))
            for place, text in self.comments.wheres
        ] + [Planned(self.step(place, Role.NOTE), reason=_UNCLOSED) for place in self.comments.unclosed]
        self.reader = Reader(tongue_of(*islice(said, 200)))
        self.planned: list[Planned] = []
        self.flawed: set[object] = set()
        self.last_links: dict[Chain, Planned] = {}
        self.result: Chain | None = None  # the last chain, if only words such as "Final answer" follow it

    def step(self, place: Token, role: Role = Role.UNCHECKED) -> Step:
        source, start = place.source, place.start
        return Step(
            self.source,
            source.path,
            source.line(start),
            role,
            cell=source.cell,
            excerpt=source.excerpt(start),
        )

    def warn(self, place: Token, reason: str) -> None:
        self.planned.append(Planned(self.step(place, Role.NOTE), reason=reason))

    def skip_formula(self, math: Math, skip: Skip, reason: str = "") -> None:
        if isinstance(math, Display):
            step = replace(self.step(math.opening), span=math.span, formula=math.typeset)
            self.planned.append(Planned(step, skip=skip, reason=reason))

    def sentence(self, sentence: Sentence) -> None:
        chains = self.reader.read(sentence)
        explaining = [
            chain
            for chain in chains
            if chain.statement.note or (chain.explains and chain.trees[0] and is_name(chain.trees[0]))
        ]
        for chain in explaining:
            self.reader.learn(chain)
        pending, counted = list(chains), len(self.planned)
        for part in sentence.parts:
            if isinstance(part, Problem):
                self.warn(part.place, part.reason)
            elif isinstance(part, Unparsed):
                self.skip_formula(part.math, Skip.UNREAD if part.reason else Skip.NO_RELATION, part.reason)
            elif isinstance(part, str):
                self.result = self.result if prose.only_announces_answer(part) else None
            elif pending and part == (pending[0].statement, pending[0].math):
                self.chain(chain := pending.pop(0))
                if chain not in explaining:
                    self.reader.learn(chain)
                if not pending or pending[0].math is not chain.math:
                    if len(self.planned) == counted:
                        self.skip_formula(chain.math, Skip.NO_RELATION)
                    counted = len(self.planned)

    def chain(self, chain: Chain) -> None:
        orders = self.comments.orders.get(chain.math, Orders())
        previous = self.last_links.get(chain.continues) if chain.continues else None
        for index, sign in enumerate(chain.signs):
            if chain.is_condition and (chain.statement.aside or sign not in EQUATING):
                continue
            entry = self.link(chain, index, orders)
            flaw = None if orders.silenced or chain.cues.disowned else self.flaw(chain, index)
            if entry.task or flaw or isinstance(chain.math, Display):
                self.place(entry, chain, index)
                entry.malformed = flaw and self.malformed(entry.step, chain, *flaw)
                if previous and sign in EQUATING and previous.setting.relation in EQUATING:
                    entry.previous, previous.following = previous, entry
            self.last_links[chain] = previous = entry
        if not chain.signs and not orders.silenced:
            self.answer(chain)
        self.result = chain if chain.signs[-1:] == ["="] else None

    def place(self, entry: Planned, chain: Chain, index: int) -> None:
        sign, (left, right) = chain.statement.relations[index], chain.statement.members[index : index + 2]
        step = self.step((right or [sign])[0].first)
        slice_ = chain.math.slice_of(sign.first, sign.last)
        entry.step = replace(
            step,
            label=chain.number(index),
            span=_span(right or [sign]),
            formula=chain.math.typeset,
            sign=slice_,
        )
        entry.left_span = _span(left) if entry.task and left else None
        self.planned.append(entry)

    def flaw(self, chain: Chain, index: int) -> tuple[int, Flaw] | None:
        """The first new one of a link, and its member. Copies of a flaw are not reported again."""
        for at in (0, 1) if not (index or chain.continues) else (index + 1,):
            for flaw in _flaws(chain, at):
                meant = (flaw.cancels and chain.cues.contrast) or (
                    flaw.excusable and _strikes_out(chain.math)
                )
                if flaw.part not in self.flawed and not meant:
                    self.flawed.add(flaw.part)
                    return at, flaw
        return None

    def malformed(self, step: Step, chain: Chain, at: int, flaw: Flaw) -> Malformed:
        member, place = chain.statement.members[at], self.step(flaw.place.first)
        step = replace(step, role=Role.CLAIM, line=place.line, excerpt=place.excerpt, span=_span(member))
        step = replace(step, repair_latex=flaw.mend and with_atom_replaced(member, flaw.place, flaw.mend))
        copied = any(other.part == flaw.part for other in _flaws(chain, at + 1))
        return Malformed(step, flaw.reason, flaw.excusable, flaw.excusable and not copied)

    def link(self, chain: Chain, index: int, orders: Orders) -> Planned:
        sign, trees, cues = chain.signs[index], chain.trees, chain.cues
        start = index
        while start and not trees[start] and sign == chain.signs[start - 1] == "=":
            start -= 1  # a member that cannot be read is stepped over
        left, right = trees[start], trees[index + 1]
        assigns = right and not stems_in(right) and all(tree and is_name(tree) for tree in trees[: index + 1])
        opening = (start == 0 or bool(assigns)) and not chain.continues  # a = b = 0 works nothing out
        blank = Step("", "", 0)

        def skipped(skip: Skip, reason: str = "") -> Planned:
            return Planned(blank, setting=Setting(relation=sign), skip=skip, reason=reason)

        named = [side for side in (left, right) if side and is_name(side)] if sign in EQUATING else []
        if orders.silenced:
            return skipped(Skip.SILENCED)
        if sign in (words.DEFINES, words.DEFINED_BY) and not orders.insisted:
            return skipped(Skip.DEFINITION)
        between_names = sign in APPROXIMATE and left and right and is_name(left) and is_name(right)
        if between_names or (sign not in _TESTED and sign not in EQUATING):
            return skipped(Skip.NO_RELATION)
        if sign == r"\to" and left and left.op is Op.SYMBOL and left.text in dict(chain.scope.tends):
            return skipped(Skip.HYPOTHESIS)  # it sets the limit
        if not (left and right):
            fresh = any(self.reader.is_new(side, chain) for side in named)
            return (
                skipped(Skip.DEFINITION)
                if fresh
                else skipped(Skip.UNREAD, chain.refusals[index] or chain.refusals[index + 1])
            )
        may_follow = index == 0 and sign == "=" and cues.mood not in (Mood.NAMING, Mood.SUPPOSING)
        solving = unsaid(chain, left, right, self.reader.facts) if may_follow else []
        # Of ∂L/∂x = 2x − λ = 0, only the second link is posed.
        works_out = left.op in (Op.DERIVATIVE, Op.NABLA) and trees[index + 2 :] == [ZERO]
        if solving or (works_out and cues.mood is Mood.POSING):
            cues = replace(cues, mood=Mood.DERIVING)
        mood = cues.mood
        stated = opening and (mood in STATING or sign == r"\equiv") and not orders.insisted
        if not orders.insisted and not any(
            left in (c.fact.left, c.fact.right, *c.fact.left.args[2:]) for c in solving
        ):
            if any(
                self.defines(name, right if name is left else left, chain, stated and name is left)
                for name in named
            ):
                return skipped(Skip.DEFINITION)
            if stated and not _may_be_identity(left, right):
                return skipped(Skip.HYPOTHESIS)
            if sign in ORDERING and not (_may_be_identity(left, right) or _compares_with_itself(left, right)):
                return skipped(Skip.INEQUALITY)
        facts, candidates = self.reader.facts, list[Candidate]()
        if mood is Mood.POSING or not stated:
            candidates = solving + candidates_for(chain, left, right, sign, facts)
        if isinstance(chain.math, Inline) and not candidates and not _may_be_identity(left, right):
            return skipped(Skip.NEW_EQUATION)
        if opening and is_one_case(chain, left, right, candidates):
            cues = replace(cues, mood=Mood.SUPPOSING)
        setting = Setting(
            cues if opening else replace(cues, mood=Mood.PLAIN, contrast=False, opens=False),
            sign,
            names=bool(named),
            restates=opening and any(left in (c.fact.left, c.fact.right) for c in candidates),
            chained=not opening or chain.signs[index + 1 : index + 2] == ["="],
            cites=bool(solving and prose.moves_last_result(chain.lead))
            or any(set(candidate.fact.rows) & set(chain.cited) for candidate in candidates),
            inline=isinstance(chain.math, Inline),
            shaky=bool(chain.statement.shaky & {start, index + 1}),
            insisted=orders.insisted,
            tongue=chain.tongue,
            topics=frozenset(one for frame in chain.math.frame.chain() for one in self.topics.get(frame, ())),
            sources=tuple(source_of_premise(candidate, chain) for candidate in candidates),
        )
        premises = tuple(
            Premise(
                c.fact.left,
                c.fact.right,
                opening and (is_goal(c, left) or (c in solving and c.fact.right == ZERO)),
                c.certain or c.direct,
            )
            for c in candidates
        )
        task = self.task(
            chain,
            chain.statement.members[start],
            chain.statement.members[index + 1],
            sign,
            premises,
            (left, right),
        )
        suspect = orders.insisted or not (stated or chain.cues.disowned or setting.shaky)
        earlier_signs = chain.signs[:index] + (chain.root.signs if chain.continues else [])
        before, after = _outer_members(chain, start, index)
        task = replace(task, before=before, after=after, where="; ".join(orders.where))
        return Planned(
            blank,
            replace(
                task,
                suspect=suspect,
                derived=setting.derived,
                insisted=orders.insisted,
                after_proportion=r"\propto" in earlier_signs,
                reworks=reworked(candidates, left, right, facts) if cues.reworks and opening else (),
                unheard=frozenset(chain.unheard & letters_in(left, right)),
            ),
            setting,
        )

    def defines(self, name: Node, other: Node, chain: Chain, stated: bool) -> bool:
        """A name takes its meaning from its first equation, unless it is that of a standard function."""
        standard = is_special(name)
        recursive = stem_of(name) in stems_in(other)
        return stated or not (standard or recursive or not self.reader.is_new(name, chain))

    def task(
        self,
        chain: Chain,
        left: Sequence[Atom],
        right: Sequence[Atom],
        sign: str,
        premises: tuple[Premise, ...],
        trees: Sequence[Node],
    ) -> Task:
        """It holds no more than bears on the link, so that an edit elsewhere leaves it as it is."""
        sides = [*trees, *(side for premise in premises for side in premise[:2])]
        names, frame, keys = self.reader.names, chain.sentence.frame, letters_in(*sides)
        known, own = names.scope({name_of(key).letter for key in keys}, frame), chain.scope
        keys |= {name_of(key).base for key in keys}
        varying = own.varying or tuple(
            sorted(free_names(head))[:1] if (head := chain.root.trees[0]) and _is_of_one(head) else ()
        )
        scope = replace(
            known,
            tends=own.tends,
            varying=varying,
            variables=own.variables,
            indefinite=own.indefinite,
            whole_line=own.whole_line,
            modulus=own.modulus,
        )
        written = [source_of(member) for member in (left, right)]
        link = Link(detached(left, *written[0]), detached(right, *written[1]), sign, scope)
        earlier = (
            c
            for c in names.conditions_on(keys, frame)
            if not any(free_names(c) == free_names(o) for o in chain.conditions)
        )
        conditions = tuple(dict.fromkeys((*chain.conditions, *earlier)))
        doubtful = names.doubtful_arrays(known, frame)
        return Task(link, (written[0][0], written[1][0]), (), (), premises, conditions, doubtful)

    def answer(self, chain: Chain) -> None:
        """A boxed value should be the last result, if only words such as "Final answer" part them."""
        result, value, member = self.result, chain.trees[0], chain.statement.members[0]
        if not (
            result
            and value
            and result.trees[-1]
            and any(token.text == r"\boxed" for token in chain.math.tokens)
        ):
            return
        last = result.trees[-1]
        task = self.task(chain, result.statement.members[-1], member, "=", (), (last, value))
        earlier = {side for fact in self.reader.facts.all[-40:] for side in (fact.left, fact.right)}
        suspect = (
            value not in earlier and has(value, Op.DIVIDE, Op.POWER, Op.CALL, Op.ADD) and value.op is last.op
        )
        cues = replace(chain.cues, mood=Mood.DERIVING if suspect else Mood.SUPPOSING)
        step = replace(self.step(member[0].first), span=_span(member), formula=chain.math.typeset)
        step = replace(step, assumes=(result.name(len(result.signs) - 1),))
        setting = Setting(cues, chained=True, tongue=chain.tongue, inline=isinstance(chain.math, Inline))
        self.planned.append(Planned(step, replace(task, suspect=suspect), setting))


def _flaws(chain: Chain, at: int) -> Iterator[Flaw]:
    if at < len(chain.trees) and at not in chain.statement.shaky and chain.statement.members[at]:
        earlier, later = (list(filter(None, trees)) for trees in (chain.trees[:at], chain.trees[at + 1 :]))
        head = [first] if chain.continues and (first := chain.root.trees[0]) else []
        yield from flaws_in(chain.statement.members[at], chain.trees[at], head + earlier, later)


def _strikes_out(math: Math) -> bool:
    """Its author is showing that terms cancel."""
    return any(token.text.endswith(("cancel", "cancelto")) for token in math.tokens)


def _span(atoms: Sequence[Atom]) -> Span:
    """With the closing braces that end the member, which are no atoms."""
    text, start = source_of(atoms)
    if text:
        return atoms[0].first.source.span(start, start + len(text))
    return span_of([token for atom in walk(atoms) for token in (atom.first, atom.last)])


def _is_of_one(head: Node) -> bool:
    """As log q(w) and p(θ | y) are."""
    call = head.args[0] if head.op is Op.CALL else head
    return call.op is Op.APPLY and len(call.args) == 3 and call.args[2].op is Op.SYMBOL


def _may_be_identity(left: Node, right: Node) -> bool:
    ours, theirs = stems_in(left), stems_in(right)
    lone = all(side.op in (Op.SYMBOL, Op.NUMBER) for side in (left, right))
    return not lone and (ours <= theirs or theirs <= ours) and Op.SYMBOL not in (left.op, right.op)


def _compares_with_itself(left: Node, right: Node) -> bool:
    """As sin x < x does."""
    return stems_in(left) == stems_in(right) and (has(left, Op.CALL) or has(right, Op.CALL))


def _outer_members(chain: Chain, start: int, index: int) -> tuple[Atoms, Atoms]:
    """The members just before and after a link, if they are equated with its own."""
    signs, members, earlier = chain.signs, chain.statement.members, chain.continues
    before = members[start - 1] if start and signs[start - 1] == "=" else []
    if not start and earlier and earlier.signs[-1:] == ["="]:
        before = earlier.statement.members[-2]
    return detached(before), detached(members[index + 2] if signs[index + 1 : index + 2] == ["="] else [])
