"""What can be done to a source or a folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.folders.meanings_dialog import MeaningsDialog
from nbdesk.gui.folders.source_tree import SourceTree
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.actions import add_action
from nbdesk.gui.widgets.inert_text import caption
from nbdesk.mail.labelling import GOOD, SPAM, Labelling
from nbdesk.workspace.browse.folder_tree import FolderInfo
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.wording import counted, quoted

MOST_SOURCES_IN_MENU = 20

Answers = dict[str, Callable[[], object]]  # by caption


class SourceActions:
    def __init__(self, session: Session, tree: SourceTree, parent: QWidget) -> None:
        self._session, self._tree, self._parent = session, tree, parent

    def fill(self, menu: QMenu, pile: Pile) -> None:
        source = self._session.snapshot.catalog.source_numbered(pile.number)
        if pile.kind == "source":
            self._fill_source(menu, source)
        elif folder := self._tree.folder_of(pile):
            self._fill_folder(menu, source, folder)

    def fill_sources(self, menu: QMenu) -> None:
        sources = self._session.snapshot.catalog.sources
        for source in sources[:MOST_SOURCES_IN_MENU]:
            self._fill_source(
                menu.addMenu(theme.icon("account" if source.account else "source"), caption(source.name)), source
            )
        if len(sources) > MOST_SOURCES_IN_MENU:
            menu.addAction("For the others, right-click in the sidebar").setEnabled(False)
        if not sources:
            menu.addAction("None yet").setEnabled(False)

    def meanings_for(self, folder: FolderInfo) -> Answers:
        """The usual answers to what a folder means."""
        in_source = self._tree.folders.get(folder.source, [])
        classes = {other.use: other.class_name for other in in_source if other.class_name}
        return {
            "Good mail": partial(self._map, folder, classes.get("inbox", GOOD)),
            "Junk": partial(self._map, folder, classes.get("spam", SPAM)),
            "A class of its own": partial(self._map, folder, folder.name),
            "No label": partial(self._map, folder, None),
        }

    def ways_to_find(self, source: Source) -> Answers:
        """Nothing is left to tell whether it was a file or a folder."""
        title, parent = f"Where is {source.name} now?", self._parent
        return {
            "Find the file…": lambda: prompts.choose_file(parent, title, partial(self._relocate, source)),
            "Find the folder…": lambda: prompts.choose_folder(parent, title, partial(self._relocate, source)),
        }

    def _fill_source(self, menu: QMenu, source: Source) -> None:
        if source.path in self._session.missing_paths:
            for text, find in self.ways_to_find(source).items():
                add_action(menu, text, find)
            menu.addSeparator()
        if source.account:
            add_action(menu, "Check now", self._session.wants_check.emit).setEnabled(source.followed)
            add_action(menu, "Account settings…", lambda: self._session.wants_account_settings.emit(source))
        if source.number in self._tree.folders:
            add_action(menu, "What its folders mean…", partial(self._change_meanings, source))
        add_action(
            menu,
            "Read new mail as it arrives",
            lambda: self._session.edit(lambda workspace: workspace.follow(source.number, not source.followed)),
            checked=source.followed,
        )
        add_action(menu, "Remove from the workspace…", partial(self._confirm_removal, source))

    def _fill_folder(self, menu: QMenu, source: Source, folder: FolderInfo) -> None:
        meanings = menu.addMenu("This folder means")
        for text, answer in self.meanings_for(folder).items():
            add_action(meanings, text, answer)
        add_action(menu, "What all folders mean…", partial(self._change_meanings, source))

    def _change_meanings(self, source: Source) -> None:
        state, folders = self._session.snapshot.state, self._tree.folders[source.number]
        prompts.show(MeaningsDialog(self._parent, state, source, folders, partial(self._remap, source.number)))

    def _remap(self, source: int, labelling: Labelling) -> None:
        self._session.job("Relabelling", lambda workspace, _: workspace.remap(source, labelling), self._tell_changed)

    def _map(self, folder: FolderInfo, class_name: str | None) -> None:
        self._session.job(
            "Relabelling",
            lambda workspace, _: workspace.map_folder(folder.name, class_name, folder.source),
            self._tell_changed,
        )

    def _tell_changed(self, count: int) -> None:
        self._session.noticed.emit(f"{counted(count, self._session.snapshot.catalog.item_noun)} changed class.")

    def _relocate(self, source: Source, path: Path) -> None:
        self._session.job(
            f"Looking at {path.name}",
            lambda workspace, _: workspace.relocate(source.number, path),
            lambda _: self._session.look_at_sources(is_asked_for=False),
        )

    def _confirm_removal(self, source: Source) -> None:
        noun = "row" if source.headers else "message"

        def remove() -> None:
            self._session.job(
                f"Removing {source.name}",
                lambda workspace, _: workspace.remove_source(source.number),
                lambda count: self._session.noticed.emit(f"Removed {counted(count, noun)}."),
            )

        text = f"Its {noun}s and labels leave this workspace for good. The source itself is not touched."
        prompts.confirm(self._parent, f"Remove {quoted(source.name)}?", text, "Remove", remove)
