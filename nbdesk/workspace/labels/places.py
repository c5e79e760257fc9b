"""What a place means: the class and the use of a folder, of some Gmail labels, or of a row's label cell."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from nbdesk.mail.folder_names import Use, is_backup_name, is_spam_name, use_of, use_of_folder
from nbdesk.mail.labelling import GOOD, SPAM, Labelling
from nbdesk.store import folders, occurrences
from nbdesk.store.database import Connection
from nbdesk.store.folders import StoredFolder
from nbdesk.store.occurrences import Occurrence
from nbdesk.workspace.catalog import UNSURE, Catalog, plain
from nbdesk.workspace.parsing.batch import name_hash
from nbdesk.workspace.sanitise import inert

# Where a message lies in several places, the first of these speaks for it. None is a folder of the user's own.
_RANKS: tuple[Use | None, ...] = ("spam", None, "archive", "inbox", "all", "aside", "state", "trash")


class Place(NamedTuple):
    folder: int
    class_name: str | None
    is_spam: bool = False  # its class has the spam role
    use: Use | None = None
    spares_unread: bool = False
    is_row: bool = False
    gives_labels: bool = True  # false where its source was imported without labels
    good_class: str = GOOD  # what "not junk" means in its source
    spam_class: str = SPAM
    spelling: str | None = None  # of its class's name, as the folder or the cell has it
    is_backup: bool = False  # such as Inbox.bak, into which nobody files mail

    @property
    def rank(self) -> tuple[bool, int]:
        return self.class_name is None, _RANKS.index(self.use)


def class_hash(name: str) -> int:
    return name_hash(plain(name))


class Places:
    """The places of all sources, under the mappings of one catalog."""

    def __init__(self, db: Connection, catalog: Catalog) -> None:
        self.catalog = catalog
        self._labellings = {source.number: source.labelling for source in catalog.sources}
        self.folders = {id_: f for id_, f in folders.read(db).items() if f.source in self._labellings}
        self._folder_counts = Counter(folder.source for folder in self.folders.values())
        self._listed = {(folder.source, folder.name) for folder in self.folders.values() if folder.is_listed}
        self._known: dict[tuple[int, str, str | None, bool], Place] = {}
        self._usual_classes: defaultdict[int, dict[Use | None, str]] = defaultdict(dict)  # by source, then by use
        for folder in self.folders.values():
            name = self.class_of(folder) if folder.use in ("inbox", "spam") else None
            if name and self.is_spam(name) == (folder.use == "spam"):
                self._usual_classes[folder.source].setdefault(folder.use, name)

    def of(self, occurrence: Occurrence) -> Place:
        return self.at(occurrence.folder, occurrence.tags, occurrence.value, occurrence.is_row)

    def at(self, folder: int, tags: str = "", value: str | None = None, is_row: bool = False) -> Place:
        key = folder, tags, value, is_row
        if key not in self._known:
            self._known[key] = self._work_out(self.folders[folder], tags.splitlines(), value, bool(is_row))
        return self._known[key]

    def speaking_for(self, candidates: Sequence[Occurrence]) -> Occurrence:
        """Of several occurrences of a message, the one whose place says most; of equals, the one found last."""
        return min(reversed(candidates), key=lambda occurrence: self.of(occurrence).rank)

    def class_of(self, folder: StoredFolder) -> str | None:
        return self._class_named(self._mapped_name(folder))

    def is_called(self, folder: StoredFolder, name: str, source: int) -> bool:
        """Whether it is the folder that a source knows by this name. A mirror or a rename may spell it otherwise."""
        if folder.source == source and (source, name) in self._listed:
            return folder.name == name
        return _last_part(name) in (_last_part(folder.name), _last_part(folder.former_name or ""))

    def must_ask_about(self, folder: StoredFolder) -> bool:
        labelling = self._labellings[folder.source]
        is_answered = folder.former_name in labelling.folders
        return (
            bool(folder.first_seen) and not is_answered and labelling.must_ask_about(folder.name, self.use_of(folder))
        )

    def use_of(self, folder: StoredFolder) -> Use | None:
        labelling = self._labellings[folder.source]
        if labelling.kind == "one" and self.is_spam(labelling.name):
            return "spam" if folder.use == "inbox" and not use_of_folder(folder.name) else folder.use
        use = folder.use or (use_of_folder(folder.former_name) if folder.former_name else None)
        return "inbox" if use is None and self._is_nameless_inbox(folder, labelling) else use

    def is_spam(self, class_name: str | None) -> bool:
        if class_name is None:
            return False
        found = self.catalog.find_class(class_name, or_former=True)
        return found.is_spam if found else is_spam_name(class_name)

    def _mapped_name(self, folder: StoredFolder) -> str | None:
        """A renamed folder keeps its class, until its new name is given one."""
        labelling = self._labellings[folder.source]
        name = folder.former_name if folder.former_name and folder.name not in labelling.folders else folder.name
        return labelling.class_of_folder(name, self.use_of(folder), bool(folder.first_seen))

    def _is_nameless_inbox(self, folder: StoredFolder, labelling: Labelling) -> bool:
        """A lone mailbox that was imported as good mail, and is not named for its class, may well be an inbox."""
        is_alone = self._folder_counts[folder.source] == 1
        return labelling.kind == "one" and is_alone and plain(folder.name) != plain(labelling.name)

    def _is_backup(self, folder: StoredFolder, labelling: Labelling) -> bool:
        """Unless the person has said what it means, by mapping it or by importing it alone."""
        is_chosen = folder.name in labelling.folders or self._folder_counts[folder.source] == 1
        return is_backup_name(folder.name) and not is_chosen

    def _work_out(self, folder: StoredFolder, tags: list[str], value: str | None, is_row: bool) -> Place:
        labelling = self._labellings[folder.source]
        if is_row:
            spelling = labelling.class_of_row(value)
            name = self._class_named(spelling)
            return Place(folder.id, name, self.is_spam(name), is_row=True, spelling=spelling)
        if tags and labelling.goes_by_tags:
            spelling, tag = labelling.class_of_tags(tags)
            use = _use_of_tags(tags, tag)
            spares_unread = labelling.spares_unread(tag or "", use)
        else:
            spelling, use = self._mapped_name(folder), self.use_of(folder)
            spares_unread = labelling.spares_unread(folder.former_name or folder.name, use)
        name, usual = self._class_named(spelling), self._usual_classes[folder.source]
        spam_classes = [found.name for found in self.catalog.classes.values() if found.is_spam]
        return Place(
            folder.id,
            name,
            self.is_spam(name),
            use,
            spares_unread,
            gives_labels=labelling.labels_mail,
            good_class=usual.get("inbox") or self._class_named(GOOD) or GOOD,
            spam_class=usual.get("spam") or next(iter(spam_classes), SPAM),
            spelling=spelling,
            is_backup=self._is_backup(folder, labelling),
        )

    def _class_named(self, name: str | None) -> str | None:
        """The name that the class has now. A name that no class can have gives no label."""
        if name is None or plain(inert(name)) in ("", UNSURE):
            return None
        found = self.catalog.find_class(name, or_former=True)
        return found.name if found else name


def _last_part(folder: str) -> str:
    return folder.replace(".", "/").rpartition("/")[2].casefold()


def _use_of_tags(tags: Sequence[str], speaking_tag: str | None) -> Use | None:
    uses = set(map(use_of, tags))
    for use in ("spam", "trash", "inbox"):
        if use in uses:
            return use
    return use_of(speaking_tag) if speaking_tag else "all"


def conflicts(db: Connection, catalog: Catalog) -> dict[int, set[str]]:
    """The messages whose copies lie in places of different classes, and those classes."""
    places, found = Places(db, catalog), {}
    for id_, copies in occurrences.of(db, occurrences.in_several_places(db)).items():
        its_places = [places.of(copy) for copy in copies if copy.departed is None and copy.folder in places.folders]
        names = {place.class_name for place in its_places if place.class_name and place.use != "all"}
        if len(names) > 1:
            found[id_] = names
    return found
