"""Whether more labels would still change a model's mind. It needs no answers, so it can ask thousands of messages."""

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.evaluation.learner import Answers, Learner
from nbdesk.bayes.model import Examples, Labels
from nbdesk.bayes.options import Options
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.task import Task

LATEST_LABELS = 10
SETTLED_UNDER = 0.02  # the share of predictions that the latest labels changed
LEAST_ACCURACY_TO_STOP = 0.9  # A model can also be steadily wrong.


def share_changed(
    earlier: Examples, name: str, options: Options, pool: Pool | None, ids: Indices, predicted: Labels, task: Task
) -> float:
    """The share of these ascending ids for which a model of the earlier labels predicts another class."""
    predict = Learner(earlier, options, task, pool).predictor(name, earlier.classes)
    answers = Answers.joined([predict(block) for _, block in earlier.corpus(ids)])
    return float(np.mean(earlier.classes[answers.probabilities.argmax(axis=1)] != predicted))


def has_settled(changed: float, accuracy: float) -> bool:
    return changed < SETTLED_UNDER and accuracy >= LEAST_ACCURACY_TO_STOP
