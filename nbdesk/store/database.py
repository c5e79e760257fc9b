"""The SQLite file: opening it safely, transactions, and what its failures mean to the user."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import DecodeError, json

from nbdesk.arrays import Indices
from nbdesk.errors import DamagedWorkspace, NbdeskError
from nbdesk.files import writing_to
from nbdesk.store.array_file import DamagedError

FILE_NAME = "workspace.sqlite"
FORMAT = 2
APPLICATION_ID = int.from_bytes(b"nbdk")
SECONDS_TO_WAIT_FOR_A_WRITER = 60
ROWS_A_STATEMENT = 64
LEAST_CACHE_KIB = 12_000
CACHED_SHARE = 0.01  # of a large file. That holds the index of digests, which importing and exporting read at random.

# SQLite gives these the same code as a syntax error. The table json_each is its own, and some builds lack it.
_BROKEN_STRUCTURE = re.compile(r"no such (table|column): (?!json_each)|(unsupported|invalid fts5) file format")

GIVEN = "(SELECT value FROM json_each(?))"  # takes `listed` values

Connection = sqlite3.Connection


class Database:
    """Lends a connection to each transaction, so any thread and any number of processes may use it."""

    def __init__(self, path: Path, explain: Callable[[Exception], NbdeskError]) -> None:
        self.path = path
        self._explain = explain
        self._idle: list[Connection] = []

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self, durable: bool = True) -> Iterator[Connection]:
        """A change that is not durable survives a crash of nbdesk, but maybe not a power cut."""
        with self._transaction(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}", "BEGIN IMMEDIATE") as db:
            yield db

    def run(self, *statements: str) -> None:
        """Statements that may not stand in a transaction."""
        with self._transaction(*statements):
            pass

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        try:
            connection = self._borrow()
            try:
                with connection:
                    for statement in opening:
                        connection.execute(statement).fetchall()
                    yield connection
            finally:
                self._idle.append(connection)
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except (sqlite3.DatabaseError, DamagedError, DecodeError, UnicodeDecodeError) as error:
            raise self._explain(error) from error

    def _borrow(self) -> Connection:
        try:
            return self._idle.pop()
        except IndexError:
            db = sqlite3.connect(
                self.path, timeout=SECONDS_TO_WAIT_FOR_A_WRITER, isolation_level=None, check_same_thread=False
            )
        try:
            db.executescript("PRAGMA page_size = 16384; PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 1500")
            (size,) = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
            db.execute(f"PRAGMA cache_size = -{max(int(CACHED_SHARE * size / 1024), LEAST_CACHE_KIB)}")
        except BaseException:
            db.close()
            raise
        return db

    def start_log(self) -> None:
        """Switch to write-ahead logging. Where two processes do so at once, SQLite fails one, and does not wait."""
        for _ in range(10):
            with suppress(NbdeskError):
                return self.run("PRAGMA journal_mode = WAL")
            time.sleep(0.02)
        return self.run("PRAGMA journal_mode = WAL")


def refusal(folder: Path, error: Exception) -> NbdeskError:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return NbdeskError(f"Cannot write to {folder}: the disk is full or failing. Free some space and try again.")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return NbdeskError(f"Cannot use the workspace {folder}: it is read-only, or belongs to someone else.")
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return NbdeskError(f"Another program is busy with the workspace {folder}. Try again when it has finished.")
    if _is_damage(error):
        return DamagedWorkspace(folder)
    return NbdeskError(f"SQLite {sqlite3.sqlite_version} failed on the workspace {folder}: {error}.")


def _is_damage(error: Exception) -> bool:
    """As against a statement that this build of SQLite cannot run, or a limit that was reached."""
    if not hasattr(error, "sqlite_errorcode"):  # A stored value did not decode, or failed its checksum.
        return True
    if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return True
    return bool(_BROKEN_STRUCTURE.match(str(error)))


def open_workspace(folder: Path) -> Database:
    """Creates what is missing. Writes nothing to a database that is damaged, foreign or too new."""
    path = folder / FILE_NAME
    with writing_to(folder):
        if folder.is_file():
            raise NbdeskError(f"{folder} is a file, and a workspace is a folder.")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            folder.chmod(0o700)
        if any(folder.glob("backups/*.labels")) and not (path.exists() and path.stat().st_size):
            raise DamagedWorkspace(folder)
        if not path.exists():
            path.touch(0o600)
    database = Database(path, lambda error: refusal(folder, error))
    try:
        _check_format(database, folder)
    except BaseException:
        database.close()
        raise
    return database


def _check_format(database: Database, folder: Path) -> None:
    with database.reading() as db:
        application, version, tables = db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    if not tables:
        database.start_log()
        schema = (files("nbdesk.store") / "schema.sql").read_text("utf-8")
        with database.reading() as db:  # The script ends this transaction, and is one of its own.
            db.executescript(
                f"BEGIN IMMEDIATE; {schema} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}"
            )
    elif application != APPLICATION_ID:
        raise DamagedWorkspace(folder)
    elif version > FORMAT:
        raise NbdeskError(f"The workspace {folder} was made by a newer nbdesk. Update nbdesk to open it.")


def counter(db: Connection, name: str) -> int:
    return int(db.execute("SELECT coalesce(max(value), 0) FROM counters WHERE name = ?", (name,)).fetchone()[0])


def set_counter(db: Connection, name: str, value: int) -> None:
    db.execute("REPLACE INTO counters VALUES (?, ?)", (name, value))


def advance(db: Connection, name: str, by: int = 1) -> int:
    """Raise a counter, and give its new value."""
    value = counter(db, name) + by
    set_counter(db, name, value)
    return value


def format_of(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def listed(values: Iterable[int | str] | Indices) -> str:
    """Any number of values as one parameter, for `IN {GIVEN}`."""
    return json.encode(values.tolist() if isinstance(values, np.ndarray) else list(values)).decode()


def insert(db: Connection, statement: str, row: str, rows: Sequence[Sequence[object]]) -> None:
    """Like `executemany`, in half the time. `statement` has "{}" for its rows, each of which is written as `row`.

    Let it start with INSERT OR FAIL, which spares SQLite a journal to take half a statement back; the transaction
    does that. Give blobs as bytearrays: for bytes and for None, Python first searches for an adapter.
    """
    in_full_statements = len(rows) - len(rows) % ROWS_A_STATEMENT
    starts = range(0, in_full_statements, ROWS_A_STATEMENT)
    if starts:
        db.executemany(
            statement.format(", ".join([row] * ROWS_A_STATEMENT)),
            (list(chain.from_iterable(rows[start : start + ROWS_A_STATEMENT])) for start in starts),
        )
    db.executemany(statement.format(row), rows[in_full_statements:])


def select_ids(db: Connection, query: str, *parameters: Any) -> Indices:
    """The column `id` of a query, with no Python object for each row."""
    (text,) = db.execute(f"SELECT group_concat(id) FROM ({query})", parameters).fetchone()
    return np.fromstring(text or "", np.intp, sep=",")
