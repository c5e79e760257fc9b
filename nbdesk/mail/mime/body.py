"""What a person sees of a message's parts: text, links and the names of attachments."""

import re

from nbdesk.errors import NbdeskError
from nbdesk.mail.charsets import codec_for, decode
from nbdesk.mail.message import Link
from nbdesk.mail.mime.headers import decode_parameter, decode_value, head_start, parameters
from nbdesk.mail.mime.html import read_html
from nbdesk.mail.mime.parts import Part, read_part, subparts

MAX_MIME_DEPTH = 50
MAX_MIME_PARTS = 5000
MAX_TEXT_BYTES = 4 << 20  # of a message's text parts together, as they were sent; the rest is cut
MAX_NAME_CHARS = 255  # of an attachment's name

_FOOTER_CHARS = 600  # an alternative with less text than this may be a mere footer or notice
_MESSAGES = ("message/rfc822", "message/global", "message/news")
_REPORTS = ("message/delivery-status", "message/disposition-notification", "message/feedback-report")
_NOT_PROSE = ("text/calendar", "text/directory", "text/rtf", "text/vcard", "text/x-vcard", "text/rfc822-headers")
_HTML = ("text/html", "text/x-amp-html", "text/watch-html", "text/enriched", "text/richtext")
_HTML_START = re.compile(r"\s*+<(?:!doctype html|html|head|body)\b", re.I)
_META_CHARSET = re.compile(rb"""charset=["']?([\w-]++)""", re.I)
_STUFFED_SPACE = re.compile(r"^ ", re.M)
_WORD = re.compile(r"\w+")


class Body:
    """Reads the parts of one message."""

    def __init__(self, message: Part) -> None:
        self.hidden_texts: list[str] = []
        self.links: list[Link] = []
        self.attachments: list[str] = []
        self.markup: list[str] = []
        self.charset = message.charset  # the first one declared
        self._attached_texts: list[Part] = []
        self._parts_left = MAX_MIME_PARTS
        self._bytes_left = MAX_TEXT_BYTES
        self._note(message)
        self.text = self._read(message, 0) or _join([self._read_text(part) for part in self._attached_texts])

    def _note(self, part: Part) -> None:
        self._parts_left -= 1
        if self._parts_left < 0:
            raise NbdeskError(f"more than {MAX_MIME_PARTS:,} MIME parts")
        self.markup += part.media_type, part.charset, part.encoding
        self.charset = self.charset or part.charset

    def _read(self, part: Part, depth: int) -> str:
        if depth > MAX_MIME_DEPTH:
            raise NbdeskError(f"MIME parts nested more than {MAX_MIME_DEPTH} deep")
        kind = part.media_type
        if kind.startswith("multipart/"):
            return self._read_multipart(part, depth)
        disposition = part.fields.get("content-disposition", "")
        name = self._file_name(part, disposition) if disposition or len(part.parameters) > bool(part.charset) else ""
        if name:
            self.attachments.append(name[:MAX_NAME_CHARS])
        if kind in _MESSAGES or name.lower().endswith(".eml"):
            return self._read_forwarded(part, depth)
        if (kind.startswith("text/") and kind not in _NOT_PROSE) or kind in _REPORTS:
            if not (name and disposition.lower().startswith("attachment")):
                return self._read_text(part)
            self._attached_texts.append(part)
        return ""

    def _read_multipart(self, multipart: Part, depth: int) -> str:
        parts = []
        for part in subparts(multipart):
            self._note(part)
            parts.append(part)
        if not parts:
            return self._read_text(multipart)
        if multipart.media_type != "multipart/alternative":
            return _join([self._read(part, depth + 1) for part in parts])
        text = ""
        parts.reverse()  # of equals, the last is the best
        for part in sorted(parts, key=_preference):
            if len(text) < _FOOTER_CHARS:
                text = _merge(text, self._read(part, depth + 1))
            elif not part.media_type.startswith("text/"):
                self._read(part, depth + 1)  # for its attachments
        return text

    def _read_forwarded(self, part: Part, depth: int) -> str:
        raw, start, end = part.raw, part.start, part.end
        if part.encoding in ("base64", "quoted-printable"):
            raw = part.body(MAX_TEXT_BYTES)
            start, end = head_start(raw), len(raw)
        message = read_part(raw, start, end)
        self._note(message)
        heading = [
            f"{name.title()}: {decode_value(message.fields[name], message.charset)}"
            for name in ("from", "subject")
            if name in message.fields
        ]
        return _join(["\n".join(heading), self._read(message, depth + 1)])

    def _read_text(self, part: Part) -> str:
        data = part.body(self._bytes_left)
        self._bytes_left = max(self._bytes_left - (part.end - part.start), 0)
        is_html = part.media_type in _HTML
        charset = part.charset
        if is_html and not codec_for(charset) and (meta := _META_CHARSET.search(data, 0, 1024)):
            charset = meta[1].decode().lower().replace("utf-16", "utf-8")  # what can be read as ASCII is no UTF-16
        text = decode(data, charset).replace("\0", "")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if is_html or ("content-type" not in part.fields and _HTML_START.match(text)):
            page = read_html(text)
            self.hidden_texts.append(page.hidden_text)
            self.links += page.links
            self.markup += page.tags
            return page.text
        if part.parameters.get("delsp", "").lower() == "yes":  # RFC 3676: lines may be broken within a word
            text = _STUFFED_SPACE.sub("", text).replace(" \n", "")
        return text.lstrip("\n").rstrip()

    def _file_name(self, part: Part, disposition: str) -> str:
        name = decode_parameter(parameters(disposition), "filename", self.charset) if "=" in disposition else ""
        is_named = not name and any(key.startswith("name") for key in part.parameters)
        return decode_parameter(part.parameters, "name", self.charset) if is_named else name


def _join(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _preference(alternative: Part) -> int:
    """Mail programs show HTML, often wrapped in a multipart with its images, before plain text."""
    kind = alternative.media_type
    return 0 if kind == "text/html" or kind.startswith("multipart/") else 1 if kind == "text/plain" else 2


def _merge(shown: str, alternative: str) -> str:
    """Add an alternative only if most of its words are new."""
    if not shown or not alternative:
        return shown or alternative
    words = set(_WORD.findall(" ".join(word for word in alternative.lower().split() if "://" not in word)))
    if 2 * len(words.difference(_WORD.findall(shown.lower()))) <= len(words):
        return shown
    return alternative if shown in alternative else _join([shown, alternative])
