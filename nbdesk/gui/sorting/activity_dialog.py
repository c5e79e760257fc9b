"""What nbdesk has moved, and why, each with a way to put it back."""

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.lanes import Lane
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.sorting.mover import Mover
from nbdesk.gui.widgets.controls import Empty, button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import Pages
from nbdesk.gui.widgets.lazy_table import NO_ROW, TAKES_THE_REST, Cell, Column, Table
from nbdesk.workspace.sorting.activity import Activity
from nbdesk.workspace.wording import counted, local_time

WIDTH, HEIGHT = 1040, 540  # pixels
MOST_LISTED = 1000
COLUMNS = (
    Column("When", 12),
    Column("From", 18),
    Column("Subject", TAKES_THE_REST),
    Column("Moved to", 12),
    Column("Why", 16),
    Column("", 11),
)
PUT_BACK_COLUMN = len(COLUMNS) - 1
ABOUT = "The latest moves. A message that you put back teaches nbdesk, and is not moved again."


def _same_move(one: Activity) -> tuple[int, int]:
    return one.id, one.time


class ActivityDialog(prompts.Dialog):
    def __init__(self, parent: QWidget, session: Session, mover: Mover) -> None:
        super().__init__(parent, "Activity", WIDTH)
        self._session, self._mover = session, mover
        self._listed: list[Activity] = []
        self._listed_for: object = None
        self._asked_back: set[tuple[int, int]] = set()  # until the list is read again
        self.table = Table("Moves", self._cell, selects_many=True)
        self.table.set_columns(COLUMNS)
        self._empty = Empty()
        self._pages = Pages(self._empty, self.table)
        self._show, self._put_back = self.answer("Show why", self._show_selected), button("", self._put_selected_back)
        buttons = (self._show, self._put_back, self.dismiss("Close"))
        self.lay_out(Text(ABOUT, "soft"), self._pages, buttons=buttons, grows=self._pages)
        self.resize(WIDTH, HEIGHT)
        self.table.clicked.connect(self._click)
        self.table.activated.connect(self._activate)
        self.table.selection_changed.connect(self._enable)
        session.changed.connect(self._read)
        self.finished.connect(self._stop_reading)
        self._enable()
        self._read()

    def _stop_reading(self) -> None:
        self._session.changed.disconnect(self._read)
        self._session.lanes.drop(self)

    def _read(self) -> None:
        session = self._session
        if session.snapshot.state is not self._listed_for:
            self._listed_for = session.snapshot.state
            session.lanes.submit(Lane.LOOKUPS, lambda _: session.workspace.activity(MOST_LISTED), self._list, key=self)

    def _list(self, found: list[Activity]) -> None:
        selected = {_same_move(one) for one in self._selected()}
        top = self.table.verticalScrollBar().value()
        is_first_list = not self._listed
        self._listed = found
        if not self._session.lanes.is_busy(Lane.EDITS):
            self._asked_back.clear()
        self.table.set_count(len(found))
        rows = np.flatnonzero([_same_move(one) in selected for one in found])
        self.table.restore(rows, int(rows[0]) if len(rows) else NO_ROW, top)
        self._empty.say("Nothing has been moved yet", "Each move that nbdesk makes is listed here, with its reason.")
        self._pages.turn_to(self.table if found else self._empty)
        if found and is_first_list:
            self.table.go_to(0)
            self.table.setFocus()
        self._enable()

    def _selected(self) -> list[Activity]:
        return [self._listed[index] for index in self.table.selected_rows()]

    def _can_go_back(self, one: Activity) -> bool:
        return one.can_be_put_back and _same_move(one) not in self._asked_back

    def _enable(self) -> None:
        count = sum(map(self._can_go_back, self._selected()))
        self._show.setEnabled(bool(self._selected()))
        self._put_back.setEnabled(bool(count))
        self._put_back.setText(f"Put back {counted(count, 'message')}" if count > 1 else "Put back")

    def _cell(self, index: int, column: int) -> Cell:
        one = self._listed[index]
        if column == PUT_BACK_COLUMN:
            if self._can_go_back(one) and one.status == "moved":
                return Cell("Put back", "chip", theme.colours.accent, tip=f"To {one.from_folder}")
            return Cell("" if one.status == "moved" else one.status, "soft")
        cells = (
            Cell(f"{local_time(one.time):%d %b %H:%M}", "soft"),
            Cell(one.sender.partition(" <")[0], tip=one.sender),
            Cell(one.subject),
            Cell(one.to_folder, tip=f"From {one.from_folder} to {one.to_folder}"),
            Cell(one.reason, "soft"),
        )
        return cells[column]

    def _click(self, index: QModelIndex) -> None:
        one = self._listed[index.row()]
        if index.column() == PUT_BACK_COLUMN and one.status == "moved":
            self._send_back([one])

    def _activate(self, index: QModelIndex) -> None:
        if index.column() != PUT_BACK_COLUMN:
            self._show.click()

    def _put_selected_back(self) -> None:
        self._send_back(self._selected())

    def _send_back(self, chosen: list[Activity]) -> None:
        going = list(filter(self._can_go_back, chosen))
        if going:
            self._asked_back.update(map(_same_move, going))
            self._mover.put_back([one.id for one in going])
            self._enable()
            self.table.redraw()

    def _show_selected(self) -> None:
        ids = np.unique([one.id for one in self._selected()])
        self._session.wants_pile.emit(Pile("given", title="Moved mail", ids=ids))
