"""Results to standard output, and everything else to standard error. Mail cannot steer the terminal through either."""

import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from unicodedata import combining, east_asian_width

from msgspec import json

from nbdesk.task import Progress, Task
from nbdesk.workspace.sanitise import escape_active, inert, one_line

JSON_LINES_AT_ONCE = 500
PROGRESS_LENGTH = 70
NARROWEST_LAST_COLUMN = 30
SIZE_WITHOUT_TERMINAL = (120, 24)
MOST_CHARACTERS_A_COLUMN = 4  # allows for combining marks and runs of spaces, without reading all of a long text

_CLEAR_LINE = "\r\x1b[K"
_FIGURE = re.compile(r"[-–\d.,% ]+([kMG]B)?")


def _printable(text: str, encoding: str | None) -> str:
    return inert(text).encode(encoding or "utf-8", "replace").decode(encoding or "utf-8")


def show(*lines: str) -> None:
    print(_printable("\n".join(lines), sys.stdout.encoding))


def say(text: str) -> None:
    print(_printable(one_line(text), sys.stderr.encoding), file=sys.stderr)


def say_aligned(*lines: str) -> None:
    """On standard error, after all that has been shown, and with its spaces kept."""
    sys.stdout.flush()
    print(_printable("\n".join(lines), sys.stderr.encoding), file=sys.stderr)


def show_json(objects: Iterable[object]) -> None:
    encoder, remaining = json.Encoder(), iter(objects)
    while batch := list(islice(remaining, JSON_LINES_AT_ONCE)):
        sys.stdout.buffer.write(escape_active(encoder.encode_lines(batch)))


def report(as_json: bool, found: object, *lines: str) -> None:
    """One result, for a script or for a person."""
    if as_json:
        show_json([found])
    else:
        show(*lines)


def fitted(text: str, width: int) -> str:
    """One line, cut or padded to so many columns."""
    line = one_line(text[: MOST_CHARACTERS_A_COLUMN * width])
    used = 0
    for index, character in enumerate(line):
        size = _columns_taken(character)
        is_last = index == len(line) - 1
        room = width if is_last else width - 1  # One column is kept for the ellipsis.
        if used + size > room:
            return line[:index] + "…" + " " * (width - used - 1)
        used += size
    return line + " " * (width - used)


def _columns_taken(character: str) -> int:
    if combining(character):
        return 0
    is_wide = east_asian_width(character) in ("W", "F")
    return 2 if is_wide else 1


def room_after(columns: int) -> int:
    return max(NARROWEST_LAST_COLUMN, shutil.get_terminal_size(SIZE_WITHOUT_TERMINAL).columns - columns)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """For short tables."""
    body = list(rows)
    if body:
        show(*table_lines(header, body))
    else:
        say("There are none.")


def table_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    body = [[_cell_text(cell) for cell in row] for row in rows]
    columns = [_aligned(column) for column in zip(header, *body, strict=True)]
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def _cell_text(cell: object) -> str:
    return f"{cell:,}" if type(cell) is int else one_line(str(cell))


def _aligned(column: Sequence[str]) -> list[str]:
    """A heading and its cells, padded to one width. A column of figures is set to the right."""
    width = max(map(len, column))
    if all(_FIGURE.fullmatch(cell) for cell in column[1:]):
        return [cell.rjust(width) for cell in column]
    return [cell.ljust(width) for cell in column]


@contextmanager
def progress() -> Iterator[Task]:
    """A task that shows how far it has come, where a person is watching."""

    def draw(now: Progress) -> None:
        share = "" if now.share is None else f" {now.share:.0%}"
        doing = _printable(one_line(now.doing)[:PROGRESS_LENGTH], sys.stderr.encoding)
        print(_CLEAR_LINE + doing + share, end="", file=sys.stderr, flush=True)

    try:
        yield Task(draw if sys.stderr.isatty() else None)
    finally:
        if sys.stderr.isatty():
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
