"""The pieces of IMAP's syntax that IMAPClient lacks, or reads too slowly for a whole account."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

# imaplib gives a response as a (text, literal) pair for each literal in it, and then the rest of its text.
Piece = bytes | tuple[bytes, bytes]

_UID = re.compile(rb"[( ]UID (\d+)", re.I)
_FLAGS = re.compile(rb"[( ]FLAGS \(([^)]*)\)", re.I)
_SIZE = re.compile(rb"[( ]RFC822\.SIZE (\d+)", re.I)
_GMAIL_ID = re.compile(rb"[( ]X-GM-MSGID (\d+)", re.I)


class Summary(Struct, frozen=True, gc=False):
    uid: int
    flags: bytes  # with spaces between them
    size: int | None
    gmail_id: bytes | None


def quoted(text: bytes) -> bytes:
    return b'"%b"' % text.replace(b"\\", b"\\\\").replace(b'"', b'\\"')


def uid_set(uids: Iterable[int]) -> str:
    """Such as "1:3,7"."""
    runs: list[list[int]] = []
    for uid in sorted(uids):
        if runs and runs[-1][1] == uid - 1:
            runs[-1][1] = uid
        else:
            runs.append([uid, uid])
    return ",".join(str(first) if first == last else f"{first}:{last}" for first, last in runs)


def among(uids: Iterable[int], written_set: bytes) -> set[int]:
    """Those of these UIDs that a set such as b"1:3,7" names."""
    runs = [[int(end) for end in run.split(b":")] for run in written_set.split(b",")]
    return {uid for uid in uids if any(min(run) <= uid <= max(run) for run in runs)}


def responses(pieces: Sequence[Piece]) -> Iterator[Sequence[Piece]]:
    start = 0
    for end, piece in enumerate(pieces, 1):
        if isinstance(piece, bytes):
            yield pieces[start:end]
            start = end


def uid_in(response: Sequence[Piece]) -> int | None:
    for piece in response:
        if found := _UID.search(piece if isinstance(piece, bytes) else piece[0]):
            return int(found[1])
    return None


def summary_in(response: Sequence[Piece]) -> Summary | None:
    """None for a response without a UID or flags, which the server sent unasked."""
    line = response[0]
    if not isinstance(line, bytes):
        return None
    uid, flags, size, gmail_id = _UID.search(line), _FLAGS.search(line), _SIZE.search(line), _GMAIL_ID.search(line)
    if not uid or not flags:
        return None
    return Summary(int(uid[1]), flags[1], int(size[1]) if size else None, gmail_id[1] if gmail_id else None)
