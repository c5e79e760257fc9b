"""Byte streams as the readers want them: in blocks, with a head to look at, and within limits."""

import codecs
import io
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from nbdesk.errors import NbdeskError

MAX_MESSAGE_BYTES = 160_000_000  # Exchange, the most generous of mail servers, stops at 150 MB.
TOO_LARGE = f"larger than {MAX_MESSAGE_BYTES // 10**6} MB"
BLOCK_BYTES = 1 << 18  # stays in the processor's cache
HEAD_BYTES = 1 << 14
BOM = codecs.BOM_UTF8


class Unreadable(NbdeskError):
    """A whole file cannot be read. Its text is the cause alone, such as "not mail"; `FileReader` adds the name."""


def blocks_of(stream: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read, BLOCK_BYTES), b"")


def stream_of(blocks: Iterable[bytes]) -> io.BufferedReader:
    """A stream whose `peek` gives the first `HEAD_BYTES`, or all that there is."""
    return io.BufferedReader(_Blocks(iter(blocks)), HEAD_BYTES)


def whole(blocks: Iterable[bytes]) -> bytes:
    content = io.BytesIO()
    for block in blocks:
        content.write(block)
        if content.tell() > MAX_MESSAGE_BYTES:
            raise Unreadable(TOO_LARGE)
    return content.getvalue()


def resaved(stream: io.BufferedReader, head: bytes) -> io.BufferedReader | None:
    """The stream in UTF-8 if it was saved as UTF-16 or UTF-32; None if it was not."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    else:
        return None
    return stream_of(text.encode() for text in codecs.iterdecode(blocks_of(stream), encoding, "replace"))


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        filled = 0
        while filled < len(buffer):
            if not self._rest:
                block = next(self._blocks, None)
                if block is None:
                    break
                self._rest = memoryview(block)
            size = min(len(self._rest), len(buffer) - filled)
            buffer[filled : filled + size] = self._rest[:size]
            self._rest = self._rest[size:]
            filled += size
        return filled
