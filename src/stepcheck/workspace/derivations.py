"""Python derivations. They are programs, so they are always run and checked afresh."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from stepcheck.derivation.load import Loader
from stepcheck.engine.steps import STEP_TIMEOUT, check_steps
from stepcheck.engine.workers import Ending
from stepcheck.step import Checked, Step
from stepcheck.workspace.parts import Part, Style, note, part_of
from stepcheck.workspace.sources import Problem


def derivation_parts(
    sources: Mapping[str, Path],
    style: Style,
    timeout: float | None,
    jobs: int | None,
    on_progress: Callable[[int, int], object],
    files: set[Path],
) -> Iterator[Part]:
    """The steps of all the files share the cores. The files that are read are added to `files`."""
    loader = Loader()
    loaded = {name: loader.load(path) for name, path in sources.items()}
    files.update(file for contents in loaded.values() for file in contents.files)
    steps = [_placed(step, name) for name, contents in loaded.items() for step in contents.steps]
    checked = iter(check_steps(steps, timeout or STEP_TIMEOUT, jobs, on_progress, keep_going=True))
    for name, contents in loaded.items():
        own = [_told(one) for one in islice(checked, len(contents.steps))]
        own += [replace(one, step=_placed(one.step, name)) for one in contents.problems]
        yield part_of(own, style, contents.plots)


def _told(one: Checked) -> Checked:
    """A step whose input is at fault is an error of its file."""
    if one.result.code != Ending.REFUSED:
        return one
    error = note(Problem(one.step.file, one.result.basis), one.step.line)
    return replace(error, step=replace(error.step, source=one.step.source))


def _placed(step: Step, source: str) -> Step:
    """Relative to the working folder if it lies there, as editors and CI expect."""
    file = Path(step.file)
    file = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    return replace(step, source=source, file=str(file))
