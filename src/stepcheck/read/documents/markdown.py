"""Reads Markdown. The parser tells code from prose; the dollars are found as MathJax finds them."""

import re
from itertools import accumulate
from pathlib import Path

from markdown_it.token import Token as Element

from stepcheck.read.documents import sums
from stepcheck.read.documents.blocks import Document, Kind, Reference
from stepcheck.read.documents.containers import parse
from stepcheck.read.documents.files import Files
from stepcheck.read.documents.numbering import DISPLAYS, opened_braces
from stepcheck.read.documents.outline import NEVER_CLOSED, Outline, kind_named, kind_titled
from stepcheck.read.latex.defining import written
from stepcheck.read.latex.macros import Expander
from stepcheck.read.latex.tokens import PARAGRAPH, Piece, Source, Stretch, Token, comments_in, tokenise

_NAMES = "|".join(map(re.escape, sorted(DISPLAYS)))
_DEFINITION = r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def|let)\b"
_OPENING = re.compile(
    r"(?P<comment><!--|\{%-? *comment *-?%\}|\{::comment\})|(?P<remark>^[ \t]*%(?!\}).*)"
    r"|(?P<tag><(?:pre|code|script(?! type=.math/tex)|style)\b|\{%-? *highlight\b)"
    r"|(?P<role>\{[\w:]{1,30}\}|:\w{1,30}:)?(?<!`)(?P<code>`+)|(?P<blank>\n[ \t>]*(?=\n))"
    r"|(?P<reference>\[?@(?P<quarto>eq-[\w-]*\w)\]?|\\@ref\((?P<bookdown>[^()\s]{1,200})\)"
    r"|\[[^\[\]\n]{0,80}\]\(#(?P<link>[^()\s]{1,200})\)"
    r"|(?P<dollar>\${1,2})?\\(?:eq|c|C|auto)?ref\{(?P<latex>[^{}\n]{1,200})\}(?(dollar)(?P=dollar)))"
    rf"|(?P<definition>^[ \t]*{_DEFINITION}.*)|(?P<wrapped><script type=.math/tex[^<>]{{0,40}}>|\{{\$\$\}})"
    rf"|(?P<display>\$\$|\\\\?\[|\\begin\{{(?:{_NAMES})\}})|(?P<inline>\$|\\\\?\()|\\."
    rf"|(?P<sum>{sums.START})",
    re.MULTILINE,
)
_CLOSINGS = {"<!": "-->", "{%": "endcomment", "{:": "{:/"}
# Pandoc's rule, by which "from $5 to $8" is no formula; "$ x $" is one if both ends are loose,
# and so is "$x^2 $", which no price looks like.
_INLINE = re.compile(
    r"\$((?:[^\s$\\]|\\.)(?:(?:[^$\\]|\\.)*?(?:[^\s$\\]|\\.))?| [^$\n]* "
    r"|(?=[^$\n]*[\\^_])[^$\n\d.,;:)][^$\n]*)\$(?!\d)"
    r"|\\\\\((.*?)\\\\\)|\\\((.*?)\\\)",
    re.DOTALL,
)
_ANNOTATION = re.compile(r"[\s%]*stepcheck\s*:(.*)", re.IGNORECASE | re.DOTALL)
_OPTIONS = re.compile(r"(?:[ \t>]*:[\w-]+:.*\n)*(?:[ \t]*---\n(?:.*\n)*?[ \t]*---\n)?")
_OPTION_LABEL = re.compile(r"\b(?:label|name): *(\S+)")
_LABEL_AFTER = re.compile(
    r" *\(([^()\s]+)\)[ \t]*(?=\n|$)|\s{0,9}(?:\{ *#([^{}\s]+)[^{}\n]*\}|:eqlabel:`([^`\n]+)`)"
)
_LABEL_INSIDE = re.compile(r"\(\\#([^()\s]+)\)")  # bookdown's
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w#\"'-])(?:.*\n){0,500}?(?:---|\.\.\.)[ \t]*(?:\n|$)")
_FRONT_MACRO = re.compile(rf"({_DEFINITION}.*)|^ +['\"]?\\?(\\[A-Za-z]+)['\"]?: *(['\"])(.*)\3", re.MULTILINE)
_MARKUP = re.compile(
    r"[*_]|</?[a-z][^<>\n]{0,200}>|\{[%:#][^{}\n]{0,200}\}|^[ \t]*(?:#+|[-+]|\d+[.)]) |>", re.MULTILINE
)
_QUARTO_KINDS = {"exr": Kind.EXERCISE, "prp": Kind.THEOREM, "cnj": Kind.THEOREM}
_UNESCAPED = {r"\_": "_", r"\*": "*"}  # escaped for Markdown's sake
_HTML_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_QUOTE = re.compile(r"(?: *(?:[-+*] +|\d+[.)] +)?>)+")  # it may open a list's item
_LINE_END = re.compile(r"[ \t]*\n")
_UNFINISHED = frozenset({"=", "+", "-", "&", r"\\"})  # no equation starts or ends with one
_LONGEST_INLINE, _LONGEST_DISPLAY = 1_000, 30_000


