"""Letters with a value of their own: e, i and π, the unit vectors, Pauli's matrices, δ and ε with indices."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BLOCK, split, walk
from stepcheck.read.latex.step import Step
from stepcheck.read.latex.tree import EULER, ONE, PI, ZERO, E, I, Node, call, matrix, negated
from stepcheck.read.latex.variables import is_running
from stepcheck.read.latex.vocabulary import is_letter
from stepcheck.read.latex.written import Written

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

USUAL = {"e": E, "i": I, "pi": PI}
NUMBERS = USUAL | {"j": I, "gamma": EULER}
AXES = tuple(matrix(*([ONE if row == axis else ZERO] for row in range(3))) for axis in range(3))

_IMAGINARY = re.compile(
    r"e\^-?(\d|\\[a-z]*?pi|\\omega)*i|(?<![_a-z])i\\(hbar|sin|omega|pi|theta|(var)?phi)|\\pii"
)
_EULER = re.compile(r"e\^(?!T|\\top)|(1/|\\frac1)e|\\(log|ln|exp|lim)|!")
_CURRENT = re.compile(r"\\(nabla\\(cdot|times)|partial(_t)?)\\(mathbf|vec)j")  # no constant is differentiated
_IJK = re.compile(r"(mathbf|vec|hat)\\?(j|i.*(mathbf|vec|hat)k)")
_PAULI = {
    "x": matrix((ZERO, ONE), (ONE, ZERO)),
    "y": matrix((ZERO, negated(I)), (I, ZERO)),
    "z": matrix((ONE, ZERO), (ZERO, negated(ONE))),
}


def value_of(parser: Parser, written: Written, indices: tuple[Node, ...]) -> Node | None:
    text, word, step = written.text, written.word, parser.step
    if text in NUMBERS:
        return None if text in parser.context.bound else _number(parser, text)
    if parser.scope.defines(text):
        return None
    if word == "delta" and len(indices) == 2 and _is_kronecker(parser, written):
        return call("KroneckerDelta", *indices)
    if word in ("epsilon", "varepsilon") and len(indices) == 3:
        term = parser.peek(-3) in words.SIGNS and not parser.starts_factor()  # the error of a regression
        if parser.always("Levi-Civita", not term or step.counts["\\" + word] > 1):
            return call("LeviCivita", *indices)
    if written.name.letter == "sigma" and written.name.subscript in _PAULI and not written.name.is_bold:
        quantum = step.has(r"\ket", r"\hbar") or not step.outside_subscripts.isdisjoint(("i", r"\i"))
        return _PAULI[written.name.subscript] if quantum and parser.always("Pauli", True) else None
    return _unit_vector(parser, written) if written.name.is_bold or written.name.accents else None


def _unit_vector(parser: Parser, written: Written) -> Node | None:
    name, step = written.name, parser.step
    if name.accents not in ((), ("hat",)) or name.primes or name.tag or name.prefix:
        return None
    if not parser.scope.in_document and not parser.scope.sorts.keys().isdisjoint((name.key, name.base)):
        return None
    in_space, length = step.has(r"\times", r"\nabla"), _length_of_columns(step)
    if name.letter in "ijk" and not name.subscript:
        axis, evident = "ijk".find(name.letter), bool(_IJK.search(step.written))
        evident &= not _CURRENT.search(step.written)
        several = False
    elif name.letter == "e" and name.subscript:
        axis = max("xyz".find(name.subscript), "123".find(name.subscript))
        evident = step.has(r"\times") or name.subscript in conventions.COORDINATES
        several = len(set(re.findall(r"e_([123])", step.written))) > 1
    elif name.accents and not name.subscript:
        hatted = set(re.findall(r"hat(?:\\mathbf|\\vec)?([xyz])", step.written))
        axis = "xyz".find(name.letter)
        evident = in_space and (len(hatted) > 1 or (hatted == {"z"} and name.is_bold))
        several = len(hatted) > 1
    else:
        return None
    if axis >= 0 and (evident or (several and axis < length)) and parser.always("unit vectors", True):
        if not evident:
            parser.guess("its basis may not be the standard one")
        in_plane = length == 2 and axis < 2 and not in_space
        return AXES[axis].having(*AXES[axis].args[:2]) if in_plane else AXES[axis]
    unit = name.is_bold and name.letter != conventions.RADIUS and (name.accents or name.subscript)
    if unit and (in_space or step.has(r"\cdot")):
        parser.guess("it does not say which of its vectors are orthonormal")
    return None


def _length_of_columns(step: Step) -> int:
    """Of the step's written-out vectors, if they agree and hold no unit vectors; or else 0."""
    blocks = [atom.args[0] for atom in step.all if atom.text == BLOCK]
    if any(atom.text in ("&", r"\hat", r"\mathbf", r"\vec") for block in blocks for atom in walk(block)):
        return 0
    lengths = {sum(map(bool, split(block, r"\\"))) for block in blocks}
    lengths |= {row.count(",") + 1 for row in re.findall(r"\\langle([^()]*?,[^()]*?)\\rangle", step.written)}
    return lengths.pop() if len(lengths) == 1 and lengths <= {2, 3} else 0


def _number(parser: Parser, text: str) -> Node | None:
    scope = parser.scope
    likely = _is_likely_constant(parser, text)
    evident = scope.in_document and text == "i" and _IMAGINARY.search(parser.step.written)
    if not evident and (text in scope.declared or text in scope.defined or text in scope.sorts):
        likely = False if scope.in_document and text in USUAL else None
    if likely is None or not ((likely and text in USUAL) or parser.always(text, likely)):
        return None
    return NUMBERS[text]


def _is_likely_constant(parser: Parser, letter: str) -> bool | None:
    """None if the letter cannot be the constant here."""
    step, written = parser.step, parser.step.written
    match letter:
        case "i":
            counts = step.in_subscripts["i"] or re.search(r"^i=|[=<>(\[]i[)\],]|\[i[-+]", written)
            return bool(_IMAGINARY.search(written) or not counts)
        case "j" if not step.in_subscripts["j"]:
            return bool(
                re.search(r"j(\\[oO]mega|2\\pi|\\sin)|(e\^|\\exp[(\[]?)-?\d?j|\d[-+](j\d|[\d.]+j)", written)
            )
        case "e":
            if _EULER.search(written):
                return True
            letters = sum(map(is_letter, step.outside_subscripts))
            variable = letters > 2 or re.search(r"\\partiale|\\dote|^e=[^\d]", written)
            return not (step.raises_to("T", r"\top") or (parser.scope.in_document and variable))
        case "gamma" if step.counts[r"\gamma"] == 1:
            if re.search(r"\\psi\(|\\Gamma'|\\Ei|\\Ci", written):
                return True
            beside = bool(re.search(r"\\(lim|int|sum).*\\l(n|og)", written))
            return None if parser.scope.in_document else beside
    return letter == "pi" or None


def _is_kronecker(parser: Parser, written: Written) -> bool:
    """The δ of δ_{mn} or δ_{n,0}, in a step that computes with those letters."""
    if is_running(parser, written):
        return True
    step, letters = parser.step, [atom.text for atom in walk(written.subscript) if is_letter(atom.text)]
    elsewhere = step.outside_subscripts | conventions.INDICES
    used = all(letter in elsewhere or step.in_subscripts[letter] > 1 for letter in letters)
    return bool(letters) and used and parser.always("Kronecker", True)
