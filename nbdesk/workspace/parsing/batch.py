"""The work of one worker process: from a batch of originals to packed arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from nbdesk.errors import NbdeskError
from nbdesk.mail.message import Message
from nbdesk.mail.mime.parse import parse
from nbdesk.mail.number_row import NumberRow
from nbdesk.mail.record import Original
from nbdesk.store.array_file import Arrays
from nbdesk.store.ledger import DOMAIN_COLUMNS
from nbdesk.store.messages import Encoded
from nbdesk.text.block import Block
from nbdesk.text.domains import enclosing_domains
from nbdesk.text.nltk_tokenizers import STANDARD, tokenize_with
from nbdesk.text.number_block import block_of_numbers

REMEMBERED_ADDRESSES = 16_384
SUBJECT_STAND_IN_LENGTH = 80  # of the text, for a message with no subject

T = TypeVar("T")


class Parcel(list[T]):
    """A list of structs that travels between processes as MessagePack, in a fifth of the time that pickle takes."""

    def __init__(self, items: Iterable[T], list_type: Any) -> None:
        super().__init__(items)
        self._type = list_type

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(msgpack.decode, type=self._type), (msgpack.encode(self),)


@dataclass(frozen=True)
class Parsed:
    """One row for each original. A refused one is an empty message."""

    block: Block
    facts: Arrays  # columns of the ledger
    encoded: Sequence[Encoded]  # only when parsed for storing
    subjects: list[str]  # only when not
    refusals: dict[int, str]  # reasons, by row


def name_hash(name: str) -> int:
    return xxh3_64_intdigest(name.lower().encode(errors="replace")) if name else 0


def _sender_hash(message: Message) -> int:
    """A name stands in for a missing address, but is marked, or one that reads like an address would match its rule."""
    if message.sender_address or not message.sender_name:
        return name_hash(message.sender_address)
    return name_hash(f"\0{message.sender_name}")


@lru_cache(maxsize=REMEMBERED_ADDRESSES)
def _domain_hashes(address: str) -> tuple[int, ...]:
    """A hash for each of DOMAIN_COLUMNS: the domains that enclose the host, and last the host itself. 0 for none."""
    _, at, host = address.rpartition("@")
    hashes = [0] * len(DOMAIN_COLUMNS)
    if at:
        for level, name in enumerate(enclosing_domains(host)[: len(hashes) - 1]):
            hashes[level] = name_hash(name)
        hashes[-1] = name_hash(host.strip("."))
    return tuple(hashes)


def facts_of(messages: Sequence[Message]) -> Arrays:
    domains = np.array([_domain_hashes(message.sender_address) for message in messages], np.uint64)
    by_level = domains.reshape(-1, len(DOMAIN_COLUMNS)).T.copy()
    facts: Arrays = {
        "date": np.array([message.date or 0 for message in messages], np.int64),
        "size": np.array([message.size or len(message.text) for message in messages], np.uint32),
        "attached": np.array([bool(message.attachments) for message in messages], bool),
        "may_be_forged": np.array([message.may_be_forged for message in messages], bool),
        "sender": np.fromiter(map(_sender_hash, messages), np.uint64),
        "list": np.array([name_hash(message.mailing_list) for message in messages], np.uint64),
    }
    return facts | dict(zip(DOMAIN_COLUMNS, by_level, strict=True))


def _pack_numbers(rows: list[NumberRow], for_storing: bool, tokenizer: str) -> Parsed:
    titles = [row.title for row in rows]
    encoded = list(map(Encoded.of_numbers, rows)) if for_storing else []
    subjects = [] if for_storing else [title.subject for title in titles]
    return Parsed(block_of_numbers(tokenizer, rows), facts_of(titles), encoded, subjects, {})


def parse_batch(originals: Sequence[Original], for_storing: bool, tokenizer: str = STANDARD) -> Parsed:
    rows = [original for original in originals if isinstance(original, NumberRow)]
    if rows and len(rows) == len(originals):
        return _pack_numbers(rows, for_storing, tokenizer)
    messages, refusals = [], {}
    for row, original in enumerate(originals):
        try:
            messages.append(parse(original))
        except Exception as error:  # One broken message never stops the rest, even where the fault is ours.
            refusals[row] = str(error) if isinstance(error, NbdeskError) else f"unreadable ({type(error).__name__})"
            messages.append(Message())
    encoded: Sequence[Encoded] = []
    subjects = []
    if for_storing:
        encoded = Parcel(map(Encoded.of, messages), list[Encoded])
    else:
        subjects = [message.subject or message.text[:SUBJECT_STAND_IN_LENGTH] for message in messages]
    return Parsed(tokenize_with(tokenizer, messages), facts_of(messages), encoded, subjects, refusals)
