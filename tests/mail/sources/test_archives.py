import bz2
import gzip
import importlib
import lzma
import sys

import pytest

from nbdesk.errors import NbdeskError
from nbdesk.mail.sources import archives
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.walk import files
from nbdesk.mail.tables.columns import AmbiguousColumns
from tests.mail.making import SOURCES, filed, mail, mailbox, read, reasons, records, tarred, write, zipped

zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_compressed_mailbox_keeps_its_name_and_cannot_resume(tmp_path, suffix, library):
    reading = FileReader(files(write(tmp_path, {f"Junk.mbox.{suffix}": library.compress(mailbox("a"))}))[0])
    assert [record.folder for record in reading] == ["Junk"]
    assert not reading.resumable


def test_archives_keep_repeated_names_and_drop_finders_twins():
    assert [subject for _, subject in filed(SOURCES / "repeated-names.tar.gz")] == [
        "[maps] Footpath",
        "[maps] Bridleway",
    ]
    assert [record.folder for record in read(SOURCES / "macos-finder.zip")] == ["mail/ham", "mail/spam"]


def test_an_archive_of_loose_messages_names_their_class(tmp_path):
    write(tmp_path, {"spam.tar.gz": gzip.compress(tarred({"./a.eml": mail("a")}))})
    assert filed(tmp_path) == filed(tmp_path / "spam.tar.gz") == [("spam", "a")]


def test_a_zipped_table_still_asks_for_its_columns(tmp_path):
    write(tmp_path, {"a.zip": zipped({"a.csv": "first,second\none two three,four five six\n"})})
    with pytest.raises(AmbiguousColumns):
        read(tmp_path / "a.zip")


def test_a_download_that_was_cut_short_gives_what_it_has_and_says_so(tmp_path):
    data = gzip.compress(mailbox(*range(20_000)))
    path = write(tmp_path, {"a.gz": data[: len(data) // 2]}) / "a.gz"
    assert len(records(path)) > 5000
    assert reasons(path) == ["damaged or cut short"]


def test_nesting_and_expansion_have_limits(tmp_path, monkeypatch):
    nested = mail("a")
    for _ in range(archives.MAX_DEPTH + 1):
        nested = gzip.compress(nested)
    monkeypatch.setattr(archives, "FREE_EXPANSION_BYTES", 1000)
    write(tmp_path, {"deep": nested, "bomb": zipped({"a.eml": mail("a", "x" * 3_000_000)})})
    with pytest.raises(NbdeskError, match="6 times over"):
        read(tmp_path / "deep")
    with pytest.raises(NbdeskError, match="200th"):
        read(tmp_path / "bomb")


def test_dovecot_may_compress_a_maildirs_files_with_zstd(tmp_path):
    packed = zstd.compress(mail("a"))
    write(tmp_path, {"Junk/cur/1709629201.M1.host!2,S": packed, "Old.mbox.zst": zstd.compress(mailbox("b", "c"))})
    assert filed(tmp_path) == [("Junk", "a"), ("Old", "b"), ("Old", "c")]
    assert reasons(write(tmp_path, {"d.zst": packed[:4] + b"\xff" * 20})) == ["damaged or cut short"]


def test_an_archive_of_outlook_for_mac_is_refused_with_what_to_do(tmp_path):
    archive = zipped({"Accounts/ana/com.microsoft.__Messages/Inbox/message_00000.xml": "<emails/>"})
    with pytest.raises(NbdeskError, match=r"Outlook for Mac archive.*drag the messages"):
        read(write(tmp_path, {"a.olm": archive}) / "a.olm")
