"""Changing what a source's folders mean, after its import."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from nbdesk.gui.dialogs.label_mapping import LabelMapping
from nbdesk.gui.dialogs.prompts import Dialog
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.sources.survey import Place
from nbdesk.workspace.browse import folder_tree
from nbdesk.workspace.browse.folder_tree import FolderInfo
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.state import State

WIDTH, HEIGHT = 720, 520
EFFECT = "The labels that these folders gave will follow. Your own stay, and Undo takes it all back."


class MeaningsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        state: State,
        source: Source,
        folders: Sequence[FolderInfo],
        then: Callable[[Labelling], object],
    ) -> None:
        super().__init__(parent, f"What the folders of {source.name} mean", WIDTH)
        places = [
            Place("tag" if folder.is_tag else "folder", folder.name, folder.messages, 0, folder.note)
            for folder in folders
        ]

        def classes_under(labelling: Labelling) -> dict[Place, str | None]:
            return dict(zip(places, folder_tree.classes_under(state, folders, labelling), strict=True))

        self.mapping = LabelMapping(state.catalog)
        self.mapping.show_places(places, source.labelling, classes_under)
        change = self.answer("Change", lambda: then(self.mapping.labelling()))
        self.lay_out(self.mapping, Text(EFFECT, "soft"), buttons=(self.dismiss(), change), grows=self.mapping)
        self.resize(WIDTH, HEIGHT)