def read_markdown(path: Path, files: Files) -> Document:
    outline = Outline()
    source = Source(str(path), files.read(path), comments=[])
    MarkdownReader(source, outline, Expander()).read()
    return Document(outline.finish(), {path: source.text})


def _words(markup: str) -> str:
    return re.sub(r"\s+", " ", _MARKUP.sub("", markup))


def _container_kind(info: str) -> Kind | None:
    """From `{prf:lemma} Title`, `{#exm-name}`, `{.proof}`, `example "Title"` or `{admonition} Example 1`."""
    head, title = re.split(r'[}"|]|$', info, maxsplit=1)
    names = re.findall(r"(?<![\w=-])#(\w+)-|(?<![\w=#-])([\w:-]+)", head)
    kinds = (_QUARTO_KINDS.get(prefix) or kind_named(prefix or name) for prefix, name in names)
    kind = next(filter(None, kinds), None)
    return (kind_titled(title.strip('" ')) or kind) if kind in (None, Kind.REMARK) else kind


class MarkdownReader:
    def __init__(self, source: Source, outline: Outline, expander: Expander) -> None:
        assert source.comments is not None
        self.source, self.text, self.comments = source, source.text, source.comments
        self.outline, self.expander = outline, expander
        self.starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        self.position = 0
        self.unclosed: set[str] = set()
        self.kramdown = False  # `$$` within a line makes an inline formula

    def read(self) -> None:
        self.outline.flush()
        self.outline.words = _words
        self.front_matter()
        body = "\n" * self.text.count("\n", 0, self.position) + self.text[self.position :]
        elements = parse(body, runs_chunks=self.source.path.lower().endswith((".qmd", ".rmd")))
        events = self.events(elements)
        fences = [len(self.text)]
        for start, _, element in reversed(events):
            fences.append(start if element.type in ("fence", "math") else fences[-1])
        for (start, end, element), fence in zip(events, fences[:0:-1], strict=True):
            self.scan(start, fence)
            if self.position <= start or element.nesting < 0:  # else it lies in a formula or a comment
                self.element(element, start, end)
        self.scan(len(self.text), len(self.text))
        self.outline.flush()

    def events(self, elements: list[Element]) -> list[tuple[int, int, Element]]:
        """The elements that matter, each with the text that is its own markup."""
        events, items = [], list[list[int]]()
        for element, following in zip(elements, [*elements[1:], None], strict=False):
            lines = element.map
            if element.type == "list_item_open" and lines:
                items.append(lines)
                lines = [lines[0], lines[0]]
            elif element.type == "list_item_close":
                lines, element.info = [items[-1][1]] * 2, str(items.pop()[0])
            elif element.type == "heading_open" and following:
                element.info = following.content
            elif element.type.startswith(("paragraph", "inline", "blockquote", "bullet", "ordered")) or (
                element.type == "code_block" and lines and self.is_indented_prose(element, bool(items))
            ):
                continue
            if lines:
                start, end = (min(self.starts[line], len(self.text)) for line in lines)
                events.append((start, end, element))
        return events

    def is_indented_prose(self, element: Element, in_list: bool) -> bool:
        """Authors indent displays by eye, above all under a list item or an HTML tag."""
        assert element.map
        start = self.starts[element.map[0]]
        under_tag = self.text[max(0, start - 200) : start].rstrip().endswith((">", "%}"))
        if re.search(r"^\s*\$\$\s*$", element.content, re.MULTILINE):  # no program has such a line
            return True
        return (in_list or under_tag) and bool(re.search(r"^\s*(\$\$|\\\[|\\begin\{)", element.content, re.M))

    def front_matter(self) -> None:
        if front := _FRONT_MATTER.match(self.text):
            self.position = front.end()
            self.kramdown = not re.search(r"(?<![$\\])\$[^$\s][^$\n]{0,80}\$(?![$\d])", self.text)
            for definition, name, quote, body in _FRONT_MACRO.findall(front[0]):
                count = max(map(int, re.findall(r"#([1-9])", body)), default=0)
                body = body.replace("\\\\", "\\") if quote == '"' else body
                self.expander.expand(written(definition or rf"\newcommand{name}[{count}]{{{body}}}"))

    def element(self, element: Element, start: int, end: int) -> None:
        outline = self.outline
        match element.type:
            case "heading_open":
                outline.heading(int(element.tag[1]) - 1, "", _words(element.info))
                self.scan(end, end)
                outline.paragraph()
            case "list_item_open":
                outline.begin(f"item {element.map[0] if element.map else ''}", Kind.ITEM)
            case "list_item_close":
                outline.end(f"item {element.info}")
            case "container_open":
                outline.paragraph()
                self.container(element)
                end = options.end() if end > start and (options := _OPTIONS.match(self.text, end)) else end
            case "container_close":
                outline.paragraph()
                outline.end(f"container {element.level}")
            case "math":
                self.math_block(start, end)
            case "unclosed":
                outline.problem(
                    self.place(start), "a fence is never closed, so the text after it was read as prose"
                )
            case _:
                outline.flush()
                if "eval-rst" in element.info and ".. math::" in self.text[start:end]:
                    outline.problem(self.place(start), "formulas in reStructuredText are not read")
        self.position = max(self.position, end)

    def container(self, element: Element) -> None:
        """MyST's `{exercise-start}` and `{exercise-end}` hold what lies between them."""
        gate = re.match(r"\{(\w+)-(start|end)\}", element.info)
        if gate and gate[2] == "end":
            self.outline.end(gate[1])
        else:
            name = gate[1] if gate else f"container {element.level}"
            self.outline.begin(name, _container_kind(element.info), element.info)

    def math_block(self, start: int, end: int) -> None:
        """MyST's may hold several equations, with empty lines between them."""
        first, last = self.text.index("\n", start) + 1, self.text.rindex("\n", start, end - 1) + 1
        options = _OPTIONS.match(self.text, first, last)
        assert options
        labels = _OPTION_LABEL.findall(options[0])
        equations: list[list[Token]] = [[]]
        depth = 0
        for token in self.tokens(start, options.end(), last):
            depth += token.text.startswith(("{", r"\begin:")) - token.text.startswith(("}", r"\end:"))
            if token.text != PARAGRAPH or depth > 0:
                equations[-1].append(token)
            elif equations[-1] and equations[-1][-1].text not in _UNFINISHED:
                equations.append([])
        equations = [tokens for tokens in equations if tokens]
        for index in range(len(equations) - 1, 0, -1):
            if equations[index][0].text in _UNFINISHED:
                equations[index - 1] += equations.pop(index)
        for index, tokens in enumerate(equations):
            opening = self.place(tokens[0].start if index else start)
            closing = end - (self.text[end - 1] == "\n") if index == len(equations) - 1 else tokens[-1].end
            self.outline.display(opening, closing, list(tokens), () if index else labels)

    def say(self, end: int) -> None:
        if end > self.position:
            self.outline.said.append(self.text[self.position : end])
            self.position = end

    def place(self, start: int) -> Token:
        return Token("", False, self.source, start, 0)

    def find(self, closing: str, start: int, end: int) -> int:
        """Remembers what is absent from the rest of the text, so as not to seek it again and again."""
        found = -1 if closing in self.unclosed else self.text.find(closing, start, end)
        if found < 0 and end >= len(self.text):
            self.unclosed.add(closing)
        return found

    def scan(self, stop: int, fence: int) -> None:
        """Reads up to `stop`. A formula may run past it, but not past the next code fence."""
        text, outline = self.text, self.outline
        while self.position < stop and (found := _OPENING.search(text, self.position, stop)):
            self.say(start := found.start())
            self.position = after = found.end()
            if found["blank"]:
                outline.paragraph()
            elif found["remark"]:
                self.comment(start, start, after, after)
            elif found["comment"]:
                closing = _CLOSINGS[found[0][:2]]
                if (end := self.find(closing, after, len(text))) >= 0:
                    self.comment(start, after, end, end + len(closing))
            elif found["tag"]:
                closing = f"</{found[0][1:]}>" if found[0][0] == "<" else "endhighlight"
                self.position = max(after, self.find(closing, after, len(text)))
            elif found["code"]:
                self.code_span(found, stop)
            elif found["reference"]:
                labels = found["quarto"] or found["bookdown"] or found["link"] or found["latex"]
                for label in labels.split(","):
                    outline.refer(Reference(label.strip(), self.place(start).covering(start, after)))
            elif found["definition"]:
                self.definition(start, after, stop)
            elif found["wrapped"]:
                self.wrapped(found)
            elif found["display"]:
                self.displayed(found, min(fence, after + _LONGEST_DISPLAY))
            elif found["inline"] or found["sum"]:
                inline = _INLINE.match(text, start, min(fence, after + _LONGEST_INLINE))
                if inline and "\n\n" not in inline[0]:
                    first, last = inline.span(inline.lastindex or 0)
                    ticked = text[first] == "`"
                    self.inline(start, first + ticked, last - ticked, inline.end())
                elif tokens := sums.sum_at(self.source, start, stop):
                    self.position = tokens[-1].end
                    outline.inline(self.place(start), self.position, list(tokens))
                elif found["sum"]:
                    outline.said.append(found[0])
        self.say(stop)

    def comment(self, start: int, first: int, last: int, end: int) -> None:
        self.position = end
        self.comments.append((start, end))
        if annotation := _ANNOTATION.match(self.text, first, last):
            self.outline.annotation(self.place(start), annotation[1].strip())

    def code_span(self, found: re.Match[str], stop: int) -> None:
        """Code, or a role such as {math}`x` or {eq}`label`."""
        start, after = found.span()
        span = self.text[after : min(stop, after + _LONGEST_INLINE)].partition("\n\n")[0]
        if closing := re.search(f"(?<!`){found['code']}(?!`)", span):
            self.position, role = after + closing.end(), (found["role"] or "").strip("{}:")
            if role == "math":
                self.inline(start, after, after + closing.start(), self.position)
            elif role in ("eq", "eqref", "numref", "ref", "math:numref"):
                label = span[: closing.start()].rpartition("<")[2].rstrip(">")
                self.outline.refer(Reference(label, self.place(start).covering(start, self.position)))

    def definition(self, start: int, end: int, stop: int) -> None:
        """Pandoc lets one stand outside any formula. It runs on while a brace is open."""
        stop = min(stop, start + _LONGEST_INLINE)
        while opened_braces(Stretch(self.source, start, end)) > 0 and end < stop:
            end = found if (found := self.text.find("\n", end + 1, stop)) >= 0 else stop
        self.position = end
        self.tokens(start, start, end)

    def wrapped(self, found: re.Match[str]) -> None:
        """What kramdown makes of a formula, or Leanpub's form, which is a display on lines of its own."""
        closing = "</script>" if found[0][0] == "<" else "{/$$}"
        if (end := self.find(closing, found.end(), len(self.text))) >= 0:
            self.position = end + len(closing)
            around = (
                self.text[found.start() - 1 : found.start()] + self.text[self.position : self.position + 1]
            )
            alone = closing == "{/$$}" and around.count("\n") == len(around)
            add = self.outline.display if alone or "display" in found[0] else self.outline.inline
            add(self.place(found.start()), self.position, list(self.tokens(found.start(), found.end(), end)))

    def inline(self, start: int, first: int, last: int, end: int) -> None:
        self.position = end
        self.outline.inline(self.place(start), end, list(self.tokens(start, first, last)))

    def displayed(self, found: re.Match[str], limit: int) -> None:
        opening, (start, after) = found[0], found.span()
        closing = opening.replace("begin", "end").replace("[", "]")
        end = self.find(closing, after, limit)
        inside = self.text[after:end] if end >= 0 else ""
        if end < 0 or (
            _is_prose(inside) if opening == "$$" else re.search(rf"(?<!\\){re.escape(opening)}", inside)
        ):
            if "[" not in opening or re.match(r"[ \t]*\n|[^\]\n]*=", self.text[after : after + 200]):
                self.outline.problem(self.place(start), NEVER_CLOSED)
            return
        if "[" in opening and not re.search(r"[=\\^<>]", inside):
            return  # brackets, escaped so as not to make a link
        self.position = end + len(closing)
        label = _LABEL_AFTER.match(self.text, self.position)
        line = self.text[max(0, start - 200) : start].rpartition("\n")[2]
        rest = "" if label else self.text[self.position : self.position + 200].partition("\n")[0]
        among_words = opening == "$$" and "\n" not in inside and re.search(r"[^\W\d]", line + rest)
        if among_words and (self.kramdown or "=" not in inside):
            self.inline(start, after, end, self.position)
            return
        labels = [*_LABEL_INSIDE.findall(inside), *(filter(None, label.groups()) if label else ())]
        pieces: list[Piece] = [
            *self.tokens(start, *((start, self.position) if "{" in opening else (after, end)))
        ]
        if pieces:  # else it only defines macros
            self.outline.display(self.place(start), self.position, pieces, labels)
        self.position = label.end() if label else self.position

    def tokens(self, opening: int, start: int, end: int) -> list[Token]:
        text = self.text[start:end]
        line = self.text[max(0, opening - 200) : start].rstrip("\n").rpartition("\n")[2]
        hidden: set[tuple[int, int]] = set()  # what is no part of the formula, nor of a repair of it
        if "\n" in text and (quote := _QUOTE.match(line)):
            marks = re.compile(rf"(?m)^(?: *>){{1,{quote[0].count('>')}}}")
            hidden.update(found.span() for found in marks.finditer(text))
            text = marks.sub(_blanked, text)
        if "%" in text or "<!--" in text:
            for first, last in [found.span() for found in _HTML_COMMENT.finditer(text)]:
                hidden = {span for span in hidden if not first < span[0] < last} | {(first, last)}
            text = _HTML_COMMENT.sub(_as_tex_comment, text)
            hidden.update(comments_in(text, 0, len(text)))
        self.comments += [(start + first, start + last) for first, last in sorted(hidden)]
        if r"\\{" in text and text.count(r"\\{") == text.count(r"\\}"):  # escaped for Markdown's sake
            text = text.replace(r"\\{", r" \{").replace(r"\\}", r" \}")
        tokens = tokenise(self.source, start, text=_LABEL_INSIDE.sub(_blanked, text))
        if "\\_" in text or "\\*" in text:
            tokens = [token.saying(_UNESCAPED.get(token.text, token.text)) for token in tokens]
        tokens = self.expander.expand(tokens)
        while self.expander.problems:
            self.outline.problem(*self.expander.problems.pop(0))
        return tokens


def _blanked(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _as_tex_comment(found: re.Match[str]) -> str:
    """Of the same length, so that what follows keeps its place."""
    ends_line = _LINE_END.match(found.string, found.end())  # a second line end would make a paragraph
    return ("%   " + found[0][4:-3].replace("\n", " ")).ljust(len(found[0]) - 1) + (
        " " if ends_line else "\n"
    )


def _is_prose(inside: str) -> bool:
    """What lies between a `$$` that was never closed and the one that opens the next display."""
    return "\n\n" in inside and bool(
        inside.isspace() or re.search(r"\n\n(#+ \w|[^\\\n]*?[A-Za-z]{2,} [a-z]{2,}|[A-Z][a-z]{2,}\b)", inside)
    )
