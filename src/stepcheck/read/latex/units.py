"""Units of measurement: which words are units, and what becomes of them when two sides are compared."""

import re
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    ONE,
    PI,
    Node,
    Op,
    free_names,
    has,
    multiplied,
    negated,
    nodes,
    number,
    rewritten,
)

PER_CENT, DEGREE = Node(Op.UNIT, (), "%"), Node(Op.UNIT, (), "deg")

_OF_RADIANS = (PI, Node(Op.UNIT, (), "rad"))
_OF_TWO_SIZES = ("yr", "kB", "MB", "GB", "TB")  # 365 days, and powers of 1024
_BASE = ("m", "g", "s", "A", "K", "mol", "bit")
# Each is a multiple of units that come before it. These take prefixes, as the base units do.
_METRIC = """Hz=1 s^-1|N=1000 g m s^-2|Pa=1 N m^-2|J=1 N m|W=1 J s^-1|C=1 A s|V=1 W A^-1|F=1 C V^-1
    |ohm=1 V A^-1|Wb=1 V s|T=1 Wb m^-2|H=1 Wb A^-1|L=0.001 m^3|l=1 L|eV=1.602176634e-19 J|Wh=3600 J
    |cal=4.184 J|bar=100000 Pa|rad=1|B=8 bit|bps=1 bit s^-1"""
_OTHER = """min=60 s|h=60 min|hr=1 h|sec=1 s|day=24 h|week=7 day|yr=365.25 day|inch=0.0254 m|ft=12 inch
    |yd=3 ft|mi=5280 ft|mph=1 mi h^-1|lb=453.59237 g|oz=0.0625 lb|atm=101325 Pa|ha=10000 m^2
    |erg=1e-7 J|dyn=1e-5 N|AA=1e-10 m|AU=149597870700 m|KiB=1024 B|MiB=1024 KiB|GiB=1024 MiB"""
_PREFIXES = {"p": -12, "n": -9, "u": -6, "m": -3, "c": -2, "d": -1, "h": 2, "k": 3, "M": 6, "G": 9, "T": 12}
_PREFIXES |= {"f": -15}
_SPELT_OUT = """metre=m meter=m gram=g second=s ampere=A kelvin=K mole=mol hertz=Hz newton=N pascal=Pa
    joule=J watt=W coulomb=C volt=V farad=F Omega=ohm tesla=T henry=H litre=L liter=L electronvolt=eV
    radian=rad byte=B minute=min hour=h year=yr inches=inch foot=ft feet=ft yard=yd mile=mi pound=lb ounce=oz
    angstrom=AA degree=deg percent=%"""
_WORDS = dict(pair.split("=") for pair in _SPELT_OUT.split())
_PREFIX_WORDS = {"pico": "p", "nano": "n", "micro": "u", "mu": "u", "milli": "m", "centi": "c", "deci": "d"}
_PREFIX_WORDS |= {"kilo": "k", "mega": "M", "giga": "G", "tera": "T"}
_SIUNITX = {"per": "/", "squared": "^2", "cubed": "^3"}
_RUN_TOGETHER = re.compile(r"\b([JNWV]|kg|rad)(?=[ms]\b)")  # as in Js and Nm
_FACTOR = re.compile(
    r"\s*(/|per\b|\\cdot|\.|·)?\s*(\\mu ?[A-Za-z]+|[a-zA-Z]?\\Omega|\\?[A-Za-z%]+)(?:\^\{?(-?\d)\}?)?"
)


class Measure(NamedTuple):
    size: Fraction
    dimension: frozenset[tuple[str, Fraction]] = frozenset()

    def times(self, other: "Measure", power: Fraction | int = 1) -> "Measure":
        powers = Counter[str](dict(self.dimension))
        powers.update({unit: own * power for unit, own in other.dimension})
        size = self.size * other.size ** int(power)
        return Measure(size, frozenset((unit, Fraction(own)) for unit, own in powers.items() if own))


_PURE = Measure(Fraction(1))


