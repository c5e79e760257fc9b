"""The offer to file what has just been labelled. It waits in the status line, and never takes the keys."""

import numpy as np
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFrame

from nbdesk.arrays import Indices
from nbdesk.gui.lanes import Lane
from nbdesk.gui.piles import visible_among
from nbdesk.gui.session import Session
from nbdesk.gui.sorting.mover import Mover
from nbdesk.gui.widgets.controls import button, icon_button
from nbdesk.gui.widgets.inert_text import caption
from nbdesk.gui.widgets.layout import row
from nbdesk.workspace.sorting.plan import Move
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace

MOST_OFFERED = 5000  # More are left to the preview.
KEY = "F"
LONGEST_FOLDER = 28  # characters


def _moves_for(workspace: Workspace, ids: Indices) -> list[Move]:
    return workspace.plan_filing(visible_among(workspace.snapshot(), ids)).moves


class FilingOffer(QFrame):
    """Labels add up, so the person can work through many messages and then file them all."""

    def __init__(self, session: Session, mover: Mover) -> None:
        super().__init__()
        self._session, self._mover = session, mover
        self._ids: Indices = np.empty(0, np.intp)
        self._planned_for: object = None
        self.action = QAction("&File what I have labelled", self, shortcut=QKeySequence(KEY), autoRepeat=False)
        self.action.triggered.connect(self._file)
        self._button = button("", self._file, "small")
        self._button.setToolTip(f"Press {KEY}")
        decline = icon_button("close", "Leave them where they are", self._withdraw, self)
        decline.setStyleSheet("padding: 0")
        self.setLayout(row(self._button, decline, spacing=2))
        session.labelled.connect(self._add)
        session.changed.connect(self._plan)
        self._withdraw()

    def _add(self, ids: Indices) -> None:
        if len(ids) + len(self._ids) > MOST_OFFERED:
            return
        self._session.lanes.drop(self)
        self._ids, self._planned_for = np.union1d(self._ids, ids), None
        self.action.setEnabled(True)  # The key may come before the plan.
        self._session.run(Lane.EDITS, lambda _: None, lambda _: self._plan())  # once the labels are written

    def _plan(self) -> None:
        """Again after each change, since an undo or another program may have made the offer void."""
        session, ids = self._session, self._ids
        if not len(ids) or session.lanes.is_busy(Lane.EDITS) or session.snapshot.state is self._planned_for:
            return
        self._planned_for = session.snapshot.state
        session.lanes.submit(Lane.PLANNING, lambda _: _moves_for(session.workspace, ids), self._offer, key=self)

    def _offer(self, moves: list[Move]) -> None:
        if not moves:
            self._withdraw()
            return
        self._ids = np.array([move.id for move in moves], np.intp)
        folders = {move.to_folder for move in moves}
        where = caption(moves[0].to_folder, LONGEST_FOLDER) if len(folders) == 1 else counted(len(folders), "folder")
        self._button.setText(f"File {counted(len(moves), 'message')} in {where} ({KEY})")
        self.show()

    def _withdraw(self) -> None:
        self._session.lanes.drop(self)
        self._ids, self._planned_for = np.empty(0, np.intp), None
        self.action.setEnabled(False)
        self.hide()

    def _file(self) -> None:
        ids = self._ids
        self._withdraw()
        self._mover.move(lambda workspace: workspace.enter_moves(_moves_for(workspace, ids), is_whole_plan=False))
