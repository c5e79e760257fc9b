"""The list of messages. It holds ids, and reads only the rows in view."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from itertools import islice
from math import ceil

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF, QResizeEvent

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL, Labels
from nbdesk.gui.lanes import Lane
from nbdesk.gui.messages.column_widths import ROOM_BESIDE_LABEL, ROOM_BESIDE_VERDICT, share_out
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.piles import visible_among
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.lazy_table import NO_ROW, PADDING, TAKES_THE_REST, Cell, Column, Table
from nbdesk.gui.widgets.short_names import short_names
from nbdesk.mail.folder_names import use_of
from nbdesk.store.origins import INFERRED
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.labels import provenance
from nbdesk.workspace.snapshot import Row, Snapshot
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import local_time, percent, sender_of, title_of

Rows = dict[int, dict[str, Cell]]  # by id and column

MOST_CACHED = 2000
COLUMNS = {  # `share_out` gives them their widths.
    "label": Column("Label", 8, sort="label"),
    "verdict": Column("Verdict", 8.5, sort="verdict"),
    "from": Column("From", 18, sort="from"),
    "subject": Column("Subject", TAKES_THE_REST, sort="subject"),
    "folder": Column("Folder", 10, sort="folder"),
    "note": Column("Note", TAKES_THE_REST),
    "date": Column("Date", 10.5, is_number=True, sort="date", descends_first=True),
}
MOST_VALUES_SHOWN = 20  # of a row of numbers
ROWS_READ_AHEAD = 20  # on either side of those in view
ROWS_SEARCHED_FOR_ANCHOR = 50


def short_date(seconds: int | None) -> str:
    if seconds is None:
        return ""
    when = local_time(seconds)
    day = f"{when.day} {when:%b}"
    return day if when.year == datetime.now().year else f"{day} {when.year}"


def cells_of(row: Row, state: State) -> dict[str, Cell]:
    message = row.message
    title = title_of(message)
    values = ", ".join(f"{value:g}" for value in islice(message.numbers.values(), MOST_VALUES_SHOWN))
    return {
        "label": Cell(row.label or "", tip=provenance.sentence(state, row.id) or ""),
        "verdict": _verdict_cell(row, state.catalog),
        "folder": _folder_cell(row),
        "from": Cell(message.sender_name or message.sender_address, tip=sender_of(message)),
        "subject": Cell(title, aside=values) if title else Cell("(no subject)", "soft"),
        "date": Cell(short_date(message.date), "soft"),
    }


def _folder_cell(row: Row) -> Cell:
    """A Takeout is one file, and its Gmail labels are the folders. Some only tell a state, such as Opened."""
    paths = [tag for tag in row.tags if use_of(tag) != "state"] if row.tags else [row.folder]
    return Cell(", ".join(path.rpartition("/")[2] for path in paths), "soft", tip=", ".join(paths))


def _verdict_cell(row: Row, catalog: Catalog) -> Cell:
    confidence = percent(row.confidence)
    if row.verdict != UNSURE:
        return Cell(row.verdict, "dot", catalog.colour_of(row.verdict), "rule" if row.decided_by else confidence)
    colour = catalog.colour_of(row.predicted)
    if not row.predicted:
        return Cell(UNSURE, "ring", colour)
    return Cell(UNSURE, "ring", colour, confidence, tip=f"It leans to {row.predicted} ({confidence}).")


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
        self._shared_for: object = None
        self._short_names: dict[str, str] = {}  # of the classes
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def current_id(self) -> int | None:
        row = self.currentIndex().row()
        return None if row == NO_ROW else int(self.ids[row])

    def selected_ids(self) -> Indices:
        return self.ids[self.selected_rows()]

    def selected_verdicts(self) -> tuple[Indices, Callable[[], Labels]]:
        """The selection, and the work of finding its verdicts: as drawn, or else as scrolling would draw them."""
        snapshot = self._shown
        ids = visible_among(snapshot, self.selected_ids())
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
            self._make_room()
            return
        row_of_id = np.full(max(self.ids.max(initial=0), ids.max(initial=0)) + 1, NO_ROW)
        row_of_id[ids] = np.arange(len(ids))
        selected = row_of_id[self.selected_ids()]
        current = NO_ROW if self.current_id is None else int(row_of_id[self.current_id])
        top = self._anchored_top(row_of_id) if keeps_place else 0
        self.set_count(0)
        self.ids, self._keys = ids, keys
        if columns != self.columns:
            self.set_columns(columns)
            self._shared_for = None
        self.set_count(len(ids))
        self._make_room()
        self.restore(np.sort(selected[selected != NO_ROW]), current, top)
        if not keeps_place and current != NO_ROW:
            self.scrollTo(self.currentIndex())

    def _anchored_top(self, row_of_id: Indices) -> int:
        """The scroll position at which the first message in view that stays listed does not move."""
        top = self.verticalScrollBar().value()
        if top == 0:  # At the very top, new mail comes into view.
            return 0
        for offset, id_ in enumerate(self.ids[top : top + ROWS_SEARCHED_FOR_ANCHOR]):
            if row_of_id[id_] != NO_ROW:
                return int(row_of_id[id_]) - offset
        return top

    def reader(self, snapshot: Snapshot) -> Callable[[], Rows]:
        """The work of reading the rows in view, for a background lane."""
        in_view = self.rows_in_view()
        margin = ROWS_READ_AHEAD if snapshot.is_rescored else 0  # Rows that must be scored afresh cost more.
        ids = self.ids[max(0, in_view.start - margin) : in_view.stop + margin]
        return lambda: {
            row.id: cells_of(row, snapshot.state) for row in snapshot.rows(ids[ids < len(snapshot.state.labels)])
        }

    def take_rows(self, snapshot: Snapshot, rows: Rows) -> None:
        if snapshot is not self._shown or len(self._cache) > MOST_CACHED:
            self._shown = snapshot
            self._stale = self._cache
            self._cache = {}
            self._asked = set()
        self._cache |= rows
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room()

    def _make_room(self) -> None:
        """A width that the person has dragged stays until the window, the columns or the classes change."""
        names = [found.name for found in self._session.snapshot.catalog.classes.values()]
        shared_for = (self.width(), self.columns, names, self.order.by == "folder")
        if shared_for == self._shared_for:
            return
        self._shared_for = shared_for
        width_of = self.fontMetrics().horizontalAdvance
        letter = QFontMetricsF(self.font()).horizontalAdvance("0")  # Rounded up, it could cost a whole column.
        longest_name = (max(map(width_of, [*names, UNSURE])) + 1) / letter
        room = self.width() - self.verticalScrollBar().sizeHint().width()
        widths = share_out(self._keys, room / letter, 2 * PADDING / letter, longest_name, self.order.by)
        for index, key in enumerate(self._keys):
            self.setColumnHidden(index, key not in widths)
            if key in widths and self.columns[index].width != TAKES_THE_REST:
                self.setColumnWidth(index, ceil(widths[key] * letter) + 2 * PADDING)
        if "label" in widths:
            room_for_name = (widths["label"] - ROOM_BESIDE_LABEL) * letter
        else:
            room_for_name = (widths.get("verdict", 0) - ROOM_BESIDE_VERDICT) * letter
        self._short_names = short_names(names, width_of, room_for_name)

    def _columns_for(self, keys: list[str]) -> list[Column]:
        title = nouns_of(self._session.snapshot.catalog).title_column
        return [replace(COLUMNS[key], title=title) if key == "subject" else COLUMNS[key] for key in keys]

    def _cell(self, row: int, column: int) -> Cell:
        id_, key = int(self.ids[row]), self._keys[column]
        if key == "label":
            return self._label_cell(id_)
        if key == "note":
            return Cell(self.note(id_) if self.note else "", "soft")
        if id_ not in self._cache and id_ not in self._asked:
            self._ask()
        cell = self._drawn(id_).get(key) or Cell()
        return replace(cell, short=self._short_names.get(cell.text, "")) if key == "verdict" else cell

    def _label_cell(self, id_: int) -> Cell:
        """Straight from the newest snapshot, so that a label shows at once. Its origin follows with the row."""
        state = self._session.snapshot.state
        found = state.catalog.classes.get(int(state.labels[id_]))
        if not found:
            return Cell()
        drawn = self._drawn(id_).get("label", Cell())
        about = f"{found.name}. {drawn.tip}" if drawn.text == found.name else found.name
        is_inferred = int(state.ledger.origin[id_]) in INFERRED
        return Cell(
            found.name,
            "dashed chip" if is_inferred else "chip",
            found.colour,
            tip=about,
            short=self._short_names.get(found.name, ""),
        )

    def _drawn(self, id_: int) -> dict[str, Cell]:
        return self._cache.get(id_) or self._stale.get(id_, {})

    def _ask(self) -> None:
        snapshot, in_view = self._shown, self.rows_in_view()
        self._asked, read = set(self.ids[in_view.start : in_view.stop].tolist()), self.reader(snapshot)

        def done(rows: Rows) -> None:
            if snapshot is self._shown:
                self.take_rows(snapshot, rows)

        self._session.lanes.submit(Lane.READING, lambda _: read(), done, key=self)
