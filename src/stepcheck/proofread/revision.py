"""Plans a document that is being edited: a few sentences at a time, and from just before the edit.

The planner's state is saved at intervals. A later version goes on from the last state that its edit cannot
have changed, so its plan is the one that `plan` would make.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache
from typing import Any, NamedTuple

from stepcheck.context.chain import Chain
from stepcheck.context.sentences import sentences_of
from stepcheck.proofread.links import Planner
from stepcheck.proofread.task import Planned
from stepcheck.read.documents.blocks import Block, Break, Display, Document, Math, Prose, Reference
from stepcheck.read.latex.tokens import Token

SAVES = 24  # in a document
LEAST_GAP = 6  # blocks between two saves


class _Glance(NamedTuple):
    """All of a block that bears on a plan."""

    content: list[object]
    place: list[object]  # what an edit above it may change
    anchors: list[object]  # its frames and rows, which the planner knows by identity


class _Save(NamedTuple):
    block: int
    paragraph: int
    state: dict[str, Any]
    anchors: list[object]  # of the blocks up to here, in the version that the state refers to


class Revision:
    def __init__(self, document: Document, source: str, earlier: "Revision | None" = None) -> None:
        self._planner = planner = Planner(document, source)
        self._glances = [_glance(block, document, planner) for block in document.blocks]
        self._saves: list[_Save] = []
        self._edit_end, start = len(self._glances), (0, 0)
        if earlier and earlier._planner.reader.tongue == planner.reader.tongue:
            old, new = earlier._glances, self._glances
            same = shared([one[:2] for one in old], [one[:2] for one in new])
            tail = shared([one.content for one in old[same:][::-1]], [one.content for one in new[::-1]])
            self._edit_end = max(same, len(new) - tail)
            self._saves = [save for save in earlier._saves if save.block < same]
        if self._saves:
            save = self._saves[-1]
            twins = dict(zip(map(id, save.anchors), self._anchors(save.block), strict=True))
            vars(planner).update(_copied(save.state, twins))
            start = save.block, save.paragraph
        self._sentences = sentences_of(document, *start)
        self.past_edit = self.done = False

    @property
    def planned(self) -> list[Planned]:
        """So far."""
        return self._planner.notes + self._planner.planned

    def advance(self, seconds: float) -> bool:
        """Plans for that long. Stops early, and returns True, on passing the edit and at the end."""
        deadline = time.monotonic() + seconds
        for sentence in self._sentences:
            block, saved = sentence.block or 0, self._saves[-1].block if self._saves else 0
            if block - saved >= max(LEAST_GAP, len(self._glances) // SAVES):
                state = {k: v for k, v in vars(self._planner).items() if k not in Planner.WHOLE}
                self._saves.append(_Save(block, sentence.paragraph, _copied(state, {}), self._anchors(block)))
            self._planner.sentence(sentence)
            if block >= self._edit_end and not self.past_edit:
                self.past_edit = True
                return True
            if time.monotonic() > deadline:
                return False
        self.past_edit = self.done = True
        return True

    def _anchors(self, block: int) -> list[object]:
        return [anchor for one in self._glances[: block + 1] for anchor in one.anchors]


def shared(first: Sequence[object], second: Sequence[object]) -> int:
    """The length of their common beginning."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def _glance(block: Block, document: Document, planner: Planner) -> _Glance:
    content, place, anchors = glance = _Glance([type(block)], [], [])
    if isinstance(block, Break):
        return glance
    if not isinstance(block, Prose | Display):
        content.append([value for value in vars(block).values() if isinstance(value, str)])
        place.append(_around(block.place, block.place.end))
        return glance
    for frame in block.frame.chain():
        anchors += frame, frame.follows
        place.append((frame.kind, frame.start, frame.follows and frame.follows.start))
        content.append(planner.topics.get(frame))
    for part in block.content if isinstance(block, Prose) else [block]:
        if isinstance(part, Math):
            content += *_spelling(part), planner.comments.orders.get(part)
            place.append(_around(part.opening, part.end))
        elif isinstance(part, Reference):
            anchors.append(document.labelled(part.label))
            content.append(part.label)
        else:
            content.append(part)
    for row in block.rows if isinstance(block, Display) else ():
        anchors.append(row)
        place.append((row.number, row.labels, [document.labelled(label) is row for label in row.labels]))
    place.append([anchor is None for anchor in anchors])
    return glance


def _spelling(math: Math) -> Iterator[str]:
    for piece in math.pieces:
        yield piece.text if isinstance(piece, Token) else piece.source.text[piece.start : piece.end]


def _around(first: Token, end: int) -> object:
    """Where some text stands, and the whole of its lines."""
    source, start = first.source, first.start
    lines = source.text[max(0, start - 200) : end] + source.text[end : end + 400].partition("\n")[0]
    return source.path, source.cell, source.line(start), start, lines


def _copied(state: dict[str, Any], twins: dict[int, Any]) -> dict[str, Any]:
    """Copies all that planning changes, and shares the rest. `twins` gives replacements, by id.

    `deepcopy` would copy every tree and token too, and recurse along each chain.
    """
    pending: list[Any] = []

    def twin(value: Any) -> Any:
        kind: Any = type(value)
        if kind is tuple:
            return tuple(map(twin, value))
        if (found := twins.get(id(value))) is None and _changes(kind):
            found = twins[id(value)] = copy(value)
            pending.append(found)
        return value if found is None else found

    result: dict[str, Any] = twin(state)
    while pending:
        one = pending.pop()
        if isinstance(one, list):
            one[:] = map(twin, one)
            continue
        holder = one if isinstance(one, dict | set) else vars(one)
        items = holder.items() if isinstance(holder, dict) else None
        filling: Any = [*map(twin, holder)] if items is None else [(twin(k), twin(v)) for k, v in items]
        holder.clear()
        holder.update(filling)
    return result


@cache
def _changes(kind: Any) -> bool:
    """Containers do, and the planner's own objects, unless they are records. A chain is final once read."""
    if kind in (list, dict, defaultdict, set):
        return True
    is_record = issubclass(kind, tuple | str | int) or kind.__setattr__ is not object.__setattr__
    own = kind.__module__.startswith(("stepcheck.context.", "stepcheck.proofread."))
    return own and not is_record and kind is not Chain
