"""Whether the digits that a step shows allow for the gap between its sides."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import log10, prod

from stepcheck.proofread.reading import Read
from stepcheck.proofread.screen.values import Unvalued, size, total
from stepcheck.proofread.screen.world import World, agree
from stepcheck.proofread.search import Search
from stepcheck.proofread.supports import Support
from stepcheck.proofread.task import Finding, Status
from stepcheck.read.latex.tree import ONE, ZERO, Node, Op, added, free_names, has, nodes, number

MAX_DECIMALS = 24
LARGE_SEED = 2  # of a model whose numbers are above 1
_CONVERSIONS = (*(10.0**power for power in (-9, -6, -3, -2, 2, 3, 6, 9)), 24, 60, 3600)  # between units
_HUNDREDTH = Node(Op.DIVIDE, (ONE, number(100)))
HIDDEN = 0.01  # the gap, as a share of the sides, that numbers rounded out of sight can make


def excuse(readings: Sequence[Read], searches: Sequence[Search], has_unit: bool) -> Finding | None:
    """It holds if the last digit of its result is all that is off; it is skipped if earlier digits may be."""
    found = None
    for search in searches:
        for world, support in search.ends[:4]:
            for reading in readings[:4]:
                with suppress(Unvalued, TypeError, ValueError):
                    finding = _excuse(search, reading, world, support, has_unit)
                    if finding and finding.status is Status.ROUNDED and free_names(reading.sides[1]):
                        larger = search.built(support, LARGE_SEED)  # other terms matter there
                        finding = _excuse(search, reading, larger, support, has_unit) if larger else finding
                    if finding and finding.status is Status.HOLDS:
                        return finding
                    found = found or finding
    return found


def _excuse(search: Search, reading: Read, world: World, support: Support, has_unit: bool) -> Finding | None:
    left, right = reading.sides
    trees = [left, *(side for place in support for side in search.premises[place][:2])]

    def gap(nudged: dict[str, float]) -> float:
        model = replace(
            world, knobs=world.knobs | {("number", text): x for text, x in nudged.items()}
        ).models[0]
        return total([model.evaluate(left), -model.evaluate(right)], 0)

    def slack(texts: Sequence[str], places: float) -> float:
        return sum(size(gap({t: float(t) + places * _last_place(t)}) - miss) for t in texts[:MAX_DECIMALS])

    if not (_decimals([right]) or not free_names(right)):
        return None
    other = search.built(support, world.seed + 1)
    fixed = other and agree(other.models[0].evaluate(left), world.models[0].evaluate(left), 1e-6)
    if not (fixed or _decimals([left, right])) or right == ZERO or reading.relation == r"\propto":
        return None
    miss, scale = gap({}), size(world.models[0].evaluate(right))
    per_cent = right.op is Op.MULTIPLY and right.args[0].op is Op.NUMBER and right.args[1:] == (_HUNDREDTH,)
    is_round = (
        per_cent
        or _is_scientific(right)
        or (right.op is Op.NUMBER and right.text.endswith("00") and bool(world.models[0].evaluate(left) % 1))
    )
    bits = {
        n.text
        for side in reading.sides
        for n in nodes(side)
        if n.op is Op.NUMBER and set(n.text) <= set("01.")
    }
    in_binary = {text: int(text.replace(".", ""), 2) / 2 ** len(text.partition(".")[2]) for text in bits}
    if size(gap(in_binary)) < 1e-9 * scale:
        return Finding(Status.UNREAD, "its numbers may be in binary")
    stopped = (text for text in _decimals(reading.sides) if not text.startswith("0."))
    dotted = {text: prod(map(float, filter(None, text.split(".")))) for text in stopped}
    if dotted and size(gap(dotted)) < 1e-9 * scale and not any(text.endswith(".0") for text in dotted):
        return Finding(Status.UNREAD, "its full stops may be signs of multiplication")
    ratio = size(world.models[0].evaluate(left)) / (scale or 1)
    converted = any(abs(ratio / factor - 1) < 1e-9 for factor in _CONVERSIONS) and not free_names(left)
    tens = log10(ratio or 1)
    has_unit |= round(tens) == -2 and right.op is Op.NUMBER  # its per cent sign may follow the formula
    if converted or (has_unit and round(tens) and abs(tens - round(tens)) < log10(1 + HIDDEN)):
        return Finding(Status.UNREAD, "its sides may be in different units")
    if _carries_on(right, left, world):
        return Finding(Status.UNREAD, 'its sign may mean "and then", as in 3 + 4 = 7 + 2 = 9')
    approximate = reading.relation != "="
    results = _decimals([right]) or (
        [n.text for n in nodes(right) if n.op is Op.NUMBER][:1] if approximate or is_round else []
    )
    inputs = [text for text in _rounded_among(_decimals(trees)) if text not in results]
    allowed = slack(results, 1)
    plain = not free_names(right) and not has(right, Op.ADD, Op.DIVIDE)
    exact = not approximate and float(f"{size(world.models[0].evaluate(left)):.8g}") == float(
        f"{size(world.models[0].evaluate(left)):.3g}"
    )
    if size(miss) < 0.999 * allowed and plain and size(miss) < 0.06 * scale and not exact:
        used = tuple(place for place in support if free_names(search.premises[place].left) & free_names(left))
        return Finding(Status.HOLDS, "to the digits shown", support=used)
    if size(miss) < 0.999 * allowed + min(slack(inputs, 0.5), 0.1 * scale) and not (exact and not inputs):
        return Finding(Status.ROUNDED)
    whole_number = right.op is Op.NUMBER and not results and not exact and size(miss) < 1 and scale > 2
    shown = max((len(text.replace(".", "").strip("0")) for text in results), default=0)
    hidden = HIDDEN * (5 if approximate and (shown < 3 or inputs or not plain) else 1)
    if plain and not approximate and not (free_names(left) or has(left, Op.CALL, Op.POWER, Op.CONSTANT)):
        hidden = min(hidden, 50 * 10.0**-shown)  # plain arithmetic hides no number
    if whole_number or ((inputs or results or approximate) and size(miss) < hidden * scale):
        return Finding(Status.ROUNDED)
    return None


def _carries_on(right: Node, left: Node, world: World) -> bool:
    """Whether a sum of numbers starts with the value of the one before it."""
    first = right
    while first.op in (Op.ADD, Op.MULTIPLY) or (first.op is Op.DIVIDE and first is right):
        first = first.args[0]
    worked = bool(left.args) and first is not right and first.op is Op.NUMBER
    return worked and not free_names(added(left, right)) and world.satisfies(left, first)


def _is_scientific(side: Node) -> bool:
    """As 4·10²⁶ is, which shows one digit."""
    kinds = [arg.op for arg in side.args]
    return side.op is Op.MULTIPLY and kinds == [Op.NUMBER, Op.POWER] and side.args[1].args[0].text == "10"


def _decimals(trees: Sequence[Node]) -> list[str]:
    return list(
        dict.fromkeys(n.text for tree in trees for n in nodes(tree) if n.op is Op.NUMBER and "." in n.text)
    )


def _rounded_among(decimals: Sequence[str]) -> list[str]:
    """One digit is exact, as in 0.5, unless it is cut at the same far place as others: 0.007 beside 0.076."""
    long = [text for text in decimals if len(text.replace(".", "").lstrip("0")) > 1]
    places = {_last_place(text) for text in long if _last_place(text) < 0.01}
    return [text for text in decimals if text in long or _last_place(text) in places]


def _last_place(text: str) -> float:
    """Of 0.25 it is 0.01, and of a rounded 1500, 100."""
    return 10.0 ** (-len(text.partition(".")[2]) if "." in text else len(text) - len(text.rstrip("0") or "0"))
