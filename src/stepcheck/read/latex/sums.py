"""Sums and products, and the many ways of saying over what they run."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, NamedTuple

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import Atom, Atoms, latex_of, outside, split, texts, walk
from stepcheck.read.latex.calculus import binding, operand
from stepcheck.read.latex.cases import OTHERWISE
from stepcheck.read.latex.cursor import Cursor, mentions
from stepcheck.read.latex.ranks import OF_MATRICES
from stepcheck.read.latex.step import Step
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    PI,
    TWO,
    UNSTATED,
    ZERO,
    Node,
    Op,
    added,
    call,
    has,
    letters_in,
    multiplied,
    negated,
    nodes,
    number,
    substituted,
)
from stepcheck.read.latex.variables import bound_in, mentioned, variable_in

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_ODD_NUMBERS = re.compile(r"=1,3,(5,)?(7,)?\\dots|(=1|\\ge1|>0|(?P<unbounded>)),? ?odd ?")
_LISTED = re.compile(r"(=|\\in)\\\{[-+]?\w{1,3}(,[-+]?\w{1,3}){1,9}\\\}|=[-+]?\d(,[-+]?\d){1,9}")
_COUNTED = re.compile(r"(=|\\in\\\{)(?P<first>0,(1,(2,(3,)?)?)?|1,(2,(3,)?)?)\\dots,?(?P<last>[^,]+?)(\\\})?")


class _Run(NamedTuple):
    variable: Node
    lower: Node = UNSTATED
    upper: Node = UNSTATED


def is_lettered(parser: Parser) -> bool:
    """Whether the Σ or the Π at hand is a sum or a product, typed as a letter."""
    if parser.peek() not in (r"\Sigma", r"\Pi"):
        return False
    start, letter, step = parser.position, parser.take().text[1:], parser.step
    below, above = parser.scripts()
    term = parser.rest_of_term() if parser.starts_factor() else []
    parser.position = start
    index = texts(below or ())
    own = {letter, f"{letter}_{index}"} & {*parser.scope.sorts, *parser.scope.defined}
    if not term or own or (above and texts(above) not in (*conventions.COUNTS, r"\infty")):
        return False
    picked = {part.text for atom in walk(term) if atom.text == "_" for part in atom.args[0]}
    runs = picked & ({index} & conventions.COUNTING if below else conventions.INDICES)
    of_arrays = step.raises_to(*OF_MATRICES) or step.has(r"\mathbf", r"\ket", "'")
    likely = not of_arrays and (bool(below) or (letter == "Sigma" and not step.has(r"\lambda")))
    return bool(runs) and parser.always(("big operator", letter), likely)


def series(parser: Parser) -> Node:
    sign = parser.take()
    op = Op.SUM if sign.text in (r"\sum", r"\Sigma") else Op.PRODUCT
    below, above = parser.scripts()
    below = tuple(atom.saying(",") if atom.text in (r"\\", ":", ";") else atom for atom in below or ())
    if node := _over_list(parser, op, below, above):
        return node
    if above and texts(below).isdigit() and (index := _lone_counter(parser, above)):  # Σ₁ⁿ
        below = (index, index.saying("="), *below)
    try:
        runs, filters = _runs(parser, below or _unwritten_index(parser), above)
    except Unreadable:
        scripts = [sign.saying(mark, script) for mark, script in (("_", below), ("^", above)) if script]
        inside = mentioned(parser, below)[:2]
        with binding(parser, *(name.text for name in inside if name.text in conventions.INTEGERS)):
            term = operand(parser, op, *(name.text for name in inside))
        return parser.opaque([sign, *scripts], term)
    if not parser.scope.in_document and runs[0].lower.op is Op.SYMBOL and runs[0].upper in (ZERO, ONE):
        parser.guess("its sum or product may count downwards")
    start, variables = parser.position, [run.variable.text for run in runs]
    with binding(parser, *variables):
        node = operand(parser, op, *variables)
    over_set = op is Op.SUM and runs[0].lower == UNSTATED and variables[0] not in conventions.SUBSCRIPTS
    if over_set and not mentions(parser.atoms[start : parser.position], *variables):
        return multiplied(parser.opaque([sign, *below]), node)  # the size of a set that we do not know
    for chosen in filters:
        node = _filtered(node, chosen, op)
    for run in reversed(runs):
        node = Node(op, (node, *run))
    return node


def _filtered(term: Node, chosen: Node, op: Op) -> Node:
    """A term that is left out need have no value, as 1/(k − m) has none at k = m."""
    compared = letters_in(chosen)
    divisors = (p.args[p.op is Op.DIVIDE] for p in nodes(term) if p.op is Op.DIVIDE or _is_singular(p))
    if chosen.text == "indicator" and any(compared <= letters_in(divisor) for divisor in divisors):
        return Node(Op.CASES, (term, chosen.args[0], ZERO if op is Op.SUM else ONE, OTHERWISE))
    return multiplied(chosen, term) if op is Op.SUM else Node(Op.POWER, (term, chosen))


def _is_singular(part: Node) -> bool:
    inverts = part.op is Op.POWER and part.args[1].op is Op.NEGATE
    return inverts or (part.op is Op.CALL and part.text in ("log", "cot", "csc", "coth"))


def _over_list(parser: Parser, op: Op, below: Atoms, above: Atoms | None) -> Node | None:
    """A sum or product over s = ±1, over x ∈ {0, 1} or over the odd numbers."""
    end = Cursor(below).name_end(0) if not words.BRACKETS.keys() & {atom.text for atom in below[:1]} else 0
    rest = texts(below[end:])
    if not end or (above and texts(above) != r"\infty"):
        return None
    signs = rest in (r"=\pm1", r"\in\{\pm1\}", r"=\pm")
    listed = not above and _LISTED.fullmatch(rest)
    odd = _ODD_NUMBERS.fullmatch(rest)
    if not (signs or listed or odd):
        return None
    index = variable_in(parser, below[:end])
    with binding(parser, index.text):
        term = operand(parser, op, index.text)
    if odd:
        if odd["unbounded"] is not None:
            parser.guess("its odd numbers may include the negative ones")
        term = substituted(term, {index.text: added(multiplied(TWO, index), ONE)})
        return Node(op, (term, index, ZERO, INFINITY))
    given = below[end + 2 : -1] if rest[-1] == "}" else below[end + 1 :]
    values = (ONE, negated(ONE)) if signs else parser.arguments(given)
    if rest[-1] == "}" and len(set(values)) < len(values):
        raise Unreadable("its set repeats a member, which may count once or each time; write out the terms")
    each = (substituted(term, {index.text: value}) for value in values)
    return added(*each) if op is Op.SUM else multiplied(*each)


def _lone_counter(parser: Parser, end: Atoms) -> Atom | None:
    """The one counting letter of the term that is neither bound nor in the end of its range."""
    free = conventions.USUALLY_WHOLE.union(conventions.INDICES).difference(parser.context.bound)
    term = list(walk(parser.rest_of_term()))
    letters = {atom.text: atom for atom in term if atom.text in free and not mentions(end, atom.text)}
    if len(letters) != 1 or any(atom.text in words.BIG_OPERATORS for atom in term):
        return None
    parser.doubt("a sum or product does not name its index")
    return letters.popitem()[1]


def _unwritten_index(parser: Parser) -> Atoms:
    """The i of Σ xᵢ: the one letter in the subscripts of the term that is not yet bound."""
    term = parser.rest_of_term()
    term = list(takewhile(lambda atom: atom.text not in words.BIG_OPERATORS, term)) or term
    below = (part for atom in walk(term) if atom.text == "_" for part in atom.args[0])
    free = (conventions.INTEGERS | {conventions.TIME}).difference(parser.context.bound)
    letters = {atom.text: atom for atom in below if atom.text in free}
    if len(letters) != 1 or any(atom.text in words.BIG_OPERATORS for atom in term):
        raise Unreadable("a sum or product does not say over which numbers it runs")
    return tuple(letters.values())


def _runs(parser: Parser, below: Atoms, above: Atoms | None) -> tuple[list[_Run], list[Node]]:
    """The indices from the outermost in, and the factors, each 0 or 1, that leave out some values."""
    end = Cursor(below).name_end(0)
    if end and not above and (counted := _COUNTED.fullmatch(texts(below[end:]))):
        last = split(below[end + 1 :] if counted[1] == "=" else below[end + 2 : -1], ",")[-1]
        last = last[1:] if last[0].text == r"\dots" else last
        return [_Run(variable_in(parser, below[:end]), number(counted["first"][0]), parser.read(last))], []
    runs: list[_Run] = []
    filters: list[Node] = []
    waiting: list[Node] = []
    upper = parser.read(split(above, "=")[-1]) if above else None
    for clause in filter(None, split(below, ",")):
        cuts = [at for at, text in enumerate(atom.text for atom in clause) if text in words.RELATIONS]
        if not cuts:
            waiting += _indices(parser, clause)
            continue
        members = [clause[start + 1 : stop] for start, stop in pairwise([-1, *cuts, len(clause)])]
        _read_clause(parser, [clause[cut].text for cut in cuts], members, upper, waiting, runs, filters)
        waiting = []
    if upper and waiting:
        parser.guess("a sum or product does not say where it starts")
    runs += (_Run(index, ONE, upper) if upper else _Run(index) for index in waiting)
    if not runs:
        raise Unreadable("a sum or product does not say over which numbers it runs")
    return runs, filters


def _indices(parser: Parser, atoms: Atoms) -> list[Node]:
    """The indices under a sum. Σ_{ij} has two."""
    if 1 < len(atoms) <= 4 and all(words.is_letter(atom.text) for atom in atoms):
        return [variable_in(parser, (atom,)) for atom in atoms]
    return [variable_in(parser, atoms)]


def _read_clause(
    parser: Parser,
    signs: list[str],
    members: list[Atoms],
    upper: Node | None,
    waiting: list[Node],
    runs: list[_Run],
    filters: list[Node],
) -> None:
    taken = {*parser.context.bound, *(run.variable.text for run in runs), *(index.text for index in waiting)}
    if len(signs) > 1:
        if not set(signs) <= {"<", r"\le"} or upper:
            raise Unreadable("cannot read the range of a sum or product")
        lower, last = parser.read(members[0]), parser.read(members[-1])  # 1 ≤ i < j ≤ n
        lower = _nearest(lower, signs[0] == "<", above=True)
        for sign, member in zip(signs[:0:-1], members[-2:0:-1], strict=True):
            end = _nearest(last, sign == "<", above=False)
            runs.append(_Run(variable_in(parser, member), lower, end))
            last = runs[-1].variable
        return
    sign = signs[0]
    own = _indices(parser, members[0]) if sign == "=" else [variable_in(parser, members[0])]
    is_new = own[0].text not in taken
    if sign == r"\in":
        runs += (_within(parser, index, members[1], filters) for index in waiting + own)
        return
    with binding(parser, "i", "j"):
        other = parser.read(members[1])
    if sign == "=" and all(run.variable != own[0] for run in runs):
        if not upper and other != ONE:
            raise Unreadable("a sum or product does not say where it ends")
        runs += (_Run(index, other, upper) if upper else _Run(index) for index in waiting + own)
    elif sign in (r"\ge", ">") and is_new and other.text not in conventions.INDICES:
        first = _nearest(other, sign == ">", above=True)
        runs += (_Run(index, first, upper or INFINITY) for index in waiting + own)
    elif sign in words.INEQUALITIES and (other.op is Op.SYMBOL or not is_new or sign == r"\ne"):
        # In Σ_{i<j} both run; in Σ_{j≠i} the i may be the step's own.
        fixed = other.op is not Op.SYMBOL or other.text in taken or not is_new or _is_free(parser, other.text)
        if is_new and not (upper or parser.scope.in_document) and other.text in conventions.VARIABLES:
            parser.guess(f"its sum may end at {other.text}")
        fresh = waiting + own * is_new + [other] * (not fixed)
        runs += (_Run(index, ONE, upper) if upper else _Run(index) for index in fresh)
        filters.append(call("indicator", Node(Op.COMPARE, (own[0], other), words.INEQUALITIES[sign])))
    else:
        raise Unreadable("cannot read the range of a sum or product")


def _nearest(bound: Node, strict: bool, *, above: bool) -> Node:
    """The whole number next to a bound, on one side of it."""
    if has(bound, Op.DIVIDE) or any(part == PI or "." in part.text for part in nodes(bound)):
        bound = call("floor" if strict == above else "ceiling", bound)
    return added(bound, ONE if above else negated(ONE)) if strict else bound


def _is_free(parser: Parser, letter: str) -> bool:
    """Whether an index also stands where no sum reaches, or is too large a letter to run."""
    if letter not in conventions.INDICES | {"ell", "a", "b", "m", "alpha", "beta"}:
        return True
    return parser.always(("runs", letter), letter in _outside_sums(parser.step))


@lru_cache(maxsize=64)
def _outside_sums(step: Step) -> frozenset[str]:
    terms = (t for side in split(step.atoms, "=") for part in split(side, "+") for t in split(part, "-"))
    heads = (tuple(takewhile(lambda atom: atom.text not in (r"\sum", r"\prod"), term)) for term in terms)
    return frozenset(atom.text.lstrip("\\") for head in heads for atom in walk(head))


def _changes_sets(step: Step) -> bool:
    """Whether each side runs over a set that the other lacks."""
    scripts = ((texts([a]) for a in walk(side) if a.text == "_") for side in split(step.atoms, "="))
    sets = [{text.partition(r"\in")[2] for text in side if r"\in" in text} for side in scripts]
    return any(ours - theirs and theirs - ours for ours, theirs in pairwise(sets))


def _within(parser: Parser, index: Node, members: Atoms, filters: list[Node]) -> _Run:
    spelt = texts(members)
    if spelt == r"\mathbbZ":
        return _Run(index, negated(INFINITY), INFINITY)
    if spelt == r"\mathbbN":
        return _Run(index, parser.context.choices.pick("naturals", ONE, ZERO), INFINITY)
    if outside(members) == ["[", "]"] and "," not in spelt:
        return _Run(index, ONE, parser.read(members[1:-1]))
    scripts = (script for sign, script in parser.step.pairs if sign.text in (r"\sum", r"\prod"))
    said = [texts(script.args[0]) for script in scripts if script.text == "_"]
    own = (index.name.letter, *conventions.INDICES)
    ranges = {below.partition(r"\in")[2] for below in said if below.lstrip("\\").startswith(own)}
    ranges -= {""} if index.name.letter not in conventions.COUNTING else set()  # Σ_x is over all of its set
    varies = any(atom.text.lstrip("\\") in parser.context.bound for atom in walk(members))
    if len(ranges) > 1 or varies or _changes_sets(parser.step):
        filters.append(Node(Op.OPAQUE, (index, *bound_in(parser, members)), rf"\in {latex_of(members)}"))
        parser.guess(f"it does not know the members of {latex_of(members)[:40]}")
    return _Run(index)
