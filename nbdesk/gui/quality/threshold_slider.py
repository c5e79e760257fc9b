"""The one slider: how sure nbdesk must be before it says spam, and what that costs each way."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QFrame, QSlider

from nbdesk.gui.quality.reworded_text import RewordedText
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import column, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.quality.quality import Quality
from nbdesk.workspace.quality.threshold_costs import ThresholdCosts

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
        self._model = ""  # whose costs they are
        self._unsaved = 0  # positions that are on their way to the workspace
        self.title, self.cost = Text(role="heading", wraps=False), Text(role="soft")
        self.slider = styled(_Slider(Qt.Orientation.Horizontal), name="Spam threshold")
        self.slider.setMaximum(len(STOPS) - 1)
        ends = row(
            Text("Catch more spam", "soft", wraps=False),
            self.slider,
            RewordedText(session, "Lose less good mail", "soft", wraps=False),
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
        if not (self.slider.isSliderDown() or self._rest.isActive() or self._unsaved):
            self.slider.setValue(
                min(range(len(STOPS)), key=lambda stop: abs(STOPS[stop] - catalog.settings.spam_threshold))
            )
        self._describe()

    def show_costs(self, quality: Quality | None) -> None:
        self._costs = quality.threshold_costs() if quality else None
        self._model = quality.catalog.model() if quality else ""
        self._describe()

    def _describe(self) -> None:
        threshold = STOPS[self.slider.value()]
        self.title.setText(f"Say spam only when at least {threshold * 100:g}% sure")
        if self._costs:
            self.cost.setText(
                "\n".join([f"In the test below, with {self._model.title()}:", *self._costs.sentences(threshold)])
            )
        else:
            self.cost.setText("What this costs will show here, once the models have been tested.")

    def _apply(self) -> None:
        if not self.slider.isSliderDown():
            threshold = STOPS[self.slider.value()]
            self._unsaved += 1
            self._session.edit(
                lambda workspace: workspace.configure(spam_threshold=threshold), self._saved, self._failed
            )

    def _saved(self, _: None) -> None:
        self._unsaved -= 1
        self.refresh()

    def _failed(self, error: Exception) -> None:
        self._saved(None)
        self._session.lanes.failed.emit(error)
