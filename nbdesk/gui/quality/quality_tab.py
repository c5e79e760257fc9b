"""The Quality tab."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from nbdesk.errors import NbdeskError
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.lanes import Lane
from nbdesk.gui.quality.results import Results
from nbdesk.gui.quality.threshold_slider import ThresholdSlider
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice, button
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.layout import STRETCH, column, frame, row, scrolling
from nbdesk.gui.widgets.plain_text import Text
from nbdesk.task import Task
from nbdesk.workspace.quality.charts import Chart
from nbdesk.workspace.quality.quality import Quality

SPLITS = (
    ("Test by date if there are dates", "auto"),
    ("Learn from older, test on newer", "time"),
    ("Test on five folds", "folds"),
)


class QualityTab(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tried_on: object = None  # the stamp of the labels
        self.threshold, self.results, self.state = ThresholdSlider(session), Results(session), Text(role="soft")
        self.split = Choice("How to test", SPLITS, self.evaluate)
        self.run, self.save = button("Evaluate", self.evaluate), button("Save report…", self._choose_report)
        head = row(self.split, self.run, self.state, self.save, spacing=10, grows=self.state)
        self.setLayout(
            column(scrolling(frame(column(self.threshold, head, self.results, STRETCH, margins=14, spacing=12), "")))
        )
        lead_keys(self, self.run)
        self.results.hide()
        session.changed.connect(self._refresh)

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()

    def evaluate(self) -> None:
        workspace, split = self._session.workspace, self.split.value

        def work(task: Task) -> tuple[Quality, list[Chart]]:
            quality = workspace.evaluate(split, task)
            return quality, quality.curves()

        self._tried_on = self._session.snapshot.state.stamp
        self._session.lanes.submit(Lane.EVALUATING, work, self._show, key=self, title="Evaluating", failed=self._failed)
        self.state.setText("Testing each model on labelled mail that it has not seen…")

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        snapshot, quality = self._session.snapshot, self.results.quality
        self.threshold.refresh()
        self.run.setEnabled(snapshot.state.can_train)
        self.results.setVisible(quality is not None and snapshot.state.can_train)
        self.save.setEnabled(not self.results.isHidden())
        if needs := snapshot.needs():
            self.state.setText(needs)
        elif self._session.is_importing or self._session.lanes.is_busy(Lane.EVALUATING):
            return
        elif quality:
            self.state.setText(
                "" if quality.stamp == snapshot.state.stamp else "Labels or settings have changed since this test."
            )
        elif self._tried_on != snapshot.state.stamp:
            self.evaluate()

    def _show(self, found: tuple[Quality, list[Chart]]) -> None:
        quality, charts = found
        self.results.show_quality(quality, charts)
        self._refresh()

    def _failed(self, error: Exception) -> None:
        self.state.setText(str(error) if isinstance(error, NbdeskError) else "")
        if not isinstance(error, NbdeskError):
            self._session.lanes.failed.emit(error)

    def _choose_report(self) -> None:
        def save(path: Path) -> None:
            if quality := self.results.quality:
                self._session.job(
                    "Saving",
                    lambda *_: quality.save_report(path),
                    lambda _: self._session.noticed.emit(f"Saved {path.name}."),
                )

        prompts.choose_new_file(self, "Save the report", "quality.html", save)
