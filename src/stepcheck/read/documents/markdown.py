"""Reads Markdown. The parser tells code from prose; the dollars are found as MathJax finds them."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from markdown_it import MarkdownIt

from stepcheck.read.documents.blocks import (
    DISPLAYS,
    Annotation,
    Block,
    Break,
    Display,
    Document,
    Problem,
    Prose,
)
from stepcheck.read.documents.project import read_text
from stepcheck.read.latex.macros import Expander
from stepcheck.read.latex.tokens import Source, Token, tokenise

_PARSER = MarkdownIt("commonmark", {"html": False}).disable(["inline", "lheading"])
_NAMES = "|".join(map(re.escape, sorted(DISPLAYS)))
_OPENING = re.compile(
    r"(?P<comment><!--)|(?P<tag><(?:pre|code|script|style)\b)|(?P<code>`+(?!`))|(?P<blank>\n[ \t]*(?=\n))"
    rf"|(?P<display>\$\$|\\\\?\[|\\begin\{{(?:{_NAMES})\}})|(?P<inline>\$|\\\()|\\."
)
# Pandoc's rule, by which "from $5 to $8" is no formula; "$ x $" is one if both ends are loose.
_INLINE = re.compile(
    r"\$((?:[^\s$\\]|\\.)(?:(?:[^$\\]|\\.)*?(?:[^\s$\\]|\\.))?| [^$\n]* )\$(?!\d)|\\\((.*?)\\\)"
)
_ANNOTATION = re.compile(r"\s*stepcheck\s*:(.*)", re.IGNORECASE | re.DOTALL)
_OPTIONS = re.compile(r"(?:[ \t]*:\w+:.*\n)*(?:---\n(?:.*\n)*?---\n)?")
_LONGEST_INLINE, _LONGEST_DISPLAY = 1_000, 30_000


def read_markdown(path: Path) -> Document:
    return Document(blocks_of([Source(str(path), read_text(path))]), [path])


def blocks_of(sources: list[Source]) -> list[Block]:
    """The sources share their macros, as the cells of a notebook do."""
    expander = Expander()
    blocks = [block for source in sources for block in _Scanner(source, expander).blocks()]
    return [*(Problem(*problem) for problem in expander.problems), *blocks]


class _Scanner:
    def __init__(self, source: Source, expander: Expander) -> None:
        self.source, self.text, self.expander = source, source.text, expander
        self.parts: list[str | list[Token]] = []
        self.position = 0
        self.unclosed: set[str] = set()

    def blocks(self) -> Iterator[Block]:
        starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        found = [t for t in _PARSER.parse(self.text) if t.type in ("fence", "code_block", "heading_open")]
        prose = ("{note}", "{admonition}", "{prf:", "{exercise", "{solution", "{tip}", "{hint}", "{dropdown}")
        found = [token for token in found if not token.info.startswith(prose)]
        fence, fences = len(self.text), []
        for token in reversed(found):
            fence = starts[token.map[0]] if token.map and token.type == "fence" else fence
            fences.append(fence)
        for token, fence in zip(found, reversed(fences), strict=True):
            assert token.map
            start, end = (starts[line] for line in token.map)
            yield from self.scan(start, fence)
            if self.position > start:
                continue  # it lies inside a formula or a comment
            yield from self.flush()
            if token.type == "heading_open":
                yield Break.SECTION if token.tag <= "h3" else Break.TOPIC
                continue
            if token.info.strip() in ("math", "{math}"):
                first = starts[token.map[0] + 1]
                options = _OPTIONS.match(self.text, first, end)
                last = starts[token.map[0] + 1 + token.content.count("\n")]
                yield self.display(start, options.end() if options else first, last)
            self.position = end
        yield from self.scan(len(self.text), len(self.text))
        yield from self.flush()

    def flush(self) -> Iterator[Block]:
        if any(not isinstance(part, str) or part.strip() for part in self.parts):
            yield Prose(self.parts)
        self.parts = []

    def say(self, end: int) -> None:
        said = re.sub(r"\s+", " ", re.sub(r"[*_>]", "", self.text[self.position : end]))
        if self.parts and isinstance(last := self.parts[-1], str) and len(last) < 1000:
            self.parts[-1] = last + said
        else:
            self.parts.append(said)
        self.position = max(self.position, end)

    def place(self, start: int) -> Token:
        return Token("", False, self.source, start, start)

    def find(self, closing: str, start: int, end: int) -> int:
        """Remembers what is absent from the rest of the text, so as not to seek it again and again."""
        found = -1 if closing in self.unclosed else self.text.find(closing, start, end)
        if found < 0 and end >= len(self.text):
            self.unclosed.add(closing)
        return found

    def scan(self, stop: int, fence: int) -> Iterator[Block]:
        """Reads up to `stop`. A formula may run past it, but not past the next code fence."""
        text = self.text
        while found := _OPENING.search(text, self.position, stop):
            self.say(start := found.start())
            self.position = after = found.end()
            if found["blank"]:
                yield from self.flush()
                yield Break.PARAGRAPH
            elif found["comment"] and (end := self.find("-->", after, len(text))) >= 0:
                self.position = end + 3
                if annotation := _ANNOTATION.match(text, after, end):
                    yield from self.flush()
                    yield Annotation(self.place(start), annotation[1].strip())
            elif found["tag"]:
                self.position = max(after, self.find(f"</{found[0][1:]}>", after, len(text)))
            elif found["code"]:
                span = text[after : min(stop, after + _LONGEST_INLINE)].partition("\n\n")[0]
                if len(found[0]) < 3 and (end := span.find(found[0])) >= 0:
                    self.position = after + end + len(found[0])
            elif found["display"]:
                yield from self.displayed(found, min(fence, after + _LONGEST_DISPLAY))
            elif found["inline"]:
                inline = _INLINE.match(text, start, min(fence, after + _LONGEST_INLINE))
                if inline and "\n\n" not in inline[0]:
                    first, last = inline.span(inline.lastindex or 0)
                    ticked = text[first] == "`"
                    self.parts.append(self.tokens(start, first + ticked, last - ticked))
                    self.position = inline.end()
        self.say(stop)

    def displayed(self, found: re.Match[str], limit: int) -> Iterator[Block]:
        opening, (start, after) = found[0], found.span()
        closing = opening.replace("begin", "end").replace("[", "]")
        end = self.find(closing, after, limit)
        inside = self.text[after:end]
        if end < 0 or (opening == "$$" and _is_prose(inside)) or (opening != "$$" and opening in inside):
            if "[" not in opening:
                yield Problem(self.place(start), "a display is never closed, so it was not checked")
            return
        if "[" in opening and not re.search(r"[=\\^]", inside):
            return  # brackets, escaped so as not to make a link
        self.position = end + len(closing)
        line = self.text[max(0, start - 200) : start].rpartition("\n")[2]
        rest = self.text[self.position : self.position + 200].partition("\n")[0]
        if opening == "$$" and "=" not in inside and "\n" not in inside and (line + rest).strip():
            self.parts.append(self.tokens(start, after, end))  # kramdown's way of writing inline formulas
            return
        yield from self.flush()
        yield self.display(start, *((start, self.position) if "{" in opening else (after, end)))

    def display(self, opening: int, start: int, end: int) -> Display:
        return Display(self.place(opening), self.tokens(opening, start, end))

    def tokens(self, opening: int, start: int, end: int) -> list[Token]:
        text = self.text[start:end]
        if quote := re.match(
            r"(?: *>)+", self.text[max(0, opening - 200) : start].rstrip("\n").rpartition("\n")[2]
        ):
            marks = re.compile(rf"^(?: *>){{1,{quote[0].count('>')}}}", re.MULTILINE)
            text = marks.sub(lambda mark: " " * len(mark[0]), text)
        return self.expander.expand(tokenise(self.source, start, text=text))


def _is_prose(inside: str) -> bool:
    """What lies between a `$$` that was never closed and the one that opens the next display."""
    return "\n\n" in inside and bool(
        inside.isspace() or re.search(r"\n\n(#+ \w|[^\\\n]*?[A-Za-z]{2,} [a-z]{2,}|[A-Z][a-z]{2,}\b)", inside)
    )
