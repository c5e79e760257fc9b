"""Handing sorted mail back, as an mbox or a Maildir for each class."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL
from nbdesk.errors import NbdeskError
from nbdesk.files import PRIVATE_FILE, writing_to
from nbdesk.mail.compose import as_bytes, mbox_entry
from nbdesk.mail.identity import examine
from nbdesk.mail.record import Record
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.walk import files
from nbdesk.scratch import staging_path
from nbdesk.store import ledger, messages
from nbdesk.store.database import advance
from nbdesk.task import Task
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.export.manifest import fingerprint
from nbdesk.workspace.export.overwriting import EarlierExport
from nbdesk.workspace.importing.folder_labels import class_hash
from nbdesk.workspace.parsing import parallel
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted, listing, safe_file_name

Format = Literal["mbox", "maildir", "csv"]

MAILBOX_SUFFIXES = {"mbox": ".mbox", "maildir": ""}
PRIVATE_FOLDER = 0o700


@dataclass(frozen=True)
class Exported:
    counts: dict[str, int]  # by file or folder written
    missing: list[int] = field(default_factory=list)  # messages whose originals are gone
    removed: list[str] = field(default_factory=list)  # earlier exports' mailboxes, of classes now empty or renamed
    kept: dict[str, str] = field(default_factory=dict)  # their other mailboxes that were not replaced, with why

    def summary(self) -> str:
        parts = [f"{count:,} to {name}" for name, count in self.counts.items()]
        text = f"Exported {counted(sum(self.counts.values()), 'message')}"
        if len(parts) == 1:
            text += f" to {next(iter(self.counts))}."
        else:
            text += f": {listing(parts)}." if 0 < len(parts) <= 8 else "."
        if self.missing:
            text += f" The export is incomplete: {len(self.missing):,} missing, since their source has gone or changed."
        if self.removed:
            text += f" Removed {listing(self.removed)} of an earlier export, whose mail is all in this one."
        for name, reason in self.kept.items():
            text += f" {name} of an earlier export stays: {reason}."
        return text


def file_names(catalog: Catalog) -> dict[int, str]:
    """A name for each class that is safe, and distinct, on any file system."""
    names = {NO_LABEL: UNSURE}
    for number, found in catalog.classes.items():
        stem = name = safe_file_name(found.name)
        copy = 1
        while name.casefold() in map(str.casefold, names.values()):
            name = f"{stem} {(copy := copy + 1)}"
        names[number] = name
    return names


def export_mail(snapshot: Snapshot, ids: Indices, out: Path, form: Format, overwrite: bool, task: Task) -> Exported:
    """Everything is written to a hidden folder first, so that nothing half done bears a final name."""
    if out.is_file():
        raise NbdeskError(f"{out} is a file, and mail is exported into a folder.")
    names = file_names(snapshot.catalog)
    targets = {pile: out / (names[pile] + MAILBOX_SUFFIXES[form]) for pile in snapshot.tally(snapshot.classes, ids)}
    with_mail = snapshot.tally(snapshot.classes, snapshot.state.ids)
    in_use = {out / (names[pile] + suffix) for pile in with_mail for suffix in MAILBOX_SUFFIXES.values()}
    is_wanted = np.zeros_like(snapshot.state.visible)
    is_wanted[ids] = True
    with writing_to(out):
        earlier = EarlierExport(snapshot, out, targets.values(), in_use, overwrite)
        earlier.check_targets(task)
        earlier.read(task)
        out.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        with staging_path(out) as staging:
            staging.mkdir()
            parts = {pile: staging / f"{pile}.part" for pile in targets}
            counts = _write(snapshot, _originals(snapshot, is_wanted, earlier, task), parts, form)
            missing = np.flatnonzero(is_wanted).tolist()
            earlier.check_nothing_is_lost(len(missing))
            written = {targets[pile]: fingerprint(parts[pile], task) or "" for pile in counts}
            removed, kept = earlier.sort_others(len(missing), task)
            earlier.check_targets(task)  # A mail program may have written there meanwhile.
            _note_exported(snapshot, ids, names)
            if written:
                earlier.manifest.announce(written)
                for pile in counts:
                    _put_in_place(parts[pile], targets[pile])
                for number, mailbox in enumerate(removed):
                    mailbox.rename(staging / f"{number}.removed")
                earlier.manifest.confirm(written)

    def name_of(mailbox: Path) -> str:
        return mailbox.relative_to(out).as_posix()

    return Exported(
        {name_of(targets[pile]): counts[pile] for pile in targets if counts[pile]},
        missing,
        list(map(name_of, removed)),
        {name_of(mailbox): reason for mailbox, reason in kept.items()},
    )


_Original = tuple[int, bytes, bool]  # id, content, whether it has been read


def _write(
    snapshot: Snapshot, batches: Iterator[list[_Original]], parts: dict[int, Path], form: Format
) -> Counter[int]:
    """Adds each original to the mailbox of its pile. Gives how many each has got."""
    add = _add_to_mbox if form == "mbox" else _add_to_maildir
    counts: Counter[int] = Counter()
    for batch in batches:
        for pile in {int(snapshot.classes[id_]) for id_, *_ in batch}:
            originals = [original for original in batch if snapshot.classes[original[0]] == pile]
            add(parts[pile], originals)
            counts[pile] += len(originals)
    return counts


def _originals(
    snapshot: Snapshot, is_wanted: NDArray[np.bool_], earlier: EarlierExport, task: Task
) -> Iterator[list[_Original]]:
    """Sources are searched by content, so an original is found wherever it has moved. Found ones cease to be wanted."""
    total = left = int(is_wanted.sum())
    for batch in parallel.batched(_records(snapshot.catalog), lambda record: record.content):
        task.report("Exporting", 1 - left / max(total, 1))
        noted = [examine(record) for record in batch]
        with snapshot.state.store.database.reading() as db:
            ids = messages.ids_of(db, [filing.digest for filing in noted])
        found = []
        for record, filing in zip(batch, noted, strict=True):
            id_ = ids.get(filing.digest, 0)
            if id_ < len(is_wanted) and is_wanted[id_]:
                is_wanted[id_] = False
                content = as_bytes(record.content)
                found.append((id_, content, bool(filing.is_read)))
                earlier.see(content, is_exported=True)
            elif earlier.is_looking:
                earlier.see(as_bytes(record.content), is_exported=False)
        yield found
        left -= len(found)
        if not left and not earlier.is_looking:
            return


def _records(catalog: Catalog) -> Iterator[Record]:
    for source in catalog.sources:
        with suppress(NbdeskError):  # What a lost source held is reported as missing.
            for file in files(Path(source.path)):
                yield from (item for item in FileReader(file, source.columns) if isinstance(item, Record))


def _add_to_mbox(path: Path, originals: list[_Original]) -> None:
    with path.open("ab") as mbox:
        mbox.writelines(mbox_entry(content) for _, content, _ in originals)


def _add_to_maildir(path: Path, originals: list[_Original]) -> None:
    for name in ("cur", "new", "tmp"):
        (path / name).mkdir(parents=True, exist_ok=True)
    for id_, content, is_read in originals:
        flags = f"{'!' if os.name == 'nt' else ':'}2,{'S' if is_read else ''}"
        (path / "cur" / f"{int(time.time())}.{id_}.nbdesk{flags}").write_bytes(content)


def _put_in_place(part: Path, target: Path) -> None:
    if part.is_file():
        with part.open("r+b") as file:
            os.fsync(file.fileno())
    elif target.exists():
        target.rename(part.with_suffix(".replaced"))
    part.chmod(PRIVATE_FILE if part.is_file() else PRIVATE_FOLDER)
    part.replace(target)


def _note_exported(snapshot: Snapshot, ids: Indices, names: dict[int, str]) -> None:
    """The folder that an export puts mail in must not come back from there as its label."""
    ids = ids[snapshot.classes[ids] != NO_LABEL]
    by_class = np.array([class_hash(names.get(number, "")) for number in range(max(names) + 1)], np.uint64)
    with snapshot.state.store.database.writing() as db:
        advance(db, "revision")
        ledger.write(db, "exported", ids, by_class[snapshot.classes[ids]])
