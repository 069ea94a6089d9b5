"""Trees with vectors, matrices, operators and fields to the engine's nodes. Call this only in a worker."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, Function, S, Symbol

from stepcheck import conventions, notation
from stepcheck.read.latex import chance
from stepcheck.read.latex.naming import Naming
from stepcheck.read.latex.ranks import VECTOR, Rank, indices_of, is_density
from stepcheck.read.latex.symbolic import Builder, product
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
    nodes,
)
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


class Lowering(Naming):
    """Builds the sides and the premises of one claim."""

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
        """If it also stands on both sides, the claim is a rule of calculus, and meant for any function."""

        def shows(side: Node) -> bool:
            under = (p for part in nodes(side) if part.op in (Op.DERIVATIVE, Op.NABLA) for p in nodes(part))
            primed = (part for part in nodes(side) if part.op is Op.APPLY and part.args[1] != ZERO)
            return any(part.text == call.text for part in (*under, *primed))

        both = all(any(part.text == call.text for part in nodes(side)) for side in self.sides)
        return both and any(map(shows, self.sides))

    def applied(self, node: Node) -> Expr:
        if is_density(node, self.scope):
            return chance.density(self, node)
        if self.in_space and node.args[1] == ZERO and self.is_of_place(node):
            sort = self.sort(node)
            return self.symbol(node.text, replace(sort, traits=sort.traits | {Trait.FIELD}))
        return super().applied(node)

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
            turns = op in (Op.TRANSPOSE, Op.ADJOINT)
            if turns and self.rank(args[0]) is Rank.SCALAR and parts[0].is_commutative:
                return parts[0] if op is Op.TRANSPOSE else sympy.conjugate(parts[0], evaluate=False)
            return head(*parts)
        match op:
            case Op.MATRIX:
                return notation.Blocks(*(tuple(map(self.built, row.args)) for row in args))
            case Op.TUPLE if args:
                return notation.Blocks(*((self.built(arg),) for arg in args))
            case Op.CALL if node.text == "hyper":
                upper, lower = ([*map(self.built, row.args)] for row in args[:2])
                return sympy.hyper(upper, lower, self.built(args[2]))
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
        at_point = operand.op is Op.APPLY and not is_density(operand, self.scope)
        at_point &= not (variables and variables[0] in operand.args[2:])
        letters = {part.name.letter for part in nodes(operand) if part not in variables}
        own = all(by.text not in free_names(operand) or by.name.letter in letters for by in variables)
        if at_point and own:
            alike = {n.args[0] for n in self.parts if n.op is Op.NABLA and n.args[1:] == node.args[1:]}
            others = {n.args[0] for n in self.parts if n.op is Op.NABLA and n.args[1:] != node.args[1:]}
            calls = {part for part in self.parts if part.op is Op.APPLY and part.text == operand.text}
            if calls - alike or calls & others or self.scope.defines(operand.text):
                self.guess("it does not tie a gradient to its function")
            sort = Sort(Form.MATRIX, frozenset({Trait.SYMMETRIC})) if node.text == "hessian" else VECTOR
            name = self.noted(f"{node.text}{''.join('_' + v.text for v in variables)} {operand.text}", sort)
            return Function(name, commutative=False)(*self.function(operand)[1])
        if variables and self.rank(variables[0]) is Rank.SCALAR and node.text not in ("div", "curl"):
            order = 1 + (node.text != "grad")
            return sympy.Derivative(self.built(operand), (self.built(variables[0]), order), evaluate=False)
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
        states = [part.args for part in self.parts if part.op in (Op.KET, Op.BRA)]
        bits = ["".join(label.text for label in labels).replace(" ", "") for labels in (node.args, *states)]
        if all(re.fullmatch("[01]{1,3}", own) for own in bits) and not any(
            s.is_array for s in self.scope.sorts.values()
        ):
            return notation.Blocks(*((S(int(at == int(bits[0], 2))),) for at in range(2 ** len(bits[0]))))
        named = all(n.op is Op.SYMBOL and n.name.letter not in conventions.INTEGERS for n in node.args)
        products = (part.args for part in self.parts if part.op is Op.MULTIPLY)
        squared = any((Node(Op.BRA, node.args), Node(Op.KET, node.args)) in pairwise(own) for own in products)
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
