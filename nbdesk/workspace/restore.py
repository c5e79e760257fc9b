"""Taking over the labels and settings of a backup."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from nbdesk.errors import NbdeskError
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.workspace.backup import Backup, Restored
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.edits import editing
from nbdesk.workspace.importing import add_account, add_source
from nbdesk.workspace.labels import stored_labels
from nbdesk.workspace.labels.rule import Label
from nbdesk.workspace.state import State


def restore(store: Store, place: Path, task: Task) -> Restored:
    """Its sources are read again. The labels of one that cannot be read are reported as waiting."""
    saved = Backup.load(place)
    if place.resolve().is_relative_to(store.folder.resolve()):  # Each change rewrites today's backup.
        saved.keep_as_checkpoint(store.folder, "restoring")
    before = State(store).refreshed()
    if not before.catalog.entries:
        with editing(store, "Restore the settings") as editor:
            editor.adopt(saved.catalog)
    for source in saved.catalog.sources:
        with suppress(NbdeskError):
            _read_again(store, source, task)
        task.check()
    state = State(store).refreshed()
    with editing(store, "Restore the labels") as editor:
        # The import has labelled by its folder what had no label, such as spam that was opened, or sorted by nbdesk.
        read_again = state.ids[state.ids >= len(before.labels)]
        had_none = read_again[~np.isin(state.ledger.fingerprint[read_again], saved.arrays["fingerprint"])]
        stored_labels.write(editor, dict.fromkeys(had_none.tolist(), Label()))
        return saved.restore_labels(editor, state)


def _read_again(store: Store, source: Source, task: Task) -> None:
    if source.account:
        add_account.log_in(store, source.account, None)
        add_account.add(store, source.account, source.labelling, task)
    else:
        catalog = State(store).refreshed().catalog
        add_source.add(store, catalog, [Path(source.path)], source.labelling, source.columns, task)
    with editing(store, f"Stop following {source.name}") as editor:
        editor.put(replace(editor.catalog.source_named(source.path), followed=source.followed))
