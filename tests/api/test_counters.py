import multiprocessing
import os
import signal
import warnings

import pytest

from tamiz.api.counters import SharedCounters

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")


def run_together(work, count):
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(count)
    processes = [context.Process(target=work, args=(barrier,)) for _ in range(count)]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        for process in processes:
            process.start()
    for process in processes:
        process.join()


def test_killed_processes_lose_no_count_and_their_slots_are_used_again():
    counters = SharedCounters()
    counters.add(("requests", 200), 5)

    def work(barrier):
        barrier.wait()
        for number in range(2000):
            counters.add(("requests", 200 + number % 2))
        os.kill(os.getpid(), signal.SIGKILL)

    for _ in range(3):
        run_together(work, 3)
    assert counters.totals() == {("requests", 200): 9005, ("requests", 201): 9000}
    assert sum(counters._used[:]) == 4


@pytest.mark.parametrize("name", ["short", "long" * 100])
def test_a_full_slot_loses_new_series_and_keeps_the_old(name):
    counters = SharedCounters()
    for number in [*range(3000), 0]:
        counters.add((name, number))
    totals = counters.totals()
    assert 200 < len(totals) < 3000
    assert totals == {(name, number): 1 + (number == 0) for number in range(len(totals))}
