"""The full-text index. It is a cache in files of its own, so building it never holds up a label."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.errors import DamagedWorkspace, NbdeskError
from nbdesk.files import writing_to
from nbdesk.store import messages
from nbdesk.store.database import Connection, Database, counter, refusal, select_ids, set_counter
from nbdesk.store.messages import Texts
from nbdesk.task import Task
from nbdesk.text.spelling import with_folded_words

SHARD_FILES = ("search.sqlite", "search-odd.sqlite")  # SQLite lets only one thread at a time write to a file.
MESSAGES_A_TRANSACTION = 2000
VERSION = 2  # Raise it when words are spelled, or messages shared out, in another way: the index is then built again.

FTS_SETTINGS = {
    # FTS5 merges its segments 4 at a time, which writes a large index five times over. Its manual allows up to 16.
    "automerge": 16,
    "crisismerge": 64,
    # The bytes that it gathers before it writes a segment, which are 1 MB otherwise. This is not in its manual.
    "hashsize": 32 << 20,
}

T = TypeVar("T")

# Scripts without spaces are indexed a character at a time, and searched as phrases.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")


class _DamagedIndex(NbdeskError):
    pass


def _as_indexed(text: str) -> str:
    """Words are folded as the model folds them. SQLite sees to case and accents."""
    if text.isascii():
        return text
    # Most lines of such a text are in ASCII too, and the patterns would take long to find that out.
    return "\n".join([line if line.isascii() else _folded(line) for line in text.split("\n")])


def _folded(line: str) -> str:
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", with_folded_words(line))


def searched_texts(message: Texts) -> dict[str, str]:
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

    def backlog(self) -> int:
        """How many messages have yet to be indexed."""
        return max(shard.backlog() for shard in self._shards)

    def catch_up(self, task: Task) -> None:
        with ThreadPoolExecutor(len(self._shards)) as pool:
            self._grow(lambda shard: pool.submit(shard.grow), task)

    def catch_up_elsewhere(self, submit: Callable[..., Future[Any]], task: Task) -> None:
        """`submit` runs a function in another process. Call `catch_up` afterwards: only that reports a failure."""
        self._grow(lambda shard: submit(_grow_shard_at, *shard.address), task)

    def _grow(self, start: Callable[["_Shard"], Future[float]], task: Task) -> None:
        """The shards grow side by side, a transaction at a time, so that a cancelled task stops soon."""
        running = {start(shard): shard for shard in self._shards}
        share_done = 0.0
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                shard, its_share = running.pop(future), future.result()
                if its_share < 1:
                    share_done = max(share_done, its_share)
                    task.report("Indexing for search", share_done)
                    running[start(shard)] = shard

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

    @property
    def address(self) -> tuple[Path, Path, int]:
        """By which another process opens it."""
        return self._workspace.path.absolute(), self._index.path.absolute(), self._remainder

    def backlog(self) -> int:
        return self._stored() - self._repairing(self._indexed)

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
                index.executemany("INSERT INTO search (search, rank) VALUES (?, ?)", FTS_SETTINGS.items())
                index.execute("DELETE FROM counters")
                set_counter(index, "version", VERSION)

    def _stored(self) -> int:
        with self._workspace.reading() as db:
            return counter(db, "messages")

    def _indexed(self) -> int:
        with self._index.reading() as index:
            return counter(index, "messages")

    def _index_some(self) -> float:
        """The workspace is read outside the index's transactions, or damage to it would be blamed on the index."""
        last, done = self._stored(), self._indexed()
        if done >= last:
            return 1
        end = min(done + MESSAGES_A_TRANSACTION * len(SHARD_FILES), last)
        ids = [id_ for id_ in range(done + 1, end + 1) if id_ % len(SHARD_FILES) == self._remainder]
        with self._workspace.reading() as db:
            found = messages.read_texts(db, ids)
        rows = [(id_, *map(_as_indexed, searched_texts(message).values())) for id_, message in found.items()]
        with self._index.writing(durable=False) as index:
            if counter(index, "messages") == done:  # unless another thread or process was quicker
                _insert(index, rows)
                set_counter(index, "messages", end)
            return counter(index, "messages") / last


def _grow_shard_at(workspace_path: Path, path: Path, remainder: int) -> float:
    """As `_Shard.grow`, except that a failure counts as the end."""
    workspace = Database(workspace_path, partial(refusal, workspace_path.parent))
    with closing(workspace), closing(_Shard(workspace, path, remainder)) as shard:
        try:
            return shard.grow()
        except NbdeskError:
            return 1


def _insert(index: Connection, rows: list[tuple[object, ...]]) -> None:
    """In one statement: `executemany` takes Python's lock after each row, and so would wait for the other threads."""
    if rows:
        places = ", ".join(["(?, ?, ?, ?, ?)"] * len(rows))
        cells = [cell for row in rows for cell in row]
        index.execute(f"INSERT INTO search (rowid, subject, sender, list, body) VALUES {places}", cells)
