"""What a reader keeps in mind from one formula to the next, and how it fades."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import NamedTuple

from stepcheck.read.documents.blocks import Break
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import Atom, split
from stepcheck.read.latex.cursor import Cursor, starts_name
from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.names import read_name, undotted
from stepcheck.read.latex.scope import Choices, Definition, Force, Readings, Scope
from stepcheck.read.latex.statements import Statement
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    CALCULUS,
    ONE,
    PLUS_MINUS,
    TWO,
    ZERO,
    I,
    Node,
    Op,
    free_names,
    has,
    negated,
    nodes,
    substituted,
)

NAMING = ("=", words.DEFINES, words.DEFINED_BY, r"\equiv")

# How many displays later a thing is forgotten. This also keeps the cost of a step from growing with the text.
SYMBOL_LIFE, FUNCTION_LIFE, CONDITION_LIFE = 40, 150, 150
WEAKENING_AGE, LAPSING_AGE = 10, 25
MAX_REMEMBERED = 300

_WAVE_FUNCTIONS = ("psi", "Psi")
_BOTH_SIGNS = "_pm"
_INTRODUCING = re.compile(
    r"\b(let|any|some|every|each|(an?|any) (\w+ )?(function|map|sequence))\s*$", re.IGNORECASE
)


class Head(NamedTuple):
    """A member that is nothing but a name, such as Z, a_n or f(x, y)."""

    name: str
    family: str  # "a_", or "" if it has no letters for subscripts
    indices: tuple[str, ...]
    arguments: tuple[str, ...] | None  # None for a symbol

    @property
    def key(self) -> str:
        return self.name if self.arguments is None else self.name + "("


def head_of(node: Node | None) -> Head | None:
    if node is None or node.op not in (Op.SYMBOL, Op.APPLY):
        return None
    subscripts = node.args if node.op is Op.SYMBOL else node.args[0].args
    indices = tuple(index.text for index in subscripts if index.op is Op.SYMBOL)
    family = node.base + "_" if indices and len(indices) == len(subscripts) else ""
    if node.op is Op.SYMBOL:
        return Head(node.text, family, indices, None)
    arguments = tuple(argument.text for argument in node.args[2:] if argument.op is Op.SYMBOL)
    plain = node.args[1] == ZERO and len(set(arguments)) == len(node.args) - 2
    return Head(node.text, family, indices, arguments) if plain else None


def uses(node: Node, head: Head) -> bool:
    return head.name in free_names(node) or any(p.op is Op.APPLY and p.text == head.name for p in nodes(node))


@dataclass
class Chain:
    """A statement with the likeliest reading of each member, or why it has none."""

    statement: Statement
    trees: list[Node | None]
    refusals: list[str]
    scope: Scope


def chain_of(statement: Statement, scope: Scope) -> Chain:
    chain = Chain(statement, [], [], scope)
    for index, member in enumerate(statement.members):
        nearby = [atom for other in statement.members[max(0, index - 1) : index + 2] for atom in other]
        try:
            tree, refusal = parse(member, scope, Choices(), nearby), ""
        except Unreadable as reason:
            tree, refusal = None, str(reason)
        chain.trees.append(tree)
        chain.refusals.append(refusal)
    return chain


class Memory:
    def __init__(self) -> None:
        self.definitions: dict[str, Definition] = {}
        self.born: dict[str, int] = {}
        self.meanings: Counter[str] = Counter()  # how many each name has had
        self.functions: set[str] = set()
        self.complex: set[str] = set()  # names whose definition makes a bar or a star on them a conjugate
        self.conditions: dict[Node, int] = {}
        self.now = 0  # displays so far

    @property
    def scope(self) -> Scope:
        complex_ = frozenset(c.args[0].text for c in self.conditions if c.text == "complex")
        return Scope(
            lenient=True,
            definitions=self.definitions,
            functions=self.functions,
            declared=self.letters,
            complex=complex_ | (self.complex & self.definitions.keys()),
        )

    @property
    def letters(self) -> frozenset[str]:
        """Those of e and i that have lately been given a range, and so are no constants."""
        recent = (c for c, born in self.conditions.items() if self.now - born < WEAKENING_AGE)
        ranged = {
            side.text for c in recent if c.text in ("<", ">") for side in c.args if side.op is Op.SYMBOL
        }
        return frozenset(ranged & {"e", "i"})

    def tick(self) -> None:
        self.now += 1
        for key in list(self.definitions):
            age = self.now - self.born[key]
            if age > (FUNCTION_LIFE if key.endswith("(") else SYMBOL_LIFE):
                del self.definitions[key]
            elif age > LAPSING_AGE:
                self.weaken(key, Force.LAPSED)
            elif age > WEAKENING_AGE:
                self.weaken(key, Force.WEAK)
        self.conditions = {c: born for c, born in self.conditions.items() if self.now - born < CONDITION_LIFE}

    def weaken(self, key: str, force: Force) -> None:
        """A letter that has had several meanings is soon given another."""
        force = Force.LAPSED if self.meanings[key.rstrip("(")] > 1 else force
        if (definition := self.definitions.get(key)) and definition.force > force:
            self.definitions[key] = replace(definition, force=force)

    def pause(self, pause: Break) -> None:
        if pause is Break.CHAPTER:
            self.definitions.clear()
            self.conditions.clear()
        if pause >= Break.SECTION:
            self.functions.clear()
        for key in self.definitions if pause >= Break.TOPIC else ():
            self.weaken(key, Force.WEAK)

    def reintroduce(self, statement: Statement, said: str) -> None:
        """After "let $f$ be continuous", or "$f: A \\to B$", the f of the last example is gone."""
        cursor = Cursor(list(takewhile(lambda atom: atom.text not in "(|", statement.members[0][:4])))
        if cursor.name_end(0):
            name = read_name(cursor).text
            if cursor.peek() in (":", r"\colon") or (not statement.relations and _INTRODUCING.search(said)):
                self.meanings[name] += 1
                for key in (name, name + "(") if self.born.get(name, self.now) < self.now else ():
                    self.weaken(key, Force.LAPSED)

    def assume(self, conditions: Sequence[Node]) -> None:
        self.conditions = dict(list(updated(self.conditions, conditions, self.now).items())[-MAX_REMEMBERED:])

    def notice_functions(self, atoms: Sequence[Atom]) -> None:
        """A letter before (x), (0) or (x, y) is a function, even in a formula that we cannot read."""
        for index, atom in enumerate(atoms):
            for argument in atom.args:
                self.notice_functions(argument)
            if starts_name(atom.text) and any(near.text == "(" for near in atoms[index + 1 : index + 4]):
                with suppress(Unreadable):
                    self.notice_call(atoms[index : index + 14])

    def notice_call(self, atoms: Sequence[Atom]) -> None:
        texts = [atom.text for atom in atoms]
        opening = texts.index("(")
        inside = atoms[opening + 1 : texts.index(")", opening)] if ")" in texts[opening:] else ()
        name = read_name(cursor := Cursor(atoms[:opening]))
        lone = len(inside) == 1 or (len(inside) == 2 and inside[1].text == "_")
        if not cursor and name.exponent is None and (lone or name.primes or len(split(inside, ",")) > 1):
            self.functions.add(name.unprimed)

    def learn(self, chain: Chain) -> None:
        """Takes in the names that a chain gives to its members."""
        statement, trees = chain.statement, chain.trees
        signs = [relation.text for relation in statement.relations]
        if signs[:1] == ["="] and trees[0] and trees[1]:
            self.define_indirectly(trees[0], trees[1])
        for index, tree in enumerate(trees):
            if not (head := head_of(tree)):
                continue
            first = last = index
            while first and signs[first - 1] in NAMING:
                first -= 1
            while last < len(signs) and signs[last] in NAMING:
                last += 1
            equals = [place for place in range(first, last + 1) if place != index]
            if index and (not equals or (head.key in self.definitions and signs[index - 1] == "=")):
                continue
            if index and any(other and uses(other, head) for other in trees[:index]):
                continue
            if equals or signs[:1] in ([words.APPROXIMATELY], [r"\simeq"], [r"\propto"], [r"\sim"]):
                self.define(
                    head, [(statement.members[p], trees[p]) for p in equals if p not in statement.shaky]
                )

    def define_indirectly(self, left: Node, right: Node) -> None:
        """As in ω² = k/m, or 1/μ = 1/m + 1/M."""
        if left.op is Op.POWER and left.args[1] == TWO:
            name, body = left.args[0], Node(Op.POWER, (right, Node(Op.DIVIDE, (ONE, TWO))))
        elif left.op is Op.DIVIDE and left.args[0] == ONE:
            name, body = left.args[1], Node(Op.DIVIDE, (ONE, right))
        else:
            return
        names, known = free_names(right), self.definitions.get(name.text)
        new = (
            name.op is Op.SYMBOL
            and (not known or known.force < Force.FULL)
            and names
            and name.text not in names
        )
        if new and _is_formula(right) and not has(right, Op.APPLY, Op.DOTS, *CALCULUS):
            self.file(name.text, Definition((body,), force=Force.WEAK))

    def define(self, head: Head, forms: list[tuple[list[Atom], Node | None]]) -> None:
        if head.name.endswith(_BOTH_SIGNS) and head.arguments is None:
            self.define_pair(head.name.removesuffix(_BOTH_SIGNS), [tree for _, tree in forms if tree])
        usable = [
            (atoms, tree) for atoms, tree in forms if tree and _is_formula(tree) and not uses(tree, head)
        ]
        usable = [form for form in usable if not self.is_abstract(form[1])] or usable
        known = self.definitions.get(head.key)
        if known and head.arguments is not None and any(tree and uses(tree, head) for _, tree in forms):
            return  # a property of the function
        if self.is_value_of_function(head):
            return
        standard = (head.name, 0, len(head.arguments or ())) in words.STANDARD_CALLS
        if standard and all(has(tree, Op.CALL, Op.APPLY, *CALCULUS) for _, tree in usable):
            return
        # The author carries on with the last form, unless that is where the slip was.
        bodies = tuple(
            dict.fromkeys(b for atoms, _ in usable[-1:] + usable[:1] for b in self.readings(atoms))
        )
        used = free_names(bodies[0]) if bodies else set()
        if bodies and len(forms) == 1 and _is_value(bodies[0]) and head.arguments is None:
            if not (known and known.force is Force.FULL and free_names(known.bodies[0])):
                self.file(head.name, Definition(bodies, force=Force.LAPSED))
            return
        if not known or not bodies or not set(bodies) & set(known.bodies):
            self.meanings.update(filter(None, (head.name, head.family)))
        for key in (head.name, head.name + "(", head.family, head.family + "("):
            self.definitions.pop(key, None)
        if not bodies or (head.arguments and not used & set(head.arguments)):  # its value in one case
            return
        self.file(head.name, Definition(bodies))
        if head.arguments is not None:
            self.functions.add(head.name)
            self.file(head.key, Definition(bodies, head.arguments))
        recursive = any(name.startswith(head.family) for name in used)
        if head.family and used >= set(head.indices) and not recursive:
            key = head.family + "(" * (head.arguments is not None)
            self.file(key, Definition(bodies, head.indices + (head.arguments or ())))

    def is_value_of_function(self, head: Head) -> bool:
        """As in f(x_*), once f(x) and x_* are both known."""
        known = self.definitions.get(head.key)
        if not known or known.force is not Force.FULL or len(known.parameters) != len(head.arguments or ()):
            return False
        points = (self.definitions.get(name) for name in set(head.arguments or ()) - set(known.parameters))
        return any(point and point.force is Force.FULL for point in points)

    def define_pair(self, stem: str, forms: list[Node]) -> None:
        """As in λ± = a ± b."""
        for name, sign in ((stem + "_{+}", ONE), (stem + "_{-}", negated(ONE))):
            self.definitions.pop(name, None)
            if forms and PLUS_MINUS.text in free_names(forms[-1]) and not has(forms[-1], Op.ORDER, Op.DOTS):
                self.file(name, Definition((substituted(forms[-1], {PLUS_MINUS.text: sign}),)))

    def is_abstract(self, tree: Node) -> bool:
        calls = (part for part in nodes(tree) if part.op is Op.APPLY)
        known = {name for name, _, _ in words.STANDARD_CALLS}
        return any(part.text not in known and not self.definitions.keys() & _keys(part) for part in calls)

    def readings(self, atoms: Sequence[Atom]) -> list[Node]:
        def read(choices: Choices) -> Node:
            tree = parse(atoms, self.scope, choices)
            if choices.guesses:
                raise Unreadable(choices.guesses[0])
            return tree

        try:
            return list(islice(Readings(read, 4), 4))
        except Unreadable:
            return []

    def file(self, key: str, definition: Definition) -> None:
        self.definitions.pop(key, None)
        self.definitions[key], self.born[key] = definition, self.now
        self.complex.discard(key)
        if I in nodes(definition.bodies[0]) or key.partition("_")[0] in _WAVE_FUNCTIONS:
            self.complex.add(key)
        if len(self.definitions) > MAX_REMEMBERED:
            del self.definitions[next(iter(self.definitions))]

    def bearing_on(self, scope: Scope, trees: Iterable[Node]) -> Scope:
        """A copy of `scope` with no more than these formulas could need."""
        needed: set[str] = set()
        pending = list(trees)
        while pending:
            for key in set().union(*map(_keys, nodes(pending.pop()))) - needed:
                needed.add(key)
                pending += self.definitions[key].bodies if key in self.definitions else ()
        return replace(
            scope,
            definitions={key: definition for key, definition in self.definitions.items() if key in needed},
            functions=frozenset(self.functions & needed),
            declared=scope.declared & needed,
            complex=scope.complex & needed,
        )


def updated(old: dict[Node, int], new: Sequence[Node], now: int) -> dict[Node, int]:
    """What is newly said of a symbol takes the place of what was said before in the same terms."""

    def topic(condition: Node) -> tuple[bool, frozenset[str]]:
        return condition.op is Op.COMPARE and condition.text != "!=", frozenset(free_names(condition))

    topics = {topic(condition) for condition in new if condition.text != "!="}
    kept = {condition: born for condition, born in old.items() if topic(condition) not in topics}
    return kept | dict.fromkeys(new, now)


def _is_value(tree: Node) -> bool:
    return not free_names(tree) and not has(tree, *CALCULUS)


def _is_formula(tree: Node) -> bool:
    return not has(tree, Op.ORDER) and PLUS_MINUS.text not in free_names(tree)


def _keys(node: Node) -> set[str]:
    if node.op not in (Op.SYMBOL, Op.ENTRY, Op.APPLY):
        return set()
    plain, _ = undotted(node.text.rstrip("'"))
    return {
        node.text,
        node.text + "(",
        node.base + "(",
        node.base + "_",
        node.base + "_(",
        plain,
        plain + "(",
    }
