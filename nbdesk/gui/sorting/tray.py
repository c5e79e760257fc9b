"""Sorting on after the window has been closed. nbdesk never runs where the person cannot see it."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.sorting.sorter import HELD, Sorter
from nbdesk.gui.widgets.actions import add_action
from nbdesk.gui.widgets.inert_text import Text

MILLISECONDS_BETWEEN_CHECKS = 5000  # that the tray is still there
NO_TRAY = (
    "This desktop has no tray for nbdesk to wait in. Keep the window open to go on sorting. "
    "If you quit, sorting goes on when you next start nbdesk."
)


def has_tray() -> bool:
    return QSystemTrayIcon.isSystemTrayAvailable()


def _is_by_close_button(closing: QCloseEvent) -> bool:
    """As against Quit, a signal, or logging out."""
    app = QGuiApplication.instance()
    assert isinstance(app, QGuiApplication)
    return closing.spontaneous() and not app.isSavingSession()


def bring_forward(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()


class Tray(QObject):
    """Its icon is there for as long as the window is hidden."""

    def __init__(self, window: QWidget, sorter: Sorter) -> None:
        super().__init__(sorter)
        self._window, self._sorter = window, sorter
        self.icon: QSystemTrayIcon | None = None
        self._has_explained = False
        self._check = QTimer(self, interval=MILLISECONDS_BETWEEN_CHECKS)
        self._check.timeout.connect(self._open_if_tray_has_gone)
        sorter.changed.connect(self._refresh)
        sorter.stopped_to_ask.connect(self._ask)

    def keeps_running(self, closing: QCloseEvent) -> bool:
        """False where nbdesk should simply end."""
        if not (self._sorter.sorts_here and _is_by_close_button(closing)):
            return False
        if has_tray():
            self._hide_window()
        else:
            self._ask_whether_to_quit()
        return True

    def open_window(self) -> None:
        bring_forward(self._window)
        self.remove()

    def remove(self) -> None:
        self._check.stop()
        if self.icon:
            self.icon.hide()

    def _hide_window(self) -> None:
        self.icon = self.icon or self._new_icon()
        self.icon.show()
        self._refresh()
        self._window.hide()
        self._check.start()
        if not self._has_explained:
            self._has_explained = True
            self.icon.showMessage("nbdesk keeps sorting", "Its icon in the tray opens the window, pauses and quits.")

    def _new_icon(self) -> QSystemTrayIcon:
        icon, menu = QSystemTrayIcon(theme.icon("nbdesk"), self), QMenu(self._window)
        self.destroyed.connect(menu.deleteLater)
        add_action(menu, "&Open nbdesk", self.open_window)
        add_action(menu, "&Activity…", self._show_activity)
        self._pause = add_action(menu, "", lambda: self._sorter.pause(not self._sorter.is_paused))
        menu.addSeparator()
        add_action(menu, "&Quit", self._window.close)
        icon.setContextMenu(menu)
        icon.activated.connect(self._clicked)
        icon.messageClicked.connect(self.open_window)
        return icon

    def _clicked(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.open_window()

    def _show_activity(self) -> None:
        self.open_window()
        self._sorter.show_activity()

    def _refresh(self) -> None:
        if not self.icon:
            return
        sorter = self._sorter
        needs_person = sorter.is_held or sorter.accounts.need_the_person
        self.icon.setIcon(theme.icon("warning" if needs_person else "nbdesk"))
        self.icon.setToolTip(f"nbdesk: {sorter.summary or 'Sorting is off'}")
        self._pause.setText("&Go on sorting" if sorter.is_paused else "&Pause sorting")

    def _ask(self) -> None:
        if self.icon and self.icon.isVisible():
            self.icon.showMessage("nbdesk has a question", HELD)

    def _open_if_tray_has_gone(self) -> None:
        if not has_tray():
            self.open_window()

    def _ask_whether_to_quit(self) -> None:
        dialog = prompts.Dialog(self._window, "Closing the window stops sorting")
        buttons = (dialog.answer("Quit", self._window.close), dialog.dismiss("Keep it open"))
        dialog.lay_out(Text(NO_TRAY), buttons=buttons)
        buttons[-1].setFocus()
        prompts.show(dialog)
