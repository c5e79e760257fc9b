"""Memory that a process shares with the workers that it forks. A pipe would copy each batch five times."""

import mmap
import pickle
from typing import Any

TRAY_BYTES = 32 << 20  # only the part that is used takes memory

_inherited: list[mmap.mmap] = []  # in a worker


def make(count: int) -> list[mmap.mmap]:
    return [mmap.mmap(-1, TRAY_BYTES) for _ in range(count)]


def inherit(trays: list[mmap.mmap]) -> None:
    _inherited[:] = trays


def put(tray: mmap.mmap, thing: object) -> bool:
    """Whether it fitted."""
    tray.seek(0)
    try:
        pickle.dump(thing, tray, pickle.HIGHEST_PROTOCOL)
    except ValueError:
        return False
    return True


def take(tray: mmap.mmap) -> Any:
    return pickle.loads(tray)


def work_on(number: int) -> Any:
    """Make the call that lies on a tray. Its result takes its place, or is returned if it does not fit."""
    function, arguments = take(_inherited[number])
    result = function(*arguments)
    return None if put(_inherited[number], result) else result
