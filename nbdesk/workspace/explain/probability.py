"""How the scores become the probability, and the probability the verdict, step by step."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nbdesk.bayes.calibration import OTHER_THRESHOLD, Calibration
from nbdesk.bayes.model import Scores
from nbdesk.workspace.wording import counted, percent, quoted, reworded

if TYPE_CHECKING:
    from nbdesk.workspace.explain.explanation import Explanation

LEADS_TRIED = np.geomspace(1e-4, 1e3, 1600)  # in usual leads; each is 1% more than the last


def figure(value: float) -> str:
    """The larger the number, the fewer its decimals."""
    size = abs(value)
    if size < 10:
        text = f"{value:z,.3f}"
    elif size < 1000:
        text = f"{value:,.2f}"
    elif size < 1_000_000:
        text = f"{value:,.0f}"
    else:
        text = f"{value:.2e}"
    return text.replace("-", "−")


def signed(value: float) -> str:
    text = figure(value)
    return text if text.startswith("−") or text == figure(0) else f"+{text}"


def steps(explanation: Explanation) -> list[str]:
    prediction, classifier = explanation.prediction, explanation.classifier
    if not prediction.predicted:
        return []
    best, second, *others = explanation.ranking
    lead = prediction.scores[best] - prediction.scores[second]
    scores = classifier.scores(explanation.block)
    rivals = f", with {counted(len(others), 'more class', 'more classes')} behind," if others else ""
    catalog = classifier.catalog
    needed = catalog.settings.spam_threshold if catalog.class_named(best).is_spam else OTHER_THRESHOLD
    least_lead = _lead_that_gives(needed, scores, classifier.calibration)
    takes = "No lead reaches that yet: there are too few labels."
    if least_lead is not None:
        takes = f"Reaching that takes a lead of about {figure(least_lead)}."
    calibrated = (
        "By trying the model on your own mail, nbdesk estimates how often a lead of each size proves right. "
        f"This lead{rivals} in a message of this length comes to {percent(prediction.confidence)}."
    )
    found = [
        f"The reasons add up to a score of {figure(prediction.scores[best])} for {quoted(best)} and "
        f"{figure(prediction.scores[second])} for {quoted(second)}: a lead of {figure(lead)}.",
        reworded(calibrated, catalog.item_noun),
        f"Below {needed * 100:.4g}%, nbdesk says “unsure” and not {quoted(best)}. {takes}",
    ]
    if prediction.why_unsure:
        found.append(f"Here it says “unsure” whatever the lead. {reworded(prediction.why_unsure, catalog.item_noun)}")
    return found


def _lead_that_gives(probability: float, scores: Scores, calibration: Calibration) -> float | None:
    """Of one message's best class over the next, if only the best one's score were other than it is."""
    ranked = np.sort(scores.values[0])
    leads = calibration.usual_lead * LEADS_TRIED
    values = np.tile(ranked, (len(leads), 1))
    values[:, -1] = ranked[-2] + leads
    chances = calibration.probabilities(Scores(values, np.repeat(scores.known, len(leads))))[:, -1]
    is_enough = chances >= probability
    return float(leads[is_enough.argmax()]) if is_enough.any() else None
