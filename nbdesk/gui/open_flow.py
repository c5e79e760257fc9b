"""Bringing mail in: choosing files, the import dialog, and what follows it."""

from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QWidget

from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.import_dialog import ImportDialog, Request
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.piles import Pile
from nbdesk.gui.workspace_view import WorkspaceView
from nbdesk.task import Task
from nbdesk.workspace import paths
from nbdesk.workspace.bench.scorecard import Scorecard, has_labels, scorecard_of
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.workspace import Workspace

SAMPLE = "This is the sample: invented mail, model-written and model-labelled. It is thrown away when you leave."
SCORED = (
    "Scored only: nothing here is stored or learned from. Export takes the results to a spreadsheet or to mailboxes."
)


class WorkspaceHost(Protocol):
    """What shows a workspace, and can change it for another: the main window."""

    view: WorkspaceView

    def open_workspace(self, folder: Path) -> bool: ...

    def show_workspace(self, workspace: Workspace) -> None: ...

    def open_beside(self, workspace: Workspace, title: str) -> WorkspaceView: ...


class OpenFlow:
    def __init__(self, host: WorkspaceHost, dialog_parent: QWidget) -> None:
        self._host = host
        self._dialog_parent = dialog_parent

    def choose_files(self) -> None:
        prompts.choose_files(self._dialog_parent, "Open mail or a table", self.open_paths)

    def choose_folder(self) -> None:
        prompts.choose_folder(self._dialog_parent, "Open a folder of mail", lambda path: self.open_paths([path]))

    def open_paths(self, paths: list[Path]) -> None:
        prompts.show(ImportDialog(self._dialog_parent, self._host.view.session, paths, self._carry_out))

    def try_sample(self) -> None:
        self._host.show_workspace(Workspace.temporary())
        self._host.view.announce(SAMPLE)
        self._host.view.session.import_(Workspace.import_sample, lambda _: None)

    def _carry_out(self, request: Request) -> None:
        if request.destination == "score":
            self._score(request)
            return
        if request.destination == "new" and not self._host.open_workspace(
            paths.unused_workspace(request.paths[0].stem)
        ):
            return

        def work(workspace: Workspace, task: Task) -> Receipt:
            receipt = workspace.import_mail(request.paths, request.labelling, request.columns, task)
            if (spam := workspace.catalog.find_class(request.spam)) and not spam.is_spam:
                workspace.set_spam(spam.name)
            return receipt

        view = self._host.view
        earlier = {source.number for source in view.session.snapshot.catalog.sources}

        def done(receipt: Receipt) -> None:
            added = [source for source in view.session.snapshot.catalog.sources if source.number not in earlier]
            if earlier and len(added) == 1 and added[0].headers:  # Rows have no date, and would be listed last.
                view.show_pile(Pile("source", added[0].number))
            self._report(receipt)

        view.session.import_(work, done)

    def _score(self, request: Request) -> None:
        def work(workspace: Workspace, task: Task) -> tuple[Workspace, Scorecard | None]:
            for model in workspace.catalog.shown_models[1:]:  # The other window has no labels to calibrate them on.
                workspace.train(model, task)
            card = None
            wants_labels = request.labelling.kind not in ("none", "one")
            if wants_labels and workspace.state().can_train and has_labels(request.paths, request.columns):
                classifier = workspace.classifier()
                card = scorecard_of(request.paths, request.columns, classifier, task, request.labelling.values)
            return workspace.score_only(request.paths, None, request.columns, task), card

        def done(found: tuple[Workspace, Scorecard | None]) -> None:
            scored, card = found
            view = self._host.open_beside(scored, request.paths[0].name)
            view.announce(SCORED)
            if card:
                view.show_scorecard(card)

        self._host.view.session.job("Scoring", work, done)

    def _report(self, receipt: Receipt) -> None:
        """What was skipped is told at once; the rest is one click away."""

        summary = nouns_of(self._host.view.session.snapshot.catalog).reworded(receipt.summary())

        def show_report() -> None:
            prompts.inform(self._dialog_parent, summary, "\n\n".join(receipt.details()))

        if receipt.cancelled:
            summary += " Stopped early."
        self._host.view.status.tell(summary, "Details" if receipt.details() else "", show_report)
        if receipt.skipped or receipt.changed:
            show_report()
