"""Splits an mbox of any dialect into its messages."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from nbdesk.mail.streams import BOM, MAX_MESSAGE_BYTES

# Where an entry starts; its bytes, envelope line included (None if too large); whether ">From " occurs in them.
Entry = tuple[int, bytes | None, bool]

MMDF = b"\x01\x01\x01\x01"
_AHEAD = 2048  # enough to see an envelope line and the headers that start under it
_MAX_SHIELDED = 200  # separators that one Content-Length can shield
_BEHIND = 3  # enough to see a blank line
_MAX_ENVELOPE_BYTES = 300
_LINE_FEED, _CARRIAGE_RETURN = ord("\n"), ord("\r")

_FROM = re.compile(rb"From (?<=[\n>]From )")  # With the literal first, the search runs at full speed.
_DATED = re.compile(
    rb"From (?:\S*|\S+ at \S+|\"[^\"]*\"\S*)"  # the sender; Mailman writes "ana at example.com"
    rb" +[A-Z][a-z]{2} +[A-Z][a-z]{2} +\d\d? +\d\d?:\d\d(?::\d\d)?"  # Mon Jan  1 12:00:00
    rb"(?: +[-+\w]{1,6}){0,2} +\d{4}(?: +[-+\w]{1,6})?"  # the year, with a time zone before or after it
    rb"(?: remote from \S+)? *"  # UUCP
)
# With no sender, no date, or a date of any other form. Such a line counts only if headers follow it.
_LOOSE = re.compile(rb"From (?:-?|[^\s@]+@\S+|MAILER-DAEMON|(?=.*\d{4}).*\d:\d\d.{0,30}) *")
_PATCH = re.compile(rb"From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001")  # as `git format-patch` writes it
_HEADERS = re.compile(
    rb"\r*\n(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)*?"  # any fields, up to a well-known one
    rb"(?:From|To|Date|Subject|Received|Return-Path|Delivered-To|Message-ID|MIME-Version|Content-Type|X-[\w-]+):",
    re.IGNORECASE,
)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_LENGTH = re.compile(rb"\nContent-[Ll]ength: *(\d{1,10})\s")
_ESCAPED = re.compile(rb"\n>(?=>*From )")
_MMDF_LINE = re.compile(MMDF + rb"\r?\n")


def is_mbox(head: bytes) -> bool:
    head = head.removeprefix(BOM).lstrip()
    if not head.startswith(b"From "):
        return False
    line = _line(head, 0)
    return bool(_DATED.fullmatch(line) or line.strip() in (b"From", b"From -") or _HEADERS.match(head, len(line)))


def split(blocks: Iterable[bytes], head: bytes, start: int = 0) -> Iterator[tuple[int, bytes | None]]:
    """Each message and its offset; None for one that is too large. `blocks` begin at `start`, `head` at 0."""
    entries = _entries(blocks, _line(head.removeprefix(BOM).lstrip(), 0), start)
    waiting: deque[Entry] = deque()
    while True:
        found = waiting.popleft() if waiting else next(entries, None)
        if found is None:
            return
        place, entry, escaped = found
        if entry is None:
            yield place, None
            continue
        if length := _LENGTH.search(entry, 0, 2 * _AHEAD):
            shielded = _shielded(entry, length, waiting, entries)
            entry, escaped = entry + shielded, escaped and not shielded
        yield place, _message(_ESCAPED.sub(b"\n", entry) if escaped else entry)


def split_mmdf(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes | None]]:
    """The same for MMDF, where a line of four control-As opens and closes each message."""
    rest, place = bytearray(), 0
    for block in chain(blocks, [MMDF + b"\n"]):
        searched = max(0, len(rest) - len(MMDF) - 1)
        rest += block
        begin = 0
        for end, after in [fence.span() for fence in _MMDF_LINE.finditer(rest, searched)]:
            entry = bytes(rest[begin:end])
            if entry.strip():
                yield place + begin, _message(entry) if entry.startswith(b"From ") else entry
            begin = after
        del rest[:begin]
        place += begin
        if len(rest) > MAX_MESSAGE_BYTES:
            yield place, None
            return


def _entries(blocks: Iterable[bytes], first_line: bytes, start: int) -> Iterator[Entry]:
    """Cuts the blocks at their separators. The end of each block is held back until what follows it can be seen."""
    data = b"\n" * _BEHIND
    done = _BEHIND  # how much of `data` belongs to entries that were given, or is in `parts`
    offset = start - _BEHIND  # where `data` starts in the file
    parts: list[bytes] = []  # of the entry that began in an earlier block
    place = start  # where that entry starts in the file
    escaped = opened = False
    usual = first_line + b"\n"
    for block in chain(blocks, [b""]):
        data += block
        end = len(data) - _AHEAD if block else len(data)
        if end <= done:
            continue
        if not opened:  # The first "From " opens the first entry, whatever blank lines precede it.
            done = max(done, data.find(b"From "))
            end = max(end, done + 1)
        search_from = done if opened else done + 1
        for match in _FROM.finditer(data, search_from, end + len(b"From")):
            at = match.start()
            if data[at - 1] != _LINE_FEED:
                escaped = True
            elif data.startswith(usual, at) or _separates(data, at, first_line):
                entry = data[done:at]
                if parts:
                    entry, parts = b"".join([*parts, entry]), []
                yield place, entry if offset + at - place <= MAX_MESSAGE_BYTES else None, escaped
                place, done, escaped = offset + at, at, False
        parts = [*parts, data[done:end]] if offset + end - place <= MAX_MESSAGE_BYTES else []
        data = data[end - _BEHIND :]
        offset += end - _BEHIND
        done = _BEHIND
        opened = True
    if opened:
        yield place, b"".join(parts) if parts else None, escaped


def _separates(data: bytes, at: int, first_line: bytes) -> bool:
    """Whether a line that starts with "From " opens a message. Many writers leave such lines in bodies unescaped."""
    line = _line(data, at)
    if line == first_line:
        return True
    if _PATCH.match(line):
        return bool(_PATCH.match(first_line))
    dated = _DATED.fullmatch(line)
    if dated and (data.endswith((b"\n\n", b"\n\r\n"), 0, at) or line.split()[1:2] == first_line.split()[1:2]):
        return True
    return bool((dated or _LOOSE.fullmatch(line)) and _HEADERS.match(data, at + len(line), at + _AHEAD))


def _line(data: bytes, at: int) -> bytes:
    return data[at : at + _MAX_ENVELOPE_BYTES].partition(b"\n")[0].rstrip(b"\r")


def _shielded(entry: bytes, length: re.Match[bytes], waiting: deque[Entry], entries: Iterator[Entry]) -> bytes:
    """What else belongs to an entry by its Content-Length. That is often stale, so it must end at a separator."""
    blank = _BLANK_LINE.search(entry)
    if not blank or blank.start() < length.start() or int(length[1]) > MAX_MESSAGE_BYTES:
        return b""
    missing = int(length[1]) - (len(entry) - blank.end())
    parts: list[bytes] = []
    while missing > 0:
        if len(parts) == _MAX_SHIELDED:
            return b""
        if len(parts) == len(waiting):
            following = next(entries, None)
            if not following:
                return b""
            waiting.append(following)
        _, part, _ = waiting[len(parts)]
        if part is None:
            return b""
        parts.append(part)
        missing -= len(part)
    if not parts or (missing and parts[-1][missing:] not in (b"\n", b"\r\n")):
        return b""
    for _ in parts:
        waiting.popleft()
    return b"".join(parts)


def _message(entry: bytes) -> bytes:
    """An entry less its envelope line and the blank line that closes it."""
    begin = entry.find(b"\n") + 1 or len(entry)
    if entry.endswith(b"\n\n"):
        return entry[begin:-1]
    # Only if the envelope line ends in CRLF too is that the mailbox's blank line, and not the message's own.
    if entry.endswith(b"\r\n\r\n") and entry[begin - 2] == _CARRIAGE_RETURN:
        return entry[begin:-2]
    return entry[begin:]
