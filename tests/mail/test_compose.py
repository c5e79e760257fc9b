from email import message_from_bytes
from email.policy import default

from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.mail.compose import as_bytes
from nbdesk.mail.message import Message
from nbdesk.mail.mime.parse import parse

texts = st.text(st.characters(categories=["L", "N", "P", "S"], include_characters=" \n"), max_size=200)


def test_an_original_passes_through():
    assert as_bytes(b"anything\xff") == b"anything\xff"


@settings(derandomize=True, deadline=None)
@given(subject=texts, text=texts, repeats=st.sampled_from([1, 30]))
def test_a_row_becomes_well_formed_mail_with_the_same_words(subject, text, repeats):
    row = Message(subject=subject * repeats, text=text * repeats)
    raw = as_bytes(row)
    mail = message_from_bytes(raw, policy=default)
    assert not mail.defects
    assert max(map(len, raw.decode("ascii").splitlines())) <= 998
    assert mail.get("Subject", "").split() == row.subject.split()
    assert mail.get_content().rstrip("\n") == row.text.rstrip("\n")


def test_people_and_dates_survive():
    row = Message("Hi", 'Zoë "Z" Lark', "zoe@example.com", "Théo <theo@example.com>", date=1709629200, text="Hello")
    read = parse(as_bytes(row))
    assert (read.sender_name, read.sender_address) == (row.sender_name, row.sender_address)
    assert (read.recipients, read.date) == (row.recipients, row.date)


def test_a_cell_cannot_add_a_header():
    evil = "a@example.com\nBcc: b@example.com"
    mail = message_from_bytes(as_bytes(Message(evil, evil, evil, evil)))
    assert "Bcc" not in mail


def test_a_row_of_numbers_lists_them():
    assert parse(as_bytes(Message(numbers={"width": 1.5, "height": 2.0}))).text == "width: 1.5\nheight: 2.0"
