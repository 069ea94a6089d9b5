"""The blocks of Markdown's dialects that hold more Markdown: directives, divs, admonitions and footnotes.

markdown-it finds code, headings and lists. These rules of ours let it look inside the containers too.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from stepcheck.read.documents.outline import kind_named

MAX_NESTING = 100

_FENCE = re.compile(r"(`{3,}(?=[^`]*$)|~{3,}|:{3,}|/{3,})\s*(.*?)[\s:]*$")
_DIRECTIVE = re.compile(r"\{([\w:=-]+)[^}]*\}")
_INDENTING = re.compile(r"(?:!!!|\?\?\?\+?)\s*(\w.*)|===[+!]* +(\".*)|\[\^[^\]\s]+\]:|:   ")
_CODE = re.compile(
    r"code(-\w+)?|sourcecode|literalinclude|doctest|test\w+|ipython3?|jupyter-\w+|mermaid|graphviz|tikz|dot"
    r"|toctree|bibliography|eval-rst|raw|=\w+|r|R|python3?|julia|bash|sh|sql|ojs|stan|js|css|Rcpp"
)
_RAW_LATEX = re.compile(r"\{=(la)?tex\}|\{raw\}\s+latex")
_DISPLAY = re.compile(r"\$\$|\\\[|\\begin\{")


def parse(text: str, runs_chunks: bool) -> list[Token]:
    """With `runs_chunks`, as in Quarto, a fence that names anything in braces holds code."""
    return _PARSER.parse(text, {"runs_chunks": runs_chunks, "unclosed": set()})


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _mark(state: StateBlock, kind: str, start: int, end: int, info: str = "") -> None:
    token = state.push(kind, "", {"container_open": 1, "container_close": -1}.get(kind, 0))  # type: ignore[arg-type]
    token.map, token.info = [start, end], info


def _closing(state: StateBlock, start: int, end: int, marker: str) -> int | None:
    """The line that closes a fence. Colons nest, since only an opening fence has a name."""
    depth = 0
    if (marker, end) not in state.env["unclosed"]:
        for line in range(start + 1, end):
            if state.sCount[line] < state.blkIndent and not state.isEmpty(line):
                return None  # its list item has ended
            if (text := _line(state, line).rstrip()).startswith(marker[:3]):
                if text.strip(marker[0]):
                    depth += marker[0] in ":/"
                elif depth:
                    depth -= 1
                elif len(text) >= len(marker) and state.sCount[line] - state.sCount[start] < 4:
                    return line
        state.env["unclosed"].add((marker, end))
    return None


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.is_code_block(start) or not (found := _FENCE.match(_line(state, start)[:1000])):
        return False
    marker, info = found.groups()
    directive, is_div = _DIRECTIVE.match(info), marker[0] in ":/"
    if silent or (is_div and not info):
        return not is_div or bool(info) or silent
    name = directive[1] if directive else "math" if info == "math" else ""
    runs = state.env["runs_chunks"] and not is_div and not kind_named(name)
    is_code = not _RAW_LATEX.match(info) and (runs or _CODE.fullmatch(name) or not (name or is_div))
    if (closing := _closing(state, start, end, marker)) is None:
        if is_code and not _DISPLAY.search(state.src, state.eMarks[start], state.eMarks[end - 1]):
            return False
        _mark(state, "unclosed" if is_code or name == "math" else "markup", start, start + 1)
        state.line = start + 1
        return True
    if name == "math":
        _mark(state, "math", start, closing + 1)
    elif is_code:
        _mark(state, "fence", start, closing + 1, info)
    else:
        _mark(state, "container_open", start, start + 1, info)
        limit, state.lineMax = state.lineMax, closing
        state.md.block.tokenize(state, start + 1, closing)
        state.lineMax = limit
        _mark(state, "container_close", closing, closing + 1)
    state.line = closing + 1
    return True


def _indenting(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """MkDocs' admonitions and tabs, footnotes and definitions: what is indented under them is no code."""
    if state.is_code_block(start) or not (found := _INDENTING.match(_line(state, start))):
        return False
    if not silent:
        title = found[1] or found[2]
        _mark(state, "container_open", start, start + bool(title), title or "footnote" * (found[0][0] == "["))
        indent, state.blkIndent = state.blkIndent, state.sCount[start] + 4
        state.line = start + 1
        state.md.block.tokenize(state, start + 1, end)
        state.blkIndent = indent
        _mark(state, "container_close", state.line, state.line)
    return True


_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_NESTING})
_PARSER.disable(["inline", "lheading", "reference"])
for _rule in (_fence, _indenting):
    _PARSER.block.ruler.before("fence", _rule.__name__, _rule, {"alt": ["paragraph", "blockquote", "list"]})
