"""Lists and their indices: which names are entries, what is summed unsaid, and how far a bare sum runs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stepcheck import conventions
from stepcheck.read.latex.antiderivatives import is_over_density
from stepcheck.read.latex.ranks import indices_of
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tree import (
    BINDERS,
    INFINITY,
    ONE,
    RUNNING,
    UNSTATED,
    ZERO,
    Name,
    Node,
    Op,
    added,
    free_names,
    has,
    is_dots,
    name_of,
    nodes,
    number,
    rewritten,
    symbol,
    terms_of,
)

LENGTH = symbol(Name("N", primes=1).key)  # of the lists that a sum without limits runs over

_TENSORS = ("KroneckerDelta", "LeviCivita")


def with_entries(*trees: Node) -> tuple[Node, ...]:
    """Once x_i runs in a sum, x_1 and x_n are entries of the same list; and f_1(t) is one of the f_i(t)."""
    lists = {(part.text, len(part.args)) for part in nodes(*trees) if part.op is Op.ENTRY}
    for run in (p for p in nodes(*trees) if p.op in (Op.ADD, Op.MULTIPLY) and any(map(is_dots, p.args))):
        members = {part for part in nodes(run) if part.op is Op.SYMBOL and part.args}  # a_1 + ⋯ + a_n
        kinds = Counter((part.base, len(part.args)) for part in members)
        lists |= {kind for kind, count in kinds.items() if count > 1}
    families = {part.text for part in nodes(*trees) if part.op is Op.APPLY and part.name.subscript == RUNNING}
    if not lists and not families:
        return trees

    def entry(part: Node) -> Node:
        labelled = part.op is Op.APPLY and part.args[0].args
        if labelled and (key := part.name._replace(subscript=RUNNING).key) in families:
            return part._replace(text=key)
        if part.op is not Op.SYMBOL or not part.args:
            return part
        digits = part.args[0].text
        if (part.base, 2) in lists and len(part.args) == 1 and len(digits) == 2 and digits.isdigit():
            return Node(Op.ENTRY, tuple(map(number, digits)), part.base)
        return Node(Op.ENTRY, part.args, part.base) if (part.base, len(part.args)) in lists else part

    return tuple(rewritten(tree, entry) for tree in trees)


def with_means(left: Node, right: Node, scope: Scope, choices: Choices) -> tuple[Node, Node]:
    for name, mean in means_in(left, right).items():
        if name not in scope.defined and choices.either("mean", True):
            left, right = (_inserted(side, Node(Op.NAMED, (mean,), name)) for side in (left, right))
    return left, right


def means_in(*trees: Node) -> dict[str, Node]:
    """Beside a sum over the x_i, x̄ is their mean."""
    barred = {key for tree in trees for key in free_names(tree) if "bar" in name_of(key).accents}
    sums = (part for part in nodes(*trees) if part.op is Op.SUM and part.args[2] in (ONE, UNSTATED))
    found: dict[str, Node] = {}
    for run in sums if barred else ():
        _, index, _, count = run.args
        for entry in (p for p in nodes(run.args[0]) if p.op is Op.ENTRY and p.args == (index,)):
            if (name := entry.name._replace(accents=(*entry.name.accents, "bar")).key) in barred:
                size = run.having(ONE, *run.args[1:]) if count == UNSTATED else count
                found.setdefault(name, Node(Op.DIVIDE, (run.having(entry, *run.args[1:]), size)))
    return found


def _inserted(side: Node, named: Node) -> Node:
    """Unlike a substitution, this leaves the index of a sum around the name as it is."""
    return rewritten(side, lambda part: named if part == symbol(named.text) else part)


def with_implied_sums(left: Node, right: Node, choices: Choices) -> tuple[Node, Node]:
    """Einstein's convention: an index that comes twice in a term, and that another term lacks, is summed."""
    if not any(p.text in _TENSORS or (p.op is Op.SYMBOL and len(p.args) > 1) for p in nodes(left, right)):
        return left, right
    terms = [term for side in (left, right) for term in terms_of(side) if term != ZERO]
    counts = [_index_counts(term) for term in terms]

    def is_summed(index: str, own: Counter[str]) -> bool:
        return own[index] == 2 and any(other[index] in (0, 2) for other in counts if other is not own)

    summed = [[index for index in own if is_summed(index, own)] for own in counts]
    lacking = any(not other[index] for twice in summed for index in twice for other in counts)
    tensors = any(part.text in _TENSORS for part in nodes(left, right))
    if not lacking or has(left, Op.SUM) or has(right, Op.SUM) or not choices.either("Einstein", True):
        return left, right
    if not tensors:
        choices.guesses.append("it may or may not sum over its repeated indices")
    in_space = any(part.text == "LeviCivita" or part == number(3) for part in nodes(left, right))
    ends = (ONE, number(3)) if in_space else (UNSTATED, UNSTATED)

    def entry(part: Node) -> Node:
        indexed = part.op is Op.SYMBOL and any(i.text in conventions.TENSOR_INDICES for i in part.args)
        return Node(Op.ENTRY, part.args, part.base) if indexed else part

    def with_sums(term: Node) -> Node:
        twice = summed[terms.index(term)] if term in terms else []
        term = rewritten(term, entry)
        for index in twice:
            term = Node(Op.SUM, (term, symbol(index), *ends))
        return term

    return added(*map(with_sums, terms_of(left))), added(*map(with_sums, terms_of(right)))


