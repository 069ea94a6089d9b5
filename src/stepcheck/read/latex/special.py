"""Special functions whose printed notation is more than a letter with arguments."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex.atoms import BLOCK, GIVEN, Atom, Atoms, listed, split, texts
from stepcheck.read.latex.calculus import operand
from stepcheck.read.latex.cursor import mentions
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    E,
    I,
    Node,
    Op,
    added,
    call,
    free_names,
    multiplied,
    negated,
    symbol,
)
from stepcheck.read.latex.written import Written

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_JACOBI = re.compile(r"(?!(.)\1)[scdn]{2}|am")


def notation(parser: Parser, written: Written, first: Atom) -> Node | None:
    """The binomial coefficient C_n^k, and Euler's derivative D_x."""
    below, above = texts(written.subscript), texts(written.exponent or ())
    if written.name.font or not below or parser.scope.defines(written.text):
        return None
    if written.word == "C" and above and parser.peek() != "(":
        numbers = below.isdecimal() and above.isdecimal() and int(below[:9]) > 2
        counts = "n" in below + above and {below[0], above[0]} <= set("nkmr") and len(below + above) < 7
        possible = re.fullmatch(r"[nkmrijN\d+-]{2,9}", below + above) and (parser.scope.in_document or counts)
        if (numbers or possible) and parser.always("binomial", numbers or counts):
            pair = [parser.read(written.subscript), parser.read(written.exponent or ())]
            reversed_ = int(below[:9]) < int(above[:9]) if numbers else "n" in above and "n" not in below
            return call("binomial", *pair[:: -1 if reversed_ else 1])
    rest = parser.rest_of_term() if parser.starts_factor() else []
    of_euler = written.word == "D" and below in conventions.VARIABLES and mentions(rest, below)
    if of_euler and parser.always("D", not parser.scope.in_document):
        order = parser.read(written.exponent) if written.exponent else ONE
        return Node(Op.DERIVATIVE, (operand(parser, Op.DERIVATIVE, below), symbol(below), order))
    return None


def hypergeometric(parser: Parser, upper: Atoms, lower: Atoms) -> Node:
    """ₚF_q(a, b; c; z), with its parameters in a row or one above the other."""
    node = _series(parser, parser.take_inside()) if parser.peek() in ("(", "[") else None
    if node is None or [str(len(part.args)) for part in node.args[:2]] != [texts(upper), texts(lower)]:
        raise Unreadable("cannot read the parameters of a hypergeometric function")
    return node


def _series(parser: Parser, inside: Atoms) -> Node | None:
    parts = [part for half in split(inside, GIVEN) for part in split(half, ";")]
    if len(parts) == 2 and len(parts[0]) == 1 and parts[0][0].text in (r"\atop", BLOCK):
        stack = parts[0][0]
        parts = [*(stack.args if stack.text == r"\atop" else split(stack.args[0], r"\\")), parts[1]]
    if len(parts) != 3:
        return None
    rows = [[item for cell in split(part, "&") for item in split(cell, ",")] for part in parts[:2]]
    rows = [[item for item in row if texts(item) not in ("", "-")] for row in rows]
    upper, lower = (Node(Op.TUPLE, tuple(map(parser.read, row))) for row in rows)
    return call("hyper", upper, lower, parser.read(parts[2]))


def printed(parser: Parser, written: Written) -> Node | None:
    """F(a, b; c; z), sn(z, k) or a Wronskian."""
    word, font, inside = written.word, written.name.font, parser.inside()
    of_jacobi = word in ("theta", "vartheta") and written.name.subscript in ("1", "2", "3", "4")
    if of_jacobi and len(halves := split(inside, GIVEN)) == 2 and r"\tau" in texts(halves[1]):
        parser.take_inside()
        nome = Node(Op.POWER, (E, multiplied(I, PI, parser.read(halves[1]))))
        return call("jacobi_theta", parser.read(written.subscript), parser.read(halves[0]), nome)
    if parser.scope.defines(written.text) or written.subscript:
        return None
    node = _series(parser, inside) if word == "F" else None
    if node and [len(part.args) for part in node.args[:2]] == [2, 1]:
        parser.take_inside()
        upper, lower, point = node.args
        return call("hyp2f1_regularized", *upper.args, *lower.args, point) if written.name.is_bold else node
    marked = font in ("scr", "cal") or parser.peek() == r"\{"
    if word == "W" and marked and len(split(inside, GIVEN)) == 1 and len(pair := listed(inside)) == 2:
        parser.take_inside()
        return _wronskian(parser, *map(parser.read, pair))
    if written.upright and _JACOBI.fullmatch(word):
        halves = split(inside, GIVEN)
        if len(items := halves if len(halves) == 2 else listed(inside)) == 2:
            parser.take_inside()
            point, second = map(parser.read, items)
            by_modulus = len(halves) == 1 and (
                second.text == "k" or parser.always("modulus", second.text != "m")
            )
            return call(f"jacobi_{word}", point, Node(Op.POWER, (second, TWO)) if by_modulus else second)
    return None


def _wronskian(parser: Parser, first: Node, second: Node) -> Node:
    shared = free_names(first) & free_names(second)
    usual = [name for name in ("z", *conventions.VARIABLES) if name in shared]
    if not usual and len(shared) != 1:
        raise Unreadable("cannot tell the variable of a Wronskian")
    variable = symbol(parser.context.choices.pick("Wronskian", *dict.fromkeys(usual or shared)))
    ours, theirs = (Node(Op.DERIVATIVE, (part, variable, ONE)) for part in (first, second))
    return added(multiplied(first, theirs), negated(multiplied(ours, second)))


def pochhammer(parser: Parser, start: Node, ranged: bool) -> Node | None:
    """(a)ₙ. A text that is not about special functions may mean the falling factorial, or a component."""
    place = parser.position
    below, above = parser.scripts()
    count = parser.attempt(below) if below and "," not in texts(below) else None
    letters = free_names(count) if count else set()
    whole = letters <= (conventions.INTEGERS - {"i"}) | set(parser.context.bound) | {"s", "r", "p"}
    if count is None or not whole or (ranged and (texts(above or ()) not in ("2", "3") or count == ZERO)):
        parser.position = place
        return None
    if not parser.step.has("!", r"\Gamma", r"\pFq"):
        parser.doubt("the subscript of its bracket may not make a rising factorial")
    node = call("RisingFactorial" if parser.always("rising", True) else "FallingFactorial", start, count)
    return parser.raised(node, above) if above else node


def q_pochhammer(parser: Parser, inside: Atoms) -> Node | None:
    """(a, b; q)ₙ."""
    if len(halves := split(inside, ";")) != 2 or not all(halves):
        return None
    base, count, index = parser.read(halves[1]), parser.read(parser.take().args[0]), symbol("k'")
    last = count if count == INFINITY else added(count, negated(ONE))
    power = Node(Op.POWER, (base, index))
    terms = (added(ONE, negated(multiplied(parser.read(item), power))) for item in split(halves[0], ","))
    return Node(Op.PRODUCT, (multiplied(*terms), index, ZERO, last))
