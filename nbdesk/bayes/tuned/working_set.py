"""Which labelled messages the tuned model learns from, when there are too many to learn from all."""

from dataclasses import dataclass, replace

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import at_hand, ranks_in_class
from nbdesk.bayes.tuned.fit import fit_tuned
from nbdesk.bayes.tuned.training_set import TrainingSet
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.task import Task
from nbdesk.threads import in_parallel

MOST_TAUGHT_WHOLE = 20_000
MOST_TYPICAL = 9_000
MOST_CLOSE_CALLS = 3_000
MOST_SURPRISES = 300  # few, because in a large mailbox many of them are wrong labels
MOST_FOR_A_TRIAL = 3_000  # a trial model finds the hard messages, or scores the held-out ones
TOKENS_SKIMMED = 32
CLEAR_LEAD = 1.0  # a quarter of a typical message's


@dataclass(frozen=True)
class WorkingSet:
    typical: Examples
    taught: Examples  # the typical ones, and hard ones
    training_set: TrainingSet  # of the taught ones


def working_set(examples: Examples, options: Options, task: Task) -> WorkingSet:
    """A label that corrects the model is hard by its nature, so it is not lost among a million that agree."""
    if len(examples.ids) <= MOST_TAUGHT_WHOLE:
        return WorkingSet(examples, examples, TrainingSet.labelled(examples, options, task))
    typical = sample(examples, MOST_TYPICAL)
    few = sample(typical, MOST_FOR_A_TRIAL)
    hard = _hard(examples, fit_tuned(TrainingSet.labelled(few, options, task), few, task), task)
    ids = np.union1d(typical.ids, hard)
    taught = replace(examples.only(ids), corpus=at_hand(examples.corpus, ids, task))
    return WorkingSet(taught.only(typical.ids), taught, TrainingSet.labelled(taught, options, task))


def sample(examples: Examples, most: int) -> Examples:
    """At most so many labelled messages, chosen by content. Every class is there, and small ones beyond their share."""
    ids = examples.ids[np.argsort(examples.fingerprints[examples.ids])]
    ranks, sizes = ranks_in_class(examples.labels[ids])
    return examples.only(ids[np.argsort(ranks / np.sqrt(sizes), kind="stable")[:most]])


def _hard(examples: Examples, trial: Tuned, task: Task) -> Indices:
    """What the trial model finds a close call, or gets plainly wrong: the user's own labels, then the newest."""
    leads = np.full(len(examples.labels), np.inf)
    for ids, scores in in_parallel(
        lambda block: trial.scores(block, TOKENS_SKIMMED).values, examples.corpus(examples.ids)
    ):
        task.report("Looking for hard messages", float(np.searchsorted(examples.ids, ids[0]) / len(examples.ids)))
        own = np.arange(len(ids)), np.searchsorted(trial.classes, examples.labels[ids])
        leads[ids], scores[own] = scores[own], -np.inf
        leads[ids] -= scores.max(axis=1)
    ids = np.flatnonzero(leads < CLEAR_LEAD)
    ids = ids[np.lexsort((examples.fingerprints[ids], -examples.dates[ids]))]
    if examples.by_user is not None:
        ids = ids[np.argsort(~examples.by_user[ids], kind="stable")]
    is_surprise = leads[ids] < -CLEAR_LEAD
    return np.concatenate([ids[is_surprise][:MOST_SURPRISES], ids[~is_surprise][:MOST_CLOSE_CALLS]])
