"""Numbers as they are printed in several languages, and the units that follow them."""

from __future__ import annotations

import re
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck.read.latex import events, units
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import TEXT, Atom, Atoms, Gap, outside, texts, walk
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import ONES, ZEROS, Node, Op, added, call, multiplied, negated, number

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Context, Parser

MAX_DIGITS = 1_000

_COMMAS = (",", "{,}")
_DECIMAL_COMMA = re.compile(r"(?<![\d}])0\{,\}\d|\d\{,\}(\d\d?|\d{4,})(?!\d)")
_NOUNS = re.compile(r"[a-z]{2,}([ /-][a-z]+){0,5}\.?")
# Words after a number that change its value, or that make the formula a part of a sentence.
_OF_ARITHMETIC = re.compile(
    r"\b(hundred|thousand|[mb]illion|dozen|cent|plus|minus|times|divided|over|of|than|more|less|remainder|rem|"
    r"squared|cubed|factorial|choose|or|and|to|mod|modulo|approx\w*|base|(half|third|quarter|fourth|tenth))s?\b"
)
_AFTER_POINT = (r"\bar", r"\dot", "(", *words.OPERATORS)
_PURE_UNITS = ("nat", "nats", "dB")


def number_at(parser: Parser) -> Node:
    start, digits = parser.position, _digits(parser)
    if not digits or len(digits) > MAX_DIGITS:
        raise Unreadable("cannot read a number")
    if re.fullmatch(r"\d+\.\d{3}", digits) and parser.peek() == "." and _starts_thousands(parser, 1):
        raise Unreadable("its points may group thousands")
    if "." in digits and parser.peek() == "." and parser.peek(1).isdigit() and not parser.scope.in_document:
        raise Unreadable(r"its points may be decimal or multiply; write \cdot between factors")
    if parser.peek() == r"\dots" and "." in digits and parser.scope.in_document and not parser.peek(1):
        parser.take()
        parser.guess("its digits go on")
    if parser.peek() == "." and "." not in digits and parser.peek(1) in _AFTER_POINT:
        digits += parser.take().text
    if "." in digits and (period := _period(parser, digits)):
        return _recurring(digits, period[:MAX_DIGITS])
    digits = digits.rstrip(".")
    if re.fullmatch(r"[2-9]\.[2-9]", digits) and parser.always("a point multiplies", False, rarely=True):
        return multiplied(*map(number, digits.split(".")))
    if digits == "1" and (event := events.indicated(parser)):
        return event
    if parser.peek() == "_" and (node := _subscripted(parser, digits)):
        return node
    if power := _power_of_ten(parser, digits):
        return multiplied(number(digits), power)
    in_denominator = start > 0 and parser.atoms[start - 1].text == "/"
    if parser.peek() == r"\frac" and "." not in digits and not in_denominator and _is_mixed(parser):
        return added(number(digits), parser.primary())
    return number(digits)


def vet_digits(member: Atoms, context: Context) -> None:
    """Doubts the numbers that TeX may part or join otherwise than their author meant."""
    gaps = {atom.gap for atom in walk(member)}
    after_stops = [after.gap for stop, after in pairwise(walk(member)) if stop.words == "."]
    if after_stops and (any(after_stops) or re.search(r"\d\.\d", context.step.written)):
        context.choices.guesses.append("its full stop may be no sign of multiplication")
    if Gap.CUT in gaps:
        context.choices.guesses.append("a script or a root may be meant to take a whole number; add braces")
    if Gap.SEAM in gaps:
        reason = r"its digits may be one number or two; add braces, or write \cdot between factors"
        if not context.scope.in_document:
            raise Unreadable(reason)
        context.choices.guesses.append(reason)


def with_modulus(parser: Parser, node: Node) -> Node:
    sign = parser.take()
    name, modulus = ("pmod", parser.read(sign.args[0])) if sign.args else ("Mod", parser.term())
    loose = name == "Mod" and node.op is Op.ADD and words.SIGNS & set(outside(parser.atoms)[1:])
    if not (loose and parser.always("a remainder of the last term", False)):
        return call(name, node, modulus)
    *terms, last = node.args
    minus = last.op is Op.NEGATE
    remainder = call(name, last.args[0] if minus else last, modulus)
    return added(*terms, negated(remainder) if minus else remainder)


def ratio(parser: Parser, node: Node) -> Node:
    """The colon between two numbers, fractions or brackets divides."""
    before = outside(parser.atoms[: parser.position])
    if node.op is Op.NUMBER and parser.peek(1).isdigit():
        pass
    elif before in (["(", ")"], [r"\frac"]) and (
        parser.peek(1) in ("(", r"\frac") or parser.peek(1).isdigit()
    ):
        parser.guess("its colon may not divide, or may leave a remainder")
    else:
        return node
    parser.take()
    return Node(Op.DIVIDE, (node, parser.factor()))


