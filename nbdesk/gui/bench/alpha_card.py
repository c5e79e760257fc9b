"""The search for the best α: its curves, and a way to try what it found."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QBoxLayout, QFrame

from nbdesk.gui import theme
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, clear, column, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.bench.alpha_search import ALPHAS, AlphaSearch
from nbdesk.workspace.bench.runs import described
from nbdesk.workspace.quality import charts

NARROWEST_BESIDE_CHART = 280  # pixels; with less, the findings go below it


class AlphaCard(QFrame):
    wants_run = Signal(str, float)  # for a model, with its best α

    def __init__(self) -> None:
        super().__init__()
        self.search: AlphaSearch | None = None
        self._picture = styled(QSvgWidget(), name="Accuracy by α")
        self._picture.setFixedSize(charts.WIDTH, charts.HEIGHT)
        self._settings, self._caption, self._findings = Text(role="soft"), Text(role="soft"), column(spacing=4)
        beside = column(Text("The best α", "heading"), self._settings, self._findings, self._caption, STRETCH)
        self._halves = row(self._picture, beside, margins=(12, 10, 14, 8), spacing=10, grows=beside)
        styled(self, "card").setLayout(self._halves)
        self.setMinimumWidth(charts.WIDTH)

    def show_search(self, search: AlphaSearch) -> None:
        self.search = search
        self._settings.setText(f"Other settings: {described(search.other_options)}")
        self._caption.setText(search.chart().caption)
        clear(self._findings)
        for name, curve in search.curves.items():
            finding = f"{name.title()}: α = {curve.best:g}, tested {curve.accuracy:.2%}"
            if curve.best in (ALPHAS[0], ALPHAS[-1]):
                finding += ", at the end of the range"
            text = Text(finding)
            try_it = button("Run it", partial(self.wants_run.emit, name, curve.best), "link")
            try_it.setAccessibleName(f"Run the best α of {name}")
            self._findings.addLayout(row(text, try_it, grows=text))
        self._draw()
        self.show()

    def resizeEvent(self, _: QResizeEvent) -> None:
        is_wide = self.width() >= charts.WIDTH + NARROWEST_BESIDE_CHART
        self._halves.setDirection(QBoxLayout.Direction.LeftToRight if is_wide else QBoxLayout.Direction.TopToBottom)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "search", None):
            self._draw()

    def _draw(self) -> None:
        assert self.search
        self._picture.load(charts.svg(self.search.chart(), theme.colours.text, theme.colours.rule).encode())
        self._picture.renderer().setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
