"""Which bare names are functions, and of what: y in dy/dx, K beside K̇, a field under ∇."""

from collections.abc import Iterator, Mapping, Sequence

from stepcheck.context.definitions import arguments_of, is_name, plain_of
from stepcheck.conventions import COORDINATES, POSITIONS, TIME, VARIABLES, VARYING
from stepcheck.proofread.screen.leeway import Leeway
from stepcheck.read.latex.tree import BINDERS, BOLD, Name, Node, Op, free_names, name_of, nodes

_PLACES = frozenset(Name(letter, font).key for letter in POSITIONS for font in (BOLD, "vec"))


class Dependence:
    """Unless a leeway says otherwise, only what the text shows to vary does."""

    def __init__(
        self,
        equations: Sequence[Sequence[Node]],
        stated: Mapping[str, tuple[str, ...]],
        leeway: frozenset[Leeway],
    ):
        self.parts = parts = [part for sides in equations for side in sides for part in nodes(side)]
        self.bodies = {sides[0].text: sides[-1] for sides in reversed(equations) if is_name(sides[0])}
        self.names = {part.text for part in parts if part.op is Op.SYMBOL}
        nablas = [part for part in parts if part.op is Op.NABLA and not _has_variable(part)]
        spatial = any(
            nabla.text not in ("grad", "laplacian") or nabla.args[0].op is not Op.APPLY for nabla in nablas
        )
        self.places = frozenset(self.names.union(*stated.values()) & _PLACES) if spatial else frozenset[str]()
        self.arguments = {key: list(variables) for key, variables in stated.items()}
        for part in parts:
            if part.op is Op.APPLY and is_name(part) and part.text not in self.arguments:
                self.arguments[part.text] = [argument.text for argument in arguments_of(part)]
        self.fixed = set(self.arguments)
        self.derivatives = list(self.differentiated(spatial))
        self.variables = {variable for _, variables in self.derivatives for variable in variables}
        self.variables.update(COORDINATES if Leeway.COMPONENTS in leeway else ())
        for operand, variables in self.derivatives:
            if operand.op in (Op.SYMBOL, Op.ENTRY):
                self.note(operand.text, variables)
        for operand, variables in self.derivatives:
            self.spread(operand, variables, leeway)
        for key, own in self.arguments.items():  # the chain rule: f depends on t only through x
            through = {v for middle in own for v in self.arguments.get(middle, ())}
            if key not in self.fixed:
                own[:] = [variable for variable in own if variable not in through] or own

    def differentiated(self, spatial: bool) -> Iterator[tuple[Node, tuple[str, ...]]]:
        dummies = {part.args[1].text for part in self.parts if part.op in BINDERS}
        for part in self.parts:
            if part.op is Op.DERIVATIVE or (part.op is Op.NABLA and _has_variable(part)):
                yield part.args[0], (part.args[1].text,)
            elif part.op is Op.NABLA and spatial:
                yield part.args[0], COORDINATES
            elif part.op is Op.SYMBOL and part.text not in dummies:
                plain, dots = plain_of(part.name)
                if variable := TIME if dots else part.name.primes and self.prime_variable(part):
                    yield Node(Op.SYMBOL, part.args, plain.key), (variable,)

    def prime_variable(self, primed: Node) -> str | None:
        """None if the prime may only be a part of the name."""
        plain = primed.name._replace(primes=0)
        if len(known := self.arguments.get(plain.key, [])) == 1:
            return known[0]
        shown = free_names(self.bodies[plain.key]) if plain.key in self.bodies else set[str]()
        if plain._replace(primes=2).key in self.names:
            shown = shown.intersection(VARIABLES) or self.names.intersection(VARIABLES[:2]) - {plain.key}
            shown = shown or set(VARIABLES)
        return next((name for name in VARIABLES if name in shown and name != plain.key), None)

    def note(self, key: str, variables: Sequence[str]) -> None:
        if key not in self.fixed and key not in self.places and key not in variables:
            known = self.arguments.setdefault(key, [])
            known += [v for v in variables if v not in known and key not in self.arguments.get(v, ())]

    def spread(self, operand: Node, variables: tuple[str, ...], leeway: frozenset[Leeway]) -> None:
        """Nobody differentiates a constant, so something in the operand varies."""
        inside, pending = set[str](), [operand]
        while pending:
            new = free_names(pending.pop()) - inside
            inside |= new
            pending += [
                self.bodies[name] for name in sorted(new) if name in self.bodies and name not in variables
            ]
        free = sorted(name for name in inside - self.variables if not name_of(name).undotted[1])
        moving = [name for name in free if self.arguments.get(name) and name not in self.bodies]
        families = {name_of(name).base for name in inside}
        shown = (
            families & {name_of(variable).base for variable in variables}
            or inside & self.places
            or any(set(self.arguments.get(name, ())) & set(variables) for name in inside - self.bodies.keys())
            or (operand.op is Op.APPLY and not inside)
            or (TIME in variables and any(name_of(name).undotted[1] for name in inside))
            or (Leeway.STILL in leeway and not inside & {*VARIABLES, *VARYING} - self.variables)
        )
        independent = not any(self.arguments.get(v) or name_of(v).undotted[1] for v in variables)
        for name in free if Leeway.VARYING in leeway or not shown else moving if independent else ():
            self.note(name, variables)


def _has_variable(nabla: Node) -> bool:
    return len(nabla.args) > 1 and nabla.text != "along"
