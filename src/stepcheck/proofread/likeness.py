"""Where two formulas differ, and whether that is only in their order."""

from stepcheck.read.latex.tree import ONE, Equation, Node, Op, negated

SEALED = (Op.SYMBOL, Op.ENTRY, Op.LABEL, Op.NAMED, Op.KET, Op.BRA, Op.OPAQUE)  # each is taken as a whole


def is_inside_call(old: Node, new: Node) -> bool:
    """Whether two formulas differ only in what an unknown function is applied to."""
    if old.op is not new.op or old.text != new.text or len(old.args) != len(new.args):
        return False
    changed = [pair for pair in zip(old.args, new.args, strict=True) if pair[0] != pair[1]]
    return len(changed) == 1 and (old.op is Op.APPLY or is_inside_call(*changed[0]))


def changed_part(old: Node, new: Node) -> Node:
    """The smallest part of a formula that holds all in which another differs from it."""
    alike = old.op is new.op and old.text == new.text and len(old.args) == len(new.args)
    changed = [pair for pair in zip(old.args, new.args, strict=False) if pair[0] != pair[1]]
    return changed_part(*changed[0]) if alike and len(changed) == 1 and old.op not in SEALED else old


def outline(node: Node) -> Node:
    """A form that is the same for formulas that differ only in their order, and in where a sign stands."""
    args = [outline(arg) for arg in node.args] if node.op not in SEALED else list(node.args)
    if node.op is Op.NEGATE:
        return _negative(args[0])
    if node.op is Op.ADD:
        return node.having(*sorted(args))
    if node.op not in (Op.MULTIPLY, Op.COMBINE, Op.INNER):
        return node.having(*args)
    signs = sum(arg.op is Op.NEGATE for arg in args)
    bare = [arg.args[0] if arg.op is Op.NEGATE else arg for arg in args]
    flat = [part for arg in bare for part in (arg.args if arg.op is node.op else [arg]) if part != ONE]
    product = flat[0] if len(flat) == 1 else node.having(*sorted(flat))
    return negated(product) if signs % 2 and node.op is Op.MULTIPLY else product


def _negative(node: Node) -> Node:
    if node.op is Op.COMBINE:  # a × b = -b × a states a rule, and works nothing out
        return node
    return node.args[0] if node.op is Op.NEGATE else negated(node)


def is_own_term(sides: Equation) -> bool:
    """As in f(a) = f(a) + g. Of a lone letter, that is how an update is written."""
    left, right = sides
    return right.op is Op.ADD and left in right.args and left.op not in (Op.SYMBOL, Op.NUMBER)
