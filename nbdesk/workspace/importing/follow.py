"""Looking at followed sources for what has changed."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from nbdesk.errors import Cancelled, DamagedWorkspace, NbdeskError
from nbdesk.mail.sources.interface import Look, MailSource, SourceGone
from nbdesk.mail.sources.local import FILE, LocalSource
from nbdesk.store import history, occurrences, source_parts
from nbdesk.store.source_parts import StoredMemory
from nbdesk.store.store import Store
from nbdesk.store.turns import Busy
from nbdesk.task import Task
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.importing import pipeline
from nbdesk.workspace.importing.open_source import at_work_on
from nbdesk.workspace.importing.reading import Reading
from nbdesk.workspace.importing.receipt import Receipt


def follow(
    store: Store, sources: Sequence[Source], task: Task, seconds_quiet: float
) -> tuple[Receipt, dict[int, NbdeskError]]:
    """Also gives the error of each source, by number, that could not be read. One does not stop the others.

    With `seconds_quiet`, no other nbdesk is waited for.
    """
    receipt, troubles = Receipt(), {}
    for source in _without_unchanged_files(store, sources):
        try:
            with at_work_on(store, source, task, waits=not seconds_quiet) as opened:
                look_at(store, source, opened, task, receipt, seconds_quiet)
        except SourceGone:  # Its messages and labels stay.
            receipt.gone.append(source.path)
        except Busy:
            continue
        except Cancelled:
            receipt.cancelled = True
        except DamagedWorkspace:
            raise
        except NbdeskError as error:
            receipt.problems.append(str(error))
            troubles[source.number] = error
        if receipt.cancelled:
            break
    return receipt, troubles


def _without_unchanged_files(store: Store, sources: Sequence[Source]) -> Sequence[Source]:
    """`import *.eml` makes thousands of sources of one file each. Passing one over needs no turn and no transaction."""
    with store.database.reading() as db:
        if occurrences.has_unsettled(db):  # A look at any source settles them.
            return sources
        cursors = source_parts.cursors_by_source(db, [source.number for source in sources if not source.account], FILE)

    def is_unchanged(source: Source) -> bool:
        cursor = cursors.get(source.number)
        return cursor is not None and LocalSource(Path(source.path), source.columns).is_one_file_as_read(cursor)

    return [source for source in sources if not is_unchanged(source)]


def look_at(
    store: Store, source: Source, opened: MailSource, task: Task, receipt: Receipt, seconds_quiet: float = 0
) -> None:
    """The caller is `at_work_on` the source. Where nothing has changed, nothing is written."""
    memory = StoredMemory(store.database, source.number)
    look = Look(memory, lambda share: task.report(f"Reading {source.name}", share), seconds_quiet=seconds_quiet)
    changes = opened.changes(look)
    first = next(changes, None)
    with store.database.reading() as db:
        if first is None and not occurrences.has_unsettled(db):
            return
        step = history.step_that_made(db, source.key)
    reading = Reading(store, [source], False, f"Read new mail in {source.name}", step)
    all_changes = chain([] if first is None else [first], changes)
    pipeline.run(reading, ((source.number, change) for change in all_changes), task, receipt)
