"""Handing sorted mail back, as a mailbox for each class."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL
from nbdesk.errors import NbdeskError
from nbdesk.files import PRIVATE_FILE, writing_to
from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.marks import Mark
from nbdesk.scratch import staging_path
from nbdesk.store import ledger
from nbdesk.store.database import advance
from nbdesk.task import Task
from nbdesk.workspace.export import thunderbird_layout
from nbdesk.workspace.export.manifest import fingerprint
from nbdesk.workspace.export.originals import Original, originals
from nbdesk.workspace.export.overwriting import EarlierExport
from nbdesk.workspace.export.targets import MAILBOX_FORMATS, Exported, Format, mailbox_paths
from nbdesk.workspace.labels.places import class_hash
from nbdesk.workspace.snapshot import Snapshot

PRIVATE_FOLDER = 0o700


def export_mail(snapshot: Snapshot, ids: Indices, out: Path, form: Format, overwrite: bool, task: Task) -> Exported:
    """Everything is written to a hidden folder first, so that nothing half done bears a final name."""
    if out.is_file():
        raise NbdeskError(f"{out} is a file, and mail is exported into a folder.")
    paths = mailbox_paths(snapshot.catalog, form)
    exported_classes = snapshot.tally(snapshot.classes, ids)
    targets = {number: out / paths[number] for number in exported_classes}
    classes_with_mail = snapshot.tally(snapshot.classes, snapshot.state.ids)
    paths_in_any_format = [mailbox_paths(snapshot.catalog, each) for each in MAILBOX_FORMATS]
    in_use = {out / its_paths[number] for its_paths in paths_in_any_format for number in classes_with_mail}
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
            counts = _write(snapshot, originals(snapshot, is_wanted, earlier, task), parts, form)
            is_deleted = snapshot.state.ledger.deleted
            missing = np.flatnonzero(is_wanted & ~is_deleted).tolist()
            earlier.check_nothing_is_lost(len(missing))
            written = {targets[number]: fingerprint(parts[number], task) or "" for number in counts}
            removed, kept = earlier.sort_others(len(missing), task)
            earlier.check_targets(task)  # A mail program may have written there meanwhile.
            _note_exported(snapshot, ids, paths, form)
            if written:
                earlier.manifest.announce(written)
                for number in counts:
                    _put_in_place(parts[number], targets[number])
                for index, mailbox in enumerate(removed):
                    mailbox.rename(staging / f"{index}.removed")
                for mailbox in [*written, *removed]:
                    thunderbird_layout.tend_parents(out, mailbox)
                earlier.manifest.confirm(written)

    def name_of(mailbox: Path) -> str:
        return mailbox.relative_to(out).as_posix()

    return Exported(
        {name_of(targets[number]): counts[number] for number in targets if counts[number]},
        missing,
        list(map(name_of, removed)),
        {name_of(mailbox): reason for mailbox, reason in kept.items()},
        deleted=int((is_wanted & is_deleted).sum()),
    )


def _write(snapshot: Snapshot, batches: Iterator[list[Original]], parts: dict[int, Path], form: Format) -> Counter[int]:
    """Adds each original to the mailbox of its class. Gives how many each has got."""
    add = {"mbox": _add_to_mbox, "maildir": _add_to_maildir, "thunderbird": _add_to_thunderbird_mbox}[form]
    counts: Counter[int] = Counter()
    for batch in batches:
        by_class = defaultdict(list)
        for original in batch:
            by_class[int(snapshot.classes[original.id])].append(original)
        for number, of_class in by_class.items():
            add(parts[number], of_class)
            counts[number] += len(of_class)
    return counts


def _add_to_mbox(path: Path, batch: list[Original]) -> None:
    with path.open("ab") as mbox:
        mbox.writelines(mbox_entry(original.content, original.date) for original in batch)


def _add_to_thunderbird_mbox(path: Path, batch: list[Original]) -> None:
    _add_to_mbox(path, [one._replace(content=thunderbird_layout.with_status(one.content, one.marks)) for one in batch])


def _add_to_maildir(path: Path, batch: list[Original]) -> None:
    for name in ("cur", "new", "tmp"):
        (path / name).mkdir(parents=True, exist_ok=True)
    separator = "!" if os.name == "nt" else ":"  # Windows allows no colon in a file name.
    for original in batch:
        flags = "S" if original.marks & Mark.READ else ""  # for "seen"
        name = f"{int(time.time())}.{original.id}.nbdesk{separator}2,{flags}"
        (path / "cur" / name).write_bytes(original.content)


def _put_in_place(part: Path, target: Path) -> None:
    if part.is_file():
        with part.open("r+b") as file:
            os.fsync(file.fileno())
    if target.is_dir() or (part.is_dir() and target.exists()):  # Only a file can replace another in one step.
        target.rename(part.with_suffix(".replaced"))
    for directory in reversed(target.parents[: thunderbird_layout.MOST_LEVELS]):
        if not directory.is_dir():
            directory.mkdir(PRIVATE_FOLDER)
    part.chmod(PRIVATE_FILE if part.is_file() else PRIVATE_FOLDER)
    part.replace(target)


def _note_exported(snapshot: Snapshot, ids: Indices, paths: dict[int, str], form: Format) -> None:
    """The folder that an export puts mail in must not come back from there as its label."""
    ids = ids[snapshot.classes[ids] != NO_LABEL]
    names = {number: Path(path).stem if form == "mbox" else Path(path).name for number, path in paths.items()}
    by_class = np.array([class_hash(names.get(number, "")) for number in range(max(names) + 1)], np.uint64)
    with snapshot.state.store.database.writing() as db:
        advance(db, "revision")
        ledger.write(db, "exported", ids, by_class[snapshot.classes[ids]])
