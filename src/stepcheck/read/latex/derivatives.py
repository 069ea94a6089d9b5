"""Derivatives in the notations of Leibniz, Euler and Lagrange."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from stepcheck import conventions
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    EVALUATION_BAR,
    Atom,
    Atoms,
    Gap,
    outside,
    split,
    texts,
    top_level,
)
from stepcheck.read.latex.calculus import ANY_D, is_derivative, operand, slash_ahead
from stepcheck.read.latex.cursor import SCRIPTS, Cursor, is_function
from stepcheck.read.latex.labels import settled
from stepcheck.read.latex.ranks import Rank, indices_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    CALCULUS,
    ONE,
    ZERO,
    Name,
    Node,
    Op,
    added,
    free_names,
    has,
    matrix,
    multiplied,
    nodes,
    number,
    rewritten,
    slope,
    symbol,
)
from stepcheck.read.latex.variables import as_variable, mentioned, variable_in
from stepcheck.read.latex.written import Written, read_name

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser

_ALONG_FLOW = symbol(Name(conventions.TIME, prefix="D").key)
_LIKE_PARTIALS = (r"\delta", r"\vartheta")
_STEP = symbol(Name("epsilon", primes=3).key)


def is_material(fraction: Atom) -> bool:
    """Whether it is a material derivative, such as Du/Dt."""
    above, below = fraction.args
    return texts(below) == "Dt" and texts(above[:1]) == "D"


def material(parser: Parser, fraction: Atom) -> Node:
    """D/Dt obeys the rules of any derivative, but is not ∂/∂t."""
    parser.guess("it does not say along what its material derivative is taken")
    above = fraction.args[0][1:]
    node = parser.read(above) if above else operand(parser, Op.DERIVATIVE, conventions.TIME)
    return slope(node, _ALONG_FLOW)


def is_typed_with_deltas(fraction: Atom) -> bool:
    """As δ/δx and δ(xy)/δx are, but not the quotient δy/δx."""
    above, below = fraction.args
    starts = texts(above[:1]) == texts(below[:1]) in _LIKE_PARTIALS and Cursor(below).name_end(1) > 0
    return starts and (len(above) == 1 or above[1].text in ("(", "[", "^") or is_function(above[1].text))


def by_deltas(parser: Parser, fraction: Atom) -> Node:
    """Some write δ for ∂. A functional derivative has no meaning that we know."""
    below = fraction.args[1]
    if "(" in outside(below) or parser.step.has(r"\int") or parser.scope.defines(below[0].text[1:]):
        return parser.opaque(
            [fraction], *[parser.term()] if len(fraction.args[0]) == 1 and parser.starts_factor() else ()
        )
    parser.guess("its δ may not mean a derivative")
    above, below = (
        tuple(
            a.saying(r"\partial") if a.text == below[0].text and (not at or half is below) else a
            for at, a in enumerate(half)
        )
        for half in fraction.args
    )
    parser.position -= 1
    parser.splice(parser.position, parser.position + 1, [replace(fraction, args=(above, below))])
    return derivative(parser)


def differential(parser: Parser) -> Node | None:
    """d(uv) is its change to first order, as each name x whose dx the step has moves by that much."""
    step, start = parser.step, parser.position
    parser.position += 1
    compound = parser.starts_operator() or (
        parser.peek() in ("(", "[") and "," not in outside(parser.inside())
    )

    def moved(part: Node) -> Node:
        if part.op not in (Op.SYMBOL, Op.APPLY) or part.name.letter not in step.differentials:
            return part
        change = Node(Op.SYMBOL, indices_of(part), part.name._replace(prefix="d").key)
        return added(part, multiplied(_STEP, change))

    evident = compound and parser.scope.in_document and step.differentials and not step.stands_alone("d")
    inner = parser.factor() if evident else ZERO
    if (body := rewritten(inner, moved)) != inner and not has(inner, *CALCULUS):
        parser.guess("its differentials may be those of Itô, or of forms")
        return Node(Op.AT, (slope(body, _STEP), _STEP, ZERO))
    parser.position = start
    return None


def is_partial(parser: Parser, subscript: Atoms, owner: str = "") -> bool:
    """Whether a subscript differentiates the letter `owner`, or the bracket, that it stands on."""
    letters = (conventions.TIME, *conventions.COORDINATES)
    fits = owner not in letters and all(atom.text in letters for atom in subscript)
    return fits and parser.step.has_partials and parser.always("partial derivatives", True)


def by_subscript(node: Node, subscript: Atoms) -> Node:
    for atom in subscript:
        node = slope(node, symbol(Name(atom.text).key))
    return node


def derivative(parser: Parser) -> Node:
    """A whole fraction that cannot be read is still one quantity."""
    fraction = parser.atom
    if fraction.text != r"\frac" or all(atom.text == "^" for atom in fraction.args[0][1:]):
        return _derivative(parser)
    read = _jacobian if "," in outside(fraction.args[1][2:-1]) else _derivative
    return parser.tried(lambda: read(parser)) or parser.opaque([parser.take()])


def _jacobian(parser: Parser) -> Node:
    above, below = (split(part[2:-1], ",") for part in parser.take().args)
    if len(above) != len(below):
        raise Unreadable("its Jacobian is not square")
    rows = ([slope(parser.read(item), variable_in(parser, by)) for by in below] for item in above)
    return Node(Op.DET, (matrix(*rows),))


def _derivative(parser: Parser) -> Node:
    if parser.peek() == r"\frac":
        above, below = parser.take().args
    elif slash := slash_ahead(parser):
        start, end = parser.position, parser.name_end(parser.position + slash + 2)
        end += parser.peek(end - start) == "^"
        above = tuple(parser.atoms[start : start + slash])
        below = tuple(parser.atoms[start + slash + 1 : end])
        parser.position = end
    else:
        return _subscripted_derivative(parser)
    numerator, denominator = parser.on(above[1:]), parser.on(below)
    _, total = numerator.scripts()
    if (composite := _composite_variable(denominator, total)) is not None:
        return _by_composite(parser, numerator, composite, total)
    orders = []
    while denominator:
        if denominator.take().text not in ANY_D or not denominator.name_end(denominator.position):
            raise Unreadable("cannot read the variable of a derivative")
        orders.append(_variable_and_order(parser, read_name(denominator), bool(total)))
    stated, counted = parser.read(total) if total else ONE, [order for _, order in orders]
    numeric = all(order.text.isdigit() for order in counted)
    if stated != (number(sum(int(order.text) for order in counted)) if numeric else added(*counted)):
        raise Unreadable("the orders above and below a derivative differ")
    complete = bool(numerator)
    if parser.peek() == "^" and not complete:
        raise Unreadable("it speaks of a power of an operator")
    power = parser.take().args[0] if parser.peek() == "^" else ()
    if not complete and parser.peek() == r"\cdot":
        parser.take()
    if not complete and (parser.peek(), parser.peek(1)) == (EVALUATION_BAR, "_"):  # d/dt|₀ f is (df/dt)|₀
        term = parser.rest_of_term()
        parser.splice(parser.position, parser.position + len(term), term[2:] + term[:2])
    node = numerator.whole() if complete else operand(parser, Op.DERIVATIVE, orders[0][0].text)
    for variable, order in orders:
        node = Node(Op.DERIVATIVE, (node, variable, order))
    if complete and parser.peek() == "(":
        node = _at_argument(parser, node, orders[0][0])
    return parser.raised(node, power)


def _variable_and_order(parser: Parser, written: Written, higher: bool) -> tuple[Node, Node]:
    """The xᵀ of ∂²f/∂x∂xᵀ only says how the result is laid out."""
    written = settled(parser, written)
    transposed = texts(written.exponent or ()) in ("T", r"\top")
    if written.exponent and not (higher or transposed):
        written = written.with_upper(written.exponent)  # ∂L/∂qⁿ
        parser.guess("it differentiates by a coordinate with an upper index")
    order = parser.read(written.exponent) if written.exponent and not transposed else ONE
    if transposed:
        parser.guess("it differentiates by a transposed vector")
    return as_variable(parser, written), order


def _at_argument(parser: Parser, node: Node, variable: Node) -> Node:
    """dF/dx (a) is a value of the derivative, unless the bracket is a factor."""
    inside = parser.inside()
    is_sum = any(atom.text in words.SIGNS for atom in inside[1:])
    if "," not in outside(inside) and not parser.either("value of a derivative", not is_sum):
        return node
    arguments = parser.arguments(parser.take_inside())
    if variable in arguments and all(argument.op is Op.SYMBOL for argument in arguments):
        return node
    if len(arguments) > 1:
        name = next(part for part in nodes(node) if part.op is not Op.DERIVATIVE).name
        by = "".join(part.args[1].text for part in nodes(node) if part.op is Op.DERIVATIVE)
        parser.guess("it does not tie a derivative at a point to its function")
        return Node(Op.APPLY, (Node(Op.LABEL), ZERO, *arguments), name._replace(prefix=f"d_{by}").key)
    return Node(Op.AT, (node, variable, *arguments))


def _composite_variable(denominator: Parser, order: Atoms | None) -> Node | None:
    """The σ² of ∂/∂σ², or the ln x of d/d ln x."""
    atoms = denominator.atoms[1:]
    named = denominator.name_end(1)
    if any(atom.text in ANY_D for atom in atoms) or (named and (order or named > len(atoms))):
        return None
    power = next((texts(atom.args[0]) for atom in (*atoms[-1:], *atoms[1:2]) if atom.text == "^"), "1")
    if named and not re.fullmatch(r"-?\d", power):
        return None
    if order and (len(atoms) < 2 or atoms[-1].text != "^" or atoms[-1].args[0] != order):
        raise Unreadable("the orders above and below a derivative differ")
    if named:
        denominator.context.choices.guesses += ["an order may be missing above a derivative"] * (
            atoms[0].text.lstrip("\\") not in conventions.STANDARD_DEVIATIONS
        )
    return denominator.read(atoms[:-1] if order else atoms)


def _by_composite(parser: Parser, numerator: Parser, variable: Node, order: Atoms | None) -> Node:
    inside, times = {part for part in nodes(variable) if part.op is Op.SYMBOL}, texts(order) if order else "1"
    if len(inside) > 1 and len(usual := [part for part in inside if part.text in conventions.VARIABLES]) == 1:
        inside = set(usual)
    if len(inside) != 1 or times not in ("1", "2", "3") or parser.rank(variable) is not Rank.SCALAR:
        raise Unreadable("cannot read the variable of a derivative")
    by = inside.pop()
    node = numerator.whole() if numerator else operand(parser, Op.DERIVATIVE, by.text)
    for _ in range(int(times)):
        node = Node(Op.DIVIDE, tuple(slope(part, by) for part in (node, variable)))
    return node


def _subscripted_derivative(parser: Parser) -> Node:
    sign = parser.take()
    below, above = parser.scripts()
    if below and texts(below).isdigit():  # ∂₁₂ is by x₁ and x₂
        if "x_1" not in parser.step.written and "x_2" not in parser.step.written:
            return parser.opaque([sign, *below], parser.factor())
        below = tuple(atom for digit in below for atom in (sign.saying("x"), sign.saying("_", (digit,))))
    letters, variables = Cursor(below or ()), []
    while letters.name_end(letters.position):
        variables.append(as_variable(parser, read_name(letters)))
    scripts = [sign.saying(mark, script) for mark, script in (("_", below), ("^", above)) if script]
    by_index = any(v.text in conventions.TENSOR_INDICES and _is_index(parser, v.text) for v in variables)
    if by_index or (above and not below):  # ∂_μ is the derivative by a coordinate that has no name
        return parser.opaque([sign, *scripts], *mentioned(parser, below or ()), parser.factor())
    if letters or not variables or (above and len(variables) > 1 and texts(above) != str(len(variables))):
        raise Unreadable(r"cannot read the variable of \partial")
    order = parser.read(above) if above and len(variables) == 1 else ONE
    node = operand(parser, Op.DERIVATIVE, variables[0].text)
    for variable in variables:
        node = Node(Op.DERIVATIVE, (node, variable, order))
    return node


def _is_index(parser: Parser, letter: str) -> bool:
    """Whether the step never computes with a letter, but only sets it above or below others."""
    text = letter if len(letter) == 1 else "\\" + letter
    raised = sum(n for script, n in parser.step.superscripts.items() if text in script and len(script) < 12)
    return parser.step.counts[text] <= parser.step.in_subscripts[text] + raised


def distribute_operator(parser: Parser) -> None:
    """Rewrites (∂ₓ + x)² f as ∂ₓ[(∂ₓ + x) f] + x[(∂ₓ + x) f], if the bracket at hand is such an operator."""
    inside, start, after = parser.inside(), parser.position, parser.after(parser.position)
    signs = [at for at, atom in top_level(inside) if at and atom.text in "+-"]
    terms = [inside[first:last] for first, last in pairwise([0, *signs, len(inside)])]
    if not any(map(_lacks_operand, terms)):
        return None
    bracket, end = parser.atoms[start:after], parser.term_end(start)
    rest = parser.atoms[after:end]
    if len(rest) > 1 and rest[0].text == "_":  # [d/dt]₀ f is [df/dt]₀
        return parser.splice(start, end, [*bracket[:-1], *rest[1:], bracket[-1], rest[0]])
    if len(inside) == 1 and len(rest) > 1 and rest[0].text == "^" and _is_plain_operator(inside[0]):
        halves = tuple((*half, rest[0]) for half in inside[0].args)  # (d/dx)ⁿ is dⁿ/dxⁿ
        return parser.splice(
            start, end, [bracket[0], replace(inside[0], args=halves), *rest[1:], bracket[-1]]
        )
    if rest and rest[0].text == "^" and texts(rest[0].args[0]) in ("2", "3"):
        rest = bracket * (int(texts(rest[0].args[0])) - 1) + rest[1:]
    if not rest or len(terms) * len(rest) > 200:
        raise Unreadable("it speaks of an operator")
    left, right = (replace(bracket[0].saying(text), gap=Gap.NONE) for text in "()")
    times = left.saying(r"\cdot")
    applied = (
        atom for term in terms for atom in (*term, *[times] * (not _lacks_operand(term)), left, *rest, right)
    )
    return parser.splice(start, end, [left, *applied, right])


def _is_plain_operator(atom: Atom) -> bool:
    return atom.text == r"\frac" and [len(half) for half in atom.args] == [1, 2]


def _lacks_operand(term: Atoms) -> bool:
    last = next((atom for atom in reversed(term) if atom.text not in SCRIPTS), None)
    if last and last.text == r"\frac" and is_derivative(last):
        return all(atom.text == "^" for atom in last.args[0][1:])
    return (last is not None and last.text == r"\partial") or texts(term[-2:]) in (
        r"\nabla^2",
        r"\cdot\nabla",
    )


def primed(parser: Parser, node: Node) -> Node:
    order = 0
    while parser.accept("'"):
        order += 1
    if node.op is Op.MATRIX and all(cell.op is Op.SYMBOL for row in node.args for cell in row.args):
        return rewritten(node, lambda n: n._replace(text=n.name._replace(primes=order).key) if n.text else n)
    inside = sorted(free_names(node))
    usual = [name for name in conventions.VARIABLES if name in inside]
    if parser.step.counts["'"] > order and any(
        part.op is Op.SYMBOL and part.text + "'" in parser.step.written for part in nodes(node)
    ):
        # (uv)′ = u′v + uv′
        usual = [name for name in usual if name + "'" not in parser.step.written] or ["x"]
    if len(inside) != 1 and not usual:
        raise Unreadable("cannot tell the variable of a prime on a bracket")
    usual = [name for name in usual if name not in conventions.VARYING] or usual  # y may be a function of x
    variable = parser.context.choices.pick("prime", *(usual or inside))
    return Node(Op.DERIVATIVE, (node, symbol(variable), number(order)))
