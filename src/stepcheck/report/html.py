"""One self-contained page, to send to a co-author."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import jinja2

from stepcheck.report import findings, formulas, tally
from stepcheck.report.mathml import typeset
from stepcheck.step import Checked, Plot, Role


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
    environment.globals.update(
        findings=findings, formulas=formulas, tally=tally, typeset=typeset, sections=_sections, Path=Path
    )
    groups = tally.by_source(steps)
    anchors = {id(one): f"step-{number}" for number, one in enumerate(steps, 1)}
    return environment.get_template("page.html").render(
        steps=steps,
        groups=groups,
        pictures=[_drawn(plot) for plot in plots],
        anchor=lambda one: anchors[id(one)],
    )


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
        plot.draw().savefig(image, format="png", dpi=130, bbox_inches="tight", metadata={"Software": None})
    except Exception as error:  # the author's own code: its failure should not cost them the verdicts
        return Picture(plot, None, f"{type(error).__name__}: {error}")
    return Picture(plot, base64.b64encode(image.getvalue()).decode())
