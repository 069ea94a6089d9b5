"""The values of the parts that need neither calculus nor chance."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from stepcheck.proofread.screen import values
from stepcheck.proofread.screen.extrema import extremum, selector
from stepcheck.proofread.screen.ladders import LEVELS
from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.proofread.screen.values import Clash, Unvalued, Value, total
from stepcheck.read.latex.tree import IDENTITY, Node, Op, nodes
from stepcheck.sorts import Form, Sort, Trait

if TYPE_CHECKING:
    from stepcheck.proofread.screen.model import Model

_CONSTANTS = {"pi": math.pi, "E": math.e, "I": 1j, "oo": math.inf, "identity": 1.0, "zeros": 0.0}
_ORDERS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}


def _number(model: Model, node: Node) -> Value:
    return model.knobs.get(("number", node.text)) or float(node.text)


def _constant(model: Model, node: Node) -> Value:
    if node.text == "ones":
        return np.ones(model.cast.shape(Sort(Form.VECTOR), model.seed))
    if node.text not in _CONSTANTS:
        raise Unvalued(f"{node.text} has no value")
    return _CONSTANTS[node.text]


def _quotient(model: Model, node: Node) -> Value:
    above, below = model.each(node.args)
    if values.is_vector(below) and values.is_vector(above):
        return above / below
    return values.product([above, values.power(below, -1)]) if type(below) is ndarray else above / below


def _power(model: Model, node: Node) -> Value:
    base, exponent = model.each(node.args)
    return model.signed(values.power(base, exponent), base, exponent)


def _call(model: Model, node: Node) -> Value:
    if node.text == "Abs":
        _refuse_identity(node.args[0], model.value(node.args[0]))
    arguments = model.each(node.args)
    result = values.called(node.text, arguments)
    if node.text in ("sin", "cos", "tan") and values.size(result) < 1e-14 * values.size(arguments[0]):
        return 0.0
    return model.signed(result, *arguments)


def _compare(model: Model, node: Node) -> Value:
    left, right = model.each(node.args)
    if node.text in _ORDERS:
        return float(_ORDERS[node.text](values.real(total([left, -right], model.noise)), 0))
    return float((values.size(total([left, -right], model.noise)) == 0) == (node.text == "=="))


def _cases(model: Model, node: Node) -> Value:
    for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
        if model.value(condition):
            return model.value(value)
    raise Unvalued("no case applies")


def _refuse_identity(node: Node, value: Value) -> None:
    if type(value) is not ndarray and IDENTITY in nodes(node):
        raise Unvalued("the size of an identity matrix is not known")


def _of_square(function: Callable[[Value], Value]) -> Callable[[Model, Node], Value]:
    def rule(model: Model, node: Node) -> Value:
        _refuse_identity(node.args[0], value := model.value(node.args[0]))
        if type(value) is ndarray and not values.is_square(value):
            raise Clash("a matrix is not square")
        return function(value).item() if type(value) is ndarray else value

    return rule


def _norm(model: Model, node: Node) -> Value:
    value, kind = model.value(node.args[0]), node.args[1] if node.args[1:] else None
    if kind is None or kind.text == "F":
        return values.norm(value)
    if type(order := model.value(kind)) is ndarray:
        return values.inner(value, values.product([order, value])) ** 0.5
    return values.norm(value, values.real(order))


def _transpose(model: Model, node: Node) -> Value:
    value = model.value(node.args[0])
    value = value.T if type(value) is ndarray else value
    return value.conjugate() if node.op is Op.ADJOINT else value


def _state(model: Model, node: Node) -> Value:
    labels = tuple(model.slot(label) if label.op is Op.SYMBOL else label for label in node.args)
    sort = Sort.of(Form.VECTOR, Trait.COMPLEX, Trait.UNIT)
    ket = model.array(sort, lambda *at: model.knob((("ket", labels), *at), -1, 1))
    if model.cast.ladders:
        ket = np.pad(ket, ((0, LEVELS - len(ket)), (0, 0)))
    return ket if node.op is Op.KET else ket.conj().T


def _opaque(model: Model, node: Node) -> Value:
    if Leeway.SELECTING in model.cast.leeway and (kind := selector(node)):
        return extremum(model, node, kind)
    return model.wave(node.text, values.flat(model.each(node.args)))


RULES: dict[Op, Callable[[Model, Node], Value]] = {
    Op.NUMBER: _number,
    Op.CONSTANT: _constant,
    Op.NAMED: lambda model, node: model.value(node.args[0]),
    Op.ADD: lambda model, node: total(model.each(node.args), model.noise),
    Op.NEGATE: lambda model, node: -model.value(node.args[0]),
    Op.MULTIPLY: lambda model, node: values.product(model.each(node.args)),
    Op.DIVIDE: _quotient,
    Op.POWER: _power,
    Op.CALL: _call,
    Op.COMPARE: _compare,
    Op.CASES: _cases,
    Op.TRANSPOSE: _transpose,
    Op.ADJOINT: _transpose,
    Op.TRACE: _of_square(np.trace),
    Op.DET: _of_square(np.linalg.det),
    Op.NORM: _norm,
    Op.INNER: lambda model, node: values.inner(*model.each(node.args)),
    Op.COMBINE: lambda model, node: values.combined(node.text, *model.each(node.args)),
    Op.MATRIX: lambda model, node: values.blocks([model.each(row.args) for row in node.args]),
    Op.TUPLE: lambda model, node: values.blocks([[part] for part in model.each(node.args)]),
    Op.PART: lambda model, node: values.entry(model.value(node.args[0]), model.each(node.args[1:])),
    Op.KET: _state,
    Op.BRA: _state,
    Op.OPAQUE: _opaque,
}
