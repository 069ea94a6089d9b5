"""Arithmetic on numbers and small matrices. A vector is a column, and a 1 × 1 matrix is a number."""

import cmath
import math
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import mpmath
import numpy as np
from numpy import ndarray

from stepcheck.sorts import Trait

Value = Any  # a float, a complex number or a two-dimensional array

_FREE = frozenset({Trait.RANDOM, Trait.FIELD, Trait.REAL, Trait.COMPLEX, Trait.IID})  # these bind no entry
_identity = cache(np.eye)


class Unvalued(Exception):
    """The model cannot give the formula a value."""


class Clash(Unvalued):
    """Shapes do not fit."""


def tidy(value: Value) -> Value:
    return value.item() if type(value) is ndarray and value.size == 1 else value


def flat(parts: Sequence[Value]) -> Sequence[Value]:
    """All their numbers."""
    return [x for part in parts for x in np.ravel(part).tolist()] if ndarray in map(type, parts) else parts


def size(value: Value) -> float:
    return float(np.maximum.reduce(abs(value), None)) if type(value) is ndarray else abs(value)


def real(value: Value) -> float:
    if type(value) is ndarray or abs(value.imag) > 1e-9 * abs(value):
        raise Unvalued("a real number is needed")
    return float(value.real)


def whole(value: Value) -> int:
    if abs(real(value) - (nearest := round(real(value)))) > 1e-9:
        raise Unvalued("a whole number is needed")
    return nearest


def is_vector(value: Value) -> bool:
    return type(value) is ndarray and 1 in value.shape


def is_square(value: Value) -> bool:
    return type(value) is ndarray and value.shape[0] == value.shape[1]


def total(terms: Sequence[Value], noise: float) -> Value:
    """The sum, which is exactly 0 if no more than `noise` of its terms is left."""
    result, largest = 0, 0.0
    for term in terms:
        if type(term) is ndarray:
            return _total_of_arrays(terms, term, noise)
        result += term
        if (own := abs(term)) > largest:
            largest = own
    return 0.0 if terms and abs(result) <= noise * largest else result


def _total_of_arrays(terms: Sequence[Value], model: Value, noise: float) -> Value:
    shaped = [_shaped_like(term, model) for term in terms]
    result = sum(shaped)
    return np.where(abs(result) <= noise * size(np.array(shaped)), 0.0, result) if noise else result


def _shaped_like(term: Value, model: Value) -> Value:
    """Beside a square matrix, a number is a multiple of the identity."""
    if type(term) is ndarray:
        if term.shape != model.shape:
            raise Clash("a sum has terms of different shapes")
        return term
    if model.ndim != 2 or (term and not is_square(model)):
        raise Clash("a number is added to an array")
    return term * np.eye(*model.shape)


def product(factors: Sequence[Value]) -> Value:
    if ndarray not in map(type, factors):
        return math.prod(factors, start=1.0)
    scale = 1.0
    arrays: list[Value] = []
    for factor in factors:
        while type(factor) is ndarray and arrays and arrays[-1].shape[1] == factor.shape[0]:
            factor = tidy(arrays.pop() @ factor)
        if type(factor) is ndarray:
            arrays.append(factor)
        else:
            scale = scale * factor
    if len(arrays) == 2 and arrays[0].shape == arrays[1].shape and arrays[0].shape[1] == 1:
        return scale * inner(*arrays)
    if len(arrays) > 1:
        raise Clash("the factors of a product do not fit")
    return scale * arrays[0] if arrays else scale


def inner(left: Value, right: Value) -> Value:
    if type(left) is not ndarray or type(right) is not ndarray or is_square(left) != is_square(right):
        return product([left, right])
    if left.size != right.size:
        raise Clash("the vectors of an inner product differ in length")
    return (left.ravel() @ right.ravel()).item()


def power(base: Value, exponent: Value) -> Value:
    if type(exponent) is ndarray:
        return called("exp", [cmath.log(base).real * exponent])
    if type(base) is not ndarray:
        return base**exponent
    if is_vector(base):
        if whole(exponent) % 2:
            raise Clash("a vector is raised to an odd power")
        return inner(base, base) ** (exponent / 2)
    if not is_square(base):
        raise Clash("a matrix that is not square has no powers")
    if exponent == (count := round(real(exponent))):
        if count < 0 and np.linalg.cond(base) > 1e9:
            raise Unvalued("a matrix is singular")
        return np.linalg.matrix_power(base, count)
    return _of_matrix(lambda value: complex(value) ** exponent, base)


