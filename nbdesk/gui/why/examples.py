"""A short list of labelled messages, each one click from being opened or relabelled."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from nbdesk.gui import theme
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.actions import add_action, live_menu
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Line, Text, caption
from nbdesk.gui.widgets.layout import clear, column, row
from nbdesk.workspace.snapshot import Row
from nbdesk.workspace.wording import title_of

LONGEST_LABEL = 14  # characters

Opener = Callable[[int], object]  # shows the message with this id, where the main list is out of sight


def class_menu(session: Session, parent: QWidget, chosen: Callable[[str | None], object], none_text: str) -> QMenu:
    def fill(menu: QMenu) -> None:
        for found in session.snapshot.catalog.classes.values():
            add_action(menu, caption(found.name), partial(chosen, found.name)).setIcon(theme.dot(found.colour))
        menu.addSeparator()
        add_action(menu, none_text, partial(chosen, None))

    return live_menu(QMenu(parent), fill)


class Examples(QWidget):
    def __init__(self, session: Session, opener: Opener | None) -> None:
        super().__init__()
        self._session, self._opener = session, opener
        self._list = column(spacing=3)
        self.setLayout(self._list)

    def show_rows(self, rows: list[tuple[Row, str]]) -> None:
        """Each row with a remark."""
        clear(self._list)
        for found, remark in rows:
            label = button(caption(found.label or "no label", LONGEST_LABEL))
            label.setIcon(theme.dot(self._session.snapshot.catalog.colour_of(found.label) or theme.colours.faint))
            label.setProperty("role", "small")
            label.setToolTip("Relabel")
            label.setMenu(class_menu(self._session, label, partial(self._relabel, found.id), "Clear label"))
            title = title_of(found.message) or "(no subject)"
            link = button("Open", partial(self._open, found.id, title), "link")
            link.setAccessibleName(f"Open {title}")
            line = Line(title)
            self._list.addLayout(row(label, line, Text(remark, "soft", wraps=False), link, grows=line))

    def _relabel(self, id_: int, name: str | None) -> None:
        self._session.edit(lambda workspace: workspace.label(id_, name))

    def _open(self, id_: int, title: str) -> None:
        if self._opener:
            self._opener(id_)
        else:
            self._session.wants_pile.emit(Pile("given", title=title, ids=np.array([id_])))
