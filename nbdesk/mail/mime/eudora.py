"""Bodies as Eudora stores them: already decoded, whatever the headers say, and wrapped in tags of its own."""

import re
from typing import NamedTuple

_START = re.compile(rb"\s{0,20}+<x-(?:html|flowed|rich|charset)[ >]", re.I)
_WRAPPER = re.compile(r"</?x-(html|flowed|rich|charset)(?: [^<>]{0,100}+)?>\n?", re.I)
_DETACHED = re.compile(r'^(?:Attachment Converted|Embedded Content): "?([^"\n]*+).*+\n?', re.M)
_MEDIA_TYPES = {"html": "text/html", "rich": "text/enriched"}


class StoredBody(NamedTuple):
    text: str
    media_type: str
    is_flowed: bool
    attachments: list[str]


def is_stored_body(raw: bytes, start: int, end: int) -> bool:
    return bool(_START.match(raw, start, end))


def unwrap(text: str) -> StoredBody:
    """Eudora saves each attachment to a file, and leaves a line with its path."""
    wrappers = [name.lower() for name in _WRAPPER.findall(text)]
    media_type = next((_MEDIA_TYPES[name] for name in wrappers if name in _MEDIA_TYPES), "text/plain")
    names = [path.rpartition("\\")[2].strip() for path in _DETACHED.findall(text)]
    return StoredBody(_WRAPPER.sub("", _DETACHED.sub("", text)), media_type, "flowed" in wrappers, names)
