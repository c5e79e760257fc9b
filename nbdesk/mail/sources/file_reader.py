"""The records in one file. A file is recognised by its content."""

import io
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from nbdesk.errors import NbdeskError
from nbdesk.mail.identity import is_deleted, looks_like_message
from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.sources import archives, mbox, proton, single_message
from nbdesk.mail.sources.locations import Location, is_housekeeping, legible
from nbdesk.mail.sources.walk import SourceFile, cause_of
from nbdesk.mail.streams import BOM, HEAD_BYTES, TOO_LARGE, Unreadable, blocks_of, resaved, stream_of, whole
from nbdesk.mail.tables import workbooks
from nbdesk.mail.tables.columns import AmbiguousColumns, Columns
from nbdesk.mail.tables.json_lines import is_json_array, is_json_lines, json_lines_table
from nbdesk.mail.tables.table import Table, delimited_table

if TYPE_CHECKING:
    from zipfile import ZipFile

Found = Iterator[Record | Skipped]

_NOT_MAIL = "neither mail nor a table"
_OLM = "an Outlook for Mac archive, which nbdesk does not read; drag the messages from Outlook to a folder instead"
_OLM_DIRECTORY = "com.microsoft.__Messages/"
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # starts an Outlook .msg, and any old Office document
_PST = b"!BDN"
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_CONTROL = bytes([*range(0x09), *range(0x0E, 0x1B)])
# PDF, XML, HTML, JSON, RTF, vCard and iCalendar.
_NOT_A_TABLE = re.compile(rb"\s*(%PDF|<[?!]|<html|\{[\s\"\\]|\[\s*\{|BEGIN:V)", re.IGNORECASE)


