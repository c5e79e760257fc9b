"""Spreads parsing over worker processes, in batches, in order, and with bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from typing import TypeVar

from nbdesk.errors import NbdeskError
from nbdesk.mail.message import Message
from nbdesk.task import Task
from nbdesk.text.block import MOST_ROWS
from nbdesk.workspace.parsing.batch import Parcel, Parsed, parse_batch
from nbdesk.workspace.parsing.pool import Pool

BATCH_BYTES = 4_000_000
FEW_BYTES = 1_500_000  # parsed in less time than a process takes to start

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


def parse_all(
    batches: Iterable[tuple[T, Sequence[Original]]], for_storing: bool, task: Task, ahead: int = 2
) -> Generator[tuple[T, Parsed], None, None]:
    """Each batch's result beside what came with it. Workers run up to `ahead` batches each before the caller."""
    pending: deque[tuple[T, Future[Parsed]]] = deque()
    pool, weight = None, 0

    def oldest(pool: Pool) -> tuple[T, Parsed]:
        tag, future = pending.popleft()
        while wait([future], 0.1).not_done:
            task.check()
        return tag, pool.collect(future)

    try:
        for tag, originals in batches:
            if not pool and (weight := weight + sum(map(_weight, originals))) < FEW_BYTES:
                yield tag, parse_batch(originals, for_storing)
                continue
            pool = pool or Pool(ahead)
            are_rows = Message in map(type, originals[:1])
            sent = Parcel(originals, list[bytes | Message]) if are_rows else originals
            pending.append((tag, pool.submit(parse_batch, sent, for_storing)))
            if len(pending) > ahead * pool.size:
                yield oldest(pool)
        while pool and pending:
            yield oldest(pool)
    except BrokenExecutor:
        raise NbdeskError(
            "A worker process stopped while reading mail, perhaps for lack of memory. Try again to go on from there."
        ) from None
    finally:
        if pool:
            pool.close(has_work_left=bool(pending))
