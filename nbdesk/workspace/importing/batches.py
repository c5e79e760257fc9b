"""From the changes that sources report to batches, in which it is known which messages are new."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from nbdesk.mail.identity import Examined, examine
from nbdesk.mail.marks import Mark
from nbdesk.mail.record import Original, Record, Skipped
from nbdesk.mail.sources.interface import Change, Finished, Found, FoundAgain
from nbdesk.store import messages
from nbdesk.store.database import Connection, Database
from nbdesk.workspace.importing.records import is_numbers
from nbdesk.workspace.parsing import parallel

Sourced = tuple[int, Change]  # with the number of its source


class Sighting(Struct, frozen=True, gc=False):
    """A message in one place."""

    source: int
    part: str
    record: Record  # empty where the source knew it by an alias, which then stands as its digest
    examined: Examined
    may_complete: bool = False


@dataclass(frozen=True)
class Batch:
    sightings: list[Sighting]
    unknown: list[Sighting]  # those that were not stored when the batch was made; only they are parsed
    others: list[Sourced]  # the changes that are no messages


def batches(database: Database, changes: Iterable[Sourced], holds_numbers: bool) -> Iterator[Batch]:
    noting_reads: set[tuple[int, str]] = set()  # the mailboxes in which a message has been seen marked as read
    for some in parallel.batched(_with_their_ends(changes), _original_of):
        sightings: list[Sighting] = []
        others: list[Sourced] = []
        for source, change in chain.from_iterable(some):
            if isinstance(change, FoundAgain):
                record = Record(b"", change.folder, change.place)
                sightings.append(Sighting(source, change.part, record, Examined(change.alias, change.marks)))
            elif not isinstance(change, Found):
                others.append((source, change))
            elif is_numbers(change.record.content) == holds_numbers:
                examined = examine(change.record)
                if examined.marks & Mark.READ:
                    noting_reads.add((source, change.part))
                elif not examined.marks and not examined.tags and (source, change.part) in noting_reads:
                    # New mail in an mbox has no Status header until a mail program has seen it.
                    examined = replace(examined, marks=int(Mark.UNREAD))
                sightings.append(Sighting(source, change.part, change.record, examined, change.may_complete))
            else:
                where = change.part.partition("/")[2] or change.record.folder or f"row {change.record.place}"
                others.append((source, Skipped(where, "no numbers" if holds_numbers else "no text")))
        with database.reading() as db:
            known = ids_of(db, [one.examined for one in sightings])
        unknown = [one for one in sightings if one.record.content and one.examined.digest not in known]
        yield Batch(sightings, unknown, others)


def ids_of(db: Connection, examined: Sequence[Examined]) -> dict[bytes, int]:
    """The stored messages among these, by digest. A large message is the same with or without its attachments."""
    digests = [one.digest for one in examined]
    ids = messages.ids_of(db, digests)
    heads = {one.head_digest: one.digest for one in examined if one.head_digest and one.digest not in ids}
    ids.update((heads[head], id_) for head, id_ in messages.ids_of(db, list(heads)).items())
    return ids | messages.ids_by_alias(db, [digest for digest in digests if digest not in ids])


def _with_their_ends(changes: Iterable[Sourced]) -> Iterator[list[Sourced]]:
    """Each change, with the end of its part if that comes next. Else a Maildir's batches would be half full."""
    held: list[Sourced] = []
    for sourced in changes:
        if isinstance(sourced[1], Finished):
            yield [*held, sourced]
            held = []
        else:
            if held:
                yield held
            held = [sourced]
    if held:
        yield held


def _original_of(group: list[Sourced]) -> Original:
    _, change = group[0]
    return change.record.content if isinstance(change, Found) else b""
