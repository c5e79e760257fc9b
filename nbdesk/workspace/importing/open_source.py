"""From a source in the catalog to one that can be read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nbdesk.mail.sources.interface import MailSource
from nbdesk.mail.sources.local import LocalSource
from nbdesk.store.store import Store
from nbdesk.store.turns import is_taken, turn
from nbdesk.task import Task
from nbdesk.workspace.catalog import Source

LOCAL_TURN = "files"


def open_source(store: Store, source: Source) -> MailSource:
    """The workspace closes it."""
    if source.account:
        return store.connections.to(source.account)
    return LocalSource(Path(source.path), source.columns)


@contextmanager
def at_work_on(store: Store, source: Source, task: Task, waits: bool = True) -> Iterator[MailSource]:
    """Nobody else reads or moves its mail meanwhile: a stale sight of a message would look like a move back."""
    with turn(store.folder, _turn_for(source), task, waits):
        yield open_source(store, source)


def is_anybody_at_work(store: Store, sources: Iterable[Source]) -> bool:
    """On these sources, or on a first import of files."""
    return any(is_taken(store.folder, name) for name in {LOCAL_TURN, *map(_turn_for, sources)})


def _turn_for(source: Source) -> str:
    return f"account-{source.number}" if source.account else LOCAL_TURN
