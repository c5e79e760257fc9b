import base64
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import SMTP, default
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.errors import NbdeskError
from nbdesk.mail.message import Link, Message
from nbdesk.mail.mime.body import MAX_MIME_DEPTH, MAX_MIME_PARTS
from nbdesk.mail.mime.parse import parse
from nbdesk.mail.mime.text_parts import MAX_TEXT_BYTES
from tests.mail.making import multipart, part

FILES = Path(__file__).parents[1] / "files" / "messages"


def read(text):
    return parse(text.encode())


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r", b"\r\r\n"])
@pytest.mark.parametrize(
    ("name", "subject", "text"),
    [
        ("bom", "Parking permit", "Your permit runs until June."),
        ("charset-iso2022jp-nec", "持ち物の連絡", "①弁当②水筒"),
        ("charset-utf7-bounce", "Hinweis: Zustellung verzögert", "Die Nachricht für Theo kommt später an."),
        ("header-stray-line", "Desk move", "You are on the third floor now."),
        ("no-blank-line-before-body", "Spring catalogue", "The spring catalogue is out."),
        ("subject-split-character", "Frühstück im Grünen", "Bring a blanket."),
    ],
)
def test_odd_files_are_read_with_any_line_ends(name, subject, text, line_end):
    raw = (FILES / f"{name}.eml").read_bytes().replace(b"\r\n", b"\n").replace(b"\n", line_end)
    message = parse(raw)
    assert (message.subject, message.text) == (subject, text)


def test_a_message_passes_through():
    message = Message(text="a row")
    assert parse(message) is message


def test_the_fields_of_an_ordinary_message():
    raw = (
        "From ana@example.com Tue Mar  5 09:00:00 2024\n"
        "Received: by last.example.com\nReceived: by first.example.com\n"
        'From: "Ruiz, Ana" <Ana@Example.com>\nTo: theo@example.com\nCc: =?utf-8?q?Zo=C3=AB?= <zoe@example.com>\n'
        "Subject: [SPAM] Choir\n\tpractice\nDate: Tue, 05 Mar 2024 10:00:00 +0100\n"
        "List-Id: Singers <Choir.example.com>\nList-Unsubscribe: <mailto:leave@example.com>,\n <https://example.com/u>\n"
        f"X-Long: {'x' * 500}\nX-Spam-Status: Yes, score=7.1 required=5.0\n\nSee you.\n"
    )
    message = read(raw)
    assert (message.sender_name, message.sender_address) == ("Ruiz, Ana", "ana@example.com")
    assert message.recipients == "theo@example.com, Zoë <zoe@example.com>"
    assert (message.subject, message.date, message.text) == ("[SPAM] Choir practice", 1709629200, "See you.")
    assert message.mailing_list == "choir.example.com"
    assert message.unsubscribe == "https://example.com/u"
    assert message.other_verdict == "SpamAssassin: spam (score 7.1)"
    assert (message.headers["received"], len(message.headers["x-long"])) == ("by first.example.com", 200)
    assert message.size == len(raw)


@pytest.mark.parametrize(
    "name",
    [
        *("X-Spam", "X-Spam-Flag", "X-Gmail-Labels", "X-GM-THRID", "X-Mozilla-Keys", "X-Folder", "X-FileName"),
        *("X-Origin", "X-Nbdesk-Verdict", "X-Bogosity", "X-Rspamd-Queue-Id", "X-Keywords", "Status", "X-Status"),
        *("X-UID", "Content-Length", "Lines", "Newsgroups", "Xref", "Followup-To", "X-Microsoft-Antispam"),
        *("X-MS-Exchange-Organization-SCL", "X-Forefront-Antispam-Report", "X-DSPAM-Result", "X-CRM114-Status"),
        *("X-Text-Classification", "X-POPFile-Link", "X-Virus-Scanned", "X-Acme-MailScanner", "Old-X-Spam-Level"),
    ],
)
def test_verdicts_and_filing_are_kept_out_of_the_headers(name):
    message = read(f"{name}: junk\n more\nX-Mailer: Pine\nX-Originating-IP: [192.0.2.1]\n\nHello")
    assert message.headers == {"x-mailer": "Pine", "x-originating-ip": "[192.0.2.1]"}
    assert message.text == "Hello"


