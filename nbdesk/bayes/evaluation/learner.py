"""Models and baselines that learn from a part of the labels, to be tried on the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask
from nbdesk.bayes import training
from nbdesk.bayes.counts import Counts
from nbdesk.bayes.evaluation.logistic import Logistic
from nbdesk.bayes.guards import Guard
from nbdesk.bayes.model import Examples
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.options import Options
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.task import Task
from nbdesk.text.block import Block

BASELINES = ("logistic", "majority")


@dataclass(frozen=True)
class Answers:
    probabilities: Floats  # by message and class
    is_held_back: Mask  # by a guard, which makes the verdict "unsure" at any threshold

    @staticmethod
    def unguarded(probabilities: Floats) -> "Answers":
        return Answers(probabilities, np.zeros(len(probabilities), bool))

    @staticmethod
    def joined(parts: Sequence["Answers"]) -> "Answers":
        probabilities = np.concatenate([part.probabilities for part in parts])
        return Answers(probabilities, np.concatenate([part.is_held_back for part in parts]))

    def take(self, rows: Indices) -> "Answers":
        return Answers(self.probabilities[rows], self.is_held_back[rows])


Predictor = Callable[[Block], Answers]


class Learner:
    """Vocabulary, weights and calibration all come from the taught labels, and from the pool's unlabelled mail."""

    def __init__(self, taught: Examples, options: Options, task: Task, pool: Pool | None = None) -> None:
        self.taught = taught
        self._options, self._task, self._pool = options, task.subtask(), pool

    def predictor(self, name: str, classes: Indices) -> Predictor:
        """It answers with a column for each of these classes. One that was not taught has no chance."""
        predict, columns = self._trained(name), np.searchsorted(classes, self.taught.classes)

        def widened(block: Block) -> Answers:
            answers, probabilities = predict(block), np.zeros((len(block), len(classes)))
            probabilities[:, columns] = answers.probabilities
            return Answers(probabilities, answers.is_held_back)

        return widened

    def _trained(self, name: str) -> Predictor:
        taught = self.taught
        if name == "majority" or len(taught.classes) < 2:
            shares = np.bincount(taught.labels[taught.ids])[taught.classes] / len(taught.ids)
            return lambda block: Answers.unguarded(np.tile(shares, (len(block), 1)))
        if name == "logistic":
            logistic = Logistic.fit(taught, self._options, self._task)
            return lambda block: Answers.unguarded(logistic.probabilities(block))
        counts = self._counts if KINDS[name].is_counted else None
        trained, _ = training.train(name, taught, self._options, self._task, counts, self._pool)

        def answer(block: Block) -> Answers:
            scores = trained.model.scores(block)
            is_held_back = trained.guards.raised_by(scores, taught.is_spam) != Guard.NONE
            return Answers(trained.calibration.probabilities(scores), is_held_back)

        return answer

    @cached_property
    def _counts(self) -> Counts:
        return training.count(self.taught, self._options, self._task)
