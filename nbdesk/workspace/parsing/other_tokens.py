"""The stored messages as another tokenizer cuts them.

The database always holds the standard tokens, and any others are a cache. So an import, an undo or a second process
can never leave a workspace with a mixture, and two tokenizers can be compared on the same messages.
"""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.mail.message import Message
from nbdesk.store import blocks, messages
from nbdesk.store.database import counter
from nbdesk.store.store import Store
from nbdesk.store.turns import turn
from nbdesk.task import Task
from nbdesk.text.block import Block, Corpus
from nbdesk.text.nltk_tokenizers import STANDARD, TOKENIZERS, tokenize_with
from nbdesk.text.tokenizer import VERSION
from nbdesk.workspace.parsing import parallel


def corpus(store: Store, tokenizer: str) -> Corpus:
    """What `prepare` has not cached is tokenized when it is asked for."""
    if tokenizer == STANDARD:
        return store.corpus

    def select(ids: Indices) -> Iterator[tuple[Indices, Block]]:
        cache = _Cache(store, tokenizer)
        for extent, inside in cache.extents_of(ids):
            block = cache.recall(extent)
            if block is None:
                block = tokenize_with(tokenizer, cache.messages(extent))
                cache.remember(extent, block)
            yield inside, block.take(inside - extent.start)

    return select


def prepare(store: Store, tokenizer: str, ids: Indices, task: Task) -> None:
    """Tokenize these messages now, on worker processes and with progress."""
    if tokenizer == STANDARD:
        return
    with turn(store.folder, "tokenizing", task):
        cache = _Cache(store, tokenizer)
        missing = [extent for extent, _ in cache.extents_of(ids) if cache.recall(extent) is None]
        batches = ((extent, cache.messages(extent)) for extent in missing)
        with closing(parallel.parse_all(batches, False, task, tokenizer=tokenizer)) as results:
            for done, (extent, parsed) in enumerate(results, 1):
                cache.remember(extent, parsed.block)
                task.report(f"Tokenizing with {TOKENIZERS[tokenizer].title}", done / len(missing))


class _Cache:
    """A file for each stored block. An extent is the ids in one."""

    def __init__(self, store: Store, tokenizer: str) -> None:
        self._store, self._tokenizer = store, tokenizer
        with store.database.reading() as db:
            self._extents = [range(first, first + size) for first, size in blocks.extents(db)]
            self._purges = counter(db, "purges")

    def extents_of(self, ids: Indices) -> Iterator[tuple[range, Indices]]:
        for extent in self._extents:
            start, stop = np.searchsorted(ids, [extent.start, extent.stop])
            if start < stop:
                yield extent, ids[start:stop]

    def messages(self, extent: range) -> list[Message]:
        with self._store.database.reading() as db:
            found = messages.read(db, extent)
        return [found.get(id_, Message()) for id_ in extent]

    def recall(self, extent: range) -> Block | None:
        found = self._store.recall(self._name(extent), str)
        return Block.from_arrays(found[1]) if found and found[0] == self._stamp(extent) else None

    def remember(self, extent: range, block: Block) -> None:
        """Not after a purge, since the block may hold the words of purged mail."""
        with self._store.database.reading() as db:
            has_purged = counter(db, "purges") != self._purges
        if not has_purged:
            self._store.remember(self._name(extent), self._stamp(extent), block.arrays())

    def _name(self, extent: range) -> str:
        return f"tokens-{self._tokenizer}-{extent.start}"

    def _stamp(self, extent: range) -> str:
        """The last block grows as mail trickles in."""
        return f"{VERSION} {self._purges} {len(extent)}"
