"""Any model by its name: trained, with scores for messages that it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from nbdesk.arrays import Floats, Indices
from nbdesk.bayes.calibration import EXPECTED, EXPECTED_IF_REDACTED, Calibration
from nbdesk.bayes.counts import Counts, recount
from nbdesk.bayes.gaussian import Gaussian
from nbdesk.bayes.holdout import folds
from nbdesk.bayes.model import Examples, Model, Scores
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.options import Options
from nbdesk.bayes.redaction import has_digit, redacted
from nbdesk.bayes.sampling import in_memory, stratified
from nbdesk.bayes.textbook import CountModel, weighed
from nbdesk.bayes.tuned.fit import fit_tuned
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.bayes.tuned.working_set import MOST_FOR_A_TRIAL, sample, working_set
from nbdesk.task import Task

MOST_SHARED = 15_000  # labelled messages that teach a shared model; redaction holds them all in memory
MOST_SHARED_BY_USER = 5_000  # further ones, so that the user's corrections are not lost among a million


@dataclass(frozen=True)
class HeldOut:
    """Scores of some labelled messages, each by a model that did not see it. Columns are the examples' classes."""

    ids: Indices
    scores: Scores

    def calibration(self, examples: Examples, expected: Floats = EXPECTED) -> Calibration:
        return Calibration.fit(self.scores, np.searchsorted(examples.classes, examples.labels[self.ids]), expected)


def count(examples: Examples, options: Options, task: Task) -> Counts:
    return recount(Counts(), examples.corpus, examples.labels[:0], examples.labels, options, task)


def fit(name: str, examples: Examples, options: Options, task: Task, counts: Counts | None = None) -> Model:
    """Train from at least two classes. A count model starts from the examples' plain `counts`, if given."""
    model_class = KINDS[name].model_class
    if issubclass(model_class, CountModel):
        return model_class(weighed(counts or count(examples, options, task), examples, options, task), options)
    if model_class is Gaussian:
        return Gaussian.fit(examples, options, task)
    _, training_set = working_set(examples, options, task)
    return fit_tuned(training_set, training_set.examples, task)


def train(
    name: str, examples: Examples, options: Options, task: Task, counts: Counts | None = None
) -> tuple[Model, HeldOut]:
    """A model, and the held-out scores that calibrate it."""
    if KINDS[name].model_class is Tuned:
        return _train_tuned(examples, options, task)
    if KINDS[name].is_counted:
        counts = counts or count(examples, options, task)

    def fit_to(rest: Examples) -> Model:
        fewer = counts and recount(counts, examples.corpus, examples.labels, rest.labels, options, task)
        return fit(name, rest, options, task, fewer)

    return fit(name, examples, options, task, counts), _held_out(examples, fit_to, task)


def shared_options(options: Options, is_text: bool) -> Options:
    """Without pairs, and without ignored numbers, which would be saved as settings and which redaction drops anyway."""
    ignored = tuple(word for word in options.ignored if not (is_text and has_digit(word)))
    return structs.replace(options, pairs=False, ignored=ignored)


def train_to_share(name: str, examples: Examples, options: Options, task: Task) -> tuple[Model, Calibration]:
    """A model of redacted messages, with `shared_options`. Copies made in the same way calibrate it, on whole ones."""
    ids = stratified(examples, MOST_SHARED)
    if examples.by_user is not None:
        own = examples.only(np.flatnonzero(examples.by_user))
        ids = np.union1d(ids, stratified(own, MOST_SHARED_BY_USER))
    chosen = in_memory(examples, ids, task)

    def fit_to(some: Examples) -> Model:
        return fit(name, redacted(some, task), options, task)

    return fit_to(chosen), _held_out(chosen, fit_to, task).calibration(chosen, EXPECTED_IF_REDACTED)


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
    typical, training_set = working_set(examples, options, task)
    held_out = _held_out(typical, lambda rest: fit_tuned(training_set, sample(rest, MOST_FOR_A_TRIAL), task), task)
    return fit_tuned(training_set, training_set.examples, task), held_out
