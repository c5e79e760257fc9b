"""Each source with its folders, counted in the background and kept as entries of the sidebar."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from nbdesk.gui.lanes import Lane
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.sidebar_entries import MORE, Entry
from nbdesk.task import Task
from nbdesk.workspace.browse import folder_tree
from nbdesk.workspace.browse.folder_tree import Census, FolderInfo
from nbdesk.workspace.catalog import Source

MOST_FILES_UNFOLDED = 8  # sources that have no tree of folders
MOST_TREES_OPEN = 3
ICON_OF_USE = {"inbox": "inbox", "spam": "junk", "trash": "trash"}


class SourceTree(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.folders: dict[int, list[FolderInfo]] = {}  # by source
        self.entries: list[Entry] = []
        self._session = session
        self._census: Census | None = None
        self._counted_for: object = None
        self._built_for: object = None
        session.changed.connect(self._refresh)
        self._refresh()

    @property
    def has_several_folders(self) -> bool:
        """Files that hold one message each say nothing by their folder."""
        return len({folder.name for found in self.folders.values() for folder in found}) > 1

    def folder_of(self, pile: Pile) -> FolderInfo | None:
        """The folder that a pile shows. A source with only one stands for it."""
        found = self.folders.get(pile.number, [])
        if pile.kind == "source" and len(found) == 1:
            return found[0]
        return next((folder for folder in found if pile.kind == "folder" and folder.name == pile.title), None)

    def _refresh(self) -> None:
        session = self._session
        state = session.snapshot.state
        wanted = (state.filings, state.catalog.sources, state.catalog.classes)
        # Counting reads every occurrence, so it leaves an import the processors.
        if wanted != self._counted_for and not session.is_importing and not session.lanes.is_busy(Lane.FOLDERS):
            self._counted_for = wanted
            self._count()
        if (state.catalog.sources, session.missing_paths, session.account_states) != self._built_for:
            self._build()

    def _count(self) -> None:
        state, earlier = self._session.snapshot.state, self._census

        def work(_: Task) -> tuple[Census, list[FolderInfo]]:
            census = earlier if earlier and earlier.is_true_of(state) else Census.of(state)
            return census, folder_tree.folders(state, census)

        def done(result: tuple[Census, list[FolderInfo]]) -> None:
            self._census, found = result
            by_source = defaultdict(list)
            for folder in found:
                by_source[folder.source].append(folder)
            self.folders = dict(by_source)
            self._build()
            self._refresh()

        self._session.lanes.submit(Lane.FOLDERS, work, done)

    def _build(self) -> None:
        sources = self._session.snapshot.catalog.sources
        self._built_for = (sources, self._session.missing_paths, self._session.account_states)
        trees = {number for number, found in self.folders.items() if len(found) > 1}
        starts_open = len(trees) <= MOST_TREES_OPEN
        with_tree = [self._source_entry(source, starts_open) for source in sources if source.number in trees]
        files = [self._source_entry(source, starts_open) for source in sources if source.number not in trees]
        if len(files) > MOST_FILES_UNFOLDED:
            files = [Entry(f"{len(files):,} files", MORE, children=tuple(files), branch="files", starts_open=False)]
        self.entries = with_tree + files
        self.changed.emit()

    def _source_entry(self, source: Source, starts_open: bool) -> Entry:
        found = self.folders.get(source.number, [])
        size = self._census.of_source.get(source.number) if self._census else None
        icon, count, about = "source", "" if size is None else f"{size:,}", [source.path]
        if source.account:
            icon, about = "account", [f"{source.name} on {source.account.host}"]
        if unreached := self._session.account_states.get(source.number):
            icon, count = unreached.icon, unreached.word
            about.append(unreached.about)
        elif source.path in self._session.missing_paths:
            icon, count = "warning", "gone"
            about.append("It is no longer there. Click it to say where it lies now.")
        elif len(found) == 1 and found[0].note:
            icon = "warning"
            about.append(found[0].note)
        elif source.headers and not found:
            icon = "table"
        elif source.followed:
            about.append("New mail is read as it arrives.")
        return Entry(
            source.name,
            icon,
            Pile("source", source.number),
            count,
            about="\n".join(about),
            children=_folder_entries(found, parent="") if len(found) > 1 else (),
            branch=source.key,
            starts_open=starts_open,
        )


def _folder_entries(folders: Sequence[FolderInfo], parent: str) -> tuple[Entry, ...]:
    """`parent` is the start that these folders' paths share: empty, or ending in "/"."""
    families = defaultdict(list)
    for folder in folders:
        name, _, _ = folder.name.removeprefix(parent).partition("/")
        families[name].append(folder)
    entries = []
    for name, family in families.items():
        path = parent + name
        itself = next((folder for folder in family if folder.name == path), None)
        children = _folder_entries([folder for folder in family if folder.name != path], f"{path}/")
        branch = f"folder/{family[0].source}/{path}"
        if itself is None:  # It holds only other folders.
            entries.append(Entry(name, "folder", children=children, branch=branch))
            continue
        icon = "warning" if itself.note else ICON_OF_USE.get(itself.use or "", "folder")
        pile = Pile("folder", itself.source, path)
        count = f"{itself.messages:,}" if itself.messages or not itself.note else ""
        entries.append(Entry(name, icon, pile, count, about=_about(itself), children=children, branch=branch))
    return tuple(entries)


def _about(folder: FolderInfo) -> str:
    if folder.is_unexplained:
        meaning = "is new. Right-click it to say what it means."
    elif folder.class_name:
        meaning = f"stands for the class {folder.class_name}."
    else:
        meaning = "gives no label."
    return f"{folder.name} {meaning}\n{folder.note}".strip()
