"""Models and baselines that learn from a part of the labels, to be tried on the rest."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes import training
from nbdesk.bayes.counts import Counts
from nbdesk.bayes.evaluation.logistic import Logistic
from nbdesk.bayes.model import Examples, Floats
from nbdesk.bayes.options import Options
from nbdesk.bayes.textbook import COUNT_MODELS
from nbdesk.task import Task
from nbdesk.text.block import Block

BASELINES = ("logistic", "majority")

Predictor = Callable[[Block], Floats]  # gives probabilities, by message and class


class Learner:
    """Vocabulary, weights and calibration all come from the taught labels alone."""

    def __init__(self, taught: Examples, options: Options, task: Task) -> None:
        self.taught = taught
        self._options, self._task = options, Unheard(task)

    def predictor(self, name: str, classes: Indices) -> Predictor:
        """It answers with a column for each of these classes. One that was not taught has no chance."""
        predict, columns = self._trained(name), np.searchsorted(classes, self.taught.classes)

        def widened(block: Block) -> Floats:
            probabilities = np.zeros((len(block), len(classes)))
            probabilities[:, columns] = predict(block)
            return probabilities

        return widened

    def _trained(self, name: str) -> Predictor:
        taught = self.taught
        if name == "majority" or len(taught.classes) < 2:
            shares = np.bincount(taught.labels[taught.ids])[taught.classes] / len(taught.ids)
            return lambda block: np.tile(shares, (len(block), 1))
        if name == "logistic":
            return Logistic.fit(taught, self._options, self._task).probabilities
        counts = self._counts if name in COUNT_MODELS else None
        model, held_out = training.train(name, taught, self._options, self._task, counts)
        calibration = held_out.calibration(taught)
        return lambda block: calibration.probabilities(model.scores(block))

    @cached_property
    def _counts(self) -> Counts:
        return training.count(self.taught, self._options, self._task)


class Unheard(Task):
    """A step of a larger task. It stops with that task, and keeps its own progress to itself."""

    def __init__(self, whole: Task) -> None:
        super().__init__()
        self._whole = whole

    def check(self) -> None:
        self._whole.check()
