"""The rule for labels: nbdesk learns only what the person decided. docs/labels.md has the same as a table.

Reading mail is no decision about it, since people open spam. Nothing here touches the database: an event and the
present label go in, and the new label comes out.
"""

from typing import NamedTuple

from nbdesk.mail.marks import JUNK_MARKS, Mark
from nbdesk.store.occurrences import NO_FOLDER
from nbdesk.store.origins import BY_PERSON, INFERRED, Origin
from nbdesk.workspace.labels.places import Place

_JUNK_MARK_AND_AUTHOR = JUNK_MARKS | Mark.BY_PERSON


class Label(NamedTuple):
    class_name: str | None = None
    origin: Origin = Origin.NOBODY
    folder: int = NO_FOLDER  # the one that gave it
    is_spam: bool = False
    time: int = 0  # in milliseconds; 0 where it is not known

    @property
    def is_decided(self) -> bool:
        """That includes a label which the person cleared."""
        return self.origin != Origin.NOBODY and self.origin not in INFERRED


class Imported(NamedTuple):
    """An import that the person confirmed found it there."""

    place: Place
    marks: int
    by_nbdesk: bool  # its own verdict, or an export, put it there


class Arrived(NamedTuple):
    """It came later, and from no other folder."""

    place: Place
    by_nbdesk: bool


class Moved(NamedTuple):
    """It has appeared in one folder, and is gone from another."""

    left: Place
    place: Place
    time: int  # of its appearing
    by_nbdesk: bool


class Marked(NamedTuple):
    """The person marked it as junk, or as not junk, in their mail program."""

    place: Place
    is_junk: bool


class Kept(NamedTuple):
    """They answered or flagged it in the inbox, or have kept it there, read, for a week."""

    place: Place
    was_answered: bool
    was_called_spam: bool
    is_marked_as_junk: bool = False  # by another filter, since the person's own mark is a label


class Deleted(NamedTuple):
    """It lies in the trash, in a backup, or nowhere."""


class Remapped(NamedTuple):
    """The person gave its folder another class."""

    old_class: str | None
    place: Place
    marks: int
    by_nbdesk: bool
    came_later: bool  # than the first import


# A copy that appears while the original stays is no event.
Event = Imported | Arrived | Moved | Marked | Kept | Deleted | Remapped


def after(label: Label, event: Event) -> Label:
    """A message's label once this has happened to it."""
    match event:
        case Imported():
            return _imported(label, event)
        case Arrived():
            return _arrived(label, event)
        case Moved():
            return _moved(label, event)
        case Marked():
            return _marked(label, event)
        case Kept():
            return _kept(label, event)
        case Deleted():
            return _deleted(label)
        case Remapped():
            return _remapped(label, event)


def _imported(label: Label, event: Imported) -> Label:
    place, marks = event.place, event.marks
    if label.origin in BY_PERSON:
        return label
    if place.is_row:
        if place.class_name is None:
            return Label() if label.origin == Origin.COLUMN else label
        return _of(place, Origin.COLUMN)
    if marks & Mark.BY_PERSON and bool(marks & Mark.JUNK) != place.is_spam:
        return _marked(label, Marked(place, is_junk=bool(marks & Mark.JUNK)))
    # In an inbox, nobody has judged mail that is unread, or that only a filter has marked as junk.
    is_unjudged = place.spares_unread and bool(marks & (Mark.UNREAD | Mark.JUNK))
    if place.class_name is None or is_unjudged or event.by_nbdesk:
        return label
    return _of(place, Origin.FOLDER)


def _arrived(label: Label, event: Arrived) -> Label:
    place = event.place
    says_nothing = place.use in ("inbox", "all", "trash") or place.is_backup or place.class_name is None
    if says_nothing or event.by_nbdesk or label.is_decided:
        return label
    return _of(place, Origin.ARRIVED)


def _moved(label: Label, event: Moved) -> Label:
    left, place = event.left, event.place
    was_labelled_since = label.origin in BY_PERSON and label.time > event.time
    if event.by_nbdesk or place.use == "trash" or was_labelled_since:
        return label
    if place.class_name is None:
        is_rescued = left.is_spam and place.use not in ("spam", "aside")
        if is_rescued and (label.is_spam or label.class_name is None):
            return Label(place.good_class, Origin.MOVED, place.folder)
        return label
    # Between two folders of one class, as in archiving, a move says nothing against a finer class such as receipts.
    is_of_finer_class = label.origin in BY_PERSON and label.class_name is not None and label.is_spam == place.is_spam
    if left.class_name == place.class_name and is_of_finer_class:
        return label
    if label.is_decided and label.class_name == place.class_name:
        return label
    return _of(place, Origin.MOVED)


def _marked(label: Label, event: Marked) -> Label:
    place = event.place
    if not place.gives_labels:
        return label
    if label.class_name is not None and label.is_spam == event.is_junk:
        return label if label.is_decided else label._replace(origin=Origin.MARKED, folder=place.folder)
    if place.class_name is not None and place.is_spam == event.is_junk:
        return _of(place, Origin.MARKED)
    return Label(place.spam_class if event.is_junk else place.good_class, Origin.MARKED, place.folder, event.is_junk)


def _kept(label: Label, event: Kept) -> Label:
    if label.origin != Origin.NOBODY or event.was_called_spam or event.place.class_name is None:
        return label
    if event.was_answered:
        return _of(event.place, Origin.ANSWERED)
    return label if event.is_marked_as_junk else _of(event.place, Origin.KEPT)


def _deleted(label: Label) -> Label:
    return Label() if label.origin in INFERRED and not label.is_spam else label


def _remapped(label: Label, event: Remapped) -> Label:
    place = event.place
    is_folders_own = label.class_name == event.old_class or label.folder == place.folder
    if label.class_name is not None and is_folders_own and label.origin not in (Origin.USER, Origin.MARKED):
        return Label() if place.class_name is None else _of(place, label.origin)
    if event.came_later and place.use in ("inbox", "all", "trash"):
        return label
    return _imported(label, Imported(place, event.marks, event.by_nbdesk))


def _of(place: Place, origin: Origin) -> Label:
    return Label(place.class_name, origin, place.folder, place.is_spam)


def is_persons_mark(marks: int, earlier_marks: int | None, place: Place) -> bool:
    """Whether the person, and not another filter, has just set a junk mark. `earlier_marks` is None for new mail."""
    if not marks & JUNK_MARKS:
        return False
    if marks & Mark.BY_PERSON:
        return earlier_marks is None or marks & _JUNK_MARK_AND_AUTHOR != earlier_marks & _JUNK_MARK_AND_AUTHOR
    if earlier_marks is None or not marks & JUNK_MARKS & ~earlier_marks:  # It was delivered so, or is no news.
        return False
    reverses_a_mark = bool(earlier_marks & JUNK_MARKS)
    if reverses_a_mark or not marks & Mark.MAYBE_BY_FILTER:
        return True
    # Filters mark mail before it is read, and leave the junk folder alone.
    if marks & Mark.NOT_JUNK:
        return bool(earlier_marks & Mark.READ) or place.use == "spam"
    return bool(marks & Mark.READ)
