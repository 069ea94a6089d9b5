"""What holds for every step of both papers: it can be found and read, and rests on more than one case."""

import re
from pathlib import Path

import pytest

import stepcheck
from stepcheck.derivation.find import PAPERS
from stepcheck.methods.instances.families import prepared
from stepcheck.report.formulas import claim_text
from stepcheck.step import Role

STEPS = {name: stepcheck.load(name).steps for name in PAPERS}
ERRATA = (Path(__file__).parents[1] / "docs" / "errata.md").read_text(encoding="utf-8")
LONGEST_CLAIM = 300  # characters


@pytest.fixture(params=STEPS)
def steps(request):
    return STEPS[request.param]


def checked(steps):
    return [step for step in steps if step.role in (Role.CLAIM, Role.MISPRINT, Role.CORRECTION)]


def lines(steps):
    return [f"{Path(step.file).name}:{step.line}" for step in steps]


def test_a_step_without_a_number_has_a_place(steps):
    unnumbered = [step for step in steps if not step.label or step.label.startswith(("before", "after"))]
    assert not lines(step for step in unnumbered if not re.match(r"(§|Appendix )\w.*: .", step.place or ""))


def test_long_claims_have_named_parts(steps):
    assert not lines(step for step in checked(steps) if len(claim_text(step.claim)) > LONGEST_CLAIM)


def test_no_step_rests_on_one_chosen_case(steps):
    claims = [(step, step.claim) for step in checked(steps)]
    assert not lines(step for step, claim in claims if 0 < len(claim.family) < 3)
    assert not lines(step for step, claim in claims if claim.simulation and len(claim.simulation.points) < 2)


def test_every_chosen_case_lies_in_its_domain(steps):
    """One that does not is left out."""
    chosen = [step for step in checked(steps) if step.claim.family and step.claim.domain.kinds]
    assert not lines(step for step in chosen if len(prepared(step.claim)) < len(step.claim.family))


def test_the_errata_have_a_row_for_each_slip_with_its_dagger(steps):
    slips = {step.slip.name: step.slip.of_copy for step in steps if step.slip}
    table = ERRATA.partition(f"\n## {steps[0].title}\n")[2].partition("\n### ")[0]
    places = re.findall(r"^\| (.*?) \|", table, re.MULTILINE)[1:]
    assert [place.endswith("†") for place in places] == list(slips.values())
    assert {step.copy for step in steps} == {"a machine transcription"}


def test_a_slip_that_recurs_is_not_put_down_to_the_transcription(steps):
    names = [step.slip.name for step in steps if step.slip and step.slip.of_copy]
    assert len(names) == len(set(names))
