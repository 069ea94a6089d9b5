"""What can be seen in the two sides of a step, without working anything out."""

from collections.abc import Sequence

from stepcheck.context.definitions import NAMES, is_name, stem_of
from stepcheck.context.facts import stems_in
from stepcheck.conventions import INDICES
from stepcheck.proofread.misleading import may_mislead
from stepcheck.proofread.reading import Read
from stepcheck.proofread.task import SHORT_COPY, Signs, Task
from stepcheck.read.latex.atoms import Atoms
from stepcheck.read.latex.ranks import sort_of_name
from stepcheck.read.latex.scope import Scope
from stepcheck.read.latex.tree import CALCULUS, PI, TWO, ZERO, Node, Op, free_names, has, name_of, nodes

_ABSTRACT = frozenset(
    {Op.APPLY, Op.ENTRY, Op.OPAQUE, Op.EXPECT, Op.ANTIDERIVATIVE, Op.NABLA, Op.MATRIX, Op.TUPLE}
    | {Op.PROBABILITY, Op.INFORMATION, Op.KET, Op.BRA}
)
_PRODUCTS = (Op.SYMBOL, Op.NUMBER, Op.MULTIPLY, Op.NEGATE)
_NUMBER_VALUED = frozenset({Op.APPLY, Op.ENTRY, Op.EXPECT, Op.PROBABILITY, Op.TUPLE})


def signs_of(task: Task, reading: Read, complete: bool = True) -> Signs:
    """`complete` says that every reading of the step has been tried."""
    left, right = reading.sides
    parts = [part for side in reading.sides for part in nodes(side)]
    ours, theirs = stems_in(left), stems_in(right)
    derivatives = (map(stems_in, part.args[:2]) for part in parts if part.op is Op.DERIVATIVE)
    abstract = (
        (arrays := has_arrays(reading.scope, left, right))
        or not is_plain(left, right)
        or any(not variable <= operand <= variable | (ours & theirs) for operand, variable in derivatives)
    )
    boxed = not arrays and bool(boxes := _boxes(left)) and boxes == _boxes(right)
    boxed = boxed and not has(Node(Op.ADD, reading.sides), *_ABSTRACT - _NUMBER_VALUED)
    moduli = [_has_unsquared_modulus(side) for side in reading.sides]
    worked_out = has(left, Op.DOTS, *CALCULUS) or has(right, Op.DOTS, Op.ORDER)
    worked_out |= _is_written_determinant(left) and not has(right, Op.DET)
    size = sum(part.op in (*NAMES, Op.NUMBER, Op.CONSTANT, Op.CALL, Op.NABLA) for part in parts)
    return Signs(
        size=size,
        symbols=len(symbols_in(left, right)),
        lone=len(ours ^ theirs),
        numeric=not (ours or theirs or abstract) and left != PI and _is_arithmetic(parts),
        multiplies_out=not (ours or theirs) and _is_matrix_arithmetic(parts, task),
        converts=not (ours or theirs)
        and task.link is not None
        and _has_units(task.link.left, task.link.right),
        four_entries=any(map(_multiplies_lists_of_four, parts)),
        congruence=right.text == "pmod" and not (ours or theirs or abstract),
        decimal=any(part.op is Op.NUMBER and "." in part.text for part in parts),
        unsigned=moduli[0] != moduli[1] and not has(Node(Op.ADD, reading.sides), Op.INNER),
        adjoint=any(part.op is Op.ADJOINT for part in parts),
        zero=ZERO in reading.sides,
        linear=len(symbols_in(left, right)) == 1 and all(p.op in (*_PRODUCTS, Op.ADD) for p in parts),
        monomial=len(ours | theirs) > 1 and all(p.op in _PRODUCTS for p in parts),
        row=left.op is Op.ADD
        and len(symbols_in(left)) > 1
        and not (theirs or has(left, *CALCULUS, *[Op.POWER] * (right == ZERO))),
        balanced=symbols_in(left) == symbols_in(right),
        closed=complete and (boxed or not abstract) and size >= SHORT_COPY and _is_closed(reading, task),
        evaluates=worked_out and not (abstract or has(right, *CALCULUS)),
        expands=bool(reading.expansion),
        bare=any(_is_bare(side) for side in reading.sides),
        plain=complete and not abstract,
        arrays=arrays,
        guessed=bool(reading.guesses),
        misleading=may_mislead(task, reading, arrays),
        bypassed=any(
            is_name(p.left) and stem_of(p.left) in ours ^ theirs for p in task.premises if p.certain
        ),
        confined=tuple(
            at for at, premise in enumerate(task.premises) if ours | theirs == stems_in(*premise[:2])
        ),
    )


