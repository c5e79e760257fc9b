"""Settings for the processes that are nbdesk's own. A program that uses the API keeps its own settings."""

import atexit
import ctypes
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # options of glibc's malloc
_KEPT_BYTES = 16 * 1024 * 1024
_OBJECTS_BETWEEN_COLLECTIONS = 300_000  # Batches make many objects, and hardly any cycles.

# Ctrl+C, a request to end, and a terminal that closes. Windows has no SIGHUP.
STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM]
if sys.platform != "win32":
    STOP_SIGNALS.append(signal.SIGHUP)


@contextmanager
def on_stop_signals(stop: Callable[[], object]) -> Iterator[None]:
    """Calls `stop` on each of the signals, except one that the process was told to ignore, as by nohup."""
    heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda *_: stop()) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def interrupt() -> None:
    """Acts as Ctrl+C. A closing terminal signals twice, and the second must not break into the tidying up."""
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise KeyboardInterrupt


def tune() -> None:
    """Call it before NumPy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, on cores that the workers need.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Otherwise Python would run a full garbage collection at exit.
    if sys.platform == "linux":
        _tune_malloc()


def _tune_malloc() -> None:
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)  # Not every C library has it.
    if mallopt:
        # Otherwise the pages of each temporary array go back to the system, and are faulted in again for the next.
        mallopt(_MMAP_THRESHOLD, _KEPT_BYTES)
        mallopt(_TRIM_THRESHOLD, 2 * _KEPT_BYTES)
        mallopt(_ARENA_MAX, 1)  # or each thread would keep a heap as large as its largest job
