"""The verdict in a sentence, any warnings, the reasons in groups, and what each model says."""

from enum import IntEnum
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget

from nbdesk.gui import theme
from nbdesk.gui.lanes import Lane
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.session import Session
from nbdesk.gui.why.contributions import Contributions
from nbdesk.gui.why.examples import Examples, Opener
from nbdesk.gui.why.fitted_area import FittedArea
from nbdesk.gui.why.model_button import ModelButton
from nbdesk.gui.why.tinted_text import TintedText
from nbdesk.gui.why.tints import Pulls
from nbdesk.gui.why.warning_list import WarningList
from nbdesk.gui.why.word_card import Context, WordCard
from nbdesk.gui.widgets.controls import Choice, Empty, icon_button, offer_tab, tab_bar
from nbdesk.gui.widgets.inert_text import Line, Text
from nbdesk.gui.widgets.layout import STRETCH, Pane, clear, column, frame, row, scrolling, split
from nbdesk.gui.widgets.lazy_table import NO_ROW
from nbdesk.workspace.explain.counterfactual import NO_SMALL_CHANGE, smallest_change
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.explain.similar import similar
from nbdesk.workspace.explain.word_detail import word_in
from nbdesk.workspace.sanitise import inert
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import percent

VIEWS = ("Reasons", "What would change it", "Similar")
MOST_ROWS_COPIED = 30
MARK_SIZE = 22


class Evidence(IntEnum):
    """In the order of `VIEWS`."""

    REASONS = 0
    WHAT_WOULD_CHANGE_IT = 1
    SIMILAR = 2


