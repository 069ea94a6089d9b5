"""The paper's examples, and how any Boolean function is called."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stepcheck.errors import InputError
from stepcheck.models.arguments import whole
from stepcheck.models.parallel import ordered_map

MAX_TABULATED = 28
_BITS_PER_CALL = 16
_ROWS_HINT = "write it over the last axis, as in S[:, 0] * S[:, 1], or wrap it in boolean.rowwise"

Spins = NDArray[np.int8]
Function = Callable[[Spins], Any]


def parity(S: Spins) -> Spins:
    """The product of all inputs."""
    return np.prod(S, axis=-1, dtype=np.int8)


def majority(S: Spins) -> Spins:
    """The sign of the sum of an odd number of inputs."""
    N = np.shape(S)[-1]
    if N % 2 == 0:
        raise InputError(f"majority needs an odd number of inputs, not {N}")
    return np.sign(np.sum(S, axis=-1, dtype=np.min_scalar_type(-N))).astype(np.int8)


def tribe(n: int) -> Function:
    """TRIBE_n of section 4: the AND of n ORs, over equal and disjoint segments of the input."""
    n = whole(n, "n", 1)

    def output(S: Spins) -> Spins:
        *rows, N = np.shape(S)
        if N % n:
            raise InputError(f"TRIBE_{n} needs a multiple of {n} inputs, not {N}")
        return np.reshape(S, (*rows, n, N // n)).max(axis=-1).min(axis=-1)

    return output


def rowwise(function: Callable[[list[int]], Any]) -> Function:
    """Adapts a function of one input, a list of ±1. It is far slower than one written for arrays."""
    return lambda S: [function(row) for row in S.tolist()]


def outputs(function: Function, inputs: Spins) -> NDArray[np.bool_]:
    """Where the function is true, after checking that it is a Boolean function of rows."""
    if len(inputs) == inputs.shape[1] > 1:  # with a square array, a mix-up of the axes would pass unseen
        return outputs(function, np.vstack([inputs, inputs[:1]]))[:-1]
    inputs.flags.writeable = False
    try:
        values = np.asarray(function(inputs))
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise InputError(f"the function failed on an array of inputs ({error}): {_ROWS_HINT}") from error
    if values.shape != inputs.shape[:1]:
        raise InputError(
            f"the function must give one output for each of {len(inputs)} rows, not shape {values.shape}: "
            + _ROWS_HINT
        )
    return _truth(values)


def _truth(values: NDArray[Any]) -> NDArray[np.bool_]:
    if values.dtype == np.bool_:
        return values
    true = values == 1
    if not (valid := true | (values == -1)).all():
        raise InputError(
            f"a Boolean function has the values -1 and +1, or False and True, not {values[~valid][0]}"
        )
    return true


def truth_table(function: Function | Any, N: int | None = None, *, workers: int | None = None) -> Spins:
    """The outputs, ±1, on all 2^N inputs. Bit k of the index is set where input k is -1.

    A table given in place of a function is checked and returned in that form.
    """
    if callable(function):
        if N is None:
            raise InputError("give N, the number of inputs of the function")
        true = _tabulate(function, whole(N, "N (for all 2^N inputs)", 1, MAX_TABULATED), workers)
    else:
        values = np.asarray(function)
        bits = values.size.bit_length() - 1 if N is None else whole(N, "N", 1, MAX_TABULATED)
        if not 1 <= bits <= MAX_TABULATED or values.shape != (2**bits,):
            raise InputError(
                f"a truth table has 2^N entries, with N from 1 to {MAX_TABULATED}, not shape {values.shape}"
            )
        true = _truth(values)
    return 2 * true.view(np.int8) - np.int8(1)


def _tabulate(function: Function, N: int, workers: int | None) -> NDArray[np.bool_]:
    low = min(N, _BITS_PER_CALL)
    # One input a column in memory, so that a sum or a product over a row runs along whole columns.
    pattern = np.ones((N, 1 << low), np.int8)
    for bit in range(low):
        pattern[bit].reshape(-1, 2, 1 << bit)[:, 1] = -1

    def block(high: int) -> NDArray[np.bool_]:
        inputs = pattern.copy()
        inputs[low:] = 1 - 2 * (high >> np.arange(N - low)[:, None] & 1)
        return outputs(function, inputs.T)

    return np.concatenate(list(ordered_map(block, range(1 << N - low), workers)))
