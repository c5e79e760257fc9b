"""Logistic regression, the baseline that Naive Bayes is usually held against."""

import math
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
    """The weights by axis and class, and then the intercept.

    Every slope, and so every step, is a mixture of the messages' vectors. The search holds its points as such
    mixtures, which take far less room than weights for every term and class: see `_parts`.
    """
    labelled = np.arange(len(truth)), truth

    def loss_and_slope(point: Singles) -> tuple[float, Singles]:
        task.check()
        mixture, sums, intercept = _parts(point)
        errors = softmax(np.asarray(sums + intercept, np.float64))
        loss = -c * np.log(errors[labelled] + 1e-300).sum() + np.vdot(mixture, sums) / 2
        errors[labelled] -= 1
        pulls = (c * errors).astype(np.float32)
        slope = pulls + mixture
        return float(loss), np.vstack([slope, vectors @ (vectors.transposed @ slope), pulls.sum(axis=0)])

    start = np.zeros((2 * len(truth) + 1, truth.max() + 1), np.float32)
    mixture, _, intercept = _parts(_minimum(loss_and_slope, start))
    return np.vstack([vectors.transposed @ mixture, intercept])


def _parts(point: Singles) -> tuple[Singles, Singles, Singles]:
    """By class: each message's share in the weights; the sum that the weights give each message; and the intercept."""
    count = len(point) // 2
    return point[:count], point[count:-1], point[-1]


def _dot(one: Singles, other: Singles) -> float:
    """That of the weights and intercepts which two points stand for."""
    (mixture, _, intercept), (_, other_sums, other_intercept) = _parts(one), _parts(other)
    return float(np.vdot(mixture, other_sums) + np.vdot(intercept, other_intercept))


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
        curvature = _dot(step, turn)
        if curvature <= 0 or (saved <= TOLERANCE * loss and len(history) == STEPS_REMEMBERED):
            break
        history.append((step, turn, curvature))
    return point


def _next_step(slope: Singles, history: deque[tuple[Singles, Singles, float]]) -> Singles:
    direction = -slope
    if not history:
        return direction / math.sqrt(max(_dot(slope, slope), 1.0))
    shares = []
    for step, turn, curvature in reversed(history):
        shares.append(_dot(step, direction) / curvature)
        direction -= shares[-1] * turn
    _, turn, curvature = history[-1]
    direction *= curvature / _dot(turn, turn)
    for (step, turn, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - _dot(turn, direction) / curvature) * step
    return direction
