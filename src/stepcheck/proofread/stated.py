"""Takes what a `stepcheck:` comment states into a task, so that the models know it as the engine does."""

from contextlib import suppress
from dataclasses import replace

from sympy import Basic

from stepcheck.domain import Domain, Kind
from stepcheck.proofread.task import Premise, Task
from stepcheck.read.latex.binding import scope_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Node, Op, call, negated, number, symbol

_OPS = {"Add": Op.ADD, "Mul": Op.MULTIPLY, "Pow": Op.POWER}
_CONSTANTS = {"Pi": "pi", "Exp1": "E", "ImaginaryUnit": "I", "Infinity": "oo"}


def with_stated(task: Task, stated: Domain) -> Task:
    assert task.link
    said, scope = scope_of(stated, task.link.left + task.link.right), task.link.scope
    scope = replace(
        scope,
        sorts={**scope.sorts, **said.sorts},
        declared=scope.declared | said.declared,
        complex=scope.complex | said.complex,
    )
    conditions = [call("integer", symbol(s.name)) for s, kind in stated.kinds.items() if kind is Kind.INTEGER]
    conditions += [
        call("independent", symbol(name)) for group in stated.independent for name in sorted(group)
    ]
    premises = list(task.premises)
    for relation in (*stated.conditions, *stated.equations):
        with suppress(Unreadable):
            sides = _tree(relation.lhs), _tree(relation.rhs)
            if relation in stated.equations:
                premises.append(Premise(*sides))
            else:
                conditions.append(Node(Op.COMPARE, sides, relation.rel_op))
    for name, sort in stated.sorts.items():
        with suppress(Unreadable):
            if sort.law:
                law = Node(Op.LAW, tuple(map(_tree, sort.law.parameters)), sort.law.name)
                conditions.append(Node(Op.DRAWN, (symbol(name), law)))
    kept = [c for c in task.conditions if not any(arg.text in said.declared for arg in c.args)]
    return replace(
        task, link=replace(task.link, scope=scope), conditions=(*conditions, *kept), premises=tuple(premises)
    )


def _tree(expr: Basic) -> Node:
    kind = type(expr).__name__
    if expr.is_Symbol:
        return symbol(expr.name)
    if expr.is_Rational and max(abs(expr.p), expr.q) < 1e300:
        size = number(abs(expr.p)) if expr.q == 1 else Node(Op.DIVIDE, (number(abs(expr.p)), number(expr.q)))
        return negated(size) if expr.p < 0 else size
    if kind in _CONSTANTS:
        return Node(Op.CONSTANT, (), _CONSTANTS[kind])
    if kind in _OPS:
        return Node(_OPS[kind], tuple(map(_tree, expr.args)))
    if expr.is_Function and not hasattr(expr, "name") and kind != "Mod":
        return call(kind, *map(_tree, expr.args))
    raise Unreadable(f"{kind} is known only to the engine")
