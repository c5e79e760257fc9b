"""Stores batches, within one transaction."""

from collections import Counter
from functools import cache

import numpy as np
from msgspec.structs import replace

from nbdesk.arrays import Indices
from nbdesk.mail.marks import Mark
from nbdesk.mail.record import Skipped
from nbdesk.mail.sources.interface import Finished, Headed, Left, Listed, Marked, Unsteady, Vanished
from nbdesk.mail.sources.locations import legible
from nbdesk.store import blocks, folders, ledger, messages, occurrences, source_parts
from nbdesk.store.database import advance
from nbdesk.store.messages import Home
from nbdesk.store.occurrences import NO_FOLDER, Occasion, Occurrence, Whereabouts
from nbdesk.store.origins import BY_PERSON
from nbdesk.text.block import Block, are_counts
from nbdesk.workspace.catalog import MODELS, Content, plain
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.importing.batches import Batch, Sighting, Sourced, ids_of
from nbdesk.workspace.importing.reading import Reading
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.labels import rule, settle, stored_labels
from nbdesk.workspace.labels.events import is_same_place
from nbdesk.workspace.labels.places import Place, Places
from nbdesk.workspace.parsing.batch import Parsed

Identified = tuple[int, Sighting]  # with the id of its message


class BatchWriter:
    def __init__(self, editor: Editor, reading: Reading) -> None:
        self.receipt = Receipt()
        self.spellings: Counter[str] = Counter()  # of the class names that new messages were given
        self._editor, self._db, self._reading = editor, editor.change.db, reading
        db = self._db
        self._part = cache(lambda source, name: source_parts.enrol(db, source, name))
        self._folder = cache(lambda source, name: folders.enrol(db, source, name, reading.arrival_time(source)))

    def write(self, batch: Batch, parsed: Parsed) -> None:
        for source, change in batch.others:
            if isinstance(change, Listed):
                folders.note_listing(self._db, source, change.folders, self._reading.arrival_time(source))
        if batch.sightings:
            for source, name in {(one.source, one.record.folder): None for one in batch.sightings}:
                self._folder(source, name)
            places = Places(self._db, self._editor.catalog)
            new, known = self._store_messages(batch, parsed)
            self._note_new(places, new)
            self._note_known(places, known)
            self._replace_halves([*new, *known])
        self._note_others(batch.others)
        advance(self._db, "filings")

    def _store_messages(self, batch: Batch, parsed: Parsed) -> tuple[list[Identified], list[Identified]]:
        """Gives the first sighting of each new message, and the other sightings."""
        ids = ids_of(self._db, [one.examined for one in batch.sightings])
        refused = {batch.unknown[row].examined.digest: reason for row, reason in parsed.refusals.items()}
        first_rows: dict[bytes, int] = {}
        for row, one in enumerate(batch.unknown):
            digest = one.examined.digest
            if digest not in ids and digest not in refused and digest not in first_rows:
                first_rows[digest] = row
        if first_rows:
            added = self._add(batch.unknown, parsed, list(first_rows.values()))
            ids.update(zip(first_rows, added.tolist(), strict=True))
        aliases = {
            alias: ids[one.examined.digest]
            for one in batch.sightings
            if one.record.alias or one.examined.head_digest
            for alias in (one.record.alias, one.examined.head_digest)
            if alias and one.examined.digest in ids
        }
        messages.add_aliases(self._db, aliases)
        ids.update(aliases)

        new, known = [], []
        for one in batch.sightings:
            digest = one.examined.digest
            if digest not in ids:
                self.receipt.skip(f"{one.record.folder}, at {one.record.place:,}", refused.get(digest, "removed"))
            elif first_rows.pop(digest, None) is None:
                known.append((ids[digest], one))
            else:
                new.append((ids[digest], one))
        self.receipt.read += len(new)
        self.receipt.duplicates += sum(self._reading.is_import or not one.may_complete for _, one in known)
        return new, known

    def _add(self, unknown: list[Sighting], parsed: Parsed, rows: list[int]) -> Indices:
        """Store these rows of a parsed batch, and give their ids."""
        db, editor, new = self._db, self._editor, [unknown[row] for row in rows]
        homes = [Home(one.source, one.record.folder, "\n".join(one.examined.tags)) for one in new]
        digests, taken = [one.examined.digest for one in new], np.array(rows)
        ids = messages.add(db, digests, [parsed.encoded[row] for row in rows], homes)
        blocks.append(db, int(ids[0]), parsed.block.take(taken))
        halves = np.frombuffer(b"".join(digests), "<u8").reshape(len(digests), -1)
        ledger.write(db, "fingerprint", ids, halves[:, 0])
        ledger.write(db, "stored", ids, True)
        for name, values in parsed.facts.items():
            ledger.write(db, name, ids, values[taken])
        editor.change.set("shown", ids, True)
        if len(parsed.block.values):
            for source in map(editor.catalog.source_numbered, {one.source for one in new}):
                editor.put(replace(source, content=max(source.content, _content(parsed.block), key=list(MODELS).index)))
        return ids

    def _note_new(self, places: Places, new: list[Identified]) -> None:
        occasions, called_spam, arrivals = [], [], []
        occurrence_of: dict[int, Occurrence] = {}
        for ids, one in _alike(new):
            occurrence = self._occurrence(ids[0], one)
            place = places.of(occurrence)
            occasion = self._occasion_of_new(one, place)
            if verdict := one.examined.sorted_as:
                if occasion == Occasion.ARRIVED or _is_filed_by_verdict(places, place, verdict):
                    occurrence = replace(occurrence, by_nbdesk=True)
                    if place.class_name is not None:
                        self.receipt.unconfirmed += len(ids)
                if places.is_spam(verdict):
                    called_spam += ids
            if place.spelling:
                self.spellings[place.spelling] += len(ids)
            if occurrence.arrived:
                arrivals += ids
            occurrence_of |= dict.fromkeys(ids, occurrence)
            if occasion == Occasion.ARRIVED and places.folders[occurrence.folder].first_seen == self._reading.number:
                # The folder may yet prove to be an old one under a new name, so the label waits for the reading's end.
                occurrences.unsettle(self._db, [(id_, occurrence.folder, occasion) for id_ in ids])
                occasion = Occasion.CHANGED
            occasions.append((ids, occurrence, occasion))
        found = [(occurrence_of[id_], self._whereabouts(id_, one)) for id_, one in new]
        occurrences.note(self._db, self._reading.number, found)
        ledger.write(self._db, "called_spam", np.array(sorted(called_spam), np.intp), True)
        ledger.write(self._db, "arrived_at", np.array(sorted(arrivals), np.intp), self._reading.number)
        settle.settle_new(self._editor, places, occasions, self._reading.is_import)

    def _occasion_of_new(self, one: Sighting, place: Place) -> Occasion:
        """To import a source again confirms its labels, but for what has come to an inbox since."""
        if self._reading.is_first_import(one.source) or place.is_row:
            return Occasion.IMPORTED
        if not self._reading.is_import:
            return Occasion.ARRIVED
        is_one_class = self._editor.catalog.source_numbered(one.source).labelling.kind == "one"
        is_mere_list = is_one_class and not one.examined.marks & (Mark.READ | Mark.UNREAD)  # as a corpus is
        return Occasion.ARRIVED if place.use in ("inbox", "all") and not is_mere_list else Occasion.IMPORTED

    def _note_known(self, places: Places, known: list[Identified]) -> None:
        if not known:
            return
        ids = np.unique([id_ for id_, _ in known])
        self._editor.change.set("shown", ids, True)
        stored = occurrences.of(self._db, ids)
        has_rows = any(one.record.cells for _, one in known)
        labels = stored_labels.read(self._editor, ids) if has_rows else {}
        dropped = set(ids[ledger.read(self._db, "dropped", ids)].tolist())
        found, retagged, unsettled = [], [], []
        for id_, one in known:
            occurrence = self._occurrence(id_, one)
            earlier = _same_stay(stored[id_], occurrence, self._reading.number)
            if earlier:
                occurrence = replace(occurrence, arrived=earlier[0].arrived, by_nbdesk=bool(earlier[0].by_nbdesk))
            elif one.examined.sorted_as:
                is_filed = _is_filed_by_verdict(places, places.of(occurrence), one.examined.sorted_as)
                occurrence = replace(occurrence, by_nbdesk=is_filed)
            if occurrence.is_row:
                if earlier != [occurrence] or id_ in dropped or _would_relabel(labels[id_], places.of(occurrence)):
                    unsettled.append((id_, occurrence.folder, Occasion.IMPORTED))
            elif not earlier and self._reading.is_first_import(one.source):
                unsettled.append((id_, occurrence.folder, Occasion.IMPORTED))
            elif not earlier:
                unsettled.append((id_, occurrence.folder, Occasion.ARRIVED))
            elif earlier != [occurrence]:
                unsettled.append((id_, NO_FOLDER, Occasion.CHANGED))
            found.append((occurrence, self._whereabouts(id_, one)))
            if not earlier and any(other.folder == occurrence.folder for other in stored[id_]):
                retagged.append(found[-1])
        occurrences.note_retagged(self._db, self._reading.number, retagged)
        occurrences.note(self._db, self._reading.number, found)
        occurrences.unsettle(self._db, unsettled)

    def _replace_halves(self, identified: list[Identified]) -> None:
        """A message that was read while it was half written gives way to the whole one, which takes its label."""
        for id_, one in identified:
            if not one.may_complete:
                continue
            for half in occurrences.take_out(self._db, self._part(one.source, one.part), one.record.place, but=id_):
                if not occurrences.of(self._db, [half]):
                    label = stored_labels.read(self._editor, np.array([half]))[half]
                    # What its folder gave is void if the header with nbdesk's own verdict had yet to come.
                    if label.origin in BY_PERSON or (label.is_decided and not one.examined.sorted_as):
                        stored_labels.write(self._editor, {id_: label})
                    ledger.write(self._db, "dropped", np.array([half]), True)

    def _note_others(self, others: list[Sourced]) -> None:
        db, reading = self._db, self._reading
        cursors, read_whole, vanished = {}, [], []
        for source, change in others:
            match change:
                case Finished(part, cursor, was_read_whole):
                    cursors[self._part(source, part)] = cursor
                    if was_read_whole:
                        read_whole.append(self._part(source, part))
                case Vanished(part):
                    vanished.append(self._part(source, part))
                case Marked(part, marks):
                    occurrences.note_marks(db, self._part(source, part), marks)
                case Left(part, places):
                    occurrences.note_left(db, reading.number, self._part(source, part), places)
                case Headed(part, header):
                    entry = self._editor.catalog.source_numbered(source)
                    self._editor.put(replace(entry, headers=entry.headers | {legible(part): header}))
                case Skipped(where, reason):
                    self.receipt.skip(where, reason)
                case Unsteady(name) if reading.is_import:  # A followed source is read again without remark.
                    self.receipt.changed.append(name)
        occurrences.note_missed(db, reading.number, read_whole + vanished)
        source_parts.set_cursors(db, cursors | dict.fromkeys(vanished))
        source_parts.delete(db, vanished)

    def _occurrence(self, id_: int, one: Sighting) -> Occurrence:
        return Occurrence(
            message=id_,
            folder=self._folder(one.source, one.record.folder),
            tags="\n".join(one.examined.tags),
            value=one.record.label,
            is_row=bool(one.record.cells),
            marks=one.examined.marks,
            by_nbdesk=False,
            arrived=self._reading.arrival_time(one.source),
        )

    def _whereabouts(self, id_: int, one: Sighting) -> Whereabouts:
        return Whereabouts(id_, self._part(one.source, one.part), one.record.place, one.record.cells)


