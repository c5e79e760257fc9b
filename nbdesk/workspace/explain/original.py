"""A message's headers and source as text, fetched from where it lies."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.mail.identity import examine
from nbdesk.mail.message import Message
from nbdesk.mail.record import Record
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.interface import Position
from nbdesk.mail.sources.walk import files
from nbdesk.store import occurrences
from nbdesk.task import Task
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.importing.batches import ids_of
from nbdesk.workspace.importing.open_source import open_source
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import byte_size

MOST_BYTES_SHOWN = 200_000


def stored_headers(message: Message) -> str:
    """What a workspace keeps of them: the start of one value for each name, and none that holds a verdict."""
    return "\n".join(f"{name.title()}: {value}" for name, value in message.headers.items())


def source_text(state: State, id_: int, task: Task) -> str | None:
    """None if no source holds it where it was last seen. This may wait for a server, so local sources come first."""
    for source in sorted(state.catalog.sources, key=lambda source: source.account is not None):
        with state.store.database.reading() as db:
            positions = [position for _, _, position in occurrences.positions(db, source.number, [id_])]
        for position in reversed(positions):
            try:
                original = _original_at(state, source, position, id_, task)
            except Cancelled:
                raise
            except NbdeskError:  # Another place may still hold it.
                continue
            if original is not None:
                return _as_text(original)
    return None


def _original_at(state: State, source: Source, position: Position, id_: int, task: Task) -> bytes | None:
    """Other mail may have taken its place since, so it is known by its content."""
    if source.account:
        try:
            return _among(list(open_source(state.store, source).originals([position], task)), state, id_)
        finally:
            state.store.connections.release(source.account)  # The next such request may be hours away.
    return _among(_local_records(source, position, task), state, id_)


def _among(records: Iterable[Record], state: State, id_: int) -> bytes | None:
    for record in records:
        with state.store.database.reading() as db:
            if isinstance(record.content, bytes) and id_ in ids_of(db, [examine(record)]).values():
                return record.content
    return None


def _local_records(source: Source, position: Position, task: Task) -> Iterator[Record]:
    """Only its own file is read, and an mbox only at its place. An archive has to be unpacked up to there."""
    _, _, path_within = position.part.partition("/")
    for file in files(Path(source.path, path_within)):
        reader = FileReader(file, source.columns, start=position.place)
        for found in reader:
            task.check()
            if isinstance(found, Record) and found.place == position.place:
                yield found
            if reader.resumable or reader.table:
                return


def _as_text(original: bytes) -> str:
    text = original[:MOST_BYTES_SHOWN].decode(errors="replace").replace("\r\n", "\n")
    if len(original) > MOST_BYTES_SHOWN:
        text += f"\n… and {byte_size(len(original) - MOST_BYTES_SHOWN)} more."
    return text
