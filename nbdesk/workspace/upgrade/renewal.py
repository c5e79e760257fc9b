"""When nbdesk reads mail better, or cuts it into other tokens, what is stored follows. No id or label changes."""

import os
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from nbdesk.errors import Cancelled, DamagedWorkspace, NbdeskError
from nbdesk.mail.identity import Examined, examine
from nbdesk.mail.message import Message
from nbdesk.mail.record import Original
from nbdesk.store import blocks, history, ledger, messages, occurrences
from nbdesk.store.database import Connection, advance, counter, set_counter
from nbdesk.store.store import Store
from nbdesk.store.turns import turn
from nbdesk.task import Task
from nbdesk.text import tokenizer
from nbdesk.workspace.catalog import Catalog, Source
from nbdesk.workspace.importing.batches import ids_of
from nbdesk.workspace.importing.open_source import open_source
from nbdesk.workspace.parsing import parallel

READER_VERSION = 2  # Raise it when `parse` makes another `Message` of the same bytes.


def renew(store: Store, task: Task) -> None:
    """A source that is not at hand waits until it is. One that is cut short starts again at the next opening."""
    with store.database.reading() as db:
        if not is_due(db):
            return
    with turn(store.folder, "renewal", task):
        with store.database.writing() as db:
            if counter(db, "reader") != READER_VERSION:
                for source in Catalog.decode(history.entries(db)).sources:
                    set_counter(db, _stale_counter(source), 1)
                set_counter(db, "reader", READER_VERSION)
            stale = _readable_stale_sources(db)
            if stale:
                set_counter(db, "tokens", 0)
        for source in stale:
            _read_again(store, source, task)
        with store.database.reading() as db:
            has_current_tokens = counter(db, "tokens") == tokenizer.VERSION
        if not has_current_tokens:
            _tokenize_again(store, task)


def is_due(db: Connection) -> bool:
    return not _are_versions_current(db) or bool(_readable_stale_sources(db))


def _are_versions_current(db: Connection) -> bool:
    return (counter(db, "reader"), counter(db, "tokens")) == (READER_VERSION, tokenizer.VERSION)


def _stale_counter(source: Source) -> str:
    return f"stale/{source.number}"


def _readable_stale_sources(db: Connection) -> list[Source]:
    """Only local ones: opening a workspace never waits for a server."""
    stale = {name for (name,) in db.execute("SELECT name FROM counters WHERE name GLOB 'stale/*' AND value")}
    sources = Catalog.decode(history.entries(db)).sources if stale else []
    return [source for source in sources if _stale_counter(source) in stale and os.path.exists(source.path)]  # noqa: PTH110


def _read_again(store: Store, source: Source, task: Task) -> None:
    def stored_mail() -> Iterator[tuple[list[tuple[int, Examined]], list[Original]]]:
        with store.database.reading() as db:
            count, done = len(occurrences.in_sources(db, [source.number])), 0
        for records in parallel.batched(open_source(store, source).originals([], task), lambda record: record.content):
            task.report(f"Reading {source.name} again, for this version of nbdesk", done / max(count, done, 1))
            done += len(records)
            examined = list(map(examine, records))
            with store.database.reading() as db:
                ids = ids_of(db, examined)
            known = [(one, record) for one, record in zip(examined, records, strict=True) if one.digest in ids]
            yield [(ids[one.digest], one) for one, _ in known], [record.content for _, record in known]

    try:
        with closing(parallel.parse_all(stored_mail(), True, task)) as results:
            for known, parsed in results:
                rows = [row for row in range(len(known)) if row not in parsed.refusals]
                with store.database.writing(durable=False) as db:
                    messages.rewrite(db, {known[row][0]: parsed.encoded[row] for row in rows})
                    messages.add_aliases(db, {one.head_digest: id_ for id_, one in known if one.head_digest})
    except (Cancelled, DamagedWorkspace):
        raise
    except NbdeskError:  # The source can no longer be read, so its mail stays as it was stored.
        pass
    with store.database.writing() as db:
        set_counter(db, _stale_counter(source), 0)


def _tokenize_again(store: Store, task: Task) -> None:
    with store.database.reading() as db:
        extents, count = blocks.extents(db), counter(db, "messages")

    def stored_blocks() -> Iterator[tuple[range, list[Message]]]:
        for first, size in extents:
            task.report("Bringing the workspace up to date", first / count)
            ids = range(first, first + size)
            with store.database.reading() as db:
                found = messages.read(db, ids)
            yield ids, [found.get(id_, Message()) for id_ in ids]

    with closing(parallel.parse_all(stored_blocks(), False, task)) as results:
        for ids, parsed in results:
            with store.database.writing(durable=False) as db:
                advance(db, "revision")
                blocks.write(db, ids.start, parsed.block)
                for name, values in parsed.facts.items():
                    ledger.write(db, name, np.array(ids), values)
    with store.database.writing() as db:
        set_counter(db, "tokens", tokenizer.VERSION)
        if extents:
            advance(db, "purges")  # so that the caches and the search index go
