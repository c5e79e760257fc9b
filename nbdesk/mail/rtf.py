"""The text of an Outlook body that exists only as RTF, or the HTML that Outlook wrapped in it (MS-OXRTFEX)."""

import re
from binascii import unhexlify
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from msgspec import Struct, structs

from nbdesk.mail.charsets import codec_for

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"  # a control word, such as \f1
    rb"|\\'(?P<hex>[0-9a-fA-F]{2})"
    rb"|\\(?P<escaped>[\\{}])"
    rb"|(?P<symbol>\\.|[{}])"
    rb"|(?P<text>[^\\{}\r\n]++)",
    re.S,
)
# A field whose instruction is a link: {\*\fldinst HYPERLINK "address"}
_HYPERLINK = re.compile(rb'\{\\\*\\fldinst[\s{]*+(?>(?:\\\w++\s*+)*)HYPERLINK\s++"([^"{}]*+)"')
_HEADER_BYTES = 200
_NOT_TEXT = frozenset([b"\\*", b"colortbl", b"fldinst", b"fonttbl", b"info", b"objdata", b"pict", b"stylesheet"])
_CHARACTERS = {
    **dict.fromkeys([b"par", b"line", b"row", b"page", b"\\\n", b"\\\r"], "\n"),
    **dict.fromkeys([b"tab", b"cell"], "\t"),
    b"bullet": "•",
    b"emdash": "—",
    b"endash": "–",
    b"ldblquote": "“",
    b"rdblquote": "”",
    b"lquote": "‘",
    b"rquote": "’",
    b"\\~": " ",
    b"\\_": "-",
}
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
_CODE_PAGES |= {186: 1257, 204: 1251, 222: 874, 238: 1250}  # by a font's \fcharset
_UNICODE = "utf-16-le"


class _Group(Struct):
    """What holds until the closing brace."""

    is_text: bool = True
    is_muted: bool = False  # RTF that only imitates the wrapped HTML
    font: int = 0
    stand_ins: int = 1  # how many bytes follow a \u for readers that lack Unicode


def expanded(compressed: bytes) -> bytes | None:
    """RTF out of the form in which Outlook stores it (MS-OXRTFCP). None if that is damaged."""
    import compressed_rtf

    try:
        return bytes(compressed_rtf.decompress(compressed))
    except Exception:  # the library raises nothing narrower
        return None


def read_rtf(rtf: bytes) -> tuple[str, str]:
    """The body, and its subtype: "html" or "plain"."""
    is_html = b"\\fromhtml" in rtf[:_HEADER_BYTES]
    if not is_html:
        rtf = _HYPERLINK.sub(rb"<\1> \g<0>", rtf)
    runs = groupby(_pieces(rtf), key=itemgetter(0))
    text = "".join(b"".join(data for _, data in run).decode(codec, "replace") for codec, run in runs)
    return text, "html" if is_html else "plain"


def _pieces(rtf: bytes) -> Iterator[tuple[str, bytes]]:
    """The text in order, each piece with its codec."""
    group = _Group()
    outer: list[_Group] = []
    codec = "cp1252"
    font_codecs: dict[int, str] = {}
    to_skip = 0  # bytes that only stand in for the last Unicode character
    for token in _TOKEN.finditer(rtf):
        word, number = token["word"] or token["symbol"], int(token["number"] or 1)
        data = unhexlify(token["hex"]) if token["hex"] else token["text"] or token["escaped"]
        is_shown = group.is_text and not group.is_muted
        if data:
            if is_shown:
                yield font_codecs.get(group.font, codec), data[to_skip:]
            to_skip = max(to_skip - len(data), 0)
            continue
        to_skip = 0
        match word:
            case b"{":
                outer.append(group)
                group = structs.replace(group)
            case b"}" if outer:
                group = outer.pop()
            case b"htmltag":
                group.is_text, group.is_muted = True, False
            case b"htmlrtf":
                group.is_muted = bool(number)
            case b"ansicpg":
                codec = codec_for(f"cp{number}") or codec
            case b"f" | b"deff":
                group.font = number
            case b"fcharset" if number in _CODE_PAGES:
                font_codecs[group.font] = f"cp{_CODE_PAGES[number]}"
            case b"uc":
                group.stand_ins = max(number, 0)
            case b"u" if is_shown:
                yield _UNICODE, (number & 0xFFFF).to_bytes(2, "little")
                to_skip = group.stand_ins
            case _ if word in _NOT_TEXT:
                group.is_text = False
            case _ if is_shown and word in _CHARACTERS:
                yield _UNICODE, _CHARACTERS[word].encode(_UNICODE)
