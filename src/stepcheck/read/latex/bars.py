"""Decides what each vertical bar is: a side of |x|, of ‖x‖ or of a ket, a "given", or an evaluation bar."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BRA, EVALUATION_BAR, GIVEN, GROUP, KET, VERSUS, Atom, Atoms, Gap

_MAX_TRIES = 400  # of roles, for the bars of one member

_SINGLE = frozenset({"|", r"\lvert", r"\rvert", GIVEN})
_DOUBLE = frozenset({r"\|", r"\lVert", r"\rVert", VERSUS})
_TRIGGERS = _SINGLE | _DOUBLE | {r"\langle", r"\rangle", "<"}
_OPENING = frozenset(words.BRACKETS) - {r"\lvert", r"\lVert", r"\langle"}
_CLOSING = frozenset(words.BRACKETS[text] for text in _OPENING)
_LAYOUT = frozenset({"&", r"\quad", r"\\"})
_WANTS_MORE = words.OPERATORS | words.RELATIONS | words.PRODUCTS.keys() | {",", ";", ":", r"\nabla"}

Item = Atoms  # an atom, or a bracket with all that it holds


def paired(atoms: Sequence[Atom]) -> Atoms:
    """Bars that fit no pattern stay as they are, and the grammar refuses them."""
    atoms = [_inside(atom) if atom.args else atom for atom in atoms]
    if not any(atom.text in _TRIGGERS for atom in atoms):
        return tuple(atoms)
    levels: list[list[Item]] = [[]]
    openers: list[Atom] = []
    for atom in atoms:
        if atom.text in _OPENING:
            openers.append(atom)
            levels.append([])
        elif atom.text in _CLOSING and openers:
            inside = _level(levels.pop())
            levels[-1].append((openers.pop(), *inside, atom))
        else:
            levels[-1].append((atom,))
    while openers:
        inside = _level(levels.pop())
        levels[-1].append((openers.pop(), *inside))
    return _level(levels[0])


def _inside(atom: Atom) -> Atom:
    args = tuple(map(paired, atom.args))
    return atom if args == atom.args else replace(atom, args=args)


def _text(items: Sequence[Item], index: int) -> str:
    """The text of the item, if it is a lone atom; "(" for any bracket."""
    if not 0 <= index < len(items):
        return ""
    return items[index][0].text if len(items[index]) == 1 else "("


def _neighbour(items: Sequence[Item], index: int, step: int) -> str:
    index += step
    while _text(items, index) in _LAYOUT:
        index += step
    return _text(items, index)


def _after_operand(items: Sequence[Item], index: int) -> bool:
    before = _neighbour(items, index, -1)
    return bool(before) and before not in _WANTS_MORE and before[1:] not in words.FUNCTIONS


def _level(items: list[Item]) -> Atoms:
    items = _with_angles(_typed_angles(items))
    start = 0
    for index in range(len(items) + 1):
        if index == len(items) or _text(items, index) in words.RELATIONS:
            items[start:index] = _with_roles(items[start:index])
            start = index + 1
    return tuple(atom for item in items for atom in item)


def _typed_angles(items: list[Item]) -> list[Item]:
    """The brackets of <x>, where "<" has no left side and so is no relation."""
    opened, closed = None, -2
    for index in range(len(items)):
        text = _text(items, index)
        if text == "<" and (not _after_operand(items, index) or closed == index - 1):
            opened = index
        elif text == ">" and opened is not None:
            items[opened] = (items[opened][0].saying(r"\langle"),)
            items[index] = (items[index][0].saying(r"\rangle"),)
            opened, closed = None, index
        elif text in words.RELATIONS or text == r"\\":
            opened = None
    return items


def _with_angles(items: list[Item]) -> list[Item]:
    done: list[Item] = []
    angles: list[int] = []
    for index, item in enumerate(items):
        text = _text(items, index)
        if text != r"\rangle":
            angles += [len(done)] * (text == r"\langle")
            done.append(item)
            continue
        start = angles.pop() if angles else None
        bars = [at for at in range(start or 0, len(done)) if _text(done, at) in _SINGLE]
        if start is None and bars:
            done[bars[-1] :] = [_state(KET, done[bars[-1] :], item)]
        elif start is None:
            done.append(item)
        elif bars and _is_bracket_of_states(done, start, bars):
            first, last = bars[0], bars[-1]
            bra, ket = _state(BRA, done[start:first], done[first]), _state(KET, done[last:], item)
            middle = _with_angles(done[first + 1 : last])
            if any(_text(middle, at) in words.RELATIONS for at in range(len(middle))):
                done[start:] = [bra, *middle, ket]
            else:
                inside = _level(middle)
                signed = any(atom.text in words.SIGNS for atom in inside)  # ⟨a|H + V|b⟩
                done[start:] = [_grouped((*bra, *(_grouped(inside) if signed else inside), *ket))]
        else:
            done[start:] = [(*done[start], *_level(done[start + 1 :]), *item)]
    for start in reversed(angles):
        bar = next((at for at in range(start + 2, len(done)) if _text(done, at) in _SINGLE), None)
        if bar is not None:
            done[start : bar + 1] = [_state(BRA, done[start:bar], done[bar])]
    return done


def _grouped(atoms: Atoms) -> Item:
    return (Atom(GROUP, (atoms,), atoms[0].gap, first=atoms[0].first, last=atoms[-1].last),)


def _is_bracket_of_states(items: list[Item], start: int, bars: list[int]) -> bool:
    """Whether the bars part a bra from a ket, as in ⟨a|H|b⟩ but not in ⟨|x|²⟩."""
    opens = bars[0] == start + 1 or (bars[0] > start + 2 and not _after_operand(items, bars[0]))
    return not opens and _text(items, bars[-1] + 1) not in ("", "^", "_")


def _state(text: str, items: Sequence[Item], closing: Item) -> Item:
    opening = items[0][0]
    return (Atom(text, (_level(list(items[1:])),), opening.gap, first=opening.first, last=closing[0].last),)


def _with_roles(items: list[Item]) -> list[Item]:
    """The first pairing of the bars of one member that leaves none over. A typed || becomes one atom."""
    places = [index for index in range(len(items)) if _text(items, index) in _SINGLE | _DOUBLE]
    if not places:
        return items
    paths: list[tuple[int, tuple[str, ...], tuple[str, ...]]] = [(0, (), ())]
    for _ in range(_MAX_TRIES + len(places)):
        if not paths:
            break
        count, opened, roles = paths.pop()
        if count < len(places):
            options = list(_roles(items, places[count], opened, roles))
            paths += [(count + len(new), stack, roles + new) for new, stack in reversed(options)]
        elif not opened:
            for place, role in zip(places, roles, strict=True):
                items[place] = (items[place][0].saying(role),) if role else ()
            break
    return items


def _roles(
    items: list[Item], place: int, opened: tuple[str, ...], roles: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """What the bar at `place` may be, and which bars are open then; the likeliest first."""
    text, inner = _text(items, place), opened[-1] if opened else ""
    follows_bar = _text(items, place - 1) in _SINGLE | _DOUBLE
    last = next((role for role in reversed(roles) if role), "")
    after = last in (r"\rvert", r"\rVert") if follows_bar else _after_operand(items, place)
    twin = text in _SINGLE and _text(items, place + 1) == text and items[place + 1][0].gap is not Gap.SHOWN
    doubled = ("",) * twin

    def starts(ahead: int) -> bool:
        following = _neighbour(items, place + ahead, 1)
        return bool(following) and following not in ("^", "_", "/", ",") and following not in words.TIMES

    if (text in _DOUBLE or twin) and not (twin and after and inner == r"\lvert"):
        if after and inner == r"\lVert":
            yield (r"\rVert", *doubled), opened[:-1]
        if starts(twin) and text not in (r"\rVert", r"\rvert"):
            yield (r"\lVert", *doubled), (*opened, r"\lVert")
        if after and starts(twin) and not opened:
            yield (VERSUS, *doubled), opened
    if text in _DOUBLE:
        return
    separates = after and starts(0) and not opened
    if separates and text == GIVEN and GIVEN not in roles:
        yield (GIVEN,), opened
    if after and inner == r"\lvert":
        yield (r"\rvert",), opened[:-1]
    if after and _text(items, place + 1) in ("^", "_"):
        yield (EVALUATION_BAR,), opened
    if starts(0) and text != r"\rvert":
        yield (r"\lvert",), (*opened, r"\lvert")
    if separates:
        yield (GIVEN,), opened
