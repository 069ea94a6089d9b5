"""Three ways to check documents. Each yields (reading, part, whether it may be stored) as they finish."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from stepcheck import executors
from stepcheck.engine.wire import pack, unpack
from stepcheck.proofread.links import planning
from stepcheck.read.documents import read_document
from stepcheck.read.latex.grammar import forget_parses
from stepcheck.workspace.cache import Cache, default_folder, fingerprint
from stepcheck.workspace.examiner import Draft, Examiner
from stepcheck.workspace.faults import explanation
from stepcheck.workspace.parts import Part, Style, note, part_of
from stepcheck.workspace.readings import Reading
from stepcheck.workspace.sources import Problem

Results = Generator[tuple[Reading, Part, bool], None, None]


def in_workers(
    readings: Iterator[Reading],
    style: Style,
    timeout: float,
    jobs: int,
    cache: Cache,
    drafts: dict[Path, Draft] | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Results:
    """The steps of a few documents share the cores. `drafts` holds each one's last check, and is updated."""
    under_way: dict[Draft, Reading] = {}
    with closing(Examiner(timeout, jobs, cache)) as examiner:
        while (reading := next(readings, None) if examiner.has_room else None) or under_way:
            if reading:
                try:
                    under_way[_begin(reading, examiner, {} if drafts is None else drafts)] = reading
                except Exception as error:
                    yield _failed(reading, error, style)
                if drafts is None:  # so this document will not be planned again
                    forget_parses()
            else:
                examiner.advance()
            if on_progress:
                on_progress(examiner.done, examiner.done + len(examiner))
            for draft in [draft for draft in under_way if not draft.missing]:
                yield _finished(under_way.pop(draft), draft, style)


def _begin(reading: Reading, examiner: Examiner, drafts: dict[Path, Draft]) -> Draft:
    """The workers start on the first steps while the later ones are being planned."""
    earlier, wanted = drafts.get(reading.main) or Draft([]), set(reading.wanted)
    earlier.forget_transient()
    document, planned = reading.hand_over(), []
    try:
        for entries in planning(document, str(reading.main), document.last_of(wanted)):
            planned += (own := [entry for entry in entries if entry.step.file in wanted])
            examiner.foresee((entry.task for entry in own if entry.task), earlier)
        drafts[reading.main] = examiner.add(planned, earlier)
    finally:
        examiner.drop(earlier)
    return drafts[reading.main]


def _finished(reading: Reading, draft: Draft, style: Style) -> tuple[Reading, Part, bool]:
    try:
        return reading, part_of(draft.checked(), style), not draft.transient
    except Exception as error:
        return _failed(reading, error, style)


def _failed(reading: Reading, error: Exception, style: Style) -> tuple[Reading, Part, bool]:
    """One bad file must not cost the others."""
    return reading, part_of([note(Problem(str(reading.main), explanation(error)))], style), False


def in_processes(
    readings: Iterable[Reading], style: Style, timeout: float, jobs: int, cache: bool
) -> Results:
    work = partial(_check_parcel, style, timeout, cache)
    return _elsewhere(readings, True, lambda parcels: executors.on_this_machine(work, parcels, jobs))


def on_cluster(
    readings: Iterable[Reading], style: Style, timeout: float, address: str, notify: Callable[[str], None]
) -> Results:
    work = partial(_check_parcel, style, timeout, False)
    return _elsewhere(readings, False, lambda parcels: executors.on_cluster(work, parcels, address, notify))


class _Parcel(NamedTuple):
    """A document with all that it reads, so that no disk need be shared."""

    number: int
    main: str
    texts: dict[str, str]
    on_disk: bool
    wanted: list[str]


def _elsewhere(
    readings: Iterable[Reading], same_disk: bool, run: Callable[[Iterable[_Parcel]], Any]
) -> Results:
    sent: dict[int, Reading] = {}

    def parcels() -> Iterator[_Parcel]:
        for number, reading in enumerate(readings):
            texts = {str(file): text for file, text in reading.hand_over().texts.items() if text is not None}
            sent[number] = reading
            yield _Parcel(number, str(reading.main), texts, same_disk and reading.on_disk, reading.wanted)

    with closing(run(parcels())) as answers:
        for parcel, answer in answers:
            part, lasting, code = unpack(answer)
            yield sent.pop(parcel.number), part, lasting and code == fingerprint()


def _check_parcel(style: Style, timeout: float, cached: bool, parcel: _Parcel) -> bytes:
    main, texts = Path(parcel.main), {Path(name): text for name, text in parcel.texts.items()}
    reading = Reading(
        main, read_document(main, texts, parcel.on_disk), parcel.on_disk, parcel.wanted, b"", {}
    )
    with closing(Cache(default_folder() if cached else None)) as cache:
        [(_, part, lasting)] = in_workers(iter([reading]), style, timeout, 1, cache)
    # Among these texts alone, the reason why a file was not read may be another one.
    return pack((part, lasting and (parcel.on_disk or not part.tally.unread_parts), fingerprint()))
