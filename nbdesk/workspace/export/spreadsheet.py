"""Results as one CSV table: the original rows, with what nbdesk makes of each."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices, pieces
from nbdesk.files import replacing
from nbdesk.mail.sources.locations import legible
from nbdesk.store import occurrences
from nbdesk.task import Task
from nbdesk.text.block import Block, Shape
from nbdesk.text.keys import Field
from nbdesk.text.spelling import folded
from nbdesk.threads import in_parallel
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.export.targets import Exported
from nbdesk.workspace.models.classifier import Classifier
from nbdesk.workspace.sanitise import safe_cell
from nbdesk.workspace.snapshot import ROWS_AT_ONCE, Snapshot
from nbdesk.workspace.wording import moment, sender_of

TOP_WORDS = 5
MOST_SHARES_AT_ONCE = 400_000  # tokens × classes
ADDED = ("label", "verdict", "probability", "top_words")
MAIL_COLUMNS = ("id", "date", "from", "subject", "folder")

# By field. Tokens of the others mean nothing without an explanation.
_IS_SEEN = np.isin(list(Field), (Field.BODY, Field.SUBJECT, Field.HIDDEN, Field.SENDER, Field.LINK, Field.COLUMN))


def export_table(snapshot: Snapshot, ids: Indices, out: Path, overwrite: bool, task: Task) -> Exported:
    check_file_target(snapshot, out, overwrite)
    is_wanted = np.zeros_like(snapshot.state.visible)
    is_wanted[ids] = True
    table_ids = [id_ for id_, _ in _table_rows(snapshot, is_wanted)]
    mail_ids = np.setdiff1d(ids, table_ids).astype(np.intp)
    columns = _original_columns(snapshot.catalog, has_mail=len(mail_ids) > 0)
    taken = {name.casefold() for name in columns}
    added = [f"nbdesk_{name}" if name in taken else name for name in ADDED]
    rows = chain(_table_rows(snapshot, is_wanted), _mail_rows(snapshot, mail_ids))
    count = 0
    with replacing(out) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # Excel knows UTF-8 by its byte order mark.
        writer = csv.writer(text)
        writer.writerow(map(safe_cell, [*columns, *added]))
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            task.report("Exporting", count / len(ids))
            results = _results(snapshot, np.unique([id_ for id_, _ in batch]))
            for id_, cells in batch:
                original = [cells.get(name, "") for name in columns]
                writer.writerow(map(safe_cell, original + results[id_]))
            count += len(batch)
        text.detach()
    return Exported({out.name: count})


def _original_columns(catalog: Catalog, has_mail: bool) -> list[str]:
    """The columns of every imported table, each once, and then those for mail."""
    names = [name for source in catalog.sources for header in source.headers.values() for name in header]
    if has_mail:
        names += MAIL_COLUMNS
    return list(dict.fromkeys(names))


def _table_rows(snapshot: Snapshot, is_wanted: NDArray[np.bool_]) -> Iterator[tuple[int, dict[str, str]]]:
    with snapshot.state.store.database.reading() as db:
        for source in snapshot.catalog.sources:
            for id_, path, cells in occurrences.table_rows(db, source.number):
                if id_ < len(is_wanted) and is_wanted[id_]:
                    yield id_, dict(zip(source.headers.get(legible(path), ()), cells, strict=False))


def _mail_rows(snapshot: Snapshot, ids: Indices) -> Iterator[tuple[int, dict[str, str]]]:
    for row in snapshot.rows(ids):
        message = row.message
        date = f"{moment(message.date):%Y-%m-%d %H:%M:%S}" if message.date else ""
        cells = str(row.id), date, sender_of(message), message.subject, row.folder
        yield row.id, dict(zip(MAIL_COLUMNS, cells, strict=True))


def _results(snapshot: Snapshot, ids: Indices) -> dict[int, list[str]]:
    """The cells of the ADDED columns, by id."""
    name_of, guesses = snapshot.catalog.name_of, snapshot.guesses
    find_top_words = partial(_top_words, snapshot.classifier)
    results = {}
    for block_ids, block_words in in_parallel(find_top_words, _in_small_blocks(snapshot, ids)):
        for id_, top_words in zip(block_ids.tolist(), block_words, strict=True):
            label = name_of(snapshot.state.labels[id_]) or ""
            verdict = name_of(snapshot.verdicts[id_]) or UNSURE
            probability = f"{guesses.confidence[id_]:.4f}" if guesses.predicted[id_] >= 0 else ""
            results[id_] = [label, verdict, probability, top_words]
    return results


def _in_small_blocks(snapshot: Snapshot, ids: Indices) -> Iterator[tuple[Indices, Block]]:
    width = max(1, len(snapshot.classifier.classes))
    for some, block in snapshot.state.corpus(ids):
        count = min(len(block), 1 + len(block.tokens) * width // MOST_SHARES_AT_ONCE)
        yield from ((some[rows], block.take(rows)) for rows in np.array_split(np.arange(len(block)), count))


def _top_words(classifier: Classifier, block: Block) -> list[str]:
    """For each message, the words that most favour its predicted class over the runner-up."""
    if not classifier.trained:
        return [""] * len(block)
    ranking = np.argsort(-classifier.scores(block).values, axis=1, kind="stable")
    is_symbol = (block.words.shapes == Shape.SYMBOL)[block.tokens]
    places = np.flatnonzero(_IS_SEEN[block.fields] & ~is_symbol)
    words, rows = block.tokens[places], block.rows[places]
    predicted, runner_up = ranking[rows, 0], ranking[rows, 1]
    by_token = classifier.trained.model.breakdown(block).by_token
    pulls = by_token[places, predicted] - by_token[places, runner_up]

    # A word's key leaves its low bits free for the row, so one number stands for a word in a message.
    _, firsts, group_of = np.unique(block.words.keys[words] | rows, return_index=True, return_inverse=True)
    totals = np.bincount(group_of, pulls)
    firsts, totals = firsts[totals > 0], totals[totals > 0]
    ranked = firsts[np.lexsort((-totals, rows[firsts]))]  # by message, and the strongest first
    by_message = pieces(words[ranked], np.bincount(rows[ranked], minlength=len(block)))
    written = block.words.written
    return [", ".join(folded([written[word] for word in found[:TOP_WORDS].tolist()])) for found in by_message]
