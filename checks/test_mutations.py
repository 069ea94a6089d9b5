"""The checks can fail. A verified result is refuted with a sign, a factor or an index changed; and a change
to what both sides share (a definition, a table, the theory inside a bias) does not go unseen either.

As a test, this makes one change in each step. As a script it makes several of each kind, anywhere in the
formula, and lists the survivors:

    python checks/test_mutations.py PAPER [CHANGES_OF_EACH_KIND]
"""

import random
import shutil
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from sympy import Rational, Tuple

import stepcheck
from stepcheck.budget import Budget
from stepcheck.derivation.find import PAPERS
from stepcheck.engine.steps import check_steps
from stepcheck.mutation import FACTOR, INDEX, SIGN, mutants
from stepcheck.notation import GAUSSIAN_MEASURE, Computed, Named, unnamed
from stepcheck.numeric.evaluate import evaluate
from stepcheck.report.formulas import text
from stepcheck.step import Role
from stepcheck.trees import rewrite

KINDS = (SIGN, FACTOR, INDEX)
VERIFIED = {
    name: [step for step in stepcheck.load(name).steps if step.role in (Role.CLAIM, Role.CORRECTION)]
    for name in PAPERS
}


def check(step, claim):
    """As a misprint, so that no time goes into a repair."""
    return check_steps([replace(step, claim=claim, role=Role.MISPRINT)], jobs=1)[0].result


def _vanishes(order):
    """Whether a stated error tends to 0, with its other symbols at 2."""
    error = order.error.subs(dict.fromkeys(order.error.free_symbols - {order.variable}, 2))
    return error.limit(order.variable, order.point) == 0


def cases():
    for name, steps in VERIFIED.items():
        for number, step in enumerate(steps):
            yield pytest.param(step, KINDS[number % 3], id=f"{name}-{number}-{step.label}")


@pytest.mark.parametrize(("step", "kind"), list(cases()))
def test_a_changed_result_is_refuted(step, kind):
    if step.claim.relation == "==" and step.claim.rhs != 0:
        changes = (claim for made, claim in mutants(step.claim) if made == kind)
        changed = next(changes, None) or next(mutants(step.claim))[1]
        order = step.claim.approximation
        if order and (changed.rhs - unnamed(step.claim.rhs)).is_Number and not _vanishes(order):
            changed = next(mutants(step.claim))[1]  # a constant lies within an error that grows
        assert check(step, changed).verdict == "refuted", text(changed.rhs)
    else:
        # A change may only weaken an inequality, or rescale a term that vanishes: some change must fail.
        assert any(check(step, claim).verdict == "refuted" for _, claim in mutants(step.claim))


def name_of(node):
    """Of a definition or a table."""
    if isinstance(node, Computed):
        return node.func.__name__
    return node.name if isinstance(node, Named) and node.name != GAUSSIAN_MEASURE else None


def names_in(tree):
    return set(map(name_of, tree.atoms(Named, Computed))) - {None}


def test_no_step_only_writes_a_definition_out():
    """Its sides would be one formula, built from the same parts. A symmetry is the one fair case."""
    claims = [(step.text, step.claim) for steps in VERIFIED.values() for step in steps]
    sharing = [(text, claim) for text, claim in claims if names_in(claim.lhs) & names_in(claim.rhs)]
    assert [text for text, claim in sharing if unnamed(claim.lhs) == unnamed(claim.rhs)] == [
        "(i) Q is symmetric"
    ]


def shared_names(paper):
    return sorted(
        {name for step in VERIFIED[paper] for name in names_in(step.claim.lhs) & names_in(step.claim.rhs)}
    )


def spoiled(claim, name):
    """With that definition or table changed wherever it stands, by more than a factor, which might cancel."""

    def change(node):
        return Rational(8, 9) * node + Rational(1, 7) if name_of(node) == name else None

    return replace(claim, lhs=rewrite(claim.lhs, change), rhs=rewrite(claim.rhs, change))


# The steps that use these hold whatever they are.
ARBITRARY = {"neirotti-franco": {"A_1", "A_2"}, "coolen-saad": {"weight"}}


