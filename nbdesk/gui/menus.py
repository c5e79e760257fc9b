"""The menu bar. Every action is in it, most with a key."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from nbdesk.gui import theme
from nbdesk.gui.dialogs import about, export_dialog, guide, prompts
from nbdesk.gui.dialogs.settings_dialog import SettingsDialog
from nbdesk.gui.lanes import Lane
from nbdesk.gui.open_flow import OpenFlow
from nbdesk.gui.piles import KINDS_WITHOUT_LABELS, TITLES, Pile
from nbdesk.gui.teaching import invitation
from nbdesk.gui.widgets.actions import add_action, live_menu
from nbdesk.gui.widgets.inert_text import caption, tip
from nbdesk.gui.window_state import WindowState
from nbdesk.gui.workspace_view import TABS, WorkspaceView
from nbdesk.mail.sources.installed import InstalledMail

Key = QKeySequence.StandardKey

PILE_KEYS = {"all": "Ctrl+L", "inbox": "Ctrl+I", "review": "Ctrl+R", "unsure": "Ctrl+U", "doubtful": "Ctrl+D"}
LONG_CAPTION = 60  # characters


@dataclass(frozen=True)
class WindowCommands:
    """What the menus ask of the window that holds them."""

    ask_for_new_workspace: Callable[[], object]
    ask_for_workspace: Callable[[], object]
    open_workspace: Callable[[Path], object]
    set_appearance: Callable[[str], object]
    installed_mail: Callable[[], list[InstalledMail]]


class Menus:
    """Built for each view, and deleted with it."""

    def __init__(
        self,
        window: QMainWindow,
        view: WorkspaceView,
        open_flow: OpenFlow,
        window_state: WindowState,
        commands: WindowCommands,
    ) -> None:
        self._window = window
        self._view = view
        self._session = view.session
        self._open_flow = open_flow
        self._window_state = window_state
        self._commands = commands
        self._is_editable = not self._session.is_scored_only
        window.menuBar().clear()
        self._fill_file(self._menu("&File"))
        self._fill_edit(self._menu("&Edit"))
        if self._is_editable:
            live_menu(self._menu("&Label"), self._view.messages.labeller.fill)
            live_menu(self._menu("&Classes"), self._view.class_menus.fill_classes)
            live_menu(self._menu("&Sources"), self._view.source_actions.fill_sources)
            view.sorter.fill(self._menu("&Mailbox"))
        self._fill_view(self._menu("&View"))
        self._fill_help(self._menu("&Help"))
        for action, icon, text in (
            (self.open, "open", "Open…"),
            (self.export, "export", "Export…"),
            (self.undo, "undo", "Undo"),
            (self.redo, "redo", "Redo"),
        ):
            action.setIcon(theme.fading_icon(icon))
            action.setIconVisibleInMenu(False)
            action.setIconText(text)
        self._view.add_tools(self.open, self.export, with_text=True)
        if self._is_editable:
            self._view.add_tools(view.sorter.sort, with_text=True)
        self._view.add_tools(self.undo, self.redo, with_text=False)
        for signal in (self._session.changed, self._session.edit_queued, self._view.messages.undoer.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _menu(self, title: str) -> QMenu:
        menu = QMenu(title, self._view)
        self._window.menuBar().addMenu(menu)
        return menu

    def _fill_file(self, menu: QMenu) -> None:
        window, session, open_flow = self._window, self._session, self._open_flow
        self.open = add_action(menu, "&Open mail or a table…", open_flow.choose_files, Key.Open)
        add_action(menu, "Open a &folder of mail…", open_flow.choose_folder, "Ctrl+Shift+O")
        live_menu(menu.addMenu("Mail on this &computer"), self._fill_stores)
        add_action(menu, "Add an &account…", self._view.sorter.wants_account.emit)
        add_action(menu, "Check for new &mail", session.look_at_sources, "F5")
        menu.addSeparator()
        add_action(menu, "&New workspace…", self._commands.ask_for_new_workspace, Key.New)
        add_action(menu, "Open &workspace…", self._commands.ask_for_workspace)
        live_menu(menu.addMenu("&Recent workspaces"), self._fill_recent)
        add_action(menu, "Try the &sample", open_flow.try_sample)
        for action in menu.actions():
            action.setEnabled(self._is_editable)
        menu.addSeparator()
        self.export = add_action(
            menu,
            "&Export…",
            self._view.export,
            "Ctrl+E",
        )
        self._save_model = add_action(menu, "Save the mo&del…", lambda: export_dialog.save_model(window, session))
        menu.addSeparator()
        add_action(menu, "&Quit" if self._is_editable else "Cl&ose", window.close, "Ctrl+Q")

    def _fill_edit(self, menu: QMenu) -> None:
        view, session = self._view, self._session
        self.undo = add_action(menu, "&Undo", view.messages.undoer.undo, Key.Undo)
        self.redo = add_action(menu, "&Redo", view.messages.undoer.redo, Key.Redo)
        menu.addSeparator()
        add_action(menu, "&Find", view.start_search, Key.Find)
        add_action(menu, "Select &all in the list", view.select_all, "Ctrl+Shift+A")
        add_action(
            menu,
            "&Copy the explanation",
            self._copy_explanation,
            "Ctrl+Shift+C",
        )
        menu.addSeparator()
        settings = add_action(menu, "&Settings…", lambda: prompts.show(SettingsDialog(self._window, session)), "Ctrl+,")
        settings.setEnabled(self._is_editable)

    def _copy_explanation(self) -> None:
        tab = self._view.try_it if self._view.try_it.isVisible() else self._view.messages
        tab.why.copy()

    def _fill_view(self, menu: QMenu) -> None:
        view = self._view
        self._tabs = [add_action(menu, tab, partial(view.show_tab, n), f"Ctrl+{n + 1}") for n, tab in enumerate(TABS)]
        menu.addSeparator()
        for kind, title in TITLES.items():
            action = add_action(menu, title, partial(view.show_pile, Pile(kind)), PILE_KEYS.get(kind, ""))
            action.setEnabled(self._is_editable or kind in KINDS_WITHOUT_LABELS)
        self._teach = add_action(menu, "Start &teaching…", view.teacher.teach, invitation.KEY)
        add_action(menu, "Go to a &class…", view.class_menus.go_to_class, "Ctrl+K")
        menu.addSeparator()
        add_action(menu, "&Group by sender, by list, or not", view.browser.next_grouping, "Ctrl+G")
        live_menu(menu.addMenu("&Sort by"), self._fill_sorting)
        appearances = menu.addMenu("A&ppearance")
        group = QActionGroup(appearances)
        for name in theme.APPEARANCES:
            is_chosen = name == self._window_state.appearance
            group.addAction(
                add_action(appearances, name.title(), partial(self._commands.set_appearance, name), checked=is_chosen)
            )

    def _fill_help(self, menu: QMenu) -> None:
        add_action(menu, "&Guide", lambda: guide.show_guide(self._window), "Shift+F1")
        add_action(menu, "&Keys and search", lambda: about.show_keys(self._window), "F1")
        add_action(menu, "&About nbdesk", lambda: about.show_about(self._window, self._session.workspace.folder))

    def _fill_stores(self, menu: QMenu) -> None:
        for store in self._commands.installed_mail():
            add_action(menu, caption(store.name, LONG_CAPTION), partial(self._open_flow.open_paths, [store.path]))
        if menu.isEmpty():
            menu.addAction("None found").setEnabled(False)

    def _fill_recent(self, menu: QMenu) -> None:
        for folder in self._window_state.workspaces():
            is_open = folder == self._session.workspace.folder
            add_action(menu, caption(folder.name), partial(self._commands.open_workspace, folder), checked=is_open)

    def _fill_sorting(self, menu: QMenu) -> None:
        table = self._view.shown_table()
        for index, column in enumerate(table.columns):
            if column.sort:
                add_action(
                    menu,
                    caption(column.title),
                    partial(table.sort_by_column, index),
                    checked=column.sort == table.order.by,
                )

    def _refresh(self) -> None:
        snapshot = self._session.snapshot
        # A disabled action would lose a key that comes before the step that it is meant for has been stored.
        is_undoing = self._view.messages.undoer.is_busy
        for action, verb, step, is_coming in (
            (self.undo, "Undo", snapshot.state.to_undo, is_undoing or self._session.lanes.is_busy(Lane.EDITS)),
            (self.redo, "Redo", snapshot.state.to_redo, is_undoing),
        ):
            action.setEnabled((bool(step) or is_coming) and self._is_editable)
            action.setText(f"&{verb}: {caption(step, LONG_CAPTION)}" if step else f"&{verb}")
            action.setToolTip(tip(f"{verb}: {step}" if step else verb))
        for index, action in enumerate(self._tabs):
            action.setText(self._view.tabs.tabText(index))
            action.setEnabled(self._view.tabs.isTabVisible(index))
        self.export.setEnabled(bool(len(snapshot.state.ids)))
        self._teach.setEnabled(self._is_editable and bool(len(snapshot.state.ids)))
        self._save_model.setEnabled(snapshot.state.can_train)
