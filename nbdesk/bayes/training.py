"""Any model by its name: trained, with scores for messages that it has not seen."""

import numpy as np
from msgspec import structs

from nbdesk.bayes.calibration import EXPECTED_IF_REDACTED
from nbdesk.bayes.counts import Counts, recount
from nbdesk.bayes.gaussian import Gaussian
from nbdesk.bayes.guards import Calibrated, Guards
from nbdesk.bayes.holdout import HeldOut, held_out
from nbdesk.bayes.model import Examples, Model
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.options import Options
from nbdesk.bayes.redaction import has_digit, redacted
from nbdesk.bayes.sampling import in_memory, stratified
from nbdesk.bayes.textbook import CountModel, weighed
from nbdesk.bayes.tuned.caution import cautious
from nbdesk.bayes.tuned.fit import fit_tuned
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.bayes.tuned.skim import Skim
from nbdesk.bayes.tuned.train import train_tuned
from nbdesk.bayes.tuned.training_set import TrainingSet
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.bayes.tuned.working_set import working_set
from nbdesk.task import Task

MOST_SHARED = 15_000  # labelled messages that teach a shared model; redaction holds them all in memory
MOST_SHARED_BY_USER = 5_000  # further ones, so that the user's corrections are not lost among a million


def count(examples: Examples, options: Options, task: Task) -> Counts:
    return recount(Counts(), examples.corpus, examples.labels[:0], examples.labels, options, task)


def fit(name: str, examples: Examples, options: Options, task: Task, counts: Counts | None = None) -> Model:
    """Train from at least two classes. A count model starts from the examples' plain `counts`, if given."""
    model_class = KINDS[name].model_class
    if issubclass(model_class, CountModel):
        return model_class(weighed(counts or count(examples, options, task), examples, options, task), options)
    if model_class is Gaussian:
        return Gaussian.fit(examples, options, task)
    chosen = working_set(examples, options, task)
    return fit_tuned(chosen.training_set, chosen.taught, task)


def train(
    name: str,
    examples: Examples,
    options: Options,
    task: Task,
    counts: Counts | None = None,
    pool: Pool | None = None,
    skim: Skim | None = None,
) -> tuple[Calibrated, HeldOut]:
    """A model, and held-out scores by models that learned from labels alone. `pool` and `skim` are for `tuned`."""
    if KINDS[name].model_class is Tuned:
        return train_tuned(examples, options, pool, skim, task)
    if KINDS[name].is_counted:
        counts = counts or count(examples, options, task)

    def fit_to(rest: Examples) -> Model:
        fewer = counts and recount(counts, examples.corpus, examples.labels, rest.labels, options, task)
        return fit(name, rest, options, task, fewer)

    held = held_out(examples, fit_to, task)
    return Calibrated(fit(name, examples, options, task, counts), held.calibration(examples)), held


def shared_options(options: Options, is_text: bool) -> Options:
    """Without pairs, and without ignored numbers, which would be saved as settings and which redaction drops anyway."""
    ignored = tuple(word for word in options.ignored if not (is_text and has_digit(word)))
    added = tuple(word for word in options.added_stopwords if not has_digit(word))
    return structs.replace(options, pairs=False, ignored=ignored, added_stopwords=added)


def train_to_share(name: str, examples: Examples, options: Options, task: Task) -> Calibrated:
    """A model of redacted messages, with `shared_options`. Copies made in the same way calibrate it, on whole ones."""
    ids = stratified(examples, MOST_SHARED)
    if examples.by_user is not None:
        own = examples.only(np.flatnonzero(examples.by_user))
        ids = np.union1d(ids, stratified(own, MOST_SHARED_BY_USER))
    chosen = in_memory(examples, ids, task)

    def fit_to(some: Examples) -> Model:
        return fit(name, redacted(some, task), options, task)

    model, held = fit_to(chosen), held_out(chosen, fit_to, task)
    guards = Guards()
    if isinstance(model, Tuned):
        model, held, guards = cautious(model, held, chosen, TrainingSet.labelled(chosen, options, task))
    return Calibrated(model, held.calibration(chosen, EXPECTED_IF_REDACTED), guards)
