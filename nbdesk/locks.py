"""Locks on files. The system releases one however its process ends."""

import sys
from typing import IO


def try_to_lock(file: IO[bytes]) -> bool:
    """False if another has the lock. Raises OSError where the file system has no locks."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
