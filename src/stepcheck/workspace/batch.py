"""Checking in bulk from Python."""

from collections.abc import Generator, Iterable
from contextlib import closing

from stepcheck.api import claim_call
from stepcheck.budget import CLAIM_TIMEOUT, seconds
from stepcheck.cores import job_count
from stepcheck.engine.steps import result_of
from stepcheck.engine.workers import Ending, Outcome, Pool
from stepcheck.errors import InputError
from stepcheck.report.report import Report
from stepcheck.verdict import Result
from stepcheck.workspace.sources import Sources, text_path
from stepcheck.workspace.workspace import Workspace

MOST_WAITING = 5_000  # results behind a claim that is still being checked; then nothing new is started


def check_text(
    text: str,
    format: str = "markdown",
    *,
    timeout: float = CLAIM_TIMEOUT,
    jobs: int | None = None,
    cache: bool = False,
) -> Report:
    """Checks a document in a string, whose `format` is "markdown", "latex" or "notebook". It reads no file.

    `timeout` is for each step. With `cache`, steps are looked up and stored as the command does it.
    """
    if not isinstance(text, str):
        raise InputError(f"check_text takes a document's text, not {type(text).__name__}")
    report = Workspace(timeout, jobs, cache).check(Sources(texts={text_path("text", format): text}))
    for one in report:
        if one.unread and one.undecided:
            raise InputError(one.result.basis)
    return report


def check_many(
    pairs: Iterable[tuple[object, str | None]], *, timeout: float = CLAIM_TIMEOUT, jobs: int | None = None
) -> Generator[Result, None, None]:
    """Checks (claim, where) pairs on all cores, and yields their results in order.

    `pairs` is drawn on as the work goes, so it may be endless. A pair for which `check` would raise is
    undecided, with the error as its basis and "refused" as its code.
    """
    return _results(enumerate(pairs), seconds(timeout), job_count(jobs))


def _results(
    waiting: "enumerate[tuple[object, str | None]]", timeout: float, jobs: int
) -> Generator[Result, None, None]:
    ended: dict[int, Outcome] = {}
    turn = 0
    with closing(Pool[int]()) as pool:
        while True:
            while len(pool) < jobs and len(ended) < MOST_WAITING and (numbered := next(waiting, None)):
                index, pair = numbered
                try:
                    if not isinstance(pair, (tuple, list)) or len(pair) != 2:
                        raise InputError('it is not a pair (claim, where); give "" for no domain')
                    pool.start(index, claim_call(pair[0], None, pair[1], timeout))
                except InputError as error:
                    ended[index] = Outcome(None, str(error), Ending.REFUSED)
            if not (pool or ended):
                return
            while turn in ended:
                yield result_of(ended.pop(turn))
                turn += 1
            ended |= pool.collect()
