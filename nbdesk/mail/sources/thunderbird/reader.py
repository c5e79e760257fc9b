"""The records of a file as an import sees them, for those who read a source once: a survey, `classify`, an export."""

from collections.abc import Iterator

from msgspec.structs import replace

from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.interface import Change, Found
from nbdesk.mail.sources.thunderbird.contents import Contents
from nbdesk.mail.sources.walk import SourceFile
from nbdesk.mail.tables.columns import Columns

DELETED = "deleted in Thunderbird"


def reader_of(file: SourceFile, columns: Columns) -> FileReader:
    return _IndexedReader(file, columns) if file.index else FileReader(file, columns)


def with_index_marks(file: SourceFile, changes: Iterator[Change], with_filter_marks: bool) -> Iterator[Change]:
    """The changes of a file that is one message of Thunderbird's Maildir store."""
    for change in changes:
        if isinstance(change, Found):
            yield replace(change, record=Contents(file).as_mail(change.record, with_filter_marks) or change.record)
        else:
            yield change


def leftovers(file: SourceFile) -> Iterator[Record]:
    """The copies that moved and deleted mail has left in a mailbox. The next compaction drops them."""
    if file.index and not file.location.in_maildir:
        contents = Contents(file)
        yield from (item for item in FileReader(file) if isinstance(item, Record) and not contents.as_mail(item))


def skipped_copy(record: Record) -> Skipped:
    return Skipped(f"{record.folder}, at {record.place:,}", DELETED)


class _IndexedReader(FileReader):
    def __iter__(self) -> Iterator[Record | Skipped]:
        contents = Contents(self.file)
        for item in super().__iter__():
            if isinstance(item, Record):
                yield contents.as_mail(item) or skipped_copy(item)
            else:
                yield item
