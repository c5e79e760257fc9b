"""A linear support vector machine with squared hinge loss, solved one message at a time in its dual.

The method is that of Hsieh and others, "A Dual Coordinate Descent Method for Large-scale Linear SVM" (2008).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes.model import Floats
from nbdesk.task import Task
from nbdesk.text.runs import Indices

Singles = NDArray[np.float32]

ROUNDS = 2
PASSES_A_ROUND = 3  # the first visits every message, the others only those that are within a margin
BIAS = 0.1  # the square of a constant that every message holds


def solve(
    rows: Sequence[tuple[Indices, Singles]], signs: Singles, costs: Floats, term_count: int, task: Task
) -> tuple[Singles, Floats]:
    """The weights and the bias that part the rows (terms and values) by their signs.

    Where `signs` has columns, so have the weights: each is a problem of its own.
    """
    weights: Any = np.zeros((term_count, *signs.shape[1:]), np.float32)
    bias: Any = np.zeros(signs.shape[1:], np.float32)[()]
    pulls = np.zeros_like(signs)
    slacks = (0.5 / costs).tolist()
    curvatures = [float(values.dot(values)) + BIAS + slack for (_, values), slack in zip(rows, slacks, strict=True)]
    random = np.random.default_rng(0)
    for turn in range(ROUNDS * PASSES_A_ROUND):
        order = random.permutation(len(rows))
        if turn % PASSES_A_ROUND:
            order = order[pulls.reshape(len(rows), -1).max(axis=1)[order] > 0]
        for row in order.tolist():
            task.check()
            (terms, values), sign, pull = rows[row], signs[row], pulls[row]
            held = weights.take(terms, axis=0)
            wanted = pull + (1 - sign * (values.dot(held) + bias) - slacks[row] * pull) / curvatures[row]
            wanted *= wanted > 0
            if np.count_nonzero(step := sign * (wanted - pull)):
                pulls[row] = wanted
                held += np.multiply.outer(values, step)
                weights[terms] = held
                bias = bias + BIAS * step
    return weights, np.asarray(bias, np.float64)
