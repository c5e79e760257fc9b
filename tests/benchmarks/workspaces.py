"""Teaching nbdesk and asking it, through its public API and with its default settings."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nbdesk import Labelling, SavedModel, Workspace
from nbdesk.mail.compose import mbox_entry
from nbdesk.workspace.models.classifier import Prediction
from tests.benchmarks.splits import Item, labels_of


@contextmanager
def taught_with(items: list[Item]) -> Iterator[Workspace]:
    with Workspace.temporary() as workspace, TemporaryDirectory() as scratch:
        if items[0].is_mail:
            for label in set(labels_of(items)):
                _write_mbox(Path(scratch, f"{label}.mbox"), [item for item in items if item.label == label])
            workspace.import_mail(scratch, Labelling("folders"))
        else:
            table = Path(scratch, "labelled.csv")
            _write_table(table, "label", labels_of(items), items)
            workspace.import_mail(table)
        yield workspace


def add_unlabelled(workspace: Workspace, items: list[Item]) -> None:
    with _file_without_labels(items) as path:
        workspace.import_mail(path)


def classified(model: Workspace | SavedModel, items: list[Item]) -> list[Prediction]:
    with _file_without_labels(items) as path:
        return list(model.classify(path))


@contextmanager
def model_file_of(workspace: Workspace) -> Iterator[SavedModel]:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "model.nbdesk")
        workspace.save_model(path)
        yield SavedModel(path)


@contextmanager
def _file_without_labels(items: list[Item]) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        if items[0].is_mail:
            path = Path(scratch, "unlabelled.mbox")
            _write_mbox(path, items)
        else:
            path = Path(scratch, "unlabelled.csv")
            _write_table(path, "id", list(range(len(items))), items)
        yield path


def _write_mbox(path: Path, items: list[Item]) -> None:
    # A corpus's message still ends with the blank line of the mbox that it came from.
    path.write_bytes(b"".join(mbox_entry(item.content.removesuffix(b"\n")) for item in items))


def _write_table(path: Path, heading: str, first_column: list, items: list[Item]) -> None:
    texts = [item.content.decode() for item in items]
    with path.open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([(heading, "text"), *zip(first_column, texts, strict=True)])
