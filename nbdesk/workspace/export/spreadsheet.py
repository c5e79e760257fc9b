"""Results as one CSV table: the original rows, with what nbdesk makes of each."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from nbdesk.arrays import Indices, Mask
from nbdesk.bayes.model import NO_LABEL
from nbdesk.files import replacing
from nbdesk.mail.sources.locations import legible
from nbdesk.store import messages, occurrences
from nbdesk.task import Task
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.export.targets import Exported
from nbdesk.workspace.export.top_words import top_words
from nbdesk.workspace.sanitise import safe_cell
from nbdesk.workspace.snapshot import ROWS_AT_ONCE, Snapshot
from nbdesk.workspace.wording import moment, sender_of

ADDED = ("label", "verdict", "probability", "top_words")
MAIL_COLUMNS = ("id", "date", "from", "subject", "folder")
_CELLS_AT_ONCE = 20_000  # A table of word counts has thousands in each row.


def export_table(snapshot: Snapshot, ids: Indices, out: Path, overwrite: bool, task: Task) -> Exported:
    check_file_target(snapshot, out, overwrite)
    is_wanted = np.zeros_like(snapshot.state.visible)
    is_wanted[ids] = True
    with snapshot.state.store.database.reading() as db:
        in_tables = occurrences.in_tables(db, [source.number for source in snapshot.catalog.sources])
    mail = ids[~np.isin(ids, in_tables)]
    columns = _original_columns(snapshot.catalog, has_mail=len(mail) > 0)
    taken = {name.casefold() for name in columns}
    added = [f"nbdesk_{name}" if name in taken else name for name in ADDED]
    rows = chain(_table_rows(snapshot, is_wanted), _mail_rows(snapshot, mail))
    rows_at_once = max(_CELLS_AT_ONCE // len([*columns, *added]), 1)
    count = 0
    with replacing(out) as file:
        words = top_words(snapshot, ids, task)
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # Excel knows UTF-8 by its byte order mark.
        writer = csv.writer(text)
        writer.writerow(map(safe_cell, [*columns, *added]))
        while batch := list(islice(rows, rows_at_once)):
            task.report("Exporting", count / len(ids))
            results = _results(snapshot, np.array([id_ for id_, _ in batch]))
            for (id_, cells), result in zip(batch, results, strict=True):
                original = [cells.get(name, "") for name in columns]
                writer.writerow(map(safe_cell, [*original, *result, words[id_]]))
            count += len(batch)
        text.detach()
    return Exported({out.name: count})


def _original_columns(catalog: Catalog, has_mail: bool) -> list[str]:
    """The columns of every imported table, each once, and then those for mail."""
    names = [name for source in catalog.sources for header in source.headers.values() for name in header]
    if has_mail:
        names += MAIL_COLUMNS
    return list(dict.fromkeys(names))


def _table_rows(snapshot: Snapshot, is_wanted: Mask) -> Iterator[tuple[int, dict[str, str]]]:
    with snapshot.state.store.database.reading() as db:
        for source in snapshot.catalog.sources:
            for id_, path, cells in occurrences.table_rows(db, source.number):
                if id_ < len(is_wanted) and is_wanted[id_]:
                    yield id_, dict(zip(source.headers.get(legible(path), ()), cells, strict=False))


def _mail_rows(snapshot: Snapshot, ids: Indices) -> Iterator[tuple[int, dict[str, str]]]:
    for start in range(0, len(ids), ROWS_AT_ONCE):
        some = ids[start : start + ROWS_AT_ONCE]
        with snapshot.state.store.database.reading() as db:
            found, homes = messages.read(db, some), messages.homes(db, some)
        for id_ in sorted(found):
            message = found[id_]
            date = f"{moment(message.date):%Y-%m-%d %H:%M:%S}" if message.date else ""
            cells = str(id_), date, sender_of(message), message.subject, homes[id_].folder
            yield id_, dict(zip(MAIL_COLUMNS, cells, strict=True))


def _results(snapshot: Snapshot, ids: Indices) -> Iterator[tuple[str, str, str]]:
    """The label, the verdict and the probability of each."""
    name_of, guesses = snapshot.catalog.name_of, snapshot.guesses.take(ids)
    labels, verdicts = snapshot.state.labels[ids].tolist(), snapshot.verdicts[ids].tolist()
    for label, verdict, predicted, confidence in zip(
        labels, verdicts, guesses.predicted.tolist(), guesses.confidence.tolist(), strict=True
    ):
        probability = "" if predicted == NO_LABEL else f"{confidence:.4f}"
        yield name_of(label) or "", name_of(verdict) or UNSURE, probability
