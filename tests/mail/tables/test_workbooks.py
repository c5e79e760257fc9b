import struct

import pytest

from nbdesk.errors import NbdeskError
from tests.mail.making import compound_file, read, records, write, zipped

ROWS = [["text", "label"], ["Soup at noon", "ham"], ["Claim your prize", "spam"]]


def xls(rows, first_row=0, first_column=0):
    """The least that makes a workbook of Excel 97 (MS-XLS)."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def stream(kind, content):
        return record(0x809, struct.pack("<HH12x", 0x600, kind)) + content + record(0x0A)

    def book(offset):
        return stream(0x05, record(0x85, struct.pack("<I2xBx", offset, 1) + b"a"))

    cells = b"".join(
        record(0x204, struct.pack("<4HB", row, column, 0, len(cell), 1) + cell.encode("utf-16-le"))
        for row, line in enumerate(rows, first_row)
        for column, cell in enumerate(line, first_column)
    )
    return compound_file({"Workbook": book(len(book(0))) + stream(0x10, cells)})


def ods(rows, last_row=""):
    """As LibreOffice writes it, with a million empty rows at the end."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    body += '<table:table-row table:number-rows-repeated="1048000">'
    body += f'<table:table-cell table:number-columns-repeated="1024"/>{last_row and cell.format(last_row)}'
    content = (
        f'<office:spreadsheet><table:table table:name="a">{body}</table:table-row></table:table></office:spreadsheet>'
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    return zipped(parts | {"content.xml": content})


@pytest.mark.parametrize("make", [xls, ods])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_older_and_open_workbooks_are_read(tmp_path, make, is_zipped):
    write(tmp_path, {"book": zipped({"inner": make(ROWS)}) if is_zipped else make(ROWS)})
    assert [[record.content.text, record.label] for record in records(tmp_path / "book")] == ROWS[1:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (xls(ROWS, 60_000, 60_000), "spans more than 30 million cells"),
        (ods(ROWS, last_row="stray"), "spans more than 30 million cells"),
        (compound_file({"Workbook": b"damaged"}), "a damaged workbook|empty"),
        (compound_file({"EncryptedPackage": b"secret"}), "protected by a password"),
        (compound_file({"WordDocument": b"letter"}), "an Office document, not mail"),
        (zipped({"xl/workbook.bin": b""}), r"saved as \.xlsx"),
    ],
    ids=range(6),
)
def test_a_workbook_that_cannot_be_read_is_refused_by_its_cause(tmp_path, content, cause):
    with pytest.raises(NbdeskError, match=cause):
        read(write(tmp_path, {"book": content}) / "book")
