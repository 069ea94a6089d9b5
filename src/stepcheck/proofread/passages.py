"""Pairs each display with the sentences and comments around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stepcheck.read.documents.blocks import Annotation, Block, Break, Display, Problem, Prose
from stepcheck.read.latex.conditions import Passage
from stepcheck.read.latex.layout import atoms_of
from stepcheck.read.latex.statements import Formula, Statement, formula_of
from stepcheck.read.latex.tokens import ANNOTATION, Token, Unreadable

_FULL_STOP = re.compile(r"(?<!\b[a-z])(?<!\beq)(?<!\bEq)[.?!](?:\s+|$)")
_REFERS_BACK = re.compile(r"\W*(This|That|It|But|However|Contradiction|Wrong|False|No|Of course|Clearly)\b")
_WHOLE_LINE = re.compile(r"\b(whole|entire) (real )?(line|axis)\b|\ball (of )?(space|real)", re.IGNORECASE)


@dataclass(frozen=True)
class Surroundings:
    opening: Token
    formula: Formula | Unreadable
    before: Passage  # the paragraph that leads to it
    after: Passage  # the rest of its sentence
    annotations: list[Annotation]
    lead: str  # the words of the sentence that leads to it, and those within it
    trail: str  # the words of the sentence that follows it
    whole_line: bool  # the text has said that integrals without limits run over all real numbers


def displays_in(blocks: Sequence[Block]) -> Iterator[Surroundings | Passage | Break | Problem]:
    """The blocks in order, with each passage of prose and each display made ready to be read."""
    passages = {index: _passage(block) for index, block in enumerate(blocks) if isinstance(block, Prose)}
    before: Passage = []
    annotations: list[Annotation] = []
    whole_line, last_line = False, None
    for index, block in enumerate(blocks):
        if isinstance(block, Prose):
            before = passages[index]
            whole_line |= bool(_WHOLE_LINE.search(said := _words(before))) and "integra" in said
            yield before
        elif isinstance(block, Annotation):
            annotations += [block] * (_line(block.place) != last_line)
        elif isinstance(block, Display):
            last_line = _line(block.tokens[-1] if block.tokens else block.opening)
            after: Passage = []
            for place in range(index + 1, min(index + 4, len(blocks))):
                following = blocks[place]
                if isinstance(following, Annotation) and _line(following.place) == last_line:
                    annotations.append(following)
                elif following is not Break.PARAGRAPH:
                    after = passages.get(place, [])
                    break
            yield _surroundings(block, before, after, annotations, whole_line)
            before, annotations = (before if not after else []), []
        else:
            before = before if block is Break.PARAGRAPH else []
            yield block


def _surroundings(
    display: Display, before: Passage, after: Passage, annotations: list[Annotation], whole_line: bool
) -> Surroundings:
    inside = [
        Annotation(token, token.text[1:]) for token in display.tokens if token.text.startswith(ANNOTATION)
    ]
    try:
        formula: Formula | Unreadable = formula_of(atoms_of(display.tokens))
    except Unreadable as reason:
        formula = reason
    remarks = (
        "" if isinstance(formula, Unreadable) else " ".join(p for p in formula.parts if isinstance(p, str))
    )
    sentences = [sentence for sentence in _FULL_STOP.split(_words(before)[-600:]) if sentence.strip()]
    lead = f"{remarks} . {sentences[-1] if sentences else ''}"
    sentence = _first_sentence(after)
    runs_on = bool(re.match(r"\W*([a-z]|Here\b)", _words(sentence)))
    trail = _words(sentence)[:300] * bool(runs_on or _REFERS_BACK.match(_words(sentence)))
    return Surroundings(
        display.opening,
        formula,
        before[-60:],
        sentence * runs_on,
        annotations + inside,
        lead,
        trail,
        whole_line,
    )


def _passage(prose: Prose) -> Passage:
    passage: list[str | Statement] = []
    for part in prose.parts:
        try:
            passage += [part] if isinstance(part, str) else formula_of(atoms_of(part)).parts
        except Unreadable:
            passage.append(" ? ")
    return passage


def _first_sentence(passage: Passage) -> list[str | Statement]:
    sentence: list[str | Statement] = []
    for part in passage[:60]:
        if isinstance(part, str) and (stop := _FULL_STOP.search(part)):
            return [*sentence, part[: stop.end()]]
        sentence.append(part)
    return sentence


def _words(passage: Passage) -> str:
    return "".join(part if isinstance(part, str) else "$" for part in passage)


def _line(token: Token) -> tuple[str, int]:
    return token.source.path, token.source.line(token.start)
