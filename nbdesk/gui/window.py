"""The main window, which holds one workspace at a time."""

from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter

from nbdesk.errors import Cancelled, DamagedWorkspace, NbdeskError
from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.opening import OpeningDialog, open_with_progress
from nbdesk.gui.lanes import Lane
from nbdesk.gui.menus import Menus, WindowCommands
from nbdesk.gui.open_flow import OpenFlow
from nbdesk.gui.session import Session
from nbdesk.gui.sorting.second_start import SecondStarts
from nbdesk.gui.sorting.tray import Tray
from nbdesk.gui.welcome import Welcome
from nbdesk.gui.widgets.drops import dropped_paths
from nbdesk.gui.widgets.focus import chain_in_reading_order, give_keys
from nbdesk.gui.window_state import Position, WindowState
from nbdesk.gui.workspace_view import WorkspaceView
from nbdesk.mail.sources.installed import InstalledMail, find_stores
from nbdesk.workspace import paths
from nbdesk.workspace.sanitise import one_line
from nbdesk.workspace.workspace import Workspace

FIRST_SIZE = QSize(1360, 860)
ROOM_FOR_FRAME = QSize(8, 40)  # The title bar and the borders are added to the size that is asked for.
CASCADE_OFFSET = 32  # pixels by which a second window stands off from the first


