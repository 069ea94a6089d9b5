"""What a derivation has recorded, in order. A notebook's cell that is run again replaces what it recorded."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from stepcheck.derivation.label import Place
from stepcheck.derivation.location import Cell, Location

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    place: Location
    item: T


@dataclass(eq=False)
class Group(Generic[T]):
    """What one call recorded: a claim, perhaps with its correction, or a chain with all its links."""

    ledger: "Ledger[T]"
    cell: Cell | None
    identity: object  # its label; for want of one, what it starts from
    subject: object

    def add(self, place: Location, item: T) -> None:
        self.ledger.enter(place.cell)
        rows = self.ledger.rows
        rows.insert(len(rows) - self.ledger.behind, (self, Entry(place, item)))


@dataclass
class Ledger(Generic[T]):
    rows: list[tuple[Group[T], Entry[T]]] = field(default_factory=list)
    behind: int = 0  # rows that stay after the new ones, which take the place of those that they replace
    latest: Cell | None = None

    def __iter__(self) -> Iterator[Entry[T]]:
        return (entry for _, entry in self.rows)

    def open(self, place: Location, kind: object, named: Place, subject: object) -> Group[T]:
        identity = kind, named.label, named.words, subject if named.label is None else None
        group = Group(self, place.cell, identity, subject)
        self.enter(place.cell)
        if place.cell:
            self._withdraw(group, place.cell, named)
        return group

    def enter(self, cell: Cell | None) -> None:
        if not (cell and self.latest and self.latest.execution is cell.execution):
            self.behind = 0
        self.latest = cell

    def _withdraw(self, new: Group[T], cell: Cell, named: Place) -> None:
        """The cell's own id tells what it recorded before. Without one, only the label can."""

        def is_outdated(old: Group[T]) -> bool:
            if old.cell is None or old.cell.execution is cell.execution:
                return False
            return old.cell.name == cell.name if cell.name else old.identity == new.identity

        outdated = [index for index, (old, _) in enumerate(self.rows) if is_outdated(old)]
        if not outdated:
            return
        if not cell.name and all(self.rows[index][0].subject != new.subject for index in outdated):
            warnings.warn(
                f"this step replaces the one labelled {named.label} in an earlier cell", stacklevel=5
            )
        self.rows = [row for row in self.rows if not is_outdated(row[0])]
        self.behind = len(self.rows) - outdated[0]
