"""Letters and words: symbols, constants, entries of lists, and the notation that a name may start."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise, takewhile
from string import ascii_letters
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import (
    arrays,
    averages,
    calls,
    constants,
    derivatives,
    events,
    functions,
    probability,
    special,
    superscripts,
    transforms,
)
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, TEXT, Atom, Gap, texts
from stepcheck.read.latex.cursor import Cursor, is_function, refusal, starts_name
from stepcheck.read.latex.labels import settled
from stepcheck.read.latex.ranks import OF_MATRICES, Rank
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import CONSTANT, ONES, ZEROS, Name, Node, Op, call, multiplied, symbol
from stepcheck.read.latex.variables import indices, is_running
from stepcheck.read.latex.vocabulary import is_letter
from stepcheck.read.latex.written import Written, read_name

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_CONSTANT_WORDS = ("const", "constant", "constants", "cst", "cte", "Const")
# Most letters are plain symbols if nothing is attached to them.
_SPECIAL = {*constants.NUMBERS, "d", "E", "delta", "Delta"}
_ORDINARY = {
    text: Name(letter).key
    for text in (*ascii_letters, *words.LETTERS)
    if (letter := text.lstrip("\\")) not in _SPECIAL
}
_OPERATORS = (r"\Delta", r"\delta", r"\Sigma", "d", "D")
_AFTER_NAME = frozenset({"_", "^", "'", "(", "[", r"\{", GROUP})


def starts_operator(parser: Parser) -> bool:
    """Whether a word such as tr, det or 𝔼 comes next."""
    if not parser or not starts_name(parser.peek()):
        return False
    word = texts([parser.atom]).lstrip("\\")
    return word in words.KNOWN_WORDS or word in words.SELECTORS or word in ("mathbbE", "mathbbP")


def named(parser: Parser) -> Node:
    """The symbol, constant or call that starts with a letter or a word, with its exponent."""
    first = parser.atom
    if first.text.isupper() and parser.peek(1).isupper() and parser.scope.in_document:
        if _is_segment(parser):
            return multiplied(*(symbol(Name(parser.take().text).key) for _ in range(2)))
        first = _joined_capitals(parser)
    if first.text in _ORDINARY and parser.peek(1) not in _AFTER_NAME:
        return Node(Op.SYMBOL, (), _ORDINARY[parser.take().text])
    if first.text in words.ACCENTS and (node := _under_accent(parser)):
        return node
    if first.text == "d" and (node := derivatives.differential(parser)):
        return node
    _join_indices(parser)
    prefix = _prefix(parser)
    first = parser.atom
    before = parser.peek(-1)
    written = read_name(parser)
    written = settled(parser, written.changed(prefix=prefix) if prefix else written)
    if written.word in _CONSTANT_WORDS:
        return CONSTANT
    ordinary = written.word.islower() and len(written.word) == 1 and parser.peek() not in _AFTER_NAME
    for module in (
        (special, transforms, averages, events, probability, arrays, functions) if not ordinary else ()
    ):
        if found := module.notation(parser, written, first):
            return found
    _vet_word(parser, written, first, before)
    if entry := arrays.entry_of_inverse(parser, written):
        return entry
    node = calls.called(parser, written, first) or lone(parser, written)
    if node.op is Op.APPLY and parser.peek() == "(" and not parser.gap and len(parser.inside()) == 1:
        node = parser.opaque([first.saying("(")], node, parser.read(parser.take_inside()))  # Df(x)(v)
    if node.op is Op.APPLY and texts(written.exponent or ()) == "-1" and parser.rank(node) is Rank.SCALAR:
        parser.guess(f"nothing is known of the inverse of {written.name.letter}")
        return node._replace(text=node.name._replace(tag="-1").key)
    return node if written.exponent is None else parser.raised(node, written.exponent)


def _is_segment(parser: Parser) -> bool:
    """Whether the square of AB² is that of the length AB, in a step whose capitals all come in pairs."""
    step, pair = parser.step, parser.peek() + parser.peek(1)
    squared = parser.peek(2) == "^" and texts(parser.atoms[parser.position + 2].args[0]) == "2"
    if not squared or any(len(run) != 2 for run in step.capitals) or parser.scope.sorts.keys() & set(pair):
        return False
    alone = not any(is_letter(text) and not text.isupper() for text in step.counts)
    return pair in step.capitals and parser.always("segments", len(step.capitals) > 1 or alone)


def _joined_capitals(parser: Parser) -> Atom:
    """Makes one atom of an abbreviation such as RSS, unless its letters have a life of their own."""
    start, step, scope = parser.position, parser.step, parser.scope
    run = list(takewhile(lambda atom: atom.text.isupper() and len(atom.text) == 1, parser.atoms[start:]))
    word = texts(run)
    usual = word in conventions.ABBREVIATIONS and (len(word) > 2 or parser.peek(2) == "(")
    if (len(word) < 3 and not usual) or word not in step.capitals or any(atom.gap for atom in run[1:]):
        return parser.atom
    rivals = [other for other in step.capitals - {word} if len(other) < 3 or sorted(other) == sorted(word)]
    own = {*"".join(rivals), *scope.defined, *scope.sorts}
    of_matrices = step.raises_to(*OF_MATRICES) and len(step.capitals) > 1
    doubled = any(a == b for a, b in pairwise(word)) and parser.peek(len(word)) not in ("^", "'")
    if (usual or doubled or (not of_matrices and own.isdisjoint(word))) and parser.always(
        ("abbreviation", word), True
    ):
        parser.splice(start, start + len(run), [replace(run[0], text=TEXT, words=word, last=run[-1].last)])
    return parser.atom


def _join_indices(parser: Parser) -> None:
    """Reads V_ij as V_{ij}, in a step where that letter has two indices elsewhere."""
    if parser.peek(1) != "_" or parser.peek(2) not in conventions.INDICES or parser.peek(3) in ("_", "("):
        return
    name, script, second = parser.atoms[parser.position : parser.position + 3]
    if script.last.text not in conventions.INDICES or second.gap or not parser.scope.in_document:
        return
    below = (
        after.args[0] for atom, after in parser.step.pairs if atom.text == name.text and after.text == "_"
    )
    if any(len(own) == 2 and texts(own).isalpha() for own in below) and parser.always("two indices", True):
        parser.guess("a subscript may be meant to take two letters; add braces")
        joined = replace(script, args=((*script.args[0], second),), last=second.last)
        parser.splice(parser.position + 1, parser.position + 3, [joined])


def _vet_word(parser: Parser, written: Written, first: Atom, before: str) -> None:
    """Words and unknown macros are names only where nothing else could stand."""
    bracketed = parser.peek() in ("(", "[", r"\{", GROUP)
    if written.undefined:
        harmless = before not in words.CLOSING and (
            bracketed or (parser.scope.in_document and first.text not in parser.step.trailing)
        )
        if first.text not in parser.step.leading and not harmless:
            raise refusal(first)
        parser.guess(f"the macro \\{written.name.letter} is not defined")
    elif first.text == TEXT and not bracketed and not written.subscript and first.words.islower():
        beside = bool(before) and before not in words.OPERATORS and not written.name.prefix
        typed = first.first.text.isalpha()  # then it is no remark
        if not typed and (beside or parser.starts_factor()):
            raise refusal(first)
        if not typed and (" " in first.words or first.words.endswith("s")):
            parser.guess(f'the words "{first.words[:40]}" may stand for anything')


def _under_accent(parser: Parser) -> Node | None:
    """An accent over more than a name, or a bar that conjugates."""
    atom = parser.atom
    try:
        written = read_name(Cursor([atom]))
    except Unreadable:
        inside = parser.take().args[0]
        if atom.text == r"\bar" and (parser.scope.complex or parser.step.has("i", r"\i", r"\langle")):
            return superscripts.conjugated(parser, parser.read(inside))
        return parser.opaque([atom.saying(atom.text)], parser.read(inside))
    if atom.text == r"\bar":
        start, written = parser.position, read_name(parser)
        plain = written.changed(accents=written.name.accents[:-1])
        if plain.text in parser.scope.complex:
            node = call("conjugate", lone(parser, plain))
            return node if written.exponent is None else parser.raised(node, written.exponent)
        parser.position = start
    return None


def _prefix(parser: Parser) -> str:
    """The Δ of Δx and the d of dx, unless they are numbers of their own."""
    text = parser.peek()
    if (
        text in _OPERATORS
        and (parser.peek(1) == "(" or is_function(parser.peek(1)))
        and _is_operator(parser, text)
    ):
        raise Unreadable(f"its {text} may be an operator; if it is a number, give it a range")
    if text not in (r"\Delta", r"\delta", "d", r"\d") or not parser.name_end(parser.position + 1):
        return ""
    if text == r"\d":
        return parser.take().text[1:]
    following = parser.atoms[parser.position + 1]
    spoken_for = text.lstrip("\\") in parser.scope.declared | parser.scope.defined
    if spoken_for or following.gap is Gap.SHOWN or (following.text == TEXT and text == "d"):
        return ""
    if text == "d" and (not parser.scope.in_document or "d" in parser.scope.sorts):
        return ""
    if parser.always(text, not parser.step.stands_alone(text)):
        return parser.take().text.lstrip("\\")
    return ""


def _is_operator(parser: Parser, text: str) -> bool:
    """Whether a lone claim has Δx beside Δ(xy), and no Δ by itself."""
    if parser.scope.in_document or text.lstrip("\\") in parser.scope.declared | parser.scope.defined:
        return False
    after = [atom.text for before, atom in parser.step.pairs if before.text == text]
    names = sum(map(starts_name, after))
    return names > 0 and names + after.count("(") + sum(map(is_function, after)) == parser.step.counts[text]


def lone(parser: Parser, written: Written) -> Node:
    text, name = written.text, written.name
    if name.letter in ("0", "1"):
        return ZEROS if name.letter == "0" else ONES if name.is_bold else arrays.identity(parser)
    if written.subscript and derivatives.is_partial(parser, written.subscript, name.letter):
        return derivatives.by_subscript(symbol(name.base), written.subscript)
    found = indices(parser, written)
    if constant := constants.value_of(parser, written, found):
        return constant
    if is_running(parser, written):
        if not found:
            return parser.opaque([*written.upper, *written.subscript])._replace(text=text)
        return Node(Op.ENTRY, found, name.base)
    return Node(Op.SYMBOL, found, text)
