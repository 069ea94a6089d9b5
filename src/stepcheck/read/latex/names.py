"""Letters: symbols, constants, and whether a bracket after one makes a call or a product."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, TEXT, Atom, Atoms, Gap, split, texts, walk, with_depths
from stepcheck.read.latex.cursor import Cursor, is_letter, is_name_part, label, mentions, starts_name
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import PI, ZERO, E, I, Node, Op, call, number, symbol

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_CONSTANTS = {"e": E, "i": I, "pi": PI}
_FUNCTION_LETTERS = frozenset("fgF")


class Name(NamedTuple):
    stem: str  # "xbar"
    subscript: Atoms = ()
    primes: int = 0
    exponent: Atoms | None = None  # it may stand before the subscript, as in s^2_1

    @property
    def unprimed(self) -> str:
        below = label(self.subscript)
        if not below:
            return self.stem
        return f"{self.stem}_{below}" if below.isalnum() else f"{self.stem}_{{{below}}}"

    @property
    def text(self) -> str:
        return self.unprimed + "'" * self.primes


def read_name(cursor: Cursor) -> Name:
    atom = cursor.take()
    name = Name(atom.text.lstrip("\\"))
    if atom.args:
        inner = Cursor(atom.args[0])
        if inner.name_end(0) != len(inner.atoms) or not inner:
            raise Unreadable(f"cannot read {atom.text} over more than a letter")
        name = read_name(inner)
        name = name._replace(stem=name.stem + words.ALPHABETS.get(atom.text, atom.text[1:]))
    while cursor.peek() in ("_", "^", "'"):
        script = cursor.atom
        if script.text == "_":
            if name.subscript:
                raise Unreadable("a double subscript")
            name = name._replace(subscript=script.args[0])
        elif is_name_part(script):
            name = name._replace(primes=name.primes + (len(script.args[0]) if script.args else 1))
        elif name.exponent is not None:
            break
        elif _is_tag(script.args[0]):
            name = name._replace(stem=f"{name.stem}^{label(script.args[0])}")
        else:
            name = name._replace(exponent=script.args[0])
        cursor.take()
    return name


def undotted(name: str) -> tuple[str, int]:
    """The name under any dots of a time derivative, and how many they are."""
    dotted = re.fullmatch(r"(.+?)(d?dot)(_.*)?", name)
    return (dotted[1] + (dotted[3] or ""), len(dotted[2]) - 2) if dotted else (name, 0)


def _is_tag(superscript: Atoms) -> bool:
    """As in x^{(i)}, x^+ and x^\\text{max}."""
    written = texts(superscript)
    worded = len(superscript) == 1 and superscript[0].text == TEXT
    if worded and written in ("T", "t", "H", "tr"):
        raise Unreadable("it speaks of a transpose")
    return worded or written in ("+", "-", r"\pm") or bool(re.fullmatch(r"\(\\?\w+\)", written))


def named(parser: Parser) -> Node:
    """The symbol, constant or call that starts with a letter, with its exponent."""
    scope, start = parser.scope, parser.position
    if parser.peek() == r"\bar" and (conjugate := _conjugate(parser)):
        return conjugate
    if scope.lenient and parser.peek() == "d" and parser.name_end(start + 1) and "d" not in scope.declared:
        raise Unreadable("it speaks of differentials")
    prefix = _increment(parser)
    name = read_name(parser)
    name = name._replace(stem=prefix + name.stem)
    if texts(name.exponent or ()) == "*" and name.text not in scope.complex:
        name = name._replace(stem=name.stem + "star", exponent=None)
    node = _called(parser, name, parser.atoms[start]) or _lone(parser, name)
    return node if name.exponent is None else parser.raised(node, name.exponent)


def _conjugate(parser: Parser) -> Node | None:
    inner = Cursor(parser.atom.args[0])
    if inner and inner.name_end(0) == len(inner.atoms):
        start, name = parser.position, read_name(inner)
        parser.take()
        if parser.peek() == "_":
            name = name._replace(subscript=parser.take().args[0])
        if name.text in parser.scope.complex:
            return call("conjugate", symbol(name.text))
        parser.position = start
        return None
    return parser.conjugate(parser.read(parser.take().args[0]))


def _increment(parser: Parser) -> str:
    """The Δ of Δx, unless it is a number of its own."""
    text = parser.peek()
    if text not in (r"\Delta", r"\delta") or not parser.name_end(parser.position + 1):
        return ""
    if text[1:] in parser.scope.declared or parser.atoms[parser.position + 1].gap is Gap.SHOWN:
        return ""
    rows = [parser.context.step, *(part for atom in walk(parser.context.step) for part in atom.args)]
    alone = any(
        atom.text == text and not (index + 1 < len(row) and starts_name(row[index + 1].text))
        for row in rows
        for index, atom in enumerate(row)
    )
    if parser.context.choices.either(text, not alone):
        return parser.take().text[1:] + " "
    return ""


def _indices(parser: Parser, subscript: Atoms) -> tuple[Node, ...]:
    """A subscript as numbers; nothing if it is a word or a mere label."""
    letters = bool(subscript) and all(is_letter(atom.text) for atom in subscript)
    if not subscript or (letters and len(subscript) > 2) or any(atom.text == TEXT for atom in subscript):
        return ()
    context = replace(parser.context, bound=[*parser.context.bound, "e", "i", "j"])  # no constants here
    try:
        inner = type(parser)(subscript, context)
        return tuple(inner.read([atom]) for atom in subscript) if letters else inner.arguments(subscript)
    except Unreadable:
        return ()


def _is_running(parser: Parser, name: Name) -> bool:
    word = len(name.subscript) > 2 and all(is_letter(atom.text) for atom in name.subscript)
    bound = parser.context.bound
    return name.text not in bound and not word and any(mentions(name.subscript, index) for index in bound)


def _lone(parser: Parser, name: Name) -> Node:
    scope, text = parser.scope, name.text
    if "^" in name.stem and any(index in name.stem.partition("^")[2] for index in parser.context.bound):
        raise Unreadable("it speaks of an upper index")
    if text not in parser.context.bound:
        choices = parser.context.choices
        if text in _CONSTANTS and (
            text not in scope.declared or (scope.lenient and choices.either(text, False))
        ):
            return _CONSTANTS[text]
        if (
            text == "j"
            and text not in scope.declared
            and choices.either("j", r"j\omega" in texts(parser.context.step))
        ):
            return I
    indices = _indices(parser, name.subscript)
    if _is_running(parser, name):
        if not indices or name.primes:
            raise Unreadable(f"cannot read the subscript of {name.stem}")
        if name.stem == "delta" and len(indices) == 2:
            return call("KroneckerDelta", *indices)
        return Node(Op.ENTRY, indices, name.stem)
    if name.stem == "delta" and not name.primes and (delta := _kronecker(parser, name.subscript)):
        return delta
    return Node(Op.SYMBOL, () if name.primes else indices, text)


def _kronecker(parser: Parser, subscript: Atoms) -> Node | None:
    """The δ of δ_{mn} or δ_{n,0}, in a step that computes with those letters."""
    indices = split(subscript, ",")
    indices = indices if len(indices) > 1 else [(atom,) for atom in subscript]
    letters = [atom for atom in walk(subscript) if is_letter(atom.text)]
    used = (atom.text for atom in _outside_names(parser.context.step))
    if len(indices) != 2 or not letters or not {atom.text for atom in letters} <= set(used):
        return None
    if not parser.context.choices.either("Kronecker", True):
        return None
    return call("KroneckerDelta", *map(parser.read, indices))


def _outside_names(row: Atoms) -> Iterator[Atom]:
    for atom in row:
        if atom.text != "_":
            yield atom
            for argument in atom.args:
                yield from _outside_names(argument)


def _called(parser: Parser, name: Name, first: Atom) -> Node | None:
    if parser.peek() == GROUP and parser.inside()[0].text == "(":
        parser.splice(parser.position, parser.position + 1, parser.inside())
    if parser.peek() not in ("(", "[") or not _is_call(parser, name, first):
        return None
    if name.stem in ("O", "Ocal", "o") and not name.subscript:
        return Node(Op.ORDER, (parser.read(parser.take_inside()),), name.stem[0])
    if name.stem in ("E", "P", "Ecal") and parser.peek() == "[":
        raise Unreadable("it speaks of an expectation or a probability")
    if any(atom.text in words.RELATIONS for atom in parser.inside()):
        raise Unreadable("it speaks of an expectation, a probability or a set")
    if texts(name.exponent or ()) == "-1":
        raise Unreadable("it speaks of an inverse function")
    if name.exponent is not None and name.text in ("f", "g", "T") and parser.scope.lenient:
        parser.context.choices.guesses.append(f"a power of {name.text} may mean applying it again")
    stem, _, tag = name.stem.partition("^")
    order = number(name.primes) if name.primes else ZERO
    if re.fullmatch(r"\(\d\)", tag) and f"{stem}(" in parser.scope.definitions:
        name, order = name._replace(stem=stem), number(tag[1])
    written = name.stem + "_" if _is_running(parser, name) else name.unprimed
    indices = Node(Op.LABEL, _indices(parser, name.subscript))
    return Node(Op.APPLY, (indices, order, *parser.arguments(parser.take_inside())), written)


def _is_call(parser: Parser, name: Name, first: Atom) -> bool:
    scope, inside, text = parser.scope, parser.inside(), name.unprimed
    if text in ("O", "Ocal", "o"):
        return text not in scope.declared and parser.peek() == "(" and not _stands_bare(parser, first)
    if any(len(split(inside, separator)) > 1 for separator in ",;"):
        return True
    if name.text in parser.context.bound or (not scope.lenient and name.text in scope.declared):
        return False
    outer = [atom.text for depth, atom in with_depths(inside) if not depth]
    closer = parser.closer[parser.position]
    after = parser.atoms[closer + 1].text if closer + 1 < len(parser.atoms) else ""
    # Nobody brackets a lone factor, unless to raise it to a power or to keep its sign apart.
    needless = not words.SIGNS & set(outer) and not (len(outer) > 1 and after in ("^", "!", "_"))
    simple = needless and (Cursor(inside).name_end(0) == len(inside) or texts(inside).isdigit())
    bare = _stands_bare(parser, first)
    standard = any((name.stem, bool(name.subscript), 1) in table for table in _CALL_TABLES)
    keys = (f"{text}(", f"{name.stem}_(", f"{undotted(text)[0]}(")
    defined = any(key in scope.definitions for key in keys)
    known = defined or text in scope.functions or bool(name.primes and not bare)
    if parser.peek() == "[" and not simple and not (known and parser.gap is Gap.NONE and not bare):
        return False
    if text == "delta" and not bare and any(mentions(inside, variable) for variable in parser.context.bound):
        return True  # Dirac's
    if parser.gap is Gap.SHOWN and not simple:
        return defined and parser.either("call", False)
    if simple and (known or not bare):
        return (known and not bare) or text in _FUNCTION_LETTERS or parser.either("call", True)
    if text in _CONSTANTS and not known:
        return False
    if name.exponent is not None and not (known or standard):
        return False
    if known or text in _FUNCTION_LETTERS or (name.stem, 0, 1) in words.STANDARD_CALLS:
        if defined and not bare:
            return True
        return parser.context.choices.either(("call", text), not bare)
    if bare:
        return False
    customary = standard and (bool(name.subscript) or text in ("H", "Phi", "Theta", "W", "psi"))
    if standard or (scope.lenient and needless):
        likely = customary or (needless and scope.lenient and not {"/", r"\frac"} & set(outer))
        return parser.context.choices.either(("call", text), likely)
    return False


_CALL_TABLES = (words.STANDARD_CALLS, words.CUSTOMARY_CALLS)


def _stands_bare(parser: Parser, letter: Atom) -> bool:
    """Whether the step also uses the letter without a bracket after it."""
    rows = [parser.context.step]
    while rows:
        row = rows.pop()
        for index, atom in enumerate(row):
            if atom.text == letter.text and atom.args == letter.args:
                following = (part.text for part in row[index + 1 : index + 6])
                if next((text for text in following if text not in ("_", "^", "'")), "") not in ("(", "["):
                    return True
            elif atom.text != "_" and atom.text not in words.ACCENTS:
                rows += atom.args
    return False
