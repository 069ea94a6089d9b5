"""The results of a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from stepcheck.files import REPORT, replacing
from stepcheck.report.markdown import steps_markdown
from stepcheck.report.tally import Tally, summary
from stepcheck.report.text import plain, report_text
from stepcheck.step import Checked, Plot


@dataclass(frozen=True)
class Report:
    """Checked steps, in order. `print` it, or let Jupyter show it."""

    steps: tuple[Checked, ...]
    plots: tuple[Plot, ...] = ()

    def __iter__(self) -> Iterator[Checked]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __bool__(self) -> bool:
        """So that `assert paper.check()` fails unless all is well."""
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        """0 nothing wrong, 1 a step wrong, 2 a file unreadable, 3 undecided outside a document."""
        return Tally.of(self).exit_status()

    def tally(self) -> dict[str, int]:
        """Steps by verdict. Known misprints, refuted as they should be, are counted as "misprint"."""
        return Tally.of(self).counts

    def write_html(self, path: str | Path) -> None:
        """One page that needs nothing else, not even a network."""
        from stepcheck.report.html import page

        with replacing(path, REPORT) as scratch:
            scratch.write_text(page(self.steps, self.plots), encoding="utf-8")

    def __repr__(self) -> str:
        return plain(report_text(self.steps))

    def _repr_markdown_(self) -> str:
        return steps_markdown((one.step, one.result) for one in self) + f"\n\n*{summary(Tally.of(self))}.*"
