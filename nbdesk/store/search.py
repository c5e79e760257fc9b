"""The full-text index. It is a cache in a file of its own, so building it never holds up a label."""

import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from nbdesk.arrays import Indices
from nbdesk.errors import DamagedWorkspace, NbdeskError
from nbdesk.files import writing_to
from nbdesk.mail.message import Message
from nbdesk.store import messages
from nbdesk.store.database import Database, advance, counter, refusal, select_ids
from nbdesk.task import Task
from nbdesk.text.spelling import with_folded_words

MESSAGES_A_TRANSACTION = 1000
SPELLING = 1  # Raise it when words are indexed in another spelling: the index is then built again.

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
        self._workspace = workspace
        self._index = Database(folder / "search.sqlite", self._explain)
        self._lock = threading.Lock()

    def matching(self, words: str, column: str | None, is_prefix: bool) -> Indices:
        """The messages indexed so far that hold this phrase. It is quoted, so nothing in it is an operator."""
        phrase = '"' + _as_indexed(words).replace('"', '""').replace("\0", " ") + ('"*' if is_prefix else '"')

        def search() -> Indices:
            with self._index.reading() as db:
                query = "SELECT rowid AS id FROM search WHERE search MATCH ?"
                return select_ids(db, query, f"{column} : {phrase}" if column else phrase)

        return self._repairing(search)

    def catch_up(self, task: Task) -> None:
        while self._repairing(lambda: self._index_some(task)):
            pass

    def clear(self) -> None:
        """Leave no trace of what was indexed."""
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
            while self._index_some(Task()):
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
            self._drop_other_spellings()

    def _drop_other_spellings(self) -> None:
        with self._index.reading() as index:
            if counter(index, "spelling") == SPELLING:
                return
        with self._index.writing(durable=False) as index:
            if counter(index, "spelling") != SPELLING:  # unless another process was quicker
                index.execute("INSERT INTO search (search) VALUES ('delete-all')")
                index.execute("DELETE FROM counters")
                advance(index, "spelling", SPELLING)

    def _index_some(self, task: Task) -> bool:
        """Whether there was anything to do."""
        with self._workspace.reading() as db, self._index.reading() as index:
            last, done = counter(db, "messages"), counter(index, "messages")
            if done >= last:
                return False
            task.report("Indexing for search", done / last)
            ids = range(done + 1, min(done + MESSAGES_A_TRANSACTION, last) + 1)
            found = messages.read(db, ids)
        rows = [(id_, *map(_as_indexed, searched_texts(message).values())) for id_, message in found.items()]
        with self._index.writing(durable=False) as index:
            if counter(index, "messages") == done:  # unless another thread or process was quicker
                index.executemany(
                    "INSERT INTO search (rowid, subject, sender, list, body) VALUES (?, ?, ?, ?, ?)", rows
                )
                advance(index, "messages", len(ids))
        return True
