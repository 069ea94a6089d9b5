"""Gives their standard meanings to the names that have one and that the author has not defined: Γ, Jₙ, I."""

import re
from collections.abc import Callable
from typing import NamedTuple

from stepcheck import conventions
from stepcheck.read.latex import pointwise, states
from stepcheck.read.latex.array_usage import is_identity
from stepcheck.read.latex.lengths import lengths_in
from stepcheck.read.latex.ranks import Rank, rank_of, sort_of_name
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tree import (
    IDENTITY,
    ONE,
    PI,
    RUNNING,
    TWO,
    ZERO,
    E,
    I,
    Name,
    Node,
    Op,
    added,
    call,
    free_names,
    has,
    negated,
    nodes,
    rewritten,
    substituted,
    symbol,
)
from stepcheck.sorts import Form


class Meaning(NamedTuple):
    """`function` takes the upper indices, the subscripts and the arguments, in the `order` given."""

    function: str
    sure: bool = False  # the letter means nothing else when it is called so
    order: tuple[int, ...] = ()
    modulus: bool = False  # the last argument is k, where the function takes k²
    rival: str = ""  # another function that is written so


# By the letter with its font, the number of its indices and the number of its arguments.
MEANINGS: dict[tuple[str, int, int], Meaning] = {
    ("Gamma", 0, 1): Meaning("gamma", sure=True),
    ("zeta", 0, 1): Meaning("zeta", sure=True),
    ("B", 0, 2): Meaning("beta", sure=True),
    ("C", 0, 2): Meaning("binomial"),
    ("round", 0, 1): Meaning("rounded", sure=True),
    ("atan2", 0, 2): Meaning("atan2", sure=True),
    ("sqrt", 0, 1): Meaning("square_root", sure=True),
    ("Gamma", 0, 2): Meaning("uppergamma"),
    ("gamma", 0, 2): Meaning("lowergamma"),
    ("zeta", 0, 2): Meaning("zeta"),
    ("beta", 0, 2): Meaning("beta"),
    ("B", 1, 2): Meaning("incomplete_beta"),
    ("I", 1, 2): Meaning("regularized_beta"),
    **{(name, 0, 1): Meaning("Heaviside") for name in ("Theta", "theta")},
    ("delta", 0, 1): Meaning("DiracDelta"),
    ("H", 0, 1): Meaning("normal_tail"),
    ("Phi", 0, 1): Meaning("normal_cdf"),
    ("sigma", 0, 1): Meaning("logistic"),
    ("psi", 0, 1): Meaning("digamma"),
    ("W", 0, 1): Meaning("LambertW"),
    ("si", 0, 1): Meaning("shifted_si", sure=True),
    **{(name, 1, 1): Meaning("bessel" + name.lower()) for name in "JYIK"},
    **{(name, 1, 1): Meaning(name, sure=True) for name in ("ber", "bei")},
    ("j", 1, 1): Meaning("jn"),
    ("y", 1, 1): Meaning("yn"),
    ("Hbm", 1, 1): Meaning("struve_h"),
    ("Lbm", 1, 1): Meaning("struve_l"),
    ("E", 1, 1): Meaning("expint", rival="euler"),
    ("B", 1, 1): Meaning("bernoulli"),
    ("D", 1, 1): Meaning("parabolic_d"),
    ("U", 0, 2): Meaning("parabolic_u"),
    ("P", 1, 1): Meaning("legendre"),
    ("P", 2, 1): Meaning("assoc_legendre", order=(1, 0, 2), rival="legendre_p"),
    ("Q", 2, 1): Meaning("ferrers_q", order=(1, 0, 2), rival="legendre_q"),
    ("P", 3, 1): Meaning("jacobi", order=(2, 0, 1, 3)),
    ("H", 1, 1): Meaning("hermite", rival="hermite_prob"),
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
    ("Mbm", 0, 3): Meaning("hyp1f1_regularized"),
    ("U", 0, 3): Meaning("hyperu"),
    ("Phi", 0, 3): Meaning("lerchphi"),
    ("K", 0, 1): Meaning("elliptic_k", modulus=True),
    ("E", 0, 1): Meaning("elliptic_e", modulus=True),
    ("F", 0, 2): Meaning("elliptic_f", modulus=True),
    ("E", 0, 2): Meaning("elliptic_e", modulus=True),
    ("Pi", 0, 2): Meaning("elliptic_pi", modulus=True),
    ("Pi", 0, 3): Meaning("elliptic_pi", order=(1, 0, 2), modulus=True),
}
_CARLSON = {("F", 3): "rf", ("G", 3): "rg", ("D", 3): "rd", ("J", 4): "rj", ("C", 2): "rc"}
_WITH_UPPER = ("jacobi", "assoc_laguerre", "gegenbauer", "assoc_legendre", "ferrers_q")
_SEQUENCES = {"B": "bernoulli_number", "F": "fibonacci", "H": "harmonic"}
# These may refute a lone claim.
_FIRM = (
    "bessel",
    "logistic",
    "uppergamma",
    "lowergamma",
    "hyp",
    "carlson",
    "hankel",
    "zeta",
    *_WITH_UPPER[:3],
)
# A document seldom means anything else by these, whereas its U(c, l, z) is a utility.
_USUAL = ("logistic", "normal_cdf", "Dirac", "carlson", "hankel", "regularized")
_COMPLEMENTARY = symbol(Name("k", primes=1).key)
_OF_ONE_ARGUMENT = {
    (letter, bool(indices)): meaning
    for (letter, indices, count), meaning in MEANINGS.items()
    if count == 1 and indices < 2 and not meaning.modulus
}


