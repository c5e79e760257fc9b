"""“Sort the inbox”: what would move where and why, before anything does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QModelIndex, QRect, QSize
from PySide6.QtWidgets import QCheckBox, QWidget

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.sorting.mover import Mover
from nbdesk.gui.sorting.preview import Preview, Target
from nbdesk.gui.sorting.tick_table import TICK_COLUMN, TickTable
from nbdesk.gui.sorting.why_dialog import WhyDialog
from nbdesk.gui.widgets.controls import Empty, button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, Pages, column, frame, row
from nbdesk.gui.widgets.lazy_table import TAKES_THE_REST, Cell, Column
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace

WIDTH, HEIGHT, FOLDERS_WIDTH = 980, 560, 270  # pixels
SIZE_WITHOUT_MOVES = QSize(720, 300)
FOLDER_COLUMNS = (TICK_COLUMN, Column("To the folder", TAKES_THE_REST), Column("Moves", 9, is_number=True))
MOVE_COLUMNS = (TICK_COLUMN, Column("From", 19), Column("Subject", TAKES_THE_REST), Column("Why", 19))
WHY_COLUMN = len(MOVE_COLUMNS) - 1
HOW_TO = "The least sure come first. Untick what should stay. Nothing is deleted, and Undo puts everything back."
WHAT_MOVES = "Mail leaves an inbox by its label, a rule, or a verdict that is sure enough."
STILL_READING = "Mail is still being read, and nbdesk has learned from only a part of it. It is safer to wait."
NO_INBOX = "nbdesk sorts the inbox of an IMAP account or a Maildir, and this workspace has none."


@dataclass(frozen=True)
class WaysOut:
    """For mail that cannot be moved where it lies."""

    add_account: Callable[[], object]
    export: Callable[[], object]


class SortDialog(prompts.Dialog):
    def __init__(self, parent: QWidget, session: Session, mover: Mover, ways_out: WaysOut, is_held: bool) -> None:
        super().__init__(parent, "Sort the inbox", WIDTH)
        self._session, self._mover, self._is_held = session, mover, is_held
        self._began_while_reading = session.is_importing or session.is_reading_account
        self._preview: Preview | None = None
        self.folders = TickTable("Folders", self._folder_cell)
        self.moves = TickTable("Moves", self._move_cell, selects_many=True)
        self.keep_sorting = QCheckBox("&Keep sorting new mail as it arrives")
        self._was_sorting = session.snapshot.catalog.settings.keeps_sorting
        self.keep_sorting.setChecked(self._was_sorting)
        self._cancel, self._go = self.dismiss(), self.answer("Move", self._move)
        self._why = button("Show &why", self._explain)
        self._lay_out(ways_out)
        self.folders.selection_changed.connect(self._show_target)
        self.folders.toggled.connect(self._toggle_folders)
        self.moves.toggled.connect(self._toggle_moves)
        self.moves.clicked.connect(self._click)
        self.moves.opened.connect(self._explain)
        self.keep_sorting.toggled.connect(self._refresh)
        self.finished.connect(lambda: session.lanes.drop(self))
        session.lanes.submit(
            Lane.PLANNING, lambda task: Preview.of(session.workspace, task), self._show, key=self, failed=self._fail
        )
        self._refresh()

    def _lay_out(self, ways_out: WaysOut) -> None:
        self.folders.set_columns(FOLDER_COLUMNS)
        self.folders.setFixedWidth(FOLDERS_WIDTH)
        self.moves.set_columns(MOVE_COLUMNS)
        self._empty = Empty("Working out what belongs where…")
        self._tables = frame(column(Text(HOW_TO, "soft"), row(self.folders, self.moves, spacing=10), spacing=10), "")
        self._pages = Pages(self._empty, self._tables)
        self._caution, self._why_stuck = Text(role="note"), Text()
        add, export = self.answer("Add an account…", ways_out.add_account), self.answer("Export…", ways_out.export)
        self._stuck = frame(row(self._why_stuck, add, export, margins=(10, 7, 8, 7), grows=self._why_stuck), "banner")
        self._stuck.hide()
        self._why.hide()
        self._caution.hide()
        self.lay_out(
            self._pages,
            self._caution,
            self._stuck,
            row(self.keep_sorting, STRETCH),
            buttons=(self._why, self._cancel, self._go),
            grows=self._pages,
        )
        self.resize(WIDTH, HEIGHT)

    @property
    def _targets(self) -> list[Target]:
        return self._preview.targets if self._preview else []

    @property
    def _target(self) -> Target:
        return self._targets[max(self.folders.currentIndex().row(), 0)]

    def _fail(self, error: Exception) -> None:
        if isinstance(error, NbdeskError):
            self._empty.say("That did not work", str(error))
        elif not isinstance(error, Cancelled):
            self._session.lanes.failed.emit(error)

    def _show(self, preview: Preview) -> None:
        self._preview, snapshot = preview, self._session.snapshot
        has_inbox = any(folder.use == "inbox" for folder in snapshot.state.folders.values())
        reasons = preview.read_only if has_inbox or preview.targets else [NO_INBOX]
        self._why_stuck.setText(reasons[0] if reasons else "")
        self._stuck.setVisible(bool(reasons))
        if preview.targets:
            self._pages.turn_to(self._tables)
            self.folders.set_count(len(preview.targets))
            self.folders.go_to(0)
            self.moves.setFocus()
            self._why.show()
        elif reasons:
            self._empty.say("This mail cannot be moved where it lies")
            self.keep_sorting.setChecked(self._was_sorting)
            self.keep_sorting.setVisible(self._was_sorting)
        else:
            self._empty.say("There is nothing to move", snapshot.needs() or WHAT_MOVES)
        self._caution.show_if_any(self._caution_text())
        self._refresh()
        if not preview.targets:
            self._shrink()

    def _shrink(self) -> None:
        place = QRect(self.pos(), SIZE_WITHOUT_MOVES)
        place.moveCenter(self.geometry().center())
        self.setMinimumWidth(place.width())
        self.setGeometry(place)

    def _caution_text(self) -> str:
        session, sources = self._session, {target.source for target in self._targets}
        for source in session.snapshot.catalog.sources:
            if source.number in sources and source.number in session.account_states:
                return f"{source.name} cannot be reached just now. Its mail is moved once it can be."
        return STILL_READING if self._began_while_reading else ""

    def _show_target(self) -> None:
        self.moves.set_count(len(self._target.moves))
        self.moves.go_to(0)

    def _click(self, index: QModelIndex) -> None:
        if index.column() == WHY_COLUMN:
            self._explain()

    def _explain(self) -> None:
        if self.findChild(WhyDialog):  # A double click is a click too.
            return
        move = self._target.moves[max(self.moves.currentIndex().row(), 0)]
        prompts.show(WhyDialog(self, self._session, move.id, f"Why it would move to {move.to_folder}"))

    def _toggle_folders(self, rows: list[int]) -> None:
        for index in rows:
            self._targets[index].toggle()
        self._refresh()

    def _toggle_moves(self, rows: list[int]) -> None:
        self._target.toggle(rows)
        self._refresh()

    def _refresh(self) -> None:
        count = self._preview.ticked_count if self._preview else 0
        is_switched = self.keep_sorting.isChecked() != self._was_sorting
        if count:
            self._go.setText(f"Move {counted(count, 'message')}")
        elif is_switched:
            self._go.setText("Stop sorting" if self._was_sorting else "Keep sorting")
        else:
            self._go.setText("Move none, and go on" if self._is_held else "Move")
        self._go.setEnabled(self._preview is not None and (count > 0 or is_switched or self._is_held))
        has_nothing_to_decide = self._preview is not None and not self._targets and not self._go.isEnabled()
        self._cancel.setText("Close" if has_nothing_to_decide else "Cancel")
        self._go.setHidden(has_nothing_to_decide)
        self._go.setDefault(True)
        self.folders.redraw()
        self.moves.redraw()

    def _folder_cell(self, index: int, column: int) -> Cell:
        target, catalog = self._targets[index], self._session.snapshot.catalog
        if column == 0:
            return Cell(target.tick)
        if column == 1:
            source = next((source.name for source in catalog.sources if source.number == target.source), "")
            asides = ["new"] if target.is_new else []
            if any(other.source != target.source for other in self._targets):
                asides.append(source)
            colour = catalog.colour_of(target.moves[0].class_name)
            return Cell(target.folder, "dot", colour, ", ".join(asides), tip=f"{target.folder} in {source}")
        ticked, count = int(target.is_ticked.sum()), len(target.moves)
        return Cell(f"{count:,}" if ticked == count else f"{ticked:,} of {count:,}", "soft")

    def _move_cell(self, index: int, column: int) -> Cell:
        move, is_ticked = self._target.moves[index], self._target.is_ticked[index]
        if column == 0:
            return Cell("ticked" if is_ticked else "not ticked")
        if column == WHY_COLUMN:
            look: Literal["link", "soft"] = "link" if is_ticked else "soft"
            return Cell(move.reason if is_ticked else "stays", look, tip=f"{move.reason}. Click for the full reasons.")
        sender = self._preview.senders.get(move.id, "") if self._preview else ""
        return Cell(sender if column == 1 else move.subject, "plain" if is_ticked else "soft")

    def _move(self) -> None:
        if not self._preview:
            return
        moves, last_arrival = self._preview.ticked(), self._preview.last_arrival
        keeps_sorting = self.keep_sorting.isChecked()

        def enter(workspace: Workspace) -> None:
            workspace.keep_sorting(keeps_sorting, last_arrival)  # first, so that one Undo puts the mail back
            workspace.enter_moves(moves, last_arrival=last_arrival)

        self._mover.move(enter)
        if keeps_sorting:  # for the mail that came while the preview was open
            self._mover.sort_waiting_arrivals()
