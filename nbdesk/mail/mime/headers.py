"""Header blocks: where they end, their fields, and what the fields' values say."""

import binascii
import re
from collections.abc import Mapping
from urllib.parse import unquote_to_bytes

from nbdesk.mail.charsets import codec_for, decode
from nbdesk.mail.mime.transfer import decode_base64

MAX_HEAD_BYTES = 1 << 20  # of one header block; fields past this are not read
MAX_VALUE_CHARS = 20_000  # of one header's value; the rest is cut

Fields = dict[str, str]  # unfolded values by lower-case name; a character stands for a byte (Latin-1)

# Possessive quantifiers (*+) and atomic groups (?>…) never backtrack, so these take linear time on any input.
_LEAD = re.compile(
    rb"(?:\xef\xbb\xbf)?"  # a byte order mark
    rb"(?:[\r\n]*+>?From (?![ \t]*+:).*+\n)?"  # an envelope line, but not the header "From :"
    rb"[\r\n]*+"
)
_BLANK_LINE = re.compile(rb"\n\r*+\n")
# A name is printable ASCII, with no colon in it and no dash first. A line that is no field gives an empty name.
_LINE = re.compile(r"\n(?:([!-,.-9;-~][!-9;-~]{0,99}+) *+: *+(.*+))?")
_FOLD = re.compile("\n ")  # found more quickly so than by `str.replace`
_STRAY_LINE = re.compile(rb"^(?:--|(?![!-9;-~]++[ \t]*+:|[ \t]))", re.M)  # neither a field nor its continuation
_BOUNDARY_LINE = re.compile(rb"^--", re.M)
# A true header has a well-known or a hyphenated name. "Note:" may just as well start a sentence.
_UP_TO_LAST_FIELD = re.compile(
    rb".*^(?:from|to|cc|subject|date|received|sender|references|status|[a-z]++(?>(?:-\w++)+)):", re.I | re.M | re.S
)
_ENCODED_WORD = re.compile(
    r"=\?([^?\s*]*+)[^?\s]*+"  # the charset, less any "*language"
    r"\?([bBqQ])\?"  # base64 or quoted-printable
    r"((?>(?:[^?]++|\?(?![=bBqQ]))*))\?="  # the text, in which careless programs leave question marks
)
_PARAMETER = re.compile(
    r"[;\s]([\w*-]++)\s*+=\s*+"
    r"""(?:"((?>(?:[^"\\]++|\\.?)*))"?|([^;]*+))"""  # a quoted value, closed or not, or a bare one
)
_QUOTED_PAIR = re.compile(r'\\([\\"])')
_MIME_HEADER = re.compile(rb"(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+){0,50}?content-[a-z-]++:", re.I)
_MOST_STRAY_CRS = 2  # in the first line of a message whose lines do end in line feeds


def with_line_feeds(raw: bytes) -> bytes:
    """Classic Mac OS ended lines with a bare CR. Other line ends are left as they are."""
    if b"\r" in raw and raw.count(b"\r", 0, _first_line_feed(raw)) > _MOST_STRAY_CRS:
        return raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw


def _first_line_feed(raw: bytes) -> int:
    found = raw.find(b"\n")
    return found if found >= 0 else len(raw)


def starts_with_mime_header(data: bytes) -> bool:
    """Whether the data starts with header fields, of which one describes its content."""
    return bool(_MIME_HEADER.match(data))


def head_start(raw: bytes) -> int:
    """Where the first header stands: past a byte order mark, an envelope line and blank lines."""
    lead = _LEAD.match(raw)
    assert lead
    return lead.end()


def head_end(raw: bytes, start: int, end: int) -> tuple[int, int]:
    """Where the lines before the first blank one end, and where those after it start."""
    if raw.startswith((b"\n", b"\r\n"), start, end):
        return start, raw.index(b"\n", start) + 1
    blank = _BLANK_LINE.search(raw, start, end)
    return blank.span() if blank else (end, end)


def read_head(raw: bytes, start: int, end: int) -> tuple[Fields, int]:
    """The fields at `start`, and where the body starts.

    Of equal names the first counts, but the last Received. Every From is kept, each on a line of its own.
    """
    stop, body = head_end(raw, start, end)
    head = raw[start : min(stop, start + MAX_HEAD_BYTES)]
    fields = _fields(head)
    if "" in fields:
        length = _length_before_text(head)
        if length < len(head):
            fields, body = _fields(head[:length]), start + length
        fields.pop("", None)
    return fields, body


