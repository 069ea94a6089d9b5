"""Superscripts that are a part of a name, as those of θ^{new}, x^{(i)} and x^* are, and no power."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex.atoms import Atoms, outside, texts
from stepcheck.read.latex.cursor import label
from stepcheck.read.latex.ranks import OF_MATRICES, Rank
from stepcheck.read.latex.tree import Node, Op
from stepcheck.read.latex.vocabulary import is_letter
from stepcheck.read.latex.written import Written

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


def settled(parser: Parser, written: Written) -> Written:
    """Moves into the name a superscript that is no power."""
    exponent, name = written.exponent, written.name
    loose = not (exponent or parser.scope.in_document or parser.peek() == "(")
    if written.upper and loose and _is_also_plain(parser, written):
        parser.guess("its bracketed power may be a rising one, or a label")
        return written.changed(tag="")._replace(upper=(), exponent=written.upper)
    if texts(written.upper) in ("3", "4", "5") and f"{name.letter}'" in parser.step.written:  # y⁽⁴⁾
        return written.changed(tag="", primes=int(texts(written.upper)))._replace(upper=())
    if not exponent or (name.letter == "e" and not name.font and not written.subscript):
        return written
    if exponent[0].text == "*":
        if _conjugates(parser, written):
            return written
        starred = written.changed(accents=(*name.accents, "star"))
        return settled(parser, starred._replace(exponent=exponent[1:] or None))
    if name.tag:
        return written
    of_legendre = name.letter in ("P", "Q") and written.subscript and parser.peek() == "("
    usual = not parser.scope.in_document or name.subscript in conventions.DEGREES
    if of_legendre and not re.match(r"2$|\(", texts(exponent)) and parser.always("Legendre's order", usual):
        return written.with_upper(exponent)
    closer = next((at for at, atom in enumerate(exponent) if atom.text in ")]"), 0)
    if exponent[0].text in "([" and closer > 1 and texts(exponent[closer + 1 :]) in ("", "2", *OF_MATRICES):
        index = exponent[1:closer]
        steps = (
            index[0].text.lstrip("\\") in conventions.STEPS or "," in outside(index) or texts(index).isdigit()
        )
        twin = any(re.fullmatch(r"[(\[]\\?\w+[)\]]", script) for script in parser.step.superscripts)
        power = any(script[0] == texts(index)[0] for script in parser.step.superscripts if script.isalpha())
        called = parser.peek() == "(" and (bool(written.subscript) or name.letter in conventions.FUNCTIONS)
        likely = (steps and not power) or twin or called or name.is_bold
        if parser.always(("upper index", name.letter), likely):
            return written.with_upper(index, exponent[closer + 1 :])
    elif _is_word(parser, exponent, bool(name.subscript or name.accents) and parser.scope.in_document):
        return written.changed(tag=label(exponent))._replace(exponent=None)
    elif _is_upper_index(parser, written) or _is_numbered(parser, written):
        return written.with_upper(exponent)
    return written


def _is_also_plain(parser: Parser, written: Written) -> bool:
    """Whether x^{(2)} stands beside x, and no other x^{(n)}, so that it is a power."""
    step = parser.step
    uppers = sum(count for script, count in step.superscripts.items() if script[:1] in "([")
    plain = step.counts[written.name.letter] > uppers == 1 and not (written.name.font or parser.context.bound)
    return plain and parser.always("bracketed power", True)


def _conjugates(parser: Parser, written: Written) -> bool:
    step, name = parser.step, written.name
    if written.text in parser.scope.complex or name.base in parser.scope.complex:
        return True
    if written.changed(accents=(*name.accents, "star")).text in parser.scope.defined:
        return False
    on_brackets = any(before.text in ")]" and texts([atom]) == "^*" for before, atom in step.pairs)
    modulus = re.search(rf"\\lvert\\?{re.escape(name.letter)}", step.written) and r"\rvert^2" in step.written
    imaginary = step.has(r"\Re", r"\Im", r"\ket", r"\bra", r"\i", r"\dagger")
    if not (on_brackets or modulus or imaginary):
        return False
    subtracted = "-" + name.letter in step.written.replace("\\", "")  # |x − x*|² is about an optimum
    return parser.always("a star conjugates", on_brackets or imaginary or not subtracted)


def _is_word(parser: Parser, exponent: Atoms, labelled: bool) -> bool:
    """As in θ^{new}, β^{OLS} and π_t^e: letters that the step uses nowhere else."""
    word = texts(exponent)
    if len(word) == 1 and word.isalpha():
        return labelled and word not in conventions.EXPONENTS | {"H"} and parser.step.is_only_raised(word)
    if not (len(word) == len(exponent) > 1 and word.isalpha()) or not (
        word.isupper() or (len(word) > 2 and re.search("[aeiou]", word))
    ):
        return False
    raised = "".join(script * count for script, count in parser.step.superscripts.items() if script.isalpha())
    shared = sum(parser.step.counts[letter] > raised.count(letter) for letter in set(word))
    return shared <= (len(word) - 1) // 2


def _is_numbered(parser: Parser, written: Written) -> bool:
    """As x^0 and x^1 are in a document, unless they stand among other powers."""
    if not parser.scope.in_document or texts(written.exponent or ()) not in ("0", "1"):
        return False
    step, letter = parser.step, re.escape(written.name.letter)
    powers = re.search(rf"{letter}(_.)?\^[^01T\\]|\)\^[^2T\\]|^\\?{letter}\^.=(1|\\?{letter})$", step.written)
    if powers and not step.has(r"\dots"):
        parser.guess(f"the superscripts of {written.name.letter} may only number it")
    return parser.always("numbered", not (powers or step.has(r"\binom")))


def _is_upper_index(parser: Parser, written: Written) -> bool:
    """As in x^μ beside x_μ, the iterate x^{k+1} of a vector, and the u_i^{n+1} of a difference scheme."""
    exponent, step = written.exponent or (), parser.step
    letters = [atom.text.lstrip("\\") for atom in exponent if is_letter(atom.text)]
    if not letters or texts(exponent).lstrip("-") in ("T", "H"):
        return False
    if len(letters) == len(exponent) and set(letters) <= conventions.RAISED_INDICES:
        free = set(letters).isdisjoint(parser.context.bound)
        lowered = free and all(step.in_subscripts[atom.text] for atom in exponent)
        greek = all(len(letter) > 1 for letter in letters)
        tensor = greek and (len(letters) > 1 or lowered or letters[0] == "mu")
        if tensor and parser.always("tensor", lowered or {"mu", "nu"} <= set(letters)):
            return True
    of_index = len(letters) == len(exponent) and "i" in letters and set(letters) <= conventions.INDICES
    if of_index and "i" not in parser.context.bound and parser.scope.in_document:  # nobody raises to √−1
        return parser.always("upper indices", True)
    if not re.fullmatch(r"(\\ell|[nktlijm])([-+](\d|1/2|\\frac12))?", texts(exponent)):
        return False
    if parser.rank(Node(Op.SYMBOL, (), written.text)) is Rank.COLUMN:
        return texts(exponent) != "t" or not parser.starts_factor() or not step.is_only_raised("t")
    marching = letters[0] in "nk" and bool(re.search(r"\\Delta[tx]", step.written))
    return (marching or bool(written.subscript)) and parser.always(
        "upper indices", marching, rarely=not marching
    )
