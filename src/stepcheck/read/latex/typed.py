"""Notation that is typed as it would be by hand or in a program: cos(x), 2^10, <=, x**2, (mod n), ⁿCₖ."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GROUP, HYPERGEOMETRIC, TEXT, Atom, Gap
from stepcheck.read.latex.tokens import Stream, Token, Unreadable
from stepcheck.read.latex.vocabulary import commands

if TYPE_CHECKING:
    from stepcheck.read.latex.layout import Reader

# A word such as asin or abs may be a times something, so those that start with an a are listed apart.
_WORDS = frozenset(word for word in words.KNOWN_WORDS | words.SELECTORS if len(word) > 2 and word[0] != "a")
_WORDS |= {"arctan", "arcsin", "arccos", "argmax", "argmin", "sqrt", "abs"}
_BEFORE_BRACKET = ("ln", "tr", "Tr", "Pr", "KL", "Re", "Im")
# No product is spelt so. The letter o is no variable, and i, u and y are too usual to count as vowels.
_SPOKEN = re.compile(r"\w+_\w+|[A-Z]?[a-z]*o[a-z]+|[A-Z][aei][a-t]{2,}|(?=.*[ae].+[ae]|.*ea)[a-z]{5,}")
_RUN_TOGETHER = re.compile(r"(sin|cos|tan|log|exp|ln)[^h]?[xyzn]")
_ABBREVIATION = re.compile(r"(s\.t|w\.p|i\.e|e\.g|a\.[se]|w\.r\.t|i\.i\.d)\.")
_PRIMES = re.compile(r"\\prime|\{( ?\\prime| ?')+ ?\}")
_CURRENCIES = commands("$ pounds euro") | {"€", "£"}
_PAIRS = {
    "<=": r"\le",
    ">=": r"\ge",
    r"\not=": r"\ne",
    "==": "?=",
    "=>": r"\implies",
    ":=": words.DEFINES,
    "=:": words.DEFINED_BY,
}
_FACTORS = frozenset({"(", "[", "{", *words.LETTERS, *words.ACCENTS, *words.ALPHABETS}) | commands(
    "frac sqrt binom left big Big bigl Bigl bm boldsymbol mathrm overrightarrow nabla int sum prod e i"
)
_BIG_LETTERS = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}
SIGNS = frozenset(
    {*"^_)*.:<>=!", r"\not", *_CURRENCIES, r"\bullet", r"\triangle"}
)  # that may start a shorthand


def word(reader: Reader, token: Token) -> bool:
    """Takes the cos of cos(x), the Var of Var[X] or the loss of loss = 3, typed with no backslash."""
    stream, said = reader.stream, token.text
    for part in stream.pending[:-20:-1]:
        if part.spaced or not (part.text.isalpha() or part.text == r"\_"):
            break
        said += part.text[-1]
    said = found[1] if (found := _RUN_TOGETHER.fullmatch(said)) else said
    after = stream.peek(len(said) - 1)
    called = after in ("(", "[", r"\left", r"\big", r"\Big")
    if reader.atoms and reader.atoms[-1].text.isalpha() and not token.spaced:
        is_word = called and said in _WORDS  # the sin of xsin(x)
    elif said in ("ln", "lim"):
        operand = after.isalnum() or after in _FACTORS or after in words.SPACES or after in ("|", "^")
        is_word = called or operand or (said, after) in (("lim", "_"), ("lim", r"\limits"))
    elif said in _WORDS or said in _BEFORE_BRACKET:
        is_word = called or said in words.SELECTORS or (said in _WORDS and after not in ("", "=", "+", "-"))
    else:
        is_word = len(said) > 2 and bool(_SPOKEN.fullmatch(said)) and said[1:] not in _WORDS
    if not is_word:
        return False
    for _ in said[1:]:
        stream.pop()
    if said in words.FUNCTIONS or said == "lim":
        reader.add(token, "\\" + said)
    else:
        reader.add(token, TEXT, label=said)
    return True


def shorthand(reader: Reader, token: Token, text: str) -> bool:
    """Reads what starts with the sign `text`, if it means more than TeX makes of it."""
    stream, atoms = reader.stream, reader.atoms
    following, last = stream.peek(), atoms[-1].text if atoms else ""
    if text in ("^", "_"):
        return _script(reader, token, last)
    if text in _CURRENCIES:
        return following.isdigit() or last.isdigit()
    if text == ")" and (start := _modulus_start(atoms)) is not None:
        atoms[start:] = [replace(atoms[start], text=r"\pmod", args=(tuple(atoms[start + 2 :]),))]
    elif text == following == "*" and atoms and stream.peek(1) not in ("", "*"):
        mark, found = stream.pop(), re.match(r"-?\d+(\.\d+)?|", reader.ahead())
        exponent = [stream.pop() for _ in (found[0] if found else "")]
        braced = [mark.saying("{"), *exponent, exponent[-1].saying("}")] if exponent else []
        stream.push([mark.saying("^"), *braced])
    elif text + following == "!=" and token.spaced and not stream.pending[-1].spaced:
        raise Unreadable(r"its != may be a factorial, or mean \ne")
    elif text == following == stream.peek(1) == ".":
        while stream.accept("."):
            pass
        reader.add(token, r"\dots")
    elif text == "." and (found := _ABBREVIATION.match(f"{last}.{reader.ahead()}")):
        del stream.pending[2 - len(found[0]) :]
        atoms[-1] = replace(atoms[-1], text=TEXT, words=found[0])
    elif text in (".", r"\bullet") and _multiplies(reader, token):
        reader.add(token, r"\cdot", label="." * (text == "."))
    elif text + following == ":&" and stream.peek(1) == "=":
        reader.add(stream.pop(), "&")
        reader.add(stream.pop(), words.DEFINES)
    elif text == r"\triangle" and not re.match("[A-Z]" if last.isupper() else "[A-Z]{3}", reader.ahead()):
        reader.add(token, r"\Delta")
    elif text + following in _PAIRS and not (text == ">" and _is_in_angles(atoms)):
        reader.add(token, _PAIRS[text + stream.pop().text])
    else:
        return False
    return True


def _multiplies(reader: Reader, token: Token) -> bool:
    """Whether a point stands between two factors, and neither in a number nor at the end of a sentence."""
    last, ahead = reader.atoms[-1].text if reader.atoms else "", reader.ahead()
    following = words.SYNONYMS.get(reader.stream.peek(), reader.stream.peek())
    starts = following.isalnum() or following in _FACTORS or following[1:] in words.FUNCTIONS
    if not starts or not (reader.after_operand or last == r"\nabla") or last == TEXT:
        return False
    if token.text != ".":
        return True
    if re.match(r"[ch]\.c\b|[lr]\.h\.s|h\.s|i\.i\.d|w\.r\.t|i\.d\.|r\.t\.", f"{last}.{ahead}"):
        return False
    if last.isdigit() and re.match(r"\d|[eE][-+]?\d|\(\d+\)|\\(bar|overline|dot)\b", ahead):
        return False
    after = reader.stream.pending[-1]
    if following.isdigit() and (token.spaced or reader.gap) and not after.spaced:  # the point of x .5
        return False
    ends = (
        last.isdigit() or "\n" in token.source.text[token.end : after.start] or re.match("[A-Z][a-z]", ahead)
    )
    return not (after.spaced and not token.spaced and ends)


def bracket(stream: Stream) -> list[Token]:
    """All of a round bracket that is typed where TeX wants braces, as in e^(a + b)."""
    opening = stream.pop()
    return [opening, *stream.until(")", "("), stream.last or opening]


def _is_in_angles(atoms: list[Atom]) -> bool:
    """Whether the last relation is the < of a typed <x>, which has no left side."""
    texts = ["=", *(atom.text for atom in atoms[-60:] if atom.text != "&")]
    place = max(at for at, text in enumerate(texts) if text in words.RELATIONS)
    return texts[place] == "<" and texts[place - 1] in words.RELATIONS | words.OPERATORS


def _transposed(reader: Reader, token: Token) -> bool:
    """Reads the ᵗA and the ᵗ(AB) of French texts."""
    stream = reader.stream
    if not re.match(r"(t|T|\\top|\{(t|T|\\top)\}) ?(\\! ?)?[A-Z(]", reader.ahead()):
        return False
    stream.argument()
    stream.accept(r"\!")
    operand = bracket(stream) if stream.peek() == "(" else [stream.pop()]
    stream.push([*operand, operand[-1].saying("^"), operand[-1].saying(r"\top")])
    return True


def _script(reader: Reader, token: Token, base: str) -> bool:
    stream = reader.stream
    if token.text == "_" and base in _BIG_LETTERS and stream.peek() == "{" and stream.peek(2) == "=":
        reader.atoms[-1] = reader.atoms[-1].saying(_BIG_LETTERS[base])  # Σ_{i=1}
    if stream.peek() == "(":
        reader.add(token, token.text, reader.inner(bracket(stream)))
        return True
    if (
        token.text == "^"
        and base != "e"
        and re.match(r"\{ ?\\underline ?(\w|\{[\w+-]+\}) ?\}", reader.ahead())
    ):
        length = reader.inner(stream.argument()[1:])
        reader.add(token, "^", (length[0].saying(r"\underline", length),))
        return True
    if base == "=" and re.match(r"\{(\(\d+\)\}|\\(eq)?ref\b)", reader.ahead()):  # the reason for a step
        return bool(stream.argument())
    if (
        token.text == "^"
        and (primes := _PRIMES.match(reader.ahead()))
        and (base in words.CLOSING or "'" in primes[0])
    ):
        stream.push([token.saying("'") for _ in stream.argument()])
        return True
    if stream.peek(1).isdigit() and (count := _unbraced_digits(token.text, base, reader.ahead())):
        reader.add(token, token.text, reader.inner([stream.pop() for _ in range(count)]))
        return True
    takes_it = base not in ("", "&", "(", "[") and base not in words.OPERATORS and base not in words.RELATIONS
    if takes_it and reader.gap is not Gap.SHOWN and not reader.after_empty_group:
        return False
    if not (found := re.match(r"(\w|\{\w+\}) ?([CPF]) ?_", reader.ahead())):
        return token.text == "^" and (reader.after_empty_group or not takes_it) and _transposed(reader, token)
    before, _, _, after = reader.argument(), stream.pop(), stream.pop(), reader.argument()
    reader.add(token, HYPERGEOMETRIC if found[2] == "F" else r"\binom", before, after)
    if found[2] == "P":  # ⁿPₖ is k! times ⁿCₖ
        ways = replace(reader.atoms[-1], gap=Gap.NONE)
        reader.atoms[-1] = reader.atoms[-1].saying(GROUP, (ways, ways.saying(GROUP, after), ways.saying("!")))
    return True


def _unbraced_digits(script: str, base: str, ahead: str) -> int:
    """How many tokens 2^10, 2^-1 and log_10 mean for their script, though TeX takes only one."""
    if not (found := re.match(r"-\d+|\d\d+(?![\d^])", ahead)):
        return 0
    if script == "_":
        return 2 * (base == r"\log" and found[0].startswith("10"))
    return len(found[0]) * (base.isdigit() or (found[0][1] == "0" and found[0][0] != "-"))


def _modulus_start(atoms: list[Atom]) -> int | None:
    """Where the "(mod n" that the atoms end with starts."""
    recent = range(len(atoms) - 3, max(-1, len(atoms) - 9), -1)
    return next((at for at in recent if atoms[at + 1].text == r"\bmod" and atoms[at].text == "("), None)


def unescaped(tokens: Sequence[Token]) -> Sequence[Token]:
    r"""Some Markdown wants `\\{` for `\{`. No formula has both that and `\\}` for another reason."""
    braces = {at for at, token in enumerate(tokens) if token.text in "{}" and not token.spaced}
    braces = {at for at in braces if at and tokens[at - 1].text == "\\\\"}
    if len({tokens[at].text for at in braces}) < 2:
        return tokens
    kept = ((at, token) for at, token in enumerate(tokens) if at + 1 not in braces)
    return [token.saying("\\" + token.text) if at in braces else token for at, token in kept]
