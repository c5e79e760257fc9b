"""What an empty workspace shows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from nbdesk.gui import theme
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.inert_text import Text, caption, tip
from nbdesk.gui.widgets.layout import STRETCH, column, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.mail.sources.installed import InstalledMail

MOST_STORES = 4
LOGO_SIZE = 88
LONGEST_NAME = 70  # characters


class Welcome(QFrame):
    def __init__(
        self,
        open_mail: Callable[[], object],
        open_folder: Callable[[], object],
        add_account: Callable[[], object],
        try_sample: Callable[[], object],
    ) -> None:
        super().__init__()
        mark = Text(wraps=False)
        mark.setPixmap(theme.icon("nbdesk").pixmap(LOGO_SIZE, LOGO_SIZE))
        self.open_mail, self.try_sample = (
            button("Open mail or a table…", open_mail, "primary"),
            button("Try the sample", try_sample),
        )
        title = Text("Sort your mail, and see why", "title")
        about = Text(
            "nbdesk learns from the labels that you give, and shows which words decided each verdict.\n"
            "Your mail is sent nowhere, and is moved only when you say so.",
            "soft",
        )
        formats = Text(
            "Or drop it here: mbox, Maildir, Gmail Takeout, Thunderbird, Apple Mail, Outlook, .eml, CSV or Excel.",
            "soft",
        )
        self.open_mail.setAutoDefault(True)  # so that Enter works too
        for text in (mark, title, about, formats):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stores = column(spacing=2)
        buttons = row(
            STRETCH,
            self.open_mail,
            button("Open a folder…", open_folder),
            button("Add an account…", add_account),
            self.try_sample,
            STRETCH,
            margins=(0, 10, 0, 6),
            spacing=10,
        )
        styled(self, "page").setLayout(
            column(
                STRETCH,
                mark,
                title,
                about,
                buttons,
                formats,
                self._stores,
                STRETCH,
                margins=(24, 0, 24, 60),
                spacing=12,
            )
        )
        lead_keys(self, self.open_mail)

    def offer(self, stores: list[InstalledMail], chosen: Callable[[list[Path]], object]) -> None:
        if stores:
            self._stores.addLayout(
                row(STRETCH, Text("Found on this computer", "heading", wraps=False), STRETCH, margins=(0, 16, 0, 4))
            )
        for store in stores[:MOST_STORES]:
            link = button(caption(store.name, LONGEST_NAME), partial(chosen, [store.path]), "link")
            link.setToolTip(tip(str(store.path)))
            self._stores.addLayout(row(STRETCH, link, STRETCH))