class WhyPanel(QStackedWidget):
    model_changed = Signal()

    def __init__(
        self, session: Session, text: TintedText, when_empty: tuple[str, str], opener: Opener | None = None
    ) -> None:
        super().__init__()
        self.explanation: Explanation | None = None
        self._session, self.text = session, text
        self._snapshot = session.snapshot
        self._model: str | None = None  # where it is not the chosen one
        self._word: tuple[str, str] | None = None  # the token and field on the card
        self.model_buttons: dict[str, ModelButton] = {}
        self._when_empty, self.empty = when_empty, Empty(*when_empty)
        self.mark = Text(wraps=False)
        self.headline = Line("", "title", Qt.TextElideMode.ElideMiddle)
        self.sentence, self.warnings = Text(), WarningList()
        self.history, self.notes = Text(), Text(role="soft")
        self.rival = Choice("Why not another class?", chosen=self._compare, role="quiet")
        self.views, self._pages = tab_bar("Evidence", VIEWS), QStackedWidget()
        self.contributions, self.flip, self.similar = Contributions(), Text(), Examples(session, opener)
        self.card, self._models = WordCard(session, opener), row()
        self._models_caption = Line(role="soft")
        opinions = column(self._models_caption, self._models, margins=(12, 3, 10, 6), spacing=2)
        self._model_bar, self._no_evidence = frame(opinions, "foot"), frame(column(STRETCH))
        self._lay_out()
        offer_tab(
            self.views, Evidence.SIMILAR, not session.is_scored_only
        )  # Its labelled messages are in the other window.
        self.views.currentChanged.connect(self._show_view)
        self.card.closed.connect(lambda: self._choose_word(NO_ROW))
        self.watch(text)
        self.contributions.pointed.connect(lambda index: self.text.point_at(index, self.contributions.table.hasFocus()))
        self.contributions.chosen.connect(self._choose_word)

    def watch(self, text: TintedText) -> None:
        text.pointed.connect(self.contributions.point_at)
        text.chosen.connect(self._choose_word)

    def _lay_out(self) -> None:
        similar_note = Text("The closest labelled examples. A wrong label here is a likely cause.", "soft")
        flip_note = Text(
            "nbdesk took out the strongest words, then each group of reasons, and scored it again each time. "
            "If the verdict is wrong, give the right label: that teaches the model.",
            "soft",
        )
        self._pages.addWidget(self.contributions)
        for page in (
            column(self.flip, flip_note, STRETCH, margins=12),
            column(similar_note, self.similar, STRETCH, margins=12),
        ):
            self._pages.addWidget(scrolling(frame(page)))
        copy = icon_button("copy", "Copy the explanation", self.copy, self)
        title = row(self.mark, self.headline, self.rival, copy, spacing=4, margins=(12, 8, 10, 4), grows=self.headline)
        self._summary = FittedArea(
            frame(column(self.sentence, self.history, self.warnings, self.notes, margins=(12, 0, 10, 4), spacing=5))
        )
        evidence = split(
            "word",
            Qt.Orientation.Vertical,
            Pane(self._pages, size=200, stretch=1),
            Pane(self.card, size=270, stretch=1),
        )
        self.card.hide()
        self.rival.setMaximumWidth(170)
        self.addWidget(self.empty)
        tabs = row(self.views, STRETCH, margins=(4, 0, 0, 0))
        self._evidence = frame(column(tabs, evidence, self._model_bar, spacing=0, grows=evidence))
        rest = column(self._evidence, self._no_evidence, spacing=0)
        self._explained = frame(column(title, self._summary, rest, spacing=0, grows=rest))
        self.addWidget(self._explained)
        self.setMinimumWidth(self.views.sizeHint().width() + 50)

    def model_to_explain(self) -> str | None:
        """A model beside the chosen one is calibrated when it is first asked for."""
        snapshot = self._session.snapshot
        if self._model is None or self._model not in snapshot.catalog.shown_models[1:] or snapshot.needs():
            return None
        trained = snapshot.trained(self._model)
        if not (trained and trained.is_calibrated):
            self._session.calibrate(self._model)
        return self._model if trained and trained.calibration else None

    def show_explanation(self, snapshot: Snapshot, explanation: Explanation | None) -> None:
        is_same = explanation is not None and self.explanation is not None and explanation.id == self.explanation.id
        self._snapshot, self.explanation = snapshot, explanation
        self.setCurrentWidget(self._explained if explanation else self.empty)
        if not explanation:
            heading, advice = self._when_empty
            self.empty.say(nouns_of(snapshot.catalog).reworded(heading), advice)
            self.text.show_pulls(None)
            return
        rivals = [(f"Why not {name}?", name) for name in explanation.ranking[1:]]
        self.rival.offer([("Why not…?", None), *rivals], self.rival.value if is_same else None)
        self.rival.setVisible(len(rivals) > 1)
        self._show_verdict(explanation, is_same)
        has_verdict = explanation.prediction.predicted is not None
        self._evidence.setVisible(has_verdict)
        self._no_evidence.setHidden(has_verdict)
        self._show_models(explanation)
        self._compare(keeps_place=is_same)
        rows = [(found.token, found.field) for found in explanation.rows]
        self._choose_word(rows.index(self._word) if is_same and self._word in rows else NO_ROW, reveals=False)

    def copy(self) -> None:
        if self.explanation:
            QApplication.clipboard().setText(
                inert(self.explanation.as_text(self.rival.value, most_rows=MOST_ROWS_COPIED))
            )
            self._session.noticed.emit("Copied the explanation.")

    def _show_verdict(self, explanation: Explanation, is_same: bool) -> None:
        catalog, prediction = self._snapshot.catalog, explanation.prediction
        self.mark.setPixmap(
            theme.dot(catalog.colour_of(prediction.verdict) or theme.colours.faint).pixmap(MARK_SIZE, MARK_SIZE)
        )
        if prediction.predicted:
            self.headline.setText(explanation.headline)
        else:
            self.headline.setText("No verdict yet" if self._snapshot.needs() else "Learning…")
        self.history.show_if_any(explanation.history.sentence)
        self.warnings.show_warnings(explanation.warnings)
        self.notes.show_if_any("\n".join(filter(None, [explanation.label_note, *explanation.notes()])))
        if not is_same:
            self._summary.verticalScrollBar().setValue(0)

    def _show_models(self, explanation: Explanation) -> None:
        names = self._snapshot.catalog.shown_models
        self._models_caption.setText(f"Each model’s best guess. nbdesk goes by {names[0].title()}.")
        if list(self.model_buttons) != names:
            clear(self._models)
            self.model_buttons = {name: ModelButton(name) for name in names}
            for name, made in self.model_buttons.items():
                made.clicked.connect(partial(self._explain_with, name))
                self._models.addWidget(made, 1)
        for name, made in self.model_buttons.items():
            opinion = explanation.opinions.get(name, "…")
            says = opinion if self._snapshot.is_trained(name) else "refitting…"
            made.show_opinion(says, list(explanation.opinions.values()))
            made.setIcon(theme.dot(self._snapshot.catalog.colour_of(opinion) or theme.colours.faint))
            made.setChecked(name == explanation.model)

    def _explain_with(self, name: str) -> None:
        self._model = name
        self.model_changed.emit()

    def _compare(self, keeps_place: bool = False) -> None:
        explanation = self.explanation
        if not explanation:
            return
        self.sentence.setText(explanation.sentence(self.rival.value))
        pulls = Pulls.of(explanation, self.rival.value)
        self.text.show_pulls(pulls)
        if pulls:
            self.contributions.show_rows(pulls, keeps_place)
            self._show_view()

    def _show_view(self) -> None:
        view, explanation = self.views.currentIndex(), self.explanation
        self._pages.setCurrentIndex(view)
        submit = self._session.lanes.submit
        if explanation and view == Evidence.WHAT_WOULD_CHANGE_IT:
            self.flip.setText("Trying…")
            submit(
                Lane.LOOKUPS,
                partial(smallest_change, explanation, self.rival.value),
                lambda flip: self.flip.setText(str(flip or NO_SMALL_CHANGE)),
                key=self,
            )
        elif explanation and view == Evidence.SIMILAR:
            self.similar.show_rows([])
            submit(
                Lane.LOOKUPS,
                partial(similar, self._snapshot, explanation, explanation.id),
                lambda found: self.similar.show_rows([(other, f"{percent(share)} alike") for other, share in found]),
                key=self,
            )

    def _choose_word(self, index: int, reveals: bool = True) -> None:
        explanation = self.explanation
        if not explanation or index == NO_ROW or not explanation.rows[index].is_token:
            self._word = None
            self.card.hide()
            self._model_bar.show()
            self.text.point_at(NO_ROW)
            return
        self._word = explanation.rows[index].token, explanation.rows[index].field
        find = partial(word_in, self._snapshot, explanation, index)
        compared = explanation.ranking[0], explanation.rival(self.rival.value) or ""
        self.card.look_up(self._snapshot, find, Context(explanation.actual_value(index), compared))
        self.card.show()
        self._model_bar.hide()  # The card needs the room.
        self.text.point_at(index, reveals)