def _of_matrix(function: Callable[[Any], Any], matrix: Value) -> Value:
    spectrum, vectors = np.linalg.eig(matrix)
    return np.real_if_close(vectors * np.array([*map(function, spectrum)]) @ np.linalg.inv(vectors), 1e4)


def norm(value: Value, order: float | None = None) -> float:
    if type(value) is not ndarray:
        return abs(value)
    return float(np.linalg.norm(value.ravel() if is_vector(value) else value, order))


def determinant(value: Value) -> Value:
    if not is_square(value):
        raise Clash("only a square matrix has a determinant")
    return np.linalg.det(value).item()


def combined(kind: str, left: Value, right: Value) -> Value:
    if kind.endswith("commutator"):
        return total([product([left, right]), product([right, left]) * (1 if "anti" in kind else -1)], 1e-12)
    if type(left) is not ndarray or type(right) is not ndarray:
        if kind == "kron":
            raise Unvalued("the size of a factor is not known")
        return left * right
    if kind == "kron":
        return np.kron(left, right)
    if left.shape != right.shape or (kind == "cross" and left.shape != (3, 1)):
        raise Clash("the factors of a product do not fit")
    if kind == "hadamard":
        return left * right
    return total([left[[1, 2, 0]] * right[[2, 0, 1]], -left[[2, 0, 1]] * right[[1, 2, 0]]], 1e-12)


def blocks(rows: list[list[Value]]) -> Value:
    """A written-out matrix. Among blocks, a number is a multiple of the identity."""
    if len(set(map(len, rows))) != 1:
        raise Unvalued("the rows of a matrix differ in length")
    if not any(type(cell) is ndarray for row in rows for cell in row):
        return tidy(np.array(rows))
    side = max(max(np.shape(cell), default=1) for row in rows for cell in row)
    heights = [next((c.shape[0] for c in row if type(c) is ndarray), side) for row in rows]
    widths = [
        next((c.shape[1] for c in column if type(c) is ndarray), side) for column in zip(*rows, strict=True)
    ]
    return np.block(
        [
            [
                c if type(c) is ndarray else c * np.eye(height, width)
                for c, width in zip(row, widths, strict=True)
            ]
            for row, height in zip(rows, heights, strict=True)
        ]
    )


def entry(array: Value, indices: Sequence[Value]) -> Value:
    """Counting from 1 and from 0 both reach every entry. One index picks a row of a matrix, as a column."""
    if type(array) is not ndarray or len(indices) > 2 or (is_vector(array) and len(indices) == 2):
        raise Unvalued("it has no such entry")
    array = array.ravel() if is_vector(array) else array
    picked = array[tuple((whole(index) - 1) % n for index, n in zip(indices, array.shape, strict=False))]
    return picked.reshape(-1, 1) if picked.ndim else picked.item()


def with_traits(array: Value, traits: frozenset[Trait]) -> Value:
    if Trait.UNIT in traits:
        return array / np.linalg.norm(array)
    if array.shape[0] != array.shape[1]:
        return array
    identity, adjoint = _identity(len(array)), array.conj().T
    if traits <= _FREE:
        return array + 2 * identity  # far from singular, with a positive determinant
    if traits & {Trait.POSITIVE_DEFINITE, Trait.POSITIVE_SEMIDEFINITE}:
        array = array @ adjoint + identity / 2
    elif traits & {Trait.SYMMETRIC, Trait.HERMITIAN}:
        array = (array + adjoint) / 2 + 2 * identity
    elif Trait.ANTISYMMETRIC in traits:
        array = array - array.T
    elif not traits & {Trait.ORTHOGONAL, Trait.UNITARY}:
        array = array + 2 * identity
    if traits & {Trait.ORTHOGONAL, Trait.UNITARY}:
        return np.linalg.qr(array)[0]
    if Trait.IDEMPOTENT in traits:
        return array[:, 1:] @ np.linalg.inv(array)[1:]
    if traits & {Trait.DIAGONAL, Trait.LOWER_TRIANGULAR}:
        array = np.tril(array)
    return np.triu(array) if traits & {Trait.DIAGONAL, Trait.UPPER_TRIANGULAR} else array


def _either(name: str) -> Callable[[Any], Any]:
    """The real function where it is defined, and else the complex one."""
    on_reals, anywhere = getattr(math, name), getattr(cmath, name)

    def function(x: Any) -> Any:
        try:
            return on_reals(x)
        except (TypeError, ValueError):
            return anywhere(x)

    return function