@pytest.mark.parametrize(
    ("header", "verdict"),
    [
        ("X-Spam-Status: No, hits=-2.5 required=5", "SpamAssassin: not spam (score -2.5)"),
        ("X-Bogosity: Unsure, tests=bogofilter, spamicity=0.52", "Bogofilter: unsure (score 0.52)"),
        ("X-MS-Exchange-Organization-SCL: 6", "Microsoft Exchange: spam (level 6)"),
        ("X-Mailer: Pine", ""),
    ],
)
def test_another_filters_verdict_is_put_in_words(header, verdict):
    assert read(f"{header}\n\nHello").other_verdict == verdict


@pytest.mark.parametrize(
    ("sender", "name", "address"),
    [
        ("ana@example.com (Ana Ruiz)", "Ana Ruiz", "ana@example.com"),
        ('"Bank <help@bank.example>" <x@example.net>', "Bank <help@bank.example>", "x@example.net"),
        (r'"Ana \"A\" Ruiz" <ana@example.com>', 'Ana "A" Ruiz', "ana@example.com"),
        ("=?utf-8?q?Zo=C3=AB_<zoe@example.com>?=", "Zoë", "zoe@example.com"),
        ("Mail Daemon", "Mail Daemon", ""),
    ],
)
def test_a_sender_is_split_into_name_and_address(sender, name, address):
    message = read(f"From: {sender}\n\n")
    assert (message.sender_name, message.sender_address) == (name, address)


@pytest.mark.parametrize("date", ["soon", "31 Feb 2024 10:00:00 +0000", "1 Jan 99999 10:00:00 +0000"])
def test_an_impossible_date_gives_way_to_the_time_of_receipt(date):
    assert read(f"Date: {date}\n\n").date is None
    assert read(f"Received: by example.com; 1 Jan 1970 00:01:00 +0000\nDate: {date}\n\n").date == 60


@pytest.mark.parametrize(
    ("subject", "charset", "expected"),
    [
        ("Grüße aus Köln".encode(), "us-ascii", "Grüße aus Köln"),
        ("会议改到周五".encode("gbk"), "gbk", "会议改到周五"),
        ("Привет".encode("koi8-r"), "koi8-r", "Привет"),
        (b"=?iso-8859-8-i?B?9OLp+eQg7uf4?=", "utf-8", "פגישה מחר"),
        (b"Re: =?utf-8?b?Y2Fmw6k?= =?iso-8859-1*fr?Q?_cr=E8me?= now", "utf-8", "Re: café crème now"),
        (b"1+1 =?nonsense?q?caf=C3=A9?= and =?x?q?th=C3=A9?=", "utf-7", "1+1 café and thé"),
        (b"=?utf-8?q?one=0D=0Atwo?=", "utf-8", "one two"),
        (b"=?utf-8?q?Why?_Because?=", "utf-8", "Why? Because"),
    ],
)
def test_subjects_are_decoded(subject, charset, expected):
    raw = b"Subject: %b\n%b" % (subject, multipart("mixed", part(f"text/plain; charset={charset}", "x")).encode())
    assert parse(raw).subject == expected


@pytest.mark.parametrize(
    "raw",
    [
        "Subject: Hi\nDear Ana,\nNote: bring a pen",
        "X-Mozilla-Status: 0001\n>From - Mon Jan 08 10:00:00 2018\nSubject: Hi\n\nDear Ana,\nNote: bring a pen",
        "\n\nSubject : Hi\n\nDear Ana,\nNote: bring a pen",
        "Subject: Hi\nSubject: Ho\n\nDear Ana,\nNote: bring a pen",
    ],
)
def test_a_damaged_header_block_loses_neither_subject_nor_text(raw):
    assert (read(raw).subject, read(raw).text) == ("Hi", "Dear Ana,\nNote: bring a pen")


@pytest.mark.parametrize(
    "raw",
    [
        part("multipart/mixed; boundary=b", "Only text."),
        part("multipart/mixed; boundary=b", "--b\n\nOnly text."),
        part("multipart/mixed", f"Preamble\n--= b 1\n{part('text/plain', 'Only text.')}\n--= b 1--\n"),
        part("multipart/mixed; boundary=wrong", f"--b\n{part('text/plain', 'Only text.')}\n--b--\n"),
        part("multipart/mixed; boundary=b", "--b \t\nOnly text.\n--b--\nEpilogue"),
        multipart("mixed", multipart("mixed", "\nOnly text.", boundary="b1"), ""),
        multipart("mixed", multipart("mixed", "\nOnly text.")),
        part("text", "Only text.", "Content-Transfer-Encoding: strange"),
        part("text/plain", "Only text.", "Content-Transfer-Encoding: base64"),
        part("text/plain", "Only t= \next=2E", "Content-Transfer-Encoding: Quoted-Printable;"),
        part("text/plain", "begin 644 a\n*3VYL>2!T97AT+@  \n`\nend\n", "Content-Transfer-Encoding: x-uuencode"),
        part("text/plain; format=flowed; delsp=yes", "Only te \nxt."),
        "Subject: x\n\n<html><body>Only <b>text</b>.",
    ],
)
def test_broken_mime_keeps_its_text(raw):
    assert read(raw).text == "Only text."


