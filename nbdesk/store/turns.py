"""Taking turns at work that spans several transactions, among threads and processes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbdesk.errors import NbdeskError
from nbdesk.files import writing_to
from nbdesk.locks import try_to_lock
from nbdesk.task import Task

SECONDS_BETWEEN_TRIES = 0.05


class Busy(NbdeskError):
    """Another has the turn."""


@contextmanager
def turn(workspace: Path, name: str, task: Task, waits: bool = True) -> Iterator[None]:
    path = workspace / "locks" / name
    with writing_to(path):
        path.parent.mkdir(0o700, exist_ok=True)
        file = path.open("ab")
    with file:
        with writing_to(path):
            while not try_to_lock(file):
                if not waits:
                    raise Busy(f"Another nbdesk is at work on the workspace {workspace}.")
                task.report("Waiting for another nbdesk")
                time.sleep(SECONDS_BETWEEN_TRIES)
        yield


def is_taken(workspace: Path, name: str) -> bool:
    """Whether another has the turn at this moment."""
    try:
        with turn(workspace, name, Task(), waits=False):
            return False
    except Busy:
        return True
