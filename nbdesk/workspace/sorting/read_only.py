"""Why no mail can be moved in a source. A plan asks no server, so an account's answer is kept from the last look."""

from collections.abc import Collection
from pathlib import Path

from nbdesk.errors import NbdeskError
from nbdesk.mail.sources.imap.errors import no_safe_move
from nbdesk.mail.sources.local import LocalSource, no_moves_in
from nbdesk.store.database import counter, set_counter
from nbdesk.store.store import Store
from nbdesk.workspace.catalog import Source


def why_read_only(store: Store, source: Source, folders: Collection[str]) -> dict[str, str]:
    """The reason for each of these folders that mail cannot leave."""
    if not folders:
        return {}
    if source.account:
        return dict.fromkeys(folders, no_safe_move(source.account.host)) if _is_noted(store, source) else {}
    local = LocalSource(Path(source.path), source.columns)
    try:
        maildirs = local.maildir_folders()
    except NbdeskError as error:
        return dict.fromkeys(folders, str(error))
    if not maildirs:
        return dict.fromkeys(folders, no_moves_in(local.path.name))
    return {folder: no_moves_in(folder) for folder in folders if folder not in maildirs}


def note(store: Store, source: Source) -> None:
    """After a look at the source, while this thread is still connected."""
    if not source.account:
        return
    try:
        is_read_only = store.connections.to(source.account).why_read_only() is not None
    except NbdeskError:  # The next look reports it.
        return
    if is_read_only != _is_noted(store, source):
        with store.database.writing(durable=False) as db:
            set_counter(db, _counter_of(source), int(is_read_only))


def _is_noted(store: Store, source: Source) -> bool:
    with store.database.reading() as db:
        return bool(counter(db, _counter_of(source)))


def _counter_of(source: Source) -> str:
    return f"read-only/{source.number}"