def _index_counts(node: Node) -> Counter[str]:
    if node.op is Op.SYMBOL or node.text in _TENSORS:
        return Counter(index.text for index in node.args if index.text in conventions.TENSOR_INDICES)
    inner = [_index_counts(arg) for arg in node.args if node.op is not Op.LABEL]
    if node.op is Op.ADD:
        return max(inner, key=Counter.total)
    return sum(inner, Counter[str]())


def with_ranges(trees: Sequence[Node], scope: Scope, choices: Choices) -> list[Node]:
    """Gives a sum without limits those of another over the same index or list, or a length of its own."""
    runs = [part for part in nodes(*trees) if part.op in (Op.SUM, Op.PRODUCT)]
    if not any(run.args[2] == UNSTATED for run in runs):
        return list(trees)
    stated: dict[object, tuple[Node, ...]] = {}
    for run in runs:
        if run.args[2].op is Op.NUMBER and not free_names(run.args[3]) & {r.args[1].text for r in runs}:
            for axis in (run.args[1].text, *_axes(run)):
                stated.setdefault(axis, run.args[2:])
    taken = {name for ends in stated.values() for name in free_names(ends[1])}
    named = (part for part in nodes(*trees) if part.op in (Op.SYMBOL, Op.ENTRY))
    indices = {name for part in named for index in part.args for name in free_names(index)}
    free = set[str]().union(*map(free_names, trees[:2])) - taken - indices
    free -= {name for name, sort in scope.sorts.items() if sort.is_array}
    counts = [symbol(name) for name in conventions.COUNTS if name in free]

    def with_range(run: Node) -> Node:
        unranged = run.op in (Op.SUM, Op.PRODUCT) and run.args[2] == UNSTATED
        if not unranged or (is_over_density(run, scope) and not _axes(run)):
            return run
        body, index, axes = run.args[0], run.args[1], _axes(run)
        ends = next((stated[axis] for axis in (index.text, *axes) if axis in stated), None)
        if ends is None and _is_computed_with(body, index):
            choices.guesses.append("a sum or product does not say over which numbers it runs")
            ends = None if axes else choices.pick("range", (ZERO, INFINITY), (ONE, INFINITY), None)
        if ends is None and (len(counts) > 1 or (counts and stated)):
            choices.guesses.append("a sum or product does not say how many terms it has")
        return run.having(body, index, *(ends or (ONE, choices.pick("length", *counts, LENGTH))))

    return [rewritten(tree, with_range) for tree in trees]


def _axes(run: Node) -> list[tuple[str, int]]:
    """The lists that the index of a sum runs along, each with its place among their indices."""
    entries = (part for part in nodes(run.args[0]) if part.op is Op.ENTRY)
    return [(entry.text, at) for entry in entries for at, i in enumerate(entry.args) if i == run.args[1]]


def _is_computed_with(node: Node, index: Node) -> bool:
    """Whether an index is used as a number, and not only to pick an entry or a value of a function."""
    if node == index:
        return True
    if node.op in BINDERS and node.args[1] == index:
        return False
    picks = node.op in (Op.ENTRY, Op.SYMBOL, Op.LABEL, Op.KET, Op.BRA, Op.OPAQUE)
    if picks or node.text in (*_TENSORS, "indicator"):
        return False
    args = node.args[:1] if node.op is Op.PART else node.args
    args = tuple(arg for arg in args if node.op is not Op.APPLY or arg != index)
    return any(_is_computed_with(arg, index) for arg in args)


def free_indices(tree: Node, bound: frozenset[str] = frozenset()) -> Iterator[Node]:
    """Each letter that picks an entry though no sum binds it."""
    if tree.op in (Op.ENTRY, Op.PART) or tree.text in _TENSORS:
        own = indices_of(tree) if tree.op is not Op.PART else tree.args[1:]
        yield from (index for index in own if index.op is Op.SYMBOL and index.text not in bound)
    if tree.op not in (Op.SYMBOL, Op.ENTRY, Op.LABEL):
        inside = bound | {tree.args[1].text} if tree.op in BINDERS else bound
        for arg in tree.args:
            yield from free_indices(arg, inside)
