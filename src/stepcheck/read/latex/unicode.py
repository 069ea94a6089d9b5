"""Mathematics typed in Unicode, as the tokens that LaTeX would have had."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from stepcheck.read.latex.tokens import Token

_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_FONTS = {"BOLD": r"\mathbf", "DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "FRAKTUR": r"\mathfrak"}
_ROOTS = {"√": "2", "∛": "3", "∜": "4"}
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar", "\u0307": r"\dot"}
_ACCENTS |= {"\u0308": r"\ddot", "\u20d7": r"\vec"}
_KEPT = "ℓℏℜℑϵϑϕϱϖ"  # letters in their own right, though Unicode derives them from others
_SPELT = {"°": ("^", r"\circ"), "″": ("'", "'"), "℃": ("^", r"\circ", "C")}


def in_latex(tokens: Sequence[Token]) -> Sequence[Token]:
    if all(token.text.isascii() for token in tokens):
        return tokens
    made: list[Token] = []
    for script, group in groupby(filter(_is_visible, tokens), _script):
        run = list(group)
        if script:
            inside = (token.saying(unicodedata.normalize("NFKC", token.text)) for token in run)
            made += [run[0].saying(script), run[0].saying("{"), *inside, run[-1].saying("}")]
            continue
        for token in run:
            if token.text in _ACCENTS and made:
                made.insert(-1, made[-1].saying(_ACCENTS[token.text]))
            else:
                made += (token.saying(text) for text in _spelt(token.text))
    return list(_with_roots(made))


def _is_visible(token: Token) -> bool:
    return len(token.text) > 1 or unicodedata.category(token.text) != "Cf"


def _kind(character: str) -> str:
    return unicodedata.decomposition(character).partition(" ")[0]


def _script(token: Token) -> str:
    return _SCRIPTS.get(_kind(token.text), "") if len(token.text) == 1 else ""


def _spelt(character: str) -> Sequence[str]:
    if len(character) > 1 or character.isascii() or character in _KEPT:
        return (character,)
    if character in _SPELT:
        return _SPELT[character]
    kind, plain = _kind(character), unicodedata.normalize("NFKC", character)
    if kind == "<fraction>":
        above, _, below = plain.partition("⁄")
        return (r"\frac", "{", *above, "}", "{", *below, "}")
    if kind == "<font>":
        font = next((font for word, font in _FONTS.items() if word in unicodedata.name(character)), None)
        return (font, "{", plain, "}") if font else (plain,)
    return (plain if len(plain) == 1 else character,)


def _with_roots(tokens: list[Token]) -> Iterator[Token]:
    """√ takes a whole number or a whole bracket, which TeX's root would not."""
    ends: list[int] = []
    for index, token in enumerate(tokens):
        if token.text in _ROOTS:
            degree = ("[", _ROOTS[token.text], "]") if token.text != "√" else ()
            yield from map(token.saying, (r"\sqrt", *degree, "{"))
            ends.append(_radicand_end(tokens, index + 1))
        else:
            yield token
        while ends and ends[-1] <= index:
            ends.pop()
            yield token.saying("}")


def _radicand_end(tokens: list[Token], start: int) -> int:
    depth = 0
    for index in range(start, min(len(tokens), start + 500)):
        text, following = tokens[index].text, tokens[index + 1].text if index + 1 < len(tokens) else ""
        depth += (text in "({") - (text in ")}")
        in_number = (text.isdigit() and (following.isdigit() or following == ".")) or text == "."
        if depth <= 0 and not in_number and text not in _ROOTS and text != r"\left":
            return index
    return start
