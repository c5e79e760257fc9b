"""Writing files so that none is ever seen half written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from nbdesk.errors import NbdeskError


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turns a full disk or a read-only folder into a refusal."""
    try:
        yield
    except OSError as error:
        raise NbdeskError(f"Cannot write to {path}: {str(error.strerror or error).lower()}.") from error


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` once it is whole."""
    with writing_to(path):
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=".nbdesk-", suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                if durable:
                    os.fsync(handle)
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
