"""Automatic backups of labels and settings. They hold no mail: a message is known by a hash."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct, ValidationError, convert
from msgspec.structs import replace

from nbdesk.bayes.model import NO_LABEL
from nbdesk.errors import NbdeskError
from nbdesk.store import array_file, backup_files, ledger
from nbdesk.store.array_file import Arrays
from nbdesk.store.database import FORMAT
from nbdesk.store.origins import Origin
from nbdesk.text.keys import look_up
from nbdesk.workspace.catalog import Catalog, Entry, Source
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.state import State
from nbdesk.workspace.upgrade.migrations import Entries, migrate_backup
from nbdesk.workspace.wording import counted


class _Note(Struct):
    format: int  # the workspace's
    entries: list[Any]


def save(state: State) -> None:
    """One file a day. The change that it follows is safe already, so a failure here is no error."""
    backup = Backup.of(state)
    with suppress(NbdeskError):
        backup_files.write_daily(state.store.folder, backup.note(), backup.arrays)


@dataclass(frozen=True)
class Restored:
    labels: int
    waiting: int  # labels of mail that was not found

    def summary(self) -> str:
        summary = f"Restored {counted(self.labels, 'label')}."
        if self.waiting:
            summary += f" {self.waiting:,} more belong to mail that was not found: import it, and restore again."
        return summary


@dataclass(frozen=True)
class Backup:
    catalog: Catalog
    arrays: Arrays  # columns of the ledger, for the messages whose labels have an origin

    @staticmethod
    def of(state: State) -> "Backup":
        ids = np.flatnonzero(state.visible & (state.ledger.origin != Origin.NOBODY))
        arrays = {
            name: getattr(state.ledger, name)[ids] for name in ("fingerprint", "origin", "labelled_at", "offered")
        }
        return Backup(state.catalog, arrays | {"label": state.labels[ids]})

    @staticmethod
    def load(place: Path) -> "Backup":
        """A backup file of any format, or the newest sound one of a workspace."""
        for path in backup_files.daily(place) if place.is_dir() else [place]:
            with suppress(OSError, array_file.DamagedError, ValidationError, KeyError):
                return _read(path)
        raise NbdeskError(f"{place} holds no backup that can be read.")

    def note(self) -> _Note:
        """A table's headers are part of its content, and so are left out."""
        entries = [replace(e, headers={}) if isinstance(e, Source) else e for e in self.catalog.entries.values()]
        return _Note(FORMAT, entries)

    def keep_as_checkpoint(self, workspace: Path, step: str) -> None:
        backup_files.write_checkpoint(workspace, step, self.note(), self.arrays)

    def restore_labels(self, editor: Editor, state: State) -> Restored:
        order = np.argsort(self.arrays["fingerprint"])
        places, found = look_up(self.arrays["fingerprint"][order], state.ledger.fingerprint[state.ids])
        ids, saved = state.ids[found], order[places[found]]
        numbers = {NO_LABEL: NO_LABEL} | {n: editor.number_for(c.name) for n, c in self.catalog.classes.items()}
        labels = [numbers[number] for number in self.arrays["label"][saved].tolist()]
        editor.label(ids, labels, self.arrays["origin"][saved])
        editor.change.set("labelled_at", ids, self.arrays["labelled_at"][saved])
        ledger.write(editor.change.db, "offered", ids, self.arrays["offered"][saved])
        restored = len(labels) - labels.count(NO_LABEL)
        return Restored(restored, int(np.count_nonzero(self.arrays["label"] != NO_LABEL)) - restored)


def _read(path: Path) -> Backup:
    stored, arrays = array_file.load(path, object)
    note = _Note(1, stored) if isinstance(stored, list) else convert(stored, _Note)  # Format 1 bears no number.
    if note.format > FORMAT:
        raise NbdeskError(f"The backup {path} was made by a newer nbdesk. Update nbdesk to restore it.")
    entries, arrays = migrate_backup(note.format, convert(note.entries, Entries), arrays)
    return Backup(Catalog({entry.key: entry for entry in convert(entries, list[Entry])}), arrays)
