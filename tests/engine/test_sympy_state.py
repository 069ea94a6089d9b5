"""What SymPy remembers of one claim does not cost the next its verdict."""

import pytest
from sympy import S, Symbol
from sympy.core.facts import InconsistentAssumptions

import stepcheck
from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.engine import judge as judging


@pytest.mark.parametrize("factor", [2, 3, Symbol("k", integer=True)])
def test_a_product_with_a_zero_put_in_may_be_asked_for_its_parity_first(factor):
    m = Symbol("m", integer=True)
    product = trees.valued(factor * m, {m: S.Zero})
    assert product.is_Mul and product.is_even is not False
    assert product.is_zero and product.is_even


def test_a_claim_is_judged_again_if_sympys_cache_contradicts_itself(monkeypatch):
    x = Symbol("x")
    claim = stepcheck.check((x + 1) ** 2, x**2 + 2 * x + 1).claim
    attack, cleared = judging.attack, []

    def spoilt_until_cleared(*args, **options):
        if not cleared:
            raise InconsistentAssumptions({}, "even", True)
        return attack(*args, **options)

    monkeypatch.setattr(judging, "attack", spoilt_until_cleared)
    monkeypatch.setattr(judging, "clear_cache", lambda: cleared.append(True))
    assert list(judging.judge(claim, Budget.of(10)))[-1].holds
