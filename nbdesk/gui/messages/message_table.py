"""The list of messages. It holds ids, and reads only the rows in view."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from itertools import islice

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL, Labels
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.lazy_table import PADDING, Cell, Column, Table
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.snapshot import Row, Snapshot
from nbdesk.workspace.wording import local_time, percent, sender_of, title_of

Rows = dict[int, dict[str, Cell]]  # by id and column

MOST_CACHED = 2000
FEWEST_LETTERS_OF_SUBJECT = 18
COLUMNS = {
    "label": Column("Label", 2, sort="label"),
    "verdict": Column("Verdict", 8.5, sort="verdict"),
    "from": Column("From", 18, sort="from"),
    "subject": Column("Subject", 0, sort="subject"),
    "note": Column("Note", 0),
    "date": Column("Date", 10.5, is_number=True, sort="date", descends_first=True),
}


def short_date(seconds: int | None) -> str:
    if seconds is None:
        return ""
    when = local_time(seconds)
    return f"{when.day} {when:%b}" + f" {when.year}" * (when.year != datetime.now().year)


def cells_of(row: Row, catalog: Catalog) -> dict[str, Cell]:
    message, colour = row.message, catalog.colour_of(row.verdict)
    verdict = Cell(row.verdict, "dot", colour, "rule" if row.decided_by else percent(row.confidence))
    if row.verdict == UNSURE:
        leaning = f"It leans to {row.predicted} ({percent(row.confidence)})." if row.predicted else ""
        verdict = Cell(
            UNSURE, "ring", catalog.colour_of(row.predicted), percent(row.confidence) * bool(leaning), tip=leaning
        )
    values = ", ".join(f"{value:g}" for value in islice(message.numbers.values(), 20))
    return {
        "verdict": verdict,
        "from": Cell(message.sender_name or message.sender_address, tip=sender_of(message)),
        "subject": Cell(title, aside=values) if (title := title_of(message)) else Cell("(no subject)", "soft"),
        "date": Cell(short_date(message.date), "soft"),
    }


class MessageTable(Table):
    def __init__(self, session: Session) -> None:
        super().__init__("Messages", self._cell, selects_many=True)
        self.ids = np.empty(0, np.intp)
        self.note: Callable[[int], str] | None = None
        self._session = session
        self._keys: list[str] = []
        self._cache: Rows = {}
        self._stale: Rows = {}  # shown until fresh rows arrive, so that nothing flickers
        self._asked: set[int] = set()
        self._shown = session.snapshot
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def current_id(self) -> int | None:
        return int(self.ids[row]) if (row := self.currentIndex().row()) >= 0 else None

    def selected_ids(self) -> Indices:
        return self.ids[self.selected_rows()]

    def selected_verdicts(self) -> tuple[Indices, Callable[[], Labels]]:
        """The selection, and the work of finding its verdicts: as drawn, or else as scrolling would draw them."""
        snapshot, ids = self._shown, self.selected_ids()
        ids = ids[ids < len(snapshot.state.visible)]
        ids = ids[snapshot.state.visible[ids]]
        in_view, drawn = self.rows_in_view(), {}
        for place in np.flatnonzero(np.isin(ids, self.ids[in_view.start : in_view.stop])):
            if cells := self._drawn(int(ids[place])):
                found = snapshot.catalog.find_class(cells["verdict"].text, or_former=True)
                drawn[place] = found.number if found else NO_LABEL

        def verdicts() -> Labels:
            numbers = snapshot.verdicts_for(ids).copy()
            numbers[list(drawn)] = list(drawn.values())
            return numbers

        return ids, verdicts

    def show_ids(self, ids: Indices, keeps_place: bool, keys: list[str]) -> None:
        """What was selected stays so, where it is still listed."""
        columns = self._columns_for(keys)
        if columns == self.columns and np.array_equal(ids, self.ids):
            return
        selected, current, top = self.selected_ids(), self.current_id or 0, self.verticalScrollBar().value()
        places = np.full(max(self.ids.max(initial=0), ids.max(initial=0)) + 1, -1)
        places[ids] = np.arange(len(ids))
        in_view = places[self.ids[top : top + 50]]
        anchor = int(np.argmax(in_view >= 0)) if (in_view >= 0).any() else None
        self.set_count(0)
        self.ids, self._keys = ids, keys
        self.set_columns(columns)
        self.set_count(len(ids))
        self._make_room()
        top = 0 if not (keeps_place and top) else top if anchor is None else int(in_view[anchor]) - anchor
        self.restore(np.sort(places[selected][places[selected] >= 0]), int(places[current]), top)
        if not keeps_place and places[current] >= 0:
            self.scrollTo(self.currentIndex())

    def reader(self, snapshot: Snapshot) -> Callable[[], Rows]:
        """The work of reading the rows in view, for a background lane."""
        in_view = self.rows_in_view()
        margin = 20 * snapshot.is_rescored  # Rows that must be scored afresh cost more.
        ids = self.ids[max(0, in_view.start - margin) : in_view.stop + margin]
        return lambda: {
            row.id: cells_of(row, snapshot.catalog) for row in snapshot.rows(ids[ids < len(snapshot.state.labels)])
        }

    def take_rows(self, snapshot: Snapshot, rows: Rows) -> None:
        if snapshot is not self._shown or len(self._cache) > MOST_CACHED:
            self._shown, self._stale, self._cache, self._asked = snapshot, self._cache, {}, set()
        self._cache |= rows
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room()

    def _make_room(self) -> None:
        """In a narrow window the date, and then the sender, give way to the subject."""
        letter = self.fontMetrics().horizontalAdvance("0")
        widths = [(column.width or FEWEST_LETTERS_OF_SUBJECT) * letter + 2 * PADDING for column in self.columns]
        for index, key in reversed(list(enumerate(self._keys))):
            gives_way = key in ("date", "from") and sum(widths) > self.width()
            self.setColumnHidden(index, gives_way)
            widths[index] *= not gives_way

    def _columns_for(self, keys: list[str]) -> list[Column]:
        """Labels and verdicts take as much room as the class names need."""
        metrics, names = self.fontMetrics(), [found.name for found in self._session.snapshot.catalog.classes.values()]
        longest = min(13, max(map(metrics.horizontalAdvance, [*names, UNSURE])) / metrics.horizontalAdvance("0"))
        return [
            replace(COLUMNS[key], width=COLUMNS[key].width + longest * (key in ("label", "verdict"))) for key in keys
        ]

    def _cell(self, row: int, column: int) -> Cell:
        id_, key, latest = int(self.ids[row]), self._keys[column], self._session.snapshot
        if key == "label":  # straight from the newest snapshot, so that a label shows at once
            found = latest.catalog.classes.get(int(latest.state.labels[id_]))
            return Cell(found.name, "chip", found.colour) if found else Cell()
        if key == "note":
            return Cell(self.note(id_) if self.note else "", "soft")
        if id_ not in self._cache and id_ not in self._asked:
            self._ask()
        return self._drawn(id_).get(key) or Cell()

    def _drawn(self, id_: int) -> dict[str, Cell]:
        return self._cache.get(id_) or self._stale.get(id_, {})

    def _ask(self) -> None:
        snapshot, in_view = self._shown, self.rows_in_view()
        self._asked, read = set(self.ids[in_view.start : in_view.stop].tolist()), self.reader(snapshot)

        def done(rows: Rows) -> None:
            if snapshot is self._shown:
                self.take_rows(snapshot, rows)

        self._session.lanes.submit(Lane.READING, lambda _: read(), done, key=self)
