"""The Laplace transform by its table, which unlike its integral has a value at nearly every s."""

from typing import NamedTuple

from stepcheck import conventions
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    E,
    Name,
    Node,
    Op,
    added,
    call,
    free_names,
    multiplied,
    negated,
    number,
    rewritten,
    substituted,
    symbol,
    terms_of,
)

TIME, FREQUENCY = (symbol(Name(letter).key) for letter in (conventions.TIME, conventions.FREQUENCY))
TRANSFORM = "Laplace"  # marks the AT that holds one
MAX_RULES = 6  # applied one inside the other; what is left then is an integral

_WAVES = {"sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh"}


class _Work(NamedTuple):
    rules: int  # that may still be applied
    margins: list[Node]  # what the rules so far need to be positive


def integral(signal: Node, s: Node = FREQUENCY) -> Node:
    kernel = _exp(negated(multiplied(s, TIME)))
    return Node(Op.INTEGRAL, (multiplied(signal, kernel), TIME, ZERO, INFINITY), "d")


def transform(signal: Node) -> Node:
    return _transform(signal, FREQUENCY, _Work(MAX_RULES, []))


def margins(signal: Node) -> list[Node]:
    """Where the real parts of all these are positive, the integral converges to the table's value."""
    _transform(signal, FREQUENCY, work := _Work(MAX_RULES, []))
    return [margin for margin in dict.fromkeys(work.margins) if margin.op is not Op.NUMBER]


def _transform(signal: Node, s: Node, work: _Work) -> Node:
    fixed, varying = _parted(signal)
    if not varying:
        work.margins.append(s)
        return Node(Op.DIVIDE, (signal, s))
    found = _by_rule(varying, s, work._replace(rules=work.rules - 1)) if work.rules else None
    return multiplied(*fixed, found or integral(multiplied(*varying), s))


def for_any_delay(signal: Node) -> Node:
    """The table knows no negative delay. Such a step has risen by t = 0, and such an impulse is lost."""

    def clipped(node: Node) -> Node:
        is_step = node.op is Op.CALL and node.text == "Heaviside"
        is_impulse = node.op is Op.APPLY and node.text == "delta"
        if not (is_step or is_impulse) or not (delay := _delay(node.args[-1])) or delay.op is Op.NUMBER:
            return node
        if is_step:
            return node.having(added(TIME, negated(call("Max", delay, ZERO))))
        return multiplied(call("indicator", Node(Op.COMPARE, (delay, ZERO), ">=")), node)

    return rewritten(signal, clipped)


def _by_rule(factors: list[Node], s: Node, work: _Work) -> Node | None:
    for rule in (_impulse, _delayed, _shifted, _distributed, _differentiated):
        for place, factor in enumerate(factors):
            if found := rule(factor, multiplied(*factors[:place], *factors[place + 1 :]), s, work):
                return found
    return (_of_wave(factors[0], s, work) or _of_derivative(factors[0], s)) if len(factors) == 1 else None


def _impulse(factor: Node, rest: Node, s: Node, work: _Work) -> Node | None:
    if factor.op is Op.APPLY and factor.text == "delta" and factor.args[1] == ZERO:
        delay = _delay(factor.args[-1])
        return delay and multiplied(_exp(negated(multiplied(delay, s))), _at(rest, delay))
    return None


def _delayed(factor: Node, rest: Node, s: Node, work: _Work) -> Node | None:
    if factor.text != "Heaviside" or not (delay := _delay(factor.args[0])):
        return None
    if delay == ZERO:
        return _transform(rest, s, work)
    later = _transform(_at(rest, added(TIME, delay)), s, work)
    return multiplied(_exp(negated(multiplied(delay, s))), later)


def _shifted(factor: Node, rest: Node, s: Node, work: _Work) -> Node | None:
    is_exponential = factor.text == "exp" or (factor.op is Op.POWER and factor.args[0] == E)
    if not is_exponential or not (line := _line(factor.args[-1])):
        return None
    start, rate = line
    return multiplied(*[_exp(start)] * (start != ZERO), _transform(rest, added(s, negated(rate)), work))


def _distributed(factor: Node, rest: Node, s: Node, work: _Work) -> Node | None:
    if factor.op is not Op.ADD or (rest != ONE and len(factor.args) > 3):
        return None
    return added(*(_transform(multiplied(term, rest), s, work) for term in factor.args))


