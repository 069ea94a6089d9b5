"""A chain of a text, with how it is read and what is said of it."""

from dataclasses import dataclass, field

from stepcheck.context.glossary import Tongue
from stepcheck.context.prose import Cues
from stepcheck.context.sentences import Sentence
from stepcheck.read.documents.blocks import Math, Row
from stepcheck.read.latex.atoms import texts
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.statements import Statement
from stepcheck.read.latex.tree import Node


@dataclass(eq=False)
class Chain:
    """A statement, with the likeliest reading of each member or why it has none, and what is said of it."""

    statement: Statement
    math: Math
    sentence: Sentence
    lead: str
    cues: Cues
    cited: list[Row]
    tongue: Tongue
    scope: Scope = field(default_factory=Scope)
    trees: list[Node | None] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    conditions: tuple[Node, ...] = ()  # stated beside it
    guessed: frozenset[int] = frozenset()  # the members whose reading may confirm a step, but not refute one
    unheard: frozenset[str] = frozenset()  # names that its sentence has once, and the text before never
    is_condition: bool = False
    explains: bool = False  # it stands in the "where" clause of a display
    continues: "Chain | None" = None  # the chain of an earlier display, whose last member is its first
    first: "Chain | None" = None  # of all the chains that it continues

    @property
    def signs(self) -> list[str]:
        return [relation.text for relation in self.statement.relations]

    @property
    def root(self) -> "Chain":
        return self.first or self

    def name(self, index: int) -> str:
        """Of the equation that ends with the sign at `index`: its number, or else its line."""
        number = self.number(index)
        sign = self.statement.relations[index].first
        return f"({number})" if number else f"line {sign.source.line(sign.start)}"

    def written(self, index: int) -> str:
        """A member in LaTeX that needs none of the author's macros."""
        member = self.statement.members[index]
        places = member and self.math.slice_of(member[0].first, member[-1].last)
        text = self.math.typeset.latex[slice(*places)] if places else texts(member)
        return " ".join(text.replace("&", " ").split()) + "}" * (text.count("{") - text.count("}"))

    def number(self, index: int) -> str | None:
        """A chain over several rows often has a number only on its last."""
        rows = (self.math.row_of(sign.first) for sign in self.statement.relations[index:])
        return next((row.number for row in rows if row.number), None)
