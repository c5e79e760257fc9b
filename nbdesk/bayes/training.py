"""Any model by its name: trained, with scores for messages that it has not seen."""

from dataclasses import dataclass

import numpy as np

from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.counts import Counts, recount
from nbdesk.bayes.gaussian import Gaussian
from nbdesk.bayes.model import Examples, Model, Scores, score_all
from nbdesk.bayes.options import Options
from nbdesk.bayes.textbook import COUNT_MODELS, weighed
from nbdesk.bayes.tuned import Tuned
from nbdesk.task import Task
from nbdesk.text.runs import Indices

MOST_HELD_OUT = 2000


@dataclass(frozen=True)
class HeldOut:
    """Scores of some labelled messages, each by a model that did not see it. Columns are the examples' classes."""

    ids: Indices
    scores: Scores

    def calibration(self, examples: Examples) -> Calibration:
        return Calibration.fit(self.scores, np.searchsorted(examples.classes, examples.labels[self.ids]))


def count(examples: Examples, options: Options, task: Task) -> Counts:
    return recount(Counts(), examples.corpus, examples.labels[:0], examples.labels, options, task)


def fit(name: str, examples: Examples, options: Options, task: Task, counts: Counts | None = None) -> Model:
    """Train from at least two classes. A count model starts from the examples' plain `counts`, if given."""
    if name == "tuned":
        return Tuned.fit(examples, options, task)
    if name == "gaussian":
        return Gaussian.fit(examples, options, task)
    return COUNT_MODELS[name](weighed(counts or count(examples, options, task), examples, options, task), options)


def train(
    name: str, examples: Examples, options: Options, task: Task, counts: Counts | None = None
) -> tuple[Model, HeldOut]:
    """A model, and the held-out scores that calibrate it."""
    if name in COUNT_MODELS:
        counts = counts or count(examples, options, task)
    held = _held_out_ids(examples)
    rest = examples.only(np.setdiff1d(examples.ids, held, assume_unique=True))
    fewer = counts and recount(counts, examples.corpus, examples.labels, rest.labels, options, task)
    scores = score_all(fit(name, rest, options, task, fewer), examples.corpus, held)
    return fit(name, examples, options, task, counts), HeldOut(held, scores)


def _held_out_ids(examples: Examples) -> Indices:
    """A fifth of each class, at most, chosen by content."""
    ids = examples.ids[np.lexsort((examples.prints[examples.ids], examples.labels[examples.ids]))]
    rank = np.arange(len(ids)) - np.searchsorted(examples.labels[ids], examples.labels[ids])
    step = max(5, -(-len(ids) // MOST_HELD_OUT))
    return np.sort(ids[rank % step == step - 1])
