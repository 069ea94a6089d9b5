"""One reading of a step: its two members parsed, with the author's definitions written in."""

from collections.abc import Iterator
from contextlib import contextmanager

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.antiderivatives import differentiated
from stepcheck.read.latex.grammar import parse
from stepcheck.read.latex.link import Link, Reading
from stepcheck.read.latex.names import undotted
from stepcheck.read.latex.scope import Choices, Definition, Force, Scope
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    BINDERS,
    ONE,
    PLUS_MINUS,
    UNNAMED,
    ZERO,
    Node,
    Op,
    call,
    free_names,
    multiplied,
    negated,
    nodes,
    number,
    rewritten,
    substituted,
    symbol,
    within_limits,
)

ALL_DEFINITIONS = "all definitions"  # the question whether to write out more of them than seems needed
MAX_EXPANSIONS = 100
MAX_DEPTH = 6  # of definitions within definitions

_USUAL_VARIABLES: tuple[str, ...] = ("x", "t", "u", "z", "y", "r", "theta", "s")
_ARBITRARY_FUNCTIONS = frozenset("fghuvFG")


def former_reading(link: Link, choices: Choices) -> Reading:
    step = (*link.left, link.right[0].saying("="), *link.right) if link.right else link.left
    reader = _Meaning(link.scope, choices)
    left, right = (
        reader.expanded(parse(side, link.scope, choices, step)) for side in (link.left, link.right)
    )
    if link.scope.lenient and PLUS_MINUS in nodes(right) and choices.either("signs in any order", False):
        right = substituted(right, {PLUS_MINUS.text: negated(PLUS_MINUS)})
        choices.guesses.append("its upper and lower signs may not be paired")
    left, right = reader.with_variables(left, right), reader.with_variables(right, left)
    left, right = reader.balanced(reader.bound_in(left), reader.bound_in(right))
    left, right = differentiated(*_with_means(left, right, choices), link.scope, choices)
    for side in (left, right):
        _refuse_abstract_derivatives(within_limits(side), link.scope)
        if any(map(_holds_a_stranger_fixed, nodes(side))):
            choices.guesses.append("its derivative holds fixed a quantity that the formula does not show")
    return _with_entries(left, right)


