"""Starting the window."""

import gc
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from nbdesk import process
from nbdesk.gui import theme
from nbdesk.gui.sorting import second_start
from nbdesk.gui.window import Window
from nbdesk.gui.window_state import WindowState

SECONDS_BETWEEN_THREAD_SWITCHES = 0.00005  # Python's 5 ms would be paid on each call that painting makes.
MILLISECONDS_BETWEEN_COLLECTIONS = 2000
QUICK_COLLECTIONS_PER_FULL_ONE = 10


def prepare(app: QApplication, window_state: WindowState) -> None:
    app.setApplicationName("nbdesk")
    app.setDesktopFileName("nbdesk")
    theme.apply(window_state.appearance)
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(window_state.appearance))
    sys.setswitchinterval(SECONDS_BETWEEN_THREAD_SWITCHES)
    gc.disable()  # A collection on a worker thread could destroy a widget there.
    gc.freeze()
    collector = QTimer(app, interval=MILLISECONDS_BETWEEN_COLLECTIONS)
    collector.timeout.connect(_collect_garbage)
    collector.start()


def _collect_garbage() -> None:
    _, quick_collections, _ = gc.get_count()
    if quick_collections < QUICK_COLLECTIONS_PER_FULL_ONE:
        gc.collect(generation=0)
    else:
        gc.collect()


def run(workspace: Path | None, paths: list[Path], with_sample: bool) -> None:
    app, window_state = QApplication(sys.argv[:1]), WindowState.load()
    if not with_sample and second_start.hand_over(workspace or window_state.last_workspace(), paths):
        return
    prepare(app, window_state)
    window = Window(window_state)
    app.setQuitOnLastWindowClosed(False)  # Qt does not count a window that is hidden in the tray.
    window.closed.connect(lambda: app.exit())
    sys.excepthook = lambda _, error, __: window.show_error(error)
    with process.on_stop_signals(lambda: QTimer.singleShot(0, window.close)):
        if with_sample:
            window.open_flow.try_sample()
        else:
            window.start(workspace)
        if window.is_closed:  # while the workspace was being opened
            return
        window.show()
        if paths:
            window.open_flow.open_paths(paths)
        app.exec()
