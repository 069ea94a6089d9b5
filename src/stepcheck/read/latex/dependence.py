"""Writes y as y(x) where the claim differentiates it, and ẏ and y′ as its derivatives."""

from collections.abc import Sequence

from stepcheck import conventions
from stepcheck.read.latex.ranks import Rank, indices_of, rank_of, sort_of_name
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import BINDERS, ZERO, Node, Op, free_names, nodes, number, rewritten, symbol
from stepcheck.read.latex.usage import dependencies, is_derivative, is_field

_NO_LABEL = Node(Op.LABEL)


def with_functions(trees: Sequence[Node], scope: Scope, choices: Choices) -> list[Node]:
    """The first two of `trees` are the sides of the claim."""
    parts = list(nodes(*trees))
    variables = [part.args[1] for part in parts if is_derivative(part)]
    if not variables and not any(part.op is Op.APPLY for part in parts):
        return list(trees)
    depends = _dependencies(trees, parts, variables, scope)
    known = {variable.text: variable for variable in variables}
    called = {part.text for part in parts if part.op is Op.APPLY}
    one_sided = _stems(trees[0]) ^ _stems(trees[1])
    unknown = sorted((one_sided & depends.keys()) - called - scope.declared)
    if unknown and len(trees) == 2 and not scope.in_document:
        choices.guesses.append(f"it differentiates {unknown[0]}, which is not defined by a formula")
    if any(variable in depends for own in depends.values() for variable in own):
        choices.guesses.append("it does not say which of its variables are held fixed")

    def function(key: str, seen: tuple[str, ...], held: frozenset[str]) -> Node:
        if key in seen:
            raise Unreadable("its variables depend on each other")
        inner = depends.keys() - held
        arguments = (
            function(n, (*seen, key), held) if n in inner else known.get(n, symbol(n)) for n in depends[key]
        )
        return Node(Op.APPLY, (_NO_LABEL, ZERO, *arguments), key)

    def written(node: Node, held: frozenset[str]) -> Node:
        if node.op in (Op.SYMBOL, Op.APPLY) and node.name.undotted[1] and (node.op is Op.APPLY or variables):
            return dotted(node, held)
        if node.op is Op.SYMBOL and node.text not in held:
            plain = node.name._replace(primes=0).key
            if len(depends.get(plain, ())) == 1 or node.text in depends:
                value = function(node.text if node.text in depends else plain, (), held)
                order = ZERO if node.text in depends else number(node.name.primes)
                return value.having(_NO_LABEL, order, *value.args[2:])
        if node.op in (Op.SYMBOL, Op.ENTRY, Op.LABEL):
            return node
        if is_derivative(node) and (by := node.args[1]).text in depends and by.text not in held:
            inner = node.having(written(node.args[0], held | {by.text}), *node.args[1:])
            return Node(Op.AT, (inner, by, written(by, held)))
        inside = held | {node.args[1].text} if node.op in BINDERS else held
        return node.having(
            *(written(arg, inside if place < 2 else held) for place, arg in enumerate(node.args))
        )

    def dotted(node: Node, held: frozenset[str]) -> Node:
        plain, dots = node.name.undotted
        if node.op is Op.APPLY and len(node.args) == 3 and node.args[1] == ZERO:
            return Node(Op.APPLY, (node.args[0], number(dots), written(node.args[2], held)), plain.key)
        if node.op is Op.SYMBOL and node.text in known:
            return node  # a velocity by which a Lagrangian is differentiated
        inner = written(node._replace(text=plain.key), held)
        if node.op is Op.SYMBOL and inner.op is Op.SYMBOL and not is_field(sort_of_name(inner, scope)):
            return node
        return Node(Op.DERIVATIVE, (inner, symbol(conventions.TIME), number(dots)))

    result = [written(tree, frozenset()) for tree in trees]
    for part in nodes(*result):
        _refuse_abstract(part, scope)
    return result


def _stem(name: Node) -> str:
    return name.name.undotted[0]._replace(primes=0).key


def _stems(tree: Node) -> set[str]:
    return {_stem(part) for part in nodes(tree) if part.op in (Op.SYMBOL, Op.APPLY)}


