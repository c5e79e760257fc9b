"""Named arrays as one checksummed run of bytes, read back without copying. No pickle, so nothing in it can run."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from msgspec import DecodeError, json
from numpy.typing import NDArray
from xxhash import xxh3_64

from nbdesk.files import replacing

Arrays = dict[str, NDArray[Any]]
Note = TypeVar("Note")

MAGIC = b"nbdesk\x00\x01"
_LAYOUT = json.Decoder(list[tuple[str, str, tuple[int, ...]]])


class DamagedError(ValueError):
    """The bytes are not what `pack` wrote."""


def _pieces(arrays: Mapping[str, NDArray[Any]]) -> list[bytes | memoryview]:
    """Magic, checksum, the layout's length, the layout, then each array; all on multiples of 8 bytes."""
    layout = json.encode([(name, array.dtype.str, array.shape) for name, array in arrays.items()])
    layout += b" " * (-len(layout) % 8)
    pieces: list[bytes | memoryview] = [len(layout).to_bytes(8, "little"), layout]
    for array in arrays.values():
        pieces += np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, bytes(-array.nbytes % 8)
    checksum = xxh3_64()
    for piece in pieces:
        checksum.update(piece)
    return [MAGIC, checksum.digest(), *pieces]


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    return b"".join(_pieces(arrays))


def unpack(data: bytes) -> Arrays:
    if data[:8] != MAGIC or data[8:16] != xxh3_64(memoryview(data)[16:]).digest():
        raise DamagedError
    start = 24 + int.from_bytes(data[16:24], "little")
    arrays = {}
    try:
        for name, dtype, shape in _LAYOUT.decode(data[24:start]):
            arrays[name] = array = np.frombuffer(data, dtype, math.prod(shape), start).reshape(shape)
            start += array.nbytes + -array.nbytes % 8
    except (DecodeError, TypeError, ValueError, OverflowError) as error:
        raise DamagedError from error
    return arrays


def save(path: Path, note: object, arrays: Mapping[str, NDArray[Any]], durable: bool = True) -> None:
    """Write arrays to a file, with a note that says what they are."""
    with replacing(path, durable) as file:
        file.writelines(_pieces({**arrays, "": np.frombuffer(json.encode(note), np.uint8)}))


def load(path: Path, note_type: type[Note]) -> tuple[Note, Arrays]:
    arrays = unpack(path.read_bytes())
    try:
        return json.decode(arrays.pop("").tobytes(), type=note_type), arrays
    except (DecodeError, KeyError) as error:
        raise DamagedError from error
