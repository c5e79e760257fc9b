"""The mailbox as it is being sorted: how much each class holds, and how much each lesson has changed."""

from collections import deque

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from nbdesk.bayes.model import NO_LABEL
from nbdesk.gui import theme
from nbdesk.gui.session import Session
from nbdesk.gui.teaching.answer_bar import spoken_name
from nbdesk.gui.widgets.inert_text import Line, Text
from nbdesk.gui.widgets.layout import clear, column
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.catalog import UNSURE
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted

MOST_CLASSES_LISTED = 5
SHARES_HEIGHT, HISTORY_HEIGHT, DOT_SIZE = 14, 44, 16  # pixels
MOST_COLUMNS = 40
COLUMN_GAP, LOWEST_COLUMN = 1.5, 1.5  # pixels


class _Shares(QWidget):
    """One bar, divided among the classes."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[tuple[str, int]] = []  # a colour and a count
        styled(self, name="Shares of the classes").setFixedHeight(SHARES_HEIGHT)

    def paintEvent(self, _: QPaintEvent) -> None:
        total, left = sum(count for _, count in self.parts) or 1, 0.0
        with QPainter(self) as painter:
            for colour, count in self.parts:
                width = self.width() * count / total
                painter.fillRect(QRectF(left, 0, width, self.height()), QColor(colour))
                left += width


class _History(QWidget):
    """A column for each retraining, as high as the number of predictions that it changed."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: deque[int] = deque(maxlen=MOST_COLUMNS)
        self.highest = 1  # ever, so that calm stays low once the early columns have scrolled away
        styled(self, name="Predictions changed by each lesson").setFixedHeight(HISTORY_HEIGHT)

    def add(self, count: int) -> None:
        self.counts.append(count)
        self.highest = max(self.highest, count)
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        step = self.width() / MOST_COLUMNS
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(0, self.height() - 1, self.width(), 1), QColor(theme.colours.rule))
            for place, count in enumerate(self.counts):
                height = max(self.height() * count / self.highest, LOWEST_COLUMN)
                box = QRectF(place * step, self.height() - height, step - COLUMN_GAP, height)
                painter.fillRect(box, QColor(theme.colours.accent))


class MailboxPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: Snapshot | None = None
        self._shares, self._history, self._legend = _Shares(), _History(), QGridLayout()
        self._legend.setColumnStretch(1, 1)
        self._legend.setSpacing(4)
        self.change = Text(role="soft")
        self.setLayout(
            column(
                Text("How it would be sorted now", "heading"),
                self._shares,
                self._legend,
                self._history,
                self.change,
                spacing=8,
            )
        )
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        snapshot, before = self._session.snapshot, self._shown
        if before and snapshot.state.can_train and not _has_new_verdicts(before, snapshot):
            return
        self._shown = snapshot
        self._show_sizes(snapshot)
        if not snapshot.state.can_train:
            self.change.setText("Sorting starts once two classes have a label.")
        elif before and before.classifier.trained and before.is_rescored:
            count = _predictions_changed(before, snapshot)
            self._history.add(count)
            self.change.setText(f"Your latest labels changed {counted(count, 'prediction')}.")
        else:
            self.change.setText("As it learns, each label will change fewer predictions.")
        self._history.setVisible(bool(self._history.counts))

    def _show_sizes(self, snapshot: Snapshot) -> None:
        sizes = snapshot.class_sizes
        parts = [
            (spoken_name(found.name, snapshot.catalog), found.colour, sizes.get(found.number, 0))
            for found in snapshot.catalog.classes_by_digit
        ]
        if len(parts) > MOST_CLASSES_LISTED:
            parts.sort(key=lambda part: -part[2])
            rest = sum(count for _, _, count in parts[MOST_CLASSES_LISTED:])
            parts[MOST_CLASSES_LISTED:] = [("other classes", theme.colours.soft, rest)]
        parts.append((UNSURE, theme.colours.edge, sizes.get(NO_LABEL, 0)))
        self._shares.parts = [(colour, count) for _, colour, count in parts]
        self._shares.update()
        clear(self._legend)
        for place, (name, colour, count) in enumerate(parts):
            dot = Text(wraps=False)
            dot.setPixmap(theme.dot(colour).pixmap(DOT_SIZE, DOT_SIZE))
            self._legend.addWidget(dot, place, 0)
            self._legend.addWidget(Line(name), place, 1)
            self._legend.addWidget(Text(f"{count:,}", wraps=False), place, 2, Qt.AlignmentFlag.AlignRight)


def _has_new_verdicts(before: Snapshot, after: Snapshot) -> bool:
    """They need not know every label: a quick teacher is always some labels ahead of the model."""
    return after.is_rescored and after.classifier.stamp != before.classifier.stamp


def _predictions_changed(before: Snapshot, after: Snapshot) -> int:
    ids = before.state.ids
    return int(np.count_nonzero(before.guesses.predicted[ids] != after.guesses.predicted[ids]))
