"""Certified tables, against a plain mpmath script that checks each value by a second route."""

from functools import partial

import plain_tables as plain
from harness import Case, command, python


def grid(points, top=1):
    return [str(top * index / points) for index in range(1, points + 1)]


def load():
    import stepcheck.models.learning
    import stepcheck.tables  # noqa: F401


def table(name, *arguments, **options):
    from stepcheck import tables

    return getattr(tables, name)(*arguments, **options).render()


def library(name, size, arguments, baseline, digits=50):
    ours = partial(table, name, *arguments, digits=digits)
    return Case(f"table {name}", "library", f"{size}, {digits} digits", ours, partial(baseline, digits), load)


def a(top):
    points = [(m, M) for M in range(top + 1) for m in range(M + 1)]
    return library(
        "a", f"M ≤ {top}", [range(top + 1)], lambda digits: [plain.a(*at, digits) for at in points]
    )


def J(points, digits=50):
    b = grid(points)
    return library("J", f"{points:,} points", [b], lambda digits: [plain.J(x, digits) for x in b], digits)


def discrepancy(name, machine, zeta, points, digits=50):
    p = grid(points, 0.5)
    size = f"L = {len(zeta)}, {points:,} points"
    return library(
        name, size, [p, [machine]], lambda digits: [plain.discrepancy(x, zeta, digits) for x in p], digits
    )


def curve(rule, end):
    times = grid(10, end)
    baseline = partial(plain.infinite_alpha, rule, "1", times)
    return library("infinite_alpha", f"{rule} to t = {end}, by odefun", [rule, times], baseline, 20)


def hebb(points):
    times = grid(points, 5)
    size = f"{points} times, by quad"
    return library("hebb", size, [2, times], lambda digits: [plain.hebb(2, 1, t, digits) for t in times], 30)


def J_command(points):
    grid = f"{1 / points:f}:1:{1 / points:f}"
    ours = partial(command, "table", "J", "--b", grid)
    return Case(
        "table J",
        "command",
        f"{points:,} points, 50 digits",
        ours,
        partial(python, plain.__file__, str(points), "50"),
    )


CASES = [
    a(50),
    a(160),
    J(1000),
    J(10_000),
    J(1000, 1000),
    library(
        "J",
        "9 points, by quad",
        [grid(10)[:-1]],
        lambda digits: [plain.J_by_quadrature(b, digits) for b in grid(10)[:-1]],
    ),
    discrepancy("discrepancy", "1,1", ["1", "1"], 1000),
    discrepancy("discrepancy", "1,1", ["1", "1"], 10_000),
    discrepancy("discrepancy", "1,1", ["1", "1"], 1000, 1000),
    discrepancy("tree", 6, [0] * 6, 1000),
    discrepancy("tree", 6, [0] * 6, 10_000),
    curve("perceptron", 1),
    curve("adatron", 10),
    hebb(1),
    hebb(10),
    J_command(100),
    J_command(10_000),
    J_command(100_000),
]
