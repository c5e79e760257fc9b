"""A raw message, however broken, as a person would see it."""

import re

from nbdesk.mail.message import Message
from nbdesk.mail.mime.authentication import read_authentication
from nbdesk.mail.mime.body import Body
from nbdesk.mail.mime.dates import seconds_since_1970
from nbdesk.mail.mime.filter_headers import is_evidence, other_verdict
from nbdesk.mail.mime.headers import Fields, decode_value, head_start, with_line_feeds
from nbdesk.mail.mime.parts import read_part
from nbdesk.mail.mime.sender import read_sender
from nbdesk.mail.mime.unsubscribe import usable_address
from nbdesk.mail.number_row import NumberRow
from nbdesk.mail.record import Original

MAX_HEADER_CHARS = 200  # of each value in `Message.headers`

_BRACKETED = re.compile(r"<([^<>]++)>")


def parse(content: Original) -> Message:
    """Raises NbdeskError only past the limits on MIME depth and parts."""
    if isinstance(content, Message):
        return content
    if isinstance(content, NumberRow):
        return content.as_message()
    raw = with_line_feeds(content)
    message = read_part(raw, head_start(raw), len(raw))
    fields = message.fields
    body = Body(message)
    charset = body.charset
    sender = read_sender(fields.get("from", ""), charset)
    recipients = [decode_value(fields[name], charset) for name in ("to", "cc") if name in fields]
    return Message(
        subject=decode_value(fields.get("subject", ""), charset),
        sender_name=sender.name,
        sender_address=sender.address,
        recipients=", ".join(filter(None, recipients)),
        date=_date(fields),
        text=body.text,
        hidden_text=body.hidden_text,
        links=body.links,
        attachments=body.attachments,
        markup=tuple(dict.fromkeys(filter(None, body.markup))),
        headers={name: value[:MAX_HEADER_CHARS] for name, value in fields.items() if is_evidence(name)},
        mailing_list=_list_id(fields["list-id"]) if "list-id" in fields else "",
        unsubscribe=usable_address(decode_value(fields["list-unsubscribe"])) if "list-unsubscribe" in fields else "",
        other_verdict=other_verdict(fields),
        size=len(content),
        authentication=read_authentication(fields.get("authentication-results", "")),
        has_ambiguous_sender=sender.is_ambiguous,
    )


def _date(fields: Fields) -> int | None:
    """When the message was written or, failing that, first received."""
    written = seconds_since_1970(fields.get("date", ""))
    return seconds_since_1970(fields.get("received", "").rpartition(";")[2]) if written is None else written


def _list_id(value: str) -> str:
    """What the header gives in angle brackets, else all of it."""
    text = decode_value(value)
    bracketed = _BRACKETED.search(text)
    return (bracketed[1] if bracketed else text).lower()
