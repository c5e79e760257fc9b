"""What has changed in one file: a mailbox, a message, an archive or a table."""

import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct, msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from nbdesk.mail.record import Skipped
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.interface import Change, Finished, Found, Headed, Unsteady
from nbdesk.mail.sources.single_message import DELETED
from nbdesk.mail.sources.walk import SourceFile
from nbdesk.mail.tables.columns import Columns

RECORDS_BETWEEN_REPORTS = 64
TAIL_BYTES = 4096
SECONDS_STILL_GROWING = 24 * 60 * 60  # A file of one message that is older is taken to be whole.

# The start of the next delivery, which would pass for the end of the message before it.
_HALF_AN_ENVELOPE = re.compile(rb"\n(?:F|Fr|Fro|From|From .*)\Z")


class Bookmark(Struct, frozen=True, gc=False, array_like=True):
    """A file's cursor: how it was when it was last read to its end."""

    size: int
    modified: int
    tail: int | None = None  # a hash of its last bytes, which stay as they are while it only grows
    last_place: int | None = None  # of its last message, which may have been half written
    can_resume: bool = False  # from that place


_decode = msgpack.Decoder(Bookmark).decode


def is_as_read(file: SourceFile, cursor: bytes | None) -> bool:
    if cursor is None:
        return False
    bookmark = _decode(cursor)
    return (bookmark.size, bookmark.modified) == (file.size, file.modified)


def changes(
    file: SourceFile,
    part: str,
    cursor: bytes | None,
    columns: Columns,
    reads_everything: bool,
    report: Callable[[int], None],
) -> Iterator[Change]:
    """Goes on from the bookmark where the file has only grown; else, as after compaction, starts again.

    `report` takes the number of bytes that have been read.
    """
    if not file.size and file.modified and not reads_everything and file.is_source:  # emptied, which is no error
        yield Finished(part, msgpack.encode(Bookmark(0, file.modified)), was_read_whole=True)
        return
    bookmark = _decode(cursor) if cursor else None
    if bookmark and not _has_only_grown(file.path, bookmark, file.size):
        bookmark = None
    open_place = bookmark.last_place if bookmark else None
    resumes = bool(bookmark and bookmark.can_resume and not reads_everything)
    tail = _tail(file.path, file.size) if _may_grow(file) else None

    reader = FileReader(file, columns, (open_place or 0) if resumes else 0)
    count, last_place, has_failed = 0, None, False
    for index, item in enumerate(reader):
        if not index % RECORDS_BETWEEN_REPORTS:
            report(reader.position)
        if isinstance(item, Skipped):
            has_failed = has_failed or (item.where == file.location.path and item.reason != DELETED)
            yield item
            continue
        if not count and reader.header:
            yield Headed(part, reader.header)
        count, last_place = count + 1, item.place
        if item.place == open_place and reader.resumable and isinstance(item.content, bytes):
            item = replace(item, content=_HALF_AN_ENVELOPE.sub(b"", item.content))
        yield Found(part, item, may_complete=item.place == open_place)

    is_one_message = count == 1 and not reader.header
    if not (reader.resumable or is_one_message):
        last_place = None
    read = Bookmark(file.size, file.modified, tail, last_place, reader.resumable and last_place is not None)
    if _is_intact(file, read):
        yield Finished(part, msgpack.encode(read), was_read_whole=not (resumes or has_failed))
    else:  # What was read may be half old and half new.
        yield Unsteady(file.location.name)
        yield Finished(part, None)


def _may_grow(file: SourceFile) -> bool:
    is_recent = time.time() - file.modified / 1e9 < SECONDS_STILL_GROWING
    return is_recent or not (file.location.in_maildir or file.location.is_named_like_a_message)


def _tail(path: Path, size: int) -> int | None:
    try:
        with path.open("rb", buffering=0) as file:
            start = file.seek(max(0, size - TAIL_BYTES))
            return xxh3_64_intdigest(file.read(size - start))
    except OSError:
        return None


def _has_only_grown(path: Path, bookmark: Bookmark, size: int) -> bool:
    return size > bookmark.size and bookmark.tail is not None and _tail(path, bookmark.size) == bookmark.tail


def _is_intact(file: SourceFile, read: Bookmark) -> bool:
    """Whether the file still holds what was read. Mail may have been added to a mailbox meanwhile."""
    try:
        status = file.path.stat()
    except OSError:
        return not file.modified  # It could not be looked at before, either.
    if (status.st_size, status.st_mtime_ns) == (file.size, file.modified):
        return True
    return read.last_place is not None and _has_only_grown(file.path, read, status.st_size)
