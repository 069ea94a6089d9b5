"""What each section of a text speaks of, for which the rules of numbers differ."""

from collections.abc import Iterable

from stepcheck.context import prose
from stepcheck.context.prose import Topic
from stepcheck.read.documents.blocks import Display, Frame, Inline, Kind, Prose


def topics_by_section(texts: Iterable[tuple[Prose | Display, str]]) -> dict[Frame, frozenset[Topic]]:
    """Each block comes with its words."""
    topics: dict[Frame, frozenset[Topic]] = {}
    for block, text in texts:
        if found := {*prose.topics_in(text), *[Topic.RESIDUES] * _has_residues(block, text)}:
            section = _section(block.frame)
            topics[section] = topics.get(section, frozenset()) | found
    return topics


def _has_residues(block: Prose | Display, text: str) -> bool:
    inline = [part for part in block.content if isinstance(part, Inline)] if isinstance(block, Prose) else []
    return prose.says_residues(" ".join([text, *(f.source.visible(f.opening.start, f.end) for f in inline)]))


def _section(frame: Frame) -> Frame:
    return next(one for one in frame.chain() if one.kind in (Kind.SECTION, Kind.CHAPTER, Kind.DOCUMENT))