def _dependencies(
    trees: Sequence[Node], parts: list[Node], variables: list[Node], scope: Scope
) -> dict[str, tuple[str, ...]]:
    bare = {_stem(part): part for part in parts if part.op is Op.SYMBOL}
    by = {variable.text for variable in variables}
    stated = {key: own for key, own in scope.arguments.items() if set(own) & by}
    found: dict[str, tuple[str, ...]] = stated | dependencies(*trees)
    called = {part.name.undotted[0].key for part in parts if part.op is Op.APPLY}
    primed = {_stem(part) for part in parts if part.op is Op.SYMBOL and part.name.primes}
    for part in filter(is_derivative, parts):  # (uv)′ = u′v + uv′
        for key in sorted((primed & free_names(part.args[0])) - by):
            found.setdefault(key, (part.args[1].text,))
    for part in filter(is_derivative, parts) if not scope.in_document else ():  # the u of d(uv)/dx = u dv/dx
        inside = free_names(part.args[0])
        if any(part.args[1].text in found.get(key, ()) for key in inside):
            for key in sorted((inside & conventions.VARYING) - by - scope.declared):
                found.setdefault(key, (part.args[1].text,))
    bound = {part.args[1].text for part in parts if part.op in BINDERS}
    velocities = {variable.name.undotted[0].key for variable in variables if variable.name.undotted[1]}
    free = {key for key in bare.keys() - bound if not is_field(sort_of_name(bare[key], scope))}
    found = {key: own for key, own in found.items() if key in free - {*own} and not {*own} & bound - by}
    found = {key: own for key, own in found.items() if key in called or {*own} & by}
    if velocities & found.keys() and conventions.TIME in by:
        raise Unreadable("it differentiates both by a velocity and by time")
    # With du/dx, the y of dy/dx = dy/du du/dx depends on x only through u.
    through = {key: {v for other in own for v in found.get(other, ())} for key, own in found.items()}
    return {key: tuple(v for v in own if v not in through[key]) or own for key, own in found.items()}


def _refuse_abstract(part: Node, scope: Scope) -> None:
    if not is_derivative(part):
        return
    names, variable = free_names(part.args[0]), part.args[1]
    inside = [node for node in nodes(part.args[0]) if node.op in (Op.SYMBOL, Op.ENTRY, Op.APPLY)]
    related = any(n.name.letter == variable.name.letter or variable in indices_of(n) for n in inside)
    related |= any(is_field(sort_of_name(node, scope)) for node in inside)
    if names and not related and variable.text not in names and (scope.in_document or len(names) == 1):
        raise Unreadable(f"it differentiates {min(names)}, which is not defined by a formula")


def with_gradient_variables(trees: Sequence[Node], scope: Scope, choices: Choices) -> list[Node]:
    """Where nothing speaks of fields in space, the ∇ of ∇‖w‖² is by the vector that it stands before."""
    nablas = [part for part in nodes(*trees) if part.op is Op.NABLA]
    if not nablas or any(nabla.text not in ("grad", "hessian") for nabla in nablas):
        return list(trees)
    calls = [nabla.args[0] for nabla in nablas if nabla.args[0].op is Op.APPLY]
    at_points = {call.text for call in calls if len(call.args) > 3 or call.args[2].op is not Op.SYMBOL}

    def by_vector(node: Node) -> Node:
        if node.op is not Op.NABLA or len(node.args) > 1 or node.args[0].text in at_points:
            return node
        names = dict.fromkeys(part for part in nodes(node) if part.op is Op.SYMBOL)
        columns = (name for name in names if rank_of(name, scope) is Rank.COLUMN)
        vectors = [name for name in columns if not is_field(sort_of_name(name, scope))]
        usual = [name for letter in conventions.UNKNOWNS for name in vectors if name.name.letter == letter]
        if len(vectors) > 1 and len(usual) != 1:
            choices.guesses.append("it does not say by what its gradient is taken")
        return node.having(node.args[0], choices.pick("gradient", *(usual or vectors))) if vectors else node

    return [rewritten(tree, by_vector) for tree in trees]
