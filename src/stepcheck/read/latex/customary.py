"""What a macro stands for nearly everywhere. One gets here only if its definition is missing."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.tokens import Token
from stepcheck.read.latex.vocabulary import commands

if TYPE_CHECKING:
    from stepcheck.read.latex.layout import Reader

_GREEK = "|".join(sorted(letter[1:] for letter in words.LETTERS))
_LETTER = f"[A-Za-z]|{_GREEK}"
# By the name of the macro. The @ is the letter in that name.
_BY_NAME = {
    "degree": r"^ \circ",
    "half": r"\frac 1 2",
    "infin": r"\infty",
    "given": r"\mid",
    "rd|dint": r"\d",
    "ri": r"\i",
    "ue": r"\e",
    "cbrt": r"\sqrt [ 3 ]",
    "bf?one": r"\mathbf 1",
    "bf?zero": r"\mathbf 0",
    "d([xyztruVA]|theta|phi|omega|Omega|tau)": r"\d { @ }",
    "dd([xt])": r"\frac d { d @ }",
    "pp([xyzt])": r"\frac \partial { \partial @ }",
    r"([EPRNZQC])\1|bb([A-Z])": r"\mathbb @",
    "(?:cal|mc|c)([A-Z])|([A-Z])cal": r"\mathcal @",
    rf"(?!b[abcefim]$|bar|\w?bb)(?:bf|bm|mb|bs|bold|b)({_LETTER})|([A-Z])mat|mat([A-Z])": r"\mathbf @",
    f"vec({_LETTER})|(?![bu]vec)({_LETTER})vec": r"\vec @",
    f"hat({_LETTER})|({_LETTER})hat": r"\hat @",
    f"bar({_LETTER})|(?![dhH]bar)({_LETTER})bar": r"\bar @",
    f"tilde({_LETTER})|({_LETTER})tilde": r"\tilde @",
    f"([xyzqr]|{_GREEK})dot": r"\dot @",
    f"([xyzqr]|{_GREEK})ddot": r"\ddot @",
}
# Before an argument in braces.
_OF_GROUPS = {
    **dict.fromkeys(commands("mb mbf bs bb bo bv mat vect vector bvec"), r"\mathbf"),
    **dict.fromkeys(commands("uvec unitvec uv vh"), r"\vu"),
    **dict.fromkeys(commands("inner inprod iprod innerprod"), r"\dotp"),
    r"\ol": r"\bar",
    r"\wh": r"\hat",
    r"\wt": r"\tilde",
    r"\mc": r"\mathcal",
    r"\Abs": r"\abs",
    r"\Norm": r"\norm",
}
_TRANSPOSES = commands("T tran trans transp transpose")
_UNNUMBERED = commands("non nn nonum")
_DISPLAY_STYLES = commands("ds dsp dps dis disp")


@lru_cache(maxsize=4096)
def _by_name(name: str) -> list[str]:
    for pattern, meaning in _BY_NAME.items():
        if found := re.fullmatch(pattern, name):
            letter = next(filter(None, found.groups()), "")
            return meaning.replace("@", "\\" * (len(letter) > 1) + letter).split()
    return []


def expanded(reader: Reader, token: Token, text: str) -> bool:
    """Puts back the customary meaning of an unknown command, if it has one here."""
    stream, following = reader.stream, words.SYNONYMS.get(reader.stream.peek(), reader.stream.peek())
    if text in _UNNUMBERED:
        return following in ("", r"\\") and (text != r"\nn" or reader.after_operand)
    if text in _DISPLAY_STYLES:
        return following in words.BIG_OPERATORS or following == r"\frac"
    if text in _OF_GROUPS and following == "{":
        meaning = [_of_group(reader, text)]
    elif text in _TRANSPOSES and reader.after_operand and following != "{" and reader.atoms[-1].text != "^":
        meaning = ["^", r"\top"] * (text != r"\T" or not reader.atoms[-1].text.isdigit())
    elif text == r"\inf":
        meaning = [r"\infty"] * (not following)
    elif text == r"\im":
        meaning = [r"\i"] * (following not in ("(", "{", r"\left"))
    else:
        meaning = _by_name(text[1:])
    stream.push([token.saying(part) for part in meaning])
    return bool(meaning)


def _of_group(reader: Reader, text: str) -> str:
    stream = reader.stream
    group = [stream.pop(), *stream.until("}")]
    stream.push([*group, stream.last or group[0]])
    inside = "".join(token.text for token in group[1:])
    if text == r"\bb" and inside in ("E", "R"):
        return r"\mathbb"
    has_cells = any(token.text in ("&", r"\\") for token in group)
    return r"\pmqty" if has_cells and _OF_GROUPS[text] == r"\mathbf" else _OF_GROUPS[text]
