"""Handing sorted mail back, as an mbox or a Maildir for each class."""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes.model import NO_LABEL
from nbdesk.errors import AlreadyExists, NbdeskError
from nbdesk.files import writing_to
from nbdesk.mail.compose import as_bytes
from nbdesk.mail.filing import examine
from nbdesk.mail.record import Record
from nbdesk.mail.sources import Reading, files
from nbdesk.mail.writers import mbox_entry
from nbdesk.store import ledger, messages
from nbdesk.store.database import advance
from nbdesk.task import Task
from nbdesk.text.runs import Indices
from nbdesk.workspace import workers
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.filing import class_hash
from nbdesk.workspace.phrases import counted, listing, safe_file_name
from nbdesk.workspace.snapshot import Snapshot

Format = Literal["mbox", "maildir", "csv"]


@dataclass(frozen=True)
class Exported:
    counts: dict[str, int]  # by file or folder written
    missing: list[int] = field(default_factory=list)  # messages whose originals are gone

    def summary(self) -> str:
        parts = [f"{count:,} to {name}" for name, count in self.counts.items()]
        text = f"Exported {counted(sum(self.counts.values()), 'message')}"
        if len(parts) == 1:
            text += f" to {next(iter(self.counts))}."
        else:
            text += f": {listing(parts)}." if 0 < len(parts) <= 8 else "."
        return text + f" {len(self.missing):,} missing, since their source has gone or changed." * bool(self.missing)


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


def check_targets(snapshot: Snapshot, targets: Iterable[Path], overwrite: bool) -> None:
    kept = [Path(source.path).resolve() for source in snapshot.catalog.sources] + [
        snapshot.state.store.folder.resolve()
    ]
    for target in targets:
        place = target.resolve()
        if clash := next((path for path in kept if place.is_relative_to(path) or path.is_relative_to(place)), None):
            raise NbdeskError(f"Writing {target} would change {clash}, which nbdesk reads. Choose another place.")
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise NbdeskError(f"{target} is neither a file nor a folder. Choose another place.")
        if target.exists() and not overwrite:
            raise AlreadyExists(f"{target} already exists.")


def export_mail(snapshot: Snapshot, ids: Indices, out: Path, form: Format, overwrite: bool, task: Task) -> Exported:
    """Everything is written to a hidden folder first, so that nothing half done bears a final name."""
    names = file_names(snapshot.catalog)
    targets = {pile: out / (names[pile] + ".mbox" * (form == "mbox")) for pile in snapshot.tally(snapshot.piles, ids)}
    if out.is_file():
        raise NbdeskError(f"{out} is a file, and mail is exported into a folder.")
    check_targets(snapshot, targets.values(), overwrite)
    for target in targets.values():
        if target.is_dir() and (form == "mbox" or not (target / "cur").is_dir()):
            raise NbdeskError(f"{target} is a folder that no export made. Choose another place.")
    is_wanted = np.zeros_like(snapshot.state.visible)
    is_wanted[ids] = True
    counts: Counter[int] = Counter()
    with writing_to(out):
        out.mkdir(0o700, parents=True, exist_ok=True)
        # Should we be killed, the suffix keeps imports, and Spotlight, out of what is left.
        with tempfile.TemporaryDirectory(prefix=".nbdesk-", suffix=".part.noindex", dir=out) as staging:
            parts = {pile: Path(staging, f"{pile}.part") for pile in targets}
            for batch in _originals(snapshot, is_wanted, task):
                for pile in {int(snapshot.piles[id_]) for id_, *_ in batch}:
                    originals = [original for original in batch if snapshot.piles[original[0]] == pile]
                    (_add_to_mbox if form == "mbox" else _add_to_maildir)(parts[pile], originals)
                    counts[pile] += len(originals)
            _note_exported(snapshot, ids, names)
            for pile in counts:
                _put_in_place(parts[pile], targets[pile])
    return Exported(
        {targets[pile].name: counts[pile] for pile in targets if counts[pile]}, np.flatnonzero(is_wanted).tolist()
    )


_Original = tuple[int, bytes, bool]  # id, content, whether it has been read


def _originals(snapshot: Snapshot, is_wanted: NDArray[np.bool_], task: Task) -> Iterator[list[_Original]]:
    """Sources are searched by content, so an original is found wherever it has moved. Found ones cease to be wanted."""
    total = left = int(is_wanted.sum())
    for batch in workers.batched(_records(snapshot.catalog), lambda record: record.content):
        task.report("Exporting", 1 - left / max(total, 1))
        noted = [examine(record) for record in batch]
        with snapshot.state.store.database.reading() as db:
            ids = messages.ids_of(db, [filing.digest for filing in noted])
        found = []
        for record, filing in zip(batch, noted, strict=True):
            if (id_ := ids.get(filing.digest, 0)) < len(is_wanted) and is_wanted[id_]:
                is_wanted[id_] = False
                found.append((id_, as_bytes(record.content), bool(filing.is_read)))
        yield found
        if not (left := left - len(found)):
            return


def _records(catalog: Catalog) -> Iterator[Record]:
    for source in catalog.sources:
        with suppress(NbdeskError):  # What a lost source held is reported as missing.
            for file in files(Path(source.path)):
                yield from (item for item in Reading(file, source.columns) if isinstance(item, Record))


def _add_to_mbox(path: Path, originals: list[_Original]) -> None:
    with path.open("ab") as mbox:
        mbox.writelines(mbox_entry(content) for _, content, _ in originals)


def _add_to_maildir(path: Path, originals: list[_Original]) -> None:
    for name in ("cur", "new", "tmp"):
        (path / name).mkdir(parents=True, exist_ok=True)
    for id_, content, is_read in originals:
        flags = f"{'!' if os.name == 'nt' else ':'}2,{'S' * is_read}"
        (path / "cur" / f"{int(time.time())}.{id_}.nbdesk{flags}").write_bytes(content)


def _put_in_place(part: Path, target: Path) -> None:
    if part.is_file():
        with part.open("r+b") as file:
            os.fsync(file.fileno())
    elif target.exists():
        target.rename(part.with_suffix(".replaced"))
    part.chmod(0o600 if part.is_file() else 0o700)
    part.replace(target)


def _note_exported(snapshot: Snapshot, ids: Indices, names: dict[int, str]) -> None:
    """The folder that an export puts mail in must not come back from there as its label."""
    ids = ids[snapshot.piles[ids] != NO_LABEL]
    by_class = np.array([class_hash(names.get(number, "")) for number in range(max(names) + 1)], np.uint64)
    with snapshot.state.store.database.writing() as db:
        advance(db, "revision")
        ledger.write(db, "exported", ids, by_class[snapshot.piles[ids]])
