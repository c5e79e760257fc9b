"""A second start hands its files to the window that has the workspace open, and ends.

The window holds a lock, and the second start leaves a note beside it. Only those who may use the workspace can do so,
and no socket is opened.
"""

import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QObject, QTimer, Signal

from nbdesk.errors import NbdeskError
from nbdesk.files import replacing
from nbdesk.store.turns import Busy, turn
from nbdesk.task import Task
from nbdesk.workspace import paths

WINDOW_TURN = "window"
NOTE_SUFFIX = ".start"
MILLISECONDS_BETWEEN_LOOKS = 250
SECONDS_TO_WAIT = 5.0  # for the first window to take the note
SECONDS_BETWEEN_CHECKS = 0.05


def _has_window(workspace: Path) -> bool:
    try:
        with turn(workspace, WINDOW_TURN, Task(), waits=False):
            return False
    except NbdeskError as error:
        return isinstance(error, Busy)


def hand_over(workspace: Path, files: list[Path]) -> bool:
    """Whether a window has taken over. One that is closing, or hangs, does not."""
    if not (paths.is_workspace(workspace) and _has_window(workspace)):
        return False
    note = workspace / "locks" / f"{uuid4().hex}{NOTE_SUFFIX}"
    with replacing(note) as file:
        file.write(b"\0".join(os.fsencode(path.absolute()) for path in files))
    deadline = time.monotonic() + SECONDS_TO_WAIT
    while note.exists() and time.monotonic() < deadline:
        time.sleep(SECONDS_BETWEEN_CHECKS)
    try:
        note.unlink()
    except FileNotFoundError:
        return True
    return False


class SecondStarts(QObject):
    """Listens for them, for as long as a workspace is open."""

    started = Signal(object)  # with a list of files

    def __init__(self, workspace: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._lock = ExitStack()
        self._has_lock = False
        self._timer = QTimer(self, interval=MILLISECONDS_BETWEEN_LOOKS)
        self._timer.timeout.connect(self._look)
        self._timer.start()
        self._take_lock()

    def close(self) -> None:
        self._timer.stop()
        self._lock.close()

    def _take_lock(self) -> None:
        with suppress(NbdeskError):  # Another window has it, or the workspace is read-only.
            self._lock.enter_context(turn(self._workspace, WINDOW_TURN, Task(), waits=False))
            self._has_lock = True

    def _look(self) -> None:
        if not self._has_lock:
            self._take_lock()
            return
        for note in (self._workspace / "locks").glob(f"*{NOTE_SUFFIX}"):
            try:
                names = note.read_bytes().split(b"\0")
                note.unlink()
            except OSError:  # The second start has given up waiting.
                continue
            self.started.emit([Path(os.fsdecode(name)) for name in names if name])
