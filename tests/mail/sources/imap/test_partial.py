from email.message import EmailMessage
from email.policy import SMTP

from msgspec.structs import replace

from nbdesk.mail.mime.parse import parse
from nbdesk.mail.sources.imap.partial import MOST_PART_BYTES
from nbdesk.mail.sources.interface import Found
from nbdesk.task import Task
from tests.mail.sources.imap.scene import letter, of_kind, subject_of

BULK = bytes(range(256)) * 1000


def written(subject, text="Grüße aus Köln.\n"):
    message = EmailMessage(SMTP)
    message["From"], message["Subject"] = "a@example.test", subject
    if text:
        message.set_content(text)
    return message


def with_file(message, name="Übersicht.pdf"):
    message.add_attachment(BULK, "application", "pdf", filename=name)
    return message


def shapes():
    yield with_file(written("plain"))

    related = written("related")
    related.add_alternative('<p>See <a href="https://example.test/">this</a>.</p>', subtype="html", cte="base64")
    related.get_payload()[1].add_related(BULK, "image", "png", filename="logo.png")
    yield with_file(related)

    forwarded = written("forwarded")
    forwarded.add_attachment(with_file(written("inner", "The inner text.\n")))
    forwarded.add_attachment(written("single", "One part only.\n"))
    yield forwarded

    eml = with_file(written("eml"))
    eml.add_attachment(letter("as a file"), "application", "octet-stream", filename="old.eml")
    yield eml

    log = written("log", "Please see the log.\n" * 100)
    log.add_attachment("A line of the log.\n" * 10_000, filename="log.txt")
    yield log

    silent = with_file(written("silent", ""))
    silent.add_attachment("All that it says.\n", filename="note.txt")
    yield silent

    scan = written("scan", "")
    scan.set_content(BULK, "application", "pdf", filename="scan.pdf")
    yield scan

    many = with_file(written("many"))
    for number in range(120):
        many.add_attachment(b"x", "image", "png", filename=f"{number}.png")
    yield many


def records(scene):
    return {subject_of(found.record.content): found.record for found in of_kind(Found, scene.look())}


def test_a_large_message_parses_the_same_without_its_attachments(scene):
    originals = {str(message["Subject"]): bytes(message) for message in shapes()}
    for original in originals.values():
        scene.other.append("INBOX", original)
    found = records(scene)
    for subject, original in originals.items():
        record = found[subject]
        assert record.is_partial
        assert record.content.partition(b"\r\n\r\n")[0] == original.partition(b"\r\n\r\n")[0]
        assert replace(parse(record.content), size=0) == replace(parse(original), size=0), subject
    assert scene.proxy.bytes_received < 100_000


def test_it_is_the_same_bytes_in_another_folder_and_its_original_can_be_fetched(scene):
    original = bytes(with_file(written("a")))
    scene.other.append("INBOX", original)
    before = records(scene)["a"]
    stale = scene.positions("a")
    scene.move(["a"], "Junk")
    assert records(scene)["a"].content == before.content
    (whole,) = scene.source.originals(stale + scene.positions("a"), Task())
    assert (whole.content, whole.folder, whole.is_partial) == (original, "Junk", False)
    assert scene.other.folder_status("Junk")[b"UNSEEN"] == 1


def test_100_000_bytes_is_the_limit_and_text_is_bounded(scene):
    for subject, size in {"under": 99_999, "at": 100_000, "huge": 2_000_000}.items():
        scene.other.append("INBOX", (letter(subject) + b"some words\r\n" * 200_000)[: size - 2] + b"..")
    found = records(scene)
    assert (found["under"].is_partial, found["at"].is_partial) == (False, True)
    assert len(found["at"].content) == 100_000
    assert MOST_PART_BYTES < len(found["huge"].content) < MOST_PART_BYTES + 100


def test_text_is_still_found_where_the_structure_is_broken(scene):
    wrong = (
        b"Subject: wrong\r\nContent-Type: multipart/mixed; boundary=a\r\n\r\n--b\r\nContent-Type: text/plain\r\n\r\n"
    )
    scene.other.append("INBOX", wrong + b"Buy now.\r\n" * 12_000)
    levels = (b"Content-Type: multipart/mixed; boundary=b%d.\r\n\r\n--b%d.\r\n" % (n, n) for n in range(90))
    scene.other.append("INBOX", b"Subject: deep\r\n" + b"".join(levels) + b"\r\n" + b"Deep down.\r\n" * 12_000)
    found = records(scene)
    assert parse(found["wrong"].content).text.startswith("Buy now.")
    assert b"Deep down." in found["deep"].content


def test_a_message_that_is_moved_half_way_is_not_given_without_its_text(scene):
    scene.other.append("INBOX", bytes(with_file(written("a"))))
    scene.proxy.before("UID FETCH 1 (BODY.PEEK[1]", lambda: scene.other.move([scene.uid("a")], "Archive"))
    assert records(scene) == {}
    assert "Köln" in parse(records(scene)["a"].content).text
