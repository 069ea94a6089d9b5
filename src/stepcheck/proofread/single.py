"""One claim in LaTeX, on a domain that is taken as stated. This runs inside a worker."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace

from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.engine.judge import judge
from stepcheck.read.latex.binding import stated_in
from stepcheck.read.latex.scope import Choices, Readings
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.written_claims import Assertion, assertions_in
from stepcheck.sorts import ShapeError
from stepcheck.verdict import Result, Verdict

MAX_READINGS = 16

_WORST_FIRST = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.CONDITIONAL, Verdict.CONFIRMED, Verdict.PROVED)

# What settles a choice of reading, where brackets do not.
_REMEDIES: dict[Hashable, str] = {
    "unit": "say in where whether a hat marks a unit vector",
    "direction": "write a direction as a vector over its norm",
    "ends in order": "say in where which end of the region is the lower",
    "length": "write the length as a norm, or rename the number",
    "radius": "write the radius in coordinates, or rename the constant",
    "degrees": "mark the angle as degrees or radians",
}


def judge_latex(text: str, where: str, budget: Budget) -> Iterator[Result]:
    """Yields ever better results. A chain holds if each link does."""
    stated = stated_in(where)
    try:
        assertions = assertions_in(text, stated)
    except Unreadable as reason:
        yield _unread(str(reason))
        return
    results = []
    for place, assertion in enumerate(assertions):
        for result in _judged(assertion, budget.share(1 / (len(assertions) - place))):
            if len(assertions) == 1 or result.verdict is Verdict.REFUTED:
                yield result
        if result.verdict is Verdict.REFUTED:
            return
        results.append(result)
    yield min(results, key=lambda result: _WORST_FIRST.index(result.verdict))


def _unread(reason: str, claim: Claim | None = None) -> Result:
    return Result(Verdict.UNDECIDED, f"not read: {reason}", claim, code="unread")


def _judged(assertion: Assertion, budget: Budget) -> Iterator[Result]:
    """Only the likeliest reading can make a claim hold. Any other that holds keeps it from being refuted."""

    def read(choices: Choices) -> tuple[Claim, list[str], bool]:
        return assertion.read(choices), choices.guesses, choices.restated

    source = Readings(read, MAX_READINGS)
    readings = iter(source)
    try:
        likeliest, guesses, restated = next(readings)
    except Unreadable as reason:
        yield _unread(str(reason))
        return
    results = judge(likeliest, budget)
    try:
        for result in results:
            if result.verdict is Verdict.REFUTED:
                break
            yield result
        else:
            return
    except ShapeError as clash:
        if not guesses and _is_declared(likeliest, assertion):
            raise
        yield _unread(str(clash), likeliest)
        return
    if guesses:
        yield _unread(guesses[0], likeliest)
        return
    for claim, guessed, _ in readings:
        remedies = dict.fromkeys(_REMEDIES.get(question, "add brackets") for question in source.departures)
        if (doubt := _doubt(result, claim, bool(guessed), ", and ".join(remedies), budget)) is not None:
            yield doubt
            return
    if not source.complete:
        yield _unread("it can be read in too many ways; add brackets", likeliest)
        return
    yield result
    with suppress(ShapeError):  # a candidate for a repair need not fit
        for advised in results:
            unsaid = restated and advised.verdict is Verdict.REFUTED
            yield replace(advised, repair=None, holds_on=None) if unsaid else advised


def _is_declared(claim: Claim, assertion: Assertion) -> bool:
    """Whether `where` gave every array its sort, so that a clash of shapes is not of our making."""
    return bool(claim.domain.sorts) and claim.domain.sorts.keys() <= assertion.stated.sorts.keys()


def _doubt(refuted: Result, other: Claim, guessed: bool, remedy: str, budget: Budget) -> Result | None:
    try:
        *_, result = judge(other, budget.share(0.5), advise=False)
    except ShapeError:
        return None
    if (result.holds or result.verdict is Verdict.CONDITIONAL) and refuted.claim:
        first, second = _spelt(refuted.claim), _spelt(other)
        basis = f"it fails when read as {first}, but holds when read as {second}; {remedy}"
        return Result(Verdict.UNDECIDED, basis, refuted.claim, code="ambiguous")
    return (
        replace(result, claim=refuted.claim)
        if result.verdict is not Verdict.REFUTED and not guessed
        else None
    )


def _spelt(claim: Claim) -> str:
    relation = f"{claim.lhs} {claim.relation.replace('==', '=')} {claim.rhs}"
    order = claim.approximation
    return f"{relation} + O({order.error}) as {order.variable} -> {order.point}" if order else relation
