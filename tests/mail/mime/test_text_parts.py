import base64
import struct
from pathlib import Path

import compressed_rtf
import pytest

from nbdesk.mail.mime.parse import parse
from tests.mail.making import multipart, part

FILES = Path(__file__).parents[1] / "files" / "messages"
DIGITS = "V2y4fhGDwIsqQqnVnouD4/VJoWSuZGb4tSu2gaLeyk671w+wFhwWNyE5gfua2sQ6\n"
SIGNATURE = f"-----BEGIN PGP SIGNATURE-----\nVersion: 2\n\n{DIGITS}rfji==\n=AbCd\n-----END PGP SIGNATURE-----\n"
RTF = rb"{\ansicpg1251\'cf\'f0\'e8\'e2\'e5\'f2}"
INVITATION = (
    "BEGIN:VCALENDAR\nBEGIN:VEVENT\nno field\nsummary:Quiz\nDESCRIPTION;LANGUAGE=en:Bring\\, a p\n en\n"
    "BEGIN:VALARM\nDESCRIPTION:Reminder\nEND:VALARM\nEND:VEVENT\nEND:VCALENDAR\n"
)


def read(text):
    return parse(text.encode())


@pytest.mark.parametrize(
    ("name", "text", "attachments"),
    [
        (
            "calendar-only",
            "Budget review\n\nRoom 4\n\nPlease bring the figures for heating, water and insurance.\n"
            "Coffee is provided.",
            (),
        ),
        ("pgp-clearsigned-note", "The mirror has a new home.\n\nList footer: reply to leave.", ()),
        ("plain-part-holds-html", "Your library card is ready to collect.", ()),
        ("smime-opaque", "The oak planks will be delivered on Friday.", ()),
        ("tnef-html-body", "The engineer comes on Monday at eight.", ()),
        ("uuencode-inline", "The nightly list is attached.", ("stock.pdf",)),
    ],
)
def test_a_body_is_read_as_mail_programs_show_it(name, text, attachments):
    message = parse((FILES / f"{name}.eml").read_bytes())
    assert (message.text, message.attachments) == (text, attachments)


@pytest.mark.parametrize(
    ("media_type", "body", "text"),
    [
        ("text/plain; format=flowed", "> a \n> b\n>> c \n> d\n\n From e \nf", "> a b\n>> c \n> d\n\nFrom e f"),
        ("text/plain; format=flowed; delsp=yes", ">> wo \n>> rd\n-- \nAna", ">> word\n-- \nAna"),
        ("text/enriched", "<color><param>red</param>a << b</color>\nc\n\nd<nofill>e\nf</nofill>", "a < b c\nd\ne\nf"),
        ("text/richtext", "<comment>unseen</comment>a <lt> b<nl>c", "a < b\nc"),
        ("text/rtf", r"{\rtf1 Plain {\b words}}", "Plain words"),
        ("text/calendar", INVITATION, "Quiz\n\nBring, a pen"),
        ("text/plain", f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\n- -- \nAna\n{SIGNATURE}", "-- \nAna"),
        ("text/plain", "Yes\n" + "".join(f"> {line}\n" for line in SIGNATURE.splitlines()) + "Bye", "Yes\nBye"),
        ("application/pgp", f"My key:\n{SIGNATURE.replace('SIGNATURE', 'PUBLIC KEY BLOCK')}", "My key:"),
        ("multipart/alternative; boundary=gone", "<x-html>\n<p>Teams&nbsp;of <b>four</b>\n</x-html>", "Teams of four"),
        ("text/plain", "<x-charset iso-8859-1><x-flowed>\nI can \ndrive.\n</x-flowed></x-charset>", "I can drive."),
    ],
)
def test_markup_and_armour_are_no_text(media_type, body, text):
    assert read(part(media_type, body)).text == text


@pytest.mark.parametrize(
    "text",
    [
        "-----BEGIN PGP SIGNATURE-----\n\nBuy cheap pills now\n-----END PGP SIGNATURE-----",
        "begin 2024 with a smile\nand a song\nend",
        "Write <b>bold</b> and <i>italic</i></p> so.",
    ],
)
def test_prose_that_only_looks_like_armour_or_markup_stays(text):
    assert read(part("text/plain", text)).text == text


def test_eudora_leaves_a_decoded_body_and_the_paths_of_its_attachments():
    body = '<x-html><p width=20>a=41</x-html>\nAttachment Converted: "C:\\Eudora\\attach\\map.pdf"\n'
    message = read(part("text/html", body, "Content-Transfer-Encoding: quoted-printable"))
    assert (message.text, message.attachments) == ("a=41", ("map.pdf",))


@pytest.mark.parametrize(
    ("plain", "html", "text"),
    [
        ("body { margin: 0; padding: 0 } td { font-family: Arial } Ready", "Ready", "Ready"),
        ("<div><p>Ready now</p></div>", "<img src=x>", "Ready now"),
    ],
)
def test_a_plain_alternative_that_holds_a_pages_source_is_not_shown_as_it_is(plain, html, text):
    assert read(multipart("alternative", part("text/plain", plain), part("text/html", html))).text == text


def test_an_invitation_is_read_only_where_there_is_no_other_text():
    calendar = part("text/calendar", INVITATION)
    assert read(multipart("alternative", part("text/plain", ""), calendar)).text.startswith("Quiz")
    assert read(multipart("mixed", part("text/plain", "Come"), calendar)).text == "Come"


def test_a_link_keeps_its_place_when_parts_are_joined():
    message = read(multipart("mixed", "\nIntro", part("text/html", "Go <a href=//example.com>here</a>")))
    assert [message.text[link.start : link.end] for link in message.links] == ["here"]


def attribute(name, data):
    return struct.pack("<BHHI", 1, name, 6, len(data)) + data + b"\0\0"


def properties(tag, kind, value, count=1):
    return struct.pack("<IHHII", count, kind, tag, 1, len(value)) + value + b"\0" * (-len(value) % 4)


def winmail(*attributes):
    data = b"\x78\x9f\x3e\x22\0\0" + attribute(0x9007, struct.pack("<II", 1251, 0)) + b"".join(attributes)
    return encoded("application/octet-stream; name=winmail.dat", data)


def encoded(media_type, data):
    return part(media_type, base64.encodebytes(data).decode(), "Content-Transfer-Encoding: base64")


@pytest.mark.parametrize(
    "body",
    [
        attribute(0x800C, "Привет\0".encode("cp1251")),
        attribute(0x9003, properties(0x1000, 0x1F, "Привет".encode("utf-16-le"))),
        attribute(0x9003, properties(0x1013, 0x1E, "<p>Привет".encode("cp1251"), count=2**32 - 1)),
        attribute(0x9003, properties(0x1009, 0x102, compressed_rtf.compress(RTF))),
    ],
    ids=["attribute", "unicode", "html with a wrong count", "rtf"],
)
def test_winmail_gives_its_body_and_the_names_of_its_attachments(body):
    message = read(winmail(body, attribute(0x9002, b""), attribute(0x8010, b"map.pdf\0"), b"\1cut short"))
    assert (message.text, message.attachments) == ("Привет", ("map.pdf",))


@pytest.mark.parametrize("name", ["winmail.dat", "smime.p7m"])
def test_a_container_that_cannot_be_opened_is_only_an_attachment(name):
    message = read(encoded(f"application/octet-stream; name={name}", b"0\x80\x06\x09 damaged"))
    assert (message.text, message.attachments) == ("", (name,))
