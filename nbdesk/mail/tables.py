"""The rows of a CSV file or a workbook, as records."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, zip_longest
from operator import itemgetter
from typing import IO

from nbdesk.mail import cells, headings
from nbdesk.mail.columns import AmbiguousColumns, Column, Columns, Layout, lay_out
from nbdesk.mail.delimited import read_rows
from nbdesk.mail.filing import looks_like_message
from nbdesk.mail.message import Message
from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.streams import Unreadable

SAMPLE_ROWS = 2000
SAMPLE_CHARACTERS = 1_000_000
MAX_COLUMNS = 100_000
_TWO_HEADERS = re.compile(r"\s*(From .*\n)?[!-9;-~]+:.*\n([ \t].*\n)*[!-9;-~]+:")
_TOTALS = frozenset(["total", "totals", "sum", "grand total", "summe", "gesamt", "average", "mean"])

Row = list[str]


class Table:
    """Rows under a header. Columns are judged by the first rows; the rest is streamed."""

    def __init__(self, format: str, rows: Iterator[Row], separator: str) -> None:
        self.format = format
        self.layout = Layout()
        self.problem = ""  # why the user has to choose the columns
        self._rest = rows
        self._separator = separator
        sample = _sample(rows)
        if not any(map(_is_filled, sample)):
            raise Unreadable("empty")
        start, self.has_header = headings.find_header(sample)
        self._heading = sample[start] if self.has_header else []
        self._first_number = start + self.has_header + 1
        self._sample = sample[start + self.has_header :]
        widths = sorted(map(len, self.sample))
        width = len(self._heading) or widths[len(widths) // 2]
        if width > MAX_COLUMNS:
            raise Unreadable(f"a table of more than {MAX_COLUMNS:,} columns")
        self.header = headings.column_names(self._heading, width)

    @property
    def sample(self) -> list[Row]:
        return [row for row in self._sample if _is_filled(row) and row != self._heading]

    def choose(self, chosen: Columns, file: str) -> None:
        """Settles what each column holds, or raises `AmbiguousColumns`."""
        if not self.sample:
            raise Unreadable("a table with no rows")
        try:
            self.layout = lay_out(self.columns(), chosen, file)
        except AmbiguousColumns as error:
            self.problem = str(error)
            raise
        # A table that is sorted by class shows which columns repeat the label only where the class changes.
        if self.layout.numbers and self.layout.label and self.layout.label.class_count == 1:
            self._sample += _sample(self._rest, 10)
            self.layout = lay_out(self.columns(), chosen, file)

    def columns(self) -> list[Column]:
        rows = self.sample
        rows = [row for row in rows if len(row) <= len(self.header) and not _is_total(row)] or rows
        samples = chain(zip_longest(*rows, fillvalue=""), [("",) * len(rows)] * len(self.header))
        headings = chain(self._heading, [None] * len(self.header))
        return [
            Column(index, name, heading, sample)
            for index, (name, heading, sample) in enumerate(zip(self.header, headings, samples, strict=False))
        ]

    def records(self, where: str) -> Iterator[Record | Skipped]:
        layout, width, heading = self.layout, len(self.header), self._heading
        content_of = _numbers_reader(layout) if layout.numbers else _text_reader(layout, self._spill(), self._separator)
        label_at = layout.label.index if layout.label else None
        labels: dict[str, str | None] = {}
        copies: dict[int, int] = {}
        place = 0  # among the rows that hold something, so that a title or an empty row changes nothing
        for number, row in enumerate(chain(self._sample, self._rest), self._first_number):
            if not (row and row[0].strip()) and not _is_filled(row):
                continue
            if row == heading:
                yield Skipped(f"{where}, row {number}", "the header again")
                continue
            place += 1
            try:
                row = row if len(row) == width else self._fitted(row)
                content, key = content_of(row, place)
            except ValueError as error:
                yield Skipped(f"{where}, row {number}", str(error))
                continue
            label = None
            if label_at is not None:
                try:
                    label = labels[row[label_at]]
                except KeyError:
                    label = labels[row[label_at]] = cells.label(row[label_at])
            copy = copies[key] = copies.get(key, -1) + 1
            yield Record(content, "", place, None, label, tuple(row), copy)

    def _spill(self) -> int | None:
        """Where the nameless columns start that catch what ran over from the text, if there are any."""
        if len(self.layout.text) != 1 or self.layout.numbers or not self.has_header:
            return None
        start = self.layout.text[0].index + 1
        used = self.layout.label and self.layout.label.index >= start
        return None if used or start == len(self.header) or _is_filled(self._heading[start:]) else start

    def _fitted(self, row: Row) -> Row:
        """Pads a short row. A long one has separators in its text that nobody quoted."""
        width = len(self.header)
        if not _is_filled(row[width:]):
            return row[:width] + [""] * (width - len(row))
        if not self.layout.text:
            raise ValueError("more cells than columns")
        start = self.layout.text[-1].index
        end = start + len(row) - width + 1
        return [*row[:start], self._separator.join(row[start:end]), *row[end:]]


def delimited_table(blocks: Iterable[bytes], is_named_so: bool) -> Table | None:
    """None for text that is no table. Unless the file's name says that it is one, its content has to."""
    separator, steadiness, rows = read_rows(blocks)
    if not is_named_so and steadiness < 0.8:
        return None
    table = Table("TSV" if separator == "\t" else "CSV", rows, separator)
    if is_named_so or (table.has_header and any(map(headings.role, table.header))):
        return table
    columns = table.columns()
    has_classes = any(column.is_categorical and column.class_count < len(column.filled) for column in columns)
    return table if len(table.sample) > 1 and (has_classes or all(column.is_numeric for column in columns)) else None


