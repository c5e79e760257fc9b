"""The Quality tab. While it is in view, it keeps up with the labels and the settings."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QFrame

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.lanes import Lane
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.quality.estimate_card import EstimateCard
from nbdesk.gui.quality.results import Results
from nbdesk.gui.quality.threshold_slider import ThresholdSlider
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice, button
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, column, frame, row, scrolling
from nbdesk.task import Task
from nbdesk.workspace.quality.charts import Chart
from nbdesk.workspace.quality.quality import Quality, TooFewSpotChecks
from nbdesk.workspace.state import State
from nbdesk.workspace.workspace import Workspace

SPLITS = (
    ("Test by date if there are dates", "auto"),
    ("Learn from older, test on newer", "time"),
    ("Test on five folds", "folds"),
)
TESTING = "Testing each model on labelled mail that it has not seen…"


class QualityTab(QFrame):
    wants_spot_check = Signal(int)  # of so many messages

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._quality: Quality | None = None
        self._tried_on: State | None = None
        self._is_testing = False
        self.estimate = EstimateCard(self.wants_spot_check.emit)
        self.threshold, self.results, self.state = ThresholdSlider(session), Results(session), Text(role="soft")
        self.split = Choice("How to test", SPLITS, self.evaluate)
        self.run, self.save = button("Evaluate", self.evaluate), button("Save report…", self._choose_report)
        head = row(self.split, self.run, self.state, self.save, spacing=10, grows=self.state)
        page = column(head, self.estimate, self.threshold, self.results, STRETCH, margins=14, spacing=12)
        self.setLayout(column(scrolling(frame(page, ""))))
        lead_keys(self, self.run)
        self._take(None, [])
        session.changed.connect(self.refresh)

    def showEvent(self, _: QShowEvent) -> None:
        self.refresh()

    def evaluate(self) -> None:
        self._test(None)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        snapshot = self._session.snapshot
        self.threshold.refresh()
        self.run.setEnabled(snapshot.state.can_train)
        if needs := snapshot.needs():
            self._session.lanes.drop(self)
            self._is_testing, self._tried_on = False, None
            self._take(None, [])
            self.state.setText(needs)
            return
        is_out_of_date = self._tried_on is not None and self._tried_on.stamp != snapshot.state.stamp
        if is_out_of_date:
            self._mark_out_of_date()
        # Behind a dialog that labels one message after another, each test would be out of date at once.
        is_waiting = self._is_testing or self._session.is_importing or QApplication.activeModalWidget() is not None
        if snapshot.state is not self._tried_on and not is_waiting:
            self._test(self._quality)

    def _test(self, earlier: Quality | None) -> None:
        snapshot, split = self._session.snapshot, self.split.value

        def work(task: Task) -> tuple[Quality, list[Chart]]:
            quality = earlier.renewed(snapshot, task) if earlier else Quality.of(snapshot, split, task)
            return quality, quality.curves()

        self._tried_on, self._is_testing = snapshot.state, True
        self._session.lanes.submit(Lane.EVALUATING, work, self._show, key=self, title="Evaluating", failed=self._failed)
        if earlier is None:
            self.state.setText(nouns_of(snapshot.catalog).reworded(TESTING))

    def _mark_out_of_date(self) -> None:
        self.state.setText("Labels or settings have changed since this test.")
        self.results.setEnabled(False)
        self.estimate.headline.setEnabled(False)

    def _take(self, quality: Quality | None, charts: list[Chart]) -> None:
        self._quality = quality
        if quality:
            self.results.show_quality(quality, charts)
        self.results.setVisible(quality is not None)
        self.results.setEnabled(True)
        self.save.setEnabled(quality is not None)
        self.split.setHidden(quality is not None and quality.evaluation.split == "spot checks")
        self.estimate.show_estimate(quality.estimate if quality else None)
        self.estimate.headline.setEnabled(True)
        self.threshold.show_costs(quality)

    def _show(self, found: tuple[Quality, list[Chart]]) -> None:
        quality, charts = found
        self._is_testing = False
        self._take(quality, charts)
        self.state.setText("")
        self.refresh()

    def _failed(self, error: Exception) -> None:
        self._is_testing = False
        self._take(None, [])
        if isinstance(error, TooFewSpotChecks):
            self.split.hide()
            self.estimate.show_estimate(error.estimate)
            self.state.setText(error.reason)
        elif isinstance(error, Cancelled):
            self.state.setText("The test was stopped.")
        elif isinstance(error, NbdeskError):
            self.state.setText(str(error))
        else:
            self.state.setText("")
            self._session.lanes.failed.emit(error)
        if not isinstance(error, Cancelled):
            self.refresh()

    def _choose_report(self) -> None:
        quality = self._quality

        def save(path: Path) -> None:
            def work(workspace: Workspace, task: Task) -> None:
                if quality:
                    quality.renewed(workspace.snapshot(), task).save_report(path)

            self._session.job("Saving", work, lambda _: self._session.noticed.emit(f"Saved {path.name}."))

        prompts.choose_new_file(self, "Save the report", "quality.html", save)
