"""Commands that change how a formula looks, or remark on a part of it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    BLOCK,
    NOTE,
    TAG,
    TEXT,
    Atom,
    Atoms,
    Gap,
    latex_of,
    outside,
    split,
    texts,
    walk,
)
from stepcheck.read.latex.cursor import starts_name
from stepcheck.read.latex.tokens import Token, spelled
from stepcheck.read.latex.vocabulary import commands

if TYPE_CHECKING:
    from stepcheck.read.latex.layout import Reader

_IGNORED_WITH_ARGUMENT = commands(
    """label color vphantom vspace index footnote noalign marginnote marginpar todo cline rowcolor cellcolor
    require VerbatimInput tikzmark eqref"""
)
_BLANKS = commands("phantom hphantom hspace mspace")
_BOXES = commands("boxed Aboxed fbox emphbox tcboxmath answer cancel bcancel xcancel")
_MARKING = _BOXES | {r"\cancelto"}
TRANSPARENT = _BOXES | commands(
    """ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner mathit mathnormal smash lefteqn
    shoveleft shoveright mathclap mathllap mathrlap substack highlight mathpunct vcenter rlap llap mathlarger
    mathsmaller hl uline uuline doubleunderline red blue green purple orange"""
)
_WITH_STYLE = commands("textcolor colorbox mathcolor class cssId htmlClass style scalebox")
_ARROWS = {r"\xrightarrow": r"\to", r"\xLeftrightarrow": r"\iff"}
_ARROWS |= dict.fromkeys(commands("xRightarrow xLongrightarrow"), r"\implies")
_STACKED = {(r"\underset", r"\sim"): r"\vec", (r"\overset", r"\sim"): r"\tilde"}
_STACKED |= {(r"\overset", arrow): r"\vec" for arrow in commands("to rightarrow rightharpoonup")}
_WIDE = re.compile(r"[1-9]\d*\.?\d* ?(cm|em|in)|\d\d+ ?(mm|pt)|0?\.\d+ ?[ci]")
_NOT_A_VALUE = frozenset(
    {TEXT, BLOCK, r"\times", "O", "o"}
)  # a label with these is a word, a size or an order


def _takes_limits(atoms: Atoms) -> bool:
    word = texts(atoms).replace("\\", "").replace(" ", "")
    return (
        word in words.SELECTORS
        or atoms[0].text in words.BIG_OPERATORS
        or word in ("mathbbE", "E", "Pr")
        or atoms[0].text in (r"\Sigma", r"\Pi")
    )


def brace(reader: Reader, token: Token) -> None:
    content = reader.argument()
    if reader.stream.peek() == ("_" if "under" in token.text else "^"):
        mark = reader.stream.pop()
        label = reader.argument()
        if repeated := _repeated(content, label):
            content = repeated
        elif equation := _stated(content, Atom("=", first=mark, last=mark), label):
            reader.notes.append(Atom(NOTE, (equation,), first=token, last=reader.stream.last or token))
    set_off(reader, token, content)


def _repeated(content: Atoms, label: Atoms) -> Atoms:
    """A sum or a product of equal things with dots, of which the label says how many there are."""
    count = tuple(takewhile(lambda atom: atom.text != TEXT, label))
    sign = next((text for text in ("+", r"\cdot", r"\times") if text in outside(content)), "")
    items = [item for part in split(content, r"\dots") for item in split(part, sign) if item]
    if r"\dots" not in outside(content) or len(items) < 2 or len(set(map(latex_of, items))) != 1:
        return ()
    pattern = r"\d*[A-Za-z]?([-+]\w)?" if count != label else r"[A-Za-z]([-+]\w)?"  # 2n alone may be a value
    own = {atom.text for atom in walk(content) if atom.text.isalpha()}
    counts = count and re.fullmatch(pattern, texts(count)) and own.isdisjoint(texts(count))
    if not counts or (sign != "+" and words.SIGNS & set(outside(content))):
        return ()
    left, right, times = (replace(content[0].saying(text), gap=Gap.NONE) for text in ("(", ")", r"\cdot"))
    item = (left, *items[0], right)
    return (left, *count, right, times, *item) if sign == "+" else (*item, left.saying("^", count))


def set_off(reader: Reader, token: Token, content: Atoms) -> None:
    """Places what a box, a brace or a stroke sets off. The digits beside it may be factors."""
    after_digit = reader.atoms and reader.atoms[-1].text.isdigit() and reader.gap is not Gap.SHOWN
    if after_digit and content and content[0].text.isdigit() and words.SIGNS.isdisjoint(outside(content)):
        reader.gap = Gap.SEAM
    reader.place(token, content)
    if content and reader.atoms[-1].text.isdigit() and reader.stream.peek().isdigit():
        reader.gap = Gap.SEAM


def _stated(content: Atoms, sign: Atom, label: Atoms) -> Atoms:
    """The equation between a term and the label of its brace, unless that is a count or a remark."""
    if not (content and label) or words.RELATIONS & set(outside(content)) or "&" in outside(content):
        return ()
    if label[0].text in words.EQUATING and label[1:]:
        sign, label = label[0], label[1:]
    elif label[-1].text in words.EQUATING and label[1:]:
        sign, label = label[-1], label[:-1]
    elif r"\dots" in outside(content) or _is_remark(label):
        return ()
    if label[0].text == TEXT or words.RELATIONS & set(outside(label)):
        return ()
    if sign.text in (words.DEFINES, words.DEFINED_BY):
        return (*label, sign.saying(words.DEFINES), *content)
    is_name = not texts(label).isdigit() and all(atom.text in ("_", "^", "'") for atom in label[1:])
    return (*label, sign, *content) if is_name else (*content, sign, *label)


def _is_remark(label: Atoms) -> bool:
    numbering = re.fullmatch(r"[1-9]|\(.{1,5}\)|I+|\*+", texts(label))
    return bool(numbering) or any(atom.text in _NOT_A_VALUE or atom.words for atom in label)


def _is_noted(base: Atoms, remark: str) -> bool:
    """Whether a lone quantity has its size, or words, above or below it."""
    quantity = base and (starts_name(base[0].text) or base[0].text in (BLOCK, r"\frac"))
    return bool(quantity and re.search(r"\\(times|text|mbox|uparrow|downarrow)", remark))


def stacked(reader: Reader, token: Token) -> None:
    tokens, base = reader.stream.argument(), reader.argument()
    remark = spelled(tokens)
    if token.text == r"\underset" and base and _takes_limits(base):
        reader.extend(base)
        reader.add(token, "_", reader.inner(tokens))
    elif token.text != r"\underset" and base and _takes_limits(base):
        reader.extend(base)
        reader.add(token, "^", reader.inner(tokens))
    elif len(base) == 1 and starts_name(base[0].text) and (accent := _STACKED.get((token.text, remark))):
        reader.add(token, accent, base)
    elif (len(base) > 1 or _is_noted(base, remark)) and not words.RELATIONS & set(outside(base)):
        set_off(reader, token, base)  # a term with a note
    elif len(base) != 1 or (base[0].text not in words.RELATIONS and base[0].text not in words.CONNECTIVES):
        reader.add(token, token.text, base, reader.inner(tokens))
    elif base[0].text != "=":
        reader.add(token, base[0].text)
    elif re.search(r"(?i)def|\\Delta|triangle", remark):
        reader.add(token, words.DEFINES)
    else:
        # Any other formula over the sign may say in what sense it holds: in law, in a limit, for x = 0.
        qualified = re.search(r"[?!=]|\\(to|rightarrow|ll|gg|approx|cdot)\b|^\W*(\\\w+)?\W*[dD]\W*$", remark)
        reader.add(token, "?=" if qualified else "=")


def long_equals(reader: Reader, token: Token) -> None:
    reader.stream.optional()
    remark = [token.saying("{"), *reader.stream.argument(), token.saying("}")]
    reader.stream.push([token.saying(r"\overset"), *remark, token.saying("=")])


def optioned(reader: Reader, token: Token) -> None:
    reader.stream.optional()


def arrow(reader: Reader, token: Token) -> None:
    reader.stream.optional()
    reader.stream.argument()
    reader.add(token, _ARROWS[token.text])


def dropped(reader: Reader, token: Token) -> None:
    reader.stream.accept("*")
    if token.text in (r"\color", r"\textcolor", r"\mathcolor"):
        reader.stream.optional()
    size = spelled(reader.stream.argument())
    if token.text == TAG:
        reader.add(token, TAG, label=size.replace("$", ""))
    elif token.text == r"\hspace" and _WIDE.match(size):
        reader.add(token, r"\quad")
    elif token.text in _BLANKS:
        reader.gap = Gap.SHOWN
    elif token.text in _WITH_STYLE:
        transparent(reader, token)


def transparent(reader: Reader, token: Token) -> None:
    tokens = [part for part in reader.stream.argument() if part.text != "$"]
    word = "".join(part.text for part in tokens)
    is_word = len(word) > 2 or word in words.KNOWN_WORDS or (word.istitle() and len(word) > 1)
    if token.text in (r"\mathop", r"\mathit") and word.isalpha() and is_word:
        reader.stream.push([token.saying(r"\operatorname"), token.saying("{"), *tokens, token.saying("}")])
    elif token.text in _MARKING:
        set_off(reader, token, reader.inner(tokens))
    else:
        reader.place(token, reader.inner(tokens))


def overlay(reader: Reader, token: Token) -> None:
    """A slide of beamer's is read as it stands at the end."""
    slides = reader.stream.until(">") if reader.stream.accept("<") else [token.saying("-")]
    if token.text == r"\only" and spelled(slides[-1:]) != "-":
        reader.stream.argument()


