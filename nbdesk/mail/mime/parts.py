"""A tolerant MIME splitter. Parts point into the message, so an attachment is neither copied nor decoded."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

from nbdesk.mail.mime.headers import MAX_VALUE_CHARS, Fields, parameters, read_head
from nbdesk.mail.mime.transfer import decode_body

_MEDIA_TYPE = re.compile(r"""["\s]*+([\w.+-]{1,40}+/[\w.+-]{1,80}+)""", re.A)
_WORD = re.compile(r"""["'\s]*+(?:3D")?([\w.:-]{0,40})""", re.A)  # 3D is left of an "=" that was quoted twice
_DELIMITER_END = re.compile(rb"(--)?[ \t\r]*+(?:\n|\Z)")
_FIRST_DELIMITER = re.compile(rb"\n--(.{1,200}+)\ncontent-", re.I)


class Part(Struct, gc=False):
    """A message or one of its parts. The body is `raw[start:end]`."""

    fields: Fields
    media_type: str
    parameters: Mapping[str, str]
    charset: str
    encoding: str
    raw: bytes
    start: int
    end: int

    def body(self, limit: int) -> bytes:
        """What the body's first `limit` bytes decode to."""
        return decode_body(self.raw[self.start : min(self.end, self.start + limit)], self.encoding)


def read_part(raw: bytes, start: int, end: int, default_type: str = "text/plain") -> Part:
    fields, start = read_head(raw, start, end)
    media_type, given, charset = _content_type(fields.get("content-type", "")[:MAX_VALUE_CHARS])
    encoding = _first_word(fields.get("content-transfer-encoding", "")[:MAX_VALUE_CHARS])
    return Part(fields, media_type or default_type, given, charset, encoding, raw, start, end)


@lru_cache(maxsize=256)
def _content_type(value: str) -> tuple[str, Mapping[str, str], str]:
    """The media type, the parameters and the charset."""
    named = _MEDIA_TYPE.match(value)
    given = parameters(value)
    return named[1].lower() if named else "", given, _first_word(given.get("charset", ""))


def subparts(multipart: Part) -> Iterator[Part]:
    """The parts of a multipart, none if it has no delimiter. A wrong or missing boundary is taken from the body."""
    raw, end = multipart.raw, multipart.end
    start = max(multipart.start - 1, 0)  # a delimiter includes the line feed before it
    boundary = multipart.parameters.get("boundary", "").rstrip().encode("latin-1")
    delimiter = _find_delimiter(raw, boundary, start, end) if boundary else None
    if not delimiter and (first := _FIRST_DELIMITER.search(raw, start, end)):
        boundary = first[1].rstrip()
        delimiter = _find_delimiter(raw, boundary, start, end)
    default_type = "message/rfc822" if multipart.media_type == "multipart/digest" else "text/plain"
    while delimiter:
        _, start, is_last = delimiter
        delimiter = _find_delimiter(raw, boundary, start - 1, end)
        stop = max(delimiter[0], start) if delimiter else end
        if not is_last:
            yield read_part(raw, start, stop, default_type)
        elif not delimiter:  # Parts that follow a closing delimiter are read too.
            return


def _find_delimiter(raw: bytes, boundary: bytes, start: int, end: int) -> tuple[int, int, bool] | None:
    """Where the next delimiter line starts and ends, and whether it closes the multipart."""
    opening = b"\n--" + boundary
    while (found := raw.find(opening, start, end)) >= 0:
        start = found + len(opening)
        if rest := _DELIMITER_END.match(raw, start, end):
            return found, rest.end(), bool(rest[1])
    return None


@lru_cache(maxsize=256)
def _first_word(value: str) -> str:
    found = _WORD.match(value) if value else None
    return found[1].lower() if found else ""
