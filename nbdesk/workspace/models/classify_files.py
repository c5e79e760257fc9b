"""Scoring files without storing them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from operator import attrgetter
from pathlib import Path

from msgspec.structs import asdict, replace

from nbdesk.errors import NbdeskError
from nbdesk.mail.identity import looks_like_message
from nbdesk.mail.message import Message
from nbdesk.mail.mime.parse import parse
from nbdesk.mail.record import Record
from nbdesk.mail.sources.walk import files
from nbdesk.mail.stamp import stamp
from nbdesk.mail.tables.columns import Columns, ColumnsToScore
from nbdesk.task import Task
from nbdesk.text.nltk_tokenizers import tokenize_with
from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.records import check_kind, records
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.parsing import parallel
from nbdesk.workspace.parsing.batch import facts_of

HEAD_BYTES = 8192  # enough to tell a raw message from plain text
BATCHES_AHEAD = 6  # so that the workers have mail to parse while a model is being trained

# Is told of each batch: the label cells of its rows, their predictions, and who made those.
OnBatch = Callable[[Sequence[str | None], Sequence[Prediction], Classifier], None]


def without_labels(columns: Columns | None) -> Columns:
    return replace(columns or Columns(), label="")


def with_any_labels(columns: Columns | None) -> Columns:
    return ColumnsToScore(**asdict(columns or Columns()))


def classify(
    paths: Sequence[Path],
    columns: Columns | None,
    classifier_of: Callable[[], Classifier],
    catalog: Catalog,
    task: Task,
    receipt: Receipt | None = None,
    on_batch: OnBatch | None = None,
) -> Iterator[tuple[str, Prediction]]:
    """The subject and the prediction of every message or row, in order, duplicates too. `receipt` notes the rest."""
    found = [(path, files(path)) for path in paths]
    to_read = with_any_labels(columns)

    def all_records() -> Iterator[Record]:
        for path, its_files in found:
            for index, record in enumerate(records(path, its_files, to_read, receipt)):
                if not index and catalog.sources:
                    check_kind(path.name, record.content, catalog.content)
                yield record

    batches = (
        ([record.label for record in batch], [record.content for record in batch])
        for batch in parallel.batched(all_records(), attrgetter("content"))
    )
    trained = cache(classifier_of)
    with closing(parallel.parse_all(batches, False, task, BATCHES_AHEAD, catalog.tokenizer, trained)) as results:
        for labels, parsed in results:
            classifier = trained()
            predictions = classifier.predict(parsed.block, parsed.facts)
            if on_batch:
                on_batch(labels, predictions, classifier)
            yield from zip(parsed.subjects, predictions, strict=True)


def one_message(path: Path) -> Message:
    with closing(records(path, files(path), without_labels(None))) as found:
        first = next(found)
        if next(found, None):
            raise NbdeskError(f"{path} holds several messages. Import it, or classify it, instead.")
    return parse(first.content)


def typed_message(text: str) -> Message:
    """Plain text, or a whole raw message."""
    raw = text.encode(errors="replace")
    if looks_like_message(raw.lstrip()[:HEAD_BYTES]):
        return parse(raw.lstrip())
    return Message(text=raw.decode().replace("\r\n", "\n").replace("\r", "\n"))


def stamped(raw: bytes, classifier: Classifier) -> bytes:
    """A message with its verdict in X-Nbdesk-* headers."""
    if not raw.strip():
        raise NbdeskError("It is empty.")
    message = parse(raw)
    check_kind("It", message, classifier.catalog.content)
    (prediction,) = classifier.predict(tokenize_with(classifier.catalog.tokenizer, [message]), facts_of([message]))
    headers = {"X-Nbdesk-Verdict": prediction.verdict}
    if prediction.predicted:
        headers |= {"X-Nbdesk-Predicted": prediction.predicted, "X-Nbdesk-Probability": f"{prediction.confidence:.4f}"}
    return stamp(raw, headers | ({"X-Nbdesk-Decided-By": prediction.decided_by} if prediction.decided_by else {}))
