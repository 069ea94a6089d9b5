"""Whether a bracket after a name makes a call or a product, and the call if it does."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import constants, numbers, probability, special
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import GIVEN, GROUP, TEXT, VERSUS, Atom, Gap, listed, outside, split, texts
from stepcheck.read.latex.cursor import SCRIPTS, Cursor, mentions, starts_name
from stepcheck.read.latex.ranks import Rank
from stepcheck.read.latex.standard import is_customary, is_standard, is_tabled
from stepcheck.read.latex.step import OPENING, letter_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import RUNNING, ZERO, Node, Op, number
from stepcheck.read.latex.variables import indices, is_running
from stepcheck.read.latex.vocabulary import LETTERS
from stepcheck.read.latex.written import Written
from stepcheck.sorts import Form, Sort

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


def called(parser: Parser, written: Written, first: Atom) -> Node | None:
    if parser.peek() == GROUP and parser.inside()[0].text in OPENING and len(outside(parser.inside())) == 2:
        parser.splice(parser.position, parser.position + 1, parser.inside())
    if parser.peek() == GROUP and written.undefined:
        groups: list[Node] = []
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
    if written.exponent is not None and written.text in conventions.ITERATED:
        parser.doubt(f"a power of {written.text} may mean applying it again")
    order = number(written.primes) if written.primes else ZERO
    plain = written.changed(tag="")._replace(upper=())
    if written.upper and written.name.tag and _is_differentiated(parser, plain):
        written, order = plain, parser.read(written.upper)
    written = written.changed(primes=0)
    label = Node(Op.LABEL, indices(parser, written))
    if is_running(parser, written) and label.args:
        written = written.changed(
            subscript=RUNNING * bool(written.subscript), tag="()" if written.upper else written.name.tag
        )
    inside = parser.take_inside()
    while (parser.peek(-1), parser.peek()) == ("]", "[") and len(parser.inside()) < 4:  # a[i][j]
        inside += (parser.atom.saying(","), *parser.take_inside())
    if written.name.accents and written.name.letter not in conventions.DENSITIES | conventions.FUNCTIONS:
        inside = tuple(atom.saying(",") if atom.text == GIVEN else atom for atom in inside)  # x̂(k | k − 1)
    elif GIVEN in outside(inside) or (probability.is_density(parser, written) and written.name.letter == "p"):
        inside = probability.without_squares(inside)
    density = probability.is_density(parser, written) and (
        written.name.letter.islower() or not written.subscript
    )
    if density and ";" in outside(inside) and GIVEN not in outside(inside):
        cut = len(split(inside, ";")[0])
        inside = (*inside[:cut], inside[cut].saying(GIVEN), *inside[cut + 1 :])
    settings = (split(item, "=") for item in listed(inside))
    if GIVEN not in outside(inside) and all(not rest or len(name) < 3 for name, *rest in settings):
        arguments = tuple(parser.item(split(item, "=")[-1]) for item in listed(inside))  # x(t = 0)
    else:
        arguments = parser.arguments(inside)
    return Node(Op.APPLY, (label, order, *arguments), written.text)


def _is_differentiated(parser: Parser, written: Written) -> bool:
    """Whether f^{(n)}(x) is a derivative, rather than the n-th of several functions."""
    if len(listed(parser.inside())) > 1 or written.subscript:
        return False
    usual = written.text in conventions.FUNCTIONS or parser.step.has("'", "!")
    return (usual or parser.scope.defines(written.text)) and parser.always(
        ("derivative", written.text), usual
    )


def _is_call(parser: Parser, written: Written, first: Atom) -> bool:
    scope, name, text = parser.scope, written.name, written.unprimed
    bare = (letter_of(first), bool(written.subscript)) in parser.step.bare
    outer = outside(parser.inside())
    if written.word in ("O", "o") and not written.subscript:
        return text not in scope.declared and not bare and parser.peek() != r"\{"
    if text in ("i", "j") and re.search(
        rf"(e\^|\\exp(\(|\[|\\\{{)?)[-+]?\d?(\\pi)?{text}[(\[]", parser.step.written
    ):
        return False  # √−1
    if _is_list(parser, outer):
        return True
    if "," in outer and parser.peek() == "[":
        return False
    if _is_ranged_function(parser, written, first) and not bare:
        if text not in scope.complex:
            raise Unreadable(
                f"where makes {text} a number, and yet it is called; say {text}(x) there, or write a dot"
            )
        return True
    if _is_number(parser, written):  # "the constant z" may still be written z(θ), and θ needs no bracket
        lone = scope.in_document and not bare and len(outer) == 1 and words.is_letter(outer[0])
        return (
            lone and text in scope.sorts and text not in parser.context.bound and parser.either("call", True)
        )
    is_word = first.text == TEXT or written.undefined or scope.sorts.get(text) == Sort(Form.DENSITY)
    if is_word and not bare:
        return True
    known = text in scope.functions or name.undotted[0].key in scope.functions
    known |= not bare and (bool(name.primes) or letter_of(first) in parser.step.called)
    if parser.context.in_signal and not bare and parser.peek() == "(":
        is_signal = text in conventions.UNIT_STEPS | conventions.FUNCTIONS or text == "delta"
        if is_signal and mentions(parser.inside(), conventions.TIME):
            return True
    if _shifts_argument(parser, first, outer):
        return not bare or parser.always(("call", text), True)
    if parser.peek() == "(":
        return _before_round_bracket(parser, written, known, bare)
    # Square and curly brackets hold arguments only where nothing else explains them.
    if _is_lone(parser) and parser.peek() == "[":
        return _before_round_bracket(parser, written, known, bare)
    whole_call = parser.peek() == "[" and outer[1:] == ["(", ")"]
    if bare or parser.gap is Gap.SHOWN:
        return False
    if name.font in ("cal", "scr", "frak") or (parser.gap is Gap.NONE and (known or whole_call)):
        return True
    if parser.peek() == "[" and len(name.letter) > 1 and name.letter.istitle():  # as Θ[1 − x] may be
        return parser.either("call", known)
    counters = conventions.COUNTING.union(parser.context.bound)
    counts = all(text.lstrip("\\") in counters or text in "+-_0123456789" for text in outer)  # h[n − k]
    return counts and parser.peek() == "[" and parser.always(("call", text), True)


def _shifts_argument(parser: Parser, first: Atom, outer: list[str]) -> bool:
    """As the bracket of u(x + h) does, in a step that has u(x)."""
    start = texts(parser.inside()[:1])
    shifted = outer[1:2] in (["+"], ["-"]) and not start.isdigit() and start != texts([first])
    return shifted and parser.gap is not Gap.SHOWN and start in parser.step.called.get(letter_of(first), ())


def _is_ranged_function(parser: Parser, written: Written, first: Atom) -> bool:
    """As f is in a lone claim about f(x), where `f complex` or `f > 0` is stated."""
    scope, text = parser.scope, written.unprimed
    if scope.in_document or text not in scope.declared & conventions.ARBITRARY_FUNCTIONS - {
        *parser.context.bound
    }:
        return False
    return any(map(words.is_letter, parser.step.called.get(letter_of(first), ())))


def _is_number(parser: Parser, written: Written) -> bool:
    """Whether a name is bound, is a differential, or has been declared to be a number."""
    scope, name = parser.scope, written.name
    if written.text in parser.context.bound or name.letter in ("0", "1") or name.prefix == "d":
        return True
    sort = scope.sorts.get(written.unprimed)
    ranged = sort is None and not scope.in_document and written.text in scope.declared
    return (sort == Sort() or ranged) and written.unprimed not in scope.functions


def _is_needless(parser: Parser) -> bool:
    """Nobody brackets a product, unless to raise it to a power."""
    outer, after = outside(parser.inside()), parser.after_bracket()
    return not words.SIGNS & set(outer) and not (len(outer) > 1 and after in ("^", "!", "_"))


def _is_lone(parser: Parser) -> bool:
    inside = parser.inside()
    upper = inside[-1].text == "^" and texts(inside[-1].args[0])[:1] in ("(", "*")
    upper &= parser.after_bracket() != "^"  # the bracket of A(k^*)² is needed
    if inside[-1].text == "'" and parser.after_bracket() == "^":  # and so is that of λ(y')²
        return False
    return Cursor(inside).name_end(0) == len(inside) - upper or texts(inside).isdigit()


def _before_round_bracket(parser: Parser, written: Written, known: bool, bare: bool) -> bool:
    """`known`: it is called elsewhere. `bare`: the step also has it with no bracket."""
    name, text, inside = written.name, written.unprimed, parser.inside()
    if text == "delta" and not bare and mentions(inside, *parser.context.bound):
        return True  # Dirac's
    if parser.gap is Gap.SHOWN and not _is_lone(parser):
        return known and parser.either("call", False)
    if is_standard(name) and not bare:
        return parser.always(("call", text), True, rarely=True)
    if _is_lone(parser):
        if not known and (texts(inside).lstrip("\\") == text or (text in constants.USUAL and bare)):
            return False
        if bare and not known and (parser.gap is Gap.SHOWN or texts(inside).strip("0").isdigit()):
            return False  # a number put in, as in g(2) + g
        sure = (known and not bare) or text in conventions.FUNCTIONS
        return sure or parser.either("call", True, rarely=not bare)
    if known or text in conventions.FUNCTIONS or is_standard(name):
        if bare and parser.rank(Node(Op.SYMBOL, (), text)) is not Rank.SCALAR:
            return False
        return (parser.scope.defines(text) and not bare) or parser.always(("call", text), not bare)
    is_array = parser.rank(Node(Op.SYMBOL, (), text)) is not Rank.SCALAR
    raised = written.exponent is not None and (not is_customary(name) or text in conventions.ACTIVATIONS)
    if bare or is_array or raised or text in constants.USUAL:
        return False
    return _looks_called(parser, written)


def _looks_called(parser: Parser, written: Written) -> bool:
    """Decides by looks, for a name of which nothing is known and that always stands before a bracket."""
    name, text, outer = written.name, written.unprimed, outside(parser.inside())
    shifted = outer[1:2] in (["-"], ["+"]) and (
        outer[0] in ("t", "n") or (text == "delta" and words.is_letter(outer[0]))
    )
    worded = bool(re.fullmatch(r"[A-Za-z]{4,}", name.subscript)) and "\\" + name.subscript not in LETTERS
    indexed = bool(name.subscript or name.tag)
    fraction = bool({"/", r"\frac"} & set(outer))
    if "".join(outer[:2]) in ("1+", "1-") and (name.subscript or parser.scope.defines(text)):
        return parser.always(("call", text), False)  # P₂(1 + r) is far more often a product
    linear = any(starts_name(a) and starts_name(b) for a, b in pairwise(t for t in outer if t not in SCRIPTS))
    likely = (
        (shifted and text in conventions.SIGNALS)
        or (
            linear
            and parser.after_bracket() != "^"
            and text in conventions.ACTIVATIONS
            and parser.scope.in_document
        )
        or worded
        or name.font in ("cal", "scr")
        or (is_customary(name) and (indexed or conventions.is_capital(text) or text == "psi"))
        or (_is_needless(parser) and (not fraction or name.is_upper or is_tabled(name)))
    )
    if likely or is_customary(name) or _is_needless(parser):
        return parser.always(("call", text), likely)
    if not parser.scope.in_document and (indexed or conventions.is_capital(name.letter)):
        if is_tabled(name) and parser.always(("call", text), indexed and name.subscript != "0"):
            return True
        parser.guess(f"{name.letter} may be a function")
    return False


def _is_list(parser: Parser, outer: list[str]) -> bool:
    """Whether a bracket holds what no factor could: several items, a condition or a relation."""
    if "," in outer and not numbers.groups_digits(outer):
        return parser.peek() == "(" or not parser.step.has_commutator
    return any(text in (";", GIVEN, VERSUS) or text in words.RELATIONS for text in outer)
