"""Models and baselines that learn from a part of the labels, to be tried on the rest."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nbdesk.arrays import Floats, Indices
from nbdesk.bayes import training
from nbdesk.bayes.counts import Counts
from nbdesk.bayes.evaluation.logistic import Logistic
from nbdesk.bayes.model import Examples
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.options import Options
from nbdesk.task import Task
from nbdesk.text.block import Block

BASELINES = ("logistic", "majority")

Predictor = Callable[[Block], Floats]  # gives probabilities, by message and class


class Learner:
    """Vocabulary, weights and calibration all come from the taught labels alone."""

    def __init__(self, taught: Examples, options: Options, task: Task) -> None:
        self.taught = taught
        self._options, self._task = options, task.subtask()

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
        counts = self._counts if KINDS[name].is_counted else None
        trained, _ = training.train(name, taught, self._options, self._task, counts)
        return lambda block: trained.calibration.probabilities(trained.model.scores(block))

    @cached_property
    def _counts(self) -> Counts:
        return training.count(self.taught, self._options, self._task)