def is_plain(*trees: Node) -> bool:
    """The determinant of a written-out matrix is as plain as its entries."""
    parts = list(nodes(*trees))
    grids = {part.args[0] for part in parts if _is_written_determinant(part)}
    grids |= {row for grid in grids for row in grid.args}
    return not any(part.op in _ABSTRACT and part not in grids for part in parts)


def _is_written_determinant(part: Node) -> bool:
    return part.op is Op.DET and part.args[0].op is Op.MATRIX


def has_arrays(scope: Scope, *trees: Node) -> bool:
    names = (part for part in nodes(*trees) if part.op in NAMES)
    return any((sort := sort_of_name(name, scope)) and sort.is_array for name in names)


def symbols_in(*sides: Node) -> set[str]:
    """With the names of functions. x_i and x_j are one symbol, which no unstated fact could equate."""
    calls = {part.text for side in sides for part in nodes(side) if part.op is Op.APPLY}
    names = (name for side in sides for name in free_names(side))
    return calls | {name_of(name).base if name_of(name).subscript in INDICES else name for name in names}


def _boxes(node: Node) -> set[Node]:
    """The parts of which nothing is known. If they are only copied, each is as good as a letter."""
    if node.op in _ABSTRACT or (node.op in CALCULUS and (node.op is Op.DERIVATIVE or not is_plain(node))):
        return {node}
    return set[Node]().union(*map(_boxes, node.args if node.op is not Op.SYMBOL else ()))


def _is_closed(reading: Read, task: Task) -> bool:
    """Polynomials in one unknown are set equal to be solved, and so are two cases of one formula."""
    (left, right), amid = reading.sides, task.before and task.after
    symbols = symbols_in(left)
    rich = len(symbols) > 1 or amid or any(has(side, Op.CALL, *CALCULUS) for side in reading.sides)
    points = all(len(name) == 1 and name.isupper() for name in symbols)  # of a figure, perhaps
    even = not points and symbols == symbols_in(right) and reading.relation == "="
    return even and bool(rich) and _shape(left) != _shape(right)


def _shape(node: Node) -> Node:
    """Without its signs, and whatever is added to a name or multiplies it."""
    args = [] if node.op is Op.SYMBOL else [_shape(arg) for arg in node.args]
    if node.op in (Op.ADD, Op.MULTIPLY, Op.NEGATE):
        args = sorted(arg for arg in args if arg != ZERO)
        return node.having(*args) if len(args) > 1 else [*args, ZERO][0]
    return node.having(*args) if node.op is Op.SYMBOL or stems_in(node) else ZERO


def _is_matrix_arithmetic(parts: Sequence[Node], task: Task) -> bool:
    """Row operations are no arithmetic, bits may add up modulo 2, and a star may convolve."""
    combined = (part for part in parts if part.op in (Op.MULTIPLY, Op.ADD))
    numbers = {part.text for part in parts if part.op is Op.NUMBER}
    return (
        any(sum(has(arg, Op.MATRIX) for arg in part.args) > 1 for part in combined)
        and all(map(str.isdecimal, numbers))
        and not numbers <= {"0", "1"}
        and not any(mark in text for mark in ("*", r"\ast", r"\star") for text in task.written)
    )


def _has_units(*members: Atoms) -> bool:
    """Whether each has one word, and no two have the same."""
    units = [[atom.words for atom in member if atom.words] for member in members]
    return all(len(own) == 1 for own in units) and len({own[0] for own in units}) == len(units)


def _has_unsquared_modulus(side: Node) -> bool:
    squared = {part.args[0] for part in nodes(side) if part.op is Op.POWER and part.args[1] == TWO}
    return any(part.text == "Abs" and part not in squared for part in nodes(side))


def _multiplies_lists_of_four(part: Node) -> bool:
    lists = sum(arg.op is Op.TUPLE and len(arg.args) == 4 for arg in part.args)
    return part.op not in (Op.ADD, Op.MATRIX) and lists + (part.op is Op.POWER) > 1


def _is_bare(side: Node) -> bool:
    side = side.args[0] if side.op is Op.NEGATE else side
    return side.op is Op.SYMBOL or not side.args


def _is_arithmetic(parts: Sequence[Node]) -> bool:
    """A short formula in π, e or i may be about a projection, a unit element or an index."""
    constants = any(part.op is Op.CONSTANT for part in parts)
    return not constants or any(part.op in (Op.CALL, Op.DIVIDE, *CALCULUS) for part in parts)
