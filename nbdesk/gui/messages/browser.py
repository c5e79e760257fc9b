"""The upper half of the Messages tab: the filters, and the messages or groups that they leave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame

from nbdesk.arrays import Indices
from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.gui.lanes import Lane
from nbdesk.gui.messages.group_table import GroupTable
from nbdesk.gui.messages.message_table import COLUMNS, MessageTable
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.piles import EMPTY, Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice, Empty, button
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.inert_text import Line, Text
from nbdesk.gui.widgets.layout import STRETCH, Pages, column, frame, row
from nbdesk.gui.widgets.lazy_table import Order
from nbdesk.task import Task
from nbdesk.workspace.browse import query
from nbdesk.workspace.browse.groups import GroupKind, Groups
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted

LABELS = (("Any label", ""), ("Unlabelled", "label:none"), ("Labelled", "-label:none"))
CONFIDENCES = (
    ("Any confidence", ""),
    ("Over 99%", "confidence:>99"),
    ("Over 90%", "confidence:>90"),
    ("Under 90%", "confidence:<90"),
    ("Under 70%", "confidence:<70"),
)
GROUPINGS = (("Not grouped", None), ("By sender", "sender"), ("By mailing list", "list"))
NEWEST_FIRST = Order("date", descending=True)
IMPORT_ORDER = Order("id")
_Answer = tuple[Pile, Indices, Groups | None]


class _Origin(NamedTuple):
    """What Back returns to."""

    pile: Pile
    filters: list[object]
    current_id: int | None


@dataclass(frozen=True)
class _Request:
    snapshot: Snapshot
    pile: Pile
    text: str
    grouping: GroupKind | None
    order: Order
    listed: Indices | None  # what the list holds, where it is being refreshed and not replaced
    selected: Indices
    is_in_order: bool  # whether `listed` is; an undo puts messages back wherever the person is

    def answer(self, task: Task) -> _Answer:
        pile = self.pile.gathered(self.snapshot, task)
        ids = pile.find(self.snapshot, self.text, task)
        if self.grouping:
            groups = Groups.of(self.snapshot, ids, self.grouping)
            amounts = groups.sizes if self.order.by == "size" else groups.counts
            return pile, groups.ids, groups.ordered_by(-amounts if self.order.descending else amounts)
        return pile, self._arranged(ids), None

    def _arranged(self, ids: Indices) -> Indices:
        """A refresh never takes away, or moves, what the person is looking at."""
        state = self.snapshot.state
        if self.listed is None:
            return self._sorted(ids)
        kept = self.selected[state.visible[self.selected]]
        if self.pile.kind == "review" and not self.order.by:
            return np.concatenate([kept, ids[~np.isin(ids, kept)]])
        is_wanted = np.zeros_like(state.visible)
        is_wanted[ids] = True
        is_wanted[kept] = True
        staying = self.listed[is_wanted[self.listed]]
        is_wanted[staying] = False
        arriving = np.flatnonzero(is_wanted)
        joined = np.concatenate([staying, arriving])
        if not self.order.by or (self.is_in_order and not len(arriving)):
            return joined
        if self.order.by in ("label", "verdict"):  # Sorting again would move each message that is labelled.
            return joined
        # The sort is stable and ascending. Given the rows so, it leaves equal ones in their places, and is quick.
        return self._sorted(np.concatenate([staying[::-1] if self.order.descending else staying, arriving]))

    def _sorted(self, ids: Indices) -> Indices:
        if not self.order.by:
            return ids
        return query.sort(self.snapshot, ids, self.order.by, self.order.descending)


class Browser(QFrame):
    selection_changed = Signal()
    pile_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.pile, self.text = Pile(), ""
        self.wanted_id: int | None = None  # to select once it is listed
        self._session = session
        self._listed_for: Snapshot | None = None
        self._is_in_order = True
        self._has_folders = False
        self._returning: tuple[Indices, Callable[[bool], None]] | None = None  # to groups, once they are listed
        self.messages, self.groups, self.empty = MessageTable(session), GroupTable(session), Empty()
        self.title, self.size_text = Line(role="heading"), Text(role="soft", wraps=False)
        self.labels = Choice("Filter by label", LABELS, self.relist, "quiet")
        self.confidence = Choice("Filter by confidence", CONFIDENCES, self.relist, "quiet")
        self.grouping = Choice("Group", GROUPINGS, self.relist, "quiet")
        self.back = button("‹ Back", self._go_back, "link")
        QShortcut(QKeySequence("Esc"), self.back, self._go_back)
        self.back.hide()
        self._filters = self.labels, self.confidence, self.grouping
        self._came_from = self._origin()
        self._pages = Pages(self.messages, self.groups, self.empty)
        lead_keys(self, self._pages)
        for table in (self.messages, self.groups):
            table.sort_changed.connect(self.relist)
            table.selection_changed.connect(self.selection_changed)
        self.groups.activated.connect(self._open_group)
        bar = frame(row(self.back, self.title, self.size_text, STRETCH, *self._filters, margins=(10, 4, 6, 2)))
        self.setLayout(column(bar, self._pages, spacing=0, grows=self._pages))
        self.labels.setHidden(session.is_scored_only)
        self.usual_order = NEWEST_FIRST  # of piles that bring no order of their own
        self._offer_grouping(session.snapshot)
        session.changed.connect(self._refresh)

    @property
    def table(self) -> MessageTable | GroupTable:
        return self.groups if self._pages.current is self.groups else self.messages

    def listed_ids(self) -> Indices:
        return self.groups.groups.ids if self.table is self.groups and self.groups.groups else self.messages.ids

    def show_pile(self, pile: Pile) -> None:
        if not self.pile.is_chosen and self.messages.order.by:
            self.usual_order = self.messages.order
        if self.pile.kind != "given":
            self._came_from = self._origin()
        self.pile = pile
        self.back.setVisible(pile.kind == "given")
        self.messages.set_order(Order() if pile.is_chosen else self.usual_order)
        if pile.is_chosen:
            for choice in self._filters:
                choice.choose(None)
        if pile.kind in ("review", "doubtful"):
            self._show_empty("Looking…")
        self.pile_changed.emit()
        self.relist()

    def show_folders(self, has_folders: bool) -> None:
        """Whether the list has a Folder column."""
        if has_folders != self._has_folders:
            self._has_folders, self._listed_for = has_folders, None
            self._refresh()

    def search(self, text: str) -> None:
        self.text = text
        self.relist()

    def next_grouping(self) -> None:
        self.grouping.setCurrentIndex((self.grouping.currentIndex() + 1) % self.grouping.count())
        self.relist()

    def relist(self) -> None:
        self._request(is_refresh=False)

    def move_on(self) -> None:
        if self.table is not self.messages or not self.pile.is_queue:
            return
        rows = self.messages.selected_rows()
        if len(rows):
            self.messages.go_to(min(int(rows[-1]) + 1, self.messages.count - 1))

    def return_to(self, ids: Indices, then: Callable[[bool], None]) -> None:
        """Select these messages or their groups, even if they have left the list. `then` hears whether it worked."""
        if self.grouping.value:
            self._returning = ids, then
            self._request(is_refresh=True)
            return
        table, snapshot = self.messages, self._session.snapshot
        ids = ids[snapshot.state.visible[ids]]
        missing = ids[~np.isin(ids, table.ids)]
        if len(missing):
            self._list(snapshot, np.insert(table.ids, max(table.currentIndex().row(), 0), missing), is_refresh=True)
            self._pages.turn_to(table)
            self._is_in_order = False
        self._select(table, np.flatnonzero(np.isin(table.ids, ids)))
        if self._session.lanes.is_busy(Lane.SEARCHING):  # That answer may lack these messages.
            self._request(is_refresh=True)
        then(bool(len(ids)))

    def _finish_return(self, groups: Groups | None) -> None:
        if not self._returning:
            return
        ids, then = self._returning
        self._returning = None
        rows = np.empty(0, np.intp)
        if groups is not None:
            ledger = self._session.snapshot.state.ledger
            keys = ledger.sender if groups.kind == "sender" else ledger.list
            rows = np.flatnonzero(np.isin(groups.keys, keys[ids]))
            self._select(self.groups, rows)
        then(bool(len(rows)))

    def _select(self, table: MessageTable | GroupTable, rows: Indices) -> None:
        """A wider selection stays: a step leaves out the messages that had its label already."""
        if not np.isin(rows, table.selected_rows()).all():
            table.restore(rows, int(rows[0]), table.verticalScrollBar().value())
            table.scrollTo(table.currentIndex())
        self.selection_changed.emit()

    def _origin(self) -> _Origin:
        return _Origin(self.pile, [choice.value for choice in self._filters], self.messages.current_id)

    def _go_back(self) -> None:
        pile, values, self.wanted_id = self._came_from
        self.show_pile(pile if pile.name(self._session.snapshot) else Pile())
        for choice, value in zip(self._filters, values, strict=True):
            choice.choose(value)
        self._request(is_refresh=bool(self.grouping.value))

    def _refresh(self) -> None:
        """One request at a time, so that a slow search still ends while snapshots keep coming."""
        snapshot, is_busy = self._session.snapshot, self._session.lanes.is_busy
        # A label that is still on its way would let its message back into the queue.
        is_waiting = self.pile.kind == "review" and (is_busy(Lane.EDITS) or not snapshot.is_up_to_date)
        self.messages.redraw()
        self._offer_grouping(snapshot)
        if self.pile.name(snapshot) is None:
            self.show_pile(Pile())
        elif snapshot is not self._listed_for and not (is_waiting or is_busy(Lane.SEARCHING)):
            self._request(is_refresh=True)

    def _offer_grouping(self, snapshot: Snapshot) -> None:
        """Most tables have no senders to group by."""
        self.grouping.setVisible(snapshot.has_senders or self.grouping.value is not None)

    def _request(self, is_refresh: bool) -> None:
        snapshot = self._listed_for = self._session.snapshot
        order = (self.groups if self.grouping.value else self.messages).order
        request = _Request(
            snapshot,
            self.pile,
            f"{self.labels.value} {self.confidence.value} {self.text}",
            self.grouping.value,
            IMPORT_ORDER if order.by == "date" and not snapshot.has_dates else order,
            self.messages.ids if is_refresh and len(self.messages.ids) else None,
            self.messages.selected_ids(),
            self._is_in_order,
        )
        title = "Checking the labels" if self.pile.kind == "doubtful" else "Searching"
        self._session.lanes.submit(
            Lane.SEARCHING,
            request.answer,
            lambda answer: self._show(request, answer, is_refresh),
            key=self,
            title="" if is_refresh else title,
            failed=self._failed,
        )

    def _show(self, request: _Request, answer: _Answer, is_refresh: bool) -> None:
        pile, ids, groups = answer
        if (
            request.listed is not None
            and groups is None
            and not np.array_equal(request.selected, self.messages.selected_ids())
        ):
            self._listed_for = None  # The person has moved on meanwhile, and their row must stay.
            self._refresh()
            return
        self.pile, before = pile, self.table.current_id
        self.title.setText(pile.name(request.snapshot) or "")
        if groups is not None:
            self.groups.show_groups(groups, is_refresh)
            self.size_text.setText(counted(len(groups), groups.kind))
            self.wanted_id = None
        else:
            self._list(request.snapshot, ids, is_refresh)
            self._is_in_order = True
        if len(ids):
            self._pages.turn_to(self.groups if groups is not None else self.messages)
        elif request.text.strip() or groups is not None:
            self._show_empty(
                "No message matches", "Try fewer words, or other filters. Help lists what you can search for."
            )
        elif self._session.is_importing or self._session.is_reading_account:
            self._show_empty("Reading…", f"{nouns_of(request.snapshot.catalog).list_tab} appear here as they are read.")
        else:
            heading, advice = EMPTY.get(pile.kind, ("No messages here", "Choose a pile on the left."))
            self._show_empty(heading, nouns_of(request.snapshot.catalog).reworded(advice))
        self.pile_changed.emit()
        if not is_refresh or before != self.table.current_id:
            self.selection_changed.emit()
        self._finish_return(groups)
        self._refresh()

    def _list(self, snapshot: Snapshot, ids: Indices, is_refresh: bool) -> None:
        table, has_note = self.messages, bool(self.pile.note)  # A note says what the verdict was or would be.
        is_shown = {
            "label": not self._session.is_scored_only,
            "verdict": not has_note,
            "from": snapshot.has_senders and not has_note,
            "folder": self._has_folders and self.pile.kind != "folder" and not has_note,
            "note": has_note,
            "date": snapshot.has_dates and not has_note,
        }
        table.note = self.pile.note
        table.show_ids(ids, is_refresh, [key for key in COLUMNS if is_shown.get(key, True)])
        self.size_text.setText("" if self.pile.kind == "review" else f"{len(ids):,}")  # That list refills itself.
        wanted = np.flatnonzero(ids == (self.wanted_id or 0))
        if len(wanted):
            table.go_to(int(wanted[0]))
        elif len(ids) and (table.current_id is None or (self.pile.is_queue and not is_refresh)):
            table.go_to(0)
        self.wanted_id = None

    def _failed(self, error: Exception) -> None:
        self._finish_return(None)
        if isinstance(error, Cancelled):
            self._show_empty("Stopped", "Choose a pile on the left to go on.")
        elif isinstance(error, NbdeskError):
            self._show_empty("Cannot search for that", str(error))
        else:
            self._session.lanes.failed.emit(error)

    def _show_empty(self, heading: str, advice: str = "") -> None:
        self.title.setText(self.pile.name(self._session.snapshot) or "")
        self.size_text.setText("")
        self.messages.show_ids(np.empty(0, np.intp), keeps_place=False, keys=list(COLUMNS))
        self.empty.say(nouns_of(self._session.snapshot.catalog).reworded(heading), advice)
        self._pages.turn_to(self.empty)
        self.selection_changed.emit()

    def _open_group(self) -> None:
        name = self.groups.cell_at(self.groups.currentIndex().row(), 0).text
        self.show_pile(Pile("given", title=name or "Group", ids=self.groups.selected_ids()[::-1]))
