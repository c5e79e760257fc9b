"""A file or folder on this computer, as a source."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from nbdesk.errors import NbdeskError
from nbdesk.files import writing_to
from nbdesk.mail.folder_names import use_of_folder
from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.sources import file_changes, maildir, maildir_moves
from nbdesk.mail.sources.interface import Change, Folder, Listed, Look, Position, SourceGone, Vanished
from nbdesk.mail.sources.locations import legible
from nbdesk.mail.sources.thunderbird import mailbox_changes
from nbdesk.mail.sources.thunderbird.reader import reader_of, with_index_marks
from nbdesk.mail.sources.walk import MaildirDirectory, SourceFile, cause_of, files, walk
from nbdesk.mail.tables.columns import Columns
from nbdesk.task import Task

FILE = "file/"  # how the name of a file's part starts. Its path within the source follows.

_SPOOLS = (Path("/var/mail"), Path("/var/spool/mail"))

Entry = SourceFile | MaildirDirectory
Cursors = dict[str, bytes | None]  # by part


class LocalSource:
    def __init__(self, path: Path, columns: Columns) -> None:
        self.path = path
        self._columns = columns

    def folders(self) -> list[Folder]:
        return self._folders(self._entries(), {})

    def changes(self, look: Look) -> Iterator[Change]:
        entries = self._entries()
        cursors = look.memory.cursors(FILE) | look.memory.cursors(maildir.DIRECTORY)
        changes = self._changes(entries, dict(cursors), look)
        first = next(changes, None)
        if first is not None:
            yield Listed(self._folders(entries, cursors))
            yield first
            yield from changes

    def is_one_file_as_read(self, cursor: bytes | None) -> bool:
        """A short cut for a source that was one file, with this cursor: whether `changes` would find nothing."""
        try:
            entries = walk(self.path)
        except NbdeskError:
            return False
        match entries:
            case [SourceFile(is_source=True) as file]:
                return _is_as_read(file, cursor)
        return False

    def originals(self, positions: Sequence[Position], task: Task) -> Iterator[Record]:
        """All of them, since a message may have moved since the last look."""
        for file in files(self.path):
            task.check()
            yield from (item for item in reader_of(file, self._columns) if isinstance(item, Record))

    def maildir_folders(self) -> set[str]:
        """The others, such as an mbox that lies beside them, are only read."""
        return set(self._maildirs())

    def move(self, positions: Sequence[Position], folder: Folder) -> Iterator[Sequence[Position]]:
        paths = list(map(self._maildir_file, positions))
        if not paths:
            return
        with writing_to(self.path):
            target = self._maildirs().get(folder.name) or self._place_for(folder.name)
            maildir_moves.create(target, like=paths[0].parent.parent)
            yield [at for at, path in zip(positions, paths, strict=True) if maildir_moves.move(path, target)]

    def finish_move(self, positions: Sequence[Position]) -> None:
        """Only a move to another file system can be half done: a rename leaves no original."""
        with writing_to(self.path):
            for position in positions:
                if position.part.startswith(maildir.MESSAGE):
                    self._maildir_file(position).unlink(missing_ok=True)

    def close(self) -> None:
        pass

    def _entries(self) -> list[Entry]:
        if not os.path.exists(self.path):  # noqa: PTH110  # which never raises
            raise SourceGone(f"{legible(str(self.path))} has gone.")
        entries = walk(self.path)
        if not entries:  # as the place where a disk is mounted, while it is not
            raise SourceGone(f"{legible(str(self.path))} is empty.")
        return entries

    def _maildirs(self) -> dict[str, Path]:
        """By folder."""
        return {entry.folder: entry.path.parent for entry in self._entries() if isinstance(entry, MaildirDirectory)}

    def _maildir_file(self, position: Position) -> Path:
        if not position.part.startswith(maildir.MESSAGE):
            raise NbdeskError(no_moves_in(position.part.removeprefix(FILE)))
        return self.path / position.part.removeprefix(maildir.MESSAGE)

    def _place_for(self, folder: str) -> Path:
        """Where a new Maildir belongs, in the layout that the others have."""
        maildirs = list(self._maildirs().values())
        below = [path for path in maildirs if path != self.path]
        is_maildir_plus = self.path in maildirs and (not below or any(path.name.startswith(".") for path in below))
        if any(part in ("", "cur", "new", "tmp") or part.startswith(".") for part in folder.split("/")):
            raise NbdeskError(f"A Maildir cannot be called {folder}. Choose another folder.")
        if is_maildir_plus and "." in folder:
            raise NbdeskError(f"In {self.path}, a folder's name cannot hold a full stop, as {folder} does.")
        place = maildir_moves.maildir_plus_name(folder) if is_maildir_plus else folder
        if (self.path / place).is_file():
            raise NbdeskError(no_moves_in(folder))
        read_as = MaildirDirectory(self.path / place / "cur", (), (*place.split("/"), "cur")).folder
        if read_as != folder:  # A suffix such as .mbox is dropped, and modified UTF-7 is decoded.
            raise NbdeskError(f"A Maildir called {folder} would be read as {read_as}. Choose another folder.")
        return self.path / place

    def _name_of(self, entry: Entry) -> str:
        return "/".join(entry.path.parts[len(self.path.parts) :])

    def _changes(self, entries: list[Entry], cursors: Cursors, look: Look) -> Iterator[Change]:
        is_new = not cursors
        weights = [weight_of(entry) for entry in entries]
        total, done = sum(weights), 0

        def report(start: int, weight: int, share: float) -> None:
            look.report((start + share * weight) / total)

        for entry, weight in zip(entries, weights, strict=True):
            its_look = replace(look, report=partial(report, done, weight))
            name = self._name_of(entry)
            if isinstance(entry, MaildirDirectory):
                yield from _maildir_changes(entry, name, cursors.pop(maildir.DIRECTORY + name, None), its_look)
            else:
                yield from self._file_changes(entry, FILE + name, cursors.pop(FILE + name, None), its_look, is_new)
            done += weight

        # What lies in a folder that cannot be opened has not gone.
        closed = tuple(f"{self._name_of(e)}/" for e in entries if isinstance(e, SourceFile) and not e.modified)
        for part in cursors:
            if part.partition("/")[2].startswith(closed):
                continue
            if part.startswith(maildir.DIRECTORY):
                yield from maildir.vanished(part.removeprefix(maildir.DIRECTORY), look)
            else:
                yield Vanished(part)

    def _file_changes(
        self, file: SourceFile, part: str, cursor: bytes | None, look: Look, is_new_source: bool
    ) -> Iterator[Change]:
        if not look.reads_everything and (_is_being_written(file, look) or _is_as_read(file, cursor)):
            return
        if mailbox_changes.is_indexed(file, cursor):
            yield from mailbox_changes.changes(file, part, cursor, look, is_new_source)
            return

        def report(position: int) -> None:
            look.report(position / max(file.size, 1))

        changes = file_changes.changes(file, part, cursor, self._columns, look.reads_everything, report)
        yield from with_index_marks(file, changes, is_new_source) if file.index else changes

    def _folders(self, entries: list[Entry], cursors: Cursors) -> list[Folder]:
        """A file that is not named like a message may be a mailbox, so its name is listed too."""
        notes: dict[str, str] = {}  # by name
        for entry in entries:
            if isinstance(entry, MaildirDirectory):
                notes.setdefault(entry.folder, "")
                continue
            cursor = cursors.get(FILE + self._name_of(entry))
            if entry.location.is_loose_in([entry.folder]) and not mailbox_changes.is_indexed(entry, cursor):
                notes.setdefault(entry.folder, "")
                continue
            note = mailbox_changes.note(entry, cursor)
            if entry.exists or note:  # A lone index may be that of a saved search, or of a whole account.
                notes[entry.location.mailbox] = note
        inbox = self._unnamed_inbox(entries)
        return [
            Folder(name, use_of_folder(name) or ("inbox" if name == inbox else None), note)
            for name, note in notes.items()
        ]

    def _unnamed_inbox(self, entries: list[Entry]) -> str | None:
        """The system's mail spool and the top of a Maildir are inboxes, whatever they are called."""
        if isinstance(entries[0], SourceFile) and entries[0].is_source:
            return entries[0].location.mailbox if self.path.parent in _SPOOLS else None
        directories = [entry for entry in entries if isinstance(entry, MaildirDirectory)]
        top = next((directory for directory in directories if directory.path.parent == self.path), None)
        if not top:
            return None
        has_subfolders = any(directory.path.parent != self.path for directory in directories)
        return top.folder if has_subfolders or not _is_one_of_several_maildirs(self.path) else None


