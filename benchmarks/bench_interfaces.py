"""What a user waits for: starting up, a derivation through each interface, and the two papers."""

from functools import partial
from pathlib import Path

from harness import Case, clock, command, python

IMPORT_SYMPY = partial(python, "-c", "import sympy")
FIRST_CHECK = "import stepcheck; from sympy.abc import x; assert stepcheck.check((x + 1)**2, x**2 + 2*x + 1)"

STEPS = """
from sympy import Integral, Sum, cos, exp, factorial, oo, sin, symbols
a, x = symbols("a x", positive=True)
k, n = symbols("k n", integer=True, positive=True)
STEPS = [
    pair
    for j in range(2, 2 + {count} // 4)
    for pair in (
        (Integral(x**(j % 7) * exp(-j * a * x), (x, 0, oo)), factorial(j % 7) / (j * a) ** (j % 7 + 1)),
        (Sum(k * (k + j), (k, 1, n)), n * (n + 1) * (2 * n + 1 + 3 * j) / 6),
        (sin(j * x + a) - sin(j * x - a), 2 * cos(j * x) * sin(a)),
        (1 / (x + j) - 1 / (x + j + a), a / ((x + j) * (x + j + a))),
    )
]
"""
DERIVATION = """
from stepcheck import Derivation
paper = Derivation("Benchmark")
for number, (lhs, rhs) in enumerate(STEPS):
    paper.claim(number, lhs, rhs)
"""
PLAIN = """
import pytest, sympy
@pytest.mark.parametrize(("lhs", "rhs"), STEPS)
def test_step(lhs, rhs):
    assert sympy.simplify((lhs - rhs).doit()) == 0
"""


def stride(count):
    """The baseline takes only every so many steps. An odd number meets each kind of step."""
    return count // 44 | 1


def scaled(count, baseline):
    """Only the time beyond starting up is scaled."""

    def seconds(job):
        start = clock()
        job()
        return clock() - start

    whole, start_up = seconds(baseline), seconds(IMPORT_SYMPY)
    return start_up + (whole - start_up) * stride(count)


def write(count):
    Path("notes.py").write_text(STEPS.format(count=count) + DERIVATION)
    Path("test_plain.py").write_text(STEPS.format(count=count) + f"STEPS = STEPS[::{stride(count)}]" + PLAIN)
    Path("test_unrelated.py").write_text("def test(): assert 1 + 1 == 2")


pytest = partial(python, "-m", "pytest", "-q")
PLAIN_SCRIPT = partial(python, "-c", "from test_plain import *\nfor step in STEPS: test_step(*step)")
INTERFACES = {
    "library": (partial(python, "-c", "import notes; assert notes.paper.check()"), PLAIN_SCRIPT),
    "command": (partial(command, "check", "notes.py"), PLAIN_SCRIPT),
    "pytest": (partial(pytest, "notes.py"), partial(pytest, "test_plain.py")),
}

CASES = [
    Case("`--help`, against importing SymPy", "command", "", partial(command, "--help"), IMPORT_SYMPY),
    Case(
        "a first `check`, against importing SymPy",
        "library",
        "",
        partial(python, "-c", FIRST_CHECK),
        IMPORT_SYMPY,
    ),
    Case(
        "an unrelated test, against no plugin",
        "pytest",
        "1 test",
        partial(pytest, "test_unrelated.py"),
        partial(pytest, "test_unrelated.py", "-p", "no:stepcheck"),
        partial(write, 4),
        partial(write, 4),
    ),
    *(
        Case(
            "a derivation, against `simplify`",
            interface,
            f"{count} steps",
            ours,
            partial(scaled, count, plain),
            *[partial(write, count)] * 2,
        )
        for count in (40, 400)
        for interface, (ours, plain) in INTERFACES.items()
    ),
    Case("`stepcheck papers`", "command", "both", partial(command, "papers")),
]
