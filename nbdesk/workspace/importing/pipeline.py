"""The one way in, for imports and for followed sources alike:

    a source's changes → batches → parsed, on worker processes → stored → labels settled

Each batch is a transaction, or a few batches of a table are, so whatever stops a reading, the work so far is kept.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from msgspec.structs import replace

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.store import occurrences
from nbdesk.task import Task
from nbdesk.workspace.importing.batches import Batch, Sourced, batches
from nbdesk.workspace.importing.reading import Reading
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.storing import BatchWriter
from nbdesk.workspace.labels import renames, settle
from nbdesk.workspace.parsing import parallel
from nbdesk.workspace.parsing.batch import Parsed

TABLE_BATCHES_A_TRANSACTION = 8


def run(reading: Reading, changes: Iterable[Sourced], task: Task, receipt: Receipt) -> None:
    """What was done is added to `receipt`, also where an error ends the reading."""
    with reading.editing() as editor:
        older_classes, holds_numbers = set(editor.catalog.classes), editor.catalog.content != "text"
    to_parse = (
        (batch, [one.record.content for one in batch.unknown])
        for batch in batches(reading.store.database, changes, holds_numbers)
    )
    spellings: Counter[str] = Counter()
    try:
        with closing(parallel.parse_all(to_parse, True, task)) as results:
            for some in _by_transaction(results):
                with reading.editing() as editor:
                    writer = BatchWriter(editor, reading)
                    for batch, parsed in some:
                        writer.write(batch, parsed)
                receipt.add(writer.receipt)
                spellings += writer.spellings
        _settle(reading, receipt)
        if reading.is_import:
            _respell(reading, spellings, older_classes)
        reading.finish()
    except Cancelled:
        receipt.cancelled = True
        with suppress(Cancelled):  # Its import has been undone.
            _settle(reading, receipt)


def _by_transaction(results: Iterable[tuple[Batch, Parsed]]) -> Iterator[list[tuple[Batch, Parsed]]]:
    """A batch of a table's rows is read in less time than a commit takes."""
    some = []
    try:
        for batch, parsed in results:
            some.append((batch, parsed))
            ends_in_a_table = bool(batch.sightings and batch.sightings[-1].record.cells)
            if not ends_in_a_table or len(some) == TABLE_BATCHES_A_TRANSACTION:
                yield some
                some = []
    except (NbdeskError, KeyboardInterrupt):  # What was read until then is kept.
        if some:
            yield some
        raise
    if some:
        yield some


def _settle(reading: Reading, receipt: Receipt) -> None:
    with reading.editing() as editor:
        renames.follow_renames(editor.change.db)
    while True:
        with reading.editing() as editor:
            if not occurrences.has_unsettled(editor.change.db):
                return
            relabelled = settle.settle_some(editor, reading.is_import)
        receipt.relabelled += int((relabelled <= reading.last_older_id).sum())


def _respell(reading: Reading, spellings: Counter[str], older_classes: set[int]) -> None:
    """Give each new class the commonest of its spellings."""
    done = set(older_classes)
    with reading.editing() as editor:
        for name, _ in spellings.most_common():
            found = editor.catalog.find_class(name)
            if found and found.number not in done:
                done.add(found.number)
                editor.put(replace(found, name=name.strip()))
