"""Works out the steps of documents. A task is done once, whichever documents or versions of them need it."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from stepcheck.engine.steps import timed_call
from stepcheck.engine.workers import LOOK_SECONDS, Outcome, Pool
from stepcheck.proofread import Finding, Planned, Task, examine, fault, outcome
from stepcheck.step import Checked
from stepcheck.workspace.cache import Cache, key_of
from stepcheck.workspace.records import Unstorable, decoded, encoded

STORED_AT_ONCE = 200


class Draft:
    """One version of a document, and what has been found of it so far."""

    def __init__(self, planned: Sequence[Planned], kept: Iterable[Task] = ()) -> None:
        """`kept` are tasks that the part still to be planned is likely to need."""
        self.findings: dict[Task, Finding] = {}
        self.transient: set[Task] = set()  # another run might find otherwise
        self.missing: dict[Task, list[int]] = {}  # each with the steps that wait for it
        self._planned = planned
        self._checked: dict[int, Checked | None] = {}  # None: there is no step to show
        self._waits = [0] * len(planned)
        for index, entry in enumerate(planned):
            for task in entry.needs:
                self.missing.setdefault(task, []).append(index)
                self._waits[index] += 1
        self.missing |= {task: [] for task in kept if task not in self.missing}

    def learn(self, task: Task, finding: Finding, transient: bool = False) -> None:
        self.findings[task] = finding
        if transient:
            self.transient.add(task)
        for index in self.missing.pop(task):
            self._waits[index] -= 1

    def checked(self) -> list[Checked]:
        """The steps that are settled, in order."""
        for index, entry in enumerate(self._planned):
            if not (index in self._checked or self._waits[index]):
                self._checked[index] = outcome(entry, self.findings)
        return [one for index in sorted(self._checked) if (one := self._checked[index])]

    def forget_transient(self) -> None:
        """So that a later draft, which starts from this one, tries them again."""
        for task in self.transient:
            self.findings.pop(task, None)


class Examiner:
    def __init__(self, timeout: float, jobs: int, cache: Cache) -> None:
        self._timeout, self._jobs, self._cache = timeout, jobs, cache
        self._pool = Pool[Task]()
        self._queue: OrderedDict[Task, bool] = OrderedDict()  # each with whether it is urgent
        self._needed_by: dict[Task, list[Draft]] = {}
        self._keys: dict[Task, bytes | None] = {}
        self._unstored: dict[bytes, object] = {}
        self.done = 0

    def __len__(self) -> int:
        return len(self._needed_by)

    @property
    def has_room(self) -> bool:
        """Whether a core would be idle without another document."""
        return len(self) < self._jobs

    def add(self, planned: Sequence[Planned], earlier: Draft | None = None, whole: bool = True) -> Draft:
        """Takes the place of an `earlier` draft. What has changed since then goes before all else."""
        kept = (*earlier.findings, *earlier.missing) if earlier and not whole else ()
        draft = Draft(planned, kept)
        for task in list(draft.missing):
            if earlier and (finding := earlier.findings.get(task)) is not None:
                draft.learn(task, finding, task in earlier.transient)
        new = [task for task in list(draft.missing) if self._seek(task, draft)]
        if earlier:
            for task in reversed([task for task in new if task not in earlier.transient]):
                self._queue[task] = True
                self._queue.move_to_end(task, last=False)
            self.drop(earlier)
        return draft

    def foresee(self, tasks: Iterable[Task], draft: Draft) -> None:
        """Sets the workers going on tasks that the successor of `draft` will need."""
        for task in tasks:
            if task not in draft.findings and task not in draft.missing:
                draft.missing[task] = []
                self._seek(task, draft)
        self.advance(0)

    def _seek(self, task: Task, draft: Draft) -> bool:
        """Says whether the task has had to be queued."""
        if is_new := task not in self._needed_by:
            if (finding := self._recall(task)) is not None:
                draft.learn(task, finding)
                return False
            self._queue[task] = False
        self._needed_by.setdefault(task, []).append(draft)
        return is_new

    def drop(self, draft: Draft) -> None:
        """Stops the work that no other draft needs."""
        for task in draft.missing:
            self._needed_by[task].remove(draft)
            if not self._needed_by[task]:
                del self._needed_by[task], self._keys[task]
                if self._queue.pop(task, None) is None:
                    self._pool.cancel(task)
        draft.missing = {}

    def advance(self, seconds: float = LOOK_SECONDS) -> Iterable[Draft]:
        """Waits for news, for `seconds` at most, and returns the drafts that have some."""
        self._start()
        ended = self._pool.collect(seconds)
        self._start()  # first, so that no worker waits for what follows
        changed = {draft: None for task, end in ended.items() for draft in self._settle(task, end)}
        if len(self._unstored) >= STORED_AT_ONCE or not self:
            self._store()
        return changed

    def close(self) -> None:
        self._pool.close()
        self._store()

    def _start(self) -> None:
        """An urgent task does not wait for slow ones: it may take one worker more."""
        while self._queue and len(self._pool) < self._jobs + next(iter(self._queue.values())):
            task, _ = self._queue.popitem(last=False)
            self._pool.start(task, timed_call(examine, task, timeout=self._timeout))

    def _settle(self, task: Task, end: Outcome) -> list[Draft]:
        finding = fault(end.fault or "no verdict was reached") if end.value is None else end.value
        transient = end.transient or finding.transient
        if (key := self._keys.pop(task)) and not transient:
            with suppress(Unstorable, RecursionError):
                if decoded(data := encoded(finding)) == finding:
                    self._unstored[key] = data
        for draft in (drafts := self._needed_by.pop(task)):
            draft.learn(task, finding, transient)
        self.done += 1
        return drafts

    def _recall(self, task: Task) -> Finding | None:
        key = None
        if self._cache:
            with suppress(Unstorable, RecursionError):
                key = key_of("task", self._timeout, encoded(task, as_key=True))
                data = self._unstored.get(key) or self._cache.get(key)
                if isinstance(finding := decoded(data), Finding):
                    return finding
        self._keys[task] = key
        return None

    def _store(self) -> None:
        self._cache.put(self._unstored)
        self._unstored = {}
