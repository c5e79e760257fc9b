"""Logistic regression, the baseline that Naive Bayes is usually held against."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Singles
from nbdesk.bayes.calibration import softmax
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.sparse import Sparse
from nbdesk.bayes.vectors import Space
from nbdesk.task import Task
from nbdesk.text.block import Block

C_FOR_WORDS = 10.0  # vectors of length 1 need less restraint than standard scores
C_FOR_MEASUREMENTS = 1.0
MOST_STEPS = 200
STEPS_REMEMBERED = 6
TOLERANCE = 1e-4  # the share of the loss that a step must still save


@dataclass(frozen=True)
class Logistic:
    """Minimises C × Σ cross-entropy + ½ Σ weight², with a column of weights for each class."""

    space: Space
    weights: Singles  # by axis and class; the last row is the intercept

    @staticmethod
    def fit(examples: Examples, options: Options, task: Task) -> "Logistic":
        space, vectors = Space.fit([block for _, block in examples.corpus(examples.ids)], options)
        truth = np.searchsorted(examples.classes, examples.labels[examples.ids])
        return Logistic(space, _solve(vectors, truth, C_FOR_WORDS if space.means is None else C_FOR_MEASUREMENTS, task))

    def probabilities(self, block: Block) -> Floats:
        return softmax(_scores(self.space.vectors(block), self.weights))


def _scores(vectors: Sparse, weights: Singles) -> Floats:
    return np.asarray(vectors @ weights[:-1] + weights[-1], np.float64)


def _solve(vectors: Sparse, truth: Indices, c: float, task: Task) -> Singles:
    labelled = np.arange(len(truth)), truth

    def loss_and_slope(weights: Singles) -> tuple[float, Singles]:
        task.check()
        errors = softmax(_scores(vectors, weights))
        loss = -c * np.log(errors[labelled] + 1e-300).sum() + np.vdot(weights[:-1], weights[:-1]) / 2
        errors[labelled] -= 1
        pulls = (c * errors).astype(np.float32)
        return float(loss), np.vstack([vectors.transposed @ pulls + weights[:-1], pulls.sum(axis=0)])

    return _minimum(loss_and_slope, np.zeros((vectors.shape[1] + 1, truth.max() + 1), np.float32))


def _minimum(loss_and_slope: Callable[[Singles], tuple[float, Singles]], point: Singles) -> Singles:
    """L-BFGS, halving each step until the loss falls."""
    loss, slope = loss_and_slope(point)
    history: deque[tuple[Singles, Singles, float]] = deque(maxlen=STEPS_REMEMBERED)
    for _ in range(MOST_STEPS):
        step = _next_step(slope, history)
        new_loss, new_slope = loss_and_slope(point + step)
        while new_loss > loss:
            step /= 2
            new_loss, new_slope = loss_and_slope(point + step)
        saved, turn = loss - new_loss, new_slope - slope
        point, loss, slope = point + step, new_loss, new_slope
        curvature = float(np.vdot(step, turn))
        if curvature <= 0 or (saved <= TOLERANCE * loss and len(history) == STEPS_REMEMBERED):
            break
        history.append((step, turn, curvature))
    return point


def _next_step(slope: Singles, history: deque[tuple[Singles, Singles, float]]) -> Singles:
    direction = -slope
    if not history:
        return direction / max(float(np.linalg.norm(slope)), 1.0)
    shares = []
    for step, turn, curvature in reversed(history):
        shares.append(float(np.vdot(step, direction)) / curvature)
        direction -= shares[-1] * turn
    _, turn, curvature = history[-1]
    direction *= curvature / float(np.vdot(turn, turn))
    for (step, turn, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(np.vdot(turn, direction)) / curvature) * step
    return direction
