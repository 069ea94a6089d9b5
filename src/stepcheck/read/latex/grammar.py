"""The grammar of one member of a chain. It refuses what it does not understand, and never drops an atom."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from stepcheck.read.latex import calculus, derivatives, functions, integrals, names
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import BLOCK, GROUP, MAX_NESTING, TEXT, Atom, Atoms, Gap, split, texts, walk
from stepcheck.read.latex.cursor import EVALUATION_BAR, Cursor, is_function, refusal, starts_name
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    ONE,
    PI,
    PLUS_MINUS,
    TWO,
    E,
    I,
    Node,
    Op,
    added,
    call,
    free_names,
    multiplied,
    negated,
    nodes,
    number,
    symbol,
    within_limits,
)

MAX_DIGITS = 1_000

_OPERATORS = "it may speak of operators, which do not commute"
_CONSTANTS = {r"\infty": INFINITY, r"\e": E, r"\i": I}
_PURE_UNITS = ("bit", "bits", "nat", "nats", "dB", "rad")
_BRACKET_FUNCTIONS = {r"\lvert": "Abs", r"\lfloor": "floor", r"\lceil": "ceiling"}


@dataclass
class Context:
    """What all the parsers of one reading share."""

    scope: Scope
    choices: Choices
    step: Atoms  # all the atoms of the step, in which to look for other uses of a letter
    bound: list[str] = field(default_factory=list)
    depth: int = 0


def parse(atoms: Sequence[Atom], scope: Scope, choices: Choices, step: Sequence[Atom] = ()) -> Node:
    if not atoms:
        raise Unreadable("a side is missing")
    return within_limits(Parser(atoms, Context(scope, choices, tuple(step or atoms))).whole())


class Parser(Cursor):
    def __init__(self, atoms: Sequence[Atom], context: Context) -> None:
        super().__init__(atoms)
        self.context, self.scope = context, context.scope

    def on(self, atoms: Sequence[Atom]) -> "Parser":
        return Parser(atoms, self.context)

    def read(self, atoms: Sequence[Atom]) -> Node:
        return self.on(atoms).whole()

    def arguments(self, atoms: Atoms) -> tuple[Node, ...]:
        listed = [replace(atom, text=",") if atom.text == ";" else atom for atom in atoms]
        return tuple(map(self.read, split(listed, ",")))

    def either(self, question: str, likely: bool, *, rarely: bool = False) -> bool:
        """Decides alike wherever the same atoms meet. What is `rarely` meant is tried only in documents."""
        if rarely and not self.scope.lenient:
            return likely
        return self.context.choices.either((question, self.peek(-1), self.peek()), likely)

    def whole(self) -> Node:
        if len(self.atoms) == 1 and self.peek() == GROUP:
            return self.factor()
        calculus.widen_bar(self)
        terms = [self.signed_term()]
        while self.peek() in words.SIGNS:
            terms.append(self.signed_term())
        if self:
            raise refusal(self.atom)
        return added(*terms)

    def signed_term(self) -> Node:
        signs: list[str] = []
        while self.peek() in words.SIGNS and len(signs) < 3:
            signs.append(self.take().text)
        node = self.term()
        for sign in signs:
            node = multiplied(PLUS_MINUS, node) if sign in (r"\pm", r"\mp") else node
            node = negated(node) if sign in ("-", r"\mp") else node
        return node

    def term(self, reach: calculus.Reach | None = None) -> Node:
        """Factors up to the next sign, or as far as the operator before them reaches."""
        factors = [self.factor()]
        while self and self.peek() not in words.SIGNS and self.peek() != ",":
            if reach and reach.ends(self, factors):
                break
            if self.peek() in words.TIMES:
                star = self.take().text == "*"
                factors.append(self.signed_factor())
                if star and self.scope.lenient and all(map(free_names, factors[-2:])):
                    self.context.choices.guesses.append("its star may be a convolution")
            elif self.peek() in ("/", r"\div"):
                self.take()
                factors = [Node(Op.DIVIDE, (multiplied(*factors), self.denominator()))]
            elif self.peek() == EVALUATION_BAR:
                self.take()
                factors = [calculus.evaluation(self, multiplied(*factors))]
            else:
                factors.append(self.factor())
        return self.product(factors)

    def product(self, factors: list[Node]) -> Node:
        bases = (factor.args[0] if factor.op is Op.POWER else factor for factor in factors)
        if len({base.text for base in bases if base.op is Op.SYMBOL and "hat" in base.text}) > 1:
            if self.scope.lenient:
                raise Unreadable(_OPERATORS)
            self.context.choices.guesses.append(_OPERATORS)
        return multiplied(*factors)

    def signed_factor(self) -> Node:
        return negated(self.factor()) if self.accept("-") else self.factor()

    def denominator(self) -> Node:
        """Juxtaposition binds tighter than a slash, as in 1/2π; but 1/2 x is often half of x."""
        factors = [self.signed_factor()]
        while self.starts_factor():
            tight = self.gap is Gap.NONE and (starts_name(self.peek()) or self.peek() == r"\sqrt")
            numeric = all(factor.op is Op.NUMBER for factor in factors)
            apart = self.gap is Gap.SHOWN or self.starts_operator() or self.peek() in ("e", r"\e", r"\frac")
            plain = tight or (self.gap is Gap.TYPED and starts_name(self.peek()) and not numeric)
            if self.either("slash", apart, rarely=plain and not apart):
                break
            factors.append(self.factor())
        return multiplied(*factors)

    def starts_factor(self) -> bool:
        text = self.peek()
        return bool(text) and text not in words.SIGNS | words.OPERATORS | {",", EVALUATION_BAR, r"\dots"}

    def starts_operator(self) -> bool:
        return (
            is_function(self.peek()) or self.peek() in words.BIG_OPERATORS or calculus.starts_derivative(self)
        )

    def factor(self) -> Node:
        context = self.context
        context.depth += 1
        if context.depth > MAX_NESTING:
            raise Unreadable(f"the formula is nested more than {MAX_NESTING} levels deep")
        node = self.postfixed(self.primary())
        context.depth -= 1
        return node

    def primary(self) -> Node:
        text = self.atom.text
        if text.isdigit() or (text == "." and self.peek(1).isdigit()):
            return self.number()
        if calculus.starts_derivative(self):
            return derivatives.derivative(self)
        if starts_name(text):
            return names.named(self)
        if is_function(text):
            return functions.applied(self)
        if text == r"\int":
            return integrals.integral(self)
        if text in words.BIG_OPERATORS:
            return calculus.big_operator(self)
        if text == GROUP or (text in words.BRACKETS and text != r"\langle"):
            return self.bracket()
        atom = self.take()
        match text:
            case r"\frac":
                return Node(Op.DIVIDE, (self.read(atom.args[0]), self.read(atom.args[1])))
            case r"\binom":
                return call("binomial", *map(self.read, atom.args))
            case r"\sqrt":
                return self.root(self.read(atom.args[0]), self.read(atom.args[1]) if atom.args[1] else TWO)
            case r"\dots":
                return Node(Op.DOTS)
            case r"\d":
                raise Unreadable("it speaks of differentials")
        if text == TEXT and atom.words.lower().rstrip(".") in ("const", "constant", "cst", "cte"):
            return symbol("const")
        if text == BLOCK and atom.words.endswith("cases"):
            return functions.cases(self, atom.args[0])
        if text == BLOCK and atom.words == "vmatrix":
            return functions.determinant(self, atom.args[0])
        if text == r"\det" and self.peek() == BLOCK and self.atom.words in ("pmatrix", "bmatrix"):
            return functions.determinant(self, self.take().args[0])
        if text == TEXT and atom.words.strip(" .,") in _PURE_UNITS and self.position > 1 and not self:
            self.context.choices.guesses.append("its sides may be in different units")
            return ONE
        if text in _CONSTANTS:
            return _CONSTANTS[text]
        raise refusal(atom)

    def root(self, radicand: Node, index: Node) -> Node:
        exponent = Node(Op.DIVIDE, (ONE, index))
        odd = index.op is Op.NUMBER and index.text[-1] in "13579"
        if odd and self.context.choices.either("real root", False):
            return multiplied(call("sign", radicand), Node(Op.POWER, (call("Abs", radicand), exponent)))
        return Node(Op.POWER, (radicand, exponent))

    def number(self) -> Node:
        digits = ""
        while True:
            if self.peek().isdigit() and self.peek().isascii():
                if digits and self.gap is Gap.SHOWN and "." not in digits and not self.starts_thousands(0):
                    raise Unreadable("numbers stand side by side, as in a cycle or a row")
                digits += self.take().text
            elif self.peek() == "." and "." not in digits and self.peek(1).isdigit():
                digits += self.take().text
            elif self.peek() in (",", "{,}") and "." not in digits and self.starts_thousands(1):
                self.take()
            else:
                break
        if not digits or len(digits) > MAX_DIGITS:
            raise Unreadable("cannot read a number")
        if self.peek() == r"\dots" and "." in digits and self.scope.lenient and not self.peek(1):
            self.take()
            self.context.choices.guesses.append("its digits go on")
        if self.peek() == r"\bar" and "." in digits:
            raise Unreadable("cannot read a recurring decimal")
        if self.peek() == r"\frac" and "." not in digits and self.peek(-len(digits) - 1) != "/":
            above, below = map(texts, self.atom.args)
            proper = above.isdecimal() and below.isdecimal() and float(above) < float(below)
            if proper and self.gap is not Gap.SHOWN and self.either("mixed number", False):
                return added(number(digits), self.primary())
        return number(digits)

    def starts_thousands(self, ahead: int) -> bool:
        three = all(self.peek(ahead + n).isdigit() for n in range(3)) and not self.peek(ahead + 3).isdigit()
        return three and (not ahead or self.atoms[self.position + 1].gap is not Gap.TYPED)

    def bracket(self) -> Node:
        opening = self.peek()
        if opening == GROUP and len(self.atoms) > 1 and self.either("invisible braces", False, rarely=True):
            self.splice(self.position, self.position + 1, self.inside())
            return self.primary()
        if opening in "([":
            derivatives.distribute_operator(self)
        inside = self.take_inside()
        if len(split(inside, ",")) > 1 and not texts(inside).replace(",", "").isdigit():
            raise Unreadable("it speaks of a tuple, a set, an interval or a commutator")
        if self.position == 3 and self and self.gap is Gap.SHOWN and opening == "(" and self.scope.lenient:
            raise Unreadable("it starts with what may be the label of a case")
        node = self.read(inside)
        if opening in _BRACKET_FUNCTIONS:
            return call(_BRACKET_FUNCTIONS[opening], node)
        if self.peek() == "_" or (self.peek() == "^" and self.peek(1) == "_"):
            return calculus.evaluation(self, node)
        if self.peek() == "'":
            return derivatives.primed(self, node)
        if opening in ("[", r"\{") and node.op in (Op.SYMBOL, Op.NUMBER):
            self.context.choices.guesses.append("its brackets may mean a class, a part or a dimension")
        return node

    def postfixed(self, node: Node) -> Node:
        for _ in range(3):
            if self.accept("!"):
                node = call("factorial2" if self.accept("!") else "factorial", node)
            elif self.accept(r"\%"):
                node = Node(Op.DIVIDE, (node, number(100)))
            elif self.peek() == "^":
                node = self.raised(node, self.take().args[0])
                if self.peek() == "^":
                    raise Unreadable("a double superscript")
        return node

    def raised(self, base: Node, exponent: Atoms) -> Node:
        written = texts(exponent)
        if not written:
            return base
        if written == r"\circ":
            return multiplied(base, Node(Op.DIVIDE, (PI, number(180))))
        if written == "*":
            return self.conjugate(base)
        if written in ("T", "H", "c", "t") and base != E and not self.is_scalar(written):
            raise Unreadable("it speaks of a transpose or a complement")
        return Node(Op.POWER, (base, self.read(exponent)))

    def is_scalar(self, letter: str) -> bool:
        """Whether a letter is used as anything but a lone superscript."""
        if letter in self.scope.declared or letter in self.context.bound or letter.islower():
            return True
        atoms = list(walk(self.context.step))
        raised = sum(atom.text == "^" and texts(atom.args[0]) == letter for atom in atoms)
        return sum(atom.text == letter for atom in atoms) > raised

    def conjugate(self, node: Node) -> Node:
        called = {part.text for part in nodes(node) if part.op is Op.APPLY}
        if (free_names(node) | called) & self.scope.complex or I in nodes(node):
            return call("conjugate", node)
        raise Unreadable("a bar or a star on an expression that is not known to be complex")
