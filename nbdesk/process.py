"""Settings for the processes that are nbdesk's own. A program that uses the API keeps its own settings."""

import atexit
import ctypes
import gc
import os
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # options of glibc's malloc
_KEPT_BYTES = 16 << 20


def tune() -> None:
    """Call it before NumPy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, on cores that the workers need.
    gc.set_threshold(50_000)  # Batches make many objects, and hardly any cycles.
    atexit.register(gc.freeze)  # or leaving would begin with a full collection
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # Otherwise the pages of each temporary array go back to the system, and are faulted in again for the next.
        mallopt(_MMAP_THRESHOLD, _KEPT_BYTES)
        mallopt(_TRIM_THRESHOLD, 2 * _KEPT_BYTES)
        mallopt(_ARENA_MAX, 1)  # or each thread would keep a heap as large as its largest job
