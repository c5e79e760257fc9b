"""What a sample of its cells shows about a table's column."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from nbdesk.mail.tables import cells, headings

FEW = 20  # distinct numbers that may still be classes, where no name says so


class ColumnProfile:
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
    def unit(self) -> str:
        return cells.unit(self.filled[:100])

    def number(self, cell: str, decimal_comma: bool) -> float | None:
        return cells.number(cell.strip().removesuffix(self.unit), decimal_comma)

    @cached_property
    def is_numeric(self) -> bool:
        """A stray note among numbers does not change what the column is."""
        numbers = others = 0
        for cell in self.filled[:100]:
            try:
                numbers += self.number(cell, self.decimal_comma) is not None
            except ValueError:
                others += 1
        return numbers > 2 * others

    @cached_property
    def is_prose(self) -> bool:
        if self.is_numeric or self.is_stray or (len(self.distinct) * 20 < len(self.filled) and self.length < 25):
            return False
        return sum(map(headings.is_prose, self.filled[:500])) * 3 >= len(self.filled[:500])

    @property
    def holds_addresses(self) -> bool:
        return sum("@" in cell for cell in self.filled) * 2 > len(self.filled)

    @property
    def holds_dates(self) -> bool:
        return all(map(cells.date_reader(self.filled), self.filled[:20]))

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
    def has_fractions(self) -> bool:
        return self.is_numeric and not all((name or "0").lstrip("-+").isdecimal() for name in set(self.classes))

    @property
    def is_categorical(self) -> bool:
        if self.is_stray or self.is_id or self.length > 40 or self.has_fractions:
            return False
        return self.class_count <= (FEW if self.is_numeric and self.heading else 200) and (
            self.class_count * 2 <= len(self.filled) or (len(self.sample) <= 10 and not self.is_prose)
        )

    def repeats(self, label: "ColumnProfile") -> bool:
        """Whether the label alone settles this column's value."""
        if not 1 < len(self.distinct) <= 3 * label.class_count or self.class_count < 2:
            return False
        values = defaultdict(set)
        for name, value in zip(label.classes, self.classes, strict=True):
            if name and value:
                values[name].add(value)
        return all(len(found) == 1 for found in values.values())
