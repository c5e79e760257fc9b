"""A workspace's truth at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from msgspec import json
from xxhash import xxh3_64

from nbdesk.arrays import Indices, Mask
from nbdesk.bayes.model import NO_LABEL, Examples, Labels
from nbdesk.bayes.tuned.pool import pool_ids
from nbdesk.errors import NbdeskError
from nbdesk.store import folders, history
from nbdesk.store.database import counter
from nbdesk.store.folders import StoredFolder
from nbdesk.store.ledger import Ledger
from nbdesk.store.origins import INFERRED, Offer, is_by_person
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.text.block import Corpus
from nbdesk.text.keys import SLOTS
from nbdesk.text.tokenizer import VERSION
from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.parsing import other_tokens

INFERRED_WEIGHT = 0.5  # of a label that nobody decided, against one that somebody did


@dataclass(frozen=True)
class State:
    store: Store
    ledger: Ledger = field(default_factory=Ledger)
    catalog: Catalog = field(default_factory=Catalog)
    purges: int = 0
    to_undo: str | None = None
    to_redo: str | None = None
    filings: int = 0  # changes whenever mail comes to a folder, or leaves one

    def refreshed(self) -> "State":
        """This state if nothing has changed, in this process or another; else the new one."""
        with self.store.database.reading() as db:
            if counter(db, "revision") == self.ledger.revision:
                return self
            undo, redo = (history.next_step(db, undone) for undone in (False, True))
            return State(
                self.store,
                self.ledger.refreshed(db),
                Catalog.decode(history.entries(db)),
                counter(db, "purges"),
                undo[1] if undo else None,
                redo[1] if redo else None,
                counter(db, "filings"),
            )

    @cached_property
    def folders(self) -> dict[int, StoredFolder]:
        with self.store.database.reading() as db:
            return folders.read(db)

    @cached_property
    def visible(self) -> Mask:
        return self.ledger.shown & self.ledger.stored & ~self.ledger.dropped

    @cached_property
    def ids(self) -> Indices:
        return np.flatnonzero(self.visible)

    @cached_property
    def labels(self) -> Labels:
        exists = np.zeros(SLOTS + 1, bool)  # the last place serves NO_LABEL
        exists[list(self.catalog.classes)] = True
        return np.where(self.visible & exists[self.ledger.label], self.ledger.label, np.int16(NO_LABEL))

    @cached_property
    def is_inferred(self) -> Mask:
        """By id: whether nbdesk inferred its label, as against somebody deciding it."""
        return np.isin(self.ledger.origin, INFERRED, kind="table")

    @cached_property
    def corpus(self) -> Corpus:
        """The messages' tokens, by the chosen tokenizer."""
        return other_tokens.corpus(self.store, self.catalog.tokenizer)

    def prepare_tokens(self, ids: Indices, task: Task) -> None:
        """Before much of `corpus` is read. The standard tokenizer needs nothing."""
        other_tokens.prepare(self.store, self.catalog.tokenizer, ids, task)

    @cached_property
    def examples(self) -> Examples:
        ledger, is_inferred = self.ledger, self.is_inferred
        return Examples(
            self.corpus,
            self.labels,
            ledger.fingerprint,
            ledger.date,
            by_user=is_by_person(ledger.origin),
            weights=np.where(is_inferred, np.float32(INFERRED_WEIGHT), np.float32(1)) if is_inferred.any() else None,
            is_hard=ledger.offered == Offer.HARD,
            spam_classes=tuple(sorted(self.catalog.spam_numbers)),
        )

    @cached_property
    def pool_ids(self) -> Indices:
        """The messages of the pool that would be drawn now."""
        return pool_ids(self.examples, self.ids)

    @property
    def can_train(self) -> bool:
        return len(self.examples.classes) > 1

    @cached_property
    def stamp(self) -> str:
        """Equal for states whose labels teach the same models. A purge changes it, as unlabelled mail teaches too."""
        examples = self.examples
        digest = xxh3_64(json.encode([VERSION, self.catalog.settings.options, examples.spam_classes, self.purges]))
        for array in (self.ledger.fingerprint, self.labels, examples.is_hard, examples.weights):
            if array is not None:
                digest.update(array[examples.ids].data)
        return digest.hexdigest()

    def checked(self, ids: int | Sequence[int] | Indices) -> Indices:
        """These ids, ascending, provided that each is a message's."""
        try:
            wanted = np.sort(np.array(ids, np.intp, ndmin=1))
        except OverflowError:
            raise NbdeskError("There is no message with so large an id.") from None
        unknown = wanted[~self.visible.take(wanted, mode="clip") | (wanted >= len(self.visible))]
        if len(unknown):
            raise NbdeskError(f"There is no message {unknown[0]}.")
        return wanted[np.diff(wanted, prepend=-1) > 0]
