"""An implication or an equivalence, as ordinary claims with premises."""

from dataclasses import replace
from itertools import product
from math import prod

from sympy import Add, And, Basic, Mul, Not, Or, Rel
from sympy.core.relational import Relational

from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain
from stepcheck.errors import InputError
from stepcheck.trees import related

MAX_PARTS = 32
NEGATED = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

Clauses = list[list[Relational]]


def hypotheses(claim: Claim) -> list[Domain]:
    """The domains on which an implication's premise holds. It is vacuous if they are all empty."""
    statements = (claim.lhs, claim.rhs)[: 1 + (claim.relation is Relation.EQUIVALENT)]
    return [claim.domain & Domain.of(*case) for statement in statements for case in _clauses(statement, Or)]


def parts(claim: Claim) -> list[Claim]:
    """Claims that all hold just if `claim` does. The premises of some may have no solution."""
    pairs = [(claim.lhs, claim.rhs), (claim.rhs, claim.lhs)][: 1 + (claim.relation is Relation.EQUIVALENT)]
    return [
        _one_of(replace(claim, domain=claim.domain & Domain.of(*case)), options)
        for premise, conclusion in pairs
        for case in _clauses(premise, Or)
        for options in _clauses(conclusion, And)
    ]


def _one_of(claim: Claim, options: list[Relational]) -> Claim:
    """A disjunction as one option, given that the others fail. Those that may lack a value go last."""
    if len(options) > 1 and all(option.rel_op == "==" and _is_polynomial(option) for option in options):
        gaps = (Add(o.lhs, Mul(-1, o.rhs, evaluate=False), evaluate=False) for o in options)
        options = [related(Mul(*gaps, evaluate=False), "==", 0)]
    *others, last = sorted(options, key=lambda option: (not _is_polynomial(option), option.rel_op == "=="))
    domain = claim.domain & Domain.of(*map(_negated, others))
    return replace(claim, lhs=last.lhs, rhs=last.rhs, relation=Relation(last.rel_op), domain=domain)


def _is_polynomial(relation: Relational) -> bool:
    return all(side.is_polynomial() for side in relation.args)


def _negated(relation: Relational) -> Relational:
    return Rel(*relation.args, NEGATED[relation.rel_op], evaluate=False)


def _clauses(statement: Basic, outer: type, negate: bool = False) -> Clauses:
    """A normal form: lists that `outer` joins, of relations that the other connective joins."""
    if isinstance(statement, Relational):
        return [[_negated(statement) if negate else statement]]
    if isinstance(statement, Not):
        return _clauses(statement.args[0], outer, not negate)
    inner = [_clauses(arg, outer, negate) for arg in statement.args]
    if isinstance(statement, outer) != negate:
        return [clause for clauses in inner for clause in clauses]
    if prod(map(len, inner)) > MAX_PARTS:
        raise InputError(f"the statement has more than {MAX_PARTS} cases")
    return [[relation for clause in chosen for relation in clause] for chosen in product(*inner)]
