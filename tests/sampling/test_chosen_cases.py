from sympy import Function, Lambda, cos, sin

from stepcheck import Derivation


def test_the_basis_counts_only_the_cases_inside_the_domain():
    paper, f = Derivation("Cases"), Function("f")
    t = paper.symbols("t", where="t > 0")
    paper.claim("1", f(t) ** 2, 1 - cos(t) ** 2, over=[{f: Lambda(t, sin(t)), t: n} for n in (-1, 1, 2)])
    (step,) = paper.check(jobs=1).steps
    assert step.result.basis.endswith(
        "only on the 2 cases that the author chose inside the domain (1 outside)"
    )
