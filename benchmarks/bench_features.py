"""Premises, matrices and probability through each interface, and the other ways in and out of a document."""

import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

from bench_documents import paper
from harness import Case, command, python

# Each is a true claim and its domain, for any whole number in the place of <k>.
KINDS = {
    "premises": (r"(x + y)^2 - 2<k>xy = x^2 + y^2 + (2 - 2<k>)z", "z = x*y"),
    "matrices": (r"(AB + <k>B)^{-1} = B^{-1} (A + <k>I)^{-1}", "A, B positive definite"),
    "probability": (r"\mathrm{Var}(X - <k>Y) = \mathrm{Var}(X) + <k>^2 \mathrm{Var}(Y)", "X, Y independent"),
}
RECORD = """
from stepcheck import Derivation
paper = Derivation("Benchmark")
for number, (claim, where) in enumerate({claims!r}):
    with paper.given(where):
        paper.claim(number, claim)
"""
LIBRARY = "import stepcheck\nfor claim, where in {claims!r}: assert stepcheck.check(claim, where=where)"


def write(kind, count):
    claim, where = KINDS[kind]
    claims = [(claim.replace("2<k>", str(2 * k)).replace("<k>", str(k)), where) for k in range(2, count + 2)]
    Path("notes.py").write_text(RECORD.format(claims=claims))
    Path("calls.py").write_text(LIBRARY.format(claims=claims))


INTERFACES = {
    "library": partial(python, "calls.py"),
    "command": partial(command, "check", "notes.py"),
    "pytest": partial(python, "-m", "pytest", "-q", "notes.py"),
}


def record(count):
    from sympy import exp

    from stepcheck import Derivation

    derivation = Derivation("Benchmark")
    for k in range(count):
        x = derivation.symbols(f"x{k}", where=f"x{k} > 0")
        derivation.claim(k, derivation.define(f"Z{k}", exp(x) + k), k + exp(x))


def check(*arguments):
    command("check", "--no-cache", *arguments, statuses=(1,))


def zipped(pages):
    with zipfile.ZipFile("paper.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(paper(pages))


def piped():
    with open("paper.tex") as text:
        done = subprocess.run([sys.executable, "-m", "stepcheck", "check", "--no-cache", "-"], stdin=text)
    assert done.returncode == 1


WAYS = [
    ("an archive", "command", partial(check, "paper.zip")),
    ("standard input", "command", piped),
    ("with the page", "command", partial(check, "paper.tex", "--html", "paper.html")),
    (
        "`check_text`",
        "library",
        partial(python, "-c", "import stepcheck; stepcheck.check_text(open('paper.tex').read(), 'latex')"),
    ),
]

CASES = [
    *(
        Case(kind, interface, f"{count} claims", job, None, partial(write, kind, count))
        for kind in KINDS
        for count in (10, 100)
        for interface, job in INTERFACES.items()
    ),
    *(
        Case(
            "recording a derivation", "library", f"{n:,} steps", partial(record, n), None, partial(record, 1)
        )
        for n in (300, 3000)
    ),
    *(
        Case(
            f"{way}, against a file",
            through,
            "30 pages",
            job,
            partial(check, "paper.tex"),
            *[partial(zipped, 30)] * 2,
        )
        for way, through, job in WAYS
    ),
]
