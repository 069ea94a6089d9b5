"""LaTeX to MathML, which browsers typeset with no script, font download or network."""

import html
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

# The converter also knows \href and \style; a formula must stay a formula.
LAYOUT_ATTRIBUTES = frozenset(
    """accent columnalign columnspacing depth display displaystyle fence form height linethickness lspace
    mathvariant maxsize minsize movablelimits rowspacing rspace scriptlevel stretchy width""".split()  # noqa: SIM905
)


def typeset(latex: str) -> Markup:
    try:
        root = convert_to_element(rf"\displaystyle {latex}")
    except Exception:  # the converter's errors have no common base
        return Markup("<code>{}</code>").format(latex)
    for element in root.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if name in LAYOUT_ATTRIBUTES}
        element.text = element.text and html.unescape(element.text)  # it writes characters as references
        if element.tag == "mi" and element.text and element.text.isascii() and len(element.text) > 1:
            element.set("class", "function")
    return Markup(tostring(root, encoding="unicode"))
