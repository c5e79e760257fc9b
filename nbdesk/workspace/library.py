"""The part of a workspace that holds mail and labels: everything that changes what is true."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from nbdesk import argument_checks
from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL, Labels
from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.message import Message
from nbdesk.mail.tables.columns import Columns
from nbdesk.store import blocks, history, messages
from nbdesk.store.database import advance, counter
from nbdesk.store.history import Step
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.text.tokenizer import VERSION, tokenize
from nbdesk.workspace import backup, digits
from nbdesk.workspace.backup import Backup, Restored
from nbdesk.workspace.catalog import Catalog, RuleKind
from nbdesk.workspace.edits import Editor, editing
from nbdesk.workspace.importing import add_source
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.records import PathName, Paths, as_paths
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import counted, quoted

Ids = int | Sequence[int] | Indices


@argument_checks.checks_arguments
class Library:
    """Each method that changes something is one transaction and one step of history. Any thread may call it."""

    def __init_subclass__(cls) -> None:
        argument_checks.checks_arguments(cls)

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._store = Store(folder)
        self._state = State(self._store)
        self._state_lock = threading.Lock()
        try:
            self._store.drop_traces()
            self._renew_tokens()
            digits.store_missing(self._store.database)
        except BaseException:
            self._store.close()
            raise

    def state(self) -> State:
        """What is true now, also after changes by other processes."""
        with self._state_lock:
            self._state = self._state.refreshed()
            return self._state

    @property
    def catalog(self) -> Catalog:
        return self.state().catalog

    def import_mail(
        self, paths: Paths, labelling: Labelling | None = None, columns: Columns | None = None, task: Task | None = None
    ) -> Receipt:
        """Add the messages of files and folders. Without a `labelling`, tables bring their labels and mail has none."""
        receipt = add_source.add(self._store, self.catalog, as_paths(paths), labelling, columns, task or Task())
        backup.save(self.state())
        return receipt

    def update(self, task: Task | None = None, seconds_quiet: float = 0) -> Receipt:
        """Read what is new in the followed sources, and follow what the person has moved between their folders."""
        receipt = add_source.follow(self._store, self.catalog, task or Task(), seconds_quiet)
        if receipt.read or receipt.relabelled:
            backup.save(self.state())
        return receipt

    def follow(self, source: str | int | Path, is_followed: bool = True) -> None:
        found = self.catalog.source_named(source)
        with self._editing(f"{'Follow' if is_followed else 'Stop following'} {found.name}") as editor:
            editor.put(replace(found, followed=is_followed))

    def remove_source(self, source: str | int | Path) -> int:
        """Purge a source's mail from the workspace, past undoing. Gives the number of messages."""
        found = self.catalog.source_named(source)
        backup.checkpoint(self.folder, Backup.of(self.state()), "removing")
        count = add_source.remove(self._store, found)
        backup.save(self.state())
        return count

    def label(self, ids: Ids, class_name: str | None) -> int:
        """Label messages, adding the class if it is new. None clears their labels. Gives how many."""
        checked = self.state().checked(ids)
        some = counted(len(checked), "message")
        with self._editing(
            f"Clear the label of {some}" if class_name is None else f"Label {some} {class_name}"
        ) as editor:
            if len(checked):
                editor.label(checked, editor.number_for_chosen(class_name))
        return len(checked)

    def accept_from(self, snapshot: Snapshot, ids: Ids) -> int:
        """Make a snapshot's verdicts the labels of these messages, where they have none. Gives how many."""
        checked = snapshot.state.checked(ids)
        return self.accept_verdicts(checked, snapshot.verdicts_for(checked))

    def accept_verdicts(self, ids: Indices, verdicts: Labels) -> int:
        """The same for verdicts that were shown: a class number for each id. A class may have gone since."""
        if len(ids) != len(verdicts):
            raise NbdeskError("Give one verdict for each id.")
        state = self.state()
        checked = state.checked(ids)
        verdicts = verdicts[np.unique(ids, return_index=True)[1]]
        is_accepted = (state.labels[checked] == NO_LABEL) & np.isin(verdicts, list(state.catalog.classes))
        accepted = checked[is_accepted]
        with self._editing(f"Accept {counted(len(accepted), 'verdict')}") as editor:
            editor.label(accepted, verdicts[is_accepted])
        return len(accepted)

    def add_class(self, name: str) -> None:
        with self._editing(f"Add the class {name}") as editor:
            editor.add_class(name)

    def rename_class(self, name: str, new_name: str) -> None:
        with self._editing(f"Rename {name} to {new_name}") as editor:
            editor.rename_class(name, new_name)

    def recolour_class(self, name: str, colour: str) -> None:
        with self._editing(f"Recolour {name}") as editor:
            editor.recolour_class(name, colour)

    def set_spam(self, name: str, is_spam: bool = True) -> None:
        """Give a class the spam role, which makes it costly to assign wrongly, or take the role away."""
        with self._editing(f"{'Treat' if is_spam else 'Stop treating'} {name} as spam") as editor:
            editor.set_spam(name, is_spam)

    def merge_class(self, name: str, into: str) -> None:
        with self._editing(f"Merge {name} into {into}") as editor:
            editor.merge_class(name, into)

    def delete_class(self, name: str) -> None:
        """Its messages stay, without a label."""
        with self._editing(f"Delete the class {name}") as editor:
            editor.delete_class(name)

    def set_rule(self, kind: RuleKind, value: str, class_name: str | None) -> None:
        """Decide the verdict for a sender, a domain or a mailing list. None removes the rule."""
        with self._editing(f"{'Remove' if class_name is None else 'Set'} the rule for {value}") as editor:
            editor.set_rule(kind, value, class_name)

    def lean(self, word: str, class_name: str | None) -> None:
        """Lean a word toward a class. None removes the lean."""
        doing = f"Stop leaning {quoted(word)}" if class_name is None else f"Lean {quoted(word)} to {class_name}"
        with self._editing(doing) as editor:
            editor.set_lean(word, class_name)

    def ignore(self, word: str, is_ignored: bool = True) -> None:
        with self._editing(f"{'Ignore' if is_ignored else 'Stop ignoring'} {quoted(word)}") as editor:
            editor.set_ignored(word, is_ignored)

    def instruct(self, kind: Any, value: str, class_name: str | None, remove: bool = False) -> None:
        """Set or remove any of `Catalog.instructions`: a rule, a lean or an ignored word."""
        kind = argument_checks.checked(kind, RuleKind | Literal["lean", "ignore"], "`kind`")
        if kind == "ignore":
            self.ignore(value, not remove)
        elif kind == "lean":
            self.lean(value, None if remove else class_name)
        else:
            self.set_rule(kind, value, None if remove else class_name)

    def configure(self, **settings: Any) -> None:
        """Set `model`, `spam_threshold`, or any field of `Options`."""
        with self._editing("Change the settings") as editor:
            editor.configure(**settings)

    def undo(self) -> str | None:
        """Gives what was undone, or None if there was nothing."""
        step = self.travel(forward=False)
        return step.description if step else None

    def redo(self) -> str | None:
        step = self.travel(forward=True)
        return step.description if step else None

    def travel(self, forward: bool) -> Step | None:
        """Redo or undo, and tell which messages the step had labelled."""
        with self._store.database.reading() as db:
            undoes_import = not forward and history.undo_takes_mail_away(db)
        if undoes_import:  # The next change purges that mail, and with it the labels that following gave.
            backup.checkpoint(self.folder, Backup.of(self.state()), "undoing-import")
        with self._store.database.writing() as db:
            step = history.travel(db, forward)
        backup.save(self.state())
        return step

    def restore(self, place: PathName, task: Task | None = None) -> Restored:
        """Take over the labels and settings of a backup, or of a workspace's newest one, and read its sources again."""
        saved = Backup.load(Path(place))
        if Path(place).resolve().is_relative_to(self.folder.resolve()):  # Each change rewrites today's backup.
            backup.checkpoint(self.folder, saved, "restoring")
        if not self.catalog.entries:
            with self._editing("Restore the settings") as editor:
                editor.adopt(saved.catalog)
        for source in saved.catalog.sources:
            with suppress(NbdeskError):  # The labels of a source that cannot be read are reported as waiting.
                self.import_mail(source.path, source.labelling, source.columns, task)
                self.follow(Path(source.path), source.followed)
            if task:
                task.check()
        state = self.state()
        with self._editing("Restore the labels") as editor:
            return saved.restore_labels(editor, state)

    @contextmanager
    def _editing(self, description: str) -> Iterator[Editor]:
        with editing(self._store, description) as editor:
            yield editor
        backup.save(self.state())

    def _renew_tokens(self) -> None:
        """Tokens that another version of nbdesk made are made again from the stored messages."""
        with self._store.database.reading() as db:
            if counter(db, "tokens") == VERSION:
                return
        with self._store.database.writing() as db:
            for first, size in blocks.extents(db):
                found = messages.read(db, ids := range(first, first + size))
                blocks.write(db, first, tokenize([found.get(id_, Message()) for id_ in ids]))
            advance(db, "tokens", VERSION - counter(db, "tokens"))
