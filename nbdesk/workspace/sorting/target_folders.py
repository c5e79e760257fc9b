"""The folder in which each class's mail belongs."""

import unicodedata

from nbdesk.errors import NbdeskError
from nbdesk.mail.folder_names import use_of_folder
from nbdesk.mail.labelling import GOOD
from nbdesk.mail.sources.locations import is_housekeeping
from nbdesk.store.folders import StoredFolder
from nbdesk.workspace.catalog import MailClass, plain
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.sanitise import inert, safe_file_name, storable
from nbdesk.workspace.state import State

JUNK_FOLDER = "Junk"  # for a source that has none

# Mail is never sorted into these. Servers empty the trash, so that would be to delete it.
_NO_TARGETS = ("inbox", "all", "trash", "aside", "state")


class Targets:
    """In one source."""

    def __init__(self, places: Places, source: int) -> None:
        self._places = places
        self._folders = [folder for folder in places.folders.values() if folder.source == source and folder.is_listed]
        self._folders.sort(key=lambda folder: (folder.name.count("/"), folder.id))

    @property
    def inbox(self) -> StoredFolder | None:
        return next((folder for folder in self._folders if self._places.use_of(folder) == "inbox"), None)

    def exists(self, name: str) -> bool:
        return any(folder.name == name for folder in self._folders)

    def current_name(self, name: str) -> str:
        """Of a folder that may have been renamed."""
        if self.exists(name):
            return name
        return next((folder.name for folder in self._folders if folder.former_name == name), name)

    def folder_for(self, mail_class: MailClass) -> str | None:
        """None for a class whose mail stays in the inbox. The folder may have to be created."""
        if mail_class.folder is not None:
            return self._named(mail_class.folder) if mail_class.folder else None
        own = [folder for folder in self._folders if self._places.class_of(folder) == mail_class.name]
        if mail_class.is_spam:
            junk = [folder for folder in own + self._folders if self._places.use_of(folder) == "spam"]
            return next((folder.name for folder in junk + self._usable(own)), JUNK_FOLDER)
        is_good_mail = GOOD in (plain(mail_class.name), *mail_class.former_names)
        if is_good_mail or any(self._places.use_of(folder) == "inbox" for folder in own):
            return None
        if own:
            namesakes_first = sorted(self._usable(own), key=lambda folder: plain(folder.name) != plain(mail_class.name))
            return next((folder.name for folder in namesakes_first), None)
        # A full stop parts folders in a Maildir++, and on many servers.
        parts = [safe_file_name(part.replace(".", " ")) for part in mail_class.name.split("/") if part.strip()]
        return self._named("/".join(parts)) if parts else None

    def _usable(self, folders: list[StoredFolder]) -> list[StoredFolder]:
        return [folder for folder in folders if self._places.use_of(folder) not in _NO_TARGETS]

    def _named(self, name: str) -> str | None:
        """As the source spells it, also after a rename."""
        found = [folder for folder in self._folders if folder.name == name]
        found += [folder for folder in self._folders if plain(folder.name) == plain(name)]
        found += [folder for folder in self._folders if plain(folder.former_name or "") == plain(name)]
        if found:
            return found[0].name if self._usable(found[:1]) else None
        return None if use_of_folder(name) in _NO_TARGETS else name


def by_class(state: State) -> dict[int, str | None]:
    """Each class's folder, in the first source that has an inbox. Without one, only those that the person named."""
    with state.store.database.reading() as db:
        places = Places(db, state.catalog)
    inbox = next((folder for folder in places.folders.values() if places.use_of(folder) == "inbox"), None)
    if inbox is None:
        return {number: found.folder or None for number, found in state.catalog.classes.items()}
    targets = Targets(places, inbox.source)
    return {number: targets.folder_for(found) for number, found in state.catalog.classes.items()}


def checked_folder(name: str) -> str:
    """A folder's name as the person gave it. The inbox, or no name, means that the mail stays."""
    name = unicodedata.normalize("NFC", storable(name)).strip().strip("/")  # as names are when they are read
    if not name or use_of_folder(name) == "inbox":
        return ""
    if inert(name) != name or "\n" in name or any(part.strip() in ("", ".", "..") for part in name.split("/")):
        raise NbdeskError(f"{name!r} cannot name a folder.")
    if use_of_folder(name) in _NO_TARGETS or is_housekeeping(tuple(name.split("/"))):
        raise NbdeskError(f"nbdesk does not sort mail into {name}: it could get lost there. Choose another folder.")
    return name
