"""The textbook models' settings, in the order in which a text meets them."""

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QDoubleSpinBox, QFrame, QLayout, QSpinBox, QWidget

from nbdesk.bayes.options import SMALLEST_ALPHA, Options, stopwords_of
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.stopwords_dialog import StopwordsDialog
from nbdesk.gui.widgets.controls import Choice, button
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.inert_text import Text, tip
from nbdesk.gui.widgets.layout import STRETCH, column, frame, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.text.language import STEMMER_LANGUAGES
from nbdesk.text.nltk_tokenizers import TOKENIZERS
from nbdesk.workspace.catalog import Content
from nbdesk.workspace.wording import counted

# By setting: its caption, and its tooltip.
SWITCHES = {
    "stopwords": ("Leave out stopwords", "Common words, such as “the”, that say little about a class."),
    "pairs": ("Count pairs of words too", "Bigrams: “call now” becomes a term, beside “call” and “now”."),
    "presence": ("Count each term only once", "However often one text repeats it. Bernoulli always does."),
    "tfidf": ("Weigh terms by TF-IDF", "Rare terms count for more, and long texts for less."),
    "uniform_priors": ("Take classes as equally common", "Otherwise a class with more labels starts ahead."),
}
ALPHA_TIP = "Added to every count, so that a word never seen in a class does not rule that class out."
FEWEST_TIP = "A term is left out unless so many labelled texts hold it."
FIELD_WIDTH = 124
MOST_MIN_FREQUENCY = 1_000_000


class _Alpha(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        """Without trailing zeros."""
        return super().textFromValue(value).rstrip("0").removesuffix(self.locale().decimalPoint())


class OptionsForm(QFrame):
    changed = Signal()  # by the person

    def __init__(self) -> None:
        super().__init__()
        self._shown = Options()  # holds the settings that have no control here
        self.tokenizer = Choice("Tokenizer", [(kind.title, name) for name, kind in TOKENIZERS.items()], self._edited)
        stemmers = [("None", None), *((name.title(), name) for name in STEMMER_LANGUAGES)]
        self.stemming, self._habit = Choice("Stemming", stemmers, self._edited), Text(role="soft")
        self._habit.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.alpha = styled(_Alpha(decimals=6, minimum=SMALLEST_ALPHA, maximum=1 / SMALLEST_ALPHA), name="Smoothing")
        self.alpha.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)
        self.fewest = styled(QSpinBox(minimum=1, maximum=MOST_MIN_FREQUENCY), name="Minimum frequency")
        for box, hint in ((self.alpha, ALPHA_TIP), (self.fewest, FEWEST_TIP)):
            box.setToolTip(tip(hint))
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._edited)
        self.switches = {}
        for name, (text, hint) in SWITCHES.items():
            self.switches[name] = QCheckBox(text)
            self.switches[name].setToolTip(tip(hint))
            self.switches[name].clicked.connect(self._edited)
        self.lists = styled(button("", self._edit_stopwords), "link", "Read or change the stopwords")
        self._lay_out()

    def _lay_out(self) -> None:
        switches = self.switches
        self._text = _group(
            "From text to terms",
            _field("Tokenizer", self.tokenizer),
            self._habit,
            row(switches["stopwords"], STRETCH, self.lists, spacing=0),
            _field("Stemming", self.stemming),
            switches["pairs"],
        )
        self._counting = _group(
            "Counting",
            switches["presence"],
            switches["tfidf"],
            _field("Minimum frequency", self.fewest),
            _field("Smoothing, α", self.alpha),
        )
        self.setLayout(column(self._text, self._counting, _group("Priors", switches["uniform_priors"]), spacing=16))

    def suit(self, content: Content) -> None:
        """Offer only what has an effect on this content."""
        self._text.setVisible(content == "text")
        self._counting.setVisible(content != "numbers")
        if content == "text":
            lead_keys(self, self.tokenizer)
        else:
            lead_keys(self, self.switches["uniform_priors" if content == "numbers" else "presence"])

    @property
    def options(self) -> Options:
        return replace(
            self._shown,
            alpha=self.alpha.value(),
            min_frequency=self.fewest.value(),
            stemming=self.stemming.value,
            tokenizer=self.tokenizer.value,
            **{name: switch.isChecked() for name, switch in self.switches.items()},
        )

    def show_options(self, options: Options) -> None:
        self._shown = options
        with QSignalBlocker(self.alpha), QSignalBlocker(self.fewest):
            self.alpha.setValue(options.alpha)
            self.fewest.setValue(options.min_frequency)
        self.stemming.choose(options.stemming)
        self.tokenizer.choose(options.tokenizer)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(options, name))
        self._describe()

    def change_to(self, options: Options) -> None:
        self.show_options(options)
        self.changed.emit()

    def reset(self) -> None:
        """Ignored words are the Words tab's to change."""
        self.change_to(Options(ignored=self._shown.ignored))

    def _edited(self) -> None:
        self._describe()
        self.changed.emit()

    def _describe(self) -> None:
        options = self.options
        kind = TOKENIZERS[options.tokenizer]
        self._habit.setText(f"NLTK's {kind.nltk_class}. {kind.habit}")
        self.lists.setText(f"{counted(len(stopwords_of(replace(options, stopwords=True))), 'word')}…")

    def _edit_stopwords(self) -> None:
        prompts.show(StopwordsDialog(self, self.options, self.change_to))


def _field(title: str, control: QWidget) -> QLayout:
    control.setFixedWidth(FIELD_WIDTH)
    return row(Text(title, wraps=False), STRETCH, control)


def _group(title: str, *items: QWidget | QLayout) -> QFrame:
    return frame(column(Text(title, "heading"), *items, spacing=7), "")
