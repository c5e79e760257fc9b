"""What an export, a report or a model file may replace or remove."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from nbdesk.errors import AlreadyExists, NbdeskError
from nbdesk.mail.identity import examine
from nbdesk.mail.record import Record
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.walk import files
from nbdesk.task import Task
from nbdesk.workspace.export.manifest import Manifest
from nbdesk.workspace.export.thunderbird_layout import is_bare_parent
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted

_UNREADABLE = b""  # in place of a message's digest; it matches no original


def check_file_target(snapshot: Snapshot, target: Path, overwrite: bool) -> None:
    """A table, a report or a model file never takes the place of mail or of a folder."""
    _check_place(snapshot, target)
    if target.is_dir():
        raise NbdeskError(f"{target} is a folder. Give the name of a file.")
    if target.exists() and holds_mail(target):
        raise NbdeskError(f"{target} holds mail, which would be lost. Choose another name.")
    if target.exists() and not overwrite:
        raise AlreadyExists(f"{target} already exists.")


def holds_mail(file: Path) -> bool:
    reader = FileReader(files(file)[0])
    with suppress(NbdeskError):  # Mail that cannot be read still has its format recognised.
        for item in reader:
            if isinstance(item, Record):
                break
    return bool(reader.format) and reader.table is None


class EarlierExport:
    """What earlier exports left in a folder, and what becomes of it in a new one.

    Show it the originals of the sources with `see`, so that it knows which of its messages exist elsewhere.
    """

    def __init__(
        self, snapshot: Snapshot, out: Path, targets: Collection[Path], in_use: Collection[Path], overwrite: bool
    ) -> None:
        """`targets` are the mailboxes to be written, `in_use` those of every class that has mail, in any format."""
        self._snapshot, self._targets, self._in_use, self._overwrite = snapshot, targets, in_use, overwrite
        self.manifest = Manifest(out)
        self._digests: dict[Path, set[bytes]] = {}  # of the mailboxes that may be replaced or removed
        self._not_in_sources: set[bytes] = set()
        self._not_exported: set[bytes] = set()

    def check_targets(self, task: Task) -> None:
        for target in self._targets:
            _check_place(self._snapshot, target)
        for target in self._replaced():
            if not self.manifest.has(target):
                raise NbdeskError(f"{target} is not known to come from an export, so it stays. Choose another place.")
            if not self.manifest.is_unchanged(target, task):
                raise NbdeskError(f"{target} has changed since it was exported, so it stays. Choose another place.")
        if self._replaced() and not self._overwrite:
            raise AlreadyExists(f"{self._replaced()[0]} already exists.")

    def read(self, task: Task) -> None:
        if self._overwrite:
            outdated = [mailbox for mailbox in self._others() if mailbox not in self._in_use]
            self._digests = {mailbox: _digests_in(mailbox, task) for mailbox in self._replaced() + outdated}
        for mailbox in self._replaced():
            self._not_in_sources |= self._digests.get(mailbox, set())
        for mailbox in self._others():
            self._not_exported |= self._digests.get(mailbox, set())

    @property
    def is_looking(self) -> bool:
        """Whether a message that would be replaced has yet to be seen in a source."""
        return bool(self._not_in_sources)

    def see(self, original: bytes, is_exported: bool) -> None:
        if self._not_in_sources or self._not_exported:
            digest = _digest(original)
            self._not_in_sources.discard(digest)
            if is_exported:
                self._not_exported.discard(digest)

    def check_nothing_is_lost(self, missing: int) -> None:
        for target in self._replaced():
            if missing:
                raise NbdeskError(
                    f"Nothing was replaced: the source of {counted(missing, 'message')} has gone or changed, "
                    f"and {target.parent} may hold the only copy. Export to another place."
                )
            if lost := self._digests.get(target, set()) & self._not_in_sources:
                raise NbdeskError(
                    f"Nothing was replaced: {target} holds {counted(len(lost), 'message')} that no source of this "
                    "workspace has. Export to another place."
                )

    def sort_others(self, missing: int, task: Task) -> tuple[list[Path], dict[Path, str]]:
        """Of the mailboxes that the new export does not write: those to remove, and those to keep, with why."""
        reasons = {mailbox: self._reason_to_keep(mailbox, missing, task) for mailbox in self._others()}
        kept = {mailbox: reason for mailbox, reason in reasons.items() if reason}
        return [mailbox for mailbox in reasons if mailbox not in kept], kept

    def _reason_to_keep(self, mailbox: Path, missing: int, task: Task) -> str | None:
        if mailbox in self._in_use:
            return "this export leaves out its class or has another format"
        if mailbox not in self._digests:
            return "its class is now empty or renamed, but replacing was not asked for"
        if _clash(self._snapshot, mailbox):
            return "nbdesk reads it"
        if not self.manifest.is_unchanged(mailbox, task):
            return "it has changed since"
        if missing or self._digests[mailbox] & self._not_exported:
            return "it may hold mail that this export lacks"
        return None

    def _replaced(self) -> list[Path]:
        taken = [target for target in self._targets if target.exists() or target.is_symlink()]
        return [target for target in taken if not is_bare_parent(target)]

    def _others(self) -> list[Path]:
        replaced = [target for target in self._targets if target.exists()]
        with_mail = [mailbox for mailbox in self.manifest.mailboxes() if not is_bare_parent(mailbox)]
        return [mailbox for mailbox in with_mail if not any(map(mailbox.samefile, replaced))]


def _clash(snapshot: Snapshot, target: Path) -> Path | None:
    """The source or workspace that writing `target` would change."""
    place = target.resolve()
    read = [*(Path(source.path) for source in snapshot.catalog.sources), snapshot.state.store.folder]
    for path in map(Path.resolve, read):
        if place.is_relative_to(path) or path.is_relative_to(place):
            return path
    return None


def _check_place(snapshot: Snapshot, target: Path) -> None:
    if clash := _clash(snapshot, target):
        raise NbdeskError(f"Writing {target} would change {clash}, which nbdesk reads. Choose another place.")
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise NbdeskError(f"{target} is neither a file nor a folder. Choose another place.")


def _digest(original: bytes) -> bytes:
    return examine(Record(original, "")).digest


def _digests_in(mailbox: Path, task: Task) -> set[bytes]:
    digests = set()
    try:
        found = files(mailbox)
    except NbdeskError:
        return {_UNREADABLE}
    for file in found:
        for item in FileReader(replace(file, is_source=False)):
            task.check()
            if isinstance(item, Record) and isinstance(item.content, bytes):
                digests.add(_digest(item.content))
            else:
                digests.add(_UNREADABLE)
    return digests
