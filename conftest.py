import uuid

import pytest
from hypothesis import HealthCheck, settings

# Seeded and without deadlines, so a run depends on neither luck nor load. For a longer hunt:
# pytest --hypothesis-profile=long
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=2000)
settings.load_profile("quick")

pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own."""
    monkeypatch.setenv(
        "STEPCHECK_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "caches" / uuid.uuid4().hex)
    )
