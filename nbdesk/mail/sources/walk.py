"""Lists the files of a source that may hold mail. None is opened."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from nbdesk.errors import NbdeskError
from nbdesk.mail.sources.locations import Location, is_housekeeping, legible, locate_below, natural_order

_INDEX_SUFFIX = ".msf"
_ANY_MAILDIR_NAME = "1000000000.name"


class IndexFile(Struct, frozen=True):
    """The `.msf` that Thunderbird keeps beside each folder."""

    path: Path
    size: int
    modified: int


class SourceFile(Struct, frozen=True):
    path: Path
    folder: str  # the folder in which it lies; a mailbox adds its own name to that in its records
    size: int
    modified: int  # in nanoseconds; 0 for a file or folder that cannot be looked at
    location: Location
    is_source: bool  # named by the user, not found in a folder
    index: IndexFile | None = None  # of the folder whose mail it holds
    exists: bool = True  # false for a mailbox of which there is only the index


class MaildirDirectory(Struct, frozen=True):
    """The `cur` or the `new` of a Maildir. It may hold many files, so they are listed only when asked for."""

    path: Path
    root: tuple[str, ...]  # the names in the path of the source's top
    below: tuple[str, ...]  # its own names below that

    @property
    def folder(self) -> str:
        return locate_below(self.root, self.below, _ANY_MAILDIR_NAME).folder

    def names(self) -> list[str]:
        return os.listdir(self.path)  # noqa: PTH208  # A Path for each of 100,000 files would take ten times as long.

    def files(self, names: list[str]) -> Iterator[SourceFile]:
        for name in sorted(names, key=natural_order):
            if is_housekeeping(self.below, legible(name)):
                continue
            location = locate_below(self.root, self.below, legible(name))
            try:
                yield _source_file(self.path / name, (self.path / name).stat(), location)
            except FileNotFoundError:  # A live store moves its files about.
                continue
            except OSError:
                yield _unreadable(self.path / name, location)


class _Subfolder(NamedTuple):
    path: Path
    below: tuple[str, ...]  # its names below the source's top


def files(path: Path) -> list[SourceFile]:
    """Every file of a source, in natural order."""
    return list(files_in(walk(path)))


def files_in(entries: list[SourceFile | MaildirDirectory]) -> Iterator[SourceFile]:
    for entry in entries:
        if isinstance(entry, SourceFile):
            if entry.exists:
                yield entry
            continue
        try:
            yield from entry.files(entry.names())
        except OSError:
            yield _unreadable(entry.path, locate_below(entry.root, entry.below[:-1], entry.below[-1]))


def walk(path: Path) -> list[SourceFile | MaildirDirectory]:
    """The same, but the files of Maildirs are left in their directories, and an index stands for a missing mailbox."""
    try:
        status = path.stat()
        root = tuple(map(legible, Path(os.path.abspath(path)).parts[1:]))  # noqa: PTH100  # a link keeps its own name
        if stat.S_ISDIR(status.st_mode):
            return list(_walk(path, root))
    except OSError as error:
        raise NbdeskError(f"Cannot read {legible(str(path))}: it is {cause_of(error)}.") from error
    if not stat.S_ISREG(status.st_mode):
        raise NbdeskError(f"Cannot read {legible(str(path))}: it is neither a file nor a folder.")
    return [_source_file(path, status, locate_below(root[:-1], (), root[-1]), _index_of(path), is_source=True)]


def cause_of(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "not there"
    if isinstance(error, PermissionError):
        return "closed to you by its permissions"
    return f"unreadable ({error.strerror})" if isinstance(error, OSError) else str(error)


def _walk(top: Path, root: tuple[str, ...]) -> Iterator[SourceFile | MaildirDirectory]:
    """Depth first, with a stack of its own: folders may be nested deeper than Python lets calls be."""
    seen = {_identity(top)}
    stack = [iter(_listing(top, root, ()))]
    while stack:
        found = next(stack[-1], None)
        if found is None:
            stack.pop()
        elif not isinstance(found, _Subfolder):
            yield found
        else:
            try:
                identity = _identity(found.path)
                if identity not in seen:  # Links may run in circles.
                    seen.add(identity)
                    stack.append(iter(_listing(found.path, root, found.below)))
            except FileNotFoundError:
                continue
            except OSError:
                yield _unreadable(found.path, locate_below(root, found.below[:-1], found.below[-1]))


def _identity(directory: Path) -> tuple[int, int] | Path:
    """Resolving a path is slow where it is deep, but some network drives number no files."""
    status = directory.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else directory.resolve()


def _listing(
    directory: Path, root: tuple[str, ...], below: tuple[str, ...]
) -> list[SourceFile | MaildirDirectory | _Subfolder]:
    with os.scandir(directory) as listing:
        entries = sorted(listing, key=lambda entry: natural_order(entry.name))
    names = {entry.name for entry in entries}
    has_cur, has_new = "cur" in names, "new" in names  # An archive or a copy may have lost the one that was empty.
    found: list[SourceFile | MaildirDirectory | _Subfolder] = []
    shared_index = _index_of(directory.parent) if directory.name == "cur" else None  # in Thunderbird's Maildir store
    for entry in entries:
        path, name = directory / entry.name, legible(entry.name)
        try:
            if entry.is_file():
                if not is_housekeeping(below, name):
                    index = _index_of(path) if entry.name + _INDEX_SUFFIX in names else shared_index
                    found.append(_source_file(path, entry.stat(), locate_below(root, below, name), index))
                elif path.suffix == _INDEX_SUFFIX and not path.with_suffix("").is_file():
                    found.append(_missing_mailbox(path, entry.stat(), locate_below(root, below, legible(path.stem))))
            elif not entry.is_dir() or is_housekeeping((*below, name)) or (name == "tmp" and (has_cur or has_new)):
                continue
            elif has_cur and has_new and name in ("cur", "new"):
                found.append(MaildirDirectory(path, root, (*below, name)))
            else:
                found.append(_Subfolder(path, (*below, name)))
        except FileNotFoundError:  # A live store moves its files about.
            continue
        except OSError:
            found.append(_unreadable(path, locate_below(root, below, name)))
    return found


def _unreadable(path: Path, location: Location) -> SourceFile:
    """It is listed all the same, since reading it will say what is wrong."""
    return SourceFile(path, location.folder, 0, 0, location, is_source=False)


def _source_file(
    path: Path, status: os.stat_result, location: Location, index: IndexFile | None = None, is_source: bool = False
) -> SourceFile:
    return SourceFile(path, location.folder, status.st_size, status.st_mtime_ns, location, is_source, index)


def _index_of(folder: Path) -> IndexFile | None:
    path = Path(f"{folder}{_INDEX_SUFFIX}")
    try:
        status = path.stat()
    except OSError:
        return None
    return IndexFile(path, status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


def _missing_mailbox(index_path: Path, status: os.stat_result, location: Location) -> SourceFile:
    index = IndexFile(index_path, status.st_size, status.st_mtime_ns)
    mailbox = index_path.with_suffix("")
    return SourceFile(mailbox, location.folder, 0, index.modified, location, is_source=False, index=index, exists=False)
