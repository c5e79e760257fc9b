"""Handing sorted mail back, as an mbox or a Maildir for each class."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL
from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.files import PRIVATE_FILE, writing_to
from nbdesk.mail.compose import as_bytes, mbox_entry
from nbdesk.mail.identity import examine
from nbdesk.mail.record import Record
from nbdesk.scratch import staging_path
from nbdesk.store import ledger, occurrences
from nbdesk.store.database import advance
from nbdesk.task import Task
from nbdesk.workspace.export.manifest import fingerprint
from nbdesk.workspace.export.overwriting import EarlierExport
from nbdesk.workspace.export.targets import MAILBOX_SUFFIXES, Exported, Format, file_names
from nbdesk.workspace.importing.batches import ids_of
from nbdesk.workspace.importing.open_source import open_source
from nbdesk.workspace.labels.places import class_hash
from nbdesk.workspace.parsing import parallel
from nbdesk.workspace.snapshot import Snapshot

PRIVATE_FOLDER = 0o700


class _Original(NamedTuple):
    id: int
    content: bytes
    is_read: bool


def export_mail(snapshot: Snapshot, ids: Indices, out: Path, form: Format, overwrite: bool, task: Task) -> Exported:
    """Everything is written to a hidden folder first, so that nothing half done bears a final name."""
    if out.is_file():
        raise NbdeskError(f"{out} is a file, and mail is exported into a folder.")
    names = file_names(snapshot.catalog)
    exported_classes = snapshot.tally(snapshot.classes, ids)
    targets = {number: out / (names[number] + MAILBOX_SUFFIXES[form]) for number in exported_classes}
    classes_with_mail = snapshot.tally(snapshot.classes, snapshot.state.ids)
    in_use = {out / (names[number] + suffix) for number in classes_with_mail for suffix in MAILBOX_SUFFIXES.values()}
    is_wanted = np.zeros_like(snapshot.state.visible)
    is_wanted[ids] = True
    with writing_to(out):
        earlier = EarlierExport(snapshot, out, targets.values(), in_use, overwrite)
        earlier.check_targets(task)
        earlier.read(task)
        out.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        with staging_path(out) as staging:
            staging.mkdir()
            parts = {number: staging / f"{number}.part" for number in targets}
            counts = _write(snapshot, _originals(snapshot, is_wanted, earlier, task), parts, form)
            missing = np.flatnonzero(is_wanted).tolist()
            earlier.check_nothing_is_lost(len(missing))
            written = {targets[number]: fingerprint(parts[number], task) or "" for number in counts}
            removed, kept = earlier.sort_others(len(missing), task)
            earlier.check_targets(task)  # A mail program may have written there meanwhile.
            _note_exported(snapshot, ids, names)
            if written:
                earlier.manifest.announce(written)
                for number in counts:
                    _put_in_place(parts[number], targets[number])
                for index, mailbox in enumerate(removed):
                    mailbox.rename(staging / f"{index}.removed")
                earlier.manifest.confirm(written)

    def name_of(mailbox: Path) -> str:
        return mailbox.relative_to(out).as_posix()

    return Exported(
        {name_of(targets[number]): counts[number] for number in targets if counts[number]},
        missing,
        list(map(name_of, removed)),
        {name_of(mailbox): reason for mailbox, reason in kept.items()},
    )


def _write(
    snapshot: Snapshot, batches: Iterator[list[_Original]], parts: dict[int, Path], form: Format
) -> Counter[int]:
    """Adds each original to the mailbox of its class. Gives how many each has got."""
    add = _add_to_mbox if form == "mbox" else _add_to_maildir
    counts: Counter[int] = Counter()
    for batch in batches:
        by_class = defaultdict(list)
        for original in batch:
            by_class[int(snapshot.classes[original.id])].append(original)
        for number, originals in by_class.items():
            add(parts[number], originals)
            counts[number] += len(originals)
    return counts


def _originals(
    snapshot: Snapshot, is_wanted: NDArray[np.bool_], earlier: EarlierExport, task: Task
) -> Iterator[list[_Original]]:
    """Sources are searched by content, so an original is found wherever it has moved. Found ones cease to be wanted."""
    total = left = int(is_wanted.sum())
    for batch in parallel.batched(_records(snapshot, is_wanted, task), lambda record: record.content):
        task.report("Exporting", 1 - left / max(total, 1))
        noted = [examine(record) for record in batch]
        with snapshot.state.store.database.reading() as db:
            ids = ids_of(db, noted)
        found = []
        for record, filing in zip(batch, noted, strict=True):
            id_ = ids.get(filing.digest, 0)
            if id_ < len(is_wanted) and is_wanted[id_]:
                is_wanted[id_] = False
                content = as_bytes(record.content)
                found.append(_Original(id_, content, bool(filing.is_read)))
                earlier.see(content, is_exported=True)
            elif earlier.is_looking:
                earlier.see(as_bytes(record.content), is_exported=False)
        yield found
        left -= len(found)
        if not left and not earlier.is_looking:
            return


def _records(snapshot: Snapshot, is_wanted: NDArray[np.bool_], task: Task) -> Iterator[Record]:
    """Local sources come first, so that a server is asked only for what they lack."""
    store = snapshot.state.store
    for source in sorted(snapshot.catalog.sources, key=lambda source: source.account is not None):
        positions = []
        if source.account:
            with store.database.reading() as db:
                found = occurrences.positions(db, source.number, np.flatnonzero(is_wanted))
            positions = list({id_: position for id_, _, position in found}.values())
        try:
            yield from open_source(store, source).originals(positions, task)
        except Cancelled:
            raise
        except NbdeskError:  # What a lost source held is reported as missing.
            continue


def _add_to_mbox(path: Path, originals: list[_Original]) -> None:
    with path.open("ab") as mbox:
        mbox.writelines(mbox_entry(original.content) for original in originals)


def _add_to_maildir(path: Path, originals: list[_Original]) -> None:
    for name in ("cur", "new", "tmp"):
        (path / name).mkdir(parents=True, exist_ok=True)
    separator = "!" if os.name == "nt" else ":"  # Windows allows no colon in a file name.
    for original in originals:
        flags = "S" if original.is_read else ""  # for "seen"
        name = f"{int(time.time())}.{original.id}.nbdesk{separator}2,{flags}"
        (path / "cur" / name).write_bytes(original.content)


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
