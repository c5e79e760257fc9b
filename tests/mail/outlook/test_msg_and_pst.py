import io
import struct
import sys
from types import SimpleNamespace

import compressed_rtf
import pytest

from nbdesk.errors import NbdeskError
from nbdesk.mail.message import Link
from nbdesk.mail.mime.parse import parse
from nbdesk.mail.outlook.mapi import Tag
from nbdesk.mail.outlook.msg_and_pst import read_msg, read_pst
from nbdesk.mail.record import Skipped
from tests.mail.making import compound_file


def typed(name, value):
    """A property's tag, type and bytes. A bytearray stands for text that is not in Unicode."""
    if isinstance(value, int):
        return Tag[name], 0x40 if name.endswith("TIME") else 0x03, value.to_bytes(8, "little")
    if isinstance(value, str):
        return Tag[name], 0x1F, value.encode("utf-16-le")
    return Tag[name], 0x1E if isinstance(value, bytearray) else 0x102, bytes(value)


def storage(header_size, **values):
    tree = {"__properties_version1.0": bytes(header_size)}
    for tag, kind, data in map(typed, values, values.values()):
        if kind in (0x03, 0x40):
            tree["__properties_version1.0"] += struct.pack("<HH4x8s", kind, tag, data)
        else:
            tree[f"__substg1.0_{tag:04X}{kind:04X}"] = data
    return tree


def msg(inner=(), **values):
    (found,) = read_msg(io.BytesIO(compound_file(storage(32, **values) | dict(inner))), "Saved")
    return found


def test_a_msg_becomes_the_same_mail_every_time():
    forwarded = {"__substg1.0_3701000D": storage(24, SUBJECT="Old", BODY="Inner text")}
    inner = {
        "__recip_version1.0_#00000000": storage(8, RECIPIENT_TYPE=1, DISPLAY_NAME="Théo", ADDRESS="theo@example.com"),
        "__attach_version1.0_#00000000": storage(8, FILE_NAME="Menü.pdf", ATTACHED_DATA=b"%PDF"),
        "__attach_version1.0_#00000001": storage(8, DISPLAY_NAME="Old") | forwarded,
    }
    values = {
        "SUBJECT": "Café",
        "SENDER_NAME": "Ana Ruiz",
        "SENDER_ADDRESS": "/O=FIRM/CN=ANA",
        "AUTHOR_ADDRESS": "/O=FIRM/CN=ANA",
        "SENDER_SMTP_ADDRESS": "ana@example.com",
        "SUBMIT_TIME": (11_644_473_600 + 60) * 10**7,
        "MESSAGE_FLAGS": 0x11,
        "BODY": "Привет",
        "HTML": '<a href="http://example.com/">Привет</a>'.encode("koi8-r"),
        "INTERNET_CODE_PAGE": 20866,
    }
    record = msg(inner, **values)
    message = parse(record.content)
    assert (record.folder, record.is_read, record) == ("Saved", True, msg(inner, **values))
    assert (message.subject, message.sender_name, message.sender_address) == ("Café", "Ana Ruiz", "ana@example.com")
    assert (message.recipients, message.date) == ("Théo <theo@example.com>", 60)
    assert (message.text, message.links) == (
        "Привет\n\nSubject: Old\n\nInner text",
        (Link("example.com", "Привет", "http://example.com/", 0, 6),),
    )
    assert message.attachments == ("Menü.pdf", "Old")
    assert b"\nJVBERg==\n" in record.content


def test_the_headers_that_a_msg_arrived_with_are_kept_but_not_its_old_structure():
    arrived = (
        "Microsoft Mail Internet Headers\r\nX-Mailer: Pine\r\nContent-Type: multipart/mixed;\r\n boundary=b\r\n\r\n"
    )
    message = parse(msg(TRANSPORT_HEADERS=arrived, SUBJECT="Hi", BODY="Text").content)
    assert (message.headers["x-mailer"], message.subject, message.text) == ("Pine", "Hi", "Text")


@pytest.mark.parametrize(
    ("text", "codec", "hint"),
    [("日本", "cp932", {"LOCALE": 1041}), ("測試", "cp950", {"LOCALE": 1028}), ("да", "cp1251", {"CODE_PAGE": 1251})],
)
def test_a_msg_that_is_not_in_unicode_is_read_in_its_code_page(text, codec, hint):
    assert parse(msg(SUBJECT=bytearray(text + "\0", codec), **hint).content).subject == text


def test_a_body_that_is_only_rtf_is_read():
    assert parse(msg(RTF_COMPRESSED=compressed_rtf.compress(rb"{\rtf1 Caf\'e9}")).content).text == "Café"


@pytest.mark.parametrize(("kind", "name"), [("IPM.Contact", "contact"), ("IPM.Appointment", "appointment")])
def test_items_that_are_not_mail_are_skipped(kind, name):
    assert msg(MESSAGE_CLASS=kind) == Skipped("Saved", f"an Outlook {name}, not mail")


@pytest.mark.parametrize(
    "data", [compound_file({"WordDocument": b"x"}), compound_file(storage(32))[:600], b"!BDN" * 500]
)
def test_other_and_damaged_files_are_refused(data):
    with pytest.raises(NbdeskError):
        list(read_msg(io.BytesIO(data), ""))
    with pytest.raises(NbdeskError):
        list(read_pst(io.BytesIO(data)))


def pst_item(**values):
    entries = [SimpleNamespace(entry_type=t, value_type=k, data=d) for t, k, d in map(typed, values, values.values())]
    row = SimpleNamespace(entries=entries)
    return SimpleNamespace(
        number_of_record_sets=1, get_record_set=lambda _: row, recipients=None, attachments=[], identifier=4
    )


def pst_folder(identifier, name, messages=(), folders=()):
    def get_sub_message(index):
        if messages[index] is None:
            raise OSError
        return messages[index]

    return SimpleNamespace(
        identifier=identifier,
        name=name,
        sub_folders=folders,
        number_of_sub_messages=len(messages),
        get_sub_message=get_sub_message,
    )


def test_a_pst_is_walked_from_its_top_folder_past_damage_and_search_folders(monkeypatch):
    """A .pst is too intricate to write here, so libpff's objects are imitated."""
    bill = pst_item(SUBJECT="\x01\x05Re: Water", BODY="Forty", MESSAGE_FLAGS=0)
    inbox = pst_folder(0x82, "Inbox", folders=[pst_folder(0xA2, "Bills", [None, bill])])
    top = pst_folder(0x22, "Top of Personal Folders", folders=[inbox, pst_folder(0x43, "Unread", [bill])])
    file = SimpleNamespace(
        open_file_object=lambda _: None,
        close=lambda: None,
        root_folder=pst_folder(0x122, None, folders=[top]),
        message_store=pst_item(TOP_FOLDER=bytes(20) + b"\x22\0\0\0"),
    )
    monkeypatch.setitem(sys.modules, "pypff", SimpleNamespace(file=lambda: file))
    damaged, record = read_pst(io.BytesIO())
    assert damaged == Skipped("Inbox/Bills, message 1", "a damaged Outlook item")
    assert (record.folder, record.is_read, parse(record.content).subject) == ("Inbox/Bills", False, "Re: Water")
