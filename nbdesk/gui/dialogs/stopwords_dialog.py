"""Reading NLTK's stopword lists, and adding to or taking from them."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from nbdesk.bayes.options import Options, stopwords_of
from nbdesk.gui.dialogs.prompts import Dialog
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import column, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.text.language import stopword_languages, stopwords
from nbdesk.text.spelling import folded
from nbdesk.workspace.wording import counted

LANGUAGES_WIDTH, WORD_WIDTH, LISTS_HEIGHT = 170, 132, 300
TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class StopwordsDialog(Dialog):
    def __init__(self, parent: QWidget, options: Options, then: Callable[[Options], object]) -> None:
        super().__init__(parent, "Stopwords", width=640)
        self._options = replace(options, stopwords=True)
        self._added, self._removed = set(folded(options.added_stopwords)), set(folded(options.removed_stopwords))
        self.languages = styled(QListWidget(), "ticks", "Languages")
        self.languages.setFixedWidth(LANGUAGES_WIDTH)
        for name in sorted(stopword_languages(), key=lambda name: name not in options.languages):
            _add_item(self.languages, name.title(), name in options.languages)
        self.words = styled(QListWidget(), "ticks", "Stopwords")
        self.words.setFlow(QListWidget.Flow.LeftToRight)
        self.words.setWrapping(True)
        self.words.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.words.setMinimumHeight(LISTS_HEIGHT)
        self.entry = styled(QLineEdit(placeholderText="Find a word, or type words to add"), name="Find or add words")
        self._add_button, self._count = button("Add", self._add), Text(role="soft")
        words = column(row(self.entry, self._add_button), self.words)
        lists = row(self.languages, words, spacing=12)
        self.lay_out(
            Text("The ticked words are left out. Untick one to have it counted.", "soft"),
            lists,
            self._count,
            buttons=(self.dismiss(), self.answer("OK", lambda: then(self.options))),
            grows=lists,
        )
        self.languages.itemChanged.connect(self._list_words)
        self.words.itemChanged.connect(self._tick)
        self.entry.textChanged.connect(self._list_words)
        self.entry.setFocus()
        self._list_words()

    @property
    def options(self) -> Options:
        items = map(self.languages.item, range(self.languages.count()))
        return replace(
            self._options,
            languages=tuple(sorted(item.text().lower() for item in items if item.checkState() == TICKED)),
            added_stopwords=tuple(sorted(self._added)),
            removed_stopwords=tuple(sorted(self._removed)),
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter adds what has been typed, and only otherwise closes the dialog."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.entry.hasFocus() and self._typed():
            self._add()
        else:
            super().keyPressEvent(event)

    def _typed(self) -> list[str]:
        return folded(self.entry.text().replace(",", " ").split())

    def _add(self) -> None:
        for word in self._typed():
            self._set_stopped(word, True)
        self.entry.clear()

    def _tick(self, item: QListWidgetItem) -> None:
        self._set_stopped(item.text(), item.checkState() == TICKED)
        self._show_count()

    def _set_stopped(self, word: str, is_stopped: bool) -> None:
        is_listed = word in stopwords(self.options.languages)
        self._added.discard(word)
        self._removed.discard(word)
        if is_stopped and not is_listed:
            self._added.add(word)
        elif is_listed and not is_stopped:
            self._removed.add(word)

    def _list_words(self) -> None:
        """The person's own changes come first."""
        own, typed = self._added | self._removed, tuple(self._typed())
        words = [*sorted(own), *stopwords(self.options.languages, removed=sorted(own))]
        size = QSize(WORD_WIDTH, self.languages.sizeHintForRow(0))
        with QSignalBlocker(self.words):
            self.words.clear()
            for word in words:
                if not typed or word.startswith(typed):
                    _add_item(self.words, word, word not in self._removed).setSizeHint(size)
        self._add_button.setEnabled(bool(typed))
        self._show_count()

    def _show_count(self) -> None:
        count = counted(len(stopwords_of(self.options)), "stopword")
        self._count.setText(f"{count}: {len(self._added):,} added, {len(self._removed):,} taken out.")


def _add_item(view: QListWidget, text: str, is_ticked: bool) -> QListWidgetItem:
    item = QListWidgetItem(text, view)
    item.setCheckState(TICKED if is_ticked else UNTICKED)
    return item
