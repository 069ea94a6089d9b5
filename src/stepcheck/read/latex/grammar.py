"""The grammar of one member of a chain. It refuses what it does not understand, and never drops an atom."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from stepcheck.read.latex import (
    arrays,
    brackets,
    calculus,
    cases,
    derivatives,
    events,
    fields,
    functions,
    integrals,
    names,
    numbers,
    probability,
    products,
    runs,
    special,
    sums,
    superscripts,
)
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.atoms import (
    BLOCK,
    BRA,
    EVALUATION_BAR,
    GIVEN,
    GROUP,
    HYPERGEOMETRIC,
    KET,
    MAX_NESTING,
    Atom,
    Atoms,
    Gap,
    latex_of,
    listed,
    outside,
)
from stepcheck.read.latex.cursor import Cursor, is_function, refusal, starts_name
from stepcheck.read.latex.ranks import Rank, rank_of
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.step import Step, step_of
from stepcheck.read.latex.tokens import Unreadable
from stepcheck.read.latex.tree import (
    INFINITY,
    PLUS_MINUS,
    E,
    I,
    Node,
    Op,
    added,
    call,
    free_names,
    matrix,
    multiplied,
    negated,
    number,
    within_limits,
)
from stepcheck.read.latex.units import PER_CENT
from stepcheck.read.latex.variables import mentioned

MAX_REREADING = 50  # times that a formula may be gone through, as its parts are tried in several ways
MAX_CACHED = 20_000

_CONSTANTS = {r"\infty": INFINITY, r"\e": E, r"\i": I}
_DERIVATIVES = frozenset({r"\frac", "d", r"\d", r"\partial"})
_OPERATIONS = frozenset({*words.BIG_OPERATORS, r"\partial", r"\nabla", r"\min", r"\max"})
_DIGITS = frozenset("0123456789")
_MODULI = (r"\pmod", r"\bmod")
_NO_FACTORS = (
    words.SIGNS | words.OPERATORS | words.PRODUCTS.keys() | {",", EVALUATION_BAR, r"\dots", *_MODULI}
)

_parses: dict[Hashable, tuple[Node | str, Choices]] = {}


class TooDeep(Unreadable):
    """No part of such a formula is worth keeping as an opaque quantity."""


@dataclass
class Context:
    """What all the parsers of one reading share."""

    scope: Scope
    choices: Choices
    step: Step
    bound: list[str] = field(default_factory=list)
    in_signal: bool = False  # under a Laplace transform
    depth: int = 0
    factors: int = 0  # how many have been read, some of them several times


def parse(atoms: Sequence[Atom], scope: Scope, choices: Choices, step: Sequence[Atom] = ()) -> Node:
    """`step` holds the atoms in which to look for other uses of a letter; by default, the member itself."""
    if not atoms:
        raise Unreadable("a side is missing")
    member = tuple(atoms)
    around = step_of(tuple(step) or member)
    letters = around.letters | step_of(member).letters
    key = member, around, scope.about(letters), frozenset(choices.made.items())
    if key not in _parses:
        if len(_parses) >= MAX_CACHED:
            _parses.clear()
        own = Choices(choices.made)
        try:
            _parses[key] = _parsed(member, Context(scope, own, around)), own
        except Unreadable as reason:
            _parses[key] = str(reason), own
    tree, own = _parses[key]
    choices.absorb(own)
    if isinstance(tree, str):
        raise Unreadable(tree)
    return tree


def forget_parses() -> None:
    """Through their tokens they keep alive the whole text of each file that they came from."""
    _parses.clear()
    step_of.cache_clear()


def parse_law(atoms: Sequence[Atom], scope: Scope) -> Node | None:
    """What stands after the "~" of X ~ N(0, 1): a LAW if we know it."""
    with suppress(Unreadable):
        return probability.law_in(Parser((), Context(scope, Choices(), step_of(tuple(atoms)))), atoms)
    return None


def _parsed(member: Atoms, context: Context) -> Node:
    member = brackets.vetted(member, context)
    numbers.vet_digits(member, context)
    member = superscripts.with_transposes(member, context)
    return within_limits(Parser(member, context).whole())


class Parser(Cursor):
    def __init__(self, atoms: Sequence[Atom], context: Context) -> None:
        super().__init__(atoms)
        self.context, self.scope, self.step = context, context.scope, context.step

    def on(self, atoms: Sequence[Atom]) -> "Parser":
        return Parser(atoms, self.context)

    def read(self, atoms: Sequence[Atom]) -> Node:
        if len(atoms) == 1 and atoms[0].text in _DIGITS:
            return number(atoms[0].text)
        return self.on(atoms).whole()

    def attempt(self, atoms: Sequence[Atom]) -> Node | None:
        """The reading of `atoms`, if they have one."""
        return self.tried(lambda: self.read(atoms))

    def tried(self, read: Callable[[], Node]) -> Node | None:
        """What `read` gives. If it fails, all is as it was before."""
        context, place = self.context, (self.atoms, self.closer, self.position)
        depth, bound, guesses = context.depth, len(context.bound), len(context.choices.guesses)
        try:
            return read()
        except TooDeep:
            raise
        except Unreadable:
            context.depth, (self.atoms, self.closer, self.position) = depth, place
            del context.bound[bound:], context.choices.guesses[guesses:]
            return None

    def item(self, atoms: Sequence[Atom]) -> Node:
        """What commas or brackets set apart is one quantity, whether or not it can be read."""
        if not atoms:
            raise Unreadable("an argument is missing")
        node = self.attempt(atoms)
        return node if node and node.op is not Op.DOTS else self.opaque(atoms)

    def opaque(self, atoms: Sequence[Atom], *operands: Node) -> Node:
        """An unknown function of `operands`, or else of the names in `atoms`."""
        text = latex_of(atoms)
        self.guess(f"it gives no meaning to {text[:60]}")
        return Node(Op.OPAQUE, operands or mentioned(self, atoms), text)

    def arguments(self, atoms: Atoms) -> tuple[Node, ...]:
        """The arguments of a call. With a bar among them, they are one GIVEN."""
        if GIVEN in outside(atoms):
            return (events.given(self, atoms),)
        return tuple(map(self.item, listed(atoms)))

    def either(self, question: str, likely: bool, *, rarely: bool = False) -> bool:
        """Decides alike wherever the same atoms meet. What is `rarely` meant is tried only in documents."""
        return self.always((question, self.peek(-1), self.peek()), likely, rarely=rarely)

    def always(self, question: Hashable, likely: bool, *, rarely: bool = False) -> bool:
        """Decides alike throughout the step."""
        settled = rarely and not self.scope.in_document
        return likely if settled else self.context.choices.either(question, likely)

    def guess(self, reason: str) -> None:
        self.context.choices.guesses.append(reason)

    def doubt(self, reason: str) -> None:
        """A guess in a document. A lone claim is taken at its word."""
        if self.scope.in_document:
            self.guess(reason)

    def rank(self, node: Node) -> Rank:
        return rank_of(node, self.scope)

    def whole(self) -> Node:
        if len(self.atoms) == 1 and self.peek() == GROUP:
            return self.factor()
        calculus.widen_bar(self)
        node = self.sum()
        if self.peek() in _MODULI:
            node = numbers.with_modulus(self, node)
        if self.peek() == ":":
            node = numbers.ratio(self, node)
        if self:
            raise refusal(self.atom)
        return node

    def sum(self) -> Node:
        terms = [self.signed_term()]
        while self.peek() in words.SIGNS:
            terms.append(self.signed_term())
        return runs.filled(self, added(*terms))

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
        product = products.Product(self, self.factor())
        while self and self.peek() not in words.SIGNS and self.peek() not in (",", ":", *_MODULI):
            if reach and reach.ends(self, product.factors):
                break
            if self.peek() == r"\cdot" and fields.starts_direction(self):
                product.direct()
            elif self.peek() in words.TIMES or self.peek() in words.PRODUCTS:
                product.append(self.take().text, self.signed_factor())
            elif self.peek() in ("/", r"\div"):
                loose = self.peek() != "/" or self.gap is not Gap.NONE
                sign, below = self.take().text, self.denominator()
                if loose and self.peek() == "/" and self.gap is Gap.NONE and self.take():  # 3/4 ÷ 1/2
                    below = Node(Op.DIVIDE, (below, self.denominator()))
                product.divide(sign, below)
            elif self.accept(EVALUATION_BAR):
                product = products.Product(self, calculus.evaluation(self, product.node()))
            else:
                product.append("", self.factor())
        return runs.filled(self, product.node())

    def signed_factor(self) -> Node:
        return negated(self.factor()) if self.accept("-") else self.factor()

    def denominator(self) -> Node:
        """Juxtaposition binds tighter than a slash, as in 1/2π; but 1/2 x is often half of x."""
        factors = [self.signed_factor()]
        while self.starts_factor() and not numbers.starts_unit(self):
            tight = self.gap is Gap.NONE and (starts_name(self.peek()) or self.peek() == r"\sqrt")
            numeric = not any(map(free_names, factors))
            apart = self.gap is Gap.SHOWN or self.starts_operator() or self.peek() == r"\frac"
            apart |= self.starts_differential() or (self.peek() in ("e", r"\e") and self.peek(1) == "^")
            plain = tight or (self.gap is Gap.TYPED and starts_name(self.peek()) and not numeric)
            plain &= factors[0].op is not Op.NEGATE  # no custom says how far the sign of 1/-2x reaches
            if self.peek() in (r"\mathbf", r"\vec", KET, BLOCK) or self.either(
                "slash", apart, rarely=plain and not apart
            ):
                break
            factors.append(self.factor())
        return multiplied(*factors)

    def starts_factor(self) -> bool:
        return bool(self) and self.peek() not in _NO_FACTORS

    def starts_differential(self) -> bool:
        plain = self.peek() == "d" and self.scope.in_document and not self.step.stands_alone("d")
        return self.peek() == r"\d" or (plain and bool(self.name_end(self.position + 1)))

    def starts_operator(self) -> bool:
        text = self.peek()
        if is_function(text) or text in words.BIG_OPERATORS or text == r"\nabla":
            return True
        return calculus.starts_derivative(self) or names.starts_operator(self)

    def factor(self) -> Node:
        context = self.context
        context.depth += 1
        context.factors += 1
        if context.factors > MAX_REREADING * (len(self.step.all) + MAX_NESTING):
            raise TooDeep("the formula is nested too deeply to be read in every way")
        if context.depth > MAX_NESTING:
            raise TooDeep(f"the formula is nested more than {MAX_NESTING} levels deep")
        node = self.postfixed(self.operation() if self.peek() in _OPERATIONS else self.primary())
        context.depth -= 1
        return node

    def operation(self) -> Node:
        """In a document, one that cannot be read is a quantity that reaches to the end of its term."""
        if not self.scope.in_document:
            return self.primary()
        if node := self.tried(self.primary):
            return node
        start = self.position
        self.position = len(self.atoms) if self.peek() in (r"\int", r"\oint") else self.term_end(start)
        return self.opaque(self.atoms[start : self.position])

    def primary(self) -> Node:
        text = self.atom.text
        if text.isdigit() or (text == "." and self.peek(1).isdigit()):
            return numbers.number_at(self)
        if text in _DERIVATIVES and calculus.starts_derivative(self):
            return derivatives.derivative(self)
        if numbers.starts_unit(self):
            return numbers.unit_at(self)
        if text == r"\d" and (node := derivatives.differential(self)):
            return node
        if sums.is_lettered(self):
            return sums.series(self)
        if starts_name(text) or (text == r"\d" and self.name_end(self.position + 1)):
            return names.named(self)
        if is_function(text):
            return functions.applied(self)
        if text in (r"\int", r"\oint"):
            return integrals.integral(self)
        if text in (r"\sum", r"\prod"):
            return sums.series(self)
        if text == r"\lim":
            return calculus.limit(self)
        if text == r"\nabla":
            return fields.nabla(self)
        if text == GROUP or text in words.BRACKETS:
            return brackets.bracket(self)
        return self.command(self.take())

    def command(self, atom: Atom) -> Node:
        match atom.text:
            case r"\frac":
                if derivatives.is_typed_with_deltas(atom):
                    return derivatives.by_deltas(self, atom)
                if derivatives.is_material(atom):
                    return derivatives.material(self, atom)
                return Node(Op.DIVIDE, tuple(map(self.item, atom.args)))
            case r"\binom":
                parts = tuple(map(self.item, atom.args))
                column = self.step.has(BLOCK) and r"matrix\binom" in self.step.written
                return matrix(*zip(parts)) if column else call("binomial", *parts)
            case r"\sqrt":
                return superscripts.root(self, *atom.args)
            case r"\dots":
                return Node(Op.DOTS)
            case r"\d":
                return self.opaque([atom], self.factor())
        if atom.text == r"\bmod" and self.peek() == "(" and len(pair := listed(self.inside())) == 2:
            self.take_inside()
            return call("Mod", *map(self.read, pair))
        if atom.text in (KET, BRA):
            return Node(Op.KET if atom.text == KET else Op.BRA, arrays.labels(self, atom.args[0]))
        if atom.text == HYPERGEOMETRIC:
            return special.hypergeometric(self, *atom.args)
        if atom.text == BLOCK:
            by_cases = atom.words.rstrip("*").endswith("cases")
            return cases.by_cases(self, atom) if by_cases else arrays.written_out(self, atom)
        if atom.text in _CONSTANTS:
            return _CONSTANTS[atom.text]
        raise refusal(atom)

    def postfixed(self, node: Node) -> Node:
        if self.peek() not in ("!", r"\%", "^", "_", "'"):
            return node
        for _ in range(3):
            if self.accept("!"):
                if self.peek() == self.peek(1) == "!":
                    raise Unreadable("its !!! may be a multifactorial; write the product, or add brackets")
                node = call("factorial2" if self.accept("!") else "factorial", node)
            elif self.accept(r"\%"):
                if self.peek().isdigit():
                    raise Unreadable("its % may take a remainder")
                node = multiplied(node, PER_CENT)
            elif self.peek() == "^":
                node = self.raised(node, self.take().args[0])
            elif self.peek() == "_":
                node = brackets.subscripted(self, node)
            elif self.peek() == "'" and node.op in (Op.APPLY, Op.MATRIX):
                node = derivatives.primed(self, node)
        if self.peek() == "^":
            raise Unreadable("a double superscript")
        return node

    def raised(self, base: Node, exponent: Atoms) -> Node:
        return superscripts.raised(self, base, exponent)
