"""Records and SymPy trees as JSON, and back.

Reading runs no code that the data chooses: it builds only our own records and SymPy's nodes, and a node is
handed other nodes, never text, which SymPy would evaluate.
"""

import dataclasses
import functools
import importlib
import json
from enum import Enum
from fractions import Fraction
from typing import Any

from sympy import Basic, Dummy, Function, ImmutableMatrix, Rational, S, Symbol
from sympy.core.function import UndefinedFunction
from sympy.core.singleton import Singleton
from sympy.core.symbol import Str

from stepcheck import trees

CONTAINERS: dict[str, Any] = {kind.__name__: kind for kind in (tuple, list, frozenset, set)}
PLAIN = (str, float, bool, type(None))


class Unstorable(ValueError):
    """A value that has no JSON form, or JSON that is no value's form."""


def encoded(value: Any, as_key: bool = False) -> Any:
    """A plain value, or a list that starts with its kind. A key leaves out what equality leaves out."""
    kind: Any = type(value)
    if kind in PLAIN:
        return value
    if kind is int:
        return value if value.bit_length() < 64 else ["int", hex(value)]
    if kind in (tuple, list):
        return [kind.__name__, *(encoded(item, as_key) for item in value)]
    if isinstance(value, Enum):
        return [_name(kind), encoded(value.value)]
    if isinstance(value, str):
        return str(value)
    if (names := _fields(kind, as_key)) is not None:
        return [_name(kind), *(encoded(getattr(value, name), as_key) for name in names)]
    if kind in (frozenset, set):
        return [kind.__name__, *sorted((encoded(item, as_key) for item in value), key=json.dumps)]
    if kind is dict:
        return ["dict", *(encoded(item, as_key) for item in value.items())]
    if kind is Fraction:
        return ["Fraction", encoded(value.numerator), encoded(value.denominator)]
    if kind is complex:
        return ["complex", value.real, value.imag]
    if isinstance(value, UndefinedFunction):
        return ["Function", value.name, value._kwargs]
    if isinstance(value, Basic):
        return _encoded_tree(value)
    raise Unstorable(kind.__name__)


def _encoded_tree(tree: Basic) -> Any:
    kind: Any = type(tree)
    if isinstance(kind, Singleton):
        return ["S", kind.__name__]
    if isinstance(tree, Rational):
        return ["Rational", encoded(int(tree.p)), encoded(int(tree.q))]
    if kind in (Symbol, Dummy):
        return ["Symbol", tree.name, tree._assumptions_orig, getattr(tree, "dummy_index", None)]
    if kind is Str:
        return ["Str", tree.name]
    if kind is ImmutableMatrix:
        return ["Matrix", int(tree.rows), int(tree.cols), *map(encoded, tree.flat())]
    head = encoded(kind) if isinstance(kind, UndefinedFunction) else _name(kind)
    return ["tree", head, *map(encoded, tree.args)]


def decoded(data: Any) -> Any:
    try:
        return _decoded(data)
    except Exception as error:  # constructors raise what they like
        raise Unstorable(str(error)) from None


def _decoded(data: Any) -> Any:
    match data:
        case ["tree", head, *args]:
            node = _class(head, Basic) if isinstance(head, str) else _expected(head, UndefinedFunction)
            return trees.build(node, [_expected(arg, Basic) for arg in args])
        case ["Symbol", str(name), dict(facts), index] if _are_facts(facts):
            return Symbol(name, **facts) if index is None else Dummy(name, dummy_index=int(index), **facts)
        case ["Rational", numerator, denominator]:
            return Rational(_expected(numerator, int), _expected(denominator, int))
        case ["S", str(name)] if isinstance(constant := getattr(S, name), Basic):
            return constant
        case ["Str", str(name)]:
            return Str(name)
        case ["Function", str(name), dict(facts)] if _are_facts(facts):
            return Function(name, **facts)
        case ["Matrix", int(rows), int(columns), *entries]:
            return ImmutableMatrix(rows, columns, [_expected(entry, Basic) for entry in entries])
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["Fraction", numerator, denominator]:
            return Fraction(_expected(numerator, int), _expected(denominator, int))
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["dict", *items]:
            return dict(map(_decoded, items))
        case [str(name), *items] if name in CONTAINERS:
            return CONTAINERS[name](map(_decoded, items))
        case [str(name), *items] if name.startswith("stepcheck."):
            if issubclass(kind := _class(name, object), Enum):
                return kind(*map(_decoded, items))
            if (names := _fields(kind, False)) is not None:
                return kind(**dict(zip(names, map(_decoded, items), strict=True)))
        case str() | float() | int() | None:
            return data
    raise Unstorable("it is no record")


def _expected(data: Any, kind: Any) -> Any:
    if not isinstance(value := _decoded(data), kind):
        raise Unstorable(f"it is no {kind.__name__}")
    return value


def _are_facts(facts: dict[str, Any]) -> bool:
    return all(isinstance(fact, bool) for fact in facts.values())


@functools.cache
def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


@functools.cache
def _class(name: str, base: type) -> Any:
    module, _, attribute = name.partition(":")
    if module.partition(".")[0] in ("stepcheck", "sympy") and "__" not in module:
        kind = getattr(importlib.import_module(module), attribute)
        if issubclass(kind, base) and _name(kind) == name:
            return kind
    raise Unstorable(name)


@functools.cache
def _fields(kind: Any, as_key: bool) -> tuple[str, ...] | None:
    """None unless it is a record: a frozen dataclass or a named tuple."""
    if dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return tuple(f.name for f in dataclasses.fields(kind) if f.init and (f.compare or not as_key))
    return getattr(kind, "_fields", None) if issubclass(kind, tuple) else None
