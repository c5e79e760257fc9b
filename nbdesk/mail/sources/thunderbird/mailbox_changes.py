"""What has changed in a mailbox that has an index: the difference between the index and what the workspace has stored.

The mbox is read whole only at first and after compaction. A message with a copy has the copy's offset as its place,
and one that only the index lists has a negative place.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct, msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from nbdesk.mail.folder_names import use_of_folder
from nbdesk.mail.identity import is_deleted
from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.sources.file_changes import RECORDS_BETWEEN_REPORTS, TAIL_BYTES
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.interface import Change, Finished, Found, FoundAgain, Left, Look, Marked, Unsteady
from nbdesk.mail.sources.thunderbird.contents import Contents, with_marks
from nbdesk.mail.sources.thunderbird.index import Index, read_index
from nbdesk.mail.sources.thunderbird.reader import DELETED, skipped_copy
from nbdesk.mail.sources.walk import SourceFile

NO_LOCAL_COPY = (
    "Thunderbird does not keep this folder on this computer, so nbdesk cannot read the mail that is delivered to it. "
    "In Thunderbird, right-click the folder and choose Properties, then Synchronization. Tick “Select this folder for "
    "offline use” and press Download Now."
)

STATUS_BYTES = 1024  # at the start of an entry, where Thunderbird puts its status headers

_CURSOR_START = b"msf:"  # No cursor of a plain file starts so.
_REWRITTEN_IN_PLACE = re.compile(rb"X-Mozilla-(?:Status2?|Keys):.*")

_Stamp = tuple[int, int]  # a file's size and time


class _Cursor(Struct, frozen=True, array_like=True):
    mailbox: _Stamp
    index: _Stamp | None
    tail: int | None  # a hash of the mbox's last bytes, which stay until it is compacted
    covered: int
    resume: int  # the place of the first entry that the index had not seen, or else of the last entry
    is_imap: bool
    lacks_copies: bool


def is_indexed(file: SourceFile, cursor: bytes | None) -> bool:
    """A mailbox that has lost its index still counts: Thunderbird is about to write a new one."""
    return not file.location.in_maildir and (file.index is not None or _decoded(cursor) is not None)


def is_as_read(file: SourceFile, cursor: bytes | None) -> bool:
    before = _decoded(cursor)
    return before is not None and (before.mailbox, before.index) == _stamps(file)


def note(file: SourceFile, cursor: bytes | None = None) -> str:
    """Why some of the folder's mail cannot be read, and what to do; empty if all of it can."""
    if not is_indexed(file, cursor) or use_of_folder(file.location.mailbox) in ("trash", "aside"):  # They never teach.
        return ""
    before = _decoded(cursor)
    if before and is_as_read(file, cursor):
        lacks_copies = before.lacks_copies
    else:
        lacks_copies = _lacks_copies(read_index(file.index), file)
    return NO_LOCAL_COPY if lacks_copies else ""


def changes(file: SourceFile, part: str, cursor: bytes | None, look: Look, is_new_source: bool) -> Iterator[Change]:
    """The marks of Thunderbird's filter are given only for a new source, where they keep junk from being labelled good.

    Later, a mark that appears on read mail would be taken for the person's.
    """
    return _Comparison(file, part, _decoded(cursor), look, with_filter_marks=is_new_source).changes()


