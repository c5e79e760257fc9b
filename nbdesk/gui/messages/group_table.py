"""The list of senders, or of mailing lists."""

from collections.abc import Callable
from functools import partial

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.model import Labels
from nbdesk.gui.lanes import Lane
from nbdesk.gui.piles import visible_among
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.lazy_table import TAKES_THE_REST, Cell, Column, Order, Table
from nbdesk.workspace.browse.groups import Group, Groups
from nbdesk.workspace.catalog import UNSURE
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import byte_size

ROWS_READ_AHEAD = 20  # on either side of those in view


class GroupTable(Table):
    def __init__(self, session: Session) -> None:
        super().__init__("Groups", self._cell, selects_many=True)
        self.groups: Groups | None = None
        self._session = session
        self._described: dict[int, Group] = {}  # by key
        self._described_from = session.snapshot
        self._asked = range(0)
        self.set_order(Order("count", descending=True))

    def selected_ids(self) -> Indices:
        return self.groups.members(self.selected_rows()) if self.groups else np.empty(0, np.intp)

    def selected_verdicts(self) -> tuple[Indices, Callable[[], Labels]]:
        """The selection, and the work of finding its verdicts: as drawn, or else as scrolling would draw them."""
        drawn_from, latest = self._described_from, self._session.snapshot
        drawn_ids = other_ids = np.empty(0, np.intp)
        if self.groups:
            rows = self.selected_rows()
            is_drawn = np.isin(self.groups.keys[rows], list(self._described))
            drawn_ids = visible_among(drawn_from, self.groups.members(rows[is_drawn]))
            drawn_ids = visible_among(latest, drawn_ids)
            other_ids = visible_among(latest, self.groups.members(rows[~is_drawn]))

        def verdicts() -> Labels:  # A group's row counts `Snapshot.verdicts`, even while they lag.
            return np.concatenate([drawn_from.verdicts[drawn_ids], latest.verdicts[other_ids]])

        return np.concatenate([drawn_ids, other_ids]), verdicts

    @property
    def current_id(self) -> int | None:
        """The newest message of the current group."""
        row = self.currentIndex().row()
        return int(self.groups.members(np.array([row]))[-1]) if self.groups and row >= 0 else None

    def show_groups(self, groups: Groups, keeps_place: bool) -> None:
        """Where the selected group has gone, as when it was labelled, the next takes its place."""
        row, top = max(self.currentIndex().row(), 0), self.verticalScrollBar().value()
        keys = self.groups.keys[self.selected_rows()] if self.groups else groups.keys[:0]
        self.set_count(0)
        self.groups, self._asked = groups, range(0)
        self.set_columns(
            [
                Column("Sender" if groups.kind == "sender" else "Mailing list", TAKES_THE_REST),
                Column("Messages", 11, is_number=True, sort="count", descends_first=True),
                Column("Unlabelled", 9, is_number=True),
                Column("Size", 7, is_number=True, sort="size", descends_first=True),
                Column("Verdicts", 25),
            ]
        )
        self.set_count(len(groups))
        if not len(groups):
            return
        if not keeps_place:
            self.restore(np.array([0]), current=0, top=0)
            return
        selected = np.flatnonzero(np.isin(groups.keys, keys))
        if not len(selected):
            selected = np.array([min(row, len(groups) - 1)])
        self.restore(selected, row if row in selected else int(selected[0]), top)

    def _cell(self, row: int, column: int) -> Cell:
        if row not in self._asked:
            self._ask()
        group = self._described.get(int(self.groups.keys[row])) if self.groups else None
        if group is None:
            return Cell()
        commonest = next(iter(group.verdicts))
        cells = (
            Cell(group.name or group.address, aside=group.address if group.name else ""),
            Cell(f"{group.count:,}"),
            Cell(f"{group.unlabelled:,}", "plain" if group.unlabelled else "soft"),
            Cell(byte_size(group.size), "soft"),
            Cell(
                group.mix, "ring" if commonest == UNSURE else "dot", self._session.snapshot.catalog.colour_of(commonest)
            ),
        )
        return cells[column]

    def _ask(self) -> None:
        if not (groups := self.groups):
            return
        in_view, snapshot = self.rows_in_view(), self._session.snapshot
        self._asked = range(max(0, in_view.start - ROWS_READ_AHEAD), min(len(groups), in_view.stop + ROWS_READ_AHEAD))
        places = np.array(self._asked, np.intp)
        self._session.lanes.submit(
            Lane.READING,
            lambda _: dict(zip(groups.keys[places].tolist(), groups.describe(snapshot, places), strict=True)),
            partial(self._take, snapshot),
            key=self,
        )

    def _take(self, snapshot: Snapshot, described: dict[int, Group]) -> None:
        self._described_from, self._described = snapshot, described
        self.redraw()
