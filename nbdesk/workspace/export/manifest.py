"""The hidden file in an export's folder that says which mailboxes an export wrote, and what they held.

A mailbox is known by a hash of its content, so no entry can vouch for a file that holds anything else.
"""

import os
from collections.abc import Iterable, Mapping
from hashlib import file_digest, sha256
from pathlib import Path

from msgspec import DecodeError, json

from nbdesk.files import replacing
from nbdesk.task import Task

FILE_NAME = ".nbdesk_export.json"  # Imports skip hidden files.


def fingerprint(mailbox: Path, task: Task) -> str | None:
    """A hash of a file, or of every name and file in a folder. None if it holds what no export writes, as a link."""
    digest = sha256()
    pending = [mailbox]
    while pending:
        task.check()
        path = pending.pop()
        digest.update(os.fsencode(path.relative_to(mailbox).as_posix()) + b"\0")
        if path.is_symlink():
            return None
        if path.is_dir():
            digest.update(b"folder")
            pending += sorted(path.iterdir(), key=str)
        elif path.is_file():
            with path.open("rb") as file:
                digest.update(b"file" + file_digest(file, sha256).digest())
        else:
            return None
    return digest.hexdigest()


class Manifest:
    """Mailboxes may lie at any depth below the folder. A damaged manifest vouches for none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            entries = json.decode((folder / FILE_NAME).read_bytes(), type=dict[str, list[str]])
        except (FileNotFoundError, DecodeError, UnicodeError):
            entries = {}
        self._fingerprints = {folder / name: found for name, found in entries.items() if self._is_inside(name)}

    def mailboxes(self) -> list[Path]:
        return [path for path in self._fingerprints if path.exists()]

    def has(self, mailbox: Path) -> bool:
        return bool(self._recorded(mailbox))

    def is_unchanged(self, mailbox: Path, task: Task) -> bool:
        recorded = self._recorded(mailbox)
        return bool(recorded) and fingerprint(mailbox, task) in recorded

    def announce(self, written: Mapping[Path, str]) -> None:
        """Call it before mailboxes are put in place: after a kill, the old and the new are both known."""
        for mailbox, found in written.items():
            self._fingerprints[mailbox] = [*self._fingerprints.get(mailbox, []), found]
        self._save(self._fingerprints)

    def confirm(self, written: Mapping[Path, str]) -> None:
        """Call it once they are in place, to forget what has been replaced or has gone."""
        for mailbox, found in written.items():
            self._fingerprints[mailbox] = [found]
        self._save(self.mailboxes())

    def _recorded(self, mailbox: Path) -> list[str]:
        """Where the file system ignores case, a mailbox may be recorded under another spelling."""
        if not mailbox.exists():
            return []
        alike = [path for path in self._fingerprints if str(path).casefold() == str(mailbox).casefold()]
        spellings = [path for path in alike if path.exists() and path.samefile(mailbox)]
        return [found for path in spellings for found in self._fingerprints[path]]

    def _is_inside(self, name: str) -> bool:
        if "\0" in name or Path(name).anchor:
            return False
        return self._folder.resolve() in Path(os.path.realpath(self._folder / name)).parents

    def _save(self, mailboxes: Iterable[Path]) -> None:
        entries = {path.relative_to(self._folder).as_posix(): self._fingerprints[path] for path in mailboxes}
        with replacing(self._folder / FILE_NAME) as file:
            file.write(json.encode(entries))
