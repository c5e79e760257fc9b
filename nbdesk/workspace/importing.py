"""Reading files into a workspace."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.mail.filing import examine
from nbdesk.mail.record import Filing, Record, Skipped
from nbdesk.mail.sources import Reading, SourceFile
from nbdesk.store import blocks, history, ledger, messages, occurrences
from nbdesk.store.database import advance
from nbdesk.store.messages import Home
from nbdesk.store.occurrences import Bookmark, Occurrence, Standing
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.workspace import filing, workers
from nbdesk.workspace.catalog import MODELS, UNSURE, Catalog, Content, Source, plain
from nbdesk.workspace.edits import Editor, editing
from nbdesk.workspace.parsing import Parsed
from nbdesk.workspace.reading import is_numbers
from nbdesk.workspace.receipt import Receipt

REFILED_AT_ONCE = 20_000


@dataclass(frozen=True)
class Plan:
    """Which files of a source to read."""

    source: Source
    files: Sequence[SourceFile]
    marks: dict[str, Bookmark]
    vanished: Sequence[int] = ()


class _Found(Struct, gc=False):
    record: Record
    digest: bytes
    at: Occurrence
    is_appended: bool


@dataclass
class Import:
    """One reading of some sources. Each batch is a transaction, so whatever stops it, the work so far is kept."""

    store: Store
    catalog: Catalog
    step: int | None
    description: str
    is_following: bool
    task: Task
    receipt: Receipt = field(default_factory=Receipt)
    _number: int = 0
    _known: list[int] = field(default_factory=list)
    _spellings: Counter[str] = field(default_factory=Counter)
    _finished: list[Bookmark] = field(default_factory=list)
    _reread: list[int] = field(default_factory=list)
    _headers: defaultdict[int, dict[str, tuple[str, ...]]] = field(default_factory=lambda: defaultdict(dict))

    def run(self, plans: Sequence[Plan]) -> Receipt:
        with self.store.database.writing(durable=False) as db:
            self._number = advance(db, "readings")
        batches = map(self._with_new_originals, workers.batched(self._find(plans), lambda found: found.record.content))
        try:
            with closing(workers.parse_all(batches, True, self.task)) as results:
                for (batch, new), parsed in results:
                    self._store(batch, new, parsed)
        except Cancelled:
            self.receipt.cancelled = True
            self._finished, self._reread = [], []
        with suppress(Cancelled):
            self._settle([] if self.receipt.cancelled else [file for plan in plans for file in plan.vanished])
        return self.receipt

    def _find(self, plans: Sequence[Plan]) -> Iterator[_Found]:
        total, done = max(1, sum(file.size for plan in plans for file in plan.files)), 0
        wants_numbers = self.catalog.content != "text"
        for plan in plans:
            for file in plan.files:
                mark, last = plan.marks[str(file.path)], None
                reading, items, is_appended = self._open(file, plan.source, mark)
                for index, item in enumerate(items):
                    if not index % 64:
                        self.task.report(f"Reading {plan.source.name}", (done + reading.position) / total)
                    if isinstance(item, Skipped):
                        self.receipt.skip(item.where, item.reason)
                    elif is_numbers(item.content) != wants_numbers and (wants_numbers or item.cells):
                        self.receipt.skip(
                            f"{file.path.name}, row {item.place}", "no numbers" if wants_numbers else "no text"
                        )
                    else:
                        noted = examine(item)
                        yield (
                            last := _Found(item, noted.digest, self._place(plan.source, mark, item, noted), is_appended)
                        )
                    if not index and reading.header:
                        self._headers[plan.source.number][str(file.path)] = reading.header
                done += file.size
                self._finish(file, mark, last if reading.resumable else None, is_appended)

    def _open(
        self, file: SourceFile, source: Source, mark: Bookmark
    ) -> tuple[Reading, Iterator[Record | Skipped], bool]:
        """Go on from the bookmark where the file has only grown; else, as after compaction, start again."""
        if self.is_following and mark.last_place is not None and mark.size is not None and file.size > mark.size:
            items = iter(reading := Reading(file, source.columns, mark.last_place))
            with suppress(NbdeskError):
                first = next(items, None)
                if isinstance(first, Record) and examine(first).digest == mark.last_digest:
                    return reading, items, True
        reading = Reading(file, source.columns)
        return reading, iter(reading) if file.size or not self.is_following else iter(()), False

    def _finish(self, file: SourceFile, mark: Bookmark, last: _Found | None, is_appended: bool) -> None:
        if last or not is_appended:
            mark = Bookmark(mark.file, None, None, *((last.record.place, last.digest) if last else ()))
        self._finished.append(replace(mark, size=file.size, modified=file.modified))
        if not is_appended:
            self._reread.append(mark.file)
        with suppress(OSError):
            if file.path.stat().st_mtime_ns != file.modified:
                self.receipt.changed.append(file.path.name)

    def _place(self, source: Source, mark: Bookmark, record: Record, noted: Filing) -> Occurrence:
        name, is_firm = source.labelling.label(record, noted)
        standing = Standing.FIRM if is_firm else Standing.UNREAD
        if name is not None and name not in self._spellings and plain(name) in ("", UNSURE):
            name = None
        if name is not None:
            self._spellings[name] += 1
            if noted.sorted_as and self._are_one_class(noted.sorted_as, name):
                standing = Standing.OURS
        home = Home(source.number, record.folder, "\n".join(noted.tags))
        return Occurrence(mark.file, home, record.place, record.cells, name, standing)

    def _are_one_class(self, *names: str) -> bool:
        return len({self.catalog.find_class(name, or_former=True) or plain(name) for name in names}) == 1

    def _with_new_originals(
        self, batch: list[_Found]
    ) -> tuple[tuple[list[_Found], list[_Found]], list[workers.Original]]:
        """Mail that is already here is not parsed again."""
        with self.store.database.reading() as db:
            known = messages.ids_of(db, [found.digest for found in batch])
        new = [found for found in batch if found.digest not in known]
        return (batch, new), [found.record.content for found in new]

    @contextmanager
    def _editing(self, durable: bool = False) -> Iterator[Editor]:
        with editing(self.store, self.description, self.step, durable) as editor:
            if self.step is not None and not history.stands(editor.change.db, self.step):
                raise Cancelled("The import was undone.")
            yield editor
        self.step = editor.change.step

    def _store(self, batch: list[_Found], new: list[_Found], parsed: Parsed) -> None:
        with self._editing() as editor:
            db = editor.change.db
            ids = messages.ids_of(db, [found.digest for found in batch])
            refused = {new[row].digest: reason for row, reason in parsed.refusals.items()}
            first_rows = {found.digest: row for row, found in reversed(list(enumerate(new)))}
            rows = sorted(row for digest, row in first_rows.items() if digest not in ids and digest not in refused)
            added = {id(new[row]) for row in rows}
            if rows:
                ids.update(zip([new[row].digest for row in rows], self._add(editor, new, parsed, rows), strict=True))
            kept = [found for found in batch if found.digest in ids]
            occurrences.note(db, self._number, [(ids[found.digest], found.at, found.is_appended) for found in kept])
            known = sorted(ids[found.digest] for found in kept if id(found) not in added)
            editor.change.set("shown", np.array(known, np.intp), True)
        self._known += known
        self.receipt.read += len(rows)
        self.receipt.duplicates += len(known)
        for found in batch:
            if found.digest not in ids:
                self.receipt.skip(
                    f"{found.at.home.folder}, at {found.at.place:,}", refused.get(found.digest, "removed")
                )

    def _add(self, editor: Editor, new: list[_Found], parsed: Parsed, rows: list[int]) -> list[int]:
        db = editor.change.db
        ids = messages.add(db, [(new[row].digest, parsed.encoded[row], new[row].at.home) for row in rows])
        blocks.append(db, int(ids[0]), parsed.block.take(np.array(rows)))
        ledger.write(db, "print", ids, np.frombuffer(b"".join(new[row].digest[:8] for row in rows), "<u8"))
        ledger.write(db, "stored", ids, True)
        for name, values in parsed.facts.items():
            ledger.write(db, name, ids, values[rows])
        editor.change.set("shown", ids, True)
        filing.file_new(editor, ids, [new[row].at for row in rows])
        if len(parsed.block.values):
            source = editor.catalog.source_named(new[rows[0]].at.home.source)
            editor.put(replace(source, content=max(source.content, _content(parsed.block), key=list(MODELS).index)))
        return list(ids.tolist())

    def _settle(self, vanished: list[int]) -> None:
        """Note what has left, follow what has moved, and remember how far each file was read."""
        with self._editing() as editor:
            departed = occurrences.note_departures(editor.change.db, self._number, self._reread + vanished)
        touched = np.union1d(np.array(self._known, np.intp), departed)
        for start in range(0, len(touched), REFILED_AT_ONCE):
            moving = editing(self.store, "Follow the moves made in your mail program")
            with moving if self.is_following else self._editing() as editor:
                self.receipt.relabelled += filing.refile(
                    editor, touched[start:][:REFILED_AT_ONCE], not self.is_following
                )
        with self._editing(durable=True) as editor:
            occurrences.set_bookmarks(editor.change.db, [*self._finished, *map(Bookmark, vanished)])
            filing.respell(editor, self._spellings, set(self.catalog.classes))
            for source in editor.catalog.sources:
                if headers := self._headers.get(source.number):
                    editor.put(replace(source, headers=source.headers | headers))


def _content(block: Block) -> Content:
    if (block.values < 0).any():
        return "numbers"
    return "counts" if not (block.values % 1).any() and np.mean(block.values == 0) > 0.5 else "amounts"
