"""Which column of a table holds what."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from nbdesk.errors import NbdeskError
from nbdesk.mail import cells, headings

_MAX_NAMED = 12  # columns that a refusal lists
_WIDE = 100  # From here on, a column called "class" or "date" may well count that word.


class Columns(Struct, frozen=True):
    """Columns by name, in any letter case, or by position from 1. None or () is to be found; "" is none."""

    text: tuple[str, ...] = ()
    subject: str | None = None
    sender: str | None = None
    date: str | None = None
    label: str | None = None
    numbers: tuple[str, ...] = ()


class AmbiguousColumns(NbdeskError):
    """The user has to choose between columns."""


class Column:
    """A column, as far as a sample of its cells shows."""

    def __init__(self, index: int, name: str, heading: str | None, sample: Sequence[str]) -> None:
        self.index = index
        self.name = name
        self.heading = (heading or "").strip()  # as the file has it
        self.is_nameless = heading is not None and not self.heading  # in a table that has a header
        self.sample = sample
        self.role = headings.role(self.heading) if self.heading else None

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, map(str.strip, self.sample)))

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.filled)

    @cached_property
    def classes(self) -> list[str | None]:
        spellings = {cell: (name := cells.label(cell)) and name.casefold() for cell in set(self.sample)}
        return [spellings[cell] for cell in self.sample]

    @cached_property
    def class_count(self) -> int:
        return len(set(self.classes) - {None})

    @cached_property
    def decimal_comma(self) -> bool:
        return cells.has_decimal_commas(list(self.distinct))

    @cached_property
    def is_numeric(self) -> bool:
        """A stray note among numbers does not change what the column is."""
        numbers = others = 0
        for cell in self.filled[:100]:
            try:
                numbers += cells.number(cell, self.decimal_comma) is not None
            except ValueError:
                others += 1
        return numbers > 2 * others

    @cached_property
    def is_prose(self) -> bool:
        some = self.filled[:500]
        if self.is_numeric or self.is_stray or len(self.distinct) * 20 < len(self.filled) < 40 * len(some):
            return bool(some) and not self.is_stray and self.length > 60
        return sum(map(headings.is_prose, some)) * 3 >= len(some) > 0

    @property
    def length(self) -> float:
        return sum(map(len, self.filled)) / max(len(self.filled), 1)

    @property
    def is_stray(self) -> bool:
        return not self.filled or (not self.heading and len(self.filled) * 3 <= len(self.sample))

    @cached_property
    def is_id(self) -> bool:
        if self.role == "id":
            return len(self.distinct) * 2 > len(self.filled)
        if len(self.distinct) < max(len(self.sample), 3):
            return False
        if not all(map(str.isdecimal, self.filled)):
            return self.index == 0 and not self.is_numeric and not self.is_prose and len(self.sample) > 10
        if self.is_nameless:  # pandas and R write their row numbers so
            return True
        first = int(self.filled[0][:20])
        return self.index == 0 and all(cell == str(first + step) for step, cell in enumerate(self.filled))

    @property
    def is_categorical(self) -> bool:
        if self.is_stray or self.is_id or self.length > 40:
            return False
        if self.is_numeric and not all((name or "0").lstrip("-+").isdecimal() for name in set(self.classes)):
            return False
        return self.class_count <= (20 if self.is_numeric else 200) and (
            self.class_count * 2 <= len(self.filled) or (len(self.sample) <= 10 and not self.is_prose)
        )

    def repeats(self, label: "Column") -> bool:
        """Whether the label alone settles this column's value."""
        if not 1 < len(self.distinct) <= 3 * label.class_count or self.class_count < 2:
            return False
        values = defaultdict(set)
        for name, value in zip(label.classes, self.classes, strict=True):
            if name and value:
                values[name].add(value)
        return all(len(found) == 1 for found in values.values())


class Layout(Struct, frozen=True):
    text: tuple[Column, ...] = ()
    numbers: tuple[Column, ...] = ()
    subject: Column | None = None  # in a table of numbers, the id
    sender: Column | None = None
    sender_name: Column | None = None
    recipients: Column | None = None
    date: Column | None = None
    label: Column | None = None

    def columns(self) -> Columns:
        subject, sender, date, label = (
            column.name if column else "" for column in (self.subject, self.sender, self.date, self.label)
        )
        text, numbers = (tuple(column.name for column in group) for group in (self.text, self.numbers))
        return Columns(text, subject, sender, date, label, numbers)


