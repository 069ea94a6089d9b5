"""One reading of a step, and the claim that the engine is given for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from sympy import Basic, I, Mul, Ne, Pow, Tuple, log

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.context.definitions import Definition, written_out
from stepcheck.domain import Domain, Kind
from stepcheck.engine.probe import probe
from stepcheck.errors import DomainError
from stepcheck.notation import Prob, names_in
from stepcheck.proofread.expansions import Expansion
from stepcheck.proofread.screen.world import World
from stepcheck.read.latex.claims import claim_of
from stepcheck.read.latex.link import Reading
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import UNSTATED, Equation, Node, Op, free_names, nodes, rewritten
from stepcheck.verdict import Result

MAX_PROVISOS = 5
NO_VALUE = frozenset({"undefined", "oo", "-oo"})
PARTLY = "it holds at some points but not at others; state its domain in a `stepcheck:` comment"


@dataclass(frozen=True)
class Read:
    sides: Equation
    relation: str
    scope: Scope
    guesses: tuple[str, ...]  # why it could confirm the step, but not refute it
    conditions: tuple[Node, ...]
    stated: Domain | None
    expansion: Expansion | None = None  # the terms in which its sides are to agree

    def claim(self, world: World | None = None, choices: Choices | None = None) -> Claim:
        """With the definitions of `world` written in, and its other premises as equations."""
        if self.expansion:
            raise Unreadable("only the models compare series")
        definitions: dict[str, Definition] = world.definitions if world else {}
        arguments = world.cast.arguments if world else {}

        def full(sides: Sequence[Node]) -> tuple[Node, ...]:
            plain = (
                rewritten(side, lambda part: world.cast.derived(part) or part) if world else side
                for side in sides
            )
            return tuple(written_out(side, definitions, arguments) for side in plain)

        if world and any(key.partition("(")[0] in world.cast.densities for key in definitions):
            raise Unreadable("only the models take a formula for a density")
        sides = _with_stated_range(full(self.sides))
        equations = [Node(Op.COMPARE, full(pair), "==") for pair in (world.constraints if world else ())]
        equations += [Node(Op.COMPARE, full(pair), "==") for pair in (world.given.items() if world else ())]
        scope = replace(
            self.scope,
            arguments={
                **self.scope.arguments,
                **{key: own for key, own in arguments.items() if key not in definitions},
            },
        )
        names = set[str]().union(*map(free_names, (*sides, *equations)))
        conditions = [c for c in self.conditions if free_names(c) <= names and c.text != "independent"]
        try:
            return claim_of(
                Reading(*sides),
                self.relation,
                scope,
                choices or Choices(),
                (*equations, *conditions),
                self.stated,
            )
        except (DomainError, TypeError, ValueError) as error:  # SymPy refuses to build it
            raise Unreadable(str(error)) from None


def _with_stated_range(sides: tuple[Node, ...]) -> tuple[Node, ...]:
    """A sum that gives no range has that of the others, if they agree."""
    ranges = {part.args[2:] for side in sides for part in nodes(side) if part.op is Op.SUM}
    stated = [ends for ends in ranges if UNSTATED not in ends]

    def ranged(part: Node) -> Node:
        is_open = part.op is Op.SUM and part.args[2:] == (UNSTATED, UNSTATED)
        return part.having(*part.args[:2], *stated[0]) if is_open else part

    return tuple(rewritten(side, ranged) for side in sides) if len(stated) == 1 else sides


def off_poles(claim: Claim) -> Claim:
    """Nobody needs to be told that 1/x wants x ≠ 0."""
    powers = Tuple(claim.lhs, claim.rhs).atoms(Pow)
    divisors = {factor for power in powers if power.exp.is_negative for factor in _factors(power.base)}
    usable = [
        d
        for d in divisors
        if d.is_commutative and d.free_symbols and d.free_symbols <= claim.domain.kinds.keys()
    ]
    conditions = tuple(Ne(divisor, 0, evaluate=False) for divisor in sorted(usable, key=str))
    return replace(claim, domain=claim.domain & Domain(conditions=conditions))


def _factors(divisor: Basic) -> Iterator[Basic]:
    for factor in Mul.make_args(divisor):
        yield from _factors(factor.base) if factor.is_Pow else [factor]


def ordinary(claim: Claim, whole: Sequence[str]) -> list[Domain]:
    """What the models took for granted: that a symbol is positive, or that a counting letter is whole."""
    domain = claim.domain
    numbers = (s for s in domain.symbols if s.is_commutative and domain.kinds[s] is not Kind.COMPLEX)
    events = {name for chance in claim.sides.atoms(Prob) for name in names_in(chance)}
    real = [s for s in numbers if s.name not in events]
    bounded = {
        s for c in domain.conditions if c.rel_op != "!=" and len(c.free_symbols) == 1 for s in c.free_symbols
    }
    return [Domain(conditions=(s > 0,)) for s in real if s not in bounded and s not in domain.choices] + [
        Domain({s: Kind.INTEGER}) for s in real if s.name in whole and domain.kinds[s] is Kind.REAL
    ]


def _real_parts(claim: Claim) -> list[Domain]:
    """That the differences under its logarithms and roots are positive, as 1 − p is."""
    sides = Tuple(claim.lhs, claim.rhs)
    inside = {call.args[0] for call in sides.atoms(log)}
    inside |= {power.base for power in sides.atoms(Pow) if not power.exp.is_Integer}
    real = {s for s, kind in claim.domain.kinds.items() if s.is_commutative and kind is not Kind.COMPLEX}
    sums = [part for part in inside if part.is_Add and part.free_symbols and part.free_symbols <= real]
    return [Domain(conditions=(part > 0,)) for part in sorted(sums, key=str) if not part.has(I)]


def within(claim: Claim, parts: Sequence[Domain]) -> Claim:
    domain = claim.domain
    for part in parts:
        domain &= part
    return replace(claim, domain=domain)


def provisos(claim: Claim, whole: Sequence[str], budget: Budget) -> tuple[Result, str] | None:
    """For a claim that fails somewhere: its result on an ordinary part of its domain, and that part."""
    if claim.relation is not Relation.EQUAL:
        return None
    needed = ordinary(claim, whole)
    result = probe(within(claim, needed), budget, prove=True)
    if not result.holds and (real := _real_parts(claim)):
        result = probe(within(claim, needed := needed + real), budget, prove=True)
    if not result.holds:
        return None
    for fewer in combinations(needed, 1) if 1 < len(needed) <= MAX_PROVISOS else ():
        if (other := probe(within(claim, fewer), budget, prove=True)).holds:
            result, needed = other, list(fewer)
            break
    return result, "; ".join(map(str, needed))
