"""Results as one CSV table: the original rows, with what nbdesk makes of each."""

import csv
import io
import math
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nbdesk.files import replacing
from nbdesk.mail.folders import legible
from nbdesk.store import occurrences
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import Field
from nbdesk.text.runs import Indices
from nbdesk.text.tokenizer import folded
from nbdesk.workspace.catalog import UNSURE
from nbdesk.workspace.classifier import Classifier
from nbdesk.workspace.exporting import Exported, check_targets
from nbdesk.workspace.phrases import moment, sender_of
from nbdesk.workspace.snapshot import ROWS_AT_ONCE, Snapshot

TOP_WORDS = 5
ADDED = ("label", "verdict", "probability", "top_words")
MAIL_COLUMNS = ("id", "date", "from", "subject", "folder")

# By field. Tokens of the others mean nothing without an explanation.
_IS_SEEN = np.isin(list(Field), (Field.BODY, Field.SUBJECT, Field.HIDDEN, Field.SENDER, Field.LINK, Field.COLUMN))
_WORD = re.compile(r"\w")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def export_table(snapshot: Snapshot, ids: Indices, out: Path, overwrite: bool, task: Task) -> Exported:
    check_targets(snapshot, [out], overwrite)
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
        for some, block in snapshot.state.store.corpus(ids)
        for id_, top_words in zip(some.tolist(), _top_words(snapshot.classifier, block), strict=True)
    }


def _top_words(classifier: Classifier, block: Block) -> list[str]:
    """For each message, the words that most favour its predicted class over the runner-up."""
    if not classifier.trained:
        return [""] * len(block)
    ranking, found = np.argsort(-classifier.scores(block).values, axis=1, kind="stable"), []
    for (predicted, rival, *_), one in zip(ranking.tolist(), _one_by_one(block), strict=True):
        by_token = classifier.trained.model.breakdown(one).by_token
        pulls = (by_token[:, predicted] - by_token[:, rival]) * _IS_SEEN[one.fields]
        _, firsts, same = np.unique(one.words.keys[one.tokens], return_index=True, return_inverse=True)
        totals = np.bincount(same, pulls)
        ranked = (one.words.written[one.tokens[firsts[i]]] for i in np.argsort(-totals) if totals[i] > 0)
        found.append(", ".join(folded(list(islice(filter(_WORD.search, ranked), TOP_WORDS)))))
    return found


def _one_by_one(block: Block) -> Iterator[Block]:
    """Each message as a block of its own. Taking costs as much as a block has words, so it goes in two steps."""
    for rows in np.array_split(np.arange(len(block)), math.isqrt(len(block))):
        some = block.take(rows)
        yield from (some.take(np.array([row])) for row in range(len(some)))
