"""Sources that go past what Python or a library can hold."""

import io
import sys
import zipfile

import pytest

from nbdesk import Labelling
from tests.mail.making import mail, reasons, records, tarred, workbook, write, zipped

DATE, DURATION = 14, 46  # Excel's numbers for these formats


@pytest.mark.parametrize(("style", "value"), [(DURATION, 1700000000), (DURATION, -1e20), (DATE, -1e20)])
def test_a_cell_out_of_range_costs_only_its_row(tmp_path, style, value):
    cells = {"A1": "text", "B1": "date", "A2": "hello there", "A3": "odd one", "B3": value, "A4": "good bye"}
    with zipfile.ZipFile(io.BytesIO(workbook(mail=cells))) as archive:
        parts = {name: archive.read(name).replace(b'r="B3"', b'r="B3" s="1"') for name in archive.namelist()}
    parts["xl/styles.xml"] = f'<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="{style}"/></cellXfs></styleSheet>'
    path = write(tmp_path, {"a.xlsx": zipped(parts)}) / "a.xlsx"
    assert [record.content.text for record in records(path)] == ["hello there", "good bye"]
    assert reasons(path) == ["a date or duration that is out of range"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no path so long")
def test_folders_may_be_1200_deep(tmp_path, workspace):
    folders = [tmp_path / "deep"]
    for _ in range(1200):
        folders.append(folders[-1] / "d")
    for folder in folders:
        folder.mkdir()
    file = folders[-1] / "1.eml"
    file.write_bytes(mail("Deep"))
    try:
        workspace.import_mail(folders[0], Labelling("folders"))
        assert [row.message.subject for row in workspace.messages()] == ["Deep"]
    finally:  # pytest's own clearing is recursive.
        file.unlink()
        for folder in reversed(folders):
            folder.rmdir()


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_folders_in_an_archive_may_be_1200_deep(tmp_path, workspace, pack):
    write(tmp_path, {"deep": pack({"d/" * 1200 + "1.eml": mail("Deep")})})
    workspace.import_mail(tmp_path / "deep", Labelling("folders"))
    assert [row.message.subject for row in workspace.messages()] == ["Deep"]
