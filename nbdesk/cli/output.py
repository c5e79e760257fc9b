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

_CLEAR_LINE = "\r\x1b[K"
_FIGURE = re.compile(r"[-–\d.,% ]+([kMG]B)?")


def _printable(text: str, encoding: str | None) -> str:
    return inert(text).encode(encoding or "utf-8", "replace").decode(encoding or "utf-8")


def show(*lines: str) -> None:
    print(_printable("\n".join(lines), sys.stdout.encoding))


def say(text: str) -> None:
    print(_printable(one_line(text), sys.stderr.encoding), file=sys.stderr)


def show_json(objects: Iterable[object]) -> None:
    encoder, remaining = json.Encoder(), iter(objects)
    while batch := list(islice(remaining, 500)):
        sys.stdout.buffer.write(escape_active(encoder.encode_lines(batch)))


def report(as_json: bool, found: object, *lines: str) -> None:
    """One result, for a script or for a person."""
    if as_json:
        show_json([found])
    else:
        show(*lines)


def fitted(text: str, width: int) -> str:
    """One line, cut or padded to so many columns."""
    line, used = one_line(text[: 4 * width]), 0
    for end, character in enumerate(line):
        size = 0 if combining(character) else 2 if east_asian_width(character) in "WF" else 1
        if used + size > width - (end < len(line) - 1):
            return line[:end] + "…" + " " * (width - used - 1)
        used += size
    return line + " " * (width - used)


def room_after(columns: int) -> int:
    return max(30, shutil.get_terminal_size((120, 24)).columns - columns)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """For short tables. Columns of figures are set to the right."""
    lines = [list(header), *([f"{c:,}" if type(c) is int else one_line(str(c)) for c in row] for row in rows)]
    if len(lines) == 1:
        say("There are none.")
        return
    columns = list(zip(*lines, strict=True))
    forms = [f"{'>' if all(map(_FIGURE.fullmatch, cells[1:])) else '<'}{max(map(len, cells))}" for cells in columns]
    show(*("  ".join(map(format, line, forms)).rstrip() for line in lines))


@contextmanager
def progress() -> Iterator[Task]:
    """A task that shows how far it has come, where a person is watching."""

    def draw(now: Progress) -> None:
        share = "" if now.share is None else f" {now.share:.0%}"
        print(
            _CLEAR_LINE + _printable(one_line(now.doing)[:70], sys.stderr.encoding) + share,
            end="",
            file=sys.stderr,
            flush=True,
        )

    try:
        yield Task(draw if sys.stderr.isatty() else None)
    finally:
        if sys.stderr.isatty():
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
