"""The derivative of a jump under an integral, which is 0 to an analyst and a delta to a physicist."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sympy as sp
from flint import acb, arb
from sympy import Basic

from stepcheck.numeric.compiler import compile_tree
from stepcheck.numeric.forms import BINDERS
from stepcheck.numeric.integrals.breaks import features
from stepcheck.numeric.numbers import ball
from stepcheck.numeric.scope import Scope
from stepcheck.numeric.value import Undefined, Unresolved
from stepcheck.trees import free_symbols

DISTANCES = (2.0**-20, 2.0**-44)


def refuse_hidden_deltas(tree: Basic, variable: Basic, breaks: list[arb], scope: Scope) -> None:
    """Raises Unresolved if something that is differentiated jumps at one of `breaks`."""
    for differentiated in _differentiated(tree, variable):
        function = compile_tree(differentiated)
        for point in filter(arb.is_finite, breaks):
            with suppress(Undefined):  # beyond an end of the range there need be no value
                wide, narrow = (
                    ball(function(scope.bind({variable: acb((point + distance).mid())})))
                    - ball(function(scope.bind({variable: acb((point - distance).mid())})))
                    for distance in DISTANCES
                )
                if abs(wide) / 2 < abs(narrow) < 2 * abs(wide):
                    raise Unresolved("the derivative of a jump under an integral, which may mean a delta")


@lru_cache(maxsize=1024)
def _differentiated(tree: Basic, variable: Basic) -> tuple[Basic, ...]:
    """What each derivative acts on last, and all before that, wherever it may have a break."""

    def visit(node: Basic) -> Iterator[Basic]:
        if isinstance(node, sp.Subs):
            yield from (sp.Subs(part, node.variables, node.point) for part in visit(node.expr))
        elif isinstance(node, sp.Derivative):
            done: list[Basic] = []
            for by, count in node.variable_count:
                for _ in range(count if count.is_Integer else 1):
                    yield sp.Derivative(node.expr, *done) if done else node.expr
                    done.append(by)
            yield from visit(node.expr)
        elif not isinstance(node, BINDERS):
            for arg in node.args:
                yield from visit(arg)

    found = visit(tree) if tree.has(sp.Derivative) else ()
    return tuple(part for part in found if variable in free_symbols(part) and features(part, variable))
