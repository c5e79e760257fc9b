"""A workspace as the window, the command line and other programs use it. Each method hands its work on."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from msgspec.structs import replace

from nbdesk import argument_checks, scratch
from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL, Labels
from nbdesk.bayes.options import stopwords_of
from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.secrets import Command
from nbdesk.mail.sources.interface import Folder
from nbdesk.mail.tables.columns import Columns
from nbdesk.store import history
from nbdesk.store.history import Step
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.text.keys import Field
from nbdesk.workspace import backup, paths, restore, updating
from nbdesk.workspace.backup import Backup, Restored
from nbdesk.workspace.bench.bench import Bench
from nbdesk.workspace.bench.scorecard import Scorecard, scorecard_of
from nbdesk.workspace.browse import folder_tree, indexing, query, review, spot_checks
from nbdesk.workspace.browse.folder_tree import FolderInfo
from nbdesk.workspace.browse.groups import Group, GroupKind, Groups
from nbdesk.workspace.browse.review import Doubtful
from nbdesk.workspace.catalog import Catalog, RuleKind, Source
from nbdesk.workspace.edits import Editor, editing
from nbdesk.workspace.explain.counterfactual import Flip, smallest_change
from nbdesk.workspace.explain.explanation import Explanation, explain
from nbdesk.workspace.explain.similar import similar
from nbdesk.workspace.explain.vocabulary import Vocabulary
from nbdesk.workspace.explain.word_detail import WordDetail, word_detail
from nbdesk.workspace.export import mailboxes, scope, spreadsheet
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.export.targets import Exported, Format
from nbdesk.workspace.importing import add_account, add_source, change_source, reading
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.records import PathName, Paths, as_paths
from nbdesk.workspace.labels.remap import remap
from nbdesk.workspace.models import classify_files, model_file
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.models.trainer import Trainer
from nbdesk.workspace.quality.advice import Advice, advise
from nbdesk.workspace.quality.quality import Quality, Split
from nbdesk.workspace.snapshot import Row, Snapshot
from nbdesk.workspace.sorting import activity, apply, arrivals, outbox, plan, read_only, rescue, target_folders
from nbdesk.workspace.sorting.activity import Activity
from nbdesk.workspace.sorting.outbox import Delivery
from nbdesk.workspace.sorting.plan import Move, Plan
from nbdesk.workspace.state import State
from nbdesk.workspace.upgrade import migrations, renewal
from nbdesk.workspace.wording import counted, quoted

Ids = int | Sequence[int] | Indices


@argument_checks.checks_arguments
class Workspace:
    """Mail, its labels, and the models that learn from them. Any thread may call it.

    Each method that changes something is one step of history. Every answer comes from models that know all the
    labels: they are retrained when next needed.
    """

    def __init__(self, folder: PathName | None = None, task: Task | None = None) -> None:
        """`task` follows the upgrade of a workspace that an earlier nbdesk made."""
        self.folder = paths.default_workspace() if folder is None else Path(folder).expanduser().absolute()
        self.is_temporary = False
        self.stopped_imports: set[int] = set()  # local sources, by number, that are not read on unasked
        self.model_source: Snapshot | None = None  # whose models judge this workspace, if not its own
        self._cleanup = ExitStack()
        self._store = Store(self.folder)
        self._state = State(self._store)
        self._state_lock = threading.Lock()
        try:
            migrations.migrate(self._store)
            renewal.renew(self._store, task or Task())
            self._store.drop_traces()
        except BaseException:
            self._store.close()
            raise
        scratch.clear_leftovers()
        self._trainer = Trainer(self._store)
        self._trainer.recall_guesses()
        self._last: Snapshot | None = None

    @classmethod
    def temporary(cls) -> Self:
        """A workspace that is deleted when it is closed."""
        with ExitStack() as cleanup:
            workspace = cls(cleanup.enter_context(scratch.temporary_path()))
            workspace._cleanup = cleanup.pop_all()
        workspace.is_temporary = True
        return workspace

    @classmethod
    def sample(cls) -> Self:
        """The sample mailbox, in a temporary workspace."""
        workspace = cls.temporary()
        try:
            workspace.import_sample()
        except BaseException:
            workspace.close()
            raise
        return workspace

    def import_sample(self, task: Task | None = None) -> Receipt:
        mailboxes = sorted(paths.sample_folder().glob("*.mbox"))
        classes = {mailbox.stem: mailbox.stem for mailbox in mailboxes if mailbox.stem != "inbox"}
        return self.import_mail(mailboxes, Labelling("mapping", folders=classes), task=task)

    def close(self) -> None:
        with self._cleanup:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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
        return self._noting_stop(receipt)

    def connect(
        self,
        address: str,
        *,
        host: str | None = None,
        port: int | None = None,
        starttls: bool = False,
        user: str | None = None,
        ca_file: PathName | None = None,
        password: str | None = None,
        password_command: str | None = None,
        token_command: str | None = None,
        labelling: Labelling | None = None,
        task: Task | None = None,
    ) -> Receipt:
        """Add an IMAP account as a source, and read it. By default, its labels are those of `Labelling("junk")`."""
        account = add_account.settings_for(address, host, port, starttls, user, ca_file).account
        self.log_in(account, add_account.secret_of(password, password_command, token_command))
        return self.add_account(account, labelling, task)

    def log_in(self, account: Account, secret: str | Command | None = None) -> list[Folder]:
        """Try a password or a command, and remember it if it works. Gives the account's folders."""
        return add_account.log_in(self._store, account, secret)

    def add_account(self, account: Account, labelling: Labelling | None = None, task: Task | None = None) -> Receipt:
        """The second half of `connect`, after `log_in`."""
        try:
            receipt = add_account.add(self._store, account, labelling, task or Task())
            if not receipt.cancelled:
                read_only.note(self._store, self.catalog.source_named(account.url))
            return receipt
        finally:
            backup.save(self.state())

    def ask_for_passwords(self, ask: Callable[[Account], str | None]) -> None:
        """It is called, on any thread, for a password that no keyring holds."""
        self._store.connections.ask = ask

    def update(self, task: Task | None = None, seconds_quiet: float = 0) -> Receipt:
        """Read what has changed in the followed sources, and learn what the person has decided there."""
        return self.look_at(self.catalog.followed_sources, task, seconds_quiet)[0]

    def look_at(
        self, sources: Sequence[Source], task: Task | None = None, seconds_quiet: float = 0
    ) -> tuple[Receipt, dict[int, NbdeskError], Delivery]:
        """The same for these sources, with the error of each that could not be read, and the waiting moves it made.

        The problems of those moves are among the receipt's.
        """
        task, before = task or Task(), self.state()
        receipt, troubles, delivery = updating.read_and_deliver(
            self._store, sources, self.snapshot, task, seconds_quiet
        )
        if not receipt.cancelled:
            updating.label_kept_mail(self.snapshot(), lambda: self.train(task=task))
        if self.state() is not before:
            backup.save(self.state())
        return receipt, troubles, delivery

    def follow(self, source: str | int | Path, is_followed: bool = True) -> None:
        found = self.catalog.source_named(source)
        with self._editing(f"{'Follow' if is_followed else 'Stop following'} {found.name}") as editor:
            editor.put(replace(found, followed=is_followed))

    def remove_source(self, source: str | int | Path) -> int:
        """Purge a source's mail from the workspace, past undoing. Gives the number of messages."""
        found = self.catalog.source_named(source)
        Backup.of(self.state()).keep_as_checkpoint(self.folder, "removing")
        count = change_source.remove(self._store, found)
        backup.save(self.state())
        return count

    def relocate(self, source: str | int | Path, path: PathName) -> None:
        """Say where a source lies that has been moved or renamed. The next `update` reads it there."""
        change_source.relocate(self._store, self.catalog.source_named(source), Path(path).expanduser())
        backup.save(self.state())

    def folders(self) -> list[FolderInfo]:
        return folder_tree.folders(self.state())

    def remap(self, source: str | int | Path, labelling: Labelling) -> int:
        """Change what a source's folders mean. The labels that they gave follow; gives how many changed class."""
        found = self.catalog.source_named(source)
        with self._editing(f"Change what the folders of {found.name} mean") as editor:
            return remap(editor, found, labelling)

    def map_folder(self, folder: str, class_name: str | None, source: str | int | Path | None = None) -> int:
        """The same for one folder or Gmail label. With None, it gives no label."""
        number = None if source is None else self.catalog.source_named(source).number
        found = folder_tree.named(self.folders(), folder, number)
        labelling = self.catalog.source_numbered(found.source).labelling
        return self.remap(found.source, labelling.with_class(found.name, class_name, found.is_tag))

    def label(self, ids: Ids, class_name: str | None) -> int:
        """Label messages, adding the class if it is new. None clears their labels. Gives how many."""
        checked = self.state().checked(ids)
        some = counted(len(checked), self.catalog.item_noun)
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
            spot_checks.note_accepted(editor.change.db, accepted)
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

    def set_digit(self, name: str, digit: int) -> None:
        """Choose the key from 1 to 9 that labels a class in the window, or 0 for none. Its holder swaps with it."""
        with self._editing(f"Change the digit of {name}") as editor:
            editor.set_digit(name, digit)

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
        """Gives what was undone, or None if there was nothing. Mail that the step moved is moved back."""
        return self._travel_and_deliver(forward=False)

    def redo(self) -> str | None:
        return self._travel_and_deliver(forward=True)

    def travel(self, forward: bool) -> Step | None:
        """Redo or undo, and tell which messages the step had labelled. Its moves wait for `deliver`."""
        with self._store.database.reading() as db:
            undoes_import = not forward and history.undo_takes_mail_away(db)
        if undoes_import:  # The next change purges that mail, and with it the labels that following gave.
            Backup.of(self.state()).keep_as_checkpoint(self.folder, "undoing-import")
        with self._store.database.writing() as db:
            step = history.travel(db, forward)
        backup.save(self.state())
        return step

    def restore(self, place: PathName, task: Task | None = None) -> Restored:
        """Take over the labels and settings of a backup, or of a workspace's newest one, and read its sources again."""
        restored = restore.restore(self._store, Path(place), task or Task())
        backup.save(self.state())
        return restored

    def snapshot(self, model: str | None = None) -> Snapshot:
        """The present state with the latest models, however far they lag. It trains nothing.

        Of the models that are stored, it takes up this one; by default, the chosen one.
        """
        state, model_source, last = self.state(), self.model_source, self._last
        self._trainer.recall(state.catalog.model(model))
        models, rescored = model_source.models if model_source else self._trainer.models, self._trainer.rescored
        if not (last and last.state is state and last.models is models and last.rescored is rescored):
            last = self._last = Snapshot(state, models, rescored, model_source.state if model_source else state)
        return last

    def recount(self, task: Task | None = None) -> Snapshot:
        """Retrain the count models, which is quick."""
        state = self.state()
        self._trainer.refresh(state, state.catalog.models, task or Task())
        return self.snapshot()

    def train(self, model: str | None = None, task: Task | None = None) -> Snapshot:
        """Retrain and calibrate a model; by default, the chosen one."""
        state = self.state()
        self._trainer.train(state, state.catalog.model(model), task or Task())
        return self.snapshot()

    def rescore(self, task: Task | None = None, on_trained: Callable[[], object] | None = None) -> Snapshot:
        """Bring the chosen model, and then every verdict, up to date. `on_trained` is called between the two."""
        snapshot = self.train(task=task)
        if on_trained:
            on_trained()
        self._trainer.rescore(snapshot.state, snapshot.classifier, task or Task())
        return self.snapshot()

    def index(self, task: Task | None = None) -> None:
        """Build the search index now, and not at the first search."""
        indexing.catch_up(self._store, task or Task())

    def find(self, text: str = "") -> Indices:
        """The ids of the messages that match a query, in import order."""
        return query.find(self.rescore(), text, Task())

    def messages(self, text: str = "", sort: str = "id", descending: bool = False) -> Iterator[Row]:
        snapshot = self.rescore()
        return snapshot.rows(query.sort(snapshot, query.find(snapshot, text, Task()), sort, descending))

    def groups(self, kind: GroupKind = "sender", text: str = "") -> Iterator[Group]:
        snapshot = self.rescore()
        groups = Groups.of(snapshot, query.find(snapshot, text, Task()), kind)
        return groups.describe(snapshot, np.arange(len(groups)))

    def accept(self, ids: Ids) -> int:
        """Make the verdicts of these messages their labels, where they have none. Gives how many."""
        return self.accept_from(self.rescore(), ids)

    def classifier(self, model: str | None = None) -> Classifier:
        return self.train(model).classifier_for(model)

    def classify(self, paths: Paths, model: str | None = None, columns: Columns | None = None) -> Iterator[Prediction]:
        """Score every message or row of some files, and store nothing."""
        found = classify_files.classify(as_paths(paths), columns, lambda: self.classifier(model), self.catalog, Task())
        return (prediction for _, prediction in found)

    def score_only(
        self, paths: Paths, model: str | None = None, columns: Columns | None = None, task: Task | None = None
    ) -> "Workspace":
        """Some files in a temporary workspace that this one's models judge, to browse, explain and export."""
        self.recount(task)
        model_source, scored = self.train(model, task), Workspace.temporary()
        try:
            if not model_source.state.can_train:
                raise NbdeskError(f"There is no model to score with. {model_source.needs()}")
            scored.model_source = model_source
            with scored._editing("Copy the settings") as editor:
                editor.adopt(model_source.catalog)
            scored.import_mail(paths, Labelling("none"), classify_files.without_labels(columns), task)
            if (scored.catalog.content == "text") != (model_source.catalog.content == "text"):
                raise NbdeskError("A model of text cannot score numbers, nor a model of numbers text.")
            scored.configure(model=model_source.catalog.model(model))
        except BaseException:
            scored.close()
            raise
        return scored

    def explain(
        self, id_: int | None = None, *, file: PathName | None = None, text: str | None = None, model: str | None = None
    ) -> Explanation:
        """Explain a stored message, a file that holds one, or some text."""
        if [id_, file, text].count(None) != 2:
            raise NbdeskError("Give one of an id, a file or a text.")
        if id_ is not None:
            message = self.snapshot().message(id_)
        else:
            message = (
                classify_files.typed_message(text or "") if file is None else classify_files.one_message(Path(file))
            )
        self.recount()
        self.train()
        return explain(self.train(model), message, model, id_)

    def word(self, word: str, field: Field = Field.BODY, model: str | None = None) -> WordDetail:
        self.recount()
        snapshot = self.train(model)
        return word_detail(snapshot, word, field if snapshot.catalog.content == "text" else Field.COLUMN, model, Task())

    def vocabulary(self) -> Vocabulary:
        self.recount()
        return Vocabulary.of(self.train(), Task())

    def what_would_change(self, explanation: Explanation, against: str | None = None) -> Flip | None:
        return smallest_change(explanation, against, Task())

    def similar(self, explanation: Explanation, but: int | None = None) -> list[tuple[Row, float]]:
        return similar(self.snapshot(), explanation, but, Task())

    def to_review(self, count: int = 50) -> Indices:
        return review.to_review(self.rescore(), Task(), count)

    def spot_checks(self, count: int = 20) -> Indices:
        """Unlabelled messages, drawn at random. Once they have labels, `evaluate` can test on them."""
        return spot_checks.draw(self.snapshot(), count)

    def advice(self, task: Task | None = None) -> Advice:
        """How well the unlabelled mail is sorted, and whether more labels would help."""
        return advise(self.rescore(task), task or Task())

    def doubtful(self) -> Doubtful:
        return review.doubtful(self.snapshot(), Task())

    def evaluate(self, split: Split = "auto", task: Task | None = None) -> Quality:
        """Test every model on labels that stand for the mail, and that it has not seen. Too few are refused."""
        return Quality.of(self.snapshot(), split, task or Task())

    def bench(self, task: Task | None = None) -> Bench:
        """To try the textbook models with other settings, on today's labels."""
        return Bench(self.snapshot(), task or Task())

    def scorecard(
        self, paths: Paths, model: str | None = None, columns: Columns | None = None, task: Task | None = None
    ) -> Scorecard | None:
        """How well a model does on labelled tables, which are not stored. None if they have no labels."""
        return scorecard_of(as_paths(paths), columns, self.classifier(model), task or Task())

    def stopwords(self) -> list[str]:
        """The words that the textbook models leave out."""
        return stopwords_of(self.catalog.settings.options)

    def set_folder(self, class_name: str, folder: str | None) -> None:
        """Say where a class's mail belongs. With "" it stays in the inbox, and with None it has its usual folder."""
        with self._editing(f"Say where {class_name} belongs") as editor:
            checked = None if folder is None else target_folders.checked_folder(folder)
            editor.put(replace(editor.catalog.class_named(class_name), folder=checked))

    def plan_sort(self, task: Task | None = None) -> Plan:
        """The moves that would sort the inboxes, as they were at the last look."""
        return plan.for_inboxes(self.rescore(task))

    def plan_filing(self, ids: Ids) -> Plan:
        """The moves that would file these messages by their labels, wherever they lie."""
        snapshot = self.snapshot()
        return plan.for_labelled(snapshot, snapshot.state.checked(ids))

    def move(
        self,
        moves: Sequence[Move],
        task: Task | None = None,
        is_whole_plan: bool = True,
        last_arrival: int | None = None,
    ) -> Delivery:
        """Make planned moves, as one step of history. Where a server cannot be reached, they wait for the next look."""
        self.enter_moves(moves, is_whole_plan, last_arrival)
        return self.deliver(task)

    def enter_moves(self, moves: Sequence[Move], is_whole_plan: bool = True, last_arrival: int | None = None) -> None:
        """The first half of `move`, which asks no server: the moves wait for `deliver`.

        After the moves chosen from a whole plan, sorting that has stopped to ask goes on, and leaves the rest alone.
        With the plan's `last_arrival`, mail that has come since is still sorted as new.
        """
        seen = arrivals.unconsidered(self.state(), until=last_arrival)
        with self._editing(f"Move {counted(len(moves), 'message')}") as editor:
            apply.enter(editor, moves)
            if is_whole_plan:
                arrivals.release(editor.change.db)
                arrivals.note_considered(editor.change.db, seen)

    def sort(self, task: Task | None = None) -> Delivery:
        """Look at the sources, plan, and move."""
        problems = self.update(task).problems
        if problems:
            raise NbdeskError(" ".join(problems))
        planned = self.plan_sort(task)
        delivery = self.move(planned.moves, task, last_arrival=planned.last_arrival)
        delivery.problems += planned.read_only.values()
        return delivery

    def deliver(self, task: Task | None = None) -> Delivery:
        """Make the moves that are waiting, as after `travel`."""
        return outbox.deliver(self._store, self.catalog.sources, self.snapshot, task or Task())

    def deliver_step(self, step: Step, task: Task | None = None) -> Delivery:
        """The same, with all that became of this step's moves, even if a look at the sources got to them first."""
        return outbox.with_outcome_of(self._store, step.id, self.deliver(task))

    def put_back(self, ids: Ids, task: Task | None = None) -> Delivery:
        """Return mail that nbdesk moved. That labels it as a move in the mail program would."""
        self.enter_put_back(ids)
        return self.deliver(task)

    def enter_put_back(self, ids: Ids) -> None:
        """The first half of `put_back`, which asks no server."""
        checked = self.state().checked(ids)
        with self._editing(f"Put back {counted(len(checked), 'message')}") as editor:
            apply.put_back(editor, checked)

    def activity(self, most: int = 200) -> list[Activity]:
        """What nbdesk has moved, the latest first."""
        return activity.recent(self.state(), most)

    def good_looking_junk(self, task: Task | None = None) -> Indices:
        """The mail in junk folders that looks good to a model which has not seen it."""
        return rescue.good_looking_junk(self.rescore(task), task or Task())

    def keep_sorting(self, is_on: bool = True, last_arrival: int | None = None) -> None:
        """Have the window sort the mail that arrives from now on, or after a plan's `last_arrival`."""
        with self._editing("Keep sorting" if is_on else "Stop sorting new mail") as editor:
            if is_on != editor.catalog.settings.keeps_sorting:
                editor.put(replace(editor.catalog.settings, keeps_sorting=is_on))
                arrivals.start(editor.change.db, anew=True, after=last_arrival)

    def export(
        self,
        out: PathName,
        form: Format = "mbox",
        ids: Ids | None = None,
        overwrite: bool = False,
        task: Task | None = None,
        include_deleted: bool = False,
    ) -> Exported:
        """Write all messages, or these, by label or else by verdict: to a folder of mailboxes, or to one table.

        Mail that the person has deleted at its source is left out, unless `ids` names nothing else.
        """
        snapshot, task = self.rescore(task), task or Task()
        asked_for = snapshot.state.ids if ids is None else snapshot.state.checked(ids)
        wanted = scope.to_export(snapshot.state, asked_for, ids is not None, include_deleted)
        if form == "csv":
            exported = spreadsheet.export_table(snapshot, wanted, Path(out), overwrite, task)
        else:
            exported = mailboxes.export_mail(snapshot, wanted, Path(out), form, overwrite, task)
        return exported.completed(form, left_out=len(asked_for) - len(wanted))

    def save_model(self, path: PathName, model: str | None = None, overwrite: bool = False) -> None:
        snapshot = self.snapshot()
        name = snapshot.catalog.model(model)
        check_file_target(snapshot, Path(path), overwrite)
        if not snapshot.state.can_train:
            raise NbdeskError(f"There is no model to save. {snapshot.needs()}")
        model_file.save(snapshot.state, name, Path(path))

    def _noting_stop(self, receipt: Receipt) -> Receipt:
        if receipt.cancelled or self.stopped_imports:
            with self._store.database.reading() as db:
                local = [source for source in self.catalog.sources if not source.account]
                unfinished = reading.unfinished_imports(db, local)
            self.stopped_imports = unfinished if receipt.cancelled else unfinished & self.stopped_imports
        return receipt

    def _travel_and_deliver(self, forward: bool) -> str | None:
        step = self.travel(forward)
        if step and step.moves_mail:
            self.deliver()
        return step.description if step else None

    @contextmanager
    def _editing(self, description: str) -> Iterator[Editor]:
        with editing(self._store, description) as editor:
            yield editor
        backup.save(self.state())
