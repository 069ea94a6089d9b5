"""A verdict is about the user's code as it is now, whatever an idle worker has seen before."""

import importlib
import sys
from pathlib import Path

import pytest
from sympy.abc import n

from stepcheck import check, computed


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes a module of the user's, and imports or reloads it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    names = set()

    def write(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        names.add(name)
        importlib.invalidate_caches()
        return importlib.reload(sys.modules[name]) if name in sys.modules else importlib.import_module(name)

    yield write
    for name in names:
        del sys.modules[name]


def squares(function):
    result = check(computed(function)(n), n**2, where="n in {2, 3}", timeout=60)
    assert result.verdict != "undecided", result
    return result.holds


def test_a_reloaded_function(module):
    assert squares(module("model", "def f(n): return n**2").f)
    assert not squares(module("model", "def f(n): return n**3").f)


@pytest.mark.parametrize(
    "source",
    [
        "import settings\ndef f(n): return n**settings.POWER",
        "from settings import power\ndef f(n): return power(n)",
        "from settings import Model\ndef f(n): return Model().value(n)",
        "def f(n):\n    import settings\n    return n**settings.POWER",
        "def f(n):\n    from settings import power\n    return power(n)",
    ],
    ids=["attribute", "function", "class", "late import", "late from"],
)
def test_a_changed_global(module, source):
    settings = module(
        "settings",
        "import threading\nLOCK, POWER = threading.Lock(), 2\n"
        "def power(n):\n    with LOCK: return n**POWER\n"
        "class Model:\n    def value(self, n): return n**POWER",
    )
    model = module("model", source)
    assert squares(model.f)
    settings.POWER = 3
    assert not squares(model.f)


def test_a_function_sees_what_is_assigned_through_its_module(module):
    module("settings", "POWER = 3\ndef power(n): return n**POWER")
    assert squares(module("model", "import settings as s\ndef f(n): s.POWER = 2; return s.power(n)").f)


def test_the_working_folder_and_the_environment_are_the_callers(tmp_path, monkeypatch):
    def power(n):
        import os

        return n ** (int(Path("power").read_text()) + int(os.environ["EXTRA"]))

    for folder, extra, right in (("2", "0", True), ("3", "0", False), ("4", "-2", True)):
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        monkeypatch.setenv("EXTRA", extra)
        Path("power").write_text(folder)
        assert squares(power) == right
