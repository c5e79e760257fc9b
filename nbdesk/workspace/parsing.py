"""The work of one worker process: from a batch of originals to packed arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from nbdesk.errors import NbdeskError
from nbdesk.mail.message import Message
from nbdesk.mail.parse import parse
from nbdesk.store.messages import Encoded
from nbdesk.store.packing import Arrays
from nbdesk.text.block import Block
from nbdesk.text.evidence import domain
from nbdesk.text.tokenizer import tokenize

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
    encoded: Sequence[Encoded]
    subjects: list[str]
    refusals: dict[int, str]  # reasons, by row


def name_hash(name: str) -> int:
    return xxh3_64_intdigest(name.lower().encode(errors="replace")) if name else 0


def facts_of(messages: Sequence[Message]) -> Arrays:
    hosts = [message.sender_address.rpartition("@")[2] for message in messages]
    names = {
        "sender": [message.sender_address or message.sender_name for message in messages],
        "host": hosts,
        "domain": map(domain, hosts),
        "list": [message.mailing_list for message in messages],
    }
    facts: Arrays = {
        "date": np.array([message.date or 0 for message in messages], np.int64),
        "size": np.array([message.size or len(message.text) for message in messages], np.uint32),
        "attached": np.array([bool(message.attachments) for message in messages], bool),
    }
    return facts | {column: np.fromiter(map(name_hash, values), np.uint64) for column, values in names.items()}


def parse_batch(originals: Sequence[bytes | Message], for_storing: bool) -> Parsed:
    messages, refusals = [], {}
    for row, original in enumerate(originals):
        try:
            messages.append(parse(original))
        except Exception as error:  # One broken message never stops the rest, even where the fault is ours.
            refusals[row] = str(error) if isinstance(error, NbdeskError) else f"unreadable ({type(error).__name__})"
            messages.append(Message())
    encoded = Parcel(map(Encoded.of, messages) if for_storing else [], list[Encoded])
    subjects = [] if for_storing else [message.subject or message.text[:80] for message in messages]
    return Parsed(tokenize(messages), facts_of(messages), encoded, subjects, refusals)
