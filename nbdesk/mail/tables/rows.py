"""A row of a table as a message."""

import math
import re
from collections.abc import Callable
from operator import itemgetter

from nbdesk.mail.identity import looks_like_message
from nbdesk.mail.message import Message
from nbdesk.mail.tables import cells
from nbdesk.mail.tables.column_profile import ColumnProfile
from nbdesk.mail.tables.columns import Layout

Row = list[str]
# From a row and its number: the content, and a hash by which equal rows are counted. A ValueError says why not.
Reader = Callable[[Row, int], tuple[bytes | Message, int]]

_TWO_HEADERS = re.compile(r"\s*(From .*\n)?[!-9;-~]+:.*\n([ \t].*\n)*[!-9;-~]+:")
_HEAD_CHARS = 4096
_LONGEST_TOTAL = 14  # characters; spares the stripping of long texts
_TOTALS = frozenset(["total", "totals", "sum", "grand total", "summe", "gesamt", "average", "mean"])


def is_total(row: Row) -> bool:
    return len(row[0]) <= _LONGEST_TOTAL and row[0].strip(" :").lower() in _TOTALS


def _is_raw(cell: str) -> bool:
    """Whether a cell is a whole message. A first line of "Subject: …" alone is only text."""
    return bool(_TWO_HEADERS.match(cell, 0, _HEAD_CHARS)) and looks_like_message(cell[:_HEAD_CHARS].lstrip().encode())


def _getter(column: ColumnProfile | None) -> Callable[[Row], str]:
    return itemgetter(column.index) if column else lambda _: ""


def text_reader(layout: Layout, spill: slice | None, separator: str) -> Reader:
    indexes = [column.index for column in layout.text]
    only = indexes[0] if len(indexes) == 1 else None
    may_be_raw = only is not None and any(map(_is_raw, layout.text[0].filled))
    others = (layout.subject, layout.sender, layout.sender_name, layout.recipients, layout.date)
    has_others = any(others)
    subject_of, sender_of, name_of, recipients_of, date_of = map(_getter, others)
    read_date = cells.date_reader(layout.date.filled) if layout.date else lambda _: None

    def read(row: Row, _: int) -> tuple[bytes | Message, int]:
        text = row[only] if only is not None else "\n\n".join(filter(None, (row[index] for index in indexes)))
        if spill and any(row[spill]):
            text = separator.join(filter(None, [text, *row[spill]]))
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if may_be_raw and _is_raw(text):
            return text.lstrip().encode(), hash(text)
        if not has_others:
            return Message(text=text, size=len(text.encode())), hash(text)
        name, address = cells.sender(sender_of(row))
        subject = " ".join(subject_of(row).split())
        name = name_of(row).strip() or name
        recipients, date = recipients_of(row).strip(), read_date(date_of(row))
        message = Message(subject, name, address, recipients, date, text, size=len(text.encode()))
        return message, hash((subject, name, address, recipients, date, text))

    return read


def numbers_reader(layout: Layout) -> Reader:
    decimal_comma = any(column.decimal_comma for column in layout.numbers)
    named_indexes = [(column.name, column.index) for column in layout.numbers]
    subject_of, date_of = _getter(layout.subject), _getter(layout.date)
    read_date = cells.date_reader(layout.date.filled) if layout.date else lambda _: None
    zeros = {column.name: 0.0 for column in layout.numbers}

    def read_quickly(row: Row) -> dict[str, float]:
        """Most cells of a table of counts are 0, and need no reading."""
        return zeros | {name: float(row[index]) for name, index in named_indexes if row[index] != "0"}

    def read_slowly(row: Row) -> dict[str, float]:
        values = {}
        for column in layout.numbers:
            try:
                value = column.number(row[column.index], decimal_comma)
                if value is not None:
                    values[column.name] = value
            except ValueError:
                raise ValueError(f"no number in the column “{column.name}”") from None
        return values

    def read(row: Row, place: int) -> tuple[bytes | Message, int]:
        if is_total(row):
            raise ValueError("a row of totals")
        try:
            values = read_quickly(row)
            if decimal_comma or not math.isfinite(sum(values.values())):
                values = read_slowly(row)
        except ValueError:
            values = read_slowly(row)
        if not values and not subject_of(row).strip():  # such as a row of units under the header
            raise ValueError("a row without numbers")
        subject = cells.label(subject_of(row)) or f"Row {place}"
        return Message(subject, date=read_date(date_of(row)), numbers=values), hash((*values.values(), *values))

    return read
