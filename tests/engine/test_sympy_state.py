"""What SymPy remembers of one claim does not cost the next its verdict."""

from sympy import Symbol
from sympy.core.facts import InconsistentAssumptions

import stepcheck
from stepcheck.budget import Budget
from stepcheck.engine import judge as judging


def test_a_claim_is_judged_again_if_sympys_cache_contradicts_itself(monkeypatch):
    x = Symbol("x")
    claim = stepcheck.check((x + 1) ** 2, x**2 + 2 * x + 1).claim
    attack, cleared = judging.attack, []

    def spoilt_until_cleared(*args):
        if not cleared:
            raise InconsistentAssumptions({}, "even", True)
        return attack(*args)

    monkeypatch.setattr(judging, "attack", spoilt_until_cleared)
    monkeypatch.setattr(judging, "clear_cache", lambda: cleared.append(True))
    assert list(judging.judge(claim, Budget.of(10)))[-1].holds