class _Comparison:
    def __init__(self, file: SourceFile, part: str, before: _Cursor | None, look: Look, with_filter_marks: bool):
        self._file, self._part, self._look, self._with_filter_marks = file, part, look, with_filter_marks
        self._tail = _tail(file, file.size)
        self._before = before if before and _places_still_hold(file, before) else None
        self._contents = Contents(replace(file, index=None) if _is_index_older(file, self._before) else file)
        if before and not self._contents.index:
            self._contents.is_imap = before.is_imap
        self._stored = look.memory.marks(part) if self._before else {}
        self._is_whole = look.reads_everything or self._must_read_whole()
        self._start = self._before.resume if self._before and not self._is_whole else 0
        self._resume = self._start
        self._present: set[int] = set()
        self._new_marks: dict[int, int] = {}
        self._has_failed = False

    def changes(self) -> Iterator[Change]:
        file, part, contents = self._file, self._part, self._contents
        yield from self._entries_before_start()
        yield from self._entries_from_start()
        yield from self._rows_without_copies()
        yield from self._rows_with_own_files()
        if self._has_failed:
            yield Finished(part, None)
            return
        if _tail(file, file.size) != self._tail:  # What was read may be half old and half new.
            yield Unsteady(file.location.name)
            yield Finished(part, None)
            return
        if self._new_marks:
            yield Marked(part, self._new_marks)
        if left := sorted(self._stored.keys() - self._present):
            yield Left(part, left)
        mailbox, index = _stamps(file)
        lacks_copies = _lacks_copies(contents.index, file)
        after = _Cursor(mailbox, index, self._tail, contents.covered, self._resume, contents.is_imap, lacks_copies)
        yield Finished(part, _CURSOR_START + msgpack.encode(after), was_read_whole=not self._before)

    def _must_read_whole(self) -> bool:
        """A local folder's status headers are rewritten in place. Without an index, only reading them tells of that."""
        if not self._before:
            return True
        return not (self._contents.rows or self._contents.is_imap or self._is_mailbox_unchanged())

    def _entries_before_start(self) -> Iterator[Change]:
        contents = self._contents
        self._present.update(place for place in self._stored if contents.covered <= place < self._start)
        expunged = set() if contents.is_imap or self._is_mailbox_unchanged() else self._expunged_places()
        for place, row in contents.rows.items():
            if place >= self._start or place in expunged:
                continue
            if place in self._stored:
                self._keep(place, row.marks)
                continue
            entry = next(iter(FileReader(self._file, start=place)), None)  # It is back, as after Undo.
            if isinstance(entry, Record) and (record := contents.as_mail(entry)):
                yield Found(self._part, record)

    def _expunged_places(self) -> set[int]:
        """A local message that is moved or deleted is flagged in its header at once, and in the index later."""
        places = set()
        with suppress(OSError), self._file.path.open("rb", buffering=0) as mbox:
            for place in self._stored:
                if 0 <= place < self._start:
                    mbox.seek(place)
                    if is_deleted(mbox.read(STATUS_BYTES)):
                        places.add(place)
        return places

    def _entries_from_start(self) -> Iterator[Change]:
        if not self._file.size:
            return
        reader = FileReader(self._file, start=self._start)
        has_passed_index = False
        for number, entry in enumerate(reader):
            if not number % RECORDS_BETWEEN_REPORTS:
                self._look.report(reader.position / self._file.size)
            if isinstance(entry, Skipped):
                self._has_failed = self._has_failed or entry.where == self._file.location.path
                if self._is_whole or entry.reason != DELETED:
                    yield entry
                continue
            if not has_passed_index:
                self._resume, has_passed_index = entry.place, entry.place >= self._contents.covered
            yield from self._entry(entry)

    def _entry(self, entry: Record) -> Iterator[Change]:
        record, is_stored = self._as_mail(entry), entry.place in self._stored
        if not record:
            if self._is_whole:
                yield skipped_copy(entry)
        elif self._before and is_stored and not self._is_whole and entry.place < self._before.covered:
            self._keep(entry.place, record.marks or self._stored[entry.place])
        else:
            self._present.add(entry.place)
            yield Found(self._part, record, may_complete=is_stored)

    def _as_mail(self, entry: Record) -> Record | None:
        """Where the index is silent, what was known stays: an IMAP copy itself shows neither marks nor deletion."""
        contents, place = self._contents, entry.place
        was_seen = self._before is not None and place < self._before.mailbox[0]
        is_index_silent = place >= contents.covered and place not in contents.rows
        if was_seen and is_index_silent and (contents.is_imap or self._is_mailbox_unchanged()):
            return with_marks(entry, self._stored[place]) if place in self._stored else None
        return contents.as_mail(entry, self._with_filter_marks)

    def _is_mailbox_unchanged(self) -> bool:
        return self._before is not None and self._before.mailbox == _stamps(self._file)[0]

    def _rows_without_copies(self) -> Iterator[Change]:
        """Mail that was read in another folder is known here too, so that moving it teaches."""
        if not self._contents.index:
            self._present.update(place for place in self._stored if place < 0)
            return
        rows = {-1 - row.key: row for row in self._contents.index.rows if row.alias and not row.token}
        aliases = {row.alias for place, row in rows.items() if row.alias and place not in self._stored}
        known = self._look.memory.knows(aliases) if aliases else set()
        for place, row in rows.items():
            if place in self._stored:
                self._keep(place, row.marks)
            elif row.alias and row.alias in known:
                yield FoundAgain(self._part, place, self._file.location.mailbox, row.marks, row.alias)

    def _rows_with_own_files(self) -> Iterator[Change]:
        """In Thunderbird's Maildir store each file is a part of its own, and the index only marks it."""
        index = self._contents.index
        for name, row in index.by_file_name.items() if index else ():
            part = f"{self._part}/cur/{name}"
            stored = self._look.memory.marks(part)
            if stored and stored.get(0) != row.marks and not self._with_filter_marks:
                yield Marked(part, {0: row.marks})

    def _keep(self, place: int, marks: int) -> None:
        self._present.add(place)
        if marks != self._stored[place]:
            self._new_marks[place] = marks


def _decoded(cursor: bytes | None) -> _Cursor | None:
    if cursor and cursor.startswith(_CURSOR_START):
        return msgpack.decode(cursor.removeprefix(_CURSOR_START), type=_Cursor)
    return None


def _stamps(file: SourceFile) -> tuple[_Stamp, _Stamp | None]:
    return (file.size, file.modified), (file.index.size, file.index.modified) if file.index else None


def _places_still_hold(file: SourceFile, before: _Cursor) -> bool:
    size, _ = before.mailbox
    return file.size >= size and before.tail is not None and _tail(file, size) == before.tail


def _is_index_older(file: SourceFile, before: _Cursor | None) -> bool:
    """As one from a backup is. Its marks would undo the person's later ones."""
    if not (file.index and before and before.index):
        return False
    _, modified = before.index
    return file.index.modified < modified


def _tail(file: SourceFile, size: int) -> int | None:
    if not size:
        return 0
    try:
        with file.path.open("rb") as mbox:
            start = mbox.seek(max(0, size - TAIL_BYTES))
            return xxh3_64_intdigest(_REWRITTEN_IN_PLACE.sub(b"", mbox.read(size - start)))
    except OSError:
        return None


def _lacks_copies(index: Index | None, file: SourceFile) -> bool:
    """A folder that Thunderbird has never opened has no rows yet, whatever it holds on the server."""
    if not (index and index.is_imap and index.holds_mail):
        return False
    has_rows_without_copies = any(not row.token for row in index.rows)
    has_no_copies = not (file.size or index.by_file_name)
    if index.is_kept_offline:
        return has_rows_without_copies and has_no_copies
    return has_rows_without_copies or has_no_copies
