"""How well a model did on a table that was only scored, by the labels that the table brought."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from nbdesk.mail.sources.walk import files
from nbdesk.mail.tables.columns import Columns
from nbdesk.task import Task
from nbdesk.workspace.bench.runs import Outcome
from nbdesk.workspace.catalog import UNSURE, Catalog, plain
from nbdesk.workspace.importing.records import records
from nbdesk.workspace.models import classify_files
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted, listing, quoted

MOST_LABELS_NAMED = 5
LONGEST_LABEL_NAMED = 30
ROWS_GLANCED_AT = 2000


@dataclass(frozen=True)
class Scorecard:
    outcome: Outcome | None  # None where no label is a class of the model. Its ids count the scored rows from 1.
    rows: int
    unsure: int  # of the rows in the outcome
    unlabelled: int
    unknown: dict[str, int]  # rows, by label that the model does not know

    def notes(self) -> list[str]:
        """What the accuracy leaves out, or hides."""
        notes = []
        if self.unsure:
            notes.append(
                f"For {counted(self.unsure, 'row')} the verdict is “{UNSURE}”, and the likeliest class counts."
            )
        if self.unknown:
            named = [quoted(label[:LONGEST_LABEL_NAMED]) for label in list(self.unknown)[:MOST_LABELS_NAMED]]
            if len(self.unknown) > MOST_LABELS_NAMED:
                named.append(f"{len(self.unknown) - MOST_LABELS_NAMED:,} more")
            lead = f"Left out: {counted(sum(self.unknown.values()), 'row')}" if self.outcome else "There is no accuracy"
            notes.append(f"{lead}, as the model has no class for {listing(named)}.")
        if self.unlabelled and self.outcome:
            notes.append(f"Left out: {counted(self.unlabelled, 'row')} with no label.")
        return notes

    def as_json(self) -> dict[str, Any]:
        outcome = self.outcome
        return {
            "rows": self.rows,
            "compared": len(outcome.truth) if outcome else 0,
            "accuracy": outcome.accuracy if outcome else None,
            "interval": outcome.interval if outcome else None,
            "classes": outcome.names if outcome else [],
            "confusion": outcome.confusion.tolist() if outcome else [],
            "unsure": self.unsure,
            "unlabelled": self.unlabelled,
            "unknown_labels": self.unknown,
        }


class Scorekeeper:
    """Takes note of labels and predictions, batch by batch. `meanings` gives the class for some label cells, or ""."""

    def __init__(self, meanings: Mapping[str, str] | None = None) -> None:
        self._meanings = meanings or {}
        self._rows = self._unsure = 0
        self._unknown: Counter[str] = Counter()
        self._spellings: dict[str, str] = {}  # the first of each unknown label
        self._names: list[str] = []
        self._columns: dict[str, int | None] = {}  # by label cell
        self._numbers: list[int] = []
        self._truth: list[int] = []
        self._predicted: list[int] = []

    def note(self, labels: Sequence[str | None], predictions: Sequence[Prediction], classifier: Classifier) -> None:
        first, self._rows = self._rows + 1, self._rows + len(labels)
        if not (any(labels) and classifier.trained):
            return
        self._names = classifier.names
        column_of = {name: column for column, name in enumerate(self._names)}
        for number, (label, prediction) in enumerate(zip(labels, predictions, strict=True), first):
            if not (label and prediction.predicted) or self._meanings.get(label) == "":
                continue
            if label not in self._columns:
                self._columns[label] = column_of.get(self._class_of(label, classifier.catalog))
            column = self._columns[label]
            if column is None:
                self._unknown[self._spellings.setdefault(plain(label), label)] += 1
                continue
            self._numbers.append(number)
            self._truth.append(column)
            self._predicted.append(column_of[prediction.predicted])
            if prediction.verdict == UNSURE:
                self._unsure += 1

    def scorecard(self) -> Scorecard | None:
        """None where nothing had a label."""
        if not (self._truth or self._unknown):
            return None
        outcome = None
        if self._truth:
            outcome = Outcome(self._names, np.array(self._numbers), np.array(self._truth), np.array(self._predicted))
        unlabelled = self._rows - len(self._truth) - self._unknown.total()
        return Scorecard(outcome, self._rows, self._unsure, unlabelled, dict(self._unknown.most_common()))

    def _class_of(self, label: str, catalog: Catalog) -> str:
        """As an import would read it: whatever its case and spacing, and through earlier mappings and renames."""
        mappings = [self._meanings, *(source.labelling.values for source in catalog.sources)]
        name = next((mapping[label] for mapping in mappings if label in mapping), label)
        found = catalog.find_class(name, or_former=True)
        return found.name if found else ""


def scorecard_of(
    paths: Sequence[Path],
    columns: Columns | None,
    classifier: Classifier,
    task: Task,
    meanings: Mapping[str, str] | None = None,
) -> Scorecard | None:
    """Score some files for their scorecard alone."""
    keeper = Scorekeeper(meanings)
    scored = classify_files.classify(paths, columns, lambda: classifier, classifier.catalog, task, None, keeper.note)
    for _ in scored:
        task.check()
    return keeper.scorecard()


def has_labels(paths: Sequence[Path], columns: Columns | None) -> bool:
    """A glance at the start of each path, which spares unlabelled files a second scoring."""
    for path in paths:
        with closing(records(path, files(path), classify_files.with_any_labels(columns))) as found:
            rows = takewhile(lambda record: record.cells, islice(found, ROWS_GLANCED_AT))
            if any(row.label for row in rows):
                return True
    return False


def notes_on_learned_rows(scored: Snapshot) -> list[str]:
    """For files that are only scored: a warning, if the model was trained on some of their rows."""
    state, teacher = scored.state, scored.model_source
    is_learned = np.isin(state.ledger.fingerprint[state.ids], teacher.ledger.fingerprint[teacher.examples.ids])
    if not is_learned.any():
        return []
    return [f"The model was trained on {int(is_learned.sum()):,} of these rows too, which flatters it."]
