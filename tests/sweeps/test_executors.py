import itertools
import operator
from contextlib import closing

import pytest

from stepcheck import executors


@pytest.mark.parametrize("processes", [1, 2])
def test_an_endless_supply_is_drawn_on_only_as_results_are_taken(processes):
    supply = itertools.count()
    with closing(executors.on_this_machine(operator.neg, supply, processes)) as outcomes:
        taken = list(itertools.islice(outcomes, 50))
    assert len(set(taken)) == 50 and all(result == -task for task, result in taken)
    assert next(supply) <= 50 + 4 * processes


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    def pool(processes, *_):
        raise LookupError(processes)

    monkeypatch.setattr(executors, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(executors, "sys", type("sys", (), {"platform": "win32"}))
    with pytest.raises(LookupError, match="61"):
        next(executors.on_this_machine(operator.neg, range(200), 128))


def test_a_cluster_with_no_workers_is_named_and_waited_for():
    distributed = pytest.importorskip("distributed")
    said = []
    with distributed.LocalCluster(
        n_workers=0, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:

        def notify(text):
            said.append(text)
            cluster.scale(1)

        found = dict(executors.on_cluster(operator.neg, range(300), cluster.scheduler_address, notify))
    assert found == {n: -n for n in range(300)}
    assert len(said) == 1 and "has no workers" in said[0]
