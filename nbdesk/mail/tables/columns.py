"""Which column of a table holds what."""

from msgspec import Struct

from nbdesk.errors import NbdeskError
from nbdesk.mail.tables import headings
from nbdesk.mail.tables.column_profile import FEW, ColumnProfile

_MAX_NAMED = 12  # columns that a refusal lists
_MAX_NAME_CHARS = 40  # of each of those
_LONGEST_REMARK = 30  # characters, on average
_WIDE = 100  # From here on, a column called "class" or "date" may well count that word.


class Columns(Struct, frozen=True):
    """Columns by name, in any letter case, or by position from 1. None or () is to be found; "" is none."""

    text: tuple[str, ...] = ()
    subject: str | None = None
    sender: str | None = None
    date: str | None = None
    label: str | None = None
    numbers: tuple[str, ...] = ()


class ColumnsToScore(Columns, frozen=True):
    """A table can be scored without its labels, so a label column that is unclear is taken for none."""


class AmbiguousColumns(NbdeskError):
    """The user has to choose between columns."""


class Layout(Struct, frozen=True):
    text: tuple[ColumnProfile, ...] = ()
    numbers: tuple[ColumnProfile, ...] = ()
    subject: ColumnProfile | None = None  # in a table of numbers, the id
    sender: ColumnProfile | None = None
    sender_name: ColumnProfile | None = None
    recipients: ColumnProfile | None = None
    date: ColumnProfile | None = None
    label: ColumnProfile | None = None

    def columns(self) -> Columns:
        subject, sender, date, label = (
            column.name if column else "" for column in (self.subject, self.sender, self.date, self.label)
        )
        text, numbers = (tuple(column.name for column in group) for group in (self.text, self.numbers))
        return Columns(text, subject, sender, date, label, numbers)


def lay_out(columns: list[ColumnProfile], chosen: Columns, file: str) -> Layout:
    """Follows the user's choices, and finds the other columns by their names and contents."""
    if len(columns) >= _WIDE:
        for column in columns[2:-1]:
            if column.role and column.is_numeric and column.heading.islower():
                column.role = None
    text = [_pick(columns, name, file) for name in chosen.text if name]
    numbers = [_pick(columns, name, file) for name in chosen.numbers if name]
    single = {"subject": chosen.subject, "sender": chosen.sender, "date": chosen.date, "label": chosen.label}
    picked = {role: _pick(columns, name, file) for role, name in single.items() if name}
    if text and numbers:
        raise NbdeskError(f"Choose either text or number columns of {file}: one model cannot learn from both.")
    if "label" in picked and picked["label"] in text + numbers:
        raise NbdeskError(f"The column “{picked['label'].name}” of {file} cannot be both the label and evidence.")
    taken = {*text, *numbers, *picked.values()}
    free = [column for column in columns if column not in taken]

    def take(role: str) -> ColumnProfile | None:
        if single.get(role) is not None:
            return picked.get(role)
        for column in free:
            if column.role == role and (not column.is_numeric or (role == "date" and column.holds_dates)):
                free.remove(column)
                return column
        return None

    subject, sender, sender_name, recipients, date = map(
        take, ("subject", "sender", "sender name", "recipients", "date")
    )
    if not chosen.text and not numbers:
        text = _text(_without_class_names(free), file)
    subject_is_text = subject is not None and (subject.is_prose or not _mostly_numbers(free))
    of_numbers = bool(numbers) or not (text or subject_is_text)
    free = [column for column in free if column not in text]
    labels = [picked["label"]] if "label" in picked else _labels(free, len(columns), of_numbers)
    is_label_unclear = len(labels) > 1 and chosen.label is None
    if is_label_unclear and not isinstance(chosen, ColumnsToScore):
        raise AmbiguousColumns(f"Choose the label column of {file}: it could be {_listed(labels, 'or')}.")
    label = labels[0] if labels and chosen.label != "" and not is_label_unclear else None
    if label and chosen.label is None:
        label = _spelled_out(label, free)
    if not of_numbers:
        if subject and "subject" not in picked and any(subject.classes == column.classes for column in labels):
            subject = None
        return Layout(
            tuple(text), (), subject, sender, None if chosen.sender == "" else sender_name, recipients, date, label
        )
    numbers = numbers or [column for column in free if _is_evidence(column, labels)]
    if not numbers:
        raise AmbiguousColumns(f"Choose the text column of {file}: none of {_listed(columns, 'and')} reads as text.")
    if chosen.subject is None:
        subject = subject or next((column for column in free if column.is_id and column not in labels), None)
    return Layout(numbers=tuple(numbers), subject=subject, date=date, label=label)


def _pick(columns: list[ColumnProfile], name: str, file: str) -> ColumnProfile:
    wanted = " ".join(name.split())
    found = [column for column in columns if column.name == wanted]
    found += [column for column in columns if column.name.casefold() == wanted.casefold()]
    found += [column for column in columns if str(column.index + 1) == wanted]
    if not found:
        raise NbdeskError(f"{file} has no column “{name}”; it has {_listed(columns, 'and')}.")
    return found[0]


def _without_class_names(free: list[ColumnProfile]) -> list[ColumnProfile]:
    """Long names of classes read as prose. They are no text as long as another column can be the evidence."""
    labels = [column for column in free if column.role == "label"]
    others = [column for column in free if not _holds_class_names(column, labels)]
    has_evidence = any(column.is_prose for column in others) or _has_measurements(others)
    return others if has_evidence else free