def lay_out(columns: list[Column], chosen: Columns, file: str) -> Layout:
    """Follows the user's choices, and finds the other columns by their names and contents."""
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

    def take(role: str) -> Column | None:
        if single.get(role) is not None:
            return picked.get(role)
        for column in free:
            if column.role == role and (not column.is_numeric or (role == "date" and len(columns) < _WIDE)):
                free.remove(column)
                return column
        return None

    subject, sender, sender_name, recipients, date = map(
        take, ("subject", "sender", "sender name", "recipients", "date")
    )
    if not chosen.text and not numbers:
        text = _text(free, file)
    of_numbers = bool(numbers) or not (text or subject) or (not text and "subject" in picked and _mostly_numbers(free))
    free = [column for column in free if column not in text]
    labels = [picked["label"]] if "label" in picked else _labels(free, len(columns), of_numbers)
    if len(labels) > 1 and chosen.label is None:
        raise AmbiguousColumns(f"Choose the label column of {file}: it could be {_listed(labels, 'or')}.")
    label = labels[0] if labels and chosen.label != "" else None
    if not of_numbers:
        return Layout(
            tuple(text), (), subject, sender, None if chosen.sender == "" else sender_name, recipients, date, label
        )
    numbers = numbers or [column for column in free if _is_evidence(column, labels, len(columns))]
    if not numbers:
        raise AmbiguousColumns(f"Choose the text column of {file}: none of {_listed(columns, 'and')} reads as text.")
    if chosen.subject is None:
        subject = subject or next((column for column in free if column.is_id and column not in labels), None)
    return Layout(numbers=tuple(numbers), subject=subject, date=date, label=label)


def _pick(columns: list[Column], name: str, file: str) -> Column:
    wanted = " ".join(name.split())
    found = [column for column in columns if column.name == wanted]
    found += [column for column in columns if column.name.casefold() == wanted.casefold()]
    found += [column for column in columns if str(column.index + 1) == wanted]
    if not found:
        raise NbdeskError(f"{file} has no column “{name}”; it has {_listed(columns, 'and')}.")
    return found[0]


def _text(free: list[Column], file: str) -> list[Column]:
    named = [column for column in free if column.role == "text" and not column.is_numeric]
    named = [column for column in named if column.is_prose or not _holds_addresses(column)]
    found = [column for column in named if column.is_prose]
    found = [column for column in found if headings.is_exact(column.heading)] or found
    if not found:
        prose = [column for column in free if column.is_prose and column.role in (None, "kind", "date")]
        found = [column for column in named if column.filled] or prose or named
        if found == prose and sum(column.is_numeric for column in free) > 3:
            found = [column for column in prose if column.length > 30]  # names and remarks beside measurements
    if not found and not any(column.is_numeric and not column.is_id and not column.is_categorical for column in free):
        words = [column for column in free if not (column.is_numeric or column.is_stray or column.role)]
        found = [column for column in words if len(column.distinct) * 2 > len(column.filled) and len(free) <= 3]
    found = sorted(found, key=lambda column: -column.length)
    found = [column for column in found if column.length * 3 >= found[0].length]
    if len(found) > 1:
        raise AmbiguousColumns(f"Choose the text column of {file}: it could be {_listed(found, 'or')}.")
    return found


def _labels(free: list[Column], width: int, of_numbers: bool) -> list[Column]:
    """The columns that may be the label, less those that only repeat another."""
    usable = [column for column in free if not column.is_id]
    ends = usable[:1] + usable[-1:]
    if width >= _WIDE:
        usable = [column for column in usable if column in ends or not column.is_numeric or column.heading.istitle()]
    measured = [column for column in usable if of_numbers and column.is_numeric and not column.is_categorical]
    found = [column for column in usable if column.role == "label" and column not in measured]
    found = [column for column in found if column.filled] or found[:1]
    few = [column for column in usable if column.role in (None, "kind") and column.is_categorical]
    found = found or [column for column in few if column.role == "kind" and column.class_count > 1]
    found = found or [column for column in few if {"spam", "ham"} & set(column.classes)]
    found = found or [column for column in few if not column.is_numeric and _may_be_label(column, width)]
    if not found and of_numbers:
        is_alone = len(few) == 1 and width < _WIDE
        found = [column for column in few if column in ends and (is_alone or not column.heading)][-1:]
    elif not found:
        found = [column for column in few if _may_be_label(column, width)]
    found = sorted(found, key=lambda column: (column.is_numeric, -column.class_count, -column.length))
    return found[:1] + [column for column in found[1:] if not column.repeats(found[0])]


def _may_be_label(column: Column, width: int) -> bool:
    return not _holds_addresses(column) and (column.class_count > 1 or not column.heading or width == 2)


def _is_evidence(column: Column, labels: list[Column], width: int) -> bool:
    if not column.is_numeric or column.is_id or column in labels:
        return False
    if column.role == "label" and width < _WIDE and column.is_categorical:
        return False
    # Among a handful of rows, an honest column may follow the label by chance.
    return not any(len(label.filled) > 2 * label.class_count and column.repeats(label) for label in labels)


def _mostly_numbers(columns: list[Column]) -> bool:
    return sum(column.is_numeric and not column.is_id for column in columns) > 1


def _holds_addresses(column: Column) -> bool:
    return sum("@" in cell for cell in column.filled) * 2 > len(column.filled)


def _listed(columns: list[Column], conjunction: str) -> str:
    names = [f"“{column.name[:40]}”" for column in sorted(columns, key=lambda column: column.index)]
    if len(names) > _MAX_NAMED:
        names[_MAX_NAMED:] = [f"{len(names) - _MAX_NAMED} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
