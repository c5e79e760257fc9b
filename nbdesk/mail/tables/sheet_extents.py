"""Refuses a workbook that calamine could not hold.

calamine allots every cell up to the farthest, so one stray cell in a far corner would end the process.
"""

import re
import struct
from collections.abc import Iterable
from xml.parsers import expat

from nbdesk.mail.streams import Unreadable

MAX_SHEET_CELLS = 30_000_000

_XLSX_CELL = re.compile(rb""" r=["']([A-Z]*)(\d+)["']""")
_LONGEST_REFERENCE = 32  # in bytes; one may straddle two blocks
_MOST_DIGITS = 12

# The records of an .xls file (MS-XLS): a type and a length, and for a cell then its row and column.
_TWO_NUMBERS = struct.Struct("<HH")
_XLS_SHEET_START, _XLS_CELL_RUN = 0x0809, 0x00BD
_XLS_CELLS = frozenset([0x0006, _XLS_CELL_RUN, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E])
_XLS_RUN_CELL_BYTES = 6
_XLS_DIMENSIONS = 0x0200
_XLS_EXTENT = struct.Struct("<4xI2xH")  # within that: one past the last row, and one past the last column


def check_xlsx_part(blocks: Iterable[bytes]) -> None:
    height = width = 1
    before = b""
    for block in blocks:
        if found := _XLSX_CELL.findall(before + block):
            letters, digits = zip(*found, strict=True)
            height = max(height, *(int(number[:_MOST_DIGITS]) for number in set(digits)))
            width = max(width, *map(_column_number, set(letters)))
        _check(height, width)
        before = block[-_LONGEST_REFERENCE:]


def check_xls(records: bytes) -> None:
    height = width = start = 0
    while start + 2 * _TWO_NUMBERS.size <= len(records):
        kind, length = _TWO_NUMBERS.unpack_from(records, start)
        start += _TWO_NUMBERS.size
        if kind == _XLS_SHEET_START:
            height = width = 0
        elif kind in _XLS_CELLS:
            row, column = _TWO_NUMBERS.unpack_from(records, start)
            cells = length // _XLS_RUN_CELL_BYTES if kind == _XLS_CELL_RUN else 1
            height, width = max(height, row + 1), max(width, column + cells)
            _check(height, width)
        elif kind == _XLS_DIMENSIONS and _XLS_EXTENT.size <= length <= len(records) - start:
            rows, columns = _XLS_EXTENT.unpack_from(records, start)
            _check(rows, columns)
        start += length


def check_ods_content(blocks: Iterable[bytes]) -> None:
    sheet = _OdsSheet()
    parser = expat.ParserCreate()
    parser.StartElementHandler = sheet.start
    try:
        for block in blocks:
            parser.Parse(block)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Unreadable("a damaged workbook") from error


class _OdsSheet:
    """A row or a cell may stand for a million equal ones. Only those with a value count."""

    def __init__(self) -> None:
        self._rows = self._columns = self._width = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._rows = self._width = 0
        elif tag == "table:table-row":
            self._rows += abs(int(attributes.get("table:number-rows-repeated", 1)))
            self._columns = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._columns += abs(int(attributes.get("table:number-columns-repeated", 1)))
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self._width = max(self._width, self._columns)
                _check(self._rows, self._width)


def _check(height: int, width: int) -> None:
    if height * width > MAX_SHEET_CELLS:
        raise Unreadable(f"a workbook with a sheet that spans more than {MAX_SHEET_CELLS // 10**6} million cells")


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:_MOST_DIGITS]:
        number = number * 26 + letter - ord("A") + 1
    return number
