"""Conditions on symbols, from formulas such as 0 < r < 1 and from words such as "a positive integer"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise, product, takewhile

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import Atom, outside, split, texts
from stepcheck.read.latex.cursor import Cursor
from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.numbers import groups_digits
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.statements import Statement
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    CALCULUS,
    INFINITY,
    ONE,
    PI,
    PLUS_MINUS,
    ZERO,
    E,
    Node,
    Op,
    call,
    free_names,
    has,
    negated,
    nodes,
    substituted,
    symbol,
)
from stepcheck.read.latex.written import read_name

Passage = Sequence[str | Statement]

_ADJECTIVE = (
    r"(?:strictly )?(?:positive|non-?negative|negative|non-?zero|real|complex|integer|natural|whole|even|odd)"
)
_NOUN = r"(?:(?:numbers?|constants?|parameters?|values?|variables?|scalars?|quantit(?:y|ies))\b)"
_DESCRIPTION = rf"((?:{_ADJECTIVE}s?\b(?:,| and)? ?)+)"
_BEFORE = re.compile(rf"(?<!not )(?<!non-)(?<!non )\b{_DESCRIPTION}{_NOUN}? ?$", re.IGNORECASE)
_AFTER = re.compile(
    r"^[ ,]*(?:(?:is|are|be|being|denotes?|assumed|taken|to|"
    r"both|all|an?|any|some|fixed|arbitrary|two|given) )*"
    rf"{_DESCRIPTION}(?:{_NOUN}|[.,;:)]|$|(?:and|with|then|so|we|such|for|the|this|it|in|less|greater)\b)",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(
    rf"(?:\W|{_NOUN}|(?:{_ADJECTIVE}s?|for|if|when|whenever|where|with|provided|given|assuming|since|because|"
    r"as|such|that|and|all|any|each|every|an?|is|are|both|fixed|arbitrary)\b)*",
    re.IGNORECASE,
)
_JOINS = re.compile(r"^\s*(,|and|, and)?\s*$")
_CONSTANTS = {symbol("e"): E, symbol("pi"): PI}
_SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonzero": "!="}
_WHOLE = re.compile(r"-?\d{1,6}")
_NUMBER_SETS = re.compile(r"(?:\\mathbb|\\mathbf)?\\?([RZNC])(.*)")
_HALF_LINES = {"^+": ">", "_+": ">", "_>0": ">", r"_\ge0": ">=", "_0": ">=", "^*": "!="}


def conditions_in(passage: Passage, scope: Scope) -> tuple[list[Node], list[Statement]]:
    """The conditions, and the statements that were nothing else."""
    found: list[Node] = []
    understood = []
    for index, part in enumerate(passage):
        if isinstance(part, Statement):
            with suppress(Unreadable):
                subjects = _subjects(part.members[0])
                stated = list(_stated(part, subjects, _listed_before(passage, index), scope))
                if [sign.text for sign in part.relations] == [r"\ne"]:  # "integers m ≠ n"
                    subjects = subjects + _subjects(part.members[1])
                said = [_described(name, word) for word in _adjectives(passage, index) for name in subjects]
                found += stated + [condition for conditions in said for condition in conditions]
                if stated or (subjects and not part.relations):
                    understood.append(part)
    return found, understood


def only_introduces(text: str) -> bool:
    """Whether words say no more than `conditions_in` makes of them, as "for all positive" does."""
    return bool(_INTRODUCTION.fullmatch(text))


def may_share_bounds(passage: Passage) -> bool:
    """As in 0 < x, y < 1, where each bound may be meant for both."""
    single = [p if isinstance(p, Statement) and len(p.relations) == 1 else None for p in passage]
    return any(
        {first.relations[0].text, second.relations[0].text} <= {"<", r"\le"}
        and _subjects(first.members[1])
        and _subjects(second.members[0])
        for first, second in pairwise(single)
        if first and second
    )


def limits_in(passage: Passage) -> dict[Statement, tuple[str, Node]]:
    """The statements that say where a variable tends."""
    found = {}
    for part in passage:
        if isinstance(part, Statement) and [relation.text for relation in part.relations] == [r"\to"]:
            with suppress(Unreadable):
                subjects, point = _subjects(part.members[0]), parse(part.members[1], Scope(), Choices())
                if len(subjects) == 1 and not free_names(point):
                    found[part] = subjects[0].text, point
    return found


def _subjects(member: Sequence[Atom]) -> list[Node]:
    """The symbols of a list such as "a, b", or nothing if it is anything else."""
    try:
        items = [Cursor(item) for item in split(member, ",")]
    except Unreadable:
        return []
    if not all(item and item.name_end(0) == len(item.atoms) for item in items):
        return []
    return [symbol(read_name(item).text) for item in items]


def _is_list_item(passage: Passage, index: int) -> bool:
    if not 0 <= index < len(passage):
        return False
    part = passage[index]
    return bool(_JOINS.match(part)) if isinstance(part, str) else not part.relations


def _listed_before(passage: Passage, index: int) -> list[Node]:
    """The a of "$a$, $b > 0$"."""
    found: list[Node] = []
    while len(found) < 8 and _is_list_item(passage, index := index - 1):
        if isinstance(part := passage[index], Statement):
            if not (subjects := _subjects(part.members[0])):
                break
            found += subjects
    return found


def _adjectives(passage: Passage, index: int) -> Iterator[str]:
    for step, pattern in ((-1, _BEFORE), (1, _AFTER)):
        place = index + step
        while abs(place - index) < 16 and _is_list_item(passage, place):
            place += step
        said = passage[place] if 0 <= place < len(passage) else ""
        if isinstance(said, str) and (found := pattern.search(said[-80:] if step < 0 else said[:120])):
            yield from re.findall(r"[a-z]+", found[1].lower().replace("-", ""))


def _described(subject: Node, word: str) -> Iterator[Node]:
    word = word.removesuffix("s")
    if word in _SIGNS:
        yield Node(Op.COMPARE, (subject, ZERO), _SIGNS[word])
    elif word in ("natural", "whole"):
        yield from (call("integer", subject), Node(Op.COMPARE, (subject, ONE), ">="))
    elif word in ("integer", "real", "complex", "even", "odd"):
        yield call(word, subject)


def _stated(statement: Statement, subjects: list[Node], others: list[Node], scope: Scope) -> Iterator[Node]:
    signs = [relation.text for relation in statement.relations]
    if signs in ([r"\in"], ["="]):
        for subject in subjects + others * bool(subjects):
            yield from (_member_of if signs == [r"\in"] else _ranging)(subject, statement.members[1], scope)
        return
    members = statement.members
    if subjects and signs[:1] in (["="], [words.DEFINES], [r"\equiv"]):  # β = 1/kT > 0
        members, signs = [members[0], *members[2:]], signs[1:]
    signs = [{r"\ll": "<", r"\gg": ">"}.get(sign, sign) for sign in signs]
    if not signs or not all(sign in words.INEQUALITIES for sign in signs):
        return
    lists = [
        _subjects(member)
        or (_excluded(member, scope) if sign == r"\ne" else [parse(member, scope, Choices())])
        for member, sign in zip(members, ["", *signs], strict=True)
    ]
    if any(has(node, Op.SYMBOL) and node not in _CONSTANTS for listed in lists for node in listed):
        lists = [[_CONSTANTS.get(node, node) for node in listed] for listed in lists]  # x > e, 0 < x < π
    lists[0] = lists[0] + others * bool(subjects)
    if any(has(node, Op.APPLY, Op.DOTS, Op.ORDER, Op.ENTRY, *CALCULUS) for node in chain(*lists)):
        return
    for (lefts, rights), sign in zip(pairwise(lists), signs, strict=True):
        for pair in product(lefts, rights):
            condition = Node(Op.COMPARE, pair, words.INEQUALITIES[sign])
            if free_names(condition) and INFINITY not in nodes(condition):
                yield condition


def _excluded(member: Sequence[Atom], scope: Scope) -> list[Node]:
    """Each value of x ≠ 0, ±1."""
    items = [member] if groups_digits(outside(member)) else split(member, ",")
    values = [parse(item, scope, Choices()) for item in items]
    signed = (substituted(value, {PLUS_MINUS.text: one}) for value in values for one in (ONE, negated(ONE)))
    return list(dict.fromkeys(signed))


def _ranging(subject: Node, member: Sequence[Atom], scope: Scope) -> Iterator[Node]:
    """As in n = 0, 1, 2, ..."""
    items = split(member, ",")
    written = [texts(item) for item in items]
    if r"\dots" not in written[1:] or not _WHOLE.fullmatch(written[0]):
        return
    shown = (item.removeprefix(r"\pm") for item in written)
    values = [int(item) for item in takewhile(_WHOLE.fullmatch, shown)]
    steps = {second - first for first, second in pairwise(values)} or {1}
    if steps not in ({1}, {-1}, {2}, {-2}) and not scope.in_document:
        raise Unreadable("cannot read the steps of its list")
    yield call("integer", subject)
    start, end = ("<=", ">=") if max(steps) < 0 else (">=", "<=")
    if not any(r"\pm" in item for item in written) and not min(steps) < 0 < max(steps):
        yield Node(Op.COMPARE, (subject, parse(items[0], scope, Choices())), start)
    if steps in ({2}, {-2}):
        yield call("odd" if values[0] % 2 else "even", subject)
    if written[-1].removeprefix(r"\pm").lstrip("-") not in (r"\dots", r"\infty", ""):
        both = items[-1][0].text == r"\pm"
        last = parse(items[-1][both:], scope, Choices())
        yield Node(Op.COMPARE, (subject, last), end)
        if both:
            yield Node(Op.COMPARE, (subject, negated(last)), start)


def _member_of(subject: Node, member: Sequence[Atom], scope: Scope) -> Iterator[Node]:
    if known := _NUMBER_SETS.fullmatch(texts(member).replace(r"\Bbb", "")):
        if known[2] and known[2] not in _HALF_LINES:
            return
        yield call({"R": "real", "C": "complex"}.get(known[1], "integer"), subject)
        if known[2] or known[1] == "N":
            sign = _HALF_LINES.get(known[2], ">")
            yield Node(Op.COMPARE, (subject, ZERO), ">" if (known[1], sign) == ("N", "!=") else sign)
    elif len(member) > 2 and member[0].text == r"\{":
        yield from _ranging(subject, member[1:-1], scope)
    elif len(member) > 2 and member[0].text in "([]" and len(ends := split(member[1:-1], ",")) == 2:
        lower, upper = (parse(end, scope, Choices()) for end in ends)
        if lower != negated(INFINITY):
            yield Node(Op.COMPARE, (lower, subject), "<=" if member[0].text == "[" else "<")
        if upper != INFINITY:
            yield Node(Op.COMPARE, (subject, upper), "<=" if member[-1].text == "]" else "<")
