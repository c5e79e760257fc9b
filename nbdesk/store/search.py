"""The full-text index. It is a cache in files of its own, so building it never holds up a label."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.errors import DamagedWorkspace, NbdeskError
from nbdesk.files import writing_to
from nbdesk.mail.message import Message
from nbdesk.store import messages
from nbdesk.store.database import Connection, Database, counter, refusal, select_ids, set_counter
from nbdesk.task import Task
from nbdesk.text.spelling import with_folded_words

SHARD_FILES = ("search.sqlite", "search-odd.sqlite")  # SQLite lets only one thread at a time write to a file.
MESSAGES_A_TRANSACTION = 1000
VERSION = 2  # Raise it when words are spelled, or messages shared out, in another way: the index is then built again.

# FTS5 merges its segments 4 at a time, which writes a large index five times over. Its manual allows up to 16.
MERGE_SETTINGS = {"automerge": 16, "crisismerge": 64}

T = TypeVar("T")

# Scripts without spaces are indexed a character at a time, and searched as phrases.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")


class _DamagedIndex(NbdeskError):
    pass


def _as_indexed(text: str) -> str:
    """Words are folded as the model folds them. SQLite sees to case and accents."""
    if text.isascii():
        return text
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", with_folded_words(text))


def searched_texts(message: Message) -> dict[str, str]:
    """What a search looks through, by the index's column."""
    address = f"<{message.sender_address}>" if message.sender_address else ""
    return {
        "subject": message.subject,
        "sender": f"{message.sender_name} {address}",
        "list": message.mailing_list,
        "body": "\n".join([message.text, message.hidden_text, message.recipients, *message.attachments]),
    }


class SearchIndex:
    def __init__(self, workspace: Database, folder: Path) -> None:
        self._shards = [_Shard(workspace, folder / name, number) for number, name in enumerate(SHARD_FILES)]

    def matching(self, words: str, column: str | None, is_prefix: bool) -> Indices:
        """The messages indexed so far that hold this phrase. It is quoted, so nothing in it is an operator."""
        phrase = '"' + _as_indexed(words).replace('"', '""').replace("\0", " ") + ('"*' if is_prefix else '"')
        query = f"{column} : {phrase}" if column else phrase
        return np.sort(np.concatenate([shard.matching(query) for shard in self._shards]))

    def catch_up(self, task: Task) -> None:
        """The shards grow side by side, a transaction at a time, so that a cancelled task stops soon."""
        with ThreadPoolExecutor(len(self._shards)) as pool:
            running = {pool.submit(shard.grow): shard for shard in self._shards}
            share_done = 0.0
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    shard, its_share = running.pop(future), future.result()
                    if its_share < 1:
                        share_done = max(share_done, its_share)
                        task.report("Indexing for search", share_done)
                        running[pool.submit(shard.grow)] = shard

    def clear(self) -> None:
        """Leave no trace of what was indexed."""
        for shard in self._shards:
            shard.clear()

    def close(self) -> None:
        for shard in self._shards:
            shard.close()


class _Shard:
    """The index of the messages whose ids leave this remainder, when divided by the number of shards."""

    def __init__(self, workspace: Database, path: Path, remainder: int) -> None:
        self._workspace = workspace
        self._index = Database(path, self._explain)
        self._remainder = remainder
        self._lock = threading.Lock()

    def matching(self, query: str) -> Indices:
        def search() -> Indices:
            with self._index.reading() as db:
                return select_ids(db, "SELECT rowid AS id FROM search WHERE search MATCH ?", query)

        return self._repairing(search)

    def grow(self) -> float:
        """Index some more messages, if there are any. Gives the share of all that is indexed."""
        return self._repairing(self._index_some)

    def clear(self) -> None:
        self._index.close()
        with writing_to(self._index.path):
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._index.path}{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        self._index.close()

    def _explain(self, error: Exception) -> NbdeskError:
        found = refusal(self._index.path.parent, error)
        return _DamagedIndex("The search index cannot be built.") if isinstance(found, DamagedWorkspace) else found

    def _repairing(self, work: Callable[[], T]) -> T:
        try:
            self._create()
            return work()
        except _DamagedIndex:
            self.clear()
            self._create()
            while self._index_some() < 1:
                pass
            return work()

    def _create(self) -> None:
        with self._lock:
            with writing_to(self._index.path):
                self._index.path.parent.mkdir(0o700, exist_ok=True)
            self._index.start_log()
            self._index.run(
                "CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL)",
                "CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(subject, sender, list, body, content = '',"
                " columnsize = 0, tokenize = 'unicode61 remove_diacritics 2')",
            )
            self._drop_other_versions()

    def _drop_other_versions(self) -> None:
        with self._index.reading() as index:
            if counter(index, "version") == VERSION:
                return
        with self._index.writing(durable=False) as index:
            if counter(index, "version") != VERSION:  # unless another process was quicker
                index.execute("INSERT INTO search (search) VALUES ('delete-all')")
                index.executemany("INSERT INTO search (search, rank) VALUES (?, ?)", MERGE_SETTINGS.items())
                index.execute("DELETE FROM counters")
                set_counter(index, "version", VERSION)

    def _index_some(self) -> float:
        with self._workspace.reading() as db, self._index.reading() as index:
            last, done = counter(db, "messages"), counter(index, "messages")
            if done >= last:
                return 1
            end = min(done + MESSAGES_A_TRANSACTION * len(SHARD_FILES), last)
            ids = [id_ for id_ in range(done + 1, end + 1) if id_ % len(SHARD_FILES) == self._remainder]
            found = messages.read(db, ids)
        rows = [(id_, *map(_as_indexed, searched_texts(message).values())) for id_, message in found.items()]
        with self._index.writing(durable=False) as index:
            if counter(index, "messages") == done:  # unless another thread or process was quicker
                _insert(index, rows)
                set_counter(index, "messages", end)
            return counter(index, "messages") / last


def _insert(index: Connection, rows: list[tuple[object, ...]]) -> None:
    """In one statement: `executemany` takes Python's lock after each row, and so would wait for the other threads."""
    if rows:
        places = ", ".join(["(?, ?, ?, ?, ?)"] * len(rows))
        cells = [cell for row in rows for cell in row]
        index.execute(f"INSERT INTO search (rowid, subject, sender, list, body) VALUES {places}", cells)
