"""How a worker process behaves, however it was started.

One that is not forked imports this module first, so it must not import NumPy: see `process.tune`.
"""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from nbdesk import process

MOST_WORKERS = 6  # the main process cannot keep more of them busy
NICENESS = 10  # the window, and the main process that feeds the workers, come first
SECONDS_BETWEEN_PARENT_CHECKS = 1


def set_up(parent_id: int) -> None:
    """A worker leaves Ctrl+C and the other stop signals to its parent, and on POSIX does not outlive it."""
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        signal.pthread_sigmask(signal.SIG_BLOCK, process.STOP_SIGNALS)
        os.nice(NICENESS)
        threading.Thread(target=_exit_with_parent, args=(parent_id,), daemon=True).start()
    process.tune()
    gc.freeze()  # What it has inherited is not its own to collect.


def _exit_with_parent(parent_id: int) -> None:
    """A process whose parent has ended is given another."""
    while os.getppid() == parent_id:
        if sys.platform == "linux":
            # ProcessPoolExecutor ends the workers of a broken pool with SIGTERM, and waits for them.
            received = signal.sigtimedwait([signal.SIGTERM], SECONDS_BETWEEN_PARENT_CHECKS)
            if received and received.si_pid == parent_id:
                break
        else:
            time.sleep(SECONDS_BETWEEN_PARENT_CHECKS)
    os._exit(1)


@contextmanager
def stop_signals_blocked() -> Iterator[None]:
    """Processes started meanwhile inherit the block, so Ctrl+C cannot break into their start-up with a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, process.STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
