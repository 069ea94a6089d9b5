"""What a user would do with a LaTeX claim instead: Math-Verify, or SymPy's parser and then sampling."""

import re
from itertools import pairwise

import plain_checkers
import sympy


def with_math_verify(text, where):
    from math_verify import parse, verify

    left, _, right = text.rpartition(" = ")
    return verify(parse(f"${left}$"), parse(f"${right}$"))


def with_sympy_parser(text, where):
    from sympy.parsing.latex import parse_latex

    constants = {sympy.Symbol("pi"): sympy.pi, sympy.Symbol("e"): sympy.E}
    left, right = (parse_latex(side).subs(constants) for side in text.rpartition(" = ")[::2])
    return plain_checkers.with_sampling(sympy.Eq(left, right, evaluate=False), where)


def displays_with_math_verify(text):
    """Every pair of neighbouring members, with no thought for macros, definitions or equations to solve."""
    for display in re.findall(r"\\begin\{(?:equation|align)\}(.*?)\\end\{", text, re.DOTALL):
        members = re.sub(r"&|\\\\", " ", display).split(" = ")
        for left, right in pairwise(members):
            with_math_verify(f"{left} = {right}", "")
