"""The one place where evidence becomes a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from sympy import Basic

from stepcheck.claim import Claim
from stepcheck.evidence import Agreement, Counterexample, Evidence, Inconclusive, Narrowing, Proof

# A double is off by 1e-16; this leaves room for its passage through a formula of condition number 1e4.
ROUNDING_GAP = 1e-12
MALFORMED = "malformed"  # the code of a report that rests on the form of a formula, and not on its value


class Verdict(StrEnum):
    PROVED = "proved"
    CONFIRMED = "confirmed"
    CONDITIONAL = "conditional"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Result:
    """A verdict, and what it rests on."""

    verdict: Verdict
    basis: str  # the argument, the strength of the agreement, or the reason why there is no verdict
    claim: Claim | None = field(default=None, repr=False)
    counterexample: dict[str, Basic] | None = None
    values: tuple[str, str] | None = None  # both sides at the counterexample
    repair: Basic | None = None  # a right-hand side for which the claim holds
    holds_on: str | None = None  # a `where` text under which the claim holds
    warning: str | None = None
    code: str | None = None  # the kind of reason, for code to branch on; `basis` is only for people
    transient: bool = False  # time ran out or a worker failed, so another run may say more

    @property
    def holds(self) -> bool:
        return self.verdict in (Verdict.PROVED, Verdict.CONFIRMED)

    def __bool__(self) -> bool:
        """So that `assert check(...)` fails for a claim that is refuted or undecided."""
        return self.holds

    def __str__(self) -> str:
        from stepcheck.report.text import describe

        return describe(self)

    def _repr_markdown_(self) -> str:
        from stepcheck.report.markdown import result_markdown

        return result_markdown(self)


def decide(claim: Claim, evidence: Sequence[Evidence]) -> Result:
    """Weighs the latest word of each method."""
    proof = next((e for e in evidence if isinstance(e, Proof)), None)
    agreement = next((e for e in evidence if isinstance(e, Agreement)), None)
    against = next((e for e in evidence if isinstance(e, Counterexample)), None)
    unsure = [e for e in evidence if isinstance(e, Inconclusive)]
    doubt = next((e.reason for e in unsure if e.doubt), None)

    if proof and (against or doubt):
        objection = against.basis if against else doubt
        return Result(Verdict.UNDECIDED, f"methods disagree: {proof.basis}, but {objection}", claim)
    if against:
        return _refutation(claim, against)
    if proof:
        return Result(Verdict.PROVED, proof.basis, claim)
    if agreement and not doubt:
        return Result(Verdict.CONFIRMED, agreement.basis, claim, warning=agreement.warning)
    return Result(Verdict.UNDECIDED, doubt or unsure[0].reason, claim)


def _refutation(claim: Claim, against: Counterexample) -> Result:
    if claim.rounded and against.gap is not None and against.gap < ROUNDING_GAP:
        reason = (
            f"the sides differ by no more than the rounding of {claim.rounded[0]!r}, which looks computed "
            "rather than typed; write it exactly, as in Rational(1, 3)"
        )
        return Result(Verdict.UNDECIDED, reason, claim)
    return Result(Verdict.REFUTED, against.basis, claim, dict(against.point), against.values)


def conditional(refuted: Result, natural: Narrowing) -> Result:
    """No domain was stated, and the claim holds on a natural one."""
    return replace(refuted, verdict=Verdict.CONDITIONAL, basis=natural.basis, holds_on=natural.where)
