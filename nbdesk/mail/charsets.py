"""Bytes to text, under the charset names that mail programs really write."""

import codecs
import re
from collections.abc import Callable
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
_BESIDE_A_LETTER = re.compile(r"[a-z][^\0-\x7f]|[^\0-\x7f][a-z]")
_TWO_IN_A_ROW = re.compile(r"[^\0-\x7f]{2}")
_MULTIBYTE = ("big5", "cp932", "cp949", "cp950", "euc", "gb", "johab", "shift_jis")
_SURE_SIGN = 5  # So many characters beyond ASCII are not valid UTF-8 by chance.
_LAST_OF_TWO_BYTES = "\u07ff"  # in UTF-8
_LAST_EVERYDAY_LATIN = "ț"

# Windows' numbers for the charsets of Internet mail, other than its own code pages.
_CODE_PAGES = {1200: "utf-16-le", 20866: "koi8-r", 21866: "koi8-u", 38598: "iso-8859-8", 51932: "euc-jp"}
_CODE_PAGES |= {51949: "euc-kr", 52936: "hz", 54936: "gb18030", 65001: "utf-8"}
_CODE_PAGES |= dict.fromkeys([50220, 50221, 50222], "iso-2022-jp")
_CODE_PAGES |= {28590 + part: f"iso-8859-{part}" for part in range(1, 16)}


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of `data`, less any byte order mark. What cannot be read becomes U+FFFD.

    A declared charset holds unless the data is plainly UTF-8, which often goes by a stale name.
    """
    return _decode(data, declared, _choose)


def decode_for_identity(data: bytes, declared: str | None = None) -> str:
    """The same for a table, a note or an Outlook item. Those are identified by their text, so this must never change.

    It leaves the choice to chardet, which takes a few bytes that could start UTF-8 for UTF-8.
    """
    return _decode(data, declared, _detect)


def charset_of_code_page(code_page: int) -> str | None:
    return _CODE_PAGES.get(code_page, f"cp{code_page}") if code_page else None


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


def _decode(data: bytes, declared: str | None, choose: Callable[[bytes, str | None], str]) -> str:
    codec = codec_for(declared) if declared else None
    is_ascii = data.isascii()
    may_hide_in_ascii = codec.startswith(_UNLIKE_ASCII) if codec else b"\x1b" in data or b"\0" in data
    if is_ascii and not may_hide_in_ascii:
        return data.decode("ascii")
    # CPython's ISO-2022-JP-2 decoder, which chardet tries too, raises RuntimeError after this invalid escape.
    data = data.replace(b"\x1b.J", b"\x1b.B") if b"\x1b" in data else data
    if not codec or not (is_ascii or codec.startswith(("utf-8", "utf-16", "utf-32"))):
        codec = choose(data, codec)
    text = data.decode(codec, "nbdesk-nec" if codec.startswith("iso2022_jp") else "replace")
    if codec == "utf-7":  # the one decoder that lets half a surrogate pair through
        text = _SURROGATE.sub("\ufffd", text)
    return text.removeprefix("\ufeff")


def _choose(data: bytes, declared: str | None) -> str:
    if not data.isascii() and _is_plainly_utf8(data, declared):
        return "utf-8"
    return declared or _detect(data, None, excluded=["utf-8"])


def _is_plainly_utf8(data: bytes, declared: str | None) -> bool:
    """A short text in another charset can be valid UTF-8 by chance, as GBK's "谢谢" is."""
    try:
        text, length = codecs.utf_8_decode(data, "strict", False)
    except UnicodeDecodeError:
        return False
    if len(text) - len(text.encode("ascii", "ignore")) >= _SURE_SIGN:
        return True
    if length < len(data):  # It ends within a character, as Latin-1's "José" seems to.
        return False
    if not declared:
        return True
    try:
        as_declared = data.decode(declared)
    except UnicodeError:
        return True
    highest = max(text)
    if highest > _LAST_OF_TWO_BYTES or (_TWO_IN_A_ROW.search(text) and not declared.startswith(_MULTIBYTE)):
        return True
    # Read as declared, UTF-8's "é" and "£" give signs ("Ã©", "Â£"), or foreign letters within a word.
    has_signs = not all(letter.isascii() or letter.isalpha() for letter in as_declared)
    return highest <= _LAST_EVERYDAY_LATIN and (has_signs or bool(_BESIDE_A_LETTER.search(text)))


def _detect(data: bytes, declared: str | None, excluded: list[str] | None = None) -> str:
    """chardet's choice. Only UTF-8 may overrule a declared charset."""
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data),
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=["utf-8"] if declared else None,
        exclude_encodings=excluded,
        no_match_encoding=None,
    )
    return codec_for(found["encoding"] or "") or declared or "cp1252"


def _read_nec_character(error: UnicodeError) -> tuple[str, int]:
    """Windows puts NEC's row 13 (①, ㈱) in ISO-2022-JP. JIS X 0213 has those characters in the same cells."""
    assert isinstance(error, UnicodeDecodeError)
    cell = bytes(byte | 0x80 for byte in error.object[error.start : error.end])
    return cell.decode("euc_jis_2004", "replace"), error.end


codecs.register_error("nbdesk-nec", _read_nec_character)
