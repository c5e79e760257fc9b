"""The import dialog: what was recognised, a preview, and where the labels will come from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from nbdesk.errors import NbdeskError
from nbdesk.gui.dialogs.label_mapping import LabelMapping
from nbdesk.gui.dialogs.prompts import Dialog
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, column, frame, row
from nbdesk.gui.widgets.lazy_table import TAKES_THE_REST, Cell, Column, Table
from nbdesk.mail.folder_names import is_spam_name
from nbdesk.mail.labelling import GOOD, SPAM, Labelling
from nbdesk.mail.sources.survey import Place, Survey, TablePreview, survey
from nbdesk.mail.tables.columns import Columns
from nbdesk.workspace.importing.add_source import by_real_path, real_path
from nbdesk.workspace.sanitise import one_line
from nbdesk.workspace.wording import counted, listing

Destination = Literal["add", "score", "new"]

MOST_COLUMNS_SHOWN = 30
LOOSE_MESSAGES = "single messages"
LONGEST_PREVIEW = 200  # characters of a message's text
LONGEST_MEASURED = 80  # characters of a cell, when its column is sized
WIDEST_COLUMN = 52  # letters
TALLEST_MAPPING = 0.4  # as a share of the dialog's height
ABOUT_DESTINATIONS: dict[Destination, str] = {
    "score": "Judge it with this workspace’s models, and store nothing",
    "new": "Keep it in a workspace of its own, with its own classes and models",
    "add": "Keep it in this workspace, and learn from any labels that it has",
}


@dataclass(frozen=True)
class Request:
    paths: list[Path]
    labelling: Labelling
    columns: Columns
    spam: str  # the class that is spam, if any
    destination: Destination


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, paths: list[Path], then: Callable[[Request], object]) -> None:
        super().__init__(
            parent, f"Import {paths[0].name if len(paths) == 1 else counted(len(paths), 'file')}", width=720
        )
        self._session, self._paths, self._then = session, paths, then
        self._columns, self._rows = Columns(), list[tuple[str, ...]]()
        self.found, self.problem = Text("Looking…", "soft"), Text(role="note")
        self.preview, self.mapping = Table("Preview", self._cell), LabelMapping(session.snapshot.catalog)
        self.columns = {
            role: Choice(f"{role.title()} column", chosen=partial(self._choose_column, role))
            for role in ("text", "subject", "label")
        }
        self.spam = Choice("The class that is spam")
        self._lay_out()
        self.mapping.changed.connect(self._offer_spam)
        self.finished.connect(lambda: session.lanes.drop(self))
        self._survey()

    def _lay_out(self) -> None:
        snapshot, workspace = self._session.snapshot, self._session.workspace
        offered: dict[Destination, str] = {"new" if workspace.is_temporary else "add": "Import"}
        if snapshot.catalog.sources:
            offered = {"score": "Score only", "new": "New workspace", "add": "Add"}
            if workspace.is_temporary:  # Real mail does not belong in a workspace that is thrown away.
                del offered["add"]
        self.answers = {to: self.answer(text, partial(self._go, to)) for to, text in offered.items()}
        for to, answer in self.answers.items():
            answer.setToolTip(ABOUT_DESTINATIONS[to])
        choices = [part for role, choice in self.columns.items() for part in (Text(role.title(), wraps=False), choice)]
        self._column_row = frame(row(*choices, STRETCH, spacing=8), "")
        self._spam_row = frame(row(Text("Spam is", wraps=False), self.spam, STRETCH, spacing=8), "")
        self._parts = column(
            self._column_row, self.mapping, self._spam_row, self.preview, spacing=10, grows=self.preview
        )
        self._body = frame(self._parts, "")
        self.lay_out(
            self.found, self.problem, self._body, buttons=(self.dismiss(), *self.answers.values()), grows=self._body
        )
        policy = self._body.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._body.setSizePolicy(policy)
        for part in (self._body, self.problem):
            part.hide()
        self.resize(780, min(620, self.screen().availableSize().height() - 40))

    def _survey(self) -> None:
        paths, columns = self._paths, self._columns
        for answer in self.answers.values():
            answer.setEnabled(False)
        self._session.lanes.submit(
            Lane.SURVEYING, lambda task: survey(paths, columns, task), self._show, key=self, failed=self._failed
        )

    def _failed(self, error: Exception) -> None:
        """A column that will not do can be chosen again; a file that cannot be read ends the dialog."""
        if isinstance(error, NbdeskError) and not self._body.isHidden():
            self.problem.show_if_any(str(error))
        else:
            self.reject()
            self._session.lanes.failed.emit(error)

    def _show(self, found: Survey) -> None:
        table, is_first = found.table, self._body.isHidden()
        problem = table.problem if table else ""
        if not (found.count or problem):
            self._failed(NbdeskError(f"{listing([path.name for path in self._paths])} holds no mail."))
            return
        self.found.show_if_any(_recognised(found))
        self.problem.show_if_any(problem)
        self._column_row.setVisible(table is not None)
        if table:
            self._offer_columns(table)
            self._show_table(table)
            self._parts.insertWidget(1, self.preview, stretch=1)  # right below the choice of its columns
        else:
            self._show_messages(found)
        self.mapping.show_places(
            sorted(found.places, key=lambda place: place.name not in found.inboxes),
            self._first_labelling(found),
            lambda labelling: {place: found.class_of(place, labelling) for place in found.places},
            partial(_count_of, found),
        )
        self.mapping.limit_height(int(self.height() * TALLEST_MAPPING))
        self._body.show()
        self._offer_answers(bool(problem), is_text=not (table and table.columns.numbers))
        if is_first:
            enabled = [answer for answer in self.answers.values() if answer.isEnabled()]
            next_step = enabled[-1] if enabled else self.columns["text"]
            next_step.setFocus()

    def _first_labelling(self, found: Survey) -> Labelling:
        """A source that is imported again starts from what its folders mean now."""
        sources = by_real_path(self._session.snapshot.catalog) if len(self._paths) == 1 and not found.table else {}
        known = sources.get(real_path(self._paths[0]))
        if known:
            return known.labelling
        if _is_takeout_without_junk(found) and not self._session.snapshot.catalog.spam_numbers:
            return Labelling("none")
        return found.proposal

    def _offer_answers(self, is_unclear: bool, is_text: bool) -> None:
        """Numbers and text never share a workspace."""
        snapshot = self._session.snapshot
        fits = not snapshot.catalog.sources or is_text == (snapshot.catalog.content == "text")
        is_possible = {"new": True, "add": fits, "score": fits and snapshot.state.can_train}
        for to, answer in self.answers.items():
            answer.setEnabled(is_possible[to] and not is_unclear)

    def _show_messages(self, found: Survey) -> None:
        self._rows = [
            (message.sender_name or message.sender_address, message.subject, message.text[:LONGEST_PREVIEW])
            for message in found.preview
        ]
        self.preview.set_columns([Column("From", 20), Column("Subject", 32), Column("Text", TAKES_THE_REST)])
        self.preview.set_count(len(self._rows))

    def _offer_columns(self, table: TablePreview) -> None:
        names, chosen = [(name, name) for name in table.header], table.columns
        if len(chosen.text) == 1:
            self.columns["text"].offer(names, chosen.text[0])
        elif chosen.numbers:
            self.columns["text"].offer([(f"{len(chosen.numbers):,} columns of numbers", None), *names])
        else:
            self.columns["text"].offer([(" + ".join(chosen.text) or "Choose…", None), *names])
        for role, value in (("subject", chosen.subject), ("label", chosen.label)):
            options: list[tuple[str, str | None]] = [("None", ""), *names]
            if value is None:
                options.insert(0, ("Choose…", None))
            self.columns[role].offer(options, value)

    def _show_table(self, table: TablePreview) -> None:
        shown = [i for i, name in enumerate(table.header) if i < MOST_COLUMNS_SHOWN or name == table.columns.label]
        self.preview.set_count(0)
        self._rows = [tuple(cells[i] if i < len(cells) else "" for i in shown) for cells in table.rows]
        columns = []
        for place, index in enumerate(shown):
            title = table.header[index]
            texts = [title] + [cells[place] for cells in self._rows]
            longest = max(len(one_line(text[:LONGEST_MEASURED])) for text in texts)
            columns.append(Column(title, min(longest + 1, WIDEST_COLUMN)))
        self.preview.set_columns(columns)
        self.preview.set_count(len(self._rows))

    def _cell(self, index: int, column_index: int) -> Cell:
        return Cell(self._rows[index][column_index])

    def _choose_column(self, role: str) -> None:
        if (value := self.columns[role].value) is not None:
            self._columns = replace(self._columns, **{role: (value,) if role == "text" else value})
            self._survey()

    def _offer_spam(self) -> None:
        names = self.mapping.classes()
        chosen = self.spam.value if self.spam.value in names else next(filter(is_spam_name, names), "")
        options = [(name, name) for name in names if name]
        if not is_spam_name(chosen):
            options.insert(0, ("none of these", ""))
        self.spam.offer(options, chosen)
        is_open_question = any(name not in ("", GOOD) for name in names) and not is_spam_name(chosen)
        self._spam_row.setVisible(is_open_question)

    def _go(self, destination: Destination) -> None:
        self._then(Request(self._paths, self.mapping.labelling(), self._columns, self.spam.value or "", destination))


def _is_takeout_without_junk(found: Survey) -> bool:
    """As "Junk and good mail" it would all be good, with whatever junk lies in it, and no model could be trained."""
    is_takeout = any(place.kind == "tag" for place in found.places)
    has_junk = any(found.class_of(place, found.proposal) == SPAM for place in found.places)
    return is_takeout and found.proposal.kind == "junk" and not has_junk


def _recognised(found: Survey) -> str:
    formats = listing([LOOSE_MESSAGES if name == "message" else name for name in found.formats])
    if found.table and found.table.problem:
        return f"Recognised as {formats}."
    amount = counted(found.count, "row" if found.table else "message")
    if not found.complete:
        amount = f"at least {amount}"
    if found.formats == ("message",):
        return f"Found {amount}." if found.count == 1 else f"Found {amount}, each in a file of its own."
    return f"Recognised as {formats}: {amount}."


def _count_of(found: Survey, place: Place, labelling: Labelling) -> str:
    count = f"{place.count:,}" if found.complete or place.kind == "value" else f"{place.count:,}+"
    if place.unread and found.spares_unread(place, labelling) and found.class_of(place, labelling):
        return f"{place.unread:,} unread left unlabelled, of {count}"
    return count
