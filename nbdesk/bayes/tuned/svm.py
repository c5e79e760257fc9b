"""A linear support vector machine with squared hinge loss, solved one message at a time in its dual.

The method is that of Hsieh and others, "A Dual Coordinate Descent Method for Large-scale Linear SVM" (2008).
"""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices
from nbdesk.bayes.model import Floats
from nbdesk.bayes.sampling import scrambled
from nbdesk.task import Task
from nbdesk.text.keys import Keys

Singles = NDArray[np.float32]

ROUNDS = 2
PASSES_A_ROUND = 3  # the first visits every message, the others only those that are within a margin
MANY_ROWS = 8_000  # so many repeat one another, and do as well with a pass less in each round
BIAS = 0.1  # the square of a constant that every message holds


def solve(
    rows: Sequence[tuple[Indices, Singles]], lots: Keys, signs: Singles, costs: Floats, term_count: int, task: Task
) -> tuple[Singles, Floats, NDArray[np.bool_]]:
    """The weights and bias that part the rows (terms and values) by their signs, and which rows are within a margin.

    Where `signs` has columns, so have the weights: each is a problem of its own. Rows are visited in an order drawn
    from their `lots` alone, so one more label, or classes numbered otherwise, shuffles nothing.
    """
    weights: Any = np.zeros((term_count, *signs.shape[1:]), np.float32)
    # One problem runs on Python's floats, in half the time that NumPy's scalars take.
    kinds: Any = (float, bool, operator.mul) if signs.ndim == 1 else (np.asarray, np.count_nonzero, np.multiply.outer)
    number, is_nonzero, times = kinds
    sign_of = list(map(number, signs))
    bias = number(np.zeros(signs.shape[1:], np.float32))
    pulls = [bias] * len(rows)
    slacks = (0.5 / costs).tolist()
    curvatures = [float(values.dot(values)) + BIAS + slack for (_, values), slack in zip(rows, slacks, strict=True)]
    passes = PASSES_A_ROUND - (len(rows) >= MANY_ROWS)
    for turn in range(ROUNDS * passes):
        order = np.argsort(scrambled(lots, turn), kind="stable").tolist()
        for row in [row for row in order if is_nonzero(pulls[row])] if turn % passes else order:
            task.check()
            (terms, values), sign, pull = rows[row], sign_of[row], pulls[row]
            held = weights.take(terms, axis=0)
            wanted = pull + (1 - sign * (number(values.dot(held)) + bias) - slacks[row] * pull) / curvatures[row]
            wanted *= wanted > 0
            if is_nonzero(step := sign * (wanted - pull)):
                pulls[row] = wanted
                held += times(values, step)
                weights[terms] = held
                bias = bias + BIAS * step
    return weights, np.asarray(bias, np.float64), np.fromiter(map(is_nonzero, pulls), bool)
