"""Automatic backups of labels and settings. They hold no mail: a message is known by a hash."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from nbdesk.bayes.model import NO_LABEL
from nbdesk.errors import NbdeskError
from nbdesk.files import writing_to
from nbdesk.store import array_file
from nbdesk.store.array_file import Arrays
from nbdesk.store.origins import Origin
from nbdesk.text.keys import look_up
from nbdesk.workspace.catalog import Catalog, Entry, Source
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import counted

DAYS_KEPT = 7
CHECKPOINTS_KEPT = 20

_DAILY = "????-??-??.labels"
_CHECKPOINTS = "before-*.labels"


def _newest_first(workspace: Path, pattern: str) -> list[Path]:
    return sorted((workspace / "backups").glob(pattern), reverse=True)


def save(state: State) -> None:
    """One file a day. The change that it follows is safe already, so a failure here is no error."""
    with suppress(NbdeskError):
        Backup.of(state).write(state.store.folder, f"{date.today()}.labels")
        _keep_newest(state.store.folder, _DAILY, DAYS_KEPT)


def checkpoint(workspace: Path, backup: "Backup", occasion: str) -> None:
    """A backup from before a step that cannot be undone. No later one overwrites it, and a failure stops the step."""
    backup.write(workspace, f"before-{datetime.now():%Y-%m-%d-%H%M%S-%f}-{occasion}.labels")
    _keep_newest(workspace, _CHECKPOINTS, CHECKPOINTS_KEPT)


def latest_checkpoint(workspace: Path) -> Path:
    return _newest_first(workspace, _CHECKPOINTS)[0]


def _keep_newest(workspace: Path, pattern: str, count: int) -> None:
    with writing_to(workspace):
        for old in _newest_first(workspace, pattern)[count:]:
            old.unlink(missing_ok=True)


@dataclass(frozen=True)
class Restored:
    labels: int
    waiting: int  # labels of mail that was not found

    def summary(self) -> str:
        rest = f" {self.waiting:,} more belong to mail that was not found: import it, and restore again."
        return f"Restored {counted(self.labels, 'label')}." + rest * bool(self.waiting)


@dataclass(frozen=True)
class Backup:
    catalog: Catalog
    arrays: Arrays

    @staticmethod
    def of(state: State) -> "Backup":
        ledger = state.ledger
        ids = np.flatnonzero(state.visible & (ledger.origin != Origin.NOBODY))
        arrays: Arrays = {"print": ledger.fingerprint[ids], "label": state.labels[ids], "origin": ledger.origin[ids]}
        return Backup(state.catalog, arrays)

    def write(self, workspace: Path, name: str) -> None:
        entries = [replace(e, headers={}) if isinstance(e, Source) else e for e in self.catalog.entries.values()]
        with writing_to(workspace):
            (workspace / "backups").mkdir(0o700, exist_ok=True)
        array_file.save(workspace / "backups" / name, entries, self.arrays)

    @staticmethod
    def load(place: Path) -> "Backup":
        """A backup file, or the newest sound one of a workspace."""
        for path in _newest_first(place, _DAILY) if place.is_dir() else [place]:
            with suppress(OSError, array_file.DamagedError):
                entries, arrays = array_file.load(path, list[Entry])
                return Backup(Catalog({entry.key: entry for entry in entries}), arrays)
        raise NbdeskError(f"{place} holds no backup that can be read.")

    def restore_labels(self, editor: Editor, state: State) -> Restored:
        order = np.argsort(self.arrays["print"])
        places, found = look_up(self.arrays["print"][order], state.ledger.fingerprint[state.ids])
        saved = order[places[found]]
        numbers = {NO_LABEL: NO_LABEL} | {n: editor.number_for(c.name) for n, c in self.catalog.classes.items()}
        labels = [numbers[number] for number in self.arrays["label"][saved].tolist()]
        editor.label(state.ids[found], labels, self.arrays["origin"][saved])
        restored = len(labels) - labels.count(NO_LABEL)
        return Restored(restored, int(np.count_nonzero(self.arrays["label"] != NO_LABEL)) - restored)
