"""A workspace's folder, and what is in it."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from nbdesk.errors import NbdeskError
from nbdesk.store import array_file, blocks
from nbdesk.store.array_file import Arrays, DamagedError, Note
from nbdesk.store.connections import Connections
from nbdesk.store.database import counter, open_workspace, set_counter
from nbdesk.store.search import SearchIndex


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = open_workspace(folder)
        self.corpus = blocks.corpus(self.database)
        self.connections = Connections()
        self._cache = folder / "cache"
        self.search = SearchIndex(self.database, self._cache)

    def recall(self, name: str, note_type: type[Note]) -> tuple[Note, Arrays] | None:
        """What was cached under a name, unless it is missing or damaged."""
        with suppress(OSError, DamagedError):
            return array_file.load(self._cache / name, note_type)
        return None

    def remember(self, name: str, note: object, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Cache something. Where that fails, the only cost is working it out again."""
        with suppress(OSError, NbdeskError):
            self._cache.mkdir(0o700, exist_ok=True)
            array_file.save(self._cache / name, note, arrays, durable=False)

    def drop_traces(self) -> None:
        """After a purge: empty the caches and SQLite's log. One that was cut short is finished by the next call."""
        with self.database.reading() as db:
            if (purges := counter(db, "purges")) == counter(db, "traceless"):
                return
        self.search.clear()
        shutil.rmtree(self._cache, ignore_errors=True)
        self.database.run("PRAGMA wal_checkpoint(TRUNCATE)")
        with self.database.writing() as db:
            set_counter(db, "traceless", purges)

    def close(self) -> None:
        self.connections.close()
        self.search.close()
        self.database.close()
