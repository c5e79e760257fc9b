"""An evaluation: the models side by side, one model's confusion matrix, and the curves."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFrame, QGridLayout

from nbdesk.gui import theme
from nbdesk.gui.piles import Pile
from nbdesk.gui.quality.reworded_text import RewordedText
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, clear, column, frame
from nbdesk.gui.widgets.lazy_table import TAKES_THE_REST, Cell, Column, Table
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.quality.charts import Chart, svg
from nbdesk.workspace.quality.quality import Quality
from nbdesk.workspace.quality.report import ABOUT_FIGURES

MOST_ROWS_IN_VIEW = 14
MOST_COLUMNS_WITHOUT_SCROLLING = 8
SCROLL_BAR_HEIGHT = 12
CHARTS_IN_A_ROW = 2
FIGURE_WIDTHS = (TAKES_THE_REST, 9, 15, 9, 14, 11, 9, 7)  # in characters


def _fit_height(table: Table) -> None:
    height = table.horizontalHeader().sizeHint().height()
    height += min(table.count, MOST_ROWS_IN_VIEW) * table.verticalHeader().defaultSectionSize()
    if len(table.columns) > MOST_COLUMNS_WITHOUT_SCROLLING:
        height += SCROLL_BAR_HEIGHT
    table.setFixedHeight(height)


def _look_alike(one: Quality, other: Quality) -> bool:
    is_named_alike = (one.names, one.spam_column, one.chosen) == (other.names, other.spam_column, other.chosen)
    return one.evaluation is other.evaluation and is_named_alike


class Results(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.quality: Quality | None = None
        self._session = session
        self._figures: list[list[str]] = []
        self._charts: list[Chart] = []
        self.models, self.matrix = Table("Models side by side", self._figure), Table("Confusion matrix", self._count)
        self.matrix.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        self.matrix.setCursor(Qt.CursorShape.PointingHandCursor)
        self.method, self._matrix_title, self._grid = Text(role="soft"), Text(role="heading"), QGridLayout()
        hint = RewordedText(
            session,
            "Labels run down and predictions across, before any threshold. Click a number to see its messages.",
            "soft",
        )
        side_by_side = column(
            Text("Side by side", "heading"),
            self.method,
            self.models,
            RewordedText(session, ABOUT_FIGURES, "soft"),
            margins=14,
        )
        self.setLayout(
            column(
                frame(side_by_side, "card"),
                frame(column(self._matrix_title, hint, self.matrix, margins=14), "card"),
                self._grid,
                spacing=12,
            )
        )
        self.models.selection_changed.connect(self._show_matrix)
        for signal in (self.matrix.clicked, self.matrix.activated):
            signal.connect(lambda index: self._open(index.row(), index.column() - 1))

    def show_quality(self, quality: Quality, charts: list[Chart]) -> None:
        if self.quality and _look_alike(self.quality, quality):
            self.quality = quality
            return
        for table in (self.models, self.matrix):
            table.set_count(0)
        self.quality, self._charts = quality, charts
        header, self._figures = quality.figures()
        self.method.setText(quality.evaluation.method)
        self.models.set_columns(
            [
                Column(title, width, is_number=width != TAKES_THE_REST)
                for title, width in zip(header, FIGURE_WIDTHS, strict=True)
            ]
        )
        self.matrix.set_columns([Column("", 22), *(Column(name, 11, is_number=True) for name in quality.names)])
        for table, count in ((self.models, len(self._figures)), (self.matrix, len(quality.names))):
            table.set_count(count)
            _fit_height(table)
        self.models.go_to(quality.chosen)
        self._draw_charts()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "quality", None):
            self._draw_charts()

    @property
    def _chosen(self) -> int:
        return max(self.models.currentIndex().row(), 0)

    def _draw_charts(self) -> None:
        clear(self._grid)
        for index, chart in enumerate(self._charts):
            picture = styled(QSvgWidget(), name=chart.title)
            picture.load(svg(chart, theme.colours.text, theme.colours.rule).encode())
            picture.renderer().setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
            picture.setMinimumHeight(picture.sizeHint().height())
            card = frame(column(picture, Text(chart.caption, "soft"), STRETCH, margins=14), "card")
            self._grid.addWidget(card, index // CHARTS_IN_A_ROW, index % CHARTS_IN_A_ROW)

    def _show_matrix(self) -> None:
        self._matrix_title.setText(f"Where {self._figures[self._chosen][0]} goes wrong")
        self.matrix.redraw()

    def _figure(self, index: int, column_index: int) -> Cell:
        return Cell(self._figures[index][column_index])

    def _count(self, label: int, column_index: int) -> Cell:
        assert self.quality
        name = self.quality.names[label]
        if column_index == 0:
            return Cell(name, "dot", self._session.snapshot.catalog.colour_of(name))
        predicted = column_index - 1
        count = self.quality.evaluation.results[self._chosen].confusion[label, predicted]
        return Cell(f"{count:,}", "strong" if count and label != predicted else "soft")

    def _open(self, label: int, predicted: int) -> None:
        quality = self.quality
        if not quality or predicted < 0:
            return
        ids = quality.messages_in(self._chosen, label, predicted)
        if len(ids):
            title = f"{quality.names[label]}, predicted {quality.names[predicted]}"
            note = f"Unseen, it was taken for {quality.names[predicted]}."
            self._session.wants_pile.emit(Pile("given", title=title, ids=ids, note=lambda _: note))
