"""Collects the blocks that a reader finds, and keeps track of the frames that they lie in."""

import re
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from stepcheck.errors import InputError
from stepcheck.read.documents.blocks import (
    Annotation,
    Block,
    Break,
    Display,
    Frame,
    Inline,
    Kind,
    Problem,
    Prose,
    Reference,
)
from stepcheck.read.documents.numbering import CHAPTER, SUBSECTION, Numbering
from stepcheck.read.latex.tokens import Piece, Token

NEVER_CLOSED = "a display is never closed, so it was not checked"
MAX_DEPTH = 200  # of environments and lists

# The names that authors give to environments and headings, in English and a few other languages.
_NAMES = {
    Kind.THEOREM: """theorem thm theo lemma lem proposition prop corollary cor coro claim conjecture fact
        satz korollar théorème lemme corollaire teorema lema proposición corolario""",
    Kind.DEFINITION: "definition defn def defi dfn notation assumption axiom définition definición",
    Kind.PROOF: "proof pf prf beweis preuve démonstration demostración dimostrazione",
    Kind.EXAMPLE: "example eg exa exm exmp counterexample beispiel exemple ejemplo esempio exemplo",
    Kind.EXERCISE: """exercise ex exer exc problem prob question homework hw task
        aufgabe übung exercice ejercicio esercizio problema""",
    Kind.SOLUTION: "solution sol soln answer lösung solución soluzione corrigé",
    Kind.CASE: "case subcase fall cas caso",
    Kind.REMARK: "remark rem rmk note aside warning tip hint footnote admonition bemerkung remarque",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_STATED_BY = {Kind.PROOF: (Kind.THEOREM,), Kind.SOLUTION: (Kind.EXERCISE, Kind.EXAMPLE)}
_STATEMENTS = (Kind.THEOREM, Kind.DEFINITION, Kind.EXAMPLE, Kind.EXERCISE)
_TITLE = re.compile(r"[\W\d]*([^\W\d]+)\s*(?:$|[\d.:(—–$-]|[A-Z]\b|[IVX]+\b|(of|to|for)\b)")
_RUN_IN = re.compile(
    r"\s*([^\W\d]{3,15})(?: ?(?:\d+(?:\.\d+)*+[a-z]?|[A-Z]|[IVX]+|[ivx]+)\b ?(?:[.:()—–]|[A-Z]|$)"
    r"| ?(?:\([^()]{0,80}\) ?)?[.:]| ?$)"
)
_RUN_IN_LEVEL, _CASE_LEVEL = 20, 21  # below every heading


def kind_named(name: str) -> Kind | None:
    """That of an environment or a directive, such as `thm*`, `myexample` or `prf:lemma`."""
    word = re.sub(r"^(prf:|callout-|my)|(box|env|-start)?\*?$", "", name.lower())
    return _KINDS.get(word) or (_KINDS.get(word[1:]) if len(word) > 3 else None)


def kind_titled(title: str) -> Kind | None:
    """That of "Example 2" or "Proof of Lemma 1", but not of "Problem statement" or "Solution of a cubic"."""
    found = _TITLE.match(title)
    kind = _KINDS.get(found[1].lower()) if found else None
    return None if found and found[2] and kind is not Kind.PROOF else kind


class _Open(NamedTuple):
    name: str
    frame: Frame  # an environment of layout alone has that of its parent
    level: int | None = None  # of a heading; anything else has an explicit end


class Outline:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.numbering = Numbering()
        self.words: Callable[[str], str] = str  # makes plain words of the reader's markup
        self.said: list[str] = []  # markup since the last formula
        self._content: list[str | Inline | Reference] = []
        self._open = [_Open("", Frame(Kind.DOCUMENT))]
        self._closed: Frame | None = None  # the last statement that ended
        self._is_title = False

    @property
    def frame(self) -> Frame:
        return self._open[-1].frame

    def inside(self, names: Container[str]) -> str | None:
        """The innermost open environment among `names`."""
        return next((entry.name for entry in reversed(self._open) if entry.name in names), None)

    def refer(self, reference: Reference) -> None:
        self._end_words()
        self._content.append(reference)

    def inline(self, opening: Token, end: int, pieces: list[Piece]) -> None:
        self._end_words()
        self._content.append(Inline(opening, end, self._open[-1].frame, pieces))

    def display(self, opening: Token, end: int, pieces: list[Piece], labels: Sequence[str] = ()) -> None:
        self.flush()
        self.blocks.append(display := Display(opening, end, self.frame, pieces))
        self.numbering.divide(display, labels)

    def annotation(self, place: Token, text: str) -> None:
        self.flush()
        self.blocks.append(Annotation(place, text))

    def problem(self, place: Token, reason: str) -> None:
        self.blocks.append(Problem(place, reason))

    def paragraph(self) -> None:
        self.flush()
        if self.blocks and self.blocks[-1] is not Break.PARAGRAPH:
            self.blocks.append(Break.PARAGRAPH)

    def _end_words(self) -> None:
        if self.said:
            if words := self.words("".join(self.said)):
                self._content.append(words)
            self.said.clear()

    def flush(self) -> None:
        """Ends the prose that is being collected."""
        self._end_words()
        content, self._content = self._content, []
        if content and (len(content) > 1 or content[0] != " "):
            if isinstance(content[0], str) and not self._is_title:
                self._run_in(content[0], content)
            self.blocks.append(Prose(content, self.frame))
        self._is_title = False

    def _run_in(self, words: str, content: list[str | Inline | Reference]) -> None:
        """A paragraph that starts with "Proof." or "Case 1:" opens a frame, as a heading would."""
        found = _RUN_IN.match(words)
        kind = _KINDS.get(found[1].lower()) if found and found[1][0].isupper() else None
        if not found or kind in (None, Kind.REMARK) or (kind is self.frame.kind is Kind.SOLUTION):
            return
        if found[0].strip() == found[1] and len(content) > 1 and kind is not Kind.CASE:
            return  # "Theorem \ref{...} shows"
        assert kind
        level = _CASE_LEVEL + (found[1].lower() == "subcase") if kind is Kind.CASE else _RUN_IN_LEVEL
        self._end_headings(level)
        self._begin("", kind, found[0].strip(), level)
        for part in content:
            if isinstance(part, Inline):
                part.frame = self.frame

    def heading(self, level: int, name: str, title: str) -> None:
        """Levels count from a chapter's, 0. The prose that comes next is the title's own."""
        self.paragraph()
        kind = kind_titled(title) or (Kind.CHAPTER if level <= CHAPTER else Kind.SECTION)
        self._end_headings(level)
        self._begin(name, kind, title, level)
        self._is_title = True

    def begin(self, name: str, kind: Kind | None, title: str = "") -> None:
        """An environment, a directive, a list or an item. Without a kind it makes no frame."""
        if kind:
            self.paragraph()
            if kind in _STATEMENTS:
                self._end_headings(_RUN_IN_LEVEL)
            self._begin(name, kind, title, None)
        else:
            self._push(_Open(name, self.frame))

    def _begin(self, name: str, kind: Kind, title: str, level: int | None) -> None:
        last = self._closed
        follows = (
            last if last and last.kind in _STATED_BY.get(kind, ()) and last.parent is self.frame else None
        )
        self._push(_Open(name, Frame(kind, name, title, self.frame, follows, len(self.blocks)), level))

    def _push(self, entry: _Open) -> None:
        if len(self._open) > MAX_DEPTH:
            raise InputError(f"environments or lists are nested more than {MAX_DEPTH} deep")
        self._open.append(entry)

    def end(self, name: str, keep: bool = False) -> None:
        """Closes the innermost `name` and all that is open in it; with `keep`, only the latter."""
        index = next((i for i in range(len(self._open) - 1, 0, -1) if self._open[i].name == name), None)
        if index is not None:
            if keep or self.frame is not self._open[index - 1].frame:
                self.paragraph()
            self._close(index + keep)

    def _end_headings(self, level: int) -> None:
        """Layout that is left open, as a slide or a column, does not keep a heading from ending another."""
        for index in range(len(self._open) - 1, 0, -1):
            entry = self._open[index]
            if entry.level is None and (level > SUBSECTION or entry.frame is not self._open[index - 1].frame):
                break
            if entry.level is not None:
                if entry.level < level:
                    break
                self._close(index)

    def _close(self, index: int) -> None:
        while len(self._open) > index:
            frame = self._open.pop().frame
            if frame is not self.frame and frame.kind in _STATEMENTS:
                self._closed = frame

    def finish(self) -> list[Block]:
        self.flush()
        self._close(1)
        return self.blocks
