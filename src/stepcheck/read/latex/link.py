"""A step as it is written, and one reading of it."""

from dataclasses import dataclass
from typing import NamedTuple

from stepcheck.read.latex.atoms import Atoms
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import Node


@dataclass(frozen=True)
class Link:
    left: Atoms
    right: Atoms
    relation: str
    scope: Scope


class Reading(NamedTuple):
    left: Node
    right: Node
