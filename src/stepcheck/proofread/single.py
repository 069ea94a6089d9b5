"""One claim in LaTeX, on a domain that is taken as stated. This runs inside a worker."""

import re
from collections.abc import Iterator
from dataclasses import replace

from stepcheck import trees
from stepcheck.budget import Budget
from stepcheck.claim import Claim
from stepcheck.domain import Domain, Kind
from stepcheck.engine.judge import judge
from stepcheck.errors import InputError
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.antiderivatives import integration_scope
from stepcheck.read.latex.atoms import walk
from stepcheck.read.latex.claims import TESTED_RELATIONS, claim_of
from stepcheck.read.latex.conditions import conditions_in, limits_in, narrowed, stated_domain
from stepcheck.read.latex.layout import atoms_of
from stepcheck.read.latex.macros import Expander
from stepcheck.read.latex.meaning import Link, read_link
from stepcheck.read.latex.scope import Choices, Readings, Scope
from stepcheck.read.latex.statements import Formula, formula_of
from stepcheck.read.latex.tokens import Source, Unreadable, tokenise
from stepcheck.read.latex.tree import Node, free_names
from stepcheck.verdict import Result, Verdict

MAX_LENGTH = 100_000
MAX_READINGS = 16

_DELIMITERS = {"$", r"\[", r"\]", r"\(", r"\)"}
_WORST_FIRST = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.CONFIRMED, Verdict.PROVED)


def judge_latex(text: str, where: str, budget: Budget) -> Iterator[Result]:
    """Yields ever better results. A chain holds if each link does, and a link if any reading of it does."""
    stated = stated_domain(where)
    try:
        formula = _formula(text)
        links, conditions = _links(formula, stated)
    except Unreadable as reason:
        yield Result(Verdict.UNDECIDED, f"not read: {reason}")
        return
    results = []
    for place, link in enumerate(links):
        for result in _judge_link(link, stated, conditions, budget.share(1 / (len(links) - place))):
            if len(links) == 1 or result.verdict is Verdict.REFUTED:
                yield result
        if result.verdict is Verdict.REFUTED:
            return
        results.append(result)
    yield min(results, key=lambda result: _WORST_FIRST.index(result.verdict))


def _formula(text: str) -> Formula:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"it is longer than {MAX_LENGTH:,} characters")
    if control := re.search(r"[\a\b\f\v]|\r(?!\n)|\t(?=an|imes|ext|heta|frac|o\b)", text):
        raise Unreadable(f"it holds the control character {control[0]!r}; in Python, write r'...'")
    try:
        tokens = Expander().expand(tokenise(Source("the claim", text)))
    except InputError as error:
        raise Unreadable(str(error)) from None
    return formula_of(atoms_of([token for token in tokens if token.text not in _DELIMITERS]))


def _links(formula: Formula, stated: Domain) -> tuple[list[Link], list[Node]]:
    declared = {symbol.name for symbol in stated.kinds}
    complex_ = {symbol.name for symbol, kind in stated.kinds.items() if kind is Kind.COMPLEX}
    if any(part in ("implies", "iff", "there exists") for part in formula.parts):
        raise Unreadable("it is a piece of logic, not a chain of relations")
    main = [statement for statement in formula.statements if not statement.aside]
    sides = [part for part in formula.parts if part not in main]
    conditions, understood = conditions_in(sides, Scope())
    declared |= {name for condition in conditions for name in free_names(condition)}
    complex_ |= {condition.args[0].text for condition in conditions if condition.text == "complex"}
    limits = limits_in(sides)
    scope = Scope(declared=frozenset(declared), complex=frozenset(complex_), tends=tuple(limits.values()))
    has_order = any(atom.text in ("O", "o", r"\dots") for s in main for m in s.members for atom in walk(m))
    links = []
    for statement in formula.statements:
        if statement in understood or (statement in limits and has_order):
            continue
        if not statement.relations or statement.shaky or statement.aside:
            raise Unreadable("it is not one relation, such as lhs = rhs, with any conditions after it")
        own = integration_scope(statement.members, scope)
        for index, sign in enumerate(statement.relations):
            if sign.text not in TESTED_RELATIONS:
                kind = "a definition" if sign.text in (words.DEFINES, words.DEFINED_BY) else "no exact claim"
                raise Unreadable(f"the sign {sign.text} makes {kind}")
            left, right = map(tuple, statement.members[index : index + 2])
            links.append(Link(left, right, sign.text, own))
    if not links:
        raise Unreadable("it holds no relation, such as lhs = rhs")
    return links, conditions


def _judge_link(link: Link, stated: Domain, conditions: list[Node], budget: Budget) -> Iterator[Result]:
    def read(choices: Choices) -> tuple[Claim, list[str]]:
        claim = claim_of(read_link(link, choices), link.relation, link.scope, choices)
        domain = narrowed(claim.domain & _renamed(stated, claim), conditions)
        return replace(claim, domain=domain), choices.guesses

    source = Readings(read, MAX_READINGS)
    try:
        readings = list(source)
    except Unreadable as reason:
        yield Result(Verdict.UNDECIDED, f"not read: {reason}")
        return
    likeliest, guesses = readings[0]
    if len(readings) == 1 and not guesses:
        yield from judge(likeliest, budget)
        return
    doubts = [f"not read: {guess}" for guess in guesses]
    doubts += ["it can be read in too many ways; add brackets"] * (not source.complete)
    results = []
    for claim, guessed in readings:
        *_, result = judge(claim, budget.share(0.7), advise=False)
        if result.holds:
            yield result
            return
        results.append(result)
        doubts += [result.basis] * (result.verdict is not Verdict.REFUTED and not guessed)
    if doubts:
        yield Result(Verdict.UNDECIDED, doubts[0], likeliest)
    else:
        yield results[0]
        yield from (result for result in judge(likeliest, budget) if result.verdict is Verdict.REFUTED)


def _renamed(stated: Domain, claim: Claim) -> Domain:
    """Lets `where` say epsilon for \\varepsilon, and x_bar or bar_x for \\bar x."""

    def key(name: str) -> tuple[str, ...]:
        return tuple(sorted(re.findall(r"bar|hat|tilde|[^\W_]|'", name.removeprefix("var"))))

    ours = {key(symbol.name): symbol for symbol in claim.domain.symbols if symbol not in stated.kinds}
    names = {
        s: ours[key(s.name)] for s in stated.symbols if key(s.name) in ours and s not in claim.domain.kinds
    }
    return Domain(
        {names.get(symbol, symbol): kind for symbol, kind in stated.kinds.items()},
        tuple(trees.replace(condition, names) for condition in stated.conditions),
        {names.get(symbol, symbol): values for symbol, values in stated.choices.items()},
    )
