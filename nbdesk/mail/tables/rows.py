"""A row of a table as a message."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import compress
from operator import itemgetter

from nbdesk.mail.identity import looks_like_message
from nbdesk.mail.message import Message
from nbdesk.mail.number_row import ColumnList, NumberRow
from nbdesk.mail.record import Original
from nbdesk.mail.sparse_row import ZERO, SparseRow
from nbdesk.mail.tables import cells
from nbdesk.mail.tables.column_profile import ColumnProfile
from nbdesk.mail.tables.columns import Layout

Row = Sequence[str]
# From a row and its number: the content, and a hash by which equal rows are counted. A ValueError says why not.
Reader = Callable[[Row, int], tuple[Original, int]]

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

    def read(row: Row, _: int) -> tuple[Original, int]:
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
    columns = list(dict.fromkeys(layout.numbers))
    column_list = ColumnList(tuple(column.name for column in columns))
    decimal_comma = any(column.decimal_comma for column in columns)
    place_of = {column.index: place for place, column in enumerate(columns)}
    indexes = sorted(place_of)
    subject_of, date_of = _getter(layout.subject), _getter(layout.date)
    read_date = cells.date_reader(layout.date.filled) if layout.date else lambda _: None

    def other_than_zero(row: Row) -> tuple[list[int], list[str]]:
        """Their places among the columns of numbers, and the cells. Most cells of a table of counts need no reading."""
        if isinstance(row, SparseRow):
            is_number = list(map(place_of.__contains__, row.indexes))
            filled, written = list(compress(row.indexes, is_number)), list(compress(row.others, is_number))
        else:
            filled = [index for index in indexes if row[index] != ZERO]
            written = list(map(row.__getitem__, filled))
        return list(map(place_of.__getitem__, filled)), written

    def read_slowly(column: ColumnProfile, cell: str) -> float:
        try:
            value = column.number(cell, decimal_comma)
        except ValueError:
            raise ValueError(f"no number in the column “{column.name}”") from None
        return math.nan if value is None else value

    def read(row: Row, number: int) -> tuple[Original, int]:
        if is_total(row):
            raise ValueError("a row of totals")
        places, written = other_than_zero(row)
        values = None if decimal_comma else _plain_numbers(written)
        if values is None:
            values = [read_slowly(columns[place], cell) for place, cell in zip(places, written, strict=True)]
        title = Message(cells.label(subject_of(row)) or f"Row {number}", date=read_date(date_of(row)))
        if len(values) < len(columns) or not all(map(math.isnan, values)):
            return NumberRow.of(title, column_list, places, values), _hash_of(places, values)
        if not subject_of(row).strip():  # such as a row of units under the header
            raise ValueError("a row without numbers")
        return title, 0

    return read


def _plain_numbers(written: list[str]) -> list[float] | None:
    """None unless every cell is a finite number as Python writes one."""
    try:
        values = list(map(float, written))
    except ValueError:
        return None
    return values if math.isfinite(sum(values)) else None


def _hash_of(places: list[int], values: list[float]) -> int:
    """The same for equal rows, however they spell 0. Every missing value is `math.nan` itself, and so hashes alike."""
    if all(values):
        return hash((tuple(places), tuple(values)))
    return hash((tuple(compress(places, values)), tuple(filter(None, values))))