class _Meaning:
    def __init__(self, scope: Scope, choices: Choices) -> None:
        self.scope, self.choices = scope, choices
        self.open: list[str] = []
        self.expansions = 0

    @contextmanager
    def opened(self, key: str) -> Iterator[None]:
        self.expansions += 1
        if key in self.open or len(self.open) > MAX_DEPTH or self.expansions > MAX_EXPANSIONS:
            raise Unreadable("its definitions are circular, or too many")
        self.open.append(key)
        try:
            yield
        finally:
            self.open.pop()

    def body(self, key: str, definition: Definition) -> Node:
        with self.opened(key):
            body = within_limits(self.expanded(self.choices.pick(("body", key), *definition.bodies)))
        self.choices.leans_on.append(key)
        return body

    def expanded(self, node: Node) -> Node:
        """`node` with each call of a defined function, and each member of a defined family, written out."""
        return rewritten(node, self.expand)

    def expand(self, node: Node) -> Node:
        if node.op is Op.APPLY:
            return self.applied(node)
        family = self.scope.definitions.get(key := node.base + "_")
        if node.op in (Op.SYMBOL, Op.ENTRY) and family and len(family.parameters) == len(node.args):
            own = node.text in self.scope.definitions and not self.open
            named = node.op is Op.SYMBOL and (
                own or key in self.open or not self.choices.either(("family", key), True)
            )
            if not named:
                values = dict(zip(family.parameters, node.args, strict=True))
                return Node(Op.NAMED, (substituted(self.body(key, family), values), *node.args), key)
        if node.op is Op.SYMBOL and node.text not in self.scope.definitions:
            return self.partial_derivative(node) or self.derivative_of_symbol(node)
        return node

    def partial_derivative(self, node: Node) -> Node | None:
        """u_xx, once u(x, t) is known."""
        definition = self.scope.definitions.get(key := node.base + "(")
        if not definition or key in self.open or not is_partial(node, definition):
            return None
        if not self.choices.either(("partial", key), True):
            return None
        result = self.defined_call(key, definition, ZERO, list(map(symbol, definition.parameters)))
        for variable in node.args:
            result = Node(Op.DERIVATIVE, (result, variable, ONE))
        return result

    def derivative_of_symbol(self, node: Node) -> Node:
        """y′ or ẏ, once y is known."""
        name, order, variables = node.text.rstrip("'"), node.text.count("'"), _USUAL_VARIABLES
        if not order:
            (name, order), variables = undotted(name), ("t",)
        definition = self.scope.definitions.get(name) if order and name not in self.open else None
        if definition and definition.force is Force.FULL:
            used = free_names(definition.bodies[0])
            variable = next((variable for variable in variables if variable in used), None)
            if variable and self.choices.either(("prime", name), True):
                body = Node(Op.NAMED, (self.body(name, definition),), name)
                return Node(Op.DERIVATIVE, (body, symbol(variable), number(order)))
        return node

    def applied(self, node: Node) -> Node:
        label, order, *arguments = node.args
        for key, values in ((node.text + "(", arguments), (node.base + "_(", [*label.args, *arguments])):
            definition = self.scope.definitions.get(key)
            if (
                definition
                and len(definition.parameters) == len(values)
                and (label.args or values == arguments)
            ):
                if key.endswith("_(") and not label.args:
                    continue
                return self.defined_call(key, definition, order, values)
        plain_name, dots = undotted(node.text)
        moving = self.scope.definitions.get(plain_name + "(") if dots and order == ZERO else None
        if moving and len(moving.parameters) == len(arguments) == 1:
            return self.defined_call(plain_name + "(", moving, number(dots), arguments)
        signature = (node.base, len(label.args), len(arguments))
        plain = "_" not in node.text or bool(label.args)
        name = plain and (words.STANDARD_CALLS.get(signature) or words.CUSTOMARY_CALLS.get(signature))
        if name and len(arguments) == 1 and order != ZERO:
            x = symbol("x'")
            slope = Node(Op.DERIVATIVE, (self.special(name, signature, *label.args, x), x, order))
            return Node(Op.AT, (slope, x, arguments[0]))
        if name and order == ZERO:
            return self.special(name, signature, *label.args, *arguments)
        if node.text.endswith("_") or node.text == "delta" or (order != ZERO and len(arguments) > 1):
            raise Unreadable(f"the function {node.base} is not defined by a formula")
        if self.scope.lenient or node.text not in _ARBITRARY_FUNCTIONS:
            self.choices.guesses.append(f"the function {node.text} is not defined by a formula")
        return node

    def special(self, name: str, signature: tuple[str, int, int], *arguments: Node) -> Node:
        gaussian = signature == ("H", 0, 1) and self.scope.whole_line
        if (
            signature not in words.STANDARD_CALLS
            and not gaussian
            and (self.scope.lenient or not name.startswith("bessel"))
        ):
            self.choices.guesses.append(f"the function {signature[0]} is not defined by a formula")
        return call(name, *arguments)

    def defined_call(self, key: str, definition: Definition, order: Node, values: list[Node]) -> Node:
        body, name = self.body(key, definition), key.rstrip("_(")
        settings = dict(zip(definition.parameters, values, strict=True))
        if name in ("p", "P", "q") and any(v.op is Op.SYMBOL and v.text != p for p, v in settings.items()):
            self.choices.guesses.append(f"{name} may be another distribution for each variable")
        body = self.dependents_written(body, set(definition.parameters))
        if order != ZERO:
            body = Node(Op.DERIVATIVE, (body, symbol(definition.parameters[-1]), order))
            name += "'" * int(order.text)
        return within_limits(Node(Op.NAMED, (substituted(body, settings), *values), name))

    def depends(self, name: str, variables: set[str], seen: set[str]) -> bool:
        definition = self.scope.definitions.get(name)
        if not definition or name in seen or name in self.open:
            return False
        seen.add(name)
        used = free_names(definition.bodies[0])
        return bool(used & variables) or any(self.depends(other, variables, seen) for other in sorted(used))

    def written(self, name: str) -> Node:
        body = self.body(name, self.scope.definitions[name])
        with self.opened(name):
            return Node(Op.NAMED, (self.bound_in(body),), name)

    def dependents_written(self, node: Node, variables: set[str]) -> Node:
        """Writes out the symbols that stand for functions of `variables`."""
        for name in sorted(free_names(node) - variables):
            if self.depends(name, variables, set()) and self.choices.either(("depends", name), True):
                value = self.written(name)
                with self.opened(name):
                    node = within_limits(_inserted(node, name, self.dependents_written(value, variables)))
        return node

    def bound_in(self, node: Node) -> Node:
        def write(part: Node) -> Node:
            if part.op in BINDERS or part.op in (Op.DERIVATIVE, Op.ANTIDERIVATIVE):
                return part.having(self.dependents_written(part.args[0], {part.args[1].text}), *part.args[1:])
            return part

        return rewritten(node, write) if self.scope.definitions else node

    def balanced(self, left: Node, right: Node) -> tuple[Node, Node]:
        """Writes out as few definitions as will give both sides the same symbols; or else all of them."""
        everything = bool(self.scope.definitions) and self.choices.either(ALL_DEFINITIONS, False)
        fixed = {
            part.args[1].text for side in (left, right) for part in nodes(side) if part.op is Op.DERIVATIVE
        }
        best, leaned = (left, right), len(self.choices.leans_on)
        for _ in range(12):
            ours, theirs = free_names(left), free_names(right)
            wanted = (ours | theirs if everything else ours ^ theirs) - fixed
            names = [n for n in reversed(list(self.scope.definitions)) if n in wanted]
            if not names:
                break
            outermost = (n for n in names if not any(self.depends(o, {n}, set()) for o in names if o != n))
            name = next(outermost, names[0])
            fixed.add(name)
            try:
                value = self.written(name)
            except Unreadable:
                continue
            if name in ours & theirs and not free_names(value) and (len(ours) < 2 or value.args[0] == ZERO):
                continue  # nearly anything holds at one special point
            left, right = (within_limits(_inserted(side, name, value)) for side in (left, right))
            if everything or _imbalance(left, right) < _imbalance(*best):
                best, leaned = (left, right), len(self.choices.leans_on)
        del self.choices.leans_on[leaned:]
        return best

    def with_variables(self, node: Node, other: Node) -> Node:
        """Names the variable of each evaluation bar that does not."""

        def name_variable(bar: Node) -> Node:
            if bar.op is not Op.BETWEEN or bar.args[1] != UNNAMED:
                return bar
            inside = free_names(bar.args[0])
            nearby = [part.args[1].text for part in (*nodes(node), *nodes(other)) if part.op is Op.INTEGRAL]
            elsewhere = free_names(other).union(*map(free_names, bar.args[2:]))
            options = (
                [name for name in (*nearby, *self.scope.variables) if name in inside]
                or sorted(inside - elsewhere, key=lambda name: (name not in _USUAL_VARIABLES, name))
                or [name for name in _USUAL_VARIABLES if name in inside]
                or sorted(inside)
            )
            if not options:
                raise Unreadable("cannot tell the variable of an evaluation bar")
            variable = self.choices.pick("bar", *dict.fromkeys(options))
            return bar.having(bar.args[0], symbol(variable), *bar.args[2:])

        return rewritten(node, name_variable)