def groups_digits(outer: list[str]) -> bool:
    """Whether the commas in a bracket only group thousands, as in (1,000 + 500), and part no list."""
    spelt = "".join(text if len(text) == 1 else "#" for text in outer)
    computes = re.search(r"[-+#]", spelt[1:]) and not re.search(r",(?!\d{3}(?!\d))|(?<!\d),|;", spelt)
    return bool(computes or re.fullmatch(r"[1-9]\d{0,2}(,000)+", spelt))


def _subscripted(parser: Parser, digits: str) -> Node | None:
    """A numeral in another base, or a vector of zeros or ones with its length."""
    below = texts(parser.atom.args[0])
    if digits.isdecimal() and re.fullmatch(r"[2-9]|1[0-6]", below) and int(max(digits)) < int(below):
        parser.take()
        return number(int(digits, int(below)))
    if digits in ("0", "1") and below[:1].isalpha():
        parser.take()
        return ZEROS if digits == "0" else ONES
    return None


def _is_mixed(parser: Parser) -> bool:
    """Whether the fraction after a whole number is added to it, as in 2½."""
    above, below = map(texts, parser.atom.args)
    proper = above.isdecimal() and below.isdecimal() and float(above) < float(below)
    if not proper or parser.gap is Gap.SHOWN:
        return False
    follows = parser.peek(1) and parser.peek(1) not in words.OPERATORS | words.CLOSING | {TEXT, r"\%"}
    return parser.either("mixed number", not follows and not any(map(words.is_letter, parser.step.counts)))


def _period(parser: Parser, digits: str) -> str:
    """The digits that recur: under a bar, from one dot to the next, or in the bracket of 0.(3)."""
    marked = "".join(map(_marked, parser.atoms[parser.position : parser.position + 20]))
    bracketed = digits.endswith(".") or (
        bool(re.match(r"\(\d+\)", marked)) and not parser.scope.in_document and parser.always("period", False)
    )
    if found := re.match(r"b|d(\d*d)?" + r"|\(\d+\)" * bracketed, marked):
        taken = [parser.take() for _ in found[0]]
        return "".join(texts(atom.args[0]) if atom.args else atom.text for atom in taken).strip("()")
    return ""


def _marked(atom: Atom) -> str:
    if atom.text in (r"\bar", r"\dot") and texts(atom.args[0]).isdecimal():
        return atom.text[1]
    return atom.text if atom.text in "()0123456789" else " "


def _digits(parser: Parser) -> str:
    digits = ""
    while True:
        if parser.peek().isdigit() and parser.peek().isascii():
            if digits and parser.gap is Gap.SHOWN and "." not in digits and not _starts_thousands(parser, 0):
                raise Unreadable("numbers stand side by side, as in a cycle or a row")
            digits += parser.take().text
        elif "." in digits or not parser.peek(1).isdigit():
            return digits
        elif parser.peek() == "." or (parser.peek() in _COMMAS and _is_decimal_comma(parser, digits)):
            parser.take()
            digits += "."
        elif parser.peek() in _COMMAS and _starts_thousands(parser, 1):
            parser.take()
        else:
            return digits


def _starts_thousands(parser: Parser, ahead: int) -> bool:
    fourth = parser.position + ahead + 3
    ends = not parser.peek(ahead + 3).isdigit() or parser.atoms[fourth].gap is Gap.SHOWN
    three = all(parser.peek(ahead + n).isdigit() for n in range(3)) and ends
    return three and (not ahead or parser.atoms[parser.position + 1].gap is not Gap.TYPED)


def _is_decimal_comma(parser: Parser, digits: str) -> bool:
    """A comma before three digits groups thousands, unless the step has a plain decimal comma."""
    if parser.peek() == "," and parser.atoms[parser.position + 1].gap is not Gap.NONE:
        return False
    several = parser.peek(4) in _COMMAS or parser.peek(4) == "." or parser.peek(-4) in _COMMAS
    if _starts_thousands(parser, 1) and digits != "0" and (len(digits) <= 3 or several):
        shown = bool(_DECIMAL_COMMA.search(parser.step.written))
        return not several and not digits.endswith("00") and parser.always("decimal comma", shown)
    if parser.peek() == ",":
        signs = [atom.text for atom in parser.atoms]
        if signs.count(",") > 1 and words.OPERATORS.isdisjoint(signs):
            return False
        if digits != "0":
            parser.guess("its comma may part two numbers")
    return True


