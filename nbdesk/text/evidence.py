"""What in a message counts as evidence, field by field."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from nbdesk.mail.message import Message
from nbdesk.text.keys import Field

# Another filter's verdict, such as "[SPAM]", "***SPAM***", "{Spam?}" or "[Possible spam 5.2]".
_VERDICT_TAG = re.compile(
    r"[\[{(<]\W{0,5}(?:(?:possible|probable|suspected|likely|maybe) )?(?:spam|junk|bulk)\b[^a-z\]})>]{0,20}[\]})>]"
    r"|\*{2,9} ?(?:spam|junk) ?\*{2,9}(?:\([\d.]+\))?|^spam:",
    re.IGNORECASE,
)


@lru_cache(maxsize=1 << 16)
def domain(host: str) -> str:
    """The part of a host name that someone registered: `example.com`, or `example.co.uk`."""
    labels = host.lower().strip(".").split(".")
    if labels[-1].isdigit():
        return host
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3 if under_country else -2 :])


def _subject(message: Message) -> str:
    """Tags are blanked, not cut, so that each word keeps its place."""
    return _VERDICT_TAG.sub(lambda tag: " " * len(tag[0]), message.subject)


def _sender(message: Message) -> list[str]:
    address = message.sender_address
    return [*message.sender_name.split(), *([address, "@" + domain(address.rpartition("@")[2])] if address else [])]


def _links(message: Message) -> Collection[str]:
    return dict.fromkeys([domain(link.host) for link in message.links if link.host])


def _headers(message: Message) -> Collection[str]:
    return message.headers


def describe(field: Field, word: str) -> str:
    """A token in plain words."""
    if field == Field.HEADER:
        return f"has a {word.title()} header"
    return word


# Running text, which the tokenizer cuts into words.
PROSE: dict[Field, Callable[[Message], str]] = {
    Field.BODY: lambda message: message.text,
    Field.SUBJECT: _subject,
    Field.HIDDEN: lambda message: message.hidden_text,
}

# Facts, each of which is one token.
FACTS: dict[Field, Callable[[Message], Collection[str]]] = {
    Field.SENDER: _sender,
    Field.LINK: _links,
    Field.HEADER: _headers,
    Field.MARKUP: lambda message: message.markup,
    Field.COLUMN: lambda message: message.numbers,
}
