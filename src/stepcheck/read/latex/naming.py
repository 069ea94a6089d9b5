"""The names in trees, as the symbols and entries of a claim. Call this only in a worker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import sympy
from sympy import Expr, Function, IndexedBase, Symbol

from stepcheck import conventions, notation, trees
from stepcheck.domain import Domain, Kind
from stepcheck.read.latex.binding import matched, stated_names
from stepcheck.read.latex.ranks import NAMES, Rank, is_density, is_entry, rank_of, sort_of_name
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.symbolic import Builder, quotient
from stepcheck.read.latex.tree import ZERO, Node, Op, name_of, nodes, number, symbol
from stepcheck.read.latex.usage import is_field
from stepcheck.sorts import Form, Sort, Trait

_RADIUS = sympy.sqrt(sum(Symbol(letter) ** 2 for letter in conventions.COORDINATES))


class Naming(Builder):
    """Builds the names of one claim, and notes in `sorts` what they stand for."""

    def __init__(self, whole: Sequence[Node], scope: Scope, choices: Choices, stated: Domain) -> None:
        self.scope, self.choices, self.stated = scope, choices, stated
        self.parts = list(nodes(*whole))
        self.sorts: dict[str, Sort] = {}
        self.sides, self.off_origin = whole[:2], False
        names = [part for part in self.parts if part.op in NAMES]
        self.keys = dict.fromkeys(part.text for part in names)
        self.numbers = {part.text for part in names if part.op is Op.SYMBOL}
        self.in_space = any(part.op is Op.NABLA and self.is_spatial(part) for part in self.parts)
        self.continuous = {p.args[1].text for p in self.parts if p.op in (Op.INTEGRAL, Op.ANTIDERIVATIVE)}
        self.labels = self._labels()
        self.spelling = self._spelling()
        self.own = {s.name: s for s in stated.mentioned if isinstance(s, Symbol)}

    def _labels(self) -> set[str]:
        """The arrays that only ever stand as arguments or variables, so that numbers serve as well."""
        uses = Counter(part.text for part in self.parts if part.op in (Op.SYMBOL, Op.ENTRY))
        for part in self.parts:
            uses.subtract(arg.text for arg in self._arguments(part) if arg.op in (Op.SYMBOL, Op.ENTRY))
        return {key for key, count in uses.items() if count <= 0 and key not in self.stated.sorts}

    def _arguments(self, part: Node) -> tuple[Node, ...]:
        match part.op:
            case Op.APPLY if part.args[-1].op is Op.GIVEN:
                return tuple(name for half in part.args[-1].args for name in half.args)
            case Op.APPLY | Op.OPAQUE:
                return part.args
            case Op.ANTIDERIVATIVE | Op.INTEGRAL | Op.SUM:
                return part.args[1:2]
            case Op.DRAWN if part.args[1].op is not Op.LAW:
                return part.args[:1]
            case Op.NABLA if any(p.op is Op.APPLY and is_density(p, self.scope) for p in nodes(part)):
                return part.args[1:]
        return ()

    def _spelling(self) -> dict[str, str]:
        """A name goes as `where` spells it, and a bold letter as the plain one if that is free."""
        keys = [*self.keys, *(name_of(key).base for key in self.keys if name_of(key).is_bold)]
        found = matched(dict.fromkeys(keys), stated_names(self.stated) | self.scope.defined)
        taken = {*keys, *found.values(), *stated_names(self.stated)}
        for key in keys:
            if key not in found and name_of(key).is_bold and (plain := name_of(key).plain) not in taken:
                found[key] = plain
                taken.add(plain)
        return found

    def guess(self, reason: str) -> None:
        self.choices.guesses.append(reason)

    def has_complex_name(self, *parts: Node) -> bool:
        names = (part for part in nodes(*parts) if part.op in NAMES)
        return any(n.text in self.scope.complex or Trait.COMPLEX in self.sort(n).traits for n in names)

    def is_label(self, node: Node) -> bool:
        return node.text in self.labels and node.op is not Op.APPLY

    def rank(self, node: Node) -> Rank:
        return Rank.SCALAR if self.is_label(node) else rank_of(node, self.scope)

    def sort(self, node: Node) -> Sort:
        sort = sort_of_name(node, self.scope) or Sort()
        return Sort(traits=sort.traits & {Trait.RANDOM}) if self.is_label(node) else sort

    def noted(self, key: str, sort: Sort) -> str:
        name = str(self.spelling.get(key, key))
        stated = self.stated.sorts.get(name)
        if sort != Sort() and not (stated and stated.form in (sort.form, Form.OPERATOR)):
            clashes = any(n.is_Symbol and n.name in self.scope.sorts for n in sort.size)
            self.sorts[name] = replace(sort, size=()) if clashes else sort
        return name

    def symbol(self, key: str, sort: Sort) -> Symbol:
        name = self.noted(key, sort)
        if sort.is_array:
            return Symbol(name, commutative=False)
        return own if (own := self.own.get(name)) is not None and own.is_commutative else Symbol(name)

    def name(self, node: Node) -> Expr:
        sort = self.sort(node)
        if self.in_space and (place := self.place(node, sort)) is not None:
            return place
        if node.args and not sort.is_array and (entry := self.entry(node)) is not None:
            return entry
        if node.op is Op.SYMBOL and self.may_be_unit(node, sort) and self.choices.either("unit", False):
            whole = self.unhatted(node)
            whole = whole if whole and self.choices.either("direction", True) else None
            vector = self.name(whole) if whole else self.symbol(node.text, sort)
            return quotient(vector, notation.Norm(vector))
        if node.op is Op.SYMBOL:
            return self.symbol(node.text, Sort() if sort.form is Form.DENSITY else sort)
        if any(index.text in self.continuous for index in node.args) and not sort.is_array:
            self.guess(f"the subscript of {node.name.letter} may or may not be its argument")
            return Function(f"{node.text}_")(*map(self.built, node.args))
        key = node.text + "_" * (node.text in self.numbers)  # σ and the σ_i are different things
        if sort.is_array:
            return notation.Member(self.symbol(key, sort), *self.indices(node.args))
        family = self.scope.sorts.get(node.text, sort)
        label = Symbol(self.noted(key, family if not family.is_array else sort))
        return IndexedBase(label)[self.indices(node.args)]

    def may_be_unit(self, node: Node, sort: Sort) -> bool:
        """A hat marks an estimate, or a direction."""
        is_stated = self.scope.in_document or self.spelling.get(node.text, node.text) in self.stated.sorts
        return sort.form is Form.VECTOR and node.name.accents == ("hat",) and not is_stated

    def unhatted(self, node: Node) -> Node | None:
        """The vector in the claim whose direction a hatted one may be."""
        bare = node.name._replace(accents=(), font="")
        symbols = (part for part in self.parts if part.op is Op.SYMBOL)
        kin = (part for part in symbols if part.name._replace(font="") == bare)
        return next((part for part in kin if self.sort(part).form is Form.VECTOR), None)

    def place(self, node: Node, sort: Sort) -> Expr | None:
        """The position vector, its length r and its direction r̂, in the coordinates x, y and z."""
        name = node.name
        if node.op is not Op.SYMBOL or name.subscript or name.primes or name.prefix or is_field(sort):
            return None
        coordinates = [Symbol(letter) for letter in conventions.COORDINATES]
        position = notation.Blocks(*zip(coordinates))
        self.off_origin |= name.letter == conventions.RADIUS and (sort.form is None or bool(name.accents))
        if name.letter == conventions.RADIUS and name.accents == ("hat",):
            return quotient(position, _RADIUS)
        if name.letter in conventions.POSITIONS and sort.form is Form.VECTOR and not name.accents:
            return position
        return _RADIUS if node.text == conventions.RADIUS and self.has_radius else None

    @cached_property
    def has_radius(self) -> bool:
        """With a range of its own, r may be a constant, if a coordinate or a field is left to vary."""
        if not self.in_space or conventions.RADIUS not in self.numbers:
            return False
        if conventions.RADIUS not in self.scope.declared:
            return True
        own = self.own.get(conventions.RADIUS)
        if own in self.stated.choices or self.stated.kinds.get(own, Kind.REAL) is not Kind.REAL:
            return False
        names = (part for part in self.parts if part.op in NAMES)
        others_vary = any(
            name.op is Op.APPLY or name.text in conventions.COORDINATES or is_field(self.sort(name))
            for name in names
        )
        return not others_vary or self.choices.either("radius", False)

    def entry(self, node: Node) -> Expr | None:
        """x_i as an entry of the vector x, and a_{ij} of the matrix A, if the claim speaks of that array."""
        name = node.name._replace(subscript="")
        upper, lower = node.args[: name.is_upper], node.args[name.is_upper :]
        if len(lower) == 1 and len(digits := lower[0].text) == 2 and digits.isdigit():
            lower = tuple(map(number, digits))
        fonts = (name.font, "bm", "vec")
        kin = [name._replace(font=font) for font in fonts]
        if len(lower) == 2:
            kin += [name._replace(letter=name.letter.capitalize(), font=font) for font in fonts]
        for whole in kin:
            array = Node(node.op if upper else Op.SYMBOL, upper, whole.key)
            sort = self.sort(array)
            present = (
                array.text in self.keys or self.spelling.get(array.text, array.text) in self.stated.sorts
            )
            fits = is_entry(node.name, lower, sort) or len(lower) == 1 + (sort.form is not Form.VECTOR)
            counts = all(i.text in conventions.INTEGERS or (i.op is Op.NUMBER and i != ZERO) for i in lower)
            if present and sort.is_array and fits and (node.op is Op.ENTRY or counts):
                return notation.Entry(self.name(array), *self.indices(lower))
        return None

    def is_of_place(self, call: Node) -> bool:
        """Whether a call is a field at the position vector, as ρ(x, t) is."""
        places = [a for a in call.args[2:] if a.text != conventions.TIME]
        if len(places) != 1 or places[0].op is not Op.SYMBOL or places[0].args:
            return False
        name = places[0].name
        return name.is_bold and not name.accents and name.letter in conventions.POSITIONS

    def is_spatial(self, nabla: Node) -> bool:
        operand = nabla.args[0]
        of_call = (
            nabla.text in ("grad", "hessian") and operand.op is Op.APPLY and not self.is_of_place(operand)
        )
        letters = (*conventions.COORDINATES, conventions.TIME)
        explicit = of_call and len(operand.args) > 3 and all(a.text in letters for a in operand.args[2:])
        return nabla.text == "along" or (len(nabla.args) == 1 and (explicit or not of_call))

    def domain(self) -> Domain:
        """What was stated and what the names stand for. Call it once all is built."""
        arrays = {Symbol(n): Symbol(n, commutative=False) for n, sort in self.sorts.items() if sort.is_array}
        radius = self.own.get(conventions.RADIUS)
        meant = arrays | ({radius: _RADIUS} if radius is not None and self.has_radius else {})
        stated = self.stated
        if meant.keys() & stated.mentioned:
            kinds = {symbol: kind for symbol, kind in stated.kinds.items() if symbol not in meant}
            stated = replace(stated.rewritten(lambda side: trees.replace(side, meant)), kinds=kinds)
        iid = tuple(frozenset({name}) for name, sort in self.sorts.items() if Trait.IID in sort.traits)
        conditions = (_RADIUS**2 > 0,) * self.off_origin
        return stated & Domain(conditions=conditions, sorts=self.sorts, independent=iid)

    def key_of(self, name: str) -> str:
        return next((key for key, spelt in self.spelling.items() if spelt == name), name)

    def variable(self, key: str) -> Expr:
        return self.name(next((p for p in self.parts if p.op is Op.SYMBOL and p.text == key), symbol(key)))