def _alike(new: list[Identified]) -> list[tuple[list[int], Sighting]]:
    """Groups of messages that differ in nothing that bears on a label, each with one sighting to stand for all."""
    groups: dict[tuple[object, ...], tuple[list[int], Sighting]] = {}
    for id_, one in new:
        record, noted = one.record, one.examined
        key = one.source, record.folder, record.label, bool(record.cells), noted.tags, noted.marks, noted.sorted_as
        if key not in groups:
            groups[key] = [], one
        groups[key][0].append(id_)
    return list(groups.values())


def _same_stay(stored: list[Occurrence], found: Occurrence, reading: int) -> list[Occurrence]:
    """Its earlier occurrences in this place, if it has stayed there or was only missed for a while.

    Mail that lay elsewhere while it was away has arrived anew.
    """
    here = [one for one in stored if is_same_place(one, found)]
    present = [one for one in here if one.departed is None]
    if present or not here:
        return present
    left_at = max(one.departed or 0 for one in here)
    lay_elsewhere = any(one.departed is None or one.departed > left_at for one in stored)
    return [] if lay_elsewhere and left_at < reading else here


def _would_relabel(label: rule.Label, row: Place) -> bool:
    """Most rows of a table that is imported again are as they were, and need no settling."""
    return stored_labels.differ(label, rule.after(label, rule.Imported(row, marks=0, by_nbdesk=False)))


def _is_filed_by_verdict(places: Places, place: Place, verdict: str) -> bool:
    """Whether the verdict that `filter` stamped on a message may be why it lies there, or speaks against its class."""
    if places.is_spam(verdict):
        return place.is_spam or place.use in ("spam", "inbox")
    found = places.catalog.find_class(verdict, or_former=True)
    return plain(found.name if found else verdict) == plain(place.class_name or "")


def _content(block: Block) -> Content:
    if (block.values < 0).any():
        return "numbers"
    return "counts" if are_counts(block.values) else "amounts"