def is_partial(name: Node, function: Definition) -> bool:
    """Whether the subscripts of a name are variables of a function of several."""
    variables = set(map(symbol, function.parameters))
    return len(variables) > 1 and bool(name.args) and variables.issuperset(name.args)


def _holds_a_stranger_fixed(node: Node) -> bool:
    """As in (∂U/∂V)_S, when U is given in terms of T and V."""
    return (
        node.op is Op.AT
        and node.args[1] == node.args[2]
        and node.args[1].text not in free_names(node.args[0])
    )


def _inserted(node: Node, name: str, value: Node) -> Node:
    """Unlike a substitution, this lets an integral or a derivative act on what is put in."""
    if node.op is Op.SYMBOL:
        return value if node.text == name else node
    if node.op is Op.LABEL or not node.args:
        return node
    if node.op is Op.ANTIDERIVATIVE and node.args[1].text == name:  # a change of variable
        for new in (symbol(usual) for usual in _USUAL_VARIABLES if usual in free_names(value)):
            slope = Node(Op.DERIVATIVE, (value, new, ONE))
            return node.having(multiplied(_inserted(node.args[0], name, value), slope), new)
    spared = 2 if node.op in BINDERS | {Op.DERIVATIVE, Op.ANTIDERIVATIVE} and node.args[1].text == name else 0
    return node.having(*node.args[:spared], *(_inserted(arg, name, value) for arg in node.args[spared:]))


def _imbalance(left: Node, right: Node) -> tuple[int, int]:
    ours, theirs = free_names(left), free_names(right)
    return min(len(ours - theirs), len(theirs - ours)), len(ours ^ theirs)


def _refuse_abstract_derivatives(node: Node, scope: Scope) -> None:
    for part in nodes(node):
        if part.op is Op.DERIVATIVE and part.args[1].text not in (names := free_names(part.args[0])):
            inner = next(n for n in nodes(part) if n.op is not Op.DERIVATIVE)
            if names and (scope.lenient or len(names) == 1 or inner.op is Op.SYMBOL):
                raise Unreadable(f"it differentiates {min(names)}, which is not defined by a formula")


def _with_means(left: Node, right: Node, choices: Choices) -> Reading:
    """Beside a sum over the x_i, x̄ is their mean."""
    for run in [part for part in _all(left, right) if part.op is Op.SUM and part.args[2] == ONE]:
        _, index, _, count = run.args
        for entry in dict.fromkeys(p for p in nodes(run.args[0]) if p.op is Op.ENTRY and p.args == (index,)):
            name = entry.text + "bar"
            if name in free_names(left) | free_names(right) and choices.either("mean", True):
                mean = Node(Op.DIVIDE, (run.having(entry, *run.args[1:]), count))
                left, right = (_inserted(side, name, Node(Op.NAMED, (mean,), name)) for side in (left, right))
    return Reading(left, right)


def _with_entries(left: Node, right: Node) -> Reading:
    """Once x_i runs in a sum, x_1 and x_n are entries of the same list."""
    lists = {part.text: len(part.args) for part in _all(left, right) if part.op is Op.ENTRY}
    if not lists:
        return Reading(left, right)
    if any(part.op is Op.SYMBOL and part.text in lists for part in _all(left, right)):
        raise Unreadable("a letter stands both for a list and for a number")

    def entry(part: Node) -> Node:
        listed = part.op is Op.SYMBOL and lists.get(part.base) == len(part.args)
        return Node(Op.ENTRY, part.args, part.base) if listed else part

    return Reading(rewritten(left, entry), rewritten(right, entry))


def _all(*sides: Node) -> Iterator[Node]:
    return (part for side in sides for part in nodes(side))
