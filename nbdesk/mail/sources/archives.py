"""Zip, tar, gzip, xz, bzip2 and zstd, unpacked as streams."""

import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import IO, TYPE_CHECKING, BinaryIO, cast

from nbdesk.mail.charsets import decode
from nbdesk.mail.sources.locations import natural_order
from nbdesk.mail.streams import BLOCK_BYTES, Unreadable, blocks_of, stream_of

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAX_DEPTH = 6  # a .tar.gz counts as two
MAX_EXPANSION = 200  # Mail shrinks to a third or a tenth.
FREE_EXPANSION_BYTES = 500_000_000

Member = tuple[str, Iterator[bytes]]  # its path in the archive; its blocks, to be read before the next member

_GZIP = re.compile(rb"\x1f\x8b\x08")
_XZ = re.compile(rb"\xfd7zXZ\x00")
_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)")  # then the mark of a block, or of the end
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # a frame, or one that is to be skipped
_TAR_MAGIC = slice(257, 263)
_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800  # among a member's flags


class Overgrown(Exception):
    """Ends the whole archive, not just the member in which it is raised."""


class Allowance:
    """How much one file on disk may unpack to, over all its members and levels."""

    def __init__(self, position: Callable[[], int]) -> None:
        self._position = position
        self._packed = self._unpacked = 0

    def stream(self, blocks: Iterator[bytes]) -> io.BufferedReader:
        return stream_of(map(self.spend, blocks))

    def spend(self, block: bytes) -> bytes:
        self._packed = max(self._packed, self._position())  # A zip is not read from front to back.
        self._unpacked += len(block)
        if self._unpacked > max(FREE_EXPANSION_BYTES, self._packed * MAX_EXPANSION):
            raise Overgrown(f"packed to less than a {MAX_EXPANSION}th of its size, which mail never is")
        return block


def is_compressed(head: bytes) -> bool:
    return bool(_GZIP.match(head) or _XZ.match(head) or _BZIP2.match(head) or _ZSTD.match(head))


def is_tar(head: bytes) -> bool:
    return head[_TAR_MAGIC] in (b"ustar\0", b"ustar ") and b"\0" in head[: _TAR_MAGIC.start]


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def decompressed(stream: IO[bytes], head: bytes) -> Iterator[bytes]:
    library, faults = _library_for(head)
    with _unpacking(*faults), library.open(stream) as unpacked:
        yield from iter(lambda: unpacked.read1(BLOCK_BYTES), b"")  # `read` would lose what precedes a fault


def tar_members(stream: IO[bytes]) -> Iterator[Member]:
    """In the archive's order; names may repeat. Links and devices are left out."""
    import tarfile

    def blocks(content: IO[bytes]) -> Iterator[bytes]:
        with _unpacking(tarfile.TarError):
            yield from blocks_of(content)

    with _unpacking(tarfile.TarError), tarfile.open(fileobj=stream, mode="r|", encoding="utf-8") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # tarfile would keep them all
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, blocks(content)


def open_zip(stream: IO[bytes]) -> "ZipFile":
    import zipfile

    with _unpacking(zipfile.BadZipFile):
        return zipfile.ZipFile(stream)


def zip_members(archive: "ZipFile") -> Iterator[Member]:
    from zipfile import BadZipFile

    def blocks(member: "ZipInfo") -> Iterator[bytes]:
        if member.flag_bits & _ZIP_ENCRYPTED:
            raise Unreadable("protected by a password")
        with _unpacking(BadZipFile), archive.open(member) as content:
            yield from blocks_of(content)

    for member in sorted(archive.infolist(), key=lambda member: natural_order(member.filename)):
        if not member.filename.endswith(("/", "\\")):
            yield _zip_name(member), blocks(member)


def read_from_zip(archive: "ZipFile", path: str, limit: int) -> bytes:
    """The start of a member; empty if there is none of that path, or it cannot be read."""
    from zipfile import BadZipFile

    try:
        with _unpacking(BadZipFile, KeyError, RuntimeError), archive.open(path) as content:
            return content.read(limit)
    except Unreadable:
        return b""


@contextmanager
def seekable(stream: BinaryIO) -> Iterator[BinaryIO]:
    """The stream, or a temporary copy of it, for formats that keep their index at the end."""
    if stream.seekable():
        yield stream
        return
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(16 * BLOCK_BYTES) as copy:
        for block in blocks_of(stream):
            copy.write(block)
        copy.seek(0)
        yield cast(BinaryIO, copy)


def _library_for(head: bytes) -> tuple[ModuleType, list[type[Exception]]]:
    """The module that unpacks this, and the errors that only it raises."""
    import bz2
    import gzip

    if _ZSTD.match(head):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return zstd, [zstd.ZstdError]
    if _GZIP.match(head):
        return gzip, []
    return (bz2 if _BZIP2.match(head) else lzma), []


def _zip_name(member: "ZipInfo") -> str:
    """Finder and `zip` write UTF-8 names without the flag that says so."""
    if member.flag_bits & _ZIP_UTF8_NAME or member.filename.isascii():
        return member.filename
    return decode(member.filename.encode("cp437"), "cp437")


@contextmanager
def _unpacking(*faults: type[Exception]) -> Iterator[None]:
    faults += (EOFError, OSError, ValueError, OverflowError, MemoryError, zlib.error, lzma.LZMAError)
    try:
        yield
    except NotImplementedError as error:
        raise Unreadable("packed by a method that nbdesk cannot unpack") from error
    except faults as error:
        raise Unreadable("damaged or cut short") from error
