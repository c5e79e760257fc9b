"""What has changed in a Maildir's directories, and the marks in the names of its files."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct, msgpack
from msgspec.structs import replace

from nbdesk.mail import marks
from nbdesk.mail.marks import Mark
from nbdesk.mail.sources import file_changes
from nbdesk.mail.sources.interface import Change, Finished, Found, Look, Vanished
from nbdesk.mail.sources.walk import MaildirDirectory, SourceFile
from nbdesk.mail.tables.columns import Columns

KEYWORDS_FILE = "dovecot-keywords"
DIRECTORY, MESSAGE = "directory/", "maildir/"  # how the names of parts start

SECONDS_OF_CLOCK_GRAIN = 2  # A directory that changed more recently may change again and keep its time.
FILES_WATCHED = 8


class _Listing(Struct, frozen=True, array_like=True):
    """A directory's cursor. Its time does not change when a file in it grows, so the newest files are watched."""

    modified: int | None  # None where it has to be listed again
    watched: list[tuple[bytes, int]]  # names and sizes


def keywords(maildir: Path) -> dict[str, str]:
    """Dovecot's keywords by their letters, which differ from folder to folder."""
    by_letter = {}
    with suppress(OSError):
        for line in (maildir / KEYWORDS_FILE).read_text("utf-8", "replace").splitlines():
            number, _, keyword = line.partition(" ")
            if number.isdecimal() and int(number) < 26:
                by_letter[chr(ord("a") + int(number))] = keyword
    return by_letter


def changes(directory: MaildirDirectory, name: str, cursor: bytes | None, look: Look) -> Iterator[Change]:
    """`name` is the directory's path within its source. One that has not changed is not even listed."""
    before = msgpack.decode(cursor, type=_Listing) if cursor else _Listing(None, [])
    grown = {file for file, size in before.watched if _size(directory.path / os.fsdecode(file)) not in (size, None)}
    try:
        modified = directory.path.stat().st_mtime_ns
        if modified == before.modified and not grown and not look.reads_everything:
            return
        is_settled = time.time() - modified / 1e9 > SECONDS_OF_CLOCK_GRAIN
        names = directory.names()
    except FileNotFoundError:  # The next look finds that it has gone.
        return

    prefix = f"{MESSAGE}{name}/"
    cursors = {part.removeprefix(prefix): cursor for part, cursor in look.memory.cursors(prefix).items()}
    to_read = names
    if not look.reads_everything:
        to_read = [file for file in names if not cursors.get(file)] + [os.fsdecode(file) for file in grown]
    by_letter = keywords(directory.path.parent)
    read: list[tuple[int, bytes, int]] = []
    for index, file in enumerate(directory.files(to_read)):
        if not index % file_changes.RECORDS_BETWEEN_REPORTS:
            look.report(index / len(to_read))
        yield from _message(file, prefix + file.path.name, cursors.get(file.path.name), by_letter, look)
        read.append((file.modified, os.fsencode(file.path.name), file.size))
    for file_name in cursors.keys() - names:
        yield Vanished(prefix + file_name)

    newest = {file: size for _, file, size in sorted(read)[-FILES_WATCHED:]}
    watched = [(file, size) for file, size in before.watched if file not in newest] + list(newest.items())
    listing = _Listing(modified if is_settled else None, watched[-FILES_WATCHED:])
    if listing != before or not cursor:
        yield Finished(DIRECTORY + name, msgpack.encode(listing))


def vanished(name: str, look: Look) -> Iterator[Change]:
    """The changes for a directory that is no longer there."""
    yield from map(Vanished, look.memory.cursors(f"{MESSAGE}{name}/"))
    yield Vanished(DIRECTORY + name)


def _message(
    file: SourceFile, part: str, cursor: bytes | None, by_letter: dict[str, str], look: Look
) -> Iterator[Change]:
    flags = file.location.flags or ""
    own_marks = _marks(flags, tuple(by_letter[flag] for flag in flags if flag in by_letter))
    for change in file_changes.changes(file, part, cursor, Columns(), look.reads_everything, lambda _: None):
        if isinstance(change, Found) and own_marks:
            yield replace(change, record=replace(change.record, marks=own_marks))
        elif isinstance(change, Found | Finished) or file.path.exists():  # else a mail program has just renamed it
            yield change


@lru_cache(maxsize=256)
def _marks(flags: str, its_keywords: tuple[str, ...]) -> int:
    found = marks.of_keywords(its_keywords)
    if "R" in flags:
        found |= Mark.ANSWERED
    if "F" in flags:
        found |= Mark.FLAGGED
    return found


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except OSError:
        return None
