"""The records in the files of a source: which message each is, and which label its place gives."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from nbdesk.errors import NbdeskError
from nbdesk.mail.identity import examine
from nbdesk.mail.record import Filing, Record, Skipped
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.locations import legible
from nbdesk.mail.sources.walk import SourceFile
from nbdesk.store.messages import Home
from nbdesk.store.occurrences import Bookmark, Occurrence, Standing
from nbdesk.task import Task
from nbdesk.workspace.catalog import UNSURE, Catalog, Source, plain
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.records import is_numbers
from nbdesk.workspace.parsing.parallel import Original
from nbdesk.workspace.sanitise import inert

RECORDS_BETWEEN_REPORTS = 64


@dataclass(frozen=True)
class Plan:
    """Which files of a source to read."""

    source: Source
    files: Sequence[SourceFile]
    marks: dict[str, Bookmark]  # by path
    vanished: Sequence[int] = ()  # files that were there the last time


class Found(Struct, frozen=True, gc=False):
    original: Original
    digest: bytes
    at: Occurrence
    is_appended: bool  # it stands after the bookmark, so it has certainly just arrived


@dataclass
class Finder:
    """Goes through files, and notes what it learns of them on the way."""

    catalog: Catalog
    is_following: bool
    task: Task
    receipt: Receipt
    spellings: Counter[str] = field(default_factory=Counter)  # of the class names met
    headers: defaultdict[int, dict[str, tuple[str, ...]]] = field(default_factory=lambda: defaultdict(dict))
    bookmarks: list[Bookmark] = field(default_factory=list)  # of the files read to their end
    read_whole: list[int] = field(default_factory=list)  # those of them that were read from their start
    _bytes_done: int = 0
    _bytes_in_all: int = 1

    def find(self, plans: Sequence[Plan]) -> Iterator[Found]:
        self._bytes_in_all = max(1, sum(file.size for plan in plans for file in plan.files))
        for plan in plans:
            for file in plan.files:
                yield from self._find_in(plan.source, file, plan.marks[str(file.path)])
                self._bytes_done += file.size

    def _find_in(self, source: Source, file: SourceFile, mark: Bookmark) -> Iterator[Found]:
        reading, items, is_appended = self._open(source, file, mark)
        wants_numbers, last = self.catalog.content != "text", None
        for index, item in enumerate(items):
            if not index % RECORDS_BETWEEN_REPORTS:
                self.task.report(f"Reading {source.name}", (self._bytes_done + reading.position) / self._bytes_in_all)
            if isinstance(item, Skipped):
                self.receipt.skip(item.where, item.reason)
            elif is_numbers(item.content) != wants_numbers:
                self.receipt.skip(file.location.path, "no numbers" if wants_numbers else "no text")
            else:
                if not last and reading.header:
                    self.headers[source.number][legible(str(file.path))] = reading.header
                noted = examine(item)
                last = Found(item.content, noted.digest, self._occurrence(source, mark, item, noted), is_appended)
                yield last
        if not is_appended:
            self.read_whole.append(mark.file)
            mark = Bookmark(mark.file)
        if _has_changed(file):  # What was read may be half old and half new, so the next reading starts again.
            mark = Bookmark(mark.file)
            if not self.is_following:
                self.receipt.changed.append(file.location.name)
        elif last and reading.resumable:
            mark = replace(mark, last_place=last.at.place, last_digest=last.digest)
        self.bookmarks.append(replace(mark, size=file.size, modified=file.modified))

    def _open(
        self, source: Source, file: SourceFile, mark: Bookmark
    ) -> tuple[FileReader, Iterator[Record | Skipped], bool]:
        """Go on from the bookmark where the file has only grown; else, as after compaction, start again."""
        if self.is_following and mark.last_place is not None and mark.size is not None and file.size > mark.size:
            items = iter(reading := FileReader(file, source.columns, mark.last_place))
            with suppress(NbdeskError):
                first = next(items, None)
                if isinstance(first, Record) and examine(first).digest == mark.last_digest:
                    return reading, items, True
        reading, was_emptied = FileReader(file, source.columns), self.is_following and not file.size
        return reading, iter(() if was_emptied else reading), False

    def _occurrence(self, source: Source, mark: Bookmark, record: Record, noted: Filing) -> Occurrence:
        name, is_firm = source.labelling.label(record, noted)
        standing = Standing.FIRM if is_firm else Standing.UNREAD
        if name is not None and name not in self.spellings and plain(inert(name)) in ("", UNSURE):
            name = None
        if name is not None:
            self.spellings[name] += 1
            if noted.sorted_as and self._are_one_class(noted.sorted_as, name):
                standing = Standing.OURS
        home = Home(source.number, record.folder, "\n".join(noted.tags))
        return Occurrence(mark.file, home, record.place, record.cells, name, standing)

    def _are_one_class(self, *names: str) -> bool:
        return len({self.catalog.find_class(name, or_former=True) or plain(name) for name in names}) == 1


def _has_changed(file: SourceFile) -> bool:
    try:
        status = file.path.stat()
    except OSError:
        return True
    return (status.st_size, status.st_mtime_ns) != (file.size, file.modified)
