"""A look at sources before they are imported: what they hold, and how their labels are likely meant."""

import time
from collections import Counter
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nbdesk.errors import NbdeskError
from nbdesk.mail.folder_names import Use, use_of, use_of_folder
from nbdesk.mail.identity import examine
from nbdesk.mail.labelling import GOOD, Labelling
from nbdesk.mail.message import Message
from nbdesk.mail.mime.parse import parse
from nbdesk.mail.record import Record
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.interface import Folder
from nbdesk.mail.sources.local import LocalSource
from nbdesk.mail.sources.thunderbird.reader import reader_of
from nbdesk.mail.sources.walk import SourceFile, files
from nbdesk.mail.tables.columns import AmbiguousColumns, Columns
from nbdesk.mail.tables.table import Table
from nbdesk.task import Task

COUNTING_SECONDS = 2.0
PREVIEWED = 20

Kind = Literal["folder", "tag", "value"]


class Place(Struct, frozen=True):
    """A folder, a Gmail label or a value of the label column. Mail that has Gmail labels counts under those alone."""

    kind: Kind
    name: str
    count: int
    unread: int
    note: str = ""  # why some of its mail cannot be read, and what to do about that


class TablePreview(Struct, frozen=True):
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    columns: Columns  # as they were found; as they were given if there is a problem
    problem: str = ""  # why the user has to choose


class Survey(Struct, frozen=True):
    formats: tuple[str, ...]
    count: int
    complete: bool  # False if the counts cover only the start of the sources
    preview: tuple[Message, ...]
    places: tuple[Place, ...]
    table: TablePreview | None
    proposal: Labelling
    inboxes: frozenset[str] = frozenset()  # the folders that are one by where they lie, as the top of a Maildir is

    def class_of(self, place: Place, labelling: Labelling) -> str | None:
        """What an import with this labelling would give."""
        if place.kind == "value":
            return labelling.class_of_row(place.name)
        if place.kind == "tag":
            return labelling.class_of_tag(place.name)
        return labelling.class_of_folder(place.name, _use(place, self.inboxes))

    def spares_unread(self, place: Place, labelling: Labelling) -> bool:
        return labelling.spares_unread(place.name, _use(place, self.inboxes))


def survey(paths: Sequence[Path], columns: Columns, task: Task) -> Survey:
    """Counts for a moment, and after that looks only for folders and label values that it has not met yet."""
    found = [file for path in paths for file in files(path)]
    tally = _Tally(columns, task, sum(file.size for file in found))
    for file in found:
        tally.read(file)
    places = [Place(*key, count, tally.unread[key]) for key, count in tally.counts.items()]
    tags = [place.name for place in places if place.kind == "tag"]
    if tags and not tally.complete and "spam" not in map(use_of, tags):
        places.append(Place("tag", "Spam", 0, 0))  # It may yet come.
    folders = _folders(paths) if any(place.kind == "folder" for place in places) else []
    inboxes = frozenset(folder.name for folder in folders if folder.use == "inbox")
    places = _with_notes(places, folders)
    proposal = propose(places, inboxes)
    formats, preview = tuple(tally.formats), tuple(tally.preview)
    return Survey(formats, tally.count, tally.complete, preview, tuple(places), tally.table, proposal, inboxes)


def _folders(paths: Sequence[Path]) -> list[Folder]:
    return [folder for path in paths for folder in LocalSource(path, Columns()).folders()]


def _with_notes(places: list[Place], folders: Sequence[Folder]) -> list[Place]:
    """A folder whose mail cannot be read needs a class all the same, for the mail that is moved there."""
    by_key = {(place.kind, place.name): place for place in places}
    for folder in folders:
        if folder.note:
            place = by_key.get(("folder", folder.name), Place("folder", folder.name, 0, 0))
            by_key["folder", folder.name] = replace(place, note=folder.note)
    return list(by_key.values())


def propose(places: Sequence[Place], inboxes: Container[str] = ()) -> Labelling:
    """The likeliest kind. Its only exceptions give a value its commonest spelling."""
    values = {value: spelling for value, spelling in _spellings(places).items() if value != spelling}
    uses = {place.name: _use(place, inboxes) for place in places if place.kind != "value"}
    is_lone_mailbox = len(uses) == 1 and "spam" not in uses.values() and GOOD not in map(str.lower, uses)
    if not uses or is_lone_mailbox:  # Its name says nothing of what it holds.
        return Labelling("columns", values=values)
    own = [name for name, use in uses.items() if use is None]
    is_an_account = {"inbox", "spam"} <= set(uses.values())
    return Labelling("each" if len(own) > 1 and not is_an_account else "junk", values=values)


def _use(place: Place, inboxes: Container[str]) -> Use | None:
    if place.kind == "tag":
        return use_of(place.name)
    return "inbox" if place.name in inboxes else use_of_folder(place.name)


def _spellings(places: Sequence[Place]) -> dict[str, str]:
    values = sorted((place for place in places if place.kind == "value"), key=lambda place: place.count)
    commonest = {place.name.casefold(): place.name for place in values}
    return {place.name: commonest[place.name.casefold()] for place in values if place.name.casefold() != "unsure"}


class _Tally:
    def __init__(self, columns: Columns, task: Task, size: int) -> None:
        self.formats: dict[str, None] = {}
        self.count = 0
        self.complete = True
        self.preview: list[Message] = []
        self.counts: Counter[tuple[Kind, str]] = Counter()
        self.unread: Counter[tuple[Kind, str]] = Counter()
        self.table: TablePreview | None = None
        self._columns = columns
        self._task = task
        self._size = size or 1
        self._done = 0
        self._folders: set[str] = set()
        self._deadline = time.monotonic() + COUNTING_SECONDS

    def read(self, file: SourceFile) -> None:
        if self._is_late() and file.location.is_loose_in(self._folders):
            self.complete = False
        else:
            reading = reader_of(file, self._columns)
            try:
                self._count(reading)
            except AmbiguousColumns:
                self.formats[reading.format] = None
                self._show(reading.table)
        self._done += file.size

    def _is_late(self) -> bool:
        return len(self.preview) == PREVIEWED and time.monotonic() > self._deadline

    def _count(self, reading: FileReader) -> None:
        for index, record in enumerate(reading):
            if not index % 64:
                self._task.report("Looking through the mail", (self._done + reading.position) / self._size)
            self._show(reading.table)
            if not isinstance(record, Record):
                continue
            self.formats[reading.format] = None
            self._add(record)
            # A value that went unseen would lose its label, so a column of labels is always read to its end.
            if self._is_late() and not (reading.table and reading.table.layout.label):
                self.complete, reading.skimming = False, True
                if reading.table or record.folder == reading.file.location.mailbox:
                    return

    def _add(self, record: Record) -> None:
        self.count += 1
        if len(self.preview) < PREVIEWED:
            with suppress(NbdeskError):  # The import will skip it, and say why.
                self.preview.append(parse(record.content))
        if record.cells:
            if record.label:
                self.counts["value", record.label] += 1
            return
        self._folders.add(record.folder)
        filing = examine(record)
        keys: list[tuple[Kind, str]] = [("tag", tag) for tag in filing.tags]
        for key in keys or [("folder", record.folder)]:
            self.counts[key] += 1
            self.unread[key] += filing.is_read is False

    def _show(self, table: Table | None) -> None:
        if table and not self.table:
            columns = self._columns if table.problem else table.layout.columns()
            self.table = TablePreview(table.header, tuple(map(tuple, table.sample[:PREVIEWED])), columns, table.problem)
