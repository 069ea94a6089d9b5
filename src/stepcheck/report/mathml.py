"""LaTeX to MathML, which browsers typeset with no script, font download or network."""

import html
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from xml.etree.ElementTree import Element, fromstring, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from stepcheck.report.packages import in_core_latex

# The converter also knows \href and \style; a formula must stay a formula.
LAYOUT_ATTRIBUTES = frozenset(
    """accent columnalign columnspacing depth display displaystyle fence form height linethickness lspace
    mathvariant maxsize minsize movablelimits rowspacing rspace scriptlevel stretchy width""".split()  # noqa: SIM905
)
OPENING, CLOSING, SIGNS = set("([{⟨⌊⌈"), set(")]}⟩⌋⌉"), set("+−")
BEFORE_A_PREFIX = OPENING | SIGNS | set("=,<>≤≥≠≈≡→")
SCRIPTS = {"msub": 1, "msup": 1, "msubsup": 2}
LIMITS_BELOW = {"msub": "munder", "msubsup": "munderover"}
FIRST_MARK = 0xF0000  # of a plane for private use, so that no document holds these characters
MARKED = re.compile(rf"\\overset\{{\\text\{{[{chr(FIRST_MARK)}-\U000ffffd]\}}\}}")


@dataclass(frozen=True)
class Mark:
    text: str
    style: str
    hint: str


def marked(sign: str, index: int) -> str:
    """LaTeX for a relation sign that carries the mark of that index, among those given to `typeset`."""
    return rf"\overset{{\text{{{chr(FIRST_MARK + index)}}}}}{{{sign}}}"


def typeset(latex: str, marks: Sequence[Mark] = ()) -> Markup:
    """A run of <math> elements. Browsers never break a line inside one, so a long formula comes in pieces."""
    try:
        [row] = convert_to_element(in_core_latex(latex))
    except Exception:  # the converter's errors have no common base
        return Markup("<code>{}</code>").format(MARKED.sub("", latex))
    for element in row.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if name in LAYOUT_ATTRIBUTES}
        element.text = element.text and html.unescape(element.text)  # it writes characters as references
    for element in row.iter():
        _adjust(element)
        _use_alphabet(element)
    for element in list(row.iter("mover")):
        _put_mark(element, marks)

    pieces = [Element("math", displaystyle="true")]
    for element in row:
        if len(pieces[-1]) > 2 and _may_start_a_line(element):
            pieces.append(Element("math", displaystyle="true"))
        pieces[-1].append(element)
    return Markup("".join(tostring(piece, encoding="unicode") for piece in pieces))


def _may_start_a_line(element: Element) -> bool:
    head = element[0] if element.tag in ("msup", "msubsup", "munderover") else element
    return (
        "sign" in element.get("class", "")
        or head.get("form") == "infix"
        or head.get("class") == "function"
        or head.text in ("∑", "∏", "∫")
    )


def _put_mark(sign: Element, marks: Sequence[Mark]) -> None:
    above = "".join(sign[-1].itertext()) if len(sign) else ""
    if len(above) == 1 and 0 <= (index := ord(above) - FIRST_MARK) < len(marks):
        sign[-1] = Element("mtext", {"class": "mark"})
        sign[-1].text = marks[index].text
        sign.attrib = {"class": f"sign is-{marks[index].style}", "title": marks[index].hint}


def _use_alphabet(element: Element) -> None:
    """Browsers ignore `mathvariant`, and a bold vector would look like a scalar."""
    variant = element.get("mathvariant", "normal").replace("bold-italic", "bold italic").upper()
    if variant == "NORMAL" or len(element.text or "") != 1:
        return
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(element.text or "", ""))
    for spelling in (f"MATHEMATICAL {variant} {name}", f"{variant} {name}"):  # ℝ and ℒ have the older names
        with suppress(KeyError):
            element.text = unicodedata.lookup(spelling)
            return


def _adjust(element: Element) -> None:
    """Spacing and limits as TeX would set them."""
    text = element.text or ""
    if (scripts := SCRIPTS.get(element.tag)) and len(element) > scripts + 1:  # as on a matrix in brackets
        (base := Element("mrow")).extend(element[:-scripts])
        element[:-scripts] = [base]
    if element.tag == "mtext":
        element.text = re.sub(r"\\(?=[&%#_$])", "", text)
    if element.tag == "mtext" or (element.tag in ("mi", "mo") and len(text) > 1 and text.isalpha()):
        element.attrib |= {"class": "function"} | (
            {"lspace": "0", "rspace": "0"} if element.tag == "mo" else {}
        )
    elif element.tag == "mo" and text in OPENING | CLOSING | {"|"}:
        element.attrib |= {"lspace": "0", "rspace": "0"}
    elif element.tag in LIMITS_BELOW and element[0].text in ("∑", "∏", "lim"):
        element.tag = LIMITS_BELOW[element.tag]
    elif text == "∞":
        element.tag = "mi"
    if element.tag == "mrow":
        _brace_arguments(element)
        for before, child in zip([None, *element], element, strict=False):
            if child.text in SIGNS:
                child.set("form", "prefix" if before is None or before.text in BEFORE_A_PREFIX else "infix")


def _brace_arguments(row: Element) -> None:
    r"""A command that the converter does not know is shown as typed, and so not as \nicefrac12."""
    unknown = False
    for child in row:
        if unknown and child.tag == "mrow":
            child[:] = [fromstring("<mtext>{</mtext>"), *child, fromstring("<mtext>}</mtext>")]
        else:
            unknown = (child.text or "").startswith("\\")
