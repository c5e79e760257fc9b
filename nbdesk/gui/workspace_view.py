"""One open workspace: its sidebar, its tabs and its status line."""

from enum import IntEnum
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QWidget

from nbdesk.gui.bench.bench_tab import BenchTab
from nbdesk.gui.bench.scorecard_tab import ScorecardTab
from nbdesk.gui.class_menus import ClassMenus
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.export_dialog import ExportDialog
from nbdesk.gui.folders.notices import Notices
from nbdesk.gui.folders.source_actions import SourceActions
from nbdesk.gui.folders.source_tree import SourceTree
from nbdesk.gui.messages.messages_tab import MessagesTab
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.piles import KINDS_LISTED_ONLY_WITH_MAIL, Pile, sizes_of_piles
from nbdesk.gui.quality.quality_tab import QualityTab
from nbdesk.gui.session import Session
from nbdesk.gui.sidebar import Sidebar
from nbdesk.gui.sidebar_entries import entries_of
from nbdesk.gui.sorting.sorter import Sorter
from nbdesk.gui.status import StatusLine
from nbdesk.gui.teaching.teacher import Teacher
from nbdesk.gui.teaching.teaching_dialog import NextSteps
from nbdesk.gui.try_tab import TryTab
from nbdesk.gui.widgets.actions import pop_up
from nbdesk.gui.widgets.controls import Choice, lead_to_results, offer_tab, search_box, tab_bar, tool
from nbdesk.gui.widgets.focus import give_keys, lead_keys
from nbdesk.gui.widgets.inert_text import Text, tip
from nbdesk.gui.widgets.layout import STRETCH, Pages, Pane, column, frame, row, split
from nbdesk.gui.widgets.lazy_table import Order, Table
from nbdesk.gui.window_state import Position
from nbdesk.gui.words.words_tab import WordsTab
from nbdesk.workspace.bench.scorecard import Scorecard
from nbdesk.workspace.snapshot import Changes
from nbdesk.workspace.wording import counted

TABS = ("Messages", "Words", "Quality", "Try it", "Bench")
MILLISECONDS_AFTER_TYPING = 120
SEARCH_HINT = 'Words, "a phrase", from: subject: folder: label: verdict: before: after: and more. F1 lists them all.'
SEARCH_STRETCH = 4  # its share of spare room, against 1 on either side of the tabs
SIDEBAR_WIDTH = 200
# A workspace that was left on another pile opens on All.
REOPENED_KINDS = ("inbox", "review", "unsure", "class", "source", "folder")


class Tab(IntEnum):
    """In the order of `TABS`."""

    MESSAGES = 0
    WORDS = 1
    QUALITY = 2
    TRY_IT = 3
    BENCH = 4  # or, where files are only scored, their accuracy