def no_moves_in(name: str) -> str:
    return (
        f"nbdesk cannot move mail in {legible(name)}. It moves mail only in Maildirs and IMAP accounts,"
        " since writing to an mbox or to a mail program's own store could damage it."
        " Add the account itself, or export the sorted mail."
    )


def _is_as_read(file: SourceFile, cursor: bytes | None) -> bool:
    if mailbox_changes.is_indexed(file, cursor):
        return mailbox_changes.is_as_read(file, cursor)
    return file_changes.is_as_read(file, cursor)


def _is_being_written(file: SourceFile, look: Look) -> bool:
    times = [file.modified, file.index.modified] if file.index else [file.modified]
    return any(0 <= time.time() - modified / 1e9 < look.seconds_quiet for modified in times)


def weight_of(entry: Entry) -> int:
    """Its share of the work. The size of a directory grows with the number of its files."""
    if isinstance(entry, SourceFile):
        return entry.size + 1
    try:
        return 100 * entry.path.stat().st_size + 1
    except OSError:
        return 1


def _maildir_changes(directory: MaildirDirectory, name: str, cursor: bytes | None, look: Look) -> Iterator[Change]:
    try:
        yield from maildir.changes(directory, name, cursor, look)
    except OSError as error:
        yield Skipped(legible(name), cause_of(error))


def _is_one_of_several_maildirs(path: Path) -> bool:
    """As ~/Mail/Work is, and ~/Maildir/.Work."""
    try:
        neighbours = [path.parent, *path.parent.iterdir()]
        return any(os.path.isdir(other / "cur") for other in neighbours if other != path)  # noqa: PTH112  # never raises
    except OSError:
        return False
