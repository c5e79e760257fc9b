"""Reading files into a workspace."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from nbdesk.arrays import Indices
from nbdesk.errors import Cancelled
from nbdesk.store import blocks, history, ledger, messages, occurrences
from nbdesk.store.database import advance, counter
from nbdesk.store.occurrences import Bookmark, Standing
from nbdesk.store.store import Store
from nbdesk.text.block import Block, are_counts
from nbdesk.workspace.catalog import MODELS, Content
from nbdesk.workspace.edits import Editor, editing
from nbdesk.workspace.importing import folder_labels
from nbdesk.workspace.importing.scan import Finder, Found, Plan
from nbdesk.workspace.parsing import parallel
from nbdesk.workspace.parsing.batch import Parsed

REFILED_AT_ONCE = 20_000


@dataclass(frozen=True)
class _Batch:
    found: list[Found]
    unknown: list[Found]  # those that were not stored when the batch was made; only they are parsed


class Import:
    """One reading of some sources. Each batch is a transaction, so whatever stops it, the work so far is kept.

    Its changes join `step`. For a followed source that is the step that added it, so new mail costs no redo.
    """

    def __init__(self, store: Store, finder: Finder, plans: Sequence[Plan], description: str, step: int | None) -> None:
        self.step = step
        self._store, self._finder, self._plans, self._description = store, finder, plans, description
        self._receipt = finder.receipt
        self._known: list[int] = []  # the ids of the messages that were found again
        with store.database.writing(durable=False) as db:
            self._reading, self._last_older_id = advance(db, "readings"), counter(db, "messages")

    def run(self) -> None:
        finder = self._finder
        try:
            with closing(parallel.parse_all(self._batches(), True, finder.task)) as results:
                for batch, parsed in results:
                    self._keep(batch, parsed)
            vanished = [file for plan in self._plans for file in plan.vanished]
            self._settle([*finder.bookmarks, *map(Bookmark, vanished)], finder.read_whole + vanished)
        except Cancelled:
            self._receipt.cancelled = True
            with suppress(Cancelled):
                self._settle([], [])  # The finder runs ahead of what is stored, so its bookmarks claim too much.

    def _batches(self) -> Iterator[tuple[_Batch, list[parallel.Original]]]:
        for found in parallel.batched(self._finder.find(self._plans), lambda one: one.original):
            with self._store.database.reading() as db:
                known = messages.ids_of(db, [one.digest for one in found])
            unknown = [one for one in found if one.digest not in known]
            yield _Batch(found, unknown), [one.original for one in unknown]

    @contextmanager
    def _editing(self, durable: bool = False) -> Iterator[Editor]:
        """Another thread or process may have undone the import, or removed its source, since the last batch."""
        with editing(self._store, self._description, self.step, durable) as editor:
            db = editor.change.db
            if self.step is None:
                history.forget_undone(db)  # now, since later its purge would take a half-stored batch along
            has_sources = all(plan.source.key in editor.catalog.entries for plan in self._plans)
            if not (has_sources and (self.step is None or history.stands(db, self.step))):
                raise Cancelled("The import was undone.")
            yield editor
        self.step = editor.change.step

    def _keep(self, batch: _Batch, parsed: Parsed) -> None:
        if self._finder.is_following:
            self._add_classes(batch.unknown)
        refused = {batch.unknown[row].digest: reason for row, reason in parsed.refusals.items()}
        with self._editing() as editor:
            db = editor.change.db
            ids = messages.ids_of(db, [one.digest for one in batch.found])
            first_rows: dict[bytes, int] = {}
            for row, one in enumerate(batch.unknown):
                if one.digest not in ids and one.digest not in refused:
                    first_rows.setdefault(one.digest, row)
            if first_rows:
                added = _add(editor, batch.unknown, parsed, list(first_rows.values()))
                ids.update(zip(first_rows, added.tolist(), strict=True))
            kept = [one for one in batch.found if one.digest in ids]
            occurrences.note(db, self._reading, [(ids[one.digest], one.at, one.is_appended) for one in kept])
            is_first = dict.fromkeys(first_rows, True)
            known = sorted(ids[one.digest] for one in kept if not is_first.pop(one.digest, False))
            editor.change.set("shown", np.array(known, np.intp), True)
            self._keep_headers(editor)
        self._known += known
        self._receipt.read += len(first_rows)
        self._receipt.duplicates += len(known)
        self._receipt.unconfirmed += sum(batch.unknown[row].at.standing == Standing.OURS for row in first_rows.values())
        for one in batch.found:
            if one.digest not in ids:
                self._receipt.skip(f"{one.at.home.folder}, at {one.at.place:,}", refused.get(one.digest, "removed"))

    def _add_classes(self, found: list[Found]) -> None:
        """A new folder's class is a step of its own. In an old step, a later undo could bring back its namesake."""
        for name in dict.fromkeys(one.at.class_name for one in found if one.at.standing == Standing.FIRM):
            if name and not self._finder.catalog.find_class(name, or_former=True):
                with editing(self._store, f"Add the class {name}") as editor:
                    editor.number_for(name, or_former=True)

    def _keep_headers(self, editor: Editor) -> None:
        while self._finder.headers:
            number, headers = self._finder.headers.popitem()
            source = editor.catalog.source_named(number)
            editor.put(replace(source, headers=source.headers | headers))

    def _settle(self, bookmarks: list[Bookmark], read_whole: list[int]) -> None:
        """Note what has left, follow what has moved, and remember how far each file was read."""
        finder = self._finder
        with self._editing() as editor:
            departed = occurrences.note_departures(editor.change.db, self._reading, read_whole)
        touched = np.union1d(np.array(self._known, np.intp), departed)
        for start in range(0, len(touched), REFILED_AT_ONCE):
            moves = "Follow the moves made in your mail program"
            with editing(self._store, moves) if finder.is_following else self._editing() as editor:
                ids = touched[start : start + REFILED_AT_ONCE]
                self._receipt.relabelled += folder_labels.refile(
                    editor, ids, not finder.is_following, self._last_older_id
                )
        with self._editing(durable=True) as editor:
            occurrences.set_bookmarks(editor.change.db, bookmarks)
            if not finder.is_following:
                folder_labels.respell(editor, finder.spellings, set(finder.catalog.classes))


def _add(editor: Editor, found: list[Found], parsed: Parsed, rows: list[int]) -> Indices:
    """Store these rows of a parsed batch, and give their ids."""
    db, new = editor.change.db, [found[row] for row in rows]
    ids = messages.add(db, [(found[row].digest, parsed.encoded[row], found[row].at.home) for row in rows])
    blocks.append(db, int(ids[0]), parsed.block.take(np.array(rows)))
    ledger.write(db, "fingerprint", ids, np.frombuffer(b"".join(one.digest[:8] for one in new), "<u8"))
    ledger.write(db, "stored", ids, True)
    for name, values in parsed.facts.items():
        ledger.write(db, name, ids, values[rows])
    editor.change.set("shown", ids, True)
    folder_labels.file_new(editor, ids, [one.at for one in new])
    if len(parsed.block.values):
        for number in {one.at.home.source for one in new}:
            source = editor.catalog.source_named(number)
            editor.put(replace(source, content=max(source.content, _content(parsed.block), key=list(MODELS).index)))
    return ids


def _content(block: Block) -> Content:
    if (block.values < 0).any():
        return "numbers"
    return "counts" if are_counts(block.values) else "amounts"
