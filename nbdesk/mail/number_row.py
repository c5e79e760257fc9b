"""A row of a table of numbers, on its way from the file to the workspace.

As a `Message` it names every column, and a table of word counts has thousands, nearly all of them 0.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from nbdesk.mail.message import Message

PLACE_TYPE, VALUE_TYPE = "<u2", "<f8"  # as NumPy reads a row's `places` and `values`


@dataclass(frozen=True, eq=False)
class ColumnList:
    """Shared by a table's rows. It equals only itself, so that it is a cheap key for what is worked out from it."""

    names: tuple[str, ...]


class NumberRow(Struct, frozen=True, gc=False):
    title: Message  # its subject and its date
    columns: ColumnList
    places: bytes  # in `columns`, of the cells that are not 0
    values: bytes  # of those cells; NaN for one that is missing

    @staticmethod
    def of(title: Message, columns: ColumnList, places: Sequence[int], values: Sequence[float]) -> "NumberRow":
        count = len(places)
        return NumberRow(title, columns, struct.pack(f"<{count}H", *places), struct.pack(f"<{count}d", *values))

    def as_message(self) -> Message:
        names = self.columns.names
        numbers = dict.fromkeys(names, 0.0)
        cells = zip(struct.iter_unpack("<H", self.places), struct.iter_unpack("<d", self.values), strict=True)
        for (place,), (value,) in cells:
            if math.isnan(value):
                del numbers[names[place]]
            else:
                numbers[names[place]] = value
        return replace(self.title, numbers=numbers)
