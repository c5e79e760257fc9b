import mailbox as pythons
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.sources import mbox
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.walk import files
from tests.mail.making import SOURCES, filed, mail, mailbox, reasons, records, write

ENVELOPE = b"From mara@example.com Tue Mar  5 09:00:00 2024\n"
PIECES = [b"From ", b">", b"\n", b"\r\n", b"Subject: x", ENVELOPE, b"From -", b"\xff", b"word " * 200]
messages = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map(lambda p: b"".join(p) + b"\n"), min_size=1)


def split(data, size=1 << 20, start=0):
    return list(mbox.split((data[at : at + size] for at in range(start, len(data), size)), data[:4096], start))


def subjects(path):
    return [subject for _, subject in filed(path)]


@settings(derandomize=True, deadline=None)
@given(messages, st.integers(1, 5000))
def test_what_is_written_reads_back_wherever_the_blocks_end(raws, size):
    assert [raw for _, raw in split(b"".join(map(mbox_entry, raws)), size)] == raws


@settings(derandomize=True, deadline=None, max_examples=40)
@given(messages, st.integers(1, 5000))
def test_reading_from_any_place_gives_the_rest(raws, size):
    data = b"".join(map(mbox_entry, raws))
    found = split(data)
    assert all(split(data, size, place) == found[index:] for index, (place, _) in enumerate(found))


def test_python_reads_what_is_written(tmp_path):
    write(tmp_path, {"out": mbox_entry(mail("a", "x\n\nFrom here\nno line end")) + mbox_entry(mail("b"))})
    with closing(pythons.mbox(tmp_path / "out")) as box:
        assert [message["Subject"] for message in box] == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("from-unescaped.mbox", ["Allotment hours", "Rail trip", "Seed order"]),
        ("bare-from-and-pasted-patch.mbox", ["Margin fix", "Lunch", "Keys"]),
        ("content-length.mbox", ["Found it", "Stale length", "Thanks"]),
    ],
)
def test_from_lines_in_a_body_start_no_message(name, expected):
    assert subjects(SOURCES / name) == expected


def test_one_level_of_escaping_is_removed():
    first, second = (record.content for record in records(SOURCES / "from-escaped.mbox"))
    assert b"\nFrom Monday" in first
    assert b"\n>From Monday" in second


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(
    "envelope",
    [
        "From 184434779226711787{}@xxx Fri Sep 26 17:18:40 +0000 2025",
        "From 184434779226711787{}@xxx",
        "From user{} at example.com  Tue Mar  5 09:00:00 2024",
        "From ???@??? Tue Mar 0{} 09:00:00 2024",
        "From a@example.com Tue, 0{} Mar 2024 09:00:00 +0100",
        "From - Di Mär {} 09:00:00 2024",
        "From " + "3f" * 19 + "a{} Mon Sep 17 00:00:00 2001",
    ],
)
def test_each_dialect_of_envelope_separates(tmp_path, envelope, line_end):
    data = b"".join(envelope.format(n).encode() + b"\n" + mail(n) for n in (1, 2, 3))
    assert subjects(write(tmp_path, {"box": data.replace(b"\n", line_end)})) == ["1", "2", "3"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mailbox_saved_by_an_editor_reads_the_same(tmp_path, encoding):
    data = ("\n" + mailbox("a", "b").decode()).encode(encoding)
    assert [record.content for record in records(write(tmp_path, {"box": data}))] == [mail("a"), mail("b")]


def test_a_separator_may_be_followed_by_damage_or_by_nothing():
    other = ENVELOPE.replace(b"mara", b"theo")
    data = ENVELOPE + mail("a") + b"\n" + other + b"no headers\n\n" + other
    assert [raw for _, raw in split(data)] == [mail("a"), b"no headers\n", b""]


def test_mmdf_is_split_at_its_fences(tmp_path):
    fence = b"\1\1\1\1\n"
    data = fence + ENVELOPE + mail("a") + fence + fence + mail("b") + fence
    assert subjects(write(tmp_path, {"box": data})) == ["a", "b"]


def test_a_message_past_the_limit_is_skipped_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(mbox, "MAX_MESSAGE_BYTES", 100_000)
    write(tmp_path, {"box": mailbox("a") + mbox_entry(mail("big", "x" * 900_000)) + mailbox("b")})
    assert subjects(tmp_path) == ["a", "b"]
    assert reasons(tmp_path) == ["larger than 160 MB"]


def test_a_reading_resumes_at_a_place_and_tells_its_position(tmp_path):
    [file] = files(write(tmp_path, {"box": mailbox("a", "b", "c")}))
    reading = FileReader(file)
    found = list(reading)
    assert (reading.format, reading.resumable, reading.position) == ("mbox", True, file.size)
    assert list(FileReader(file, start=found[1].place)) == found[1:]
