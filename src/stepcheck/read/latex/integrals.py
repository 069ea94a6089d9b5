"""Pairs each integral sign with its differential, wherever that was written."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    GROUP,
    Atom,
    Atoms,
    Gap,
    latex_of,
    outside,
    split,
    texts,
    top_level,
    walk,
)
from stepcheck.read.latex.calculus import PLAIN_D, binding, is_derivative, operand
from stepcheck.read.latex.cursor import SCRIPTS, Cursor, is_function, mentions
from stepcheck.read.latex.ranks import Rank
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    PI,
    ZERO,
    Name,
    Node,
    Op,
    call,
    free_names,
    has,
    negated,
    nodes,
    rewritten,
    slope,
    substituted,
    symbol,
)
from stepcheck.read.latex.variables import variable_in
from stepcheck.read.latex.written import read_name

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


class _Differential(NamedTuple):
    place: int  # of its d, or of the fraction that holds it
    span: tuple[int, int]  # in the row, or in the numerator
    measure: str
    name: str
    atoms: Atoms  # of its variable
    vague: bool  # it has a power, as d³x has, or is that of a measure, as dμ(x) is


_SIGNS = (r"\int", r"\oint")
_WHOLE_LINE = (negated(INFINITY), INFINITY)
_MEASURES = (r"\mu", r"\nu", "P", "F", "Q", "G", r"\lambda", r"\pi", "m", r"\mathbb")


def _measure(atom: Atom, letters: Sequence[str]) -> str:
    text = "D" if atom.text in words.ALPHABETS and texts(atom.args[0]) == "D" else atom.text
    return "" if text not in letters else "D" if text == "D" else "d"


def _differentials(row: Cursor, start: int, letters: Sequence[str]) -> Iterator[_Differential | None]:
    """The differentials outside brackets, from left to right, with None for each integral sign."""
    index = start
    while index < len(row.atoms):
        atom = row.atoms[index]
        if atom.text in _SIGNS:
            yield None
        elif (measure := _measure(atom, letters)) and (found := _differential(row, index, measure, letters)):
            yield found
            index = found.span[1] - 1
        elif atom.text == r"\frac" and not is_derivative(atom):
            above = list(_differentials(Cursor(atom.args[0]), 0, letters))
            yield from (found._replace(place=index) for found in above if found and all(above))
        index = row.after(index)


def _differential(row: Cursor, index: int, measure: str, letters: Sequence[str]) -> _Differential | None:
    powered = index + 1 < len(row.atoms) and row.atoms[index + 1].text == "^" and measure == "d"
    first = index + 1 + powered
    if not (end := row.name_end(first)) or (row.atoms[first].text in letters and row.name_end(end)):
        return None
    if texts(row.atoms[end : end + 1]).startswith(("^(", "^*")):
        end += 1
    atoms, vague = tuple(row.atoms[first:end]), powered
    of_measure = row.atoms[first].text in _MEASURES and texts(row.atoms[end : end + 1]) == "("
    if of_measure and row.name_end(end + 1) == row.after(end) - 1:
        atoms, end, vague = tuple(row.atoms[end + 1 : row.after(end) - 1]), row.after(end), True
    if texts(row.atoms[end : end + 1]).startswith("^"):  # dx² may be d(x²)
        end, vague = end + 1, True
    return _Differential(index, (index, end), measure, read_name(Cursor(atoms)).text, atoms, vague)


def _own_differentials(parser: Parser, shared: bool) -> list[_Differential]:
    found = list(_differentials(parser, parser.position, PLAIN_D))
    if 2 * found.count(None) >= len(found):
        found = list(_differentials(parser, parser.position, (*PLAIN_D, "D")))
    if not any(found):
        found = list(_differentials(parser, parser.position, (r"\partial",)))
    inner = 0
    for place, differential in enumerate(found):  # noqa: B007
        if differential and not inner:
            break
        inner += -1 if differential else 1
    else:
        return []
    assert differential
    earlier = [other for other in found[:place] if other]
    if earlier and _leads(parser, earlier[0], differential):
        return earlier[:1]
    own = [differential]
    for other in found[place + 1 :] if shared else ():  # ∫ Dx Dy, and ∫ dk/2π dω/2π
        in_fraction = parser.atoms[own[-1].place].text == r"\frac"
        if not other or other.place != (own[-1].place + 1 if in_fraction else own[-1].span[1]):
            break
        own.append(other)
    return own


def _leads(parser: Parser, first: _Differential, last: _Differential) -> bool:
    """Whether the outer sign of ∫∫ dx dy f goes with dx."""
    between = parser.atoms[parser.position : first.place]
    if any(atom.text not in (r"\int", *SCRIPTS) for atom in between):
        return False
    if mentions(between, first.name) != mentions(between, last.name):
        return mentions(between, first.name)
    followed = last.span[1] < len(parser.atoms) and parser.atoms[last.span[1]].text not in words.SIGNS
    return parser.either("pairing", followed and parser.atoms[first.place].text != r"\frac", rarely=True)


def integral(parser: Parser) -> Node:
    sign = parser.take()
    below, above = parser.scripts()
    under = _expand_differential(parser)
    own = _own_differentials(parser, shared=not (below and above) or texts(above) == r"\infty")
    if not own:
        return _without_differential(parser, sign, below, above)
    variables = [variable_in(parser, differential.atoms) for differential in own]
    named = (parts[0] for end in (below, above) if end and len(parts := split(end, "=")) == 2)
    if any(variable_in(parser, name) not in variables for name in named if above):
        raise Unreadable("the limits of an integral name another variable than its differential")
    measures = [latex_of(parser.atoms[slice(*differential.span)]) for differential in own]
    ends = _ends(parser, below, above)
    if below and not above and len(variables) == 1 and parser.peek() not in _SIGNS:
        ends = ends or _between(parser, below, variables[0])
    if ends and not (below and above) and not parser.scope.in_document:
        ends = _unoriented(parser, *ends)
    with binding(parser, *(variable.text for variable in variables)):
        node = _integrand(parser, own)
    if under and below:
        node = _within_limits(parser, node, parser.read(under), variables[0], ends)
    calls = (part for part in nodes(node) if part.op is Op.APPLY)
    of_density = has(node, Op.LAW_DENSITY, Op.GIVEN) or any(
        call.name.letter in conventions.PLAIN_DENSITIES for call in calls
    )
    for differential, variable, measure in zip(own[::-1], variables[::-1], measures[::-1], strict=True):
        if differential.measure == "D" and variable.name.letter in conventions.FIELDS_OF_PATH_INTEGRALS:
            parser.guess("its integral may be a path integral")
        plain = sign.text == r"\int" and not differential.vague and variable.op is not Op.ENTRY
        if plain and not (below or above or differential.measure == "D"):
            node = Node(Op.ANTIDERIVATIVE, (node, variable))
        elif (plain and ends) or (
            plain and not above and _is_everything(below or (), variable, len(own), of_density)
        ):
            node = Node(Op.INTEGRAL, (node, variable, *(ends or _WHOLE_LINE)), differential.measure)
        else:  # of such an integral we know only that it is linear
            parser.guess("its integral is over a region, a contour or a measure")
            region = latex_of([sign, *(below or ()), *(above or ())]) + f" {measure}" * differential.vague
            node = Node(Op.INTEGRAL, (node, variable, *_unknown_ends(region)), "d")
    return node


def _within_limits(parser: Parser, node: Node, under: Node, variable: Node, ends: tuple[Node, ...]) -> Node:
    """The integrand of ∫ f dg, whose limits may be those of x, or as in ∫₋₁¹ f d(cos θ), those of g."""
    parser.guess("its limits may be those of what stands under the d")
    own = symbol(Name(variable.text, primes=1).key)
    by_own = rewritten(
        node, lambda part: own if part == under else ONE if part == slope(own, variable) else part
    )
    of_cosine = under.text == "cos" and PI not in nodes(*ends)
    if variable.text not in free_names(by_own) and parser.always("limits of the differential", of_cosine):
        return substituted(by_own, {own.text: variable})
    if of_cosine and variable.text in free_names(by_own):
        raise Unreadable("its limits are those of a cosine")
    return node


def _expand_differential(parser: Parser) -> Atoms:
    """Writes the dg of the integral at hand as (dg/dx) dx, if g is a formula such as sin x, and gives g."""
    index = parser.position
    while index < len(parser.atoms) and (atom := parser.atoms[index]).text not in _SIGNS:
        if atom.text == r"\frac" and not is_derivative(atom) and atom.args[0]:
            written, end = atom.args[0], index + 1
            if any(_differentials(Cursor(written), 0, PLAIN_D)) and texts(written[1:2]) != "e":
                return ()
            found = _by_chain_rule(written)
            found = found and (replace(atom, args=(found[:1], atom.args[1])), *found[1:])
        elif atom.text in PLAIN_D:
            end = parser.term_end(index)
            if not (found := _by_chain_rule(written := tuple(parser.atoms[index:end]))):
                return ()
        else:
            found, end = (), index
        if found:
            parser.splice(index, end, found)
            return written[1:]
        index = parser.after(index)
    return ()


def _by_chain_rule(atoms: Atoms) -> Atoms:
    """The (dg/dx) dx for a dg that is all of `atoms`, where g is a formula in x."""
    sign, function = atoms[0], atoms[1:]
    outer = [text for text in outside(function) if text != "^"]
    compound = outer == ["(", ")"] or (outer in (["e"], [r"\e"]) and len(function) == 2)
    called = outer and (is_function(outer[0]) or outer == [r"\sqrt"])
    runs_on = any(
        atom.gap is Gap.SHOWN or atom.text in words.OPERATORS for _, atom in top_level(function)[1:]
    )
    if sign.text not in PLAIN_D or not (compound or (called and not runs_on)):
        return ()
    usual = {atom.text: atom for atom in walk(function) if atom.text.lstrip("\\") in conventions.VARIABLES}
    if len(usual) != 1 or any(atom.text in (",", "_", *PLAIN_D) for atom in walk(function)):
        return ()
    differential = (sign.saying(r"\d"), *usual.values())
    above = (differential[0], sign.saying("("), *function, sign.saying(")"))
    return (sign.saying(GROUP, (sign.saying(r"\frac", above, differential),)), *differential)


def _unoriented(parser: Parser, lower: Node, upper: Node) -> tuple[Node, ...]:
    """A region whose ends pass each other is empty, unless its author took their order for granted."""
    rising = lower.op is upper.op is Op.NUMBER and float(lower.text) <= float(upper.text)
    if rising or INFINITY in nodes(lower, upper) or parser.either("ends in order", False):
        return lower, upper
    return lower, call("Max", lower, upper)


def _unknown_ends(region: str) -> Iterator[Node]:
    return (Node(Op.OPAQUE, (), f"{end} of {region}") for end in ("start", "end"))


def _without_differential(parser: Parser, sign: Atom, below: Atoms | None, above: Atoms | None) -> Node:
    """∫_z p(z) f(z) is by z, and ∫ f(x) g(x) by the one argument of its functions."""
    term = parser.rest_of_term()
    arguments = {
        texts([b]): b for a, b, c in zip(term, term[1:], term[2:], strict=False) if a.text + c.text == "()"
    }
    named = below and not above and mentions(term, texts(below).lstrip("\\"))
    usual = {atom.text: atom for atom in walk(term) if atom.text.lstrip("\\") in conventions.VARIABLES}
    own = below if named else tuple((arguments or (usual if above else {})).values())
    if not own or any(atom.text in PLAIN_D for atom in walk(term)):
        raise Unreadable("an integral has no differential that we can read")
    variable, ends = variable_in(parser, own), _ends(parser, below, above)
    parser.guess("an integral has no differential")
    with binding(parser, variable.text):
        node = operand(parser, Op.INTEGRAL, variable.text)
    if not below or own is below:
        return Node(Op.ANTIDERIVATIVE, (node, variable))
    return Node(Op.INTEGRAL, (node, variable, *(ends or _unknown_ends(latex_of([sign, *below])))), "d")


def _is_everything(region: Atoms, variable: Node, count: int, of_density: bool) -> bool:
    """Whether the subscript of an integral leaves `count` variables their whole lines."""
    spelt = texts(region)
    if spelt.lstrip("\\") in ("", variable.name.letter) or spelt == rf"\mathbbR^{count}":
        return True
    return of_density and bool(re.fullmatch(r"\\mathbbR\^.*|\\mathcal[A-Z]|\\Theta", spelt))


def _ends(parser: Parser, below: Atoms | None, above: Atoms | None) -> tuple[Node, ...]:
    if below and above:
        if r"\infty" in (signs := {atom.text for atom in below + above}) and signs & {"i", r"\i"}:
            parser.guess("its integral is over a contour that it does not describe")
        return tuple(parser.item(split(end, "=")[-1]) for end in (below, above))
    region = below[:-1] if below and below[-1].text == "^" and below[0].text == "[" else below or ()
    if texts(region) == r"\mathbbR":
        return _WHOLE_LINE
    if re.fullmatch(r"\\mathbbR([_^]\+|_(>|\\ge)0)", texts(below or ())):
        return ZERO, INFINITY
    interval = "".join(outside(region)) in ("[]", "[)", "(]", "()")
    if interval and len(pair := split(region[1:-1], ",")) == 2:
        return tuple(map(parser.item, pair))
    return ()


def _between(parser: Parser, region: Atoms, variable: Node) -> tuple[Node, ...]:
    """The ends of a region such as x > 0 or a ≤ x ≤ b, if x is a number."""
    places = [at for at, atom in top_level(region) if atom.text in words.ORDERINGS]
    rising = {region[at].text in ("<", r"\le") for at in places}
    if len(rising) != 1 or len(places) > 2 or parser.rank(variable) is not Rank.SCALAR:
        return ()
    parts = [parser.attempt(region[start + 1 : end]) for start, end in pairwise([-1, *places, len(region)])]
    ordered = [part for part in parts[:: 1 if rising.pop() else -1] if part]
    others = [part for part in ordered if part != variable]
    if (
        len(others) != len(places)
        or len(ordered) != len(parts)
        or any(variable.text in free_names(p) for p in others)
    ):
        return ()
    if len(others) == 2:
        return tuple(others) if ordered[1] == variable else ()
    return (_WHOLE_LINE[0], *others) if ordered[0] == variable else (*others, INFINITY)


def _integrand(parser: Parser, own: list[_Differential]) -> Node:
    first, start = own[0], parser.position
    holder = parser.atoms[first.place]
    one, end = replace(holder, text="1", args=()), first.place + (holder.text == r"\frac")
    for differential in reversed(own):
        (low, high), atom = differential.span, parser.atoms[differential.place]
        if atom.text == r"\frac":
            above = Cursor(atom.args[0]).atoms
            numerator = (*above[:low], *above[high:]) or (one,)
            fraction = replace(atom, args=(numerator, atom.args[1]))
            parser.splice(differential.place, differential.place + 1, [fraction])
        else:
            parser.splice(low, high, [])
    before = parser.atoms[start:end]
    if before and before[-1].text in words.TIMES:
        before.pop()
    rest = parser.atoms[end : parser.term_end(end)] if parser.peek(end - start) not in words.SIGNS else []
    leading = holder.text == r"\frac" or all(atom.text in (r"\int", *SCRIPTS) for atom in before)
    uses = any(mentions(rest, differential.name) for differential in own)
    anew = any(found and found.name == first.name for found in _differentials(Cursor(rest), 0, PLAIN_D))
    if rest and (uses or not before) and (leading or not anew):
        signed = parser.term_end(start) < end
        if not signed and (leading or parser.either("after the differential", True)):
            if not before and parser.peek() in words.TIMES | {"/"}:
                parser.splice(start, start, [one])
            return operand(parser, Op.INTEGRAL, first.name)
    parser.position = end
    return parser.read(before) if before else ONE
