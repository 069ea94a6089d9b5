"""Which sets of premises a step could follow from, judged by their names alone.

Definitions cost nothing to assume, so all that bear on the step are taken. Any other equation has to be
solved, and is tried only if its names could account for those of the step.
"""

from collections import Counter
from collections.abc import Container, Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from stepcheck.context.definitions import is_name
from stepcheck.context.facts import stems_in
from stepcheck.proofread.screen.model import WHOLES
from stepcheck.proofread.screen.world import World
from stepcheck.proofread.task import Premise
from stepcheck.read.latex.tree import Equation, Node, nodes

Support = tuple[int, ...]  # places among the premises of a task

MAX_CANDIDATES = 6  # equations that are no definitions
MAX_TOGETHER = 3  # of them
NEAR = 3  # so many of the likeliest premises may have a common factor that the step has lost


class Supports:
    def __init__(self, world: World, sides: Equation, premises: Sequence[Premise]) -> None:
        self.world, self.sides, self.premises = world, sides, premises
        self.own = stems_in(sides[0]), stems_in(sides[1])
        self.stems = [stems_in(*premise[:2]) for premise in premises]
        self.subjects: dict[int, frozenset[str]] = {}  # what each definition gives a meaning to
        self.rivals: dict[
            int, int
        ] = {}  # another definition of a name in the step, and the one that it fights
        self.trusted: set[int] = set()  # these give the value of an integral, a mean or the like
        self.equations: list[int] = []
        for place in range(len(premises)):
            self.sort_out(place)

    def sort_out(self, place: int) -> None:
        left, right = self.premises[place][:2]
        first = next((at for at in self.subjects if self.premises[at].left == left), None)
        if left.text in self.world.cast.ladders:
            return
        if first is not None and stems_in(left) & stems_in(*self.sides):
            self.rivals[place] = first
        elif found := (forward := self.world.definition(left, right)) or self.world.definition(right, left):
            self.world = replace(self.world, definitions={**self.world.definitions, found[0]: found[1]})
            name = left if forward else right
            self.subjects[place] = stems_in(name._replace(args=name.args[:2]) if name.args else name)
        elif first is None and self.is_evaluated(left) and not self.world.cast.ladders:
            self.trusted.add(place)
            self.subjects[place] = stems_in(left)
        else:
            self.equations.append(place)

    def is_evaluated(self, whole: Node) -> bool:
        """Whether the step has this very part, and none akin to it that would have to be worked out."""
        if whole.op not in WHOLES or is_name(whole):
            return False
        akin = {
            part
            for side in self.sides
            for part in nodes(side)
            if part.op is whole.op and stems_in(part) & stems_in(whole)
        }
        return whole in akin and akin <= {premise.left for premise in self.premises}

    def reached(self, stems: Set[str], among: Container[int]) -> tuple[frozenset[str], Support]:
        """The names that some lead to through the definitions `among`, and those of them that are used."""
        found, used = frozenset(stems), list[int]()
        usable = {at: subject for at, subject in self.subjects.items() if at in among}
        while new := [at for at, subject in usable.items() if subject & found and at not in used]:
            found, used = found.union(*(self.stems[at] for at in new)), used + new
        return found, tuple(sorted(used))

    def needed(self, equations: Support, given: Set[int] = frozenset()) -> set[int]:
        """Those `given`, and the definitions of the names that only one side or one equation has."""
        found, parts = set(given), [*self.own, *(self.stems[at] for at in equations)]
        while True:
            uses = Counter(stem for part in parts for stem in self.reached(part, found)[0])
            lone = {stem for stem, count in uses.items() if count == 1}
            if not (more := {at for at, subject in self.subjects.items() if subject & lone} - found):
                return found
            found.add(min(more))

    @cached_property
    def current(self) -> set[int]:
        """The definitions that are surely in force, and any other that the step cannot do without."""
        certain = {at for at in self.subjects if self.premises[at].certain}
        return self.needed(tuple(at for at in self.equations[:1] if at < NEAR), certain)

    def settled_by(self, definitions: Container[int]) -> frozenset[str]:
        """The names that need no equation."""
        cast = self.world.cast
        defined = frozenset[str]().union(*(self.subjects[at] for at in self.subjects if at in definitions))
        return defined.union(cast.dependence.variables, cast.counts, cast.counting if cast.uniform else ())

    def lone_given(self, definitions: Container[int]) -> frozenset[str]:
        """The names that only one side has, once those definitions are written in."""
        left, right = (self.reached(side, definitions)[0] for side in self.own)
        return (left ^ right) - self.settled_by(definitions)

    def may_account(self, support: Support) -> bool:
        """Whether one edit could make the step follow from premises that are likely to be meant."""
        chosen = tuple(at for at in support if at in self.equations)
        stale = {at for at in support if not self.premises[at].certain} - {*chosen, *self.needed(chosen)}
        stale -= self.current
        equations = frozenset[str]().union(*(self.stems[at] for at in support if at not in self.subjects))
        return not stale and len(self.lone_given(support) - self.reached(equations, support)[0]) <= 2

    def likeliest(self) -> Iterator[tuple[Support, Support]]:
        """Pairs of definitions and equations."""
        own, definitions = self.reached(stems_in(*self.sides), self.current)
        yield definitions, ()
        if rearranged := [
            at for at in self.equations if at < NEAR and self.stems[at] == stems_in(*self.sides)
        ]:
            yield (), (rearranged[0],)
        for place, chosen in enumerate(self.promising(own)):
            yield (fewest := tuple(sorted(self.needed(chosen)))), chosen
            more = self.reached(own.union(*(self.stems[at] for at in chosen)), self.current)[1]
            if place == 0 and not {*more} <= {*fewest}:
                yield more, chosen
        for rival, first in list(self.rivals.items())[:2]:
            more = self.reached(self.stems[rival], self.current)[1]
            yield (rival, *sorted({*definitions, *more} - {first})), ()
        if (every := self.reached(own, self.subjects)[1]) != definitions:
            yield every, ()

    def promising(self, own: Set[str]) -> list[Support]:
        """The sets of equations that have the names which only one side has, and few others."""
        direct = self.own[0] | self.own[1]
        stems = {at: self.reached(self.stems[at], self.current)[0] for at in self.equations}
        candidates = [at for at in self.equations if stems[at] & own or at < NEAR][:MAX_CANDIDATES]
        closed = [at for at in self.equations if self.stems[at] and self.stems[at] <= direct][:2]
        known, lone, found = self.settled_by(self.current) | own, self.lone_given(self.current), []
        for count in range(1, MAX_TOGETHER + 1):
            for chosen in combinations(candidates, count):
                used = [stem for at in chosen for stem in stems[at]]
                idle = {stem for stem in used if used.count(stem) == 1} - known
                unexplained = lone - {*used}
                spare = 2 if chosen[-1] < NEAR and count == 1 else int(chosen[0] < NEAR)
                if len(idle) <= spare and len(unexplained) <= spare and own & {*used}:
                    found.append((len(unexplained) + len(idle) > 1, chosen[-1], -count, chosen))
        ranked = [chosen for *_, chosen in sorted(found)]
        # One that has no name of its own, as a normalisation or a commutator, is likely however far it is.
        return list(dict.fromkeys([*ranked[:1], *((at,) for at in closed if at >= NEAR), *ranked]))