class FileReader:
    """The records of one file, streamed. The attributes describe the record that was given last.

    A file that the user named is refused if it holds no mail. One in a folder or an archive is skipped instead.
    """

    def __init__(self, file: SourceFile, columns: Columns = Columns(), start: int = 0) -> None:  # noqa: B008
        self.file = file
        self.format = ""
        self.table: Table | None = None
        self.resumable = False  # whether `start` may be the place of an earlier record
        self.skimming = False  # Once set, only the first record of each folder in an archive is sure to come.
        self._columns = columns
        self._start = start
        self._refusal: NbdeskError | None = None  # of a table in an archive; it stands if nothing else is read
        self._allowance: archives.Allowance  # once the file is open
        self._disk: BinaryIO | None = None
        # Reads a file that lies beside the file, or the member of an archive, that is being read.
        self._read_beside: proton.ReadBeside = partial(_read_beside_file, file.path)

    @property
    def header(self) -> tuple[str, ...]:
        return self.table.header if self.table else ()

    @property
    def position(self) -> int:
        """How many bytes of the file on disk have been consumed."""
        if self._disk is None:
            return 0
        return self.file.size if self._disk.closed else min(self._disk.tell(), self.file.size)

    def __iter__(self) -> Found:
        file, has_records = self.file, False
        try:
            with file.path.open("rb", HEAD_BYTES) as disk:
                self._disk, self._allowance = disk, archives.Allowance(disk.tell)
                found = self._read(cast(io.BufferedReader, disk), file.location, file.is_source, 0)
                for first in found:
                    has_records = has_records or isinstance(first, Record)
                    yield first
                    if has_records:
                        yield from found
            if file.is_source and not has_records and (self._refusal or not self.format):
                raise self._refusal or Unreadable("an archive with no mail in it")
        except (Unreadable, archives.Overgrown, OSError) as error:
            if file.is_source and not has_records:
                raise NbdeskError(f"Cannot read {legible(str(file.path))}: it is {cause_of(error)}.") from error
            yield Skipped(file.location.path, cause_of(error))

    def _read(self, stream: io.BufferedReader, at: Location, is_source: bool, depth: int) -> Found:
        head = stream.peek(HEAD_BYTES)
        self.table = None
        if archives.is_compressed(head) or archives.is_tar(head) or archives.is_zip(head):
            if depth == archives.MAX_DEPTH:
                raise Unreadable(f"packed more than {archives.MAX_DEPTH} times over")
            return self._unpack(stream, head, at, is_source, depth + 1)
        if head.startswith((_OLE, _PST)):
            return self._office(stream, head, at, is_source)
        if text := resaved(stream, head):
            stream, head = text, text.peek(HEAD_BYTES)
        if b"\r" in head and b"\n" not in head:  # classic Mac OS
            stream = stream_of(block.replace(b"\r", b"\n") for block in blocks_of(stream))
            head = stream.peek(HEAD_BYTES)
        if not head.removeprefix(BOM).strip() and len(head) < HEAD_BYTES:
            if is_source or at.in_maildir or at.suffix in (".eml", ".emlx", ".txt", *_TABLE_SUFFIXES):
                raise Unreadable("empty")
            return iter(())
        if head.startswith(mbox.MMDF):
            self.format = "MMDF"
            return _mailbox(mbox.split_mmdf(blocks_of(stream)), at.mailbox)
        if mbox.is_mbox(head) and not at.in_maildir:
            return self._mbox(stream, head, at)
        return self._document(stream, head, at, is_source)

    def _unpack(self, stream: io.BufferedReader, head: bytes, at: Location, is_source: bool, depth: int) -> Found:
        if archives.is_compressed(head):
            unpacked = self._allowance.stream(archives.decompressed(stream, head))
            yield from self._read(unpacked, at.unpacked(), is_source, depth)
        elif archives.is_tar(head):
            yield from self._members(archives.tar_members(stream), at, is_source, depth)
        else:
            with archives.seekable(stream) as file, archives.open_zip(file) as archive:
                yield from self._zip(file, archive, at, is_source, depth)

    def _zip(self, file: BinaryIO, archive: "ZipFile", at: Location, is_source: bool, depth: int) -> Found:
        """Workbooks and other documents are zips too."""
        names = archive.namelist()
        format = workbooks.zipped_format(names, archives.read_from_zip(archive, "mimetype", HEAD_BYTES))
        if format:
            members = ((name, map(self._allowance.spend, blocks)) for name, blocks in archives.zip_members(archive))
            return self._rows(workbooks.zipped_table(file, format, members, at.path), at, is_source)
        if "[Content_Types].xml" in names or "mimetype" in names:
            raise Unreadable(_NOT_MAIL)
        if any(_OLM_DIRECTORY in name for name in names):
            raise Unreadable(_OLM)
        return self._members(archives.zip_members(archive), at, is_source, depth, archive)

    def _members(
        self,
        members: Iterator[archives.Member],
        archive: Location,
        is_source: bool,
        depth: int,
        index: "ZipFile | None" = None,
    ) -> Found:
        """Only a zip has an `index`, by which a member can be read out of turn."""
        seen: set[str] = set()
        for path, blocks in members:
            at = archive.member(path, is_source)
            self._read_beside = partial(_read_beside_member, index, path)
            if is_housekeeping(at.directories, at.name) or (self.skimming and at.is_loose_in(seen)):
                continue
            try:
                for found in self._read(self._allowance.stream(blocks), at, False, depth):
                    yield found
                    if isinstance(found, Record):
                        seen.add(found.folder)
                        if self.skimming and found.folder == at.mailbox:
                            break
            except Unreadable as error:
                yield Skipped(at.path, str(error))

    def _office(self, stream: io.BufferedReader, head: bytes, at: Location, is_source: bool) -> Found:
        with archives.seekable(stream) as file:
            table = workbooks.xls_table(file, at.path) if head.startswith(_OLE) else None
            yield from self._rows(table, at, is_source) if table else self._outlook(file, head, at)

    def _outlook(self, file: BinaryIO, head: bytes, at: Location) -> Found:
        from nbdesk.mail.outlook.msg_and_pst import read_msg, read_pst

        try:
            if head.startswith(_OLE):
                self.format = "Outlook message"
                yield from read_msg(file, at.folder)
            else:
                self.format = "Outlook data file"
                yield from read_pst(file)
        except NbdeskError as error:
            raise Unreadable(str(error)) from error

    def _mbox(self, stream: io.BufferedReader, head: bytes, at: Location) -> Found:
        self.format, self.resumable = "mbox", stream is self._disk
        start = self._start if self.resumable else 0
        if start:
            stream.seek(start)
        entries = mbox.split(blocks_of(stream), head, start)
        if start or not at.is_named_like_a_message or b"\nX-Mozilla-Status:" in head:
            return _mailbox(entries, at.mailbox)
        first = list(islice(entries, 2))  # A message saved with its envelope line is no mailbox.
        if len(first) == 1:
            self.format = "message"
        return _mailbox(chain(first, entries), at.folder if len(first) == 1 else at.mailbox)

    def _document(self, stream: io.BufferedReader, head: bytes, at: Location, is_source: bool) -> Found:
        """A file that is one message, or a table."""
        is_text = _is_text(head)
        if single_message.is_emlx(head):
            self.format = "Apple Mail"
            yield single_message.read_emlx(whole(blocks_of(stream)), at)
        elif (at.in_maildir and is_text) or looks_like_message(head):
            self.format = "Maildir" if at.in_maildir else "message"
            found = single_message.read_message(whole(blocks_of(stream)), at)
            yield proton.filed(found, at, self._read_beside) if isinstance(found, Record) else found
        elif is_text and not is_source and single_message.is_note(head, at.name):
            self.format = "plain text"
            yield single_message.read_note(whole(blocks_of(stream)), at)
        elif is_json_lines(head, at.suffix):
            yield from self._rows(json_lines_table(blocks_of(stream), at.path), at, is_source)
        elif is_source and is_json_array(head):
            raise Unreadable("a JSON array, which has to be saved as JSON Lines (one object a line) or CSV first")
        elif not is_text or _NOT_A_TABLE.match(head.removeprefix(BOM)):
            raise Unreadable(_NOT_MAIL)
        else:
            yield from self._rows(delimited_table(blocks_of(stream), at.suffix in _TABLE_SUFFIXES), at, is_source)

    def _rows(self, table: Table | None, at: Location, is_source: bool) -> Found:
        if table is None:
            raise Unreadable(_NOT_MAIL)
        self.format, self.table = table.format, table
        try:
            table.choose(self._columns, at.name)
        except NbdeskError as error:
            if is_source or isinstance(error, Unreadable):
                raise
            self._refusal = error
            unclear = isinstance(error, AmbiguousColumns)
            raise Unreadable("a table whose columns are unclear" if unclear else "a table of other columns") from error
        return table.records(at.path)


def _read_beside_file(path: Path, name: str) -> bytes:
    beside = path.with_name(name)
    try:
        if not beside.is_file():
            return b""
        with beside.open("rb") as file:
            return file.read(proton.MAX_METADATA_BYTES)
    except OSError:
        return b""


def _read_beside_member(index: "ZipFile | None", path: str, name: str) -> bytes:
    beside = posixpath.join(posixpath.dirname(path), name)
    return archives.read_from_zip(index, beside, proton.MAX_METADATA_BYTES) if index else b""


def _is_text(head: bytes) -> bool:
    """Text has at most one control character in a hundred."""
    return len(head) - len(head.translate(None, _CONTROL)) <= 1 + len(head) // 100


def _mailbox(entries: Iterable[tuple[int, bytes | None]], folder: str) -> Found:
    for number, (place, raw) in enumerate(entries, 1):
        if raw is None:
            yield Skipped(f"{folder}, message {number}", TOO_LARGE)
        elif is_deleted(raw):
            yield Skipped(f"{folder}, message {number}", "deleted in Thunderbird")
        else:
            yield Record(raw, folder, place)