def is_workbook(members: list[str]) -> bool:
    return "xl/workbook.xml" in members


def workbook_table(file: IO[bytes]) -> Table:
    """The visible sheet with the most cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    file.seek(0)
    try:
        with CalamineWorkbook.from_filelike(file) as workbook:
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            sheets = map(workbook.get_sheet_by_name, names)
            sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    except CalamineError as error:
        raise Unreadable("a damaged workbook") from error
    if sheet is None or not sheet.height:
        raise Unreadable("empty")
    return Table("Excel workbook", (list(map(_spelled, row)) for row in sheet.iter_rows()), ",")


def _spelled(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _sample(rows: Iterator[Row], times: int = 1) -> list[Row]:
    sample, size = [], 0
    for row in rows:
        sample.append(row)
        size += sum(map(len, row)) + len(row)
        if len(sample) >= SAMPLE_ROWS * times or (size > SAMPLE_CHARACTERS * times and len(sample) > 5):
            break
    return sample


def _is_filled(row: Row) -> bool:
    return any(map(str.strip, row))


def _is_total(row: Row) -> bool:
    return len(row[0]) < 15 and row[0].strip(" :").lower() in _TOTALS


def _is_raw(cell: str) -> bool:
    """Whether a cell is a whole message. A first line of "Subject: …" alone is only text."""
    return bool(_TWO_HEADERS.match(cell, 0, 4096)) and looks_like_message(cell[:4096].lstrip().encode())


def _getter(column: Column | None) -> Callable[[Row], str]:
    return itemgetter(column.index) if column else lambda _: ""


def _text_reader(
    layout: Layout, spill: int | None, separator: str
) -> Callable[[Row, int], tuple[bytes | Message, int]]:
    """Gives a row's content, and a hash of it by which equal rows are counted."""
    indexes = [column.index for column in layout.text]
    only = indexes[0] if len(indexes) == 1 else None
    may_be_raw = only is not None and any(map(_is_raw, layout.text[0].filled))
    others = (layout.subject, layout.sender, layout.sender_name, layout.recipients, layout.date)
    has_others = any(others)
    subject_of, sender_of, name_of, recipients_of, date_of = map(_getter, others)
    read_date = cells.date_reader(layout.date.filled) if layout.date else lambda _: None

    def read(row: Row, _: int) -> tuple[bytes | Message, int]:
        text = row[only] if only is not None else "\n\n".join(filter(None, (row[index] for index in indexes)))
        if spill and any(row[spill:]):
            text = separator.join(filter(None, [text, *row[spill:]]))
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if may_be_raw and _is_raw(text):
            return text.lstrip().encode(), hash(text)
        if not has_others:
            return Message(text=text, size=len(text.encode())), hash(text)
        name, address = cells.sender(sender_of(row))
        subject = " ".join(subject_of(row).split())
        fields = (subject, name_of(row).strip() or name, address, recipients_of(row).strip(), read_date(date_of(row)))
        return Message(*fields, text=text, size=len(text.encode())), hash((fields, text))

    return read


def _numbers_reader(layout: Layout) -> Callable[[Row, int], tuple[bytes | Message, int]]:
    decimal_comma = any(column.decimal_comma for column in layout.numbers)
    names, indexes = [column.name for column in layout.numbers], [column.index for column in layout.numbers]
    subject_of, date_of = _getter(layout.subject), _getter(layout.date)
    read_date = cells.date_reader(layout.date.filled) if layout.date else lambda _: None

    def read_slowly(row: Row) -> dict[str, float]:
        values = {}
        for name, index in zip(names, indexes, strict=True):
            try:
                if (value := cells.number(row[index], decimal_comma)) is not None:
                    values[name] = value
            except ValueError:
                raise ValueError(f"no number in the column “{name}”") from None
        return values

    def read(row: Row, place: int) -> tuple[bytes | Message, int]:
        if _is_total(row):
            raise ValueError("a row of totals")
        try:
            values = dict(zip(names, map(float, map(row.__getitem__, indexes)), strict=True))
            if decimal_comma or not math.isfinite(sum(values.values())):
                values = read_slowly(row)
        except ValueError:
            values = read_slowly(row)
        subject = subject_of(row).strip() or f"Row {place}"
        return Message(subject, date=read_date(date_of(row)), numbers=values), hash((*values.values(), *values))

    return read
