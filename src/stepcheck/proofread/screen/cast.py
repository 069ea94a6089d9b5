"""What part each name plays in some equations: an index, a size, a list, a function, a random variable."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple

from stepcheck.context.definitions import NAMES, Definition, indices_of, plain_of
from stepcheck.conventions import (
    COEFFICIENTS,
    COUNTING,
    INDICES,
    LENGTHS,
    RANDOM_VARIABLES,
    SUBSCRIPTS,
    TIME,
)
from stepcheck.proofread.screen.dependence import Dependence
from stepcheck.proofread.screen.intervals import comparisons
from stepcheck.proofread.screen.joint import Joint, is_everywhere, signature
from stepcheck.proofread.screen.ladders import ladders
from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.proofread.screen.moments import moments
from stepcheck.proofread.screen.signals import signal_in
from stepcheck.read.latex.ranks import sort_of_name
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import (
    BINDERS,
    BOLD,
    INFINITY,
    ONE,
    PLUS_MINUS,
    UNSTATED,
    ZERO,
    Node,
    Op,
    free_names,
    letters_in,
    name_of,
    negated,
    nodes,
    number,
    symbol,
)
from stepcheck.sorts import Form, Sort, Trait

ALLOWANCE = 20_000  # parts of formulas that may be evaluated, at about 2 µs each
_SCALAR = Sort()
_SERIES = (Op.SUM, Op.PRODUCT)
_ROUGH = (
    Op.DERIVATIVE,
    Op.NABLA,
    Op.INTEGRAL,
    Op.ANTIDERIVATIVE,
    Op.LIMIT,
    Op.BETWEEN,
    Op.TRUNCATED,
    Op.LAW,
    Op.LAW_DENSITY,
)


class Part(NamedTuple):
    """What every evaluation of a name asks about it."""

    base: str
    indices: tuple[Node, ...]  # those whose values tell it from its siblings
    variables: tuple[Node, ...]  # of which it is a function, though it is written bare
    sort: Sort
    is_array: bool
    is_entry: bool
    is_random: bool
    derived: Node | None


class Cast:
    def __init__(
        self,
        equations: Sequence[Sequence[Node]],
        conditions: Sequence[Node],
        scope: Scope,
        leeway: frozenset[Leeway] = frozenset(),
    ) -> None:
        """The first of `equations` is the claim."""
        self.leeway, self.sorts = leeway, dict(scope.sorts)
        self.complex = scope.complex | {
            key for key, sort in self.sorts.items() if Trait.COMPLEX in sort.traits
        }
        self.allowance = ALLOWANCE  # work is bounded by count, so that no verdict depends on the load
        self.claim, self.scope = equations[0], scope
        self.scale = 1.0  # of its plain numbers
        self.formal, self.other_layout = Leeway.FORMAL in leeway, Leeway.LAYOUT in leeway
        self.signals = Leeway.SIGNALS in leeway
        self.conditions = [condition for condition in conditions if condition.op is Op.COMPARE]
        below = {part.args[0] for sides in equations for part in nodes(*sides) if part.op is Op.EXPECT}
        drawn = [*conditions, *(below.pop().args if len(below) == 1 else ())]  # if all means are under it
        self.laws = {c.args[0].base: c.args[1] for c in drawn if c.op is Op.DRAWN and c.args[1].op is Op.LAW}
        self.independent = {name.base for c in conditions if c.text == "independent" for name in c.args}
        self.dependence = dependence = Dependence(equations, scope.arguments, leeway)
        self.places, parts = dependence.places, dependence.parts
        self.comparisons = comparisons(equations[0]) if Leeway.INTERVALS in leeway else []
        self.conditions += _implied_orders(equations[0], bool(self.comparisons))
        self.arguments = {
            key: tuple(variables) for key, variables in dependence.arguments.items() if variables
        }
        self.rough = bool(dependence.derivatives or self.laws) or any(
            part.op in _ROUGH or part == INFINITY or (part.op is Op.APPLY and part.args[1] != ZERO)
            for part in parts
        )
        self.joint = Joint(equations[0], parts, self.sort, leeway)
        self.densities = self.joint.examples
        ends = [end for run in self.joint.runs for end in nodes(run.variable, run.last or ZERO)]
        self.find_indices(parts + ends, conditions)
        self.find_chance(equations, parts)
        self.symmetric = self.symmetrised(equations[0]) if Leeway.SYMMETRIC in leeway else []
        operators = {key for key, sort in self.sorts.items() if sort.form is Form.OPERATOR}
        self.ladders = ladders(equations[0], equations[1:], operators) if Leeway.CANONICAL in leeway else {}
        self.rough |= any(map(self.derived, parts))
        for method in (self.part, self.sort, self.is_entry, self.count, self.shape):  # asked again and again
            setattr(self, method.__name__, cache(method))

    def find_indices(self, parts: list[Node], conditions: Sequence[Node]) -> None:
        named = [part for part in parts if part.op in NAMES]
        below = letters_in(*(index for name in named for index in indices_of(name)))
        below |= letters_in(*(index for part in parts if part.op is Op.PART for index in part.args[1:]))
        series = [part for part in parts if part.op in _SERIES]
        deltas = letters_in(*(part for part in parts if part.op is Op.CALL and part.text == "KroneckerDelta"))
        dummies = {part.args[1].text for part in series}
        continuous = {p.args[1].text for p in parts if p.op in BINDERS and p.op not in _SERIES}
        continuous |= self.dependence.variables.union(*self.arguments.values())
        self.running = deltas | (below & (dummies | (SUBSCRIPTS - continuous))) | (dummies & INDICES)
        self.lists = {n.base for n in named if n.op is Op.ENTRY or letters_in(*indices_of(n)) & self.running}
        self.lists |= {name.base for name in named if name.args and self.is_entry(name)}
        ends = letters_in(*(index for run in self.joint.runs if run.last for index in run.last.args))
        self.lengths = ends & LENGTHS - dummies  # of runs, which leave room for the other indices
        sizes = [size for sort in self.sorts.values() for size in sort.size]
        counts = {name for part in series for name in free_names(part.args[3])} - dummies
        self.counts = sorted(
            counts | self.lengths | {name.name for size in sizes for name in size.free_symbols}
        )
        signals = [signal for part in series if self.signals and (signal := signal_in(part))]
        whole = {c.args[0].text for c in conditions if c.text in ("integer", "odd", "even")}
        whole = whole.union(*map(free_names, signals))
        for part in parts:
            if part.op in _SERIES or (part.op is Op.POWER and part.args[0] == negated(ONE)):
                whole |= free_names(part.args[2 if part.op in _SERIES else 1])
            elif part.op is Op.CALL and part.text.startswith(("factorial", "binomial")):
                whole |= free_names(part)
            elif part.op is Op.DERIVATIVE:
                whole |= free_names(part.args[2])
        names = self.dependence.names
        self.counting = sorted((whole | {name for name in names if name in COUNTING}) - {*self.counts})
        self.parities = {c.args[0].text: c.text == "odd" for c in conditions if c.text in ("odd", "even")}
        self.free_indices = sorted(self.running - {*self.counts})
        self.paired = bool(deltas) or any(part.op is Op.DERIVATIVE and part.args[1].args for part in parts)
        self.signed = PLUS_MINUS.text in names
        arrays = [self.sort(name) for name in named if self.sort(name).is_array]
        self.uniform = any(not sort.size for sort in arrays) or any(UNSTATED in part.args for part in series)
        self.uniform |= any(part.op is Op.EXPECT for part in parts)
        self.spatial = bool(self.places) or any(part.op is Op.NABLA or part.text == "cross" for part in parts)
        self.spatial |= Leeway.COMPONENTS in self.leeway

    def find_chance(self, equations: Sequence[Sequence[Node]], parts: list[Node]) -> None:
        means = [part for part in parts if part.op is Op.EXPECT]
        inside, outside = set[str](), set[str]()
        pending = [operand for mean in means for operand in mean.args[1:]]
        while pending:
            for name in (
                part for part in nodes(pending.pop()) if part.op in NAMES and part.base not in inside
            ):
                inside.add(name.base)
                pending += [body] if (body := self.dependence.bodies.get(name.text)) else []
        for sides in equations if means else ():
            if any(part.op is Op.EXPECT for side in sides for part in nodes(side)):
                outside |= {name.base for side in sides for name in _outside_means(side)}
        fixed = COEFFICIENTS if inside & RANDOM_VARIABLES else ()
        self.random = inside - outside - {*self.counts, *self.running, *fixed}
        marked = {part.base for part in parts if part.op in NAMES and self.sort(part).is_random}.union(
            self.laws
        )
        hatted = (name_of(key) for key in self.random if "hat" in name_of(key).accents)
        self.random -= {name._replace(accents=()).key for name in hatted} - marked  # what they estimate
        bodies, known = self.dependence.bodies, self.random & marked
        drawn = known | self.random & self.lists if known else self.random
        self.moments = moments(equations[0], bodies, drawn) if Leeway.MOMENTS in self.leeway else {}
        self.random -= {name_of(key).base for key in self.moments}
        self.constants = self.random - marked if Leeway.CONSTANT in self.leeway and known else set()
        self.constants -= {part.base for part in parts if part.op is Op.APPLY or part.text in bodies}
        self.random -= self.constants
        given = [mean.args[-1].args[1] for mean in means if mean.args[-1].op is Op.GIVEN]
        self.given = {name.base for side in given for name in nodes(side) if name.op in NAMES}
        self.events = list(
            dict.fromkeys(e for p in parts if p.op is Op.PROBABILITY for e in _events(p.args[0]))
        )
        for key in self.densities:
            self.arguments.pop(key, None)

    def symmetrised(self, claim: Sequence[Node]) -> list[str]:
        """Takes as symmetric the square matrices that the claim never transposes."""
        parts = [part for side in claim for part in nodes(side)]
        turned = {part.args[0].text for part in parts if part.op is Op.TRANSPOSE}
        found = []
        for key, sort in sorted(self.sorts.items()):
            if sort.form is Form.MATRIX and key not in turned and len(set(sort.size)) < 2:
                self.sorts[key] = Sort(sort.form, sort.traits | {Trait.SYMMETRIC}, sort.size)
                found.append(key)
        return found

    def part(self, name: Node) -> Part:
        listed = name.op is Op.ENTRY or (name.op is not Op.LABEL and name.base in self.lists)
        kinds = self.sort(name).is_array, self.is_entry(name), self.is_random(name), self.derived(name)
        indices = indices_of(name) * listed
        variables = tuple(map(symbol, self.arguments.get(name.base if indices else name.text, ())))
        return Part(name.base, indices, variables, self.sort(name), *kinds)

    def sort(self, name: Node) -> Sort:
        if name.text in self.sorts and name.op is not Op.ENTRY:
            return self.sorts[name.text]
        if self.is_entry(name):
            return _SCALAR
        plain = plain_of(name.name)[0]
        known = self.sorts.get(plain.key) if name.op is not Op.ENTRY else None
        return known or sort_of_name(name, self.scope) or self.sorts.get(plain.base, _SCALAR)

    def whole(self, name: Node) -> str:
        """The key of the array of which `name` may be an entry."""
        bold = name.name._replace(font=BOLD).base
        return bold if name.base not in self.sorts and bold in self.sorts else name.base

    def is_entry(self, name: Node) -> bool:
        """x_i is an entry of the vector x, unless it is an array itself."""
        counted = name.op is Op.ENTRY or any(index.op is Op.NUMBER for index in name.args)
        own = sort_of_name(name, self.scope) if counted else self.sorts.get(name.text)
        if name.op is Op.APPLY or (own and own.is_array):
            return False
        form = self.sorts.get(self.whole(name), _SCALAR).form
        plain = all(index.op is Op.NUMBER or letters_in(index) <= INDICES for index in name.args)
        if form is Form.VECTOR:
            return len(name.args) == 1 and plain and name.name.font != BOLD and name.args[0] != ZERO
        return form is Form.MATRIX and len(name.args) == 2 and plain

    def derived(self, name: Node) -> Node | None:
        """The derivative that ẋ, y″ or u_xx stands for."""
        if name.op is not Op.SYMBOL or not self.arguments:
            return None
        plain, dots = plain_of(name.name)
        variable = TIME if dots else name.name.primes and self.dependence.prime_variable(name)
        if variable:
            operand = Node(Op.SYMBOL, name.args, plain.key)
            return Node(Op.DERIVATIVE, (operand, symbol(variable), number(dots + name.name.primes)))
        variables = self.arguments.get(name.base, ())
        if len(variables) > 1 and name.args and all(index.text in variables for index in name.args):
            result = symbol(name.base)
            for index in name.args:
                result = Node(Op.DERIVATIVE, (result, index, ONE))
            return result
        return None

    def length(self, seed: int) -> int:
        """Of a list or a vector whose size goes unsaid."""
        return 3 if self.spatial or seed % 2 == 0 else 4

    def count(self, key: str, seed: int) -> int:
        """Different letters get different numbers, unless some size goes unsaid. An index is the smaller."""
        if key in self.lengths:
            value = 6 + (seed + self.counts.index(key)) % 2
        elif key in INDICES and key not in self.counts:
            value = 2 + Random(f"{key}{seed}").randrange(2)
        elif self.uniform:
            value = self.length(seed)
        elif key in self.counts:
            value = Random(seed).sample(range(3, 7), 4)[self.counts.index(key) % 4]
        else:
            value = Random(seed).sample(range(4, 12), 8)[self.counting.index(key) % 8]
        return value + (key in self.parities and value % 2 != self.parities[key])

    def shape(self, sort: Sort, seed: int) -> tuple[int, int]:
        sizes = [
            int(size) if size.is_Integer and size < 7 else self.length(seed)
            if self.uniform or not size.is_Symbol else self.count(size.name, seed)
            for size in sort.size
        ] or [self.length(seed)]  # fmt: skip
        return sizes[0], 1 if sort.form is Form.VECTOR else sizes[-1]

    def cases(self, seed: int) -> list[dict[str, float]]:
        """Values of the free indices and of ±, at all of which a claim is to hold."""
        least = 1.0 + bool(self.joint.runs)
        apart = {name: least + (place + 1 + seed) % 3 for place, name in enumerate(self.free_indices)}
        found = [apart, dict.fromkeys(apart, 2.0)] if self.paired and len(apart) > 1 else [apart]
        return [case | {PLUS_MINUS.text: sign} for case in found for sign in (1.0, -1.0)[: 1 + self.signed]]

    def instances(self, sides: Sequence[Node], seed: int) -> list[dict[str, float]]:
        """A premise with a free index holds for each of its values."""
        first = self.cases(seed)[0]
        subscripts = [index for side in sides for p in nodes(side) if p.op is Op.SYMBOL for index in p.args]
        used = [name for index in subscripts for name in letters_in(index) if name in self.free_indices]
        free = [name for name in dict.fromkeys(used) if name in INDICES or used.count(name) > 1][:2]
        free = [] if self.is_taken_as_it_stands(sides, free) else free
        ranges = [range(1, self.length(seed) + 1)] * len(free)
        return [first | dict(zip(free, map(float, chosen), strict=True)) for chosen in product(*ranges)]

    def is_taken_as_it_stands(self, sides: Sequence[Node], indices: Sequence[str]) -> bool:
        """Whether the claim has those indices free too, and all its indexed names are the premise's own."""
        own, claimed = (
            {p for p in nodes(*s) if p.op in NAMES and indices_of(p)} for s in (sides, self.claim)
        )
        dummies = {part.args[1].text for part in nodes(*self.claim) if part.op in BINDERS}
        return claimed <= own and {*indices} <= letters_in(*claimed) - dummies

    def is_random(self, name: Node) -> bool:
        return name.base in self.random or name.base in self.laws or self.sort(name).is_random

    def is_alike(self, name: Node) -> bool:
        return Leeway.ALIKE in self.leeway or Trait.IID in self.sort(name).traits

    def is_independent(self, name: Node) -> bool:
        return Leeway.INDEPENDENT in self.leeway or name.base in self.independent or self.is_alike(name)

    def law(self, name: Node) -> Node | None:
        return None if self.sort(name).is_array else self.laws.get(name.base)

    def weight(self, subscripts: Node) -> Node | None:
        """The density that the subscript of an expectation names."""
        named = subscripts.args[0] if len(subscripts.args) == 1 else ZERO
        if named.op is Op.DRAWN:
            named = named.args[1]
        return named if named.op is Op.APPLY else self.densities.get(named.text)

    def is_abstract(self, integral: Node, definitions: Mapping[str, Definition]) -> bool:
        """Whether an integral over everything has a density with no formula under it, or runs over arrays."""
        everywhere = is_everywhere(integral) or self.joint.is_complete(integral)
        calls = (part for part in nodes(integral.args[0]) if part.op is Op.APPLY)
        unknown = any(call.text in self.densities and signature(call) not in definitions for call in calls)
        return everywhere and (unknown or (self.formal and self.sort(integral.args[1]).is_array))