def _fields(head: bytes) -> Fields:
    text = head.decode("latin-1").replace("\r", "").replace("\0", "")
    unfolded = _FOLD.sub(" ", text.replace("\t", " "))
    fields: Fields = {}
    for name, value in _LINE.findall("\n" + unfolded):
        name = name.lower()
        if name not in fields or name == "received":
            fields[name] = value
        elif name == "from" and len(fields[name]) < MAX_VALUE_CHARS:
            fields[name] += "\n" + value
    return fields


def _length_before_text(head: bytes) -> int:
    """A line that is no field starts a body whose blank line was lost, unless true headers follow it."""
    boundary = _BOUNDARY_LINE.search(head)
    last_field = _UP_TO_LAST_FIELD.match(head, 0, boundary.start() if boundary else len(head))
    if not last_field:
        return 0
    stray = _STRAY_LINE.search(head, last_field.end())
    return stray.start() if stray else len(head)


def decode_value(value: str, charset: str | None = None) -> str:
    """A value as one line of text. `charset` is that of any bytes outside encoded words (RFC 2047)."""
    value = value[:MAX_VALUE_CHARS]
    if "=?" not in value and value.isascii() and "\x1b" not in value:
        return value.strip()
    runs = _runs(value, codec_for(charset or ""))
    # What has no known charset is decoded as one text: detection is slow, and the more it sees the better it does.
    unknown = iter(decode(b"\n".join(data.replace(b"\n", b" ") for codec, data in runs if not codec)).split("\n"))
    text = "".join(decode(bytes(data), codec) if codec else next(unknown, "") for codec, data in runs)
    return " ".join(text.replace("\0", "").splitlines()).strip()


def _runs(value: str, plain_codec: str | None) -> list[tuple[str | None, bytearray]]:
    """A value's bytes and their codecs. Neighbouring words are joined, because mail programs cut characters in two."""
    runs: list[tuple[str | None, bytearray]] = []
    pieces = _ENCODED_WORD.split(value)
    for at in range(0, len(pieces), 4):  # plain text, then the three groups of an encoded word
        plain = pieces[at].encode("latin-1")
        if plain.strip():
            runs.append(("utf-8" if plain.isascii() and b"\x1b" not in plain else plain_codec, bytearray(plain)))
        if word := pieces[at + 1 : at + 4]:
            charset, encoding, text = word
            codec, encoded = codec_for(charset), text.encode("latin-1")
            data = decode_base64(encoded) if encoding in "bB" else binascii.a2b_qp(encoded, header=True)
            if runs and runs[-1][0] == codec and codec not in ("utf-7", "utf-16"):  # each of their words starts afresh
                runs[-1][1].extend(data)
            else:
                runs.append((codec, bytearray(data)))
    return runs


def parameters(value: str) -> dict[str, str]:
    """What follows the type in a Content-Type or Content-Disposition, by lower-case name."""
    found = _PARAMETER.findall(value[:MAX_VALUE_CHARS])
    return {name.lower(): quoted or bare.strip() for name, quoted, bare in reversed(found)}


def decode_parameter(given: Mapping[str, str], name: str, charset: str | None) -> str:
    """A parameter as text, be it plain, in encoded words, or in sections and percent escapes (RFC 2231)."""
    sections = _section_names(given, name)
    if not sections:
        return decode_value(_QUOTED_PAIR.sub(r"\1", given.get(name, "")), charset)
    values = [given[key].encode("latin-1") for key in sections]
    if sections[0].endswith("*") and values[0].count(b"'") >= 2:
        declared, _language, values[0] = values[0].split(b"'", 2)
        charset = declared.decode("latin-1")
    data = b"".join(
        unquote_to_bytes(value) if key.endswith("*") else value for key, value in zip(sections, values, strict=True)
    )
    return decode_value(data.decode("latin-1"), charset)


def _section_names(given: Mapping[str, str], name: str) -> list[str]:
    """`name*`, or `name*0`, `name*1` and so on. A closing star marks a section with percent escapes."""
    sections = [f"{name}*"] if f"{name}*" in given else []
    while True:
        numbered = f"{name}*{len(sections)}"
        if numbered in given:
            sections.append(numbered)
        elif f"{numbered}*" in given:
            sections.append(f"{numbered}*")
        else:
            return sections
