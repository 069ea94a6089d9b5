import pytest

from stepcheck import check


@pytest.fixture
def tells_apart():
    """Asserts that a left side equals the right one, and not the wrong one."""

    def both(lhs, right, wrong, where=""):
        assert (result := check(lhs, right, where=where, timeout=120)).holds, result
        assert (result := check(lhs, wrong, where=where, timeout=120)).verdict == "refuted", result

    return both
