"""Importing files and folders, which become sources."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.record import Record
from nbdesk.mail.sources.interface import Look
from nbdesk.mail.sources.local import LocalSource, weight_of
from nbdesk.mail.sources.walk import files_in, walk
from nbdesk.mail.tables.columns import Columns
from nbdesk.store import history, occurrences
from nbdesk.store.database import advance
from nbdesk.store.source_parts import StoredMemory
from nbdesk.store.store import Store
from nbdesk.store.turns import turn
from nbdesk.task import Task
from nbdesk.workspace.catalog import Catalog, Content, Source
from nbdesk.workspace.edits import Editor, TooManyClasses, editing
from nbdesk.workspace.importing import pipeline
from nbdesk.workspace.importing.batches import Sourced
from nbdesk.workspace.importing.open_source import LOCAL_TURN
from nbdesk.workspace.importing.reading import Reading
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.records import check_exists, check_kind, is_numbers, records
from nbdesk.workspace.labels.remap import remap
from nbdesk.workspace.sanitise import storable
from nbdesk.workspace.wording import counted


class _Trial(NamedTuple):
    """A path that has been found to hold mail."""

    path: Path
    real_path: str
    first: Record
    size: int


def add(
    store: Store,
    catalog: Catalog,
    paths: Sequence[Path],
    labelling: Labelling | None,
    columns: Columns | None,
    task: Task,
) -> Receipt:
    """Every path is tried before anything is changed."""
    trials = _try_all(catalog, paths, columns, task)
    description = f"Import {trials[0].path.name if len(trials) == 1 else counted(len(trials), 'source')}"
    receipt = Receipt()
    with turn(store.folder, LOCAL_TURN, task):
        with editing(store, description) as editor:
            history.forget_undone(editor.change.db)
            if labelling and labelling.kind == "one":
                editor.number_for(labelling.name, or_former=True)
            sources = _enter(editor, trials, labelling, columns, receipt)
        reading = Reading(store, sources, True, description, editor.change.step)
        try:
            pipeline.run(reading, _changes(store, sources, trials, task), task, receipt)
        except TooManyClasses:  # a mistaken choice of column, of which nothing is worth keeping
            with editing(store, description) as editor:
                history.take_back(editor.change.db, reading.step)
            raise
    return receipt


def absolute(path: Path) -> Path:
    """A link keeps its own name, which may be a label or tell the format."""
    return path.parent.resolve() / path.name if path.is_symlink() else path.resolve()


def by_real_path(catalog: Catalog) -> dict[str, Source]:
    return {os.path.realpath(source.path): source for source in catalog.sources}


def real_path(path: Path) -> str:
    return storable(os.path.realpath(path))


def _try_all(catalog: Catalog, paths: Sequence[Path], columns: Columns | None, task: Task) -> list[_Trial]:
    known, trials = by_real_path(catalog), {}
    for given in paths:
        task.report(f"Opening {given.name}")
        check_exists(given)
        real = os.path.realpath(given)  # only once: with thousands of paths, it is much of the work
        source = known.get(storable(real))
        if source and Path(source.path).exists():
            path = Path(source.path)
        else:
            path = absolute(given) if given.is_symlink() else Path(real)
        entries = walk(path)
        with closing(records(given, files_in(entries), columns or (source.columns if source else Columns()))) as stream:
            trials[real] = _Trial(path, storable(real), next(stream), sum(map(weight_of, entries)))
    if not trials:
        raise NbdeskError("Name a file or folder to import.")
    return list(trials.values())


def _enter(
    editor: Editor, trials: list[_Trial], labelling: Labelling | None, columns: Columns | None, receipt: Receipt
) -> list[Source]:
    """Put the sources in the catalog. One that is imported again keeps the choices that are not made anew."""
    db, known, sources = editor.change.db, by_real_path(editor.catalog), []
    content = editor.catalog.content if known else None
    for path, real, first, _ in trials:
        its_content: Content = "counts" if is_numbers(first.content) else "text"
        content = content or its_content
        check_kind(path.name, first.content, content)
        source = known.get(real)
        if source is None:
            number = advance(db, "sources")
            source = Source(number, storable(str(path)), Labelling(), Columns(), its_content, followed=not first.cells)
        else:
            occurrences.unsettle_departed_rows(db, source.number)
            if labelling and labelling != source.labelling:
                receipt.relabelled += remap(editor, source, labelling)
        source = replace(source, labelling=labelling or source.labelling, columns=columns or source.columns)
        editor.put(source)
        sources.append(source)
    return sources


def _changes(store: Store, sources: list[Source], trials: list[_Trial], task: Task) -> Iterator[Sourced]:
    total, done = sum(trial.size for trial in trials), 0

    def report(name: str, start: int, size: int, share: float) -> None:
        task.report(f"Reading {name}", (start + share * size) / total)

    for source, trial in zip(sources, trials, strict=True):
        memory = StoredMemory(store.database, source.number)
        look = Look(memory, partial(report, source.name, done, trial.size), reads_everything=True)
        for change in LocalSource(trial.path, source.columns).changes(look):
            yield source.number, change
        done += trial.size
