"""Named functions, and how far an argument without brackets reaches."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import numbers
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, Atom, Atoms, Gap, outside, texts
from stepcheck.read.latex.calculus import binding, operand
from stepcheck.read.latex.cursor import is_function, starts_name
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    PI,
    Node,
    Op,
    added,
    call,
    free_names,
    multiplied,
    negated,
    number,
    symbol,
)
from stepcheck.read.latex.units import DEGREE
from stepcheck.read.latex.variables import mentioned
from stepcheck.read.latex.written import Written

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_SEVERAL_ARGUMENTS = ("Max", "Min", "gcd", "lcm")
_USUAL_ANGLES = ("30", "45", "60", "90", "120", "180")


def applied(parser: Parser) -> Node:
    sign = parser.take()
    written = sign.text[1:]
    name = words.FUNCTIONS[written]
    if written in parser.scope.declared and not parser.scope.in_document:  # as Reynolds's number is
        raise Unreadable(f"{written} is both a function and a symbol in where")
    if name == "arg" and parser.peek() in (r"\max", r"\min"):
        written = name = "arg" + parser.take().text[1:]
    if written == "angle" and parser.peek().isdigit():
        raise Unreadable("it speaks of a phasor, or names an angle by a number")
    if written == "angle" and all(parser.peek(ahead).isupper() for ahead in range(2)):
        raise Unreadable("it names an angle of a figure by its points")
    if written[:1].lower() + parser.peek() == name in ("re", "im") and parser.peek(1) in ("(", "[", r"\{"):
        parser.take()  # ℜe and ℑm are spelt with both letters
    below, above = parser.scripts()
    if name == "exp" and above and not below and not re.fullmatch(r"-1|\d|\(.\)|[kmn]", texts(above)):
        parser.guess("its exp may have a power, rather than an exponent")
        return call(name, parser.read(above))
    several = parser.peek() in ("(", "[", r"\{") and "," in outside(parser.inside())
    if written in words.SELECTORS and (below or not several or name not in _SEVERAL_ARGUMENTS):
        return _selected(parser, written, sign, below or ())
    primes = 0
    while parser.accept("'"):
        primes += 1
    if primes and not below:
        variable = symbol("x'")
        slope = Node(Op.DERIVATIVE, (call(name, variable), variable, number(primes)))
        node = Node(Op.AT, (slope, variable, _argument(parser, name)))
        return parser.raised(node, above) if above else node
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


def notation(parser: Parser, written: Written, first: Atom) -> Node | None:
    if written.word in words.SELECTORS and not written.name.font and parser.starts_factor():
        return _selected(parser, written.word, first, written.subscript)
    return None


def _selected(parser: Parser, word: str, sign: Atom, below: Atoms) -> Node:
    """max_x f(x) is some function of f. It reaches to the end of the term, or of the terms that hold x."""
    variables = [name.text for name in mentioned(parser, below)][:1]
    head = [sign.saying("\\" + word), *[sign.saying("_", below)] * bool(below)]
    with binding(parser, *(variable for variable in variables if variable in conventions.INTEGERS)):
        if parser.peek() == r"\{" and parser.after(parser.position) == len(parser.atoms):
            return parser.opaque(head, parser.item(parser.take_inside()))
        return parser.opaque(head, operand(parser, Op.LIMIT, *variables))


def _value(parser: Parser, written: str, name: str, below: Atoms | None, argument: Node) -> Node:
    choices = parser.context.choices
    if name == "polylog" and below:
        return call(name, parser.read(below), argument)
    large = name in words.CIRCULAR and argument.op is Op.NUMBER and float(argument.text) >= 10
    if large and choices.either("degrees", argument.text in _USUAL_ANGLES and not parser.step.has(r"\circ")):
        return call(name, multiplied(argument, DEGREE))
    angles = argument.op is Op.ADD or (argument.op is Op.MULTIPLY and not free_names(argument))
    usual = any(part.op is Op.NUMBER and part.text in (*_USUAL_ANGLES, "360") for part in argument.args)
    if name in words.CIRCULAR and angles and usual and not parser.step.has(r"\circ", r"\pi"):
        parser.guess("its angles may be in degrees")
    if name == "arg" and choices.either("arguments are positive", False):
        return call("Mod", call(name, argument), multiplied(number(2), PI))
    if name == "sinc" and choices.either("normalised sinc", False):
        return call(name, multiplied(PI, argument))
    if name == "acot" and choices.either("arccot is positive", False):
        return added(Node(Op.DIVIDE, (PI, number(2))), negated(call("atan", argument)))
    base = parser.read(below) if below else None
    if written == "lg":
        base = choices.pick("lg", number(10), number(2))
    elif written == "log" and not below:
        base = choices.pick("log", None, number(2), number(10))
    return Node(Op.DIVIDE, (call(name, argument), call(name, base))) if base else call(name, argument)


def _argument(parser: Parser, name: str) -> Node:
    if parser.peek() == GROUP:
        if not parser.scope.in_document and any(atom.gap is Gap.BARE for atom in parser.inside()[:1]):
            raise Unreadable("the braces around a sum are not printed; add brackets")
        return parser.read(parser.take_inside())
    if parser.peek() not in words.BRACKETS:
        return _bare(parser, name, [parser.signed_factor()])
    opening = parser.peek()
    node = parser.read(parser.take_inside()) if opening in ("(", "[", r"\{") else parser.primary()
    if opening in (r"\lvert", r"\lVert") and parser.peek() == "^":
        return parser.postfixed(node)
    inside = name == "log" and node.op is not Op.SYMBOL  # the bracket of ln(x)² can only end the argument
    if parser.peek() == "!" or (parser.peek() == "^" and parser.either("power inside", inside)):
        node = parser.postfixed(node)
    runs_on = (starts_name(parser.peek()) or parser.peek() == r"\frac") and parser.gap is not Gap.SHOWN
    angle = name in words.INVERSES and node.op in (Op.ADD, Op.DIVIDE)  # sin(n+1)x
    counts = bool(free_names(node)) and free_names(node) <= conventions.INTEGERS
    if runs_on and angle and parser.peek() != "e" and parser.either("argument", counts):
        return _bare(parser, name, [node, parser.factor()])
    return node


def _bare(parser: Parser, name: str, factors: list[Node]) -> Node:
    while parser:
        if parser.peek() == "/":
            if is_function(parser.peek(1)) or not parser.either(
                "argument", factors[-1] == PI and parser.peek(1).isdigit()
            ):
                break
            parser.take()
            factors = [Node(Op.DIVIDE, (multiplied(*factors), parser.denominator()))]
        elif parser.peek() in words.TIMES and _runs_over_dot(parser, factors):
            parser.take()
            factors.append(parser.signed_factor())
        elif parser.starts_factor() and _runs_on(parser, name, factors):
            factors.append(parser.factor())
        else:
            break
    return multiplied(*factors)


def _runs_over_dot(parser: Parser, factors: list[Node]) -> bool:
    """cos 2·π may be cos 2π."""
    plain = parser.peek(1).isdigit() or words.is_letter(parser.peek(1))
    return plain and factors[-1].op is Op.NUMBER and parser.either("dot in an argument", False)


def _runs_on(parser: Parser, name: str, factors: list[Node]) -> bool:
    text, spaced = parser.peek(), parser.gap is Gap.SHOWN
    numeric = not any(map(free_names, factors))
    array = text in (r"\mathbf", r"\vec", r"\ket", r"\begin") and factors[-1].op is not Op.TRANSPOSE
    if array or numbers.starts_unit(parser) or parser.starts_differential():
        return False
    if factors[-1].op is Op.APPLY:  # log p(x) q(x)
        return parser.either("argument", name == "log" and parser.starts_call() and not spaced)
    if parser.starts_operator():  # ln 2 cosh x
        inner = name == "log" and is_function(text) and text not in (r"\ln", r"\log")
        return inner and numeric and parser.either("argument", not spaced)
    if text in words.BRACKETS or text == GROUP:
        # sin ω(t − s) goes on, and tan x(1 + tan² x) does not.
        of_functions = any(is_function(atom.text) for atom in parser.inside())
        complete = of_functions or factors[-1].text in conventions.VARIABLES
        return not (spaced and not numeric) and parser.either("argument", not spaced and not complete)
    of_angle = name in words.CIRCULAR and factors[-1].name.letter in conventions.ANGLES
    accented = text in words.ACCENTS and not numeric and text != r"\bar"
    if text in ("e", r"\e") or spaced or of_angle or accented:
        return parser.either("argument", False)
    if starts_name(text):
        return parser.either("argument", True, rarely=factors[-1].op is not Op.DIVIDE)
    return parser.either("argument", numeric or text == r"\sqrt")
