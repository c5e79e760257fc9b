"""The one slider: how sure nbdesk must be before it says spam, and what that costs each way."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QFrame, QSlider

from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.layout import column, row
from nbdesk.gui.widgets.plain_text import Text
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.quality.threshold_costs import ThresholdCosts, threshold_costs

STOPS = (*(n / 100 for n in range(50, 100)), 0.995, 0.999)
MILLISECONDS_AT_REST = 400  # before a position becomes a step of history


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel scrolls the page.


class ThresholdSlider(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._costs: ThresholdCosts | None = None
        self._made_for: object = None
        self.title, self.cost = Text(role="heading", wraps=False), Text(role="soft")
        self.slider = styled(_Slider(Qt.Orientation.Horizontal), name="Spam threshold")
        self.slider.setMaximum(len(STOPS) - 1)
        ends = row(
            Text("Catch more spam", "soft", wraps=False),
            self.slider,
            Text("Lose less good mail", "soft", wraps=False),
            spacing=12,
        )
        styled(self, "card").setLayout(column(self.title, ends, self.cost, margins=14))
        self._rest = QTimer(self, singleShot=True, interval=MILLISECONDS_AT_REST)
        self._rest.timeout.connect(self._apply)
        self.slider.actionTriggered.connect(lambda: self._rest.start())
        self.slider.sliderReleased.connect(self._rest.start)
        self.slider.valueChanged.connect(self._describe)

    def refresh(self) -> None:
        snapshot = self._session.snapshot
        catalog = snapshot.catalog
        self.setVisible(bool(catalog.spam_numbers) and snapshot.state.can_train)
        if not (self.slider.isSliderDown() or self._rest.isActive() or self._session.lanes.is_busy(Lane.EDITS)):
            self.slider.setValue(
                min(range(len(STOPS)), key=lambda stop: abs(STOPS[stop] - catalog.settings.spam_threshold))
            )
        made_for = (snapshot.classifier.stamp, catalog.spam_numbers)
        if snapshot.is_up_to_date and self._made_for != made_for:
            self._made_for = made_for
            self._session.lanes.submit(Lane.THRESHOLD_COSTS, partial(threshold_costs, snapshot), self._take, key=self)
        self._describe()

    def _take(self, costs: ThresholdCosts | None) -> None:
        self._costs = costs
        self._describe()

    def _describe(self) -> None:
        threshold = STOPS[self.slider.value()]
        self.title.setText(f"Say spam only when at least {threshold * 100:g}% sure")
        cost = self._costs.sentence(threshold) if self._costs else ""
        self.cost.setText(
            f"On labelled mail that the model had not seen, {cost}" if cost else "What this costs will show here."
        )

    def _apply(self) -> None:
        if not self.slider.isSliderDown():
            threshold = STOPS[self.slider.value()]
            self._session.edit(lambda workspace: workspace.configure(spam_threshold=threshold))
