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
_ALIGNMENT = 8
_LENGTH_BYTES = 8
_CHECKSUM_START = len(MAGIC)
_LENGTH_START = _CHECKSUM_START + xxh3_64().digest_size
_LAYOUT_START = _LENGTH_START + _LENGTH_BYTES
_NOTE = ""  # the name of the array that holds a file's note
_LAYOUT = json.Decoder(list[tuple[str, str, tuple[int, ...]]])


class DamagedError(ValueError):
    """The bytes are not what `pack` wrote."""


def _padding(size: int) -> int:
    return -size % _ALIGNMENT


def _pieces(arrays: Mapping[str, NDArray[Any]]) -> list[bytes | memoryview]:
    """Magic, checksum, the layout's length, the layout, then each array; all on multiples of 8 bytes."""
    layout = json.encode([(name, array.dtype.str, array.shape) for name, array in arrays.items()])
    layout += b" " * _padding(len(layout))
    pieces: list[bytes | memoryview] = [len(layout).to_bytes(_LENGTH_BYTES, "little"), layout]
    for array in arrays.values():
        pieces.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        pieces.append(bytes(_padding(array.nbytes)))
    checksum = xxh3_64()
    for piece in pieces:
        checksum.update(piece)
    return [MAGIC, checksum.digest(), *pieces]


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    return b"".join(_pieces(arrays))


def unpack(data: bytes) -> Arrays:
    checksum = xxh3_64(memoryview(data)[_LENGTH_START:]).digest()
    if data[:_CHECKSUM_START] != MAGIC or data[_CHECKSUM_START:_LENGTH_START] != checksum:
        raise DamagedError
    start = _LAYOUT_START + int.from_bytes(data[_LENGTH_START:_LAYOUT_START], "little")
    arrays = {}
    try:
        for name, dtype, shape in _LAYOUT.decode(data[_LAYOUT_START:start]):
            arrays[name] = array = np.frombuffer(data, dtype, math.prod(shape), start).reshape(shape)
            start += array.nbytes + _padding(array.nbytes)
    except (DecodeError, TypeError, ValueError, OverflowError) as error:
        raise DamagedError from error
    return arrays


def save(
    path: Path, note: object, arrays: Mapping[str, NDArray[Any]], durable: bool = True, in_workspace: bool = True
) -> None:
    """Write arrays to a file, with a note that says what they are."""
    with replacing(path, durable, is_own_folder=in_workspace) as file:
        file.writelines(_pieces({**arrays, _NOTE: np.frombuffer(json.encode(note), np.uint8)}))


def load(path: Path, note_type: type[Note]) -> tuple[Note, Arrays]:
    arrays = unpack(path.read_bytes())
    try:
        return json.decode(arrays.pop(_NOTE).tobytes(), type=note_type), arrays
    except (DecodeError, KeyError) as error:
        raise DamagedError from error
