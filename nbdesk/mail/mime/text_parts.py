"""The text of one part, of whichever kind."""

import re

from nbdesk.mail.charsets import codec_for, decode
from nbdesk.mail.mime import eudora, plain_text
from nbdesk.mail.mime.enriched import read_enriched
from nbdesk.mail.mime.parts import Part
from nbdesk.mail.mime.prose import Prose
from nbdesk.mail.rtf import read_rtf

MAX_TEXT_BYTES = 4 << 20  # of a message's text parts together, as they were sent; the rest is cut

_HTML = ("text/html", "text/x-amp-html", "text/watch-html")
_ENRICHED = ("text/enriched", "text/richtext")
_CALENDARS = ("text/calendar", "text/x-vcalendar", "application/ics")
_RTF = "text/rtf"
_PGP = "application/pgp"
_REPORTS = ("message/delivery-status", "message/disposition-notification", "message/feedback-report")
_NOT_PROSE = ("text/directory", "text/vcard", "text/x-vcard", "text/rfc822-headers")
_HTML_START = re.compile(r"\s*+<(?:!doctype html|html|head|body)\b", re.I)
_META_CHARSET = re.compile(rb"""charset=["']?([\w-]++)""", re.I)
_META_BYTES = 1024  # as far as browsers look for it


def is_text(media_type: str) -> bool:
    if media_type.startswith("text/"):
        return media_type not in _NOT_PROSE
    return media_type in _REPORTS or media_type in _CALENDARS or media_type == _PGP


def is_last_resort(media_type: str) -> bool:
    """Such a part mostly repeats another, so it is read only in a message that has no other text."""
    return media_type in _CALENDARS or media_type == _RTF


class TextReader:
    """Reads the text parts of one message, and gathers what they hold besides."""

    def __init__(self) -> None:
        self.hidden_texts: list[str] = []
        self.attachments: list[str] = []
        self.markup: list[str] = []
        self._bytes_left = MAX_TEXT_BYTES

    def read_part(self, part: Part) -> Prose:
        limit = self._spend(part.end - part.start)
        if eudora.is_stored_body(part.raw, part.start, part.end):
            stored = eudora.unwrap(_with_line_feeds(decode(part.raw[part.start : part.start + limit], part.charset)))
            self.attachments += stored.attachments
            return self._read(stored.text, stored.media_type, stored.is_flowed)
        data, media_type = part.body(limit), part.media_type
        if media_type == _RTF:
            text, subtype = read_rtf(data)
            return self._read(_with_line_feeds(text), f"text/{subtype}")
        text = _with_line_feeds(decode(data, _charset_of_page(part, data) if media_type in _HTML else part.charset))
        may_be_html = "content-type" not in part.fields or media_type in _ENRICHED or media_type.startswith("multi")
        if may_be_html and _HTML_START.match(text):
            media_type = "text/html"
        deletes_space = part.parameters.get("delsp", "").lower() == "yes"
        is_flowed = deletes_space or part.parameters.get("format", "").lower() == "flowed"
        return self._read(text, media_type, is_flowed, deletes_space)

    def read_decoded(self, text: str, media_type: str) -> Prose:
        return self._read(_with_line_feeds(text[: self._spend(len(text))]), media_type)

    def read_html(self, source: str) -> Prose:
        from nbdesk.mail.html.page import read_html

        page = read_html(source)
        self.hidden_texts.append(page.hidden_text)
        self.markup += page.tags
        return Prose(page.text, tuple(page.links))

    def _spend(self, wanted: int) -> int:
        allowed = min(wanted, self._bytes_left)
        self._bytes_left -= allowed
        return allowed

    def _read(self, text: str, media_type: str, is_flowed: bool = False, deletes_space: bool = False) -> Prose:
        if media_type in _HTML:
            return self.read_html(text)
        if media_type in _CALENDARS:
            from nbdesk.mail.mime.calendars import read_invitation

            return Prose(_with_line_feeds(read_invitation(text)))
        if media_type in _ENRICHED:
            text = read_enriched(text)
        if plain_text.has_armour(text):
            self.markup.append(_PGP)  # That it was signed is still evidence.
            text = plain_text.without_armour(text)
        text, names = plain_text.without_uuencoded_files(text)
        self.attachments += names
        if is_flowed:
            text = plain_text.unflowed(text, deletes_space)
        return Prose(text.lstrip("\n").rstrip())


def _charset_of_page(part: Part, data: bytes) -> str:
    meta = None if codec_for(part.charset) else _META_CHARSET.search(data, 0, _META_BYTES)
    # What can be read as ASCII is no UTF-16.
    return meta[1].decode().lower().replace("utf-16", "utf-8") if meta else part.charset


def _with_line_feeds(text: str) -> str:
    text = text.replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
