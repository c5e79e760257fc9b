"""An Outlook item, which is a bag of numbered properties (MS-OXPROPS), rebuilt as an Internet message."""

import re
from collections.abc import Callable
from enum import IntEnum

from msgspec import Struct

from nbdesk.mail import compose
from nbdesk.mail.charsets import charset_of_code_page, decode_for_identity
from nbdesk.mail.mime.text_parts import MAX_TEXT_BYTES
from nbdesk.mail.rtf import read_rtf


class Tag(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DELIVERY_TIME = 0x0E06
    MESSAGE_FLAGS = 0x0E07
    BODY = 0x1000
    RTF_COMPRESSED = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    DISPLAY_NAME = 0x3001
    ADDRESS = 0x3003
    CREATION_TIME = 0x3007
    TOP_FOLDER = 0x35E0
    ATTACHED_DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    LOCALE = 0x3FF1
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


_UNICODE, _BINARY = 0x001F, 0x0102  # types of values
_READ = 0x1  # among the message flags
_RECIPIENT_HEADERS = {1: "To", 2: "Cc", 3: "Bcc"}
_RECIPIENT_KIND_BITS = 0xF
_LANGUAGE_BITS = 0xFF  # of a locale
_WESTERN_CODE_PAGE = 1252
_TICKS_A_SECOND = 10_000_000
_LATEST_TIME = 1 << 32  # in seconds since 1970
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600

_MAIL_CLASS = re.compile(r"ipm$|ipm\.(?:note|post|schedule\.meeting|taskrequest|outlook\.recall)|report\.|$")
_OTHER_CLASSES = {"appointment": "appointment", "contact": "contact", "distlist": "contact", "task": "task"}
_FIELD = re.compile(r"^([!-9;-~]++):.*+(?>(?:\n[ \t].*+)*)", re.M)
_MEDIA_TYPE = re.compile(r"(?!multipart/|message/)[\w.+-]{1,40}/[\w.+-]{1,80}", re.A | re.I)

# The code pages other than 1252, by a locale's number or by its low byte, which is the language.
_LOCALE_CODE_PAGES = {
    locale: code_page
    for code_page, locales in {
        874: [0x1E],
        932: [0x11],
        936: [0x04],
        949: [0x12],
        950: [0x0404, 0x0C04, 0x1404],
        1250: [0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24],
        1251: [0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F, 0x0C1A],
        1253: [0x08],
        1254: [0x1F],
        1255: [0x0D],
        1256: [0x01, 0x20, 0x29],
        1257: [0x25, 0x26, 0x27],
        1258: [0x2A],
    }.items()
    for locale in locales
}


class Properties(dict[int, tuple[int, bytes]]):
    """The type and the bytes of each value, by tag."""

    def number(self, tag: Tag) -> int:
        return int.from_bytes(self[tag][1][:8], "little") if tag in self else 0

    def text(self, charset: str | None, *tags: Tag) -> str:
        """The first of these that is not empty. `charset` is that of text that is not in Unicode."""
        for kind, data in filter(None, map(self.get, tags)):
            if kind == _UNICODE:
                text = decode_for_identity(data, "utf-16-le")
            else:
                text = decode_for_identity(data.rstrip(b"\0"), charset)
            if text := text.replace("\0", ""):
                return text
        return ""


class Item(Struct, frozen=True):
    properties: Properties
    recipients: list[Properties]
    attachments: list[tuple[Properties, "Item | None"]]  # each with the message that it holds, if any
    rtf: Callable[[], bytes]  # expanding it is slow, and seldom needed

    def why_not_mail(self) -> str | None:
        kind = self.properties.text(None, Tag.MESSAGE_CLASS).lower()
        if _MAIL_CLASS.match(kind):
            return None
        return f"an Outlook {_OTHER_CLASSES.get(kind.removeprefix('ipm.').partition('.')[0], 'item')}, not mail"

    def is_read(self) -> bool | None:
        return bool(self.properties.number(Tag.MESSAGE_FLAGS) & _READ) if Tag.MESSAGE_FLAGS in self.properties else None

    def as_bytes(self) -> bytes:
        charset = self._charset()
        attached = [_attachment(properties, item, charset) for properties, item in self.attachments]
        return self._head(charset) + compose.multipart("mixed", [self._body(charset), *attached])

    def _charset(self) -> str | None:
        """That of the item's strings that are not in Unicode."""
        number = self.properties.number
        locale = number(Tag.LOCALE)
        code_page = number(Tag.CODE_PAGE)
        if locale and not code_page:
            of_language = _LOCALE_CODE_PAGES.get(locale & _LANGUAGE_BITS, _WESTERN_CODE_PAGE)
            code_page = _LOCALE_CODE_PAGES.get(locale, of_language)
        return charset_of_code_page(code_page)

    def _head(self, charset: str | None) -> bytes:
        """The headers that the message arrived with, and any main ones that they lack."""
        properties = self.properties
        arrived = properties.text(charset, Tag.TRANSPORT_HEADERS).replace("\r", "").strip().partition("\n\n")[0]
        fields = [field for field in _FIELD.finditer(arrived) if not field[1].lower().startswith(("content-", "mime-"))]
        subject = properties.text(charset, Tag.SUBJECT)
        sender = properties.text(charset, Tag.AUTHOR_NAME, Tag.SENDER_NAME)
        addresses = Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS, Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS
        main = {
            "From": compose.mailboxes([(sender, _address(properties, charset, *addresses))]),
            **{name: self._recipients(kind, charset) for kind, name in _RECIPIENT_HEADERS.items()},
            # In a .pst, two characters that give the length of "Re: " may lead the subject.
            "Subject": compose.encode_value(subject[2:] if subject.startswith("\x01") else subject),
            "Date": self._date(),
            "Message-ID": compose.encode_value(properties.text(charset, Tag.MESSAGE_ID)),
            "MIME-Version": "1.0",
        }
        present = {field[1].lower() for field in fields}
        lacking = {name: value for name, value in main.items() if name.lower() not in present}
        return "".join(f"{field[0]}\n" for field in fields).encode() + compose.header_lines(lacking)

    def _recipients(self, kind: int, charset: str | None) -> str:
        return compose.mailboxes(
            [
                (person.text(charset, Tag.DISPLAY_NAME), _address(person, charset, Tag.SMTP_ADDRESS, Tag.ADDRESS))
                for person in self.recipients
                if person.number(Tag.RECIPIENT_TYPE) & _RECIPIENT_KIND_BITS == kind
            ]
        )

    def _date(self) -> str:
        for tag in (Tag.SUBMIT_TIME, Tag.DELIVERY_TIME, Tag.CREATION_TIME):
            seconds = self.properties.number(tag) // _TICKS_A_SECOND - _SECONDS_FROM_1601_TO_1970
            if 0 <= seconds < _LATEST_TIME:  # Outlook writes the year 4501 for "none"
                return compose.format_date(seconds)
        return ""

    def _body(self, charset: str | None) -> bytes:
        properties = self.properties
        internet_charset = charset_of_code_page(properties.number(Tag.INTERNET_CODE_PAGE))
        is_as_sent = Tag.HTML in properties and properties[Tag.HTML][0] == _BINARY
        bodies = [
            (properties.text(charset, Tag.BODY), "plain"),
            (properties.text(internet_charset if is_as_sent else charset, Tag.HTML), "html"),
        ]
        bodies = [(text, subtype) for text, subtype in bodies if text.strip()]
        bodies = bodies or [read_rtf(self.rtf()[:MAX_TEXT_BYTES])]
        return compose.multipart("alternative", [compose.text_part(text, subtype) for text, subtype in bodies])


def _address(properties: Properties, charset: str | None, *tags: Tag) -> str:
    """Exchange's own addresses, such as /O=FIRM/CN=ANA, are passed over."""
    addresses = (properties.text(charset, tag) for tag in tags)
    return next((address for address in addresses if "@" in address), "")


def _attachment(properties: Properties, item: Item | None, charset: str | None) -> bytes:
    name = properties.text(charset, Tag.FILE_NAME, Tag.SHORT_FILE_NAME, Tag.DISPLAY_NAME)
    if item:
        return compose.message_part(name, item.as_bytes())
    media_type = _MEDIA_TYPE.fullmatch(properties.text(charset, Tag.MEDIA_TYPE))
    kind, data = properties.get(Tag.ATTACHED_DATA, (_BINARY, b""))
    return compose.file_part(
        name, media_type[0] if media_type else "application/octet-stream", data if kind == _BINARY else b""
    )
