import random
import tracemalloc
from contextlib import suppress

import pytest

from nbdesk.errors import NbdeskError
from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.walk import files
from tests.mail.making import SOURCES, filed, mail, mailbox, read, reasons, records, write, zipped


def test_content_decides_and_not_the_name(tmp_path):
    write(tmp_path, {"a.csv": mailbox("a", "b"), "b.mbox": zipped({"c.pdf": mail("c")})})
    assert [subject for _, subject in filed(tmp_path)] == ["a", "b", "c"]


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
