"""Spreads parsing over worker processes, in batches, in order, and with bounded memory."""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from nbdesk.errors import NbdeskError
from nbdesk.mail.message import Message
from nbdesk.task import Task
from nbdesk.text.block import MOST_ROWS
from nbdesk.workspace.parsing import Parsed, parse_batch

BATCH_BYTES = 3_000_000
FEW_BYTES = 1_500_000  # parsed in less time than a process takes to start
MOST_WORKERS = 6  # the main process cannot keep more of them busy

Original = bytes | Message
T = TypeVar("T")


def _weight(original: Original) -> int:
    return len(original) if isinstance(original, bytes) else len(original.text) + 16 * len(original.numbers) + 200


def batched(items: Iterable[T], original_of: Callable[[T], Original]) -> Iterator[list[T]]:
    batch: list[T] = []
    weight = 0
    for item in items:
        batch.append(item)
        weight += _weight(original_of(item))
        if weight >= BATCH_BYTES or len(batch) == MOST_ROWS:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _serve(parent: int) -> None:
    """A worker leaves Ctrl+C to its parent, and does not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _holding_interrupts() -> Iterator[None]:
    """Workers started meanwhile inherit this, so Ctrl+C cannot break into their start-up with a traceback."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # loky would start it in a moment, and its start lifts the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_pool() -> tuple[Any, int]:
    # loky, unlike multiprocessing, never runs the caller's script again, so API users need no `__main__` guard.
    from loky import ProcessPoolExecutor, cpu_count

    count = min(cpu_count(), MOST_WORKERS)
    return ProcessPoolExecutor(
        count, initializer=_serve, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
    ), count


def parse_all(
    batches: Iterable[tuple[T, Sequence[Original]]], for_storing: bool, task: Task, ahead: int = 2
) -> Generator[tuple[T, Parsed], None, None]:
    """Each batch's result beside what came with it. Workers run up to `ahead` batches each before the caller."""
    pending: deque[tuple[T, Future[Parsed]]] = deque()
    pool, workers, weight = None, 0, 0

    def oldest() -> tuple[T, Parsed]:
        tag, future = pending.popleft()
        while wait([future], 0.1).not_done:
            task.check()
        return tag, future.result()

    try:
        for tag, originals in batches:
            if not pool and (weight := weight + sum(map(_weight, originals))) < FEW_BYTES:
                yield tag, parse_batch(originals, for_storing)
                continue
            if not pool:
                pool, workers = _start_pool()
            with _holding_interrupts():
                pending.append((tag, pool.submit(parse_batch, originals, for_storing)))
            if len(pending) > ahead * workers:
                yield oldest()
        while pending:
            yield oldest()
    except BrokenExecutor:
        raise NbdeskError(
            "A worker process stopped while reading mail, perhaps for lack of memory. Try again to go on from there."
        ) from None
    finally:
        if pool:
            pool.shutdown(wait=bool(pending), kill_workers=bool(pending))
