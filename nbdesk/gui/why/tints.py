"""How an explanation's rows are coloured: toward the predicted class, or toward its rival."""

from dataclasses import dataclass, replace

import numpy as np

from nbdesk.arrays import Floats, Indices
from nbdesk.gui import theme
from nbdesk.workspace.explain.contribution import Contribution, Topic
from nbdesk.workspace.explain.explanation import Explanation

MOST_TINTED = 14  # rows, beside those of the quoted phrases
LEAST_TINTED = 0.25  # of the strongest word's pull

USES = {
    "stopword": "a stopword: too common to count",
    "unknown": "unknown: the model has learned nothing about it",
    "ignored": "ignored, as you asked",
    "unused": "not read by this model",
}


@dataclass(frozen=True)
class Pulls:
    explanation: Explanation
    values: Floats  # positive toward the predicted class
    names: tuple[str, str]  # the predicted class, and its rival
    colours: tuple[str, str]
    tinted: frozenset[int] = frozenset()  # the rows that stand out in a text
    largest: float = 1  # among those

    @staticmethod
    def of(explanation: Explanation, against: str | None) -> "Pulls | None":
        predicted, rival = explanation.prediction.predicted, explanation.rival(against)
        if not (predicted and rival):
            return None
        colour_of = explanation.classifier.catalog.colour_of
        colours = theme.told_apart(colour_of(predicted), colour_of(rival))
        return Pulls(explanation, explanation.pulls(rival), (predicted, rival), colours)

    @property
    def rows(self) -> list[Contribution]:
        return self.explanation.rows

    @property
    def marked_uses(self) -> tuple[str, ...]:
        """Which of the words that add nothing are marked as such. All are, for one who follows a textbook model."""
        return ("stopword", "unknown", "ignored") if self.explanation.is_textbook else ("ignored",)

    def among(self, rows: Indices) -> "Pulls":
        """For a text that shows these rows: its strongest telling words are tinted, and the phrases that are quoted."""
        shown = np.unique(rows)
        shown = shown[~self.explanation.is_filler[shown]]
        is_hidden = np.array([self.rows[row].group == Topic.HIDDEN for row in shown.tolist()], bool)
        visible, hidden = shown[~is_hidden], shown[is_hidden]  # Hidden text is folded, and must not outshine the rest.
        tinted = self._strongest(visible) | self._strongest(hidden)
        largest = float(np.abs(self.values[visible]).max(initial=0)) or 1
        for group in self.explanation.groups(self.names[1]):
            for phrase in group.phrases:
                tinted |= phrase.rows
        return replace(self, tinted=frozenset(tinted), largest=largest)

    def _strongest(self, rows: Indices) -> set[int]:
        sizes = np.abs(self.values[rows])
        order = np.argsort(-sizes, kind="stable")[:MOST_TINTED]
        return set(rows[order[sizes[order] > LEAST_TINTED * sizes.max(initial=0)]].tolist())

    def strength(self, row: int) -> float:
        """From 0 to 1."""
        return min(1.0, float(abs(self.values[row])) / self.largest)

    def colour(self, row: int) -> str:
        return self.colour_of(float(self.values[row]))

    def colour_of(self, pull: float) -> str:
        predicted, rival = self.colours
        return rival if pull < 0 else predicted

    def describe(self, row: int) -> str:
        contribution = self.rows[row]
        what = contribution.wording[0].upper() + contribution.wording[1:]
        if contribution.use in USES:
            return f"{what} is {USES[contribution.use]}."
        return f"{what} {self.in_words(float(self.values[row]))}."

    def in_words(self, pull: float) -> str:
        predicted, rival = self.names
        return f"pulls {abs(pull):.3g} toward {rival if pull < 0 else predicted}"
