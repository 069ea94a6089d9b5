"""Gives their standard meanings to the names that have one and that the author has not defined: Γ, Jₙ, I."""

from collections.abc import Callable
from typing import NamedTuple

from stepcheck import conventions
from stepcheck.read.latex.ranks import Rank, rank_of, sort_of_name
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tree import (
    IDENTITY,
    RUNNING,
    TWO,
    ZERO,
    Name,
    Node,
    Op,
    call,
    free_names,
    nodes,
    rewritten,
    symbol,
)
from stepcheck.read.latex.usage import is_identity
from stepcheck.sorts import Form


class Meaning(NamedTuple):
    """`function` takes the upper index, the subscripts and the arguments, in the `order` given."""

    function: str
    sure: bool = False  # the letter means nothing else when it is called so
    order: tuple[int, ...] = ()
    modulus: bool = False  # the last argument is k, where the function takes k²


# By the letter, the number of its indices and the number of its arguments.
MEANINGS: dict[tuple[str, int, int], Meaning] = {
    ("Gamma", 0, 1): Meaning("gamma", sure=True),
    ("zeta", 0, 1): Meaning("zeta", sure=True),
    ("B", 0, 2): Meaning("beta", sure=True),
    ("Gamma", 0, 2): Meaning("uppergamma"),
    ("gamma", 0, 2): Meaning("lowergamma"),
    ("zeta", 0, 2): Meaning("zeta"),
    ("beta", 0, 2): Meaning("beta"),
    **{(name, 0, 1): Meaning("Heaviside") for name in ("Theta", "theta")},
    ("delta", 0, 1): Meaning("DiracDelta"),
    ("H", 0, 1): Meaning("normal_tail"),
    ("Phi", 0, 1): Meaning("normal_cdf"),
    ("sigma", 0, 1): Meaning("logistic"),
    ("psi", 0, 1): Meaning("digamma"),
    ("W", 0, 1): Meaning("LambertW"),
    **{(name, 1, 1): Meaning("bessel" + name.lower()) for name in "JYIK"},
    ("j", 1, 1): Meaning("jn"),
    ("y", 1, 1): Meaning("yn"),
    ("E", 1, 1): Meaning("expint"),
    ("B", 1, 1): Meaning("bernoulli"),
    ("D", 1, 1): Meaning("parabolic_d"),
    ("P", 1, 1): Meaning("legendre"),
    ("H", 1, 1): Meaning("hermite"),
    ("He", 1, 1): Meaning("hermite_prob", sure=True),
    ("T", 1, 1): Meaning("chebyshevt"),
    ("U", 1, 1): Meaning("chebyshevu"),
    ("L", 1, 1): Meaning("laguerre"),
    ("L", 2, 1): Meaning("assoc_laguerre", order=(1, 0, 2)),
    ("C", 2, 1): Meaning("gegenbauer", order=(1, 0, 2)),
    ("M", 2, 1): Meaning("whittaker_m"),
    ("W", 2, 1): Meaning("whittaker_w"),
    ("theta", 1, 2): Meaning("jacobi_theta"),
    ("M", 0, 3): Meaning("hyp1f1"),
    ("U", 0, 3): Meaning("hyperu"),
    ("Phi", 0, 3): Meaning("lerchphi"),
    ("K", 0, 1): Meaning("elliptic_k", modulus=True),
    ("E", 0, 1): Meaning("elliptic_e", modulus=True),
    ("F", 0, 2): Meaning("elliptic_f", modulus=True),
    ("E", 0, 2): Meaning("elliptic_e", modulus=True),
    ("Pi", 0, 2): Meaning("elliptic_pi", modulus=True),
}
_CARLSON = {
    ("F", 3): "carlson_rf",
    ("G", 3): "carlson_rg",
    ("D", 3): "carlson_rd",
    ("J", 4): "carlson_rj",
    ("C", 2): "carlson_rc",
}
_FIRM_ALONE = ("bessel", "logistic", "uppergamma", "lowergamma", "hyp", "carlson", "hankel", "zeta")
_OF_ONE_ARGUMENT = {
    (letter, bool(indices)): meaning
    for (letter, indices, count), meaning in MEANINGS.items()
    if count == 1 and not meaning.modulus
}


def is_standard(name: Name) -> bool:
    meaning = _OF_ONE_ARGUMENT.get((name.letter, bool(name.subscript)))
    bessel = (
        meaning is not None
        and meaning.function.startswith("bessel")
        and name.subscript.isdigit()
        and name.letter == "J"
    )
    return meaning is not None and (meaning.sure or bessel) and not (name.font or name.accents)