@pytest.mark.parametrize("text", ["Ride at nine", "Ride at nine!", "Ride at nine!!", "Ride at nine. " * 20 + "Go"])
@pytest.mark.parametrize(
    "footer", ["-- \nCycling list\nUnsubscribe", "\n_____\nhttp://example.com/list?a=b", "=====\nBye"]
)
def test_a_plain_footer_after_base64_is_kept_apart(text, footer):
    body = base64.encodebytes(text.encode()).decode() + footer
    assert (
        read(part("text/plain", body, "Content-Transfer-Encoding: base64")).text.split() == f"{text} {footer}".split()
    )


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("b25lIA==\ndHdv", "one \ndHdv"),
        ("b25lIA==\ndHdvIQ==", "one two!"),
        ("b25lIA==dHdvIQ==", "one two!"),
        ("YWJj" * 10 + "!" + "YWJj" * 10 + "\nYWJj", "abc" * 21),
        ("YWJj" * 10 + "YW", "abc" * 10 + "a"),
    ],
)
def test_damaged_base64_gives_what_it_can(body, text):
    assert read(part("text/plain", body, "Content-Transfer-Encoding: base64")).text == text


@pytest.mark.parametrize(
    ("plain", "html", "text"),
    [
        (
            "The runway is closed. <https://example.com/a/b/c/d/e>",
            "The <b>runway</b> is closed.",
            "The runway is closed.",
        ),
        (" ", "<p>The runway is closed.", "The runway is closed."),
        ("The runway is closed.", "<img src=x>", "The runway is closed."),
        ("The runway is closed today.\nGliding list", "Gliding list", "The runway is closed today.\nGliding list"),
        ("Gliding list", "The runway is closed.", "The runway is closed.\n\nGliding list"),
        ("Other words", "word " * 200, ("word " * 200).strip()),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_alternatives_are_neither_doubled_nor_lost(plain, html, text, order):
    parts = [part("text/plain", plain), part("text/html", html)][::order]
    assert read(multipart("alternative", *parts, part("text/calendar", "BEGIN:VCALENDAR"))).text == text


def test_all_inline_text_and_forwarded_messages_are_read():
    inner = "From: Ana <ana@example.com>\nSubject: =?utf-8?q?Caf=C3=A9?=\nX-Spam-Flag: YES\n\nInner text"
    encoded = part("message/rfc822", base64.b64encode(inner.encode()).decode(), "Content-Transfer-Encoding: base64")
    html = part("text/html", '<a href="http://example.com/">Top</a><p hidden>secret')
    message = read(multipart("mixed", html, part("message/rfc822", inner), encoded, part("text/plain", "Footer")))
    forwarded = "From: Ana <ana@example.com>\nSubject: Café\n\nInner text"
    assert message.text == f"Top\n\n{forwarded}\n\n{forwarded}\n\nFooter"
    assert (message.links, message.hidden_text) == (
        (Link("example.com", "Top", "http://example.com/", 0, 3),),
        "secret",
    )
    assert {"multipart/mixed", "text/html", "base64", "a", "p"} <= set(message.markup)


@pytest.mark.parametrize(
    "naming",
    [
        'filename="Café menu.txt"',
        "filename=Café menu.txt",
        'filename="=?iso-8859-1?q?Caf=E9_menu.txt?="',
        "filename*=iso-8859-1'fr'Caf%E9%20menu.txt",
        "filename*0*=utf-8''Caf%C3;\n filename*1*=%A9; filename*2=\" menu.txt\"",
    ],
)
def test_an_attachment_gives_its_name_only(naming):
    attached = part("text/plain", "Soup", f"Content-Disposition: attachment; {naming}")
    message = read(multipart("mixed", "\nSee the menu.", attached, part("image/png; name=a.png", "AAAA")))
    assert (message.text, message.attachments) == ("See the menu.", ("Café menu.txt", "a.png"))


def test_attached_text_is_read_where_there_is_no_other():
    assert read(part("text/html", "<p>Pay now", "Content-Disposition: attachment; filename=a.html")).text == "Pay now"


def test_html_may_name_its_own_charset():
    assert parse(b"Content-Type: text/html\n\n<meta charset=koi8-r>" + "да".encode("koi8-r")).text == "да"


def nested(depth):
    raw = "\nCore"
    for level in range(depth):
        raw = multipart("mixed", raw, boundary=f"b{level}")
    return raw


def test_depth_and_parts_are_read_up_to_their_limits_and_refused_past_them():
    assert read(nested(MAX_MIME_DEPTH)).text == "Core"
    assert read(multipart("mixed", *["\nx"] * (MAX_MIME_PARTS - 1))).text.count("x") == MAX_MIME_PARTS - 1
    for raw in (nested(MAX_MIME_DEPTH + 1), "Content-Type: message/rfc822\n\n" * 10_000):
        with pytest.raises(NbdeskError, match="nested more than"):
            read(raw)
    with pytest.raises(NbdeskError, match="MIME parts"):
        read(multipart("mixed", *["\nx"] * MAX_MIME_PARTS))


def test_text_past_the_limit_is_cut_and_later_attachments_are_still_named():
    message = read(multipart("mixed", "\n" + "x" * (MAX_TEXT_BYTES + 9), "\nmore", part("image/png; name=a.png", "")))
    assert (len(message.text), message.attachments) == (MAX_TEXT_BYTES, ("a.png",))


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12).filter(lambda w: "=?" not in w)
lines = st.lists(words, min_size=1, max_size=12).map(" ".join)
names = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=90)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    subject=lines,
    texts=st.lists(st.lists(lines, min_size=1, max_size=4).map("\n".join), min_size=1, max_size=3),
    files=st.lists(st.tuples(names, st.binary()), max_size=2),
    encoding=st.sampled_from(["8bit", "base64", "quoted-printable"]),
    charset=st.sampled_from(["utf-8", "gb18030"]),
    policy=st.sampled_from([default, SMTP]),
)
def test_well_formed_mail_reads_as_in_the_standard_library(subject, texts, files, encoding, charset, policy):
    written = EmailMessage(policy)
    written["Subject"] = subject
    written.set_content(texts[0], charset=charset, cte=encoding)
    for text in texts[1:]:
        written.add_attachment(text, cte=encoding, disposition="inline")
    for name, data in files:
        written.add_attachment(data, "application", "octet-stream", filename=name)
    raw = written.as_bytes()
    oracle = message_from_bytes(raw, policy=default)
    message = parse(raw)
    shown = [one.get_content().replace("\r\n", "\n") for one in oracle.walk() if one.get_content_maintype() == "text"]
    assert message.subject.split() == oracle["Subject"].split()
    assert message.text == "\n".join(shown).strip()
    assert list(message.attachments) == [one.get_filename() for one in oracle.walk() if one.get_filename()]


SPLINTERS = [
    *(b"\n", b"\r", b"\n\n", b"\0", b"\xff", b"\x1b$B", b"=?", b"?=", b"=?utf-7?q?+2AA-?=", b"--b\n", b"--b--", b'"'),
    *(b"<", b"<!--", b"<a href=//%ff%00>", b"&#xD800;", b"<p hidden>", b"</p>", b"; charset=utf-16", b";name*0*=''%"),
    *(b"\nContent-Type: multipart/digest; boundary=b\n", b"\nContent-Type: text/html\n", b"; charset=punycode"),
    *(b"\nContent-Transfer-Encoding: base64\n", b"\nDate: 1 Jan 1 1:1 -", b"\nContent-Type: message/rfc822\n\n"),
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.sampled_from(sorted(FILES.glob("*.eml"))),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 9), st.sampled_from(SPLINTERS) | st.binary(max_size=4))),
)
def test_mutilated_mail_still_gives_valid_unicode(path, edits):
    raw = path.read_bytes()
    for at, length, splinter in edits:
        raw = raw[:at] + splinter + raw[at + length :]
    message = parse(raw)
    assert msgspec.json.decode(msgspec.json.encode(message), type=Message) == message
    assert not {"\r", "\0"} & set(message.text + message.subject)
