"""One word: its figures in each class, the arithmetic, what taught it, and what the user can do about it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from nbdesk.bayes.tuned.tuned_model import FROM_UNLABELLED
from nbdesk.gui import theme
from nbdesk.gui.lanes import Lane
from nbdesk.gui.nouns import Nouns, nouns_of
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.why.examples import Examples, Opener, class_menu
from nbdesk.gui.widgets.controls import button, icon_button
from nbdesk.gui.widgets.inert_text import Line, Text, caption
from nbdesk.gui.widgets.layout import STRETCH, clear, column, frame, row, scrolling
from nbdesk.gui.widgets.roles import styled
from nbdesk.task import Task
from nbdesk.text.keys import CIRCUMSTANCES
from nbdesk.workspace.explain.probability import figure
from nbdesk.workspace.explain.word_detail import WordDetail
from nbdesk.workspace.snapshot import Row, Snapshot
from nbdesk.workspace.wording import counted, listing, quoted

MOST_CLASSES = 8
MOST_EXAMPLES = 6
_PLACES = {"body": "in the text", "subject": "in the subject", "hidden": "hidden", "link": "link", "sender": "sender"}
DOT_SIZE = 14
LONGEST_LEAN_CAPTION = 20  # characters
DECIMALS_SHOWN = 3


def _examples(snapshot: Snapshot, detail: WordDetail) -> list[Row]:
    """The newest of each class in turn, the rarest class first: a stray label is likeliest there."""
    ids = detail.taught_by[::-1]
    labels = snapshot.state.labels[ids]
    by_class = sorted((ids[labels == number] for number in np.unique(labels)), key=len)
    turns = [some[turn] for turn in range(MOST_EXAMPLES) for some in by_class if turn < len(some)]
    return list(snapshot.rows(np.array(turns[:MOST_EXAMPLES], np.intp)))


class Context(NamedTuple):
    """Of a word in an explained message."""

    actual: str  # what stands behind the token, such as a header's value
    compared: tuple[str, str]  # the predicted class, and its rival


def _parts_in_words(detail: WordDetail, context: Context, nouns: Nouns) -> list[str]:
    """In the same terms as the word's row, so that they add up to it."""
    predicted, rival = context.compared
    from_labels, from_unlabelled = [], []
    for name, by_class in detail.parts:
        pull = by_class[predicted] - by_class[rival]
        if not round(pull, DECIMALS_SHOWN):
            continue
        amount = f"{figure(abs(pull))} toward {predicted if pull > 0 else rival}"
        if name == FROM_UNLABELLED:
            from_unlabelled.append(f"{nouns.reworded('From similar mail that has no label')}: {amount}.")
        else:
            from_labels.append(f"{amount} for {nouns.reworded(name)}")
    return [f"From your labels: {listing(from_labels)}.", *from_unlabelled] if from_labels else from_unlabelled


