"""Any model by its name: trained, with scores for messages that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.counts import Counts, recount
from nbdesk.bayes.gaussian import Gaussian
from nbdesk.bayes.holding import folds
from nbdesk.bayes.model import Examples, Model, Scores
from nbdesk.bayes.options import Options
from nbdesk.bayes.textbook import COUNT_MODELS, weighed
from nbdesk.bayes.tuned import Tuned
from nbdesk.bayes.tuned_choice import MOST_FOR_A_TRIAL, sample, working_set
from nbdesk.bayes.tuned_weights import weigh
from nbdesk.task import Task
from nbdesk.text.runs import Indices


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
        _, lessons = working_set(examples, options, task)
        return weigh(lessons, lessons.examples, task)
    if name == "gaussian":
        return Gaussian.fit(examples, options, task)
    return COUNT_MODELS[name](weighed(counts or count(examples, options, task), examples, options, task), options)


def train(
    name: str, examples: Examples, options: Options, task: Task, counts: Counts | None = None
) -> tuple[Model, HeldOut]:
    """A model, and the held-out scores that calibrate it."""
    if name == "tuned":
        return _train_tuned(examples, options, task)
    if name in COUNT_MODELS:
        counts = counts or count(examples, options, task)

    def fit_to(rest: Examples) -> Model:
        fewer = counts and recount(counts, examples.corpus, examples.labels, rest.labels, options, task)
        return fit(name, rest, options, task, fewer)

    return fit(name, examples, options, task, counts), _held_out(examples, fit_to, task)


def _held_out(examples: Examples, fit_to: Callable[[Examples], Model], task: Task) -> HeldOut:
    held = folds(examples, task)
    ids = np.sort(np.concatenate([np.empty(0, np.intp), *held]))
    scores = Scores(np.empty((len(ids), len(examples.classes))), np.empty(len(ids)))
    for fold in held:
        model = fit_to(examples.only(np.setdiff1d(examples.ids, fold, assume_unique=True)))
        for inside, block in examples.corpus(fold):
            task.check()
            rows, found = np.searchsorted(ids, inside), model.scores(block)
            scores.values[rows], scores.known[rows] = found.values, found.known
    return HeldOut(ids, scores)


def _train_tuned(examples: Examples, options: Options, task: Task) -> tuple[Tuned, HeldOut]:
    typical, lessons = working_set(examples, options, task)
    held_out = _held_out(typical, lambda rest: weigh(lessons, sample(rest, MOST_FOR_A_TRIAL), task), task)
    return weigh(lessons, lessons.examples, task), held_out