def replaced(reader: Reader, token: Token) -> None:
    """What is struck out, with an arrow to its value, is still what the formula says."""
    reader.stream.argument()
    transparent(reader, token)


def skip(reader: Reader, token: Token) -> None:
    if length := re.match(r" ?=? ?-?[\d.]+ ?(pt|[cm]m|e[mx]|in|mu)?", reader.ahead()):
        del reader.stream.pending[-len(length[0].replace(" ", "")) :]
    reader.gap = Gap.SHOWN
    if length and token.text == r"\hskip" and _WIDE.match(length[0].strip()):
        reader.add(token, r"\quad")


def number(reader: Reader, token: Token) -> None:
    rest, reader.stream.pending = reader.stream.pending[::-1], []
    reader.add(token, TAG, label=spelled(rest).strip("(){} "))


HANDLERS: dict[str, Callable[[Reader, Token], None]] = {
    r"\cancelto": replaced,
    r"\eqno": number,
    **dict.fromkeys(commands("only uncover visible onslide alert action"), overlay),
    **dict.fromkeys(_ARROWS, arrow),
    **dict.fromkeys(commands("kern mkern hskip mskip penalty postdisplaypenalty"), skip),
    **dict.fromkeys(commands("underbrace overbrace underbracket overbracket"), brace),
    **dict.fromkeys(commands("overset underset stackrel"), stacked),
    **dict.fromkeys([*_IGNORED_WITH_ARGUMENT, *_BLANKS, TAG, *_WITH_STYLE], dropped),
    **dict.fromkeys(commands("bbox MoveEqLeft"), optioned),
    r"\xlongequal": long_equals,
    **dict.fromkeys(TRANSPARENT, transparent),
}
