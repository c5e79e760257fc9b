"""Writing files so that none is ever seen half written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from nbdesk.errors import NbdeskError
from nbdesk.scratch import staging_path

PRIVATE_FILE = 0o600


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turns a full disk or a read-only folder into a refusal."""
    try:
        yield
    except OSError as error:
        raise NbdeskError(f"Cannot write to {path}: {str(error.strerror or error).lower()}.") from error


@contextmanager
def replacing(path: Path, durable: bool = True, is_own_folder: bool = False) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` once it is whole.

    A `durable` one survives a power cut. For `is_own_folder`, see `staging_path`.
    """
    with writing_to(path), staging_path(path.parent, is_own_folder) as part:
        part.touch(PRIVATE_FILE)
        with part.open("wb") as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        part.replace(path)
        if durable:
            with suppress(OSError):  # Some network drives cannot, and the file is in its place.
                sync_directory(path.parent)


def sync_directory(directory: Path) -> None:
    """Until then, a power cut may take back a file's new name."""
    if os.name == "posix":  # Windows cannot open a directory.
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
