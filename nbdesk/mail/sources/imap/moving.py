"""Moves messages so that a failure at any step loses none.

Neither EXPUNGE without UIDs nor CLOSE is ever sent: both destroy whatever another program has marked as deleted.
"""

from collections.abc import Collection, Iterator, Sequence

from nbdesk.mail.sources.imap import syntax
from nbdesk.mail.sources.imap.connection import Connection, Reply
from nbdesk.mail.sources.imap.errors import Refused
from nbdesk.mail.sources.imap.folder_list import Naming, ServerFolder, list_folders
from nbdesk.mail.sources.imap.mailbox import Mailbox, in_batches
from nbdesk.mail.sources.imap.syntax import quoted, uid_set

MOST_MOVED_AT_ONCE = 100


def find_or_create(connection: Connection, naming: Naming, name: str) -> ServerFolder:
    folders = list_folders(connection, naming)
    for listed in folders:
        if listed.folder.name == name:
            return listed
    for wire_name in naming.wire_names_for(name):
        reply = connection.send("CREATE", quoted(wire_name))
        if reply.is_ok:
            connection.send("SUBSCRIBE", quoted(wire_name))  # Many mail programs show only subscribed folders.
            break
    # Another program may have been quicker, or the server may take "bills" and "Bills" for one name.
    alike = [one for one in list_folders(connection, naming) if one.folder.name.casefold() == name.casefold()]
    exact = [one for one in alike if one.folder.name == name]
    if alike:
        return (exact or alike)[0]
    if reply.is_ok:
        raise Refused(f"{connection.host} did not create a folder under the name {name!r}.")
    raise connection.refusal(reply, f"create the folder {name!r}")


def move(mailbox: Mailbox, uids: Sequence[int], target: ServerFolder) -> Iterator[set[int]]:
    """Gives the UIDs that have been moved, some at a time."""
    _require_removable(mailbox)
    attempt = _move if mailbox.connection.has("MOVE") else _copy_and_remove
    for some in in_batches(uids, MOST_MOVED_AT_ONCE):
        waiting = mailbox.present(some)
        while waiting:
            reply, moved = attempt(mailbox, waiting, target.wire_name)
            if moved:
                yield moved
            # A server refuses the whole batch when another program has just taken one of its messages.
            remaining = mailbox.present(waiting - moved)
            if remaining and reply.is_ok:
                raise Refused(f"{mailbox.connection.host} did not confirm a move, so the mail was left where it was.")
            if remaining == waiting:
                raise mailbox.connection.refusal(reply, f"move mail to {target.folder.name!r}")
            waiting = remaining


def remove(mailbox: Mailbox, uids: Collection[int]) -> None:
    """Only for messages whose copies are known to have arrived. Needs UIDPLUS."""
    action = "remove mail that it had copied, which now lies in both folders"
    mailbox.connection.require(mailbox.send("STORE", uid_set(uids), "+FLAGS.SILENT", "(\\Deleted)"), action)
    mailbox.connection.require(mailbox.send("EXPUNGE", uid_set(uids)), action)


def _require_removable(mailbox: Mailbox) -> None:
    """Else a copy would be made, and the original would stay."""
    opened = mailbox.open()
    permanent_flags = b" ".join(opened.lines("PERMANENTFLAGS")).lower()
    may_delete = not permanent_flags or b"\\deleted" in permanent_flags
    if "READ-ONLY" in opened.untagged or not (may_delete or mailbox.connection.has("MOVE")):
        raise Refused(f"{mailbox.connection.host} does not allow mail to be taken out of that folder.")


def _move(mailbox: Mailbox, uids: set[int], target: bytes) -> tuple[Reply, set[int]]:
    reply = mailbox.send("MOVE", uid_set(uids), quoted(target))
    if reply.lines("COPYUID"):
        copied = _copied(reply, uids)
    elif reply.is_ok:  # Not every server says which it has moved.
        copied = uids
    else:
        copied = set()
    if not reply.is_ok and mailbox.present(copied):
        raise mailbox.connection.refusal(reply, "remove mail that it had copied, which now lies in both folders")
    return reply, copied - mailbox.present(copied)


def _copy_and_remove(mailbox: Mailbox, uids: set[int], target: bytes) -> tuple[Reply, set[int]]:
    reply = mailbox.send("COPY", uid_set(uids), quoted(target))
    copied = _copied(reply, uids) if reply.is_ok else set()
    if copied:
        remove(mailbox, copied)
    return reply, copied


def _copied(reply: Reply, uids: set[int]) -> set[int]:
    """COPYUID gives the target's UIDVALIDITY, the UIDs of the originals, and those of the copies."""
    copied: set[int] = set()
    for line in reply.lines("COPYUID"):
        try:
            _, originals, _ = line.split()
            copied |= syntax.among(uids, originals)
        except ValueError:
            continue
    return copied
