"""Excel workbooks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import BinaryIO

from nbdesk.mail.record import Skipped
from nbdesk.mail.streams import Unreadable
from nbdesk.mail.tables.table import Table

MAX_SHEET_CELLS = 30_000_000

_CELL = re.compile(rb""" r=["']([A-Z]*)(\d+)["']""")


def is_workbook(members: list[str]) -> bool:
    return "xl/workbook.xml" in members


def workbook_table(file: BinaryIO, members: Iterable[Iterable[bytes]], where: str) -> Table:
    """The visible sheet with the most cells. Unlike other formats, a workbook is held in memory."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    for blocks in members:
        _check_extent(blocks)
    file.seek(0)
    try:
        with CalamineWorkbook.from_filelike(file) as workbook:
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            largest, filled = None, []
            for sheet in (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names):
                if sheet.height:
                    filled.append(sheet.name)
                    if not largest or sheet.height * sheet.width > largest.height * largest.width:
                        largest = sheet
    except BaseException as error:
        if not (isinstance(error, CalamineError) or _is_conversion_failure(error)):
            raise
        raise Unreadable("a damaged workbook") from error
    if not largest:
        raise Unreadable("empty")
    skipped = [Skipped(f"{where}, sheet {name}", "not the largest sheet") for name in filled if name != largest.name]
    return Table("Excel workbook", _spelled_rows(largest.iter_rows(), where, skipped), ",", skipped)


def _spelled_rows(rows: Iterator[Sequence[object]], where: str, skipped: list[Skipped]) -> Iterator[list[str]]:
    """A row that calamine cannot convert is added to `skipped`, and comes empty so that the rest keep their numbers."""
    for number in count(1):
        try:
            row = next(rows)
        except StopIteration:
            return
        except BaseException as error:
            if not _is_conversion_failure(error):
                raise
            skipped.append(Skipped(f"{where}, row {number}", "a date or duration that is out of range"))
            row = []
        yield list(map(_spelled, row))


def _is_conversion_failure(error: BaseException) -> bool:
    """A panic in calamine's Rust arrives as a PanicException, which is no Exception and cannot be imported."""
    return isinstance(error, OverflowError | ValueError) or type(error).__name__ == "PanicException"


def _check_extent(blocks: Iterable[bytes]) -> None:
    """calamine allots every cell up to the farthest, so one stray cell in a far corner would end the process."""
    height = width = 1
    before = b""
    for block in blocks:
        if found := _CELL.findall(before + block):
            letters, digits = zip(*found, strict=True)
            height = max(height, *(int(number[:12]) for number in set(digits)))
            width = max(width, *map(_column_number, set(letters)))
        if height * width > MAX_SHEET_CELLS:
            raise Unreadable(f"a workbook with a sheet that spans more than {MAX_SHEET_CELLS // 10**6} million cells")
        before = block[-32:]


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:12]:
        number = number * 26 + letter - ord("A") + 1
    return number


def _spelled(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
