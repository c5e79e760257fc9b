"""From a source in the catalog to one that can be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbdesk.mail.sources.interface import MailSource
from nbdesk.mail.sources.local import LocalSource
from nbdesk.store.store import Store
from nbdesk.store.turns import turn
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
    with turn(store.folder, f"account-{source.number}" if source.account else LOCAL_TURN, task, waits):
        yield open_source(store, source)
