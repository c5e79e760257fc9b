"""How an explanation's rows are coloured: toward the predicted class, or toward its rival."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbdesk.workspace.explain.explanation import Contribution, Explanation

USES = {
    "stopword": "a stopword: too common to count",
    "unknown": "unknown: the model has learned nothing about it",
    "ignored": "ignored, as you asked",
    "unused": "not read by this model",
}


@dataclass(frozen=True)
class Pulls:
    rows: list[Contribution]
    values: NDArray[np.float64]  # positive toward the predicted class
    largest: float  # among the tokens
    names: tuple[str, str]  # the predicted class, and its rival
    colours: tuple[str, str]

    @staticmethod
    def of(explanation: Explanation, against: str | None) -> "Pulls | None":
        predicted, rival = explanation.prediction.predicted, explanation.rival(against)
        if not (predicted and rival):
            return None
        values = np.array([row.pull(predicted, rival) for row in explanation.rows])
        is_token = [row.is_token for row in explanation.rows]
        largest_of_tokens = np.abs(values[is_token]).max(initial=0)
        largest = largest_of_tokens or np.abs(values).max() or 1  # It is divided by, so never 0.
        colour_of = explanation.classifier.catalog.colour_of
        return Pulls(explanation.rows, values, largest, (predicted, rival), (colour_of(predicted), colour_of(rival)))

    def strength(self, row: int) -> float:
        """From 0 to 1."""
        return min(1.0, float(abs(self.values[row])) / self.largest)

    def among(self, rows: NDArray[np.intp]) -> "Pulls":
        """With strengths measured against the strongest of these rows."""
        return replace(self, largest=np.abs(self.values[rows]).max(initial=0) or 1)

    def colour(self, row: int) -> str:
        predicted, rival = self.colours
        return rival if self.values[row] < 0 else predicted

    def describe(self, row: int) -> str:
        contribution, value = self.rows[row], self.values[row]
        what = contribution.wording[0].upper() + contribution.wording[1:]
        if contribution.use in USES:
            return f"{what} is {USES[contribution.use]}."
        predicted, rival = self.names
        return f"{what} pulls {abs(value):.3g} toward {rival if value < 0 else predicted}."