def _implied_orders(claim: Sequence[Node], of_events: bool) -> list[Node]:
    """Whoever chooses k of n, or writes a < X < b, means the one to be the smaller."""
    pairs: list[tuple[Node, ...]] = []
    for part in (part for part in nodes(*claim) if part.op is Op.CALL and len(part.args) == 2):
        first, second = part.args
        if part.text == "binomial" and first.op is second.op is Op.SYMBOL:
            pairs.append((second, first))
        elif of_events and {first.text, second.text} <= {"<", "<="} and first.args[1] == second.args[0]:
            pairs.append((first.args[0], second.args[1]))
    return [Node(Op.COMPARE, pair, "<") for pair in dict.fromkeys(pairs) if pair[0] != pair[1]]


def _outside_means(node: Node) -> Iterator[Node]:
    if node.op in NAMES:
        yield node
    if node.op not in (Op.EXPECT, Op.SYMBOL, Op.ENTRY, Op.LABEL):
        for arg in node.args:
            yield from _outside_means(arg)


def _events(event: Node) -> Iterator[Node]:
    if event.op in (Op.GIVEN, Op.TUPLE) or (event.op is Op.CALL and event.text in ("And", "Or", "Not")):
        for part in event.args:
            yield from _events(part)
    else:
        yield event
