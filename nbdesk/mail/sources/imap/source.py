"""An IMAP account, as a source.

A part is one folder under one UIDVALIDITY, and a place is a UID.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from nbdesk.mail.record import Record
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap import moving
from nbdesk.mail.sources.imap.changes import AccountReader
from nbdesk.mail.sources.imap.connection import SECONDS_BETWEEN_CHECKS, Connection
from nbdesk.mail.sources.imap.download import by_weight
from nbdesk.mail.sources.imap.errors import FolderGone, Offline, Refused, no_safe_move
from nbdesk.mail.sources.imap.folder_list import INBOX, Naming, list_folders, read_naming
from nbdesk.mail.sources.imap.mailbox import Mailbox, in_batches
from nbdesk.mail.sources.imap.secrets import Secret
from nbdesk.mail.sources.interface import Change, Folder, Listed, Look, Position
from nbdesk.task import Task

IDLE_SECONDS = 5 * 60  # IDLE is then begun anew. Some servers and routers drop a connection after ten silent minutes.

InboxState = dict[str, int | None]  # by the names that a server uses when it opens a folder


class ImapSource:
    """Connects when first used, and stays connected until `close`. For one thread at a time."""

    def __init__(self, account: Account, secret: Secret) -> None:
        self.account = account
        self._connection = Connection(account, secret)
        self._inbox_as_seen: InboxState | None = None
        self._has_news = False

    @cached_property
    def _naming(self) -> Naming:
        return read_naming(self._connection)

    def folders(self) -> list[Folder]:
        return [listed.folder for listed in list_folders(self._connection, self._naming)]

    def changes(self, look: Look) -> Iterator[Change]:
        folders = list_folders(self._connection, self._naming, with_status=True)
        changes = AccountReader(self._connection, look).changes(folders, doubts_inbox=self._has_news)
        first = next(changes, None)
        if first is not None:
            yield Listed([listed.folder for listed in folders])
            yield first
            yield from changes
        self._has_news = False
        if inbox := folders[0].status:
            self._inbox_as_seen = {
                "UIDVALIDITY": inbox.uidvalidity,
                "UIDNEXT": inbox.uidnext,
                "EXISTS": inbox.messages,
                "HIGHESTMODSEQ": inbox.modseq,
            }

    def originals(self, positions: Sequence[Position], task: Task) -> Iterator[Record]:
        self._connection.unselect()
        for part, uids in _by_part(positions).items():
            mailbox = Mailbox.of_part(self._connection, part)
            name = self._naming.name_of(mailbox.wire_name)
            with suppress(FolderGone):
                for some in in_batches(uids):
                    sizes = {uid: summary.size or 0 for uid, summary in mailbox.summaries(some).items()}
                    for batch in by_weight(sizes):
                        task.check()
                        for uid, content in mailbox.whole_messages(batch).items():
                            yield Record(content, name, uid)

    def why_read_only(self) -> str | None:
        """None where mail can be moved. Also while the server cannot be asked, so that moves can be previewed."""
        try:
            return self._why_unsafe_to_move()
        except Offline:
            return None

    def move(self, positions: Sequence[Position], folder: Folder) -> Iterator[Sequence[Position]]:
        if not positions:
            return
        if reason := self._why_unsafe_to_move():
            raise Refused(reason)
        target = moving.find_or_create(self._connection, self._naming, folder.name)
        for part, uids in _by_part(positions).items():
            mailbox = Mailbox.of_part(self._connection, part, for_writing=True)
            if mailbox.wire_name == target.wire_name:
                continue
            with suppress(FolderGone):
                for moved in moving.move(mailbox, uids, target):
                    yield [Position(part, uid) for uid in sorted(moved)]

    def finish_move(self, positions: Sequence[Position]) -> None:
        """Also for originals that a look has given as `Left`: they may be marked as deleted and not yet removed."""
        if not positions or not self._connection.has("UIDPLUS"):
            return
        self._connection.unselect()
        for part, uids in _by_part(positions).items():
            with suppress(FolderGone):
                for some in in_batches(uids):
                    moving.remove(Mailbox.of_part(self._connection, part, for_writing=True), some)

    def wait(self, seconds: float, is_cancelled: Callable[[], bool]) -> bool:
        """Whether the inbox has changed since the last look. Returns as soon as it has; without IDLE, only sleeps."""
        deadline = time.monotonic() + seconds
        while not is_cancelled():
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                break
            if not self._connection.has("IDLE"):
                time.sleep(min(remaining, SECONDS_BETWEEN_CHECKS))
            elif self._open_inbox() or self._connection.idle(min(remaining, IDLE_SECONDS), is_cancelled):
                self._has_news = True
                return True
        return False

    def cut_off(self) -> None:
        self._connection.cut_off()

    def close(self) -> None:
        self._connection.close()

    def _open_inbox(self) -> bool:
        """Whether it differs from when it was last seen. IDLE reports only what happens from now on."""
        self._connection.unselect()
        opened = self._connection.select(INBOX.encode())
        before = self._inbox_as_seen
        now = {name: opened.number(name) for name in ("UIDVALIDITY", "UIDNEXT", "EXISTS", "HIGHESTMODSEQ")}
        self._inbox_as_seen = now
        if not self._connection.has("CONDSTORE"):
            now["HIGHESTMODSEQ"] = None
        return before is None or any(value not in (None, before[name]) for name, value in now.items())

    def _why_unsafe_to_move(self) -> str | None:
        if self._connection.has("MOVE") or self._connection.has("UIDPLUS"):
            return None
        return no_safe_move(self.account.host)


def _by_part(positions: Sequence[Position]) -> dict[str, list[int]]:
    uids = defaultdict(set)
    for position in positions:
        uids[position.part].add(position.place)
    return {part: sorted(its_uids) for part, its_uids in uids.items()}
