"""Arithmetic that is typed as plain text, as in "the total is 12 + 30 = 42"."""

import re

from stepcheck.read.latex.tokens import Source, Token, tokenise

_NUMBER = r"[$£€]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?%?"
_OPERAND = rf"(?:\( ?)*-?{_NUMBER}(?: ?\))*"
_OPERATION = rf"(?: ?[-+−–*×÷/·] ?| x ){_OPERAND}"
START = r"(?<![\w.,\\$])\(*[$£€]?\d(?=[-\d .,$£€%()+*/×÷x·−–]{2,300}=)"
_SUM = re.compile(rf"{_OPERAND}(?:{_OPERATION})+(?: ?= ?{_OPERAND}(?:{_OPERATION})*)+")
# Words can be operators and operands too, as in "half of 6 + 1 = 4" and "= 2 million".
_BEFORE = re.compile(
    r"(?:^[-+*> \t]*|[=:;(]|[a-z][.,] |\*\*"
    r"|\b(?:is|are|be|was|were|so|thus|gets?|ha[sd]|have|gives|makes|because|since|total of)\b) *$",
    re.IGNORECASE | re.MULTILINE,
)
_AFTER = re.compile(
    r"\**(?:$|[.,;:)](?!\d)(?!\.)| (?!(?:\w+illion|thousand|hundred|dozen|times|plus|minus|over|and|of|with"
    r"|remainder|mod\w*|per ?cent|divided|multiplied|pi)\b)[(a-z]{2})",
    re.IGNORECASE | re.MULTILINE,
)
_SPELT = str.maketrans({"$": " ", "£": " ", "€": " ", "%": "!", "x": "*", "–": "-"})


def sum_at(source: Source, start: int, stop: int) -> list[Token]:
    """Its tokens; none unless an equation in numbers alone starts there, and stands clear of all else."""
    text = source.text
    found = _SUM.match(text, start, min(stop, start + 1000))
    line = text[max(0, start - 100) : start].rpartition("\n")[2]
    if not (found and _BEFORE.search(line)):
        return []
    typed = found[0]
    while typed.endswith(")") and typed.count(")") > typed.count("("):
        typed = typed[:-1].rstrip()
    if typed.count("(") != typed.count(")") or not _AFTER.match(text, start + len(typed)):
        return []
    tokens = tokenise(source, start, text=typed.translate(_SPELT))
    return [token.saying(r"\%") if token.text == "!" else token for token in tokens]