def _holds_class_names(column: ColumnProfile, labels: list[ColumnProfile]) -> bool:
    """A few texts that recur are still texts under a text's name, or if another column gives their classes."""
    if not column.names_classes or (column.role == "text" and headings.is_exact(column.heading)):
        return False
    return not labels or any(column.repeats(label) for label in labels)


def _has_measurements(columns: list[ColumnProfile]) -> bool:
    numbers = [column for column in columns if column.is_numeric and not column.is_id and column.role is None]
    return len(numbers) > 1 or any(not column.is_categorical for column in numbers)


def _spelled_out(label: ColumnProfile, free: list[ColumnProfile]) -> ColumnProfile:
    """Where the label is a number and another column gives each number a name, the names are the label."""
    if not label.is_numeric or len(label.filled) < 2 * label.class_count:
        return label
    names = [column for column in free if not (column.is_numeric or column.holds_addresses or column.is_stray)]
    names = [column for column in names if len(column.filled) >= len(label.filled)]
    return next((column for column in names if column.repeats(label) and label.repeats(column)), label)


def _text(free: list[ColumnProfile], file: str) -> list[ColumnProfile]:
    """The text column, if any: prose under a text's name, else either of those, else varied words in a narrow table.

    Of several, one that is three times as long as the others wins.
    """
    named = [column for column in free if column.role == "text" and not column.is_numeric]
    named = [column for column in named if column.is_prose or not column.holds_addresses]
    found = [column for column in named if column.is_prose]
    found = [column for column in found if headings.is_exact(column.heading)] or found
    if not found:
        prose = [column for column in free if column.is_prose and column.role in (None, "kind")]
        found = [column for column in named if column.filled] or prose or named
        if found == prose and sum(column.is_numeric for column in free) > 3:
            # Short texts beside measurements are only names and remarks.
            found = [column for column in prose if column.length > _LONGEST_REMARK]
    if not found and not any(column.is_numeric and not column.is_id and not column.is_categorical for column in free):
        words = [column for column in free if not (column.is_numeric or column.is_stray or column.role)]
        found = [column for column in words if len(column.distinct) * 2 > len(column.filled) and len(free) <= 3]
    found = sorted(found, key=lambda column: -column.length)
    found = [column for column in found if column.length * 3 >= found[0].length]
    if len(found) > 1:
        raise AmbiguousColumns(f"Choose the text column of {file}: it could be {_listed(found, 'or')}.")
    return found


def _labels(free: list[ColumnProfile], width: int, of_numbers: bool) -> list[ColumnProfile]:
    """The columns that may be the label, less those that only repeat another."""
    usable = [column for column in free if not column.is_id]
    found = [column for column in usable if column.role == "label" and not (of_numbers and column.has_fractions)]
    found = [column for column in found if column.filled] or found[:1]
    found = found or _labels_by_content(usable, width, of_numbers)
    found = sorted(found, key=lambda column: (column.is_numeric, -column.class_count, -column.length))
    return found[:1] + [column for column in found[1:] if not _is_code_for(column, found[0])]


def _labels_by_content(usable: list[ColumnProfile], width: int, of_numbers: bool) -> list[ColumnProfile]:
    """Where no column is named as a label. The first rule to find any decides."""
    few = [column for column in usable if column.role in (None, "kind") and column.is_categorical]
    found = [column for column in few if column.role == "kind" and column.class_count > 1]
    found = found or [column for column in few if {"spam", "ham"} & set(column.classes)]
    found = found or [column for column in few if not column.is_numeric and _may_be_label(column, width)]
    if found:
        return found
    long_names = [column for column in usable if column.role in (None, "kind", "text") and column.names_classes]
    long_names = [column for column in long_names if not column.holds_addresses and not column.is_stray]
    if not of_numbers:
        return [column for column in few if _may_be_label(column, width)] or long_names
    if long_names:
        return long_names
    return _label_among_numbers(few, usable) if width < _WIDE or not any(one.heading for one in few) else []


def _label_among_numbers(few: list[ColumnProfile], usable: list[ColumnProfile]) -> list[ColumnProfile]:
    """By custom it stands last or first. Under a header, no other column may look as much like a label."""
    few = [one for one in few if one.class_count <= min(FEW, len(one.filled) / 3) or one.distinct <= {"0", "1"}]
    for column in usable[-1:] + usable[:1]:
        rivals = [other for other in few if other is not column and other.class_count <= column.class_count]
        if column in few and not (column.heading and rivals):
            return [column]
    return []


def _is_code_for(column: ColumnProfile, label: ColumnProfile) -> bool:
    return column.repeats(label) and (column.is_numeric or label.repeats(column))


def _may_be_label(column: ColumnProfile, width: int) -> bool:
    return not column.holds_addresses and (column.class_count > 1 or not column.heading or width == 2)


def _is_evidence(column: ColumnProfile, labels: list[ColumnProfile]) -> bool:
    if not column.is_numeric or column.is_id or column in labels:
        return False
    if column.role == "label" and not column.has_fractions:
        return False
    # Among a handful of rows, an honest column may follow the label by chance.
    return not any(len(label.filled) > 2 * label.class_count and column.repeats(label) for label in labels)


def _mostly_numbers(columns: list[ColumnProfile]) -> bool:
    return sum(column.is_numeric and not column.is_id for column in columns) > 1


def _listed(columns: list[ColumnProfile], conjunction: str) -> str:
    names = [f"“{column.name[:_MAX_NAME_CHARS]}”" for column in sorted(columns, key=lambda column: column.index)]
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED:] = [f"{len(names) - _MAX_NAMED} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
