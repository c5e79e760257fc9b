"""Adding, following and removing sources."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from nbdesk.errors import NbdeskError
from nbdesk.mail.columns import Columns
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.record import Record
from nbdesk.mail.sources import SourceFile, files
from nbdesk.store import history, occurrences
from nbdesk.store.database import advance
from nbdesk.store.occurrences import Bookmark
from nbdesk.store.purge import sweep
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.workspace.catalog import Catalog, Source
from nbdesk.workspace.edits import Editor, editing
from nbdesk.workspace.importing import Import, Plan
from nbdesk.workspace.phrases import counted
from nbdesk.workspace.reading import check_kind, is_numbers, records
from nbdesk.workspace.receipt import Receipt


def add(
    store: Store, paths: Sequence[Path], labelling: Labelling | None, columns: Columns | None, task: Task
) -> Receipt:
    """Every path is tried before anything is changed."""
    tried = {}
    for path in paths:
        task.report(f"Opening {path.name}")
        found = files(path.resolve())
        with closing(records(path, found, columns or Columns())) as stream:
            tried[path.resolve()] = found, next(stream)
    if not tried:
        raise NbdeskError("Name a file or folder to import.")
    description = f"Import {paths[0].name if len(tried) == 1 else counted(len(tried), 'source')}"
    with editing(store, description) as editor:
        history.forget_undone(editor.change.db)
        if labelling and labelling.kind == "one":
            editor.number_for(labelling.name, or_former=True)
        plans = [_plan(editor, path, found, first, labelling, columns) for path, (found, first) in tried.items()]
    return Import(store, editor.catalog, editor.change.step, description, False, task).run(plans)


def _plan(
    editor: Editor,
    path: Path,
    found: list[SourceFile],
    first: Record,
    labelling: Labelling | None,
    columns: Columns | None,
) -> Plan:
    """A source that is imported again keeps the choices that are not made anew."""
    db, name = editor.change.db, str(path).encode(errors="replace").decode()
    if editor.catalog.sources:
        check_kind(path.name, first.content, editor.catalog.content)
    source = next((known for known in editor.catalog.sources if known.path == name), None) or Source(
        advance(db, "sources"),
        name,
        Labelling(),
        Columns(),
        "counts" if is_numbers(first.content) else "text",
        not first.cells,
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
        description = f"Read new mail in {source.name}"
        try:
            Import(store, catalog, step, description, True, task, receipt).run([Plan(source, changed, marks, vanished)])
        except NbdeskError as error:
            receipt.problems.append(str(error))
    return receipt


def _is_as_read(file: SourceFile, mark: Bookmark | None) -> bool:
    return mark is not None and (mark.size, mark.modified) == (file.size, file.modified)
