"""The sender that a From header names.

The header is split before it is decoded, so an address in a comment, a quoted name or an encoded word is only text.
"""

import re
from typing import NamedTuple

from nbdesk.mail.mime.headers import MAX_VALUE_CHARS, decode_value
from nbdesk.mail.mime.masking import COMMENT, masked

# Nearly all mail has the form `Name <address>` or `"Name" <address>`, which needs no masking.
_USUAL = re.compile(r'(?:"([^"\\\n]*+)" *+|([^"\\\n()<>@:]*+))<([\w.+=-]++@[\w.-]++)> *+', re.ASCII)
_BARE = re.compile(r"([\w.+=-]++@[\w.-]++) *+(?:\(([\w .'-]*+)\) *+)?", re.ASCII)  # or else `address (Name)`
_ATOM = r"[^\s<>,;:()\"]"
_ADDRESS = re.compile(
    r"<(?P<bracketed>[^<>]*+)>?"
    rf"|(?<!{_ATOM})(?P<bare>(?={_ATOM}+?@){_ATOM}++"  # a word with an "@" in it
    rf"(?>(?:\s++\.{_ATOM}++)*))"  # Obsolete syntax allows space before a dot: "ana@example .com".
)
_GROUP_NAME = re.compile(r"[^<>@:]*+:(?=.*;[\s\0]*+$)")  # the "Team:" of "Team: ana@example.com;"
_QUOTED_PAIR = re.compile(r'\\([\\"])')


class Sender(NamedTuple):
    name: str
    address: str  # lower case
    is_ambiguous: bool = False  # whether another program, such as the server that checks DMARC, may read another


def read_sender(value: str, charset: str | None = None) -> Sender:
    """`value` is undecoded, with a line for each From header. Of several senders, the first counts."""
    if len(value) < MAX_VALUE_CHARS:
        if usual := _USUAL.fullmatch(value):
            return Sender(decode_value(usual[1] or usual[2] or "", charset), usual[3].lower())
        if bare := _BARE.fullmatch(value):
            return Sender((bare[2] or "").strip(), bare[1].lower())
    first, *others = [_read_line(line, charset) for line in value[:MAX_VALUE_CHARS].split("\n")]
    disagree = any(other.is_ambiguous or other.address != first.address for other in others)
    return first._replace(is_ambiguous=first.is_ambiguous or disagree or len(value) >= MAX_VALUE_CHARS)


def _read_line(line: str, charset: str | None) -> Sender:
    mask, is_closed = masked(line)
    if not is_closed and "@" not in mask:  # A stray quote or parenthesis in the name has swallowed the address.
        mask = line
    found = list(_ADDRESS.finditer(mask))
    if not found:
        return Sender(_name(line, charset), "")
    mailbox = _first_mailbox(mask, found)
    chosen = next((one for one in reversed(mailbox) if one.lastgroup == "bracketed"), mailbox[0])
    address = _address(line, mask, chosen)
    start, end = _span_without_comments(mask, chosen)

    group = _GROUP_NAME.match(mask)
    before = line[group.end() if group else 0 : start]
    after = line[end:].strip(" ();") if len(found) == 1 else ""
    is_in_encoded_word = after == "?="
    name = before + after if is_in_encoded_word or not before.strip() else before

    named = {_address(line, mask, one).lower() for one in found if "@" in one[0]}
    is_ambiguous = not is_closed or bool(named - {address.lower()}) or _bare_part(mask, chosen).count("@") > 1
    if "=?" not in address:  # An address may hold UTF-8, but no encoded word (RFC 2047, section 5).
        address = decode_value(address, charset)
    return Sender(_name(name, charset), address.lower(), is_ambiguous)


def _first_mailbox(mask: str, found: list[re.Match[str]]) -> list[re.Match[str]]:
    """What looks like an address, up to the comma that follows the first."""
    comma = mask.find(",", found[0].end())
    return [one for one in found if comma < 0 or one.start() < comma]


def _span_without_comments(mask: str, found: re.Match[str]) -> tuple[int, int]:
    text = mask[found.start() : found.end()]
    return found.end() - len(text.lstrip(COMMENT)), found.start() + len(text.rstrip(COMMENT))


def _bare_part(mask: str, found: re.Match[str]) -> str:
    """The address in the mask, less brackets and any obsolete route, as in `<@relay.example:ana@example.com>`."""
    return mask[found.start() : found.end()].strip("<>").rpartition(":")[2]


def _address(line: str, mask: str, found: re.Match[str]) -> str:
    part = _bare_part(mask, found)
    end = found.end(found.lastgroup or 0)
    pairs = zip(line[end - len(part) : end], part, strict=True)
    return "".join(letter for letter, shown in pairs if shown not in (COMMENT, " ", "\t"))


def _name(text: str, charset: str | None) -> str:
    name = decode_value(text, charset)
    if len(name) > 1 and name[0] == name[-1] == '"':
        name = _QUOTED_PAIR.sub(r"\1", name[1:-1])
    return name.strip()
