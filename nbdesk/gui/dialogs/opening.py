"""Opening a workspace. One that an earlier nbdesk made reads its mail again, which can take minutes."""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from nbdesk.gui.dialogs.prompts import Dialog
from nbdesk.gui.widgets.controls import show_share
from nbdesk.gui.widgets.inert_text import Line, Text
from nbdesk.gui.widgets.roles import styled
from nbdesk.task import Progress, Task
from nbdesk.workspace.workspace import Workspace

SECONDS_BEFORE_DIALOG = 0.3  # Most workspaces open sooner, and should not flash one.
MILLISECONDS_BETWEEN_UPDATES = 50
WHY_IT_IS_SLOW = (
    "After an update, nbdesk reads a workspace’s mail again, once. Your labels stay as they are."
    " If you stop now, it starts again the next time."
)


class OpeningDialog(Dialog):
    def __init__(self, parent: QWidget, folder: Path) -> None:
        super().__init__(parent, f"Opening {folder.name}", width=480)
        self.task = Task(self._note)
        self._progress = Progress("Opening…", None)
        self._doing, self._bar = Line(role="soft"), styled(QProgressBar(textVisible=False), name="Progress")
        self.lay_out(Text(WHY_IT_IS_SLOW), self._bar, self._doing, buttons=(self.dismiss("Stop"),))

    def reject(self) -> None:
        """The dialog stays until the work has stopped."""
        self.task.cancel()

    def show_progress(self) -> None:
        self._doing.setText("Stopping…" if self.task.cancelled else self._progress.doing)
        show_share(self._bar, self._progress.share)

    def _note(self, progress: Progress) -> None:
        """Called on the worker's thread, so it touches no widget."""
        self._progress = progress


def open_with_progress(window: QWidget, folder: Path) -> Workspace:
    """Returns once it is open, while the window goes on painting. Raises `Cancelled` if the person stops it."""
    dialog = OpeningDialog(window, folder)
    with ThreadPoolExecutor(max_workers=1) as thread:
        opening = thread.submit(Workspace, folder, dialog.task)

        def look() -> None:
            dialog.show_progress()
            if opening.done():
                dialog.accept()

        if wait([opening], SECONDS_BEFORE_DIALOG).not_done:
            timer = QTimer(dialog, interval=MILLISECONDS_BETWEEN_UPDATES)
            timer.timeout.connect(look)
            timer.start()
            window.show()
            dialog.exec()
            timer.stop()
            dialog.task.cancel()  # in case the dialog ended because the application is quitting
    dialog.setParent(None)
    dialog.deleteLater()
    return opening.result()
