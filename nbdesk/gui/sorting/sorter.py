"""All that a view needs to sort mail in place: the actions, the notices, and a few words in the status line."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.folders.notices import Notice
from nbdesk.gui.lanes import Lane
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.sorting.accounts import Accounts
from nbdesk.gui.sorting.activity_dialog import ActivityDialog
from nbdesk.gui.sorting.filing import FilingOffer
from nbdesk.gui.sorting.junk_check import JunkCheck
from nbdesk.gui.sorting.mover import Mover
from nbdesk.gui.sorting.sort_dialog import SortDialog, WaysOut
from nbdesk.gui.widgets.actions import add_action
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Line
from nbdesk.gui.widgets.layout import frame, row
from nbdesk.workspace.sorting import arrivals
from nbdesk.workspace.state import State

HELD = "Sorting has stopped, since it was about to move far more mail than usual. It is all still in the inbox."


def _is_held(state: State) -> bool:
    with state.store.database.reading() as db:
        return arrivals.is_held(db)


class Sorter(QObject):
    changed = Signal()
    stopped_to_ask = Signal()
    wants_account = Signal()  # The window may first have to leave a temporary workspace.

    def __init__(self, session: Session, parent: QWidget, export: Callable[[], object]) -> None:
        super().__init__(parent)
        self.is_held = False
        self._session, self._parent = session, parent
        self._ways_out = WaysOut(self.wants_account.emit, export)
        self._asked_of: State | None = None
        self.accounts, self._junk = Accounts(session, parent), JunkCheck(session, self)
        self._mover = Mover(session, parent)
        self._filing = FilingOffer(session, self._mover)
        self._connection, self._activity = Line(role="soft"), button("", self.show_activity, "link")
        self._activity.setToolTip("Show what has been moved")
        self.status = frame(row(self._filing, self._connection, self._activity, spacing=10), "")
        for signal in (session.changed, self.accounts.changed, self._junk.changed):
            signal.connect(self._refresh)
        self._refresh()

    @property
    def keeps_sorting(self) -> bool:
        return self._session.snapshot.catalog.settings.keeps_sorting

    @property
    def sorts_here(self) -> bool:
        """Whether new mail would go unsorted if this nbdesk ended."""
        return self.keeps_sorting and self._session.keeper.is_serving

    @property
    def is_paused(self) -> bool:
        return self._session.keeper.is_paused

    @property
    def summary(self) -> str:
        if not self.sorts_here:
            return ""
        if self.is_held:
            return "Sorting has stopped"
        if self.accounts.need_the_person:
            return "An account is not being sorted"
        return "Sorting is paused" if self.is_paused else "Sorting new mail"

    def fill(self, menu: QMenu) -> None:
        self.sort = add_action(menu, "&Sort the inbox…", self.preview, "Ctrl+Shift+S")
        self.sort.setIcon(theme.fading_icon("sort"))
        self.sort.setIconVisibleInMenu(False)
        self.sort.setIconText("Sort…")
        menu.addAction(self._filing.action)
        keep = add_action(menu, "&Keep sorting", self._switch, checked=False)
        menu.addSeparator()
        add_action(menu, "&Activity…", self.show_activity, "Ctrl+Shift+Y")
        add_action(menu, "&Good mail in Junk", self._junk.check_and_show)
        menu.aboutToShow.connect(lambda: keep.setChecked(self.keeps_sorting))

    def preview(self, to_switch_on: bool = False) -> None:
        dialog = SortDialog(self._parent, self._session, self._mover, self._ways_out, self.is_held)
        if to_switch_on:
            dialog.keep_sorting.setChecked(True)
        prompts.show(dialog)

    def show_activity(self) -> None:
        prompts.show(ActivityDialog(self._parent, self._session, self._mover))

    def pause(self, is_paused: bool) -> None:
        """It lasts until nbdesk ends. What arrives meanwhile is sorted afterwards."""
        self._session.keeper.pause(is_paused)
        self._refresh()

    def notices(self, pile: Pile) -> Iterator[Notice]:
        if self.is_held:
            yield Notice(HELD, {"Look at the moves…": self.preview, "Stop sorting": self._switch})
        elif self.sorts_here and self.is_paused:
            yield Notice("Sorting is paused.", {"Go on sorting": lambda: self.pause(False)})
        yield from self.accounts.notices()
        yield from self._junk.notices(pile)

    def _switch(self) -> None:
        """Only the preview switches it on."""
        if self.keeps_sorting:
            self._session.edit(lambda workspace: workspace.keep_sorting(False), tells_changes=False)
        else:
            self.preview(to_switch_on=True)

    def _refresh(self) -> None:
        state = self._session.snapshot.state
        if not self.keeps_sorting:
            self.is_held = False
        elif state is not self._asked_of:
            self._asked_of = state
            self._session.lanes.submit(Lane.LOOKUPS, lambda _: _is_held(state), self._set_held, key=self)
        is_offline = any(one.word == "offline" for one in self._session.account_states.values())
        self._connection.show_if_any(self._session.long_look or ("Offline" if is_offline else ""))
        self._activity.setText(self.summary)
        self._activity.setVisible(bool(self.summary))
        self.changed.emit()

    def _set_held(self, is_held: bool) -> None:
        if is_held != self.is_held:
            self.is_held = is_held
            self._refresh()
            if self.is_held:
                self.stopped_to_ask.emit()
