"""Each class's most telling words, as bars."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from nbdesk.gui.widgets.inert_text import Line
from nbdesk.gui.widgets.layout import STRETCH, clear, column, frame, row, scrolling
from nbdesk.gui.widgets.lazy_table import TAKES_THE_REST, Cell, Column, Table
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.explain.vocabulary import Word

WORDS_A_CLASS = 8
MOST_CLASSES = 24
ROW_PADDING = 5  # pixels


def word_cell(word: Word) -> Cell:
    return Cell(word.word, aside="" if word.field in ("body", "column") else word.field)


class _Chart(Table):
    def __init__(self, name: str, colour: str, words: list[Word], largest: float) -> None:
        super().__init__(f"Most telling words for {name}", self._cell)
        self.words, self._colour, self._largest = words, colour, largest
        self.horizontalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + ROW_PADDING)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.set_columns([Column("Word", 17), Column("Strength", TAKES_THE_REST)])
        self.set_count(len(words))
        self.setFixedHeight(WORDS_A_CLASS * self.verticalHeader().defaultSectionSize() + 2)
        self.setMinimumWidth(215)

    def _cell(self, index: int, column_index: int) -> Cell:
        word = self.words[index]
        if column_index == 0:
            return word_cell(word)
        return Cell("", "bar", self._colour, span=(0, word.strength / self._largest))


class TopWords(QFrame):
    chosen = Signal(object)  # a Word

    def __init__(self) -> None:
        super().__init__()
        self.charts: list[_Chart] = []
        self._row = row(margins=(4, 0, 8, 0), spacing=8)
        area = scrolling(frame(self._row))
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setFixedHeight((WORDS_A_CLASS + 1) * (self.fontMetrics().height() + ROW_PADDING) + 18)
        styled(self, "page").setLayout(column(area, margins=(0, 10, 0, 0)))

    def show_words(self, catalog: Catalog, by_class: dict[str, list[Word]]) -> None:
        clear(self._row)
        largest = max((word.strength for words in by_class.values() for word in words), default=0) or 1
        self.charts = [_Chart(name, catalog.colour_of(name), words, largest) for name, words in by_class.items()]
        for name, chart in zip(by_class, self.charts, strict=True):
            for signal in (chart.clicked, chart.activated):
                signal.connect(lambda index, chart=chart: self.chosen.emit(chart.words[index.row()]))
            title = row(Line(f"Most telling for {name}", "heading"), margins=(8, 0, 0, 0))
            self._row.addLayout(column(title, chart, STRETCH, spacing=4), 1)