def is_standard(name: Name) -> bool:
    meaning = _OF_ONE_ARGUMENT.get((name.letter, bool(name.subscript)))
    bessel = name.letter == "J" and name.subscript.isdigit()
    return meaning is not None and (meaning.sure or bessel) and not (name.font or name.accents)


def is_special(call: Node) -> bool:
    """Whether a call is so surely of a special function, as Γ(s) is, that "=" does not define it."""
    meaning = call.op is Op.APPLY and _meaning(call.name, call.args[0].args, list(call.args[2:]))[0]
    if not meaning:
        return False
    fractional = any(part.op is Op.DIVIDE or part.text == "nu" for part in nodes(*call.args[0].args))
    return meaning.sure or (meaning.function.startswith("bessel") and fractional)


def is_tabled(name: Name) -> bool:
    """Whether some special function of one argument is written with this letter and as many scripts."""
    return any((name.letter, count, 1) in MEANINGS for count in ((1, 2, 3) if name.subscript else (0,)))


def is_customary(name: Name) -> bool:
    degree = not name.subscript or name.letter in "JYIKPHTL"
    plain = not (name.font or name.accents) and name.letter != "delta"
    return plain and degree and (name.letter, bool(name.subscript)) in _OF_ONE_ARGUMENT


def resolved(tree: Node, scope: Scope, choices: Choices, *others: Node) -> Node:
    """`others` are the trees that `tree` is compared with."""

    def among_matrices() -> bool:
        parts = (part for part in nodes(tree, *others) if not is_identity(part))
        return any(rank_of(part, scope) is Rank.MATRIX for part in parts)

    def is_general(member: Node) -> bool:
        """Whether the claim speaks of the n-th member, and not only of an F_1 and an F_2."""
        parts = (part for part in nodes(tree, *others) if part.op in (Op.SYMBOL, Op.ENTRY))
        return any(part.base == member.base and any(map(free_names, part.args)) for part in parts)

    def is_conjugate(name: Node) -> bool:
        """A bar conjugates, beside a real or an imaginary part."""
        barred = name.name.accents[-1:] == ("bar",) and not scope.defines(name.text)
        return barred and any(
            part.op is Op.CALL and part.text in ("re", "im") for part in nodes(tree, *others)
        )

    # In a document this is a premise, since its other equations may have the plain letter alone.
    lengths = {} if scope.in_document else lengths_in(scope, (tree, *others))

    def resolve(node: Node) -> Node:
        if node in lengths and choices.either("length", node.text not in scope.declared | scope.defined):
            return lengths[node]
        if node.op in (Op.SYMBOL, Op.ENTRY) and is_conjugate(node):
            plain = node.name._replace(accents=node.name.accents[:-1])
            return call("conjugate", node._replace(text=plain.key))
        if _is_beta(node, (tree, *others)) and choices.either(("standard", "B"), True):
            choices.guesses += ["B may not be the Beta function"] * (
                node.op is Op.LAW or not _function(node, scope, choices)
            )
            return call("beta", *node.args[-2:])
        if node.op is Op.APPLY:
            partial = pointwise.by_subscripts(node, scope, choices, (tree, *others))
            return partial or _function(node, scope, choices) or node
        if is_identity(node) and _is_identity_matrix(node, scope, among_matrices):
            return IDENTITY
        is_member = node.op in (Op.SYMBOL, Op.ENTRY) and len(node.args) == 1
        if is_member and node.base in _SEQUENCES and is_general(node):
            return _sequence(node, scope, choices) or node
        return node

    tree = pointwise.with_partials(tree, scope, choices, others)
    tree = states.with_held_variables(rewritten(tree, resolve), scope, choices, others)
    complementary = _COMPLEMENTARY in nodes(tree) and not scope.defines(_COMPLEMENTARY.text)
    if complementary and _is_elliptic(tree, *others):
        complement = added(ONE, negated(Node(Op.POWER, (symbol("k"), TWO))))
        root = Node(Op.POWER, (complement, Node(Op.DIVIDE, (ONE, TWO))))
        return substituted(tree, {_COMPLEMENTARY.text: root})
    return tree


