import bz2
import gzip
import lzma
import random
import tracemalloc
from contextlib import suppress

import pytest

from nbdesk.errors import NbdeskError
from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.sources import archives
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.installed import find_stores
from nbdesk.mail.sources.walk import files
from nbdesk.mail.tables.columns import AmbiguousColumns
from tests.mail.making import SOURCES, filed, mail, mailbox, read, reasons, records, shown, tarred, write, zipped

MAILDIR = {
    "Post/cur/1709629201.M1.host!2,RS": mail("read"),
    "Post/cur/1709629202.M2.host;2,ST": mail("trashed"),
    "Post/cur/.DS_Store": b"\0\0",
    "Post/new/1709629203.M3.host": mail("new"),
    "Post/tmp/1709629204.M4.host": mail("half written"),
    "Post/dovecot-uidlist": b"3 V1",
    "Post/.Work.Entw&APw-rfe/cur/1709629205.M5.host;2,": mail("nested"),
}


def test_thunderbird_folders_nest_and_deleted_copies_are_skipped():
    path = SOURCES / "thunderbird-expunged"
    assert [folder for folder, _ in filed(path)] == ["Inbox", "Inbox", "Inbox/Bills", "Junk"]
    assert reasons(path) == ["deleted in Thunderbird"] * 2


def test_apple_mail_takes_the_name_of_the_enclosing_mailbox():
    assert filed(SOURCES / "apple-export.mbox") == [
        ("apple-export", "Ferry booking"),
        ("apple-export", "Hotel booking"),
    ]
    found = read(SOURCES / "apple-store")
    assert [(record.folder, record.is_read, b"plist" in record.content) for record in found] == [
        ("Receipts", True, False)
    ] * 2
    assert filed(next(SOURCES.rglob("11.emlx"))) == [("Receipts", "Bakery receipt")]


def test_an_emlx_whose_count_is_wrong_keeps_its_whole_message(tmp_path):
    data = next(SOURCES.rglob("11.emlx")).read_bytes().replace(b"\n", b"\r\n")
    [record] = read(write(tmp_path, {"1.emlx": data}))
    assert record.content.endswith(b"paid by card.\r\n")


@pytest.mark.parametrize("pack", [None, zipped, tarred])
def test_a_maildir_gives_its_folders_and_flags(tmp_path, pack):
    path = write(tmp_path, {"a": pack(MAILDIR)}) / "a" if pack else write(tmp_path, MAILDIR) / "Post"
    found = {shown(record).subject: (record.folder.rpartition("/")[2], record.is_read) for record in records(path)}
    assert found == {"read": ("Post", True), "new": ("Post", False), "nested": ("Entwürfe", False)}
    assert reasons(path) == ["marked as deleted"]


def test_loose_files_take_their_folders_name_in_natural_order(tmp_path):
    contents = {"mh/10": mail("ten"), "mh/2": mail("two"), "mh/.mh_sequences": "cur: 2", "spam/001.7f": mailbox("one")}
    write(tmp_path, contents | {"2024.mbox": mailbox("boxed")})
    assert filed(tmp_path) == [("2024", "boxed"), ("mh", "two"), ("mh", "ten"), ("spam", "one")]
    assert filed(tmp_path / "mh") == [("mh", "two"), ("mh", "ten")]
    assert filed(tmp_path / "mh/2") == [("mh", "two")]


def test_plain_text_files_are_messages_whose_names_are_no_evidence(tmp_path):
    write(
        tmp_path, {"new/1.spam.txt": "Win, now\r\nor, never", "ham/2.txt": "Subject: tea\nat four", "README.txt": "Hi"}
    )
    found = [(record.folder, record.content.subject, record.content.text) for record in records(tmp_path)]
    assert found == [("ham", "tea", "Subject: tea\nat four"), ("new", "", "Win, now\nor, never")]


def test_content_decides_and_not_the_name(tmp_path):
    write(tmp_path, {"a.csv": mailbox("a", "b"), "b.mbox": zipped({"c.pdf": mail("c")})})
    assert [subject for _, subject in filed(tmp_path)] == ["a", "b", "c"]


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


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\n1,2\n3,4\n", "neither mail nor a table"),
        (b"Dear diary, it rained.\nThen, at last, it stopped.\n", "neither mail nor a table"),
        (b"From here on it is prose.\n", "neither mail nor a table"),
        (bytes(range(256)), "neither mail nor a table"),
        (zipped({"a.jpg": b"\xff\xd8\0\0\0"}), "no mail in it"),
        (zipped({"a.eml": mail("a")})[:-30], "damaged"),
    ],
    ids=range(7),
)
def test_a_named_file_without_mail_is_refused_by_name_and_cause(tmp_path, content, cause):
    with pytest.raises(NbdeskError, match=f"thing.txt.*{cause}"):
        read(write(tmp_path, {"thing.txt": content}) / "thing.txt")


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(NbdeskError, match=r"gone.*not there"):
        files(tmp_path / "gone")


def test_inside_a_folder_the_same_files_are_skipped(tmp_path):
    write(tmp_path, {"Trash": b"", "a.eml": b"", "b.pdf": b"%PDF-1.7", "c.eml": mail("c")})
    assert reasons(tmp_path) == ["empty", "neither mail nor a table"]
    assert len(records(tmp_path)) == 1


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


def test_memory_does_not_grow_with_a_mailbox(tmp_path):
    [file] = files(write(tmp_path, {"box": mbox_entry(mail("a", "word " * 2000)) * 3000}))
    tracemalloc.start()
    count = sum(1 for _ in FileReader(file))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 3000
    assert peak < file.size / 10


def test_damaged_files_raise_nothing_but_refusals(tmp_path):
    chance = random.Random(1)
    for original in sorted(path for path in SOURCES.rglob("*") if path.is_file() and path.stat().st_size):
        for _ in range(25):
            data = bytearray(original.read_bytes())
            at = chance.randrange(len(data))
            data[at : at + chance.choice([0, 1, 50, 5000])] = chance.choice([b'"', b"\n", b",", chance.randbytes(2)])
            with suppress(NbdeskError):
                read(write(tmp_path, {original.name: data}) / original.name)


def test_stores_are_found_where_mail_programs_keep_them(tmp_path):
    contents = {
        ".thunderbird/profiles.ini": f"[Profile0]\r\nPath={tmp_path / 'moved'}\r\n",
        "moved/Mail/Local Folders/Inbox": "",
        "AppData/Roaming/Thunderbird/Profiles/x.default/ImapMail/imap.example.com/INBOX": "",
        "Library/Mail/V9/a": "",
        "Library/Mail/V10/a": "",
        "Mail/work/INBOX/cur/a": "",
        ".mail/notes": "",
    }
    assert [(store.name, store.path.name) for store in find_stores(write(tmp_path, contents))] == [
        ("Thunderbird: Local Folders", "Local Folders"),
        ("Thunderbird: imap.example.com", "imap.example.com"),
        ("Apple Mail", "V10"),
        ("Maildir: ~/Mail", "Mail"),
    ]
