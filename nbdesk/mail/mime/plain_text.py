"""Plain text as a mail program shows it: with flowed lines joined, and less PGP's armour and uuencoded files."""

import re

_QUOTED = r"[> ]*+"  # Replies quote armour too.
_END_OF_LINE = r"[ \t]*+\n"
_ARMOUR_HEADERS = rf"(?:{_QUOTED}(?:Version|Comment|Hash|Charset|MessageID|NotDashEscaped):.{{0,200}}+\n){{0,8}}+"
# Only lines of the true form are taken out, so that no prose can hide between the two outer ones.
_ARMOURED = re.compile(
    rf"^{_QUOTED}(?:- )*+-----BEGIN PGP [A-Z0-9 ,/]++-----{_END_OF_LINE}{_ARMOUR_HEADERS}(?:{_QUOTED}\n)*+"
    rf"(?:{_QUOTED}[A-Za-z0-9+/=]{{40,}}+{_END_OF_LINE}(?:{_QUOTED}\n)?)*+"
    rf"(?:{_QUOTED}[A-Za-z0-9+/=]*+{_END_OF_LINE}){{0,4}}+"  # the last line, and the checksum
    rf"{_QUOTED}(?:- )*+-----END PGP [A-Z0-9 ,/]++-----[ \t]*+\n?",
    re.M,
)
_SIGNED_START = re.compile(
    rf"^{_QUOTED}(?:- )*+-----BEGIN PGP SIGNED MESSAGE-----{_END_OF_LINE}{_ARMOUR_HEADERS}(?:{_QUOTED}\n)?", re.M
)
_ESCAPED_DASH = re.compile(r"^- (?=-|From )", re.M)  # as signing writes it (RFC 9580, section 7.2)
_UUENCODED = re.compile(
    r"^begin [0-7]{3,4} +(?P<name>\S.*+)\n\n?"
    r"(?P<full_lines>(?:M[ -`]{0,62}+ *+\n)*+)"  # The first character gives a line's length.
    r"(?P<end>(?:[ -`]{0,62}+ *+\n){0,3}end *+$\n?)?",
    re.M,
)
_TAG = re.compile(r"</(?:a|b|body|div|font|h\d|html|p|span|strong|style|table|td|tr)>|<(?:br ?/?>|img |meta )", re.I)
# A declaration at the start of a rule, such as "{ font-size: 12px;".
_CSS_RULE = re.compile(r"\{\s*+[a-z-]{3,40}+\s*+:[^{};\n]{1,200}+[;}]", re.I)
_FEWEST_SIGNS_OF_SOURCE = 2
_SIGNATURE_LINE = "-- "


def unflowed(text: str, deletes_space: bool) -> str:
    """Under `format=flowed` a line that ends in a space goes on in the next, if that is quoted as deep (RFC 3676)."""
    if " \n" not in text and "\n " not in text:
        return text
    pieces: list[str] = []
    open_depth = None  # that of the line before, if it goes on
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        if depth != open_depth or content == _SIGNATURE_LINE or not content:
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        goes_on = content.endswith(" ") and content != _SIGNATURE_LINE
        pieces.append(content[:-1] if goes_on and deletes_space else content)
        open_depth = depth if goes_on else None
    return "".join(pieces).removeprefix("\n")


def has_armour(text: str) -> bool:
    return "-----BEGIN PGP " in text


def without_armour(text: str) -> str:
    """Less PGP's signatures, keys and encrypted blocks. What was signed stays."""
    text, signed_texts = _SIGNED_START.subn("", _ARMOURED.sub("", text))
    return _ESCAPED_DASH.sub("", text) if signed_texts else text


def without_uuencoded_files(text: str) -> tuple[str, list[str]]:
    """The text that is left, and the files' names."""
    names: list[str] = []

    def take(block: re.Match[str]) -> str:
        if not (block["full_lines"] or block["end"]):
            return block[0]
        names.append(block["name"].strip())
        return ""

    may_hold_files = text.startswith("begin ") or "\nbegin " in text  # far quicker than the pattern's search
    return (_UUENCODED.sub(take, text) if may_hold_files else text), names


def is_page_source(text: str) -> bool:
    """Whether this holds HTML or CSS, as careless senders leave in the plain alternative."""
    signs = len(_TAG.findall(text)) if "<" in text else 0
    signs += len(_CSS_RULE.findall(text)) if "{" in text else 0
    return signs >= _FEWEST_SIGNS_OF_SOURCE
