"""Other sorts for the names of a step whose shapes do not fit."""

from collections.abc import Iterator, Set
from itertools import islice

import numpy as np

from stepcheck.proofread.screen.values import Clash, Unvalued, Value, is_vector
from stepcheck.proofread.screen.world import World
from stepcheck.proofread.search import Search
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import ZERO, Node, Op, name_of, nodes
from stepcheck.sorts import Form, Sort

MAX_TRIED = 5
_WORDS = {None: "a number", Form.VECTOR: "a vector", Form.MATRIX: "a matrix"}

Change = dict[str, Sort]


def clashes(search: Search) -> bool:
    """Within a side, or between them."""

    def shape(value: Value) -> tuple[int, ...]:
        return (value.size,) if is_vector(value) else np.shape(value)

    search.refresh()
    try:
        left, right = map(World.drawn(search.cast, 0).models[0].evaluate, search.sides)
    except Unvalued as reason:
        return isinstance(reason, Clash)
    return shape(left) != shape(right) and ZERO not in search.sides


def changes(search: Search, known: Scope, doubtful: Set[str]) -> Iterator[Change]:
    """Of the arrays that neither the text nor their font has declared. Matrices never come to commute."""
    parts = list(nodes(*search.sides))
    turned = {
        p.text for whole in parts if whole.op is Op.TRANSPOSE for p in nodes(whole) if whole.args == (p,)
    }
    names = (part for part in parts if part.op in (Op.SYMBOL, Op.ENTRY, Op.APPLY) and not part.name.is_bold)
    sorts = {name.text: search.cast.sort(name) for name in names}
    unsure = {
        k: sort for k, sort in sorts.items() if sort.is_array and (k in doubtful or k not in known.sorts)
    }
    vectors = [key for key, sort in unsure.items() if sort.form is Form.VECTOR]
    capitals = [key for key in vectors if name_of(key).letter[0].isupper()]
    numbers = [key for key in vectors if key not in turned and key not in capitals]
    numbers += [key for key in _between_states(parts) if key in unsure]
    found = [
        *[dict.fromkeys(numbers, Sort())] * (len(numbers) > 1),
        *({key: Sort(Form.VECTOR)} for key, sort in unsure.items() if sort.form is Form.MATRIX),
        *({key: Sort(Form.MATRIX)} for key in capitals),
        *({key: Sort()} for key in numbers),
    ]
    return islice(found, MAX_TRIED)


def _between_states(parts: list[Node]) -> list[str]:
    """The a of ⟨ψ|a|ψ⟩ may be an eigenvalue, if it also stands outside."""
    products = [part.args for part in parts if part.op is Op.MULTIPLY]
    states = any(part.op is Op.KET for part in parts)
    firsts = (
        factors[0].args[0] if factors[0].op is Op.POWER else factors[0] for factors in products if states
    )
    inside = {p.text for factors in products if factors[0].op is Op.BRA for p in nodes(*factors)}
    return list(dict.fromkeys(name.text for name in firsts if name.op is Op.SYMBOL and name.text in inside))


def described(change: Change) -> tuple[str, ...]:
    return tuple(f"{name_of(key).plain} {_WORDS[sort.form]}" for key, sort in change.items())