def _differentiated(factor: Node, rest: Node, s: Node, work: _Work) -> Node | None:
    base, power = factor.args if factor.op is Op.POWER else (factor, ONE)
    if base != TIME or _varies(power):
        return None
    if not _varies(rest):
        higher = number(int(power.text) + 1) if power.text.isdigit() else added(power, ONE)
        work.margins.extend((s, higher))
        return Node(Op.DIVIDE, (call("gamma", higher), Node(Op.POWER, (s, higher))))
    if power.op is not Op.NUMBER or not power.text.isdigit():
        return None
    slope = Node(Op.DERIVATIVE, (_transform(rest, s, work), FREQUENCY, power))
    return negated(slope) if power.text[-1] in "13579" else slope


def _of_wave(wave: Node, s: Node, work: _Work) -> Node | None:
    """A solution of y″ = ±b²y has the transform (s y(0) + y′(0)) / (s² ∓ b²)."""
    if wave.op is not Op.CALL or wave.text not in _WAVES or not (line := _line(wave.args[0])):
        return None
    phase, rate = line
    growth = rate if wave.text.endswith("h") else call("im", rate)
    work.margins.extend((added(s, growth), added(s, negated(growth))))
    slope = multiplied(rate, call(_WAVES[wave.text], phase))
    square = Node(Op.POWER, (rate, TWO))
    above = added(multiplied(s, wave.having(phase)), negated(slope) if wave.text == "cos" else slope)
    if phase == ZERO:
        above = s if wave.text.startswith("cos") else rate
    below = added(Node(Op.POWER, (s, TWO)), negated(square) if wave.text.endswith("h") else square)
    return Node(Op.DIVIDE, (above, below))


def _of_derivative(node: Node, s: Node) -> Node | None:
    """That of f′ is s times that of f, less f(0)."""
    if node.op is not Op.APPLY or node.args[2:] != (TIME,) or node.args[1].text not in ("1", "2", "3", "4"):
        return None
    lower = node.having(node.args[0], number(int(node.args[1].text) - 1), TIME)
    return added(multiplied(s, _of_derivative(lower, s) or integral(lower, s)), negated(_at(lower, ZERO)))


def _factors(node: Node) -> list[Node]:
    if node == ONE:
        return []
    if node.op is Op.MULTIPLY:
        return [factor for part in node.args for factor in _factors(part)]
    if node.op is Op.NEGATE:
        return [negated(ONE), *_factors(node.args[0])]
    if node.op is Op.DIVIDE and not _varies(node.args[1]):
        return [node.having(ONE, node.args[1]), *_factors(node.args[0])]
    if node.op is Op.POWER and node.args[0].op is Op.ADD and node.args[1] == TWO:
        return [node.args[0]] * 2
    return [node]


def _varies(node: Node) -> bool:
    return TIME.text in free_names(node)


def _line(node: Node) -> tuple[Node, Node] | None:
    """The a and the b of a + bt."""
    starts, rates = [], []
    for term in terms_of(node):
        fixed, varying = _parted(term)
        inner = _line(varying[0]) if len(varying) == 1 and varying[0].op is Op.ADD else None
        if inner:
            starts.append(multiplied(*fixed, inner[0]))
            rates.append(multiplied(*fixed, inner[1]))
        elif varying in ([], [TIME]):
            (rates if varying else starts).append(multiplied(*fixed))
        else:
            return None
    return added(*starts), added(*rates)


def _parted(node: Node) -> tuple[list[Node], list[Node]]:
    """The factors without t, and those with it."""
    factors = _factors(node)
    return [f for f in factors if not _varies(f)], [f for f in factors if _varies(f)]


def _delay(argument: Node) -> Node | None:
    """The a of t − a."""
    if argument == TIME:
        return ZERO
    first, *others = terms_of(argument)
    if first == TIME and all(part.op is Op.NEGATE and not _varies(part) for part in others):
        return added(*(part.args[0] for part in others))
    return None


def _at(node: Node, time: Node) -> Node:
    return substituted(node, {TIME.text: time})


def _exp(exponent: Node) -> Node:
    return Node(Op.POWER, (E, exponent))
