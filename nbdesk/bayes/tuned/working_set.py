"""Which labelled messages the tuned model learns from, when there are too many to learn from all."""

from dataclasses import dataclass, replace

import numpy as np

from nbdesk.arrays import Floats, Indices
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import at_hand, ranks_in_class
from nbdesk.bayes.tuned.skim import Skim
from nbdesk.bayes.tuned.training_set import TrainingSet
from nbdesk.task import Task

MOST_TAUGHT_WHOLE = 20_000
MOST_TYPICAL = 9_000
MOST_CLOSE_CALLS = 3_000
MOST_SURPRISES = 300  # few, because in a large mailbox many of them are wrong labels
MOST_FOR_A_TRIAL = 3_000  # a trial model finds the hard messages, or scores the held-out ones
CLEAR_LEAD = 1.0  # a quarter of a typical message's


@dataclass(frozen=True)
class WorkingSet:
    typical: Examples
    taught: Examples  # the typical ones, and hard ones
    training_set: TrainingSet  # of the taught ones


def skimmed(examples: Examples, options: Options, task: Task, last: Skim | None = None) -> Skim | None:
    """None where the labels are few enough to be taught whole."""
    if len(examples.ids) <= MOST_TAUGHT_WHOLE:
        return None
    return Skim.of(examples, sample(sample(examples, MOST_TYPICAL), MOST_FOR_A_TRIAL), options, task, last)


def working_set(examples: Examples, options: Options, task: Task, skim: Skim | None = None) -> WorkingSet:
    """A label that corrects the model is hard by its nature, so it is not lost among a million that agree.

    `skim` saves working out `skimmed` again.
    """
    skim = skim or skimmed(examples, options, task)
    if not skim:
        return WorkingSet(examples, examples, TrainingSet.labelled(examples, options, task))
    typical = sample(examples, MOST_TYPICAL)
    ids = np.union1d(typical.ids, _hard(examples, skim.leads))
    taught = replace(examples.only(ids), corpus=at_hand(examples.corpus, ids, task))
    return WorkingSet(taught.only(typical.ids), taught, TrainingSet.labelled(taught, options, task))


def sample(examples: Examples, most: int) -> Examples:
    """At most so many labelled messages, chosen by content. Every class is there, and small ones beyond their share."""
    ids = examples.ids[np.argsort(examples.fingerprints[examples.ids])]
    ranks, sizes = ranks_in_class(examples.labels[ids])
    return examples.only(ids[np.argsort(ranks / np.sqrt(sizes), kind="stable")[:most]])


def _hard(examples: Examples, leads: Floats) -> Indices:
    """What the trial model finds a close call, or gets plainly wrong: the user's own labels, then the newest."""
    ids = examples.ids[leads[examples.ids] < CLEAR_LEAD]
    ids = ids[np.lexsort((examples.fingerprints[ids], -examples.dates[ids]))]
    if examples.by_user is not None:
        ids = ids[np.argsort(~examples.by_user[ids], kind="stable")]
    is_surprise = leads[ids] < -CLEAR_LEAD
    return np.concatenate([ids[is_surprise][:MOST_SURPRISES], ids[~is_surprise][:MOST_CLOSE_CALLS]])