class Window(QMainWindow):
    closed = Signal()

    view: WorkspaceView
    menus: Menus

    def __init__(self, window_state: WindowState) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.window_state, self.open_flow = window_state, OpenFlow(host=self, dialog_parent=self)
        self.stores: list[InstalledMail] = []
        self.scoring_windows: list[Window] = []  # each shows files that are only being scored
        self.is_closed = False
        self._is_open = False
        self.setStyleSheet(theme.sheet())
        self.setWindowIcon(theme.icon("nbdesk"))
        if not self.restoreGeometry(window_state.geometry):
            self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize() - ROOM_FOR_FRAME))

    def start(self, folder: Path | None) -> None:
        """Open the workspace asked for, else the last one. Where that fails, stand on a temporary one."""
        if not self.open_workspace(folder or self.window_state.last_workspace()) and not self.is_closed:
            self.show_workspace(Workspace.temporary())

    def open_workspace(self, folder: Path) -> bool:
        try:
            self.show_workspace(open_with_progress(self, folder))
        except Cancelled:
            return False
        except NbdeskError as error:
            self.show_error(error)
            return False
        return True

    def show_workspace(self, workspace: Workspace, title: str = "") -> None:
        try:
            session = Session(workspace, self)
        except BaseException:
            workspace.close()
            raise
        self._leave()
        flow = self.open_flow
        self.welcome = Welcome(flow.choose_files, flow.choose_folder, self.add_account, flow.try_sample)
        self.view = WorkspaceView(
            session, self.welcome, self.window_state.recent.get(str(workspace.folder), Position())
        )
        session.setParent(self.view)
        self.view.sorter.wants_account.connect(self.add_account)
        self.tray, second_starts = Tray(self, self.view.sorter), SecondStarts(workspace.folder, self.view)
        second_starts.started.connect(self._take_over_start)
        session.closing.connect(second_starts.close)
        session.closing.connect(self.tray.remove)
        self.menus = Menus(self, self.view, self.open_flow, self.window_state, self._commands())
        self._is_open = True
        self.setCentralWidget(self.view)
        for splitter in self.view.findChildren(QSplitter):
            if sizes := self.window_state.splitters.get(splitter.objectName()):
                splitter.setSizes(sizes)
        name = title or ("Temporary workspace" if workspace.is_temporary else workspace.folder.name)
        name = one_line(name).replace("[*]", "[*][*]")  # Qt takes a single [*] for the place of its "modified" mark.
        self.setWindowTitle(f"{name} – nbdesk")
        session.lanes.failed.connect(self.show_error)
        session.lanes.submit(Lane.LOOKUPS, lambda _: find_stores(), self._offer_stores)
        self._remember()
        give_keys(self.view)

    def open_beside(self, workspace: Workspace, title: str) -> WorkspaceView:
        other = Window(self.window_state)
        other.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        other.setGeometry(self._place_beside())
        other.setAcceptDrops(False)
        other.show_workspace(workspace, title)
        other.show()
        self.scoring_windows = [window for window in self.scoring_windows if window._is_open] + [other]
        return other.view

    def add_account(self) -> None:
        """Not to the sample, which is thrown away."""
        if not self.view.session.workspace.is_temporary or self.open_workspace(self.window_state.last_workspace()):
            self.view.sorter.accounts.ask_for_account()

    def ask_for_new_workspace(self) -> None:
        prompts.ask_text(
            self, "New workspace", "Name:", "", lambda name: self.open_workspace(paths.unused_workspace(name))
        )

    def ask_for_workspace(self) -> None:
        def chosen(folder: Path) -> None:
            if paths.is_workspace(folder):
                self.open_workspace(folder)
            else:
                prompts.inform(
                    self, f"{folder.name} is not a workspace", "To read mail in it, use Open a folder of mail."
                )

        prompts.choose_folder(self, "Open a workspace", chosen, paths.default_workspace().parent)

    def set_appearance(self, appearance: str) -> None:
        self.window_state.appearance = appearance
        theme.apply(appearance)

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, DamagedWorkspace):
            text = f"{error.folder} has been left as it is. Its labels can be restored into a new workspace."
            prompts.confirm(self, "The workspace is damaged", text, "Restore", lambda: self._restore(error.folder))
        else:
            prompts.show_error(self, error)

    def focusNextPrevChild(self, forward: bool) -> bool:
        if self._is_open:
            chain_in_reading_order(self.view)
        return super().focusNextPrevChild(forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.open_flow.open_paths(dropped_paths(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._is_open and self.tray.keeps_running(event):
            event.ignore()
            return
        self.is_closed = True
        for opening in self.findChildren(OpeningDialog):
            opening.reject()
        self.hide()
        self._leave()
        self.closed.emit()

    def _take_over_start(self, files: list[Path]) -> None:
        self.tray.open_window()
        if files:
            self.open_flow.open_paths(files)

    def _place_beside(self) -> QRect:
        """Offset from this window, and made smaller where it would leave the screen."""
        place, screen = self.geometry().translated(CASCADE_OFFSET, CASCADE_OFFSET), self.screen().availableGeometry()
        place.setSize(place.size().boundedTo(screen.size() - QSize(CASCADE_OFFSET, CASCADE_OFFSET)))
        place.moveRight(min(place.right(), screen.right()))
        place.moveBottom(min(place.bottom(), screen.bottom()))
        return place

    def _commands(self) -> WindowCommands:
        return WindowCommands(
            ask_for_new_workspace=self.ask_for_new_workspace,
            ask_for_workspace=self.ask_for_workspace,
            open_workspace=self.open_workspace,
            set_appearance=self.set_appearance,
            installed_mail=lambda: self.stores,
        )

    def _restore(self, damaged: Path) -> None:
        if self.open_workspace(paths.unused_workspace(f"{damaged.name} restored")):
            self.view.session.job(
                "Restoring",
                lambda workspace, task: workspace.restore(damaged, task),
                lambda restored: prompts.inform(self, "Restored", restored.summary()),
            )

    def _offer_stores(self, stores: list[InstalledMail]) -> None:
        self.stores = stores
        self.welcome.offer(stores, self.open_flow.open_paths)

    def _remember(self) -> None:
        workspace = self.view.session.workspace
        if not workspace.is_temporary:
            self.window_state.note(workspace.folder, self.view.position)
        if not self.view.session.is_scored_only:
            self.window_state.geometry = bytes(self.saveGeometry().data())
            self.window_state.save()

    def _leave(self) -> None:
        if not self._is_open:
            return
        self._is_open = False
        for other in self.scoring_windows:
            if other._is_open:
                other.close()
        for splitter in self.view.findChildren(QSplitter):
            if splitter.property("is_moved") and all(splitter.sizes()):
                self.window_state.splitters[splitter.objectName()] = splitter.sizes()
        self._remember()
        self.view.session.close()
