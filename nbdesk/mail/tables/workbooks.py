"""Workbooks of Excel (.xlsx and .xls) and of LibreOffice (.ods)."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import BinaryIO

from nbdesk.mail.record import Skipped
from nbdesk.mail.streams import Unreadable
from nbdesk.mail.tables.table import Table

EXCEL, OPEN_DOCUMENT = "Excel workbook", "OpenDocument spreadsheet"

_ODS_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_XLS_STREAMS = ("Workbook", "Book")  # since Excel 97, and before
_PASSWORD = "protected by a password"


def zipped_format(members: list[str], mimetype: bytes) -> str | None:
    """Which kind of workbook a zip is, given its members' names and what its member "mimetype" holds."""
    if "xl/workbook.xml" in members:
        return EXCEL
    if "xl/workbook.bin" in members:
        raise Unreadable("a binary workbook (.xlsb), which has to be saved as .xlsx first")
    return OPEN_DOCUMENT if mimetype.startswith(_ODS_TYPE) else None


def zipped_table(file: BinaryIO, format: str, members: Iterable[tuple[str, Iterable[bytes]]], where: str) -> Table:
    from nbdesk.mail.tables import sheet_extents

    for name, blocks in members:
        if format == OPEN_DOCUMENT and name == "content.xml":
            sheet_extents.check_ods_content(blocks)
        else:
            sheet_extents.check_xlsx_part(blocks)
    return _largest_sheet(file, format, where)


def xls_table(file: BinaryIO, where: str) -> Table | None:
    """None for a compound file of any other kind, such as an Outlook message."""
    import olefile

    from nbdesk.mail.tables import sheet_extents

    try:
        with olefile.OleFileIO(file) as compound:
            if compound.exists("EncryptedPackage"):
                raise Unreadable(_PASSWORD)
            streams = [compound.openstream(name).read() for name in _XLS_STREAMS if compound.exists(name)]
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error):  # all olefile's
        return None
    for records in streams:
        sheet_extents.check_xls(records)
    return _largest_sheet(file, EXCEL, where) if streams else None


def _largest_sheet(file: BinaryIO, format: str, where: str) -> Table:
    """The visible sheet with the most cells. Unlike other formats, a workbook is held in memory."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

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
    except PasswordError as error:
        raise Unreadable(_PASSWORD) from error
    except BaseException as error:
        if not (isinstance(error, CalamineError) or _is_conversion_failure(error)):
            raise
        raise Unreadable("a damaged workbook") from error
    if not largest:
        raise Unreadable("empty")
    skipped = [Skipped(f"{where}, sheet {name}", "not the largest sheet") for name in filled if name != largest.name]
    return Table(format, _spelled_rows(largest.iter_rows(), where, skipped), ",", skipped)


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


def _spelled(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
