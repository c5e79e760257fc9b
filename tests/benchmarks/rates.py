"""The figures that the accuracy benchmarks give, and the rows that they print them in."""

import numpy as np
from sklearn.metrics import roc_auc_score

from nbdesk.workspace.models.classifier import Prediction
from tests.benchmarks.splits import SPAM, Item, labels_of

CALIBRATION_BINS = 10


def are_wrong(items: list[Item], classes: list[str]) -> np.ndarray:
    return np.array([item.label != name for item, name in zip(items, classes, strict=True)])


def predicted_classes(predictions: list[Prediction]) -> list[str]:
    return [prediction.predicted for prediction in predictions]


def percent_wrong(items: list[Item], classes: list[str]) -> float:
    return 100 * are_wrong(items, classes).mean()


def percent_called(verdict: str, label: str, items: list[Item], predictions: list[Prediction]) -> float:
    """Of the items with this label, those that got this verdict."""
    pairs = zip(items, predictions, strict=True)
    return 100 * np.mean([prediction.verdict == verdict for item, prediction in pairs if item.label == label])


def ranking_loss(items: list[Item], spam_scores: list[float]) -> float:
    return 1 - roc_auc_score(np.array(labels_of(items)) == SPAM, spam_scores)


def calibration_gap(items: list[Item], predictions: list[Prediction]) -> float:
    """The expected calibration error, in percentage points."""
    confidence = np.array([prediction.confidence for prediction in predictions])
    is_right = ~are_wrong(items, predicted_classes(predictions))
    excess, _ = np.histogram(confidence.clip(max=1), CALIBRATION_BINS, range=(0, 1), weights=confidence - is_right)
    return 100 * np.abs(excess).sum() / len(items)


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(names: list[str], figures: list[str]) -> None:
    """The columns of names stand to the left, and those of figures to the right."""
    print_row(*names, *figures)
    print_row(*["---" for _ in names], *["---:" for _ in figures])
