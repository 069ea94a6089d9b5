"""Labels by which a reader finds an unnumbered display in a paper."""

import re

from stepcheck import place

TEXT = 0  # as a position: in the running text, not in a display


class Guide:
    """Knows the section that a derivation has reached.

    A position counts the displays from the numbered equation: forward for `after`, backward for `before`.
    Lines that no text separates are one display.
    """

    def __init__(self, paper):
        self.paper, self.current = paper, None

    def section(self, title, within=None):
        """`within` names the paper's section, if the title does not start with it."""
        self.paper.section(title)
        name = within or re.match(r"Appendix \w|\w(\.\d)?", title).group()
        self.current = f"§{name}" if name[0].isdigit() else "Appendix " + name.removeprefix("Appendix ")

    def after(self, number, position, words, origin=None):
        return self._place("after", number, position, words, origin)

    def before(self, number, position, words, origin=None):
        return self._place("before", number, position, words, origin)

    def added(self, label, words):
        """A step that the paper does not have, next to the one that `label` names."""
        return place(label, f"{self.current}: {words}", origin="added")

    def _place(self, side, number, position, words, origin):
        ordinal = {1: "1st", 2: "2nd", 3: "3rd"}.get(position, f"{position}th")
        where = "the text" if position == TEXT else f"{ordinal} display"
        return place(f"{side} {number}", f"{self.current}, {where} {side} ({number}): {words}", origin=origin)


def reconstructed(label, words=None):
    return place(label, words, origin="reconstructed")
