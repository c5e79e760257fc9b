"""The strip above the list that tells, or asks, one thing about the sources. It never takes the keys."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from PySide6.QtWidgets import QFrame

from nbdesk.gui.folders.source_actions import Answers, SourceActions
from nbdesk.gui.folders.source_tree import SourceTree
from nbdesk.gui.piles import Pile, inferred_mail
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import button, icon_button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import clear, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.wording import counted, quoted

INFERRED = "nbdesk inferred these labels. Point at one to see why, and label its message to confirm or correct it."


@dataclass(frozen=True)
class Notice:
    text: str
    answers: Answers = field(default_factory=dict, compare=False)
    can_wait: bool = False  # it concerns something other than what is listed, and can be put away


class Notices(QFrame):
    def __init__(
        self, session: Session, tree: SourceTree, actions: SourceActions, of_sorting: Callable[[Pile], Iterator[Notice]]
    ) -> None:
        super().__init__()
        self._of_sorting = of_sorting
        self._session, self._tree, self._actions = session, tree, actions
        self._pile = Pile()
        self._shown: Notice | None = None
        self._put_away: set[Notice] = set()
        self._text, self._answers = Text(), row(spacing=6)
        self._later = icon_button("close", "Not now", self._put_off, self)
        styled(self, "banner").setLayout(
            row(self._text, self._answers, self._later, margins=(14, 5, 8, 5), spacing=10, grows=self._text)
        )
        self.hide()

    def show_for(self, pile: Pile) -> None:
        self._pile = pile
        notice = next((notice for notice in self._notices() if notice not in self._put_away), None)
        if notice == self._shown:
            return
        self._shown = notice
        clear(self._answers)
        self.setVisible(notice is not None)
        if notice:
            self._text.setText(notice.text)
            self._later.setVisible(notice.can_wait)
            for caption, answer in notice.answers.items():
                self._answers.addWidget(button(caption, answer, "small"))

    def _notices(self) -> Iterator[Notice]:
        """What concerns the list comes first."""
        session, pile = self._session, self._pile
        catalog = session.snapshot.catalog
        if session.is_scored_only:
            return
        if pile.kind == "inferred":
            yield Notice(INFERRED, {"Clear them all": self._clear_inferred})
        gone = [source for source in catalog.sources if source.path in session.missing_paths]
        for source in gone:
            if pile.kind in ("source", "folder") and pile.number == source.number:
                yield self._has_gone(source, can_wait=False)
        shown_folder = self._tree.folder_of(pile)
        if shown_folder and shown_folder.note:
            yield Notice(shown_folder.note)
        yield from self._of_sorting(pile)
        if gone:
            yield self._has_gone(gone[0], can_wait=True)
        for source in catalog.sources:
            for folder in self._tree.folders.get(source.number, []):
                if folder.is_unexplained:
                    question = f"{source.name} has a new folder, {quoted(folder.name)}. What does it hold?"
                    yield Notice(question, self._actions.meanings_for(folder), can_wait=True)

    def _has_gone(self, source: Source, can_wait: bool) -> Notice:
        text = f"{source.path} is no longer there. Its messages and labels stay. Has it moved?"
        return Notice(text, self._actions.ways_to_find(source), can_wait)

    def _clear_inferred(self) -> None:
        self._session.edit(
            lambda workspace: workspace.label(inferred_mail(workspace.state()), None),
            lambda count: self._session.noticed.emit(f"Cleared {counted(count, 'label')}. Undo brings them back."),
        )

    def _put_off(self) -> None:
        if self._shown:
            self._put_away.add(self._shown)
        self.show_for(self._pile)
