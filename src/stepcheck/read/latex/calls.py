"""Whether a bracket after a name makes a call or a product, and the call if it does."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import names, probability, special
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GIVEN, GROUP, TEXT, VERSUS, Atom, Gap, listed, outside, split, texts
from stepcheck.read.latex.cursor import Cursor, mentions
from stepcheck.read.latex.ranks import Rank
from stepcheck.read.latex.standard import is_customary, is_standard
from stepcheck.read.latex.step import OPENING, letter_of
from stepcheck.read.latex.tree import RUNNING, ZERO, Node, Op, number
from stepcheck.read.latex.written import Written
from stepcheck.sorts import Form, Sort

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


def called(parser: Parser, written: Written, first: Atom) -> Node | None:
    if parser.peek() == GROUP and parser.inside()[0].text in OPENING and len(outside(parser.inside())) == 2:
        parser.splice(parser.position, parser.position + 1, parser.inside())
    if parser.peek() == GROUP and written.undefined:
        groups = []
        while parser.peek() == GROUP:
            groups += parser.arguments(parser.take_inside())
        return Node(Op.APPLY, (Node(Op.LABEL), ZERO, *groups), written.text)
    if parser.peek() not in OPENING or not parser.inside() or not _is_call(parser, written, first):
        return None
    if written.word in ("O", "o") and not written.subscript and len(listed(parser.inside())) == 1:
        return Node(Op.ORDER, (parser.read(parser.take_inside()),), written.word)
    if node := special.printed(parser, written):
        return node
    if parser.peek() == r"\{":
        parser.guess(f"{written.name.letter} may be a transform, rather than a function of a number")
    return application(parser, written)


def application(parser: Parser, written: Written) -> Node:
    if written.exponent is not None and written.text in ("f", "g", "T") and parser.scope.lenient:
        parser.guess(f"a power of {written.text} may mean applying it again")
    order = number(written.primes) if written.primes else ZERO
    plain = written.changed(tag="")._replace(upper=())
    if written.upper and written.name.tag and _is_differentiated(parser, plain):
        written, order = plain, parser.read(written.upper)
    written = written.changed(primes=0)
    label = Node(Op.LABEL, names.indices(parser, written))
    if names.is_running(parser, written) and label.args:
        written = written.changed(
            subscript=RUNNING * bool(written.subscript), tag="()" if written.upper else written.name.tag
        )
    inside = parser.take_inside()
    if written.name.accents and written.name.letter not in conventions.DENSITIES | conventions.FUNCTIONS:
        inside = tuple(atom.saying(",") if atom.text == GIVEN else atom for atom in inside)  # x̂(k | k − 1)
    elif GIVEN in outside(inside) or (probability.is_density(parser, written) and written.name.letter == "p"):
        inside = probability.without_squares(inside)
    if probability.is_density(parser, written) and ";" in outside(inside) and GIVEN not in outside(inside):
        cut = len(split(inside, ";")[0])
        inside = (*inside[:cut], inside[cut].saying(GIVEN), *inside[cut + 1 :])
    settings = (split(item, "=") for item in listed(inside))
    if GIVEN not in outside(inside) and all(
        len(parts) == 1 or (len(parts) == 2 and len(parts[0]) < 3) for parts in settings
    ):
        arguments = tuple(parser.item(split(item, "=")[-1]) for item in listed(inside))  # x(t = 0)
    else:
        arguments = parser.arguments(inside)
    return Node(Op.APPLY, (label, order, *arguments), written.text)


def _is_differentiated(parser: Parser, written: Written) -> bool:
    """Whether f^{(n)}(x) is a derivative, rather than the n-th of several functions."""
    if len(listed(parser.inside())) > 1 or written.subscript:
        return False
    usual = written.text in conventions.FUNCTIONS or bool(parser.step.counts["'"] or parser.step.counts["!"])
    return (usual or parser.scope.defines(written.text)) and parser.always(
        ("derivative", written.text), usual
    )


def _is_call(parser: Parser, written: Written, first: Atom) -> bool:
    scope, inside, name, text = parser.scope, parser.inside(), written.name, written.unprimed
    bare = (letter_of(first), bool(written.subscript)) in parser.step.bare
    if written.word in ("O", "o") and not written.subscript:
        return text not in scope.declared and not bare and parser.peek() != r"\{"
    outer = outside(inside)
    if _is_list(parser, outer):
        return True
    if "," in outer and parser.peek() == "[":
        return False
    if written.text in parser.context.bound or name.letter in ("0", "1") or name.prefix == "d":
        return False
    sort = scope.sorts.get(text)
    declared = (
        sort == Sort() or (not scope.lenient and written.text in scope.declared and sort is None)
    ) and text not in scope.functions
    if declared:
        return False
    if (first.text == TEXT or written.undefined or (sort and sort.form is Form.DENSITY)) and not bare:
        return True
    closer = parser.closer[parser.position]
    after = parser.atoms[closer + 1].text if closer + 1 < len(parser.atoms) else ""
    # Nobody brackets a lone factor, unless to raise it to a power or to keep its sign apart.
    needless = not words.SIGNS & set(outer) and not (len(outer) > 1 and after in ("^", "!", "_"))
    simple = needless and (Cursor(inside).name_end(0) == len(inside) or texts(inside).isdigit())
    defined = any(map(scope.defines, (text, name.undotted[0]._replace(primes=0).key, name.base + "_"))) and (
        text in scope.functions
        or text + "(" in scope.definitions
        or name.base + "_(" in scope.definitions
        or name.undotted[1] > 0
    )
    known = (
        defined
        or text in scope.functions
        or (not bare and (bool(name.primes) or letter_of(first) in parser.step.called))
    )
    if parser.peek() == r"\{":
        return not bare and (name.font in ("cal", "scr", "frak") or known)
    if (
        parser.peek() == "["
        and not (simple or (needless and not bare and outer[1:] == ["(", ")"]))
        and not ((known or name.font in ("cal", "scr")) and parser.gap is Gap.NONE and not bare)
    ):
        return False
    if text == "delta" and not bare and any(mentions(inside, variable) for variable in parser.context.bound):
        return True  # Dirac's
    if parser.gap is Gap.SHOWN and not simple:
        return defined and parser.either("call", False)
    standard = is_standard(name)
    if standard and not bare:
        return parser.always(("call", text), True, rarely=True)
    lone_name = simple and not texts(inside).isdigit() and parser.gap is not Gap.SHOWN
    if simple and (known or not bare or lone_name or texts(inside) == "0"):
        return (
            (known and not bare)
            or text in conventions.FUNCTIONS
            or parser.either("call", True, rarely=not bare)
        )
    if written.text in names.CONSTANTS and not known:
        return False
    is_array = parser.rank(Node(Op.SYMBOL, (), text)) is not Rank.SCALAR
    if (written.exponent is not None and not (known or is_customary(name))) or (
        is_array and (bare or not known)
    ):
        return False
    if known or text in conventions.FUNCTIONS or standard:
        return (defined and not bare) or parser.always(("call", text), not bare)
    if bare:
        return False
    shifted = outer[1:2] in (["-"], ["+"]) and (
        outer[0] in ("t", "n") or (text == "delta" and words.is_letter(outer[0]))
    )
    if shifted and text in conventions.SIGNALS and parser.gap is Gap.NONE:
        return parser.always(("call", text), True)
    worded = bool(re.fullmatch(r"[A-Za-z]{4,}", name.subscript)) and not words.is_letter(
        "\\" + name.subscript
    )
    customary = is_customary(name) and (bool(name.subscript) or text in ("H", "Phi", "Theta", "W", "psi"))
    if is_customary(name) or worded or name.font in ("cal", "scr") or needless:
        likely = customary or worded or bool(name.font) or (needless and not {"/", r"\frac"} & set(outer))
        return parser.always(("call", text), likely)
    return False


def _is_list(parser: Parser, outer: list[str]) -> bool:
    """Whether a bracket holds what no factor could: several items, a condition or a relation."""
    if "," in outer:
        spelt = "".join(text if len(text) == 1 else "#" for text in outer)
        if not re.search(r"[-+#]", spelt) or re.search(r",(?!\d{3}(?!\d))|(?<!\d),", spelt):
            return parser.peek() != "[" or not parser.step.has_commutator
    return any(text in (";", GIVEN, VERSUS) or text in words.RELATIONS for text in outer)
