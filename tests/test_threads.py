import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from nbdesk.threads import give_way


def priority():
    return os.nice(0), os.sched_getscheduler(0)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux gives each thread a priority of its own.")
def test_a_thread_that_gives_way_leaves_the_priority_of_the_others_alone():
    before = priority()
    with ThreadPoolExecutor(1, initializer=give_way) as pool:
        assert pool.submit(priority).result() != before
    assert priority() == before
