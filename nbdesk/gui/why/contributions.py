"""The reasons in groups that open to their rows, above a total that equals the score."""

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import QFrame

from nbdesk.gui.why.outline import Opener, OutlineLine, outline, remark_on
from nbdesk.gui.why.outline_table import AXIS, BAR_COLUMN, FIRST_FIGURE_COLUMN, NAME_COLUMN, NAME_HEADING, OutlineTable
from nbdesk.gui.why.tints import Pulls
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, column, frame, row, scrolling
from nbdesk.gui.widgets.lazy_table import NO_ROW, PADDING, Cell, Column, Order, Table
from nbdesk.workspace.explain import probability
from nbdesk.workspace.explain.contribution import Topic
from nbdesk.workspace.explain.probability import figure, signed
from nbdesk.workspace.wording import percent

COMPARED_CLASSES = 2  # the predicted class and its rival
SCROLL_BAR_WIDTH = 12
SCROLL_BAR_HEIGHT = 11
FEWEST_LETTERS_OF_FIGURE = 7.0
MOST_LETTERS_OF_CLASS = 9
NAME_SHARE = 0.7  # of what the figures leave; the bar has the rest
BY_PULL = Order("pull", descending=True)


class Contributions(QFrame):
    """A textbook model starts with its words open, and a column for each class. `tuned` starts with the gist."""

    pointed = Signal(int)  # a row of the explanation, or NO_ROW
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._pulls: Pulls | None = None
        self._names: list[str] = []  # of the classes that have a column
        self._opened: set[Opener] = set()
        self._full_bar = 1.0  # the pull that a bar as wide as the whole column would stand for
        self.table, self.total = OutlineTable("Reasons", self._cell), Table("Total", self._total_cell)
        self.steps = Text()
        self._steps_area = scrolling(frame(column(self.steps, STRETCH, margins=12)))
        self.how = button("", role="link")
        self.by_class = button("Scores by class", role="link")
        self._set_up_tables()
        self.how.setCheckable(True)
        self.by_class.setCheckable(True)
        self.how.setToolTip("How the score becomes a probability")
        self.by_class.setToolTip("Show what each row adds to the score of each class")
        self.how.toggled.connect(self._show_steps)
        self.by_class.clicked.connect(lambda: self._refill(keeps_place=True))
        self._steps_area.hide()
        links = row(self.how, STRETCH, self.by_class, margins=(4, 0, 12, 2))
        foot = frame(column(self.total, frame(links), spacing=0), "foot")
        body = column(self.table, self._steps_area, spacing=0)
        self.setLayout(column(body, foot, spacing=0, grows=body))

    def _set_up_tables(self) -> None:
        self.table.set_order(BY_PULL)
        self.table.setMouseTracking(True)
        self.table.viewport().installEventFilter(self)
        self.table.entered.connect(lambda index: self._point(index.row()))
        self.table.clicked.connect(self._choose)
        self.table.entered_by_key.connect(self._choose)
        self.table.toggled.connect(self._toggle)
        self.table.selection_changed.connect(lambda: self._point(self.table.currentIndex().row()))
        self.table.sort_changed.connect(self._list)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.total.horizontalHeader().hide()
        self.total.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.total.setSelectionMode(Table.SelectionMode.NoSelection)
        self.total.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # so that the columns line up
        self.table.horizontalHeader().sectionResized.connect(
            lambda index, _, width: self.total.setColumnWidth(index, width)
        )
        for one, other in ((self.table, self.total), (self.total, self.table)):
            one.horizontalScrollBar().valueChanged.connect(other.horizontalScrollBar().setValue)
        self.total.verticalScrollBar().setStyleSheet("QScrollBar::handle { background: none; }")

    def show_rows(self, pulls: Pulls, keeps_place: bool) -> None:
        """Groups stay open from one message to the next. Folds do not, since each message has its own."""
        is_textbook = pulls.explanation.is_textbook
        if not self._pulls or self._pulls.explanation.is_textbook != is_textbook:
            self._opened = {Topic.WORDING, Topic.VALUES} if is_textbook else set()
            self.by_class.setChecked(is_textbook)
        if not keeps_place:
            self._opened = {opener for opener in self._opened if isinstance(opener, Topic)}
        self._pulls = pulls
        self._refill(keeps_place)
        self._show_steps()

    def point_at(self, index: int) -> None:
        """At a row, or at the fold or the group that it is hidden in."""
        places = [place for place, line in enumerate(self.table.lines) if index in line.rows]
        self.table.pointed_row = places[-1] if places else NO_ROW
        if places:
            self.table.scrollTo(self.table.model().index(places[-1], NAME_COLUMN))
        self.table.redraw()

    def resizeEvent(self, _: QEvent) -> None:
        self._fit_columns()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point(NO_ROW)
        return False

    def _refill(self, keeps_place: bool) -> None:
        pulls = self._pulls
        if not pulls:
            return
        top = self.table.verticalScrollBar().value() if keeps_place else 0
        self.total.set_count(0)
        self._names = []
        if self.by_class.isChecked():
            self._names = list(dict.fromkeys([*pulls.names, *pulls.explanation.ranking]))
        self.table.name_axis(None if self._names else pulls.names)
        self._fit_columns()
        self._list()
        self.total.set_count(1)
        self.total.setSpan(0, NAME_COLUMN, 1, FIRST_FIGURE_COLUMN)
        self.table.verticalScrollBar().setValue(top)

    def _show_steps(self) -> None:
        is_asked = self.how.isChecked()
        self._steps_area.setVisible(is_asked)
        self.table.setHidden(is_asked)
        self.how.setText("Back to the reasons" if is_asked else "How this becomes a probability")
        if is_asked and self._pulls:
            steps = enumerate(probability.steps(self._pulls.explanation), 1)
            self.steps.setText("\n\n".join(f"{number}. {step}" for number, step in steps))

    def _fit_columns(self) -> None:
        """The name, the bar and up to two figures fill the width; other classes lie to the right."""
        width_of = self.fontMetrics().horizontalAdvance
        letter, compared = width_of("0"), self._names[:COMPARED_CLASSES]
        figures_in_view = len(compared) or 1
        letters = (self.width() - SCROLL_BAR_WIDTH - (FIRST_FIGURE_COLUMN + figures_in_view) * 2 * PADDING) / letter
        figure_width = FEWEST_LETTERS_OF_FIGURE
        for name in compared:
            figure_width = max(figure_width, min(MOST_LETTERS_OF_CLASS, width_of(name) / letter + 0.5))
        rest = letters - figures_in_view * figure_width
        name_width, bar_width = rest * NAME_SHARE, rest * (1 - NAME_SHARE)
        if self._names:
            columns = [
                Column(NAME_HEADING, name_width, sort="token"),
                Column("Pull", bar_width, sort="pull", descends_first=True),
            ]
            for name in self._names:
                columns.append(Column(name, figure_width, is_number=True, sort=f"class {name}", descends_first=True))
        else:
            columns = [
                Column(NAME_HEADING, name_width),
                Column("", bar_width),
                Column("", figure_width, is_number=True),
            ]
        for table in (self.table, self.total):
            table.set_columns(columns)
        height = self.total.verticalHeader().defaultSectionSize()
        if len(self._names) > COMPARED_CLASSES:
            self.total.setFixedHeight(height + SCROLL_BAR_HEIGHT)
            self.total.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        else:
            self.total.setFixedHeight(height)
            self.total.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _list(self) -> None:
        if not self._pulls:
            return
        lines = outline(self._pulls, self._opened, self._ordered)
        pulls = np.array([self._pull_of(line) for line in lines])
        self._full_bar = max(pulls.max() / (1 - AXIS), -pulls.min() / AXIS) or 1  # so that no bar is clipped
        self.table.show_lines(lines)

    def _ordered(self, indices: list[int]) -> list[int]:
        """They come with the strongest first."""
        assert self._pulls
        (by, descending), rows = self.table.order, self._pulls.rows
        name = by.removeprefix("class ")
        if self._names and by == "token":
            return sorted(indices, key=lambda index: rows[index].token, reverse=descending)
        if by != "pull" and name in self._names:
            return sorted(indices, key=lambda index: rows[index].by_class[name], reverse=descending)
        return indices[::-1] if self._names and not descending else indices

    def _choose(self, index: QModelIndex) -> None:
        line = self.table.lines[index.row()]
        if line.kind == "row":
            self.chosen.emit(line.rows[0])
        elif line.opens:
            self._toggle(index.row() - 1 if line.kind == "summary" else index.row())

    def _toggle(self, place: int) -> None:
        if opener := self.table.lines[place].opens:
            top = self.table.verticalScrollBar().value()
            self._opened ^= {opener}
            self._list()
            self.table.restore(np.empty(0, np.intp), place, top)

    def _point(self, place: int) -> None:
        line = self.table.lines[place] if place >= 0 else None
        self.table.pointed_row = place - 1 if line and line.kind == "summary" else place
        self.table.redraw()
        self.pointed.emit(line.rows[0] if line and line.kind == "row" else NO_ROW)

    def _pull_of(self, line: OutlineLine) -> float:
        assert self._pulls
        return float(self._pulls.values[line.rows].sum())

    def _cell(self, place: int, column_index: int) -> Cell:
        assert self._pulls
        pulls, line = self._pulls, self.table.lines[place]
        if column_index == NAME_COLUMN:
            return self._name_cell(pulls, line)
        uses = {pulls.rows[index].use for index in line.rows}
        if line.kind == "summary" or (line.kind != "group" and "counted" not in uses):
            is_said = line.kind == "row" and column_index == FIRST_FIGURE_COLUMN
            return Cell("–" if is_said else "", "soft")
        pull = self._pull_of(line)
        if column_index == BAR_COLUMN:
            span = AXIS, AXIS + pull / self._full_bar
            return Cell("", "bar", pulls.colour_of(pull), span=span, tip=f"It {pulls.in_words(pull)}.")
        text = signed(pull)
        if self._names:
            text = figure(pulls.explanation.sum_of(line.rows)[self._names[column_index - FIRST_FIGURE_COLUMN]])
        return Cell(text, "plain" if line.kind == "group" else "soft")

    def _name_cell(self, pulls: Pulls, line: OutlineLine) -> Cell:
        if line.kind == "group":
            return Cell(line.text, "strong")
        if line.kind != "row":
            return Cell(line.text, "soft")
        (index,) = line.rows
        found, seen_in = pulls.rows[index], pulls.explanation.seen_in(index, pulls.names[1])
        tip = pulls.describe(index)
        if seen_in:
            tip += f" It stands {seen_in} {pulls.explanation.classifier.catalog.item_noun}s."
        if found.use != "counted":
            return Cell(line.text, "soft", aside=found.use, tip=tip)
        aside = remark_on(found)
        if seen_in and not self._names:  # The columns of the classes leave no room for it.
            aside = f"subject, {seen_in}" if found.field == "subject" else seen_in
        return Cell(line.text, aside=aside, tip=tip)

    def _total_cell(self, _: int, column_index: int) -> Cell:
        if not self._pulls or column_index == BAR_COLUMN:
            return Cell()
        explanation, (predicted, rival) = self._pulls.explanation, self._pulls.names
        if column_index == NAME_COLUMN:
            chance = f"give {percent(explanation.prediction.confidence)} for {predicted}"
            return Cell("Total = score" if self._names else "Total points", "strong", aside=chance)
        totals = explanation.sum_of(list(range(len(explanation.rows))))
        if not self._names:
            return Cell(signed(totals[predicted] - totals[rival]), "strong")
        total = totals[self._names[column_index - FIRST_FIGURE_COLUMN]]
        return Cell(figure(total), "strong", tip=f"{total:.6f}")
