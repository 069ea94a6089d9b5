"""A run of factors and the signs between them: plain, dot, cross, Kronecker and elementwise products."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepcheck.read.latex import fields
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.ranks import NAMES, OF_MATRICES, Rank, is_matrix_by_font
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import Node, Op, call, has, multiplied, nodes

if TYPE_CHECKING:
    from stepcheck.read.latex.grammar import Parser


class Product:
    def __init__(self, parser: Parser, first: Node) -> None:
        self.parser, self.factors, self.signs = parser, [first], [""]

    def append(self, sign: str, factor: Node) -> None:
        last = self.factors[-1]
        of_signals = has(last, Op.APPLY) and has(factor, Op.APPLY) and self.parser.scope.in_document
        if sign == "*" and of_signals:
            self.factors[-1] = self.opaque("*", last, factor)  # a convolution
            return
        if sign == "*" and last.op is factor.op is Op.SYMBOL:
            self.parser.doubt("its star may be a convolution")
        self.factors.append(factor)
        self.signs.append(sign)

    def divide(self, sign: str, denominator: Node) -> None:
        quotient = Node(Op.DIVIDE, (self.node(), denominator))
        whole = sign == r"\div" and all(p.op is Op.NUMBER and p.text.isdigit() for p in quotient.args)
        if whole and self.parser.always("remainder", False, rarely=True):
            quotient = call("floor", quotient)
        self.factors, self.signs = [quotient], [""]

    def direct(self) -> None:
        """Takes the ·∇v of u·∇v, which is (u·∇)v."""
        self.factors[-1] = fields.along(self.parser, self.factors[-1])

    def node(self) -> Node:
        if len(self.factors) == 1:
            return self.factors[0]
        if self.parser.step.counts[r"\hat"] > 1:
            self.doubt_hats()
        if not any(self.signs):
            return multiplied(*self.factors)
        loose = [at for at, sign in enumerate(self.signs) if words.PRODUCTS.get(sign, "cross") != "cross"]
        starts = [0, *loose]
        runs = [self.run(start, end) for start, end in zip(starts, [*loose, len(self.factors)], strict=True)]
        node = runs[0]
        for place, run in zip(loose, runs[1:], strict=True):
            node = self.combined(self.signs[place], node, run)
        return node

    def opaque(self, sign: str, left: Node, right: Node) -> Node:
        self.parser.guess(f"it gives no meaning to its {sign} between functions")
        return Node(Op.OPAQUE, (left, right), sign)

    def combined(self, sign: str, left: Node, right: Node) -> Node:
        if sign == r"\circ" and Rank.SCALAR in map(self.parser.rank, (left, right)):
            return self.opaque(sign, left, right)
        return Node(Op.COMBINE, (left, right), words.PRODUCTS[sign])

    def run(self, start: int, end: int) -> Node:
        """A cross binds tighter than a dot. Between anything but two vectors, both only multiply."""
        factors, signs = self.factors[start:end], ["", *self.signs[start + 1 : end]]
        for kind, op, own in (("cross", Op.COMBINE, (r"\times", r"\wedge")), ("dot", Op.INNER, (r"\cdot",))):
            place = 1
            while place < len(factors):
                if signs[place] in own and (ends := self.vectors_around(factors, signs, place)):
                    first, last = ends
                    pair = multiplied(*factors[first:place]), multiplied(*factors[place:last])
                    factors[first:last], signs[first:last] = [Node(op, pair, kind)], [signs[first]]
                    place = first
                place += 1
        if r"\wedge" in signs:
            raise Unreadable("it speaks of a wedge product")
        return multiplied(*factors)

    def vectors_around(self, factors: list[Node], signs: list[str], place: int) -> tuple[int, int] | None:
        """Where the vector before a sign starts, and where the one after it ends."""
        rank = self.parser.rank
        last = next((at for at in range(place, len(factors)) if rank(factors[at]) is not Rank.SCALAR), None)
        first = next((at for at in range(place - 1, -1, -1) if rank(factors[at]) is not Rank.SCALAR), None)
        if first is None or last is None or any(signs[first + 1 : place]) or any(signs[place + 1 : last + 1]):
            return None
        if not self.is_vector(factors[first]):
            return None
        while last + 1 < len(factors) and rank(factors[last]) is Rank.MATRIX and not signs[last + 1]:
            if rank(factors[last + 1]) is Rank.SCALAR:
                break
            last += 1
        if not self.is_vector(factors[last]):
            return None
        while first and not signs[first] and rank(factors[first - 1]) is Rank.MATRIX:
            first -= 1
        return first, last + 1

    def is_vector(self, factor: Node) -> bool:
        """A bold capital is a vector, as in physics, in a step that shows no sign of matrices."""
        parser = self.parser
        if (rank := parser.rank(factor)) is not Rank.MATRIX:
            return rank is Rank.COLUMN
        names = [part for part in nodes(factor) if part.op in NAMES and parser.rank(part) is Rank.MATRIX]
        if not names or not all(is_matrix_by_font(name, parser.scope) for name in names):
            return False
        step = parser.step
        in_space = step.has(r"\nabla", r"\times", r"\d") or not any(
            name.text in parser.scope.sorts for name in names
        )
        telling = step.raises_to(*OF_MATRICES, "H") or step.has(r"\det", r"\begin")
        likely = in_space and not telling and not step.juxtaposes_bold
        return parser.always("bold capitals are vectors", likely)

    def doubt_hats(self) -> None:
        bases = [factor.args[0] if factor.op is Op.POWER else factor for factor in self.factors]
        hatted = [base for base in bases if base.op is Op.SYMBOL and "hat" in base.name.accents]
        latin = {b.text for b in hatted if len(b.name.letter) == 1 and self.parser.rank(b) is Rank.SCALAR}
        if len(latin) > 1:
            self.parser.guess("it may speak of operators, which do not commute")