def is_customary(name: Name) -> bool:
    degree = not name.subscript or name.letter in "JYIKPHTL"
    return (
        (name.letter, bool(name.subscript)) in _OF_ONE_ARGUMENT
        and degree
        and not (name.font or name.accents)
        and name.letter != "delta"
    )


def resolved(tree: Node, scope: Scope, choices: Choices, *others: Node) -> Node:
    """`others` are the trees that `tree` is compared with."""

    def among_matrices() -> bool:
        parts = (part for whole in (tree, *others) for part in nodes(whole) if not is_identity(part))
        return any(rank_of(part, scope) is Rank.MATRIX for part in parts)

    def resolve(node: Node) -> Node:
        if node.op is Op.APPLY:
            return _function(node, scope, choices) or node
        if is_identity(node) and _is_identity_matrix(node, scope, among_matrices):
            return IDENTITY
        return node

    return rewritten(tree, resolve)


def _is_identity_matrix(node: Node, scope: Scope, among_matrices: Callable[[], bool]) -> bool:
    sort = sort_of_name(node, scope)
    if scope.defines(node.text) or (node.text in scope.declared and not (sort and sort.is_array)):
        return False
    if sort and sort.is_array:
        return sort.form is not Form.VECTOR
    return sort is None and among_matrices()


def _function(node: Node, scope: Scope, choices: Choices) -> Node | None:
    label, order, *arguments = node.args
    name = node.name
    sort = scope.sorts.get(node.text)
    if (
        name.font
        or name.accents
        or name.prefix
        or scope.defines(node.text)
        or scope.defines(name.base + "_")
        or scope.defines(name.base)
        or sort
    ):
        return None
    if any(
        argument.op in (Op.GIVEN, Op.OPAQUE) or rank_of(argument, scope) is not Rank.SCALAR
        for argument in arguments
    ):
        return None
    meaning, operands = _meaning(name, label.args, arguments)
    if meaning is None or (order != ZERO and len(arguments) > 1):
        return None
    firm = meaning.sure or (meaning.function == "normal_tail" and scope.whole_line)
    arithmetical = meaning.function == "logistic" and free_names(node) <= conventions.INTEGERS
    firm |= not scope.lenient and meaning.function.startswith(_FIRM_ALONE) and not arithmetical
    if not firm:
        if not choices.either(("standard", name.letter), _is_likely(meaning, node, scope)):
            return None
        choices.guesses.append(f"the function {name.letter} is not defined by a formula")
    variable = symbol("x'")
    point = operands[-1]
    last = point if order == ZERO else variable
    if meaning.modulus and (point.text == "k" or choices.either("modulus", "m" not in free_names(point))):
        last = Node(Op.POWER, (last, TWO))
    operands = [*operands[:-1], last]
    value = call(meaning.function, *(operands[place] for place in meaning.order or range(len(operands))))
    return (
        value
        if order == ZERO
        else Node(Op.AT, (Node(Op.DERIVATIVE, (value, variable, order)), variable, point))
    )


def _meaning(
    name: Name, indices: tuple[Node, ...], arguments: list[Node]
) -> tuple[Meaning | None, list[Node]]:
    if name.letter == "R" and (function := _CARLSON.get((name.subscript, len(arguments)))):
        return Meaning(function), arguments
    if name.letter == "H" and name.tag in ("(1)", "(2)") and len(indices) == 2 and len(arguments) == 1:
        return Meaning("hankel" + name.tag[1]), [indices[1], *arguments]
    if name.letter == "psi" and name.is_upper and len(indices) == len(arguments) == 1:
        return Meaning("polygamma"), [*indices, *arguments]
    degrees = all(free_names(index) <= conventions.DEGREES | {"lambda", "kappa"} for index in indices) or (
        name.subscript == RUNNING and name.letter in "JPHT"
    )
    two = name.is_upper == (name.letter in "LC" and len(indices) == 2)
    if bool(indices) != bool(name.subscript) or not degrees or not two or (name.tag and not name.is_upper):
        return None, []
    return MEANINGS.get((name.letter, len(indices), len(arguments))), [*indices, *arguments]


def _is_likely(meaning: Meaning, node: Node, scope: Scope) -> bool:
    """A lone claim can only mean the standard function. A document more often means its own."""
    if not scope.lenient:
        return not meaning.modulus or bool(free_names(node) & {"k", "m"}) or not free_names(node)
    if meaning.modulus:
        return node.args[-1].text == "k" and node.name.letter == "K"
    return meaning.function.startswith(
        (
            "bessel",
            "logistic",
            "normal_cdf",
            "legendre",
            "hyp",
            "Dirac",
            "carlson",
            "uppergamma",
            "lowergamma",
        )
    )
