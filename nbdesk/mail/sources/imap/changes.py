"""What has changed in an account since the last look."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.sources.imap.connection import Connection
from nbdesk.mail.sources.imap.download import download
from nbdesk.mail.sources.imap.errors import Refused
from nbdesk.mail.sources.imap.flags import marks_of, search_flags
from nbdesk.mail.sources.imap.folder_list import ServerFolder, Status
from nbdesk.mail.sources.imap.mailbox import Mailbox, in_batches
from nbdesk.mail.sources.imap.syntax import Summary
from nbdesk.mail.sources.interface import Change, Finished, Found, FoundAgain, Left, Look, Marked, Vanished

# All Mail comes last, so that a Gmail message is first met under its own label.
_READING_ORDER = {"inbox": 0, "spam": 1, None: 2, "archive": 3, "aside": 4, "trash": 5, "state": 6, "all": 7}


class Cursor(Struct, frozen=True, array_like=True):
    status: Status  # from before the folder was read, so that a change during the reading is seen next time
    passed_over: frozenset[int]  # marked as deleted, or withheld by the server; they may yet have to be read


@dataclass(frozen=True)
class Difference:
    """Between a folder and what the workspace holds of it."""

    left: list[int]
    marked: dict[int, int]
    wanted: list[int]  # newest first
    deleted: set[int]


class AccountReader:
    """Serves one look."""

    def __init__(self, connection: Connection, look: Look) -> None:
        self._connection, self._look = connection, look
        self._aliases_given: set[bytes] = set()
        self._expected = self._done = 0  # messages

    def changes(self, folders: Sequence[ServerFolder], doubts_inbox: bool) -> Iterator[Change]:
        """Without CONDSTORE a status does not show most changes of flags, so the inbox's can be doubted."""
        stored = self._look.memory.cursors()
        due = []
        for listed in sorted(folders, key=lambda one: _READING_ORDER[one.folder.use]):
            if listed.status:
                mailbox = Mailbox(self._connection, listed.wire_name, listed.status.uidvalidity)
                cursor = _decoded(stored.pop(mailbox.part, None))
                is_doubted = doubts_inbox and listed.folder.use == "inbox" and not listed.status.modseq
                if not cursor or cursor.status != listed.status or is_doubted:
                    due.append((mailbox, listed.folder.name, listed.status, cursor))
                    self._expected += _arrivals_at_most(listed.status, cursor)

        for mailbox, name, status, cursor in due:
            done_after = self._done + _arrivals_at_most(status, cursor)
            self._report()
            try:
                yield from self._folder_changes(mailbox, name, status, cursor)
            except Refused as refusal:
                yield Skipped(name, str(refusal))
            self._done = done_after

        # The mail of a folder that the server would not open has not gone.
        closed = {listed.wire_name for listed in folders if not listed.status}
        for part in stored:
            if Mailbox.of_part(self._connection, part).wire_name not in closed:
                yield Vanished(part)

    def _folder_changes(self, mailbox: Mailbox, name: str, status: Status, cursor: Cursor | None) -> Iterator[Change]:
        difference = self._difference(mailbox, status, cursor)
        if difference.left:
            yield Left(mailbox.part, difference.left)
        if difference.marked:
            yield Marked(mailbox.part, difference.marked)
        passed_over = set(difference.deleted)
        for uids in in_batches(difference.wanted):
            missed = yield from self._read(mailbox, name, uids)
            for uid in sorted(mailbox.present(missed)):  # One damaged message can end the answer for a whole batch.
                if (yield from self._read(mailbox, name, [uid])):
                    yield Skipped(f"{name}, message {uid}", "the server would not send it")
            passed_over |= missed
        new_cursor = Cursor(status, frozenset(passed_over))
        if new_cursor != cursor:
            yield Finished(mailbox.part, msgspec.msgpack.encode(new_cursor))

    def _difference(self, mailbox: Mailbox, status: Status, cursor: Cursor | None) -> Difference:
        if cursor and 0 < cursor.status.modseq <= status.modseq and status.messages:
            flags = mailbox.flags_changed_since(cursor.status.modseq)
            held = self._look.memory.marks(mailbox.part)
            present = _present_after(mailbox, cursor, status, changed=set(flags), held=set(held))
        else:
            flags = search_flags(mailbox) if status.messages else {}
            held = self._look.memory.marks(mailbox.part)
            present = set(flags)

        marks = {uid: found for uid, its_flags in flags.items() if (found := marks_of(its_flags)) is not None}
        deleted = flags.keys() - marks.keys()
        wanted = present - deleted - held.keys()
        if cursor:  # An older message that is not held was removed from the workspace, or could not be parsed.
            wanted = {uid for uid in wanted if uid >= cursor.status.uidnext or uid in cursor.passed_over}
        return Difference(
            left=sorted(held.keys() - (present - deleted)),
            marked={uid: marks[uid] for uid in marks.keys() & held.keys() if marks[uid] != held[uid]},
            wanted=sorted(wanted, reverse=True),
            deleted=deleted,
        )

    def _read(self, mailbox: Mailbox, name: str, uids: Sequence[int]) -> Generator[Change, None, set[int]]:
        """Returns the UIDs that could not be read."""
        part, missed = mailbox.part, set(uids)
        summaries = mailbox.summaries(uids)
        marks = {
            uid: found for uid in missed & summaries.keys() if (found := marks_of(summaries[uid].flags)) is not None
        }
        aliases = {uid: alias for uid in marks if (alias := _alias(summaries[uid]))}
        known = self._look.memory.knows(list(aliases.values())) if aliases else set()

        sizes = {}
        for uid in sorted(marks, reverse=True):
            alias = aliases.get(uid)
            if alias and (alias in known or alias in self._aliases_given):
                missed.remove(uid)
                self._done += 1
                yield FoundAgain(part, uid, name, marks[uid], alias)
            else:
                sizes[uid] = summaries[uid].size or 0
        self._report()
        for batch in download(mailbox, sizes):
            for uid, content, is_partial in batch:
                missed.remove(uid)
                alias = aliases.get(uid)
                if alias:
                    self._aliases_given.add(alias)
                yield Found(part, Record(content, name, uid, marks=marks[uid], is_partial=is_partial, alias=alias))
            self._done += len(batch)
            self._report()
        return missed

    def _report(self) -> None:
        self._look.report(min(self._done / max(self._expected, 1), 1))


def _present_after(mailbox: Mailbox, cursor: Cursor, status: Status, changed: set[int], held: set[int]) -> set[int]:
    """The UIDs that may be in a folder. CONDSTORE does not say what was removed, but the count says whether any was."""
    before = cursor.status
    arrivals = sum(before.uidnext <= uid < status.uidnext for uid in changed)
    if before.messages + arrivals != status.messages:
        return mailbox.search("ALL")
    return changed | cursor.passed_over | {uid for uid in held if uid < before.uidnext}


def _arrivals_at_most(status: Status, cursor: Cursor | None) -> int:
    if not cursor:
        return status.messages
    return min(status.messages, max(status.uidnext - cursor.status.uidnext, 0))


def _alias(summary: Summary) -> bytes | None:
    return b"gmail:" + summary.gmail_id if summary.gmail_id else None


def _decoded(cursor: bytes | None) -> Cursor | None:
    try:
        return msgspec.msgpack.decode(cursor, type=Cursor) if cursor else None
    except msgspec.DecodeError:
        return None