def _recurring(digits: str, period: str) -> Node:
    places = len(digits.partition(".")[2])
    value = Fraction(digits + "0") + Fraction(int(period), 10**places * (10 ** len(period) - 1))
    return Node(Op.DIVIDE, (number(value.numerator), number(value.denominator)))


def _power_of_ten(parser: Parser, digits: str) -> Node | None:
    """The factor 10⁻³ of 1.5e-3. In 2e-3 the e may be Euler's."""
    if parser.peek() not in ("e", "E", r"\e"):
        return None
    ahead = parser.atoms[parser.position : parser.position + 6]
    tight = "".join(" " * (atom.gap is not Gap.NONE) + atom.text[-1] for atom in ahead)
    if not (found := re.match(r"[eE]([-+]?)(\d{1,3})(?![\d.^])", tight)):
        return None
    if found[1] and not parser.either("exponent", "." in digits or digits == "1" or found[2][0] == "0"):
        return None
    parser.position += len(found[0])
    exponent = number(int(found[2]))
    return Node(Op.POWER, (number(10), negated(exponent) if found[1] == "-" else exponent))


def _is_upright(atom: Atom) -> bool:
    return atom.text == TEXT or atom.text == atom.words


def starts_unit(parser: Parser) -> bool:
    """Whether an upright word stands after a number, or after another unit."""
    if not parser or not (parser.atom.words or parser.peek() in (r"\mu", r"\Omega")):
        return False
    ahead = int(parser.peek() == r"\mu")
    if parser.position + ahead >= len(parser.atoms):
        return False
    atom = parser.atoms[parser.position + ahead]
    if not (_is_upright(atom) or (atom.text == r"\Omega" and (ahead or atom.gap is Gap.SHOWN))) or atom.args:
        return False
    if parser.peek(ahead + 1) in ("(", "[", "_", "'"):
        return False
    known = units.parsed(_word(atom)) is not None
    if len(atom.words) == 1 and atom.words in parser.step.upright_operands:
        return False
    if known and re.search(r"[/^]|\\%", atom.words):
        return True
    noun = atom.gap is Gap.SHOWN and bool(_NOUNS.fullmatch(atom.words))
    if known or noun or atom.words in _PURE_UNITS:
        return _follows_number(parser, known) or (known and _is_unit_elsewhere(parser, atom))
    return False


def _word(atom: Atom) -> str:
    return atom.words or atom.text


def _follows_number(parser: Parser, through_units: bool) -> bool:
    index = parser.position - 1
    while index >= 0 and (atom := parser.atoms[index]):
        if atom.text.isdigit() or (atom.text in (r"\frac", r"\sqrt", ")") and parser.gap is Gap.SHOWN):
            return True
        is_unit = through_units and _is_upright(atom) and units.parsed(atom.words) is not None
        joins = atom.text in ("/", r"\cdot") and index and not parser.atoms[index - 1].text.isdigit()
        if not (is_unit or (through_units and joins) or atom.text in ("^", r"\pi", r"\mu")):
            break
        index -= 1
    return False


def _is_unit_elsewhere(parser: Parser, atom: Atom) -> bool:
    """As in 3 \\frac{\\text{m}}{\\text{s}}: a step with numbers, and with no letter that is not a unit's."""
    named = [other for other in parser.step.all if _is_upright(other) or words.is_letter(other.text)]
    upright = [other for other in named if _is_upright(other)]
    in_numbers = any(map(str.isdigit, parser.step.outside_subscripts)) and len(named) - len(upright) < 2
    in_fraction = len(parser.atoms) <= 4 and not any(other.text in words.SIGNS for other in parser.atoms)
    nested = parser.context.depth > 1
    return in_numbers and in_fraction and nested and all(units.parsed(a.words) for a in upright)


def unit_at(parser: Parser) -> Node:
    word = r"\mu " * parser.accept(r"\mu") + _word(parser.take())
    if parser.peek(-2) == "^" and texts(parser.atoms[parser.position - 2].args[0]) == r"\circ":
        raise Unreadable("it speaks of a temperature in degrees")
    if parser.peek() == "^" and (power := re.fullmatch(r"-?\d", texts(parser.atom.args[0]))):
        parser.take()  # it belongs to the last unit of m/s
        word += f"^{power[0]}"
    if known := units.parsed(word):
        if known.text == "bit" and parser.step.has(r"\ln", r"\log"):
            parser.guess("its sides may be in different units")
        return known
    if parser.starts_factor() or _OF_ARITHMETIC.search(word):
        raise Unreadable(f'cannot read the words "{word[:40]}"')
    if word in _PURE_UNITS:
        parser.guess("its sides may be in different units")
    return Node(Op.UNIT, (), word)