@lru_cache(maxsize=1)
def _table() -> dict[str, Measure]:
    table = {unit: Measure(Fraction(1), frozenset({(unit, Fraction(1))})) for unit in _BASE}
    for listed in (_METRIC, _OTHER):
        for line in listed.split("|"):
            unit, _, meaning = line.strip().partition("=")
            size, *factors = meaning.split()
            table[unit] = Measure(Fraction(size))
            for base, _, power in (factor.partition("^") for factor in factors):
                table[unit] = table[unit].times(table[base], int(power or 1))
        if listed is _METRIC:
            ten = Measure(Fraction(10))
            prefixed = {p + u: m.times(ten, n) for p, n in _PREFIXES.items() for u, m in table.items()}
            table = prefixed | table
    return table


def _symbol(word: str) -> str | None:
    word = word.replace("\\", "").replace(" ", "")
    if word in _table() or word in ("deg", "%"):
        return word
    prefix = next((prefix for prefix in (*_PREFIX_WORDS, "k", "M") if word.startswith(prefix)), "")
    stem = word.removeprefix(prefix)
    stem = _WORDS.get(stem) or (
        _WORDS.get(stem[:-1], stem[:-1]) if len(stem) > 3 and stem[-1] == "s" else stem
    )
    found = _PREFIX_WORDS.get(prefix, prefix) + stem
    return found if found in _table() or found in ("deg", "%") else None


@lru_cache(maxsize=1024)
def parsed(text: str) -> Node | None:
    """The product that a text such as "kg m/s^2" stands for, if it is all units."""
    text, factors, position, below = _RUN_TOGETHER.sub(r"\1 ", text.strip().rstrip(".,")), [], 0, False
    while position < len(text):
        if not (found := _FACTOR.match(text, position)) or not (unit := _symbol(found[2])):
            return None
        below |= found[1] in ("/", "per")
        power, node = int(found[3] or 1) * (-1 if below else 1), Node(Op.UNIT, (), unit)
        exponent = number(power) if power > 0 else negated(number(-power))
        factors.append(node if power == 1 else Node(Op.POWER, (node, exponent)))
        position = found.end()
    return multiplied(*factors) if factors else None


def abbreviated(tokens: Iterable[str]) -> str:
    """The \\kilo\\metre\\per\\hour of siunitx, as `parsed` takes it."""
    words = ((token, token.lstrip("\\")) for token in tokens)
    spelt = (_SIUNITX.get(w) or (w if w in _PREFIX_WORDS or t == w else w + " ") for t, w in words)
    return "".join(spelt).replace(" ^", "^").replace("~", " ").strip()


def without_units(left: Node, right: Node, scope: Scope, choices: Choices) -> tuple[Node, Node]:
    """Both sides as plain numbers, in the unit of the right one. A unit is often written on one side only."""
    if not (has(left, Op.UNIT) or has(right, Op.UNIT)):
        return left, right
    for unit, above, below in ((PER_CENT, ONE, 100), (DEGREE, PI, 180)):
        value = Node(Op.DIVIDE, (above, number(below)))
        one_sided = (unit in nodes(left)) != (unit in nodes(right))
        counted = unit == DEGREE and not any(p.op is Op.CALL or p in _OF_RADIANS for p in nodes(left, right))
        converted = choices.either(unit.text, not counted) if one_sided else True
        left, right = (_replaced(side, {unit: value if converted else ONE}) for side in (left, right))
    used = {part for part in nodes(left, right) if part.op is Op.UNIT}
    dropped = dict.fromkeys(used, ONE)
    if not used:
        return left, right
    powers = (part.args[1] for part in nodes(left, right) if part.op is Op.POWER)
    if any(e.op is Op.UNIT or (e.op is Op.DIVIDE and e.args[0].op is Op.UNIT) for e in powers):
        raise Unreadable("a unit in an exponent stands for a quantity")
    ours, theirs = _measure(left), _measure(right)
    cancelled = ours and theirs and not (ours.dimension or theirs.dimension)  # km/m is 1000
    stated = cancelled or (has(left, Op.UNIT) and has(right, Op.UNIT))
    if any(unit.text not in _table() for unit in used) or not (ours and theirs) or not stated:
        if len(used) > 1 and not scope.in_document and _adds_unlike(left, right):
            raise Unreadable("it adds quantities whose units do not convert")
        if stated and not scope.in_document and _needs_conversion(used, left, right):
            raise Unreadable("its sides are in units that do not convert")
        numbers = (sum(part.op is Op.NUMBER for part in nodes(side)) for side in (left, right))
        if max(numbers) == 1 or _needs_conversion(used, left, right):  # 120 = 2 h computes nothing
            choices.guesses.append("its sides may be in different units")
        return _replaced(left, dropped), _replaced(right, dropped)
    if ours.dimension != theirs.dimension:
        if not scope.in_document:
            raise Unreadable("its sides are in units that do not convert")
        choices.guesses.append("its sides may be in different units")
    elif len(used) > 1 and (not scope.in_document or choices.either("converted", True)):
        if any(unit.text in _OF_TWO_SIZES for unit in used):
            choices.guesses.append("one of its units has two customary sizes")
        sizes = {unit: _fraction(_table()[unit.text].size) for unit in used}
        if right.op is Op.ADD or sum(part in used for part in nodes(right)) > len(used & set(nodes(right))):
            return _replaced(left, sizes), _replaced(right, sizes)
        return multiplied(_replaced(left, sizes), _fraction(1 / theirs.size)), _replaced(right, dropped)
    return _replaced(left, dropped), _replaced(right, dropped)


