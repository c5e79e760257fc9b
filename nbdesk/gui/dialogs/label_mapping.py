"""The part of the import dialog in which folders, Gmail labels and label values are given classes."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QWidget

from nbdesk.gui.widgets.controls import Choice
from nbdesk.gui.widgets.layout import STRETCH, clear, column
from nbdesk.gui.widgets.plain_text import Line, Text
from nbdesk.gui.widgets.roles import styled
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.sources.survey import Place, Survey

MOST_PLACES = 200  # Any more keep the class that was proposed.
_HEADINGS = {"folder": "Folder", "tag": "Gmail label", "value": "Value"}
LETTERS_OF_CLASS_BOX = 22


def class_box(name: str, classes: list[str], chosen: str) -> QComboBox:
    box = Choice(name)
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(LETTERS_OF_CLASS_BOX)
    box.addItems(["", *classes])
    box.setEditText(chosen)
    if line := box.lineEdit():
        line.setPlaceholderText("no label")
        line.setCursorPosition(0)
    return box


class LabelMapping(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[Place, QComboBox] = {}
        self._proposal, self._grid = Labelling(), QGridLayout()
        self._grid.setHorizontalSpacing(14)
        self._grid.setColumnStretch(0, 1)
        styled(self, "page").setLayout(column(self._grid, STRETCH, margins=(10, 8, 10, 8)))

    def show_survey(self, survey: Survey, classes: list[str]) -> None:
        clear(self._grid)
        self._proposal, self.boxes = survey.proposal, {}
        kinds = " or ".join(dict.fromkeys(_HEADINGS[place.kind] for place in survey.places))
        proposed = {place: self._proposed()[place.kind].get(place.name, "") for place in survey.places}
        classes = list(dict.fromkeys(filter(None, [*classes, *proposed.values(), "ham", "spam"])))
        self._add_row(
            0,
            Text(kinds, "soft", wraps=False),
            Text("Messages", "soft", wraps=False),
            Text("Class", "soft", wraps=False),
        )
        for index, place in enumerate(survey.places[:MOST_PLACES], 1):
            count = f"{place.count:,}" if survey.complete else f"{place.count:,}+"
            if place.unread and place.name in survey.proposal.read_only:
                count = f"{place.unread:,} unread stay unlabelled, of {count}"
            box = self.boxes[place] = class_box(f"Class for {place.name}", classes, proposed[place])
            box.editTextChanged.connect(self.changed)
            self._add_row(index, Line(place.name), Text(count, "soft", wraps=False), box)

    def labelling(self) -> Labelling:
        maps = self._proposed()
        for place, box in self.boxes.items():
            maps[place.kind][place.name] = box.currentText().strip()
        folders, tags, values = ({name: to for name, to in maps[kind].items() if to} for kind in _HEADINGS)
        if not (folders or tags) and values == self._proposal.values:
            return Labelling("columns")  # which also serves values that only a later version of the table holds
        return Labelling("mapping", "", folders, tags, values, self._proposal.read_only)

    def classes(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (box.currentText().strip() for box in self.boxes.values()))))

    def _proposed(self) -> dict[str, dict[str, str]]:
        return {
            "folder": dict(self._proposal.folders),
            "tag": dict(self._proposal.tags),
            "value": dict(self._proposal.values),
        }

    def _add_row(self, index: int, name: QWidget, count: QWidget, box: QWidget) -> None:
        self._grid.addWidget(name, index, 0)
        self._grid.addWidget(count, index, 1, Qt.AlignmentFlag.AlignRight)
        self._grid.addWidget(box, index, 2)
