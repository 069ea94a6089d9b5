"""Undefined functions and entries of data. They are kernels with no relation but what the domain says."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from sympy import Symbol

from stepcheck.methods.exact.algebra import derivative
from stepcheck.methods.exact.field import Data
from stepcheck.methods.exact.terms import Head, Kernel, Term


def called(function: Any, orders: tuple[int, ...], *args: Term) -> Term:
    facts = function.default_assumptions if all(arg.is_real for arg in args) else {}
    real, positive = bool(facts.get("real")), bool(facts.get("positive")) and not any(orders)

    def lowered() -> Iterator[Term]:
        for place in (place for place, order in enumerate(orders) if order):
            yield called(function, tuple(order - (i == place) for i, order in enumerate(orders)), *args)

    head = _any_function(function, orders)
    return args[0].field.apply(head, *args, real=real, positive=positive, label=lowered)


@cache
def _any_function(function: Any, orders: tuple[int, ...]) -> Head:
    """A derivative of an undefined function. It is taken to be smooth."""

    def total(kernel: Kernel, variable: Kernel) -> Term:
        result = kernel.term.field.zero
        for position, arg in enumerate(kernel.args):
            if arg.depends_on(variable):
                raised = tuple(order + (i == position) for i, order in enumerate(orders))
                result += called(function, raised, *kernel.args) * derivative(arg, variable)
        return result

    return Head("function", partial(called, function, orders), total=total)


def entry(label: Symbol, *indices: Term) -> Term:
    field, head = indices[0].field, _entries(label)
    if not (kernel := field.find(head, *indices)):
        data = field.data.get(label, Data())
        kernel = field.new(
            head, *indices, real=data.real, integer=data.integer, lower=[*data.lower], upper=[*data.upper]
        )
        if count := len(data.choices):
            roots = field.product(kernel.term - value for value in data.choices)
            field.rewrite(kernel, count, kernel.term**count - roots)
    return kernel.term


@cache
def _entries(label: Symbol) -> Head:
    return Head("entry", partial(entry, label))
