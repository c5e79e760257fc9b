"""Results as one CSV table: the original rows, with what nbdesk makes of each."""

import csv
import io
import re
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
from nbdesk.text.tokenizer import folded
from nbdesk.threads import in_parallel
from nbdesk.workspace.catalog import UNSURE
from nbdesk.workspace.export.mailboxes import Exported
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.models.classifier import Classifier
from nbdesk.workspace.snapshot import ROWS_AT_ONCE, Snapshot
from nbdesk.workspace.wording import moment, sender_of

TOP_WORDS = 5
MOST_SHARES_AT_ONCE = 400_000  # tokens × classes
ADDED = ("label", "verdict", "probability", "top_words")
MAIL_COLUMNS = ("id", "date", "from", "subject", "folder")

# By field. Tokens of the others mean nothing without an explanation.
_IS_SEEN = np.isin(list(Field), (Field.BODY, Field.SUBJECT, Field.HIDDEN, Field.SENDER, Field.LINK, Field.COLUMN))
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_AFTER_SEPARATOR = re.compile(r"""([;\t\r\n][\s;"]*+)([=+\-@＝＋－＠])?""")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.

    One that splits at semicolons or tabs overlooks our quotes, so a cell may also start after those, or a line break.
    """
    cell = _AFTER_SEPARATOR.sub(_with_apostrophe, cell)
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _with_apostrophe(found: re.Match[str]) -> str:
    separator, sign = found.groups()
    return f"{separator}'{sign}" if sign else separator


def export_table(snapshot: Snapshot, ids: Indices, out: Path, overwrite: bool, task: Task) -> Exported:
    check_file_target(snapshot, out, overwrite)
    catalog, is_wanted = snapshot.catalog, np.zeros_like(snapshot.state.visible)
    is_wanted[ids] = True
    mail = np.setdiff1d(ids, [id_ for id_, _ in _table_rows(snapshot, is_wanted)]).astype(np.intp)
    headers = [header for source in catalog.sources for header in source.headers.values()]
    columns = list(dict.fromkeys([*(name for header in headers for name in header), *MAIL_COLUMNS * bool(len(mail))]))
    taken = {name.casefold() for name in columns}
    added = [f"nbdesk_{name}" if name in taken else name for name in ADDED]
    rows, count = chain(_table_rows(snapshot, is_wanted), _mail_rows(snapshot, mail)), 0
    with replacing(out) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # Excel knows UTF-8 by its byte order mark.
        writer = csv.writer(text)
        writer.writerow(map(as_text, [*columns, *added]))
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            task.report("Exporting", count / len(ids))
            results = _results(snapshot, np.unique([id_ for id_, _ in batch]))
            writer.writerows(
                map(as_text, [*(cells.get(name, "") for name in columns), *results[id_]]) for id_, cells in batch
            )
            count += len(batch)
        text.detach()
    return Exported({out.name: count})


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
    name_of, guesses = snapshot.catalog.name_of, snapshot.guesses
    return {
        id_: [
            name_of(snapshot.state.labels[id_]) or "",
            name_of(snapshot.verdicts[id_]) or UNSURE,
            f"{guesses.confidence[id_]:.4f}" if guesses.predicted[id_] >= 0 else "",
            top_words,
        ]
        for some, found in in_parallel(partial(_top_words, snapshot.classifier), _in_small_blocks(snapshot, ids))
        for id_, top_words in zip(some.tolist(), found, strict=True)
    }


def _in_small_blocks(snapshot: Snapshot, ids: Indices) -> Iterator[tuple[Indices, Block]]:
    width = max(1, len(snapshot.classifier.classes))
    for some, block in snapshot.state.store.corpus(ids):
        count = min(len(block), 1 + len(block.tokens) * width // MOST_SHARES_AT_ONCE)
        yield from ((some[rows], block.take(rows)) for rows in np.array_split(np.arange(len(block)), count))


def _top_words(classifier: Classifier, block: Block) -> list[str]:
    """For each message, the words that most favour its predicted class over the runner-up."""
    if not classifier.trained:
        return [""] * len(block)
    ranking = np.argsort(-classifier.scores(block).values, axis=1, kind="stable")
    tokens = np.flatnonzero(_IS_SEEN[block.fields] & (block.words.shapes != Shape.SYMBOL)[block.tokens])
    by_token, rows = classifier.trained.model.breakdown(block).by_token, block.rows[tokens]
    pulls = by_token[tokens, ranking[rows, 0]] - by_token[tokens, ranking[rows, 1]]
    _, firsts, same = np.unique(block.words.keys[block.tokens[tokens]] | rows, return_index=True, return_inverse=True)
    totals = np.bincount(same, pulls)
    ranked = firsts[totals > 0][np.lexsort((-totals[totals > 0], rows[firsts[totals > 0]]))]
    written, by_row = (
        block.words.written,
        pieces(block.tokens[tokens[ranked]], np.bincount(rows[ranked], minlength=len(block))),
    )
    return [", ".join(folded([written[word] for word in words[:TOP_WORDS].tolist()])) for words in by_row]
