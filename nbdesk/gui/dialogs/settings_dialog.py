"""The settings of the textbook models."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QListWidget, QListWidgetItem, QSpinBox, QWidget

from nbdesk.bayes.options import SMALLEST_ALPHA, Options
from nbdesk.gui.dialogs.prompts import Dialog
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice, button
from nbdesk.gui.widgets.layout import column, row
from nbdesk.gui.widgets.plain_text import Text
from nbdesk.gui.widgets.roles import styled
from nbdesk.text.language import STEMMER_LANGUAGES, stopword_languages

SWITCHES = {
    "presence": "Count a word once in each message",
    "tfidf": "Weigh words by TF-IDF",
    "pairs": "Count pairs of words too",
    "uniform_priors": "Treat all classes as equally common",
    "stopwords": "Leave out stopwords, in:",
}


class _Alpha(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        """Without trailing zeros."""
        return super().textFromValue(value).rstrip("0").removesuffix(self.locale().decimalPoint())


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Settings of the textbook models", width=580)
        self._session = session
        self.alpha = styled(
            _Alpha(decimals=6, minimum=SMALLEST_ALPHA, maximum=1 / SMALLEST_ALPHA, singleStep=0.1), name="Smoothing"
        )
        self.fewest = styled(QSpinBox(minimum=1, maximum=1_000_000), name="Fewest messages for a word")
        self.stemming = Choice("Stemming", [("None", None), *((name.title(), name) for name in STEMMER_LANGUAGES)])
        self.switches = {name: QCheckBox(text) for name, text in SWITCHES.items()}
        self.languages = styled(QListWidget(), name="Stopword languages")
        self._languages = {name: QListWidgetItem(name.title(), self.languages) for name in stopword_languages()}
        self.switches["stopwords"].toggled.connect(self.languages.setEnabled)
        form = QFormLayout(verticalSpacing=8)
        form.addRow("Smoothing, α", self.alpha)
        form.addRow("Fewest messages for a word", self.fewest)
        form.addRow("Snowball stemming", self.stemming)
        stopwords = self.switches["stopwords"]  # stands above its languages
        for switch in self.switches.values():
            if switch is not stopwords:
                form.addRow(switch)
        self.lay_out(
            Text(
                "These shape multinomial, Bernoulli and complement. Tuned needs no settings.",
                "soft",
            ),
            row(form, column(stopwords, self.languages), spacing=24),
            buttons=(
                button("Defaults", lambda: self._show(Options())),
                self.dismiss(),
                self.answer("Apply", self._apply),
            ),
        )
        self._show(session.snapshot.catalog.settings.options)

    def _show(self, options: Options) -> None:
        self.alpha.setValue(options.alpha)
        self.fewest.setValue(options.min_frequency)
        self.stemming.choose(options.stemming)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(options, name))
        for name, item in self._languages.items():
            item.setCheckState(Qt.CheckState.Checked if name in options.languages else Qt.CheckState.Unchecked)
        self.languages.setEnabled(options.stopwords)

    def _apply(self) -> None:
        values = {
            "alpha": self.alpha.value(),
            "min_frequency": self.fewest.value(),
            "stemming": self.stemming.value,
            "languages": [name for name, item in self._languages.items() if item.checkState() == Qt.CheckState.Checked],
            **{name: switch.isChecked() for name, switch in self.switches.items()},
        }
        self._session.edit(lambda workspace: workspace.configure(**values))
