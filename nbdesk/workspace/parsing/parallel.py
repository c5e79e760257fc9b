"""Spreads parsing over worker processes, in batches, in order, and with bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from typing import TypeVar

from nbdesk.errors import NbdeskError
from nbdesk.mail.message import Message
from nbdesk.mail.number_row import NumberRow
from nbdesk.mail.record import Original
from nbdesk.task import Task
from nbdesk.text.block import MOST_ROWS
from nbdesk.text.nltk_tokenizers import STANDARD
from nbdesk.workspace.parsing.batch import Parcel, Parsed, parse_batch
from nbdesk.workspace.parsing.forked_pool import ForkedPool, is_safe_to_fork
from nbdesk.workspace.parsing.loky_pool import LokyPool

BATCH_BYTES = 4_000_000
FEW_BYTES = 1_500_000  # parsed in less time than a process takes to start
MANY_ROWS = 1000  # a full batch, less the few changes that are no messages
SHORT_ROW_BYTES = 350  # on average, with BYTES_A_ROW
SHORT_BATCHES_AHEAD = 24  # The caller reads on while the worker loads NLTK.
BYTES_A_NUMBER = 16  # in a row of a table
BYTES_A_ROW = 200  # beside its text and its numbers
SECONDS_BETWEEN_CANCEL_CHECKS = 0.1

Pool = ForkedPool | LokyPool
T = TypeVar("T")


def _weight(original: Original) -> int:
    """About how many bytes it takes."""
    if isinstance(original, bytes):
        return len(original)
    if isinstance(original, NumberRow):
        return BYTES_A_NUMBER * len(original.columns.names) + BYTES_A_ROW
    return len(original.text) + BYTES_A_NUMBER * len(original.numbers) + BYTES_A_ROW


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
    batches: Iterable[tuple[T, Sequence[Original]]],
    for_storing: bool,
    task: Task,
    ahead: int = 2,
    tokenizer: str = STANDARD,
    meanwhile: Callable[[], object] = lambda: None,
) -> Generator[tuple[T, Parsed], None, None]:
    """Each batch's result beside what came with it. Workers run up to `ahead` batches each before the caller.

    `meanwhile` is called before each wait for a worker.
    """
    pending: deque[tuple[T, Future[object]]] = deque()
    pool: Pool | None = None
    weight = 0
    try:
        for tag, originals in batches:
            if pool is None:
                weight += sum(map(_weight, originals))
                pool, ahead = _pool_for(originals, weight, ahead, tokenizer)
                if pool is None:
                    yield tag, parse_batch(originals, for_storing, tokenizer)
                    continue
            pending.append((tag, pool.submit(parse_batch, _for_sending(originals), for_storing, tokenizer)))
            if len(pending) > ahead * pool.size:
                meanwhile()
                yield _take_oldest(pool, pending, task)
        while pool and pending:
            meanwhile()
            yield _take_oldest(pool, pending, task)
    except BrokenExecutor:
        raise NbdeskError(
            "A worker process stopped while reading mail, perhaps for lack of memory. Try again to go on from there."
        ) from None
    finally:
        if pool:
            pool.close(has_work_left=bool(pending))


def _are_many_short_rows(batch: Sequence[Original]) -> bool:
    """For those the caller has more to do than one worker has, so a second would only be in its way."""
    is_full = len(batch) >= MANY_ROWS and isinstance(batch[0], Message)
    return is_full and sum(map(_weight, batch)) < SHORT_ROW_BYTES * len(batch)


def _pool_for(batch: Sequence[Original], weight_so_far: int, ahead: int, tokenizer: str) -> tuple[Pool | None, int]:
    """The pool, or None while there is too little work, and how many batches each of its workers may run ahead."""
    if batch and isinstance(batch[0], NumberRow):  # Sending these would take longer than packing them.
        return None, ahead
    if _are_many_short_rows(batch) and tokenizer == STANDARD and is_safe_to_fork():
        return ForkedPool(SHORT_BATCHES_AHEAD, most_workers=1), SHORT_BATCHES_AHEAD
    is_much = weight_so_far >= FEW_BYTES
    if (is_much or len(batch) == MOST_ROWS) and is_safe_to_fork():  # A fork is so quick that a full batch is worth it.
        return ForkedPool(ahead), ahead
    return LokyPool() if is_much else None, ahead


def _for_sending(originals: Sequence[Original]) -> Sequence[Original]:
    """Rows of a table travel faster as a Parcel. Raw messages gain nothing by it."""
    if set(map(type, originals)) == {Message}:
        return Parcel(originals, list[Message])
    return originals


def _take_oldest(pool: Pool, pending: deque[tuple[T, Future[object]]], task: Task) -> tuple[T, Parsed]:
    """It stays in `pending` until it is done, so that a cancelled wait counts as work left."""
    tag, future = pending[0]
    while wait([future], SECONDS_BETWEEN_CANCEL_CHECKS).not_done:
        task.check()
    pending.popleft()
    parsed = pool.result_of(future)
    assert isinstance(parsed, Parsed)
    return tag, parsed
