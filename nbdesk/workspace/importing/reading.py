"""One reading of some sources: what it is for, and the transactions in which it stores what it finds."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from nbdesk.errors import Cancelled
from nbdesk.store import history
from nbdesk.store.database import Connection, advance, counter
from nbdesk.store.store import Store
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.edits import Editor, editing


class Reading:
    """Its changes join `step`. For a followed source that is the step that added it, so new mail costs no redo."""

    def __init__(
        self, store: Store, sources: Sequence[Source], is_import: bool, description: str, step: int | None
    ) -> None:
        self.store = store
        self.sources = sources
        self.is_import = is_import  # that the person asked for, as against a look at a followed source
        self.step = step
        self._description = description
        with store.database.writing(durable=False) as db:
            since_last = time.time_ns() // 1_000_000 - counter(db, "readings")
            self.number = advance(db, "readings", max(since_last, 1))  # its time, unless the clock was put back
            self.last_older_id = counter(db, "messages")
            self._first_imports = unfinished_imports(db, sources)

    def is_first_import(self, source: int) -> bool:
        """One that was cut short goes on in the next reading."""
        return source in self._first_imports

    def arrival_time(self, source: int) -> int:
        return 0 if self.is_first_import(source) else self.number

    def finish(self) -> None:
        with self.editing(durable=True) as editor:
            for source in self.sources:
                if self.is_first_import(source.number):
                    advance(editor.change.db, _imported_counter(source))

    @contextmanager
    def editing(self, durable: bool = False) -> Iterator[Editor]:
        """Another thread or process may have undone the import, or removed its source, since the last batch."""
        with editing(self.store, self._description, self.step, durable) as editor:
            db = editor.change.db
            if self.step is None:
                history.forget_undone(db)  # now, since later its purge would take a half-stored batch along
            has_sources = all(source.key in editor.catalog.entries for source in self.sources)
            if not (has_sources and (self.step is None or history.stands(db, self.step))):
                raise Cancelled("The import was undone.")
            yield editor
        self.step = editor.change.step


def unfinished_imports(db: Connection, sources: Sequence[Source]) -> set[int]:
    """The numbers of those sources that have never been read to their end."""
    return {source.number for source in sources if not counter(db, _imported_counter(source))}


def _imported_counter(source: Source) -> str:
    return f"imported/{source.number}"
