"""The checks can fail: a verified result with a sign, a factor or an index changed is refuted.

As a test, this makes one change in each step. As a script it makes several of each kind, anywhere in the
formula, and lists the survivors:

    python checks/test_mutations.py PAPER [CHANGES_OF_EACH_KIND]
"""

import random
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import stepcheck
from stepcheck.derivation.find import PAPERS
from stepcheck.engine.steps import check_steps
from stepcheck.mutation import FACTOR, INDEX, SIGN, mutants
from stepcheck.report.formulas import text
from stepcheck.step import Role

KINDS = (SIGN, FACTOR, INDEX)


def verified(name):
    return [step for step in stepcheck.load(name).steps if step.role in (Role.CLAIM, Role.CORRECTION)]


def check(step, claim):
    """As a misprint, so that no time goes into a repair."""
    return check_steps([replace(step, claim=claim, role=Role.MISPRINT)], jobs=1)[0].result


def cases():
    for name in PAPERS:
        for number, step in enumerate(verified(name)):
            yield pytest.param(step, KINDS[number % 3], id=f"{name}-{number}-{step.label}")


@pytest.mark.parametrize(("step", "kind"), list(cases()))
def test_a_changed_result_is_refuted(step, kind):
    if step.claim.relation == "==" and step.claim.rhs != 0:
        changes = (claim for made, claim in mutants(step.claim) if made == kind)
        changed = next(changes, None) or next(mutants(step.claim))[1]
        assert check(step, changed).verdict == "refuted", text(changed.rhs)
    else:
        # A change may only weaken an inequality, or rescale a term that vanishes: some change must fail.
        assert any(check(step, claim).verdict == "refuted" for _, claim in mutants(step.claim))


def why_it_survived(claim, result):
    if not result.holds:
        return "undecided"
    if claim.simulation:
        return "the change is within the simulation's allowance"
    if claim.approximation:
        return "the change is none, or within the stated remainder"
    return "the value is unchanged" if claim.relation == "==" else "the inequality still holds"


def survey(name, each=2):
    rng, outcomes = random.Random(0), Counter()
    for step in verified(name):
        every = list(mutants(step.claim))
        for kind in KINDS:
            of_kind = [claim for made, claim in every if made == kind]
            for claim in rng.sample(of_kind, min(each, len(of_kind))):
                result = check(step, claim)
                outcome = "refuted" if result.verdict == "refuted" else why_it_survived(claim, result)
                outcomes[outcome] += 1
                if outcome != "refuted":
                    print(
                        f"{Path(step.file).name}:{step.line}: {outcome} ({result.basis}): {text(claim.rhs)}",
                        flush=True,
                    )
    print(*(f"{count:>6}  {outcome}" for outcome, count in outcomes.most_common()), sep="\n")


if __name__ == "__main__":
    survey(sys.argv[1], *map(int, sys.argv[2:]))
