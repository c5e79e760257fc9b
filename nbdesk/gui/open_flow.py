"""Bringing mail in: choosing files, the import dialog, and what follows it."""

from pathlib import Path
from typing import TYPE_CHECKING

from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.import_dialog import ImportDialog, Request
from nbdesk.task import Task
from nbdesk.workspace import paths
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.workspace import Workspace

if TYPE_CHECKING:
    from nbdesk.gui.window import Window

SAMPLE = "This is the sample: invented mail, model-written and model-labelled. It is thrown away when you leave."
SCORED = (
    "Scored only: nothing here is stored or learned from. Export takes the results to a spreadsheet or to mailboxes."
)


class Opener:
    def __init__(self, window: "Window") -> None:
        self._window = window

    def choose_files(self) -> None:
        prompts.choose_files(self._window, "Open mail", self.open_paths)

    def choose_folder(self) -> None:
        prompts.choose_folder(self._window, "Open a folder of mail", lambda path: self.open_paths([path]))

    def open_paths(self, paths: list[Path]) -> None:
        prompts.show(ImportDialog(self._window, self._window.desk.session, paths, self._carry_out))

    def try_sample(self) -> None:
        self._window.show_workspace(Workspace.temporary())
        self._window.desk.announce(SAMPLE)
        self._window.desk.session.import_(Workspace.import_sample, lambda _: None)

    def _carry_out(self, request: Request) -> None:
        window = self._window
        if request.destination == "score":
            self._score(request)
            return
        if request.destination == "new" and not window.open_workspace(paths.unused_workspace(request.paths[0].stem)):
            return

        def work(workspace: Workspace, task: Task) -> Receipt:
            receipt = workspace.import_mail(request.paths, request.labelling, request.columns, task)
            if (spam := workspace.catalog.find_class(request.spam)) and not spam.is_spam:
                workspace.set_spam(spam.name)
            return receipt

        window.desk.session.import_(work, self._report)

    def _score(self, request: Request) -> None:
        def work(workspace: Workspace, task: Task) -> Workspace:
            for model in workspace.catalog.shown_models[1:]:  # The other window has no labels to calibrate them on.
                workspace.train(model, task)
            return workspace.score_only(request.paths, None, request.columns, task)

        def done(scored: Workspace) -> None:
            self._window.open_beside(scored, request.paths[0].name).desk.announce(SCORED)

        self._window.desk.session.job("Scoring", work, done)

    def _report(self, receipt: Receipt) -> None:
        """What was skipped is told at once; the rest is one click away."""
        window = self._window

        def show_report() -> None:
            prompts.inform(window, receipt.summary(), "\n\n".join(receipt.details()))

        window.desk.status.tell(
            receipt.summary() + " Stopped early." * receipt.cancelled, "Details" * bool(receipt.details()), show_report
        )
        if receipt.skipped or receipt.changed:
            show_report()