@pytest.mark.parametrize(
    ("paper", "name"),
    [(paper, name) for paper in PAPERS for name in shared_names(paper) if name not in ARBITRARY[paper]],
)
def test_a_change_to_what_both_sides_share_is_refuted(paper, name):
    """One step may well hold for any value of a part that it only carries along, but not all that use it."""
    users = [step for step in VERIFIED[paper] if name in names_in(Tuple(step.claim.lhs, step.claim.rhs))]
    assert any(check(step, spoiled(step.claim, name)).verdict == "refuted" for step in users)


def simulations():
    for name, steps in VERIFIED.items():
        yield from (pytest.param(step, id=f"{name}-{step.label}") for step in steps if step.claim.simulation)


def parts(formula):
    return list(formula) if isinstance(formula, Tuple) else [formula]


@pytest.mark.parametrize("step", list(simulations()))
def test_a_bias_does_not_follow_its_theory(step):
    """If it did, the theory would cancel out of the comparison."""
    shift, simulation = Rational(1, 10), step.claim.simulation
    terms = {
        term
        for part in parts(step.claim.rhs)
        for term in (part, *part.as_ordered_terms())
        if not term.is_Atom
    }

    def size(bias):
        return float(abs(evaluate(unnamed(bias), simulation.points[0], 64, Budget.of(60)).ball))

    for bias in parts(simulation.bias):
        for term in filter(bias.has, terms):
            assert abs(size(bias.xreplace({term: term + shift})) - size(bias)) < shift / 100


def edited(tmp_path, paper, file, old, new, part):
    """The steps of one part, after an edit to the paper's source."""
    shutil.copytree(PAPERS[paper].parent, tmp_path / "derivations")
    package = tmp_path / "derivations" / PAPERS[paper].name
    source = (package / file).read_text(encoding="utf-8")
    assert source.count(old) == 1
    (package / file).write_text(source.replace(old, new), encoding="utf-8")
    return stepcheck.load(next(package.glob(f"{part}_*.py"))).steps


def verdicts(steps, wanted):
    chosen = [step for step in steps if step.role in (Role.CLAIM, Role.CORRECTION) and wanted(step)]
    return [check(step, step.claim).verdict for step in chosen]


@pytest.mark.parametrize(("panel", "value"), [("Fig. 3(b)", "0.2617"), ("Fig. 3(a)", "0.19")])
def test_a_wrong_value_of_6_is_not_confirmed(tmp_path, panel, value):
    old, new = "d(P / N, *[1] * len(sizes))", f"Rational('{value}')"
    steps = edited(tmp_path, "neirotti-franco", "part2_cases.py", old, new, "part2")
    assert verdicts(steps, lambda step: step.label == panel) == ["refuted"]


def test_nonsense_in_the_last_step_to_6_is_not_proved(tmp_path):
    old = "(1 - gamma) * G(layer, x, zeta) + gamma * (1 - 2 * x)"
    steps = edited(tmp_path, "neirotti-franco", "notation.py", old, "gamma / 7 + x / 9", "part6")
    assert verdicts(steps, lambda step: "what is left is (6)" in step.text) == ["refuted"]


def test_tribes_need_their_truth_table(tmp_path):
    steps = edited(tmp_path, "neirotti-franco", "spectra.py", ".any(axis=1)", ".all(axis=1)", "part3")
    assert verdicts(steps, lambda step: "from the whole spectrum" in step.text) == ["refuted"]


def test_68_to_70_need_the_weights_of_their_definitions(tmp_path):
    old = "weight\n            for chosen"
    steps = edited(tmp_path, "coolen-saad", "lattice.py", old, f"1 + {old}", "part11")
    assert verdicts(steps, lambda step: step.label in ("68", "69", "70")) == ["refuted"] * 4


def test_40_needs_the_law_of_the_jump(tmp_path):
    old = "P((x - eta * G(0, y)) / stretch) / Abs(stretch)"
    steps = edited(tmp_path, "coolen-saad", "part06_summary.py", old, "P(x + 5 * eta) ** 2", "part06")
    assert verdicts(steps, lambda step: step.label == "40") == ["refuted"]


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
    for step in VERIFIED[name]:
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
