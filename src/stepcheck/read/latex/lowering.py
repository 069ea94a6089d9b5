"""Trees with vectors, matrices, operators and fields to the engine's nodes. Call this only in a worker."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy
from sympy import Expr, Function, IndexedBase, S, Symbol

from stepcheck import conventions, notation, trees
from stepcheck.domain import Domain
from stepcheck.read.latex import chance
from stepcheck.read.latex.binding import matched, stated_names
from stepcheck.read.latex.ranks import NAMES, VECTOR, Rank, indices_of, is_entry, rank_of, sort_of_name
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.symbolic import Builder, product, quotient
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    CALCULUS,
    FROBENIUS,
    IDENTITY,
    INFINITY,
    ONE,
    ONES,
    RUNNING,
    ZERO,
    ZEROS,
    Node,
    Op,
    free_names,
    name_of,
    nodes,
    number,
    symbol,
)
from stepcheck.read.latex.usage import is_field
from stepcheck.sorts import Form, Sort, Trait

_HEADS: dict[object, Callable[..., Expr]] = {
    Op.TRANSPOSE: notation.Transposed,
    Op.ADJOINT: notation.Adjoint,
    Op.TRACE: notation.Tr,
    Op.DET: notation.Det,
    Op.PART: notation.Entry,
    (Op.INNER, "dot"): notation.Inner,
    (Op.INNER, "angle"): notation.Inner,
    (Op.COMBINE, "cross"): notation.Cross,
    (Op.COMBINE, "kron"): notation.Kron,
    (Op.COMBINE, "hadamard"): notation.Hadamard,
    (Op.COMBINE, "commutator"): notation.Commutator,
    (Op.COMBINE, "anticommutator"): notation.Anticommutator,
    (Op.NABLA, "grad"): notation.Gradient,
    (Op.NABLA, "div"): notation.Divergence,
    (Op.NABLA, "curl"): notation.Curl,
    (Op.NABLA, "laplacian"): notation.Laplacian,
    (Op.NABLA, "hessian"): notation.Hessian,
    (Op.NABLA, "along"): notation.Along,
    (Op.CALL, "diag"): notation.Diag,
    (Op.CALL, "vec"): notation.Vec,
    (Op.CALL, "rank"): notation.Rank,
}
_KET = Sort(Form.VECTOR, frozenset({Trait.COMPLEX}))


class Lowering(Builder):
    """Builds the sides and the premises of one claim, and notes in `sorts` what its names stand for."""

    def __init__(self, whole: Sequence[Node], scope: Scope, choices: Choices, stated: Domain) -> None:
        self.scope, self.choices, self.stated = scope, choices, stated
        self.parts = [part for tree in whole for part in nodes(tree)]
        self.sorts: dict[str, Sort] = {}
        self.sides = whole[:2]
        names = [part for part in self.parts if part.op in NAMES]
        self.keys = dict.fromkeys(part.text for part in names)
        self.numbers = {part.text for part in names if part.op is Op.SYMBOL}
        self.in_space = any(part.op is Op.NABLA and self.is_spatial(part) for part in self.parts)
        self.continuous = {
            part.args[1].text for part in self.parts if part.op in (Op.INTEGRAL, Op.ANTIDERIVATIVE)
        }
        self.labels = self._labels()
        self.spelling = self._spelling()
        self.own = {s.name: s for s in stated.mentioned if isinstance(s, Symbol)}

    def _labels(self) -> set[str]:
        """The arrays that only ever stand as arguments or variables, so that numbers serve as well."""
        uses = Counter(part.text for part in self.parts if part.op in (Op.SYMBOL, Op.ENTRY))
        for part in self.parts:
            listed = part.args if part.op in (Op.APPLY, Op.OPAQUE) else ()
            if part.op is Op.GIVEN:
                listed = (
                    (*part.args[0].args, *part.args[1].args)
                    if any(p.op is Op.APPLY and part in p.args for p in self.parts)
                    else ()
                )
            elif part.op in (Op.ANTIDERIVATIVE, Op.INTEGRAL, Op.SUM):
                listed = part.args[1:2]
            elif part.op is Op.DRAWN:
                listed = part.args[:1] if part.args[1].op is not Op.LAW else ()
            elif (
                part.op is Op.NABLA
                and len(part.args) > 1
                and any(p.op is Op.APPLY and chance.is_density(p, self.scope) for p in nodes(part))
            ):
                listed = part.args[1:]
            uses.subtract(arg.text for arg in listed if arg.op in (Op.SYMBOL, Op.ENTRY))
        return {key for key, count in uses.items() if count <= 0 and key not in self.stated.sorts}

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

    def rank(self, node: Node) -> Rank:
        return (
            Rank.SCALAR if node.text in self.labels and node.op is not Op.APPLY else rank_of(node, self.scope)
        )

    def sort(self, node: Node) -> Sort:
        sort = sort_of_name(node, self.scope) or Sort()
        return (
            Sort(traits=sort.traits & {Trait.RANDOM})
            if node.text in self.labels and node.op is not Op.APPLY
            else sort
        )

    def noted(self, key: str, sort: Sort) -> str:
        name = str(self.spelling.get(key, key))
        if sort != Sort() and not (
            name in self.stated.sorts and self.stated.sorts[name].form in (sort.form, Form.OPERATOR)
        ):
            self.sorts[name] = (
                replace(sort, size=())
                if any(n.is_Symbol and n.name in self.scope.sorts for n in sort.size)
                else sort
            )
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

    def place(self, node: Node, sort: Sort) -> Expr | None:
        """The position vector, its length r and its direction r̂, in the coordinates x, y and z."""
        name = node.name
        if node.op is not Op.SYMBOL or name.subscript or name.primes or name.prefix or is_field(sort):
            return None
        coordinates = [Symbol(letter) for letter in conventions.COORDINATES]
        position, radius = (
            notation.Blocks(*zip(coordinates)),
            sympy.sqrt(sum(part**2 for part in coordinates)),
        )
        if name.letter == conventions.RADIUS and name.accents == ("hat",):
            return quotient(position, radius)
        if name.letter in conventions.POSITIONS and sort.form is Form.VECTOR and not name.accents:
            return position
        return radius if node.text == conventions.RADIUS and node.text not in self.scope.declared else None

    def entry(self, node: Node) -> Expr | None:
        """x_i as an entry of the vector x, and a_{ij} of the matrix A, if the claim speaks of that array."""
        name = node.name._replace(subscript="")
        upper, lower = node.args[: name.is_upper], node.args[name.is_upper :]
        if len(lower) == 1 and len(digits := lower[0].text) == 2 and digits.isdigit():
            lower = tuple(map(number, digits))
        fonts = (name.font, "bm", "vec")
        kin = [name._replace(font=font) for font in fonts]
        kin += [name._replace(letter=name.letter.capitalize(), font=font) for font in fonts] * (
            len(lower) == 2
        )
        for whole in kin:
            array = Node(node.op if upper else Op.SYMBOL, upper, whole.key)
            sort = self.sort(array)
            present = (
                array.text in self.keys or self.spelling.get(array.text, array.text) in self.stated.sorts
            )
            fits = is_entry(node.name, lower, sort) or len(lower) == 1 + (sort.form is not Form.VECTOR)
            if (
                present
                and sort.is_array
                and fits
                and (
                    node.op is Op.ENTRY
                    or all(i.text in conventions.INTEGERS or (i.op is Op.NUMBER and i != ZERO) for i in lower)
                )
            ):
                return notation.Entry(self.name(array), *self.indices(lower))
        return None

    def function(self, node: Node) -> tuple[Callable[..., Expr], list[Expr]]:
        sort, name = self.sort(node), node.name
        running = indices_of(node) if name.subscript == RUNNING or name.tag == "()" else ()
        spelt = self.noted(node.text, Sort(sort.form, sort.traits - {Trait.FIELD}))
        arbitrary = (
            name.letter in conventions.ARBITRARY_FUNCTIONS or sort != Sort() or self.scope.defines(node.text)
        )
        is_stated = any(spelt in notation.names_in(r) for r in self.stated.equations + self.stated.conditions)
        if not (self.scope.in_document or arbitrary or is_stated or self.is_differentiated(node)):
            self.guess(f"the function {name.letter} is not defined by a formula")
        function = Function(spelt, commutative=False) if sort.is_array else Function(spelt)
        return function, [*self.indices(running), *(self.built(argument) for argument in node.args[2:])]

    def is_differentiated(self, call: Node) -> bool:
        """And stands on both sides: such a claim is a rule of calculus, and meant for any function."""

        def shows(side: Node) -> bool:
            inside = (
                p
                for part in nodes(side)
                for p in (
                    nodes(part)
                    if part.op in (Op.DERIVATIVE, Op.NABLA)
                    else [part] * (part.op is Op.APPLY and part.args[1] != ZERO)
                )
            )
            return any(part.op is Op.APPLY and part.text == call.text for part in inside)

        both = all(any(part.text == call.text for part in nodes(side)) for side in self.sides)
        return both and any(map(shows, self.sides))

    def applied(self, node: Node) -> Expr:
        if chance.is_density(node, self.scope):
            return chance.density(self, node)
        if self.in_space and node.args[1] == ZERO and self.is_of_place(node):
            sort = self.sort(node)
            return self.symbol(node.text, replace(sort, traits=sort.traits | {Trait.FIELD}))
        return super().applied(node)

    def is_of_place(self, call: Node) -> bool:
        """As ρ(x, t) is, with x the position."""
        places = [a for a in call.args[2:] if a.text != conventions.TIME]
        return (
            len(places) == 1
            and places[0].op is Op.SYMBOL
            and places[0].name.is_bold
            and not (places[0].args or places[0].name.accents)
            and places[0].name.letter in conventions.POSITIONS
        )

    def is_spatial(self, nabla: Node) -> bool:
        operand = nabla.args[0]
        of_call = (
            nabla.text in ("grad", "hessian") and operand.op is Op.APPLY and not self.is_of_place(operand)
        )
        explicit = (
            of_call
            and len(operand.args) > 3
            and all(a.text in (*conventions.COORDINATES, conventions.TIME) for a in operand.args[2:])
        )
        return nabla.text == "along" or (len(nabla.args) == 1 and (explicit or not of_call))

    def built(self, node: Node) -> Expr:
        op, args = node.op, node.args
        if (random := chance.built(self, node)) is not None:
            return random
        if node in (IDENTITY, ONES, ZEROS):
            return {IDENTITY: notation.Eye(), ONES: notation.Ones(), ZEROS: S.Zero}[node]
        if op is Op.NABLA and (derivative := self.nabla(node)) is not None:
            return derivative
        if head := _HEADS.get((op, node.text)) or _HEADS.get(op):
            parts = [self.built(arg) for arg in args]
            of_number = (
                op in (Op.TRANSPOSE, Op.ADJOINT)
                and self.rank(args[0]) is Rank.SCALAR
                and parts[0].is_commutative
            )
            return (
                head(*parts)
                if not of_number
                else parts[0]
                if op is Op.TRANSPOSE
                else sympy.conjugate(parts[0], evaluate=False)
            )
        match op:
            case Op.MATRIX:
                return notation.Blocks(*(tuple(map(self.built, row.args)) for row in args))
            case Op.TUPLE if args:
                return notation.Blocks(*((self.built(arg),) for arg in args))
            case Op.CALL if node.text == "hyper":
                return sympy.hyper(
                    *([self.built(part) for part in row.args] for row in args[:2]), self.built(args[2])
                )
            case Op.CALL if node.text == "softmax":
                powers = sympy.exp(self.built(args[0]), evaluate=False)
                return product(powers, sympy.Pow(notation.Inner(notation.Ones(), powers), -1, evaluate=False))
            case Op.CALL if node.text == "Abs" and self.rank(args[0]) is Rank.MATRIX:
                return notation.Det(self.built(args[0]))
            case Op.NORM:
                return self.norm(*args)
            case Op.KET | Op.BRA:
                return self.ket(node) if op is Op.KET else notation.Adjoint(self.ket(node))
            case Op.OPAQUE:
                return self.opaque(node)
            case Op.UNIT:
                self.guess("its units are not compared")
                return S.One
            case Op.DIVIDE if self.rank(args[1]) is not Rank.SCALAR:
                raise Unreadable("it divides by a vector or a matrix")
            case Op.DERIVATIVE if (
                not (variable := self.built(args[1])).is_Atom or not variable.is_commutative
            ):
                return self.by_array(node, variable)
        return super().built(node)

    def by_array(self, node: Node, variable: Expr) -> Expr:
        function, by, order = node.args
        if isinstance(variable, sympy.Indexed):
            return sympy.Derivative(self.built(function), (variable, self.built(order)), evaluate=False)
        twice = function.op is Op.DERIVATIVE and function.args[1:] == (by, ONE) and order == ONE
        if not variable.is_commutative and (twice or order.text == "2"):
            return notation.Hessian(self.built(function.args[0] if twice else function), variable)
        if order != ONE:
            raise Unreadable("cannot read a higher derivative by a vector or a matrix")
        return notation.Partial(self.built(function), variable)

    def nabla(self, node: Node) -> Expr | None:
        """∇f(y) is the gradient of f at y, and a gradient by a number is a derivative."""
        operand, *variables = node.args
        if node.text == "hessian" and self.is_spatial(node):
            raise Unreadable("cannot tell the variable of its Hessian")
        if node.text == "along" or self.is_spatial(node):
            return None
        at_point = (
            operand.op is Op.APPLY
            and not chance.is_density(operand, self.scope)
            and not (variables and variables[0] in operand.args[2:])
        )
        letters = {part.name.letter for part in nodes(operand) if part not in variables}
        own = (
            not variables
            or variables[0].text not in free_names(operand)
            or variables[0].name.letter in letters
        )
        if at_point and own:
            alike = {n.args[0] for n in self.parts if n.op is Op.NABLA and n.args[1:] == node.args[1:]}
            others = {n.args[0] for n in self.parts if n.op is Op.NABLA and n.args[1:] != node.args[1:]}
            calls = {part for part in self.parts if part.op is Op.APPLY and part.text == operand.text}
            if calls - alike or calls & others or self.scope.defines(operand.text):
                self.guess("it does not tie a gradient to its function")
            sort = Sort(Form.MATRIX, frozenset({Trait.SYMMETRIC})) if node.text == "hessian" else VECTOR
            name = self.noted(f"{node.text}{''.join('_' + v.text for v in variables)} {operand.text}", sort)
            return Function(name, commutative=False)(*self.function(operand)[1])
        if (
            variables
            and self.rank(variables[0]) is Rank.SCALAR
            and node.text in ("grad", "hessian", "laplacian")
        ):
            return sympy.Derivative(
                self.built(operand), (self.built(variables[0]), 1 + (node.text != "grad")), evaluate=False
            )
        if not variables:
            raise Unreadable("cannot tell the variable of its gradient")
        return None

    def norm(self, operand: Node, kind: Node | None = None) -> Expr:
        value = self.built(operand)
        if self.rank(operand) is Rank.SCALAR and value.is_commutative:
            return sympy.Abs(value, evaluate=False)
        if kind is None or kind == FROBENIUS or (kind.text == "2" and self.rank(operand) is not Rank.MATRIX):
            return notation.Norm(value)
        if kind.op is Op.NUMBER or kind == INFINITY or kind.text in ("p", "q"):
            return notation.Norm(value, self.built(kind))
        if self.rank(kind) is not Rank.MATRIX:
            if kind.op is not Op.SYMBOL or not conventions.is_capital(kind.name.letter):
                return self.opaque(Node(Op.OPAQUE, (operand, kind), r"\|"))
            weight = self.symbol(kind.text, Sort.of(Trait.POSITIVE_DEFINITE))
        else:
            weight = self.built(kind)
        return sympy.Pow(product(notation.Transposed(value), weight, value), S.Half, evaluate=False)

    def ket(self, node: Node) -> Expr:
        named = all(
            label.op is Op.SYMBOL and label.name.letter not in conventions.INTEGERS for label in node.args
        )
        squared = any(
            part.op is Op.MULTIPLY
            and (Node(Op.BRA, node.args), Node(Op.KET, node.args))
            in zip(part.args, part.args[1:], strict=False)
            for part in self.parts
        )
        if not named or squared or self.scope.in_document:
            self.guess("it does not say which of its states are orthonormal, or eigenstates")
        bound = {part.args[1].text for part in self.parts if part.op in CALCULUS}
        if bound & {name for part in self.parts if part.op in (Op.KET, Op.BRA) for name in free_names(part)}:
            raise Unreadable("it sums over states, or varies one")
        labels = (label.text if label.op is Op.OPAQUE else str(Builder().built(label)) for label in node.args)
        return self.symbol(f"|{','.join(labels)}>", _KET)

    def opaque(self, node: Node) -> Expr:
        self.guess(f"it gives no meaning to {node.text[:60]}")
        if (rank := self.rank(node)) is not Rank.SCALAR:
            return self.symbol(node.text, VECTOR if rank is Rank.COLUMN else Sort(Form.MATRIX))
        operands = [self.built(arg) for arg in node.args]
        if not all(isinstance(operand, Expr) for operand in operands):
            raise Unreadable(f"it gives no meaning to {node.text[:60]}")
        if any(self.rank(arg) is not Rank.SCALAR for arg in node.args) and not node.text.startswith(
            (r"\|", r"\max", r"\min", r"\sup", r"\inf")
        ):
            raise Unreadable(f"cannot tell whether {node.text[:60]} is a number")
        return Function(node.text)(*operands) if operands else Symbol(node.text)

    def domain(self) -> Domain:
        """What was stated and what the names stand for. Call it once all is built."""
        arrays = {
            Symbol(name): Symbol(name, commutative=False)
            for name, sort in self.sorts.items()
            if sort.is_array
        }
        stated = self.stated
        if arrays.keys() & stated.mentioned:
            stated = replace(
                stated.rewritten(lambda side: trees.replace(side, arrays)),
                kinds={s: k for s, k in stated.kinds.items() if s not in arrays},
            )
        iid = tuple(frozenset({name}) for name, sort in self.sorts.items() if Trait.IID in sort.traits)
        return stated & Domain(sorts=self.sorts, independent=iid)

    def key_of(self, name: str) -> str:
        return next((key for key, spelt in self.spelling.items() if spelt == name), name)

    def variable(self, key: str) -> Expr:
        return self.name(
            next((part for part in self.parts if part.op is Op.SYMBOL and part.text == key), symbol(key))
        )
