"""Private folders for work in progress, and clearing those that a killed process has left.

A process holds a lock in each of its folders. The system releases it however the process ends.
"""

import atexit
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from nbdesk.locks import try_to_lock

_SUFFIX = ".part.noindex"  # keeps imports, and Spotlight, out
_NAME = re.compile(r"\.?nbdesk-[a-z0-9_]{8}\.part(\.noindex)?")
_LOCK = "lock"  # empty until it is held
_CONTENT = "content"
_POINTER = "other-folder"  # names a folder in which the same process has work in progress
_SECONDS_KEPT_WITHOUT_LOCK = 24 * 60 * 60
_PRIVATE_FOLDER = 0o700
_RANDOM_BYTES_IN_A_NAME = 4

_undeleted: dict[Path, int] = {}  # our folders, each with the id of the process that made it


@contextmanager
def temporary_path() -> Iterator[Path]:
    """An unused path in the system's temporary folder. What is put there is deleted afterwards."""
    with _locked_folder(Path(tempfile.gettempdir()), "nbdesk-") as folder:
        yield folder / _CONTENT


@contextmanager
def staging_path(parent: Path, is_own_folder: bool = False) -> Iterator[Path]:
    """The same, hidden in `parent`, so that what is put there can be renamed into `parent`.

    What a kill leaves there is cleared by the next write to `parent`. That is enough for a folder of nbdesk's own. Any
    other may never be written to again, so a pointer in the temporary folder leads `clear_leftovers` to it.
    """
    _clear(parent)
    with ExitStack() as stack:
        if not is_own_folder:
            with suppress(OSError):  # A full temporary folder must not stop a write to another disk.
                pointer = stack.enter_context(temporary_path()).with_name(_POINTER)
                pointer.write_bytes(os.fsencode(parent.absolute()))
        yield stack.enter_context(_locked_folder(parent, ".nbdesk-")) / _CONTENT


def clear_leftovers() -> None:
    """Delete the work in progress of processes that have ended, wherever it lies."""
    with suppress(OSError):
        for leftover in _leftovers(Path(tempfile.gettempdir())):
            with suppress(OSError, ValueError):
                _clear(Path(os.fsdecode((leftover / _POINTER).read_bytes())))
            _delete(leftover)


@contextmanager
def _locked_folder(parent: Path, prefix: str) -> Iterator[Path]:
    folder = _new_folder(parent, prefix)
    try:
        with (folder / _LOCK).open("wb", buffering=0) as lock:
            if _try_to_lock(lock):
                lock.write(b"held")
            yield folder
    finally:
        _delete(folder)
        _undeleted.pop(folder, None)


def _new_folder(parent: Path, prefix: str) -> Path:
    """Unlike `tempfile.mkdtemp`, it notes the name before the folder exists, so no interrupt can come in between."""
    while True:
        folder = parent.absolute() / f"{prefix}{os.urandom(_RANDOM_BYTES_IN_A_NAME).hex()}{_SUFFIX}"
        if os.path.lexists(folder):
            continue
        _undeleted[folder] = os.getpid()
        folder.mkdir(_PRIVATE_FOLDER)
        return folder


@atexit.register
def _delete_undeleted() -> None:
    """A stop signal raises KeyboardInterrupt at any line: also just before a `try`, or halfway through a `finally`."""
    for folder, process_id in list(_undeleted.items()):
        if process_id == os.getpid():  # A forked child must leave its parent's folders alone.
            _delete(folder)


def _try_to_lock(file: IO[bytes]) -> bool:
    """False if another has the lock, or the file system has no locks."""
    try:
        return try_to_lock(file)
    except OSError:
        return False


def _clear(parent: Path) -> None:
    for leftover in _leftovers(parent):
        if not os.path.lexists(leftover / _POINTER):  # `clear_leftovers` has yet to follow it
            _delete(leftover)


def _leftovers(parent: Path) -> list[Path]:
    found = []
    with suppress(OSError), os.scandir(parent) as entries:
        for entry in entries:
            with suppress(OSError):
                if _NAME.fullmatch(entry.name) and _is_abandoned(parent / entry.name):
                    found.append(parent / entry.name)
    return found


def _is_abandoned(path: Path) -> bool:
    status = path.lstat()
    lock = path / _LOCK
    if path.is_symlink() or (sys.platform != "win32" and status.st_uid != os.getuid()):
        return False
    if lock.is_file() and lock.stat().st_size:
        with lock.open("r+b") as file:
            return _try_to_lock(file)
    # Its process may be about to take the lock, or unable to: only age can tell.
    return time.time() - status.st_mtime > _SECONDS_KEPT_WITHOUT_LOCK


def _delete(path: Path) -> None:
    """The content goes before the lock, so that a kill in between leaves what the next start clears."""
    for part in (path / _CONTENT, path):
        shutil.rmtree(part, ignore_errors=True)
        with suppress(OSError):
            part.unlink()
