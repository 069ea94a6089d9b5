from sympy import Sum, cos, symbols

from stepcheck.mutation import mutants
from stepcheck.notation import Computed, computed
from stepcheck.read.expressions import make_claim

x, y, k, n = symbols("x y k n")


def changed(claim, kind):
    return [mutant.rhs for its_kind, mutant in mutants(claim) if its_kind == kind]


def test_each_kind_of_slip_is_made():
    claim = make_claim(x, y * Sum(k**2, (k, 1, n)), where="n integer")
    assert -claim.rhs in changed(claim, "sign")
    assert 2 * claim.rhs in changed(claim, "factor")
    assert {y * Sum(k**3, (k, 1, n)), y * Sum(k**2, (k, 1, n - 1))} <= set(changed(claim, "index/power"))


def test_a_limit_of_a_sum_stays_an_integer():
    claim = make_claim(x, Sum(k, (k, 1, n + 1)), where="n integer")
    ends = [end for _, mutant in mutants(claim) for total in mutant.rhs.atoms(Sum) for end in total.limits[0]]
    assert all(end.subs({n: 3, k: 1}).is_Integer for end in ends)


def test_edits_that_keep_the_value_are_passed_over():
    claim = make_claim(x, cos(x) * (x - y) ** 2 * (-1) ** n, where="n integer")
    point = {x: 1, y: 3, n: 3}
    assert all(rhs.subs(point) != claim.rhs.subs(point) for rhs in changed(claim, "sign"))


def test_a_computed_call_keeps_its_arguments():
    call = computed(abs)(n + 1)
    found = [mutant.rhs.atoms(Computed) for _, mutant in mutants(make_claim(x, 2 * call + n))]
    assert found
    assert all(calls <= {call} for calls in found)


def test_a_claim_of_zero_is_changed_inside_its_left_side():
    lhs = x**2 - x * y
    found = list(mutants(make_claim(lhs, 0 * x)))
    assert {kind for kind, _ in found} == {"sign", "factor", "index/power"}
    assert not any((mutant.lhs / lhs).simplify().is_number for _, mutant in found)
