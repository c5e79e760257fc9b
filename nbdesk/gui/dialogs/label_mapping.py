"""Where labels come from: one plain choice, and below it the class that each folder, Gmail label or value then gets."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QRadioButton, QWidget

from nbdesk.gui.widgets.controls import Choice
from nbdesk.gui.widgets.inert_text import Line, Text
from nbdesk.gui.widgets.layout import STRETCH, clear, column, frame, row, scrolling
from nbdesk.mail.labelling import GOOD, SPAM, Labelling
from nbdesk.mail.sources.survey import Place
from nbdesk.workspace.catalog import UNSURE, Catalog, plain
from nbdesk.workspace.wording import listing

ClassesUnder = Callable[[Labelling], Mapping[Place, str | None]]

MOST_PLACES = 200  # Any more get the class that the choice gives them.
MOST_NAMED_IN_NOTE = 3
LETTERS_OF_CLASS_BOX = 22
CARD_PADDING = 14  # pixels
HEADINGS = {"folder": "Folder", "tag": "Gmail label", "value": "Value"}
# By kind of labelling: its title, and what it does. The last three are offered only to a source that has them.
CHOICES = {
    "junk": (
        "Junk and good mail",
        "Junk becomes the class “spam”, and good mail the class “ham”. Sent mail, drafts and the trash get no label.",
    ),
    "each": (
        "A class for each folder",
        "Each folder of your own becomes a class. Junk is “spam”, and good mail in the inbox or archive is “ham”.",
    ),
    "columns": ("From the label column", "Each value becomes a class. You can give it another name below."),
    "one": ("One class for all", "Everything gets the same label."),
    "none": ("No labels", "You will teach nbdesk by labelling a few: as spam, as good mail (“ham”), or as you like."),
    "folders": ("By name", "The last part of each folder’s name is its class."),
    "gmail": ("By Gmail label", "Spam, or your own Gmail label, is the class."),
    "mapping": ("As listed", "Only what has a class below is labelled."),
}
VERDICTS_ONLY = "nbdesk will give its verdicts from what you have taught it so far."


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
    """Gives the kind that was chosen, with only the exceptions, so that folders which come later are understood."""

    changed = Signal()

    def __init__(self, catalog: Catalog) -> None:
        super().__init__()
        self.boxes: dict[Place, QComboBox] = {}
        self._catalog = catalog
        self._places: Sequence[Place] = ()
        self._first = self._chosen = Labelling()
        self._classes_under: ClassesUnder = lambda _: {}
        self._count_of: Callable[[Place, Labelling], str] = _plain_count
        self._counts: dict[Place, Text] = {}
        self._given: dict[Place, str] = {}  # by the choice, before the person has changed any
        self._choices = {kind: QRadioButton(title) for kind, (title, _) in CHOICES.items()}
        for kind, choice in self._choices.items():
            choice.clicked.connect(partial(self._choose, kind))
        self._about, self._notes = Text(role="soft"), Text(role="note")
        self.one_class = class_box("Class for all", [found.name for found in catalog.classes.values()], "")
        self.one_class.editTextChanged.connect(self.changed)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(14)
        self._grid.setColumnStretch(0, 1)
        self._table = frame(column(self._grid, STRETCH, margins=(10, 8, 10, 8)))
        self._card = frame(column(scrolling(self._table), margins=4), "card")
        choices = row(*self._choices.values(), STRETCH, spacing=18)
        layout = column(choices, self._about, row(self.one_class, STRETCH), self._card, spacing=8, grows=self._card)
        layout.addWidget(self._notes)
        layout.addStretch()
        self.setLayout(layout)

    def show_places(
        self,
        places: Sequence[Place],
        labelling: Labelling,
        classes_under: ClassesUnder,
        count_of: Callable[[Place, Labelling], str] | None = None,
    ) -> None:
        has_mail = any(place.kind != "value" for place in places)
        has_values = any(place.kind == "value" for place in places)
        if labelling.kind == "columns" and not has_values:  # which then gives no label either
            labelling = replace(labelling, kind="none")
        self._places, self._first, self._classes_under = places, labelling, classes_under
        self._count_of = count_of or _plain_count
        is_offered = {"junk": has_mail, "each": has_mail, "columns": has_values, "one": True, "none": True}
        for kind, choice in self._choices.items():
            choice.setVisible(is_offered.get(kind, False) or kind == labelling.kind)
        self.one_class.setEditText(labelling.name)
        self._choices[labelling.kind].setChecked(True)
        self._notes.show_if_any(_notes_on(places))
        self._make_rows()
        self._choose(labelling.kind)

    def limit_height(self, most: int) -> None:
        """The table takes only the room that its rows need."""
        self._card.setFixedHeight(min(self._table.sizeHint().height() + CARD_PADDING, most))

    def labelling(self) -> Labelling:
        labelling = self._chosen
        if labelling.kind == "one":
            name = self.one_class.currentText().strip()
            return replace(labelling, name=name) if name else Labelling("none")
        for place, box in self.boxes.items():
            name = box.currentText().strip()
            if name == self._given[place]:
                continue
            if place.kind == "value":
                labelling = replace(labelling, values=labelling.values | {place.name: name})
            else:
                labelling = labelling.with_class(place.name, name, is_tag=place.kind == "tag")
        return labelling

    def classes(self) -> list[str]:
        """Those that would be given."""
        boxes = [self.one_class] if self._chosen.kind == "one" else self.boxes.values()
        return list(dict.fromkeys(filter(None, (box.currentText().strip() for box in boxes))))

    def _make_rows(self) -> None:
        clear(self._grid)
        self.boxes, self._counts = {}, {}
        kinds = list(dict.fromkeys(place.kind for place in self._places))
        names = Text(" or ".join(HEADINGS[kind] for kind in kinds), "soft", wraps=False)
        amounts = Text("Rows" if kinds == ["value"] else "Messages", "soft", wraps=False)
        self._add_row(0, names, amounts, Text("Class", "soft", wraps=False))
        for index, place in enumerate(self._places[:MOST_PLACES], 1):
            self._counts[place] = Text(role="soft", wraps=False)
            self.boxes[place] = class_box(f"Class for {place.name}", [], "")
            self.boxes[place].editTextChanged.connect(partial(self._edited, place))
            self._add_row(
                index, Line(place.name, cut=Qt.TextElideMode.ElideMiddle), self._counts[place], self.boxes[place]
            )
        if len(self._places) > MOST_PLACES:
            rest = Text(f"{len(self._places) - MOST_PLACES:,} more follow the choice above.", "soft")
            self._grid.addWidget(rest, MOST_PLACES + 1, 0)

    def _choose(self, kind: str) -> None:
        """Another choice starts afresh, without the exceptions."""
        self._chosen = self._first if kind == self._first.kind else replace(Labelling(), kind=kind)
        self._given = {place: self._present_name(name) for place, name in self._classes_under(self._chosen).items()}
        known = [found.name for found in self._catalog.classes.values()]
        classes = list(dict.fromkeys(["", *known, *(self._given[place] for place in self.boxes), GOOD, SPAM]))
        for place, box in self.boxes.items():
            with QSignalBlocker(box):
                box.clear()
                box.addItems(classes)
                box.setCurrentIndex(classes.index(self._given[place]))
            self._counts[place].setText(self._count_of(place, self._chosen))
        _, about = CHOICES[kind]
        has_classes_to_give = len(known) > 1
        self._about.setText(VERDICTS_ONLY if kind == "none" and has_classes_to_give else about)
        self.one_class.setVisible(kind == "one")
        self._card.setVisible(kind != "one" and bool(self.boxes))
        self.changed.emit()

    def _edited(self, place: Place, _: str) -> None:
        self._counts[place].setText(self._count_of(place, self.labelling()))
        self.changed.emit()

    def _present_name(self, name: str | None) -> str:
        """A class may have been renamed, and none can be called "unsure"."""
        if name is None or plain(name) == UNSURE:
            return ""
        found = self._catalog.find_class(name, or_former=True)
        return found.name if found else name

    def _add_row(self, index: int, name: QWidget, count: QWidget, box: QWidget) -> None:
        self._grid.addWidget(name, index, 0)
        self._grid.addWidget(count, index, 1, Qt.AlignmentFlag.AlignRight)
        self._grid.addWidget(box, index, 2)


def _notes_on(places: Sequence[Place]) -> str:
    """Each note once, after the folders that it concerns."""
    names_by_note = defaultdict(list)
    for place in places:
        if place.note:
            names_by_note[place.note].append(place.name)
    lines = []
    for note, names in names_by_note.items():
        named = names[:MOST_NAMED_IN_NOTE]
        if len(names) > len(named):
            named.append(f"{len(names) - len(named):,} more")
        lines.append(f"{listing(named)}: {note}")
    return "\n".join(lines)


def _plain_count(place: Place, _: Labelling) -> str:
    return f"{place.count:,}"
