"""A corpus as a list to cut into messages that teach and messages that are scored."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.corpora import load

GOOD, SPAM = "ham", "spam"
# Some messages of the corpora carry Thunderbird's flag for deleted mail, and an import would skip them.
THUNDERBIRD_FLAGS = re.compile(rb"(?m)^X-Mozilla-Status2?:.*\n")
QUOTED_IN_AN_MBOX = re.compile(rb"(?m)^(?=>*From )")


class Item(NamedTuple):
    label: str
    content: bytes  # a raw message, or the text of a table's row in UTF-8
    is_mail: bool = True


class Split(NamedTuple):
    taught: list[Item]
    scored: list[Item]

    @property
    def is_about_spam(self) -> bool:
        return set(labels_of(self.taught)) == {GOOD, SPAM}


def labels_of(items: list[Item]) -> list[str]:
    return [item.label for item in items]


@cache
def in_order(corpora: Path, name: str) -> list[Item]:
    """As the corpus has them, which is the order of arrival where that is known."""
    items = []
    for label, content in load(corpora, name):
        if isinstance(content, bytes):
            items.append(Item(label, THUNDERBIRD_FLAGS.sub(b"", content)))
        else:
            items.append(Item(label, content.text.encode(), is_mail=False))
    return items


def shuffled(corpora: Path, name: str) -> list[Item]:
    """In the order of their hashes, which needs no seed. Of equal messages, one is kept."""
    by_hash = {_hash_as_stored(item): item for item in in_order(corpora, name)}
    return [item for _, item in sorted(by_hash.items())]


def _hash_as_stored(item: Item) -> str:
    stored = QUOTED_IN_AN_MBOX.sub(b">", item.content) if item.is_mail else item.content
    return hashlib.sha1(stored).hexdigest()
