"""The Words tab."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from nbdesk.arrays import Indices
from nbdesk.gui.lanes import Lane
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.session import Session
from nbdesk.gui.why.word_card import WordCard
from nbdesk.gui.widgets.controls import Choice, Empty, lead_to_results, search_box
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, Pages, Pane, column, frame, row, split
from nbdesk.gui.widgets.lazy_table import NO_ROW, TAKES_THE_REST, Cell, Column, Order, Table
from nbdesk.gui.words.rules import Rules
from nbdesk.gui.words.top_words import MOST_CLASSES, WORDS_A_CLASS, TopWords, word_cell
from nbdesk.task import Task
from nbdesk.text.keys import Field
from nbdesk.workspace.explain.vocabulary import Vocabulary, Word
from nbdesk.workspace.explain.word_detail import word_detail
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted

MOST_CLASS_COLUMNS = 4
FEWEST_LETTERS_OF_CLASS, MOST_LETTERS_OF_CLASS = 6, 10
WORDS_READ_BEFORE, WORDS_READ_AFTER = 40, 60  # around a row that is asked for

_Gathered = tuple[Vocabulary, dict[str, list[Word]]]  # with each class's most telling words


def _gather(snapshot: Snapshot, task: Task) -> _Gathered:
    vocabulary = Vocabulary.of(snapshot, task)
    top_words = {}
    for number in vocabulary.source.classes[:MOST_CLASSES].tolist():
        name = snapshot.catalog.classes[number].name
        if words := vocabulary.most_telling(name, WORDS_A_CLASS):
            top_words[name] = words
    return vocabulary, top_words


def _class_column(name: str) -> Column:
    return Column(name, min(max(FEWEST_LETTERS_OF_CLASS, len(name)), MOST_LETTERS_OF_CLASS), is_number=True)


def _class_cell(amount: float) -> Cell:
    """Large amounts get more digits, so that they show in full and not with an exponent."""
    return Cell(f"{amount:,.3g}" if amount < 100 else f"{amount:,.7g}", "soft")


class WordsTab(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._vocabulary: Vocabulary | None = None
        self._made_for: object = None
        self._places = np.empty(0, np.intp)
        self._words: dict[int, Word] = {}
        self._names: list[str] = []
        self._word: Word | None = None
        self.top_words, self.table = TopWords(), Table("Vocabulary", self._cell)
        self.card, self.rules, self.empty = WordCard(session), Rules(session), Empty()
        self.search, self.size_text = search_box("Find a word"), Text(role="soft", wraps=False)
        self.favours = Choice("Only words that favour", chosen=self._relist, role="quiet")
        self.table.set_order(Order("strength", descending=True))
        bar = frame(row(self.search, self.size_text, STRETCH, self.favours, margins=(10, 6, 6, 6), spacing=10), "foot")
        self._listing = frame(column(self.top_words, bar, self.table, spacing=0, grows=self.table))
        self._pages = Pages(self.empty, self._listing)
        side = split(
            "rules",
            Qt.Orientation.Vertical,
            Pane(self.card, size=400, stretch=2),
            Pane(self.rules, size=220, stretch=1),
        )
        self.setLayout(
            column(
                split(
                    "words",
                    Qt.Orientation.Horizontal,
                    Pane(self._pages, size=690, stretch=3),
                    Pane(side, size=400, stretch=1),
                )
            )
        )
        lead_keys(self, self.search)
        self.card.hide()
        self.search.textChanged.connect(self._relist)
        lead_to_results(self.search, self._go_to_table)
        self.table.sort_changed.connect(self._relist)
        self.table.selection_changed.connect(lambda: self._choose(self._word_at(self.table.currentIndex().row())))
        self.top_words.chosen.connect(self._choose)
        self.card.closed.connect(lambda: self._choose(None))
        session.changed.connect(self._refresh)

    def _go_to_table(self) -> None:
        if self.table.count:
            self.table.setFocus()
            self.table.go_to(max(self.table.currentIndex().row(), 0))

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        """The vocabulary is gathered only while it is in view."""
        if not self.isVisible():
            return
        snapshot = self._session.snapshot
        catalog = snapshot.catalog
        self._choose(self._word)
        words = nouns_of(catalog).words_tab.lower()
        self.search.setPlaceholderText(f"Find a {words.removesuffix('s')}")
        is_ready = snapshot.is_recounted and (catalog.content == "text" or snapshot.is_trained(catalog.model()))
        made_for = (snapshot.model_source.stamp, catalog.classes, catalog.model())
        if snapshot.needs() or (self._vocabulary is None and not is_ready):
            self.empty.say(f"No {words} yet", snapshot.needs() or "The models are learning.")
            self._pages.setCurrentWidget(self.empty)
            self._made_for = None
            self._choose(None)
        elif is_ready and self._made_for != made_for:
            self._made_for = made_for
            self.empty.say(f"Gathering the {words}…")
            gather = partial(_gather, snapshot)
            self._session.lanes.submit(Lane.WORDS, gather, self._show, key=self, title=f"Gathering the {words}")

    def _show(self, gathered: _Gathered) -> None:
        vocabulary, top_words = gathered
        catalog = vocabulary.snapshot.catalog
        self.top_words.show_words(catalog, top_words)
        self.favours.offer(
            [("Any class", None), *((f"Favouring {found.name}", found.name) for found in catalog.classes.values())],
            self.favours.value,
        )
        self._list(vocabulary, keeps_place=True)

    def _relist(self) -> None:
        if self._vocabulary is not None:
            self._list(self._vocabulary, keeps_place=False)

    def _list(self, vocabulary: Vocabulary, keeps_place: bool) -> None:
        text, favours, order = self.search.text(), self.favours.value, self.table.order

        def done(places: Indices) -> None:
            top = self.table.verticalScrollBar().value() if keeps_place else 0
            catalog = vocabulary.snapshot.catalog
            earlier = vocabulary if self._vocabulary is None else self._vocabulary
            chosen = earlier.keys[self._places[self.table.selected_rows()]]
            self.table.set_count(0)
            self._vocabulary, self._places, self._words = vocabulary, places, {}
            names = [catalog.classes[number].name for number in vocabulary.source.classes.tolist()]
            self._names = names if len(names) <= MOST_CLASS_COLUMNS else []
            self.table.set_columns(
                [
                    Column(nouns_of(catalog).words_tab.removesuffix("s"), TAKES_THE_REST, sort="word"),
                    Column("Favours", 12, sort="class"),
                    Column("Strength", 9, is_number=True, sort="strength", descends_first=True),
                    Column(nouns_of(catalog).list_tab, 9.5, is_number=True, sort="messages", descends_first=True),
                    *(_class_column(name) for name in self._names),
                ]
            )
            self.table.set_count(len(places))
            selected = np.flatnonzero(np.isin(vocabulary.keys[places], chosen))
            self.table.restore(selected, int(selected[0]) if len(selected) else NO_ROW, top)
            self.size_text.setText(counted(len(places), "word" if catalog.content == "text" else "column"))
            self._pages.setCurrentWidget(self._listing)

        self._session.lanes.submit(
            Lane.WORDS,
            lambda _: vocabulary.sort(vocabulary.find(text, favours), order.by, order.descending),
            done,
            key=self.table,
        )

    def _word_at(self, index: int) -> Word | None:
        if self._vocabulary is None or index < 0:
            return None
        if index not in self._words:
            first = max(0, index - WORDS_READ_BEFORE)
            words = self._vocabulary.words(self._places[first : index + WORDS_READ_AFTER])
            self._words = dict(enumerate(words, first))
        return self._words[index]

    def _cell(self, index: int, column_index: int) -> Cell:
        word = self._word_at(index)
        if not word:
            return Cell()
        cells = [
            word_cell(word),
            Cell(word.favours, "dot", self._session.snapshot.catalog.colour_of(word.favours)),
            Cell(f"{word.strength:.3f}"),
            Cell(f"{word.messages:,}"),
        ]
        cells += [_class_cell(word.by_class[name]) for name in self._names]
        return cells[column_index]

    def _choose(self, word: Word | None) -> None:
        self._word, snapshot = word, self._session.snapshot
        self.card.setVisible(word is not None)
        if word:
            self.card.look_up(
                snapshot, lambda task: word_detail(snapshot, word.word, Field[word.field.upper()], None, task)
            )