def _adds_unlike(*sides: Node) -> bool:
    sums = (part for part in nodes(*sides) if part.op is Op.ADD)
    return any(len({frozenset(n for n in nodes(t) if n.op is Op.UNIT) for t in s.args}) > 1 for s in sums)


def _needs_conversion(used: set[Node], *sides: Node) -> bool:
    """As 2 h × 30 = 3600 s does, and 3 cups = 24 ounces."""
    known = [_table()[unit.text] for unit in used if unit.text in _table()]
    coherent = all(m.size == Fraction(1000) ** dict(m.dimension).get("g", 0) for m in known)
    own = [{part for part in nodes(side) if part.op is Op.UNIT} for side in sides]
    changes = all(own) and not any(
        a.text.rstrip("s") in b.text or b.text.rstrip("s") in a.text for a in own[0] for b in own[1]
    )
    return (len(known) > 1 and not coherent) or (changes and len(known) < len(used))


def _fraction(value: Fraction) -> Node:
    above = number(value.numerator)
    return above if value.denominator == 1 else Node(Op.DIVIDE, (above, number(value.denominator)))


def _replaced(side: Node, values: dict[Node, Node]) -> Node:
    def replace(part: Node) -> Node:
        if part.op is Op.MULTIPLY:
            return multiplied(*(factor for factor in part.args if factor != ONE))
        if part.op in (Op.POWER, Op.DIVIDE) and part.args[part.op is Op.DIVIDE] == ONE:
            return part.args[0]
        return values.get(part, part)

    return rewritten(side, replace) if values.keys() & set(nodes(side)) else side


def _measure(node: Node) -> Measure | None:
    """The unit of a side, or of its first term; None if its terms disagree, or a letter may hide a unit."""
    if node.op is Op.UNIT:
        return _table().get(node.text)
    if not has(node, Op.UNIT):
        return None if free_names(node) else _PURE
    parts = [part for arg in node.args if (part := _measure(arg))]
    if len(parts) < len(node.args):
        return None
    if node.op in (Op.ADD, Op.NEGATE):
        return parts[0] if len({part.dimension for part in parts}) == 1 else None
    if node.op in (Op.MULTIPLY, Op.DIVIDE):
        total = parts[0]
        for part in parts[1:]:
            total = total.times(part, -1 if node.op is Op.DIVIDE else 1)
        return total
    if node.op is Op.POWER and (power := _small_number(node.args[1])) is not None:
        return _PURE.times(parts[0], power) if power.denominator == 1 or parts[0].size == 1 else None
    return None


def _small_number(node: Node) -> Fraction | None:
    if node.op is Op.NEGATE:
        return -inner if (inner := _small_number(node.args[0])) else None
    if node.op is Op.DIVIDE:
        above, below = map(_small_number, node.args)
        return above / below if above and below else None
    return Fraction(node.text) if node.op is Op.NUMBER and len(node.text) < 3 else None
