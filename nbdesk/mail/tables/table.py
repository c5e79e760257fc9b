"""The rows of a CSV file or a workbook, as records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.streams import Unreadable
from nbdesk.mail.tables import cells, headings
from nbdesk.mail.tables.column_profile import ColumnProfile
from nbdesk.mail.tables.columns import AmbiguousColumns, Columns, Layout, lay_out
from nbdesk.mail.tables.delimited import read_rows
from nbdesk.mail.tables.rows import Row, is_total, numbers_reader, text_reader

SAMPLE_ROWS = 2000
SAMPLE_CHARACTERS = 1_000_000
MAX_COLUMNS = 20_000
MAX_EMPTY_ROWS = 2_000_000  # beyond one for each filled row; Excel may save its whole million
_LONGER_SAMPLE = 10  # times the usual one
_FEWEST_SAMPLE_ROWS = 6  # however long they are
_STEADY = 0.8  # how steadily a separator must part the lines of a file that is not named as a table
_FENCE = re.compile(r"```\w*")


class Table:
    """Rows under a header. Columns are judged by the first rows; the rest is streamed."""

    def __init__(
        self,
        format: str,
        rows: Iterator[Row],
        separator: str,
        left_out: Sequence[Skipped] = (),
        header: Sequence[str] = (),
    ) -> None:
        """Unless a `header` is given, it is looked for among the rows."""
        self.format = format
        self._left_out = left_out
        self.layout = Layout()
        self.problem = ""  # why the user has to choose the columns
        self._rest = rows
        self._separator = separator
        sample = _sample(rows)
        if not any(map(_is_filled, sample)):
            raise Unreadable("empty")
        if header:
            self._heading, first_row = list(header), 0
        else:
            start, is_header = headings.find_header(sample)
            self._heading, first_row = (sample[start], start + 1) if is_header else ([], start)
        self.has_header = bool(self._heading)
        self._first_number = first_row + 1  # People count rows from 1.
        self._sample = sample[first_row:]
        rows_below = self.sample
        if self._heading and _is_numbered_as_by_r(rows_below, len(self._heading)):
            self._heading = ["", *self._heading]
        width = len(self._heading) or sorted(map(len, rows_below))[len(rows_below) // 2]
        if width > MAX_COLUMNS:
            raise Unreadable(f"a table of more than {MAX_COLUMNS:,} columns")
        self.header = headings.column_names(self._heading, width)

    @property
    def sample(self) -> list[list[str]]:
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
            self._sample += _sample(self._rest, _LONGER_SAMPLE)
            self.layout = lay_out(self.columns(), chosen, file)

    def columns(self) -> list[ColumnProfile]:
        rows = self.sample
        rows = [row for row in rows if len(row) <= len(self.header) and not is_total(row)] or rows
        # Columns that no row reaches are empty, and those past the header have no heading.
        samples = chain(zip_longest(*rows, fillvalue=""), [("",) * len(rows)] * len(self.header))
        written = chain(self._heading, [None] * len(self.header))
        return [
            ColumnProfile(index, name, heading, sample)
            for index, (name, heading, sample) in enumerate(zip(self.header, written, samples, strict=False))
        ]

    def records(self, where: str) -> Iterator[Record | Skipped]:
        layout, width, heading = self.layout, len(self.header), self._heading
        content_of = numbers_reader(layout) if layout.numbers else text_reader(layout, self._spill(), self._separator)
        label_at = layout.label.index if layout.label else None
        labels: dict[str, str | None] = {}
        copies: dict[int, int] = {}
        place = 0  # among the rows that hold something, so that a title or an empty row changes nothing
        for number, row in enumerate(chain(self._sample, self._rest), self._first_number):
            is_plainly_filled = len(row) > 1 and row[0].strip()  # spares most rows the slower test
            if not is_plainly_filled and not _is_filled(row):
                if number - place > MAX_EMPTY_ROWS + place:
                    raise Unreadable("a table with millions of empty rows")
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
                cell = row[label_at]
                if cell not in labels:
                    labels[cell] = cells.label(cell)
                label = labels[cell]
            copy = copies[key] = copies.get(key, -1) + 1
            yield Record(content, "", place, None, label, row, copy)
        yield from self._left_out

    def _spill(self) -> slice | None:
        """The nameless columns that catch what ran over from the text, if there are any."""
        if len(self.layout.text) != 1:
            return None
        start = end = self.layout.text[0].index + 1
        label_at = self.layout.label.index if self.layout.label else None
        while end < len(self._heading) and end != label_at and not self._heading[end].strip():
            end += 1
        return slice(start, end) if end > start else None

    def _fitted(self, row: Row) -> Row:
        """Pads a short row. A long one has separators in its text that nobody quoted."""
        width = len(self.header)
        if not _is_filled(row[width:]):
            return [*row[:width], *[""] * (width - len(row))]
        if not self.layout.text:
            raise ValueError("more cells than columns")
        start = self.layout.text[-1].index
        end = start + len(row) - width + 1
        return [*row[:start], self._separator.join(row[start:end]), *row[end:]]


def delimited_table(blocks: Iterable[bytes], is_named_so: bool) -> Table | None:
    """None for text that is no table. Unless the file's name says that it is one, its content has to."""
    separator, steadiness, rows = read_rows(blocks)
    if not is_named_so and steadiness < _STEADY:
        return None
    table = Table("TSV" if separator == "\t" else "CSV", rows, separator)
    if is_named_so or (table.has_header and any(map(headings.role, table.header))):
        return table
    columns = table.columns()
    has_classes = any(column.is_categorical and column.class_count < len(column.filled) for column in columns)
    return table if len(table.sample) > 1 and (has_classes or all(column.is_numeric for column in columns)) else None


def _sample(rows: Iterator[Row], times: int = 1) -> list[list[str]]:
    sample, size = [], 0
    for row in map(list, rows):
        sample.append(row)
        size += len("".join(row)) + len(row)
        is_large = size > SAMPLE_CHARACTERS * times and len(sample) >= _FEWEST_SAMPLE_ROWS
        if is_large or len(sample) >= SAMPLE_ROWS * times:
            break
    return sample


def _is_filled(row: Row) -> bool:
    """A table that was copied from a web page or a chat may have kept the fence of its code block."""
    return any(map(str.strip, row)) and not (len(row) == 1 and _FENCE.fullmatch(row[0]))


def _is_numbered_as_by_r(rows: Sequence[Row], width: int) -> bool:
    """R writes a column of row numbers, and no cell above it."""
    return len(rows) > 1 and all(len(row) == width + 1 and row[0].isdigit() and row[-1] for row in rows)
