"""Bytes to text, under the charset names that mail programs really write."""

import codecs
import re
from functools import lru_cache

# Names that Python lacks, in lower case and less any "x-".
_ALIASES = {
    "cp-850": "cp850",
    "cseuckr": "cp949",
    "cswindows31j": "cp932",
    "gb_2312": "gb18030",
    "gb_2312-80": "gb18030",
    "iso-8859-6-e": "iso8859-6",
    "iso-8859-6-i": "iso8859-6",
    "iso-8859-8-e": "iso8859-8",
    "iso-8859-8-i": "iso8859-8",
    "koi8": "koi8-r",
    "koi8-ru": "koi8-u",
    "ks_c_5601-1989": "cp949",
    "mac": "mac-roman",
    "mac-ce": "mac-latin2",
    "unicode": "utf-16",
    "unicode-1-1-utf-8": "utf-8",
    "unicode-2-0-utf-7": "utf-7",
    "windows-31j": "cp932",
}
# Mail programs name a standard and write their vendor's superset of it. Browsers read these names the same way.
_SUPERSETS = {
    "big5": "big5hkscs",
    "euc_jp": "euc_jis_2004",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso2022_jp": "iso2022_jp_ext",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "shift_jis": "cp932",
    "tis-620": "cp874",
}
# Python has codecs that are no charsets (zlib, punycode, unicode-escape), and mail must not choose those.
_CHARSET = re.compile(r"big5|cp\d|euc|gb|hz|iso|johab|koi8|kz|mac-|ptcp|shift_jis|utf-")
_ISO_NAME = re.compile(r"^iso[-_ ]?8859[-_ ]?")
_WINDOWS_NAME = re.compile(r"^(?:windows|win|ansi|dos|ms|cp)[-_ ]?(?=\d{3,4}$)")
# These spell all their characters in 7-bit bytes, or in units that can look like them.
_UNLIKE_ASCII = ("utf-7", "utf-16", "utf-32", "iso2022", "hz")
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of `data`, less any byte order mark. What cannot be read becomes U+FFFD."""
    codec = codec_for(declared) if declared else None
    is_ascii = data.isascii()
    if is_ascii and not (codec.startswith(_UNLIKE_ASCII) if codec else b"\x1b" in data or b"\0" in data):
        return data.decode("ascii")
    # CPython's ISO-2022-JP-2 decoder, which chardet tries too, raises RuntimeError after this invalid escape.
    data = data.replace(b"\x1b.J", b"\x1b.B") if b"\x1b" in data else data
    if not codec or not (is_ascii or codec.startswith(("utf-8", "utf-16", "utf-32"))):
        codec = _detect(data, codec)
    text = data.decode(codec, "nbdesk-nec" if codec.startswith("iso2022_jp") else "replace")
    if codec == "utf-7":  # the one decoder that lets half a surrogate pair through
        text = _SURROGATE.sub("\ufffd", text)
    return text.removeprefix("\ufeff")


@lru_cache(maxsize=256)
def codec_for(charset: str) -> str | None:
    """Python's codec for a charset name; None for an unknown name, and for ASCII, which says nothing of other bytes."""
    name = charset[:40].strip().lower().removeprefix("x-")
    name = _ISO_NAME.sub("iso-8859-", _WINDOWS_NAME.sub("cp", name))
    try:
        codec = codecs.lookup(_ALIASES.get(name, name)).name
    except (LookupError, ValueError):
        return None
    codec = _SUPERSETS.get(codec, codec)
    return codec if _CHARSET.match(codec) else None


def _detect(data: bytes, declared: str | None) -> str:
    """chardet's choice. Only UTF-8, which often goes by a stale name, may overrule a declared charset."""
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data),
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=["utf-8"] if declared else None,
        no_match_encoding=None,
    )
    return codec_for(found["encoding"] or "") or declared or "cp1252"


def _read_nec_character(error: UnicodeError) -> tuple[str, int]:
    """Windows puts NEC's row 13 (①, ㈱) in ISO-2022-JP. JIS X 0213 has those characters in the same cells."""
    assert isinstance(error, UnicodeDecodeError)
    cell = bytes(byte | 0x80 for byte in error.object[error.start : error.end])
    return cell.decode("euc_jis_2004", "replace"), error.end


codecs.register_error("nbdesk-nec", _read_nec_character)
