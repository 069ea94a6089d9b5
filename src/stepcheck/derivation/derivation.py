"""The object with which an author writes a derivation. It records steps, and checks them only when asked."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, Lambda, Symbol, Tuple

from stepcheck.budget import seconds
from stepcheck.claim import Claim, Simulation
from stepcheck.derivation.chain import Chain
from stepcheck.derivation.label import Place, place_of
from stepcheck.derivation.location import Location, is_asserted, locate
from stepcheck.derivation.misprint import corrected
from stepcheck.derivation.recorder import Recorder
from stepcheck.derivation.run import CURRENT
from stepcheck.derivation.scope import Scope, case
from stepcheck.derivation.statement import Statement
from stepcheck.domain import Domain
from stepcheck.engine.steps import STEP_TIMEOUT, check_steps
from stepcheck.errors import InputError
from stepcheck.notation import expression, named
from stepcheck.read.expressions import exact, sides_of
from stepcheck.read.where import symbols_for
from stepcheck.report.formulas import claim_text
from stepcheck.report.markdown import steps_markdown
from stepcheck.report.report import Report
from stepcheck.step import Role, Step
from stepcheck.trees import free_symbols

Label = str | int | Place | None
Cases = Iterable[Mapping[Any, object]] | None


class Derivation:
    """Steps in the order of their paper. A `label` is the equation's number, such as "C.6".

    `copy` says what was checked, if it is not the typeset paper: "a machine transcription", say.
    """

    def __init__(self, title: str, *, copy: str | None = None) -> None:
        self.title = title
        run = CURRENT.get()
        self._recorder = Recorder(title, copy, run.within if run else None)
        if run:
            run.made.append(self)

    def symbols(self, names: str, *, where: str = "") -> Any:
        """New symbols, as from `sympy.symbols`. `where` holds for them until they are declared again.

        Those that it makes vectors, matrices or operators do not commute.
        """
        plain = sympy.flatten([sympy.symbols(names)])
        by_name = {symbol.name: symbol for symbol in symbols_for((s.name for s in plain), where)}
        made = sympy.symbols(names, cls=by_name.__getitem__)
        self._recorder.reader.forget(by_name)
        self._recorder.declared.declare(set(sympy.flatten([made])), where)
        return made

    def section(self, title: str) -> None:
        """Puts the steps that follow under a heading."""
        self._recorder.section = title

    def define(self, name: str, body: object, *, label: Label = None, text: str = "") -> Any:
        """A quantity that reports show by its name. For a `Lambda`, a function that makes one."""
        meaning, implied = self._recorder.reader.member(body)
        if isinstance(meaning, Lambda):
            shown, meant = named(name, meaning.expr, *meaning.variables), meaning.expr
        else:
            shown, meant = named(name, meaning), meaning
        head = Symbol(name) if shown == meant else shown  # one of SymPy's own matrices cannot take a name
        self._recorder.remark(locate(1), Role.DEFINITION, label, text, Claim(head, corrected(meant)))

        def function(*arguments: object) -> Expr:
            return named(name, _apply(name, meaning, arguments), *arguments)

        definition = function if isinstance(meaning, Lambda) else shown
        self._recorder.reader.define(name, definition, implied if isinstance(body, str) else Domain())
        return definition

    def definition(self, label: Label, text: str) -> None:
        """Accounts for a definition that no later step needs as a formula."""
        self._recorder.remark(locate(), Role.DEFINITION, label, text)

    def note(self, label: Label, text: str) -> None:
        """A remark for the reader, such as a flaw that is no false equation."""
        self._recorder.remark(locate(), Role.NOTE, label, text)

    def skip(self, label: Label, reason: str) -> None:
        """Accounts for an equation that is not checked."""
        self._recorder.remark(locate(), Role.UNCHECKED, label, reason)

    def assume(
        self, label: Label, *said: object, where: str = "", name: str | None = None, text: str = ""
    ) -> Scope:
        """Records an assumption: its words, and any equations or inequalities that state it.

        Steps in a `with` block of the result are checked where those and `where` hold, and say that they
        rest on `name`.
        """
        scope = self.given(*(part for part in said if not isinstance(part, str)), where=where)
        words = " ".join(filter(None, [*(part for part in said if isinstance(part, str)), text]))
        relations = [*scope.premises.equations, *scope.premises.conditions]
        if not (words or relations or where):
            raise InputError("an assumption needs its words, or an equation")
        shown = [Claim(*sides_of(relation)) for relation in relations]
        words = words or "; ".join(filter(None, [*map(claim_text, shown), where]))
        self._recorder.remark(locate(), Role.ASSUMPTION, label, words, shown[0] if len(shown) == 1 else None)
        return replace(scope, assumes=(name or words,))

    def ansatz(
        self, label: Label, text: str, forms: Mapping[Any, object], *, name: str | None = None
    ) -> Scope:
        """An assumption that also puts `forms`, such as `{P: Lambda(x, ...)}`, into its block's steps."""
        return replace(self.assume(label, text, name=name), ansatz=case(forms))

    def given(self, *conditions: object, where: str = "", over: Cases = None) -> Scope:
        """For the steps in a `with` block: `where` texts, SymPy equations or inequalities, or cases."""
        return self._recorder.scope([*conditions, where], over)

    def claim(
        self,
        label: Label,
        claim: object,
        rhs: object = None,
        *,
        by: str = "",
        where: str = "",
        over: Cases = None,
        timeout: float | None = None,
    ) -> None:
        """One step: a relation, or the two sides of an equation, in SymPy or in LaTeX.

        `over` lists the cases on which to try undefined functions, as in `[{f: Lambda(x, cos(x))}, ...]`.
        """
        with self.given(where, over=over):
            self._record(locate(2), label, self._recorder.reader.claimed(claim, rhs), by, timeout)

    def chain(
        self,
        label: Label,
        start: object,
        *,
        where: str = "",
        over: Cases = None,
        timeout: float | None = None,
    ) -> Chain:
        """A calculation that starts from `start`. In LaTeX, that may have links already: "a = b = c"."""
        group = self._recorder.open(locate(), label, start)
        return Chain(self._recorder, group, label, self.given(where, over=over), timeout).start(start)

    def simulate(
        self,
        label: Label,
        theory: object,
        sampler: Callable[..., Any],
        *,
        at: Mapping[Symbol, object] | Iterable[Mapping[Symbol, object]],
        bias: object,
        resolution: float = 0.1,
        scale: object = None,
        by: str = "",
        timeout: float | None = None,
    ) -> None:
        """At each point of `at`, `sampler(rng, **point)` agrees with `theory`, an expression or a tuple.

        The sampler returns one result for each independent run, or an `Estimate` with a standard error.
        `bias` bounds the finite-size gap between its mean and the theory. The step is undecided if noise
        and bias together exceed `resolution` times `scale`, which by default is the size of the theory.
        """
        predicted, allowed = expression(theory), exact(expression(bias))
        size = None if scale is None else exact(expression(scale))
        points = tuple(
            {symbol: exact(value) for symbol, value in case(point).items()}
            for point in ([at] if isinstance(at, Mapping) else at)
        )
        if not points or not callable(sampler):
            raise InputError("simulate needs a function that samples, and at least one point in at")
        simulated = Symbol(getattr(sampler, "__name__", "sampler"))
        statement = Statement(
            simulated, predicted, simulation=Simulation(sampler, points, allowed, resolution, size)
        )
        self._record(locate(1), label, [statement], by, timeout)

    def figure(self, label: Label, draw: Callable[[], Any], caption: str = "") -> None:
        """A plot for the HTML report. `draw()` returns a Matplotlib figure, and runs only for that report."""
        self._recorder.plot(locate(), label, caption, draw)

    @property
    def steps(self) -> list[Step]:
        return [entry.item for entry in self._recorder.entries]

    def check(
        self,
        *labels: Label,
        section: str | None = None,
        timeout: float = STEP_TIMEOUT,
        jobs: int | None = None,
    ) -> Report:
        """Checks the steps, on all cores: all of them, or those with the given labels or in one section."""
        labels = tuple(place_of(label).label for label in labels)
        steps = [s for s in self.steps if section in (None, s.section) and (not labels or s.label in labels)]
        if missing := [label for label in labels if all(step.label != label for step in steps)]:
            raise InputError(f"{self.title} has no step labelled {missing[0]!r}")
        if not steps:
            raise InputError(f"{self.title} has no steps" + (f" in a section {section!r}" if section else ""))
        run = CURRENT.get()
        if run and self in run.made and is_asserted():
            run.checked = True
            return Report(())  # whoever runs the file is about to check every step, and say which is wrong
        plots = () if labels or section else tuple(entry.item for entry in self._recorder.plots)
        report = Report(tuple(check_steps(steps, seconds(timeout), jobs)), plots)
        if run:
            run.checked = True
            run.failed_check |= self in run.made and not report
        return report

    def _record(
        self, place: Location, label: Label, statements: list[Statement], by: str, timeout: float | None
    ) -> None:
        group = self._recorder.open(place, label, statements[0].lhs)
        for statement in statements:
            self._recorder.claim(group, place, label, statement, by, timeout)

    def __repr__(self) -> str:
        return f"<Derivation {self.title!r}, {len(self.steps)} steps>"

    def _repr_markdown_(self) -> str:
        return steps_markdown((step, None) for step in self.steps)


def _apply(name: str, function: Lambda, arguments: tuple[object, ...]) -> Expr:
    """`function(*arguments)`, renaming any bound variable that would capture an argument."""
    if len(arguments) != len(function.variables):
        raise InputError(f"{name} takes {len(function.variables)} argument(s), not {len(arguments)}")
    values = Tuple(*map(expression, arguments))
    body: Basic = function.expr
    bound = body.atoms(Symbol) - free_symbols(body)
    body = body.xreplace({symbol: Symbol(f"{symbol.name}'") for symbol in bound & free_symbols(values)})
    return body.subs(dict(zip(function.variables, values, strict=True)), simultaneous=True)
