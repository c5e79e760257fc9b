"""The user's rules, leans and ignored words."""

from PySide6.QtWidgets import QFrame, QLineEdit

from nbdesk.gui.dialogs import prompts
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice, Empty, button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, Pages, column, frame, row
from nbdesk.gui.widgets.lazy_table import TAKES_THE_REST, Cell, Column, Table
from nbdesk.gui.widgets.roles import styled

KINDS = {
    "sender": "Sender",
    "domain": "Domain",
    "list": "Mailing list",
    "lean": "Lean a word",
    "ignore": "Ignore a word",
}
EXAMPLES = {
    "sender": "ana@example.com",
    "domain": "example.com",
    "list": "news.example.com",
    "lean": "invoice",
    "ignore": "regards",
}
HOW_TO = "Click a word to ignore it or lean it toward a class, or add a rule for a sender."
HOW_TO_IN_A_TABLE = "Click an entry of the list to ignore it or lean it toward a class."
ASIDES = {"lean": "lean", "ignore": "word", "list": "mailing list"}  # Other kinds go by their own name.


class RuleDialog(prompts.Dialog):
    def __init__(self, parent: QFrame, session: Session) -> None:
        super().__init__(parent, "Add a rule", width=520)
        self.kind = Choice("Kind of rule", [(text, kind) for kind, text in KINDS.items()], self._adapt)
        self.value = styled(QLineEdit(), name="Address, domain, list or word")
        self.target = Choice("Class", [(found.name, found.name) for found in session.snapshot.catalog.classes.values()])

        def add() -> None:
            kind, value, name = self.kind.value, self.value.text(), self.target.value
            session.edit(lambda workspace: workspace.instruct(kind, value, name))

        about = "A rule for a sender, a domain or a list outranks the model. A lean only makes a class likelier."
        done = self.answer("Add", add)
        done.setEnabled(False)
        self.value.textChanged.connect(lambda typed: done.setEnabled(bool(typed.strip())))
        self.lay_out(Text(about, "soft"), row(self.kind, self.value, self.target), buttons=(self.dismiss(), done))
        self._adapt()
        self.value.setFocus()

    def _adapt(self) -> None:
        self.value.setPlaceholderText(EXAMPLES[self.kind.value])
        self.target.setEnabled(self.kind.value != "ignore")


class Rules(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: list[tuple[str, str, str | None]] = []
        self.table = Table("Your rules", self._cell)
        self._empty = Empty()
        self._pages = Pages(self._empty, self.table)
        self.table.set_columns([Column("For", TAKES_THE_REST), Column("Class", 13)])
        self.add = button("Add…", lambda: prompts.show(RuleDialog(self, session)), "small")
        self.remove = button("Remove", self._remove, "small")
        head = row(Text("Your rules", "heading", wraps=False), STRETCH, self.add, self.remove, margins=(12, 8, 10, 6))
        styled(self, "page").setLayout(column(frame(head), self._pages, spacing=0, grows=self._pages))
        self.table.selection_changed.connect(self._refresh)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        catalog = self._session.snapshot.catalog
        rows = catalog.instructions()
        if rows != self._rows:
            self._rows = rows
            self.table.set_count(len(rows))
        self._empty.say("No rules yet", HOW_TO_IN_A_TABLE if catalog.item_noun == "row" else HOW_TO)
        self._pages.setCurrentWidget(self.table if rows else self._empty)
        is_editable = not self._session.is_scored_only
        self.add.setEnabled(is_editable and bool(catalog.classes) and catalog.content == "text")
        self.remove.setEnabled(is_editable and self.table.selectionModel().hasSelection())

    def _cell(self, index: int, column_index: int) -> Cell:
        kind, value, name = self._rows[index]
        if column_index == 0:
            return Cell(value, aside=ASIDES.get(kind, kind))
        return Cell(name, "dot", self._session.snapshot.catalog.colour_of(name)) if name else Cell("ignored", "soft")

    def _remove(self) -> None:
        kind, value, _ = self._rows[self.table.selected_rows()[0]]
        self._session.edit(lambda workspace: workspace.instruct(kind, value, None, remove=True))
