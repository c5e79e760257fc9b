import pytest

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


@pytest.mark.parametrize(
    ("path", "folder"),
    [
        ("Vertr&AOQ-ge/cur/1", "Verträge"),
        ("INBOX.&BCEEPwQwBDw-/cur/1", "INBOX/Спам"),
        ("[Gmail].Spam/new/1709629203.M3.host", "[Gmail]/Spam"),
        ("example.com/cur/1", "example.com"),
        ("&U,BTFw-/Q&-A/1.eml", "台北/Q&A"),
        ("R&D-2024/Sales&Services-EU/SALES&SERVICES-EU/1.eml", "R&D-2024/Sales&Services-EU/SALES&SERVICES-EU"),
        ("folders/INBOX/cur/0a/101", "INBOX"),
        ("folders/INBOX/subfolders/Bills/cur/3f/7", "INBOX/Bills"),
    ],
)
def test_a_folder_has_the_name_that_its_mail_program_shows(tmp_path, path, folder):
    write(tmp_path, {path: mail("a")})
    assert filed(tmp_path) == [(folder, "a")]


def test_thunderbirds_mailbox_files_are_named_in_modified_utf7_too(tmp_path):
    write(tmp_path, {"Entw&APw-rfe.sbd/Gel&APY-scht": mailbox("a", "b")})
    assert filed(tmp_path) == [("Entwürfe/Gelöscht", "a"), ("Entwürfe/Gelöscht", "b")]
