"""Goes through a text, parses each chain in the light of what went before, and keeps its facts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from stepcheck.context import prose
from stepcheck.context.chain import Chain
from stepcheck.context.consequences import differentials_in
from stepcheck.context.declarations import declared_in
from stepcheck.context.definitions import NAMES, arguments_of, is_name, stem_of
from stepcheck.context.facts import Fact, Facts, stems_in
from stepcheck.context.glossary import Tongue, glossed, tongue_of_aside
from stepcheck.context.inference import Names
from stepcheck.context.prose import Cues, Mood
from stepcheck.context.sentences import Said, Sentence, Unparsed
from stepcheck.read.documents.blocks import Display, Row
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.antiderivatives import integration_scope
from stepcheck.read.latex.atoms import Atom, equated, walk
from stepcheck.read.latex.conditions import conditions_in, limits_in
from stepcheck.read.latex.cursor import is_function
from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.statements import Statement
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    CONSTANT,
    INFINITY,
    ONE,
    PLUS_MINUS,
    TWO,
    ZERO,
    Node,
    Op,
    has,
    multiplied,
    name_of,
    negated,
    nodes,
    substituted,
    symbol,
)
from stepcheck.read.latex.vocabulary import EQUATING
from stepcheck.read.latex.written import keys_in


class Reader:
    def __init__(self, tongue: Tongue) -> None:
        self.names, self.facts, self.tongue = Names(), Facts(), tongue
        self.last: Chain | None = None  # the last chain of the last display
        self.previous: Sentence | None = None
        self.heard: set[str] = set()

    def read(self, sentence: Sentence) -> list[Chain]:
        """Its chains. What it declares holds throughout it, but its equations are not yet facts."""
        said = sentence.words()
        if tongue := self.tongue or tongue_of_aside(said):
            sentence = replace(
                sentence, parts=[glossed(p) if isinstance(p, str) else p for p in sentence.parts]
            )
        frame, passage = sentence.frame, sentence.passage
        self.names.whole_line |= prose.says_whole_line(said)
        chains = list(self.chains(sentence, tongue))
        self.previous = sentence
        if not chains:
            return []
        letters = {atom.text.lstrip("\\") for c in chains for m in c.statement.members for atom in walk(m)}
        letters |= {atom.words for c in chains for m in c.statement.members for atom in walk(m) if atom.words}
        scope = self.names.scope(letters, frame)
        declared = declared_in(passage, scope)
        self.names.declare(declared.sorts, frame)
        conditions, understood = conditions_in(passage, scope)
        claimed = [c.statement for c in chains if isinstance(c.math, Display) and not c.statement.aside]
        claimed = [
            s
            for s, c in zip(claimed, (c for c in chains if c.statement in claimed), strict=True)
            if not _bounds_a_name(c)
        ]
        if claimed:
            conditions = conditions_in([" ? " if part in claimed else part for part in passage], scope)[0]
        self.names.forget_laws(declared.drawn, frame)
        self.names.assume(conditions + declared.conditions, frame)
        self.forget_reintroduced(chains)
        tends, varying = _tendencies(passage, chains)
        for _ in range(2):
            scope = replace(self.names.scope(letters, frame), tends=tends, varying=varying)
            for chain in chains:
                _parse(chain, scope)
            equations = [sides for chain in chains for sides in _tied(chain)]
            if not equations or not self.names.observe(equations, scope, frame):
                break
        uses = Counter(
            part.text for c in chains for part in nodes(*filter(None, c.trees)) if part.op in NAMES
        )
        unheard = frozenset(key for key, count in uses.items() if count == 1 and key not in self.heard)
        self.heard.update(uses)
        for chain in chains:
            chain.unheard = unheard
            chain.is_condition = chain.statement in understood and chain.statement not in claimed
            chain.conditions = _own_conditions(chain, chains, scope)
        for left, right in (*declared.moments, *_mappings(chains)):
            place = chains[0].math.span.line
            self.facts.add(Fact(left, right, f"line {place}", sentence, Mood.NAMING, (), object()))
            if is_name(left):
                self.names.define(left, right, frame)
        return chains

    def chains(self, sentence: Sentence, tongue: Tongue) -> Iterator[Chain]:
        cited = [part for part in sentence.parts if isinstance(part, Row)]
        if self.previous and not any(isinstance(part, Said) for part in self.previous.parts):
            cited += [part for part in self.previous.parts if isinstance(part, Row)]
        explaining, earlier = False, None
        runs_on = self.previous and self.previous.paragraph == sentence.paragraph
        before = self.previous.words()[-200:] if self.previous and runs_on else ""
        for index, part in enumerate(sentence.parts):
            if isinstance(part, str):
                explaining = prose.explains(part) if earlier else explaining
                earlier = None
            elif isinstance(part, Unparsed) and isinstance(part.math, Display):
                self.last = None
            elif isinstance(part, Said):
                own = next(
                    at
                    for at, other in enumerate(sentence.parts)
                    if isinstance(other, Said) and other.math is part.math
                )
                lead = sentence.words(0, index)
                trail = sentence.words(index + 1).lstrip("$ ,") if part.statement.relations else ""
                displayed = isinstance(part.math, Display) and not part.statement.aside
                cues = (
                    prose.cues_of(before, lead[-400:], trail[:200], displayed)
                    if part.statement.relations
                    else Cues()
                )
                chain = Chain(part.statement, part.math, sentence, lead, cues, cited, tongue)
                chain.explains = explaining and cues.mood is Mood.NAMING
                chain.explains |= part.statement.note
                chain.explains |= own < index and part.statement.aside and cues.mood is Mood.NAMING
                if isinstance(part.math, Display):
                    explaining, earlier = False, chain
                    self.join(chain)
                elif prose.ends_in_operator(lead):  # the prose holds the start of its first member
                    part.statement.shaky.add(0)
                yield chain

    def join(self, chain: Chain) -> None:
        """A display that starts with a sign goes on from the last one."""
        statement, last = chain.statement, self.last
        if last and not statement.members[0] and statement.relations and not statement.aside:
            statement.members[0], chain.continues, chain.first = last.statement.members[-1], last, last.root
            if last.math is not chain.math and "$" in chain.lead and last.sentence is not chain.sentence:
                statement.shaky.add(0)
        self.last = last if statement.aside else chain

    def forget_reintroduced(self, chains: Sequence[Chain]) -> None:
        for chain in chains:
            first = chain.statement.members[0]
            colon = _colon_in(first)
            if colon or (chain.signs in ([], [r"\in"]) and prose.introduces(chain.lead)):
                for key in keys_in(first[:colon]):
                    self.facts.forget(name_of(key).base, chain.sentence)

    def learn(self, chain: Chain) -> None:
        """The ends of a run of equal members make a fact; so do its first two, in case of a later slip."""
        signs, frame = chain.signs, chain.sentence.frame
        self.facts.has_the_last &= "=" not in signs
        if chain.cues.mood is Mood.SUPPOSING and signs and all(chain.trees):
            self.facts.suppose(stems_in(*chain.trees), chain.sentence)
        if chain.cues.disowned or (chain.is_condition and "=" not in signs[:1]):
            return
        self.learn_proportion(chain)
        start = 0
        for end in range(len(signs) + 1):
            if end == len(signs) or signs[end] not in EQUATING:
                places = [at for at in range(start, end + 1) if _is_usable(chain, at)]
                members = [(at, tree) for at in places if (tree := chain.trees[at])]
                if start == 0 and chain.continues and all(sign in EQUATING for sign in chain.continues.signs):
                    members = [(0, head), *members[1:]] if (head := chain.root.trees[0]) else members
                for (first, left), (at, right) in _pairs(members):
                    if (
                        left.op in NAMES
                        and right.op is Op.APPLY
                        and left.text == right.text
                        and is_name(left)
                    ):
                        continue  # y = y(x) only says on what it depends
                    if right.op is Op.TUPLE and is_name(left) and chain.written(first).startswith("("):
                        continue  # (y_i) = (2, 3, 6) lists the y_i, and none of them is the list
                    if signs[at - 1] == words.DEFINED_BY or (
                        is_name(right) and self.is_new(right, chain) and not is_name(left)
                    ):
                        left, right = right, left
                    rows = [chain.math.row_of(sign.first) for sign in chain.statement.relations]
                    passing = bool(chain.conditions) or (
                        chain.cues.contrast and chain.cues.mood is not Mood.NAMING
                    )
                    for sides in _variants(left, right):
                        fact = Fact(
                            *sides,
                            chain.name(at - 1),
                            chain.sentence,
                            chain.cues.mood,
                            rows,
                            chain.root,
                            passing,
                        )
                        fact.explains = chain.explains
                        fact.guessed = bool(chain.guessed & {first, at} or chain.root.guessed & {first}) or (
                            not stems_in(right) and self.is_alternative(left, chain)
                        )
                        fact.latex = (
                            f"{(chain if first else chain.root).written(first)} = {chain.written(at)}"
                        )
                        self.facts.add(fact)
                        if fact.subject:
                            self.names.define(*sides, frame)
                start = end + 1

    def is_alternative(self, name: Node, chain: Chain) -> bool:
        """Whether "or" follows its value, or leads to it from another value of the same name."""
        recent = (fact.left for fact in self.facts.all[-4:])
        return chain.cues.alternative or (chain.cues.after_or and name in recent)

    def learn_proportion(self, chain: Chain) -> None:
        signs, at = {*chain.signs}, len(chain.signs)
        if r"\propto" in signs <= {r"\propto", "="} and _is_usable(chain, at):
            left, right = chain.root.trees[0], chain.trees[at]
            if left and right and is_name(left):
                name, mood = chain.name(at - 1), chain.cues.mood
                fact = Fact(left, multiplied(CONSTANT, right), name, chain.sentence, mood, (), chain.root)
                fact.serial, fact.latex = (
                    len(self.facts.all),
                    rf"{chain.root.written(0)} \propto {chain.written(at)}",
                )
                self.facts.proportions[left] = fact

    def is_new(self, name: Node, chain: Chain) -> bool:
        """dH is known if H is."""
        stems = {stem_of(name), *map(stem_of, differentials_in(name))}
        return not any(self.facts.knows(stem, chain.sentence) for stem in stems)


def _mappings(chains: Sequence[Chain]) -> Iterator[tuple[Node, Node]]:
    """f: A → B, x ↦ x² says that f(x) = x²."""
    for chain, before in zip(chains, (None, *chains), strict=False):
        first, body = chain.statement.members[0], chain.trees[-1]
        heading = before.statement.members[0] if before and before.signs == [r"\to"] else first
        colon = _colon_in(heading)
        if chain.signs == [r"\mapsto"] and colon and body and len(names := keys_in(heading[:colon])) == 1:
            variables = first[colon + 1 :] if heading is first else first
            keys = keys_in(variables[1:-1] if variables and variables[0].text == "(" else variables)
            if keys:
                yield Node(Op.APPLY, (Node(Op.LABEL), ZERO, *map(symbol, keys)), names[0]), body


def _colon_in(member: Sequence[Atom]) -> int | None:
    return next((at for at, atom in enumerate(member[:5]) if atom.text in (":", r"\colon")), None)


def _pairs(members: list[tuple[int, Node]]) -> Iterator[tuple[tuple[int, Node], tuple[int, Node]]]:
    """The last of them is tried first."""
    if len(members) > 2:
        yield members[0], members[1]
        yield from (
            (members[0], member) for member in members[2:-1] if is_name(member[1]) or member[1] == ZERO
        )
        if is_name(members[-1][1]) or members[-1][1] == ZERO:
            yield members[-2], members[-1]
    if len(members) > 1 and members[0][1] != members[-1][1]:
        yield members[0], members[-1]


def _variants(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    """λ± = a ± b defines two names, and ℓ(μ, σ²) = ... defines ℓ."""
    squares = [part for part in arguments_of(left) if part.op is Op.POWER and part.args[1] == TWO]
    if squares and left.args[1] == ZERO and all(square in nodes(right) for square in squares):
        yield Node(Op.SYMBOL, left.args[0].args, left.text), right
    if left.op is Op.SYMBOL and left.name.subscript == PLUS_MINUS.text:
        for mark, sign in (("+", ONE), ("-", negated(ONE))):
            yield symbol(left.name._replace(subscript=mark).key), substituted(right, {PLUS_MINUS.text: sign})
    yield left, right


def _is_usable(chain: Chain, index: int) -> bool:
    tree = chain.trees[index]
    return (
        tree is not None
        and index not in chain.statement.shaky
        and not has(tree, Op.ORDER, Op.DOTS)
        and chain.scope.modulus is None
    )


def _parse(chain: Chain, scope: Scope) -> None:
    members = chain.statement.members
    chain.scope, chain.trees, chain.refusals = integration_scope(members, scope), [], []
    chain.guessed = frozenset()
    for index, member in enumerate(members):
        nearby, choices = equated(members[max(0, index - 1) : index + 2]), Choices()
        try:
            tree, refusal = parse(member, chain.scope, choices, nearby), ""
        except Unreadable as reason:
            tree, refusal = None, str(reason)
        if tree and tree.op is Op.DOTS:
            tree, refusal = None, "its dots leave steps out"
        chain.trees.append(tree)
        chain.refusals.append(refusal)
        if choices.guesses or any(
            isinstance(asked, tuple) and asked[0] == "slash" for asked in choices.asked
        ):
            chain.guessed |= {index}


def _tied(chain: Chain) -> Iterator[Sequence[Node]]:
    trees = [tree for tree in chain.trees if tree]
    if len(trees) > 1 and all(sign in EQUATING for sign in chain.signs):
        yield from pairwise(trees)
    else:
        yield from ([tree] for tree in trees if tree.args)


def _bounds_a_name(chain: Chain) -> bool:
    """As 0 < x < 1 does, which is a condition wherever it stands."""
    members = chain.statement.members
    plain = (keys_in(m) or (len(m) < 4 and not any(is_function(atom.text) for atom in m)) for m in members)
    return (
        all(plain) or chain.cues.mood in (Mood.NAMING, Mood.SUPPOSING, Mood.POSING) or r"\in" in chain.signs
    )


def _own_conditions(chain: Chain, chains: Sequence[Chain], scope: Scope) -> tuple[Node, ...]:
    rows = set(chain.statement.rows)
    beside = [
        c.statement
        for c in chains
        if c.math is chain.math and c.statement.aside and rows & set(c.statement.rows)
    ]
    return tuple(conditions_in(beside, scope)[0]) if beside and not chain.statement.aside else ()


def _tendencies(
    passage: Sequence[str | Statement], chains: Sequence[Chain]
) -> tuple[tuple[tuple[str, Node], ...], tuple[str, ...]]:
    """Where the sentence says that symbols tend, and of which it speaks "as a function"."""
    tends, varying = dict(limits_in(passage).values()), []
    for chain in chains:
        keys = keys_in(chain.statement.members[0])
        if (size := prose.size_named(chain.lead)) and not chain.signs:
            tends |= dict.fromkeys(keys[:1], ZERO if size == "small" else INFINITY)
        elif (
            chain.signs in ([r"\ll"], [r"\gg"]) and len(keys) == 1 and not keys_in(chain.statement.members[1])
        ):
            tends[keys[0]] = ZERO if chain.signs == [r"\ll"] else INFINITY
        varying += keys if prose.names_variable(chain.lead) else []
    return tuple(tends.items()), tuple(varying)
