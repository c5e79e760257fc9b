"""Adding, following and removing sources."""

import os
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from nbdesk.errors import DamagedWorkspace, NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.record import Record
from nbdesk.mail.sources.walk import SourceFile, files
from nbdesk.mail.tables.columns import Columns
from nbdesk.store import history, occurrences
from nbdesk.store.database import advance
from nbdesk.store.occurrences import Bookmark
from nbdesk.store.purge import sweep
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.workspace.catalog import Catalog, Source
from nbdesk.workspace.edits import Editor, TooManyClasses, editing, storable
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.records import check_exists, check_kind, is_numbers, records
from nbdesk.workspace.importing.run import Import
from nbdesk.workspace.importing.scan import Finder, Plan
from nbdesk.workspace.wording import counted


def add(
    store: Store,
    catalog: Catalog,
    paths: Sequence[Path],
    labelling: Labelling | None,
    columns: Columns | None,
    task: Task,
) -> Receipt:
    """Every path is tried before anything is changed."""
    tried: dict[Path, tuple[Path, list[SourceFile], Record]] = {}
    for given in paths:
        task.report(f"Opening {given.name}")
        check_exists(given)
        known = _source_at(catalog, given)
        path = Path(known.path) if known and Path(known.path).exists() else _absolute(given)
        found = files(path)
        with closing(records(given, found, columns or (known.columns if known else Columns()))) as stream:
            tried[path.resolve()] = path, found, next(stream)
    if not tried:
        raise NbdeskError("Name a file or folder to import.")
    description = f"Import {path.name if len(tried) == 1 else counted(len(tried), 'source')}"
    with editing(store, description) as editor:
        history.forget_undone(editor.change.db)
        if labelling and labelling.kind == "one":
            editor.number_for(labelling.name, or_former=True)
        plans = [_plan(editor, *trial, labelling, columns) for trial in tried.values()]
    finder = Finder(editor.catalog, False, task, Receipt())
    reading = Import(store, finder, plans, description, editor.change.step)
    try:
        reading.run()
    except TooManyClasses:  # a mistaken choice of column, of which nothing is worth keeping
        with editing(store, description) as editor:
            history.take_back(editor.change.db, reading.step)
        raise
    return finder.receipt


def _absolute(path: Path) -> Path:
    """A link keeps its own name, which may be a label or tell the format."""
    return path.parent.resolve() / path.name if path.is_symlink() else path.resolve()


def _source_at(catalog: Catalog, path: Path) -> Source | None:
    target = storable(str(path.resolve()))
    return next((source for source in catalog.sources if os.path.realpath(source.path) == target), None)


def _plan(
    editor: Editor,
    path: Path,
    found: list[SourceFile],
    first: Record,
    labelling: Labelling | None,
    columns: Columns | None,
) -> Plan:
    """A source that is imported again keeps the choices that are not made anew."""
    db = editor.change.db
    if editor.catalog.sources:
        check_kind(path.name, first.content, editor.catalog.content)
    source = _source_at(editor.catalog, path) or Source(
        advance(db, "sources"),
        storable(str(path)),
        Labelling(),
        Columns(),
        "counts" if is_numbers(first.content) else "text",
        followed=not first.cells,
    )
    editor.put(source := replace(source, labelling=labelling or source.labelling, columns=columns or source.columns))
    occurrences.enrol(db, source.number, [file.path for file in found])
    marks = occurrences.bookmarks(db, source.number)
    return Plan(source, found, marks, _vanished(found, marks))


def _vanished(found: Sequence[SourceFile], marks: dict[str, Bookmark]) -> list[int]:
    paths = {str(file.path) for file in found}
    return [mark.file for path, mark in marks.items() if path not in paths and mark.size is not None]


def remove(store: Store, source: Source) -> int:
    """Purge a source for good, with the messages that no other source holds; give their number."""
    with editing(store, f"Remove {source.name}") as editor:
        history.forget_undone(editor.change.db)
        history.erase_entry(editor.change.db, source.key)
        return sweep(editor.change.db)


def follow(store: Store, catalog: Catalog, task: Task, seconds_quiet: float) -> Receipt:
    """Read what is new in each followed source. Files that are still being written wait for the next time."""
    receipt = Receipt()
    for source in catalog.sources:
        if not source.followed:
            continue
        try:
            found = files(Path(source.path))
        except NbdeskError:
            continue  # It has gone, perhaps with a removable disk. Its messages and labels stay.
        with store.database.reading() as db:
            marks = occurrences.bookmarks(db, source.number)
        changed = [file for file in found if not _is_as_read(file, marks.get(str(file.path)))]
        vanished = _vanished(found, marks)
        if not (changed or vanished) or any(0 <= time.time() - file.modified / 1e9 < seconds_quiet for file in changed):
            continue
        with store.database.writing(durable=False) as db:
            occurrences.enrol(db, source.number, [file.path for file in changed])
            marks, step = occurrences.bookmarks(db, source.number), history.step_that_made(db, source.key)
        finder, plan = Finder(catalog, True, task, receipt), Plan(source, changed, marks, vanished)
        try:
            Import(store, finder, [plan], f"Read new mail in {source.name}", step).run()
        except DamagedWorkspace:
            raise
        except NbdeskError as error:
            receipt.problems.append(str(error))
    return receipt


def _is_as_read(file: SourceFile, mark: Bookmark | None) -> bool:
    return mark is not None and (mark.size, mark.modified) == (file.size, file.modified)
