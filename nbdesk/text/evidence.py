"""What in a message counts as evidence, field by field."""

import re
from collections.abc import Callable, Collection

from nbdesk.mail.message import Message
from nbdesk.text.domains import domain
from nbdesk.text.keys import Field
from nbdesk.text.typography import describe_typography, typography

MOST_RECIPIENTS = 20
MOST_RECIPIENT_WORDS = 4 * MOST_RECIPIENTS  # names stand between the addresses
LONGEST_ADDRESS = 100  # characters
ROUTE_CHARS = 200  # of a Received header, that are read for its words
HIDDEN_CHARS = 4000  # of hidden text, that are read; beyond that it is padding, often of made-up words
MOST_MARKS = 12  # of a header's layout

_SPAM_WORDS = ("spam", "junk", "bulk")
# Another filter's verdict, such as "[SPAM]", "***SPAM***", "{Spam?}" or "[Possible spam 5.2]".
_VERDICT_TAG = re.compile(
    r"[\[{(<]\W{0,5}(?:(?:possible|probable|suspected|likely|maybe) )?"
    rf"(?:{'|'.join(_SPAM_WORDS)})\b"
    r"[^a-z\]})>]{0,20}[\]})>]"
    r"|\*{2,9} ?(?:spam|junk) ?\*{2,9}(?:\([\d.]+\))?|^spam:",
    re.IGNORECASE,
)
_HOST = re.compile(r"[ (\[@]([a-z0-9-]++(?>(?:\.[a-z0-9-]++)+))")
_LAID_OUT = ("from", "to", "cc", "reply-to", "date", "message-id", "content-type")
_NOT_MARKS = bytes(byte for byte in range(256) if byte not in b' <>@"(),;=/:$+')
_TRANSFER_ENCODINGS = ("7bit", "8bit", "binary", "base64", "quoted-printable")
_CHARSET = re.compile(r"..\d|ascii|charset|^(?:gbk|euc-|shift.jis)")
_PLAIN_WORD = re.compile(r"\b[a-z]{3,}\b")
_NAMING_THE_SENDER = ("message-id", "received", "return-path", "reply-to", "to")
_WEB_ADDRESS = "web-address"
_LETTERS = re.compile(r"[a-z]+")


def _subject(message: Message) -> str:
    """Tags are blanked, not cut, so that each word keeps its place."""
    if message.numbers:  # Its subject is only the row's id.
        return ""
    lower = message.subject.lower()
    if not any(word in lower for word in _SPAM_WORDS):  # far quicker than the pattern's search
        return message.subject
    return _VERDICT_TAG.sub(lambda tag: " " * len(tag[0]), message.subject)


def _sender(message: Message) -> list[str]:
    address = message.sender_address
    return [*message.sender_name.split(), *([address, "@" + domain(address.rpartition("@")[2])] if address else [])]


def _links(message: Message) -> Collection[str]:
    return dict.fromkeys([domain(link.host) for link in message.links if link.host]) if message.links else ()


def _recipients(message: Message) -> list[str]:
    parts = message.recipients.replace(",", " ").split(maxsplit=MOST_RECIPIENT_WORDS)[:MOST_RECIPIENT_WORDS]
    return [part.strip("<>\"';()") for part in parts if "@" in part][:MOST_RECIPIENTS]


def _route(message: Message) -> list[str]:
    """The domains that the earliest Received header names, and its words up to the date."""
    received = message.headers.get("received", "").lower()
    words = _PLAIN_WORD.findall(received[:ROUTE_CHARS].partition(";")[0])
    return [*map(domain, _HOST.findall(received)), *words]


def _layouts(message: Message) -> list[str]:
    """Headers with all but their punctuation taken out, which is a trace of the program that wrote them."""
    headers = message.headers
    return [_layout(name, headers[name]) for name in _LAID_OUT if name in headers] + _agreements(message)


def _agreements(message: Message) -> list[str]:
    """Which headers name the sender's domain, and which do not. Forged mail seldom has them all agree."""
    host, headers = message.sender_address.rpartition("@")[2], message.headers
    if not host:
        return []
    own = domain(host)
    return [
        f"{name}=same" if own in headers[name].lower() else f"{name}=other"
        for name in _NAMING_THE_SENDER
        if name in headers
    ]


def _markup(message: Message) -> list[str]:
    tokens = [*message.markup, *typography(message.text)]
    if message.links or "://" in message.text or "www." in message.text:
        tokens.append(_WEB_ADDRESS)
    return tokens


def _layout(name: str, value: str) -> str:
    return f"{name}:{value.encode().translate(None, _NOT_MARKS)[:MOST_MARKS].decode()}"


def describe(field: Field, word: str) -> str:
    """A token in plain words."""
    match field:
        case Field.RECIPIENT:
            return f"sent to {word}"
        case Field.ADDRESS:
            return f"“{word}” in the sender’s address"
        case Field.ROUTE:
            return f"came by way of {word}" if "." in word else f"“{word}” in its earliest Received header"
        case Field.HEADER:
            return f"has the header {word.title()}"
        case Field.LAYOUT:
            return _describe_layout(word)
        case Field.MARKUP:
            return _describe_markup(word)
    return word


def _describe_layout(word: str) -> str:
    name, _, agreement = word.partition("=")
    if agreement == "same":
        return f"its {name.title()} header names the sender’s domain"
    if agreement == "other":
        return f"its {name.title()} header does not name the sender’s domain"
    return f"the form of its {word.partition(':')[0].title()} header"


def _describe_markup(word: str) -> str:
    if word == _WEB_ADDRESS:
        return "holds a web address"
    if description := describe_typography(word):
        return description
    if "/" in word:
        return f"has a part of type {word}"
    if word in _TRANSFER_ENCODINGS:
        return f"sent as {word}"
    return f"written in the character set {word}" if _CHARSET.search(word) else f"uses the HTML tag <{word}>"


# Running text, which the tokenizer cuts into words.
PROSE: dict[Field, Callable[[Message], str]] = {
    Field.BODY: lambda message: message.text,
    Field.SUBJECT: _subject,
    Field.HIDDEN: lambda message: message.hidden_text[:HIDDEN_CHARS],
}

# Facts, each of which is one token.
FACTS: dict[Field, Callable[[Message], Collection[str]]] = {
    Field.SENDER: _sender,
    Field.LINK: _links,
    Field.RECIPIENT: _recipients,
    Field.ADDRESS: lambda message: _LETTERS.findall(message.sender_address[:LONGEST_ADDRESS]),
    Field.ROUTE: _route,
    Field.HEADER: lambda message: message.headers,
    Field.LAYOUT: _layouts,
    Field.MARKUP: _markup,
    Field.COLUMN: lambda message: message.numbers,
}
