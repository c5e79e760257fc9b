"""What has happened to a message, worked out from where it lies and where it has left."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from nbdesk.mail.folder_names import use_of
from nbdesk.mail.marks import NOT_KNOWN, Mark
from nbdesk.store.moves import StoredMove
from nbdesk.store.occurrences import Occasion, Occurrence
from nbdesk.workspace.labels import rule
from nbdesk.workspace.labels.places import Places, class_hash

# The two halves of a move may be seen some looks apart. A copy that is older than this is no half of one.
MOST_MILLISECONDS_BETWEEN_HALVES = 2 * 24 * 60 * 60 * 1000


@lru_cache(maxsize=4096)
def _placing_tags(tags: str) -> frozenset[str]:
    return frozenset(tag for tag in tags.splitlines() if use_of(tag) != "state")


def is_same_place(one: Occurrence, other: Occurrence) -> bool:
    """Gmail's labels place a message too, but for those such as Opened and Starred."""
    return one.folder == other.folder and _placing_tags(one.tags) == _placing_tags(other.tags)


@dataclass(frozen=True)
class History:
    """All that is known of where one message lies and lay."""

    places: Places
    occurrences: Sequence[Occurrence]
    occasions: dict[int, Occasion]  # by the folders in which it has just appeared
    earlier_marks: int  # as they were when it was last settled
    was_deleted: bool
    exported_to: int  # the hash of the folder that an export put it in
    own_move: StoredMove | None  # the last that nbdesk tried

    @cached_property
    def present(self) -> list[Occurrence]:
        return [one for one in self.occurrences if one.departed is None]

    @cached_property
    def outside_trash(self) -> list[Occurrence]:
        return [one for one in self.present if self.places.of(one).use != "trash"]

    @cached_property
    def marks(self) -> int:
        """Those of all its copies."""
        if not self.present:
            return self.earlier_marks
        marks = 0
        for one in self.present:
            marks |= one.marks
        return marks

    @cached_property
    def departures(self) -> list[Occurrence]:
        """From the folders to which it has not come back."""
        gone = [one for one in self.occurrences if one.departed is not None]
        return [one for one in gone if not any(is_same_place(one, other) for other in self.present)]

    @cached_property
    def move(self) -> tuple[Occurrence, Occurrence] | None:
        """Where it has left and where it has appeared, if the two make a move."""
        if not self.departures:
            return None
        filed = [one for one in self.present if not self.places.of(one).is_backup]
        for reading in sorted({one.arrived for one in filed}, reverse=True):
            arrival = self.places.speaking_for([one for one in filed if one.arrived == reading])
            left = [one for one in self.departures if self._are_halves_of_a_move(one, arrival)]
            if left:
                return self.places.speaking_for(left), arrival
        return None

    @cached_property
    def spent_departures(self) -> list[Occurrence]:
        """Those that can be no half of a later move."""
        waiting = [] if self.move else self.departures
        return [one for one in self.occurrences if one.departed is not None and one not in waiting]

    @cached_property
    def newcomer(self) -> tuple[Occurrence, Occasion] | None:
        """The place in which it was just imported or delivered, as against copied."""
        fresh = [one for one in self.present if self.occasions.get(one.folder)]
        if not fresh:
            if self.was_deleted and self.outside_trash and not self.move:  # It was missed for a moment.
                return self.places.speaking_for(self.outside_trash), Occasion.ARRIVED
            return None
        found = self.places.speaking_for(fresh)
        occasion, source = self.occasions[found.folder], self.places.folders[found.folder].source
        if occasion == Occasion.ARRIVED and any(one.arrived < found.arrived for one in self.occurrences):
            return None
        rivals = [one for one in self.present if found.is_row or self.places.folders[one.folder].source == source]
        best = self.places.speaking_for(rivals)
        return (found, occasion) if self.places.of(found).rank <= self.places.of(best).rank else None

    def events(self) -> list[rule.Event]:
        events: list[rule.Event] = []
        if self.move:
            left, arrival = self.move
            is_ours = self.is_own_move(arrival) or self._is_echo(left, arrival) or self._came_with_export(arrival)
            events.append(rule.Moved(self.places.of(left), self.places.of(arrival), arrival.arrived, is_ours))
        elif self.newcomer:
            found, occasion = self.newcomer
            place, by_nbdesk = self.places.of(found), self.is_by_nbdesk(found)
            is_import = occasion == Occasion.IMPORTED
            events.append(rule.Imported(place, found.marks, by_nbdesk) if is_import else rule.Arrived(place, by_nbdesk))
        if self.present and self._has_known_marks:
            place = self.places.of(self.places.speaking_for(self.present))
            if rule.is_persons_mark(self.marks, self.earlier_marks, place):
                events.append(rule.Marked(place, is_junk=self._is_marked_as_junk))
        if self._is_thrown_away and not self.was_deleted:
            events.append(rule.Deleted())
        return events

    def is_by_nbdesk(self, one: Occurrence) -> bool:
        return bool(one.by_nbdesk) or self._is_export_folder(one) or self.is_own_move(one)

    def is_own_move(self, one: Occurrence) -> bool:
        return self.own_move is not None and self._lies_in(one, self.own_move.possible_folders, self.own_move.source)

    def _is_echo(self, left: Occurrence, arrival: Occurrence) -> bool:
        """A mirror may show nbdesk's move late, even after its undo or a rescue.

        If the move is the person's after all, it teaches once it shows in the source in which nbdesk moved the message.
        """
        move = self.own_move
        if move is None or move.source in (self.places.folders[one.folder].source for one in (left, arrival)):
            return False
        is_followed = any(source.number == move.source and source.followed for source in self.places.catalog.sources)
        return is_followed and self._lies_in(arrival, [move.from_folder, move.to_folder], move.source)

    def _lies_in(self, one: Occurrence, names: Sequence[str], source: int) -> bool:
        return any(self.places.is_called(self.places.folders[one.folder], name, source) for name in names)

    @property
    def _is_thrown_away(self) -> bool:
        """A copy in a backup does not keep a message whose original has gone."""
        if not self.outside_trash:
            return True
        return bool(self.departures) and all(self.places.of(one).is_backup for one in self.outside_trash)

    @property
    def _has_known_marks(self) -> bool:
        """Marks that were set before the import are weighed by the rule for imports."""
        return self.earlier_marks != NOT_KNOWN and Occasion.IMPORTED not in self.occasions.values()

    @property
    def _is_marked_as_junk(self) -> bool:
        """Where copies disagree, the newer mark counts."""
        new_marks = self.marks & ~self.earlier_marks
        return bool(new_marks & Mark.JUNK) or not self.marks & Mark.NOT_JUNK

    def _are_halves_of_a_move(self, left: Occurrence, arrival: Occurrence) -> bool:
        if left.is_row or left.departed is None or arrival.arrived <= left.arrived:
            return False
        # All Mail holds whatever is neither junk nor trash, so a copy there is no sign that the person filed it.
        if self.places.of(arrival).use == "all" and self.places.of(left).use not in ("spam", "trash"):
            return False
        if abs(arrival.arrived - left.departed) <= MOST_MILLISECONDS_BETWEEN_HALVES:
            return True
        source = self.places.folders[arrival.folder].source
        older = [one for one in self.present if one.arrived < arrival.arrived]
        was_nowhere = not any(self.places.folders[one.folder].source == source for one in older)
        return arrival.arrived > left.departed and was_nowhere

    def _is_export_folder(self, one: Occurrence) -> bool:
        if not self.exported_to:
            return False
        names = self.places.folders[one.folder].name.rpartition("/")[2], self.places.of(one).class_name or ""
        return self.exported_to in map(class_hash, names)

    def _came_with_export(self, one: Occurrence) -> bool:
        """A move into a folder that merely has the name of an exported one teaches, as any move does."""
        return self._is_export_folder(one) and one.arrived == self.places.folders[one.folder].first_seen
