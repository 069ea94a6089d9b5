"""A formula that stands alone, with the conditions after it, as links to be read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from sympy import And, Basic, Rel

from stepcheck.claim import Claim, Relation
from stepcheck.domain import Domain
from stepcheck.errors import InputError
from stepcheck.notation import names_in
from stepcheck.read.latex import vocabulary as words
from stepcheck.read.latex.antiderivatives import integration_scope
from stepcheck.read.latex.atoms import NOTE, Atoms, texts, walk
from stepcheck.read.latex.binding import scope_of, stated_names
from stepcheck.read.latex.claims import ASYMPTOTIC, TESTED_RELATIONS, claim_of, member_of
from stepcheck.read.latex.conditions import conditions_in, limits_in, may_share_bounds, only_introduces
from stepcheck.read.latex.layout import atoms_of
from stepcheck.read.latex.link import Link
from stepcheck.read.latex.macros import Expander
from stepcheck.read.latex.meaning import read_link, read_members
from stepcheck.read.latex.scope import Choices, Scope
from stepcheck.read.latex.statements import Formula, Statement, formula_of
from stepcheck.read.latex.tokens import Source, Unreadable, tokenise
from stepcheck.read.latex.tree import Node, free_names
from stepcheck.read.latex.unsaid import doubts

MAX_LENGTH = 100_000

_DELIMITERS = {"$", r"\[", r"\]", r"\(", r"\)"}
_LOGIC = {"implies": Relation.IMPLIES, "iff": Relation.EQUIVALENT}
_ITALIC_NAME = re.compile(r"\\mathit(?=\s*\{[A-Za-z]{2}\})")  # in a document it is often a product
_REASON = re.compile(r"\W*(by|using|from)\b", re.IGNORECASE)
_DENIAL = re.compile(r"\b(not?|never|false|wrong|fails?|unless|except)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Assertion:
    """One link of a chain; or, with `given`, that those links imply these."""

    links: tuple[Link, ...]
    conditions: tuple[Node, ...]
    stated: Domain
    given: tuple[Link, ...] = ()
    connective: Relation = Relation.IMPLIES
    guesses: tuple[str, ...] = ()  # why what stands beside it may restrict it further

    def read(self, choices: Choices) -> Claim:
        links, known = (*self.given, *self.links), (self.conditions, self.stated)
        claims = [claim_of(read_link(k, choices), k.relation, k.scope, choices, *known) for k in links]
        if not self.given:
            return self._doubted(claims[0], choices)
        if any(claim.approximation for claim in claims):
            raise Unreadable("an approximation is read only outside an implication")
        domain, said = self.stated, [Rel(c.lhs, c.rhs, c.relation.value, evaluate=False) for c in claims]
        for claim in claims:
            domain &= claim.domain
        halves = said[: len(self.given)], said[len(self.given) :]
        first, second = (And(*half, evaluate=False) if len(half) > 1 else half[0] for half in halves)
        return self._doubted(Claim(first, second, self.connective, domain), choices)

    def _doubted(self, claim: Claim, choices: Choices) -> Claim:
        self._refuse_split_names(claim)
        named = {str(symbol) for symbol in self.stated.mentioned}.union(*map(free_names, self.conditions))
        choices.guesses += doubts(claim, {s for s in claim.sides.free_symbols if str(s) in named})
        choices.guesses += self.guesses
        return claim

    def _refuse_split_names(self, claim: Claim) -> None:
        """What `where` says of a word would be lost if that were read as a product of its letters."""
        atoms = walk([atom for link in (*self.given, *self.links) for atom in (*link.left, *link.right)])
        typed = "".join(atom.text if len(atom.text) == 1 else " " for atom in atoms)
        read = names_in(claim.sides)
        for word in sorted(stated_names(self.stated) - read):
            if len(word) > 1 and word in typed and set(word) - {"e", "i"} <= read:
                raise Unreadable(rf"{word} is one name in where, but a product here; write \mathrm{{{word}}}")


def atoms_in(text: str) -> Atoms:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"it is longer than {MAX_LENGTH:,} characters")
    if control := re.search(r"[\a\b\f\v]|\r(?!\n)|\t(?=an|imes|ext|heta|frac|op?\b)", text):
        raise Unreadable(f"it holds the control character {control[0]!r}; in Python, write r'...'")
    if re.search(r"\^\{?\s*\\(underline|overline\s*\{?\s*[\dkmn]\b)", text):
        raise Unreadable("it speaks of a falling or a rising power")
    text = _ITALIC_NAME.sub(r"\\mathrm", text)
    try:
        tokens = Expander().expand(tokenise(Source("the claim", text)))
    except InputError as error:
        raise Unreadable(str(error)) from None
    atoms = atoms_of([token for token in tokens if token.text not in _DELIMITERS])
    below = {(a.text, texts(b.args[0])) for a, b in pairwise(walk(atoms)) if b.text == "_"}
    for letter, label in sorted(below):
        if re.fullmatch(r"\d(,\d)+", label) and (letter, label.replace(",", "")) in below:
            raise Unreadable(f"{letter}_{{{label}}} also stands without commas; spell one name in one way")
    return tuple(atom for atom in atoms if atom.text != NOTE)


def assertions_in(text: str, stated: Domain, defined: Iterable[str] = ()) -> list[Assertion]:
    formula = formula_of(atoms := atoms_in(text))
    if "there exists" in formula.parts or any(atom.text in (r"\Leftarrow", r"\impliedby") for atom in atoms):
        raise Unreadable("it is a piece of logic, not a chain of relations")
    main = [statement for statement in formula.statements if not statement.aside]
    beside = [part for part in formula.parts if part not in main]
    conditions, understood = conditions_in(beside, Scope())
    limits, scope = limits_in(beside), scope_of(stated, atoms, defined)
    declared = scope.declared.union(*map(free_names, conditions))
    complex_ = scope.complex | {c.args[0].text for c in conditions if c.text == "complex"}
    scope = replace(scope, declared=declared, complex=complex_, tends=tuple(limits.values()))
    inexact = any(
        atom.text in ("O", "o", r"\dots") for s in main for member in s.members for atom in walk(member)
    )
    inexact |= any(sign.text in ASYMPTOTIC for statement in main for sign in statement.relations)
    kept = [s for s in formula.statements if s not in understood and not (s in limits and inexact)]
    chains = [_links(statement, scope) for statement in kept]
    if not chains:
        raise Unreadable("it holds no relation, such as lhs = rhs")
    unread = _unread_words(formula, bool(conditions or limits))
    guesses = [f'the words "{said[:40]}" may be a condition; say it in where' for said in unread]
    if may_share_bounds(beside):
        guesses.append("its bounds may be meant for each of the names between them")
    common = Assertion((), tuple(conditions), stated, guesses=tuple(guesses))
    if connectives := _connectives(formula, kept):
        pairs = zip(chains, chains[1:], connectives, strict=False)
        return [replace(common, links=second, given=first, connective=sign) for first, second, sign in pairs]
    return [replace(common, links=(link,)) for chain in chains for link in chain]


def _unread_words(formula: Formula, conditioned: bool) -> list[str]:
    """Those that may deny the claim, or alter a condition, are refused."""
    parts = [part for part in formula.parts if not isinstance(part, str) or re.search(r"\w", part)]
    said = [p.strip() for p in parts if isinstance(p, str) and p not in _LOGIC and not _REASON.match(p)]
    if conditioned:
        after = (word for one, word in pairwise(parts) if isinstance(one, Statement) and not one.aside)
        unread = [text for text in said if not only_introduces(text)]
        unread += [word for word in after if word == "and"]  # what follows may be claimed, or assumed
    else:
        unread = [text for text in said if text not in ("and", "for all")]
    if refused := [text for text in unread if conditioned or _DENIAL.search(text)]:
        raise Unreadable(f'cannot read the words "{refused[0][:40]}"')
    return unread


def _connectives(formula: Formula, statements: list[Statement]) -> list[Relation]:
    found = [_LOGIC[part] for part in formula.parts if isinstance(part, str) and part in _LOGIC]
    if found and len(found) != len(statements) - 1:
        raise Unreadable("it is a piece of logic, with other than one relation on each side of an arrow")
    return found


def _links(statement: Statement, scope: Scope) -> tuple[Link, ...]:
    if not statement.relations or statement.shaky or statement.aside:
        raise Unreadable("it is not one relation, such as lhs = rhs, with any conditions after it")
    scope, members = integration_scope(statement.members, scope), list(map(tuple, statement.members))
    for sign in statement.relations:
        if sign.text not in TESTED_RELATIONS:
            kind = "a definition" if sign.text in (words.DEFINES, words.DEFINED_BY) else "no exact claim"
            raise Unreadable(f"the sign {sign.text} makes {kind}")
    if not all(members):
        raise Unreadable("a side is missing")
    signs = [sign.text for sign in statement.relations]
    for place, member in enumerate(members):
        if re.fullmatch(r"-?\d*\.\d+\\dots", texts(member)):  # only the digits shown are claimed
            members[place], near = member[:-1], (place - 1, place)
            if any(sign in words.INEQUALITIES for at, sign in enumerate(signs) if at in near):
                raise Unreadable("digits that go on are read only in an equation")
            signs = [words.APPROXIMATELY if s == "=" and at in near else s for at, s in enumerate(signs)]
    return tuple(
        Link(left, right, sign, scope) for (left, right), sign in zip(pairwise(members), signs, strict=True)
    )


def written_claims(text: str, stated: Domain, defined: Iterable[str] = ()) -> list[Claim]:
    """A claim for each link of `text`. The names in `defined` stay symbols and functions of their own.

    Raises Unreadable for what is not read, is ambiguous, or rests on a guess.
    """
    claims = []
    for assertion in assertions_in(text, stated, defined):
        claims.append(assertion.read(choices := Choices()))
        _refuse_doubt(choices)
    return claims


def written_member(text: str, stated: Domain, defined: Iterable[str] = ()) -> tuple[Basic, Domain]:
    """One side of a relation, with `stated` and what its notation implies. Raises Unreadable as above."""
    formula = formula_of(atoms := atoms_in(text))
    if len(formula.parts) != 1 or not formula.statements or formula.statements[0].relations:
        raise Unreadable("it is not one expression")
    choices = Choices()
    (tree,), scope = read_members(
        [tuple(formula.statements[0].members[0])], scope_of(stated, atoms, defined), choices
    )
    member = member_of(tree, scope, choices, stated)
    _refuse_doubt(choices)
    return member


def _refuse_doubt(choices: Choices) -> None:
    if choices.guesses:
        raise Unreadable(choices.guesses[0])
    asked = (question[0] if isinstance(question, tuple) else question for question in choices.asked)
    if open_ := [_AMBIGUITIES[question] for question in asked if question in _AMBIGUITIES]:
        raise Unreadable(f"it does not show {open_[0]}; add brackets, or say more in where")


# The questions on which two careful readers could differ. The others have one usual answer.
_AMBIGUITIES: dict[object, str] = {
    "slash": "how far its slash reaches",
    "argument": "where the argument of a function ends",
    "power inside": "whether a power is that of a function or of its argument",
    "next term": "whether an operator takes the next term too",
    "wide bar": "what its evaluation bar takes",
    "mixed number": "whether a number before a fraction is added or multiplies",
    "value of a derivative": "whether a bracket is the argument of a derivative or a factor",
    "varying": "of which symbols its constant is free",
    "small": "which symbol tends to a limit",
    "point": "where its variable tends",
    "lg": "the base of its logarithm",
}
