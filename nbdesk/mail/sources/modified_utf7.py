"""Folder names in IMAP's modified UTF-7 (RFC 3501, section 5.1.3), which programs that copy a server's mail keep."""

import re
import unicodedata
from base64 import b64decode, b64encode

_SHIFTED = re.compile(r"&([A-Za-z0-9+,]*+)-")
_WORD = re.compile(r"[A-Z]?[a-z]{4,}|[A-Z]{8,}")  # Any eight letters are valid base64, as in "Sales&Services-EU".


def decoded_name(name: str) -> str:
    """Nothing says whether a name on disk is encoded, so one such as "R&D-2024", which no encoder writes, stays."""
    if "&" not in name:
        return name
    try:
        return unicodedata.normalize("NFC", _SHIFTED.sub(_decoded_run, name))
    except ValueError:
        return name


def _decoded_run(run: re.Match[str]) -> str:
    digits = run[1]
    if not digits:
        return "&"
    data = b64decode(digits + "==", altchars=b"+,")
    text = data.decode("utf-16-be")
    is_canonical = b64encode(data, altchars=b"+,").rstrip(b"=").decode() == digits
    if not is_canonical or any(map(str.isascii, text)) or _is_word(digits, text):
        raise ValueError("no modified UTF-7")
    return text


def _is_word(digits: str, text: str) -> bool:
    """Encoded Greek and Cyrillic can be all capitals too, but they decode to letters of one alphabet."""
    return bool(_WORD.fullmatch(digits)) and len({ord(letter) >> 8 for letter in text}) > 1
