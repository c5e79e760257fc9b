"""A workspace: its library of mail and labels, and the models that learn from it."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import numpy as np

from nbdesk import scratch
from nbdesk.arrays import Indices
from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.tables.columns import Columns
from nbdesk.task import Task
from nbdesk.text.keys import Field
from nbdesk.workspace import paths
from nbdesk.workspace.browse import query, review
from nbdesk.workspace.browse.groups import Group, GroupKind, Groups
from nbdesk.workspace.browse.review import Doubtful
from nbdesk.workspace.explain.counterfactual import Flip, fewest_removals
from nbdesk.workspace.explain.explanation import Explanation, explain
from nbdesk.workspace.explain.vocabulary import Vocabulary
from nbdesk.workspace.explain.word_detail import WordDetail, word_detail
from nbdesk.workspace.export import mailboxes, spreadsheet
from nbdesk.workspace.export.mailboxes import Exported, Format
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.records import PathName, Paths, as_paths
from nbdesk.workspace.library import Ids, Library
from nbdesk.workspace.models import classify_files, model_file
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.models.trainer import Trainer
from nbdesk.workspace.quality.quality import Quality, Split
from nbdesk.workspace.snapshot import Row, Snapshot


class Workspace(Library):
    """Every answer comes from models that know all the labels: they are retrained when next needed."""

    def __init__(self, folder: PathName | None = None) -> None:
        super().__init__(paths.default_workspace() if folder is None else Path(folder).expanduser().absolute())
        scratch.clear_leftovers()
        self.is_temporary = False
        self._cleanup = ExitStack()
        self.model_source: Snapshot | None = None  # whose models judge this workspace, if not its own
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

    def snapshot(self) -> Snapshot:
        """The present state with the latest models, however far they lag. It trains nothing."""
        state, model_source, last = self.state(), self.model_source, self._last
        self._trainer.recall(state.catalog.model())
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

    def rescore(self, task: Task | None = None) -> Snapshot:
        """Bring the chosen model, and then every verdict, up to date."""
        snapshot = self.train(task=task)
        self._trainer.rescore(snapshot.state, snapshot.classifier, task or Task())
        return self.snapshot()

    def index(self, task: Task | None = None) -> None:
        """Build the search index now, and not at the first search."""
        self._store.search.catch_up(task or Task())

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
        return explain(self.train(model), message, model)

    def word(self, word: str, field: Field = Field.BODY, model: str | None = None) -> WordDetail:
        self.recount()
        snapshot = self.train(model)
        return word_detail(snapshot, word, field if snapshot.catalog.content == "text" else Field.COLUMN, model, Task())

    def vocabulary(self) -> Vocabulary:
        self.recount()
        return Vocabulary.of(self.train(), Task())

    def what_would_change(self, explanation: Explanation, against: str | None = None) -> Flip | None:
        return fewest_removals(explanation, against, Task())

    def similar(self, explanation: Explanation, but: int | None = None) -> list[tuple[Row, float]]:
        return review.similar(self.snapshot(), explanation, but, Task())

    def to_review(self, count: int = 50) -> Indices:
        return review.to_review(self.rescore(), Task(), count)

    def doubtful(self) -> Doubtful:
        return review.doubtful(self.snapshot(), Task())

    def evaluate(self, split: Split = "auto", task: Task | None = None) -> Quality:
        """Test every model on labelled mail that it has not seen."""
        return Quality.of(self.state(), split, task or Task())

    def export(
        self,
        out: PathName,
        form: Format = "mbox",
        ids: Ids | None = None,
        overwrite: bool = False,
        task: Task | None = None,
    ) -> Exported:
        """Write all messages, or these, by label or else by verdict: to a folder of mailboxes, or to one table."""
        snapshot, task = self.rescore(task), task or Task()
        wanted = snapshot.state.ids if ids is None else snapshot.state.checked(ids)
        if not len(wanted):
            raise NbdeskError("There are no messages to export.")
        if form == "csv":
            return spreadsheet.export_table(snapshot, wanted, Path(out), overwrite, task)
        return mailboxes.export_mail(snapshot, wanted, Path(out), form, overwrite, task)

    def save_model(self, path: PathName, model: str | None = None, overwrite: bool = False) -> None:
        snapshot = self.snapshot()
        name = snapshot.catalog.model(model)
        check_file_target(snapshot, Path(path), overwrite)
        if not snapshot.state.can_train:
            raise NbdeskError(f"There is no model to save. {snapshot.needs()}")
        model_file.save(snapshot.state, name, Path(path))