class WorkspaceView(QFrame):
    def __init__(self, session: Session, welcome: QWidget, position: Position) -> None:
        super().__init__()
        self.session, self.class_menus = session, ClassMenus(session, self)
        self._doubtful_count: int | None = None  # known once the pile has been opened
        self._sized = session.snapshot
        self._pile_sizes = sizes_of_piles(self._sized)
        self.source_tree = SourceTree(session, self)
        self.source_actions = SourceActions(session, self.source_tree, self)
        self.sorter = Sorter(session, self, self.export)
        self.teacher = Teacher(session, self, NextSteps(self.sorter.preview, self.export))
        self.notices = Notices(session, self.source_tree, self.source_actions, self.sorter.notices)
        self.sidebar, self.status, self.banner = Sidebar(), StatusLine(session, self.sorter.status), Text()
        self.messages, self.words = MessagesTab(session), WordsTab(session)
        self.quality, self.try_it = QualityTab(session), TryTab(session)
        self.bench, self.scorecard = BenchTab(session), ScorecardTab(session)
        self._bench_pages = Pages(self.bench, self.scorecard)
        self.browser = self.messages.browser
        self.tabs, self.search = tab_bar("Views", TABS, "main"), search_box("Search")
        self.model = Choice("Model", chosen=self._choose_model)
        self._lay_out(welcome)
        self._connect()
        by, descending = position.order
        self.browser.usual_order = Order(by, descending)
        self.browser.wanted_id = position.message
        kind, number = position.pile
        pile = Pile(kind, number, position.folder) if kind in REOPENED_KINDS else Pile()
        self.browser.show_pile(pile if pile.name(session.snapshot) else Pile())
        self.tabs.setCurrentIndex(position.tab)
        self._refresh()

    def _lay_out(self, welcome: QWidget) -> None:
        self._pages = Pages(self.messages, self.words, self.quality, self.try_it, self._bench_pages)
        self._tools = row(spacing=2)
        self.search.setToolTip(tip(SEARCH_HINT))
        self.search.setMinimumWidth(160)
        self.search.setMaximumWidth(420)
        self._model_row = row(Text("Model", "soft", wraps=False), self.model)
        bar = row(
            self._tools,
            STRETCH,
            self.tabs,
            STRETCH,
            self.search,
            self._model_row,
            margins=(8, 0, 10, 0),
            spacing=12,
            grows=self.search,
        )
        bar.setStretchFactor(self.search, SEARCH_STRETCH)
        self._banner = frame(row(self.banner, margins=(14, 5, 10, 5)), "banner")
        beside = column(self.teacher.invitation, self.notices, self._pages, spacing=0, grows=self._pages)
        panes = split(
            "sidebar",
            Qt.Orientation.Horizontal,
            Pane(self.sidebar, SIDEBAR_WIDTH, stretch=0),
            Pane(frame(beside, ""), size=1080, stretch=1),
        )
        self._work = frame(column(frame(bar, "bar"), self._banner, panes, spacing=0, grows=panes), "")
        lead_keys(self._work, self._pages)
        self._welcome = welcome
        self._body = Pages(welcome, self._work)
        lead_keys(self, self._body)
        self.setLayout(column(self._body, self.status, spacing=0, grows=self._body))
        self._banner.hide()
        offer_tab(self.tabs, Tab.QUALITY, not self.session.is_scored_only)
        offer_tab(self.tabs, Tab.BENCH, not self.session.is_scored_only)
        self.model.setDisabled(self.session.is_scored_only)

    def _connect(self) -> None:
        typing = QTimer(self, singleShot=True, interval=MILLISECONDS_AFTER_TYPING)
        typing.timeout.connect(self._search)
        self.search.textChanged.connect(lambda: typing.start())
        lead_to_results(self.search, lambda: give_keys(self.browser))
        self.tabs.currentChanged.connect(lambda index: self._pages.turn_to(self._pages.pages[index]))
        self.sidebar.chosen.connect(self._choose_pile)
        self.sidebar.add_class.connect(self.class_menus.add_class)
        self.sidebar.dropped.connect(self.messages.labeller.label)
        if not self.session.is_scored_only:
            self.sidebar.wants_menu.connect(self._show_menu)
        self.source_tree.changed.connect(self._show_sources)
        self.sorter.changed.connect(lambda: self.notices.show_for(self.browser.pile))
        self.quality.wants_spot_check.connect(self.teacher.spot_check)
        self.teacher.finished.connect(self.quality.refresh)
        self.browser.pile_changed.connect(self._refresh)
        self.session.changed.connect(self._refresh)
        self.session.taught.connect(self._tell_changes)
        self.session.wants_pile.connect(self.show_pile)

    @property
    def position(self) -> Position:
        browser = self.browser
        order = browser.messages.order if browser.messages.order.by else browser.usual_order
        pile = browser.pile
        folder = pile.title if pile.kind == "folder" else ""
        return Position(self.tabs.currentIndex(), (pile.kind, pile.number), order, browser.table.current_id, folder)

    @property
    def is_welcoming(self) -> bool:
        return self._body.current is self._welcome

    def shown_table(self) -> Table:
        """The one that the keys are in, else the main one in view."""
        focused = self.focusWidget()
        if isinstance(focused, Table):
            return focused
        return self.words.table if self.words.isVisible() else self.browser.table

    def add_tools(self, *actions: QAction, with_text: bool) -> None:
        for action in actions:
            self._tools.addWidget(tool(action, with_text))

    def announce(self, text: str) -> None:
        self.banner.setText(text)
        self._banner.show()

    def show_scorecard(self, card: Scorecard) -> None:
        self.scorecard.show_card(card)
        self._bench_pages.turn_to(self.scorecard)
        self.tabs.setTabText(Tab.BENCH, "Accuracy")
        offer_tab(self.tabs, Tab.BENCH, True)
        self.show_tab(Tab.BENCH)
        self.session.changed.emit()  # so that the View menu offers the tab

    def show_pile(self, pile: Pile) -> None:
        if pile.kind == "given":
            self.search.clear()
            self.browser.text = ""
        self.tabs.setCurrentIndex(Tab.MESSAGES)
        self.browser.show_pile(pile)
        if not self.sidebar.hasFocus():
            give_keys(self.browser)

    def show_tab(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        give_keys(self._pages)

    def export(self) -> None:
        dialog = ExportDialog(self.window(), self.session, self.browser.listed_ids())
        if self.browser.pile.kind == "source":
            dialog.prefer_current_view()
        prompts.show(dialog)

    def start_search(self) -> None:
        if not self.is_welcoming:
            self.search.setFocus()
            self.search.selectAll()

    def select_all(self) -> None:
        self.show_tab(Tab.MESSAGES)
        self.browser.table.selectAll()

    def _choose_pile(self, pile: Pile) -> None:
        self.tabs.setCurrentIndex(Tab.MESSAGES)
        if pile != self.browser.pile:
            self.show_pile(pile)

    def _show_menu(self, pile: Pile, place: QPoint) -> None:
        if pile.kind == "class":
            pop_up(self, place, partial(self.class_menus.fill, pile=pile))
        elif pile.kind in ("source", "folder"):
            pop_up(self, place, partial(self.source_actions.fill, pile=pile))

    def _show_sources(self) -> None:
        self.browser.show_folders(self.source_tree.has_several_folders)
        self._refresh()

    def _search(self) -> None:
        if self.search.text() != self.browser.text:
            self.tabs.setCurrentIndex(Tab.MESSAGES)
            self.browser.search(self.search.text())

    def _choose_model(self) -> None:
        name = self.model.value
        self.session.edit(lambda workspace: workspace.configure(model=name))

    def _refresh(self) -> None:
        snapshot, pile = self.session.snapshot, self.browser.pile
        if pile.kind == "doubtful" and pile.ids is not None:
            self._doubtful_count = len(pile.ids)
        has_mail = bool(snapshot.catalog.sources) or self.session.is_importing
        page = self._work if has_mail else self._welcome
        if page is not self._body.current:
            self._body.turn_to(page)
            give_keys(self)
        self._show_sidebar()
        self.notices.show_for(pile)
        nouns = nouns_of(snapshot.catalog)
        self.tabs.setTabText(Tab.MESSAGES, nouns.list_tab)
        self.tabs.setTabText(Tab.WORDS, nouns.words_tab)
        offer_tab(self.tabs, Tab.TRY_IT, snapshot.catalog.content == "text")
        self.model.offer([(name.title(), name) for name in snapshot.catalog.models], snapshot.catalog.model())

    def _show_sidebar(self) -> None:
        snapshot, pile = self.session.snapshot, self.browser.pile
        if snapshot is not self._sized:
            self._sized, self._pile_sizes = snapshot, sizes_of_piles(snapshot)
        sizes = dict(self._pile_sizes)
        if self._doubtful_count is not None:
            sizes["doubtful"] = self._doubtful_count
        if pile.kind in KINDS_LISTED_ONLY_WITH_MAIL:  # It stays while the person is in it.
            sizes.setdefault(pile.kind, 0)
        self.sidebar.show_entries(entries_of(self.session, sizes, self.source_tree.entries), pile)

    def _tell_changes(self, changes: Changes) -> None:
        if self.browser.pile.kind != "doubtful":
            self._doubtful_count = None
        if self.status.offers_link:  # Each edit clears the notice, so this link is newer, and must not be lost.
            return
        notice = self.status.notice.text()
        if not len(changes.ids):
            self.status.tell(f"{notice} That changed no verdict.")
            return
        pile = Pile("given", title="Changed verdicts", ids=changes.ids, note=changes.reason)
        text = f"{notice} That changed {counted(len(changes.ids), 'verdict')}."
        self.status.tell(text, "Show", lambda: self.show_pile(pile))
