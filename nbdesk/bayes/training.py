"""Any model by its name: trained, with scores for messages that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.counts import Counts, recount
from nbdesk.bayes.gaussian import Gaussian
from nbdesk.bayes.holding import folds, ranks_in_class
from nbdesk.bayes.model import Examples, Model, Scores, score_all
from nbdesk.bayes.options import Options
from nbdesk.bayes.textbook import COUNT_MODELS, weighed
from nbdesk.bayes.tuned import Tuned
from nbdesk.bayes.tuned_fitting import Lessons
from nbdesk.task import Task
from nbdesk.text.runs import Indices

MOST_FOR_A_TRIAL = 4000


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
        return Lessons.read(examples, options, task).fit(examples.ids, task)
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
    held, parts = folds(examples, task), []
    for ids in held:
        model = fit_to(examples.only(np.setdiff1d(examples.ids, ids, assume_unique=True)))
        parts.append(score_all(model, examples.corpus, ids))
    ids = np.concatenate([np.empty(0, np.intp), *held])
    order = np.argsort(ids)
    values = np.concatenate([np.empty((0, len(examples.classes))), *(part.values for part in parts)])
    known = np.concatenate([np.empty(0), *(part.known for part in parts)])
    return HeldOut(ids[order], Scores(values[order], known[order]))


def _train_tuned(examples: Examples, options: Options, task: Task) -> tuple[Tuned, HeldOut]:
    lessons = Lessons.read(examples, options, task)
    held_out = _held_out(examples, lambda rest: lessons.fit(_sample(rest, MOST_FOR_A_TRIAL), task), task)
    return lessons.fit(examples.ids, task), held_out


def _sample(examples: Examples, most: int) -> Indices:
    """At most so many labelled messages, chosen by content. Small classes keep more than their share."""
    ids = examples.ids[np.argsort(examples.prints[examples.ids])]
    ranks, sizes = ranks_in_class(examples.labels[ids])
    return np.sort(ids[np.argsort(ranks / np.sqrt(sizes), kind="stable")[:most]])
