import math
from hashlib import sha256

import pytest
from msgspec import msgpack

from nbdesk.mail.identity import examine, is_deleted, looks_like_message
from nbdesk.mail.message import Message
from nbdesk.mail.number_row import ColumnList, NumberRow
from nbdesk.mail.record import Record

RAW = b"From: ana@example.com\nSubject: Choir\n\nStatus: moved\nSee you.\n"


def filed(header, **fields):
    return examine(Record(f"{header}\n".encode() + RAW, **fields))


@pytest.mark.parametrize(
    "copy",
    [
        b"\xef\xbb\xbf" + RAW,
        RAW.replace(b"\n", b"\r\n"),
        RAW.replace(b"\n", b"\r"),
        RAW + b"\n\n",
        RAW.rstrip(),
        b"From ana@example.com Tue Mar  5 09:00:00 2024\n" + RAW,
        b"X-Mozilla-Status: 0001\nX-Mozilla-Keys:   \n>From - Mon Jan 08 10:00:00 2018\n" + RAW,
        b"X-GM-THRID: 1\nX-Gmail-Labels: Inbox,\n Work\nx-nbdesk-verdict: spam\n" + RAW,
        RAW.replace(b"\n\n", b"\nStatus: RO\nContent-Length: 23\nLines: 2\nX-UID: 7\n\n"),
    ],
)
def test_a_copy_saved_another_way_has_the_same_digest(copy):
    assert examine(Record(copy)).digest == examine(Record(RAW)).digest


def test_different_messages_have_different_digests():
    records = [
        *(
            Record(RAW),
            Record(RAW, copy=1),
            Record(RAW.replace(b"moved", b"off")),
            Record(b"To: b@example.com\n" + RAW),
        ),
        *(Record(Message(text="a")), Record(Message(text="a"), copy=1), Record(Message(subject="a"))),
        *(Record(Message(numbers={"x": 1.0})), Record(Message(numbers={"x": 2.0}))),
    ]
    digests = {examine(record).digest for record in records}
    assert (len(digests), set(map(len, digests))) == (len(records), {16})


def test_a_rows_digest_ignores_its_place_label_and_size():
    other = Record(Message(text="a", size=9), place=5, label="spam")
    assert examine(other).digest == examine(Record(Message(text="a"))).digest


@pytest.mark.parametrize(
    ("labels", "tags"),
    [
        ("Inbox, Work/Invoices,Category\n Updates", ("Inbox", "Work/Invoices", "Category Updates")),
        ('"Smith, Jones",Inbox, "a ""b"", c"', ("Smith, Jones", "Inbox", 'a "b", c')),
        ("=?UTF-8?Q?Ge=C3=B6ffnet,Ausfl?=\n =?UTF-8?Q?=C3=BCge?=", ("Geöffnet", "Ausflüge")),
        ("Geöffnet,,", ("Geöffnet",)),
    ],
)
def test_gmail_labels_are_decoded_and_then_split(labels, tags):
    assert filed(f"X-Gmail-Labels: {labels}").tags == tags


@pytest.mark.parametrize(
    ("header", "is_read"),
    [
        ("Status: RO", True),
        ("Status: O", False),
        ("X-Mozilla-Status: 0011", True),
        ("X-Mozilla-Status: 0000\nStatus: RO\nX-Mozilla-Status: 0001", False),
        ("X-Gmail-Labels: Inbox,Opened", True),
        ("X-Gmail-Labels: Opened,Unread", False),
        ("X-Gmail-Labels: Non lus", False),
        ("X-Gmail-Labels: Inbox", None),
        ("To: b@example.com", None),
    ],
)
def test_headers_say_whether_mail_was_read_unless_its_container_does(header, is_read):
    assert filed(header).is_read is is_read
    assert filed(header, is_read=not is_read).is_read is not is_read


@pytest.mark.parametrize(
    ("head", "deleted"),
    [
        (b"X-Mozilla-Status: 0009\r\n", True),
        (b"X-Mozilla-Status: 0001\nX-Mozilla-Status2: 00200000\n", True),
        (b"X-Mozilla-Status: 0011\nX-Mozilla-Status2: 00000000\nX-Mozilla-Status: 0008\n", False),
        (b"X-Mozilla-Status: none\n", False),
        (b"Subject: x\n\nX-Mozilla-Status: 0008\n", False),
        (b"Subject: X-Mozilla-Status: 0008\n", False),
    ],
)
def test_thunderbirds_deleted_copies_are_recognised(head, deleted):
    assert is_deleted(head + RAW) is deleted


@pytest.mark.parametrize(
    ("head", "is_message"),
    [
        (RAW, True),
        (b"\xef\xbb\xbfReceived: by example.com\r\n", True),
        (b"From ana@example.com Tue Mar  5 09:00:00 2024\nX-Note: a\nstray line\nSubject: b\n", True),
        (b"Subject: meeting notes\nwe met at noon\nplace: the hall\n", False),
        (b"Subject: fwd\n\nFrom: ana@example.com\nMessage-ID: <1@example.com>\n", False),
        (b"Subject: fwd\n- - - forwarded by ana - - -\nFrom: ana\nTo: theo\n", False),
        (b"name: Ana\nage: 40\n", False),
        (b"Hello\nFrom: Ana\nTo: Theo\n", False),
        (b"", False),
    ],
)
def test_only_a_true_header_block_looks_like_a_message(head, is_message):
    assert looks_like_message(head) is is_message


def test_gmails_own_label_outranks_a_status_header_that_came_with_the_message():
    assert examine(Record(b"X-Gmail-Labels: Inbox,Unread\nStatus: RO\nSubject: Hi\n\nHi\n")).is_read is False


def test_a_row_of_numbers_is_known_by_its_columns_as_msgspec_sorts_them():
    row = Message(
        "Row 1", numbers={"b": 0.0, "é": 1.5, "ab": -0.0, "Z": 2.0, "a": 3.0, "😀": 4.0, "\uffee": 5.0, "": 6.0}
    )
    stored = sha256(b"0\n" + msgpack.encode(row, order="deterministic")).digest()[:16]
    assert examine(Record(row)).digest == stored


@pytest.mark.parametrize("value", [2.5, -0.0, math.nan])
@pytest.mark.parametrize("width", [4, 300])
def test_a_row_of_numbers_is_known_as_its_message_is(width, value):
    columns = ColumnList(("é", "", "long" * 80, *(f"w{n}" for n in range(width - 3))))
    row = NumberRow.of(Message("Row 1", date=5), columns, [width - 1, 0, 2, 1], [1, 2, value, 3])
    assert examine(Record(row, copy=1)) == examine(Record(row.as_message(), copy=1))
