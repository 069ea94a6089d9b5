"""One self-contained page, to send to a co-author."""

import base64
import io
import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import jinja2

from stepcheck.report import findings, formulas, tally
from stepcheck.report.displays import displays, typeset_source
from stepcheck.report.mathml import typeset
from stepcheck.step import Checked, Plot, Role

# The folders of a path in a message. Mathematics has no slash at the start of a word.
FOLDERS = re.compile(r"""(?<![^\s'"(\[{=:])(?:[A-Za-z]:\\+|~?/|(?:\.\./)+)(?:[^\s/\\'":]+[/\\]+)+""")


@dataclass(frozen=True)
class Picture:
    plot: Plot
    png: str | None  # base64
    failure: str | None = None


def page(steps: Sequence[Checked], plots: Sequence[Plot] = ()) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("stepcheck.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(findings=findings, formulas=formulas, tally=tally, typeset=typeset, Path=Path)
    environment.filters["caveat"] = findings.caveat
    environment.globals.update(sections=_sections, displays=displays, typeset_source=typeset_source)
    steps = _without_private_paths(steps)
    groups = tally.by_source(steps)
    anchors = {id(one): f"step-{number}" for number, one in enumerate(steps, 1)}
    return environment.get_template("page.html").render(
        steps=steps,
        groups=groups,
        total=tally.Tally.of(steps),
        pictures=[_drawn(plot) for plot in plots],
        anchor=lambda one: anchors[id(one)],
    )


def _without_private_paths(steps: Sequence[Checked]) -> list[Checked]:
    """The page is mailed, and the author's folders are nobody else's business."""
    files = {name for one in steps for name in (one.step.file, one.step.source)}
    outside = {name for name in files if Path(name).is_absolute() or ".." in Path(name).parts}
    folders = {os.path.dirname(os.path.abspath(name)) for name in outside}
    names = {name: Path(name).name for name in outside}
    if len(set(names.values())) < len(names) and len({Path(folder).drive for folder in folders}) == 1:
        names = {name: os.path.relpath(name, os.path.commonpath(folders)) for name in outside}

    def public(one: Checked) -> Checked:
        step, result = one.step, one.result
        if one.unread or one.undecided:
            reason = result.basis
            for folder in sorted(folders, key=len, reverse=True):  # these may hold spaces
                reason = reason.replace(folder.rstrip(os.sep) + os.sep, "") if len(folder) > 3 else reason
            result = replace(result, basis=FOLDERS.sub("", reason))
        if one.unread:  # its line, and its warning, would only name the file again
            step, result = replace(step, excerpt=None), replace(result, warning=None)
        file, source = (names.get(name, name) for name in (step.file, step.source))
        return Checked(replace(step, file=file, source=source), result)

    return [public(one) for one in steps]


def _sections(steps: Sequence[Checked]) -> list[tuple[str | None, list[list[Checked]]]]:
    """Rows by section. A row is one step, or a misprint together with its correction."""
    rows: list[list[Checked]] = []
    for one in steps:
        if one.step.role is Role.CORRECTION and rows and rows[-1][-1].step.role is Role.MISPRINT:
            rows[-1].append(one)
        else:
            rows.append([one])
    return [(section, list(group)) for section, group in groupby(rows, lambda row: row[0].step.section)]


def _drawn(plot: Plot) -> Picture:
    image = io.BytesIO()
    try:
        with plot.within() if plot.within else nullcontext():
            figure = plot.draw()
        figure.savefig(image, format="png", dpi=130, bbox_inches="tight", metadata={"Software": None})
    except Exception as error:  # the author's own code: its failure should not cost them the verdicts
        return Picture(plot, None, FOLDERS.sub("", f"{type(error).__name__}: {error}"))
    return Picture(plot, base64.b64encode(image.getvalue()).decode())
