"""What every source can do, be it files on this computer or an account on a server.

A source is made of *parts*, such as files or an account's folders. A message has a *place* in its part: a byte
offset, a row's number or a UID. For each part the workspace keeps a *cursor*, which only the source can read, and
which tells it where to go on.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from msgspec import Struct

from nbdesk.errors import NbdeskError
from nbdesk.mail.folder_names import Use
from nbdesk.mail.record import Record, Skipped
from nbdesk.task import Task


class SourceGone(NbdeskError):
    """It was renamed or deleted, or its disk is not there."""


class Folder(Struct, frozen=True):
    name: str  # its path, with "/" between the parts
    use: Use | None
    note: str = ""  # why its mail cannot be read, and what to do about that


class Position(Struct, frozen=True, gc=False):
    part: str
    place: int


class Listed(Struct, frozen=True):
    """The folders that there are now. Those inside archives are known only from their records."""

    folders: Sequence[Folder]


class Found(Struct, frozen=True, gc=False):
    part: str
    record: Record
    may_complete: bool = False  # The part has only grown, so another message in this place was half written.


class FoundAgain(Struct, frozen=True, gc=False):
    """A message that need not be read, since it has been found under this alias before."""

    part: str
    place: int
    folder: str
    marks: int
    alias: bytes


class Headed(Struct, frozen=True):
    """The names of a table's columns. It comes before the rows."""

    part: str
    header: tuple[str, ...]


class Marked(Struct, frozen=True):
    part: str
    marks: dict[int, int]  # the new ones, by place


class Left(Struct, frozen=True):
    part: str
    places: Sequence[int]


class Finished(Struct, frozen=True, gc=False):
    """All the changes of a part have been given."""

    part: str
    cursor: bytes | None  # None where the next look has to start again
    was_read_whole: bool = False  # so that whatever was not found has left


class Vanished(Struct, frozen=True, gc=False):
    part: str


class Unsteady(Struct, frozen=True):
    """A file was rewritten while it was read."""

    name: str


Change = Listed | Found | FoundAgain | Headed | Marked | Left | Finished | Vanished | Unsteady | Skipped


class Memory(Protocol):
    """What the workspace has stored of a source. It lags behind the changes of a look that is under way."""

    def cursors(self, prefix: str = "") -> dict[str, bytes | None]:
        """Of the parts whose names start so. None for a part that has not been read to its end."""

    def marks(self, part: str) -> dict[int, int]:
        """The marks of the messages that a part holds, by place."""

    def knows(self, aliases: Collection[bytes]) -> set[bytes]:
        """Those of these aliases that belong to stored messages."""


@dataclass(frozen=True)
class Look:
    """One reading of a source's changes."""

    memory: Memory
    report: Callable[[float], None]  # takes the share that is done, and raises Cancelled when it is time to stop
    reads_everything: bool = False  # as an import does with files, changed or not
    seconds_quiet: float = 0  # A mailbox that was written to more recently waits for the next look.


class MailSource(Protocol):
    def folders(self) -> list[Folder]: ...

    def changes(self, look: Look) -> Iterator[Change]:
        """`Listed` comes first. Gives nothing at all where nothing has changed."""

    def originals(self, positions: Sequence[Position], task: Task) -> Iterator[Record]:
        """The whole messages in these positions. Others may come too, so they are told apart by their content."""

    def move(self, positions: Sequence[Position], folder: Folder) -> Iterator[Sequence[Position]]:
        """Move messages, with their flags and arrival dates, to a folder that is created if need be.

        Gives, some at a time, those that have been moved. One that is no longer in its position is left out.
        """

    def finish_move(self, positions: Sequence[Position]) -> None:
        """Remove these originals of a move that was cut short. The caller has seen each one's copy arrive."""

    def close(self) -> None: ...
