"""Inner loops over inputs stored one bit each: a set bit is +1, and a clear bit is -1.

Sixteen bits select sixteen lanes of a vector register, so an input is never unpacked. The lanes are summed
in a fixed order, so every processor gives the same result.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from stepcheck.models.compiling import compiled

LANES = 16
_CHAINS = 8  # independent sums, which keep the adders busy
BLOCK = LANES * _CHAINS  # weight vectors are padded to a multiple of this

PERCEPTRON, ADATRON = -1, -2  # any other rule is the address of a C function


def _vector_code(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any, Any, Any]:
    """For arguments (bits, weights): the vector type, the word count, and each word's mask and weights."""
    bits, weights = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args[:2], arguments[:2], strict=True)
    )
    vector = ir.VectorType(context.get_value_type(signature.args[1].dtype), LANES)

    def mask(word: Any) -> Any:
        return builder.bitcast(
            builder.load(builder.gep(bits.data, [word])), ir.VectorType(ir.IntType(1), LANES)
        )

    def lanes(word: Any) -> Any:
        return builder.gep(builder.bitcast(weights.data, vector.as_pointer()), [word])

    return vector, bits.nitems, mask, lanes


@intrinsic
def _masked_sum(_: Any, bits: Any, weights: Any) -> Any:
    """The sum of the weights whose bits are set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, words, mask, lanes = _vector_code(context, builder, signature, arguments)
        sums = [cgutils.alloca_once_value(builder, vector([0.0] * LANES)) for _ in range(_CHAINS)]
        with cgutils.for_range(builder, builder.udiv(words, words.type(_CHAINS))) as loop:
            for chain, slot in enumerate(sums):
                word = builder.add(builder.mul(loop.index, words.type(_CHAINS)), words.type(chain))
                before = builder.load(slot)
                after = builder.fadd(before, builder.load(lanes(word), align=4))
                builder.store(builder.select(mask(word), after, before), slot)
        parts = [builder.load(slot) for slot in sums]
        while len(parts) > 1:
            parts = [builder.fadd(a, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        total, index = parts[0], ir.VectorType(ir.IntType(32), LANES)
        for shift in (8, 4, 2, 1):
            rotated = builder.shuffle_vector(total, total, index([i ^ shift for i in range(LANES)]))
            total = builder.fadd(total, rotated)
        return builder.extract_element(total, index.element(0))

    return weights.dtype(bits, weights), generate


@intrinsic
def _add_signed(_: Any, bits: Any, weights: Any, amount: Any) -> Any:
    """weights += amount * input, padding included."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, words, mask, lanes = _vector_code(context, builder, signature, arguments)
        index = ir.VectorType(ir.IntType(32), LANES)
        first = builder.insert_element(vector(ir.Undefined), arguments[2], index.element(0))
        plus = builder.shuffle_vector(first, first, index([0] * LANES))
        minus = builder.fneg(plus)
        with cgutils.for_range(builder, words) as loop:
            place, change = lanes(loop.index), builder.select(mask(loop.index), plus, minus)
            builder.store(builder.fadd(builder.load(place, align=4), change), place, align=4)
        return context.get_dummy_value()

    return types.none(bits, weights, weights.dtype), generate


@intrinsic
def _call(_: Any, address: Any, x: Any, y: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.float64(types.int64, types.float64, types.float64), generate


@compiled()
def project(inputs: Any, weights: Any, total: float, fields: Any) -> None:
    """fields += inputs @ weights, where `total` is the sum of the weights."""
    for mu in range(len(inputs)):
        fields[mu] += 2.0 * _masked_sum(inputs[mu], weights) - total


@compiled()
def combine(inputs: Any, amounts: Any, weights: Any) -> None:
    """weights += amounts @ inputs."""
    for mu in range(len(inputs)):
        if amounts[mu] != 0:
            _add_signed(inputs[mu], weights, amounts[mu])


@compiled()
def learn(
    inputs: Any, N: int, x: Any, y: Any, order: Any, rule: int, rate: float, change: Any, ones: Any
) -> bool:
    """On-line steps on the examples in `order`, whose fields were x when `change` in J was zero.

    `ones` is an input with every bit set. Returns False if the rule gave a value that is not finite.
    """
    total, moved, stale = 0.0, 0.0, False
    for mu in order:
        label = 1.0 if y[mu] > 0 else -1.0 if y[mu] < 0 else 0.0
        if rule < 0 and x[mu] * label >= moved:  # no field has moved further than this
            continue
        if stale:
            total, stale = _masked_sum(ones, change), False
        field = x[mu] + (2.0 * _masked_sum(inputs[mu], change) - total)
        if rule < 0:
            g = 0.0 if field * label >= 0 else label if rule == PERCEPTRON else -field
        else:
            g = _call(rule, field, y[mu])
        if g != 0:
            if not math.isfinite(g):
                return False
            _add_signed(inputs[mu], change, rate * g)
            for i in range(N, len(change)):
                change[i] = np.float32(0)
            moved += abs(rate * g) * N
            stale = True
    return True
