import subprocess
import sys
import threading

import pytest

from nbdesk.workspace.parsing.forked_pool import is_safe_to_fork
from nbdesk.workspace.parsing.loky_pool import LokyPool

# In a process of its own, because that of the tests has threads.
FORKED = """
from nbdesk import process
process.tune()
from nbdesk.workspace.parsing import forked_pool
assert forked_pool.is_safe_to_fork()
forked_pool.BUFFER_BYTES = 1000
pool = forked_pool.ForkedPool(1)
given = [10, 2000, b"x" * 2000] + list(range(20))
futures = [pool.submit(bytes, each) for each in given]
assert [pool.result_of(future) for future in futures] == [bytes(each) for each in given]
pool.close(has_work_left=False)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")
def test_forked_workers_answer_calls_that_are_too_large_or_too_many_for_the_buffers():
    subprocess.run([sys.executable, "-c", FORKED], check=True, timeout=60)


def test_a_process_with_a_second_thread_is_not_forked():
    answers = []
    thread = threading.Thread(target=lambda: answers.append(is_safe_to_fork()))
    thread.start()
    thread.join()
    assert answers == [False]


def test_workers_that_start_afresh_answer_calls():
    pool = LokyPool()
    future = pool.submit(bytes, 3)
    assert pool.result_of(future) == bytes(3)
    pool.close(has_work_left=False)
