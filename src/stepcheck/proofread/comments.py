"""What `stepcheck:` comments order. Their `where` texts stay text until a worker reads them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from stepcheck.read.documents.blocks import Annotation, Break, Display, Document, Math, Prose
from stepcheck.read.latex.tokens import ANNOTATION, Token

_SILENCE = ("skip", "ignore", "off")
_INSISTENCE = "identity"


class Orders(NamedTuple):
    where: tuple[str, ...] = ()
    silenced: bool = False
    insisted: bool = False

    def with_order(self, text: str) -> "Orders":
        if text.lower() in _SILENCE:
            return self._replace(silenced=True)
        return (
            self._replace(insisted=True)
            if text.lower() == _INSISTENCE
            else self._replace(where=(*self.where, text))
        )


@dataclass
class Comments:
    orders: dict[Math, Orders] = field(default_factory=dict)
    wheres: list[tuple[Token, str]] = field(default_factory=list)
    unclosed: list[Token] = field(default_factory=list)  # each `begin skip` that never ends


def comments_in(document: Document) -> Comments:
    """A comment is for the display that it is in, or beside, or else the next. `begin` makes it last."""
    found, lasting, pending = Comments(), list[tuple[Token, str]](), list[str]()
    last: Display | None = None
    started = False

    def standing(math: Math) -> Orders:
        orders = Orders()
        for place, text in lasting:
            orders = orders.with_order(text) if place.source is math.source or place in heading else orders
        return orders

    heading: list[Token] = []  # comments above all the text, which hold throughout
    for index, block in enumerate(document.blocks):
        if isinstance(block, Annotation):
            word, _, rest = block.text.partition(" ")
            text = rest.strip() if word.lower() in ("begin", "end") else block.text
            following = next(
                (b for b in document.blocks[index + 1 : index + 9] if not isinstance(b, Annotation)), None
            )
            if word.lower() == "end":
                ended = [one for one in lasting if one[1].lower() == text.lower()] if text else lasting[-1:]
                lasting = [one for one in lasting if one not in ended]
                continue
            found.wheres += [(block.place, text)] * bool(Orders().with_order(text).where)
            if word.lower() == "begin":
                lasting.append((block.place, text))
            elif last and _is_beside(block.place, last):
                found.orders[last] = found.orders[last].with_order(text)
            elif not started and isinstance(following, Prose | Break) and Orders().with_order(text).where:
                lasting.append((block.place, text))
                heading.append(block.place)
            else:
                pending.append(text)
        elif isinstance(block, Display):
            inside = [t for t in block.pieces if isinstance(t, Token) and t.text.startswith(ANNOTATION)]
            orders = standing(block)
            for text in (*pending, *(token.text[1:] for token in inside)):
                orders = orders.with_order(text)
            found.wheres += [(t, t.text[1:]) for t in inside if Orders().with_order(t.text[1:]).where]
            found.orders[block], last, pending, started = orders, block, [], True
        elif isinstance(block, Prose):
            started = True
            found.orders |= {
                part: standing(part) for part in block.content if lasting and isinstance(part, Math)
            }
    found.unclosed = [place for place, text in lasting if text.lower() in _SILENCE]
    return found


def _is_beside(place: Token, display: Display) -> bool:
    return place.source is display.source and place.source.line(place.start) == display.span.end_line
