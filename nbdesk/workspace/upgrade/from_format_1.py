"""From format 1, which nbdesk 0.1 wrote, to format 2. Every label is kept."""

import os
from importlib.resources import files
from pathlib import PurePath
from typing import Any

import numpy as np
from msgspec import json

from nbdesk.mail.folder_names import use_of_folder
from nbdesk.mail.marks import NOT_KNOWN
from nbdesk.mail.sources.modified_utf7 import decoded_name
from nbdesk.store import ledger
from nbdesk.store.array_file import Arrays
from nbdesk.store.database import Connection, counter, select_ids
from nbdesk.store.origins import Origin
from nbdesk.workspace.catalog import NO_DIGIT, MailClass, RuleKind, Source
from nbdesk.workspace.digits import DIGITS
from nbdesk.workspace.upgrade.mending import fits, mended

Entry = dict[str, Any]

# Mail that came to its place after the reading that imported its source.
_CAME_LATER = """
WITH imports AS (SELECT source, min(arrived) AS first FROM occurrences JOIN files ON files.id = file GROUP BY source)
SELECT message AS id FROM occurrences JOIN files ON files.id = file JOIN imports USING (source) WHERE arrived > first
"""
_OUTSIDE_TRASH = """
SELECT message AS id FROM occurrences JOIN folders ON folders.id = folder
WHERE cells IS NOT NULL OR (departed IS NULL AND use IS NOT 'trash')
"""


def backup_of(db: Connection) -> tuple[object, Arrays]:
    every = np.arange(counter(db, "messages") + 1)
    columns = {name: ledger.read(db, name, every) for name in ("label", "origin", "stored", "shown")}
    entries = [json.decode(value) for (value,) in db.execute("SELECT value FROM entries")]
    classes = [entry["number"] for entry in entries if entry["type"] == "class"]
    ids = np.flatnonzero(columns["stored"] & columns["shown"] & (columns["origin"] != Origin.NOBODY))
    labels = np.where(np.isin(columns["label"], classes), columns["label"], np.int16(-1))
    arrays = {"print": ledger.read(db, "fingerprint", ids, stored_as="print"), "label": labels[ids]}
    without_headers = [entry | {"headers": {}} if entry["type"] == "source" else entry for entry in entries]
    return without_headers, arrays | {"origin": columns["origin"][ids]}


def migrate_backup(entries: list[Entry], arrays: Arrays) -> tuple[list[Entry], Arrays]:
    digits, count = _digits(entries, []), len(arrays["print"])
    upgraded = [_entry(entry, digits) for entry in entries]
    added: Arrays = {"labelled_at": np.zeros(count, np.int64), "offered": np.zeros(count, np.uint8)}
    return list(filter(None, upgraded)), {"fingerprint": arrays.pop("print"), **arrays, **added}


def migrate(db: Connection) -> None:
    _tell_followed_labels(db)
    _migrate_entries(db)
    db.create_function("use_of_folder", 1, lambda name: use_of_folder(decoded_name(name)))
    paths = {entry["number"]: entry["path"] for entry in _all_entries(db) if entry["type"] == "source"}
    db.create_function(
        "part_name", 2, lambda source, path: os.fsencode(_part(paths.get(source, ""), os.fsdecode(path)))
    )
    for statement in (files(__package__) / "from_format_1.sql").read_text("utf-8").split(";\n"):
        db.execute(statement)  # `executescript` would end the transaction.
    stored = select_ids(db, "SELECT id FROM messages ORDER BY id")
    ledger.write(db, "marks", stored, NOT_KNOWN)
    ledger.write(db, "deleted", np.setdiff1d(stored, select_ids(db, _OUTSIDE_TRASH)), True)


def _tell_followed_labels(db: Connection) -> None:
    """Format 1 labelled mail that was merely opened, and did not tell that from a move. Both can now be reviewed."""
    ids = np.unique(select_ids(db, _CAME_LATER))
    ledger.write(db, "origin", ids[ledger.read(db, "origin", ids) == Origin.FOLDER], Origin.FOLLOWED)


def _all_entries(db: Connection) -> list[Entry]:
    """Those that an undo or a redo might bring back, and then today's."""
    past = db.execute("SELECT before, after FROM patches WHERE ids IS NULL ORDER BY rowid").fetchall()
    present = db.execute("SELECT value FROM entries").fetchall()
    return [json.decode(value) for values in past + present for value in values if value is not None]


def _migrate_entries(db: Connection) -> None:
    """As they are and as they have been, so that no undo brings an old form back."""
    present = db.execute("SELECT key, value FROM entries").fetchall()
    digits = _digits([json.decode(value) for _, value in present], _all_entries(db))

    def upgraded(stored: bytes | None) -> bytes | None:
        entry = stored and _entry(json.decode(stored), digits)
        return json.encode(entry, order="deterministic") if entry else None

    db.execute("DELETE FROM entries")
    db.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", [(key, upgraded(value)) for key, value in present])
    for patch, before, after in db.execute("SELECT rowid, before, after FROM patches WHERE ids IS NULL").fetchall():
        db.execute(
            "UPDATE patches SET before = ?, after = ? WHERE rowid = ?", (upgraded(before), upgraded(after), patch)
        )


def _digits(present: list[Entry], past: list[Entry]) -> dict[int, int]:
    """The window counted its keys off in the order of the classes' numbers."""
    numbers = [sorted(entry["number"] for entry in entries if entry["type"] == "class") for entries in (present, past)]
    return dict(zip(dict.fromkeys(numbers[0] + numbers[1]), DIGITS, strict=False))


def _entry(entry: Entry, digits: dict[int, int]) -> Entry | None:
    """Format 1 stored the API's arguments unchecked. A rule of no known kind never decided anything."""
    if entry["type"] == "class":
        return {"type": "class", **mended(entry, MailClass), "digit": digits.get(entry["number"], NO_DIGIT)}
    if entry["type"] == "source":
        headers = {_part(entry["path"], path): header for path, header in entry.get("headers", {}).items()}
        return {"type": "source", **mended(entry, Source), "headers": headers}
    return None if entry["type"] == "rule" and not fits(entry["kind"], RuleKind) else entry


def _part(source: str, file: str) -> str:
    """A file was known by its whole path, and is now by its path within its source."""
    return "file/" + "/".join(PurePath(file).parts[len(PurePath(source).parts) :])
