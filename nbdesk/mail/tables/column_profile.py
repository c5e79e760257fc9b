"""What a sample of its cells shows about a table's column."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from nbdesk.mail.tables import cells, headings

FEW = 20  # distinct numbers that may still be classes, where no name says so
_MOST_CLASSES = 200
_LONGEST_CLASS_NAME = 40  # characters, on average
_SHORT_TEXT = 25  # characters, on average; so short a text that comes 20 times over is a class's name
_LONGEST_COUNT = 300  # digits; a float holds no longer one
_FEW_ROWS = 10  # too few for values to recur
_CELLS_FOR_NUMBERS, _CELLS_FOR_PROSE, _CELLS_FOR_DATES = 100, 500, 20  # how many are looked at


class ColumnProfile:
    """A table may have thousands of columns of few values each, so each distinct cell is looked at once."""

    def __init__(self, index: int, name: str, heading: str | None, sample: Sequence[str]) -> None:
        self.index = index
        self.name = name
        self.heading = (heading or "").strip()  # as the file has it
        self.is_nameless = heading is not None and not self.heading  # in a table that has a header
        self.sample = sample
        self._written = set(sample)
        self.distinct = set(map(str.strip, self._written)) - {""}
        self.role = headings.role(self.heading) if self.heading else None

    @cached_property
    def filled(self) -> Sequence[str]:
        return self.sample if self.distinct == self._written else list(filter(None, map(str.strip, self.sample)))

    @cached_property
    def _class_of(self) -> dict[str, str | None]:
        """Each cell as a class's name, blind to case."""
        names = {cell: cells.label(cell) for cell in self._written}
        return {cell: name.casefold() if name else None for cell, name in names.items()}

    @cached_property
    def classes(self) -> list[str | None]:
        return list(map(self._class_of.__getitem__, self.sample))

    @cached_property
    def class_count(self) -> int:
        return len(set(self._class_of.values()) - {None})

    @cached_property
    def decimal_comma(self) -> bool:
        return cells.has_decimal_commas(list(self.distinct))

    @cached_property
    def unit(self) -> str:
        return cells.unit(self.filled[:_CELLS_FOR_NUMBERS])

    def number(self, cell: str, decimal_comma: bool) -> float | None:
        return cells.number(cell.strip().removesuffix(self.unit), decimal_comma)

    @cached_property
    def is_numeric(self) -> bool:
        """A stray note among numbers does not change what the column is."""
        first = self.filled[:_CELLS_FOR_NUMBERS]
        if all(map(_is_count, self.distinct)):
            return bool(first)
        numbers = others = 0
        for cell, count in Counter(first).items():
            try:
                if self.number(cell, self.decimal_comma) is not None:
                    numbers += count
            except ValueError:
                others += count
        return numbers > 2 * others

    @cached_property
    def is_prose(self) -> bool:
        """Whether at least a third of the cells read as several words."""
        if self.is_numeric or self.is_stray:
            return False
        is_repetitive = len(self.distinct) * 20 < len(self.filled) and self.length < _SHORT_TEXT
        if is_repetitive:
            return False
        first = self.filled[:_CELLS_FOR_PROSE]
        return sum(map(headings.is_prose, first)) * 3 >= len(first)

    @property
    def holds_addresses(self) -> bool:
        return sum("@" in cell for cell in self.filled) * 2 > len(self.filled)

    @property
    def holds_dates(self) -> bool:
        return all(map(cells.date_reader(self.filled), self.filled[:_CELLS_FOR_DATES]))

    @property
    def length(self) -> float:
        """That of an average cell."""
        return sum(map(len, self.filled)) / max(len(self.filled), 1)

    @property
    def is_stray(self) -> bool:
        """Whether it is empty, or has no heading and is mostly empty."""
        return not self.filled or (not self.heading and len(self.filled) * 3 <= len(self.sample))

    @cached_property
    def is_id(self) -> bool:
        if self.role == "id":
            return len(self.distinct) * 2 > len(self.filled)
        if len(self.distinct) < max(len(self.sample), 3):
            return False
        if not all(map(str.isdecimal, self.filled)):
            return self.index == 0 and not self.is_numeric and not self.is_prose and len(self.sample) > _FEW_ROWS
        if self.is_nameless:  # pandas and R write their row numbers so
            return True
        first = int(self.filled[0][:20])
        return self.index == 0 and all(cell == str(first + step) for step, cell in enumerate(self.filled))

    @property
    def has_fractions(self) -> bool:
        names = self._class_of.values()
        return self.is_numeric and not all((name or "0").lstrip("-+").isdecimal() for name in names)

    @property
    def is_categorical(self) -> bool:
        if self.is_stray or self.is_id or self.length > _LONGEST_CLASS_NAME or self.has_fractions:
            return False
        most_classes = FEW if self.is_numeric and self.heading else _MOST_CLASSES
        if self.class_count > most_classes:
            return False
        values_recur = self.class_count * 2 <= len(self.filled)
        return values_recur or (len(self.sample) <= _FEW_ROWS and not self.is_prose)

    @property
    def names_classes(self) -> bool:
        """Whether it holds a few values in words, however long, that each come several times."""
        return not self.is_numeric and 1 < self.class_count <= min(FEW, len(self.filled) / 3)

    def repeats(self, label: "ColumnProfile") -> bool:
        """Whether the label alone settles this column's value."""
        if not 1 < len(self.distinct) <= 3 * label.class_count or self.class_count < 2:
            return False
        values: dict[str, str] = {}
        for name, cell in zip(label.classes, self.sample, strict=True):
            value = self._class_of[cell]
            if name and value and values.setdefault(name, value) != value:
                return False
        return True


def _is_count(cell: str) -> bool:
    return cell.isdecimal() and len(cell) < _LONGEST_COUNT
