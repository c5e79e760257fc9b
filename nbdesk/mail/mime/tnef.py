"""The body and the attachments' names in Outlook's winmail.dat (MS-OXTNEF)."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from tnefparse import TNEF, properties
from tnefparse.mapi import decode_mapi

from nbdesk.mail.charsets import charset_of_code_page, decode
from nbdesk.mail.rtf import expanded, read_rtf

MAX_ATTRIBUTES = 20_000
MAX_PROPERTIES = 2000  # in one attribute
MAX_PROPERTY_BYTES = 4 << 20  # likewise

_SIGNATURE = struct.pack("<I", TNEF.TNEF_SIGNATURE)
_FIRST_ATTRIBUTE = 6  # past the signature and a key
_ATTRIBUTE_HEAD = struct.Struct("<xH2xI")  # its level, name, type and length
_CHECKSUM_BYTES = 2
_UNICODE = 0x001F  # among the types of properties
_TEXT_TYPES = (0x001E, _UNICODE, 0x0102)


class Contents(NamedTuple):
    body: str
    media_type: str
    attachments: list[str]


def read_tnef(data: bytes) -> Contents | None:
    """None if the data is no TNEF. Of a damaged file, what can be read is given."""
    if not data.startswith(_SIGNATURE):
        return None
    charset = None
    values: dict[int, bytes | str] = {}
    names: list[str] = []
    for name, content in _attributes(data):
        if name == TNEF.ATTOEMCODEPAGE:
            charset = charset_of_code_page(int.from_bytes(content[:4], "little"))
        elif name == TNEF.ATTBODY:
            values[properties.MAPI_BODY] = content
        elif name == TNEF.ATTMAPIPROPS:
            values |= _properties(content)
        elif name == TNEF.ATTATTACHRENDDATA:  # starts each attachment
            names.append("")
        elif name == TNEF.ATTATTACHTITLE and names:
            names[-1] = names[-1] or _text(content, charset)
        elif name == TNEF.ATTATTACHMENT and names:
            names[-1] = _text(_properties(content).get(properties.MAPI_ATTACH_LONG_FILENAME, ""), charset) or names[-1]
    body, media_type = _body(values, charset)
    return Contents(body, media_type, list(filter(None, names)))


def _attributes(data: bytes) -> Iterator[tuple[int, bytes]]:
    """tnefparse's own `TNEF` copies the rest of the file for each attribute, and gives up at the first odd one."""
    start = _FIRST_ATTRIBUTE
    for _ in range(MAX_ATTRIBUTES):
        if start + _ATTRIBUTE_HEAD.size > len(data):
            return
        name, length = _ATTRIBUTE_HEAD.unpack_from(data, start)
        start += _ATTRIBUTE_HEAD.size
        yield name, data[start : start + min(length, MAX_PROPERTY_BYTES)]
        start += length + _CHECKSUM_BYTES


def _properties(content: bytes) -> dict[int, bytes | str]:
    """Unicode comes as text, and all else as bytes."""
    # decode_mapi loops as often as the count says, even past the end of the data.
    count = min(int.from_bytes(content[:4], "little"), MAX_PROPERTIES)
    values: dict[int, bytes | str] = {}
    for found in decode_mapi(struct.pack("<I", count) + content[4:], "latin-1"):
        value = found.raw_data
        if found.attr_type in _TEXT_TYPES:
            value = value[0] if value else b""
        is_8_bit_text = isinstance(value, str) and found.attr_type != _UNICODE
        values[found.name] = value.encode("latin-1") if is_8_bit_text else value
    return values


def _body(values: dict[int, bytes | str], charset: str | None) -> tuple[str, str]:
    """Outlook shows HTML before RTF, and RTF before plain text."""
    code_page = values.get(properties.MAPI_INTERNET_CODEPAGE)
    html_charset = charset_of_code_page(int.from_bytes(code_page, "little")) if isinstance(code_page, bytes) else None
    html = _text(values.get(properties.MAPI_BODY_HTML, ""), html_charset or charset)
    if html:
        return html, "text/html"
    compressed = values.get(properties.MAPI_RTF_COMPRESSED)
    text, subtype = read_rtf(expanded(compressed) or b"") if isinstance(compressed, bytes) else ("", "")
    if text.strip():
        return text, f"text/{subtype}"
    return _text(values.get(properties.MAPI_BODY, ""), charset), "text/plain"


def _text(value: bytes | str, charset: str | None) -> str:
    text = value if isinstance(value, str) else decode(value.rstrip(b"\0"), charset)
    return text.replace("\0", "").strip()