class WordCard(QFrame):
    closed = Signal()

    def __init__(self, session: Session, opener: Opener | None = None) -> None:
        super().__init__()
        self.detail: WordDetail | None = None
        self._session, self._can_list = session, opener is None
        self.title, self.place = Line(role="heading"), Text(role="soft", wraps=False)
        self.ignore = button("Ignore", self._toggle_ignored, "small")
        self.lean = button("Lean toward…", role="small menu")
        self.lean.setMenu(class_menu(session, self, self._lean, "No lean"))
        self.ignore.setToolTip("Leave this word out of every model")
        self.lean.setToolTip("Make a class likelier wherever this word stands")
        self.actual = Text(role="soft")
        self._figures, self.examples = column(spacing=2), Examples(session, opener)
        self.taught, self.show_all = Text(role="heading", wraps=False), button("Show all", self._show_all, "link")
        close = icon_button("close", "Close", self.closed.emit, self)
        head = row(self.title, self.place, STRETCH, self.ignore, self.lean, close, margins=(12, 4, 4, 4))
        body = column(
            self.actual,
            self._figures,
            row(self.taught, STRETCH, self.show_all),
            self.examples,
            STRETCH,
            margins=(12, 6, 10, 8),
        )
        area = scrolling(frame(body))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        styled(self, "page").setLayout(column(frame(head, "bar"), area, spacing=0, grows=area))

    def look_up(self, snapshot: Snapshot, find: Callable[[Task], WordDetail], context: Context | None = None) -> None:
        def work(task: Task) -> tuple[WordDetail, list[Row]]:
            detail = find(task)
            return detail, _examples(snapshot, detail)

        def done(found: tuple[WordDetail, list[Row]]) -> None:
            detail, examples = found
            self.actual.show_if_any(context.actual if context else "")
            self._show_head(snapshot, detail)
            self._show_figures(snapshot, detail, context)
            self._show_examples(detail, examples)

        self._session.lanes.submit(Lane.LOOKUPS, work, done, key=self)

    def _show_head(self, snapshot: Snapshot, detail: WordDetail) -> None:
        self.detail, catalog, field = detail, snapshot.catalog, detail.field.name.lower()
        self.title.setText(detail.title if detail.field in CIRCUMSTANCES else quoted(detail.title))
        self.place.setText(_PLACES.get(field, ""))
        self.ignore.setText("Count again" if self._is_ignored() else "Ignore")
        leaning = next((catalog.name_of(lean.class_number) for lean in catalog.leans if lean.word == detail.word), None)
        self.lean.setText(caption(f"Leans to {leaning}", LONGEST_LEAN_CAPTION) if leaning else "Lean toward…")
        self.ignore.setHidden(self._session.is_scored_only)
        self.lean.setHidden(self._session.is_scored_only or catalog.content != "text")

    def _show_figures(self, snapshot: Snapshot, detail: WordDetail, context: Context | None) -> None:
        """Where `tuned` has parts to show, the multinomial's arithmetic would only mislead."""
        catalog, shows_arithmetic = snapshot.catalog, not detail.parts
        clear(self._figures)
        for found in sorted(detail.classes, key=lambda found: -(found.probability or 0))[:MOST_CLASSES]:
            mark = Text(wraps=False)
            mark.setPixmap(theme.dot(catalog.colour_of(found.name)).pixmap(DOT_SIZE, DOT_SIZE))
            title, figures = Line(found.name, "heading"), Line(found.figures)
            title.setMaximumWidth(140)
            self._figures.addLayout(row(mark, title, figures, spacing=5, grows=figures))
            if found.arithmetic and shows_arithmetic:
                self._figures.addLayout(row(Text(found.arithmetic, "soft"), margins=(19, 0, 0, 3)))
        if shows_arithmetic and any(found.probability for found in detail.classes):
            self._figures.addWidget(Text(f"Its probability in each class, under {detail.model}.", "soft"))
        if context:
            for line in _parts_in_words(detail, context, nouns_of(snapshot.catalog)):
                self._figures.addWidget(Text(line, "soft"))

    def _show_examples(self, detail: WordDetail, examples: list[Row]) -> None:
        count, noun = len(detail.taught_by), self._session.snapshot.catalog.item_noun
        self.taught.show_if_any(f"Taught by {counted(count, noun)}" if count else "")
        self.show_all.setVisible(count > 1 and self._can_list)
        self.examples.show_rows([(found, "") for found in examples])

    def _is_ignored(self) -> bool:
        return bool(
            self.detail and self.detail.word.casefold() in self._session.snapshot.catalog.settings.options.ignored
        )

    def _toggle_ignored(self) -> None:
        if detail := self.detail:
            is_ignored = not self._is_ignored()
            self._session.edit(lambda workspace: workspace.ignore(detail.word, is_ignored))

    def _lean(self, name: str | None) -> None:
        if detail := self.detail:
            self._session.edit(lambda workspace: workspace.lean(detail.word, name))

    def _show_all(self) -> None:
        if detail := self.detail:
            self._session.wants_pile.emit(
                Pile("given", title=f"Taught {quoted(detail.title)}", ids=detail.taught_by[::-1])
            )