def _is_beta(node: Node, trees: tuple[Node, ...]) -> bool:
    """Whether B(a, b) stands beside Γ, or beside an integral from 0 to 1, whatever else B has meant."""
    if node.op is Op.LAW:
        factors = (arg for part in nodes(*trees) if part.op in (Op.MULTIPLY, Op.DIVIDE) for arg in part.args)
        return node.text == "Beta" and len(node.args) == 2 and node in factors
    if (
        node.op is not Op.APPLY
        or node.text not in conventions.BETA
        or node.args[1] != ZERO
        or len(node.args) != 4
    ):
        return False
    return not has(node, Op.GIVEN, Op.OPAQUE) and any(
        part.text == "Gamma"
        if part.op is Op.APPLY
        else part.op is Op.INTEGRAL and part.args[2:] == (ZERO, ONE)
        for part in nodes(*trees)
    )


def _is_elliptic(*trees: Node) -> bool:
    calls = (part for part in nodes(*trees) if part.op in (Op.CALL, Op.APPLY))
    return any(
        c.text.startswith(("jacobi_", "elliptic")) or c.text + c.args[-1].name.letter == "Kk" for c in calls
    )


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
    own = bool(scope.defined & {node.text, name.base}) or (node.text in scope.sorts and not name.is_bold)
    if own or name.accents or name.prefix:
        return None
    if any(part.op in (Op.GIVEN, Op.OPAQUE) or rank_of(part, scope) is not Rank.SCALAR for part in arguments):
        return None
    meaning, operands = _meaning(name, label.args, arguments)
    if meaning is None:
        return None
    function = meaning.function
    of_points = function == "beta" and any(part.text in conventions.VARIABLES for part in arguments)  # a ball
    firm = meaning.sure and not (of_points and scope.in_document)
    firm |= function == "normal_tail" and scope.whole_line
    arithmetical = function == "logistic" and free_names(node) <= conventions.INTEGERS
    if not (firm or (not scope.in_document and function.startswith(_FIRM) and not arithmetical)):
        usual = function.startswith(_USUAL) or _is_evident(function, name, arguments)
        alone = not scope.in_document and (not name.font or len(arguments) == 3 or "nu" in name.subscript)
        if not choices.either(("standard", name.letter), usual or alone):
            return None
        choices.guesses.append(f"the function {name.letter} is not defined by a formula")
    if any(part.op is Op.POWER and part.args[0] == E and {PI, I} <= set(nodes(part)) for part in nodes(node)):
        choices.guesses.append("its argument may lie on another sheet")
    if function == "rounded":
        function = choices.pick("ties", function, "rounded_up", "rounded_to_even")
    if meaning.rival:
        function = choices.pick(("rival", name.letter), function, meaning.rival)
    variable, place = symbol("x'"), len(operands) - 1 - (function == "jacobi_theta")
    point = operands[place]
    operands[place] = point if order == ZERO else variable
    if meaning.modulus and order != ZERO:
        return None  # K′ is the complementary integral
    if meaning.modulus and (
        point.name.letter == "k" or choices.either("modulus", "m" not in free_names(point))
    ):
        operands[-1] = Node(Op.POWER, (point, TWO))
    value = call(function, *(operands[at] for at in meaning.order or range(len(operands))))
    derivative = Node(Op.DERIVATIVE, (value, variable, order))
    return value if order == ZERO else Node(Op.AT, (derivative, variable, point))


