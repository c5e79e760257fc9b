"""Mailboxes of any size, made from the corpora.

Every message is distinct, and brings words of its own and words that earlier ones brought, so the vocabulary keeps
growing as real mail's does. A third come from senders that the corpora do not have.
"""

import base64
import random
import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from nbdesk.mail.compose import mbox_entry
from tests.benchmarks.corpora import load

NEW_WORDS = 4
_LETTERS = bytes.maketrans(b"0123456789", b"ghiklmnopr")


def _word(number: int) -> bytes:
    return (b"%x" % (number * 0x9E3779B1 % 2**32)).translate(_LETTERS)


@cache
def _originals(corpora: Path, names: tuple[str, ...]) -> list[tuple[str, bytes]]:
    found = [
        (label, re.sub(rb"(?m)^X-Mozilla-Status2?:.*\n", b"", raw))
        for name in names
        for label, raw in load(corpora, name)
    ]
    random.Random(0).shuffle(found)
    return found


def varied(
    corpora: Path, count: int, names: tuple[str, ...] = ("spamassassin", "enron-raw")
) -> Iterator[tuple[str, bytes]]:
    originals, chance = _originals(corpora, names), random.Random(1)
    for number in range(count):
        label, raw = originals[number % len(originals)]
        head, _, body = raw.partition(b"\n\n")
        old = (int((number + 1) * NEW_WORDS * chance.random() ** 3) for _ in range(NEW_WORDS))
        words = b" ".join(map(_word, [*range(number * NEW_WORDS, (number + 1) * NEW_WORDS), *old]))
        if b"multipart" in head or b"base64" in head:
            head = head.replace(b"\nSubject:", b"\nSubject: " + words, 1)
        else:
            body = words + b"\n" + body
        if not number % 3:
            head = re.sub(rb"(?m)^(From:.*?)@", rb"\1." + _word(number // 30) + b"@", head, count=1)
        yield label, b"X-Copy: %d\n%s\n\n%s" % (number, head, body)


def write_classes(folder: Path, labelled: Iterator[tuple[str, bytes]]) -> Path:
    """An mbox for each class. A folder that is there already is used again."""
    if not folder.exists():
        (partial := folder.with_suffix(".partial")).mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            opened = cache(lambda label: stack.enter_context((partial / f"{label}.mbox").open("wb")))
            for label, raw in labelled:
                opened(label).write(mbox_entry(raw))
        partial.rename(folder)
    return folder


def sized(corpora: Path, scratch: Path, count: int) -> Path:
    return write_classes(scratch / f"mail-{count}", varied(corpora, count))


def with_attachments(count: int, megabytes: int) -> Iterator[tuple[str, bytes]]:
    attachment = base64.encodebytes(random.Random(2).randbytes(megabytes * 740_000))
    for number in range(count):
        head = b"From: a@example.com\nSubject: Photo %d\nContent-Type: multipart/mixed; boundary=b\n\n" % number
        image = b"Content-Type: image/jpeg; name=photo.jpg\nContent-Transfer-Encoding: base64\n\n"
        yield "ham", b"".join([head, b"--b\n\nHere it is.\n--b\n", image, attachment, b"--b--\n"])
