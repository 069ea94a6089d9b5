"""Judges one step of a document under each of its readings. This runs inside a worker."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from sympy import Basic, Mul, Ne, Pow, Tuple, latex, pi

from stepcheck.budget import Budget
from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain
from stepcheck.engine.judge import judge
from stepcheck.errors import DomainError
from stepcheck.methods import narrowing, repair
from stepcheck.notation import unnamed
from stepcheck.proofread.edits import edits
from stepcheck.proofread.rounding import is_rounded
from stepcheck.proofread.survey import (
    follows_from,
    is_of_its_order,
    is_off_by_a_factor,
    lone_symbols_cancel,
    points,
    survey,
)
from stepcheck.proofread.suspicion import EQUATION
from stepcheck.proofread.task import Finding, Task
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import Atoms, texts, walk
from stepcheck.read.latex.claims import claim_of, last_place
from stepcheck.read.latex.conditions import narrowed, stated_domain
from stepcheck.read.latex.cursor import is_letter
from stepcheck.read.latex.meaning import ALL_DEFINITIONS, Link, read_link
from stepcheck.read.latex.scope import Choices, Force, Readings
from stepcheck.read.latex.symbolic import expression
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import free_names
from stepcheck.verdict import Result, Verdict

MAX_READINGS = 24
MAX_EDITS = 500

FORMAL = "a side has no value at the points tried, so it is formal or needs a condition"
FAILS = Finding(Result(Verdict.REFUTED, "it is not an identity"))


@dataclass(frozen=True)
class _Candidate:
    shown: Claim  # on all that is known of its domain
    loose: Claim  # without names, and without the conditions that may have lapsed
    guessed: bool

    @property
    def claim(self) -> Claim:
        return replace(self.loose, domain=self.shown.domain)


def examine(task: Task, budget: Budget) -> Iterator[Finding]:
    """Yields ever better findings. One that is refuted fails everywhere, however the step is read."""
    source = Readings(lambda choices: _candidate(task, task.link, choices), MAX_READINGS)
    failing: list[_Candidate] = []
    best: Finding | None = None
    try:
        for place, candidate in enumerate(source):
            finding = _finding(task, candidate, not place, budget)
            if finding.result.holds:
                yield finding
                return
            if finding.result.verdict is Verdict.REFUTED:
                failing.append(candidate)
            elif not (candidate.guessed and place) and _rank(finding) > _rank(best):
                yield (best := finding)
            if best and best.result.verdict is Verdict.CONDITIONAL and place > 3:
                return
    except Unreadable as reason:
        yield _skipped(f"not read: {reason}")
        return
    if best is None and not task.suspect:
        yield FAILS
    elif best is None and not source.complete:
        yield _skipped("not read: it can be read in too many ways")
    elif best is None:
        yield from _case_against(task, failing[0], budget)


def _rank(finding: Finding | None) -> int:
    return 0 if finding is None else 2 if finding.result.verdict is Verdict.CONDITIONAL else 1


def _skipped(reason: str) -> Finding:
    return Finding(Result(Verdict.SKIPPED, reason))


def _candidate(task: Task, link: Link, choices: Choices) -> _Candidate:
    reading, relation = read_link(link, choices), link.relation
    rounds = relation == "=" and last_place(reading.right) and not free_names(reading.left)
    if rounds and choices.either("rounded", False):
        relation = words.APPROXIMATELY
        choices.guesses.append("it may be rounded")
    claim = claim_of(reading, relation, link.scope, choices)
    symbols = set(claim.domain.kinds)
    loose = claim.domain & stated_domain(task.where).restricted_to(symbols) if task.where else claim.domain
    names = {symbol.name for symbol in symbols}
    known = loose = _unless_empty(narrowed(loose, (c for c in task.near if free_names(c) <= names)), loose)
    if far := [condition for condition in task.far if free_names(condition) <= names]:
        known = _unless_empty(narrowed(loose, far), loose)
    plain = replace(claim, lhs=unnamed(claim.lhs), rhs=unnamed(claim.rhs), domain=loose)
    return _Candidate(replace(claim, domain=known), plain, bool(choices.guesses))


def _unless_empty(domain: Domain, otherwise: Domain) -> Domain:
    """Conditions from the prose may belong to different cases."""
    if domain == otherwise:
        return domain
    try:
        return domain if next(points(domain), None) is not None else otherwise
    except DomainError:
        return otherwise


def _verdict(claim: Claim, budget: Budget) -> Result:
    try:
        *_, result = judge(claim, budget, advise=False)
    except DomainError as error:
        return Result(Verdict.UNDECIDED, str(error))
    return result


def _finding(task: Task, candidate: _Candidate, likeliest: bool, budget: Budget) -> Finding:
    claim, shown = candidate.claim, candidate.shown
    if claim.approximation:
        return Finding(_verdict(_off_poles(claim), budget.share(0.5)), shown)
    seen = survey(claim, task.suspect, budget)
    if not seen.holds_on and task.suspect and claim != candidate.loose:
        wider = survey(candidate.loose, True, budget)
        seen, claim = (wider, candidate.loose) if wider.holds_on else (seen, claim)
    if (seen.failure or seen.valueless) and not seen.holds_on:
        return FAILS
    if not seen.holds_on and not likeliest:
        return Finding(Result(Verdict.UNDECIDED, "another reading of it could not be worked out"), shown)
    share = 0.95 if seen.holds_on else 0.5  # other readings hardly matter once this one seems to hold
    result = _verdict(claim, budget.share(share)) if seen.holds_on in (None, claim.domain) else FAILS.result
    if result.verdict is not Verdict.REFUTED:
        return Finding(result, shown)
    if not seen.holds_on:
        return _skipped(FORMAL)
    if (defined := _off_poles(claim)) != claim and (other := _verdict(defined, budget.share(0.5))).holds:
        return Finding(replace(other, basis=f"{other.basis}, wherever no denominator vanishes"), shown)
    if claim.relation is not Relation.EQUAL or candidate.guessed:
        return FAILS
    finite = result.values is not None and not any(
        value in ("undefined", "oo", "-oo") for value in result.values
    )
    if task.pinned and finite:
        return FAILS
    return Finding(_conditional(claim, seen.holds_on, budget), shown)


def _off_poles(claim: Claim) -> Claim:
    """Nobody needs to be told that 1/x wants x ≠ 0."""
    powers = Tuple(claim.lhs, claim.rhs).atoms(Pow)
    divisors = {factor for power in powers if power.exp.is_negative for factor in _factors(power.base)}
    usable = [d for d in divisors if d.free_symbols and d.free_symbols <= claim.domain.kinds.keys()]
    conditions = tuple(Ne(divisor, 0, evaluate=False) for divisor in sorted(usable, key=str))
    return replace(claim, domain=claim.domain & Domain(conditions=conditions))


def _factors(divisor: Basic) -> Iterator[Basic]:
    for factor in Mul.make_args(divisor):
        yield from _factors(factor.base) if factor.is_Pow else [factor]


def _conditional(claim: Claim, part: Domain, budget: Budget) -> Result:
    """A step that holds at an ordinary point but not everywhere needs a condition, which we try to name."""
    whole = [symbol.name for symbol in part.symbols if part.kinds[symbol] != claim.domain.kinds.get(symbol)]
    claim = replace(claim, domain=part, unstated=frozenset(part.kinds))
    result = _verdict(claim, budget.share(0.7))
    if result.verdict is Verdict.REFUTED:
        found = narrowing.narrow(replace(claim, unstated=frozenset()), budget.share(0.7))
        if not found:
            return replace(
                result, verdict=Verdict.UNDECIDED, basis="it holds at some points but not at others"
            )
        result = replace(result, verdict=Verdict.CONDITIONAL, basis=found.basis, holds_on=found.where)
    if result.holds_on and not whole and all("!=" in clause for clause in result.holds_on.split(";")):
        return Result(Verdict.CONFIRMED, f"{result.basis}, wherever {result.holds_on}", result.claim)
    if whole and result.verdict is not Verdict.UNDECIDED:
        needs = "; ".join(filter(None, [f"{', '.join(whole)} integer", result.holds_on]))
        return replace(result, verdict=Verdict.CONDITIONAL, holds_on=needs)
    return result


def _case_against(task: Task, likeliest: _Candidate, budget: Budget) -> Iterator[Finding]:
    """Gathers the grounds on which a step that fails everywhere could be called a slip."""
    claim, link = likeliest.claim, task.link
    left_is_odd, right_is_odd = (
        _agree(task, task.before, link.right, budget),
        _agree(task, link.left, task.after, budget),
    )
    finding = replace(FAILS, claim=likeliest.shown, left_is_odd=left_is_odd, right_is_odd=right_is_odd)
    odd, formal = left_is_odd or right_is_odd, False
    if not claim.approximation:
        seen = survey(claim, False, budget)
        seen = seen if seen.failure and not task.pinned else survey(claim, True, budget)
        finding, formal = replace(finding, near_miss=task.pinned and bool(seen.holds_on)), seen.valueless
        if seen.failure and is_rounded(read_link(link, Choices()), seen.failure, budget):
            yield _skipped("its numbers look rounded")
            return
        if seen.failure and not odd and _follows(task, claim, budget):
            yield _skipped("it follows from an equation nearby, rather than being an identity")
            return
        if seen.failure and (lone_symbols_cancel(claim, budget) or is_off_by_a_factor(claim, budget)):
            finding = replace(finding, cancels=True)
    if formal or (task.slight and not odd and not finding.cancels):
        finding = _with_edit(task, finding, claim, budget)
        if not finding.near_miss:
            yield _skipped(FORMAL if formal else EQUATION)
            return
    result = _verdict(_where_defined(claim), budget.share(0.5))
    if result.verdict is not Verdict.REFUTED or (_is_valueless(result) and not formal):
        result = _verdict(_off_poles(claim), budget.share(0.5))
    if result.verdict is not Verdict.REFUTED:
        yield Finding(Result(Verdict.UNDECIDED, result.basis), likeliest.shown)
        return
    yield (finding := replace(finding, result=replace(result, repair=finding.result.repair)))
    if not finding.near_miss:
        yield (finding := _with_edit(task, finding, claim, budget))
    if (
        not (finding.repair_latex or claim.approximation)
        and (found := repair.repair(claim, budget)) is not None
    ):
        yield replace(finding, result=replace(finding.result, repair=found), repair_latex=latex(found))


def _is_valueless(result: Result) -> bool:
    return any(value in ("undefined", "oo", "-oo") for value in result.values or ())


def _where_defined(claim: Claim) -> Claim:
    """A counterexample convinces most if it is made of positive numbers."""
    free = [s for s in claim.domain.symbols if s not in claim.domain.constrained]
    real = [symbol for symbol in free if claim.domain.kinds[symbol] != "complex"]
    claim = _off_poles(claim)
    return replace(claim, domain=claim.domain & Domain(conditions=tuple(symbol > 0 for symbol in real)))


def _agree(task: Task, left: Atoms, right: Atoms, budget: Budget) -> bool:
    if not left or not right:
        return False
    link = replace(task.link, left=left, right=right)
    try:
        readings = islice(Readings(lambda choices: _candidate(task, link, choices), 4), 4)
        return any(_seems_to_hold(candidate.claim, budget) for candidate in readings)
    except Unreadable:
        return False


def _seems_to_hold(claim: Claim, budget: Budget) -> bool:
    return (
        _verdict(claim, budget.share(0.3)).holds
        if claim.approximation
        else bool(survey(claim, False, budget).holds_on)
    )


def _follows(task: Task, claim: Claim, budget: Budget) -> bool:
    point = next(points(claim.domain), None)
    for equation in task.equations if point is not None else ():
        try:
            if follows_from(claim, [expression(side) for side in equation], point or {}, budget):
                return True
        except Unreadable:
            continue
    return False


def _with_edit(task: Task, finding: Finding, claim: Claim, budget: Budget) -> Finding:
    """An edit of the right member is offered as the repair; one of the left only shows a near miss."""
    link, ours, theirs = task.link, claim.lhs.free_symbols, claim.rhs.free_symbols
    # A plain number on the right is more often a condition on the letters than a result that lost one.
    related = ours & theirs or claim.rhs.has(pi)
    letters = [letter for letter in _letters(link.left + link.right) if letter not in "de" and related][:8]
    for edit in islice(edits(link.right, letters), MAX_EDITS):
        if mended := _mended(task, replace(link, right=edit.atoms), claim, budget):
            return replace(
                finding,
                result=replace(finding.result, repair=mended.rhs),
                repair_latex=edit.applied(task.written) or latex(mended.rhs),
                near_miss=finding.near_miss or texts(edit.atoms) != texts(link.left),
                reshaped=mended.rhs.free_symbols != theirs or _letters(edit.atoms) != _letters(link.right),
            )
    for edit in islice(edits(link.left, ()), MAX_EDITS // 2) if ours == theirs else ():
        mended = _mended(task, replace(link, left=edit.atoms), claim, budget)
        if mended and mended.lhs.free_symbols == ours and texts(edit.atoms) != texts(link.right):
            return replace(finding, near_miss=True)
    return finding


def _letters(atoms: Atoms) -> list[str]:
    return sorted({atom.text for atom in walk(atoms) if is_letter(atom.text)} - {r"\pi"})


def _mended(task: Task, link: Link, original: Claim, budget: Budget) -> Claim | None:
    """The edited step, if it holds."""
    for made in range(1 + bool(link.scope.definitions)):
        choices = Choices({ALL_DEFINITIONS: made})
        try:
            candidate = None if budget.expired else _candidate(replace(task, near=(), far=()), link, choices)
        except Unreadable:
            return None
        if candidate is None or candidate.guessed or (made and not choices.leans_on):
            return None
        if any(link.scope.definitions[key].force is Force.LAPSED for key in choices.leans_on):
            return None
        claim = replace(candidate.claim, domain=candidate.claim.domain & original.domain)
        if claim.approximation:
            likely = claim.approximation == original.approximation and is_of_its_order(claim, budget)
        else:
            likely = bool(survey(claim, False, budget).holds_on)
        if likely and _verdict(_where_defined(claim), budget.share(0.5)).holds:
            return candidate.shown
    return None