def _is_evident(function: str, name: Name, arguments: list[Node]) -> bool:
    """As J₀(x), K_ν(x), Pₗ(cos θ) and K(k) are."""
    if function.startswith("bessel"):
        return bool(re.fullmatch(r".(nu|alpha|.*/.*)|J[01n]", name.letter + name.subscript))
    if "legendre" in function:
        return arguments[0].text == "cos" or name.subscript in ("l", "ell")
    return function == "elliptic_k" and arguments[0].name.letter == "k"


def _sequence(node: Node, scope: Scope, choices: Choices) -> Node | None:
    """The numbers of Bernoulli and Fibonacci, and the harmonic ones."""
    counts = free_names(node.args[0]) <= {"n", "m", "k"}
    if not counts or {node.text, node.base} & (scope.defined | scope.declared) or sort_of_name(node, scope):
        return None
    if not choices.either(("sequence", node.base), not scope.in_document):
        return None
    choices.guesses.append(f"the sequence {node.base} is not defined by a formula")
    return call(_SEQUENCES[node.base], *node.args)


def _meaning(
    name: Name, indices: tuple[Node, ...], arguments: list[Node]
) -> tuple[Meaning | None, list[Node]]:
    if name.letter == "R" and (function := _CARLSON.get((name.subscript, len(arguments)))):
        return Meaning(f"carlson_{function}"), arguments
    if name.letter == "H" and name.tag in ("(1)", "(2)") and len(indices) == 2 and len(arguments) == 1:
        return Meaning("hankel" + name.tag[1]), [indices[1], *arguments]
    if name.letter == "psi" and name.is_upper and len(indices) == len(arguments) == 1:
        return Meaning("polygamma"), [*indices, *arguments]
    meaning = MEANINGS.get((name.letter + name.font, len(indices), len(arguments)))
    fits = bool(indices) == bool(name.subscript)
    if not meaning or not fits or bool(name.tag) != (meaning.function in _WITH_UPPER):
        return None, []
    degrees = all(free_names(index) <= conventions.DEGREES for index in indices) or len(indices) > 1
    at_point = len(arguments) == 2 and meaning.function.endswith("beta")
    running = name.subscript == RUNNING and name.letter in "JPHT"
    return meaning if degrees or at_point or running or meaning.sure else None, [*indices, *arguments]
