"""Finds the originals of messages. Sources are searched by content, so each is found wherever it has moved."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.mail.compose import as_bytes
from nbdesk.mail.identity import examine
from nbdesk.mail.record import Record
from nbdesk.mail.sources.thunderbird.reader import leftovers
from nbdesk.mail.sources.walk import SourceFile, files
from nbdesk.store import occurrences
from nbdesk.task import Task
from nbdesk.workspace.export.overwriting import EarlierExport
from nbdesk.workspace.importing.batches import ids_of
from nbdesk.workspace.importing.open_source import open_source
from nbdesk.workspace.parsing import parallel
from nbdesk.workspace.snapshot import Snapshot


class Original(NamedTuple):
    id: int
    content: bytes
    marks: int
    date: int  # in seconds; 0 where it has none


def originals(
    snapshot: Snapshot, is_wanted: NDArray[np.bool_], earlier: EarlierExport, task: Task
) -> Iterator[list[Original]]:
    """Some at a time. Those that are found cease to be wanted."""
    ledger = snapshot.state.ledger
    total = left = int(is_wanted.sum())
    stages = (_records(snapshot, is_wanted, task), False), (_leftovers(snapshot), True)
    for records, are_leftovers in stages:
        for batch in parallel.batched(records, lambda record: record.content):
            task.report("Exporting", 1 - left / max(total, 1))
            examined = [examine(record) for record in batch]
            with snapshot.state.store.database.reading() as db:
                ids = ids_of(db, examined)
            found = []
            for record, one in zip(batch, examined, strict=True):
                id_ = ids.get(one.digest, 0)
                if id_ < len(is_wanted) and is_wanted[id_]:
                    is_wanted[id_] = False
                    content = as_bytes(record.content)
                    marks = int(ledger.marks[id_]) if are_leftovers else one.marks
                    found.append(Original(id_, content, marks, int(ledger.date[id_])))
                    earlier.see(content, is_exported=True)
                elif earlier.is_looking and not are_leftovers:  # A leftover will not last, so it vouches for nothing.
                    earlier.see(as_bytes(record.content), is_exported=False)
            yield found
            left -= len(found)
            if not left and not earlier.is_looking:
                return
        if not left:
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


def _leftovers(snapshot: Snapshot) -> Iterator[Record]:
    """Mail that was moved to a folder of which Thunderbird keeps no copy may still lie in the one that it left."""
    found: list[SourceFile] = []
    for source in snapshot.catalog.sources:
        if not source.account:
            with suppress(NbdeskError):
                found += files(Path(source.path))
    for file in found:
        yield from leftovers(file)
