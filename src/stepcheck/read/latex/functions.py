"""Named functions, and how far an argument without brackets reaches."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, TEXT, Atom, Atoms, Gap, split, texts
from stepcheck.read.latex.cursor import is_function, starts_name
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import ONE, PI, Node, Op, added, call, free_names, multiplied, negated, number

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_SEVERAL_ARGUMENTS = ("Max", "Min", "gcd", "lcm")
_OTHERWISE = Node(Op.COMPARE, (ONE, ONE), "==")
_LARGEST_DETERMINANT = 4


def applied(parser: Parser) -> Node:
    written = parser.take().text[1:]
    name = words.FUNCTIONS[written]
    below, above = parser.scripts()
    if parser.peek() == "[" and parser.peek(1).isdigit() and (parser.peek(2), parser.peek(3)) == ("]", "("):
        above = parser.take_inside()  # the physics package's \sin[2](x)
    if (below is not None and name not in ("log", "polylog")) or (below is None and name == "polylog"):
        raise Unreadable(f"cannot read \\{written} with{'out' * (below is None)} a subscript")
    if above and texts(above) == "-1":
        if name not in words.INVERSES:
            raise Unreadable(f"cannot read the inverse of \\{written}")
        name, above = words.INVERSES[name], None
    if name in _SEVERAL_ARGUMENTS:
        arguments = parser.arguments(parser.take_inside()) if parser.peek() in ("(", "[", r"\{") else ()
        if len(arguments) < 2:
            raise Unreadable(f"cannot read \\{written} without a list")
        node = call(name, *arguments)
    else:
        node = _value(parser, written, name, below, _argument(parser, name))
    return parser.raised(node, above) if above else node


def _value(parser: Parser, written: str, name: str, below: Atoms | None, argument: Node) -> Node:
    choices = parser.context.choices
    if name == "polylog" and below:
        return call(name, parser.read(below), argument)
    if name == "sinc" and choices.either("normalised sinc", False):
        return call(name, multiplied(PI, argument))
    base = parser.read(below) if below else None
    if written == "lg":
        base = choices.pick("lg", number(10), number(2))
    elif written == "log" and not below and parser.scope.lenient:
        base = choices.pick("log", None, number(2), number(10))
    return Node(Op.DIVIDE, (call(name, argument), call(name, base))) if base else call(name, argument)


def _argument(parser: Parser, name: str) -> Node:
    if parser.peek() == GROUP:
        return parser.read(parser.take_inside())
    if parser.peek() not in words.BRACKETS:
        return _bare(parser, name, [parser.signed_factor()])
    opening = parser.peek()
    inside = parser.take_inside()
    node = parser.read(inside)
    if opening not in ("(", "[", r"\{"):
        parser.position -= len(inside) + 2
        node = parser.bracket()
    if parser.peek() == "!" or (parser.peek() == "^" and parser.either("power inside", name == "log")):
        node = parser.postfixed(node)
    runs_on = (
        parser and parser.gap is not Gap.SHOWN and (starts_name(parser.peek()) or parser.peek() == r"\frac")
    )
    angle = name in words.INVERSES and node.op in (Op.ADD, Op.DIVIDE)  # sin(n+1)x
    if runs_on and angle and parser.peek() != "e" and parser.either("argument", False):
        return _bare(parser, name, [node, parser.factor()])
    return node


def _bare(parser: Parser, name: str, factors: list[Node]) -> Node:
    while parser:
        if parser.peek() == "/":
            if is_function(parser.peek(1)) or not parser.either("argument", False):
                break
            parser.take()
            factors = [Node(Op.DIVIDE, (multiplied(*factors), parser.denominator()))]
        elif parser.starts_factor() and _runs_on(parser, name, factors):
            factors.append(parser.factor())
        else:
            break
    return multiplied(*factors)


def _runs_on(parser: Parser, name: str, factors: list[Node]) -> bool:
    text, spaced = parser.peek(), parser.gap is Gap.SHOWN
    numeric = not any(map(free_names, factors))
    if parser.starts_operator():  # ln 2 cosh x
        return (
            name == "log"
            and is_function(text)
            and text not in (r"\ln", r"\log")
            and numeric
            and (parser.either("argument", not spaced))
        )
    if text in words.BRACKETS or text == GROUP:
        return not (spaced and not numeric) and parser.either("argument", not spaced)
    if text in ("e", r"\e") or spaced:
        return parser.either("argument", False)
    if starts_name(text):
        return parser.either("argument", True, rarely=factors[-1].op is not Op.DIVIDE)
    return parser.either("argument", numeric or text == r"\sqrt")


def determinant(parser: Parser, atoms: Atoms) -> Node:
    rows = [[parser.read(cell) for cell in split(row, "&")] for row in split(atoms, r"\\") if row]
    if not 2 <= len(rows) <= _LARGEST_DETERMINANT or any(len(row) != len(rows) for row in rows):
        raise Unreadable(
            f"cannot read a determinant unless it is square, with 2 to {_LARGEST_DETERMINANT} rows"
        )
    if any(name[0].isupper() for row in rows for cell in row for name in free_names(cell)):
        parser.context.choices.guesses.append("the entries of its determinant may be blocks")
    return _by_minors(rows)


def _by_minors(rows: list[list[Node]]) -> Node:
    if len(rows) == 1:
        return rows[0][0]
    terms = (
        multiplied(entry, _by_minors([row[:place] + row[place + 1 :] for row in rows[1:]]))
        for place, entry in enumerate(rows[0])
    )
    return added(*(negated(term) if place % 2 else term for place, term in enumerate(terms)))


def cases(parser: Parser, atoms: Atoms) -> Node:
    parts: list[Node] = []
    for row in filter(None, split(atoms, r"\\")):
        value, *rest = split(row, "&")
        condition = [part for cell in rest for atom in cell for part in _without_words(atom)]
        if not rest:
            raise Unreadable("cannot read a case without its condition")
        parts += [parser.read(_unpunctuated(value)), _condition(parser, _unpunctuated(tuple(condition)))]
    if not parts:
        raise Unreadable("a list of cases is empty")
    if parts[-1] != _OTHERWISE:
        parser.context.choices.guesses.append("its cases may not cover the domain")
    return Node(Op.CASES, tuple(parts))


def _without_words(atom: Atom) -> Atoms:
    if atom.text == TEXT and atom.words.strip(" $.,") in ("if", "for", "when", "otherwise", "else", ""):
        return tuple(part for formula in atom.args for part in formula)
    return () if atom.text == r"\quad" else (atom,)


def _unpunctuated(atoms: Atoms) -> Atoms:
    return atoms[:-1] if atoms and atoms[-1].text in ",.;" else atoms


def _condition(parser: Parser, atoms: Atoms) -> Node:
    signs = words.INEQUALITIES | {"=": "=="}
    cuts = [index for index, atom in enumerate(atoms) if atom.text in signs]
    if not cuts:
        if atoms:
            raise Unreadable("cannot read the condition of a case")
        return _OTHERWISE
    members = [parser.read(atoms[start + 1 : end]) for start, end in pairwise([-1, *cuts, len(atoms)])]
    links = zip(pairwise(members), cuts, strict=True)
    return call("And", *(Node(Op.COMPARE, pair, signs[atoms[cut].text]) for pair, cut in links))