def _gamma(x: Any) -> Any:
    return math.gamma(x) if isinstance(x, float | int) else mpmath.fp.gamma(x)


def _binomial(n: Any, k: Any) -> float:
    return float(mpmath.binomial(real(n), real(k)))


_CIRCULAR = {name + h: _either(name + h) for name in ("sin", "cos", "tan") for h in ("", "h")}
_INVERSE = {"a" + name: _either("a" + name) for name in _CIRCULAR}
_RECIPROCAL = {"csc": "sin", "sec": "cos", "cot": "tan", "csch": "sinh", "sech": "cosh", "coth": "tanh"}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **_CIRCULAR,
    **_INVERSE,
    **{name: lambda x, f=_CIRCULAR[other]: 1 / f(x) for name, other in _RECIPROCAL.items()},
    **{"a" + name: lambda x, f=_INVERSE["a" + other]: f(1 / x) for name, other in _RECIPROCAL.items()},
    "exp": _either("exp"),
    "log": _either("log"),
    "Abs": abs,
    "re": lambda x: x.real,
    "im": lambda x: x.imag,
    "conjugate": lambda x: x.conjugate(),
    "arg": cmath.phase,
    "sign": lambda x: x and x / abs(x),
    "floor": lambda x: float(math.floor(real(x) + 1e-12)),
    "ceiling": lambda x: float(math.ceil(real(x) - 1e-12)),
    "Max": lambda *xs: max(map(real, xs)),
    "Min": lambda *xs: min(map(real, xs)),
    "gcd": lambda *xs: float(math.gcd(*map(whole, xs))),
    "lcm": lambda *xs: float(math.lcm(*map(whole, xs))),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "factorial2": lambda x: float(math.prod(range(min(whole(x), 400), 0, -2))),
    "binomial": _binomial,
    "beta": lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
    "erf": lambda x: math.erf(real(x)),
    "erfc": lambda x: math.erfc(real(x)),
    "normal_cdf": lambda x: math.erfc(-real(x) / math.sqrt(2)) / 2,
    "normal_tail": lambda x: math.erfc(real(x) / math.sqrt(2)) / 2,
    "logistic": lambda x: (1 + _CIRCULAR["tanh"](x / 2)) / 2,
    "sinc": lambda x: _CIRCULAR["sin"](x) / x if x else 1.0,
    "Heaviside": lambda x: float(real(x) > 0),
    "KroneckerDelta": lambda a, b: float(abs(a - b) < 1e-9),
    "LeviCivita": lambda i, j, k: (j - i) * (k - i) * (k - j) / 2,
    "indicator": float,
    "And": lambda *xs: float(all(xs)),
    "Or": lambda *xs: float(any(xs)),
    "Not": lambda x: float(not x),
}
_OF_ARRAYS: dict[str, Callable[[Any], Any]] = {
    "Abs": lambda a: norm(a) if is_vector(a) else determinant(a),
    "conjugate": np.conj,
    "re": np.real,
    "im": np.imag,
    "diag": lambda a: np.diagflat(a) if is_vector(a) else np.diag(np.diag(a)),
    "vec": lambda a: a.T.reshape(-1, 1),
    "softmax": lambda a: np.exp(a) / np.exp(a).sum(),
}
_SPECIAL = {"LambertW": "lambertw", "digamma": "digamma", "erfinv": "erfinv", "zeta": "zeta"}
_SPECIAL |= {name: name for name in ("besselj", "besseli", "legendre", "hermite", "airyai", "polylog")}


def called(name: str, arguments: Sequence[Value]) -> Value:
    if ndarray in map(type, arguments):
        if name == "diag" and len(arguments) > 1:
            raise Unvalued("a matrix of blocks")
        [array] = arguments
        if name in _OF_ARRAYS:
            return _OF_ARRAYS[name](array)
        if name in ("exp", "log") and is_square(array):
            return _of_matrix(lambda value: _FUNCTIONS[name](complex(value)), array)
        return np.array([called(name, [value]) for value in array.ravel().tolist()]).reshape(array.shape)
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*arguments)
    if name == "diag" and len(arguments) > 1:
        return np.diag(arguments)
    if name not in _SPECIAL or reduce(max, map(abs, arguments)) > 50:
        raise Unvalued(f"{name} is not worked out in doubles")
    value = complex(getattr(mpmath, _SPECIAL[name])(*arguments))
    return value if value.imag else value.real
