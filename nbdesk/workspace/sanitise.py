"""Keeps untrusted text from acting: in a terminal, a widget, a file name or a spreadsheet."""

import re

# Control characters, line breaks and direction overrides.
_ACTIVE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufdd0\ufdd1]"
)
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # by Windows
_FORBIDDEN_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]')
_MOST_FILE_NAME_BYTES = 150

_SIGN_OR_CONTROL = re.compile(r"[\t\r=+\-@＝＋－＠]")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_AFTER_SEPARATOR = re.compile(r"""([;\t\r\n][\s;"]*+)([=+\-@＝＋－＠])?""")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")


def inert(text: str) -> str:
    """Text that cannot steer a terminal or reverse what is beside it. Every character keeps its place."""
    return _ACTIVE.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def escape_active(encoded: bytes) -> bytes:
    """The same JSON, with the characters that `inert` would blank written as escapes."""
    if encoded.isascii():
        return encoded
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode()).encode()


def safe_file_name(name: str) -> str:
    name = _FORBIDDEN_IN_FILE_NAMES.sub("_", one_line(name))
    name = name.encode()[:_MOST_FILE_NAME_BYTES].decode(errors="ignore")  # The cut may fall inside a character.
    name = name.strip(". -")
    if not name or _RESERVED.match(name):
        return f"_{name}"
    return name


def safe_cell(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.

    One that splits at semicolons or tabs overlooks our quotes, so a cell may also start after those, or a line break.
    """
    if not _SIGN_OR_CONTROL.search(cell):  # as in most cells
        return cell
    cell = _AFTER_SEPARATOR.sub(_with_apostrophe, cell)
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _with_apostrophe(found: re.Match[str]) -> str:
    separator, sign = found.groups()
    return f"{separator}'{sign}" if sign else separator


def storable(text: str) -> str:
    """File names and arguments may hold bytes that are no Unicode."""
    return text.encode(errors="replace").decode()
